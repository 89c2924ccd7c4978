//! UUIDs.

use pgrx::pg_extern;

use crate::ids::{UnixMicros, Uuid};
use crate::pg::{self, Backend, OrReport, Text};

#[pg_extern(sql = false)]
fn uuid_make_v1() -> Uuid {
    Uuid::v1(pg::shared(), &mut Backend).or_report()
}

#[pg_extern(sql = false)]
fn uuid_make_v2(domain: i32, local_id: i64) -> Uuid {
    Uuid::v2(pg::shared(), &mut Backend, domain, local_id).or_report()
}

#[pg_extern(sql = false)]
fn uuid_make_v3(namespace: Uuid, name: Text<'_>) -> Uuid {
    namespace.v3(pg::utf8(name))
}

#[pg_extern(sql = false)]
fn uuid_make_v4() -> Uuid {
    Uuid::v4(&mut Backend)
}

#[pg_extern(sql = false)]
fn uuid_make_v5(namespace: Uuid, name: Text<'_>) -> Uuid {
    namespace.v5(pg::utf8(name))
}

#[pg_extern(sql = false)]
fn uuid_make_v6() -> Uuid {
    Uuid::v6(pg::shared(), &mut Backend).or_report()
}

#[pg_extern(sql = false)]
fn uuid_make_v7() -> Uuid {
    Uuid::v7(pg::shared(), &mut Backend).or_report()
}

#[pg_extern(sql = false)]
fn uuid_make_v8(payload: &[u8]) -> Uuid {
    Uuid::v8(payload).or_report()
}

#[pg_extern(sql = false)]
fn uuid_namespace(name: Text<'_>) -> Uuid {
    Uuid::namespace(name).or_report()
}

#[pg_extern(sql = false)]
fn uuid_version(id: Uuid) -> Option<i32> {
    id.version()
}

#[pg_extern(sql = false)]
fn uuid_timestamp(id: Uuid) -> Option<UnixMicros> {
    id.time()
}

#[pg_extern(sql = false)]
fn uuid_clock_sequence(id: Uuid) -> Option<i32> {
    id.clock_sequence()
}

#[pg_extern(sql = false)]
fn uuid_node(id: Uuid) -> Option<i64> {
    id.node()
}

#[pg_extern(sql = false)]
fn uuidv1_to_v6(id: Uuid) -> Uuid {
    id.v1_to_v6().or_report()
}

#[pg_extern(sql = false)]
fn uuidv6_to_v1(id: Uuid) -> Uuid {
    id.v6_to_v1().or_report()
}

#[pg_extern(sql = false)]
fn uuidv7_at(at: UnixMicros) -> Uuid {
    Uuid::v7_at(at, &mut Backend).or_report()
}

#[pg_extern(sql = false)]
fn uuidv7_timestamp(id: Uuid) -> Option<UnixMicros> {
    id.v7_time()
}

#[pg_extern(sql = false)]
fn uuidv7_counter(id: Uuid) -> Option<i32> {
    id.v7_counter()
}

#[pg_extern(sql = false)]
fn uuidv7_min(at: UnixMicros) -> Uuid {
    Uuid::v7_min(at)
}

#[pg_extern(sql = false)]
fn uuidv7_max(at: UnixMicros) -> Uuid {
    Uuid::v7_max(at)
}
