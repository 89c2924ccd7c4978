//! Everything that can be refused, as data. The extension's `messages.rs` puts it into words.

use std::ops::{Range, RangeInclusive};

use crate::{Layout, Node, UnixMicros, Uuid};

/// A value, or the reason why there is none.
pub type Result<T> = std::result::Result<T, Error>;

/// The reason for a refusal.
#[derive(Debug, PartialEq)]
pub enum Error {
    /// Text that is not a `kind`. `input` is an excerpt, `form` describes what would be right.
    Syntax { kind: &'static str, input: String, reason: String, form: &'static str },
    /// Options that do not add up to a layout.
    InvalidLayout { reason: String },
    /// An argument that is wrong for a `reason` other than its size. `form` says what is right.
    InvalidArgument { what: &'static str, reason: String, form: &'static str },
    /// A node too wide for the layout.
    NodeDoesNotFit { node: Node, layout: Layout },
    /// An ID with bits that the layout does not have.
    IdDoesNotFit { id: i64, layout: Layout },
    /// An ID whose time is too late to express.
    TimeOverflow { id: i64, layout: Layout },
    /// A number outside its range.
    OutOfRange { what: &'static str, value: i64, range: RangeInclusive<i64> },
    /// A time that `holder` cannot hold.
    TimeOutOfRange { time: UnixMicros, range: Range<UnixMicros>, holder: &'static str },
    /// A time to import that is before the layout's `epoch`, or in the future.
    NotInThePast { time: UnixMicros, epoch: UnixMicros },
    /// The next ID would be of a time that the layout cannot hold.
    ClockOutOfRange { time: UnixMicros, range: Range<UnixMicros>, layout: Layout },
    /// The clock has fallen further below its highest reading than is allowed.
    ClockRegression { now: UnixMicros, highest: UnixMicros },
    /// Bytes of the wrong length. It never holds the bytes: they may be a key.
    WrongLength { what: &'static str, length: usize, expected: usize },
    /// A UUID of another version.
    WrongUuidVersion { id: Uuid, expected: i32 },
    /// A TypeID of another type.
    WrongPrefix { found: String, expected: String },
    /// Decimal digits that need more than 64 bits.
    NumberTooWide,
    /// The server refused a value of this setting, and lost the configured one with it.
    SettingLost { name: String },
    /// An `action` that only superusers may take.
    NotSuperuser { action: &'static str },
    /// The role lacks the rights of the table's owner.
    NotOwner,
    /// A table has no column of this number.
    NoColumn { number: i16 },
    /// The server's `file` cannot be read or written.
    File { file: &'static str, reason: String },
    /// A large value finds no room.
    NoMemory,
    /// The server's source of random bytes failed.
    NoRandomness,
    /// The database has lost the sequence that stores its watermark.
    NoWatermark,
    /// A publisher of this database has the same `node`.
    SharedNode { node: u32 },
    /// A publisher's node is unknown, and nobody has chosen this server's.
    UnchosenNode,
    /// A `column` of this `layout` is read in a function's default layout.
    ForgottenLayout { column: String, layout: Layout },
    /// A statement would change a row for the time of a `key` that has no age.
    AgelessKey { key: i64, column: String, ageless: RangeInclusive<i64> },
    /// A generated column would give a time to keys that have no age.
    DatedSerials { column: String, ageless: RangeInclusive<i64> },
    /// A generated column no longer holds what its expression gives.
    StaleTimes { column: String, table: String },
    /// The database has the SQL of an earlier release than the library.
    NotUpdated,
}

impl Error {
    /// A syntax error whose size does not depend on the size of `input`.
    pub fn syntax(
        kind: &'static str,
        input: &[u8],
        reason: impl ToString,
        form: &'static str,
    ) -> Self {
        let reason = excerpt(reason.to_string().as_bytes(), 200);
        Self::Syntax { kind, input: excerpt(input, 64), reason, form }
    }

    /// `bytes`, if there are exactly `N`.
    pub fn exactly<const N: usize>(what: &'static str, bytes: &[u8]) -> Result<[u8; N]> {
        bytes.try_into().map_err(|_| Self::WrongLength { what, length: bytes.len(), expected: N })
    }
}

/// A name, as a message can hold it.
pub fn printable(name: &[u8]) -> String {
    excerpt(name, 200)
}

/// The start of `bytes` in printable ASCII, which is valid in every database encoding.
fn excerpt(bytes: &[u8], limit: usize) -> String {
    let printable = |&byte: &u8| if (b' '..=b'~').contains(&byte) { byte as char } else { '?' };
    let start: String = bytes.iter().take(limit).map(printable).collect();
    if bytes.len() > limit { start + "..." } else { start }
}

/// `value`, if it is in `range`.
pub(crate) fn in_range(what: &'static str, value: i64, range: RangeInclusive<i64>) -> Result<i64> {
    if range.contains(&value) { Ok(value) } else { Err(Error::OutOfRange { what, value, range }) }
}
