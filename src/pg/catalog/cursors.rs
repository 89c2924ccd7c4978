//! The session's open cursors.

use std::ffi::CStr;

use ids::Error;
use pgrx::pg_sys;

use crate::pg::report::raise;

/// The query of the cursor that has this `name`, as `pg_cursors` shows it.
pub fn cursor_query(name: &CStr) -> Option<Vec<u8>> {
    // SAFETY: a portal and its text stay until it is closed, and the text is copied before that.
    unsafe {
        let query = pg_sys::GetPortalByName(name.as_ptr()).as_ref()?.sourceText;
        (!query.is_null()).then(|| copied(CStr::from_ptr(query)))
    }
}

/// A copy of a text, which may be larger than the memory that is left.
pub(super) fn copied(text: &CStr) -> Vec<u8> {
    let mut copy = Vec::new();
    copy.try_reserve_exact(text.count_bytes()).unwrap_or_else(|_| raise(Error::NoMemory));
    copy.extend_from_slice(text.to_bytes());
    copy
}
