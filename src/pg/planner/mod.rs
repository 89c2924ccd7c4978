//! Letting the key serve queries on its time.
//!
//! The planner calls a support function for each `X_timestamp` and `_between` while it folds
//! constants. That loads this library, in time for the hook that runs as each table is looked up:
//! before conditions are handed out to the tables, and before partitions are pruned.

mod conditions;
mod order;
mod prefix;
mod range;
mod source;
mod state;
mod support;
mod time;

use pgrx::pg_guard;
use pgrx::pg_sys::{self, Oid, PlannerInfo, RelOptInfo};

use self::conditions::Rewriter;
use self::source::Source;
use self::state::Planner;
pub use self::support::{Answer, Request, support};
use super::catalog::expr::Expr;
use super::catalog::tree::items;
use super::local::Local;

#[cfg(feature = "pg19")]
use pg_sys::{build_simple_rel_hook as table_hook, build_simple_rel_hook_type as TableHook};
#[cfg(not(feature = "pg19"))]
use pg_sys::{get_relation_info_hook as table_hook, get_relation_info_hook_type as TableHook};

static NEXT_HOOK: Local<TableHook> = Local::new(None);

/// Puts our hook in front of any other library's.
pub fn hook_in() {
    // SAFETY: this is how a library that is being loaded chains a hook.
    NEXT_HOOK.set(unsafe { (&raw mut table_hook).replace(Some(table_found)) });
}

#[cfg(not(feature = "pg19"))]
#[pg_guard]
unsafe extern "C-unwind" fn table_found(
    root: *mut PlannerInfo,
    table: Oid,
    has_children: bool,
    rel: *mut RelOptInfo,
) {
    // SAFETY: the planner passes its own state, in which it expects a hook to make changes.
    unsafe {
        if let Some(next) = NEXT_HOOK.get() {
            pg_sys::ffi::pg_guard_ffi_boundary(|| next(root, table, has_children, rel));
        }
        rewrite(root, table, has_children, rel);
    }
}

#[cfg(feature = "pg19")]
#[pg_guard]
unsafe extern "C-unwind" fn table_found(
    root: *mut PlannerInfo,
    rel: *mut RelOptInfo,
    entry: *mut pg_sys::RangeTblEntry,
) {
    // SAFETY: as above.
    unsafe {
        if let Some(next) = NEXT_HOOK.get() {
            pg_sys::ffi::pg_guard_ffi_boundary(|| next(root, rel, entry));
        }
        if (*entry).rtekind == pg_sys::RTEKind::RTE_RELATION {
            rewrite(root, (*entry).relid, (*entry).inh, rel);
        }
    }
}

unsafe fn rewrite(root: *mut PlannerInfo, table: Oid, has_children: bool, rel: *mut RelOptInfo) {
    // SAFETY: the caller passes the planner's own state.
    unsafe {
        let (planner, query, place) = (Planner::new(root), &mut *(*root).parse, (*rel).relid);
        if (*rel).reloptkind != pg_sys::RelOptKind::RELOPT_BASEREL {
            return rewrite_union(root, place);
        }
        let source = Source { planner, place, table: Some(table), has_children };
        let mut rewriter = Rewriter::new(&source);
        // CREATE INDEX and CLUSTER have no join tree, which is a null pointer that matches nothing.
        rewriter.join_tree(query.jointree.cast(), true);
        let policies = (**(*root).simple_rte_array.add(place as _)).securityQuals;
        for i in 0..items::<pg_sys::List>(policies).len() {
            rewriter.list((*policies).elements.add(i).cast(), true);
        }
        order::rewrite(&mut *root, query, &rewriter);
    }
}

/// No hook runs for a UNION ALL. Its branches are looked up later, and get its conditions then.
unsafe fn rewrite_union(root: *mut PlannerInfo, branch: pg_sys::Index) {
    // SAFETY: a relation that is no base relation has a parent. That one's conditions are never
    // evaluated: the planner translates each for a branch, and splits it at AND.
    unsafe {
        let place = (**(*root).append_rel_array.add(branch as _)).parent_relid;
        let union = &**(*root).simple_rel_array.add(place as _);
        if union.rtekind != pg_sys::RTEKind::RTE_SUBQUERY {
            return;
        }
        let source = Source { planner: Planner::new(root), place, table: None, has_children: true };
        for &condition in items::<pg_sys::RestrictInfo>(union.baserestrictinfo) {
            let clause = Expr::new((*condition).clause);
            // Only an earlier branch's rewrite can have left an AND here.
            if clause.operands(pg_sys::BoolExprType::AND_EXPR).is_none()
                && let Some(clauses) = Rewriter::new(&source).conjunction(&[clause], false)
            {
                (*condition).clause = Expr::all(&clauses).node().cast();
            }
        }
    }
}
