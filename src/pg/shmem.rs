//! Finding the shared counters, with or without preloading.

use std::ffi::CStr;

use ids::Shared;

use super::local::Local;
use super::random;

/// The number is the format of [`Shared`]. Changing it means that an upgrade needs a restart.
const NAME: &CStr = c"idmint 1";

const _: () = assert!(size_of::<Shared>() == 10_312, "the format of shared memory is fixed");

static SHARED: Local<Option<&'static Shared>> = Local::new(None);

pub use segment::reserve_if_preloading;

/// The state that all sessions share.
#[inline]
pub fn shared() -> &'static Shared {
    SHARED.get().unwrap_or_else(attach)
}

#[cold]
fn attach() -> &'static Shared {
    // SAFETY: the segment is initialised, holds only atomics, and stays mapped until exit.
    let shared = unsafe { &*segment::find_or_create() };
    shared.join(u64::from_ne_bytes(random::bytes()));
    SHARED.set(Some(shared));
    shared
}

/// From 17 on, the server keeps named segments for libraries that load late.
#[cfg(not(any(feature = "pg14", feature = "pg15", feature = "pg16")))]
mod segment {
    use pgrx::pg_sys;

    use super::{NAME, Shared};

    pub fn reserve_if_preloading() {}

    pub fn find_or_create() -> *const Shared {
        unsafe extern "C-unwind" fn initialise(memory: *mut std::ffi::c_void) {
            // SAFETY: the server passes a new, page-aligned segment of the size asked for.
            unsafe { memory.cast::<Shared>().write(Shared::default()) }
        }
        let size = size_of::<Shared>();
        // SAFETY: the server runs `initialise` once, under a lock, before anyone gets the pointer.
        unsafe { pg_sys::GetNamedDSMSegment(NAME.as_ptr(), size, Some(initialise), &mut false) }
            .cast()
    }
}

/// Before 17, a late library lives off the 100 kB that the server keeps spare.
#[cfg(any(feature = "pg14", feature = "pg15", feature = "pg16"))]
mod segment {
    use pgrx::{PgSqlErrorCode, PgTryBuilder, pg_guard, pg_sys};

    use super::{Local, NAME, Shared};
    use crate::pg::report::raise;
    use ids::Error;

    /// Its place in `MainLWLockArray`, which the headers give only as a macro.
    const ADDIN_SHMEM_INIT_LOCK: usize = 21;

    type Hook = Option<unsafe extern "C-unwind" fn()>;
    static NEXT_REQUEST_HOOK: Local<Hook> = Local::new(None);
    static NEXT_STARTUP_HOOK: Local<Hook> = Local::new(None);

    pub fn reserve_if_preloading() {
        // SAFETY: a library may chain these hooks while it is being preloaded.
        unsafe {
            if pg_sys::process_shared_preload_libraries_in_progress {
                #[cfg(feature = "pg14")]
                request();
                #[cfg(not(feature = "pg14"))]
                NEXT_REQUEST_HOOK.set((&raw mut pg_sys::shmem_request_hook).replace(Some(request)));
                NEXT_STARTUP_HOOK.set((&raw mut pg_sys::shmem_startup_hook).replace(Some(startup)));
            }
        }
    }

    #[pg_guard]
    extern "C-unwind" fn request() {
        run(NEXT_REQUEST_HOOK.get());
        // SAFETY: this runs at the point where the server takes such requests.
        unsafe { pg_sys::RequestAddinShmemSpace(size_of::<Shared>()) }
    }

    /// Takes the reserved space before a growing lock table can.
    #[pg_guard]
    extern "C-unwind" fn startup() {
        run(NEXT_STARTUP_HOOK.get());
        find_or_create();
    }

    fn run(hook: Hook) {
        if let Some(hook) = hook {
            // SAFETY: another library's hook, called when it expects, with its errors caught.
            unsafe { pg_sys::ffi::pg_guard_ffi_boundary(|| hook()) }
        }
    }

    pub fn find_or_create() -> *const Shared {
        // SAFETY: the lock keeps others out until the memory, which the server aligns to a cache
        // line, is initialised. On an error the server releases the lock.
        let attempt = || unsafe {
            let lock = &raw mut (*pg_sys::MainLWLockArray.add(ADDIN_SHMEM_INIT_LOCK)).lock;
            pg_sys::LWLockAcquire(lock, pg_sys::LWLockMode::LW_EXCLUSIVE);
            let mut found = false;
            let memory = pg_sys::ShmemInitStruct(NAME.as_ptr(), size_of::<Shared>(), &mut found);
            if !found {
                memory.cast::<Shared>().write(Shared::default());
            }
            pg_sys::LWLockRelease(lock);
            memory.cast_const().cast()
        };
        PgTryBuilder::new(attempt)
            .catch_when(PgSqlErrorCode::ERRCODE_OUT_OF_MEMORY, |_| raise(Error::NoSharedMemory))
            .execute()
    }
}
