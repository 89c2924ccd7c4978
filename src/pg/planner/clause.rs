//! A condition, with what the planner knows about where and when it may be tested.

use pgrx::pg_sys::BoolExprType::{AND_EXPR, OR_EXPR};
use pgrx::pg_sys::{self, List, PlannerInfo, RestrictInfo};

use crate::pg::catalog::expr::{Expr, Mark};
use crate::pg::catalog::tree::{items, list_of};

/// The server's `RestrictInfo`. Like an [`Expr`], it cannot outlive the call of the hook that made it.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Clause(*mut RestrictInfo);

impl Clause {
    /// # Safety
    /// `node` must live until the hook returns.
    pub unsafe fn of(node: *mut RestrictInfo) -> Self {
        Self(node)
    }

    pub fn node(self) -> *mut RestrictInfo {
        self.0
    }

    /// # Safety
    /// `list` must be null or a list of them, and stay as it is for `'a`.
    pub unsafe fn of_list<'a>(list: *mut List) -> &'a [Self] {
        // SAFETY: our caller's promise, and this type is a transparent pointer.
        unsafe { &*(std::ptr::from_ref(items::<RestrictInfo>(list)) as *const [Self]) }
    }

    pub fn list(clauses: impl IntoIterator<Item = Self>) -> *mut List {
        list_of(clauses.into_iter().map(|clause| clause.0))
    }

    /// A `condition` that is tested where `model` is, or else after all of row security.
    ///
    /// # Safety
    /// All three must be of one query, and `condition` must be no AND.
    pub unsafe fn new(root: *mut PlannerInfo, condition: Expr, model: Option<Self>) -> Self {
        // SAFETY: our caller's promise. The function only fills a node.
        unsafe {
            let security_level = (*root).qual_security_level;
            let plain = RestrictInfo { is_pushed_down: true, security_level, ..Default::default() };
            let model = model.map_or(&plain, |model| &*model.0);
            #[cfg(any(feature = "pg14", feature = "pg15"))]
            let clause = pg_sys::make_restrictinfo(
                root,
                condition.node().cast(),
                model.is_pushed_down,
                model.outerjoin_delayed,
                false,
                model.security_level,
                model.required_relids,
                model.outer_relids,
                model.nullable_relids,
            );
            #[cfg(not(any(feature = "pg14", feature = "pg15")))]
            let clause = pg_sys::make_restrictinfo(
                root,
                condition.node().cast(),
                model.is_pushed_down,
                model.has_clone,
                model.is_clone,
                false,
                model.security_level,
                model.required_relids,
                model.incompatible_relids,
                model.outer_relids,
            );
            Self(clause)
        }
    }

    #[inline]
    pub fn condition(self) -> Expr {
        // SAFETY: it is live.
        unsafe { Expr::new((*self.0).clause) }
    }

    /// Whether both read the same relations.
    pub fn reads_the_same_as(self, other: Self) -> bool {
        // SAFETY: both are live.
        unsafe { pg_sys::bms_equal((*self.0).clause_relids, (*other.0).clause_relids) }
    }

    /// Whether both are tested at the same step.
    pub fn goes_with(self, other: Self) -> bool {
        // SAFETY: both are live.
        self.reads_the_same_as(other)
            && unsafe { (*self.0).security_level == (*other.0).security_level }
    }

    /// Tells the planner what share of rows passes it.
    pub fn passed_by(self, share: f64) -> Self {
        // SAFETY: it is live, and the field is the planner's note of that share.
        unsafe { (*self.0).norm_selec = share };
        self
    }

    /// Has a new clause tested after all others, as those come after row security.
    pub fn tested_last(self) -> Self {
        // SAFETY: it is live.
        unsafe { (*self.0).security_level += 1 };
        self
    }

    /// Whether this library has added it.
    pub fn is_lent(self) -> bool {
        has_bound(self.condition(), &|_| true)
    }
}

/// Whether a `condition` has a bound of ours that passes `test`.
pub fn has_bound(condition: Expr, test: &dyn Fn(Expr) -> bool) -> bool {
    match condition.operands(OR_EXPR).or(condition.operands(AND_EXPR)) {
        Some(parts) => parts.iter().any(|&part| has_bound(part, test)),
        None => condition.mark().is_some_and(|mark| mark != Mark::Between) && test(condition),
    }
}

/// Conditions as the server's functions for proofs take them.
pub fn list_of_conditions(conditions: &[Expr]) -> *mut List {
    // SAFETY: those functions only read.
    list_of(conditions.iter().map(|condition| unsafe { condition.node() }))
}
