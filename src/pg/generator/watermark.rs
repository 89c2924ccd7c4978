//! The two watermarks. A database's is a WAL-logged sequence, so that it reaches standbys.

use ids::{Error, Scope};
use pgrx::pg_sys::{self, Oid};
use pgrx::{IntoDatum, direct_function_call};

use super::watermark_file;
use crate::pg::catalog::rights::as_role;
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
    /// The one in the schema of the function being called: `search_path` may be empty.
    pub fn find(call: Call) -> Self {
        // SAFETY: catalog lookups, inside the caller's transaction.
        let oid = unsafe {
            let schema = pg_sys::get_func_namespace(call.function());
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
    _locks: [Lock; 2],
}

impl Watermarks {
    /// Without `wait`, gives up if another session holds them.
    pub fn lock(sequence: Sequence, wait: bool) -> Option<Self> {
        // SAFETY: set once, when the session starts.
        let database = unsafe { pg_sys::MyDatabaseId };
        // Sessions that still run the library of 0.1 take only the database's lock.
        let of_database = Lock::take(database, pg_sys::RelationRelationId, sequence.oid, wait)?;
        let name = u32::from_be_bytes(*b"idmt").into();
        let of_server = Lock::take(pg_sys::InvalidOid, pg_sys::ExtensionRelationId, name, wait)?;
        Some(Self { sequence, _locks: [of_server, of_database] })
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

    fn take(database: Oid, class: Oid, object: Oid, wait: bool) -> Option<Self> {
        let tag = pg_sys::LOCKTAG {
            locktag_field1: database.into(),
            locktag_field2: class.into(),
            locktag_field3: object.into(),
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
