//! The support function, which the planner calls while it folds constants.

use pgrx::pg_sys::{self, Node};

use super::functions::helper;
use super::range::{Range, is_empty};
use crate::pg::catalog::expr::{Expr, Mark};
use crate::pg::catalog::tree::node_as;
use crate::pg::fmgr::datum::{Internal, Value};

/// What the planner asks a support function.
pub type Request<'call> = Internal<'call, Node>;
/// The expression to use instead of the call, if any.
pub struct Answer(Option<Expr>);

impl Value for Answer {
    fn into_datum(self) -> Option<pg_sys::Datum> {
        // SAFETY: the expression is the planner's from here on.
        Some(self.0.map_or(std::ptr::null_mut(), |expr| unsafe { expr.node() }).into())
    }
}

/// Turns a `_between` into the C function that the hook knows, or at once into comparisons if its
/// bounds are constant. Then it still matches the same call in a partial index or a constraint.
pub fn support(Internal(request): Request) -> Answer {
    // SAFETY: the planner passes a request, whose nodes live until planning ends.
    let call = unsafe {
        node_as::<pg_sys::SupportRequestSimplify>(request).map(|request| Expr::new(request.fcall))
    };
    let simpler = || {
        let call = call?;
        call.get::<pg_sys::FuncExpr>().filter(|call| call.funcresulttype == pg_sys::BOOLOID)?;
        let arguments = call.arguments();
        // One that is in C already stays.
        let within = helper(c"idmint_within", arguments).or(call.function())?;
        let is_constant = arguments[1..].iter().all(|bound| bound.is_constant());
        let expanded = Range::of_between(within, call, Mark::Between)
            .filter(|range| is_constant && range.time.column().is_some())
            .and_then(|range| range.on_key())
            // A bound of NULL would make the result NULL where the call is false.
            .filter(|conditions| !is_empty(conditions));
        match expanded {
            Some(clauses) if clauses.len() == 1 => Some(clauses[0]),
            Some(clauses) => Some(Expr::all_new(clauses)),
            None => (Some(within) != call.function()).then(|| call.redirected(within)),
        }
    };
    Answer(simpler())
}
