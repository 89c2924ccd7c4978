//! The support function, which the planner calls while it folds constants.

use pgrx::pg_sys::{self, Node};

use super::range::Range;
use crate::pg::catalog::expr::Expr;
use crate::pg::catalog::routine::Routine;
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
        let function =
            call.get::<pg_sys::FuncExpr>().filter(|call| call.funcresulttype == pg_sys::BOOLOID)?;
        let arguments = call.arguments();
        let types: Vec<_> = arguments.iter().map(|argument| argument.type_oid()).collect();
        let within = Routine::find(function.funcid)?.neighbour(c"idmint_within", &types);
        // One that is in C already stays.
        let within = within.map_or(call, |within| Expr::call(within, arguments));
        let is_constant = arguments[1..].iter().all(|bound| bound.is_constant());
        let expanded = is_constant
            .then(|| {
                Range::of_between(within).filter(|range| range.time.column().is_some())?.on_key()
            })
            .flatten()
            // An empty range becomes a plain false, but the call is NULL for a NULL key.
            .filter(|clauses| !clauses[0].is_constant());
        match expanded.as_deref() {
            Some(&[one]) => Some(one),
            Some(clauses) => Some(Expr::all(clauses)),
            None => (within != call).then_some(within),
        }
    };
    Answer(simpler())
}
