//! Keeping a long list of times from taking much memory.
//!
//! Each range costs the planner some 6 kB in each table, and each value of a list some 0.3 kB
//! anyway. So where there are many tables, neighbouring values share a range.

use std::cell::Cell;

use pgrx::pg_sys::{self, BTGreaterEqualStrategyNumber, BTLessEqualStrategyNumber};

use super::clause::list_of_conditions;
use super::rel::Rel;
use crate::pg::catalog::expr::Expr;
use crate::pg::catalog::tables::partition_constraint;

/// The most values in a list, and the ranges that a query's tables share among them.
pub const LONGEST_LIST: usize = 1000;
/// Beyond its share, a table gets a range for this many values, and always a few.
const VALUES_FOR_A_RANGE: usize = 64;
const FEW_RANGES: usize = 4;

/// How many ranges one table has had.
#[derive(Default)]
pub struct RangeAllowance(Cell<usize>);

impl RangeAllowance {
    /// How many of the `wanted` ranges the table gets.
    pub fn take(&self, rel: Rel, wanted: usize) -> usize {
        let left = (LONGEST_LIST / rel.tables_in_query()).saturating_sub(self.0.get());
        let granted = wanted.min(left.max(wanted / VALUES_FOR_A_RANGE).max(FEW_RANGES));
        self.0.set(self.0.get() + granted);
        granted
    }
}

/// Gives the conditions on the key that follow from comparing its time with a value.
pub type BoundsOfValue<'a> = &'a dyn Fn(u32, Expr) -> Option<Vec<Expr>>;

/// The first and last value of at most `most` runs, which cover all `values` that `rel` can hold.
/// `None` unless all are constants.
pub fn runs(
    rel: Rel,
    values: &[Expr],
    most: usize,
    bounds: BoundsOfValue,
) -> Option<Vec<(Expr, Expr)>> {
    let numbered = |&value: &Expr| Some((number_of(value)?, value));
    let mut sorted: Vec<_> =
        values.iter().filter(|value| !value.is_null()).map(numbered).collect::<Option<_>>()?;
    sorted.sort_unstable_by_key(|&(number, _)| number);
    let held = held_by(rel, &sorted, bounds)?;

    let mut starts: Vec<_> = (1..held.len()).collect();
    starts.sort_by_key(|&next| std::cmp::Reverse(held[next].0.abs_diff(held[next - 1].0)));
    starts.truncate(most - 1);
    starts.extend([0, held.len()]);
    starts.sort_unstable();
    Some(starts.windows(2).map(|run| (held[run[0]].1, held[run[1] - 1].1)).collect())
}

/// A number that sorts as a constant date or time does.
fn number_of(value: Expr) -> Option<i64> {
    let bits = value.get::<pg_sys::Const>()?.constvalue.value();
    Some(if value.is_of(pg_sys::DATEOID) { (bits as i32).into() } else { bits as i64 })
}

/// The `sorted` values, without those that a partition's bounds rule out. One always stays.
fn held_by<'a>(
    rel: Rel,
    sorted: &'a [(i64, Expr)],
    bounds: BoundsOfValue,
) -> Option<&'a [(i64, Expr)]> {
    let last = sorted.len().checked_sub(1)?;
    let Some(constraint) = rel.table().and_then(partition_constraint) else { return Some(sorted) };
    let constraint = list_of_conditions(&[rel.fold(constraint.at(rel.place()))]);
    // SAFETY: both are lists of conditions on this relation, which the function only reads.
    let is_ruled_out = |strategy, value| unsafe {
        bounds(strategy, value).is_some_and(|bounds| {
            pg_sys::predicate_refuted_by(constraint, list_of_conditions(&bounds), false)
        })
    };
    let too_early = |place: usize| is_ruled_out(BTLessEqualStrategyNumber, sorted[place].1);
    let too_late =
        |place: usize| is_ruled_out(BTGreaterEqualStrategyNumber, sorted[last - place].1);
    let start = proven_count(last, too_early);
    Some(&sorted[start..=last - proven_count(last - start, too_late)])
}

/// A count, up to `most`, whose last place has passed a `test` that speaks for all before it.
fn proven_count(most: usize, test: impl Fn(usize) -> bool) -> usize {
    let (mut proven, mut possible) = (0, most);
    while proven < possible {
        let middle = (proven + possible) / 2;
        if test(middle) { proven = middle + 1 } else { possible = middle }
    }
    proven
}
