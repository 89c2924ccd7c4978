//! From PostgreSQL 17 on, the server keeps named segments for libraries that load late.

use std::ffi::c_void;

use pgrx::pg_sys;

use super::segment::Segment;

pub fn reserve_if_preloading() {}

pub fn find_or_create<T: Segment>() -> &'static T {
    unsafe extern "C-unwind" fn initialise<T: Segment>(
        memory: *mut c_void,
        #[cfg(feature = "pg19")] _: *mut c_void,
    ) {
        // SAFETY: the server passes a new, page-aligned segment of the size asked for.
        unsafe { memory.cast::<T>().write(T::default()) }
    }
    // SAFETY: the server runs `initialise` once, under a lock, before anyone gets the pointer. The
    // segment holds only atomics, and stays mapped until exit.
    unsafe {
        &*pg_sys::GetNamedDSMSegment(
            T::NAME.as_ptr(),
            size_of::<T>(),
            Some(initialise::<T>),
            &mut false,
            #[cfg(feature = "pg19")]
            std::ptr::null_mut(),
        )
        .cast()
    }
}
