//! A key's time as a query reads it: as it is, or in a zone, rounded, cut to a day or shifted.

use ids::{Comparison, Interval};
use pgrx::pg_sys::{self, DATEOID, TIMESTAMPOID, TIMESTAMPTZOID};

use super::functions::call;
use super::time::KeyTime;
use crate::pg::catalog::expr::Expr;

/// How many calls around a time are undone. Each copies all that is inside it.
const MOST_CALLS: u8 = 12;

/// A time, and what is done to it.
pub struct TimeReading {
    pub time: KeyTime,
    steps: Vec<ReadingStep>,
}

#[derive(Clone, Copy)]
enum ReadingStep {
    /// To a `timestamp` in UTC.
    Utc,
    /// To the nearest multiple of twice these microseconds.
    Round(i64),
    /// To a `timestamp` in a zone.
    Local(Expr),
    /// From a `timestamp` in a zone.
    Instant(Expr),
    /// To the start of a unit.
    Trunc(Expr),
    /// By an interval.
    Shift(Expr),
}

/// Finds the reading that a column holds.
pub type ColumnReadings<'a> = &'a dyn Fn(&pg_sys::Var) -> Option<TimeReading>;

impl TimeReading {
    /// The reading that `expr` is.
    #[inline]
    pub fn of(expr: Expr, columns: ColumnReadings) -> Option<Self> {
        Self::within(MOST_CALLS, expr, columns)
    }

    #[inline]
    fn within(calls: u8, expr: Expr, columns: ColumnReadings) -> Option<Self> {
        match expr.get::<pg_sys::Var>() {
            Some(column) => columns(column),
            None if expr.is_constant() => None,
            None => Self::of_call(calls.checked_sub(1)?, expr, columns),
        }
    }

    fn of_call(calls: u8, expr: Expr, columns: ColumnReadings) -> Option<Self> {
        use ReadingStep::*;
        use pg_sys::*;

        let arguments = expr.arguments();
        if expr.get::<RelabelType>().is_some() || expr.get::<CoerceToDomain>().is_some() {
            return Self::within(calls, arguments[0], columns);
        }
        // The reading of one argument, if the others are the same for every row.
        let inner = |place: usize| {
            let is_fixed = |(i, other): (usize, &self::Expr)| {
                i == place || other.is_constant() || !other.has_columns() && other.is_repeatable()
            };
            Self::within(calls, arguments[place], columns)
                .filter(|_| arguments.iter().enumerate().all(is_fixed))
        };
        let day = || Trunc(self::Expr::constant("day"));
        let cut_in = |zone| [Local(zone), Trunc(arguments[0]), Instant(zone)];
        Some(match expr.function()?.to_u32() {
            F_TIMEZONE_TEXT_TIMESTAMPTZ => inner(1)?.then([Local(arguments[0])]),
            F_TIMEZONE_TEXT_TIMESTAMP => inner(1)?.then([Instant(arguments[0])]),
            F_TIMEZONE_INTERVAL_TIMESTAMPTZ => {
                let ids::Interval { months: 0, days: 0, micros: 0 } = arguments[0].value()? else {
                    return None;
                };
                inner(1)?.then([Utc])
            }
            F_TIMESTAMP_TIMESTAMPTZ => inner(0)?.then([Local(session_zone())]),
            F_TIMESTAMPTZ_TIMESTAMP | F_TIMESTAMPTZ_DATE => {
                inner(0)?.then([Instant(session_zone())])
            }
            F_DATE_TIMESTAMPTZ => inner(0)?.then([Local(session_zone()), day()]),
            F_DATE_TIMESTAMP => inner(0)?.then([day()]),
            F_TIMESTAMP_DATE => inner(0)?,
            F_DATE_TRUNC_TEXT_TIMESTAMP => inner(1)?.then([Trunc(arguments[0])]),
            F_DATE_TRUNC_TEXT_TIMESTAMPTZ => inner(1)?.then(cut_in(session_zone())),
            F_DATE_TRUNC_TEXT_TIMESTAMPTZ_TEXT => inner(1)?.then(cut_in(arguments[2])),
            F_TIMESTAMPTZ_TIMESTAMPTZ_INT4 | F_TIMESTAMP_TIMESTAMP_INT4 => {
                inner(0)?.rounded(arguments[1].value()?)?
            }
            F_TIMESTAMPTZ_PL_INTERVAL | F_TIMESTAMP_PL_INTERVAL => {
                inner(0)?.then([Shift(arguments[1])])
            }
            F_TIMESTAMPTZ_MI_INTERVAL | F_TIMESTAMP_MI_INTERVAL => inner(0)?
                .then([Shift(self::Expr::folded_call(F_INTERVAL_UM.into(), &arguments[1..]))]),
            _ => Self { time: KeyTime::of_extractor(expr)?, steps: Vec::new() },
        })
    }

    fn then(mut self, steps: impl IntoIterator<Item = ReadingStep>) -> Self {
        self.steps.extend(steps);
        self
    }

