//! Issuing a 64-bit ID: the counter, the clock and the lease brought together.

use std::ops::Range;

use super::clock::{Reading, Window};
use super::counter::{Counter, Pace};
use crate::error::in_range;
use crate::{Clock, Database, Error, Layout, LeasedTick, Node, Result, Shared, Turn, UnixMicros};

/// The clock's highest reading is stored only in steps of this many microseconds, to keep
/// sessions from writing to the same cache line for every ID.
const HIGHEST_STEP: i64 = 1000;

/// The most IDs that one call hands out.
const MAX_BATCH: i64 = 100_000_000;

/// Issues the IDs of one node in one layout.
pub struct Generator<'a> {
    shared: &'a Shared,
    counter: &'a Counter,
    pace: Pace,
    layout: Layout,
    node: u32,
    epoch_tick: u64,
    start: UnixMicros,
    end: UnixMicros,
}

impl<'a> Generator<'a> {
    /// Works out all that does not depend on the clock.
    pub fn new(shared: &'a Shared, layout: Layout, node: Node) -> Result<Self> {
        let node = node.number_in(layout)?;
        let (counter, pace) = shared.counter(layout, node);
        let Range { start, end } = layout.time_field().range();
        let epoch_tick = (start.0 / pace.tick_micros) as u64;
        let end = end.min(UnixMicros::COUNTABLE.end);
        Ok(Self { shared, counter, pace, layout, node, epoch_tick, start, end })
    }

    /// The number of its node in its layout.
    pub fn node(&self) -> u32 {
        self.node
    }

    /// The next ID, and its tick for the ones that follow. A refusal leaves the counter, the
    /// watermarks and the highest reading alone.
    pub fn next(
        &self,
        clock: &mut impl Clock,
        database: &mut impl Database,
        turn: &mut Turn,
    ) -> Result<(i64, LeasedTick<'a>)> {
        turn.count_call();
        loop {
            let last = self.counter.snapshot(self.pace);
            let floor = self.shared.floor();
            // Read before the clock: then being descheduled cannot look like a regression.
            let highest = self.shared.highest();
            let reading = Reading::of(clock);
            let now = self.in_range(reading.now)?;
            if now < highest {
                self.tolerate_regression(now, highest, clock)?;
            }
            let candidate = last.next(now, floor);
            let time = self.in_range(candidate.time)?;
            let lease = database.lease();
            if !lease.is_fresh(time, self.shared) && self.renew(time, clock, database) {
                continue;
            }
            let Some(mut open) = candidate.claim(reading, clock, turn) else { continue };
            if now.0 - highest.0 >= HIGHEST_STEP {
                self.shared.raise_highest(now);
            }
            // A limit on regressions needs every ID to be checked against the wall clock.
            if clock.max_regression().is_some() {
                open.window = Window::CLOSED;
            }
            let id = |sequence| self.layout.join(open.tick - self.epoch_tick, self.node, sequence);
            let leased = LeasedTick {
                open,
                shared: self.shared,
                layout: self.layout.into(),
                generation: lease.generation,
                time,
                first_id: id(0),
                sequence_shift: self.layout.sequence_shift(),
            };
            return Ok((id(candidate.sequence()), leased));
        }
    }

    fn in_range(&self, time: UnixMicros) -> Result<UnixMicros> {
        let range = self.start..self.end;
        if range.contains(&time) {
            Ok(time)
        } else {
            Err(Error::ClockOutOfRange { time, range, layout: self.layout })
        }
    }

    fn tolerate_regression(
        &self,
        now: UnixMicros,
        highest: UnixMicros,
        clock: &impl Clock,
    ) -> Result<()> {
        self.shared.count_regression(highest);
        match clock.max_regression() {
            Some(limit) if highest.0 - now.0 > limit => {
                Err(Error::ClockRegression { now, highest })
            }
            _ => Ok(()),
        }
    }

    /// Renews the lease, unless it still covers `time` and another session is seeing to it.
    fn renew(
        &self,
        time: UnixMicros,
        clock: &mut impl Clock,
        database: &mut impl Database,
    ) -> bool {
        let wait = !database.lease().covers(time, self.shared);
        let renewed = database
            .lock_watermarks(wait)
            .map(|mut marks| self.shared.renew(&mut marks, clock, time));
        renewed.map(|lease| database.keep_lease(lease)).is_some()
    }
}

/// Checks how many IDs a caller asks for at once.
pub fn batch_size(count: i32) -> Result<i32> {
    in_range("count", count.into(), 0..=MAX_BATCH).map(|_| count)
}
