//! The 64-bit IDs that belong to a range of times.

use std::ops::{Range, RangeInclusive};

use crate::{Comparison, Layout, UnixMicros};

impl Layout {
    /// The lowest ID of the tick nearest to `time`.
    pub fn min(self, time: UnixMicros) -> i64 {
        self.join(self.time_field().nearest_tick(time), 0, 0)
    }

    /// The highest ID of the tick nearest to `time`.
    pub fn max(self, time: UnixMicros) -> i64 {
        self.min(time) | ((1 << self.bits_below_time()) - 1)
    }

    /// The lowest or highest ID of an era whose time passes the `comparison` with `time`.
    pub fn bound(self, time: UnixMicros, comparison: Comparison, second_era: bool) -> Option<i64> {
        let (field, per_era) = (self.time_field(), 1 << self.time_bits);
        let ticks = if second_era { per_era..field.ticks } else { 0..per_era };
        let lowest = self.join(field.bound(time, comparison, ticks)?, 0, 0);
        Some(if comparison.is_lower() {
            lowest
        } else {
            lowest | ((1 << self.bits_below_time()) - 1)
        })
    }

    /// The highest first-era ID from before `time`, or -1 if there is none.
    ///
    /// It takes one value more than there are IDs to express every range, the empty ones too.
    pub fn last_before(self, time: UnixMicros) -> i64 {
        let ticks = self.time_field().ticks_before(time).min(1 << self.time_bits);
        self.join(ticks, 0, 0).wrapping_sub(1)
    }

    /// The keys that may be serial numbers, and so have no age: up to a day's worth of IDs past the
    /// `start` of a column's sequence.
    pub fn ageless(self, start: i64) -> RangeInclusive<i64> {
        const DAY_MS: i64 = 24 * 3600 * 1000;
        let first_day = self.last_before(UnixMicros::from_millis(self.epoch_ms + DAY_MS));
        (if self.era { 0 } else { i64::MIN })..=first_day.saturating_add(start.max(0))
    }

    /// The lowest second-era ID from `time` on, or 0 if there is none.
    pub fn second_era_from(self, time: UnixMicros) -> i64 {
        let ticks = self.time_field().ticks_before(time).max(1 << self.time_bits);
        // The tick after the last one shifts out of the word, which leaves that 0.
        if self.era { self.join(ticks, 0, 0) } else { 0 }
    }

    /// The ranges of the IDs of these `times`, the oldest first.
    pub fn ids_of(self, times: Range<UnixMicros>) -> Vec<RangeInclusive<i64>> {
        let (before, last) = (self.last_before(times.start), self.last_before(times.end));
        let first_era = (before < last).then(|| before + 1..=last);
        let (first, after) = (self.second_era_from(times.start), self.second_era_from(times.end));
        let second_era = (first < after).then(|| first..=after - 1);
        first_era.into_iter().chain(second_era).collect()
    }
}
