//! Handing out IDs that rise with time and never repeat.

mod clock;
pub(crate) mod counter;
mod lease;
mod mint;
mod objectids;
mod open_tick;
mod seal;
mod shared;
mod usage;
mod uuid_counter;

pub use clock::Clock;
pub use counter::Turn;
pub use lease::{Database, Lease, Scope, Watermarks, explained_until, lease_end, watermark_time};
pub use mint::{Generator, batch_size};
pub use objectids::ObjectIds;
pub use open_tick::{LeasedTick, OpenTick};
pub use seal::{Secret, is_near};
pub use shared::Shared;
pub use usage::Usage;
pub use uuid_counter::UuidCounter;
