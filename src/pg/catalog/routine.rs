//! What the catalog says about a function.

use std::ffi::CStr;

use ids::Layout;
use pgrx::pg_sys::{self, Datum, List, Oid, SysCacheIdentifier};

use super::expr::Expr;
use super::schemas::internal_schema;
use super::tree::{items, node_as};
use crate::pg::fmgr::datum::{Argument, Whole};

/// The number of one of the server's caches of the catalog.
#[cfg(not(feature = "pg19"))]
pub type CacheId = std::ffi::c_int;
#[cfg(feature = "pg19")]
pub type CacheId = SysCacheIdentifier::Type;

/// A function's row in the catalog, held until this is dropped.
pub struct Routine(pg_sys::HeapTuple);

impl Routine {
    const CACHE: CacheId = SysCacheIdentifier::PROCOID as _;

    pub fn find(function: Oid) -> Option<Self> {
        // SAFETY: a catalog lookup, inside the caller's transaction.
        let row = unsafe { pg_sys::SearchSysCache1(Self::CACHE, function.into()) };
        (!row.is_null()).then(|| Self(row))
    }

    /// The internal function in C that has this name and these argument types.
    pub fn internal(name: &CStr, types: &[Oid]) -> Option<Self> {
        // SAFETY: a catalog lookup, inside the caller's transaction.
        let function = unsafe {
            pg_sys::GetSysCacheOid(
                SysCacheIdentifier::PROCNAMEARGSNSP as _,
                pg_sys::Anum_pg_proc_oid as _,
                name.as_ptr().into(),
                pg_sys::buildoidvector(types.as_ptr(), types.len() as _).into(),
                internal_schema().into(),
                Datum::null(),
            )
        };
        Self::find(function).filter(|routine| routine.exported_as().is_some())
    }

    /// Whether everyone may call it.
    pub fn is_public(&self) -> bool {
        let (function, public) = (self.form().oid, pg_sys::InvalidOid);
        let execute = pg_sys::ACL_EXECUTE as _;
        // SAFETY: a catalog lookup, inside the caller's transaction.
        unsafe {
            #[cfg(any(feature = "pg14", feature = "pg15"))]
            let verdict = pg_sys::pg_proc_aclcheck(function, public, execute);
            #[cfg(not(any(feature = "pg14", feature = "pg15")))]
            let verdict =
                pg_sys::object_aclcheck(pg_sys::ProcedureRelationId, function, public, execute);
            verdict == pg_sys::AclResult::ACLCHECK_OK
        }
    }

    /// The columns of fixed width.
    pub fn form(&self) -> &pg_sys::FormData_pg_proc {
        // SAFETY: the row is one of pg_proc, and is held.
        unsafe { &*pg_sys::GETSTRUCT(self.0).cast() }
    }

    pub fn name(&self) -> &[u8] {
        // SAFETY: a name ends in a zero.
        unsafe { CStr::from_ptr(self.form().proname.data.as_ptr()) }.to_bytes()
    }

    pub fn argument_types(&self) -> &[Oid] {
        // SAFETY: the row is held, and this array in it has that length.
        unsafe {
            let form = pg_sys::GETSTRUCT(self.0).cast::<pg_sys::FormData_pg_proc>();
            let first = (&raw const (*form).proargtypes.values).cast();
            std::slice::from_raw_parts(first, (*form).pronargs as usize)
        }
    }

    /// Whether it is immutable and written in C, and so runs no user's code.
    pub fn is_harmless(&self) -> bool {
        let form = self.form();
        form.provolatile as u8 == pg_sys::PROVOLATILE_IMMUTABLE
            && [pg_sys::INTERNALlanguageId, pg_sys::ClanguageId].contains(&form.prolang.to_u32())
    }

    /// The name of the Rust function behind it, if it is one of this library's. Only a superuser
    /// can declare those, so it has the arguments that the files in `sql` give it.
    pub fn exported_as(&self) -> Option<&[u8]> {
        // A package for `extension_control_path` may name the library without a folder.
        let library =
            self.text(pg_sys::Anum_pg_proc_probin)?.rsplit(|&byte| byte == b'/').next()?;
        let is_ours = self.form().prolang == pg_sys::ClanguageId.into() && library == b"idmint";
        self.text(pg_sys::Anum_pg_proc_prosrc).filter(|_| is_ours)?.strip_suffix(b"_wrapper")
    }

