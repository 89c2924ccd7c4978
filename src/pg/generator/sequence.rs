//! One of the extension's own sequences, read and written with its owner's rights.

use std::ffi::CStr;

use pgrx::pg_sys::{self, Oid};
use pgrx::{IntoDatum, direct_function_call};

use crate::pg::catalog::tables::class_of;

#[derive(Clone, Copy)]
pub(super) struct Sequence {
    pub oid: Oid,
    pub owner: Oid,
}

impl Sequence {
    /// Takes setval's lock too, so that nobody waits for DDL while holding the watermarks' lock.
    pub fn named(name: &CStr, schema: Oid) -> Option<Self> {
        // SAFETY: a catalog lookup and a lock, inside the caller's transaction.
        let oid = unsafe {
            let oid = pg_sys::get_relname_relid(name.as_ptr(), schema);
            pg_sys::LockRelationOid(oid, pg_sys::RowExclusiveLock as _);
            oid
        };
        class_of(oid).map(|class| Self { oid, owner: class.relowner })
    }

    /// The value, or 0 if it has none.
    pub fn read(self) -> i64 {
        // SAFETY: the function takes a sequence, and returns a bigint or NULL.
        let read = || unsafe {
            direct_function_call(pg_sys::pg_sequence_last_value, &[self.oid.into_datum()])
        };
        self.as_owner(read).unwrap_or(0)
    }

    pub fn write(self, value: i64) {
        // SAFETY: the function takes these arguments.
        self.as_owner(|| unsafe {
            let arguments = [self.oid.into_datum(), value.into_datum()];
            direct_function_call::<i64>(pg_sys::setval_oid, &arguments)
        });
    }

    /// Makes `lastval()` give `value` in this session. Only nextval makes a sequence the last one.
    pub fn make_last(self, value: i64) {
        // SAFETY: takes any relation, and refuses what is no sequence.
        unsafe { pg_sys::nextval_internal(self.oid, false) };
        self.write(value);
    }

    /// A sequence runs no code, so nothing but the role needs to change.
    fn as_owner<T>(self, work: impl FnOnce() -> T) -> T {
        let (mut user, mut context) = (pg_sys::InvalidOid, 0);
        // SAFETY: the change is undone below, or else by the server when it handles the error.
        unsafe {
            pg_sys::GetUserIdAndSecContext(&mut user, &mut context);
            let changed = context | pg_sys::SECURITY_LOCAL_USERID_CHANGE as i32;
            pg_sys::SetUserIdAndSecContext(self.owner, changed);
            let result = work();
            pg_sys::SetUserIdAndSecContext(user, context);
            result
        }
    }
}
