//! What the catalog shows about a column of 64-bit keys: their layout, and which have no age.

use std::ops::RangeInclusive;

use ids::Layout;
use pgrx::pg_sys::{self, AttrNumber, Oid};

use super::cache::Cache;
use super::columns::Column;
use super::defaults::default_layout;
use super::dependencies::relations_of;
use super::expr::Expr;
use super::scan::{Key, catalog_rows};
use super::tables::{Table, ancestors};
use super::tree::items;

/// A layout, and the table whose default or type shows it.
static LAYOUTS: Cache<(u32, AttrNumber), Option<(Layout, Oid)>> = Cache::new();

/// For when a table has changed, or with `None` any table or function.
pub fn forget(table: Option<Oid>) {
    LAYOUTS.forget_where(|&(own, _), found| {
        table.is_none_or(|table| {
            own == table.to_u32() || found.is_some_and(|(_, shown_by)| shown_by == table)
        })
    });
}

/// The layout of a column's keys: by its default, by its type, or by the key that it refers to.
/// The table must be locked.
pub fn layout_of_column(table: Oid, column: AttrNumber) -> Option<Layout> {
    let load = || {
        let own = own_layout(table, column);
        own.or_else(|| referenced(table, column).and_then(|(table, key)| own_layout(table, key)))
    };
    Some(LAYOUTS.get((table.to_u32(), column), load)?.0)
}

fn own_layout(table: Oid, column: AttrNumber) -> Option<(Layout, Oid)> {
    let base_type = Column::find(table, column)?.base_type();
    let by_type = || is_sonyflake(base_type).then_some(Layout::SONYFLAKE);
    Some((default_layout(table, column, true).or_else(by_type)?, table))
}

fn is_sonyflake(type_oid: Oid) -> bool {
    let (mut input, mut parameter) = (pg_sys::InvalidOid, pg_sys::InvalidOid);
    // SAFETY: a catalog lookup, inside the caller's transaction.
    unsafe { pg_sys::getTypeInputInfo(type_oid, &mut input, &mut parameter) };
    super::routine::Routine::find(input)
        .is_some_and(|input| input.exported_as().is_some() && input.name() == b"sonyflake_in")
}

/// The column that a foreign key makes this one refer to.
fn referenced(table: Oid, column: AttrNumber) -> Option<(Oid, AttrNumber)> {
    let table = Table::open(table, false)?;
    // SAFETY: the table is open, and nothing reads the catalog while its list is in use.
    unsafe {
        items::<pg_sys::ForeignKeyCacheInfo>(pg_sys::RelationGetFKeyList(table.0)).iter().find_map(
            |&key| {
                let key = &*key;
                let place =
                    key.conkey[..key.nkeys as usize].iter().position(|&own| own == column)?;
                Some((key.confrelid, key.confkey[place]))
            },
        )
    }
}

/// The keys of a column that may be former serials. `_idmint.ageless_keys` says the same in SQL.
pub fn ageless_keys(table: Oid, column: &Column, layout: Layout) -> RangeInclusive<i64> {
    // pgrx lacks these: `pg_sequence`, its index, and two of its columns.
    const SEQUENCES: Oid = Oid::from_u32(2224);
    const BY_RELATION: u32 = 5002;
    const RELATION: u32 = 1;
    const START: u32 = 3;
    let start_of = |relation| {
        let keys = [Key::oid(RELATION, relation)];
        catalog_rows(SEQUENCES, Some(BY_RELATION), &keys, |row| row.get::<i64>(START))
    };
    let holders = ancestors(table).into_iter().chain([table]);
    let owned = holders.flat_map(|holder| relations_of(holder, column.number_in(holder)));
    layout.ageless(owned.flat_map(start_of).max().unwrap_or(0))
}

/// The table's column that `key` is.
pub fn column_in(table: Oid, key: Expr) -> Option<Column> {
    Column::find(table, key.bare().get::<pg_sys::Var>()?.varattno)
}
