//! What one session remembers between IDs.

use std::ffi::{CStr, c_void};

use ids::{
    Database, Generator, Lease, LeasedTick, Node, ObjectId, ObjectIds, OpenTick, StoredLayout,
    Turn, Uuid,
};
use pgrx::pg_sys::{self, SysCacheIdentifier, XactEvent};

use super::backend::Backend;
use super::sequence::Sequence;
use super::shmem::{shared, usage};
use super::watermark::{Stored, Watermarks};
use super::{arrival, node, standby};
use crate::pg::catalog::routine::CacheId;
use crate::pg::fmgr::call::Call;
use crate::pg::fmgr::call::guarded;
use crate::pg::local::Local;
use crate::pg::report::OrReport;
use crate::pg::settings;

/// The tick last used, and the node argument that it was asked for with. It depends on the node
/// and the lease, and is closed when either changes or the transaction ends.
static OPEN_TICK: Local<Option<(Option<i32>, LeasedTick<'static>)>> = Local::new(None);
static NODE: Local<Option<Node>> = Local::new(None);
static TURN: Local<Turn> = Local::new(Turn::FIRST);
static LEASE: Local<Lease> = Local::new(Lease::NONE);
/// The sequence that the lease came from.
static SEQUENCE: Local<pg_sys::Oid> = Local::new(pg_sys::InvalidOid);
/// The sequence that dumps carry, and what it held when this session last looked.
static CARRIED: Local<Option<(Sequence, i64)>> = Local::new(None);

static UUID_TICK: Local<Option<OpenTick<'static>>> = Local::new(None);
/// Drawn at first use, which is never in the postmaster, so no fork inherits it.
static OBJECT_IDS: Local<ObjectIds> = Local::new(ObjectIds::NEW);

/// The next 64-bit ID of `node`, or else of this session's node.
#[inline(always)]
pub fn next_flake(layout: StoredLayout, node: Option<i32>, call: Call) -> i64 {
    // A standby is always read-only, so no lease is ever taken during recovery.
    require_writable(c"a 64-bit ID generator");
    // SAFETY: the cell is written by `open_tick`, and by callbacks that the server runs. None can
    // run while this borrow lives: `tick.next` reads only the pulse and atomics, and the borrow
    // ends before `open_tick` is called. A copy out of the cell would add a tenth to an ID's cost.
    if let Some((tick_node, tick)) = unsafe { &*OPEN_TICK.as_ptr() }
        && *tick_node == node
        && let Some(id) = tick.next(layout, &mut Backend)
    {
        return id;
    }
    open_tick(layout, node, call)
}

/// The next version 7 UUID of this server.
#[inline(always)]
pub fn next_uuid_v7() -> Uuid {
    // SAFETY: no callback touches the cell, and making a UUID runs no SQL that could come back here.
    let open = unsafe { &mut *UUID_TICK.as_ptr() };
    Uuid::v7(&usage().uuid_counter, &mut Backend, open).or_report()
}

/// The next ObjectId of this process.
#[inline(always)]
pub fn next_objectid() -> ObjectId {
    // SAFETY: no callback touches the cell, and making an ID runs no SQL that could come back here.
    unsafe { &mut *OBJECT_IDS.as_ptr() }.next(&mut Backend).or_report()
}

/// Makes the next ID look at the settings and the catalogs again.
pub fn forget() {
    OPEN_TICK.set(None);
    NODE.set(None);
    node::forget_publishers();
}

/// `None` stands for any table or sequence.
pub fn table_changed(table: Option<pg_sys::Oid>) {
    // It may be Citus's table of groups, which changes when a server joins a cluster.
    forget();
    if table.is_none_or(|table| table == SEQUENCE.get()) {
        LEASE.set(Lease::NONE);
        CARRIED.set(None);
    }
}

/// Has the server say when transactions end, and when a catalog that we depend on changes.
pub fn watch() {
    extern "C-unwind" fn replication_changed(_: pg_sys::Datum, _: CacheId, _: u32) {
        forget();
    }
    // SAFETY: the callbacks raise no error, and the library is never unloaded.
    unsafe {
        pg_sys::RegisterXactCallback(Some(transaction_ends), std::ptr::null_mut());
        // The publishers' nodes are kept in a function.
        use SysCacheIdentifier::{PROCOID, PUBLICATIONOID, SUBSCRIPTIONOID, SUBSCRIPTIONRELMAP};
        for cache in [PUBLICATIONOID, SUBSCRIPTIONOID, SUBSCRIPTIONRELMAP, PROCOID] {
            pg_sys::CacheRegisterSyscacheCallback(cache as _, Some(replication_changed), 0.into());
        }
    }
}

unsafe extern "C-unwind" fn transaction_ends(event: XactEvent::Type, _argument: *mut c_void) {
    use XactEvent::{XACT_EVENT_ABORT, XACT_EVENT_COMMIT, XACT_EVENT_PREPARE};
    if matches!(event, XACT_EVENT_COMMIT | XACT_EVENT_ABORT | XACT_EVENT_PREPARE)
        && TURN.replace(Turn::FIRST).is_taken()
    {
        OPEN_TICK.set(None);
    }
    // SAFETY: the server calls this, and nothing here needs dropping.
    unsafe { guarded(|| standby::follow(event)) };
}

#[inline(always)]
pub(super) fn require_writable(action: &CStr) {
    // SAFETY: reads this process's own flag, and raises the error that nextval does.
    unsafe {
        if pg_sys::XactReadOnly {
            std::hint::cold_path();
            pg_sys::PreventCommandIfReadOnly(action.as_ptr());
        }
    }
}

#[inline(never)]
fn open_tick(layout: StoredLayout, node: Option<i32>, mut call: Call) -> i64 {
    let resolved = match node {
        Some(number) => settings::intact().map(|()| Node::Number(number.into())).or_report(),
        None => NODE.get().unwrap_or_else(own_node),
    };
    let generator = Generator::new(shared(), layout.into(), resolved).or_report();
    node::refuse_if_shared(generator.node(), node.is_some(), call);
    if !TURN.get().is_taken() && CARRIED.get().is_some_and(|(carried, seen)| carried.read() != seen)
    {
        settle(call);
    }
    usage().note(layout.into(), settings::max_drift());
    let mut turn = TURN.get();
    let (id, tick) = generator.next(&mut Backend, &mut call, &mut turn).or_report();
    TURN.set(turn);
    standby::await_at_commit();
    OPEN_TICK.set(Some((node, tick)));
    id
}

/// Passes the IDs of any rows that have come from elsewhere.
fn settle(call: Call) -> Stored {
    let stored = Stored::beside(call);
    SEQUENCE.set(stored.watermark.oid);
    let seen = stored.carried().map(|carried| (carried, carried.read()));
    arrival::settle(stored);
    CARRIED.set(seen);
    stored
}

#[cold]
fn own_node() -> Node {
    node::warn_if_shared();
    let (node, _) = node::node().or_report();
    NODE.set(Some(node));
    node
}

impl Database for Call<'_> {
    fn lease(&self) -> Lease {
        LEASE.get()
    }

    fn keep_lease(&mut self, lease: Lease) {
        LEASE.set(lease);
        standby::note_watermark();
    }

    fn lock_watermarks(&mut self, wait: bool) -> Option<impl ids::Watermarks> {
        Watermarks::lock(settle(*self), wait)
    }
}
