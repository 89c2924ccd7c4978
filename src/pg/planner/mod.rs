//! Letting the key serve queries on its time, as an index on the time would.
//!
//! Nothing here writes to the query. The hooks lend the planner conditions that the query implies,
//! and offer it more paths; the cheapest wins. docs/architecture.md has the steps.

mod bounds;
mod clause;
mod conditions;
mod estimate;
mod filters;
mod functions;
mod hooks;
mod kinds;
mod order;
mod paths;
mod promises;
mod pruning;
mod range;
mod reading;
mod rel;
mod served;
mod source;
mod standin;
mod stored;
mod support;
mod time;

pub use hooks::hook_in;
pub use served::is_served;
pub use support::{Answer, Request, support};
