//! What it takes to write a call or a constant, remembered so that planning need not look it up.

use pgrx::pg_sys::{self, Oid};

use super::cache::Cache;
use super::routine::Routine;

/// A function of up to four arguments.
#[derive(Clone, Copy)]
pub struct Signature {
    /// Their types, and then zeros.
    pub arguments: [Oid; 4],
    pub result: Oid,
    /// How to call it, if that runs no user's code and always gives the same result.
    pub body: Option<pg_sys::FmgrInfo>,
}

// SAFETY: the body points only at code. Its memory context is set anew before each call.
unsafe impl Send for Signature {}

/// How the values of a base type are stored.
#[derive(Clone, Copy)]
pub struct Storage {
    pub length: i16,
    pub by_value: bool,
    pub collation: Oid,
}

static SIGNATURES: Cache<u32, Signature> = Cache::new();
static STORAGES: Cache<u32, Storage> = Cache::new();
static OPERATORS: Cache<u32, Oid> = Cache::new();

/// For when any function has changed. The types and operators here go only with their functions.
pub fn forget() {
    SIGNATURES.forget_all();
    STORAGES.forget_all();
    OPERATORS.forget_all();
}

impl Signature {
    pub fn of(function: Oid) -> Self {
        SIGNATURES.get(function.to_u32(), || {
            let routine = Routine::find(function).expect("the function exists");
            Self {
                arguments: padded(routine.argument_types().iter().copied()),
                result: routine.form().prorettype,
                body: routine.is_harmless().then(|| body_of(function)),
            }
        })
    }
}

impl Storage {
    pub fn of(type_oid: Oid) -> Self {
        // SAFETY: catalog lookups, inside the caller's transaction.
        STORAGES.get(type_oid.to_u32(), || unsafe {
            Self {
                length: pg_sys::get_typlen(type_oid),
                by_value: pg_sys::get_typbyval(type_oid),
                collation: pg_sys::get_typcollation(type_oid),
            }
        })
    }
}

/// The function behind an `operator`.
pub fn function_of(operator: Oid) -> Oid {
    // SAFETY: a catalog lookup, inside the caller's transaction.
    OPERATORS.get(operator.to_u32(), || unsafe { pg_sys::get_opcode(operator) })
}

fn body_of(function: Oid) -> pg_sys::FmgrInfo {
    let mut body = pg_sys::FmgrInfo::default();
    // SAFETY: a catalog lookup, inside the caller's transaction.
    unsafe { pg_sys::fmgr_info(function, &mut body) };
    body
}

/// Up to four types, and then zeros.
#[inline]
pub fn padded(mut types: impl Iterator<Item = Oid>) -> [Oid; 4] {
    let all = std::array::from_fn(|_| types.next().unwrap_or(pg_sys::InvalidOid));
    assert!(types.next().is_none());
    all
}
