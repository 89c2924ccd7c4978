//! The two watermarks. A database's is a WAL-logged sequence, so that it reaches standbys.

use std::ffi::CStr;

use ids::{Error, Scope, Secret, is_near};
use pgrx::pg_sys::{self, Oid};

use super::clock::now;
use super::sequence::Sequence;
use super::shmem::shared;
use super::watermark_file;
use crate::pg::catalog::schemas::{extension_schema, internal_schema};
use crate::pg::fmgr::call::Call;
use crate::pg::report::{OrReport, raise, warnings};

/// The sequences that hold this database's watermark.
#[derive(Clone, Copy)]
pub(super) struct Stored {
    pub watermark: Sequence,
}

impl Stored {
    /// Those of the generator being called, whose schema is quicker to find than the extension's.
    /// `search_path` may be empty.
    pub fn beside(call: Call) -> Self {
        // SAFETY: a catalog lookup, inside the caller's transaction.
        Self::in_schema(unsafe { pg_sys::get_func_namespace(call.function()) })
    }

    pub fn of_extension() -> Self {
        Self::in_schema(extension_schema().unwrap_or_else(|| raise(Error::NoWatermark)))
    }

    fn in_schema(schema: Oid) -> Self {
        let found = Sequence::named(c"idmint_watermark", schema);
        Self { watermark: found.unwrap_or_else(|| raise(Error::NoWatermark)) }
    }

    /// The copy that dumps carry. It differs from the watermark once a dump has been loaded.
    pub fn carried(self) -> Option<Sequence> {
        self.internal(c"carried_mark")
    }

    pub fn seal(self) -> Option<Sequence> {
        self.internal(c"watermark_seal")
    }

    /// `None` until the extension's SQL has been updated.
    fn internal(self, name: &CStr) -> Option<Sequence> {
        Sequence::named(name, internal_schema()).filter(|found| found.owner == self.watermark.owner)
    }

    /// Whether a `value` of the watermark may move the generators.
    pub fn is_believed(self, value: i64, server: impl FnOnce() -> i64) -> bool {
        is_near(value, now())
            || self
                .seal()
                .is_none_or(|seal| shared().believes(value, server(), seal.read(), secret()))
    }

    /// The watermark, or 0 if it is not believed.
    pub fn read(self, server: impl FnOnce() -> i64) -> i64 {
        let value = self.watermark.read();
        if self.is_believed(value, server) { value } else { 0 }
    }

    fn write(self, value: i64) {
        let (seal, carried) = (self.seal(), self.carried());
        // SAFETY: the count is HOLD_INTERRUPTS, and an error resets it. A cancel before the flush
        // would let others trust a value that a crash can lose.
        unsafe {
            pg_sys::InterruptHoldoffCount += 1;
            self.watermark.write(value);
            seal.inspect(|seal| seal.write(secret().seal(value)));
            carried.inspect(|carried| carried.write(value));
            pg_sys::XLogFlush(pg_sys::XactLastRecEnd);
            pg_sys::InterruptHoldoffCount -= 1;
        }
    }
}

/// Half of the random bytes that initdb puts into the control file.
fn secret() -> Secret {
    // SAFETY: that is 32 bytes of shared memory, which never change.
    Secret(unsafe { pg_sys::GetMockAuthenticationNonce().cast::<[u8; 16]>().read() })
}

/// Both watermarks, locked until this is dropped.
pub(super) struct Watermarks {
    stored: Stored,
    _lock: Lock,
}

impl Watermarks {
    /// Without `wait`, gives up if another session holds them.
    pub fn lock(stored: Stored, wait: bool) -> Option<Self> {
        Some(Self { stored, _lock: Lock::take(wait)? })
    }

    pub fn wait_for(stored: Stored) -> Self {
        Self::lock(stored, true).expect("waiting for a lock ends in getting it")
    }
}

impl ids::Watermarks for Watermarks {
    fn read(&mut self, scope: Scope) -> i64 {
        match scope {
            Scope::Database => self.stored.read(|| watermark_file::read().or_report().unwrap_or(0)),
            // A base backup may hold a torn copy, which must not stop a failover.
            Scope::Server => watermark_file::read().or_report().unwrap_or_else(|| {
                warnings::damaged_watermark(watermark_file::NAME).warn();
                0
            }),
        }
    }

    fn write(&mut self, scope: Scope, value: i64) {
        match scope {
            Scope::Database => self.stored.write(value),
            Scope::Server => watermark_file::write(value).or_report(),
        }
    }
}

/// A lock that is released when it is dropped. One on a relation would last until the commit.
struct Lock(pg_sys::LOCKTAG);

impl Lock {
    const MODE: pg_sys::LOCKMODE = pg_sys::ExclusiveLock as _;

    /// There is one for the whole server, under an OID that stands for our name.
    fn take(wait: bool) -> Option<Self> {
        let tag = pg_sys::LOCKTAG {
            locktag_field1: pg_sys::InvalidOid.into(),
            locktag_field2: pg_sys::ExtensionRelationId.into(),
            locktag_field3: u32::from_be_bytes(*b"idmt"),
            locktag_field4: 0,
            locktag_type: pg_sys::LockTagType::LOCKTAG_OBJECT as _,
            locktag_lockmethodid: pg_sys::DEFAULT_LOCKMETHOD as _,
        };
        // SAFETY: the tag is complete.
        let outcome = unsafe { pg_sys::LockAcquire(&tag, Self::MODE, false, !wait) };
        (outcome != pg_sys::LockAcquireResult::LOCKACQUIRE_NOT_AVAIL).then(|| Self(tag))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // SAFETY: the lock is held; even after an error, until the transaction is cleaned up.
        unsafe { pg_sys::LockRelease(&self.0, Self::MODE, false) };
    }
}
