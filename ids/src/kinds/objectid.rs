//! MongoDB's ObjectId: 4 bytes of seconds, 5 random bytes for each process, and a 3-byte counter.

use std::fmt;

use serde::Deserialize;

use crate::generator::clock::{Reading, Window};
use crate::text::syntax::Syntax;
use crate::time::TimeField;
use crate::{Clock, Comparison, Random, Result, UnixMicros};

const TIME: TimeField =
    TimeField { epoch: UnixMicros::EPOCH, tick_micros: 1_000_000, ticks: 1 << 32 };

const COUNTER_VALUES: u32 = 1 << 24;

const SYNTAX: Syntax = Syntax {
    kind: "objectid",
    form: r#"Write 24 hex digits, bare, or as ObjectId('...') or {"$oid": "..."}."#,
};

/// Any 12 bytes. They compare as bytes do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ObjectId {
    seconds: u32,
    /// The random value above the counter.
    tail: u64,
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

    /// Reads the forms that MongoDB's shell, drivers and export print.
    pub fn parse(input: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Export {
            #[serde(rename = "$oid")]
            oid: String,
        }
        SYNTAX.parse(input, |text| {
            if text.starts_with('{') {
                let export = serde_json::from_str::<Export>(&text.to_ascii_lowercase());
                Self::from_hex(&export.map_err(|e| e.to_string())?.oid)
            } else {
                Self::from_hex(shell_argument(text).or(unquoted(text)).unwrap_or(text))
            }
        })
    }

    /// Reads the JSON forms: `{"$oid": "..."}`, or a string.
    pub fn parse_json(json: &[u8]) -> Result<Self> {
        SYNTAX
            .parse(json, |text| match text.as_bytes() {
                [b'"', inner @ .., b'"'] => Ok(inner),
                object @ [b'{', ..] => Ok(object),
                _ => Err("it is neither a JSON string nor an object".into()),
            })
            .and_then(Self::parse)
    }

    fn from_hex(digits: &str) -> std::result::Result<Self, String> {
        let mut bytes = [0; 12];
        hex::decode_to_slice(digits, &mut bytes).map_err(|_| "it is not 24 hex digits")?;
        Ok(Self::from_bytes(bytes))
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

    /// The first and last ObjectId from `since` up to `until`. If there are none, the first is
    /// above the last.
    pub fn bounds(since: UnixMicros, until: UnixMicros) -> (Self, Self) {
        let [start, end] = [since, until].map(|time| TIME.ticks_before(time));
        let (first, last) = if start < end { (start, end - 1) } else { (1, 0) };
        (Self { seconds: first as u32, tail: 0 }, Self { seconds: last as u32, tail: u64::MAX })
    }

    /// An ObjectId for a past `time`. The microseconds lead the tail, so these sort as their times
    /// do, and the low 44 bits of `serial` tell equal times apart.
    pub fn at(time: UnixMicros, serial: u64) -> Result<Self> {
        let micros = time.within(TIME.range(), "an ObjectId")?.0 as u64 % 1_000_000;
        Ok(Self { tail: micros << 44 | (serial % (1 << 44)), ..Self::min_at(time) })
    }
}

/// What is quoted in `ObjectId("...")` or `new ObjectId('...')`.
fn shell_argument(text: &str) -> Option<&str> {
    let (name, rest) = text.split_once('(')?;
    let argument = rest.strip_suffix(')')?.trim();
    let is_name = |known: &&str| name.trim_end().eq_ignore_ascii_case(known);
    ["ObjectId", "new ObjectId"].iter().any(is_name).then_some(unquoted(argument)?)
}

fn unquoted(text: &str) -> Option<&str> {
    ['"', '\''].iter().find_map(|&quote| text.strip_prefix(quote)?.strip_suffix(quote))
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.to_bytes()))
    }
}

/// One process's supply of ObjectIds.
#[derive(Clone, Copy)]
pub struct ObjectIds {
    random: u64,
    counter: u32,
    left: u32,
    /// The clock's second, for as long as `window` is open.
    seconds: u32,
    window: Window,
}

impl ObjectIds {
    /// A supply that draws its random value at first use.
    pub const NEW: Self =
        Self { random: 0, counter: 0, left: 0, seconds: 0, window: Window::CLOSED };

    /// The next ObjectId.
    #[inline(always)]
    pub fn next(&mut self, host: &mut (impl Clock + Random)) -> Result<ObjectId> {
        if self.left == 0 || !self.window.is_open(host) {
            *self = self.refreshed(host)?;
        }
        self.left -= 1;
        self.counter = self.counter.wrapping_add(1) % COUNTER_VALUES;
        Ok(ObjectId { seconds: self.seconds, tail: self.random << 24 | u64::from(self.counter) })
    }

    #[cold]
    fn refreshed(mut self, host: &mut (impl Clock + Random)) -> Result<Self> {
        let reading = Reading::of(host);
        let seconds = reading.now.within(TIME.range(), "an ObjectId")?.seconds();
        // The counter can come full circle within a second, or within one that the clock repeats.
        if self.left == 0 {
            let drawn = u64::from_ne_bytes(host.bytes());
            (self.random, self.counter, self.left) = (drawn >> 24, drawn as u32, COUNTER_VALUES);
        }
        let window = reading.window_until(UnixMicros::from_seconds(seconds + 1));
        Ok(Self { seconds: seconds as u32, window, ..self })
    }
}

/// Shortens ObjectIds to 64 bits for one sort, so that a lower key means a lower ObjectId.
///
/// The leading 64 bits would tie for all that one process made in a second. So the first random
/// value seen in each of 64 ranges is remembered, and its IDs spend those bits on the counter.
pub struct SortKeys([Option<u64>; 64]);

impl SortKeys {
    /// For a sort that has seen no ID.
    pub const NEW: Self = Self([None; 64]);

    /// The key of `id`: seconds, range, side of the remembered value, and 24 more bits.
    pub fn key(&mut self, id: ObjectId) -> u64 {
        let (range, random) = (id.tail >> 58, id.tail >> 24);
        let side = random.cmp(self.0[range as usize].get_or_insert(random));
        let rest = if side.is_eq() { id.tail } else { id.tail >> 34 } % u64::from(COUNTER_VALUES);
        u64::from(id.seconds) << 32 | range << 26 | ((side as i8 + 1) as u64) << 24 | rest
    }
}
