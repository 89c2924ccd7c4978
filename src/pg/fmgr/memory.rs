//! Putting results into the server's memory.

use std::ffi::{c_int, c_void};

use pgrx::pg_sys::{self, Datum};

/// A copy of `bytes` in the current memory context.
#[inline]
pub fn allocate<const N: usize>(bytes: [u8; N]) -> Datum {
    let memory = reserve(N);
    // SAFETY: there is room for them.
    unsafe { memory.cast::<[u8; N]>().write(bytes) };
    memory.into()
}

/// The same behind a header, as `text` and `bytea` have one.
#[inline]
pub fn varlena(bytes: &[u8]) -> Datum {
    let size = pg_sys::VARHDRSZ + bytes.len();
    let memory = reserve(size);
    // SAFETY: there is room for both, and the server gives none for a size that no header holds.
    unsafe {
        pgrx::set_varsize_4b(memory.cast(), size as _);
        memory.add(pg_sys::VARHDRSZ).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
    }
    memory.into()
}

#[inline]
fn reserve(size: usize) -> *mut u8 {
    unsafe extern "C" {
        fn palloc_extended(size: usize, flags: c_int) -> *mut c_void;
    }
    const SMALL: usize = 8192;
    // SAFETY: with this flag and a small size the server raises no error, so pgrx's costly guard
    // is not needed. After a failure, the guarded call is the one that reports it.
    unsafe {
        let quick = (size <= SMALL).then(|| palloc_extended(size, pg_sys::MCXT_ALLOC_NO_OOM as _));
        quick.filter(|memory| !memory.is_null()).unwrap_or_else(|| pg_sys::palloc(size)).cast()
    }
}

/// Up to `limit` bytes of a value of variable length. The rest is neither fetched nor unpacked.
///
/// # Safety
/// `datum` must be such a value, and valid for `'a`.
#[inline(always)]
pub unsafe fn start_of<'a>(datum: Datum, limit: usize) -> &'a [u8] {
    let mut value = datum.cast_mut_ptr();
    // SAFETY: our caller's promise. The server's slice lasts as long as the call.
    unsafe {
        if pgrx::varatt_is_1b_e(value) || pgrx::varatt_is_4b_c(value) {
            value = pg_sys::pg_detoast_datum_slice(value, 0, limit as _);
        }
        let bytes = pgrx::varlena_to_byte_slice(value);
        &bytes[..bytes.len().min(limit)]
    }
}
