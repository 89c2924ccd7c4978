//! Reading the catalog, the expressions in it, and tables.

pub mod build;
pub mod cache;
pub mod columns;
pub mod constraints;
pub mod cursors;
pub mod defaults;
pub mod expr;
pub mod highest;
pub mod newest;
pub mod replication;
pub mod rights;
pub mod routine;
pub mod scan;
pub mod schemas;
pub mod signature;
pub mod tables;
pub mod tree;
