//! All that touches the server, and the only unsafe code.

mod backend;
mod call;
mod clock;
mod dates;
mod datum;
mod defaults;
mod encoding;
mod hashing;
mod libpq;
mod local;
mod memory;
mod messages;
mod newest;
mod node;
mod operations;
mod peer;
mod planner;
mod random;
mod replication;
mod report;
mod rights;
mod routine;
mod rows;
mod session;
mod setting_source;
mod settings;
mod shmem;
mod sorting;
mod tables;
mod tree;
mod warnings;
mod watermark;
mod watermark_file;

use pgrx::pg_guard;
pub use pgrx::pg_sys::Oid;

pub use backend::Backend;
pub(crate) use call::export;
pub use call::{Call, Function, guarded};
pub use clock::now;
pub use dates::{in_time_zone, start_of_date};
pub use datum::{Message, Printed, Text, Unicode, Value};
pub use defaults::default_layout;
pub use encoding::utf8;
pub use hashing::{hash, hash_extended};
pub use newest::newest_id;
pub use node::node;
pub use operations::{advance, leads, next_time, reset_clock};
pub use peer::ask_peer;
pub use planner::{Answer, Request, support};
pub use report::OrReport;
pub use rights::{require_superuser, run_as_owner};
pub(crate) use rows::row;
pub use session::{next_flake, next_objectid, next_uuid_v7};
pub use shmem::{shared, usage};
pub use sorting::{SortSupport, support_objectid_sort, support_typeid_sort};

/// Runs when a process loads the library: a backend at first use, or the postmaster at start.
#[pg_guard]
extern "C-unwind" fn _PG_init() {
    report::keep_backtraces_out();
    clock::choose_pulse();
    settings::define(session::forget);
    shmem::reserve_if_preloading();
    session::watch();
    planner::hook_in();
}
