//! The conditions on a key that follow from conditions on its time.
//!
//! This looks only where NULL is as good as false: under AND, OR and IS TRUE.

use ids::Comparison::{self, After, AtOrAfter, AtOrBefore, Before};
use pgrx::pg_sys::BoolExprType::{AND_EXPR, OR_EXPR};
use pgrx::pg_sys::MinMaxOp::{IS_GREATEST, IS_LEAST};
use pgrx::pg_sys::{
    self, BTEqualStrategyNumber, BTGreaterEqualStrategyNumber, BTLessEqualStrategyNumber, NodeTag,
};

use super::lists::{LONGEST_LIST, runs};
use super::range::{TimeLimit, TimeRange};
use super::reading::TimeReading;
use super::source::TimeSource;
use super::time::{is_lower_bound, strategy_of};
use crate::pg::catalog::expr::{Expr, Mark};
use crate::pg::catalog::tree::oids;

/// Bounds come from no more conditions than this, and from none that nests more deeply. Each level
/// copies all that is inside it.
const MOST_CONDITIONS: usize = 32;
const MOST_LEVELS: u8 = 6;

/// What follows from one or more conditions.
pub struct ImpliedBounds {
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
struct BoundsOfCondition {
    range: Option<TimeRange>,
    bounds: Vec<Expr>,
    is_exact: bool,
    subject: Expr,
}

/// What follows from each of the `conditions`. Limits that may go `together` make one range.
pub fn implied(
    source: &TimeSource,
    conditions: impl Iterator<Item = Expr>,
    together: &dyn Fn(usize, usize) -> bool,
) -> Vec<ImpliedBounds> {
    let mut all = Vec::new();
    let found = |(place, condition)| Some((place, of_condition(source, condition)?));
    for (place, found) in conditions.enumerate().filter_map(found).take(MOST_CONDITIONS) {
        add(&mut all, place, found, together);
    }
    if all.is_empty() { Vec::new() } else { all.into_iter().filter_map(finished).collect() }
}

fn add(
    all: &mut Vec<(Option<TimeRange>, ImpliedBounds)>,
    place: usize,
    BoundsOfCondition { range, bounds, is_exact, subject }: BoundsOfCondition,
    together: &dyn Fn(usize, usize) -> bool,
) {
    let fits = |(known, implied): &&mut (Option<TimeRange>, ImpliedBounds)| {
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
            all.push((range, ImpliedBounds { sources: vec![place], replaces, bounds, subject }));
        }
    }
}

fn finished((range, mut implied): (Option<TimeRange>, ImpliedBounds)) -> Option<ImpliedBounds> {
    if let Some(range) = range {
        implied.bounds.splice(..0, range.on_key()?);
    }
    Some(implied)
}

fn of_condition(source: &TimeSource, condition: Expr) -> Option<BoundsOfCondition> {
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
        _ if !nests_within(condition, MOST_LEVELS) => None,
        NodeTag::T_BooleanTest => of_is_true(source, condition),
        NodeTag::T_BoolExpr => of_or(source, condition),
        _ => None,
    }
}

fn of_comparison(
    source: &TimeSource,
    reading: &TimeReading,
    subject: Expr,
    strategy: u32,
    other: Expr,
) -> Option<BoundsOfCondition> {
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
        limits.push(TimeLimit { comparison, at, mark: if is_same { mark } else { Mark::Implied } });
        is_exact &= is_same;
    }
    let is_exact = is_exact && source.is_always_there(time);
    Some(BoundsOfCondition {
        range: Some(TimeRange { time, limits }),
        bounds: Vec::new(),
        is_exact,
        subject,
    })
}

fn of_between(source: &TimeSource, call: Expr) -> Option<BoundsOfCondition> {
    let range = TimeRange::of_between(call.function()?, call, Mark::Implied)
        .filter(|range| source.has(range.time))?;
    range.limits.iter().all(|limit| source.rel.can_wait_for(limit.at)).then_some(())?;
    let is_exact = source.is_always_there(range.time);
    Some(BoundsOfCondition { range: Some(range), bounds: Vec::new(), is_exact, subject: call })
}

