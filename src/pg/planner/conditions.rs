//! The conditions on a key that follow from conditions on its time.
//!
//! This looks only where NULL is as good as false: under AND, OR and IS TRUE.

use ids::Comparison::{self, After, AtOrAfter, AtOrBefore, Before};
use pgrx::pg_sys::BoolExprType::{AND_EXPR, OR_EXPR};
use pgrx::pg_sys::MinMaxOp::{IS_GREATEST, IS_LEAST};
use pgrx::pg_sys::{self, BTEqualStrategyNumber, NodeTag};

use super::range::{Limit, Range};
use super::reading::Reading;
use super::source::Source;
use super::time::{is_lower_bound, strategy_of};
use crate::pg::catalog::expr::{Expr, Mark};
use crate::pg::catalog::tree::oids;

/// Each element of a list costs the planner an index path, in each partition.
const LONGEST_LIST: usize = 1000;

/// What follows from one or more conditions.
pub struct Implied {
    /// The places of those conditions in their list.
    pub sources: Vec<usize>,
    /// The places of those that the bounds can stand in for.
    pub replaces: Vec<usize>,
    /// Conditions on the key, of which none is an AND.
    pub bounds: Vec<Expr>,
    /// The time as the first of the conditions writes it.
    pub subject: Expr,
}

/// What follows from one condition.
struct Found {
    range: Option<Range>,
    bounds: Vec<Expr>,
    is_exact: bool,
    subject: Expr,
}

/// What follows from each of the `conditions`. Limits that may go `together` make one range.
pub fn implied(
    source: &Source,
    conditions: impl Iterator<Item = Expr>,
    together: &dyn Fn(usize, usize) -> bool,
) -> Vec<Implied> {
    let mut all = Vec::new();
    for (place, condition) in conditions.enumerate() {
        if let Some(found) = of_condition(source, condition) {
            add(&mut all, place, found, together);
        }
    }
    if all.is_empty() { Vec::new() } else { all.into_iter().filter_map(finished).collect() }
}

fn add(
    all: &mut Vec<(Option<Range>, Implied)>,
    place: usize,
    Found { range, bounds, is_exact, subject }: Found,
    together: &dyn Fn(usize, usize) -> bool,
) {
    let fits = |(known, implied): &&mut (Option<Range>, Implied)| {
        known.as_ref().zip(range.as_ref()).is_some_and(|(known, range)| known.time == range.time)
            && together(implied.sources[0], place)
    };
    let replaces = is_exact.then_some(place);
    match (all.iter_mut().find(fits), range) {
        (Some((Some(known), implied)), Some(range)) => {
            known.limits.extend(range.limits);
            implied.sources.push(place);
            implied.replaces.extend(replaces);
            implied.bounds.extend(bounds);
        }
        (_, range) => {
            let replaces = replaces.into_iter().collect();
            all.push((range, Implied { sources: vec![place], replaces, bounds, subject }));
        }
    }
}

fn finished((range, mut implied): (Option<Range>, Implied)) -> Option<Implied> {
    if let Some(range) = range {
        implied.bounds.splice(..0, range.on_key()?);
    }
    Some(implied)
}

fn of_condition(source: &Source, condition: Expr) -> Option<Found> {
    match condition.tag() {
        NodeTag::T_OpExpr => {
            let &[left, right] = condition.arguments() else { return None };
            let strategy = || strategy_of(condition.get::<pg_sys::OpExpr>()?.opno);
            if let Some(reading) = source.reading(left) {
                return of_comparison(source, &reading, left, strategy()?, right);
            }
            // The other side's strategy is the mirror image.
            of_comparison(source, &source.reading(right)?, right, 6 - strategy()?, left)
        }
        NodeTag::T_FuncExpr => of_between(source, condition),
        NodeTag::T_RowCompareExpr => of_row(source, condition.get()?),
        NodeTag::T_ScalarArrayOpExpr => of_list(source, condition),
        NodeTag::T_NullTest => of_null_test(source, condition),
        NodeTag::T_BooleanTest => of_is_true(source, condition),
        NodeTag::T_BoolExpr => of_or(source, condition),
        _ => None,
    }
}

