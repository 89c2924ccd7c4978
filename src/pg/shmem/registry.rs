//! From PostgreSQL 17 on, the server keeps named segments for libraries that load late.

use pgrx::pg_sys;

use super::Segment;

pub fn reserve_if_preloading() {}

pub(super) fn find_or_create<T: Segment>() -> *const T {
    unsafe extern "C-unwind" fn initialise<T: Segment>(memory: *mut std::ffi::c_void) {
        // SAFETY: the server passes a new, page-aligned segment of the size asked for.
        unsafe { memory.cast::<T>().write(T::default()) }
    }
    let (name, size) = (T::NAME.as_ptr(), size_of::<T>());
    // SAFETY: the server runs `initialise` once, under a lock, before anyone gets the pointer.
    unsafe { pg_sys::GetNamedDSMSegment(name, size, Some(initialise::<T>), &mut false) }.cast()
}
