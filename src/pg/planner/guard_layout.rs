//! Refusing to read a column in a function's default layout, if the column has another.

use std::cell::Cell;
use std::ffi::CStr;

use ids::{Error, FlakeField, Layout};
use pgrx::pg_sys::{self, AttrNumber, Oid, PlannerInfo, Query, RTEKind};

use super::time::KeyTime;
use crate::pg::catalog::columns::Column;
use crate::pg::catalog::expr::Expr;
use crate::pg::catalog::keys::layout_of_column;
use crate::pg::catalog::routine::Routine;
use crate::pg::catalog::tree::{items, node_as};
use crate::pg::report::raise;
use crate::pg::settings::is_restoring;

/// How many subqueries' outputs are followed for one column.
const MOST_STEPS: u32 = 64;

/// For a `call` that the planner is simplifying.
///
/// # Safety
/// `root` must be null or the planner's state.
pub unsafe fn guard_in_query(root: *mut PlannerInfo, call: Expr) {
    // SAFETY: our caller's promise, and a state's ancestors outlive it.
    unsafe {
        let Some(&key) = call.arguments().first().filter(|_| is_reading_its_query(root)) else {
            return;
        };
        let levels = std::iter::successors(root.as_ref(), |level| level.parent_root.as_ref());
        let mut queries: Vec<_> = levels.map(|level| level.parse).collect();
        queries.reverse();
        each_origin(&queries, key, &Cell::new(0), &|table, column| guard(call, table, column));
    }
}

/// Refuses a `call` that reads this column, if it seems to have been given no layout.
pub fn guard(call: Expr, table: Oid, column: AttrNumber) {
    let is_misread = |own: &Layout| misreads(call, *own).is_some() && !is_restoring();
    if let Some(layout) = layout_of_column(table, column).filter(is_misread) {
        let column = Column::find(table, column).map(|column| column.name()).unwrap_or_default();
        raise(Error::ForgottenLayout { column, layout });
    }
}

/// `Some` if a call has its function's default layout, in which IDs of their `own` read wrongly.
fn misreads(call: Expr, own: Layout) -> Option<()> {
    let function = call.get::<pg_sys::FuncExpr>()?.funcid;
    let passed = match KeyTime::of_extractor(call).or_else(|| KeyTime::of_between(function, call)) {
        Some(time) => time.layout?.0,
        None => Routine::layout(*call.arguments().last()?)?,
    };
    let routine = (passed != own).then(|| Routine::find(function))??;
    let (default, ending) = match routine.name().split_at_checked("snowflake".len())? {
        (b"snowflake", ending) => (Layout::TWITTER, ending),
        (b"sonyflake", ending) => (Layout::SONYFLAKE, ending),
        _ => return None,
    };
    let fields: &[_] = match ending {
        b"_timestamp" | b"_between" => &[FlakeField::Time],
        b"_node" | b"_machine" => &[FlakeField::Node],
        b"_datacenter" | b"_worker" => &[FlakeField::Worker],
        b"_sequence" => &[FlakeField::Sequence],
        b"_parts" => &[FlakeField::Time, FlakeField::Node, FlakeField::Sequence],
        _ => &[],
    };
    let is_ours = routine.form().prosupport.to_u32() != 0;
    (is_ours && passed == default && fields.iter().any(|&field| !own.reads_like(passed, field)))
        .then_some(())
}

/// Whether the planner is at the expressions of this state's own query. Later it comes to tables'
/// constraints, and now and then to the condition of an EXISTS that it has just planned. The
/// columns of those are numbered in other ways.
unsafe fn is_reading_its_query(root: *mut PlannerInfo) -> bool {
    // SAFETY: the caller passes null or the planner's state.
    unsafe {
        let Some(state) = root.as_ref().filter(|state| !state.parse.is_null()) else {
            return false;
        };
        let is_own_exists = |&last: &*mut PlannerInfo| {
            last.as_ref()
                .is_some_and(|last| last.parent_root == root && (*last.parse).targetList.is_null())
        };
        state.simple_rel_array.is_null()
            && !items((*state.glob).subroots).last().is_some_and(is_own_exists)
    }
}

/// Visits each column of a table whose values `expr` passes on. It is in the last of the `queries`,
/// each of which is inside the one before.
unsafe fn each_origin(
    queries: &[*mut Query],
    expr: Expr,
    steps: &Cell<u32>,
    visit: &dyn Fn(Oid, AttrNumber),
) -> Option<()> {
    let column = *expr.bare().get::<pg_sys::Var>()?;
    let place = usize::try_from(column.varattno).ok()?.checked_sub(1)?;
    let queries = &queries[..queries.len().checked_sub(column.varlevelsup as _)?];
    (steps.replace(steps.get() + 1) < MOST_STEPS).then_some(())?;
    // SAFETY: the caller passes live queries, and each field that is read fits its entry's kind.
    unsafe {
        let entries = items::<pg_sys::RangeTblEntry>((**queries.last()?).rtable);
        let entry = &**entries.get((column.varno as usize).checked_sub(1)?)?;
        let of_list = |list| {
            let element = items::<pg_sys::Node>(list).get(place)?.as_mut()?;
            each_origin(queries, Expr::new(element), steps, visit)
        };
        match entry.rtekind {
            RTEKind::RTE_RELATION => {
                visit(entry.relid, column.varattno);
                Some(())
            }
            RTEKind::RTE_SUBQUERY => each_output(queries, entry.subquery, place, steps, visit),
            RTEKind::RTE_JOIN => of_list(entry.joinaliasvars),
            #[cfg(any(feature = "pg18", feature = "pg19"))]
            RTEKind::RTE_GROUP => of_list(entry.groupexprs),
            RTEKind::RTE_CTE => {
                let around = &queries[..queries.len().checked_sub(entry.ctelevelsup as _)?];
                let named = items::<pg_sys::CommonTableExpr>((**around.last()?).cteList).iter();
                let is_meant = |cte: &&*mut pg_sys::CommonTableExpr| {
                    CStr::from_ptr((***cte).ctename) == CStr::from_ptr(entry.ctename)
                };
                let query = (**named.into_iter().find(is_meant)?).ctequery.cast();
                each_output(around, query, place, steps, visit)
            }
            _ => None,
        }
    }
}

/// The same for the output at this `place` of a `query`, which is inside those `around` it.
unsafe fn each_output(
    around: &[*mut Query],
    query: *mut Query,
    place: usize,
    steps: &Cell<u32>,
    visit: &dyn Fn(Oid, AttrNumber),
) -> Option<()> {
    // SAFETY: the caller passes null or a live node. A set operation's entries are its branches.
    unsafe {
        let (own, queries) = (node_as::<Query>(query)?, [around, &[query]].concat());
        if !own.setOperations.is_null() {
            for &branch in items::<pg_sys::RangeTblEntry>(own.rtable) {
                (steps.replace(steps.get() + 1) < MOST_STEPS).then_some(())?;
                each_output(&queries, (*branch).subquery, place, steps, visit);
            }
            return Some(());
        }
        let is_select = own.commandType == pg_sys::CmdType::CMD_SELECT;
        let outputs = if is_select { own.targetList } else { own.returningList };
        let output = *items::<pg_sys::TargetEntry>(outputs).get(place)?;
        each_origin(&queries, Expr::new((*output).expr), steps, visit)
    }
}
