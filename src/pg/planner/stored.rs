//! The generated columns that hold a key's time. None of this locks a table.

use std::sync::Arc;

use ids::Interval;
use pgrx::pg_sys::{self, AttrNumber, ListCell, Oid};

use super::reading::TimeReading;
use super::time::is_time_type;
use crate::pg::catalog::cache::{Cache, CachedExpr, distrust};
use crate::pg::catalog::calls::noting_calls;
use crate::pg::catalog::columns::Column;
use crate::pg::catalog::constraints::has_unchecked_not_null;
use crate::pg::catalog::dependencies::functions_behind;
use crate::pg::catalog::expr::Expr;
use crate::pg::catalog::rights::try_as_role;
use crate::pg::catalog::routine::Routine;
use crate::pg::catalog::tables::{class_of, family};

/// A stored, generated column that is a reading of another column.
pub struct StoredTimeColumn {
    pub column: AttrNumber,
    key: AttrNumber,
    pub expression: CachedExpr,
    /// The users' functions that folding has taken out of the expression.
    pub functions: Vec<Oid>,
    /// Whether it is NULL in no row.
    pub is_required: bool,
    /// Whether everyone may call the functions in the expression.
    pub is_public: bool,
}

/// A table with all its partitions or children, in order, and whether they agree on a column.
pub struct TableFamily {
    pub members: Vec<ListCell>,
    pub agrees: bool,
    /// The `functions` of all members' columns.
    pub functions: Vec<Oid>,
}

// SAFETY: each of its cells holds an OID, and no pointer.
unsafe impl Send for TableFamily {}
// SAFETY: as above.
unsafe impl Sync for TableFamily {}

static COLUMNS: Cache<u32, Option<Arc<[StoredTimeColumn]>>> = Cache::new();
static FAMILIES: Cache<(u32, AttrNumber), Arc<TableFamily>> = Cache::new();

/// For when a table has changed, or with `None` any table.
pub fn forget(table: Option<Oid>) {
    match table {
        Some(table) => COLUMNS.forget(&table.to_u32()),
        None => COLUMNS.forget_all(),
    }
    // SAFETY: each member is an OID.
    let number = |member: &ListCell| unsafe { member.oid_value }.to_u32();
    FAMILIES.forget_where(|_, family| {
        table.is_none_or(|table| {
            family.members.binary_search_by_key(&table.to_u32(), number).is_ok()
        })
    });
}

impl StoredTimeColumn {
    /// Those of a table, unless it has none.
    #[inline]
    pub fn all_in(table: Oid) -> Option<Arc<[Self]>> {
        COLUMNS.get(table.to_u32(), || {
            // Nothing checks what another server keeps in a column.
            let class = class_of(table)
                .filter(|class| class.relkind as u8 != pg_sys::RELKIND_FOREIGN_TABLE)?;
            let columns = Column::generated_in(table).into_iter();
            let all: Arc<[_]> = columns.filter_map(|column| Self::read(&class, column)).collect();
            (!all.is_empty()).then_some(all)
        })
    }

    fn read(table: &pg_sys::FormData_pg_class, column: Column) -> Option<Self> {
        let written = is_time_type(column.base_type()).then(|| column.expression())??;
        let (expression, mut functions) = folded_as_owner(table.oid, written)?;
        let reading = servable(expression)?;
        functions.retain(|&function| !Routine::find(function).is_some_and(|own| own.is_harmless()));
        are_watched(&functions, written).then_some(())?;
        let is_private = |part: Expr| {
            part.function().and_then(Routine::find).is_some_and(|routine| !routine.is_public())
        };
        Some(Self {
            column: column.number(),
            key: reading.time.column()?,
            expression: CachedExpr::new(expression),
            functions,
            is_required: column.is_required() && !has_unchecked_not_null(table.oid),
            is_public: !expression.contains(&is_private),
        })
    }

    /// What it holds, for the relation at `place` in a query.
    pub fn reading(&self, place: pg_sys::Index) -> Option<TimeReading> {
        TimeReading::of(self.expression.at(place), &|_| None)
    }

