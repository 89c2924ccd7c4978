//! Finding the newest ID in a column.

use std::ops::{ControlFlow, RangeInclusive};

use ids::{Flake, Layout, UnixMicros};
use pgrx::pg_sys::{self, AttrNumber, Oid};

use super::tables::{Table, key};

/// How many IDs of other nodes are passed over in the search for one of a given node.
const MOST_PASSED: usize = 100_000;

/// The time of the newest ID in a `bigint` column, if it is of `since` or later.
///
/// With a `node`, the search is for that node's IDs and is quick: it skips a table that is locked
/// or has no index on the column.
pub fn newest_id(
    table: Oid,
    column: AttrNumber,
    layout: Layout,
    since: UnixMicros,
    node: Option<i32>,
) -> Option<UnixMicros> {
    let thorough = node.is_none();
    let table = Table::open(table, thorough)?;
    // SAFETY: a catalog lookup, inside the caller's transaction.
    let width = unsafe { pg_sys::get_typlen(pg_sys::get_atttype((*table.0).rd_id, column)) };
    let index = table.index_on(column, thorough);
    if table.class().relkind as u8 != pg_sys::RELKIND_RELATION
        || width != 8
        || index.is_none() && !thorough
    {
        return None;
    }
    let newest_in = |range: RangeInclusive<i64>| {
        let keys = &mut [
            key(
                column,
                pg_sys::BTGreaterEqualStrategyNumber,
                pg_sys::F_INT8GE,
                (*range.start()).into(),
            ),
            key(column, pg_sys::BTLessEqualStrategyNumber, pg_sys::F_INT8LE, (*range.end()).into()),
        ];
        let (mut newest, mut passed) = (None, 0);
        // SAFETY: a function that is called from SQL runs under a snapshot.
        table.scan(index.as_ref(), unsafe { pg_sys::GetActiveSnapshot() }, keys, |row| {
            let id = row(column).and_then(|id| Flake::new(id.value() as i64, layout).ok());
            let wanted = id.filter(|id| node.is_none_or(|node| id.node() == node));
            newest = newest.max(wanted.map(|id| id.time().unwrap_or(UnixMicros::INFINITY)));
            passed += 1;
            let done = index.is_some() && (newest.is_some() || passed > MOST_PASSED);
            if done { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        newest
    };
    layout.ids_from(since).into_iter().rev().find_map(newest_in)
}
