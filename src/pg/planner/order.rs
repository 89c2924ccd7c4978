//! Rewriting ORDER BY. The server plans `min` and `max` as ordered queries, so they follow.

use pgrx::pg_sys::{
    self, BTEqualStrategyNumber, BTGreaterStrategyNumber, BTLessStrategyNumber, PlannerInfo, Query,
    SortGroupClause, TargetEntry,
};

use super::conditions::Rewriter;
use super::source::Basis;
use super::time::strategy_of;
use crate::pg::catalog::expr::Expr;
use crate::pg::catalog::tree::items;

/// Sorts by the key where the query sorts by its time, and then by nothing or by the key itself.
/// That only settles ties that were free to fall either way.
///
/// # Safety
/// `query` must be the one that `root` is planning.
pub unsafe fn rewrite(root: &mut PlannerInfo, query: &mut Query, rewriter: &Rewriter) {
    let needs_ties = query.limitOption == pg_sys::LimitOption::LIMIT_OPTION_WITH_TIES
        || query.hasAggs
        || query.hasWindowFuncs
        || [query.groupClause, query.groupingSets, query.distinctClause]
            .iter()
            .any(|list| !list.is_null());
    if needs_ties {
        return;
    }
    // SAFETY: each sort clause names an entry of the target list, which may get more junk entries
    // until the planner has looked up all relations.
    unsafe {
        let clauses = items::<SortGroupClause>(query.sortClause);
        let entries = items::<TargetEntry>(root.processed_tlist);
        let sorted = |clause: *mut SortGroupClause| {
            let entry = entries
                .iter()
                .find(|&&entry| (*entry).ressortgroupref == (*clause).tleSortGroupRef);
            Expr::new((**entry.expect("the clause names an entry")).expr)
        };
        let found = clauses.iter().enumerate().find_map(|(i, &clause)| {
            let written = Some(sorted(clause)).filter(|&key| rewriter.source.may_be_time(key))?;
            let time = rewriter.source.time_of(written)?;
            let strategy = strategy_of((*clause).sortop);
            let operator = [BTLessStrategyNumber, BTGreaterStrategyNumber]
                .contains(&strategy)
                .then(|| time.operator(strategy))?;
            let is_key = |&next: &*mut SortGroupClause| {
                (*next).sortop == operator && sorted(next).bare() == time.key.bare()
            };
            let rises = !time.has_era()
                && (!time.kind.has_strays || rewriter.known.contains(&written.bare()));
            (rises
                && clauses.get(i + 1).is_none_or(is_key)
                && rewriter.source.basis(time, written) != Basis::Time)
                .then_some((clause, time, operator))
        });
        let Some((clause, time, sortop)) = found else { return };

        let label = entries.iter().map(|&entry| (*entry).ressortgroupref).fold(0, u32::max) + 1;
        let entry = pg_sys::makeTargetEntry(
            time.key.copy().node().cast(),
            entries.len() as i16 + 1,
            std::ptr::null_mut(),
            true,
        );
        (*entry).ressortgroupref = label;
        root.processed_tlist = pg_sys::lappend(root.processed_tlist, entry.cast());
        // Citus reads the query after the planner has.
        query.targetList = root.processed_tlist;
        let eqop = time.operator(BTEqualStrategyNumber);
        *clause = SortGroupClause { tleSortGroupRef: label, eqop, sortop, ..*clause };
    }
}
