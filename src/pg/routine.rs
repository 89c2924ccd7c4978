//! What the catalog says about a function.

use std::ffi::CStr;

use pgrx::pg_sys::{self, Datum, List, Node, Oid, SysCacheIdentifier};

use super::datum::Argument;
use super::tree::{items, node_as};

/// Two rows of `pg_language`, which pgrx's bindings lack.
pub const INTERNAL_LANGUAGE: Oid = Oid::from_u32(12);
pub const C_LANGUAGE: Oid = Oid::from_u32(13);

/// A function's row in the catalog, held until this is dropped.
pub struct Routine(pg_sys::HeapTuple);

impl Routine {
    const CACHE: i32 = SysCacheIdentifier::PROCOID as _;

    pub fn find(function: Oid) -> Option<Self> {
        // SAFETY: a catalog lookup, inside the caller's transaction.
        let row = unsafe { pg_sys::SearchSysCache1(Self::CACHE, function.into()) };
        (!row.is_null()).then(|| Self(row))
    }

    /// The function of this library's in the same schema that has this name and these argument
    /// types, if everyone may call it. The SQL of an older release may lack it.
    pub fn neighbour(&self, name: &CStr, types: &[Oid]) -> Option<Oid> {
        // SAFETY: catalog lookups, inside the caller's transaction.
        unsafe {
            let function = pg_sys::GetSysCacheOid(
                SysCacheIdentifier::PROCNAMEARGSNSP as _,
                pg_sys::Anum_pg_proc_oid as _,
                name.as_ptr().into(),
                pg_sys::buildoidvector(types.as_ptr(), types.len() as _).into(),
                self.form().pronamespace.into(),
                Datum::null(),
            );
            Self::find(function)?.exported_as()?;
            let (public, execute) = (pg_sys::InvalidOid, pg_sys::ACL_EXECUTE as _);
            #[cfg(any(feature = "pg14", feature = "pg15"))]
            let verdict = pg_sys::pg_proc_aclcheck(function, public, execute);
            #[cfg(not(any(feature = "pg14", feature = "pg15")))]
            let verdict =
                pg_sys::object_aclcheck(pg_sys::ProcedureRelationId, function, public, execute);
            (verdict == pg_sys::AclResult::ACLCHECK_OK).then_some(function)
        }
    }

    /// The columns of fixed width.
    pub fn form(&self) -> &pg_sys::FormData_pg_proc {
        // SAFETY: the row is one of pg_proc, and is held.
        unsafe { &*pg_sys::GETSTRUCT(self.0).cast() }
    }

    /// The name of the Rust function behind it, if it is one of this library's. Only a superuser
    /// can declare those, so it has the arguments that the files in `sql` give it.
    pub fn exported_as(&self) -> Option<&[u8]> {
        let library = self.text(pg_sys::Anum_pg_proc_probin)?;
        let is_ours = self.form().prolang == C_LANGUAGE && library.ends_with(b"/idmint");
        self.text(pg_sys::Anum_pg_proc_prosrc).filter(|_| is_ours)?.strip_suffix(b"_wrapper")
    }

    /// The expression that a SQL function returns, if it has a standard body and that is all of it.
    pub fn returned_expression(&self) -> Option<*mut Node> {
        let body = self.column(pg_sys::Anum_pg_proc_prosqlbody)?;
        // SAFETY: the column holds a query, or BEGIN ATOMIC's list of a list of them.
        unsafe {
            let mut node = pg_sys::stringToNode(pg_sys::text_to_cstring(body.cast_mut_ptr()));
            while let Some(list) = node_as::<List>(node) {
                let [only] = items(list) else { return None };
                node = *only;
            }
            let [result] = items::<pg_sys::TargetEntry>(node_as::<pg_sys::Query>(node)?.targetList)
            else {
                return None;
            };
            Some((**result).expr.cast())
        }
    }

    /// Puts the arguments of a `call` of it in their declared order, and adds the defaults.
    ///
    /// # Safety
    /// `call` must be a valid call of this function.
    pub unsafe fn fill_in(&self, call: &mut pg_sys::FuncExpr) {
        // SAFETY: our caller's promise.
        call.args = unsafe {
            pg_sys::expand_function_arguments(call.args, false, call.funcresulttype, self.0)
        };
    }

    fn text(&self, column: u32) -> Option<&[u8]> {
        // SAFETY: both columns that are read this way are of type text.
        self.column(column).map(|datum| unsafe { Argument::from_datum(datum) })
    }

    fn column(&self, column: u32) -> Option<Datum> {
        let mut is_null = false;
        // SAFETY: the row is held, and has this column.
        let datum =
            unsafe { pg_sys::SysCacheGetAttr(Self::CACHE, self.0, column as _, &mut is_null) };
        (!is_null).then_some(datum)
    }
}

impl Drop for Routine {
    fn drop(&mut self) {
        // SAFETY: the row came from this cache, and is released once.
        unsafe { pg_sys::ReleaseSysCache(self.0) }
    }
}
