//! UUIDs.

use ids::{UnixMicros, Uuid};

use crate::pg::{self, Backend, OrReport, Text, Whole, export};

fn uuid_make_v1() -> Uuid {
    Uuid::v1(pg::shared(), &mut Backend).or_report()
}

fn uuid_make_v2(domain: i32, local_id: i64) -> Uuid {
    Uuid::v2(pg::shared(), &mut Backend, domain, local_id).or_report()
}

fn uuid_make_v3(namespace: Uuid, Whole(name): Whole) -> Uuid {
    namespace.v3(pg::utf8(name))
}

fn uuid_make_v4() -> Uuid {
    Uuid::v4(&mut Backend)
}

fn uuid_make_v5(namespace: Uuid, Whole(name): Whole) -> Uuid {
    namespace.v5(pg::utf8(name))
}

fn uuid_make_v6() -> Uuid {
    Uuid::v6(pg::shared(), &mut Backend).or_report()
}

fn uuid_make_v7() -> Uuid {
    pg::next_uuid_v7()
}

fn uuid_make_v8(payload: &[u8]) -> Uuid {
    Uuid::v8(payload).or_report()
}

fn uuid_namespace(name: Text<'_>) -> Uuid {
    Uuid::namespace(name).or_report()
}

fn uuid_version(id: Uuid) -> Option<i32> {
    id.version()
}

fn uuid_timestamp(id: Uuid) -> Option<UnixMicros> {
    id.time()
}

fn uuid_clock_sequence(id: Uuid) -> Option<i32> {
    id.clock_sequence()
}

fn uuid_node(id: Uuid) -> Option<i64> {
    id.node()
}

fn uuidv1_to_v6(id: Uuid) -> Uuid {
    id.v1_to_v6().or_report()
}

fn uuidv6_to_v1(id: Uuid) -> Uuid {
    id.v6_to_v1().or_report()
}

fn uuidv7_at(at: UnixMicros) -> Uuid {
    Uuid::v7_at(at, &mut Backend).or_report()
}

fn uuidv7_timestamp(id: Uuid) -> Option<UnixMicros> {
    id.v7_time()
}

fn uuidv7_counter(id: Uuid) -> Option<i32> {
    id.v7_counter()
}

fn uuidv7_min(at: UnixMicros) -> Uuid {
    Uuid::v7_min(at)
}

fn uuidv7_max(at: UnixMicros) -> Uuid {
    Uuid::v7_max(at)
}

export!(
    uuid_make_v1,
    uuid_make_v2,
    uuid_make_v3,
    uuid_make_v4,
    uuid_make_v5,
    uuid_make_v6,
    uuid_make_v7,
    uuid_make_v8,
    uuid_namespace,
    uuid_version,
    uuid_timestamp,
    uuid_clock_sequence,
    uuid_node,
    uuidv1_to_v6,
    uuidv6_to_v1,
    uuidv7_at,
    uuidv7_timestamp,
    uuidv7_counter,
    uuidv7_min,
    uuidv7_max
);
