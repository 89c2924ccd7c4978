//! The functions that the planner knows in a query, and those that it calls itself.

use std::ffi::CStr;

use pgrx::pg_sys::{self, Oid};

use super::kinds::{IdKind, KINDS};
use crate::pg::catalog::cache::Cache;
use crate::pg::catalog::expr::Expr;
use crate::pg::catalog::routine::Routine;
use crate::pg::catalog::signature::{self, padded};

/// What a function tells about the key that is its first argument.
#[derive(Clone, Copy, PartialEq)]
pub enum FunctionRole {
    Time(&'static IdKind),
    Between(&'static IdKind),
    /// The time of a UUID of any version.
    AnyUuidTime,
    UuidVersion,
    Prefix,
}

static ROLES: Cache<u32, Option<FunctionRole>> = Cache::new();
/// By the address of the name, which is quicker to compare.
static HELPERS: Cache<(usize, [u32; 4]), Option<Oid>> = Cache::new();
static OPERATORS: Cache<(u32, u32), Oid> = Cache::new();

/// For when any function has changed.
pub fn forget() {
    ROLES.forget_all();
    HELPERS.forget_all();
    OPERATORS.forget_all();
    signature::forget();
}

/// The role of the function that `call` calls.
#[inline]
pub fn role_of(call: Expr) -> Option<FunctionRole> {
    role(call.get::<pg_sys::FuncExpr>()?.funcid)
}

#[inline]
pub fn role(function: Oid) -> Option<FunctionRole> {
    const UUID_EXTRACT_TIMESTAMP: u32 = 6342;
    const UUID_EXTRACT_VERSION: u32 = 6343;
    match function.to_u32() {
        UUID_EXTRACT_TIMESTAMP if pg_sys::PG_MAJORVERSION_NUM >= 18 => {
            Some(FunctionRole::AnyUuidTime)
        }
        UUID_EXTRACT_VERSION if pg_sys::PG_MAJORVERSION_NUM >= 17 => {
            Some(FunctionRole::UuidVersion)
        }
        ..pg_sys::FirstNormalObjectId => None,
        number => ROLES.get(number, || role_named(Routine::find(function)?.exported_as()?)),
    }
}

fn role_named(name: &[u8]) -> Option<FunctionRole> {
    let of_kind = |kind: &'static IdKind| {
        (kind.extractor == name)
            .then_some(FunctionRole::Time(kind))
            .or((kind.between == name).then_some(FunctionRole::Between(kind)))
    };
    match name {
        b"uuid_timestamp" => Some(FunctionRole::AnyUuidTime),
        b"uuid_version" => Some(FunctionRole::UuidVersion),
        b"typeid_type" => Some(FunctionRole::Prefix),
        _ => KINDS.iter().find_map(of_kind),
    }
}

/// The internal function that takes these arguments, if everyone may call it.
fn helper(name: &'static CStr, arguments: &[Expr]) -> Option<Oid> {
    let types = padded(arguments.iter().map(|argument| argument.type_oid()));
    HELPERS.get((name.as_ptr().addr(), types.map(Oid::to_u32)), || {
        Some(
            Routine::internal(name, &types[..arguments.len()])
                .filter(Routine::is_public)?
                .form()
                .oid,
        )
    })
}

/// A call of that function, or its result if that is known.
pub fn call(name: &'static CStr, arguments: &[Expr]) -> Option<Expr> {
    Some(Expr::folded_call(helper(name, arguments)?, arguments))
}

/// The B-tree family of a `key`'s type.
pub fn family_of(key: Expr) -> Oid {
    let wanted = pg_sys::TYPECACHE_BTREE_OPFAMILY as _;
    // SAFETY: a catalog lookup, inside the caller's transaction.
    unsafe { (*pg_sys::lookup_type_cache(key.type_oid(), wanted)).btree_opf }
}

/// The operator of that family for a `strategy`.
pub fn operator_of(key: Expr, strategy: u32) -> Oid {
    let own = key.type_oid();
    // SAFETY: a catalog lookup, inside the caller's transaction.
    OPERATORS.get((own.to_u32(), strategy), || unsafe {
        pg_sys::get_opfamily_member(family_of(key), own, own, strategy as _)
    })
}
