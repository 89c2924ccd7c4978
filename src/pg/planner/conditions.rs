//! Rewriting conditions. It looks only where NULL is as good as false: under AND, OR and IS TRUE.

use pgrx::pg_sys::BoolExprType::{AND_EXPR, OR_EXPR};
use pgrx::pg_sys::{self, JoinType, Node};

use super::range::Range;
use super::source::{Basis, Source};
use super::time::Time;
use crate::pg::catalog::expr::Expr;
use crate::pg::catalog::tree::{items, node_as};

/// Rewrites the conditions on one relation.
pub struct Rewriter<'a> {
    pub source: &'a Source,
    /// Times that are not NULL in any of the relation's rows that the query returns.
    pub known: Vec<Expr>,
}

/// A clause that limits a time.
struct Limit {
    range: Range,
    /// Whether its bounds come from another relation.
    joins: bool,
    /// What must stay beside the range on the key.
    rest: Option<Expr>,
}

impl<'a> Rewriter<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { source, known: Vec::new() }
    }

    /// Rewrites every WHERE and ON. The `node` `filters` if the query returns no row that it drops.
    ///
    /// # Safety
    /// `node` must be null, or part of the join tree of the query that is being planned.
    pub unsafe fn join_tree(&mut self, node: *mut Node, filters: bool) {
        // SAFETY: our caller's promise. By now the planner has made lists of the conditions.
        unsafe {
            if let Some(from) = node_as::<pg_sys::FromExpr>(node).copied() {
                items(from.fromlist).iter().for_each(|&item| self.join_tree(item, filters));
                self.list(&raw mut (*node.cast::<pg_sys::FromExpr>()).quals, filters);
            } else if let Some(join) = node_as::<pg_sys::JoinExpr>(node).copied() {
                let inner = filters && join.jointype == JoinType::JOIN_INNER;
                self.join_tree(join.larg, inner || filters && join.jointype == JoinType::JOIN_LEFT);
                self.join_tree(join.rarg, inner);
                // The server can make a FULL JOIN only on conditions of certain forms.
                if join.jointype != JoinType::JOIN_FULL {
                    self.list(&raw mut (*node.cast::<pg_sys::JoinExpr>()).quals, inner);
                }
            }
        }
    }

    /// Rewrites a list of conditions that must all hold. It `filters` if no row gets past them.
    ///
    /// # Safety
    /// `list` must be null or such a list, of the query that is being planned.
    pub unsafe fn list(&mut self, list: *mut *mut Node, filters: bool) {
        // SAFETY: our caller's promise.
        unsafe {
            if let Some(clauses) = self.conjunction(Expr::of_list((*list).cast()), filters) {
                *list = Expr::list(&clauses).cast();
            }
        }
    }

    /// The clauses that replace these, or `None` if they stay.
    pub fn conjunction(&mut self, clauses: &[Expr], filters: bool) -> Option<Vec<Expr>> {
        let rewritten = self.replace(clauses);
        if filters {
            let is_not_null = |clause: &&Expr| {
                let test = clause.get::<pg_sys::NullTest>();
                test.is_some_and(|test| test.nulltesttype == pg_sys::NullTestType::IS_NOT_NULL)
            };
            let tests = rewritten.as_deref().unwrap_or(clauses).iter().filter(is_not_null);
            self.known.extend(tests.map(|test| test.arguments()[0].bare()));
        }
        rewritten
    }

    #[inline(always)]
    fn replace(&self, clauses: &[Expr]) -> Option<Vec<Expr>> {
        let is_plain = |clause: &Expr| {
            clause.get::<pg_sys::OpExpr>().is_some()
                && !clause.arguments().iter().any(|&side| self.source.may_be_time(side))
        };
        if clauses.iter().all(is_plain) { None } else { self.replace_each(clauses) }
    }

    #[inline(never)]
    fn replace_each(&self, clauses: &[Expr]) -> Option<Vec<Expr>> {
        let (mut replaced, mut added) = (Vec::new(), Vec::new());
        let mut ranges: Vec<(Range, bool)> = Vec::new();
        for (i, &clause) in clauses.iter().enumerate() {
            if let Some(Limit { range, joins, rest }) = self.limit(clause) {
                match ranges
                    .iter_mut()
                    .find(|(known, kind)| known.time == range.time && *kind == joins)
                {
                    Some((known, _)) => known.limits.extend(range.limits),
                    None => ranges.push((range, joins)),
                }
                added.extend(rest.filter(|rest| !added.contains(rest)));
            } else if let Some(inner) = self.nested(clause) {
                added.extend(inner);
            } else {
                continue;
            }
            replaced.push(i);
        }
        if replaced.is_empty() {
            return None;
        }
        let kept = clauses.iter().enumerate().filter(|(i, _)| !replaced.contains(i));
        let mut result: Vec<_> = kept.map(|(_, &clause)| clause).collect();
        for (range, _) in ranges {
            result.extend(range.on_key()?);
        }
        Some([result, added].concat())
    }

    /// What replaces an OR or an IS TRUE that has a time in it.
    fn nested(&self, clause: Expr) -> Option<Vec<Expr>> {
        // SAFETY: only raises the server's error if the conditions nest too deeply.
        clause.get::<pg_sys::OpExpr>().is_none().then(|| unsafe { pg_sys::check_stack_depth() })?;
        if let Some(test) = clause.get::<pg_sys::BooleanTest>() {
            let inner = parts(&clause.arguments()[0], AND_EXPR);
            // A `_between` with constant bounds has already been turned into comparisons.
            let expanded = || clause.contains(&Expr::is_ours).then(|| inner.to_vec());
            let is_true = test.booltesttype == pg_sys::BoolTestType::IS_TRUE;
            return is_true.then(|| self.replace(inner).or_else(expanded))?;
        }
        let arms = clause.operands(OR_EXPR)?;
        let rewrite = |arm| self.replace(parts(arm, AND_EXPR));
        let rewritten: Vec<_> =
            arms.iter().enumerate().filter_map(|(i, arm)| Some((i, rewrite(arm)?))).collect();
        if rewritten.is_empty() {
            return None;
        }
        let mut arms = arms.to_vec();
        for (i, clauses) in rewritten {
            arms[i] = Expr::all(&clauses);
        }
        Some(parts(&Expr::any(&arms).flattened(), AND_EXPR).to_vec())
    }

    fn limit(&self, clause: Expr) -> Option<Limit> {
        let source = self.source;
        if let Some(range) = Range::of_between(clause).filter(|range| source.has(range.time.key)) {
            return Some(Limit { joins: self.joins(&range)?, range, rest: None });
        }
        clause.get::<pg_sys::OpExpr>()?;
        let mut sides = clause.arguments().iter().enumerate();
        sides.find_map(|(side, &written)| self.comparison(clause, side, source.time_of(written)?))
    }

    fn comparison(&self, clause: Expr, side: usize, time: Time) -> Option<Limit> {
        let (range, written) =
            (Range::of_comparison(clause, side, time)?, clause.arguments()[side]);
        let joins = self.joins(&range)?;
        let rest = match self.source.basis(time, written) {
            Basis::Time => return None,
            // The clause as written may serve a hash join, or an index of the other relation.
            Basis::Key if joins => Some(clause),
            // Here it may serve an index of one of the children.
            Basis::Neither if self.source.has_children => Some(clause),
            Basis::Neither if joins => return None,
            _ => time.kind.has_strays.then(|| written.is_not_null()),
        };
        Some(Limit { range, joins, rest })
    }

    /// Whether the range's limits come from other relations. `None` if no index could use them.
    fn joins(&self, range: &Range) -> Option<bool> {
        range.limits.iter().try_fold(false, |joins, &(_, limit)| {
            let (own, others) = self.source.planner.reads(limit, self.source.place);
            (limit.is_repeatable() && !own).then_some(joins || others)
        })
    }
}

/// The operands of an AND or OR, or else the one condition.
fn parts(condition: &Expr, operator: pg_sys::BoolExprType::Type) -> &[Expr] {
    condition.operands(operator).unwrap_or(std::slice::from_ref(condition))
}
