//! A 64-bit ID in decimal digits.

use std::num::{IntErrorKind, ParseIntError};

use super::syntax::Syntax;
use crate::{Error, Result};

const SYNTAX: Syntax = Syntax { kind: "a 64-bit ID", form: "Write the ID in decimal digits." };

/// Reads the digits, which may have a sign.
pub fn decode(input: &[u8]) -> Result<i64> {
    let overflows = |error: &ParseIntError| {
        matches!(error.kind(), IntErrorKind::PosOverflow | IntErrorKind::NegOverflow)
    };
    SYNTAX.parse(input, |text| match text.parse() {
        Err(error) if !overflows(&error) => Err("it is not a whole number".into()),
        parsed => Ok(parsed.map_err(|_| Error::NumberTooWide)),
    })?
}
