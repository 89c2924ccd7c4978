//! The hot path: another ID in the tick that a session has just used.
//!
//! The full path has checked that tick against the clock, the layout and the lease. What is left
//! for each further ID is a look at the pulse and one compare-and-swap.

use super::clock::Window;
use super::counter::Counter;
use crate::{Clock, Shared, StoredLayout, UnixMicros};

/// A tick of a counter from which a session may take more values.
#[derive(Clone, Copy)]
pub struct OpenTick<'a> {
    pub(super) counter: &'a Counter,
    pub(super) window: Window,
    /// Ticks since 1970.
    pub(super) tick: u64,
    /// The counter's value at sequence 0.
    pub(super) first_value: u64,
    pub(super) last_sequence: u64,
}

impl OpenTick<'_> {
    /// The next sequence, if the tick has room and the clock cannot have left it.
    #[inline(always)]
    pub(super) fn next(&self, clock: &mut impl Clock) -> Option<u64> {
        if !self.window.is_open(clock) {
            return None;
        }
        self.counter.claim_within(self.first_value, self.last_sequence)
    }
}

/// An open tick of a 64-bit generator, which a lease covers.
#[derive(Clone, Copy)]
pub struct LeasedTick<'a> {
    pub(super) open: OpenTick<'a>,
    pub(super) shared: &'a Shared,
    pub(super) layout: StoredLayout,
    pub(super) generation: u64,
    pub(super) time: UnixMicros,
    /// The ID at sequence 0.
    pub(super) first_id: i64,
    pub(super) sequence_shift: u8,
}

impl LeasedTick<'_> {
    /// The next ID in `layout`, if it belongs to this tick and no advance or reset has happened.
    #[inline(always)]
    pub fn next(&self, layout: StoredLayout, clock: &mut impl Clock) -> Option<i64> {
        let unchanged = layout == self.layout
            && self.shared.floor().0 <= self.time.0
            && self.shared.generation() == self.generation;
        if !unchanged {
            return None;
        }
        Some(self.first_id | (self.open.next(clock)? << self.sequence_shift) as i64)
    }
}
