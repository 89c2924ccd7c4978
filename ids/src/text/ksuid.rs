//! Segment's KSUID: 4 bytes of seconds and 16 random ones, as 27 digits of base 62.

use super::radix::Radix;
use super::syntax::Syntax;
use crate::time::TimeField;
use crate::{Random, Result, UnixMicros};

const SYNTAX: Syntax =
    Syntax { kind: "KSUID", form: "A KSUID is 27 characters of 0-9, A-Z and a-z. Case matters." };

const DIGITS: Radix<62> =
    Radix::new(b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz");
const LENGTH: usize = 27;

const TIME: TimeField = TimeField {
    epoch: UnixMicros::from_seconds(1_400_000_000),
    tick_micros: 1_000_000,
    ticks: 1 << 32,
};

/// A new KSUID of the second that holds `now`.
pub fn generate(now: UnixMicros, random: &mut impl Random) -> Result<[u8; LENGTH]> {
    let seconds = TIME.nearest_tick(now.within(TIME.range(), "a KSUID")?) as u32;
    let mut bytes = [0; 20];
    bytes[..4].copy_from_slice(&seconds.to_be_bytes());
    bytes[4..].copy_from_slice(&random.bytes::<16>());
    Ok(encode(bytes))
}

/// The KSUID of these bytes, in ASCII.
pub fn encode(bytes: [u8; 20]) -> [u8; LENGTH] {
    DIGITS.encode::<5, LENGTH>(&bytes)
}

/// The bytes of a KSUID.
pub fn decode(input: &[u8]) -> Result<[u8; 20]> {
    SYNTAX.parse(input, |text| DIGITS.decode(text, LENGTH))
}

/// The second in which a KSUID was made.
pub fn time(input: &[u8]) -> Result<UnixMicros> {
    let [a, b, c, d, ..] = decode(input)?;
    Ok(TIME.start_of(u32::from_be_bytes([a, b, c, d]).into()))
}
