//! Looking for keys in a surveyed column.

use std::ffi::{CStr, CString};

use ids::Column;
use pgrx::IntoDatum;
use pgrx::pg_sys::{self, Datum, INT8ARRAYOID, INT8OID, Oid};

use super::query::rows;
use super::survey::Survey;
use crate::pg::catalog::tables::class_of;
use crate::pg::fmgr::memory::varlena;

impl Column for Survey {
    fn highest_key(&self, low: i64, high: i64) -> Option<i64> {
        let bounds = [(INT8OID, low.into()), (INT8OID, high.into())];
        // SAFETY: both are bigints.
        unsafe { self.keys("BETWEEN $1 AND $2 ORDER BY 1 DESC LIMIT 1", bounds) }.pop()
    }

    fn stored(&self, ids: &[i64]) -> Vec<i64> {
        let ids = ids.into_datum().expect("an array is not NULL");
        // SAFETY: it is an array of bigints.
        unsafe { self.keys("= ANY ($1) GROUP BY 1", [(INT8ARRAYOID, ids)]) }
    }

    fn recent_id(&self, tick: i64) -> Option<i64> {
        let (row_type, row) = &self.row;
        let arguments = [(INT8OID, tick.into()), (*row_type, varlena(row))];
        // SAFETY: those bytes came from a row of this type, and the function returns a bigint.
        unsafe { rows(c"SELECT _idmint.recent_id($1, $2)", 0, arguments, |row| row.get(1)) }.pop()
    }
}

impl Survey {
    /// The keys that pass a `test`. The table may have another name than at the last call.
    ///
    /// # Safety
    /// Each argument must be a value of the type beside it.
    unsafe fn keys<const N: usize>(&self, test: &str, arguments: [(Oid, Datum); N]) -> Vec<i64> {
        let class = class_of(self.root).expect("the survey has locked the table");
        // A generic plan would lock every partition at each call.
        let options = if class.relhassubclass { pg_sys::CURSOR_OPT_CUSTOM_PLAN } else { 0 };
        // SAFETY: the names end in a zero byte, and the quoted ones last as long as the call.
        let (table, key) = unsafe {
            let schema = pg_sys::get_namespace_name(class.relnamespace);
            let table = pg_sys::quote_qualified_identifier(schema, class.relname.data.as_ptr());
            let key = pg_sys::quote_identifier(self.column.as_ptr());
            (CStr::from_ptr(table).to_bytes(), CStr::from_ptr(key).to_bytes())
        };
        let parts: [&[u8]; 8] = [
            b"SELECT t.",
            key,
            b"::bigint FROM ",
            table,
            b" AS t WHERE t.",
            key,
            b" ",
            test.as_bytes(),
        ];
        let query = CString::new(parts.concat()).expect("no part holds a zero");
        // SAFETY: our caller's promise, and the cast makes the result a bigint.
        unsafe { rows(&query, options, arguments, |row| row.get(1)) }
    }
}
