//! Recognising the time of an ID.

use std::ffi::CStr;

use ids::Layout;
use pgrx::pg_sys::{self, AttrNumber, Oid};

use crate::pg::catalog::expr::Expr;
use crate::pg::catalog::routine::Routine;

/// What the planner needs to know about a kind of ID.
#[derive(PartialEq)]
pub struct Kind {
    /// The Rust functions behind its `X_timestamp`, and behind its `_between`.
    extractor: &'static [u8],
    between: &'static [u8],
    /// The SQL function that turns a time into a key.
    pub bound: &'static CStr,
    /// Whether keys that have no time sort among those that do.
    pub has_strays: bool,
    /// Whether keys rise with time only among those of one prefix.
    pub has_prefix: bool,
}

const KINDS: [Kind; 5] = [
    kind(b"flake_timestamp", b"flake_within", c"idmint_flake_bound", false),
    kind(b"uuidv7_timestamp", b"uuidv7_within", c"idmint_uuidv7_bound", true),
    kind(b"objectid_timestamp", b"objectid_within", c"idmint_objectid_bound", false),
    kind(b"ulid_time", b"ulid_between", c"idmint_ulid_bound", false),
    Kind { has_prefix: true, ..kind(b"typeid_timestamp", b"", c"idmint_typeid_bound", true) },
];

const fn kind(
    extractor: &'static [u8],
    between: &'static [u8],
    bound: &'static CStr,
    has_strays: bool,
) -> Kind {
    Kind { extractor, between, bound, has_strays, has_prefix: false }
}

/// The time of some key.
#[derive(Clone, Copy)]
pub struct Time {
    pub kind: &'static Kind,
    pub key: Expr,
    /// For a 64-bit key, the layout and the constant that it came in.
    pub layout: Option<(Layout, Expr)>,
    /// For a TypeID, the prefix that every key in the result has, once that is known.
    pub prefix: Option<Expr>,
    /// The function that named it, which shares its schema with the kind's other ones.
    pub function: Oid,
}

impl Time {
    /// The time that a call of `X_timestamp` returns.
    pub fn of_extractor(call: Expr) -> Option<Self> {
        Self::of_call(call, pg_sys::TIMESTAMPTZOID, 1, |kind| kind.extractor)
    }

    /// The time that a call of `_between` tests.
    pub fn of_between(call: Expr) -> Option<Self> {
        Self::of_call(call, pg_sys::BOOLOID, 3, |kind| kind.between)
    }

    fn of_call(
        call: Expr,
        result: Oid,
        layout_at: usize,
        name: fn(&Kind) -> &[u8],
    ) -> Option<Self> {
        let function =
            call.get::<pg_sys::FuncExpr>().filter(|call| call.funcresulttype == result)?.funcid;
        if function.to_u32() < pg_sys::FirstNormalObjectId {
            return None;
        }
        let routine = Routine::find(function)?;
        let exported = routine.exported_as()?;
        let kind = KINDS.iter().find(|kind| name(kind) == exported)?;
        let layout = match call.arguments().get(layout_at) {
            Some(&layout) => Some((Routine::layout(layout)?, layout)),
            None => None,
        };
        let key = call.arguments()[0];
        // A uuid column that is cast to ulid has the same order, and its index is one of uuid's.
        let key = if key.bare().is_of(pg_sys::UUIDOID) { key.bare() } else { key };
        Some(Self { kind, key, layout, prefix: None, function })
    }

    /// The key's column, unless the key is an expression.
    pub fn column(self) -> Option<AttrNumber> {
        self.key.bare().get::<pg_sys::Var>().map(|column| column.varattno)
    }

    pub fn has_era(self) -> bool {
        self.layout.is_some_and(|(layout, _)| layout.has_era())
    }

    /// Whether both read their keys in the same way.
    pub fn is_like(self, other: Self) -> bool {
        self.kind == other.kind && self.layout == other.layout
    }

    /// The operator of the key's type for a B-tree `strategy`.
    pub fn operator(self, strategy: u32) -> Oid {
        let key = self.key.type_oid();
        // SAFETY: catalog lookups, inside the caller's transaction. Every kind has a B-tree class.
        unsafe {
            let family =
                (*pg_sys::lookup_type_cache(key, pg_sys::TYPECACHE_BTREE_OPFAMILY as _)).btree_opf;
            pg_sys::get_opfamily_member(family, key, key, strategy as _)
        }
    }
}

impl PartialEq for Time {
    fn eq(&self, other: &Self) -> bool {
        self.is_like(*other) && self.key == other.key
    }
}

/// The B-tree strategy of an operator that compares dates and times, or 0.
pub fn strategy_of(operator: Oid) -> u32 {
    const DATETIME_OPS: Oid = Oid::from_u32(434);
    // SAFETY: a catalog lookup, inside the caller's transaction.
    unsafe { pg_sys::get_op_opfamily_strategy(operator, DATETIME_OPS) as u32 }
}
