//! Finding a column's highest key in a range, with a plan that the session keeps.

use std::ffi::{CStr, CString};

use pgrx::FromDatum;
use pgrx::pg_sys::{self, Oid, SPIPlanPtr};

use super::cache::Cache;
use super::tables::class_of;

/// By statement and options. The server plans each anew when its table changes.
static PLANS: Cache<(CString, u32), KeptPlan> = Cache::new();

#[derive(Clone, Copy)]
struct KeptPlan(SPIPlanPtr);

// SAFETY: the server has moved it to memory that lasts for the session.
unsafe impl Send for KeptPlan {}

/// The highest key from `low` to `high` that a new statement of the caller's would see.
pub fn highest_key(table: Oid, column: &CStr, low: i64, high: i64) -> Option<i64> {
    let class = class_of(table)?;
    // A generic plan would lock every partition at each call.
    let options = if class.relhassubclass { pg_sys::CURSOR_OPT_CUSTOM_PLAN } else { 0 };
    let search = search(&class, column)?;
    let (mut types, mut bounds) = ([pg_sys::INT8OID; 2], [low.into(), high.into()]);
    // SAFETY: a kept plan is never freed, and the cast makes the result a bigint, which is read
    // before SPI_finish. After an error the server cleans up.
    unsafe {
        pg_sys::SPI_connect();
        let KeptPlan(plan) = PLANS.get((search.clone(), options), || {
            let plan =
                pg_sys::SPI_prepare_cursor(search.as_ptr(), 2, types.as_mut_ptr(), options as _);
            pg_sys::SPI_keepplan(plan);
            KeptPlan(plan)
        });
        pg_sys::SPI_execute_plan(plan, bounds.as_mut_ptr(), std::ptr::null(), false, 1);
        let rows = pg_sys::SPI_tuptable.as_ref().filter(|_| pg_sys::SPI_processed > 0);
        let highest = rows.and_then(|rows| {
            let mut is_null = false;
            let key = pg_sys::SPI_getbinval(*rows.vals, rows.tupdesc, 1, &mut is_null);
            i64::from_datum(key, is_null)
        });
        pg_sys::SPI_finish();
        highest
    }
}

fn search(class: &pg_sys::FormData_pg_class, column: &CStr) -> Option<CString> {
    // SAFETY: the names end in a zero byte, and the quoted ones last as long as the call.
    let (table, key) = unsafe {
        let schema = pg_sys::get_namespace_name(class.relnamespace).as_ref()?;
        let table = pg_sys::quote_qualified_identifier(schema, class.relname.data.as_ptr());
        let key = pg_sys::quote_identifier(column.as_ptr());
        (CStr::from_ptr(table).to_bytes(), CStr::from_ptr(key).to_bytes())
    };
    let parts: [&[u8]; 9] = [
        b"SELECT t.",
        key,
        b"::bigint FROM ",
        table,
        b" AS t WHERE t.",
        key,
        b" BETWEEN $1 AND $2 ORDER BY t.",
        key,
        b" DESC LIMIT 1",
    ];
    CString::new(parts.concat()).ok()
}
