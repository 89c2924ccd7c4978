//! What refuses a statement that would give or store a wrong time.

use ids::Error;

use crate::pg::{self, Call, OrReport, Text, export};

fn guard_ddl(call: Call) {
    pg::guard_ddl(call)
}

fn demand_age(key: i64, first: i64, last: i64, column: Text) -> bool {
    let ageless = first..=last;
    let error = || Error::AgelessKey { key, column: ids::printable(column), ageless: first..=last };
    (!ageless.contains(&key)).then_some(true).ok_or_else(error).or_report()
}

export!(guard_ddl, demand_age);
