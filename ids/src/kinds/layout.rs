//! How a 64-bit ID is cut into time, node and sequence.

use serde::Serialize;

use crate::UnixMicros;
use crate::time::TimeField;

/// A valid layout. It is checked once, by [`Layout::with`]; all other code trusts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Layout {
    /// Always a whole number of ticks.
    pub(crate) epoch_ms: i64,
    pub(crate) tick_ms: u16,
    pub(crate) time_bits: u8,
    pub(crate) node_bits: u8,
    /// The low part of the node. The rest of it is the datacenter.
    pub(crate) worker_bits: u8,
    pub(crate) sequence_bits: u8,
    /// Whether the sequence stands above the node, as in Sonyflake.
    pub(crate) sequence_first: bool,
    /// Whether the sign bit extends the time field.
    pub(crate) era: bool,
}

/// The layouts that have a name.
pub const PRESETS: [(&str, Layout); 9] = [
    ("twitter", Layout::TWITTER),
    ("discord", snowflake(1_420_070_400_000, [41, 10, 12]).split_node(5)),
    ("instagram", snowflake(1_314_220_021_721, [40, 13, 10])),
    ("mastodon", snowflake(0, [47, 0, 16])),
    ("pgedge", snowflake(1_672_531_200_000, [41, 10, 12])),
    ("js53", snowflake(1_735_689_600_000, [41, 5, 7])),
    ("tsid", Layout { era: true, ..snowflake(1_577_836_800_000, [41, 10, 12]).split_node(5) }),
    ("sonyflake", Layout::SONYFLAKE),
    ("sonyflake_v2", sonyflake(1_735_689_600_000)),
];

const fn snowflake(epoch_ms: i64, [time_bits, node_bits, sequence_bits]: [u8; 3]) -> Layout {
    Layout {
        epoch_ms,
        tick_ms: 1,
        time_bits,
        node_bits,
        worker_bits: node_bits,
        sequence_bits,
        sequence_first: false,
        era: false,
    }
}

const fn sonyflake(epoch_ms: i64) -> Layout {
    Layout { tick_ms: 10, sequence_first: true, ..snowflake(epoch_ms, [39, 16, 8]) }
}

/// A part of a 64-bit ID.
#[derive(Clone, Copy)]
pub enum FlakeField {
    Time,
    Node,
    /// The node's two halves.
    Worker,
    Sequence,
}

impl Layout {
    /// The default of the `snowflake_*` functions.
    pub const TWITTER: Self = snowflake(1_288_834_974_657, [41, 10, 12]).split_node(5);
    /// The default of the `sonyflake_*` functions.
    pub const SONYFLAKE: Self = sonyflake(1_409_529_600_000);

    /// Whether both layouts find the same value of a `field` in any ID.
    pub fn reads_like(self, other: Self, field: FlakeField) -> bool {
        let deciding = |of: Self| match field {
            FlakeField::Time => [of.epoch_ms, of.tick_ms.into(), of.bits_below_time().into()],
            FlakeField::Node => [of.node_shift(), of.node_bits, 0].map(i64::from),
            FlakeField::Worker => [of.node_shift(), of.node_bits, of.worker_bits].map(i64::from),
            FlakeField::Sequence => [of.sequence_shift(), of.sequence_bits, 0].map(i64::from),
        };
        deciding(self) == deciding(other)
    }

    const fn split_node(self, worker_bits: u8) -> Self {
        Self { worker_bits, ..self }
    }

    /// Whether IDs go on, as negative numbers, where the time field ends.
    pub fn has_era(self) -> bool {
        self.era
    }

    /// The width of the node, and of its low part.
    pub fn node_and_worker_bits(self) -> (u8, u8) {
        (self.node_bits, self.worker_bits)
    }

    /// The width of an ID, without the era bit.
    pub fn total_bits(self) -> u8 {
        self.time_bits + self.bits_below_time()
    }

    /// The most IDs that one node can make in a second, sustained.
    pub fn ids_per_second(self) -> i64 {
        (1000 / i64::from(self.tick_ms)) << self.sequence_bits
    }

    /// The first time that the layout cannot hold.
    pub fn end(self) -> UnixMicros {
        self.time_field().range().end
    }

    pub(crate) fn datacenter_bits(self) -> u8 {
        self.node_bits - self.worker_bits
    }

    pub(crate) fn bits_below_time(self) -> u8 {
        self.node_bits + self.sequence_bits
    }

    pub(crate) fn node_shift(self) -> u8 {
        if self.sequence_first { 0 } else { self.sequence_bits }
    }

    pub(crate) fn sequence_shift(self) -> u8 {
        if self.sequence_first { self.node_bits } else { 0 }
    }

    pub(crate) fn time_field(self) -> TimeField {
        TimeField {
            epoch: UnixMicros(self.epoch_ms * 1000),
            tick_micros: i64::from(self.tick_ms) * 1000,
            ticks: 1 << (self.time_bits + u8::from(self.era)),
        }
    }
}
