//! The support functions, which the planner calls while it folds constants and makes estimates.

use ids::Error;
use pgrx::pg_sys::{self, Node};

use super::functions::{call, role};
use super::guard_layout::guard_in_query;
use super::range::{TimeRange, is_empty};
use crate::pg::catalog::expr::{Expr, Mark};
use crate::pg::catalog::tree::node_as;
use crate::pg::fmgr::datum::{Internal, Value};
use crate::pg::report::raise;

/// What the planner asks a support function.
pub type SupportRequest<'call> = Internal<'call, Node>;
/// What the support function has to say, if anything.
pub struct SupportAnswer(*mut Node);

impl Value for SupportAnswer {
    fn into_datum(self) -> Option<pg_sys::Datum> {
        Some(self.0.into())
    }
}

/// Guards a call's layout, and gives a simpler form of the call, if it has one.
pub fn support(Internal(request): SupportRequest) -> SupportAnswer {
    // SAFETY: the planner passes a request, whose nodes live until planning ends. The simpler form
    // is the planner's from here on.
    unsafe {
        let simpler = node_as::<pg_sys::SupportRequestSimplify>(request).and_then(|request| {
            let call = Expr::new(request.fcall);
            guard_in_query(request.root, call);
            comparisons(call)
        });
        SupportAnswer(simpler.map_or(std::ptr::null_mut(), |simpler| simpler.node()))
    }
}

/// Tells the planner that a test filters out next to nothing.
pub fn passes_nearly_all(Internal(request): SupportRequest) -> SupportAnswer {
    let request = std::ptr::from_mut(request);
    // SAFETY: the planner passes a request, and expects the estimate in it.
    unsafe {
        if node_as::<pg_sys::SupportRequestSelectivity>(request).is_none() {
            return SupportAnswer(std::ptr::null_mut());
        }
        (*request.cast::<pg_sys::SupportRequestSelectivity>()).selectivity = 1.0;
    }
    SupportAnswer(request)
}

/// Turns a `_between` into comparisons at once if its bounds are constant. Then it still matches
/// the same call in a partial index or a constraint.
fn comparisons(between: Expr) -> Option<Expr> {
    let function = between.function().filter(|_| between.is_of(pg_sys::BOOLOID))?;
    if role(function).is_none() {
        raise(Error::NotUpdated);
    }
    let is_constant = between.arguments()[1..].iter().all(|bound| bound.is_constant());
    let range = TimeRange::of_between(function, between, Mark::Between)
        .filter(|range| is_constant && range.time.column().is_some())?;
    // A bound of NULL would make the result NULL where the call is false.
    let mut clauses = range.on_key().filter(|conditions| !is_empty(conditions))?;
    if range.time.kind.has_strays {
        clauses.push(call(c"is_uuidv7", &[range.time.key])?);
    }
    Some(if clauses.len() == 1 { clauses[0] } else { Expr::all_new(clauses) })
}
