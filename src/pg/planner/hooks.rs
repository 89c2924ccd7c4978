//! Where the planner calls this library. Each hook passes the call on to any other library's.

use std::ffi::c_void;

#[cfg(feature = "pg19")]
use pg_sys::{build_simple_rel_hook as table_hook, build_simple_rel_hook_type as TableHook};
#[cfg(not(feature = "pg19"))]
use pg_sys::{get_relation_info_hook as table_hook, get_relation_info_hook_type as TableHook};
use pgrx::pg_sys::ffi::pg_guard_ffi_boundary;
use pgrx::pg_sys::{self, Datum, Oid, PlannerInfo, RangeTblEntry, RelOptInfo, UpperRelationKind};

use super::rel::Rel;
use super::{functions, guard_age, order, paths, promises, pruning, stored};
use crate::pg::catalog::keys;
use crate::pg::catalog::routine::CacheId;
use crate::pg::fmgr::call::guarded;
use crate::pg::local::Local;

static NEXT_TABLE: Local<TableHook> = Local::new(None);
static NEXT_PATHS: Local<pg_sys::set_rel_pathlist_hook_type> = Local::new(None);
static NEXT_UPPER: Local<pg_sys::create_upper_paths_hook_type> = Local::new(None);

pub fn hook_in() {
    // SAFETY: this is how a library that is being loaded chains hooks and asks for news.
    unsafe {
        NEXT_TABLE.set((&raw mut table_hook).replace(Some(table_found)));
        NEXT_PATHS.set((&raw mut pg_sys::set_rel_pathlist_hook).replace(Some(paths_built)));
        NEXT_UPPER.set((&raw mut pg_sys::create_upper_paths_hook).replace(Some(joins_planned)));
        let functions = pg_sys::SysCacheIdentifier::PROCOID as _;
        pg_sys::CacheRegisterSyscacheCallback(functions, Some(function_changed), Datum::null());
    }
}

#[cfg(not(feature = "pg19"))]
unsafe extern "C-unwind" fn table_found(
    root: *mut PlannerInfo,
    table: Oid,
    has_children: bool,
    info: *mut RelOptInfo,
) {
    // SAFETY: the planner passes its own state, in which it expects a hook to make changes.
    unsafe {
        guarded(|| {
            if let Some(next) = NEXT_TABLE.get() {
                pg_guard_ffi_boundary(|| next(root, table, has_children, info));
            }
            pruning::lend(Rel::new(root, info), has_children);
        })
    }
}

#[cfg(feature = "pg19")]
unsafe extern "C-unwind" fn table_found(
    root: *mut PlannerInfo,
    info: *mut RelOptInfo,
    entry: *mut RangeTblEntry,
) {
    // SAFETY: as above.
    unsafe {
        guarded(|| {
            if let Some(next) = NEXT_TABLE.get() {
                pg_guard_ffi_boundary(|| next(root, info, entry));
            }
            if (*entry).rtekind == pg_sys::RTEKind::RTE_RELATION {
                pruning::lend(Rel::new(root, info), (*entry).inh);
            }
        })
    }
}

/// Works before the next hook. An index path that came after TimescaleDB's would skip compressed
/// rows.
unsafe extern "C-unwind" fn paths_built(
    root: *mut PlannerInfo,
    info: *mut RelOptInfo,
    place: pg_sys::Index,
    entry: *mut RangeTblEntry,
) {
    // SAFETY: as above.
    unsafe {
        guarded(|| {
            let rel = Rel::new(root, info);
            let has_children = rel.has_children();
            if rel.is_partitioned() {
                order::append_in_order(rel);
            } else if !has_children {
                guard_age::guard(rel);
                if rel.is_read_whole() {
                    paths::offer(rel);
                }
            }
            if let Some(next) = NEXT_PATHS.get() {
                pg_guard_ffi_boundary(|| next(root, info, place, entry));
            }
            if has_children {
                pruning::lend_for_run_time(rel);
            }
        })
    }
}

unsafe extern "C-unwind" fn joins_planned(
    root: *mut PlannerInfo,
    stage: UpperRelationKind::Type,
    input: *mut RelOptInfo,
    output: *mut RelOptInfo,
    extra: *mut c_void,
) {
    // SAFETY: as above. The array has a null pointer for each entry that is no relation.
    unsafe {
        guarded(|| {
            order::restore(root);
            if stage == UpperRelationKind::UPPERREL_FINAL {
                for place in 1..(*root).simple_rel_array_size {
                    let info = *(*root).simple_rel_array.add(place as _);
                    if info
                        .as_ref()
                        .is_some_and(|info| !info.part_scheme.is_null() && !info.ppilist.is_null())
                    {
                        pruning::lend_for_loops(Rel::new(root, info));
                    }
                }
            }
            if let Some(next) = NEXT_UPPER.get() {
                pg_guard_ffi_boundary(|| next(root, stage, input, output, extra));
            }
        })
    }
}

/// `None` stands for any table.
pub fn table_changed(table: Option<Oid>) {
    stored::forget(table);
    promises::forget(table);
    keys::forget(table);
}

unsafe extern "C-unwind" fn function_changed(_context: Datum, _cache: CacheId, _hash: u32) {
    functions::forget();
    stored::forget(None);
    keys::forget(None);
}
