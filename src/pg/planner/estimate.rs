//! Counting a range once: by the time if there are statistics on it, and else by the key.

use pgrx::pg_sys::BoolExprType::OR_EXPR;
use pgrx::pg_sys::{self, ParamPathInfo, Path};

use super::bounds::BoundClauses;
use super::clause::Clause;
use super::rel::Rel;
use super::time::about;
use crate::pg::catalog::expr::{Expr, Mark};
use crate::pg::catalog::tree::{allocate, items, list_of};

/// Bounds that come from `now()`, each with a copy that has about its value at this moment. The
/// server estimates the copy far sooner, but no plan may test it.
#[derive(Default)]
pub struct GuessedBounds(Vec<(Clause, Clause)>);

impl GuessedBounds {
    pub fn of(&self, clause: Clause) -> Option<Clause> {
        self.0.iter().find(|(bound, _)| *bound == clause).map(|&(_, guess)| guess)
    }
}

/// Makes the estimates of a table's conditions and of their `bounds` agree.
pub fn reconcile(rel: Rel, bounds: &[BoundClauses]) -> GuessedBounds {
    let (known, unknown): (Vec<_>, Vec<_>) =
        bounds.iter().partition(|found| has_statistics(rel, found.subject));
    for BoundClauses { sources, clauses, .. } in known {
        // The server cannot tell how far apart two UUIDs are, as it can for two times.
        if clauses.iter().all(|clause| clause.condition().operands(OR_EXPR).is_none()) {
            let shares = std::iter::once(share_of(rel, sources.iter().copied()))
                .chain(std::iter::repeat(1.0));
            for (clause, share) in clauses.iter().zip(shares) {
                clause.passed_by(share);
            }
        }
    }
    let mut guesses = GuessedBounds::default();
    if !unknown.is_empty() {
        let is_other =
            |clause: &&Clause| unknown.iter().all(|found| !found.sources.contains(clause));
        let others = rel.restrictions().iter().filter(is_other);
        let lent = unknown.iter().flat_map(|found| &found.clauses);
        let lent = lent.filter(|clause| clause.condition().mark() != Some(Mark::Around));
        guesses.0.extend(lent.clone().filter_map(|&clause| Some((clause, guess(rel, clause)?))));
        let lent = lent.map(|&clause| guesses.of(clause).unwrap_or(clause));
        count_anew(rel, share_of(rel, others.copied().chain(lent)));
    }
    guesses
}

/// Notes the share of a bound that comes from `now()`, for which the server would start an executor
/// for each call in it, and makes its copy.
fn guess(rel: Rel, clause: Clause) -> Option<Clause> {
    let condition = clause.condition();
    let comparison = *condition.get::<pg_sys::OpExpr>()?;
    let &[key, bound] = condition.arguments() else { return None };
    let function = bound.function().filter(|_| condition.mark().is_some())?;
    let (at, others) = bound.arguments().split_first()?;
    others.iter().all(|other| other.is_constant()).then_some(())?;
    let arguments = [&[Expr::constant(about(*at)?)], others].concat();
    let bound = Expr::folded_call(function, &arguments);
    // SAFETY: the function takes the operands of any comparison in this query. The copy differs
    // only in an operand of the same type, which reads no table either.
    unsafe {
        let (operator, args) = (comparison.opno, list_of([key.node(), bound.node()]));
        let share =
            pg_sys::restriction_selectivity(rel.root(), operator, args, pg_sys::InvalidOid, 0);
        let noted = *clause.passed_by(share).node();
        let clause = allocate(pg_sys::OpExpr { args, ..comparison }).cast();
        Some(Clause::of(allocate(pg_sys::RestrictInfo { clause, ..noted })))
    }
}

fn has_statistics(rel: Rel, expr: Expr) -> bool {
    let mut found = pg_sys::VariableStatData::default();
    // SAFETY: the function takes any expression of this query. What it holds is released.
    expr.bare().get::<pg_sys::Var>().is_some()
        || rel.may_know_expressions()
            && unsafe {
                pg_sys::examine_variable(rel.root(), expr.node(), 0, &mut found);
                let release = found.freefunc.filter(|_| !found.statsTuple.is_null());
                release
                    .map(|release| pg_sys::ffi::pg_guard_ffi_boundary(|| release(found.statsTuple)))
                    .is_some()
            }
}

fn share_of(rel: Rel, clauses: impl Iterator<Item = Clause>) -> f64 {
    let (list, join) = (Clause::list(clauses), pg_sys::JoinType::JOIN_INNER);
    // SAFETY: the function takes any clauses of this query.
    unsafe { pg_sys::clauselist_selectivity(rel.root(), list, 0, join, std::ptr::null_mut()) }
}

/// Corrects the number of rows in a table's result, in its paths so far, and in its parents.
fn count_anew(rel: Rel, share: f64) {
    // SAFETY: all of these are live, and only numbers change.
    unsafe {
        let (info, rows) = (rel.info(), pg_sys::clamp_row_est((*rel.info()).tuples * share));
        let (more, factor) = (rows - (*info).rows, rows / (*info).rows);
        for holder in rel.ancestors().chain([rel]) {
            (*holder.info()).rows = pg_sys::clamp_row_est((*holder.info()).rows + more);
        }
        for &path in items::<Path>((*info).pathlist).iter().chain(items((*info).partial_pathlist)) {
            (*path).rows = pg_sys::clamp_row_est((*path).rows * factor);
        }
        for &outer in items::<ParamPathInfo>((*info).ppilist) {
            (*outer).ppi_rows = pg_sys::clamp_row_est((*outer).ppi_rows * factor);
        }
    }
}
