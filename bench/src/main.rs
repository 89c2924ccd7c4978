//! Prints one table from one run. docs/benchmarks.md gives the method.
//!
//! Arguments choose sections by name; with none, all run.

mod backfill;
mod bystanders;
mod calls;
mod chart;
mod imports;
mod inserts;
mod limits;
mod pair;
mod pgbench;
mod portable;
mod queries;
mod release;
mod sessions;
mod sorting;
mod tools;
mod twins;
mod widen;

use std::time::Instant;

use pg_test::{Server, Session};

/// Durable like a production server, and with nothing running beside the statement being timed.
const SETTINGS: &str = "
    fsync = on
    shared_buffers = 2GB
    max_wal_size = 4GB
    autovacuum = off
    max_locks_per_transaction = 256
    max_parallel_workers_per_gather = 0
    max_parallel_maintenance_workers = 0
";

type Section = fn(&Server);

const SECTIONS: [(&str, Section); 14] = [
    ("calls", calls::run),
    ("limits", limits::run),
    ("sessions", sessions::run),
    ("inserts", inserts::run),
    ("queries", queries::run),
    ("twins", twins::run),
    ("bystanders", bystanders::run),
    ("sorting", sorting::run),
    ("portable", portable::run),
    ("tools", tools::run),
    ("backfill", backfill::run),
    ("imports", imports::run),
    ("widen", widen::run),
    ("release", release::run),
];

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    let server = Server::start(SETTINGS);
    println!("PostgreSQL {}\n", server.connect().text("SHOW server_version"));
    println!("| {:<52} | {:>16} | {:<58} |", "measure", "result", "against");
    println!("|{:-<54}|{:->18}|{:-<60}|", "", ":", "");
    for (name, run) in SECTIONS {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            run(&server);
        }
    }
}

/// Prints a row of the table.
fn row(measure: &str, result: &str, against: &str) {
    println!("| {measure:<52} | {result:>16} | {against:<58} |");
}

/// How many seconds some statements take.
fn time(session: &mut Session, sql: &str) -> f64 {
    let start = Instant::now();
    session.run(sql);
    start.elapsed().as_secs_f64()
}

/// For each case, its lowest cost in `rounds` rounds. Cases take turns, so noise hits all alike.
fn best_of<T>(rounds: usize, cases: &[T], mut cost: impl FnMut(&T) -> f64) -> Vec<f64> {
    let mut best = vec![f64::INFINITY; cases.len()];
    for _ in 0..rounds {
        for (best, case) in best.iter_mut().zip(cases) {
            *best = best.min(cost(case));
        }
    }
    best
}

/// The server's own generator that UUIDv7 is compared with.
fn native_uuid() -> &'static str {
    if pg_test::major() >= 18 { "pg_catalog.uuidv7()" } else { "gen_random_uuid()" }
}

/// The middle one of an odd number of values.
fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
