//! Random bytes from the server's cryptographic source, fetched in batches.

use ids::Error;
use pgrx::pg_sys;

use crate::pg::local::Local;
use crate::pg::report::raise;

const POOL_BYTES: usize = 4096;

// Only SQL functions draw bytes and the postmaster runs none, so every fork starts empty.
static POOL: Local<[u8; POOL_BYTES]> = Local::new([0; POOL_BYTES]);
static USED: Local<usize> = Local::new(POOL_BYTES);

/// `N` bytes that nobody else has seen.
#[inline]
pub fn bytes<const N: usize>() -> [u8; N] {
    if USED.get() + N > POOL_BYTES {
        refill();
    }
    let start = USED.replace(USED.get() + N);
    let fresh = &POOL.as_array_of_cells()[start..start + N];
    std::array::from_fn(|i| fresh[i].get())
}

#[cold]
fn refill() {
    // SAFETY: the pool has this many bytes, and a `Cell` may be written through its pointer.
    if !unsafe { pg_sys::pg_strong_random(POOL.as_ptr().cast(), POOL_BYTES) } {
        raise(Error::NoRandomness);
    }
    USED.set(0);
}
