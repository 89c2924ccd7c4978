//! The `typeid` type, and TypeIDs as text.

use std::ffi::CStr;

use ids::text::TypeId;
use ids::{Comparison, UnixMicros, Uuid};

use crate::pg::{self, Call, Message, OrReport, Printed, SortSupport, Text, export};

fn typeid_in<'a>(input: &'a CStr, call: Call) -> Option<TypeId<'a>> {
    TypeId::parse(input.to_bytes()).or_report_softly(call)
}

fn typeid_out(id: TypeId) -> Printed<String> {
    Printed(id.encode())
}

/// The binary form is the text form, so that what a client sends is checked the same way.
fn typeid_recv(mut message: Message) -> Vec<u8> {
    TypeId::parse(message.read(None)).or_report().to_stored()
}

fn typeid_send(id: TypeId) -> String {
    id.encode()
}

fn typeid_smaller<'a>(a: TypeId<'a>, b: TypeId<'a>) -> TypeId<'a> {
    a.min(b)
}

fn typeid_larger<'a>(a: TypeId<'a>, b: TypeId<'a>) -> TypeId<'a> {
    a.max(b)
}

fn typeid_sortsupport(support: SortSupport) {
    pg::support_typeid_sort(support);
}

fn typeid_generate(prefix: Text<'_>) -> TypeId<'_> {
    TypeId::new(prefix, pg::next_uuid_v7()).or_report()
}

fn typeid_type(id: TypeId<'_>) -> &str {
    id.prefix
}

fn typeid_to_uuid(id: TypeId) -> Uuid {
    id.id
}

fn typeid_timestamp(id: TypeId) -> Option<UnixMicros> {
    id.id.v7_time()
}

/// No key has a prefix that is not valid, so that is no error here.
fn typeid_bound<'a>(at: UnixMicros, comparison: Text, prefix: Text<'a>) -> Option<TypeId<'a>> {
    TypeId::new(prefix, Uuid::v7_bound(at, Comparison::of_operator(comparison)?)?).ok()
}

fn typeid_encode(prefix: Text<'_>, id: Uuid) -> String {
    TypeId::new(prefix, id).or_report().encode()
}

fn typeid_decode(typeid: Text<'_>) -> Uuid {
    TypeId::parse(typeid).or_report().id
}

fn typeid_decode_as(typeid: Text<'_>, prefix: Text<'_>) -> Uuid {
    TypeId::parse(typeid).or_report().id_of_type(prefix).or_report()
}

fn typeid_prefix(typeid: Text<'_>) -> &'_ str {
    TypeId::parse(typeid).or_report().prefix
}

export!(
    typeid_in,
    typeid_out,
    typeid_recv,
    typeid_send,
    typeid_smaller,
    typeid_larger,
    typeid_sortsupport,
    typeid_generate,
    typeid_type,
    typeid_to_uuid,
    typeid_timestamp,
    typeid_bound,
    typeid_encode,
    typeid_decode,
    typeid_decode_as,
    typeid_prefix
);
