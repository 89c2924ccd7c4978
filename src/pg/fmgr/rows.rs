//! Functions that return many rows.

use pgrx::pg_sys::{self, Datum};
use pgrx::{PgMemoryContexts, PgTupleDesc};

use super::call::Call;
use super::datum::{Typed, Value};

/// The columns of one returned row, from values of any types.
macro_rules! row {
    ($($column:expr),+ $(,)?) => { [$($crate::pg::Field::new($column)),+] };
}
pub(crate) use row;

/// A column of a returned row, which knows its SQL type.
pub struct Field(pg_sys::Oid, Option<Datum>);

impl Field {
    pub fn new<T: Typed + Value>(value: T) -> Self {
        Self(T::TYPE, value.into_datum())
    }
}

impl Call<'_> {
    /// For a function that the server calls once for each row, so that no row is stored: whether
    /// this call is one of the first `count`. If not, the function's result is ignored.
    pub fn wants_row(self, count: u64) -> bool {
        // SAFETY: these are the server's SRF_ macros. The first call refuses a caller that cannot
        // take a set, so `resultinfo` is valid after it.
        unsafe {
            let kept = &raw mut (*(*self.0).flinfo).fn_extra;
            if (*kept).is_null() {
                pg_sys::init_MultiFuncCall(self.0);
            }
            let state = (*kept).cast::<pg_sys::FuncCallContext>();
            let set = (*self.0).resultinfo.cast::<pg_sys::ReturnSetInfo>();
            (*state).call_cntr += 1;
            let wanted = (*state).call_cntr <= count;
            if wanted {
                (*set).isDone = pg_sys::ExprDoneCond::ExprMultipleResult;
            } else {
                pg_sys::end_MultiFuncCall(self.0, state);
                (*set).isDone = pg_sys::ExprDoneCond::ExprEndResult;
            }
            wanted
        }
    }

    /// Returns all of a function's rows at once.
    pub fn return_rows<const N: usize>(self, rows: impl IntoIterator<Item = [Field; N]>) {
        // SAFETY: the executor passes `resultinfo` to a function that is declared to return a
        // table, and reads the store and its description from the query's memory afterwards.
        unsafe {
            let set = (*self.0).resultinfo.cast::<pg_sys::ReturnSetInfo>();
            let set = set.as_mut().expect("the function returns a table");
            PgMemoryContexts::For((*set.econtext).ecxt_per_query_memory).switch_to(|_| {
                pg_sys::get_call_result_type(self.0, std::ptr::null_mut(), &mut set.setDesc);
                set.setResult = pg_sys::tuplestore_begin_heap(true, false, pg_sys::work_mem);
            });
            set.returnMode = pg_sys::SetFunctionReturnMode::SFRM_Materialize;
            let declared = PgTupleDesc::from_pg_unchecked(set.setDesc);
            for row in rows {
                let types = row.iter().map(|field| field.0);
                assert!(types.eq(declared.iter().map(|column| column.atttypid)), "as declared");
                let mut nulls = row.each_ref().map(|field| field.1.is_none());
                let mut values = row.map(|field| field.1.unwrap_or(Datum::null()));
                let (values, nulls) = (values.as_mut_ptr(), nulls.as_mut_ptr());
                pg_sys::tuplestore_putvalues(set.setResult, set.setDesc, values, nulls);
            }
        }
    }
}
