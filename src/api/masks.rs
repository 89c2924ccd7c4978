//! Tokens that stand for an ID.

use ids::text::Mask;
use ids::{ObjectId, Uuid, UuidMask};

use crate::pg::{self, OrReport, Text, export};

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

fn uuidv7_mask(id: Uuid, key: &[u8]) -> Uuid {
    UuidMask::new(key).and_then(|mask| mask.hide(id)).or_report()
}

fn uuidv7_unmask(masked: Uuid, key: &[u8]) -> Option<Uuid> {
    UuidMask::new(key).or_report().reveal(masked)
}

fn mask<'a>(key: &[u8], context: Text<'a>) -> Mask<'a> {
    Mask::new(key, pg::utf8(context)).or_report()
}

export!(
    id_mask_bigint,
    id_mask_uuid,
    id_mask_objectid,
    id_unmask_bigint,
    id_unmask_uuid,
    id_unmask_objectid,
    uuidv7_mask,
    uuidv7_unmask
);
