//! IDs and layouts as text, a file for each form.

pub mod base62;
pub mod decimal;
mod layout;
mod mask;
pub(crate) mod syntax;
mod typeid;
pub mod ulid;

pub use mask::Mask;
pub use typeid::TypeId;
