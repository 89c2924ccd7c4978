//! Asking whether any row of a table passes a test, whatever the caller may see of it.

use std::ffi::{CStr, CString};
use std::ops::RangeInclusive;
use std::ptr::null_mut;

use ids::printable;
use pgrx::pg_sys::{self, Oid};

use crate::pg::catalog::columns::Column;
use crate::pg::catalog::expr::Expr;
use crate::pg::catalog::rights::as_role;
use crate::pg::catalog::tables::class_of;

/// A table's name, for a message.
pub fn name_of(table: Oid) -> String {
    // SAFETY: a name ends in a zero.
    class_of(table).map_or_else(String::new, |class| unsafe {
        printable(CStr::from_ptr(class.relname.data.as_ptr()).to_bytes())
    })
}

/// Whether the `column` differs from an `expression`, which must run no user's code.
pub fn any_differs(table: Oid, column: &Column, expression: Expr) -> bool {
    any_row(table, || {
        // SAFETY: the expression reads this table, and the result is copied at once.
        let computed = unsafe {
            let names = pg_sys::deparse_context_for(c"own".as_ptr(), table);
            CStr::from_ptr(pg_sys::deparse_expression(expression.node(), names, false, true))
        };
        let (stored, computed) = (&column.quoted_name()[..], computed.to_bytes());
        [b"num_nulls(", stored, b", ", computed, b") = 1 OR ", stored, b" <> ", computed].concat()
    })
}

/// Whether the `column` holds one of these `keys`.
pub fn any_within(table: Oid, column: &Column, keys: &RangeInclusive<i64>) -> bool {
    let range = format!("::bigint BETWEEN '{}' AND '{}'", keys.start(), keys.end());
    any_row(table, || [&column.quoted_name(), range.as_bytes()].concat())
}

/// It waits for the table's writers, keeps new ones out, and reads the latest rows as the owner.
fn any_row(table: Oid, test: impl FnOnce() -> Vec<u8>) -> bool {
    if class_of(table).is_none_or(|class| class.relkind as u8 != pg_sys::RELKIND_RELATION) {
        return false;
    }
    // SAFETY: the lock lasts until the transaction ends.
    unsafe { pg_sys::LockRelationOid(table, pg_sys::ShareLock as _) };
    let Some(class) = class_of(table) else { return false };

    // SAFETY: `as_role` undoes the settings and the context. After an error the server cleans up.
    as_role(class.relowner, || unsafe {
        let (mut owner, mut context) = (pg_sys::InvalidOid, 0);
        pg_sys::GetUserIdAndSecContext(&mut owner, &mut context);
        pg_sys::SetUserIdAndSecContext(owner, context | pg_sys::SECURITY_NOFORCE_RLS as i32);
        set(c"search_path", c"pg_catalog, pg_temp");
        set(c"idmint.rewrite_time_queries", c"off");
        // This keeps the other guards from refusing the query.
        set(c"check_function_bodies", c"off");

        // A child has its own expression. But TimescaleDB leaves compressed rows out after ONLY.
        let only: &[u8] = if class.relhassubclass { b"ONLY " } else { b"" };
        let schema = pg_sys::get_namespace_name(class.relnamespace);
        let name = pg_sys::quote_qualified_identifier(schema, class.relname.data.as_ptr());
        let name = CStr::from_ptr(name).to_bytes();
        let query = [b"SELECT FROM ", only, name, b" WHERE ", &test(), b" LIMIT 1"].concat();
        let query = CString::new(query).expect("text has no zero byte");

        pg_sys::SPI_connect();
        let plan = pg_sys::SPI_prepare(query.as_ptr(), 0, null_mut());
        let latest = pg_sys::GetLatestSnapshot();
        pg_sys::SPI_execute_snapshot(
            plan,
            null_mut(),
            null_mut(),
            latest,
            null_mut(),
            false,
            true,
            0,
        );
        let found = pg_sys::SPI_processed > 0;
        pg_sys::SPI_finish();
        found
    })
}

fn set(name: &CStr, value: &CStr) {
    use pg_sys::{GucAction::GUC_ACTION_SAVE, GucContext::PGC_USERSET, GucSource::PGC_S_SESSION};
    let (name, value) = (name.as_ptr(), value.as_ptr());
    // SAFETY: this is how the server applies a function's SET clause.
    unsafe {
        pg_sys::set_config_option(
            name,
            value,
            PGC_USERSET,
            PGC_S_SESSION,
            GUC_ACTION_SAVE,
            true,
            0,
            false,
        )
    };
}
