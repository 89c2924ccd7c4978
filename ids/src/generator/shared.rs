//! The state that all sessions of a server share.

use std::mem::offset_of;
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering::SeqCst};

use super::counter::{Counter, MAX_SEQUENCE_BITS, Pace, TICKS_MS};
use crate::{Clock, Layout, Result, UnixMicros};

/// Nodes whose low four bits agree share a counter: that shares capacity, and breaks no promise.
const NODE_SLOTS: usize = 16;

/// Eight of the ten 100 ns steps in each microsecond of a UUIDv1 or v6.
const UUID_V1_PACE: Pace = Pace { tick_micros: 1, sequence_bits: 3 };

/// The counters, which are the first segment of shared memory.
///
/// Libraries of different releases use it side by side during an upgrade, so its form is fixed.
#[derive(Default)]
#[repr(C)]
pub struct Shared {
    /// Random, and different after every restart.
    pub(crate) lifetime: AtomicU64,
    /// Counts the resets of the clock, each of which voids the sessions' leases.
    generation: AtomicU64,
    /// No 64-bit ID may be older than this.
    floor: AtomicI64,
    /// The clock's highest reading, to within a millisecond.
    highest: AtomicI64,
    /// The value of `highest` when a regression was last counted.
    regressed_from: AtomicI64,
    regressions: AtomicU64,
    waits: AtomicU64,
    /// A session with the library of 0.3.0 counts its UUIDv7s here.
    reserved: AtomicU64,
    uuid_v1: Counter,
    flakes: [[[Counter; NODE_SLOTS]; MAX_SEQUENCE_BITS as usize]; TICKS_MS.len()],
}

const _: () = {
    let words = [
        offset_of!(Shared, lifetime),
        offset_of!(Shared, generation),
        offset_of!(Shared, floor),
        offset_of!(Shared, highest),
        offset_of!(Shared, regressed_from),
        offset_of!(Shared, regressions),
        offset_of!(Shared, waits),
        offset_of!(Shared, reserved),
        offset_of!(Shared, uuid_v1),
        offset_of!(Shared, flakes),
    ];
    assert!(
        matches!(words, [0, 8, 16, 24, 32, 40, 48, 56, 64, 72]) && size_of::<Shared>() == 10_312
    );
};

impl Shared {
    /// Every session calls this first. The earliest gives this lifetime its name.
    pub fn join(&self, random: impl Fn() -> u64) {
        let named = |name| if name == 0 { random() | 1 << 63 } else { name };
        self.lifetime.update(SeqCst, SeqCst, named);
    }

    /// How often a generator has slept.
    pub fn waits(&self) -> u64 {
        self.waits.load(SeqCst)
    }

    /// How often the clock was found to have fallen from a new highest reading.
    pub fn regressions(&self) -> u64 {
        self.regressions.load(SeqCst)
    }

    /// Notes that a generator sleeps.
    pub fn count_wait(&self) {
        self.waits.fetch_add(1, SeqCst);
    }

    /// The time that `node` has reached in `layout`.
    pub fn time_reached(&self, layout: Layout, node: u32) -> UnixMicros {
        let (counter, pace) = self.counter(layout, node);
        counter.snapshot(pace).time().max(self.floor())
    }

    /// The latest time that any 64-bit generator has reached.
    pub fn furthest(&self) -> UnixMicros {
        let times = self.flake_counters().map(|(counter, pace)| counter.snapshot(pace).time());
        times.fold(self.floor(), UnixMicros::max)
    }

    /// The next microsecond and 100 ns step for a UUIDv1 or v6.
    #[inline]
    pub(crate) fn next_uuid_v1(&self, clock: &mut impl Clock) -> Result<(u64, u64)> {
        self.uuid_v1.next_unleased(UUID_V1_PACE, clock).map(|(open, step)| (open.tick, step))
    }

    pub(crate) fn counter(&self, layout: Layout, node: u32) -> (&Counter, Pace) {
        let by_sequence_bits = &self.flakes[layout.tick_ms.ilog10() as usize];
        let by_node = &by_sequence_bits[usize::from(layout.sequence_bits) - 1];
        (&by_node[node as usize % NODE_SLOTS], flake_pace(layout.tick_ms, layout.sequence_bits))
    }

    #[inline]
    pub(crate) fn generation(&self) -> u64 {
        self.generation.load(SeqCst)
    }

    #[inline]
    pub(crate) fn floor(&self) -> UnixMicros {
        UnixMicros(self.floor.load(SeqCst))
    }

    pub(crate) fn raise_floor(&self, time: UnixMicros) {
        self.floor.fetch_max(time.0, SeqCst);
    }

    pub(crate) fn highest(&self) -> UnixMicros {
        UnixMicros(self.highest.load(SeqCst))
    }

    pub(crate) fn raise_highest(&self, now: UnixMicros) {
        self.highest.fetch_max(now.0, SeqCst);
    }

    pub(crate) fn count_regression(&self, highest: UnixMicros) {
        let from = &self.regressed_from;
        if from.load(SeqCst) != highest.0 && from.swap(highest.0, SeqCst) != highest.0 {
            self.regressions.fetch_add(1, SeqCst);
        }
    }

    /// Sets whatever is past `limit` back to `now`.
    pub(crate) fn rewind(&self, limit: UnixMicros, now: UnixMicros) {
        self.generation.fetch_add(1, SeqCst);
        self.highest.store(now.0, SeqCst);
        // The floor goes first: a generator reads it after its counter, so one that sees a
        // rewound counter cannot raise it to the old floor again.
        self.floor.update(SeqCst, SeqCst, |floor| if floor > limit.0 { now.0 } else { floor });
        self.uuid_v1.rewind(UUID_V1_PACE, limit, now);
        self.flake_counters().for_each(|(counter, pace)| counter.rewind(pace, limit, now));
    }

    fn flake_counters(&self) -> impl Iterator<Item = (&Counter, Pace)> {
        TICKS_MS.into_iter().zip(&self.flakes).flat_map(|(tick_ms, by_sequence_bits)| {
            (1..).zip(by_sequence_bits).flat_map(move |(sequence_bits, by_node)| {
                by_node.iter().map(move |counter| (counter, flake_pace(tick_ms, sequence_bits)))
            })
        })
    }
}

fn flake_pace(tick_ms: u16, sequence_bits: u8) -> Pace {
    Pace { tick_micros: i64::from(tick_ms) * 1000, sequence_bits }
}
