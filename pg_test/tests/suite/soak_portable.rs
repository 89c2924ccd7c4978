//! The SQL-only edition's long random run, for `make soak`. Its promise is about stored IDs, so
//! the clients store them, in a table that has no key to refuse a repeat.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::thread::{self, sleep};
use std::time::Duration;

use fastrand::Rng;
use pg_test::{Pooler, Server, Session, Stop, portable_script, released_portable};

use crate::load::{Ledger, Load, meanwhile};
use crate::soak::{FAULTS, Run};

const WRITERS: u64 = 4;
const OWNER: &str = "dbname=shop user=owner";
const STORED: &str = "IDs stored in bursts";
const BURST: u64 = 200_000;
const STORE: &str = "INSERT INTO ids SELECT FROM generate_series(1, 200) RETURNING id";

/// One server, and whichever standby takes its place.
struct Writer {
    server: Server,
    random: Rng,
    offset: f64,
    received: Ledger,
    bursts: Ledger,
}

impl Writer {
    /// It starts on the last release.
    fn new(seed: u64) -> Self {
        let server = Server::with_clock("wal_writer_delay = 10s\nlock_timeout = 0");
        server.database_with("owner", "shop", "idmint", &released_portable("0.3.0")).run(
            "SELECT idmint_set_node(7); CREATE TABLE ids (id bigint DEFAULT sonyflake_generate());
             CREATE TABLE bursts (ids bigint[]); ALTER TABLE bursts ALTER ids SET STORAGE EXTERNAL",
        );
        let (received, bursts) = Default::default();
        Self { server, random: Rng::with_seed(seed), offset: 0.0, received, bursts }
    }

    fn step(&mut self) -> f64 {
        self.offset += self.random.f64() * 11.0 - 4.0;
        self.offset
    }

    fn connect(&self) -> Session {
        self.server.connect_as(OWNER)
    }

    /// Stores many IDs, checks their order inside the server, and records the first and the last.
    fn burst(&mut self) {
        let row = self.connect().text(&format!(
            "TRUNCATE bursts; INSERT INTO bursts SELECT array(SELECT snowflake_batch({BURST}));
             SELECT count(*) FILTER (WHERE id <= previous), min(id), max(id)
               FROM (SELECT id, lag(id) OVER () FROM bursts, unnest(ids) AS id) AS pairs (id, previous)"
        ));
        let numbers: Vec<i64> = row.split('|').map(|number| number.parse().unwrap()).collect();
        assert_eq!(numbers[0], 0, "IDs out of order");
        self.bursts.record([numbers[1..].to_vec()]);
    }

    /// Brings about `fault` under load, after some clock steps and cancels, and perhaps an update.
    fn suffer(&mut self, fault: &str, update: bool, add: impl Fn(&'static str, u64)) {
        let offset = self.step();
        let standby = match fault {
            "switchovers" => Some(self.server.standby(offset)),
            "synchronous failovers" => Some(self.server.synchronous_standby(offset)),
            _ => None,
        };
        let pooler = Pooler::start(&self.server, "shop");
        let load = Load::of([self.connect(), pooler.connect()].map(|s| (s, STORE.to_owned())));
        if update {
            self.connect().run(&format!("SET search_path = idmint; {}", portable_script()));
            add("updates under load", 1);
        }
        for _ in 0..self.random.u8(..3) {
            let offset = self.step();
            self.server.set_clock(offset);
            // No timeout: its signal handler reads the clock, which libfaketime does not do safely.
            let (mut impatient, mut other) = (self.connect(), self.connect());
            let cancel =
                format!("SELECT pg_cancel_backend({})", impatient.int("SELECT pg_backend_pid()"));
            let patience = Duration::from_millis(self.random.u64(1..30));
            let endless =
                "SELECT count(sonyflake_generate()) FROM (SELECT generate_series(1, 1e9)) AS n";
            meanwhile(
                || {
                    other.run(&cancel);
                    sleep(patience);
                },
                || impatient.refused(endless, "57014"),
            );
            add("clock steps under load, each with a cancel", 1);
            sleep(Duration::from_millis(self.random.u64(..100)));
        }
        let offset = self.step();
        drop(pooler);
        match fault {
            "killed backends" => self.server.kill_backend(offset),
            "crashes" => self.server.restart(Stop::Crash, offset),
            "restarts" => self.server.restart(Stop::Clean, offset),
            "switchovers" => self.server.stop(Stop::Clean),
            _ => self.server.stop(Stop::Crash),
        }
        if let Some(standby) = standby {
            self.server = standby;
            self.server.promote();
        }
        let received = load.finish();
        let mut stored =
            self.connect().ints("WITH gone AS (DELETE FROM ids RETURNING id) TABLE gone");
        stored.sort_unstable();
        assert!(
            received.concat().iter().all(|id| stored.binary_search(id).is_ok()),
            "an ID was lost"
        );
        add("IDs that clients stored", stored.len() as u64);
        self.received.record([stored]);
    }
}

#[test]
#[ignore = "long; run it with make soak"]
fn no_stored_id_repeats_through_random_faults() {
    let (run, totals) = (Run::start(), Mutex::new(BTreeMap::<&str, u64>::new()));
    let add = |name, count| *totals.lock().unwrap().entry(name).or_default() += count;
    // Each fault comes with one burst.
    let progress = || run.progress(totals.lock().unwrap().get(STORED).unwrap_or(&0) / BURST, 500);
    let write = |number| {
        let (mut writer, mut is_updated) = (Writer::new(run.seed + number), false);
        while progress() < 1.0 {
            let fault = FAULTS[[0, 0, 0, 1, 1, 1, 2, 2, 3, 4][writer.random.usize(..10)]];
            let update = !is_updated && progress() > 0.1 * (number + 1) as f64;
            writer.suffer(fault, update, add);
            is_updated |= update;
            writer.burst();
            add(fault, 1);
            add(STORED, BURST);
        }
    };
    thread::scope(|scope| (0..WRITERS).for_each(|n| drop(scope.spawn(move || write(n)))));
    let (time, totals) = (run.start.elapsed(), totals.into_inner().unwrap());
    println!("SQL-only: no stored ID repeated, on {WRITERS} writers in {time:.0?}: {totals:#?}");
}
