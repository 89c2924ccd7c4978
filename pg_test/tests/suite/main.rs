//! Tests against real servers. They are one program, so that it is linked once.

mod backfill;
mod check;
mod clients;
mod clock;
mod concurrency;
mod convert;
mod crash;
mod databases;
mod differential;
mod docs;
mod install;
mod load;
mod nodes;
mod partitions;
mod peers;
mod ranges;
mod regress;
mod replication;
mod sequences;
mod settings;
mod soak;
mod time_queries;
mod types;
mod upgrade;
mod vectors;
mod watermark;
