//! A 64-bit ID as 11 letters and digits.

use super::syntax::{Syntax, of_length};
use crate::Result;

const SYNTAX: Syntax =
    Syntax { kind: "base62 ID", form: "It is 11 characters of 0-9, A-Z and a-z. Case matters." };

const LENGTH: usize = 11;

/// The 64 bits of `id` in base 62. Negative IDs sort after the others, as a second era does.
pub fn encode(id: i64) -> String {
    format!("{:0>LENGTH$}", base62::encode(id as u64))
}

/// Reads what [`encode`] wrote. Shorter text is refused, because it may have been cut off.
pub fn decode(input: &[u8]) -> Result<i64> {
    SYNTAX.parse(input, |text| {
        let number =
            base62::decode(of_length(text, LENGTH)?).map_err(|_| "it has an invalid character")?;
        Ok(u64::try_from(number).map_err(|_| "it needs more than 64 bits")? as i64)
    })
}
