//! How a 64-bit ID is cut into time, node and sequence.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::generator::counter::{MAX_SEQUENCE_BITS, TICKS_MS};
use crate::time::TimeField;
use crate::{Error, Result, UnixMicros};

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
    ("twitter", snowflake(1_288_834_974_657, [41, 10, 12]).split_node(5)),
    ("discord", snowflake(1_420_070_400_000, [41, 10, 12]).split_node(5)),
    ("instagram", snowflake(1_314_220_021_721, [40, 13, 10])),
    ("mastodon", snowflake(0, [47, 0, 16])),
    ("pgedge", snowflake(1_672_531_200_000, [41, 10, 12])),
    ("js53", snowflake(1_735_689_600_000, [41, 5, 7])),
    ("tsid", Layout { era: true, ..snowflake(1_577_836_800_000, [41, 10, 12]).split_node(5) }),
    ("sonyflake", sonyflake(1_409_529_600_000)),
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

/// Changes to a layout, as a user gives them. What is `None` stays as it is.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LayoutOptions {
    /// The preset that JSON starts from.
    pub base: Option<String>,
    /// The epoch as a time, instead of `epoch_ms`.
    #[serde(skip)]
    pub epoch: Option<UnixMicros>,
    pub epoch_ms: Option<i64>,
    pub tick_ms: Option<i32>,
    pub time_bits: Option<i32>,
    pub node_bits: Option<i32>,
    pub worker_bits: Option<i32>,
    pub sequence_bits: Option<i32>,
    pub sequence_first: Option<bool>,
    pub era: Option<bool>,
}

impl Layout {
    const fn split_node(self, worker_bits: u8) -> Self {
        Self { worker_bits, ..self }
    }

    /// This layout with `options` applied.
    pub fn with(self, options: &LayoutOptions) -> Result<Self> {
        let tick_ms = tick(options.tick_ms.unwrap_or(self.tick_ms.into()))?;
        let epoch_ms = epoch(options, self.epoch_ms)?;
        let node_bits = width("node_bits", options.node_bits, self.node_bits, 0..=31)?;
        let inherited_worker_bits =
            if self.datacenter_bits() == 0 { node_bits } else { self.worker_bits.min(node_bits) };
        let layout = Self {
            epoch_ms: epoch_ms - epoch_ms % i64::from(tick_ms),
            tick_ms,
            time_bits: width("time_bits", options.time_bits, self.time_bits, 1..=62)?,
            node_bits,
            worker_bits: width(
                "worker_bits",
                options.worker_bits,
                inherited_worker_bits,
                0..=node_bits,
            )?,
            sequence_bits: width(
                "sequence_bits",
                options.sequence_bits,
                self.sequence_bits,
                1..=MAX_SEQUENCE_BITS,
            )?,
            sequence_first: options.sequence_first.unwrap_or(self.sequence_first),
            era: options.era.unwrap_or(self.era),
        };
        let sum = "time_bits, node_bits and sequence_bits add up to";
        match layout.total_bits() {
            bits if bits > 63 => invalid(format!("{sum} {bits}, and 63 is the most")),
            bits if bits < 63 && layout.era => invalid(format!("{sum} {bits}, and era needs 63")),
            _ => Ok(layout),
        }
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

/// A layout as tables, defaults and views hold it. This form never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StoredLayout(pub u128);

impl From<Layout> for StoredLayout {
    fn from(layout: Layout) -> Self {
        let [tick_low, tick_high] = layout.tick_ms.to_le_bytes();
        let rest = u64::from_le_bytes([
            tick_low,
            tick_high,
            layout.time_bits,
            layout.node_bits,
            layout.worker_bits,
            layout.sequence_bits,
            layout.sequence_first.into(),
            layout.era.into(),
        ]);
        Self(u128::from(rest) << 64 | layout.epoch_ms as u128)
    }
}

impl From<StoredLayout> for Layout {
    fn from(StoredLayout(bits): StoredLayout) -> Self {
        let [.., time_bits, node_bits, worker_bits, sequence_bits, sequence_first, era] =
            bits.to_le_bytes();
        Self {
            epoch_ms: bits as i64,
            tick_ms: (bits >> 64) as u16,
            time_bits,
            node_bits,
            worker_bits,
            sequence_bits,
            sequence_first: sequence_first != 0,
            era: era != 0,
        }
    }
}

fn invalid<T>(reason: String) -> Result<T> {
    Err(Error::InvalidLayout { reason })
}

fn tick(ms: i32) -> Result<u16> {
    match TICKS_MS.into_iter().find(|&tick| i32::from(tick) == ms) {
        Some(tick) => Ok(tick),
        None => invalid(format!("tick_ms is {ms}, and must be 1, 10, 100 or 1000")),
    }
}

fn epoch(options: &LayoutOptions, inherited_ms: i64) -> Result<i64> {
    let epoch = match (options.epoch, options.epoch_ms) {
        (Some(_), Some(_)) => return invalid("epoch and epoch_ms are both given".into()),
        (Some(epoch), None) => epoch,
        (None, ms) => UnixMicros::from_millis(ms.unwrap_or(inherited_ms)),
    };
    if UnixMicros::COUNTABLE.contains(&epoch) {
        Ok(epoch.millis())
    } else {
        invalid("the epoch must be in the years 1970 to 2499; epoch_ms counts milliseconds".into())
    }
}

fn width(key: &str, given: Option<i32>, inherited: u8, range: RangeInclusive<u8>) -> Result<u8> {
    let bits = given.unwrap_or(inherited.into());
    match u8::try_from(bits) {
        Ok(bits) if range.contains(&bits) => Ok(bits),
        _ => invalid(format!("{key} is {bits}, and must be {} to {}", range.start(), range.end())),
    }
}
