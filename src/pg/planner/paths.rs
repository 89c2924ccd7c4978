//! Offering the planner more paths, through the indexes of a table's keys.

use std::ptr::null_mut;

use pgrx::pg_sys::{self, IndexOptInfo, ParamPathInfo, Path};

use super::bounds::{BoundClauses, join_bounds, own_bounds};
use super::clause::{Clause, has_bound};
use super::estimate::{GuessedBounds, reconcile};
use super::order::{TimeOrder, orders};
use super::rel::Rel;
use super::source::TimeSource;
use super::standin::StandinIndex;
use super::stored::StoredTimeColumn;
use crate::pg::catalog::expr::Expr;
use crate::pg::catalog::tree::{items, list_of};

/// Adds the paths that an index on the time would give a table that has no children.
#[inline]
pub fn offer(rel: Rel) {
    let source = TimeSource::new(rel);
    let (own, joins, orders) = (own_bounds(&source), join_bounds(&source), orders(&source));
    let has_no_time = own.is_empty() && joins.is_empty() && orders.is_empty();
    if !has_no_time && !rel.is_empty() {
        PathOffer { rel, own, joins, orders }.make();
    }
}

struct PathOffer {
    rel: Rel,
    own: Vec<BoundClauses>,
    joins: Vec<Clause>,
    orders: Vec<TimeOrder>,
}

impl PathOffer {
    fn make(&self) {
        let rel = self.rel;
        if self.is_excluded() {
            // SAFETY: the planner looks for this after the hook.
            return unsafe { pg_sys::mark_dummy_rel(rel.info()) };
        }
        let guesses = reconcile(rel, &self.own);
        // Another extension that has replaced the scan may know of rows that no index does.
        // SAFETY: the list holds paths.
        let mut paths =
            unsafe { items::<Path>((*rel.info()).pathlist).iter().map(|&path| (*path).pathtype) };
        if paths.any(|kind| kind == pg_sys::NodeTag::T_CustomScan) {
            return;
        }
        let (mut standins, mut others) = (Vec::new(), Vec::new());
        for &index in rel.indexes() {
            // SAFETY: it is one of the table's, and `build` reveals the copies.
            let found = unsafe { self.standins(index, &guesses) };
            // A bitmap can combine any index with the key's.
            others.extend((found.is_empty() && self.lent().next().is_some()).then_some(index));
            standins.extend(found);
        }
        if !standins.is_empty() {
            self.build(standins.iter().map(|standin| standin.index()).chain(others), &standins);
        }
    }

    fn own_clauses(&self) -> impl Iterator<Item = Clause> {
        self.own.iter().flat_map(|bounds| bounds.clauses.iter().copied())
    }

    fn lent(&self) -> impl Iterator<Item = Clause> {
        self.own_clauses().chain(self.joins.iter().copied())
    }

    /// Does some `work` while the table's conditions include its bounds.
    fn with_bounds<T>(&self, work: impl FnOnce() -> T) -> T {
        let info = self.rel.info();
        // SAFETY: the lists are put back. After an error nothing reads them.
        unsafe {
            let before = ((*info).baserestrictinfo, (*info).joininfo);
            self.rel.restrict(self.rel.restrictions().iter().copied().chain(self.own_clauses()));
            if !self.joins.is_empty() {
                (*info).joininfo =
                    Clause::list(Clause::of_list(before.1).iter().chain(&self.joins).copied());
            }
            let result = work();
            ((*info).baserestrictinfo, (*info).joininfo) = before;
            result
        }
    }

    /// Whether it is a table's child whose `CHECK` contradicts the bounds. Citus fails on a branch
    /// of a UNION ALL that is left out.
    fn is_excluded(&self) -> bool {
        let is_inherited = |parent: Rel| parent.table().is_some() && !parent.is_partitioned();
        !self.own.is_empty()
            && self.rel.parent().is_some_and(is_inherited)
            && self.with_bounds(|| self.rel.is_excluded())
    }

    /// The copies of an `index` that serve a bound or an order.
    unsafe fn standins(
        &self,
        index: *mut IndexOptInfo,
        guesses: &GuessedBounds,
    ) -> Vec<StandinIndex> {
        // SAFETY: the caller passes an index of the table's, whose arrays cover its key columns,
        // and keeps the guesses.
        unsafe {
            let mut real = *index;
            let place_of = |key: Expr| {
                (0..real.nkeycolumns)
                    .find(|&place| pg_sys::match_index_to_operand(key.node(), place, index))
            };
            let is_on_key = |bound: Expr| place_of(bound.arguments()[0]).is_some();
            let mut has_bounds =
                self.lent().any(|clause| has_bound(clause.condition(), &is_on_key));
            let sorted = |&order: &TimeOrder| {
                let place = place_of(order.time.key)? as usize;
                let has_order = !real.sortopfamily.is_null()
                    && *real.sortopfamily.add(place) == order.time.family();
                has_order.then_some((place, order))
            };
            let orders: Vec<_> = self.orders.iter().filter_map(sorted).collect();
            if !real.indpred.is_null() && !real.predOK && !self.own.is_empty() {
                let known =
                    Clause::list(self.rel.restrictions().iter().copied().chain(self.own_clauses()));
                real.predOK = pg_sys::predicate_implied_by(real.indpred, known, false);
                has_bounds |= real.predOK;
            }
            if !has_bounds && orders.is_empty() {
                return Vec::new();
            }
            let plain = StandinIndex::new(real, self.clauses_for(index), guesses);
            let sorted = orders.into_iter().map(|(place, order)| plain.sorted(place, order));
            has_bounds.then_some(plain).into_iter().chain(sorted).collect()
        }
    }

