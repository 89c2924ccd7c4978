//! What the `_between` functions are made of.

use ids::{Layout, ObjectId, UnixMicros, Uuid};

use crate::pg::{self, Answer, Request, export};

fn between_support(request: Request) -> Answer {
    pg::support_between(request)
}

fn flake_last_before(at: UnixMicros, layout: Layout) -> i64 {
    layout.last_before(at)
}

fn flake_second_era_from(at: UnixMicros, layout: Layout) -> i64 {
    layout.second_era_from(at)
}

fn flake_has_era(layout: Layout) -> bool {
    layout.has_era()
}

fn uuidv7_from(at: UnixMicros) -> Uuid {
    Uuid::v7_from(at)
}

fn objectid_first(since: UnixMicros, until: UnixMicros) -> ObjectId {
    ObjectId::bounds(since, until).0
}

fn objectid_last(since: UnixMicros, until: UnixMicros) -> ObjectId {
    ObjectId::bounds(since, until).1
}

export!(
    between_support,
    flake_last_before,
    flake_second_era_from,
    flake_has_era,
    uuidv7_from,
    objectid_first,
    objectid_last
);
