//! Before PostgreSQL 17, a library that loads late uses the 100 kB that the server keeps spare.
//!
//! A lock table that has overflowed may have taken all of that, for as long as the server runs.
//! Then the segment is a dynamic one, and a file tells other sessions its handle.

use std::fs;

use ids::{Error, Shared, Usage};
use pgrx::{PgSqlErrorCode, PgTryBuilder, pg_guard, pg_sys};

use super::segment::Segment;
use crate::pg::local::Local;
use crate::pg::report::raise;

/// Its place in `MainLWLockArray`, which the headers give only as a macro.
const ADDIN_SHMEM_INIT_LOCK: usize = 21;

/// The server leaves this folder out of base backups.
const HANDLES: &str = "pg_dynshmem";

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
    unsafe { pg_sys::RequestAddinShmemSpace(size_of::<(Shared, Usage)>()) }
}

/// Takes the reserved space before a growing lock table can.
#[pg_guard]
extern "C-unwind" fn startup() {
    run(NEXT_STARTUP_HOOK.get());
    find_or_create::<Shared>();
    find_or_create::<Usage>();
}

fn run(hook: Hook) {
    if let Some(hook) = hook {
        // SAFETY: another library's hook, called when it expects, with its errors caught.
        unsafe { pg_sys::ffi::pg_guard_ffi_boundary(|| hook()) }
    }
}

pub fn find_or_create<T: Segment>() -> &'static T {
    // SAFETY: the lock keeps others out until the memory is initialised. An error that we do not
    // catch releases it. One that we catch has reset the count that holding it adds to. The segment
    // holds only atomics, and stays mapped until exit.
    unsafe {
        let lock = &raw mut (*pg_sys::MainLWLockArray.add(ADDIN_SHMEM_INIT_LOCK)).lock;
        pg_sys::LWLockAcquire(lock, pg_sys::LWLockMode::LW_EXCLUSIVE);
        let held_off = pg_sys::InterruptHoldoffCount;
        let spare = PgTryBuilder::new(|| Some(in_spare_memory::<T>()))
            .catch_when(PgSqlErrorCode::ERRCODE_OUT_OF_MEMORY, |_| None)
            .execute();
        pg_sys::InterruptHoldoffCount = held_off;
        let segment = spare.unwrap_or_else(in_dynamic_memory);
        pg_sys::LWLockRelease(lock);
        &*segment
    }
}

fn in_spare_memory<T: Segment>() -> *const T {
    let mut found = false;
    // SAFETY: the server returns this many bytes, aligned to a cache line.
    unsafe {
        let memory =
            pg_sys::ShmemInitStruct(T::NAME.as_ptr(), size_of::<T>(), &mut found).cast::<T>();
        if !found {
            memory.write(T::default());
        }
        memory
    }
}

/// A dynamic segment. The file may be from before a restart, and its handle now another's, so
/// `label` says whose the segment is.
#[repr(C)]
struct Labelled<T> {
    label: [u8; 64],
    content: T,
}

fn in_dynamic_memory<T: Segment>() -> *const T {
    let mut label = [0; 64];
    label[..T::NAME.count_bytes()].copy_from_slice(T::NAME.to_bytes());
    let file = format!("{HANDLES}/{}", T::NAME.to_string_lossy());
    let handle = fs::read_to_string(&file).ok().and_then(|text| text.parse().ok());
    // SAFETY: a segment is read only after its size is checked. A new one is page-aligned, and is
    // freed with the transaction unless it gets as far as being pinned.
    unsafe {
        let content = |segment| pg_sys::dsm_segment_address(segment).cast::<Labelled<T>>();
        let is_ours = |&segment: &*mut pg_sys::dsm_segment| {
            !segment.is_null()
                && pg_sys::dsm_segment_map_length(segment) >= size_of::<Labelled<T>>()
                && (*content(segment)).label == label
        };
        let segment =
            handle.map(|handle| pg_sys::dsm_attach(handle)).filter(is_ours).unwrap_or_else(|| {
                let segment = pg_sys::dsm_create(size_of::<Labelled<T>>(), 0);
                content(segment).write(Labelled { label, content: T::default() });
                if let Err(error) =
                    fs::write(&file, pg_sys::dsm_segment_handle(segment).to_string())
                {
                    raise(Error::File { file: HANDLES, reason: error.kind().to_string() });
                }
                pg_sys::dsm_pin_segment(segment);
                segment
            });
        pg_sys::dsm_pin_mapping(segment);
        &raw const (*content(segment)).content
    }
}
