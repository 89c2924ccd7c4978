//! The lock-free counter behind every time-ordered ID.
//!
//! A counter is one word: ticks since 1970 above, the sequence below. Its next value is the start
//! of the clock's tick or its last value plus one, whichever is greater, so a full sequence
//! carries into the next tick and a clock that steps back changes nothing.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::Duration;

use super::clock::Reading;
use crate::{Clock, OpenTick, Result, UnixMicros};

/// The lengths of a tick that a layout may choose.
pub const TICKS_MS: [u16; 4] = [1, 10, 100, 1000];

/// Milliseconds up to the year 2500 take 44 bits, which leaves these.
pub const MAX_SEQUENCE_BITS: u8 = 20;

/// A lead that no burst or restart explains, in microseconds.
const FAR_AHEAD: i64 = 60_000_000;

/// A transaction that has taken the full path more often than this is in a burst.
const LIGHT_CALLS: u32 = 4;

/// A transaction's place among those that wait for ticks.
#[derive(Clone, Copy)]
pub struct Turn {
    /// The tick that it has slept for, and may open.
    earned: u64,
    calls: u32,
}

impl Turn {
    /// For a transaction that has taken no ID.
    pub const FIRST: Self = Self { earned: 0, calls: 0 };

    /// Whether the transaction has asked for an ID.
    pub fn is_taken(self) -> bool {
        self.calls > 0
    }

    pub(super) fn count_call(&mut self) {
        self.calls = self.calls.saturating_add(1);
    }
}

/// How a counter is cut. All who share a counter use the same pace.
#[derive(Clone, Copy)]
pub struct Pace {
    pub tick_micros: i64,
    pub sequence_bits: u8,
}

impl Pace {
    /// How many values at the end of a tick a burst leaves to other callers while it waits. With
    /// less drift than a tick, the clock would pass them by before the burst could use the rest.
    fn reserve(self, clock: &impl Clock) -> u64 {
        if clock.max_drift() < self.tick_micros { 0 } else { (1 << self.sequence_bits) / 8 }
    }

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

    /// The next tick and sequence for IDs whose random bits make a lease needless.
    #[inline(never)]
    pub fn next_unleased(&self, pace: Pace, clock: &mut impl Clock) -> Result<(OpenTick<'_>, u64)> {
        let mut turn = Turn::FIRST;
        loop {
            let last = self.snapshot(pace);
            let reading = Reading::of(clock);
            let now = reading.now.within(UnixMicros::COUNTABLE, "a generator")?;
            let candidate = last.next(now, UnixMicros::EPOCH);
            if let Some(open) = candidate.claim(reading, clock, &mut turn) {
                return Ok((open, candidate.sequence()));
            }
        }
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
    /// Ticks since 1970.
    pub fn tick(&self) -> u64 {
        self.value >> self.from.pace.sequence_bits
    }

    /// The place within the tick.
    pub fn sequence(&self) -> u64 {
        self.value & ((1 << self.from.pace.sequence_bits) - 1)
    }

    /// Takes the value and opens its tick. `None` means that the caller must work out a new one.
    ///
    /// Whoever would open a tick too far ahead of the clock first sleeps, one tick at most. That
    /// throttles a burst, and keeps IDs flowing after a step back. A burst starts that sleep
    /// before its tick is full, so that a single call finds a value meanwhile.
    #[inline]
    pub(crate) fn claim(
        &self,
        reading: Reading,
        clock: &mut impl Clock,
        turn: &mut Turn,
    ) -> Option<OpenTick<'a>> {
        let Snapshot { counter, pace, last } = self.from;
        let now = reading.now;
        if self.time.0 - now.0 > FAR_AHEAD {
            clock.far_ahead(self.time, now);
        }
        let (reserve, horizon) = (pace.reserve(clock), now.0 + clock.max_drift());
        let needed = self.value + if turn.calls > LIGHT_CALLS { reserve } else { 0 };
        let (tick, excess) = (needed >> pace.sequence_bits, pace.start_of(needed).0 - horizon);
        if excess > 0 && tick != last >> pace.sequence_bits && tick != turn.earned {
            clock.sleep(Duration::from_micros(excess.min(pace.tick_micros) as u64));
            turn.earned = tick;
            return None;
        }
        counter.0.compare_exchange(last, self.value, SeqCst, SeqCst).ok()?;

        let end = UnixMicros(self.time.0 + pace.tick_micros);
        let may_fill = end.0 <= horizon || turn.earned == self.tick() + 1;
        Some(OpenTick {
            counter,
            window: reading.window_until(end),
            tick: self.tick(),
            first_value: self.value - self.sequence(),
            last_sequence: (1 << pace.sequence_bits) - 1 - if may_fill { 0 } else { reserve },
        })
    }
}
