//! All that touches the server, and the only unsafe code.
//!
//! Each module imports only from those that come before it in this order: `local`, `fmgr`,
//! `report`, `settings`, `catalog`, `generator`, `import`, `peer`, `planner`, `ddl`.

mod catalog;
mod ddl;
mod fmgr;
mod generator;
mod import;
mod local;
mod peer;
mod planner;
mod report;
mod settings;

pub use pgrx::pg_sys::Oid;
use pgrx::{pg_guard, pg_sys};

pub use catalog::defaults::{default_layout, default_node, other_layout};
pub use catalog::expr::Tree;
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
pub use import::id_at;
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
    import::watch();
    planner::hook_in();
    // SAFETY: the callback raises no error, and the library is never unloaded.
    unsafe { pg_sys::CacheRegisterRelcacheCallback(Some(table_changed), 0.into()) };
}

/// The server has room for only ten of these callbacks, so our parts share one.
extern "C-unwind" fn table_changed(_context: pg_sys::Datum, table: Oid) {
    let table = (table != pg_sys::InvalidOid).then_some(table);
    generator::session::table_changed(table);
    import::table_changed(table);
    planner::table_changed(table);
}