/// `(time, …) < (limit, …)`.
fn of_row(source: &TimeSource, row: &pg_sys::RowCompareExpr) -> Option<BoundsOfCondition> {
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
        let (edge, past) = (range.limits[0], TimeLimit { comparison, at, mark: Mark::Implied });
        let start = range.bound(edge, false)?.extreme(inwards, other[1]);
        let start = range.bound(past, false)?.extreme(outwards, start);
        found.bounds.push(range.compare(edge, source.rel.fold(start)));
    }
    Some(BoundsOfCondition { is_exact: false, ..found })
}

/// `time IN (…)` and `time = ANY (…)`.
fn of_list(source: &TimeSource, condition: Expr) -> Option<BoundsOfCondition> {
    let test = condition.get::<pg_sys::ScalarArrayOpExpr>().filter(|test| test.useOr)?;
    let &[subject, list] = condition.arguments() else { return None };
    let reading = source.reading(subject)?;
    (strategy_of(test.opno)? == BTEqualStrategyNumber).then_some(())?;
    let range = |strategy, value| of_comparison(source, &reading, subject, strategy, value)?.range;

    let values = list.elements(LONGEST_LIST)?;
    let most = source.allowance.take(source.rel, values.len());
    let runs = if most == values.len() {
        values.into_iter().map(|value| (value, value)).collect()
    } else {
        // Where the clocks change, local times are in another order than their moments.
        let has_zone = |time: Expr| time.is_of(pg_sys::TIMESTAMPTZOID);
        (has_zone(values[0]) == has_zone(subject)).then_some(())?;
        runs(source.rel, &values, most, &|strategy, value| range(strategy, value)?.on_key())?
    };
    let arm = |(first, last): (Expr, Expr)| {
        pgrx::check_for_interrupts!();
        if first == last {
            return range(BTEqualStrategyNumber, first)?.on_key();
        }
        let mut run = range(BTGreaterEqualStrategyNumber, first)?;
        run.limits.extend(range(BTLessEqualStrategyNumber, last)?.limits);
        run.on_key()
    };
    any_of(runs.into_iter().map(arm).collect::<Option<_>>()?, subject)
}

fn of_null_test(source: &TimeSource, test: Expr) -> Option<BoundsOfCondition> {
    let (subject, kind) = (test.arguments()[0], test.get::<pg_sys::NullTest>()?.nulltesttype);
    let reading = source.reading(subject)?;
    let is_exact = reading.keeps_order() && source.is_always_there(reading.time);
    let bounds = vec![reading.time.key.tested(kind, Mark::Implied)];
    is_exact.then_some(BoundsOfCondition { range: None, bounds, is_exact, subject })
}

fn of_is_true(source: &TimeSource, test: Expr) -> Option<BoundsOfCondition> {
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
    (!bounds.is_empty()).then_some(BoundsOfCondition {
        range: None,
        bounds,
        is_exact,
        subject: test,
    })
}

/// An OR, whose arms keep what they say about other things, since other indexes may serve that.
fn of_or(source: &TimeSource, condition: Expr) -> Option<BoundsOfCondition> {
    let arms = condition.operands(OR_EXPR)?;
    (source.allowance.take(source.rel, arms.len()) == arms.len()).then_some(())?;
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
fn around(source: &TimeSource, arms: &[Vec<Expr>]) -> Vec<Expr> {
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

fn of_parts(source: &TimeSource, parts: &[Expr]) -> Vec<ImpliedBounds> {
    pgrx::check_for_interrupts!();
    implied(source, parts.iter().copied(), &|_, _| true)
}

/// Whether its ANDs, ORs and tests for truth nest no more than these `levels`.
fn nests_within(condition: Expr, levels: u8) -> bool {
    let tested = condition.get::<pg_sys::BooleanTest>().map(|_| condition.arguments());
    let parts = condition.operands(OR_EXPR).or(condition.operands(AND_EXPR)).or(tested);
    parts.is_none_or(|parts| levels > 0 && parts.iter().all(|&part| nests_within(part, levels - 1)))
}

fn any_of(arms: Vec<Vec<Expr>>, subject: Expr) -> Option<BoundsOfCondition> {
    let arms: Vec<_> = arms.iter().map(|arm| Expr::all(arm)).collect();
    let bounds = (!arms.is_empty()).then(|| Expr::any(&arms).flattened())?.parts(AND_EXPR).to_vec();
    Some(BoundsOfCondition { range: None, bounds, is_exact: false, subject })
}
