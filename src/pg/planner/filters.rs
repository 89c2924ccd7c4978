//! Finding the conditions on a relation before the planner has handed them out.

use pgrx::pg_sys::JoinType::{JOIN_FULL, JOIN_INNER, JOIN_SEMI};
use pgrx::pg_sys::{self, Node};

use super::rel::Rel;
use crate::pg::catalog::expr::Expr;
use crate::pg::catalog::tree::{items, node_as};

/// The conditions that a row of `rel` must pass to have any part in the result.
pub fn filters_of(rel: Rel) -> Vec<Expr> {
    let mut found = policies_of(rel);
    // SAFETY: by the time a relation is looked up, the planner has made lists of all conditions.
    // CREATE INDEX and CLUSTER have no join tree, which is a null pointer that matches nothing.
    unsafe {
        collect((*(*rel.root()).parse).jointree.cast(), rel.place(), &mut found);
    }
    found.retain(|&filter| rel.yields(filter));
    found
}

/// Those of them that come from row security.
pub fn policies_of(rel: Rel) -> Vec<Expr> {
    // SAFETY: by the time a relation is looked up, the planner has made a list of each policy.
    unsafe {
        let policies = items(rel.entry().securityQuals).iter();
        policies.flat_map(|&policy| Expr::of_list(policy)).copied().collect()
    }
}

/// Adds the conditions in this part of the join tree. Tells whether the relation is in it, and no
/// outer join has put NULLs in its place, which the conditions above would see.
unsafe fn collect(node: *mut Node, place: pg_sys::Index, found: &mut Vec<Expr>) -> bool {
    // SAFETY: the caller passes null or a part of the join tree.
    unsafe {
        if let Some(from) = node_as::<pg_sys::FromExpr>(node) {
            let is_here = items(from.fromlist).iter().any(|&item| collect(item, place, found));
            found.extend(Expr::of_list(from.quals.cast()).iter().filter(|_| is_here));
            is_here
        } else if let Some(join) = node_as::<pg_sys::JoinExpr>(node) {
            // The planner has turned each RIGHT JOIN round.
            let (kind, is_left) = (join.jointype, collect(join.larg, place, found));
            let is_right = !is_left && collect(join.rarg, place, found);
            if kind != JOIN_FULL && (is_right || is_left && [JOIN_INNER, JOIN_SEMI].contains(&kind))
            {
                found.extend(Expr::of_list(join.quals.cast()));
            }
            kind != JOIN_FULL && (is_left || is_right && kind == JOIN_INNER)
        } else {
            node_as::<pg_sys::RangeTblRef>(node)
                .is_some_and(|table| table.rtindex as pg_sys::Index == place)
        }
    }
}
