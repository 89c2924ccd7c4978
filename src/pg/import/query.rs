//! Running a query as the caller, with a plan that the session keeps.

use std::ffi::{CStr, CString};

use pgrx::pg_sys::{self, Datum, Oid, SPIPlanPtr};

use crate::pg::catalog::cache::Cache;
use crate::pg::fmgr::datum::Argument;

/// By text, types and options. The server plans each anew when what it names has changed.
static PLANS: Cache<(CString, Vec<u32>, u32), KeptPlan> = Cache::new();

#[derive(Clone, Copy)]
struct KeptPlan(SPIPlanPtr);

// SAFETY: the server has moved it to memory that lasts for the session.
unsafe impl Send for KeptPlan {}

/// A row of a query's result.
pub struct Row<'a>(&'a pg_sys::SPITupleTable, pg_sys::HeapTuple);

impl<'a> Row<'a> {
    /// The value at a `place`, counted from 1.
    ///
    /// # Safety
    /// It must be of the matching SQL type.
    pub unsafe fn get<T: Argument<'a>>(&self, place: i32) -> Option<T> {
        let mut is_null = false;
        // SAFETY: the row belongs to this result, and our caller vouches for the type.
        unsafe {
            let value = pg_sys::SPI_getbinval(self.1, self.0.tupdesc, place, &mut is_null);
            (!is_null).then(|| T::from_datum(value))
        }
    }

    pub fn type_at(&self, place: i32) -> Oid {
        // SAFETY: the result is still there.
        unsafe { pg_sys::SPI_gettypeid(self.0.tupdesc, place) }
    }
}

/// What `read` makes of the rows that a new statement of the caller's would see.
///
/// # Safety
/// Each argument must be a value of the type beside it.
pub unsafe fn rows<T, const N: usize>(
    query: &CStr,
    options: u32,
    arguments: [(Oid, Datum); N],
    read: impl Fn(Row) -> Option<T>,
) -> Vec<T> {
    let mut types = arguments.map(|(type_oid, _)| type_oid);
    let mut values = arguments.map(|(_, value)| value);
    // SAFETY: a kept plan is never freed, and the rows are read before SPI_finish frees them. After
    // an error the server cleans up.
    unsafe {
        pg_sys::SPI_connect();
        let KeptPlan(plan) =
            PLANS.get((query.into(), types.map(Oid::to_u32).into(), options), || {
                let plan = pg_sys::SPI_prepare_cursor(
                    query.as_ptr(),
                    N as _,
                    types.as_mut_ptr(),
                    options as _,
                );
                pg_sys::SPI_keepplan(plan);
                KeptPlan(plan)
            });
        pg_sys::SPI_execute_plan(plan, values.as_mut_ptr(), std::ptr::null(), false, 0);
        let result = &*pg_sys::SPI_tuptable;
        let rows = (0..result.numvals as usize).map(|row| Row(result, *result.vals.add(row)));
        let read = rows.filter_map(read).collect();
        pg_sys::SPI_finish();
        read
    }
}
