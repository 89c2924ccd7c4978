//! How `objectid` and `typeid` are sorted, below the level of SQL functions.

use std::ffi::c_int;

use ids::{ObjectId, ObjectIdKeys, TypeIdKeys};
use pgrx::{PgMemoryContexts, direct_function_call, pg_guard, pg_sys};

use super::datum::{Argument, Internal};

/// What a sort asks a type to fill in.
pub type SortSupport<'call> = Internal<'call, pg_sys::SortSupportData>;

#[cfg(not(feature = "pg14"))]
unsafe extern "C-unwind" {
    /// The server sorts with inlined code when it finds this very function as the comparator.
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

/// Gives a sort direct comparisons, and short keys if it can use them.
pub fn support_objectid_sort(Internal(support): SortSupport) {
    support.comparator = Some(compare_objectids);
    if support.abbreviate {
        shorten(support, ObjectIdKeys::NEW, objectid_key);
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

unsafe extern "C-unwind" fn compare_objectids(
    a: pg_sys::Datum,
    b: pg_sys::Datum,
    _: pg_sys::SortSupport,
) -> c_int {
    // SAFETY: the server passes two values of the type being sorted.
    unsafe { ObjectId::from_datum(a).cmp(&ObjectId::from_datum(b)) as c_int }
}

unsafe extern "C-unwind" fn objectid_key(
    id: pg_sys::Datum,
    support: pg_sys::SortSupport,
) -> pg_sys::Datum {
    // SAFETY: the server passes a value of the type, and the struct that was filled above.
    unsafe { (*(*support).ssup_extra.cast::<ObjectIdKeys>()).key(Argument::from_datum(id)).into() }
}

/// A key costs less than one full comparison, so even many ties are no reason to stop.
extern "C-unwind" fn never_give_up(_: c_int, _: pg_sys::SortSupport) -> bool {
    false
}
