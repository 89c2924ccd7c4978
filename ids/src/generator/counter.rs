//! The lock-free counter behind every time-ordered ID.
//!
//! A counter is one word: ticks since 1970 above, the sequence below. Its next value is the start
//! of the clock's tick or its last value plus one, whichever is greater, so a full sequence
//! carries into the next tick and a clock that steps back changes nothing.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::Duration;

use crate::UnixMicros;

/// The lengths of a tick that a layout may choose.
pub const TICKS_MS: [u16; 4] = [1, 10, 100, 1000];

/// Milliseconds up to the year 2500 take 44 bits, which leaves these.
pub const MAX_SEQUENCE_BITS: u8 = 20;

/// A lead that no burst or restart explains, in microseconds.
const FAR_AHEAD: i64 = 60_000_000;

/// The passing of time, and what a session makes of it.
pub trait Clock {
    /// The wall clock, which may step either way.
    fn now(&mut self) -> UnixMicros;
    /// A cheaper reading of it, which may be some milliseconds old.
    fn coarse_now(&mut self) -> UnixMicros;
    /// Returns after `duration`, whatever the wall clock does meanwhile.
    fn sleep(&mut self, duration: Duration);
    /// How far, in microseconds, a burst may run ahead of the wall clock.
    fn max_drift(&self) -> i64;
    /// How far, in microseconds, it may fall below its highest reading. `None`: any way.
    fn max_regression(&self) -> Option<i64>;
    /// Hears that an ID of `time` is issued more than a minute before it.
    fn far_ahead(&mut self, time: UnixMicros, now: UnixMicros);
}

/// How a counter is cut. All who share a counter use the same pace.
#[derive(Clone, Copy)]
pub struct Pace {
    pub tick_micros: i64,
    pub sequence_bits: u8,
}

impl Pace {
    fn start_of(self, value: u64) -> UnixMicros {
        UnixMicros((value >> self.sequence_bits) as i64 * self.tick_micros)
    }

    fn first_value_at(self, time: UnixMicros) -> u64 {
        (time.0 as u64 / self.tick_micros as u64) << self.sequence_bits
    }

    fn first_value_from(self, time: UnixMicros) -> u64 {
        self.first_value_at(UnixMicros(time.0 + self.tick_micros - 1))
    }
}

/// The last value that was issued.
#[derive(Default)]
pub struct Counter(AtomicU64);

/// A counter's value at one moment.
#[derive(Clone, Copy)]
pub struct Snapshot<'a> {
    counter: &'a Counter,
    pace: Pace,
    last: u64,
}

/// A value that is the caller's once [`Candidate::claim`] succeeds.
pub struct Candidate<'a> {
    from: Snapshot<'a>,
    value: u64,
    /// The start of its tick.
    pub time: UnixMicros,
}

impl Counter {
    /// Reads the counter.
    #[inline]
    pub fn snapshot(&self, pace: Pace) -> Snapshot<'_> {
        Snapshot { counter: self, pace, last: self.0.load(SeqCst) }
    }

    /// Takes the next value and returns its sequence, if the last was in the tick that starts at
    /// `first_value` and left room.
    #[inline(always)]
    pub fn claim_within(&self, first_value: u64, last_sequence: u64) -> Option<u64> {
        let has_room = |last: u64| last.wrapping_sub(first_value) < last_sequence;
        let last = self.0.try_update(SeqCst, SeqCst, |last| has_room(last).then_some(last + 1));
        Some(last.ok()? + 1 - first_value)
    }

    /// Sets the counter back to `now` if it is past `limit`.
    pub fn rewind(&self, pace: Pace, limit: UnixMicros, now: UnixMicros) {
        // Any other counter moves on by one, to fail a claim that was worked out before this.
        self.0.update(SeqCst, SeqCst, |last| {
            if pace.start_of(last) > limit { pace.first_value_at(now) } else { last + 1 }
        });
    }
}

impl<'a> Snapshot<'a> {
    /// The start of the last value's tick.
    pub fn time(self) -> UnixMicros {
        self.pace.start_of(self.last)
    }

    /// The next value that is neither behind `now`'s tick nor before `floor`.
    /// Both times must be [`UnixMicros::COUNTABLE`].
    #[inline]
    pub fn next(self, now: UnixMicros, floor: UnixMicros) -> Candidate<'a> {
        let pace = self.pace;
        let mut value = self.last + 1;
        // Comparing times rather than ticks keeps the division out of a burst.
        if pace.start_of(value).0 + pace.tick_micros <= now.0 {
            value = pace.first_value_at(now);
        }
        if pace.start_of(value) < floor {
            value = pace.first_value_from(floor);
        }
        Candidate { from: self, value, time: pace.start_of(value) }
    }
}

impl<'a> Candidate<'a> {
    /// The counter that it is a value of.
    pub fn counter(&self) -> &'a Counter {
        self.from.counter
    }

    /// Ticks since 1970.
    pub fn tick(&self) -> u64 {
        self.value >> self.from.pace.sequence_bits
    }

    /// The place within the tick.
    pub fn sequence(&self) -> u64 {
        self.value & ((1 << self.from.pace.sequence_bits) - 1)
    }

    /// Takes the value, or returns false if the caller must work out a new one.
    ///
    /// Whoever would open a tick too far ahead of the clock first sleeps, one tick at most, and
    /// notes it in `earned`. That throttles a burst, and keeps IDs flowing after a step back.
    #[inline]
    pub fn claim(&self, now: UnixMicros, clock: &mut impl Clock, earned: &mut u64) -> bool {
        let lead = self.time.0 - now.0;
        if lead > FAR_AHEAD {
            clock.far_ahead(self.time, now);
        }
        let excess = lead - clock.max_drift();
        if excess > 0 && self.time != self.from.time() && self.tick() != *earned {
            clock.sleep(Duration::from_micros(excess.min(self.from.pace.tick_micros) as u64));
            *earned = self.tick();
            return false;
        }
        self.from.counter.0.compare_exchange(self.from.last, self.value, SeqCst, SeqCst).is_ok()
    }
}
