//! Text forms and masking.

use ids::text::{Mask, TypeId, base62, ulid};
use ids::{ObjectId, UnixMicros, Uuid};

use crate::pg::{self, OrReport, Text, export};

fn ulid_encode(id: Uuid) -> String {
    ulid::encode(id)
}

fn ulid_decode(ulid: Text<'_>) -> Uuid {
    ulid::decode(ulid).or_report()
}

fn ulid_timestamp(ulid: Text<'_>) -> UnixMicros {
    ulid::time(ulid).or_report()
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

fn base62_encode(id: i64) -> String {
    base62::encode(id)
}

fn base62_decode(digits: Text<'_>) -> i64 {
    base62::decode(digits).or_report()
}

fn id_mask_bigint(id: i64, key: &[u8], context: Text<'_>) -> String {
    mask(key, context).hide(&id.to_be_bytes())
}

fn id_mask_uuid(id: Uuid, key: &[u8], context: Text<'_>) -> String {
    mask(key, context).hide(&id.to_bytes())
}

fn id_mask_objectid(id: ObjectId, key: &[u8], context: Text<'_>) -> String {
    mask(key, context).hide(&id.to_bytes())
}

fn id_unmask_bigint(token: Text<'_>, key: &[u8], context: Text<'_>) -> Option<i64> {
    mask(key, context).reveal(token).map(i64::from_be_bytes)
}

fn id_unmask_uuid(token: Text<'_>, key: &[u8], context: Text<'_>) -> Option<Uuid> {
    mask(key, context).reveal(token).map(Uuid::from_bytes)
}

fn id_unmask_objectid(token: Text<'_>, key: &[u8], context: Text<'_>) -> Option<ObjectId> {
    mask(key, context).reveal(token).map(ObjectId::from_bytes)
}

fn mask<'a>(key: &[u8], context: Text<'a>) -> Mask<'a> {
    Mask::new(key, pg::utf8(context)).or_report()
}

export!(
    ulid_encode,
    ulid_decode,
    ulid_timestamp,
    typeid_encode,
    typeid_decode,
    typeid_decode_as,
    typeid_prefix,
    base62_encode,
    base62_decode,
    id_mask_bigint,
    id_mask_uuid,
    id_mask_objectid,
    id_unmask_bigint,
    id_unmask_uuid,
    id_unmask_objectid
);
