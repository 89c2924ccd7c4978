//! Running something with another role's rights.

use std::ffi::CStr;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use ids::Error;
use pgrx::PgSqlErrorCode::{ERRCODE_OUT_OF_MEMORY, ERRCODE_QUERY_CANCELED};
use pgrx::pg_sys::{self, Oid};

use super::tables::Table;
use crate::pg::fmgr::call::code_of_server_error;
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

/// The same in a subtransaction, or `None` if the `work` fails. A cancel, or the end of memory,
/// still ends the statement.
pub fn try_as_role<T>(role: Oid, work: impl FnOnce() -> T) -> Option<T> {
    let is_fatal = |code| [ERRCODE_QUERY_CANCELED, ERRCODE_OUT_OF_MEMORY].contains(&code);
    // SAFETY: these are the steps that PL/pgSQL takes around a block with an EXCEPTION clause.
    unsafe {
        let (memory, resources) = (pg_sys::CurrentMemoryContext, pg_sys::CurrentResourceOwner);
        pg_sys::BeginInternalSubTransaction(std::ptr::null());
        pg_sys::MemoryContextSwitchTo(memory);
        let result = match catch_unwind(AssertUnwindSafe(|| as_role(role, work))) {
            Ok(result) => Some(result),
            Err(panic) if code_of_server_error(&*panic).is_some_and(is_fatal) => {
                resume_unwind(panic)
            }
            Err(_) => None,
        };
        if result.is_some() {
            pg_sys::ReleaseCurrentSubTransaction();
        } else {
            pg_sys::MemoryContextSwitchTo(memory);
            pg_sys::FlushErrorState();
            pg_sys::RollbackAndReleaseCurrentSubTransaction();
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
    as_owner(owner, || run(statement))
}

/// Runs one of the library's own statements as `role`.
pub fn run_as(role: Oid, statement: &[u8]) -> Option<Vec<u8>> {
    as_role(role, || run(statement))
}

fn run(statement: &[u8]) -> Option<Vec<u8>> {
    // SAFETY: the value is copied before SPI_finish frees it. After an error the server cleans up.
    unsafe {
        pg_sys::SPI_connect();
        pg_sys::SPI_execute(pg_sys::pnstrdup(statement.as_ptr().cast(), statement.len()), false, 0);
        let rows = pg_sys::SPI_tuptable.as_ref().filter(|_| pg_sys::SPI_processed > 0);
        let value = rows.map(|rows| pg_sys::SPI_getvalue(*rows.vals, rows.tupdesc, 1));
        let value = value.filter(|text| !text.is_null()).map(|text| copied(CStr::from_ptr(text)));
        pg_sys::SPI_finish();
        value
    }
}

/// A copy of a text, which may be larger than the memory that is left.
fn copied(text: &CStr) -> Vec<u8> {
    let mut copy = Vec::new();
    copy.try_reserve_exact(text.count_bytes()).unwrap_or_else(|_| raise(Error::NoMemory));
    copy.extend_from_slice(text.to_bytes());
    copy
}

/// Refuses `action` to all but superusers.
pub fn require_superuser(action: &'static str) {
    // SAFETY: a catalog lookup, inside the caller's transaction.
    if !unsafe { pg_sys::superuser() } {
        raise(Error::NotSuperuser { action });
    }
}
