//! The two segments of shared memory, which need no preloading.

mod segment;
#[cfg_attr(any(feature = "pg14", feature = "pg15", feature = "pg16"), path = "spare.rs")]
#[cfg_attr(any(feature = "pg17", feature = "pg18", feature = "pg19"), path = "registry.rs")]
mod store;

use ids::{Shared, Usage};
pub use store::reserve_if_preloading;

use super::random;
use crate::pg::local::Local;

static SHARED: Local<Option<&'static Shared>> = Local::new(None);
static USAGE: Local<Option<&'static Usage>> = Local::new(None);

/// The counters that all sessions share.
#[inline(always)]
pub fn shared() -> &'static Shared {
    SHARED.get().unwrap_or_else(join)
}

/// What all sessions have noted about their use of the generators.
#[inline(always)]
pub fn usage() -> &'static Usage {
    USAGE.get().unwrap_or_else(attach_usage)
}

#[cold]
fn join() -> &'static Shared {
    let shared = store::find_or_create::<Shared>();
    shared.join(|| u64::from_ne_bytes(random::bytes()));
    SHARED.set(Some(shared));
    shared
}

#[cold]
fn attach_usage() -> &'static Usage {
    let usage = store::find_or_create::<Usage>();
    USAGE.set(Some(usage));
    usage
}
