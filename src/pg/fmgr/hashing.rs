//! How an `objectid` is hashed. Indexes and partitions depend on it, so it never changes.

use std::ffi::c_int;

use ids::ObjectId;

// Neither can raise an error, so they need no guard.
unsafe extern "C-unwind" {
    fn hash_bytes(key: *const u8, length: c_int) -> u32;
    fn hash_bytes_extended(key: *const u8, length: c_int, seed: u64) -> u64;
}

/// The server's hash of the 12 bytes.
pub fn hash(id: ObjectId) -> i32 {
    let bytes = id.to_bytes();
    // SAFETY: the length is that of the array.
    unsafe { hash_bytes(bytes.as_ptr(), bytes.len() as _) as i32 }
}

/// The same, with a seed.
pub fn hash_extended(id: ObjectId, seed: i64) -> i64 {
    let bytes = id.to_bytes();
    // SAFETY: the length is that of the array.
    unsafe { hash_bytes_extended(bytes.as_ptr(), bytes.len() as _, seed as u64) as i64 }
}
