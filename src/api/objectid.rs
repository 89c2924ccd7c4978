//! The `objectid` type.

use std::ffi::{CStr, CString};

use pgrx::{Internal, pg_extern};

use crate::ids::{Error, ObjectId, UnixMicros};
use crate::pg::{self, Call, Message, OrReport, Text};

#[pg_extern(sql = false)]
fn objectid_in(input: &CStr, call: Call) -> Option<ObjectId> {
    ObjectId::parse(input.to_bytes()).or_report_softly(call)
}

#[pg_extern(sql = false)]
fn objectid_out(id: ObjectId) -> CString {
    CString::new(id.to_string()).expect("hex digits have no zero byte")
}

#[pg_extern(sql = false)]
fn objectid_recv(mut message: Message) -> ObjectId {
    objectid_from_bytea(message.read(Some(12)))
}

#[pg_extern(sql = false)]
fn objectid_send(id: ObjectId) -> Vec<u8> {
    id.to_bytes().into()
}

#[pg_extern(sql = false)]
fn objectid_from_bytea(bytes: &[u8]) -> ObjectId {
    ObjectId::from_bytes(Error::exactly("an objectid", bytes).or_report())
}

#[pg_extern(sql = false)]
fn objectid_from_json(json: Text<'_>) -> ObjectId {
    ObjectId::parse_json(json).or_report()
}

#[pg_extern(sql = false)]
fn objectid_nextval() -> ObjectId {
    pg::next_objectid()
}

#[pg_extern(sql = false)]
fn objectid_timestamp(id: ObjectId) -> UnixMicros {
    id.time()
}

#[pg_extern(sql = false)]
fn objectid_random(id: ObjectId) -> Vec<u8> {
    id.random().into()
}

#[pg_extern(sql = false)]
fn objectid_counter(id: ObjectId) -> i32 {
    id.counter()
}

#[pg_extern(sql = false)]
fn objectid_min(at: UnixMicros) -> ObjectId {
    ObjectId::min_at(at)
}

#[pg_extern(sql = false)]
fn objectid_max(at: UnixMicros) -> ObjectId {
    ObjectId::max_at(at)
}

#[pg_extern(sql = false)]
fn objectid_cmp(a: ObjectId, b: ObjectId) -> i32 {
    a.cmp(&b) as i32
}

#[pg_extern(sql = false)]
fn objectid_eq(a: ObjectId, b: ObjectId) -> bool {
    a == b
}

#[pg_extern(sql = false)]
fn objectid_ne(a: ObjectId, b: ObjectId) -> bool {
    a != b
}

#[pg_extern(sql = false)]
fn objectid_lt(a: ObjectId, b: ObjectId) -> bool {
    a < b
}

#[pg_extern(sql = false)]
fn objectid_le(a: ObjectId, b: ObjectId) -> bool {
    a <= b
}

#[pg_extern(sql = false)]
fn objectid_gt(a: ObjectId, b: ObjectId) -> bool {
    a > b
}

#[pg_extern(sql = false)]
fn objectid_ge(a: ObjectId, b: ObjectId) -> bool {
    a >= b
}

#[pg_extern(sql = false)]
fn objectid_smaller(a: ObjectId, b: ObjectId) -> ObjectId {
    a.min(b)
}

#[pg_extern(sql = false)]
fn objectid_larger(a: ObjectId, b: ObjectId) -> ObjectId {
    a.max(b)
}

#[pg_extern(sql = false)]
fn objectid_sortsupport(support: Internal) {
    pg::support_sort(support);
}

#[pg_extern(sql = false)]
fn objectid_hash(id: ObjectId) -> i32 {
    pg::hash(id)
}

#[pg_extern(sql = false)]
fn objectid_hash_extended(id: ObjectId, seed: i64) -> i64 {
    pg::hash_extended(id, seed)
}
