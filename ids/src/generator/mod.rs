//! Handing out IDs that rise with time and never repeat.

pub(crate) mod counter;
mod lease;
mod mint;
mod open_tick;
mod shared;

pub use counter::Clock;
pub use lease::{Database, Lease, Watermark};
pub use mint::{Generator, batch_size};
pub use open_tick::OpenTick;
pub use shared::Shared;
