//! `idmint_backfill` against a plain UPDATE of the same rows.

use std::thread;
use std::time::Duration;

use pg_test::Server;

use crate::limits::private_kb;
use crate::{best_of, row, time};

pub const STATEMENTS: [&str; 2] =
    ["CALL idmint_backfill('legacy', 'id', 'created_at')", "UPDATE legacy SET id = old_id"];

pub fn run(server: &Server) {
    for (millions, rounds) in [(1, 3), (10, 1)] {
        let mut peaks = Vec::new();
        let seconds = best_of(rounds, &STATEMENTS, |sql| {
            create(server, millions * 1_000_000);
            let (seconds, peak_kb) = time_and_watch(server, sql);
            peaks.push(peak_kb);
            seconds
        });
        row(
            &format!("`idmint_backfill` of {millions} million rows"),
            &format!("{:.1} s", seconds[0]),
            &format!(
                "{:.2}x the time of a plain UPDATE; {} MB at most",
                seconds[0] / seconds[1],
                peaks[0] / 1000
            ),
        );
    }
}

/// A serial key, and times that rise with it give or take a minute.
pub fn create(server: &Server, rows: u32) {
    let mut session = server.connect();
    session.run(&format!(
        "DROP TABLE IF EXISTS legacy;
         CREATE TABLE legacy AS
         SELECT n AS old_id, NULL::bigint AS id, md5(n::text) AS item,
                '2020-01-01Z'::timestamptz + (n + random() * 60) * interval '1 s' AS created_at
           FROM generate_series(1, {rows}) AS n;
         ALTER TABLE legacy ADD PRIMARY KEY (old_id)"
    ));
    session.run("VACUUM ANALYZE legacy");
    session.run("CHECKPOINT");
}

fn time_and_watch(server: &Server, sql: &str) -> (f64, i64) {
    let mut session = server.connect();
    let pid = session.int("SELECT pg_backend_pid()");
    thread::scope(|scope| {
        let work = scope.spawn(|| time(&mut session, sql));
        let mut peak_kb = 0;
        while !work.is_finished() {
            peak_kb = peak_kb.max(private_kb(pid).unwrap());
            thread::sleep(Duration::from_millis(50));
        }
        (work.join().unwrap(), peak_kb)
    })
}