    /// With this many digits of a second. Every tick starts on a whole millisecond.
    fn rounded(self, digits: i32) -> Option<Self> {
        let half = *[500_000, 50_000, 5_000, 500, 50, 5, 0].get(usize::try_from(digits).ok()?)?;
        Some(if digits >= 3 && self.is_exact() {
            self
        } else {
            self.then([ReadingStep::Round(half)])
        })
    }

    /// Whether no two times read the same.
    fn is_exact(&self) -> bool {
        self.steps.iter().all(|step| matches!(step, ReadingStep::Utc))
    }

    /// Whether a later time never reads as earlier, and none as NULL.
    pub fn keeps_order(&self) -> bool {
        self.steps.iter().all(|step| matches!(step, ReadingStep::Utc | ReadingStep::Round(_)))
    }

    /// Whether it depends on the rules of a time zone, which can change.
    pub fn has_zone(&self) -> bool {
        self.steps
            .iter()
            .any(|step| matches!(step, ReadingStep::Local(_) | ReadingStep::Instant(_)))
    }

    /// Whether each unit and interval in it is a constant.
    pub fn is_fixed(&self) -> bool {
        let varies = |step: &ReadingStep| matches!(step, ReadingStep::Trunc(by) | ReadingStep::Shift(by) if !by.is_constant());
        !self.steps.iter().any(varies)
    }

    /// Turns a `comparison` of this reading, as it is `written`, into one of the time itself.
    /// Also tells whether the two are the same; if not, the result lets more pass.
    pub fn undo(
        &self,
        written: Expr,
        mut comparison: Comparison,
        limit: Expr,
    ) -> Option<(Comparison, Expr, bool)> {
        let (mut limit, last) = match (written.type_oid(), limit.type_oid()) {
            (TIMESTAMPTZOID, TIMESTAMPTZOID) | (TIMESTAMPOID | DATEOID, TIMESTAMPOID) => {
                (limit, None)
            }
            (TIMESTAMPTZOID, _) => (call(c"instant", &[limit])?, None),
            (_, DATEOID) => (call(c"midnight", &[limit])?, None),
            (_, TIMESTAMPTZOID) => (limit, Some(ReadingStep::Instant(session_zone()))),
            _ => return None,
        };
        for step in self.steps.iter().copied().chain(last).rev() {
            limit = step.undo(comparison, limit)?;
            if !matches!(step, ReadingStep::Utc) {
                comparison = comparison.inclusive();
            }
        }
        Some((comparison, limit, self.is_exact() && last.is_none()))
    }
}

impl ReadingStep {
    /// The limit on its input that follows from a `limit` on its result.
    fn undo(self, comparison: Comparison, limit: Expr) -> Option<Expr> {
        let operator = Expr::constant(comparison.operator());
        match self {
            Self::Utc => {
                let function = pg_sys::F_TIMEZONE_INTERVAL_TIMESTAMP.into();
                Some(Expr::folded_call(function, &[Expr::constant(Interval::default()), limit]))
            }
            Self::Round(half) => {
                let micros = if comparison.is_lower() { half } else { -half };
                Self::Shift(Expr::constant(Interval { micros, ..Interval::default() }))
                    .undo(comparison, limit)
            }
            Self::Local(zone) => call(c"before_local", &[limit, operator, each_time(zone)]),
            Self::Instant(zone) => call(c"before_instant", &[limit, operator, each_time(zone)]),
            Self::Trunc(unit) => call(c"before_trunc", &[limit, operator, unit]),
            Self::Shift(by) if limit.is_of(TIMESTAMPOID) => {
                call(c"before_shift", &[limit, operator, by])
            }
            Self::Shift(by) => {
                let zone = match by.value() {
                    Some(Interval { months: 0, days: 0, .. }) => Expr::constant("Etc/UTC"),
                    _ => session_zone(),
                };
                call(c"before_shift", &[limit, operator, by, zone])
            }
        }
    }
}

/// A plan outlives a change of the setting, so it reads it each time that it runs.
fn session_zone() -> Expr {
    Expr::call(pg_sys::F_CURRENT_SETTING_TEXT.into(), &[Expr::constant("TimeZone")])
}

/// What an abbreviation such as `CST` means depends on settings. So it goes through a function that
/// changes nothing, but that the planner cannot run ahead of time.
fn each_time(zone: Expr) -> Expr {
    // Before PostgreSQL 18 only a list of abbreviations decides, and all agree on this one.
    let is_fixed =
        |name: &[u8]| pg_sys::PG_MAJORVERSION_NUM < 18 && name.eq_ignore_ascii_case(b"UTC");
    let may_vary = |name: &[u8]| !name.iter().any(|byte| b"/%".contains(byte)) && !is_fixed(name);
    match zone.text().is_some_and(may_vary) {
        true => Expr::call(pg_sys::F_FORMAT_TEXT.into(), &[zone]),
        false => zone,
    }
}
