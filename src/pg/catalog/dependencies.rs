//! What the catalog records as built on what. None of this locks a table.

use std::collections::BTreeSet;

use pgrx::pg_sys::{self, AttrNumber, Oid};

use super::expr::Expr;
use super::scan::{Key, catalog_rows};

/// pgrx lacks these: `pg_depend`, and the index and first column of each of its two sides.
const DEPENDENCIES: Oid = Oid::from_u32(2608);
const USER: Side = Side { index: 2673, class: 1 };
const USED: Side = Side { index: 2674, class: 4 };
const DEFAULTS_BY_OID: u32 = 2657;

struct Side {
    index: u32,
    class: u32,
}

/// A row of some catalog, and for a table perhaps one of its columns.
struct Object {
    class: Oid,
    oid: Oid,
    column: i32,
}

/// The objects on the other side of each record that has this one on the side `from`, each with the
/// column of this one that the record is about.
fn linked(class: Oid, oid: Oid, from: Side, to: Side) -> Vec<(Object, i32)> {
    let keys = [Key::oid(from.class, class), Key::oid(from.class + 1, oid)];
    catalog_rows(DEPENDENCIES, Some(from.index), &keys, |row| {
        let (class, oid, column) =
            (row.get(to.class)?, row.get(to.class + 1)?, row.get(to.class + 2)?);
        Some((Object { class, oid, column }, row.get(from.class + 2)?))
    })
}

/// The functions that an expression calls by name, those that their bound bodies call, and so on.
/// For each of them, [`columns_built_on`] finds the column that has the expression.
pub fn functions_behind(expr: Expr) -> Vec<Oid> {
    let mut found = expr.find_all(&|part| Some(part.get::<pg_sys::FuncExpr>()?.funcid));
    let mut next = 0;
    while let Some(&function) = found.get(next) {
        for (used, _) in linked(pg_sys::ProcedureRelationId, function, USER, USED) {
            if used.class == pg_sys::ProcedureRelationId && !found.contains(&used.oid) {
                found.push(used.oid);
            }
        }
        next += 1;
    }
    found
}

/// The columns whose default or expression calls a `function`, also through bound bodies.
pub fn columns_built_on(function: Oid) -> Vec<(Oid, AttrNumber)> {
    let (mut columns, mut waiting, mut seen) = (Vec::new(), vec![function], BTreeSet::new());
    while let Some(function) = waiting.pop() {
        for (user, _) in linked(pg_sys::ProcedureRelationId, function, USED, USER) {
            match user.class {
                pg_sys::ProcedureRelationId if seen.insert(user.oid.to_u32()) => {
                    waiting.push(user.oid)
                }
                pg_sys::AttrDefaultRelationId => columns.extend(column_of_default(user.oid)),
                // Before PostgreSQL 15, a generated column itself has the record.
                pg_sys::RelationRelationId => columns.push((user.oid, user.column as _)),
                _ => {}
            }
        }
    }
    columns
}

fn column_of_default(default: Oid) -> Option<(Oid, AttrNumber)> {
    let keys = [Key::oid(pg_sys::Anum_pg_attrdef_oid, default)];
    catalog_rows(pg_sys::AttrDefaultRelationId, Some(DEFAULTS_BY_OID), &keys, |row| {
        row.get(pg_sys::Anum_pg_attrdef_adrelid).zip(row.get(pg_sys::Anum_pg_attrdef_adnum))
    })
    .pop()
}

/// The relations that belong to a column: its sequences and its indexes.
pub fn relations_of(table: Oid, column: AttrNumber) -> impl Iterator<Item = Oid> {
    linked(pg_sys::RelationRelationId, table, USED, USER).into_iter().filter_map(
        move |(user, used)| {
            (user.class == pg_sys::RelationRelationId && used == i32::from(column))
                .then_some(user.oid)
        },
    )
}
