//! Finding the one prefix that a TypeID has in every row of a query's result.

use pgrx::pg_sys::{self, Oid};

use super::state::Planner;
use crate::pg::catalog::expr::Expr;
use crate::pg::catalog::routine::Routine;
use crate::pg::catalog::scan::{Key, catalog_rows};

/// The prefix that the query's WHERE demands of `id`, or else that its domain does.
pub fn of(id: Expr, planner: Planner) -> Option<Expr> {
    // An expression could turn the NULL of an outer join into an ID of that prefix.
    let id = Some(id.bare()).filter(|id| id.get::<pg_sys::Var>().is_some())?;
    let in_query =
        planner.filters().into_iter().filter_map(demanded).find(|&(tested, _)| tested == id);
    let is_value =
        |(tested, _): &(Expr, Expr)| tested.get::<pg_sys::CoerceToDomainValue>().is_some();
    let in_domain = || {
        planner.depend_on_type(id.type_oid());
        checks_of(id.type_oid()).into_iter().filter_map(demanded).find(is_value)
    };
    in_query.or_else(in_domain).map(|(_, prefix)| prefix)
}

/// The key and the constant of `typeid_prefix(key) = constant`.
fn demanded(test: Expr) -> Option<(Expr, Expr)> {
    let equals = test
        .get::<pg_sys::OpExpr>()
        .filter(|test| test.opno == pg_sys::TextEqualOperator.into())?;
    let &[left, right] = test.arguments() else { return None };
    let (call, prefix) = if left.is_constant() { (right, left) } else { (left, right) };
    let routine = Routine::find(call.get::<pg_sys::FuncExpr>()?.funcid)?;
    // SAFETY: a catalog lookup of the collation that every comparison of text has.
    let is_exact = unsafe { pg_sys::get_collation_isdeterministic(equals.inputcollid) };
    let is_known = prefix.get::<pg_sys::Const>().is_some_and(|prefix| !prefix.constisnull);
    (is_exact && is_known && routine.exported_as()? == b"typeid_type")
        .then(|| (call.arguments()[0].bare(), prefix))
}

/// The conditions that every value of a domain has passed.
fn checks_of(domain: Oid) -> Vec<Expr> {
    let (index, keys) =
        (pg_sys::ConstraintTypidIndexId, [Key::oid(pg_sys::Anum_pg_constraint_contypid, domain)]);
    catalog_rows(pg_sys::ConstraintRelationId, Some(index), &keys, |row| {
        row.get::<bool>(pg_sys::Anum_pg_constraint_convalidated)?.then_some(())?;
        row.expression(pg_sys::Anum_pg_constraint_conbin)
    })
}