fn of_comparison(
    source: &Source,
    reading: &Reading,
    subject: Expr,
    strategy: u32,
    other: Expr,
) -> Option<Found> {
    let comparisons: &[(Comparison, Mark)] = match strategy {
        1 => &[(Before, Mark::Implied)],
        2 => &[(AtOrBefore, Mark::Implied)],
        3 => &[(AtOrAfter, Mark::EqualFrom), (AtOrBefore, Mark::EqualTo)],
        4 => &[(AtOrAfter, Mark::Implied)],
        _ => &[(After, Mark::Implied)],
    };
    source.rel.can_wait_for(other).then_some(())?;
    let (time, mut limits, mut is_exact) = (reading.time, Vec::new(), true);
    for &(comparison, mark) in comparisons {
        let (comparison, at, is_same) = reading.undo(subject, comparison, other)?;
        limits.push(Limit { comparison, at, mark: if is_same { mark } else { Mark::Implied } });
        is_exact &= is_same;
    }
    let is_exact = is_exact && source.is_always_there(time);
    Some(Found { range: Some(Range { time, limits }), bounds: Vec::new(), is_exact, subject })
}

fn of_between(source: &Source, call: Expr) -> Option<Found> {
    let range = Range::of_between(call.function()?, call, Mark::Implied)
        .filter(|range| source.has(range.time))?;
    range.limits.iter().all(|limit| source.rel.can_wait_for(limit.at)).then_some(())?;
    Some(Found { range: Some(range), bounds: Vec::new(), is_exact: true, subject: call })
}

/// `(time, …) < (limit, …)`.
fn of_row(source: &Source, row: &pg_sys::RowCompareExpr) -> Option<Found> {
    // SAFETY: the parts of a live expression are live.
    let (left, right, operators) =
        unsafe { (Expr::of_list(row.largs), Expr::of_list(row.rargs), oids(row.opnos)) };
    let (reading, own, other, is_mirrored) = match source.reading(left[0]) {
        Some(reading) => (reading, left, right, false),
        None => (source.reading(right[0])?, right, left, true),
    };
    let strategy = strategy_of(operators[0])?;
    let is_lower = (strategy > BTEqualStrategyNumber) != is_mirrored;
    let mut found =
        of_comparison(source, &reading, own[0], if is_lower { 4 } else { 2 }, other[0])?;

    // Where the key settles ties, the scan can start at it, and not at the edge of its tick.
    let (time, range) = (reading.time, found.range.as_ref()?);
    let by_key = own[1].bare() == time.key.bare()
        && operators[1] == time.operator(strategy)
        && source.rel.can_wait_for(other[1]);
    let (strict, outwards, inwards) =
        if is_lower { (After, IS_LEAST, IS_GREATEST) } else { (Before, IS_GREATEST, IS_LEAST) };
    let (comparison, at, is_same) = reading.undo(own[0], strict, other[0])?;
    if by_key && is_same && !time.has_era() {
        let (edge, past) = (range.limits[0], Limit { comparison, at, mark: Mark::Implied });
        let start = range.bound(edge, false)?.extreme(inwards, other[1]);
        let start = range.bound(past, false)?.extreme(outwards, start);
        found.bounds.push(range.compare(edge, source.rel.fold(start)));
    }
    Some(Found { is_exact: false, ..found })
}

/// `time IN (…)` and `time = ANY (…)`.
fn of_list(source: &Source, condition: Expr) -> Option<Found> {
    let test = condition.get::<pg_sys::ScalarArrayOpExpr>().filter(|test| test.useOr)?;
    let &[subject, list] = condition.arguments() else { return None };
    let reading = source.reading(subject)?;
    (strategy_of(test.opno)? == BTEqualStrategyNumber).then_some(())?;
    let arm = |element| {
        pgrx::check_for_interrupts!();
        of_comparison(source, &reading, subject, BTEqualStrategyNumber, element)?.range?.on_key()
    };
    any_of(list.elements(LONGEST_LIST)?.into_iter().map(arm).collect::<Option<_>>()?, subject)
}

fn of_null_test(source: &Source, test: Expr) -> Option<Found> {
    let (subject, kind) = (test.arguments()[0], test.get::<pg_sys::NullTest>()?.nulltesttype);
    let reading = source.reading(subject)?;
    let is_exact = reading.keeps_order() && source.is_always_there(reading.time);
    let bounds = vec![reading.time.key.tested(kind, Mark::Implied)];
    is_exact.then_some(Found { range: None, bounds, is_exact, subject })
}

