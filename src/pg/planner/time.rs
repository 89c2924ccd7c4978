//! Recognising the time of an ID.

use ids::{Interval, Layout, UnixMicros};
use pgrx::pg_sys::{self, AttrNumber, Oid};

use super::functions::{FunctionRole, family_of, operator_of, role, role_of};
use super::kinds::{IdKind, UUID_V7};
use crate::pg::catalog::expr::Expr;
use crate::pg::fmgr::datum::Argument;

/// The B-tree family that compares dates and times.
pub const TIME_FAMILY: Oid = Oid::from_u32(434);

/// The time of some key.
#[derive(Clone, Copy)]
pub struct KeyTime {
    pub kind: &'static IdKind,
    pub key: Expr,
    /// For a 64-bit key, the layout and the constant that it came in.
    pub layout: Option<(Layout, Expr)>,
    /// For a TypeID, the prefix that every key in the result has, once that is known.
    pub prefix: Option<Expr>,
    /// Whether it also reads UUIDs of other versions, which do not rise with time.
    pub reads_any_version: bool,
}

impl KeyTime {
    /// The time that a call of `X_timestamp` returns.
    #[inline]
    pub fn of_extractor(call: Expr) -> Option<Self> {
        match role_of(call)? {
            FunctionRole::Time(kind) => Self::of_call(call, kind, 1),
            FunctionRole::AnyUuidTime => {
                Some(Self { reads_any_version: true, ..Self::of_call(call, &UUID_V7, 1)? })
            }
            _ => None,
        }
    }

    /// The time that a `_between` tests, given the arguments of this `call`.
    pub fn of_between(between: Oid, call: Expr) -> Option<Self> {
        let FunctionRole::Between(kind) = role(between)? else { return None };
        Self::of_call(call, kind, 3)
    }

    fn of_call(call: Expr, kind: &'static IdKind, layout_at: usize) -> Option<Self> {
        let read = |layout: Expr| {
            let constant = layout.get::<pg_sys::Const>().filter(|known| !known.constisnull)?;
            // SAFETY: each of our functions that has an argument here declares it as a layout.
            Some((unsafe { Layout::from_datum(constant.constvalue) }, layout))
        };
        let layout = match call.arguments().get(layout_at) {
            Some(&layout) => Some(read(layout)?),
            None => None,
        };
        let key = call.arguments()[0];
        // A uuid column that is cast to ulid has the same order, and its index is one of uuid's.
        let is_cast = key.get::<pg_sys::RelabelType>().is_some();
        let key = if is_cast && key.bare().is_of(pg_sys::UUIDOID) { key.bare() } else { key };
        Some(Self { kind, key, layout, prefix: None, reads_any_version: false })
    }

    /// The key's column, unless the key is an expression.
    pub fn column(self) -> Option<AttrNumber> {
        self.key.bare().get::<pg_sys::Var>().map(|column| column.varattno)
    }

    pub fn has_era(self) -> bool {
        self.layout.is_some_and(|(layout, _)| layout.has_era())
    }

    /// The B-tree family of the key's type.
    pub fn family(self) -> Oid {
        family_of(self.key)
    }

    /// The operator of that family for a `strategy`.
    pub fn operator(self, strategy: u32) -> Oid {
        operator_of(self.key, strategy)
    }
}

impl PartialEq for KeyTime {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
            && self.layout.map(|(layout, _)| layout) == other.layout.map(|(layout, _)| layout)
            && self.key == other.key
    }
}

/// About the value of a `time` that is `now()`, or is an interval away from that or a constant.
/// It is good for an estimate, but not for a plan.
pub fn about(time: Expr) -> Option<UnixMicros> {
    let unshifted = |time: Expr| match time.function().map(Oid::to_u32) {
        // SAFETY: the server gives a `timestamptz`.
        Some(pg_sys::F_NOW) => Some(unsafe {
            UnixMicros::from_datum(pg_sys::GetCurrentTransactionStartTimestamp().into())
        }),
        _ => time.value(),
    };
    let sign = match time.function()?.to_u32() {
        pg_sys::F_TIMESTAMPTZ_PL_INTERVAL => 1,
        pg_sys::F_TIMESTAMPTZ_MI_INTERVAL => -1,
        _ => return unshifted(time),
    };
    let &[start, shift] = time.arguments() else { return None };
    shift.value::<Interval>()?.roughly_from(unshifted(start)?, sign)
}

/// Whether an `operator` is the `key`'s `>=`.
pub fn is_lower_bound(operator: Oid, key: Expr) -> bool {
    // SAFETY: a catalog lookup, inside the caller's transaction.
    let strategy = unsafe { pg_sys::get_op_opfamily_strategy(operator, family_of(key)) };
    strategy as u32 == pg_sys::BTGreaterEqualStrategyNumber
}

/// The B-tree strategy of an operator that compares dates and times: 1 to 5 for `<`, `<=`, `=`,
/// `>=` and `>`.
pub fn strategy_of(operator: Oid) -> Option<u32> {
    // SAFETY: a catalog lookup, inside the caller's transaction.
    let strategy = unsafe { pg_sys::get_op_opfamily_strategy(operator, TIME_FAMILY) };
    (strategy != 0).then_some(strategy as u32)
}

/// Whether it is one of the types of that family.
#[inline]
pub fn is_time_type(type_oid: Oid) -> bool {
    [pg_sys::TIMESTAMPTZOID, pg_sys::TIMESTAMPOID, pg_sys::DATEOID].contains(&type_oid)
}
