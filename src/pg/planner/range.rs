//! A range of times, and the same range on the key.

use ids::{Comparison, UnixMicros};
use pgrx::pg_sys::BoolExprType::AND_EXPR;
use pgrx::pg_sys::{BTGreaterEqualStrategyNumber, BTLessEqualStrategyNumber, Oid};

use super::functions::call;
use super::time::KeyTime;
use crate::pg::catalog::expr::{Expr, Mark};
use crate::pg::fmgr::datum::Typed;

/// The limits that a key's time must all keep.
pub struct TimeRange {
    pub time: KeyTime,
    pub limits: Vec<TimeLimit>,
}

#[derive(Clone, Copy)]
pub struct TimeLimit {
    pub comparison: Comparison,
    /// A `timestamptz`.
    pub at: Expr,
    /// The mark that its condition on the key gets.
    pub mark: Mark,
}

impl TimeRange {
    /// The range of a `_between`, given the arguments of this `call`.
    pub fn of_between(between: Oid, call: Expr, mark: Mark) -> Option<Self> {
        let (time, arguments) = (KeyTime::of_between(between, call)?, call.arguments());
        let limits = [(Comparison::AtOrAfter, arguments[1]), (Comparison::Before, arguments[2])];
        Some(Self {
            time,
            limits: limits.map(|(comparison, at)| TimeLimit { comparison, at, mark }).into(),
        })
    }

    /// The conditions on the key. Its bounds are inclusive, so that partitions are pruned exactly.
    /// A bound is NULL when no key passes it.
    pub fn on_key(&self) -> Option<Vec<Expr>> {
        let in_era = |era| -> Option<Vec<_>> {
            let limits = self.limits.iter().copied().chain(self.open_ends(era));
            limits.map(|limit| Some(self.compare(limit, self.bound(limit, era)?))).collect()
        };
        let first = in_era(false)?;
        if !self.time.has_era() {
            return Some(first);
        }
        let second = in_era(true)?;
        Some(match (is_empty(&first), is_empty(&second)) {
            (_, true) => first,
            (true, false) => second,
            _ => Expr::any(&[first, second].map(|all| Expr::all(&all)))
                .flattened()
                .parts(AND_EXPR)
                .to_vec(),
        })
    }

    /// The nearest key of the first or the second `era` that keeps a `limit`.
    pub fn bound(&self, limit: TimeLimit, era: bool) -> Option<Expr> {
        let KeyTime { kind, key, layout, prefix, .. } = self.time;
        // The commonest bound needs no call through the server.
        if let Some(((layout, _), at)) = layout.zip(limit.at.value()) {
            let bound = layout.bound(at, limit.comparison, era);
            let bound = bound.map_or_else(|| Expr::null(i64::TYPE), Expr::constant);
            return Some(bound.relabelled(key.type_oid()));
        }
        let mut arguments = Vec::with_capacity(4);
        arguments.extend([limit.at, Expr::constant(limit.comparison.operator())]);
        arguments.extend(
            layout.into_iter().flat_map(|(_, layout)| [layout, Expr::constant(i32::from(era))]),
        );
        arguments.extend(prefix);
        Some(call(kind.bound, &arguments)?.relabelled(key.type_oid()))
    }

    /// The condition that the key lies on the `limit`'s side of a `bound`.
    pub fn compare(&self, limit: TimeLimit, bound: Expr) -> Expr {
        let strategy = match limit.comparison.is_lower() {
            true => BTGreaterEqualStrategyNumber,
            false => BTLessEqualStrategyNumber,
        };
        self.time.key.compare(self.time.operator(strategy), bound, limit.mark)
    }

    /// Limits for the sides that have none, where values that are not of the era or prefix lie beyond.
    fn open_ends(&self, era: bool) -> impl Iterator<Item = TimeLimit> {
        let is_open = move |&(side, end): &(Comparison, UnixMicros)| {
            let last = || self.time.layout.and_then(|(layout, _)| layout.bound(end, side, era));
            self.limits.iter().all(|limit| limit.comparison.is_lower() != side.is_lower())
                && (self.time.kind.has_prefix
                    || last().is_some_and(|last| last != i64::MIN && last != i64::MAX))
        };
        let mark = if self.limits[0].mark == Mark::Between { Mark::Between } else { Mark::Implied };
        [
            (Comparison::After, UnixMicros::MINUS_INFINITY),
            (Comparison::Before, UnixMicros::INFINITY),
        ]
        .into_iter()
        .filter(is_open)
        .map(move |(comparison, end)| TimeLimit {
            comparison,
            at: Expr::constant(end),
            mark,
        })
    }
}

/// Whether one of these conditions on a key has NULL for its bound.
pub fn is_empty(conditions: &[Expr]) -> bool {
    conditions
        .iter()
        .any(|condition| condition.arguments().last().is_some_and(|bound| bound.is_null()))
}
