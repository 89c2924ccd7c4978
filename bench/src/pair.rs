//! Two servers, with the last release and with this build, and timing the same work on both.
//!
//! `scripts/bench` has installed that release in the outer of two copies of PostgreSQL.

use std::time::Instant;

use pg_test::{Edition, Server, Session, bindir, released_portable, releases};

use crate::{SETTINGS, median, row, time};

/// The databases of the two editions.
pub const NATIVE: &str = "postgres";
pub const SQL_ONLY: &str = "portable";

/// A process's place in memory changes its speed, so each round has new sessions.
const ROUNDS: u32 = 7;

pub struct Pair {
    version: String,
    /// The release's comes first.
    servers: [Server; 2],
}

impl Pair {
    pub fn start() -> Self {
        let version = releases(Edition::Native).pop().unwrap();
        let bindirs = [std::env::var_os("IDMINT_OUTER_BINDIR").unwrap().into(), bindir()];
        // The disk's pace wanders more than two builds differ.
        let settings = format!("{SETTINGS}\nfsync = off\nshared_buffers = 512MB");
        let servers = bindirs.map(|bindir| Server::initdb(bindir, &settings).started());
        servers[0].database_with("owner", SQL_ONLY, "public", &released_portable(&version));
        servers[1].portable_database_of("owner", SQL_ONLY, "public");
        Self { version, servers }
    }

    pub fn sessions(&self, database: &str) -> [Session; 2] {
        self.servers.each_ref().map(|server| server.connect_as(&format!("dbname={database}")))
    }

    pub fn run(&self, database: &str, sql: &str) {
        self.sessions(database).iter_mut().for_each(|session| session.run(sql));
    }

    /// This build's `cost` over the release's: the median of neighbouring turns, which go on for
    /// some `seconds` and for at least one in each round.
    pub fn ratio(
        &self,
        database: &str,
        seconds: f64,
        cost: impl Fn(&Server, &mut Session) -> f64,
    ) -> f64 {
        let mut ratios = Vec::new();
        for _ in 0..ROUNDS {
            let (mut sessions, start) = (self.sessions(database), Instant::now());
            loop {
                let (mut costs, first) = ([0.0; 2], ratios.len() % 2);
                for side in [first, 1 - first] {
                    costs[side] = cost(&self.servers[side], &mut sessions[side]);
                }
                ratios.push(costs[1] / costs[0]);
                if start.elapsed().as_secs_f64() >= seconds / f64::from(ROUNDS) {
                    break;
                }
            }
        }
        median(ratios)
    }

    /// The same for some `sql`, with what must come `before` it each time.
    pub fn statement(&self, database: &str, seconds: f64, before: &str, sql: &str) -> f64 {
        self.ratio(database, seconds, |_, session| {
            session.run(before);
            time(session, sql)
        })
    }

    pub fn report(&self, name: &str, ratio: f64) {
        row(name, &format!("{ratio:.2}x"), &format!("the time of {}", self.version));
    }

    /// One row for many named ratios.
    pub fn summarise(&self, name: &str, ratios: Vec<(&str, f64)>) {
        let mean = ratios.iter().map(|(_, ratio)| ratio.ln()).sum::<f64>() / ratios.len() as f64;
        let (which, worst) = ratios.iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
        row(
            &format!("{} {name}, in the geometric mean", ratios.len()),
            &format!("{:.2}x", mean.exp()),
            &format!("the time of {}; {worst:.2}x at worst ({which})", self.version),
        );
    }
}
