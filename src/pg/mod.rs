//! The server's side of things, and the only unsafe code.

mod clock;
mod datum;
mod local;
mod messages;
mod planner;
mod random;
mod replication;
mod report;
mod session;
mod settings;
mod shmem;
mod sorting;
mod watermark;

use pgrx::pg_guard;

pub use clock::now;
pub use datum::{Call, Message, Text, utf8};
pub use planner::support_between;
pub use report::OrReport;
pub use session::{Backend, next_flake, next_objectid, superuser_watermark};
pub use settings::{node, node_source};
pub use shmem::shared;
pub use sorting::{hash, hash_extended, support_sort};

/// Runs when a process loads the library: a backend at first use, or the postmaster at start.
#[pg_guard]
extern "C-unwind" fn _PG_init() {
    settings::define(session::forget);
    shmem::reserve_if_preloading();
    session::watch_catalogs();
}
