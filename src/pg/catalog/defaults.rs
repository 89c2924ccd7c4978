//! Finding the layout in a column's default, without lending the caller's rights to its author.

use std::cell::Cell;

use ids::{Error, Layout};
use pgrx::pg_sys::{self, AttrNumber, Oid};

use super::columns::Column;
use super::expr::{Expr, Tree};
use super::rights::as_owner;
use super::routine::Routine;
use super::tables::Table;
use crate::pg::report::raise;

/// How many casts and SQL functions are looked through. Functions may call each other in a circle.
const MOST_WRAPPERS: usize = 16;

/// The layout of the 64-bit generator that a column's default calls.
///
/// If users' code computes it, that runs as the table's owner, and only for a caller who has the
/// owner's rights. A `passive` caller runs no such code, and waits for no lock.
pub fn default_layout(table: Oid, column: AttrNumber, passive: bool) -> Option<Layout> {
    let open = if passive { None } else { Table::open(table, true) };
    let found = Column::find(table, column).filter(|_| passive || open.is_some());
    let found = found.unwrap_or_else(|| raise(Error::NoColumn { number: column }));
    layout_of(*generator_arguments(&found)?.first()?, open.as_ref())
}

/// The node that a column's default passes to its generator, or `own` if it passes none. `None` if
/// that is computed.
pub fn default_node(table: Oid, column: AttrNumber, own: Option<i32>) -> Option<i32> {
    let arguments = generator_arguments(&Column::find(table, column)?)?;
    let Some(&node) = arguments.get(1) else { return own };
    let node = Some(unwrap(node)).filter(|&node| is_harmless(node)).map(evaluated)?;
    let constant = node.get::<pg_sys::Const>()?;
    if constant.constisnull { own } else { Some(constant.constvalue.value() as i32) }
}

/// The arguments of the 64-bit generator that a column's default calls.
fn generator_arguments(column: &Column) -> Option<Vec<Expr>> {
    let mut call = unwrap(column.expression()?);
    loop {
        let routine = Routine::find(call.get::<pg_sys::FuncExpr>()?.funcid)?;
        let arguments = routine.arguments_of(call)?;
        match routine.exported_as()? {
            b"flake_nextval" | b"flake_generate" => return Some(arguments),
            b"remember" => call = unwrap(arguments[0]),
            _ => return None,
        }
    }
}

/// A layout other than `own` in which an expression reads a column as an ID.
pub fn other_layout(Tree(tree): Tree, column: AttrNumber, own: Layout) -> Option<Layout> {
    let read = |part: Expr| {
        let call = part.get::<pg_sys::FuncExpr>().map(|_| unwrap(part))?;
        let routine = Routine::find(call.get::<pg_sys::FuncExpr>()?.funcid)?;
        let name = routine.exported_as()?;
        let &[key, layout] = routine.arguments_of(call)?.as_slice() else { return None };
        (name.starts_with(b"flake_") && unwrap(key).get::<pg_sys::Var>()?.varattno == column)
            .then(|| layout_of(layout, None))?
            .filter(|&layout| layout != own)
    };
    let found = Cell::new(None);
    tree.contains(&|part| read(part).inspect(|&layout| found.set(Some(layout))).is_some());
    found.get()
}

/// `expr` with the bodies of its SQL functions in their place, unless it needs users' code even so.
pub fn in_the_open(expr: Expr) -> Option<Expr> {
    let open = |part: Expr| Routine::find(part.get::<pg_sys::FuncExpr>()?.funcid)?.inlined(part);
    let is_code = |part: Expr| match part.function().and_then(Routine::find) {
        Some(routine) if part.has_columns() => !routine.is_harmless(),
        _ => !part.has_columns() && !is_harmless(part),
    };
    let opened = std::iter::successors(Some(expr), |expr| Some(expr.with(&open)));
    opened.take(MOST_WRAPPERS / 4).find(|expr| !expr.contains(&is_code))
}

/// The value of a layout argument. Without a `table`, no user's code may compute it.
fn layout_of(argument: Expr, table: Option<&Table>) -> Option<Layout> {
    let inner = unwrap(argument);
    if is_harmless(inner) {
        return Routine::layout(evaluated(inner));
    }
    let needs_row = |part: Expr| part.get::<pg_sys::Var>().is_some();
    let owner = table.filter(|_| !argument.contains(&needs_row))?.owner();
    Routine::layout(as_owner(owner, || evaluated(argument)))
}

/// Looks through casts that keep the value, and through SQL functions such as a named layout's.
fn unwrap(expr: Expr) -> Expr {
    let inner = |&expr: &Expr| match expr.get::<pg_sys::FuncExpr>() {
        Some(call) => Routine::find(call.funcid)?.inlined(expr),
        None => (expr.get::<pg_sys::RelabelType>().is_some()
            || expr.get::<pg_sys::CoerceToDomain>().is_some())
        .then(|| expr.arguments()[0]),
    };
    std::iter::successors(Some(expr), inner).take(MOST_WRAPPERS).last().unwrap_or(expr)
}

/// Whether it runs only immutable functions of the server and its extensions.
fn is_harmless(expr: Expr) -> bool {
    // SAFETY: only raises the server's error if the expression nests too deeply.
    unsafe { pg_sys::check_stack_depth() };
    pgrx::check_for_interrupts!();
    let routine = |function| Routine::find(function).filter(Routine::is_harmless);
    let arguments = if let Some(call) = expr.get::<pg_sys::FuncExpr>() {
        routine(call.funcid).and_then(|routine| routine.arguments_of(expr))
    } else if let Some(operator) = expr.get::<pg_sys::OpExpr>() {
        // SAFETY: a catalog lookup, inside the caller's transaction.
        routine(unsafe { pg_sys::get_opcode(operator.opno) }).map(|_| expr.arguments().to_vec())
    } else if let Some(cast) = expr.get::<pg_sys::CoerceViaIO>() {
        // An output function is always in C, but a domain's input function runs its checks.
        let (mut input, mut parameter) = (pg_sys::InvalidOid, pg_sys::InvalidOid);
        // SAFETY: likewise.
        unsafe { pg_sys::getTypeInputInfo(cast.resulttype, &mut input, &mut parameter) };
        routine(input).map(|_| expr.arguments().to_vec())
    } else {
        let is_plain = expr.is_constant() || expr.get::<pg_sys::RelabelType>().is_some();
        is_plain.then(|| expr.arguments().to_vec())
    };
    arguments.is_some_and(|arguments| arguments.into_iter().all(is_harmless))
}

/// The value, as a constant, of an expression that needs nothing from a query.
fn evaluated(expr: Expr) -> Expr {
    if expr.is_constant() {
        return expr;
    }
    // SAFETY: both take any such expression, and the result has its type.
    unsafe {
        let planned = pg_sys::expression_planner(expr.copy().node().cast());
        Expr::new(pg_sys::evaluate_expr(planned, expr.type_oid(), -1, pg_sys::InvalidOid))
    }
}
