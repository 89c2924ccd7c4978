//! The clock that a generator reads, and the session's limits on drift.

use std::time::Duration;

use crate::UnixMicros;

/// The longest that one reading of the wall clock is relied on, in microseconds.
const WINDOW: i64 = 100;

/// What a generator needs to know about time.
pub trait Clock {
    /// The wall clock, which may step either way.
    fn now(&mut self) -> UnixMicros;
    /// A count that is cheaper to read, and rises by one or more each nanosecond. Only how exact
    /// an ID's time is depends on it, never whether the ID is unique.
    fn pulse(&mut self) -> u64;
    /// Returns after `duration`, whatever the wall clock does meanwhile.
    fn sleep(&mut self, duration: Duration);
    /// How far, in microseconds, a burst may run ahead of the wall clock.
    fn max_drift(&self) -> i64;
    /// How far, in microseconds, the clock may fall below its highest reading. `None`: no limit.
    fn max_regression(&self) -> Option<i64>;
    /// Called when an ID's `time` is more than a minute ahead of `now`.
    fn far_ahead(&mut self, time: UnixMicros, now: UnixMicros);
}

/// A reading of the wall clock, and the pulse just before it.
#[derive(Clone, Copy)]
pub(crate) struct Reading {
    pulse: u64,
    pub now: UnixMicros,
}

/// A stretch of pulses during which the wall clock need not be read again.
#[derive(Clone, Copy)]
pub(crate) struct Window {
    start: u64,
    length: u64,
}

impl Reading {
    /// The pulse is read first: then being descheduled in between only shortens a window.
    #[inline]
    pub fn of(clock: &mut impl Clock) -> Self {
        Self { pulse: clock.pulse(), now: clock.now() }
    }

    /// A window that closes before the wall clock can reach `end`.
    pub fn window_until(self, end: UnixMicros) -> Window {
        // `now` is cut to a microsecond, so up to one more may have passed.
        let micros = (end.0 - self.now.0 - 1).clamp(0, WINDOW);
        Window { start: self.pulse, length: micros as u64 * 1000 }
    }
}

impl Window {
    pub const CLOSED: Self = Self { start: 0, length: 0 };

    /// A pulse that has gone back closes the window too.
    #[inline(always)]
    pub fn is_open(self, clock: &mut impl Clock) -> bool {
        clock.pulse().wrapping_sub(self.start) < self.length
    }
}
