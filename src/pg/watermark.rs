//! The watermark's home: a WAL-logged sequence, so that it survives a crash and reaches standbys.

use ids::Error;
use pgrx::{IntoDatum, PgRelation, direct_function_call, pg_sys};

use super::Call;
use super::report::raise;

const MODE: pg_sys::LOCKMODE = pg_sys::ExclusiveLock as _;

/// This database's watermark, locked until it is dropped.
pub struct Watermark {
    sequence: pg_sys::Oid,
    owner: pg_sys::Oid,
    lock: pg_sys::LOCKTAG,
}

/// The sequence in the schema of the function being called: `search_path` may be empty.
pub fn find(call: Call) -> pg_sys::Oid {
    // SAFETY: catalog lookups, inside the caller's transaction.
    let sequence = unsafe {
        let schema = pg_sys::get_func_namespace(call.function());
        pg_sys::get_relname_relid(c"idmint_watermark".as_ptr(), schema)
    };
    if sequence == pg_sys::InvalidOid { raise(Error::NoWatermark) } else { sequence }
}

impl Watermark {
    /// Locks the watermark. Without `wait`, gives up if another session holds it.
    pub fn lock(sequence: pg_sys::Oid, wait: bool) -> Option<Self> {
        // A lock on the relation would last until the transaction ends. This one is ours to release.
        let lock = pg_sys::LOCKTAG {
            // SAFETY: set once, when the session starts.
            locktag_field1: unsafe { pg_sys::MyDatabaseId }.into(),
            locktag_field2: pg_sys::RelationRelationId.into(),
            locktag_field3: sequence.into(),
            locktag_field4: 0,
            locktag_type: pg_sys::LockTagType::LOCKTAG_OBJECT as _,
            locktag_lockmethodid: pg_sys::DEFAULT_LOCKMETHOD as _,
        };
        // SAFETY: the tag is complete, and an open relation has its catalog row.
        unsafe {
            // setval's own lock comes first, so that nobody waits for DDL while holding ours.
            pg_sys::LockRelationOid(sequence, pg_sys::RowExclusiveLock as _);
            let owner = (*PgRelation::open(sequence).rd_rel).relowner;
            let outcome = pg_sys::LockAcquire(&lock, MODE, false, !wait);
            (outcome != pg_sys::LockAcquireResult::LOCKACQUIRE_NOT_AVAIL).then(|| Self {
                sequence,
                owner,
                lock,
            })
        }
    }

    /// Calls a built-in sequence function with the rights of the sequence's owner.
    fn call_as_owner(
        &self,
        function: unsafe fn(pg_sys::FunctionCallInfo) -> pg_sys::Datum,
        arguments: &[Option<pg_sys::Datum>],
    ) -> Option<i64> {
        let (mut user, mut context) = (pg_sys::InvalidOid, 0);
        // SAFETY: the two functions used take these arguments, return a bigint and run no user
        // code. After an error the server restores the user.
        unsafe {
            pg_sys::GetUserIdAndSecContext(&mut user, &mut context);
            let switched = context | pg_sys::SECURITY_LOCAL_USERID_CHANGE as i32;
            pg_sys::SetUserIdAndSecContext(self.owner, switched);
            let result = direct_function_call(function, arguments);
            pg_sys::SetUserIdAndSecContext(user, context);
            result
        }
    }
}

impl ids::Watermark for Watermark {
    fn read(&mut self) -> i64 {
        self.call_as_owner(pg_sys::pg_sequence_last_value, &[self.sequence.into_datum()])
            .unwrap_or(0)
    }

    fn write(&mut self, value: i64) {
        // SAFETY: this is HOLD_INTERRUPTS and RESUME_INTERRUPTS; an error resets the count. A
        // cancel between the two steps would let others trust a value that a crash can lose.
        unsafe {
            pg_sys::InterruptHoldoffCount += 1;
            self.call_as_owner(
                pg_sys::setval_oid,
                &[self.sequence.into_datum(), value.into_datum()],
            );
            pg_sys::XLogFlush(pg_sys::XactLastRecEnd);
            pg_sys::InterruptHoldoffCount -= 1;
        }
    }
}

impl Drop for Watermark {
    fn drop(&mut self) {
        // SAFETY: the lock is held; even after an error, until the transaction is cleaned up.
        unsafe { pg_sys::LockRelease(&self.lock, MODE, false) };
    }
}
