//! What the constraints of a table or a domain promise. None of this locks a table.

use pgrx::pg_sys::{self, Oid};

use super::expr::Expr;
use super::scan::{Key, Row, catalog_rows};

/// The conditions that are not false for any row of a table or its children.
pub fn checks_of_table(table: Oid) -> Vec<Expr> {
    of_table(table, |row| {
        (!row.get::<bool>(pg_sys::Anum_pg_constraint_connoinherit)?).then(|| check(row))?
    })
}

/// The conditions that are not false for any value of a domain.
pub fn checks_of_domain(domain: Oid) -> Vec<Expr> {
    let keys = [Key::oid(pg_sys::Anum_pg_constraint_contypid, domain)];
    catalog_rows(pg_sys::ConstraintRelationId, Some(pg_sys::ConstraintTypidIndexId), &keys, check)
}

/// Whether a `NOT NULL` of the table's is `NOT VALID`, which PostgreSQL 18 allows.
pub fn has_unchecked_not_null(table: Oid) -> bool {
    let is_unchecked = |row: &Row| {
        let kind = row.get::<i8>(pg_sys::Anum_pg_constraint_contype)?;
        Some(kind as u8 == b'n' && !row.get::<bool>(pg_sys::Anum_pg_constraint_convalidated)?)
    };
    of_table(table, is_unchecked).contains(&true)
}

fn of_table<T>(table: Oid, read: impl Fn(&Row) -> Option<T>) -> Vec<T> {
    let keys = [Key::oid(pg_sys::Anum_pg_constraint_conrelid, table)];
    let index = Some(pg_sys::ConstraintRelidTypidNameIndexId);
    catalog_rows(pg_sys::ConstraintRelationId, index, &keys, read)
}

fn check(row: &Row) -> Option<Expr> {
    row.get::<bool>(pg_sys::Anum_pg_constraint_convalidated)?.then_some(())?;
    row.expression(pg_sys::Anum_pg_constraint_conbin)
}
