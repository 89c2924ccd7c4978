//! Other ways to write an ID: ULID, TypeID, base62 and decimal.

use std::num::{IntErrorKind, ParseIntError};

use ulid::Ulid;

use super::syntax::Syntax;
use super::{Error, Result, UnixMicros, Uuid};

const ULID: Syntax = Syntax {
    kind: "ULID",
    form: "A ULID is 26 digits and letters, without I, L, O and U, and starts with 0 to 7.",
};
const TYPEID: Syntax = Syntax {
    kind: "TypeID",
    form: "A TypeID is a prefix, an underscore and a ULID, all in lower case and without spaces.",
};
const TYPEID_PREFIX: Syntax = Syntax {
    kind: "TypeID prefix",
    form: "Use up to 63 lower-case letters, with underscores only between them.",
};
const BASE62: Syntax =
    Syntax { kind: "base62 ID", form: "It is 11 characters of 0-9, A-Z and a-z. Case matters." };

const BASE62_LENGTH: usize = 11;

type Parsed<T> = std::result::Result<T, String>;

/// The ULID with the same 128 bits.
pub fn ulid_encode(id: Uuid) -> String {
    Ulid(id.0.as_u128()).to_string()
}

/// Reads a ULID, in any letter case.
pub fn ulid_decode(input: &[u8]) -> Result<Uuid> {
    ULID.parse(input, base32)
}

/// The time in a ULID.
pub fn ulid_time(input: &[u8]) -> Result<UnixMicros> {
    let millis = Ulid(ulid_decode(input)?.0.as_u128()).timestamp_ms();
    Ok(UnixMicros::from_millis(millis as i64))
}

fn base32(text: &str) -> Parsed<Uuid> {
    let ulid = Ulid::from_string(text).map_err(|error| format!("it has an {error}"))?;
    // The crate drops the two highest bits without a word.
    if text.as_bytes()[0] > b'7' {
        return Err("it needs more than 128 bits".into());
    }
    Ok(Uuid::from_bytes(ulid.to_bytes()))
}

/// A TypeID, as version 0.3 of its specification has it. That forbids capitals and spaces.
#[derive(Debug, PartialEq)]
pub struct TypeId<'a> {
    /// The type, which may be empty.
    pub prefix: &'a str,
    /// The 128 bits.
    pub id: Uuid,
}

impl<'a> TypeId<'a> {
    /// From its parts.
    pub fn new(prefix: &'a [u8], id: Uuid) -> Result<Self> {
        Ok(Self { prefix: TYPEID_PREFIX.parse_exact(prefix, valid_prefix)?, id })
    }

    /// From its text.
    pub fn parse(input: &'a [u8]) -> Result<Self> {
        TYPEID.parse_exact(input, |text| {
            let (prefix, suffix) = match text.rsplit_once('_') {
                Some(("", _)) => return Err("there is no prefix before the underscore".into()),
                Some(parts) => parts,
                None => ("", text),
            };
            if suffix.bytes().any(|byte| byte.is_ascii_uppercase()) {
                return Err("it has capitals".into());
            }
            Ok(Self { prefix: valid_prefix(prefix)?, id: base32(suffix)? })
        })
    }

    /// The 128 bits, if the type is `expected`.
    pub fn id_of_type(self, expected: &[u8]) -> Result<Uuid> {
        match TypeId::new(expected, self.id)?.prefix {
            expected if expected == self.prefix => Ok(self.id),
            expected => {
                Err(Error::WrongPrefix { found: self.prefix.into(), expected: expected.into() })
            }
        }
    }

    /// As text.
    pub fn encode(&self) -> String {
        let mut suffix = [0; ulid::ULID_LEN];
        let suffix = Ulid(self.id.0.as_u128()).array_to_str(&mut suffix);
        suffix.make_ascii_lowercase();
        [self.prefix, if self.prefix.is_empty() { "" } else { "_" }, suffix].concat()
    }
}

fn valid_prefix(prefix: &str) -> Parsed<&str> {
    if !prefix.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_') {
        Err("the prefix has characters other than a to z and _".into())
    } else if prefix.starts_with('_') || prefix.ends_with('_') {
        Err("the prefix starts or ends with an underscore".into())
    } else if prefix.len() > 63 {
        Err("the prefix is longer than 63 characters".into())
    } else {
        Ok(prefix)
    }
}

/// The 64 bits of `id` as 11 digits of base 62. Negative IDs follow the others, as eras do.
pub fn base62_encode(id: i64) -> String {
    format!("{:0>BASE62_LENGTH$}", base62::encode(id as u64))
}

/// Reads what [`base62_encode`] wrote. Shorter text is refused: it may have been cut off.
pub fn base62_decode(input: &[u8]) -> Result<i64> {
    BASE62.parse(input, |text| {
        if text.len() != BASE62_LENGTH {
            return Err(format!("it is not {BASE62_LENGTH} characters long"));
        }
        let number = base62::decode(text).map_err(|_| "it has an invalid character")?;
        Ok(u64::try_from(number).map_err(|_| "it needs more than 64 bits")? as i64)
    })
}

/// Reads a 64-bit ID in decimal.
pub fn decimal_decode(input: &[u8]) -> Result<i64> {
    const DECIMAL: Syntax = Syntax { kind: "a 64-bit ID", form: "Write the ID in decimal digits." };
    let overflows = |error: &ParseIntError| {
        matches!(error.kind(), IntErrorKind::PosOverflow | IntErrorKind::NegOverflow)
    };
    DECIMAL.parse(input, |text| match text.parse() {
        Err(error) if !overflows(&error) => Err("it is not a whole number".into()),
        parsed => Ok(parsed.map_err(|_| Error::NumberTooWide)),
    })?
}
