//! An operator who moves a database about, between servers whose clocks differ, and who runs an
//! idmint function only when an error's hint says so.

use std::collections::BTreeMap;
use std::time::SystemTime;

use fastrand::Rng;
use pg_test::{Edition, Server, Stop, both_editions, output, setting};

use crate::arrivals::{ADMIN, OWNER, load, step_in};
use crate::subscribers::{COUNTED, await_rows, set_node, subscribe};

/// The table has no unique index, so that a repeat is stored and found.
const ORDERS: &str = "
    CREATE TABLE orders (id bigint DEFAULT sonyflake_generate()); CREATE INDEX ON orders (id);
    ALTER TABLE orders REPLICA IDENTITY FULL; CREATE PUBLICATION orders FOR TABLE orders";

/// A repeat needs bad luck. A new ID that is not above its node's stored ones needs none.
const WRITE: &str = "
    WITH new AS (INSERT INTO orders SELECT FROM generate_series(1, 20) RETURNING id)
    SELECT count(*) FROM orders AS old, (SELECT min(id) FROM new) AS first (id)
     WHERE old.id >= first.id AND sonyflake_node(old.id) = sonyflake_node(first.id)";

/// How far a new server's clock is from the newest ID, in seconds.
const SKEWS: [f64; 9] = [-2e5, -3600.0, -90.0, -20.0, -3.0, -0.3, 0.0, 5.0, 2e5];

type Event = fn(&mut Operator);

const EVENTS: [(&str, Event); 7] = [
    ("restores", Operator::restore),
    ("loads of data into another database", Operator::load_elsewhere),
    ("loads of data into the same database", Operator::load_back),
    ("copies of the database", Operator::copy),
    ("recoveries from a base backup", Operator::recover),
    ("cut-overs to a subscriber", Operator::cut_over),
    ("crashes", Operator::crash),
];

struct Operator {
    edition: Edition,
    random: Rng,
    server: Server,
    offset: f64,
    /// The highest node that has been set. All servers start with the same.
    node: u32,
    counts: BTreeMap<&'static str, u32>,
}

impl Operator {
    fn new(edition: Edition, seed: u64) -> Self {
        let server = Server::with_clock("wal_level = logical");
        server.shop(edition).run(ORDERS);
        let random = Rng::with_seed(seed);
        Self { edition, random, server, offset: 0.0, node: 0, counts: BTreeMap::new() }
    }

    /// Writes, and does what the hints say until that works.
    fn write_on(&mut self, server: Option<&Server>) {
        let server = server.unwrap_or(&self.server);
        let mut owner = server.connect_as(OWNER);
        for _ in 0..2 {
            let error = match owner.try_text(WRITE) {
                Ok(above) => return assert_eq!(above, "0", "stored IDs are above a new one"),
                Err(error) => error,
            };
            let hint = error.as_db_error().and_then(|error| error.hint());
            let hint = hint.unwrap_or_else(|| panic!("{error:?}"));
            *self.counts.entry("hints that were followed").or_default() += 1;
            if let Some(step) = step_in(hint) {
                server.connect_as(ADMIN).run(step);
            } else {
                assert!(hint.starts_with("To write"), "{hint}");
                self.node += 1;
                set_node(server, self.edition, self.node);
            }
        }
        assert_eq!(owner.text(WRITE), "0");
    }

    fn skewed_clock(&mut self) -> f64 {
        let newest = "SELECT extract(epoch FROM sonyflake_timestamp(max(id)))::bigint FROM orders";
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs_f64();
        self.server.connect_as(OWNER).int(newest) as f64 - now + self.random.choice(SKEWS).unwrap()
    }

    /// A new server with what `pg_dump` with these arguments makes of the database.
    fn clone_by_dump(&mut self, arguments: &[&str]) -> (Server, f64) {
        let (mut server, offset) =
            (Server::initdb(pg_test::bindir(), "wal_level = logical"), self.skewed_clock());
        server.set_clock(offset);
        server.resume();
        server.empty_database_of("owner", "shop");
        load(&self.server, arguments, &server);
        (server, offset)
    }

