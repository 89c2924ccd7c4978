//! A private copy of an index, as the planner is to see it while it builds more paths.

use pgrx::pg_sys::{self, Cost, IndexClause, IndexOptInfo, IndexPath, PlannerInfo, Selectivity};

use super::clause::Clause;
use super::estimate::GuessedBounds;
use super::order::TimeOrder;
use super::time::TIME_FAMILY;
use crate::pg::catalog::expr::{Expr, Mark};
use crate::pg::catalog::tree::{allocate, inserted, items, list_of};
use crate::pg::fmgr::call::guarded;

/// A column number that no table has.
const NO_COLUMN: i32 = pg_sys::MaxHeapAttributeNumber as i32 + 1;

/// Paths point at the first field, and so at the whole.
#[derive(Clone, Copy)]
#[repr(C)]
struct SeenAndRealIndex {
    seen: IndexOptInfo,
    real: IndexOptInfo,
    guesses: *const GuessedBounds,
}

#[derive(Clone, Copy)]
pub struct StandinIndex(*mut SeenAndRealIndex);

type Estimator = unsafe extern "C-unwind" fn(
    *mut PlannerInfo,
    *mut IndexPath,
    f64,
    *mut Cost,
    *mut Cost,
    *mut Selectivity,
    *mut f64,
    *mut f64,
);

// Before 16, the header leaves out the function's arguments. From then on these change no type.
#[allow(clippy::missing_transmute_annotations, clippy::useless_transmute)]
impl StandinIndex {
    /// A copy of an `index`, whose scans test these `clauses`.
    ///
    /// # Safety
    /// `guesses` must stay in place until it and its own copies are revealed.
    pub unsafe fn new(index: IndexOptInfo, clauses: Vec<Clause>, guesses: &GuessedBounds) -> Self {
        let real = IndexOptInfo { indrestrictinfo: Clause::list(clauses), ..index };
        // SAFETY: the server calls it with these arguments.
        let amcostestimate = unsafe { std::mem::transmute(Some(estimate as Estimator)) };
        Self(allocate(SeenAndRealIndex {
            seen: IndexOptInfo { amcostestimate, ..real },
            real,
            guesses,
        }))
    }

    /// One more copy, of an index that has the key at this `place`. Being sorted by `(…, key)`, it
    /// is sorted by `(…, time, key)`.
    ///
    /// # Safety
    /// `place` must be one of its key columns, and it must have an order.
    pub unsafe fn sorted(self, place: usize, order: TimeOrder) -> Self {
        // SAFETY: our caller's promise. Two arrays cover all columns, the others the key columns.
        unsafe {
            let SeenAndRealIndex { seen, real, guesses } = *self.0;
            let (all, keys, next) = (real.ncolumns as usize, place + 1, place + 1);
            // Conditions on the key must find it at its real place. So that column takes only its
            // order from the time, and the next one has the key's order, and matches nothing.
            let entry = pg_sys::makeTargetEntry(
                order.written.node().cast(),
                next as _,
                std::ptr::null_mut(),
                false,
            );
            let seen = IndexOptInfo {
                ncolumns: real.ncolumns + 1,
                nkeycolumns: keys as i32 + 1,
                indexkeys: inserted(real.indexkeys, all, next, NO_COLUMN),
                canreturn: inserted(real.canreturn, all, next, false),
                opfamily: doubled(real.opfamily, place),
                indexcollations: doubled(real.indexcollations, place),
                reverse_sort: doubled(real.reverse_sort, place),
                nulls_first: doubled(real.nulls_first, place),
                sortopfamily: inserted(real.sortopfamily, keys, place, TIME_FAMILY),
                opcintype: inserted(real.opcintype, keys, place, order.type_oid),
                indextlist: pg_sys::list_insert_nth(
                    pg_sys::list_copy(real.indextlist),
                    place as _,
                    entry.cast(),
                ),
                // The first keeps estimates from reading it, and a bitmap has no order.
                hypothetical: true,
                amhasgetbitmap: false,
                ..seen
            };
            Self(allocate(SeenAndRealIndex { seen, real, guesses }))
        }
    }

    pub fn index(self) -> *mut IndexOptInfo {
        self.0.cast()
    }

    /// Makes it describe the index as it is, for the paths that are kept.
    pub fn reveal(self) {
        // SAFETY: it is live.
        unsafe { (*self.0).seen = (*self.0).real }
    }
}

/// The start of an array, with its element at `place` twice.
unsafe fn doubled<T: Copy>(array: *const T, place: usize) -> *mut T {
    // SAFETY: the caller passes an array that has this element.
    unsafe { inserted(array, place + 1, place, *array.add(place)) }
}

/// Costs a scan as one of the real index, and the two halves of an equality as one equality.
#[allow(
    clippy::too_many_arguments,
    clippy::missing_transmute_annotations,
    clippy::useless_transmute
)]
unsafe extern "C-unwind" fn estimate(
    root: *mut PlannerInfo,
    path: *mut IndexPath,
    loops: f64,
    start: *mut Cost,
    total: *mut Cost,
    share: *mut Selectivity,
    correlation: *mut f64,
    pages: *mut f64,
) {
    // SAFETY: only a stand-in has this function. The copy of the path outlives the call.
    unsafe {
        guarded(|| {
            let both = (*path).indexinfo.cast::<SeenAndRealIndex>();
            let (real, guesses) = (&raw mut (*both).real, &*(*both).guesses);
            let is_btree = (*real).relam == pg_sys::BTREE_AM_OID;
            let as_costed = |&clause: &*mut IndexClause| {
                let bound = Clause::of((*clause).rinfo);
                let instead = match bound.condition().mark().filter(|_| is_btree) {
                    Some(Mark::EqualTo) => return None,
                    Some(Mark::EqualFrom) => {
                        Some(as_equality(root, real, clause, bound.condition()))
                    }
                    Some(_) => guesses.of(bound),
                    None => None,
                };
                let with =
                    |own| allocate(IndexClause { indexquals: Clause::list([own]), ..*clause });
                Some(instead.map_or(clause, with))
            };
            let indexclauses = list_of(items((*path).indexclauses).iter().filter_map(as_costed));
            let mut path = IndexPath { indexinfo: real, indexclauses, ..*path };
            let own: Option<Estimator> = std::mem::transmute((*real).amcostestimate);
            let own = own.expect("every index has one");
            pg_sys::ffi::pg_guard_ffi_boundary(|| {
                own(root, &mut path, loops, start, total, share, correlation, pages)
            });
        })
    }
}

unsafe fn as_equality(
    root: *mut PlannerInfo,
    index: *mut IndexOptInfo,
    clause: *mut IndexClause,
    condition: Expr,
) -> Clause {
    // SAFETY: the caller passes a bound of ours that matches a column of this B-tree.
    unsafe {
        let (key, bound) = (condition.arguments()[0], condition.arguments()[1]);
        let family = *(*index).opfamily.add((*clause).indexcol as _);
        let equal = pg_sys::BTEqualStrategyNumber as _;
        let operator = pg_sys::get_opfamily_member(family, key.type_oid(), key.type_oid(), equal);
        Clause::new(root, key.compare(operator, bound, Mark::Implied), None)
    }
}
