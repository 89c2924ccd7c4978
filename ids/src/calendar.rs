//! Turning a limit on a day, a local time or a shifted time into a limit on the time itself.
//!
//! Each method takes a limit that a result passes, and gives one that its input must have passed.
//! That one may let more through, and never less.

use std::ops::RangeInclusive;

use crate::{Comparison, UnixMicros};

const DAY: i64 = 86_400_000_000;

/// From the year 1 to 100,000. No calculation that starts here leaves the calendar.
const ORDINARY: RangeInclusive<i64> = -719_162 * DAY..=35_804_000 * DAY;

/// The units of `date_trunc`, each with the longest time that it can last.
const UNITS: [(&str, i64); 10] = [
    ("microsecond", 1),
    ("millisecond", 1_000),
    ("second", 1_000_000),
    ("minute", 60_000_000),
    ("hour", DAY / 24),
    ("day", DAY),
    ("week", 7 * DAY),
    ("month", 31 * DAY),
    ("quarter", 92 * DAY),
    ("year", 366 * DAY),
];

/// The server's calendar. Local times are counted as if they were in UTC.
pub trait Calendar {
    /// The start of the `unit` that holds a local time.
    fn truncate(&self, unit: &str, local: UnixMicros) -> UnixMicros;
    /// A local time, some months later.
    fn add_months(&self, local: UnixMicros, months: i32) -> UnixMicros;
}

/// A time zone.
pub trait Zone {
    /// All that it adds to UTC at some time `during` these, in microseconds. There is at least one.
    fn offsets(&self, during: RangeInclusive<UnixMicros>) -> Vec<i64>;
}

/// An SQL `interval`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Interval {
    pub months: i32,
    pub days: i32,
    pub micros: i64,
}

impl Interval {
    /// About where it leads from `start`, in the direction of `sign`, if that is an ordinary time.
    /// Every month is of the mean length, and every day has 24 hours.
    pub fn roughly_from(self, start: UnixMicros, sign: i64) -> Option<UnixMicros> {
        const MONTH: i64 = 146_097 * DAY / 4_800;
        let length = [(self.months.into(), MONTH), (self.days.into(), DAY), (self.micros, 1)];
        let add =
            |at: i64, (count, unit): (i64, i64)| at.checked_add(count.checked_mul(sign * unit)?);
        length
            .into_iter()
            .try_fold(start.0, add)
            .filter(|end| ORDINARY.contains(end))
            .map(UnixMicros)
    }
}

/// The earliest or the latest time that passes a test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limit {
    at: UnixMicros,
    is_lower: bool,
}

impl Limit {
    /// The limit of the times that pass the `comparison` with `at`.
    pub fn new(at: UnixMicros, comparison: Comparison) -> Self {
        let step = match comparison {
            Comparison::Before => -1,
            Comparison::After => 1,
            _ => 0,
        };
        Self { at, is_lower: comparison.is_lower() }.moved(|at| at.saturating_add(step))
    }

    /// Undoes reading a time in a zone.
    pub fn before_local(self, zone: &impl Zone) -> Self {
        self.moved(|at| at + self.loosest(offsets_near(zone, at).map(|offset| -offset)))
    }

    /// Undoes finding the time at which a zone's clocks show a local time.
    pub fn before_instant(self, zone: &impl Zone) -> Self {
        self.moved(|at| at + self.loosest(offsets_near(zone, at)))
    }

    /// Undoes `date_trunc` of a local time.
    pub fn before_truncation(self, unit: &[u8], calendar: &impl Calendar) -> Self {
        let unit = unit.to_ascii_lowercase();
        let unit = unit.strip_suffix(b"s").unwrap_or(&unit);
        let Some(&(unit, longest)) = UNITS.iter().find(|(name, _)| name.as_bytes() == unit) else {
            return self.lifted();
        };
        let start = |at| calendar.truncate(unit, UnixMicros(at)).0;
        let next = |at| start(start(at) + longest);
        self.moved(|at| if self.is_lower { next(at - 1) } else { next(at) - 1 })
    }

    /// Undoes adding an interval: first its months and then its days, both on the `zone`'s clocks,
    /// and last the rest.
    pub fn before_shift(self, by: Interval, zone: &impl Zone, calendar: &impl Calendar) -> Self {
        const MOST_YEARS: u32 = 1_000;
        if by.months.unsigned_abs() > 12 * MOST_YEARS || by.days.unsigned_abs() > 366 * MOST_YEARS {
            return self.lifted();
        }
        let on_clocks = |limit: Self, amount: i32, undo: &dyn Fn(i64) -> i64| match amount {
            0 => limit,
            _ => limit.before_instant(zone).moved(undo).before_local(zone),
        };
        let limit = self.moved(|at| at.saturating_sub(by.micros));
        let limit = on_clocks(limit, by.days, &|at| at - i64::from(by.days) * DAY);
        // The last four days of a month can all land on the last day of another.
        let slack = if self.is_lower { 0 } else { 4 * DAY };
        on_clocks(limit, by.months, &|at| calendar.add_months(UnixMicros(at), -by.months).0 + slack)
    }

    /// The limit after a `change`, which gets an ordinary time.
    fn moved(self, change: impl FnOnce(i64) -> i64) -> Self {
        let nearest = self.at.0.clamp(*ORDINARY.start(), *ORDINARY.end());
        if self.loosest([nearest, self.at.0].into_iter()) != nearest {
            return self.lifted();
        }
        Self { at: UnixMicros(change(nearest)), ..self }
    }

    /// The limit that every time passes.
    fn lifted(self) -> Self {
        Self { at: UnixMicros(self.loosest([i64::MIN, i64::MAX].into_iter())), ..self }
    }

    /// The limit as a time that the server can hold.
    pub fn time(self) -> UnixMicros {
        self.moved(|at| at).at
    }

    fn loosest(self, choices: impl Iterator<Item = i64>) -> i64 {
        if self.is_lower { choices.min() } else { choices.max() }.expect("there is a choice")
    }
}

/// The offsets that can matter to a time or a local time near `at`.
fn offsets_near(zone: &impl Zone, at: i64) -> impl Iterator<Item = i64> {
    let within = |reach: i64| zone.offsets(UnixMicros(at - reach)..=UnixMicros(at + reach));
    // A zone that is written out as a rule can be a week from UTC.
    let largest = within(8 * DAY).into_iter().map(i64::abs).max().unwrap_or(0);
    within(DAY + 2 * largest).into_iter()
}
