//! Making a layout from another one and a user's changes. This is where every layout is checked.

use std::ops::RangeInclusive;

use serde::Deserialize;

use crate::generator::counter::{MAX_SEQUENCE_BITS, TICKS_MS};
use crate::{Error, Layout, Result, UnixMicros};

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
