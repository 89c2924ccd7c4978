//! Finding the newest ID in a column.

use std::ops::{ControlFlow, Range, RangeInclusive};

use ids::{Flake, Layout, UnixMicros};
use pgrx::pg_sys::{self, AttrNumber, Oid};

use super::columns::Column;
use super::scan::Key;
use super::tables::Table;

/// How many IDs of other nodes are passed over in the search for one of a given node.
const MOST_PASSED: usize = 100_000;

/// How many pages a quick search reads of a table that has no index on the column.
const MOST_PAGES: u32 = 1024;

/// Why a quick search cannot tell.
#[derive(Clone, Copy)]
pub enum Unread {
    Locked,
    Unindexed,
    /// Too many IDs of other nodes lie in the way.
    Crowded,
}

/// The time of the newest ID of these `times` in a `bigint` column of a plain table. With a `node`,
/// only its IDs count.
pub fn newest_id(
    table: Oid,
    column: AttrNumber,
    layout: Layout,
    times: Range<UnixMicros>,
    node: Option<i32>,
    thorough: bool,
) -> Result<Option<UnixMicros>, Unread> {
    let table = Table::open(table, thorough).ok_or(Unread::Locked)?;
    let is_bigint = Column::find(table.class().oid, column).is_some_and(|c| c.is_integer_of(8));
    if table.class().relkind as u8 != pg_sys::RELKIND_RELATION || !is_bigint {
        return Ok(None);
    }
    let index = table.index_on(column, thorough);
    if index.is_none() && !thorough && table.pages() > MOST_PAGES {
        return Err(Unread::Unindexed);
    }
    let newest_in = |range: RangeInclusive<i64>| {
        let (mut newest, mut passed) = (None, 0);
        table.scan(index.as_ref(), &Key::range(column, range), |row| {
            let id = row.integer(column).and_then(|id| Flake::new(id, layout).ok());
            let wanted = id.filter(|id| node.is_none_or(|node| id.node() == node));
            newest = newest.max(wanted.map(|id| id.time().unwrap_or(UnixMicros::INFINITY)));
            passed += usize::from(index.is_some() && !thorough);
            let done = index.is_some() && newest.is_some() || passed > MOST_PASSED;
            if done { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        newest.map(Ok).or((passed > MOST_PASSED).then_some(Err(Unread::Crowded)))
    };
    layout.ids_of(times).into_iter().rev().find_map(newest_in).transpose()
}
