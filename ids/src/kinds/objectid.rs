//! MongoDB's ObjectId: 4 bytes of seconds, 5 random bytes for each process, and a 3-byte counter.

use crate::time::TimeField;
use crate::{Comparison, Result, UnixMicros};

pub(crate) const TIME: TimeField =
    TimeField { epoch: UnixMicros::EPOCH, tick_micros: 1_000_000, ticks: 1 << 32 };

pub(crate) const COUNTER_VALUES: u32 = 1 << 24;

/// Any 12 bytes. They compare as bytes do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ObjectId {
    pub(crate) seconds: u32,
    /// The random value above the counter.
    pub(crate) tail: u64,
}

impl ObjectId {
    /// From the order in which MongoDB stores them.
    pub fn from_bytes([a, b, c, d, tail @ ..]: [u8; 12]) -> Self {
        Self { seconds: u32::from_be_bytes([a, b, c, d]), tail: u64::from_be_bytes(tail) }
    }

    /// In the order in which MongoDB stores them.
    pub fn to_bytes(self) -> [u8; 12] {
        let mut bytes = [0; 12];
        bytes[..4].copy_from_slice(&self.seconds.to_be_bytes());
        bytes[4..].copy_from_slice(&self.tail.to_be_bytes());
        bytes
    }

    /// The second in which it was made.
    pub fn time(self) -> UnixMicros {
        TIME.start_of(self.seconds.into())
    }

    /// The value that tells processes apart.
    pub fn random(self) -> [u8; 5] {
        let [random @ .., _, _, _] = self.tail.to_be_bytes();
        random
    }

    /// The count within the process.
    pub fn counter(self) -> i32 {
        (self.tail as u32 % COUNTER_VALUES) as i32
    }

    /// The lowest ObjectId of the second nearest to `time`.
    pub fn min_at(time: UnixMicros) -> Self {
        Self { seconds: TIME.nearest_tick(time) as u32, tail: 0 }
    }

    /// The highest ObjectId of the second nearest to `time`.
    pub fn max_at(time: UnixMicros) -> Self {
        Self { tail: u64::MAX, ..Self::min_at(time) }
    }

    /// The lowest or highest ObjectId whose time passes the `comparison` with `time`.
    pub fn bound(time: UnixMicros, comparison: Comparison) -> Option<Self> {
        let seconds = TIME.bound(time, comparison, 0..TIME.ticks)? as u32;
        Some(Self { seconds, tail: if comparison.is_lower() { 0 } else { u64::MAX } })
    }

    /// An ObjectId for a past `time`. The microseconds lead the tail, so these sort as their times
    /// do, and the low 44 bits of `serial` tell equal times apart.
    pub fn at(time: UnixMicros, serial: u64) -> Result<Self> {
        let micros = time.within(TIME.range(), "an ObjectId")?.0 as u64 % 1_000_000;
        Ok(Self { tail: micros << 44 | (serial % (1 << 44)), ..Self::min_at(time) })
    }
}
