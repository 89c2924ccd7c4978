//! What the `_between` functions are made of.

use pgrx::{Internal, pg_extern};

use crate::ids::{Layout, ObjectId, UnixMicros, Uuid};
use crate::pg;

#[pg_extern(sql = false)]
fn between_support(request: Internal) -> Internal {
    pg::support_between(request)
}

#[pg_extern(sql = false)]
fn flake_last_before(at: UnixMicros, layout: Layout) -> i64 {
    layout.last_before(at)
}

#[pg_extern(sql = false)]
fn flake_second_era_from(at: UnixMicros, layout: Layout) -> i64 {
    layout.second_era_from(at)
}

#[pg_extern(sql = false)]
fn flake_has_era(layout: Layout) -> bool {
    layout.has_era()
}

#[pg_extern(sql = false)]
fn uuidv7_from(at: UnixMicros) -> Uuid {
    Uuid::v7_from(at)
}

#[pg_extern(sql = false)]
fn objectid_first(since: UnixMicros, until: UnixMicros) -> ObjectId {
    ObjectId::bounds(since, until).0
}

#[pg_extern(sql = false)]
fn objectid_last(since: UnixMicros, until: UnixMicros) -> ObjectId {
    ObjectId::bounds(since, until).1
}
