//! A range of times, and the same range on the key.

use ids::{Comparison, UnixMicros};
use pgrx::pg_sys::{self, BTGreaterEqualStrategyNumber, BTLessEqualStrategyNumber};

use super::time::{Time, strategy_of};
use crate::pg::catalog::expr::Expr;
use crate::pg::catalog::routine::Routine;

/// The limits that a key's time must all keep.
pub struct Range {
    pub time: Time,
    pub limits: Vec<(Comparison, Expr)>,
}

impl Range {
    /// The range of a call of `_between`.
    pub fn of_between(call: Expr) -> Option<Self> {
        let (time, arguments) = (Time::of_between(call)?, call.arguments());
        let limits =
            vec![(Comparison::AtOrAfter, arguments[1]), (Comparison::Before, arguments[2])];
        Some(Self { time, limits })
    }

    /// The range of a comparison that has `time` on one `side`, 0 or 1.
    pub fn of_comparison(clause: Expr, side: usize, time: Time) -> Option<Self> {
        use Comparison::*;
        // The strategies are <, <=, =, >= and >, so the other side's is their mirror image.
        let strategy = strategy_of(clause.get::<pg_sys::OpExpr>()?.opno);
        let comparisons: &[_] = match if side == 0 { strategy } else { 6 - strategy } {
            1 => &[Before],
            2 => &[AtOrBefore],
            3 => &[AtOrAfter, AtOrBefore],
            4 => &[AtOrAfter],
            5 => &[After],
            _ => return None,
        };
        let mut limit = clause.arguments()[1 - side];
        if !limit.is_of(pg_sys::TIMESTAMPTZOID) {
            let instant =
                Routine::find(time.function)?.neighbour(c"idmint_instant", &[limit.type_oid()])?;
            limit = Expr::call(instant, &[limit]);
        }
        Some(Self {
            time,
            limits: comparisons.iter().map(|&comparison| (comparison, limit)).collect(),
        })
    }

    /// The conditions on the key. Its bounds are inclusive, so that partitions are pruned exactly.
    /// A bound is NULL when no key passes it.
    pub fn on_key(&self) -> Option<Vec<Expr>> {
        let Time { kind, key, layout, prefix, function } = self.time;
        let arguments = |(comparison, limit): (Comparison, Expr), era: i32| {
            let scope = layout.map(|(_, layout)| [layout, Expr::constant(era)]);
            let own = [limit, Expr::constant(comparison.operator())];
            own.into_iter().chain(scope.into_iter().flatten()).chain(prefix).collect::<Vec<_>>()
        };
        let types: Vec<_> = arguments(self.limits[0], 0).into_iter().map(Expr::type_oid).collect();
        let bound = Routine::find(function)?.neighbour(kind.bound, &types)?;
        let compare = |limit: (Comparison, Expr), era| {
            let strategy = if limit.0.is_lower() {
                BTGreaterEqualStrategyNumber
            } else {
                BTLessEqualStrategyNumber
            };
            let bound = Expr::folded_call(bound, &arguments(limit, era))?;
            Some(key.compare(self.time.operator(strategy), bound.relabelled(key.type_oid())))
        };
        let in_era = |era| -> Option<Vec<_>> {
            self.limits
                .iter()
                .copied()
                .chain(self.open_ends(era))
                .map(|limit| compare(limit, era))
                .collect()
        };
        Some(match (in_era(0), self.time.has_era().then(|| in_era(1)).flatten()) {
            (Some(first), Some(second)) => {
                vec![Expr::any(&[Expr::all(&first), Expr::all(&second)])]
            }
            (first, second) => first.or(second).unwrap_or_else(|| vec![Expr::constant(false)]),
        })
    }

    /// Limits for the sides that have none, where values that are not of the era or prefix lie beyond.
    fn open_ends(&self, era: i32) -> impl Iterator<Item = (Comparison, Expr)> {
        let is_open = move |&(side, end): &(Comparison, UnixMicros)| {
            let last = self.time.layout.and_then(|(layout, _)| layout.bound(end, side, era != 0));
            (self.time.kind.has_prefix
                || last.is_some_and(|last| last != i64::MIN && last != i64::MAX))
                && self
                    .limits
                    .iter()
                    .all(|(comparison, _)| comparison.is_lower() != side.is_lower())
        };
        [
            (Comparison::After, UnixMicros::MINUS_INFINITY),
            (Comparison::Before, UnixMicros::INFINITY),
        ]
        .into_iter()
        .filter(is_open)
        .map(|(side, end)| (side, Expr::constant(end)))
    }
}
