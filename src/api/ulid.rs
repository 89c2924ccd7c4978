//! The `ulid` type, whose values are stored as UUIDs are, and ULIDs as text.

use std::ffi::CStr;

use ids::text::ulid;
use ids::{Comparison, Error, UnixMicros, Uuid};

use crate::pg::{Call, OrReport, Printed, Text, export};

fn ulid_in(input: &CStr, call: Call) -> Option<Uuid> {
    ulid::decode(input.to_bytes()).or_report_softly(call)
}

fn ulid_out(id: Uuid) -> Printed<String> {
    Printed(ulid::encode(id))
}

fn ulid_from_bytea(bytes: &[u8]) -> Uuid {
    Uuid::from_bytes(Error::exactly("a ulid", bytes).or_report())
}

fn ulid_smaller(a: Uuid, b: Uuid) -> Uuid {
    a.min(b)
}

fn ulid_larger(a: Uuid, b: Uuid) -> Uuid {
    a.max(b)
}

fn ulid_time(id: Uuid) -> UnixMicros {
    ulid::time(id)
}

fn ulid_min(at: UnixMicros) -> Uuid {
    ulid::min(at)
}

fn ulid_max(at: UnixMicros) -> Uuid {
    ulid::max(at)
}

fn ulid_between(id: Uuid, since: UnixMicros, until: UnixMicros) -> bool {
    (since..until).contains(&ulid::time(id))
}

fn ulid_bound(at: UnixMicros, comparison: Text) -> Option<Uuid> {
    ulid::bound(at, Comparison::of_operator(comparison)?)
}

fn ulid_encode(id: Uuid) -> String {
    ulid::encode(id)
}

fn ulid_decode(ulid: Text) -> Uuid {
    ulid::decode(ulid).or_report()
}

fn ulid_timestamp(ulid: Text) -> UnixMicros {
    ulid::time(ulid_decode(ulid))
}

export!(
    ulid_in,
    ulid_out,
    ulid_from_bytea,
    ulid_smaller,
    ulid_larger,
    ulid_time,
    ulid_min,
    ulid_max,
    ulid_between,
    ulid_bound,
    ulid_encode,
    ulid_decode,
    ulid_timestamp
);
