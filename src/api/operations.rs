//! Watching and moving the shared counters.

use ids::{Node, PRESETS, UnixMicros};

use crate::pg::{self, Call, OrReport, export, row};

fn idmint_advance(at: UnixMicros, call: Call) {
    let mut watermark = pg::superuser_watermark(c"idmint_advance()", call);
    pg::shared().advance(&mut watermark, at).or_report();
}

fn idmint_reset_clock(call: Call) {
    let mut watermark = pg::superuser_watermark(c"idmint_reset_clock()", call);
    pg::shared().reset_clock(&mut watermark, pg::now()).or_report();
}

fn idmint_status_rows(call: Call) {
    let (shared, now) = (pg::shared(), pg::now());
    let node = pg::node().ok().map(|node| node.unwrap_or(Node::Number(0)));
    call.return_rows(PRESETS.map(|(name, layout)| {
        let number = node.and_then(|node| node.number_in(layout).ok());
        row![
            name,
            number.map(|number| number as i32),
            if node.is_some() { pg::node_source() } else { "invalid".into() },
            shared.time_reached(layout, number.unwrap_or(0)).since(now).as_secs_f64(),
            layout.ids_per_second(),
            layout.end(),
            shared.waits() as i64,
            shared.regressions() as i64,
        ]
    }));
}

export!(idmint_advance, idmint_reset_clock, idmint_status_rows);
