//! IDs and layouts as text, a file for each form.

pub mod base62;
pub mod decimal;
pub mod ksuid;
mod layout;
mod mask;
mod objectid;
mod radix;
pub mod random;
mod short_uuid;
pub mod sqids;
pub(crate) mod syntax;
pub mod tsid;
mod typeid;
pub mod ulid;
pub mod xid;

pub use mask::{Context, Mask};
pub use short_uuid::ShortForm;
pub use syntax::MAX_TEXT_BYTES;
pub use typeid::TypeId;
