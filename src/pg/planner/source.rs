//! Which expressions are times of one relation's keys, and what can be relied on about those.

use std::cell::Cell;
use std::sync::Arc;

use pgrx::pg_sys::{self, AttrNumber};

use super::lists::RangeAllowance;
use super::promises::PromisedTest;
use super::reading::TimeReading;
use super::rel::Rel;
use super::stored::StoredTimeColumn;
use super::time::{KeyTime, is_time_type, strategy_of};
use crate::pg::catalog::expr::Expr;
use crate::pg::settings;

/// A relation as a source of times.
pub struct TimeSource<'a> {
    pub rel: Rel,
    /// Tells the times that are of use.
    wants: &'a dyn Fn(KeyTime) -> bool,
    /// The conditions on the relation, if the planner has not handed them out yet.
    filters: Option<&'a [Expr]>,
    /// The last column on whose family the plan was made to depend.
    relied_on: Cell<AttrNumber>,
    pub allowance: RangeAllowance,
}

impl<'a> TimeSource<'a> {
    pub fn new(rel: Rel) -> Self {
        Self {
            rel,
            wants: &|_| true,
            filters: None,
            relied_on: Cell::new(0),
            allowance: RangeAllowance::default(),
        }
    }

    pub fn wanting(self, wants: &'a dyn Fn(KeyTime) -> bool) -> Self {
        Self { wants, ..self }
    }

    pub fn filtered_by(self, filters: &'a [Expr]) -> Self {
        Self { filters: Some(filters), ..self }
    }

    /// The reading that `expr` is, if its key is of this relation and rises with the time.
    #[inline]
    pub fn reading(&self, expr: Expr) -> Option<TimeReading> {
        settings::rewrites_time_queries().then_some(())?;
        self.vetted(TimeReading::of(expr, &|column| self.stored(column))?)
    }

    /// Whether a `condition` clearly has no time in it, as most have none.
    #[inline(always)]
    pub fn is_plain(&self, condition: Expr) -> bool {
        let is_plain = |side: &Expr| match side.get::<pg_sys::Var>() {
            Some(column) => self.stored_beside(column).is_none(),
            None => side.is_constant(),
        };
        condition.get::<pg_sys::OpExpr>().is_some() && condition.arguments().iter().all(is_plain)
    }

    fn vetted(&self, mut reading: TimeReading) -> Option<TimeReading> {
        let time = &mut reading.time;
        self.has(*time).then_some(())?;
        if time.kind.has_prefix {
            time.prefix = Some(self.promises(*time).find_map(|known| known.prefix_of(time.key))?);
        }
        (!time.reads_any_version || self.promises(*time).any(|known| known.is_version_7(time.key)))
            .then_some(reading)
    }

    /// Whether the `time`'s key is of this relation, and of use.
    pub fn has(&self, time: KeyTime) -> bool {
        self.rel.yields(time.key) && (self.wants)(time)
    }

    /// What a generated column holds, in this table and in all its children.
    fn stored(&self, column: &pg_sys::Var) -> Option<TimeReading> {
        let all = self.stored_beside(column)?;
        self.held_by(all.iter().find(|stored| stored.column == column.varattno)?)
    }

    /// The table's generated times, if this `column` could be one of them.
    #[inline(always)]
    fn stored_beside(&self, column: &pg_sys::Var) -> Option<Arc<[StoredTimeColumn]>> {
        let may_be_domain = column.vartype.to_u32() >= pg_sys::FirstNormalObjectId;
        ((is_time_type(column.vartype) || may_be_domain) && self.rel.has(column)).then_some(())?;
        settings::rewrites_time_queries().then_some(())?;
        StoredTimeColumn::all_in(self.rel.table()?)
    }

    fn held_by(&self, stored: &StoredTimeColumn) -> Option<TimeReading> {
        let reading =
            stored.reading(self.rel.place()).filter(|reading| (self.wants)(reading.time))?;
        stored.functions.iter().for_each(|&function| self.rel.depend_on_function(function));
        if self.rel.has_children() {
            let family = Some(stored.family(self.rel.table()?)).filter(|family| family.agrees)?;
            if self.relied_on.replace(stored.column) != stored.column {
                self.rel.depend_on_tables(&family.members);
                family.functions.iter().for_each(|&function| self.rel.depend_on_function(function));
            }
        }
        Some(reading)
    }

    /// Whether every key in the table, other than NULL, has this `time`.
    pub fn is_always_there(&self, time: KeyTime) -> bool {
        let is_required = |stored: &StoredTimeColumn| {
            stored.is_required
                && self.held_by(stored).is_some_and(|own| self.proves(own.time, time))
        };
        !time.kind.has_strays
            || self
                .rel
                .table()
                .and_then(StoredTimeColumn::all_in)
                .is_some_and(|all| all.iter().any(is_required))
            || self.constraints(time).any(|promise| self.demands(promise, time))
    }

    /// Whether each key in the table that has the time `known` has this `time`.
    fn proves(&self, known: KeyTime, time: KeyTime) -> bool {
        known == time
            && (!known.reads_any_version
                || self.constraints(time).any(|check| check.is_version_7(time.key)))
    }

    /// Whether rows that are sorted by the key are sorted by the `reading`, once they are filtered.
    pub fn is_in_order(&self, reading: &TimeReading) -> bool {
        let time = reading.time;
        reading.keeps_order()
            && !time.has_era()
            && (self.is_always_there(time) || self.filters().any(|known| self.demands(known, time)))
    }

    /// Whether no key without this `time` keeps a `promise`.
    fn demands(&self, promise: PromisedTest, time: KeyTime) -> bool {
        let PromisedTest { test, may_be_null } = promise;
        let is_time =
            |&side: &Expr| self.reading(side).is_some_and(|own| self.proves(own.time, time));
        if let Some(null_test) = test.get::<pg_sys::NullTest>() {
            return null_test.nulltesttype == pg_sys::NullTestType::IS_NOT_NULL
                && test.arguments().iter().any(is_time);
        }
        let compares =
            test.get::<pg_sys::OpExpr>().and_then(|test| strategy_of(test.opno)).is_some();
        !may_be_null
            && (promise.is_version_7(time.key) || compares && test.arguments().iter().any(is_time))
    }

    fn promises(&self, time: KeyTime) -> impl Iterator<Item = PromisedTest> {
        self.filters().chain(self.constraints(time))
    }

    fn filters(&self) -> impl Iterator<Item = PromisedTest> {
        let handed_out = self.rel.restrictions().iter().map(|clause| clause.condition());
        let filters = self.filters.unwrap_or_default().iter().copied().chain(handed_out);
        filters.flat_map(|filter| PromisedTest::of(filter, false))
    }

    /// The promises of the table, and of the key's domain.
    fn constraints(&self, time: KeyTime) -> impl Iterator<Item = PromisedTest> {
        let (rel, declared) = (self.rel, time.key.bare().type_oid());
        let of_table = rel
            .table()
            .into_iter()
            .flat_map(move |table| PromisedTest::of_table(table, rel.place()));
        // An expression could turn a NULL into a value of the domain that nothing has checked.
        let domain = (time.column().is_some() && !time.key.is_of(declared)).then_some(declared);
        of_table.chain(domain.into_iter().flat_map(move |domain| {
            rel.depend_on_type(domain);
            PromisedTest::of_domain(domain, time.key)
        }))
    }
}
