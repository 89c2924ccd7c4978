//! Short keys, which let a sort compare most values as single words.

use crate::ObjectId;
use crate::kinds::objectid::COUNTER_VALUES;
use crate::text::TypeId;

/// Shortens ObjectIds to 64 bits for one sort, so that a lower key means a lower ObjectId.
///
/// The leading 64 bits would tie for all that one process made in a second. So the first random
/// value seen in each of 64 ranges is remembered, and its IDs spend those bits on the counter.
pub struct ObjectIdKeys([Option<u64>; 64]);

impl ObjectIdKeys {
    /// For a sort that has seen no ID.
    pub const NEW: Self = Self([None; 64]);

    /// The key of `id`: seconds, range, side of the remembered value, and 24 more bits.
    pub fn key(&mut self, id: ObjectId) -> u64 {
        let (range, random) = (id.tail >> 58, id.tail >> 24);
        let side = random.cmp(self.0[range as usize].get_or_insert(random));
        let rest = if side.is_eq() { id.tail } else { id.tail >> 34 } % u64::from(COUNTER_VALUES);
        u64::from(id.seconds) << 32 | range << 26 | ((side as i8 + 1) as u64) << 24 | rest
    }
}

/// Shortens TypeIDs to 64 bits for one sort, so that a lower key means a lower TypeID.
///
/// A column mostly has one prefix. So the first one seen is remembered, and takes no room.
#[derive(Default)]
pub struct TypeIdKeys(Option<String>);

impl TypeIdKeys {
    /// The key of `id`: the side of the remembered prefix, and 62 bits of its own prefix or UUID.
    pub fn key(&mut self, TypeId { prefix, id }: TypeId) -> u64 {
        let side = prefix.cmp(self.0.get_or_insert_with(|| prefix.into()));
        let bytes = if side.is_eq() { id.0.as_bytes() } else { prefix.as_bytes() };
        let first = std::array::from_fn(|i| bytes.get(i).copied().unwrap_or(0));
        ((side as i8 + 1) as u64) << 62 | u64::from_be_bytes(first) >> 2
    }
}
