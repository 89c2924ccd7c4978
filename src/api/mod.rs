//! The functions behind the SQL: each converts, calls `ids` or `pg`, and reports.
//!
//! Their declarations, with defaults, volatility and comments, are written by hand in `sql`.

mod flake;
mod guards;
mod layout;
mod limits;
mod masks;
mod migration;
mod objectid;
mod operations;
mod ranges;
mod text;
mod typeid;
mod ulid;
mod uuid;