    /// What a `call` of it returns, if it has a standard SQL body that is just one expression.
    pub fn inlined(&self, call: Expr) -> Option<Expr> {
        let body = self.column(pg_sys::Anum_pg_proc_prosqlbody)?;
        // SAFETY: the column holds a query, or BEGIN ATOMIC's list of a list of them.
        let result = unsafe {
            let mut node = pg_sys::stringToNode(pg_sys::text_to_cstring(body.cast_mut_ptr()));
            while let Some(list) = node_as::<List>(node) {
                let [only] = items(list) else { return None };
                node = *only;
            }
            let query = node_as::<pg_sys::Query>(node).filter(|query| is_expression(query))?;
            let [result] = items::<pg_sys::TargetEntry>(query.targetList) else { return None };
            // The stored body lacks the cast to the declared type.
            let written = (**result).expr.cast();
            let cast = pg_sys::coerce_to_target_type(
                std::ptr::null_mut(),
                written,
                pg_sys::exprType(written),
                self.form().prorettype,
                -1,
                pg_sys::CoercionContext::COERCION_ASSIGNMENT,
                pg_sys::CoercionForm::COERCE_IMPLICIT_CAST,
                -1,
            );
            Expr::new(cast.as_mut()?)
        };
        let arguments = self.arguments_of(call)?;
        let passed = |part: Expr| {
            let place = usize::try_from(part.get::<pg_sys::Param>()?.paramid - 1).ok()?;
            arguments.get(place).copied()
        };
        Some(result.with(&passed)).filter(|result| result.is_of(call.type_oid()))
    }

    /// The arguments of a `call` of it in their declared order, with the defaults.
    pub fn arguments_of(&self, call: Expr) -> Option<Vec<Expr>> {
        let call = call.get::<pg_sys::FuncExpr>();
        let call = call.filter(|call| call.funcid == self.form().oid && !call.funcretset)?;
        // SAFETY: it is a call of this function. The server copies the list before any change.
        let arguments = unsafe {
            let result = call.funcresulttype;
            Expr::of_list(pg_sys::expand_function_arguments(call.args, false, result, self.0))
        };
        Some(arguments.to_vec())
    }

    /// The layout that `expr` is, if it is a constant of the type `id_layout`.
    pub fn layout(expr: Expr) -> Option<Layout> {
        let constant = expr.get::<pg_sys::Const>().filter(|constant| !constant.constisnull)?;
        let (mut input, mut parameter) = (pg_sys::InvalidOid, pg_sys::InvalidOid);
        // SAFETY: catalog lookups, inside the caller's transaction.
        unsafe {
            let base = pg_sys::getBaseType(constant.consttype);
            pg_sys::getTypeInputInfo(base, &mut input, &mut parameter);
        }
        // SAFETY: only that type has this input function.
        (Self::find(input)?.exported_as()? == b"id_layout_in")
            .then(|| unsafe { Layout::from_datum(constant.constvalue) })
    }

    fn text(&self, column: u32) -> Option<&[u8]> {
        // SAFETY: both columns that are read this way are of type text.
        self.column(column).map(|datum| unsafe { Whole::from_datum(datum) }.0)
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

/// Whether a query always gives one row, and reads no table.
fn is_expression(query: &pg_sys::Query) -> bool {
    // SAFETY: a query's join tree is null or valid.
    let filter = unsafe { query.jointree.as_ref() }.map_or(std::ptr::null_mut(), |tree| tree.quals);
    query.commandType == pg_sys::CmdType::CMD_SELECT
        && !(query.hasAggs || query.hasWindowFuncs || query.hasTargetSRFs || query.hasSubLinks)
        && [query.rtable, query.cteList, query.groupingSets].iter().all(|list| list.is_null())
        && [filter, query.havingQual, query.limitCount, query.limitOffset, query.setOperations]
            .iter()
            .all(|node| node.is_null())
}
