//! The errors of the Rust code, in words. The procedures in `sql` word their own.

use std::ffi::CStr;
use std::ops::{Range, RangeInclusive};

use ids::text::MAX_TEXT_BYTES;
use ids::{Error, Layout, Node, UnixMicros};
use pgrx::PgSqlErrorCode::{self, *};
use pgrx::pg_sys;

use crate::pg::fmgr::dates::timestamptz;

/// A message. All of it is ASCII, which is valid in every database encoding.
pub struct Words {
    pub code: PgSqlErrorCode,
    pub message: String,
    pub detail: String,
    pub hint: String,
}

pub fn words(
    code: PgSqlErrorCode,
    message: String,
    detail: String,
    hint: impl Into<String>,
) -> Words {
    Words { code, message, detail, hint: hint.into() }
}

pub fn describe(error: Error) -> Words {
    match error {
        Error::Syntax { kind, input, reason, form } => words(
            ERRCODE_INVALID_TEXT_REPRESENTATION,
            format!("invalid input syntax for {kind}: \"{input}\""),
            sentence(&reason),
            form,
        ),
        Error::InvalidLayout { reason } => words(
            ERRCODE_INVALID_PARAMETER_VALUE,
            "invalid ID layout".into(),
            format!("In this layout, {reason}."),
            "Whatever is not given comes from the base layout.",
        ),
        Error::InvalidArgument { what, reason, form } => words(
            ERRCODE_INVALID_PARAMETER_VALUE,
            format!("invalid {what}"),
            sentence(&reason),
            form,
        ),
        Error::NodeDoesNotFit { node, layout } => words(
            ERRCODE_INVALID_PARAMETER_VALUE,
            format!("node ID {node} does not fit {}", name(layout)),
            nodes_of(layout, node),
            "Set idmint.node_id, or the node argument, to a value in that range.",
        ),
        Error::IdDoesNotFit { id, layout } => words(
            ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE,
            format!("ID {id} does not fit {}", name(layout)),
            format!("The layout's IDs are 0 to {}.", layout.max(UnixMicros::INFINITY)),
            "Pass the layout that the ID was made with.",
        ),
        Error::TimeOverflow { id, layout } => words(
            ERRCODE_DATETIME_FIELD_OVERFLOW,
            format!("the time of ID {id} is out of range"),
            format!("In {}, it is later than any timestamp.", name(layout)),
            "Pass the layout that the ID was made with.",
        ),
        Error::OutOfRange { what, value, range } => words(
            ERRCODE_INVALID_PARAMETER_VALUE,
            format!("{what} {value} is out of range"),
            format!("It must be {} to {}.", range.start(), range.end()),
            "Pass a value in that range.",
        ),
        Error::TimeOutOfRange { time, range, holder } => words(
            ERRCODE_DATETIME_FIELD_OVERFLOW,
            format!("time {} is out of range for {holder}", date(time)),
            format!("It holds times {}.", span(range)),
            "Pass a time in that range. If you passed none, check the server's clock.",
        ),
        Error::NotInThePast { time, epoch } => words(
            ERRCODE_DATETIME_FIELD_OVERFLOW,
            format!("time {} is in the future, or before the layout's epoch", date(time)),
            format!("The epoch is {}.", date(epoch)),
            "Pass a time between the epoch and now.",
        ),
        Error::ClockOutOfRange { time, range, layout } => words(
            ERRCODE_DATETIME_FIELD_OVERFLOW,
            if time < range.start {
                format!("{} does not begin until {}", name(layout), date(range.start))
            } else {
                format!("{} ended at {}", name(layout), date(range.end))
            },
            format!(
                "The next ID would be of {}; the layout holds times {}.",
                date(time),
                span(range)
            ),
            "Check the server's clock, the layout's epoch, and clock_lead in idmint_status.",
        ),
        Error::ClockRegression { now, highest } => words(
            ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
            format!("the clock has moved back by {:?}", highest.since(now)),
            format!("It reads {}, and has read {} before.", date(now), date(highest)),
            "Wait until it has caught up, or raise idmint.max_clock_regression.",
        ),
        Error::WrongLength { what, length, expected } => words(
            ERRCODE_INVALID_PARAMETER_VALUE,
            format!("{what} must be {expected} bytes long"),
            match length {
                ..=MAX_TEXT_BYTES => format!("It has {length}."),
                _ => format!("It has more than {MAX_TEXT_BYTES}."),
            },
            "To give bytes as hex digits, put \\x before them.",
        ),
        Error::WrongUuidVersion { id, expected } => words(
            ERRCODE_INVALID_PARAMETER_VALUE,
            format!("UUID {} is not of version {expected}", id.0),
            id.version().map_or("It has no version.".into(), |v| format!("Its version is {v}.")),
            "Choose the rows with uuid_version().",
        ),
        Error::WrongPrefix { found, expected } => words(
            ERRCODE_INVALID_PARAMETER_VALUE,
            format!("TypeID is not of type \"{expected}\""),
            format!("Its prefix is \"{found}\"."),
            "To accept any type, leave out the prefix argument.",
        ),
        Error::NumberTooWide => words(
            ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE,
            "value is out of range for a 64-bit ID".into(),
            format!("It must be {} to {}.", i64::MIN, i64::MAX),
            "Write an ID of the second era as a negative number.",
        ),
        Error::SettingLost { name } => words(
            ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
            format!("the server refused a value of {name}"),
            "It was invalid, or set by a role that may not set it. Going on with the default \
             could repeat IDs."
                .into(),
            "Correct the configuration or the connection's options, and connect again.",
        ),
        Error::NotSuperuser { action } => words(
            ERRCODE_INSUFFICIENT_PRIVILEGE,
            format!("must be superuser to call {action}"),
            "What it does reaches beyond the rights of any one role.".into(),
            "Ask the server's administrator to run it.",
        ),
        Error::NotOwner => words(
            ERRCODE_INSUFFICIENT_PRIVILEGE,
            "must be owner of the table".into(),
            "This runs the table's own expressions, and does so as its owner.".into(),
            "Connect as the owner, or as a member of that role.",
        ),
        Error::NoColumn { number } => words(
            ERRCODE_UNDEFINED_COLUMN,
            format!("column {number} of the table does not exist"),
            "It or its table may have been dropped.".into(),
            "Look it up again.",
        ),
        Error::File { file, reason } => words(
            ERRCODE_IO_ERROR,
            format!("could not access \"{file}\" in the data directory"),
            format!("{} Going on without it could repeat IDs.", sentence(&reason)),
            "Check its owner and permissions, and that the disk has room.",
        ),
        Error::NoMemory => words(
            ERRCODE_OUT_OF_MEMORY,
            "out of memory".into(),
            "There was no room for a long text, or for the IDs that wait to be stored.".into(),
            "Check the limits on the server's memory.",
        ),
        Error::NoRandomness => words(
            ERRCODE_SYSTEM_ERROR,
            "could not generate random values".into(),
            "The server's source of strong random bytes failed.".into(),
            "Check the operating system's random device and the OpenSSL configuration.",
        ),
        Error::ForgottenLayout { column, layout } => words(
            ERRCODE_INVALID_PARAMETER_VALUE,
            format!("column {column} holds IDs of {}", name(layout)),
            "It is read in the function's default layout, which gives a wrong answer.".into(),
            format!(
                "Pass '{layout}' as the layout. If you do mean the default one, \
                 write {column} + 0 for the ID."
            ),
        ),
        Error::AgelessKey { key, column, ageless } => words(
            ERRCODE_DATA_EXCEPTION,
            format!("key {key} in column {column} has no age"),
            "It may be a former serial number. That reads as the layout's epoch, \
             though its row may be of today."
                .into(),
            format!(
                "To leave such rows alone, add AND {} to the condition. \
                 To take them too, write {column} + 0 for the ID.",
                has_age(&column, ageless)
            ),
        ),
        Error::DatedSerials { column, ageless } => words(
            ERRCODE_DATA_EXCEPTION,
            format!("column {column} has keys that hold no time"),
            "They may be former serial numbers, and would be dated to the layout's epoch.".into(),
            format!(
                "Keep a plain column for the time, or give all rows new IDs with idmint_backfill \
                 first. Or leave those rows NULL, with CASE WHEN {} THEN ... END.",
                has_age(&column, ageless)
            ),
        ),
        Error::StaleTimes { column, table } => words(
            ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
            format!("column {column} of table \"{table}\" would no longer match its expression"),
            "The stored values are not computed again, and queries that the key serves would \
             miss rows."
                .into(),
            "In one transaction, drop the column, make this change, and add the column again.",
        ),
        Error::NotUpdated => words(
            ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
            "the extension idmint must be updated in this database".into(),
            "Its files have been replaced with those of a newer release.".into(),
            "Run ALTER EXTENSION idmint UPDATE.",
        ),
        Error::SharedNode { node } => words(
            ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
            format!("a publisher of this database has node {node} too"),
            "If both servers issued IDs, they would repeat each other's.".into(),
            "To write on both, set idmint.node_id to another value here. To cut over, drop the \
             subscription. If the publisher has a new node, run ALTER SUBSCRIPTION ... ENABLE.",
        ),
        Error::UnchosenNode => words(
            ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
            "a publisher of this database may have node 0 too".into(),
            "It did not tell its node, and idmint.node_id is not set here.".into(),
            "To write on both, set idmint.node_id to a value that the publisher does not have. \
             To cut over, drop the subscription.",
        ),
        Error::NoWatermark => words(
            ERRCODE_UNDEFINED_TABLE,
            "sequence \"idmint_watermark\" does not exist".into(),
            "It was renamed, or the extension has just been dropped.".into(),
            "Give it back its name, in the extension's schema. Without it, IDs could repeat.",
        ),
    }
}

