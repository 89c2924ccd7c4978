//! Letting `lastval()` give an ID.

use ids::Error;

use super::sequence::Sequence;
use crate::pg::catalog::schemas::internal_schema;
use crate::pg::report::raise;

/// Makes `lastval()` give `id` in this session, until it next uses a sequence.
pub fn remember(id: i64) {
    let sequence = Sequence::named(c"last_id", internal_schema());
    sequence.unwrap_or_else(|| raise(Error::NotUpdated)).make_last(id);
}
