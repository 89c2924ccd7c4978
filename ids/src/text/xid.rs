//! Go's xid: the 12 bytes of an ObjectId in lower-case base32hex.

use data_encoding::BASE32_DNSSEC as BASE32;

use super::syntax::{Syntax, of_length};
use crate::{ObjectId, Result};

const SYNTAX: Syntax =
    Syntax { kind: "xid", form: "An xid is 20 characters of 0-9 and a-v, and ends in 0 or g." };

/// The xid with the same bytes.
pub fn encode(id: ObjectId) -> String {
    BASE32.encode(&id.to_bytes())
}

/// Reads an xid, in any letter case.
pub fn decode(input: &[u8]) -> Result<ObjectId> {
    SYNTAX.parse(input, |text| {
        let mut bytes = [0; 12];
        let read = BASE32.decode_mut(of_length(text, 20)?.as_bytes(), &mut bytes);
        read.map_err(|_| "it has an invalid character, or more than 96 bits")?;
        Ok(ObjectId::from_bytes(bytes))
    })
}
