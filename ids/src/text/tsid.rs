//! TSID: 64 bits as 13 digits of Crockford's base 32, which is the second half of a ULID.

use ulid::{ULID_LEN, Ulid};

use super::syntax::{Syntax, of_length};
use crate::Result;

const SYNTAX: Syntax = Syntax {
    kind: "TSID",
    form: "A TSID is 13 digits and letters, without U, and starts with 0 to 9 or A to F.",
};

const LENGTH: usize = 13;

/// The TSID with the same 64 bits.
pub fn encode(id: i64) -> String {
    Ulid((id as u64).into()).array_to_str(&mut [0; ULID_LEN])[LENGTH..].into()
}

/// Reads a TSID, in any letter case. As in its own library, I and L are 1, and O is 0.
pub fn decode(input: &[u8]) -> Result<i64> {
    SYNTAX.parse(input, |text| {
        let mut digits = [b'0'; ULID_LEN];
        for (digit, typed) in digits[LENGTH..].iter_mut().zip(of_length(text, LENGTH)?.bytes()) {
            *digit = match typed.to_ascii_uppercase() {
                b'I' | b'L' => b'1',
                b'O' => b'0',
                other => other,
            };
        }
        let number = str::from_utf8(&digits).ok().and_then(|text| Ulid::from_string(text).ok());
        let number = number.ok_or("it has an invalid character")?.0;
        Ok(u64::try_from(number).map_err(|_| "it needs more than 64 bits")? as i64)
    })
}
