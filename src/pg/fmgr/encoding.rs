//! Text between UTF-8 and the database's encoding.

use std::ffi::{CStr, c_char, c_int};

use pgrx::pg_sys;

/// The same text in UTF-8, whatever the database's encoding.
pub fn utf8(text: &[u8]) -> &[u8] {
    converted(text, pg_sys::pg_server_to_any)
}

/// The same UTF-8 text in the database's encoding.
#[inline]
pub(super) fn from_utf8(text: &str) -> &[u8] {
    converted(text.as_bytes(), pg_sys::pg_any_to_server)
}

/// `text` after a conversion between UTF-8 and the database's encoding.
#[inline]
fn converted(text: &[u8], convert: unsafe fn(*const c_char, c_int, c_int) -> *mut c_char) -> &[u8] {
    if text.is_ascii() {
        return text;
    }
    // SAFETY: the server returns `text` itself, or a C string that lasts as long as the call.
    unsafe {
        let start = text.as_ptr().cast();
        let converted = convert(start, text.len() as _, pg_sys::pg_enc::PG_UTF8 as _);
        if converted.cast_const() == start { text } else { CStr::from_ptr(converted).to_bytes() }
    }
}
