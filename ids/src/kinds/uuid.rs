//! The fields of a UUID, as RFC 9562 defines them.

use uuid::Variant;

use crate::time::TimeField;
use crate::{Comparison, Error, Result, UnixMicros};

/// The 48 bits of milliseconds in version 7.
pub(crate) const V7_TIME: TimeField =
    TimeField { epoch: UnixMicros::EPOCH, tick_micros: 1000, ticks: 1 << 48 };

/// Microseconds from 1582-10-15, where versions 1, 2 and 6 start counting, to 1970.
pub(crate) const GREGORIAN_OFFSET: u64 = 12_219_292_800_000_000;

/// Any 128 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Uuid(pub uuid::Uuid);

impl Uuid {
    /// From network byte order.
    pub fn from_bytes(bytes: [u8; 16]) -> Self {
        Self(uuid::Uuid::from_bytes(bytes))
    }

    /// In network byte order.
    pub fn to_bytes(self) -> [u8; 16] {
        self.0.into_bytes()
    }

    /// The version. Only the RFC's own variant has one.
    pub fn version(self) -> Option<i32> {
        (self.0.get_variant() == Variant::RFC4122).then(|| self.0.get_version_num() as i32)
    }

    /// The time of a version 1, 6 or 7, cut to microseconds.
    pub fn time(self) -> Option<UnixMicros> {
        match self.version()? {
            1 | 6 => {
                let (steps, _) = self.0.get_timestamp()?.to_gregorian();
                Some(UnixMicros((steps / 10) as i64 - GREGORIAN_OFFSET as i64))
            }
            _ => self.v7_time(),
        }
    }

    /// The time of a version 7.
    pub fn v7_time(self) -> Option<UnixMicros> {
        (self.version()? == 7).then(|| V7_TIME.start_of(self.0.as_u64_pair().0 >> 16))
    }

    /// The 12 bits that follow the time of a version 7.
    pub fn v7_counter(self) -> Option<i32> {
        (self.version()? == 7).then(|| (self.0.as_u64_pair().0 & 0xfff) as i32)
    }

    /// The clock sequence: 14 bits in versions 1 and 6, and 6 in version 2.
    pub fn clock_sequence(self) -> Option<i32> {
        let bits = (self.0.as_u64_pair().1 >> 48 & 0x3fff) as i32;
        match self.version()? {
            1 | 6 => Some(bits),
            2 => Some(bits >> 8),
            _ => None,
        }
    }

    /// The node of a version 1, 2 or 6.
    pub fn node(self) -> Option<i64> {
        matches!(self.version()?, 1 | 2 | 6)
            .then(|| self.0.as_u64_pair().1 as i64 & ((1 << 48) - 1))
    }

    /// The fields of a version 1, in the order of version 6.
    pub fn v1_to_v6(self) -> Result<Self> {
        self.reorder(1, uuid::Builder::from_sorted_gregorian_timestamp)
    }

    /// The fields of a version 6, in the order of version 1.
    pub fn v6_to_v1(self) -> Result<Self> {
        self.reorder(6, uuid::Builder::from_gregorian_timestamp)
    }

    fn reorder(
        self,
        expected: i32,
        build: fn(u64, u16, &[u8; 6]) -> uuid::Builder,
    ) -> Result<Self> {
        match (self.version() == Some(expected), self.0.get_timestamp(), self.0.get_node_id()) {
            (true, Some(timestamp), Some(node)) => {
                let (steps, clock_sequence) = timestamp.to_gregorian();
                Ok(Self(build(steps, clock_sequence, &node).into_uuid()))
            }
            _ => Err(Error::WrongUuidVersion { id: self, expected }),
        }
    }

    /// The lowest version 7 of the millisecond nearest to `time`.
    pub fn v7_min(time: UnixMicros) -> Self {
        Self::v7_of(V7_TIME.nearest_tick(time), 0, [0; 8])
    }

    /// The highest version 7 of the millisecond nearest to `time`.
    pub fn v7_max(time: UnixMicros) -> Self {
        Self::v7_of(V7_TIME.nearest_tick(time), 0xfff, [0xff; 8])
    }

    /// The lowest or highest version 7 whose time passes the `comparison` with `time`.
    pub fn v7_bound(time: UnixMicros, comparison: Comparison) -> Option<Self> {
        let time = V7_TIME.start_of(V7_TIME.bound(time, comparison, 0..V7_TIME.ticks)?);
        Some(if comparison.is_lower() { Self::v7_min(time) } else { Self::v7_max(time) })
    }

    /// A version 7 with these fields. The variant replaces two bits of `tail`.
    #[inline]
    pub(crate) fn v7_of(millis: u64, counter: u64, tail: [u8; 8]) -> Self {
        let mut rest = [0; 10];
        rest[..2].copy_from_slice(&(counter as u16).to_be_bytes());
        rest[2..].copy_from_slice(&tail);
        Self(uuid::Builder::from_unix_timestamp_millis(millis, &rest).into_uuid())
    }
}
