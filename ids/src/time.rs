//! Points in time.

use std::ops::Range;
use std::time::Duration;

use crate::{Error, Result};

/// Microseconds since 1970-01-01 00:00 UTC. The extremes stand for the two infinities.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct UnixMicros(pub i64);

impl UnixMicros {
    /// The start of 1970.
    pub const EPOCH: Self = Self(0);
    /// Earlier than every other time.
    pub const MINUS_INFINITY: Self = Self(i64::MIN);
    /// Later than every other time.
    pub const INFINITY: Self = Self(i64::MAX);
    /// From 1970 to 2500: the times that fit a counter and a watermark.
    pub const COUNTABLE: Range<Self> = Self::EPOCH..Self::from_seconds(16_725_225_600);

    /// The start of a second.
    pub const fn from_seconds(seconds: i64) -> Self {
        Self(seconds.saturating_mul(1_000_000))
    }

    /// The start of a millisecond.
    pub const fn from_millis(millis: i64) -> Self {
        Self(millis.saturating_mul(1_000))
    }

    /// The second that holds this time.
    pub const fn seconds(self) -> i64 {
        self.0.div_euclid(1_000_000)
    }

    /// The millisecond that holds this time.
    pub const fn millis(self) -> i64 {
        self.0.div_euclid(1_000)
    }

    /// This time, some seconds later.
    pub const fn plus_seconds(self, seconds: i64) -> Self {
        Self(self.0.saturating_add(Self::from_seconds(seconds).0))
    }

    /// How long after `earlier` this is; zero if it is not after it.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_micros(self.0.saturating_sub(earlier.0).max(0) as u64)
    }

    /// This time, if it is in the `range` that `holder` can hold.
    pub fn within(self, range: Range<Self>, holder: &'static str) -> Result<Self> {
        if range.contains(&self) {
            Ok(self)
        } else {
            Err(Error::TimeOutOfRange { time: self, range, holder })
        }
    }
}

/// How an ID's time is compared with a given time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Comparison {
    Before,
    AtOrBefore,
    AtOrAfter,
    After,
}

impl Comparison {
    /// Reads an operator. An error would show its input, which a leakproof function must not.
    pub fn of_operator(input: &[u8]) -> Option<Self> {
        let all = [Self::Before, Self::AtOrBefore, Self::AtOrAfter, Self::After];
        all.into_iter().find(|known| known.operator().as_bytes() == input)
    }

    /// Its operator in SQL.
    pub fn operator(self) -> &'static str {
        ["<", "<=", ">=", ">"][self as usize]
    }

    /// Whether it limits the time from below.
    pub fn is_lower(self) -> bool {
        matches!(self, Self::AtOrAfter | Self::After)
    }

    /// The comparison on the same side that lets the time itself pass.
    pub fn inclusive(self) -> Self {
        if self.is_lower() { Self::AtOrAfter } else { Self::AtOrBefore }
    }

    /// Whether `id` lies within the `bound`s of `since` and `until`.
    pub fn within<Id: Ord>(
        id: Id,
        [since, until]: [UnixMicros; 2],
        bound: impl Fn(UnixMicros, Self) -> Option<Id>,
    ) -> bool {
        bound(since, Self::AtOrAfter).is_some_and(|first| id >= first)
            && bound(until, Self::Before).is_some_and(|last| id <= last)
    }
}

/// The time field of an ID: `ticks` equal steps of `tick_micros` each, from `epoch` on.
#[derive(Clone, Copy)]
pub(crate) struct TimeField {
    pub epoch: UnixMicros,
    pub tick_micros: i64,
    pub ticks: u64,
}

impl TimeField {
    /// The start of a tick, or infinity if that is too late to express.
    pub fn start_of(self, tick: u64) -> UnixMicros {
        let offset = i64::try_from(tick).unwrap_or(i64::MAX).saturating_mul(self.tick_micros);
        UnixMicros(self.epoch.0.saturating_add(offset))
    }

    /// The times that the field can hold.
    pub fn range(self) -> Range<UnixMicros> {
        self.epoch..self.start_of(self.ticks)
    }

    /// The tick that holds `time`, or the nearest one.
    pub fn nearest_tick(self, time: UnixMicros) -> u64 {
        let next_instant = UnixMicros(time.0.saturating_add(1));
        self.ticks_before(next_instant).saturating_sub(1)
    }

    /// The one of these `ticks` that is nearest to `time` and passes the `comparison` with it.
    pub fn bound(self, time: UnixMicros, comparison: Comparison, ticks: Range<u64>) -> Option<u64> {
        // A tick that starts too late to express has no time, so it passes nothing.
        let ticks = ticks.start..ticks.end.min(self.ticks_before(UnixMicros(i64::MAX - 1)));
        let past = matches!(comparison, Comparison::AtOrBefore | Comparison::After);
        let split = self.ticks_before(UnixMicros(time.0.saturating_add(past.into())));
        if comparison.is_lower() {
            (split.max(ticks.start)..ticks.end).next()
        } else {
            (ticks.start..split.min(ticks.end)).next_back()
        }
    }

    /// How many ticks start before `time`.
    pub fn ticks_before(self, time: UnixMicros) -> u64 {
        if time == UnixMicros::INFINITY {
            return self.ticks;
        }
        let elapsed = time.0.saturating_sub(self.epoch.0).max(0) as u64;
        elapsed.div_ceil(self.tick_micros as u64).min(self.ticks)
    }
}
