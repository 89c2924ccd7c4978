//! Making a layout from another one and a user's changes. This is where every layout is checked.

use std::ops::RangeInclusive;

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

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
    #[serde(default, deserialize_with = "bare_or_quoted")]
    pub epoch_ms: Option<i64>,
    #[serde(default, deserialize_with = "bare_or_quoted")]
    pub tick_ms: Option<i32>,
    #[serde(default, deserialize_with = "bare_or_quoted")]
    pub time_bits: Option<i32>,
    #[serde(default, deserialize_with = "bare_or_quoted")]
    pub node_bits: Option<i32>,
    #[serde(default, deserialize_with = "bare_or_quoted")]
    pub worker_bits: Option<i32>,
    #[serde(default, deserialize_with = "bare_or_quoted")]
    pub sequence_bits: Option<i32>,
    #[serde(default, deserialize_with = "bare_or_quoted")]
    pub sequence_first: Option<bool>,
    #[serde(default, deserialize_with = "bare_or_quoted")]
    pub era: Option<bool>,
}

/// JSON from other programs often has a large number in quotes.
fn bare_or_quoted<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    json: D,
) -> std::result::Result<T, D::Error> {
    match Value::deserialize(json)? {
        Value::String(quoted) => serde_json::from_str(&quoted),
        bare => serde_json::from_value(bare),
    }
    .map_err(D::Error::custom)
}

impl LayoutOptions {
    /// Refuses an `epoch_ms` that seems to count seconds. A layout prints with every key, and that
    /// form is taken at its word.
    pub fn check_epoch_unit(&self) -> Result<()> {
        const SECONDS: std::ops::Range<i64> = 100_000_000..10_000_000_000;
        let numbers =
            [self.tick_ms, self.time_bits, self.node_bits, self.worker_bits, self.sequence_bits];
        let is_whole =
            numbers.iter().all(Option::is_some) && self.sequence_first.and(self.era).is_some();
        match self.epoch_ms.filter(|epoch| SECONDS.contains(epoch) && !is_whole) {
            Some(epoch) => invalid(format!(
                "epoch_ms seems to be in seconds; write {epoch}000, or give all eight keys if you mean 1970"
            )),
            None => Ok(()),
        }
    }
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
