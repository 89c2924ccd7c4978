//! What the procedures for existing tables and sequences need from Rust.

use ids::{Layout, ObjectId, UnixMicros};

use crate::pg::{self, Name, Oid, OrReport, Tree, Whole, export};

fn flake_next_after(
    previous: Option<i64>,
    at: Option<UnixMicros>,
    node: Option<i32>,
    layout: Option<Layout>,
) -> Option<i64> {
    Some(layout?.next_after(previous, at?, node?).or_report())
}

fn objectid_at(at: UnixMicros, serial: i64) -> ObjectId {
    ObjectId::at(at, serial as u64).or_report()
}

fn batch_size(count: i32) -> i32 {
    ids::batch_size(count).or_report()
}

fn remember(id: i64) -> i64 {
    pg::remember(id);
    id
}

fn default_layout(table: Oid, column: i16, passive: bool) -> Option<Layout> {
    pg::default_layout(table, column, passive)
}

fn other_layout(tree: Tree, _table: Oid, column: i16, layout: Layout) -> Option<Layout> {
    pg::other_layout(tree, column, layout)
}

fn time_is_served(table: Oid, column: i16) -> Option<bool> {
    pg::is_served(table, column)
}

fn idmint_id_at(table: Oid, Name(column): Name, at: UnixMicros) -> i64 {
    pg::id_at(table, column, at)
}

fn run_as_owner(table: Oid, Whole(statement): Whole) -> Option<Vec<u8>> {
    pg::run_as_owner(table, statement)
}

export!(default_layout, other_layout, time_is_served, idmint_id_at, run_as_owner);
export!(flake_next_after, objectid_at, batch_size, remember);
