//! 64-bit IDs. Each function is both `snowflake_*` and `sonyflake_*` in SQL.

use std::ffi::CStr;

use pgrx::iter::SetOfIterator;
use pgrx::pg_extern;

use crate::ids::{self, Flake, Layout, StoredLayout, UnixMicros};
use crate::pg::{self, Call, OrReport};

/// The input function of the two column types. `int8in` would echo input of any length.
#[pg_extern(sql = false)]
fn flake_in(input: &CStr, call: Call) -> Option<i64> {
    ids::text::decimal_decode(input.to_bytes()).or_report_softly(call)
}

#[pg_extern(sql = false)]
#[inline(always)]
fn flake_nextval(layout: StoredLayout, call: Call) -> i64 {
    pg::next_flake(layout, call)
}

#[pg_extern(sql = false)]
fn flake_batch(count: i32, layout: StoredLayout, call: Call) -> SetOfIterator<'static, i64> {
    let count = ids::batch_size(count).or_report();
    SetOfIterator::new((0..count).map(move |_| pg::next_flake(layout, call)))
}

#[pg_extern(sql = false)]
fn flake_timestamp(id: i64, layout: Layout) -> UnixMicros {
    Flake::new(id, layout).and_then(Flake::time).or_report()
}

#[pg_extern(sql = false)]
fn flake_node(id: i64, layout: Layout) -> i32 {
    Flake::new(id, layout).or_report().node()
}

#[pg_extern(sql = false)]
fn flake_datacenter(id: i64, layout: Layout) -> i32 {
    Flake::new(id, layout).or_report().datacenter()
}

#[pg_extern(sql = false)]
fn flake_worker(id: i64, layout: Layout) -> i32 {
    Flake::new(id, layout).or_report().worker()
}

#[pg_extern(sql = false)]
fn flake_sequence(id: i64, layout: Layout) -> i32 {
    Flake::new(id, layout).or_report().sequence()
}

#[pg_extern(sql = false)]
fn flake_era(id: i64, layout: Layout) -> i32 {
    Flake::new(id, layout).or_report().era()
}

#[pg_extern(sql = false)]
fn flake_make(at: UnixMicros, node: i32, sequence: i32, layout: Layout) -> i64 {
    layout.make(at, node, sequence).or_report()
}

#[pg_extern(sql = false)]
fn flake_min(at: UnixMicros, layout: Layout) -> i64 {
    layout.min(at)
}

#[pg_extern(sql = false)]
fn flake_max(at: UnixMicros, layout: Layout) -> i64 {
    layout.max(at)
}
