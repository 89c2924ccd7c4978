//! What refuses a statement that would give or store a wrong time.

use ids::Error;

use crate::pg::{self, Call, OrReport, Text, export};

fn guard_ddl(call: Call) {
    pg::guard_ddl(call)
}

/// A NULL key passes, so that the test drops no row.
fn demand_age(
    key: Option<i64>,
    first: Option<i64>,
    last: Option<i64>,
    column: Option<Text>,
) -> Option<bool> {
    let (ageless, column) = (first?..=last?, column?);
    let verdict = match key.filter(|key| ageless.contains(key)) {
        Some(key) => Err(Error::AgelessKey { key, column: ids::printable(column), ageless }),
        None => Ok(true),
    };
    Some(verdict.or_report())
}

export!(guard_ddl, demand_age);
