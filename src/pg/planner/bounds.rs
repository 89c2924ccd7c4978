//! The bounds on a table's keys that follow from its own conditions, and from its joins.

use std::ffi::c_void;

use pgrx::pg_sys::{self, EquivalenceClass, EquivalenceMember, PlannerInfo, RelOptInfo};

use super::clause::Clause;
use super::conditions::implied;
use super::source::TimeSource;
use super::time::is_time_type;
use crate::pg::catalog::expr::Expr;
use crate::pg::fmgr::call::guarded;

/// What follows from some of the planner's clauses.
pub struct BoundClauses {
    pub sources: Vec<Clause>,
    /// Those that the bounds can stand in for.
    pub replaces: Vec<Clause>,
    pub clauses: Vec<Clause>,
    /// The time as the first of the sources writes it.
    pub subject: Expr,
}

/// What follows from the conditions on the table alone.
#[inline]
pub fn own_bounds(source: &TimeSource) -> Vec<BoundClauses> {
    let clauses = source.rel.restrictions();
    if clauses.iter().all(|clause| source.is_plain(clause.condition())) {
        return Vec::new();
    }
    of_clauses(source, clauses)
}

/// The bounds that another table's row gives.
#[inline]
pub fn join_bounds(source: &TimeSource) -> Vec<Clause> {
    // SAFETY: the relation is live.
    let RelOptInfo { joininfo, has_eclass_joins, .. } = unsafe { &*source.rel.info() };
    if joininfo.is_null() && !has_eclass_joins { Vec::new() } else { of_joins(source) }
}

fn of_joins(source: &TimeSource) -> Vec<Clause> {
    let (root, info) = (source.rel.root(), source.rel.info());
    // SAFETY: these are the planner's own steps for the column of an index. `source` outlives them.
    let clauses: Vec<_> = unsafe {
        let equalities = (*info).has_eclass_joins.then(|| {
            let (context, later) =
                (std::ptr::from_ref(source).cast_mut().cast(), (*info).lateral_referencers);
            pg_sys::generate_implied_equalities_for_column(
                root,
                info,
                Some(is_reading),
                context,
                later,
            )
        });
        let can_move = |clause: &&Clause| pg_sys::join_clause_is_movable_to(clause.node(), info);
        let others = Clause::of_list((*info).joininfo).iter().filter(can_move);
        others.chain(Clause::of_list(equalities.unwrap_or_default())).copied().collect()
    };
    // A scan that waits for fewer tables than a condition does might come too early for it.
    let whole = |BoundClauses { sources, mut clauses, .. }| {
        clauses.retain(|clause: &Clause| clause.reads_the_same_as(sources[0]));
        clauses
    };
    of_clauses(source, &clauses).into_iter().flat_map(whole).collect()
}

unsafe extern "C-unwind" fn is_reading(
    _root: *mut PlannerInfo,
    _rel: *mut RelOptInfo,
    _class: *mut EquivalenceClass,
    member: *mut EquivalenceMember,
    source: *mut c_void,
) -> bool {
    // SAFETY: the planner passes a live member, and the context that it got above.
    unsafe {
        guarded(|| {
            is_time_type((*member).em_datatype)
                && (*source.cast::<TimeSource>()).reading(Expr::new((*member).em_expr)).is_some()
        })
    }
}

fn of_clauses(source: &TimeSource, clauses: &[Clause]) -> Vec<BoundClauses> {
    let conditions = clauses.iter().map(|clause| clause.condition());
    let all = implied(source, conditions, &|one, other| clauses[one].goes_with(clauses[other]));
    let at = |places: &[usize]| places.iter().map(|&place| clauses[place]).collect::<Vec<_>>();
    let mut bounds = Vec::new();
    for found in all {
        let model = Some(clauses[found.sources[0]]);
        // SAFETY: the bounds were made for this query, and none is an AND.
        let lend = |&bound: &Expr| unsafe { Clause::new(source.rel.root(), bound, model) };
        bounds.push(BoundClauses {
            sources: at(&found.sources),
            replaces: at(&found.replaces),
            clauses: found.bounds.iter().map(lend).collect(),
            subject: found.subject,
        });
    }
    bounds
}
