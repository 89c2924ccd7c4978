//! The state of the planning of one query.

use pgrx::pg_sys::{self, Oid, PlannerInfo};

use crate::pg::catalog::expr::Expr;

/// The server's `root`, behind an interface that is safe while planning lasts.
#[derive(Clone, Copy)]
pub struct Planner(*mut PlannerInfo);

impl Planner {
    /// # Safety
    /// `root` must be the planner's state, and outlive every use of the result.
    pub unsafe fn new(root: *mut PlannerInfo) -> Self {
        Self(root)
    }

    /// `expr` with its constants folded, and SQL functions inlined.
    pub fn fold(self, expr: Expr) -> Expr {
        // SAFETY: the function takes any expression of this query.
        unsafe { Expr::new(pg_sys::eval_const_expressions(self.0, expr.node())) }
    }

    /// The conditions in the query's WHERE.
    pub fn filters(self) -> Vec<Expr> {
        // SAFETY: by the time of the hook, the conditions are a list.
        unsafe { Expr::of_list((*(*(*self.0).parse).jointree).quals.cast()) }.to_vec()
    }

    /// Has the plan made anew when this type changes.
    pub fn depend_on_type(self, type_oid: Oid) {
        // SAFETY: only adds to a list of the state's.
        unsafe { pg_sys::record_plan_type_dependency(self.0, type_oid) }
    }

    /// Whether `expr` reads the relation at `place`, and whether it reads any other.
    pub fn reads(self, expr: Expr, place: pg_sys::Index) -> (bool, bool) {
        // SAFETY: both take any expression of this query. The set is our own.
        unsafe {
            let mut places = pg_sys::pull_varnos(self.0, expr.node());
            // From PostgreSQL 16 on, the outer joins that can make a column NULL are in it too.
            #[cfg(not(any(feature = "pg14", feature = "pg15")))]
            {
                let entries = crate::pg::catalog::tree::items::<pg_sys::RangeTblEntry>(
                    (*(*self.0).parse).rtable,
                );
                for (i, &entry) in entries.iter().enumerate() {
                    if (*entry).rtekind == pg_sys::RTEKind::RTE_JOIN {
                        places = pg_sys::bms_del_member(places, i as i32 + 1);
                    }
                }
            }
            let own = pg_sys::bms_is_member(place as _, places);
            places = pg_sys::bms_del_member(places, place as _);
            (own, pg_sys::bms_num_members(places) > 0)
        }
    }
}
