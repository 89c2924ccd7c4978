//! Noting which functions the server inlines or runs.

use pgrx::pg_sys::{self, Oid};

use crate::pg::fmgr::call::guarded;
use crate::pg::local::Local;

static NEXT: Local<pg_sys::needs_fmgr_hook_type> = Local::new(None);
static NOTED: Local<Option<Vec<Oid>>> = Local::new(None);

pub fn hook_in() {
    // SAFETY: this is how a library that is being loaded chains a hook.
    NEXT.set(unsafe { (&raw mut pg_sys::needs_fmgr_hook).replace(Some(function_used)) });
}

/// The result of some `work`, and the functions that it used, other than the server's own.
pub fn noting_calls<T>(work: impl FnOnce() -> T) -> (T, Vec<Oid>) {
    struct Outer(Option<Vec<Oid>>);
    impl Drop for Outer {
        fn drop(&mut self) {
            NOTED.set(self.0.take());
        }
    }
    let _outer = Outer(NOTED.replace(Some(Vec::new())));
    (work(), NOTED.take().unwrap_or_default())
}

unsafe extern "C-unwind" fn function_used(function: Oid) -> bool {
    if let Some(mut noted) = NOTED.take() {
        if function.to_u32() >= pg_sys::FirstNormalObjectId && !noted.contains(&function) {
            noted.push(function);
        }
        NOTED.set(Some(noted));
    }
    // SAFETY: the server calls this, and the next hook takes the same argument.
    unsafe {
        NEXT.get()
            .is_some_and(|next| guarded(|| pg_sys::ffi::pg_guard_ffi_boundary(|| next(function))))
    }
}
