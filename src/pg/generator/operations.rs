//! Moving the generators, and seeing how far they have come.

use ids::{Error, Layout, UnixMicros, explained_until, lease_end, watermark_time};

use super::backend::Backend;
use super::clock::now;
use super::session::require_writable;
use super::shmem::{shared, usage};
use super::watermark::{Stored, Watermarks};
use super::{arrival, standby, watermark_file};
use crate::pg::catalog::rights::run_as;
use crate::pg::report::{OrReport, raise, warnings};
use crate::pg::settings;

/// Makes sure that no later 64-bit ID of this server is older than `time`.
pub fn advance(time: UnixMicros) {
    require_writable(c"idmint_advance()");
    arrival::advance(Stored::of_extension(), time);
    watermark_file::sync().or_report();
    await_standby();
}

/// Returns the generators to the clock, unless that would soon repeat a stored ID.
pub fn reset_clock() {
    require_writable(c"idmint_reset_clock()");
    let stored = Stored::of_extension();
    stored.seal().unwrap_or_else(|| raise(Error::NotUpdated));
    if leads().iter().any(|lead| lead.time > Some(lead.explained)) {
        run_as(
            stored.watermark.owner,
            b"SELECT _idmint.refuse_reset(pg_catalog.clock_timestamp())",
        );
    }
    let mut marks = Watermarks::wait_for(stored);
    shared()
        .reset_clock(&usage().uuid_counter, &mut marks, &mut Backend, widest_drift())
        .or_report();
    drop(marks);
    await_standby();
    warnings::reach_of_reset().notify();
}

/// An earlier call that was rolled back may have written the watermark, and left this one nothing
/// to write.
fn await_standby() {
    standby::note_watermark();
    standby::await_at_commit();
}

/// How far something has come.
pub struct Lead {
    /// `counters`, `server` or `database`.
    pub of: &'static str,
    /// `None` if it is damaged or cannot be used.
    pub time: Option<UnixMicros>,
    /// The latest time that bursts and restarts explain.
    pub explained: UnixMicros,
}

/// How far the counters and the two watermarks have come.
pub fn leads() -> [Lead; 3] {
    let furthest = shared().furthest();
    let [server, database] = stored().map(|value| value.map(watermark_time));
    let explained = explained_until(now(), widest_drift());
    [
        Lead { of: "counters", time: Some(furthest), explained },
        Lead { of: "server", time: server, explained: lease_end(explained) },
        Lead { of: "database", time: database, explained: lease_end(explained) },
    ]
}

/// The time from which `node` would make its next ID in `layout`.
pub fn next_time(layout: Layout, node: u32) -> UnixMicros {
    let inherited = stored().into_iter().filter_map(|value| shared().inherited(value?));
    inherited.fold(shared().time_reached(layout, node).max(now()), UnixMicros::max)
}

/// The watermarks, read without their lock, which a standby could not take.
fn stored() -> [Option<i64>; 2] {
    // A reading that met a write looks damaged, so it gets a second chance.
    let file = (0..2).find_map(|_| watermark_file::read().ok()?);
    [file, Some(Stored::of_extension().read(|| file.unwrap_or(0)))]
}

fn widest_drift() -> i64 {
    usage().widest_drift().max(settings::max_drift())
}
