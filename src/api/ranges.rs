//! What the `_between` functions, and the planner's bounds on a key, are made of.

use ids::{Comparison, Layout, ObjectId, UnixMicros, Uuid};

use crate::pg::{self, SupportAnswer, SupportRequest, Text, export};

fn between_support(request: SupportRequest) -> SupportAnswer {
    pg::support(request)
}

fn nearly_always_support(request: SupportRequest) -> SupportAnswer {
    pg::passes_nearly_all(request)
}

fn is_uuidv7(id: Uuid) -> bool {
    id.version() == Some(7)
}

fn flake_bound(at: UnixMicros, comparison: Text, layout: Layout, era: i32) -> Option<i64> {
    layout.bound(at, Comparison::of_operator(comparison)?, era != 0)
}

fn flake_within(id: i64, since: UnixMicros, until: UnixMicros, layout: Layout) -> bool {
    Comparison::within(id, [since, until], |at, comparison| layout.bound(at, comparison, id < 0))
}

fn uuidv7_bound(at: UnixMicros, comparison: Text) -> Option<Uuid> {
    Uuid::v7_bound(at, Comparison::of_operator(comparison)?)
}

fn uuidv7_within(id: Uuid, since: UnixMicros, until: UnixMicros) -> bool {
    is_uuidv7(id) && Comparison::within(id, [since, until], Uuid::v7_bound)
}

fn objectid_bound(at: UnixMicros, comparison: Text) -> Option<ObjectId> {
    ObjectId::bound(at, Comparison::of_operator(comparison)?)
}

fn objectid_within(id: ObjectId, since: UnixMicros, until: UnixMicros) -> bool {
    Comparison::within(id, [since, until], ObjectId::bound)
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

export!(
    between_support,
    nearly_always_support,
    is_uuidv7,
    flake_bound,
    flake_within,
    uuidv7_bound,
    uuidv7_within,
    objectid_bound,
    objectid_within,
    flake_last_before,
    flake_second_era_from,
    flake_has_era
);
