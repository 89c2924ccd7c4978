//! Letting the key serve queries on its time.
//!
//! The planner calls a support function for each `X_timestamp` and `_between` while it folds
//! constants. That loads this library, in time for the hook that runs as each table is looked up:
//! before conditions are handed out to the tables, and before partitions are pruned.

mod conditions;
mod expr;
mod order;
mod prefix;
mod range;
mod source;
mod time;

use pgrx::pg_guard;
use pgrx::pg_sys::{self, Node, Oid, PlannerInfo, RelOptInfo};

use self::conditions::Rewriter;
use self::expr::{Expr, Planner};
use self::range::Range;
use self::source::Source;
use super::datum::Internal;
use super::local::Local;
use super::tree::{Routine, items, node_as};

/// What the planner asks a support function.
pub type Request<'call> = Internal<'call, Node>;
/// The expression to use instead of the call. A null pointer means "nothing to add".
pub type Answer = *mut Node;

static NEXT_HOOK: Local<pg_sys::get_relation_info_hook_type> = Local::new(None);

/// Puts our hook in front of any other library's.
pub fn hook_in() {
    // SAFETY: this is how a library that is being loaded chains a hook.
    NEXT_HOOK.set(unsafe { (&raw mut pg_sys::get_relation_info_hook).replace(Some(table_found)) });
}

/// Turns a `_between` into the C function that the hook knows, or at once into comparisons if its
/// bounds are constant. Then it still matches the same call in a partial index or a constraint.
pub fn support(Internal(request): Request) -> Answer {
    // SAFETY: the planner passes a request, whose nodes live until planning ends.
    let call = unsafe {
        node_as::<pg_sys::SupportRequestSimplify>(request).map(|request| Expr::new(request.fcall))
    };
    let simpler = || {
        let call = call?;
        let function =
            call.get::<pg_sys::FuncExpr>().filter(|call| call.funcresulttype == pg_sys::BOOLOID)?;
        let arguments = call.arguments();
        let types: Vec<_> = arguments.iter().map(|argument| argument.type_oid()).collect();
        let within = Routine::find(function.funcid)?.neighbour(c"idmint_within", &types);
        // One that is in C already stays.
        let within = within.map_or(call, |within| Expr::call(within, arguments));
        let is_constant = arguments[1..].iter().all(|bound| bound.is_constant());
        let expanded = is_constant
            .then(|| {
                Range::of_between(within).filter(|range| range.time.column().is_some())?.on_key()
            })
            .flatten()
            // An empty range becomes a plain false, but the call is NULL for a NULL key.
            .filter(|clauses| !clauses[0].is_constant());
        match expanded.as_deref() {
            Some(&[one]) => Some(one),
            Some(clauses) => Some(Expr::all(clauses)),
            None => (within.node() != call.node()).then_some(within),
        }
    };
    simpler().map(Expr::node).unwrap_or_default()
}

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
        let (planner, query, place) = (Planner::new(root), &mut *(*root).parse, (*rel).relid);
        if (*rel).reloptkind != pg_sys::RelOptKind::RELOPT_BASEREL {
            return rewrite_union(root, place);
        }
        let source = Source { planner, place, table: Some(table), has_children };
        let mut rewriter = Rewriter::new(&source);
        // CREATE INDEX and CLUSTER have no join tree, which is a null pointer that matches nothing.
        rewriter.join_tree(query.jointree.cast(), true);
        for policy in items((**(*root).simple_rte_array.add(place as _)).securityQuals) {
            rewriter.list(policy, true);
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
        for &mut condition in items::<pg_sys::RestrictInfo>(union.baserestrictinfo) {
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
