//! The two segments of shared memory, which need no preloading.

#[cfg_attr(any(feature = "pg14", feature = "pg15", feature = "pg16"), path = "spare.rs")]
#[cfg_attr(any(feature = "pg17", feature = "pg18"), path = "registry.rs")]
mod segments;

use std::ffi::CStr;

use ids::{Shared, Usage};
pub use segments::reserve_if_preloading;

use super::local::Local;
use super::random;

/// What a segment holds. It consists of atomics, so sessions may share it.
trait Segment: Default + Sync {
    /// The number in it is the format. Changing a format means that an upgrade needs a restart.
    const NAME: &CStr;
}

impl Segment for Shared {
    const NAME: &CStr = c"idmint 1";
}

impl Segment for Usage {
    const NAME: &CStr = c"idmint usage 1";
}

static SHARED: Local<Option<&'static Shared>> = Local::new(None);
static USAGE: Local<Option<&'static Usage>> = Local::new(None);

/// The counters that all sessions share.
#[inline(always)]
pub fn shared() -> &'static Shared {
    SHARED.get().unwrap_or_else(join)
}

/// What all sessions have noted about their use of the generators.
pub fn usage() -> &'static Usage {
    USAGE.get().unwrap_or_else(|| attach(&USAGE))
}

#[cold]
fn join() -> &'static Shared {
    let name = u64::from_ne_bytes(random::bytes());
    let shared = attach(&SHARED);
    shared.join(name);
    shared
}

fn attach<T: Segment>(known: &Local<Option<&'static T>>) -> &'static T {
    // SAFETY: the segment is initialised, holds only atomics, and stays mapped until exit.
    let segment = unsafe { &*segments::find_or_create::<T>() };
    known.set(Some(segment));
    segment
}
