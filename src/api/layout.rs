//! The `id_layout` type.

use std::ffi::CStr;

use ids::{Layout, LayoutOptions, UnixMicros};

use crate::pg::{Call, Message, OrReport, Printed, export, is_restoring};

fn id_layout_in(input: &CStr, call: Call) -> Option<Layout> {
    Layout::parse(input.to_bytes()).or_report_softly(call)
}

fn id_layout_out(layout: Layout) -> Printed<String> {
    Printed(layout.to_string())
}

/// The binary form is the text form, so that what a client sends is checked the same way.
fn id_layout_recv(mut message: Message) -> Layout {
    Layout::parse(message.read(None)).or_report()
}

fn id_layout_send(layout: Layout) -> Vec<u8> {
    layout.to_string().into_bytes()
}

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
    if !is_restoring() {
        options.check_epoch_unit().or_report();
    }
    Some(base?.with(&options).or_report())
}

export!(id_layout_in, id_layout_out, id_layout_recv, id_layout_send, make_id_layout);
