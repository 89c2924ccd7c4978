//! ULID: 128 bits as 26 digits of Crockford's base 32.

use ulid::Ulid;

use super::syntax::{Parsed, Syntax};
use crate::{Result, UnixMicros, Uuid};

const SYNTAX: Syntax = Syntax {
    kind: "ULID",
    form: "A ULID is 26 digits and letters, without I, L, O and U, and starts with 0 to 7.",
};

/// The ULID with the same 128 bits.
pub fn encode(id: Uuid) -> String {
    Ulid(id.0.as_u128()).to_string()
}

/// Reads a ULID, in any letter case.
pub fn decode(input: &[u8]) -> Result<Uuid> {
    SYNTAX.parse(input, digits)
}

/// The time in a ULID.
pub fn time(input: &[u8]) -> Result<UnixMicros> {
    let millis = Ulid(decode(input)?.0.as_u128()).timestamp_ms();
    Ok(UnixMicros::from_millis(millis as i64))
}

pub(super) fn digits(text: &str) -> Parsed<Uuid> {
    let ulid = Ulid::from_string(text).map_err(|error| format!("it has an {error}"))?;
    // The crate would silently drop the two highest bits.
    if text.as_bytes()[0] > b'7' {
        return Err("it needs more than 128 bits".into());
    }
    Ok(Uuid::from_bytes(ulid.to_bytes()))
}
