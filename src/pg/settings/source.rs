//! Where a setting got its value.

use std::ffi::{CStr, c_char};

use pgrx::pg_sys;
use pgrx::pg_sys::GucSource::PGC_S_DEFAULT;

/// Where a setting or its placeholder got its value, and the value that RESET returns to.
#[derive(Clone, Copy)]
pub struct Sources {
    pub current: pg_sys::GucSource::Type,
    pub reset: pg_sys::GucSource::Type,
    /// Whether the value comes from an ordinary role's SET.
    pub is_ordinary_set: bool,
}

pub fn sources(name: &CStr) -> Sources {
    // SAFETY: the record, if there is one, is read before anything can replace it.
    match unsafe { find(name).as_ref() } {
        Some(record) => Sources {
            current: record.source,
            reset: record.reset_source,
            is_ordinary_set: record.source == pg_sys::GucSource::PGC_S_SESSION
                && record.scontext == pg_sys::GucContext::PGC_USERSET,
        },
        None => Sources { current: PGC_S_DEFAULT, reset: PGC_S_DEFAULT, is_ordinary_set: false },
    }
}

/// A source in the words of `pg_settings.source`.
///
/// # Safety
/// `source` must be one of the server's.
pub unsafe fn name_of(source: pg_sys::GucSource::Type) -> String {
    let names = (&raw const pg_sys::GucSource_Names).cast::<*const c_char>();
    // SAFETY: the server has a static name for every source.
    unsafe { CStr::from_ptr(*names.add(source as usize)) }.to_string_lossy().into()
}

#[cfg(any(feature = "pg14", feature = "pg15"))]
fn find(name: &CStr) -> *const pg_sys::config_generic {
    // SAFETY: the server keeps this many valid records, each with a name.
    unsafe {
        let count = pg_sys::GetNumConfigOptions() as usize;
        let records = std::slice::from_raw_parts(pg_sys::get_guc_variables(), count);
        let matches = |record: &*mut pg_sys::config_generic| {
            CStr::from_ptr((**record).name).to_bytes().eq_ignore_ascii_case(name.to_bytes())
        };
        records.iter().copied().find(matches).unwrap_or_default()
    }
}

#[cfg(not(any(feature = "pg14", feature = "pg15")))]
fn find(name: &CStr) -> *const pg_sys::config_generic {
    // SAFETY: a lookup that neither creates a placeholder nor reports an error.
    unsafe { pg_sys::find_option(name.as_ptr(), false, true, 0) }
}
