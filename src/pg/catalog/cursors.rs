//! The session's open cursors.

use std::ffi::CStr;

use pgrx::pg_sys;

/// The query of the cursor that has this `name`, as `pg_cursors` shows it.
pub fn cursor_query(name: &CStr) -> Option<Vec<u8>> {
    // SAFETY: a portal and its text stay until it is closed, and the text is copied before that.
    unsafe {
        let query = pg_sys::GetPortalByName(name.as_ptr()).as_ref()?.sourceText;
        (!query.is_null()).then(|| CStr::from_ptr(query).to_bytes().into())
    }
}
