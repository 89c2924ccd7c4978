//! Tokens that stand for an ID.

use ids::text::{Context, Mask};
use ids::{ObjectId, Uuid, UuidMask};

use crate::pg::{self, OrReport, PerStatement, Text, export};

fn id_mask_bigint(id: i64, key: &[u8], context: Text<'_>) -> String {
    hide(id.to_be_bytes(), key, context)
}

fn id_mask_uuid(id: Uuid, key: &[u8], context: Text<'_>) -> String {
    hide(id.to_bytes(), key, context)
}

fn id_mask_objectid(id: ObjectId, key: &[u8], context: Text<'_>) -> String {
    hide(id.to_bytes(), key, context)
}

fn id_unmask_bigint(token: Text<'_>, key: &[u8], context: Text<'_>) -> Option<i64> {
    reveal(token, key, context).map(i64::from_be_bytes)
}

fn id_unmask_uuid(token: Text<'_>, key: &[u8], context: Text<'_>) -> Option<Uuid> {
    reveal(token, key, context).map(Uuid::from_bytes)
}

fn id_unmask_objectid(token: Text<'_>, key: &[u8], context: Text<'_>) -> Option<ObjectId> {
    reveal(token, key, context).map(ObjectId::from_bytes)
}

fn uuidv7_mask(id: Uuid, key: &[u8]) -> Uuid {
    UuidMask::new(key).and_then(|mask| mask.hide(id)).or_report()
}

fn uuidv7_unmask(masked: Uuid, key: &[u8]) -> Option<Uuid> {
    UuidMask::new(key).or_report().reveal(masked)
}

fn hide<const N: usize>(id: [u8; N], key: &[u8], context: Text<'_>) -> String {
    let context = Context::new(pg::utf8(context)).or_report();
    with_mask(key, |mask| mask.hide(id, context))
}

fn reveal<const N: usize>(token: Text<'_>, key: &[u8], context: Text<'_>) -> Option<[u8; N]> {
    let context = Context::new(pg::utf8(context)).or_report();
    with_mask(key, |mask| mask.reveal(token, context))
}

fn with_mask<T>(key: &[u8], work: impl FnOnce(&mut Mask) -> T) -> T {
    static MASK: PerStatement<Mask> = PerStatement::new();
    MASK.with(|mask| mask.has_key(key), || Mask::new(key).or_report(), work)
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
