//! What constraints and conditions promise about a key: its prefix, or its version.

use std::sync::Arc;

use pgrx::pg_sys::BoolExprType::AND_EXPR;
use pgrx::pg_sys::{self, Oid};

use super::functions::{FunctionRole, role_of};
use crate::pg::catalog::cache::{Cache, CachedExpr};
use crate::pg::catalog::constraints::{checks_of_domain, checks_of_table};
use crate::pg::catalog::expr::Expr;

/// A test that every row passes.
#[derive(Clone, Copy)]
pub struct PromisedTest {
    pub test: Expr,
    /// A `CHECK` lets a row pass for which its test is NULL.
    pub may_be_null: bool,
}

static CHECKS: Cache<u32, Arc<[CachedExpr]>> = Cache::new();

/// For when a table has changed, or with `None` any table.
pub fn forget(table: Option<Oid>) {
    match table {
        Some(table) => CHECKS.forget(&table.to_u32()),
        None => CHECKS.forget_all(),
    }
}

impl PromisedTest {
    /// Those of a table that is at `place` in a query.
    pub fn of_table(table: Oid, place: pg_sys::Index) -> Vec<Self> {
        let load = || {
            let is_of_use = |check: &Expr| check.contains(&|part| role_of(part).is_some());
            checks_of_table(table).into_iter().filter(is_of_use).map(CachedExpr::new).collect()
        };
        let checks = CHECKS.get(table.to_u32(), load);
        checks.iter().flat_map(|check| Self::of(check.at(place), true)).collect()
    }

    /// Those of the `domain` that a `key` was cast from.
    pub fn of_domain(domain: Oid, key: Expr) -> Vec<Self> {
        let value = |part: Expr| part.get::<pg_sys::CoerceToDomainValue>().map(|_| key);
        let checks = checks_of_domain(domain).into_iter();
        checks.flat_map(|check| Self::of(check.with(&value), true)).collect()
    }

    /// Those that make up a `test`.
    pub fn of(test: Expr, may_be_null: bool) -> Vec<Self> {
        let is_true =
            |test: &pg_sys::BooleanTest| test.booltesttype == pg_sys::BoolTestType::IS_TRUE;
        match test.operands(AND_EXPR) {
            Some(parts) => parts.iter().flat_map(|&part| Self::of(part, may_be_null)).collect(),
            None if test.get().is_some_and(is_true) => Self::of(test.arguments()[0], false),
            None => vec![Self { test, may_be_null }],
        }
    }

    /// The constant in `typeid_prefix(key) = constant`.
    pub fn prefix_of(self, key: Expr) -> Option<Expr> {
        let prefix = self.demanded(FunctionRole::Prefix, key, &[pg_sys::F_TEXTEQ])?;
        let collation = self.test.get::<pg_sys::OpExpr>()?.inputcollid;
        // SAFETY: a catalog lookup of the collation that every comparison of text has.
        unsafe { pg_sys::get_collation_isdeterministic(collation) }.then_some(prefix)
    }

    /// Whether it is `uuid_version(key) = 7`, which is NULL for a UUID that has no version.
    pub fn is_version_7(self, key: Expr) -> bool {
        let equalities = [pg_sys::F_INT4EQ, pg_sys::F_INT24EQ, pg_sys::F_INT42EQ];
        self.demanded(FunctionRole::UuidVersion, key, &equalities).and_then(Expr::value) == Some(7)
    }

    /// The constant that one of the `equalities` demands of the `key`'s function of that `role`.
    fn demanded(self, role: FunctionRole, key: Expr, equalities: &[u32]) -> Option<Expr> {
        self.test.function().filter(|function| equalities.contains(&function.to_u32()))?;
        let &[left, right] = self.test.arguments() else { return None };
        let (call, value) = if left.is_constant() { (right, left) } else { (left, right) };
        let is_of_key = role_of(call)? == role && call.arguments()[0].bare() == key.bare();
        (is_of_key && value.is_constant() && !value.is_null()).then_some(value)
    }
}
