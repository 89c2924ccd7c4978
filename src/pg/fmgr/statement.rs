//! Keeping a value for the rest of one statement.

use std::ffi::c_void;

use pgrx::pg_sys;

use crate::pg::local::Local;

/// A place for one value, which the end of the statement that put it there empties.
///
/// A call's own cache would not do: in PL/pgSQL, that lasts until the transaction ends.
pub struct PerStatement<T>(Local<Option<Box<T>>>);

impl<T: Send> PerStatement<T> {
    pub const fn new() -> Self {
        Self(Local::new(None))
    }

    /// Runs `work` on the kept value if that `fits`, and else on a new one.
    #[inline(always)]
    pub fn with<R>(
        &'static self,
        fits: impl FnOnce(&T) -> bool,
        make: impl FnOnce() -> T,
        work: impl FnOnce(&mut T) -> R,
    ) -> R {
        let Some(mut kept) = self.0.take() else {
            let mut value = make();
            let result = work(&mut value);
            self.keep(value);
            return result;
        };
        let result = if fits(&kept) { work(&mut kept) } else { work(&mut make()) };
        self.0.set(Some(kept));
        result
    }

    /// The planner and parallel workers have no portal, and that of a held cursor outlives its
    /// query. They keep nothing.
    #[cold]
    fn keep(&'static self, value: T) {
        unsafe extern "C-unwind" fn empty<T>(place: *mut c_void) {
            // SAFETY: this is the static that was given below.
            unsafe { &*place.cast::<PerStatement<T>>() }.0.take();
        }
        // SAFETY: the portal is running. The callback lies in the memory whose end it hears of.
        unsafe {
            let Some(portal) = pg_sys::ActivePortal.as_ref() else { return };
            if portal.cursorOptions & pg_sys::CURSOR_OPT_HOLD as i32 != 0 {
                return;
            }
            let size = size_of::<pg_sys::MemoryContextCallback>();
            let callback: *mut pg_sys::MemoryContextCallback =
                pg_sys::MemoryContextAllocZero(portal.portalContext, size).cast();
            (*callback).func = Some(empty::<T>);
            (*callback).arg = std::ptr::from_ref(self).cast_mut().cast();
            pg_sys::MemoryContextRegisterResetCallback(portal.portalContext, callback);
        }
        self.0.set(Some(Box::new(value)));
    }
}