fn of_is_true(source: &Source, test: Expr) -> Option<Found> {
    (test.get::<pg_sys::BooleanTest>()?.booltesttype == pg_sys::BoolTestType::IS_TRUE)
        .then_some(())?;
    // A `_between` with constant bounds has already been turned into comparisons.
    let lent = |part: Expr| {
        let operator =
            part.get::<pg_sys::OpExpr>().filter(|_| part.mark() == Some(Mark::Between))?;
        Some(part.arguments()[0].compare(operator.opno, part.arguments()[1], Mark::Implied))
    };
    let parts = test.arguments()[0].parts(AND_EXPR);
    let all = of_parts(source, parts);
    let expanded = parts
        .iter()
        .filter(|part| part.contains(&|part| lent(part).is_some()) && part.is_repeatable());
    let bounds: Vec<_> = (all.iter().flat_map(|implied| implied.bounds.iter().copied()))
        .chain(expanded.map(|part| part.with(&lent)))
        .collect();
    let is_exact = all.iter().map(|implied| implied.replaces.len()).sum::<usize>() == parts.len();
    (!bounds.is_empty()).then_some(Found { range: None, bounds, is_exact, subject: test })
}

/// An OR, whose arms keep what they say about other things, since other indexes may serve that.
fn of_or(source: &Source, condition: Expr) -> Option<Found> {
    let arms = condition.operands(OR_EXPR)?;
    let found = |(place, arm): (usize, &Expr)| {
        Some((place, of_parts(source, arm.parts(AND_EXPR)))).filter(|(_, all)| !all.is_empty())
    };
    let found: Vec<_> = arms.iter().enumerate().filter_map(found).collect();
    let subject = found.first().filter(|_| condition.is_repeatable())?.1[0].subject;
    let mut arms: Vec<_> = arms.iter().map(|arm| arm.parts(AND_EXPR).to_vec()).collect();
    for (place, all) in found {
        let is_other =
            |&(i, _): &(usize, &Expr)| all.iter().all(|implied| !implied.sources.contains(&i));
        let others = arms[place].iter().enumerate().filter(is_other).map(|(_, part)| part);
        arms[place] =
            all.iter().flat_map(|implied| &implied.bounds).chain(others).copied().collect();
    }
    let around = (arms.len() <= 8).then(|| around(source, &arms));
    let mut found = any_of(arms, subject)?;
    found.bounds.extend(around.into_iter().flatten());
    Some(found)
}

/// The bounds that hold for all `arms`, such as those of "the page before this row". An OR cannot
/// start a scan in order, and these can.
fn around(source: &Source, arms: &[Vec<Expr>]) -> Vec<Expr> {
    let operator = |bound: Expr| {
        bound.mark().filter(|&mark| mark != Mark::Between)?;
        Some((bound.get::<pg_sys::OpExpr>()?.opno, bound.arguments()[0]))
    };
    let widened = |&first: &Expr| {
        let own @ (comparison, key) = operator(first)?;
        let limit = |arm: &Vec<Expr>| {
            Some(arm.iter().find(|&&bound| operator(bound) == Some(own))?.arguments()[1])
        };
        let outwards = if is_lower_bound(comparison, key) { IS_LEAST } else { IS_GREATEST };
        let limits = arms.iter().map(limit).collect::<Option<Vec<_>>>()?;
        let limit = limits.into_iter().reduce(|one, other| one.extreme(outwards, other))?;
        Some(key.compare(comparison, source.rel.fold(limit), Mark::Around))
    };
    arms[0].iter().filter_map(widened).collect()
}

fn of_parts(source: &Source, parts: &[Expr]) -> Vec<Implied> {
    // SAFETY: only raises the server's error if the conditions nest too deeply.
    unsafe { pg_sys::check_stack_depth() };
    pgrx::check_for_interrupts!();
    implied(source, parts.iter().copied(), &|_, _| true)
}

fn any_of(arms: Vec<Vec<Expr>>, subject: Expr) -> Option<Found> {
    let arms: Vec<_> = arms.iter().map(|arm| Expr::all(arm)).collect();
    let bounds = (!arms.is_empty()).then(|| Expr::any(&arms).flattened())?.parts(AND_EXPR).to_vec();
    Some(Found { range: None, bounds, is_exact: false, subject })
}
