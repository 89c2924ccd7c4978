//! Finding the layout in a column's default, without lending the caller's rights to its author.

use ids::Layout;
use pgrx::pg_sys::{self, AttrNumber, Node, Oid};

use super::rights::as_owner;
use super::routine::{C_LANGUAGE, INTERNAL_LANGUAGE, Routine};
use super::tables::Table;
use super::tree::{constant, items, node_as};

/// How many SQL functions are looked through. They may call each other in a circle.
const MOST_WRAPPERS: usize = 8;

/// Whose code an expression runs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Code {
    /// Only immutable functions of the server and its extensions.
    Harmless,
    /// Perhaps some of a user's.
    Foreign,
    /// It cannot be evaluated on its own.
    Unusable,
}

/// The layout of the 64-bit generator that a column's default calls.
///
/// If users' code computes it, that runs as the table's owner, and only for a caller who has the
/// owner's rights. A `passive` caller runs no such code, and skips a table that is locked.
pub fn default_layout(table: Oid, column: AttrNumber, passive: bool) -> Option<Layout> {
    let table = Table::open(table, !passive)?;
    // SAFETY: the column is checked to exist. `generator_argument` returns an id_layout, and `code`
    // has checked that it needs nothing from a query.
    unsafe {
        if !(1..=(*(*table.0).rd_att).natts).contains(&column.into()) {
            return None;
        }
        let layout = generator_argument(pg_sys::build_column_default(table.0, column.into()))?;
        let evaluate = || {
            constant(
                pg_sys::evaluate_expr(
                    layout.cast(),
                    pg_sys::exprType(layout),
                    -1,
                    pg_sys::InvalidOid,
                )
                .cast(),
            )
        };
        let owner = table.owner();
        match code(layout) {
            Code::Harmless => evaluate(),
            Code::Foreign if !passive => as_owner(owner, evaluate),
            _ => None,
        }
    }
}

/// The layout argument of the generator that `default` calls.
unsafe fn generator_argument(default: *mut Node) -> Option<*mut Node> {
    // SAFETY: the tree is the server's, and a generator's first argument is its layout.
    unsafe {
        let call = node_as::<pg_sys::FuncExpr>(unwrap(default))?;
        let routine = Routine::find(call.funcid)?;
        let is_generator = matches!(routine.exported_as()?, b"flake_nextval" | b"flake_generate");
        routine.fill_in(call);
        is_generator.then(|| unwrap(items(call.args)[0]))
    }
}

/// Looks through casts that keep the value, and through SQL functions such as a named layout's.
unsafe fn unwrap(mut node: *mut Node) -> *mut Node {
    for _ in 0..MOST_WRAPPERS {
        // SAFETY: the tree is the server's, and so are the bodies of the functions in it.
        let inner = unsafe {
            (node_as::<pg_sys::RelabelType>(node).map(|cast| cast.arg.cast()))
                .or_else(|| node_as::<pg_sys::CoerceToDomain>(node).map(|cast| cast.arg.cast()))
                .or_else(|| {
                    Routine::find(node_as::<pg_sys::FuncExpr>(node)?.funcid)?.returned_expression()
                })
        };
        let Some(inner) = inner else { break };
        node = inner;
    }
    node
}

/// Whose code `node` runs. On the way, its calls are made ready for the executor.
unsafe fn code(node: *mut Node) -> Code {
    // SAFETY: the tree is our own copy of the server's.
    unsafe {
        pg_sys::check_stack_depth();
        let of_call = |function: Oid, arguments: &[*mut Node]| {
            let harmless = Routine::find(function).is_some_and(|routine| {
                let form = routine.form();
                form.provolatile as u8 == pg_sys::PROVOLATILE_IMMUTABLE
                    && [INTERNAL_LANGUAGE, C_LANGUAGE].contains(&form.prolang)
            });
            let own = if harmless { Code::Harmless } else { Code::Foreign };
            arguments.iter().map(|&argument| code(argument)).fold(own, Code::max)
        };
        if node_as::<pg_sys::Const>(node).is_some() {
            Code::Harmless
        } else if let Some(cast) = node_as::<pg_sys::RelabelType>(node) {
            code(cast.arg.cast())
        } else if let Some(cast) = node_as::<pg_sys::CoerceViaIO>(node) {
            let (mut input, mut argument) = (pg_sys::InvalidOid, pg_sys::InvalidOid);
            pg_sys::getTypeInputInfo(cast.resulttype, &mut input, &mut argument);
            of_call(input, &[cast.arg.cast()])
        } else if let Some(operator) = node_as::<pg_sys::OpExpr>(node) {
            of_call(pg_sys::get_opcode(operator.opno), items(operator.args))
        } else if let Some(call) = node_as::<pg_sys::FuncExpr>(node).filter(|call| !call.funcretset)
            && let Some(routine) = Routine::find(call.funcid)
        {
            routine.fill_in(call);
            of_call(call.funcid, items(call.args))
        } else {
            Code::Unusable
        }
    }
}
