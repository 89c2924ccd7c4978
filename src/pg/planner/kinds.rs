//! The kinds of ID whose keys rise with time.

use std::ffi::CStr;

/// What the planner needs to know about a kind of ID.
#[derive(PartialEq)]
pub struct IdKind {
    /// The Rust functions behind its `X_timestamp`, and behind its `_between`.
    pub extractor: &'static [u8],
    pub between: &'static [u8],
    /// The SQL function that turns a time into a key.
    pub bound: &'static CStr,
    /// Whether keys that have no time sort among those that do.
    pub has_strays: bool,
    /// Whether keys rise with time only among those of one prefix.
    pub has_prefix: bool,
}

pub const UUID_V7: IdKind =
    IdKind { has_strays: true, ..kind(b"uuidv7_timestamp", b"uuidv7_within", c"uuidv7_bound") };

pub static KINDS: [IdKind; 5] = [
    kind(b"flake_timestamp", b"flake_within", c"flake_bound"),
    UUID_V7,
    kind(b"objectid_timestamp", b"objectid_within", c"objectid_bound"),
    kind(b"ulid_time", b"ulid_between", c"ulid_bound"),
    IdKind {
        has_strays: true,
        has_prefix: true,
        ..kind(b"typeid_timestamp", b"", c"typeid_bound")
    },
];

const fn kind(extractor: &'static [u8], between: &'static [u8], bound: &'static CStr) -> IdKind {
    IdKind { extractor, between, bound, has_strays: false, has_prefix: false }
}
