//! The two watermarks. A database's is a WAL-logged sequence, so that it reaches standbys.

use ids::{Error, Scope};
use pgrx::pg_sys::{self, Oid};
use pgrx::{IntoDatum, direct_function_call};

use super::watermark_file;
use crate::pg::catalog::rights::as_role;
use crate::pg::catalog::schemas::extension_schema;
use crate::pg::catalog::tables::Table;
use crate::pg::fmgr::call::Call;
use crate::pg::report::{OrReport, raise, warnings};

/// The sequence that holds this database's watermark.
#[derive(Clone, Copy)]
pub(super) struct Sequence {
    pub oid: Oid,
    owner: Oid,
}

impl Sequence {
    /// The one in the schema of the generator being called, which is quicker to find than the
    /// extension's. `search_path` may be empty.
    pub fn beside(call: Call) -> Self {
        // SAFETY: a catalog lookup, inside the caller's transaction.
        Self::in_schema(unsafe { pg_sys::get_func_namespace(call.function()) })
    }

    pub fn of_extension() -> Self {
        Self::in_schema(extension_schema().unwrap_or_else(|| raise(Error::NoWatermark)))
    }

    fn in_schema(schema: Oid) -> Self {
        // SAFETY: catalog lookups, inside the caller's transaction.
        let oid = unsafe {
            let oid = pg_sys::get_relname_relid(c"idmint_watermark".as_ptr(), schema);
            // setval's own lock comes first, so that nobody waits for DDL while holding ours.
            pg_sys::LockRelationOid(oid, pg_sys::RowExclusiveLock as _);
            oid
        };
        let table = Table::open(oid, true).unwrap_or_else(|| raise(Error::NoWatermark));
        Self { oid, owner: table.owner() }
    }

    pub fn read(self) -> i64 {
        // SAFETY: the function takes a sequence, and returns a bigint or NULL.
        let read = || unsafe {
            direct_function_call(pg_sys::pg_sequence_last_value, &[self.oid.into_datum()])
        };
        as_role(self.owner, read).unwrap_or(0)
    }

    fn write(self, value: i64) {
        // SAFETY: the function takes these arguments. The count is HOLD_INTERRUPTS, and an error
        // resets it: a cancel before the flush would let others trust a value that a crash can lose.
        as_role(self.owner, || unsafe {
            pg_sys::InterruptHoldoffCount += 1;
            direct_function_call::<i64>(
                pg_sys::setval_oid,
                &[self.oid.into_datum(), value.into_datum()],
            );
            pg_sys::XLogFlush(pg_sys::XactLastRecEnd);
            pg_sys::InterruptHoldoffCount -= 1;
        });
    }
}

/// Both watermarks, locked until this is dropped.
pub(super) struct Watermarks {
    sequence: Sequence,
    _lock: Lock,
}

impl Watermarks {
    /// Without `wait`, gives up if another session holds them.
    pub fn lock(sequence: Sequence, wait: bool) -> Option<Self> {
        Some(Self { sequence, _lock: Lock::take(wait)? })
    }
}

impl ids::Watermarks for Watermarks {
    fn read(&mut self, scope: Scope) -> i64 {
        match scope {
            Scope::Database => self.sequence.read(),
            // A base backup may hold a torn copy, which must not stop a failover.
            Scope::Server => watermark_file::read().or_report().unwrap_or_else(|| {
                warnings::damaged_watermark(watermark_file::NAME).warn();
                0
            }),
        }
    }

    fn write(&mut self, scope: Scope, value: i64) {
        match scope {
            Scope::Database => self.sequence.write(value),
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
