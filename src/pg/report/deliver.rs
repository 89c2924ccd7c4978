//! Handing errors and warnings to the server.

use std::ffi::CString;

use ids::{Error, Result};
use pgrx::pg_sys::panic::ErrorReport;
use pgrx::{PgLogLevel, pg_sys};

use super::messages::{Words, describe};
use crate::pg::fmgr::call::Call;

/// The ways in which a refusal reaches the user.
pub trait OrReport<T> {
    /// The value, or else an error that ends the statement.
    fn or_report(self) -> T;
    /// For input functions: `None` after a soft error, if the caller takes those.
    fn or_report_softly(self, call: Call) -> Option<T>;
    /// For a setting's check hook: `None` after leaving the reason with the server.
    fn or_report_to_check_hook(self) -> Option<T>;
}

impl<T> OrReport<T> for Result<T> {
    #[inline]
    fn or_report(self) -> T {
        self.unwrap_or_else(|error| raise(error))
    }

    fn or_report_softly(self, call: Call) -> Option<T> {
        self.map_err(|error| describe(error).save_or_raise(call)).ok()
    }

    fn or_report_to_check_hook(self) -> Option<T> {
        let leave = |words: Words| {
            // SAFETY: the server reads these when the hook returns, and frees them with the
            // memory context.
            unsafe {
                pg_sys::GUC_check_errdetail_string = pg_sys::pstrdup(c(words.detail).as_ptr());
                pg_sys::GUC_check_errhint_string = pg_sys::pstrdup(c(words.hint).as_ptr());
            }
        };
        self.map_err(describe).map_err(leave).ok()
    }
}

/// Ends the statement with this error.
#[cold]
#[inline(never)]
pub fn raise(error: Error) -> ! {
    describe(error).report(PgLogLevel::ERROR);
    unreachable!("an error does not return")
}

/// Errors travel as panics, and with `RUST_BACKTRACE` set pgrx would send the client their traces.
/// A real panic carries a text, and its place goes to the server's log.
pub fn keep_backtraces_out() {
    std::panic::set_hook(Box::new(|panic| {
        if let (Some(text), Some(place)) = (panic.payload_as_str(), panic.location()) {
            eprintln!("idmint panicked at {place}: {text}");
        }
    }));
}

fn c(text: impl Into<Vec<u8>>) -> CString {
    CString::new(text).expect("messages are printable")
}

impl Words {
    pub fn warn(self) {
        self.report(PgLogLevel::WARNING);
    }

    pub fn notify(self) {
        self.report(PgLogLevel::NOTICE);
    }

    fn report(self, level: PgLogLevel) {
        let report = ErrorReport::new(self.code, self.message, "idmint");
        report.set_detail(self.detail).set_hint(self.hint).report(level);
    }

    #[cfg(any(feature = "pg14", feature = "pg15"))]
    fn save_or_raise(self, _: Call) {
        self.report(PgLogLevel::ERROR);
    }

    #[cfg(not(any(feature = "pg14", feature = "pg15")))]
    fn save_or_raise(self, call: Call) {
        use std::ffi::{c_char, c_int};
        use std::ptr::null;

        unsafe extern "C-unwind" {
            fn errcode(code: c_int) -> c_int;
            fn errmsg(format: *const c_char, ...) -> c_int;
            fn errdetail(format: *const c_char, ...) -> c_int;
            fn errhint(format: *const c_char, ...) -> c_int;
        }
        let [message, detail, hint] = [c(self.message), c(self.detail), c(self.hint)];
        // SAFETY: this is the server's errsave macro, which raises the error if the context takes
        // no soft ones. The closure owns nothing, so it may be left by a long jump.
        unsafe {
            let context = call.context();
            if pg_sys::errsave_start(context, null()) {
                pg_sys::ffi::pg_guard_ffi_boundary(|| {
                    errcode(self.code as _);
                    errmsg(c"%s".as_ptr(), message.as_ptr());
                    errdetail(c"%s".as_ptr(), detail.as_ptr());
                    errhint(c"%s".as_ptr(), hint.as_ptr());
                });
                pg_sys::errsave_finish(context, c"deliver.rs".as_ptr(), 0, c"idmint".as_ptr());
            }
        }
    }
}
