//! TypeID: the name of a type, an underscore, and a ULID in lower case.

use ulid::Ulid;

use super::syntax::{Parsed, Syntax};
use crate::{Error, Result, Uuid};

const TYPEID: Syntax = Syntax {
    kind: "TypeID",
    form: "A TypeID is a prefix, an underscore and a ULID, all in lower case and without spaces.",
};
const TYPEID_PREFIX: Syntax = Syntax {
    kind: "TypeID prefix",
    form: "Use up to 63 lower-case letters, with underscores only between them.",
};

/// A TypeID, as version 0.3 of its specification has it. That forbids capitals and spaces.
/// They are ordered as their text is, byte by byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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
            Ok(Self { prefix: valid_prefix(prefix)?, id: super::ulid::digits(suffix)? })
        })
    }

    /// As a column stores it: the prefix, a zero and the 16 bytes. This form never changes, and its
    /// bytes are in the order of the TypeIDs.
    pub fn to_stored(self) -> Vec<u8> {
        [self.prefix.as_bytes(), &[0], &self.id.to_bytes()].concat()
    }

    /// Reads what [`TypeId::to_stored`] wrote.
    pub fn from_stored(bytes: &'a [u8]) -> Option<Self> {
        let (rest, &id) = bytes.split_last_chunk()?;
        Some(Self {
            prefix: str::from_utf8(rest.strip_suffix(&[0])?).ok()?,
            id: Uuid::from_bytes(id),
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
