//! The relation that a query reads: which of its columns are times, and what is built on them.

use std::cell::Cell;

use pgrx::pg_sys::{self, AttrNumber, Oid};

use super::prefix;
use super::state::Planner;
use super::time::Time;
use crate::pg::catalog::columns::Column;
use crate::pg::catalog::expr::Expr;
use crate::pg::catalog::tables::{PartitionKey, Table, family};
use crate::pg::local::Local;
use crate::pg::settings;

/// Columns that were found not to be generated, which they can never become. Remembering them
/// spares most queries that compare a time a look at the catalog.
static PLAIN: Local<[(Oid, AttrNumber); 64]> = Local::new([(pg_sys::InvalidOid, 0); 64]);

fn place_of(table: Oid, column: AttrNumber) -> &'static Cell<(Oid, AttrNumber)> {
    &PLAIN.as_array_of_cells()[(table.to_u32() as usize + column as usize) % 64]
}

/// One relation in a query.
pub struct Source {
    pub planner: Planner,
    /// Its place in the query's list of relations.
    pub place: pg_sys::Index,
    /// `None` for a UNION ALL.
    pub table: Option<Oid>,
    pub has_children: bool,
}

/// What a table's indexes and partitions are built on.
#[derive(PartialEq)]
pub enum Basis {
    /// The time itself, which must then stay as it is written.
    Time,
    Key,
    Neither,
}

impl Source {
    /// A first look, which is all that a query with no ID in it pays for.
    #[inline(always)]
    pub fn may_be_time(&self, expr: Expr) -> bool {
        match (expr.get::<pg_sys::Var>(), self.table) {
            (Some(column), Some(table)) => {
                column.vartype == pg_sys::TIMESTAMPTZOID
                    && place_of(table, column.varattno).get() != (table, column.varattno)
            }
            _ => {
                expr.get::<pg_sys::FuncExpr>().is_some()
                    || expr.get::<pg_sys::RelabelType>().is_some()
            }
        }
    }

    /// The time that `expr` is, if its key is of this relation and the setting allows a rewrite.
    pub fn time_of(&self, expr: Expr) -> Option<Time> {
        let mut time = Time::of_extractor(expr.bare()).or_else(|| self.generated(expr.bare()))?;
        if time.kind.has_prefix {
            time.prefix = Some(prefix::of(time.key, self.planner)?);
        }
        (self.has(time.key) && settings::rewrites_time_queries()).then_some(time)
    }

    /// Whether `key` comes from this relation alone.
    pub fn has(&self, key: Expr) -> bool {
        key.is_repeatable() && self.planner.reads(key, self.place) == (true, false)
    }

    /// Whether the table is built on `time`, which the query writes as `written`, or on its key.
    pub fn basis(&self, time: Time, written: Expr) -> Basis {
        let Some(table) = self.table.and_then(|table| Table::open(table, true)) else {
            return Basis::Neither;
        };
        let (columns, expressions) = table.indexed();
        let stored = written.bare().get::<pg_sys::Var>().map(|column| column.varattno);
        let is_time = |part: Expr| match part.get::<pg_sys::Var>() {
            Some(column) => Some(column.varattno) == stored,
            None => Time::of_extractor(part)
                .is_some_and(|own| own.is_like(time) && own.column() == time.column()),
        };
        let has =
            |column: Option<AttrNumber>| column.is_some_and(|column| columns.contains(&column));
        if has(stored) || expressions.iter().any(|expression| expression.contains(&is_time)) {
            Basis::Time
        } else {
            match time.column().and_then(|column| table.partitioned_by(column)) {
                Some(PartitionKey::Column) => Basis::Key,
                None if has(time.column()) => Basis::Key,
                _ => Basis::Neither,
            }
        }
    }

    /// The time that a stored generated column holds, in this table and in all its children.
    fn generated(&self, expr: Expr) -> Option<Time> {
        let column =
            *expr.get::<pg_sys::Var>().filter(|column| column.vartype == pg_sys::TIMESTAMPTZOID)?;
        let table = self.table.filter(|_| column.varno as pg_sys::Index == self.place)?;
        let time = self.generation(table, column.varattno)?;
        // SAFETY: catalog lookups, inside the caller's transaction. The key is our own copy.
        unsafe {
            let key = *time.key.bare().get::<pg_sys::Var>()?;
            if self.has_children {
                let [stored, source] =
                    [column.varattno, key.varattno].map(|n| pg_sys::get_attname(table, n, false));
                let agrees = |child| {
                    self.generation(child, pg_sys::get_attnum(child, stored)).is_some_and(|own| {
                        own.is_like(time) && own.column() == Some(pg_sys::get_attnum(child, source))
                    })
                };
                family(table).into_iter().all(agrees).then_some(())?;
            }
            // From the query's column, the key gets its relation and the joins that can make it NULL.
            let pg_sys::Var { varattno, vartype, vartypmod, .. } = key;
            let varnosyn = self.place;
            *time.key.bare().node().cast() = pg_sys::Var {
                varattno,
                vartype,
                vartypmod,
                varnosyn,
                varattnosyn: varattno,
                ..column
            };
        }
        Some(time)
    }

    fn generation(&self, table: Oid, column: AttrNumber) -> Option<Time> {
        let stored = Column::find(table, column)?;
        if !stored.is_generated() {
            place_of(table, column).set((table, column));
            return None;
        }
        // Nothing checks what another server keeps in the column.
        Table::open(table, true)
            .filter(|t| t.class().relkind as u8 != pg_sys::RELKIND_FOREIGN_TABLE)?;
        Time::of_extractor(self.planner.fold(stored.expression()?).bare())
    }
}
