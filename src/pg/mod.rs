//! All that touches the server, and the only unsafe code.
//!
//! Each module imports only from those that come before it in this order: `local`, `fmgr`,
//! `report`, `settings`, `catalog`, `generator`, `peer`, `planner`, `ddl`.

mod catalog;
mod ddl;
mod fmgr;
mod generator;
mod local;
mod peer;
mod planner;
mod report;
mod settings;

use pgrx::pg_guard;
pub use pgrx::pg_sys::Oid;

pub use catalog::cursors::cursor_query;
pub use catalog::defaults::{default_layout, default_node, other_layout};
pub use catalog::expr::Tree;
pub use catalog::highest::highest_key;
pub use catalog::newest::{Unread, newest_id};
pub use catalog::replication::server_conninfo;
pub use catalog::rights::{require_superuser, run_as_owner};
pub use ddl::guard_ddl;
pub use fmgr::calendar::{Gregorian, NamedZone};
pub(crate) use fmgr::call::export;
pub use fmgr::call::{Call, Function, guarded};
pub use fmgr::dates::{in_time_zone, midnight_of, start_of_date};
pub use fmgr::datum::{Message, Name, Numbers, Printed, Text, Unicode, Whole};
pub use fmgr::encoding::utf8;
pub use fmgr::hashing::{hash, hash_extended};
pub use fmgr::rows::Field;
pub(crate) use fmgr::rows::row;
pub use fmgr::sorting::{SortSupport, support_objectid_sort, support_typeid_sort};
pub use fmgr::statement::PerStatement;
pub use generator::backend::Backend;
pub use generator::clock::now;
pub use generator::lastval::remember;
pub use generator::node::node;
pub use generator::operations::{advance, leads, next_time, reset_clock};
pub use generator::session::{next_flake, next_objectid, next_uuid_v7};
pub use generator::shmem::{shared, usage};
pub use peer::ask_peer;
pub use planner::{SupportAnswer, SupportRequest, is_served, passes_nearly_all, support};
pub use report::OrReport;
pub use settings::is_restoring;

/// Runs when a process loads the library: a backend at first use, or the postmaster at start.
#[pg_guard]
extern "C-unwind" fn _PG_init() {
    report::keep_backtraces_out();
    fmgr::scarcity::prepare_for_errors();
    generator::clock::choose_pulse();
    settings::define(generator::session::forget);
    generator::shmem::reserve_if_preloading();
    generator::session::watch();
    catalog::calls::hook_in();
    planner::hook_in();
}
