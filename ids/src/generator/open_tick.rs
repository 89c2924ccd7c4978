//! The hot path: another ID in the tick that a session has just used.
//!
//! [`Generator::next`](super::Generator::next) has checked that tick against the layout and the
//! lease. What is left for each further ID is a look at the clock and one compare-and-swap.

use super::counter::{Candidate, Counter};
use crate::{Clock, Layout, Shared, StoredLayout, UnixMicros};

/// From this lead on, in microseconds, the coarse clock can tell that a tick is still ahead.
/// Linux updates that clock every 1 to 10 ms.
const COARSE_LEAD: i64 = 30_000;

/// How far the clock may move before the next ID takes the full path, which keeps track of it.
const WINDOW: i64 = 10_000;

/// A tick in which a session may issue more IDs.
#[derive(Clone, Copy)]
pub struct OpenTick<'a> {
    shared: &'a Shared,
    counter: &'a Counter,
    layout: StoredLayout,
    generation: u64,
    time: UnixMicros,
    /// The counter's value, and the ID, at sequence 0.
    first_value: u64,
    first_id: i64,
    last_sequence: u64,
    sequence_shift: u8,
    /// The tick stays open while this clock reads from `since` up to `until`.
    coarse: bool,
    since: UnixMicros,
    until: UnixMicros,
}

impl<'a> OpenTick<'a> {
    /// The tick of `claimed`, which was leased in `generation` and became `id` at `now`.
    pub(crate) fn new(
        shared: &'a Shared,
        layout: Layout,
        claimed: &Candidate<'a>,
        id: i64,
        generation: u64,
        now: UnixMicros,
    ) -> Self {
        let coarse = claimed.time.0 - now.0 >= COARSE_LEAD;
        let (since, until) = if coarse {
            (now.0 - WINDOW, now.0 + WINDOW)
        } else {
            let tick_end = claimed.time.0 + layout.time_field().tick_micros;
            (now.0, tick_end.min(now.0 + WINDOW))
        };
        Self {
            shared,
            counter: claimed.counter(),
            layout: layout.into(),
            generation,
            time: claimed.time,
            first_value: claimed.tick() << layout.sequence_bits,
            first_id: id ^ (claimed.sequence() << layout.sequence_shift()) as i64,
            last_sequence: (1 << layout.sequence_bits) - 1,
            sequence_shift: layout.sequence_shift(),
            coarse,
            since: UnixMicros(since),
            until: UnixMicros(until),
        }
    }

    /// The next ID in `layout`, if it belongs to this tick and nothing has changed.
    #[inline(always)]
    pub fn next(&self, layout: StoredLayout, clock: &mut impl Clock) -> Option<i64> {
        // A limit on regressions needs the highest reading to be kept exactly.
        if layout != self.layout || clock.max_regression().is_some() {
            return None;
        }
        let now = if self.coarse { clock.coarse_now() } else { clock.now() };
        let unchanged = self.since.0 <= now.0
            && now.0 < self.until.0
            && self.shared.floor().0 <= self.time.0
            && self.shared.generation() == self.generation;
        if !unchanged {
            return None;
        }
        let sequence = self.counter.claim_within(self.first_value, self.last_sequence)?;
        Some(self.first_id | (sequence << self.sequence_shift) as i64)
    }
}
