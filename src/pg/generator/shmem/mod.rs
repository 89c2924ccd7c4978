//! The two segments of shared memory, which need no preloading.

mod segment;
#[cfg_attr(any(feature = "pg14", feature = "pg15", feature = "pg16"), path = "spare.rs")]
#[cfg_attr(any(feature = "pg17", feature = "pg18", feature = "pg19"), path = "registry.rs")]
mod store;

use ids::{Shared, Usage};
pub use store::reserve_if_preloading;

use self::segment::Segment;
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
    let segment = store::find_or_create::<T>();
    known.set(Some(segment));
    segment
}