    /// The same with no rows, perhaps after a trial of the application.
    fn empty_clone(&mut self) -> (Server, f64) {
        let (server, offset) = self.clone_by_dump(&["--schema-only"]);
        if self.random.bool() {
            self.write_on(Some(&server));
            server.connect_as(OWNER).run("TRUNCATE orders");
        }
        (server, offset)
    }

    fn restore(&mut self) {
        (self.server, self.offset) = self.clone_by_dump(&[]);
    }

    fn load_elsewhere(&mut self) {
        let (server, offset) = self.empty_clone();
        load(&self.server, &["--data-only"], &server);
        (self.server, self.offset) = (server, offset);
    }

    /// The rows that were written after the dump stay.
    fn load_back(&mut self) {
        let dump = ["-U", "owner", "shop", "--data-only", "-f", "data.sql"];
        output(self.server.command("pg_dump").args(dump));
        self.server.connect_as(OWNER).run("TRUNCATE orders");
        self.write_on(None);
        let psql = ["-U", "owner", "-v", "ON_ERROR_STOP=1", "shop", "-f", "data.sql"];
        output(self.server.command("psql").args(psql));
    }

    fn copy(&mut self) {
        let mut admin = self.server.connect();
        admin.run("CREATE DATABASE copy TEMPLATE shop OWNER owner");
        admin.run("DROP DATABASE shop (FORCE)");
        admin.run("ALTER DATABASE copy RENAME TO shop");
    }

    fn recover(&mut self) {
        self.offset = self.skewed_clock();
        self.server = self.server.standby(self.offset);
        self.server.promote();
    }

    fn cut_over(&mut self) {
        let (green, offset) = self.empty_clone();
        subscribe(&green, &self.server);
        if self.random.bool() {
            self.write_on(Some(&green));
        }
        self.write_on(None);
        await_rows(&green, &self.server);
        green.connect_as(ADMIN).run("DROP SUBSCRIPTION orders");
        pg_test::eventually("it is counted", || green.connect().holds(COUNTED));
        // The application's move takes a moment.
        (self.server, self.offset) = (green, offset + 2.0);
        self.server.set_clock(self.offset);
    }

    fn crash(&mut self) {
        self.server.restart(Stop::Crash, self.offset);
    }

    fn run(&mut self, events: impl Iterator<Item = usize>) {
        self.write_on(None);
        for (name, event) in events.map(|number| EVENTS[number]) {
            println!("{:?}: {name}", self.edition);
            event(self);
            self.write_on(None);
            let mut owner = self.server.connect_as(OWNER);
            assert!(
                owner.holds("count(*) = count(DISTINCT id) FROM orders"),
                "an ID is there twice"
            );
            owner.run("DELETE FROM orders WHERE id < (SELECT id FROM orders ORDER BY id DESC OFFSET 200 LIMIT 1)");
            *self.counts.entry(name).or_default() += 1;
        }
    }
}

fn a_careless_operator_stores_no_id_twice(edition: Edition) {
    let mut events = [0, 1, 2, 3, 4, 5, 6, 1, 5];
    Rng::with_seed(1).shuffle(&mut events);
    Operator::new(edition, 1).run(events.into_iter());
}

both_editions!(a_careless_operator_stores_no_id_twice);

#[test]
#[ignore = "long; run it with make soak"]
fn soak_with_a_careless_operator() {
    let seed = setting("SEED").unwrap_or(SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs());
    println!("SEED={seed}");
    // An operator mostly waits for servers, so several share the events.
    const OPERATORS: u64 = 2;
    let run = |edition, seed| {
        let (mut operator, mut random) = (Operator::new(edition, seed), Rng::with_seed(!seed));
        let count = setting("EVENTS").unwrap_or(1000) / OPERATORS;
        operator.run((0..count).map(|_| random.usize(..EVENTS.len())));
        println!("{edition:?}: no ID was stored twice: {:#?}", operator.counts);
    };
    std::thread::scope(|scope| {
        for edition in [Edition::Native, Edition::Portable] {
            (seed..seed + OPERATORS).for_each(|seed| drop(scope.spawn(move || run(edition, seed))));
        }
    });
}
