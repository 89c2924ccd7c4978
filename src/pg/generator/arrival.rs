//! Noticing that rows have come from elsewhere, and moving past their IDs before issuing any.
//!
//! `_idmint.look_at_tables` reads the tables. It runs outside the watermarks' lock, so that it
//! holds up no other database.

use ids::{Scope, UnixMicros, Watermarks as _, watermark_time};

use super::backend::Backend;
use super::clock::now;
use super::shmem::shared;
use super::watermark::{Stored, Watermarks};
use super::watermark_file;
use crate::pg::catalog::rights::run_as;
use crate::pg::report::OrReport;

/// What `_idmint.ask_for_look` leaves in place of the seal.
const SHARED_NODE: i64 = 1;
const OTHER_NODE: i64 = 2;

/// Why the tables may hold IDs that the generators have yet to pass.
#[derive(Clone, Copy)]
enum Reason {
    /// The database has never issued an ID. If it was restored, its dump `carried` this time.
    FirstId { carried: UnixMicros },
    /// A subscription has ended, whose publisher may have had this server's node.
    Subscription,
    /// Another node has published its rows, and some may be from an earlier server with ours. Or
    /// the watermark has no seal, as when it has been set or is of an earlier release.
    Doubt,
    /// A dump has been loaded into a database that was in use. Its watermark says nothing of its
    /// rows of other nodes, and one of those may be ours.
    Load,
    /// A reset in another database has gone below the watermark.
    Reset,
}

/// Looks at the tables if there is a reason to. It refuses if their IDs are far ahead.
pub(super) fn settle(stored: Stored) {
    // Without the lock, another session's renewal can look like a reason.
    let confirmed = |_| {
        let _lock = Watermarks::lock(stored, true);
        reason(stored)
    };
    if let Some(reason) = reason(stored).and_then(confirmed) {
        let newest = look(stored, reason);
        advance(stored, newest);
    }
}

/// Makes sure that no later 64-bit ID is older than `time`. That ends every reason to look.
pub(super) fn advance(stored: Stored, time: UnixMicros) {
    let mut marks = Watermarks::wait_for(stored);
    shared().advance(&mut marks, &mut Backend, time).or_report();
    let current = marks.read(Scope::Database);
    marks.write(Scope::Database, current);
}

fn reason(stored: Stored) -> Option<Reason> {
    let (watermark, carried) = (stored.watermark.read(), stored.carried()?.read());
    let asked = if carried == watermark { 0 } else { stored.seal()?.read() };
    if asked == SHARED_NODE {
        Some(Reason::Subscription)
    } else if watermark == 0 {
        Some(Reason::FirstId { carried: watermark_time(carried) })
    } else if asked == OTHER_NODE {
        Some(Reason::Doubt)
    } else if !stored.is_believed(watermark, || watermark_file::read().ok().flatten().unwrap_or(0))
    {
        Some(if carried == watermark { Reason::Reset } else { Reason::Doubt })
    } else {
        (carried != watermark).then_some(Reason::Load)
    }
}

/// The time that new IDs must not be older than.
#[cold]
fn look(stored: Stored, reason: Reason) -> UnixMicros {
    const DAY_SECONDS: i64 = 24 * 3600;
    let in_sql = |time: UnixMicros| format!("pg_catalog.to_timestamp({})", time.seconds());
    let (no_end, no_time) = (|| "'infinity'".to_owned(), || "NULL".to_owned());
    // Any role can load a dump, so what that sets off is brief, and its time moves nothing.
    let (until, unread, thorough) = match reason {
        Reason::FirstId { carried } => (no_end(), in_sql(carried), true),
        Reason::Subscription => (no_end(), no_end(), true),
        Reason::Doubt => (no_end(), no_time(), true),
        Reason::Load => (no_end(), no_time(), false),
        Reason::Reset => (in_sql(now().plus_seconds(DAY_SECONDS)), no_time(), true),
    };
    let query = format!("SELECT _idmint.micros_to_pass({until}, {unread}, {thorough})");
    let micros = run_as(stored.watermark.owner, query.as_bytes());
    UnixMicros(micros.and_then(|text| str::from_utf8(&text).ok()?.parse().ok()).unwrap_or(0))
}
