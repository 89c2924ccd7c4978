//! Text forms and masking.

use pgrx::pg_extern;

use crate::ids::{Mask, ObjectId, TypeId, UnixMicros, Uuid, text};
use crate::pg::{self, OrReport, Text};

#[pg_extern(sql = false)]
fn ulid_encode(id: Uuid) -> String {
    text::ulid_encode(id)
}

#[pg_extern(sql = false)]
fn ulid_decode(ulid: Text<'_>) -> Uuid {
    text::ulid_decode(ulid).or_report()
}

#[pg_extern(sql = false)]
fn ulid_timestamp(ulid: Text<'_>) -> UnixMicros {
    text::ulid_time(ulid).or_report()
}

#[pg_extern(sql = false)]
fn typeid_encode(prefix: Text<'_>, id: Uuid) -> String {
    TypeId::new(prefix, id).or_report().encode()
}

#[pg_extern(sql = false)]
fn typeid_decode(typeid: Text<'_>) -> Uuid {
    TypeId::parse(typeid).or_report().id
}

#[pg_extern(sql = false)]
fn typeid_decode_as(typeid: Text<'_>, prefix: Text<'_>) -> Uuid {
    TypeId::parse(typeid).or_report().id_of_type(prefix).or_report()
}

#[pg_extern(sql = false)]
fn typeid_prefix(typeid: Text<'_>) -> &'_ str {
    TypeId::parse(typeid).or_report().prefix
}

#[pg_extern(sql = false)]
fn base62_encode(id: i64) -> String {
    text::base62_encode(id)
}

#[pg_extern(sql = false)]
fn base62_decode(digits: Text<'_>) -> i64 {
    text::base62_decode(digits).or_report()
}

#[pg_extern(sql = false)]
fn id_mask_bigint(id: i64, key: &[u8], context: Text<'_>) -> String {
    mask(key, context).hide(&id.to_be_bytes())
}

#[pg_extern(sql = false)]
fn id_mask_uuid(id: Uuid, key: &[u8], context: Text<'_>) -> String {
    mask(key, context).hide(&id.to_bytes())
}

#[pg_extern(sql = false)]
fn id_mask_objectid(id: ObjectId, key: &[u8], context: Text<'_>) -> String {
    mask(key, context).hide(&id.to_bytes())
}

#[pg_extern(sql = false)]
fn id_unmask_bigint(token: Text<'_>, key: &[u8], context: Text<'_>) -> Option<i64> {
    mask(key, context).reveal(token).map(i64::from_be_bytes)
}

#[pg_extern(sql = false)]
fn id_unmask_uuid(token: Text<'_>, key: &[u8], context: Text<'_>) -> Option<Uuid> {
    mask(key, context).reveal(token).map(Uuid::from_bytes)
}

#[pg_extern(sql = false)]
fn id_unmask_objectid(token: Text<'_>, key: &[u8], context: Text<'_>) -> Option<ObjectId> {
    mask(key, context).reveal(token).map(ObjectId::from_bytes)
}

fn mask<'a>(key: &[u8], context: Text<'a>) -> Mask<'a> {
    Mask::new(key, pg::utf8(context)).or_report()
}
