//! The `id_layout` type.

use std::ffi::{CStr, CString};

use pgrx::pg_extern;

use crate::ids::{Layout, LayoutOptions, UnixMicros};
use crate::pg::{Call, Message, OrReport};

#[pg_extern(sql = false)]
fn id_layout_in(input: &CStr, call: Call) -> Option<Layout> {
    Layout::parse(input.to_bytes()).or_report_softly(call)
}

#[pg_extern(sql = false)]
fn id_layout_out(layout: Layout) -> CString {
    CString::new(layout.to_string()).expect("a layout prints without a zero byte")
}

/// The binary form is the text form, so that what a client sends is checked the same way.
#[pg_extern(sql = false)]
fn id_layout_recv(mut message: Message) -> Layout {
    Layout::parse(message.read(None)).or_report()
}

#[pg_extern(sql = false)]
fn id_layout_send(layout: Layout) -> Vec<u8> {
    layout.to_string().into_bytes()
}

#[pg_extern(sql = false)]
#[allow(clippy::too_many_arguments)]
fn make_id_layout(
    base: Option<Layout>,
    epoch: Option<UnixMicros>,
    epoch_ms: Option<i64>,
    tick_ms: Option<i32>,
    time_bits: Option<i32>,
    node_bits: Option<i32>,
    worker_bits: Option<i32>,
    sequence_bits: Option<i32>,
    sequence_first: Option<bool>,
    era: Option<bool>,
) -> Option<Layout> {
    let options = LayoutOptions {
        base: None,
        epoch,
        epoch_ms,
        tick_ms,
        time_bits,
        node_bits,
        worker_bits,
        sequence_bits,
        sequence_first,
        era,
    };
    Some(base?.with(&options).or_report())
}
