//! Refusing DDL that leaves a generated column with a wrong time. An event trigger calls this.

mod commands;
mod rows;

use ids::Error;
use pgrx::pg_sys::{self, Oid};

use self::commands::{Command, has_changed};
use super::catalog::columns::Column;
use super::catalog::dependencies::columns_built_on;
use super::catalog::expr::Expr;
use super::catalog::keys::{ageless_keys, column_in};
use super::catalog::scan::Key;
use super::catalog::tables::family;
use super::fmgr::call::Call;
use super::planner::{StoredTimeColumn, TimeReading, folded_as_owner, guard_layout};
use super::report::raise;
use super::settings::is_restoring;

/// For the end of a command.
pub fn guard_ddl(call: Call) {
    match Command::of(call) {
        Some(Command::Functions(functions)) => functions.into_iter().for_each(guard_function),
        Some(Command::Table { table, changes_types }) => {
            for member in family(table) {
                for column in Column::generated_in(member) {
                    guard_column(member, &column, changes_types);
                }
            }
        }
        None => {}
    }
}

fn guard_function(function: Oid) {
    let is_generated = |&(table, number): &(Oid, _)| {
        Column::find(table, number).is_some_and(|column| column.is_generated())
    };
    let mut columns: Vec<_> = columns_built_on(function).into_iter().filter(is_generated).collect();
    columns.sort_by_key(|&(table, number)| (table.to_u32(), number));
    columns.dedup();
    let key = [Key::oid(pg_sys::Anum_pg_proc_oid, function)];
    if !columns.is_empty()
        && has_changed(pg_sys::ProcedureRelationId, pg_sys::ProcedureOidIndexId, &key)
    {
        for (table, number) in columns {
            demand_fresh_values(table, number);
        }
    }
}

fn guard_column(table: Oid, column: &Column, changes_types: bool) -> Option<()> {
    let is_new = |column: &Column| {
        let keys = [
            Key::oid(pg_sys::Anum_pg_attrdef_adrelid, table),
            Key::smallint(pg_sys::Anum_pg_attrdef_adnum, column.number()),
        ];
        has_changed(pg_sys::AttrDefaultRelationId, pg_sys::AttrDefaultIndexId, &keys)
    };
    let written = column.expression()?;
    let read = written.find_all(&|part| part.get::<pg_sys::Var>().and(column_in(table, part)));
    let has_new_expression = is_new(column);
    (has_new_expression || read.iter().any(is_new)).then_some(())?;

    let (expression, _) = folded_as_owner(table, written)?;
    let reads_column = |call: Expr| {
        call.get::<pg_sys::FuncExpr>()?;
        Some((call, column_in(table, *call.arguments().first()?)?))
    };
    for (call, key) in expression.find_all(&reads_column) {
        guard_layout(call, table, key.number());
    }
    match (has_new_expression, changes_types) {
        (false, _) => None,
        (true, true) => demand_fresh_values(table, column.number()),
        (true, false) => demand_ages(table, expression),
    }
}

/// The planner takes a column that it serves to equal its expression.
fn demand_fresh_values(table: Oid, number: pg_sys::AttrNumber) -> Option<()> {
    let all = StoredTimeColumn::all_in(table)?;
    let expression = all.iter().find(|stored| stored.column == number)?.expression.at(1);
    let column = Column::find(table, number)?;
    if rows::any_differs(table, &column, expression) {
        raise(Error::StaleTimes { column: column.name(), table: rows::name_of(table) });
    }
    Some(())
}

/// An `expression` that is plainly a key's time would give a former serial a date.
fn demand_ages(table: Oid, expression: Expr) -> Option<()> {
    let time = TimeReading::of(expression, &|_| None).filter(|_| !is_restoring())?.time;
    let key = column_in(table, time.key)?;
    let ageless = ageless_keys(table, &key, time.layout?.0);
    if rows::any_within(table, &key, &ageless) {
        raise(Error::DatedSerials { column: key.name(), ageless });
    }
    Some(())
}