    /// What a scan of this `index` tests. Bounds replace what they can, so that it may never need
    /// the table.
    unsafe fn clauses_for(&self, index: *mut IndexOptInfo) -> Vec<Clause> {
        // SAFETY: the caller passes an index of the table's, whose array covers all its columns.
        unsafe {
            let mut clauses = Clause::of_list((*index).indrestrictinfo).to_vec();
            for BoundClauses { sources, replaces, clauses: bounds, .. } in &self.own {
                // An OR serves only a bitmap, and a bound that the index cannot use only costs time.
                let is_of_use = |bound: &Clause| {
                    let key = bound.condition().arguments().first().copied();
                    key.is_some_and(|key| {
                        (0..(*index).nkeycolumns)
                            .any(|place| pg_sys::match_index_to_operand(key.node(), place, index))
                    })
                };
                if bounds.iter().all(is_of_use) {
                    clauses.retain(|clause| !replaces.contains(clause));
                }
                clauses.extend(bounds.iter().filter(|bound| is_of_use(bound)));
                for clause in clauses.iter_mut().filter(|clause| sources.contains(clause)) {
                    *clause = self.computed(*clause, index).unwrap_or(*clause);
                }
            }
            clauses
        }
    }

    /// The same `clause` without generated columns, if the `index` then has all that is needed.
    unsafe fn computed(&self, clause: Clause, index: *mut IndexOptInfo) -> Option<Clause> {
        let (rel, all) = (self.rel, StoredTimeColumn::all_in(self.rel.table()?)?);
        // SAFETY: as in `clauses_for`. The new condition differs only in its operands.
        unsafe {
            let columns = std::slice::from_raw_parts((*index).indexkeys, (*index).ncolumns as _);
            let is_missing = |part: Expr| {
                part.get::<pg_sys::Var>()
                    .is_some_and(|column| !columns.contains(&column.varattno.into()))
            };
            let output = Expr::of_list((*(*rel.info()).reltarget).exprs);
            output.iter().all(|expr| !expr.contains(&is_missing)).then_some(())?;
            let condition = clause.condition().with(&|part| {
                let column = part.get::<pg_sys::Var>().filter(|column| rel.has(column))?;
                let stored = all
                    .iter()
                    .find(|stored| stored.column == column.varattno && stored.is_public)?;
                Some(stored.expression.at(rel.place()))
            });
            (!condition.contains(&is_missing))
                .then(|| Clause::new(rel.root(), condition, Some(clause)))
        }
    }

    /// Runs the server's own builder of index paths on these `indexes`.
    fn build(&self, indexes: impl Iterator<Item = *mut IndexOptInfo>, standins: &[StandinIndex]) {
        let (root, info) = (self.rel.root(), self.rel.info());
        // SAFETY: every list is put back. The new paths compete only when their rows are right.
        unsafe {
            let before = ((*info).indexlist, (*info).pathlist, (*info).partial_pathlist);
            let known = items::<ParamPathInfo>((*info).ppilist).len();
            ((*info).indexlist, (*info).pathlist, (*info).partial_pathlist) =
                (list_of(indexes), null_mut(), null_mut());
            self.with_bounds(|| pg_sys::create_index_paths(root, info));
            let (whole, partial) =
                (items::<Path>((*info).pathlist), items((*info).partial_pathlist));
            ((*info).indexlist, (*info).pathlist, (*info).partial_pathlist) = before;
            standins.iter().for_each(|standin| standin.reveal());

            // The planner keeps these for all paths that take the same tables' rows.
            for &outer in &items::<ParamPathInfo>((*info).ppilist)[known..] {
                let clauses = Clause::of_list((*outer).ppi_clauses).iter().copied();
                (*outer).ppi_clauses =
                    Clause::list(clauses.filter(|clause| !self.joins.contains(clause)));
                (*outer).ppi_rows =
                    pg_sys::get_parameterized_baserel_size(root, info, (*outer).ppi_clauses);
            }
            for &path in whole {
                (*path).rows =
                    (*path).param_info.as_ref().map_or((*path).rows, |outer| outer.ppi_rows);
                pg_sys::add_path(info, path);
            }
            partial.iter().for_each(|&path| pg_sys::add_partial_path(info, path));
        }
    }
}
