//! The support function, which the planner calls while it folds constants.

use ids::Error;
use pgrx::pg_sys::{self, Node};

use super::functions::role;
use super::range::{Range, is_empty};
use crate::pg::catalog::expr::{Expr, Mark};
use crate::pg::catalog::tree::node_as;
use crate::pg::fmgr::datum::{Internal, Value};
use crate::pg::report::raise;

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

/// Turns a `_between` into comparisons at once if its bounds are constant. Then it still matches
/// the same call in a partial index or a constraint.
pub fn support(Internal(request): Request) -> Answer {
    // SAFETY: the planner passes a request, whose nodes live until planning ends.
    let call = unsafe {
        node_as::<pg_sys::SupportRequestSimplify>(request).map(|request| Expr::new(request.fcall))
    };
    let simpler = || {
        let call = call?;
        let between = call.get::<pg_sys::FuncExpr>()?;
        let between = (between.funcresulttype == pg_sys::BOOLOID).then_some(between.funcid)?;
        if role(between).is_none() {
            raise(Error::NotUpdated);
        }
        let is_constant = call.arguments()[1..].iter().all(|bound| bound.is_constant());
        let clauses = Range::of_between(between, call, Mark::Between)
            .filter(|range| is_constant && range.time.column().is_some())?
            .on_key()
            // A bound of NULL would make the result NULL where the call is false.
            .filter(|conditions| !is_empty(conditions))?;
        Some(if clauses.len() == 1 { clauses[0] } else { Expr::all_new(clauses) })
    };
    Answer(simpler())
}
