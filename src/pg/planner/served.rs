//! Telling an operator whether a key can serve a generated column.

use pgrx::pg_sys::{AttrNumber, Oid};

use super::functions::{FunctionRole, role_of};
use super::promises::PromisedTest;
use super::stored::{folded, servable};
use crate::pg::catalog::columns::Column;
use crate::pg::catalog::defaults::in_the_open;
use crate::pg::catalog::expr::Expr;

/// `None` if the column holds no key's time, or if only running a user's code would tell.
pub fn is_served(table: Oid, column: AttrNumber) -> Option<bool> {
    let written = Column::find(table, column).filter(Column::is_generated)?.expression()?;
    let is_time = |part: Expr| {
        matches!(role_of(part), Some(FunctionRole::Time(_) | FunctionRole::AnyUuidTime))
    };
    let expression = in_the_open(written).filter(|expression| expression.contains(&is_time))?;
    Some(servable(folded(expression)).is_some_and(|reading| {
        let (time, mut promises) = (reading.time, PromisedTest::of_table(table, 1));
        promises.extend(PromisedTest::of_domain(time.key.bare().type_oid(), time.key));
        let is_enough = |promise: &PromisedTest| match time.kind.has_prefix {
            true => promise.prefix_of(time.key).is_some(),
            false => promise.is_version_7(time.key),
        };
        !(time.kind.has_prefix || time.reads_any_version) || promises.iter().any(is_enough)
    }))
}
