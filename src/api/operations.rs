//! Watching and moving the shared counters.

use pgrx::iter::TableIterator;
use pgrx::{name, pg_extern};

use crate::ids::{Node, PRESETS, UnixMicros};
use crate::pg::{self, Call, OrReport};

#[pg_extern(sql = false)]
fn idmint_advance(at: UnixMicros, call: Call) {
    let mut watermark = pg::superuser_watermark(c"idmint_advance()", call);
    pg::shared().advance(&mut watermark, at).or_report();
}

#[pg_extern(sql = false)]
fn idmint_reset_clock(call: Call) {
    let mut watermark = pg::superuser_watermark(c"idmint_reset_clock()", call);
    pg::shared().reset_clock(&mut watermark, pg::now()).or_report();
}

#[pg_extern(sql = false)]
#[allow(clippy::type_complexity)]
fn idmint_status_rows() -> TableIterator<
    'static,
    (
        name!(layout, &'static str),
        name!(node, Option<i32>),
        name!(node_source, String),
        name!(lead_seconds, f64),
        name!(ids_per_second, i64),
        name!(ends_at, UnixMicros),
        name!(waits, i64),
        name!(clock_regressions, i64),
    ),
> {
    let (shared, now) = (pg::shared(), pg::now());
    let node = pg::node().ok().map(|node| node.unwrap_or(Node::Number(0)));
    TableIterator::new(PRESETS.map(|(name, layout)| {
        let number = node.and_then(|node| node.number_in(layout).ok());
        (
            name,
            number.map(|number| number as i32),
            if node.is_some() { pg::node_source() } else { "invalid".into() },
            shared.time_reached(layout, number.unwrap_or(0)).since(now).as_secs_f64(),
            layout.ids_per_second(),
            layout.end(),
            shared.waits() as i64,
            shared.regressions() as i64,
        )
    }))
}
