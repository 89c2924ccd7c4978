//! Widening and partitioning under writers, against the ALTER that stops them, and pg_repack.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

use pg_test::{Server, bindir, output};

use crate::limits::private_kb;
use crate::row;

const OWNER: &str = "dbname=widen user=owner";
const WRITERS: u32 = 4;
/// Together they commit 200 transactions a second.
const PERIOD: Duration = Duration::from_millis(20);

const ALTER: &str =
    "ALTER TABLE orders ALTER id TYPE bigint; ALTER TABLE lines ALTER order_id TYPE bigint;
                     ALTER SEQUENCE orders_id_seq AS bigint";

/// What the application saw while something ran.
struct Outcome {
    seconds: f64,
    writes: Writes,
    peak_kb: i64,
}

#[derive(Default)]
struct Writes {
    longest: f64,
    /// The same without the commit, which waits for the disk and for no lock.
    longest_before_commit: f64,
    failures: usize,
}

impl Writes {
    fn and(self, other: Self) -> Self {
        Self {
            longest: self.longest.max(other.longest),
            longest_before_commit: self.longest_before_commit.max(other.longest_before_commit),
            failures: self.failures + other.failures,
        }
    }
}

pub fn run(server: &Server) {
    server.database_of("owner", "widen");
    let call = |sql: &str| server.connect_as(&format!("{OWNER} application_name=tool")).run(sql);
    for millions in [2, 10] {
        fill(server, millions * 1_000_000);
        let blocking = under_writers(server, millions, || call(ALTER));
        let report = |name: &str, outcome: Outcome| {
            let Outcome { seconds, writes, peak_kb } = outcome;
            let Writes { longest, longest_before_commit, failures } = writes;
            let ratio = seconds / blocking.seconds;
            row(
                &format!("{name} {millions} million rows and as many children"),
                &format!("{seconds:.1} s"),
                &format!("{ratio:.1}x the time of ALTER; {} MB at most", peak_kb / 1000),
            );
            row(
                "the longest wait of a writer meanwhile",
                &format!("{longest:.2} s"),
                &format!(
                    "{longest_before_commit:.2} s before the commit; {:.1} s under ALTER; {failures} failed",
                    blocking.writes.longest
                ),
            );
        };

        let copy = || {
            call(
                "CREATE TABLE a AS TABLE orders; CREATE TABLE b AS TABLE lines; CREATE INDEX ON a (id); CREATE INDEX ON b (id); DROP TABLE a, b",
            )
        };
        report("a plain copy, with no lock, of", under_writers(server, millions, copy));

        fill(server, millions * 1_000_000);
        let widen = || call("CALL idmint_widen_online('{orders}')");
        report("widening", under_writers(server, millions, widen));
        call("SELECT idmint_convert('orders', 'id', dry_run => false)");
        let partition = || call("CALL idmint_partition_online('orders', '1 day')");
        report("partitioning", under_writers(server, millions, partition));

        if bindir().join("pg_repack").exists() {
            fill(server, millions * 1_000_000);
            server.connect_as("dbname=widen").run("CREATE EXTENSION IF NOT EXISTS pg_repack");
            let mut repack = server.command("pg_repack");
            repack.args("-d widen --no-order -t orders -t lines".split(' '));
            report("pg_repack on", under_writers(server, millions, || drop(output(&mut repack))));
        }
    }
    server.connect().run("DROP DATABASE widen (FORCE)");
}

pub fn fill(server: &Server, rows: u32) {
    let mut owner = server.connect_as(OWNER);
    owner.run(&format!(
        "DROP TABLE IF EXISTS orders, lines;
         CREATE TABLE orders (id serial, total integer, item text); CREATE TABLE lines (id bigserial, order_id integer NOT NULL, item text);
         INSERT INTO orders (total, item) SELECT n, md5(n::text) FROM generate_series(1, {rows}) AS n;
         INSERT INTO lines (order_id, item) SELECT id, item FROM orders;
         ALTER TABLE orders ADD PRIMARY KEY (id); CREATE INDEX ON lines (order_id);
         ALTER TABLE lines ADD PRIMARY KEY (id), ADD FOREIGN KEY (order_id) REFERENCES orders"
    ));
    owner.run("VACUUM ANALYZE orders, lines");
}

fn under_writers(server: &Server, millions: u32, work: impl FnOnce() + Send) -> Outcome {
    let (rows, mut admin) = (millions * 1_000_000, server.connect());
    admin.run("CHECKPOINT");

    let is_done = AtomicBool::new(false);
    thread::scope(|scope| {
        let writers: Vec<_> =
            (0..WRITERS).map(|_| scope.spawn(|| write(server, rows, &is_done))).collect();
        let (start, work, mut peak_kb) = (Instant::now(), scope.spawn(work), 0);
        while !work.is_finished() {
            let scripts =
                admin.ints("SELECT pid FROM pg_stat_activity WHERE application_name = 'tool'");
            peak_kb = scripts.into_iter().filter_map(private_kb).fold(peak_kb, i64::max);
            thread::sleep(Duration::from_millis(100));
        }
        let seconds = start.elapsed().as_secs_f64();
        is_done.store(true, SeqCst);
        work.join().unwrap();
        let seen = writers.into_iter().map(|writer| writer.join().unwrap());
        let writes = seen.fold(Writes::default(), Writes::and);
        Outcome { seconds, writes, peak_kb }
    })
}

fn write(server: &Server, rows: u32, is_done: &AtomicBool) -> Writes {
    let mut session = server.connect_as(OWNER);
    let transaction = format!(
        "BEGIN; WITH new AS (INSERT INTO orders (total) VALUES (1) RETURNING id) INSERT INTO lines (order_id) TABLE new;
         UPDATE orders SET total = total + 1 WHERE id = (SELECT (random() * {rows})::integer)"
    );
    let mut writes = Writes::default();
    while !is_done.load(SeqCst) {
        let start = Instant::now();
        let failures = usize::from(session.try_text(&transaction).is_err());
        let longest_before_commit = start.elapsed().as_secs_f64();
        session.run("COMMIT");
        let longest = start.elapsed().as_secs_f64();
        writes = writes.and(Writes { longest, longest_before_commit, failures });
        thread::sleep(PERIOD.saturating_sub(start.elapsed()));
    }
    writes
}
