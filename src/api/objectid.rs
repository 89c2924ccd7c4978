//! The `objectid` type.

use std::ffi::CStr;

use ids::{Error, ObjectId, UnixMicros};

use crate::pg::{self, Call, Message, OrReport, Printed, SortSupport, Text, export};

fn objectid_in(input: &CStr, call: Call) -> Option<ObjectId> {
    ObjectId::parse(input.to_bytes()).or_report_softly(call)
}

fn objectid_out(id: ObjectId) -> Printed<String> {
    Printed(id.to_string())
}

fn objectid_recv(mut message: Message) -> ObjectId {
    objectid_from_bytea(message.read(Some(12)))
}

fn objectid_send(id: ObjectId) -> Vec<u8> {
    id.to_bytes().into()
}

fn objectid_from_bytea(bytes: &[u8]) -> ObjectId {
    ObjectId::from_bytes(Error::exactly("an objectid", bytes).or_report())
}

fn objectid_from_json(json: Text<'_>) -> ObjectId {
    ObjectId::parse_json(json).or_report()
}

fn objectid_nextval() -> ObjectId {
    pg::next_objectid()
}

fn objectid_timestamp(id: ObjectId) -> UnixMicros {
    id.time()
}

fn objectid_random(id: ObjectId) -> Vec<u8> {
    id.random().into()
}

fn objectid_counter(id: ObjectId) -> i32 {
    id.counter()
}

fn objectid_min(at: UnixMicros) -> ObjectId {
    ObjectId::min_at(at)
}

fn objectid_max(at: UnixMicros) -> ObjectId {
    ObjectId::max_at(at)
}

fn objectid_cmp(a: ObjectId, b: ObjectId) -> i32 {
    a.cmp(&b) as i32
}

fn objectid_eq(a: ObjectId, b: ObjectId) -> bool {
    a == b
}

fn objectid_ne(a: ObjectId, b: ObjectId) -> bool {
    a != b
}

fn objectid_lt(a: ObjectId, b: ObjectId) -> bool {
    a < b
}

fn objectid_le(a: ObjectId, b: ObjectId) -> bool {
    a <= b
}

fn objectid_gt(a: ObjectId, b: ObjectId) -> bool {
    a > b
}

fn objectid_ge(a: ObjectId, b: ObjectId) -> bool {
    a >= b
}

fn objectid_smaller(a: ObjectId, b: ObjectId) -> ObjectId {
    a.min(b)
}

fn objectid_larger(a: ObjectId, b: ObjectId) -> ObjectId {
    a.max(b)
}

fn objectid_sortsupport(support: SortSupport) {
    pg::support_objectid_sort(support);
}

fn objectid_hash(id: ObjectId) -> i32 {
    pg::hash(id)
}

fn objectid_hash_extended(id: ObjectId, seed: i64) -> i64 {
    pg::hash_extended(id, seed)
}

export!(
    objectid_in,
    objectid_out,
    objectid_recv,
    objectid_send,
    objectid_from_bytea,
    objectid_from_json,
    objectid_nextval,
    objectid_timestamp,
    objectid_random,
    objectid_counter,
    objectid_min,
    objectid_max,
    objectid_cmp,
    objectid_eq,
    objectid_ne,
    objectid_lt,
    objectid_le,
    objectid_gt,
    objectid_ge,
    objectid_smaller,
    objectid_larger,
    objectid_sortsupport,
    objectid_hash,
    objectid_hash_extended
);