    /// The family of its `table`, in which each member may generate the column in its own way.
    pub fn family(&self, table: Oid) -> Arc<TableFamily> {
        FAMILIES.get((table.to_u32(), self.column), || {
            let mut members = family(table);
            members.sort_by_key(|member| member.to_u32());
            let mut functions = Vec::new();
            for all in members.iter().filter_map(|&member| Self::all_in(member)) {
                for &function in all.iter().flat_map(|stored| &stored.functions) {
                    functions.extend((!functions.contains(&function)).then_some(function));
                }
            }
            Arc::new(TableFamily {
                functions,
                agrees: members
                    .iter()
                    .all(|&member| self.is_the_same_in(table, member) == Some(true)),
                members: members.into_iter().map(|oid_value| ListCell { oid_value }).collect(),
            })
        })
    }

    fn is_the_same_in(&self, table: Oid, member: Oid) -> Option<bool> {
        let (column, key) = (Column::find(table, self.column)?, Column::find(table, self.key)?);
        let (all, place) =
            (Self::all_in(member)?, (column.number_in(member), key.number_in(member)));
        let other = all.iter().find(|other| (other.column, other.key) == place)?;
        let own_key = self.reading(1)?.time.key.bare();
        let renumbered = |part: Expr| part.get::<pg_sys::Var>().map(|_| own_key);
        Some(other.expression.at(1).with(&renumbered) == self.expression.at(1))
    }
}

/// Whether the guard on DDL sees every change to what these `functions` return: the catalog leads
/// from each to the column, and none is in a language that can hide a call.
fn are_watched(functions: &[Oid], written: Expr) -> bool {
    let is_sql = |routine: Routine| routine.form().prolang.to_u32() == pg_sys::SQLlanguageId;
    functions.is_empty() || {
        let recorded = functions_behind(written);
        functions
            .iter()
            .all(|&own| recorded.contains(&own) && Routine::find(own).is_some_and(is_sql))
    }
}

/// An expression of a table's, folded, and the functions that this has inlined or run. That can be
/// the owner's code, and its failure is none of this query's.
pub fn folded_as_owner(table: Oid, written: Expr) -> Option<(Expr, Vec<Oid>)> {
    // SAFETY: only reads the transaction's state.
    if unsafe { pg_sys::IsInParallelMode() } {
        // No subtransaction can start here.
        distrust();
        return None;
    }
    try_as_role(class_of(table)?.relowner, || noting_calls(|| folded(written)))
}

/// A generated column's expression, as the planner sees it.
pub fn folded(written: Expr) -> Expr {
    // SAFETY: without a planner's state, the function takes any expression.
    let folded =
        unsafe { Expr::new(pg_sys::eval_const_expressions(std::ptr::null_mut(), written.node())) };
    without_domains(pin_utc(folded))
}

/// What such an expression holds, if its key can serve that. A zone's rules may have changed since
/// a row was stored.
pub fn servable(expression: Expr) -> Option<TimeReading> {
    let reading = TimeReading::of(expression, &|_| None)?;
    (!reading.has_zone() && reading.is_fixed() && reading.time.column().is_some())
        .then_some(reading)
}

/// `expr` without the checks of its domains. A stored value need not pass one that came later.
fn without_domains(expr: Expr) -> Expr {
    expr.with(&|part| {
        let domain = part.get::<pg_sys::CoerceToDomain>()?.resulttype;
        Some(without_domains(part.arguments()[0]).relabelled(domain))
    })
}

/// `expr` with an offset of zero for each `AT TIME ZONE 'UTC'`. A session can give that name
/// another meaning, and the column must read the same in all of them.
fn pin_utc(expr: Expr) -> Expr {
    expr.with(&|part| {
        (part.function()? == pg_sys::F_TIMEZONE_TEXT_TIMESTAMPTZ.into()).then_some(())?;
        let &[zone, time] = part.arguments() else { return None };
        let zone = zone.text()?;
        ["UTC", "Etc/UTC", "GMT"].iter().find(|name| name.as_bytes().eq_ignore_ascii_case(zone))?;
        let arguments = [Expr::constant(Interval::default()), pin_utc(time)];
        Some(Expr::call(pg_sys::F_TIMEZONE_INTERVAL_TIMESTAMPTZ.into(), &arguments))
    })
}
