//! Lending bounds on the key to what prunes partitions and chunks, and to foreign tables.
//!
//! No hook runs between the handing out of conditions and the pruning. So bounds are lent when a
//! parent is looked up, and taken back before its first child inherits them.

use pgrx::pg_sys;
use pgrx::pg_sys::BoolExprType::OR_EXPR;

use super::clause::{Clause, has_bound};
use super::conditions::implied;
use super::filters::{filters_of, policies_of};
use super::kinds::UUID_V7;
use super::rel::Rel;
use super::source::TimeSource;
use super::time::KeyTime;
use crate::pg::catalog::expr::Expr;
use crate::pg::catalog::tree::items;

/// Lends constant bounds to a table that was just looked up.
#[inline]
pub fn lend(rel: Rel, has_children: bool) {
    rel.ancestors().for_each(take_back);
    let is_foreign = rel.entry().relkind as u8 == pg_sys::RELKIND_FOREIGN_TABLE;
    if has_children || is_foreign || rel.is_hypertable() {
        lend_to(rel, is_foreign);
    }
}

fn lend_to(rel: Rel, is_foreign: bool) {
    let keys = rel.range_keys();
    if rel.is_partitioned() && keys.is_empty() {
        return;
    }
    let wants = |time: KeyTime| match rel.is_partitioned() {
        true => keys.contains(&time.key.bare()),
        false => is_foreign || suits_chunks(time),
    };
    let of_filters = |filters: &[Expr]| {
        bounds(rel, &TimeSource::new(rel).wanting(&wants).filtered_by(filters), filters)
    };
    // A child's conditions are about to be replaced by copies of its parent's.
    let Some(parent) = rel.parent() else {
        return add(rel, constant(of_filters(&filters_of(rel))));
    };
    let inherited = conditions(parent.restrictions());
    if parent.table().is_some() || !can_hold_for_one(parent, rel) {
        return add(parent, constant(bounds(rel, &TimeSource::new(parent), &inherited)));
    }
    let translated: Vec<_> = inherited.into_iter().map(|filter| rel.translate(filter)).collect();
    add(parent, constant(of_filters(&translated)));
    // After the last table no hook takes them back, before the server looks for a contradiction.
    // That would empty the whole UNION ALL, and not just this branch.
    if parent.is_excluded() {
        take_back(parent);
    }
}

fn constant(bounds: Vec<Expr>) -> impl Iterator<Item = Expr> {
    bounds.into_iter().filter(|&bound| is_constant(bound))
}

/// Whether a UNION ALL can hold bounds that are true of just this `branch`. No other branch may
/// inherit them, and only a table's lookup would take them back in time.
fn can_hold_for_one(union: Rel, branch: Rel) -> bool {
    // SAFETY: the list has a link for each child, in the order in which they are looked up.
    unsafe {
        let links = items::<pg_sys::AppendRelInfo>((*union.root()).append_rel_list).iter();
        let mut later = links.skip_while(|&&link| Some(link) != branch.link()).skip(1);
        later.find(|&&link| (*link).parent_relid == union.place()).is_none_or(|&next| {
            let entry = *(*union.root()).simple_rte_array.add((*next).child_relid as _);
            (*entry).rtekind == pg_sys::RTEKind::RTE_RELATION
        })
    }
}

/// Once a parent has its paths, takes its bounds back, and lends those that are known only when
/// the plan runs.
pub fn lend_for_run_time(rel: Rel) {
    take_back(rel);
    let wants = |time| is_of_use(rel, time);
    let found = bounds(rel, &TimeSource::new(rel).wanting(&wants), &conditions(rel.restrictions()));
    add(rel, found.into_iter().filter(|&bound| !is_constant(bound)));
}

/// Once all joins are planned, lends the bounds that come from the outer side of a loop. Any
/// earlier, they would keep the planner from caching the loop's results.
pub fn lend_for_loops(rel: Rel) {
    let wants = |time| is_of_use(rel, time);
    let source = TimeSource::new(rel).wanting(&wants);
    // SAFETY: the list holds what the relation's paths take from other relations.
    unsafe {
        for &outer in items::<pg_sys::ParamPathInfo>((*rel.info()).ppilist) {
            let clauses = Clause::of_list((*outer).ppi_clauses);
            let found = bounds(rel, &source, &conditions(clauses)).into_iter();
            let lent = found.map(|bound| Clause::new(rel.root(), bound, None));
            (*outer).ppi_clauses = Clause::list(clauses.iter().copied().chain(lent));
        }
    }
}

fn is_of_use(rel: Rel, time: KeyTime) -> bool {
    if rel.is_partitioned() {
        rel.range_keys().contains(&time.key.bare()) || rel.partitions().any(Rel::is_partitioned)
    } else {
        rel.table().is_none() || rel.is_hypertable() && suits_chunks(time)
    }
}

/// TimescaleDB refuses a bound on a `uuid` column that is not of version 7.
fn suits_chunks(time: KeyTime) -> bool {
    *time.kind == UUID_V7 || !time.key.is_of(pg_sys::UUIDOID)
}

fn conditions(clauses: &[Clause]) -> Vec<Expr> {
    clauses.iter().map(|clause| clause.condition()).collect()
}

/// The bounds that follow from some `conditions`, for pruning `rel`.
///
/// Given `key IS NOT NULL` and an OR on the key, some minor releases, such as 15.18, wrongly prune a
/// default partition. So no bound has the first, and none is an OR where a column of the key's type
/// has that test.
fn bounds(rel: Rel, source: &TimeSource, conditions: &[Expr]) -> Vec<Expr> {
    let required_type = |test: Expr| {
        (test.get::<pg_sys::NullTest>()?.nulltesttype == pg_sys::NullTestType::IS_NOT_NULL)
            .then(|| test.arguments()[0].bare().type_oid())
    };
    let is_safe = |&bound: &Expr| {
        if bound.operands(OR_EXPR).is_none() {
            return required_type(bound).is_none();
        }
        let tests = [conditions, &self::conditions(rel.restrictions()), &policies_of(rel)].concat();
        let required: Vec<_> = tests.into_iter().filter_map(required_type).collect();
        !bound.contains(&|part| required_type(part).is_some())
            && !has_bound(bound, &|own| required.contains(&own.arguments()[0].bare().type_oid()))
    };
    let all = implied(source, conditions.iter().copied(), &|_, _| true).into_iter();
    let all = all.flat_map(|implied| implied.bounds);
    all.filter(|&bound| has_bound(bound, &|_| true)).filter(is_safe).collect()
}

fn is_constant(condition: Expr) -> bool {
    !has_bound(condition, &|bound| bound.arguments().get(1).is_some_and(|at| !at.is_constant()))
}

fn add(rel: Rel, bounds: impl Iterator<Item = Expr>) {
    // SAFETY: the bounds were made for this query. What they follow from is counted already.
    let lend = |bound| unsafe { Clause::new(rel.root(), bound, None) }.passed_by(1.0);
    let lent: Vec<_> = bounds.map(lend).collect();
    if !lent.is_empty() {
        rel.restrict(rel.restrictions().iter().copied().chain(lent));
    }
}

fn take_back(rel: Rel) {
    if rel.restrictions().iter().any(|clause| clause.is_lent()) {
        rel.restrict(rel.restrictions().iter().copied().filter(|clause| !clause.is_lent()));
    }
}
