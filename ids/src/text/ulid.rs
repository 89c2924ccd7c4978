//! ULID: 128 bits as 26 digits of Crockford's base 32.

use ulid::Ulid;
use uuid::fmt::{Hyphenated, Simple};

use super::syntax::{Parsed, Syntax};
use crate::kinds::V7_TIME;
use crate::{Comparison, Result, UnixMicros, Uuid};

const SYNTAX: Syntax = Syntax {
    kind: "ULID",
    form: "A ULID is 26 digits and letters, without I, L, O and U, and starts with 0 to 7.",
};

/// The ULID with the same 128 bits.
pub fn encode(id: Uuid) -> String {
    Ulid(id.0.as_u128()).to_string()
}

/// Reads a ULID, or a UUID with the same 128 bits, in any letter case.
pub fn decode(input: &[u8]) -> Result<Uuid> {
    SYNTAX.parse(input, |text| match text.len() {
        Simple::LENGTH | Hyphenated::LENGTH => {
            text.parse().map(Uuid).map_err(|_| "it is no UUID either".into())
        }
        _ => digits(text),
    })
}

/// The time in a ULID's first 48 bits.
pub fn time(id: Uuid) -> UnixMicros {
    UnixMicros::from_millis(Ulid(id.0.as_u128()).timestamp_ms() as i64)
}

/// The lowest ULID of the millisecond nearest to `time`.
pub fn min(time: UnixMicros) -> Uuid {
    of_millis(V7_TIME.nearest_tick(time), 0)
}

/// The highest ULID of the millisecond nearest to `time`.
pub fn max(time: UnixMicros) -> Uuid {
    of_millis(V7_TIME.nearest_tick(time), u128::MAX)
}

/// The lowest or highest ULID whose time passes the `comparison` with `time`.
pub fn bound(time: UnixMicros, comparison: Comparison) -> Option<Uuid> {
    let millis = V7_TIME.bound(time, comparison, 0..V7_TIME.ticks)?;
    Some(of_millis(millis, if comparison.is_lower() { 0 } else { u128::MAX }))
}

fn of_millis(millis: u64, tail: u128) -> Uuid {
    Uuid::from_bytes(Ulid::from_parts(millis, tail).to_bytes())
}

pub(super) fn digits(text: &str) -> Parsed<Uuid> {
    let ulid = Ulid::from_string(text).map_err(|error| format!("it has an {error}"))?;
    // The crate would silently drop the two highest bits.
    if text.as_bytes()[0] > b'7' {
        return Err("it needs more than 128 bits".into());
    }
    Ok(Uuid::from_bytes(ulid.to_bytes()))
}
