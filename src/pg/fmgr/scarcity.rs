//! Reaching the end of memory with an error, where Rust and pgrx would end the process.
//!
//! The server takes a process that ends so for a crash, and restarts.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::{NonNull, null_mut};

use linked_list_allocator::Heap;

use crate::pg::local::Local;

/// More than Rust holds at any one time. Until it is needed, it takes only addresses.
const RESERVE_BYTES: usize = 1 << 20;

static RESERVE: Local<[u8; RESERVE_BYTES]> = Local::new([0; RESERVE_BYTES]);
static HEAP: Local<Option<Heap>> = Local::new(None);

/// The system's memory, and then the reserve. So Rust goes on until the server needs memory, and
/// raises its own error.
struct WithReserve;

#[global_allocator]
static ALLOCATOR: WithReserve = WithReserve;

// SAFETY: each block goes back to where it came from.
unsafe impl GlobalAlloc for WithReserve {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: our caller's promise.
        let block = unsafe { System.alloc(layout) };
        if !block.is_null() {
            return block;
        }
        with_reserve(|heap| heap.allocate_first_fit(layout)).map_or(null_mut(), NonNull::as_ptr)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let is_reserve = block.addr().wrapping_sub(RESERVE.as_ptr().addr()) < RESERVE_BYTES;
        // SAFETY: our caller's promise.
        unsafe {
            match is_reserve {
                true => with_reserve(|heap| heap.deallocate(NonNull::new_unchecked(block), layout)),
                false => System.dealloc(block, layout),
            }
        }
    }
}

#[cold]
fn with_reserve<T>(work: impl FnOnce(&mut Heap) -> T) -> T {
    // SAFETY: only this heap uses the reserve, and no `work` above allocates.
    unsafe {
        let start = RESERVE.as_ptr().cast();
        work((*HEAP.as_ptr()).get_or_insert_with(|| Heap::new(start, RESERVE_BYTES)))
    }
}

/// Unwinding needs the library's thread-local variables, which the system allocates at first use.
pub fn prepare_for_errors() {
    thread_local!(static ANY: u8 = const { 0 });
    ANY.with(|any| {
        std::hint::black_box(any);
    });
}

/// pgrx copies each of the server's errors, which fails again and again when memory is short. We
/// need only the error's code, since the server keeps the error itself. So `build.rs` has the linker
/// put these in place of the server's two functions.
#[cfg(target_os = "linux")]
mod without_copy {
    use pgrx::pg_sys::{self, ErrorData};

    #[unsafe(export_name = "__wrap_CopyErrorData")]
    extern "C" fn describe_error() -> *mut ErrorData {
        unsafe extern "C" {
            fn geterrcode() -> std::ffi::c_int;
        }
        // SAFETY: zeros are a valid value.
        static mut ERROR: ErrorData = unsafe { std::mem::zeroed() };
        // SAFETY: an error is in progress, and pgrx reads the result before there is another.
        unsafe {
            (ERROR.elevel, ERROR.sqlerrcode) = (pg_sys::PGERROR as _, geterrcode());
            &raw mut ERROR
        }
    }

    #[unsafe(export_name = "__wrap_FreeErrorData")]
    extern "C" fn keep_description(_: *mut ErrorData) {}
}