/// The condition that a `column` holds none of the `ageless` keys.
fn has_age(column: &str, ageless: RangeInclusive<i64>) -> String {
    match ageless.into_inner() {
        (i64::MIN, last) => format!("{column} > {last}"),
        (first, last) => format!("{column} NOT BETWEEN {first} AND {last}"),
    }
}

fn name(layout: Layout) -> String {
    match layout.to_string() {
        json if json.starts_with('{') => format!("layout {json}"),
        preset => format!("layout \"{preset}\""),
    }
}

fn nodes_of(layout: Layout, node: Node) -> String {
    let (bits, worker_bits) = layout.node_and_worker_bits();
    let highest = |bits: u8| (1u64 << bits) - 1;
    let all = format!("The layout has {bits} node bits, for nodes 0 to {}", highest(bits));
    match node {
        Node::Number(_) => format!("{all}."),
        Node::Address(_) => format!("{all}. private_ip needs 16."),
        Node::Split { .. } => format!(
            "{all}: datacenters 0 to {} and workers 0 to {}.",
            highest(bits - worker_bits),
            highest(worker_bits)
        ),
    }
}

fn sentence(reason: &str) -> String {
    let (first, rest) = reason.split_at(reason.len().min(1));
    format!("{}{}.", first.to_uppercase(), rest.trim_end_matches('.'))
}

fn span(range: Range<UnixMicros>) -> String {
    format!("from {} until {}", date(range.start), date(range.end))
}

pub fn date(time: UnixMicros) -> String {
    // SAFETY: returns a static buffer, which is copied at once.
    let text = unsafe { CStr::from_ptr(pg_sys::timestamptz_to_str(timestamptz(time))) };
    text.to_string_lossy().into()
}
