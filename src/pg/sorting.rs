//! How `objectid` and `typeid` are sorted and hashed, below the level of SQL functions.

use std::ffi::c_int;

use ids::text::TypeIdKeys;
use ids::{ObjectId, SortKeys};
use pgrx::{PgMemoryContexts, direct_function_call, pg_guard, pg_sys};

use super::datum::{Argument, Internal};

/// What a sort asks a type to fill in.
pub type SortSupport<'call> = Internal<'call, pg_sys::SortSupportData>;

// None of these can raise an error, so they need no guard.
unsafe extern "C-unwind" {
    fn hash_bytes(key: *const u8, length: c_int) -> u32;
    fn hash_bytes_extended(key: *const u8, length: c_int, seed: u64) -> u64;
    /// The server sorts with inlined code when it finds this very function as the comparator.
    #[cfg(not(feature = "pg14"))]
    #[link_name = "ssup_datum_unsigned_cmp"]
    fn compare_keys(a: pg_sys::Datum, b: pg_sys::Datum, _: pg_sys::SortSupport) -> c_int;
}

#[cfg(feature = "pg14")]
extern "C-unwind" fn compare_keys(
    a: pg_sys::Datum,
    b: pg_sys::Datum,
    _: pg_sys::SortSupport,
) -> c_int {
    a.value().cmp(&b.value()) as c_int
}

/// The server's hash of the 12 bytes. Indexes and partitions depend on it, so it never changes.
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

/// Gives a sort direct comparisons, and short keys if it can use them.
pub fn support_objectid_sort(Internal(support): SortSupport) {
    support.comparator = Some(compare);
    if support.abbreviate {
        shorten(support, SortKeys::NEW, key);
    }
}

/// The same. The stored bytes compare as those of a `bytea` do, but its short keys would all tie.
pub fn support_typeid_sort(Internal(support): SortSupport) {
    let wants_keys = std::mem::take(&mut support.abbreviate);
    // SAFETY: the function takes this struct. Without short keys it sets only the comparator.
    unsafe {
        direct_function_call::<()>(pg_sys::bytea_sortsupport, &[Some((&raw mut *support).into())])
    };
    support.abbreviate = wants_keys;
    if wants_keys {
        shorten(support, TypeIdKeys::default(), typeid_key);
    }
}

/// Has the sort compare what `key` returns. That function finds `state` in `ssup_extra`.
fn shorten<State>(
    support: &mut pg_sys::SortSupportData,
    state: State,
    key: unsafe extern "C-unwind" fn(pg_sys::Datum, pg_sys::SortSupport) -> pg_sys::Datum,
) {
    support.ssup_extra =
        PgMemoryContexts::For(support.ssup_cxt).leak_and_drop_on_delete(state).cast();
    support.abbrev_full_comparator = support.comparator.replace(compare_keys);
    support.abbrev_converter = Some(key);
    support.abbrev_abort = Some(never_give_up);
}

#[pg_guard]
unsafe extern "C-unwind" fn typeid_key(
    id: pg_sys::Datum,
    support: pg_sys::SortSupport,
) -> pg_sys::Datum {
    // SAFETY: the server passes a value of the type, and the struct that was filled above.
    unsafe { (*(*support).ssup_extra.cast::<TypeIdKeys>()).key(Argument::from_datum(id)).into() }
}

unsafe fn read(datum: pg_sys::Datum) -> ObjectId {
    // SAFETY: the caller passes an objectid, which points to its 12 bytes.
    ObjectId::from_bytes(unsafe { *datum.cast_mut_ptr() })
}

unsafe extern "C-unwind" fn compare(
    a: pg_sys::Datum,
    b: pg_sys::Datum,
    _: pg_sys::SortSupport,
) -> c_int {
    // SAFETY: the server passes two values of the type being sorted.
    unsafe { read(a).cmp(&read(b)) as c_int }
}

unsafe extern "C-unwind" fn key(id: pg_sys::Datum, support: pg_sys::SortSupport) -> pg_sys::Datum {
    // SAFETY: the server passes a value of the type, and the struct that was filled above.
    unsafe { (*(*support).ssup_extra.cast::<SortKeys>()).key(read(id)).into() }
}

/// A key costs less than one full comparison, so even many ties are no reason to stop.
extern "C-unwind" fn never_give_up(_: c_int, _: pg_sys::SortSupport) -> bool {
    false
}
