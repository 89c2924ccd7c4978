//! The server's side of things, and the only unsafe code.

mod call;
mod clock;
mod datum;
mod local;
mod messages;
mod planner;
mod random;
mod replication;
mod report;
mod rows;
mod session;
mod settings;
mod shmem;
mod sorting;
mod watermark;

use pgrx::pg_guard;

pub(crate) use call::export;
pub use call::{Call, Function, guarded};
pub use clock::now;
pub use datum::{Message, Printed, Text, Value, utf8};
pub use planner::{Answer, Request, support_between};
pub use report::OrReport;
pub(crate) use rows::row;
pub use session::{Backend, next_flake, next_objectid, superuser_watermark};
pub use settings::{node, node_source};
pub use shmem::shared;
pub use sorting::{SortSupport, hash, hash_extended, support_sort};

/// Runs when a process loads the library: a backend at first use, or the postmaster at start.
#[pg_guard]
extern "C-unwind" fn _PG_init() {
    report::keep_backtraces_out();
    settings::define(session::forget);
    shmem::reserve_if_preloading();
    session::watch_catalogs();
}
