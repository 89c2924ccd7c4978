//! Letting the key serve queries on its time, as an index on the time would.
//!
//! Nothing here writes to the query. The hooks lend the planner conditions that the query implies,
//! and offer it more paths; the cheapest wins. Two guards refuse what would be a wrong
//! answer. docs/architecture.md has the steps.

mod bounds;
mod clause;
mod conditions;
mod estimate;
mod filters;
mod functions;
mod guard_age;
mod guard_layout;
mod hooks;
mod kinds;
mod lists;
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

pub use guard_layout::guard as guard_layout;
pub use hooks::{hook_in, table_changed};
pub use reading::TimeReading;
pub use served::is_served;
pub use stored::{StoredTimeColumn, folded_as_owner};
pub use support::{SupportAnswer, SupportRequest, passes_nearly_all, support};
