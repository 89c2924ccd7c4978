//! 64-bit IDs. Each function is both `snowflake_*` and `sonyflake_*` in SQL.

use std::ffi::CStr;

use ids::{Flake, Layout, StoredLayout, UnixMicros};

use crate::pg::{self, Call, OrReport, export};

/// The input function of the two column types. `int8in` would echo input of any length.
fn flake_in(input: &CStr, call: Call) -> Option<i64> {
    ids::text::decimal::decode(input.to_bytes()).or_report_softly(call)
}

#[inline(always)]
fn flake_nextval(layout: StoredLayout, call: Call) -> i64 {
    pg::next_flake(layout, None, call)
}

#[inline(always)]
fn flake_generate(layout: Option<StoredLayout>, node: Option<i32>, call: Call) -> Option<i64> {
    Some(pg::next_flake(layout?, node, call))
}

fn flake_batch(count: i32, layout: StoredLayout, call: Call) -> Option<i64> {
    let count = ids::batch_size(count).or_report();
    call.wants_row(count as u64).then(|| pg::next_flake(layout, None, call))
}

fn flake_timestamp(id: i64, layout: Layout) -> UnixMicros {
    Flake::new(id, layout).and_then(Flake::time).or_report()
}

fn flake_node(id: i64, layout: Layout) -> i32 {
    Flake::new(id, layout).or_report().node()
}

fn flake_datacenter(id: i64, layout: Layout) -> i32 {
    Flake::new(id, layout).or_report().datacenter()
}

fn flake_worker(id: i64, layout: Layout) -> i32 {
    Flake::new(id, layout).or_report().worker()
}

fn flake_sequence(id: i64, layout: Layout) -> i32 {
    Flake::new(id, layout).or_report().sequence()
}

fn flake_era(id: i64, layout: Layout) -> i32 {
    Flake::new(id, layout).or_report().era()
}

fn flake_make(at: UnixMicros, node: i32, sequence: i32, layout: Layout) -> i64 {
    layout.make(at, node, sequence).or_report()
}

fn flake_min(at: UnixMicros, layout: Layout) -> i64 {
    layout.min(at)
}

fn flake_max(at: UnixMicros, layout: Layout) -> i64 {
    layout.max(at)
}

export!(
    flake_in,
    flake_nextval,
    flake_generate,
    flake_batch,
    flake_timestamp,
    flake_node,
    flake_datacenter,
    flake_worker,
    flake_sequence,
    flake_era,
    flake_make,
    flake_min,
    flake_max
);
