//! What one session remembers between IDs, and how it serves the generators of `ids`.

use std::ffi::{CStr, c_int};
use std::time::Duration;

use ids::{
    Clock, Database, Error, Generator, Layout, Lease, Node, ObjectId, ObjectIds, OpenTick, Random,
    StoredLayout, UnixMicros,
};
use pgrx::pg_sys::{self, SysCacheIdentifier};

use super::local::Local;
use super::report::raise;
use super::watermark::{self, Watermark};
use super::{Call, OrReport, clock, messages, random, replication, settings, shared};

/// The tick last used. It stands on the node and the lease, and is dropped with either.
static OPEN_TICK: Local<Option<OpenTick<'static>>> = Local::new(None);
static NODE: Local<Option<Node>> = Local::new(None);
static LEASE: Local<Lease> = Local::new(Lease::NONE);
/// The sequence that the lease came from.
static SEQUENCE: Local<pg_sys::Oid> = Local::new(pg_sys::InvalidOid);

/// Drawn at first use, which is never in the postmaster, so no fork inherits it.
static OBJECT_IDS: Local<ObjectIds> = Local::new(ObjectIds::NEW);

static WARNED_OF_LEAD: Local<bool> = Local::new(false);
static WARNED_OF_UNSET_NODE: Local<bool> = Local::new(false);

/// The clock and the randomness of this process.
pub struct Backend;

/// The next 64-bit ID of the configured node.
#[inline(always)]
pub fn next_flake(layout: StoredLayout, call: Call) -> i64 {
    // A standby is always read-only, so no lease is ever taken during recovery.
    require_writable(c"a 64-bit ID generator");
    // SAFETY: the cell is written by `open_tick` and by the callbacks that the server runs for
    // invalidations and settings. None can run while this borrow lives: `tick.next` reads only the
    // clock, a setting's variable and atomics, and the borrow ends before `open_tick` is called.
    // A copy out of the cell would need no such care, but adds a tenth to the cost of an ID.
    if let Some(tick) = unsafe { &*OPEN_TICK.as_ptr() }
        && let Some(id) = tick.next(layout, &mut Backend)
    {
        return id;
    }
    open_tick(layout.into(), call)
}

/// The next ObjectId of this process.
pub fn next_objectid() -> ObjectId {
    let mut supply = OBJECT_IDS.get();
    let id = supply.next(clock::now(), &mut Backend).or_report();
    OBJECT_IDS.set(supply);
    id
}

/// The locked watermark, for an `action` that only superusers may take.
pub fn superuser_watermark(action: &'static CStr, call: Call) -> impl ids::Watermark {
    // SAFETY: a catalog lookup, inside the caller's transaction.
    if !unsafe { pg_sys::superuser() } {
        raise(Error::NotSuperuser { action: action.to_str().unwrap_or_default() });
    }
    require_writable(action);
    Watermark::lock(watermark::find(call), true).expect("waiting for a lock ends in getting it")
}

/// Makes the next ID look at the settings and the catalogs again.
pub fn forget() {
    OPEN_TICK.set(None);
    NODE.set(None);
}

/// Has the server say when the watermark is dropped, or replication is set up.
pub fn watch_catalogs() {
    extern "C-unwind" fn relation_changed(_: pg_sys::Datum, relation: pg_sys::Oid) {
        if relation == SEQUENCE.get() || relation == pg_sys::InvalidOid {
            OPEN_TICK.set(None);
            LEASE.set(Lease::NONE);
        }
    }
    extern "C-unwind" fn replication_changed(_: pg_sys::Datum, _: c_int, _: u32) {
        forget();
    }
    // SAFETY: the callbacks cannot fail, and the library is never unloaded.
    unsafe {
        pg_sys::CacheRegisterRelcacheCallback(Some(relation_changed), 0.into());
        for cache in [SysCacheIdentifier::PUBLICATIONOID, SysCacheIdentifier::SUBSCRIPTIONOID] {
            pg_sys::CacheRegisterSyscacheCallback(cache as _, Some(replication_changed), 0.into());
        }
    }
}

#[inline(always)]
fn require_writable(action: &CStr) {
    // SAFETY: reads this process's own flag, and raises the error that nextval does.
    unsafe {
        if pg_sys::XactReadOnly {
            std::hint::cold_path();
            pg_sys::PreventCommandIfReadOnly(action.as_ptr());
        }
    }
}

#[inline(never)]
fn open_tick(layout: Layout, mut call: Call) -> i64 {
    let node = NODE.get().unwrap_or_else(configured_node);
    NODE.set(Some(node));
    let generator = Generator::new(shared(), layout, node).or_report();
    let (id, tick) = generator.next(&mut Backend, &mut call).or_report();
    OPEN_TICK.set(Some(tick));
    id
}

fn configured_node() -> Node {
    settings::node().or_report().unwrap_or_else(|| {
        if !WARNED_OF_UNSET_NODE.get() && replication::is_replicated() {
            WARNED_OF_UNSET_NODE.set(true);
            messages::unset_node().warn();
        }
        Node::Number(0)
    })
}

impl Random for Backend {
    #[inline(always)]
    fn bytes<const N: usize>(&mut self) -> [u8; N] {
        random::bytes()
    }
}

impl Clock for Backend {
    #[inline(always)]
    fn now(&mut self) -> UnixMicros {
        clock::now()
    }

    #[inline(always)]
    fn coarse_now(&mut self) -> UnixMicros {
        clock::coarse_now()
    }

    fn sleep(&mut self, duration: Duration) {
        shared().count_wait();
        clock::sleep(duration);
    }

    #[inline(always)]
    fn max_drift(&self) -> i64 {
        settings::max_drift()
    }

    #[inline(always)]
    fn max_regression(&self) -> Option<i64> {
        settings::max_regression()
    }

    #[cold]
    fn far_ahead(&mut self, time: UnixMicros, now: UnixMicros) {
        if !WARNED_OF_LEAD.replace(true) {
            messages::far_ahead(time, now).warn();
        }
    }
}

impl Database for Call<'_> {
    fn lease(&self) -> Lease {
        LEASE.get()
    }

    fn keep_lease(&mut self, lease: Lease) {
        LEASE.set(lease);
    }

    fn lock_watermark(&mut self, wait: bool) -> Option<impl ids::Watermark> {
        SEQUENCE.set(watermark::find(*self));
        Watermark::lock(SEQUENCE.get(), wait)
    }
}
