//! Watching and moving the shared counters.

use ids::{Error, Layout, UnixMicros};

use crate::pg::{self, Call, Oid, OrReport, Unread, Whole, export, row};

fn advance(at: UnixMicros) {
    pg::advance(at);
}

fn reset_clock() {
    pg::reset_clock();
}

fn idmint_status_rows(call: Call) {
    let (shared, now, node) = (pg::shared(), pg::now(), pg::node().ok());
    call.return_rows(pg::usage().layouts().into_iter().map(|layout| {
        let number = node.as_ref().and_then(|(node, _)| node.number_in(layout).ok());
        row![
            layout.to_string(),
            number.map(|number| number as i32),
            node.as_ref().map_or("invalid", |(_, source)| source),
            shared.time_reached(layout, number.unwrap_or(0)).since(now).as_secs_f64(),
            layout.ids_per_second(),
            layout.end(),
            shared.waits() as i64,
            shared.regressions() as i64,
        ]
    }));
}

fn leads(call: Call) {
    call.return_rows(pg::leads().map(|lead| row![lead.of, lead.time, lead.explained]));
}

fn newest_id(
    table: Option<Oid>,
    column: Option<i16>,
    layout: Option<Layout>,
    since: Option<UnixMicros>,
    until: Option<UnixMicros>,
    node: Option<i32>,
) -> Option<UnixMicros> {
    pg::require_superuser("_idmint.newest_id()");
    let times = since.zip(until).ok_or(Error::NotUpdated).or_report();
    pg::newest_id(table?, column?, layout?, times.0..times.1, node, true).ok()?
}

fn own_node(layout: Layout) -> Option<i32> {
    Some(pg::node().and_then(|(node, _)| node.number_in(layout)).ok()? as i32)
}

fn default_node(table: Option<Oid>, column: Option<i16>, own: Option<i32>) -> Option<i32> {
    pg::default_node(table?, column?, own)
}

fn ids_ahead(table: Oid, column: i16, layout: Layout, call: Call) {
    let (time, unread) = match ahead(table, column, layout) {
        Ok(time) => (time, None),
        Err(Unread::Locked) => (None, Some("locked")),
        Err(Unread::Unindexed) => (None, Some("unindexed")),
        Err(Unread::Crowded) => (None, Some("crowded")),
    };
    call.return_rows([row![time, unread]]);
}

/// The time of this node's newest ID in a column, if the generator has yet to pass it.
fn ahead(table: Oid, column: i16, layout: Layout) -> Result<Option<UnixMicros>, Unread> {
    pg::require_superuser("_idmint.ids_ahead()");
    let Some(node) = own_node(layout) else { return Ok(None) };
    let reached = || pg::next_time(layout, node as u32);
    let times = reached()..UnixMicros::INFINITY;
    let newest = pg::newest_id(table, column, layout, times, Some(node), false)?;
    // Asked again, because a burst may have made and committed that ID meanwhile.
    Ok(newest.filter(|&newest| newest > reached()))
}

fn ask_peer(
    Whole(conninfo): Whole,
    password_required: bool,
    Whole(question): Whole,
) -> Option<Vec<u8>> {
    pg::require_superuser("_idmint.ask_peer()");
    pg::ask_peer(conninfo, password_required, question)
}

fn server_conninfo(server: Oid, owner: Oid) -> Option<Vec<u8>> {
    pg::require_superuser("_idmint.server_conninfo()");
    pg::server_conninfo(server, owner)
}

export!(advance, reset_clock, idmint_status_rows, leads);
export!(newest_id, own_node, default_node, ids_ahead, ask_peer, server_conninfo);
