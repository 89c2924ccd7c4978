//! Running something with another role's rights.

use std::ffi::{CStr, CString};
use std::panic::AssertUnwindSafe;

use ids::Error;
use pgrx::pg_sys::{self, Oid};
use pgrx::{PgSqlErrorCode, PgTryBuilder};

use super::tables::Table;
use crate::pg::report::raise;

/// Does `work` as `role`, the way the server runs a table's index expressions: it cannot switch
/// back, and its changes to settings are undone.
pub fn as_role<T>(role: Oid, work: impl FnOnce() -> T) -> T {
    const RESTRICTED: u32 =
        pg_sys::SECURITY_LOCAL_USERID_CHANGE | pg_sys::SECURITY_RESTRICTED_OPERATION;
    let (mut user, mut context) = (pg_sys::InvalidOid, 0);
    // SAFETY: both changes are undone below, or else by the server when it handles the error.
    unsafe {
        pg_sys::GetUserIdAndSecContext(&mut user, &mut context);
        if user != role {
            pg_sys::SetUserIdAndSecContext(role, context | RESTRICTED as i32);
        }
        let level = pg_sys::NewGUCNestLevel();
        let result = work();
        pg_sys::AtEOXact_GUC(false, level);
        pg_sys::SetUserIdAndSecContext(user, context);
        result
    }
}

/// The same in a subtransaction, or `None` if the `work` fails. A cancel still ends the statement.
pub fn try_as_role<T>(role: Oid, work: impl FnOnce() -> T) -> Option<T> {
    // SAFETY: these are the steps that PL/pgSQL takes around a block with an EXCEPTION clause.
    unsafe {
        let (memory, resources) = (pg_sys::CurrentMemoryContext, pg_sys::CurrentResourceOwner);
        pg_sys::BeginInternalSubTransaction(std::ptr::null());
        pg_sys::MemoryContextSwitchTo(memory);
        let result = PgTryBuilder::new(AssertUnwindSafe(|| Some(as_role(role, work))))
            .catch_when(PgSqlErrorCode::ERRCODE_QUERY_CANCELED, |error| error.rethrow())
            .catch_others(|_| None)
            .execute();
        match result {
            Some(_) => pg_sys::ReleaseCurrentSubTransaction(),
            None => pg_sys::RollbackAndReleaseCurrentSubTransaction(),
        }
        pg_sys::MemoryContextSwitchTo(memory);
        pg_sys::CurrentResourceOwner = resources;
        result
    }
}

/// Like [`as_role`], for a role whose rights the caller must have.
pub(super) fn as_owner<T>(owner: Oid, work: impl FnOnce() -> T) -> T {
    // SAFETY: a catalog lookup, inside the caller's transaction.
    if !unsafe { pg_sys::has_privs_of_role(pg_sys::GetUserId(), owner) } {
        raise(Error::NotOwner);
    }
    as_role(owner, work)
}

/// Runs `statement` as the owner of `table`, and returns the first value of its result.
pub fn run_as_owner(table: Oid, statement: &[u8]) -> Option<Vec<u8>> {
    let owner = Table::open(table, true).unwrap_or_else(|| raise(Error::NotOwner)).owner();
    let statement = CString::new(statement).expect("text has no zero byte");
    // SAFETY: the value is copied before SPI_finish frees it. After an error the server cleans up.
    as_owner(owner, || unsafe {
        pg_sys::SPI_connect();
        pg_sys::SPI_execute(statement.as_ptr(), false, 0);
        let rows = pg_sys::SPI_tuptable.as_ref().filter(|_| pg_sys::SPI_processed > 0);
        let value = rows.map(|rows| pg_sys::SPI_getvalue(*rows.vals, rows.tupdesc, 1));
        let value =
            value.filter(|text| !text.is_null()).map(|text| CStr::from_ptr(text).to_bytes().into());
        pg_sys::SPI_finish();
        value
    })
}

/// Refuses `action` to all but superusers.
pub fn require_superuser(action: &'static str) {
    // SAFETY: a catalog lookup, inside the caller's transaction.
    if !unsafe { pg_sys::superuser() } {
        raise(Error::NotSuperuser { action });
    }
}
