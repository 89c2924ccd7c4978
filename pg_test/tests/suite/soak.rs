//! A long random run of crashes, clock steps and failovers on several writers, for `make soak`.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::thread::{self, sleep};
use std::time::{Duration, Instant, SystemTime};

use fastrand::Rng;
use pg_test::{Server, Session, Stop, setting};

use crate::load::{Ledger, Load, TAKE};

const WRITERS: i64 = 6;
const DATABASES: [&str; 2] = ["dbname=postgres", "dbname=shop"];
pub const FAULTS: [&str; 5] =
    ["killed backends", "crashes", "restarts", "switchovers", "synchronous failovers"];
const CHECKED: &str = "IDs checked inside the server";
const BURST: u64 = 500_000;

/// A long run, which `SEED` repeats and `MINUTES` cuts short.
pub struct Run {
    pub seed: u64,
    pub start: Instant,
}

impl Run {
    pub fn start() -> Self {
        let seed = setting("SEED").unwrap_or(SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs());
        println!("SEED={seed}");
        Self { seed, start: Instant::now() }
    }

    /// How far it has come, from 0 to 1.
    pub fn progress(&self, faults: u64, wanted: u64) -> f64 {
        match setting("MINUTES") {
            Some(minutes) => self.start.elapsed().as_secs_f64() / (60 * minutes) as f64,
            None => faults as f64 / wanted as f64,
        }
    }
}

/// One server of the fleet, and whichever standby takes its place.
struct Writer {
    server: Server,
    node: i64,
    random: Rng,
    offset: f64,
    of_server: Ledger,
    of_database: [Ledger; 2],
    bursts: Ledger,
}

impl Writer {
    fn new(node: i64, seed: u64) -> Self {
        let server =
            Server::with_clock(&format!("wal_writer_delay = 10s\nidmint.node_id = {node}"));
        server.database_of("app", "shop");
        let (of_server, of_database, bursts) = Default::default();
        let random = Rng::with_seed(seed + node as u64);
        Self { server, node, random, offset: 0.0, of_server, of_database, bursts }
    }

    /// The clock wanders, and gains on the whole, so that IDs do not lead it for ever.
    fn step(&mut self) -> f64 {
        self.offset += self.random.f64() * 11.0 - 4.0;
        self.offset
    }

    fn connect(&self, database: usize) -> Session {
        self.server.connect_as(DATABASES[database])
    }

    /// Checks the order of many IDs inside the server, and records the first and the last.
    fn burst(&mut self) {
        let database = self.random.usize(..2);
        let row = self.connect(database).text(&format!(
            "SELECT count(*) FILTER (WHERE id <= previous), min(id), max(id)
               FROM (SELECT id, lag(id) OVER () FROM (SELECT snowflake_batch({BURST})) AS made (id))
                    AS pairs (id, previous)"
        ));
        let numbers: Vec<i64> = row.split('|').map(|number| number.parse().unwrap()).collect();
        assert_eq!(numbers[0], 0, "IDs out of order");
        self.bursts.record([numbers[1..].to_vec()]);
    }

    /// Brings about `fault` under load, and returns the number of clock steps and of IDs received.
    fn suffer(&mut self, fault: &str) -> [u64; 2] {
        let offset = self.step();
        let standby = match fault {
            "switchovers" => Some(self.server.standby(offset)),
            "synchronous failovers" => Some(self.server.synchronous_standby(offset)),
            _ => None,
        };
        // Synchronous replication protects only what a commit has acknowledged.
        let end = if fault == "synchronous failovers" { "COMMIT" } else { "ROLLBACK" };
        let statements = [TAKE.into(), format!("BEGIN; {TAKE}; {end}")];
        let first = self.random.usize(..2);
        let load = Load::of([0, 1].map(|i| (self.connect(i), statements[i ^ first].clone())));
        let steps = self.random.u64(0..3);
        for _ in 0..steps {
            let offset = self.step();
            self.server.set_clock(offset);
            sleep(Duration::from_millis(self.random.u64(0..300)));
        }
        let offset = self.step();
        match fault {
            "killed backends" => self.server.kill_backend(offset),
            "crashes" => self.server.restart(Stop::Crash, offset),
            "restarts" => self.server.restart(Stop::Clean, offset),
            "switchovers" => self.server.stop(Stop::Clean),
            _ => self.server.stop(Stop::Crash),
        }
        let received = load.finish();
        assert!(received.concat().iter().all(|id| id & 0xffff == self.node), "another node's ID");
        for (ledger, ids) in self.of_database.iter_mut().zip(&received) {
            ledger.record([ids.clone()]);
        }
        let count = received.concat().len() as u64;
        self.of_server.record(received);

        if let Some(standby) = standby {
            self.server = standby;
            self.server.promote();
            // Across a failover, the promise is one for each database, until each has made an ID.
            for database in [first, 1 - first] {
                let id = self.connect(database).int("SELECT sonyflake_nextval()");
                self.of_database[database].record([vec![id]]);
            }
        }
        [steps, count]
    }
}

#[test]
#[ignore = "long; run it with make soak"]
fn no_id_repeats_through_random_faults() {
    let (run, totals) = (Run::start(), Mutex::new(BTreeMap::<&str, u64>::new()));
    let add = |name, count| *totals.lock().unwrap().entry(name).or_default() += count;
    // Each fault comes with one burst.
    let progress = || run.progress(totals.lock().unwrap().get(CHECKED).unwrap_or(&0) / BURST, 2000);
    let write = |node| {
        let mut writer = Writer::new(node, run.seed);
        while progress() < 1.0 {
            let fault = FAULTS[[0, 0, 0, 1, 1, 1, 2, 2, 3, 4][writer.random.usize(..10)]];
            let [steps, received] = writer.suffer(fault);
            writer.burst();
            add(fault, 1);
            add("clock steps under load", steps);
            add("IDs that clients received", received);
            add(CHECKED, BURST);
        }
    };
    thread::scope(|scope| (1..=WRITERS).for_each(|node| drop(scope.spawn(move || write(node)))));
    let (time, totals) = (run.start.elapsed(), totals.into_inner().unwrap());
    println!("no ID repeated or out of order, on {WRITERS} writers in {time:.0?}: {totals:#?}");
}
