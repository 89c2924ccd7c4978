//! Sessions that generate at the same time, and new ones.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

use pg_test::{Edition, Server};

use crate::limits::calls;
use crate::{SETTINGS, best_of, native_uuid, row, time};

pub fn run(server: &Server) {
    two_at_once(server);
    beside_bursts(server);
    new_connection(server);
    after_restore(server);
}

fn two_at_once(server: &Server) {
    let mut sessions = [server.connect(), server.connect()];
    sessions[0].run("CREATE SEQUENCE shared");
    for (ours, theirs, count) in [
        ("snowflake_generate('mastodon')", "nextval('shared')", 2_000_000),
        ("uuidv7_generate()", native_uuid(), 10_000_000),
    ] {
        let seconds = best_of(3, &[ours, theirs], |call| {
            let start = Instant::now();
            thread::scope(|scope| {
                for session in &mut sessions {
                    scope.spawn(|| session.run(&calls(call, count)));
                }
            });
            start.elapsed().as_secs_f64()
        });
        row(
            &format!("two sessions at once: `{ours}`"),
            &format!("{:.0} IDs/s", f64::from(2 * count) / seconds[0]),
            &format!("{:.1}x the rate of `{theirs}`", seconds[1] / seconds[0]),
        );
    }
}

fn beside_bursts(server: &Server) {
    let (mut session, done) = (server.connect(), AtomicBool::new(false));
    let worst = thread::scope(|scope| {
        for _ in 0..40 {
            scope.spawn(|| {
                let mut session = server.connect();
                while !done.load(SeqCst) {
                    session.run(&calls("sonyflake_generate()", 5000));
                }
            });
        }
        let waits = (0..200).map(|_| {
            thread::sleep(Duration::from_millis(23));
            time(&mut session, "SELECT sonyflake_generate()")
        });
        let worst = waits.fold(0.0, f64::max);
        done.store(true, SeqCst);
        worst
    });
    row("one Sonyflake beside 40 bursts", &format!("{:.0} ms", worst * 1e3), "the worst of 200");
}

fn new_connection(server: &Server) {
    let preloading = Server::start(&format!("{SETTINGS}\nshared_preload_libraries = idmint"));
    server.connect().run("CREATE EXTENSION fuzzystrmatch");
    let cases = [
        ("", server, "nextval('shared')"),
        ("a new connection's first ID", server, "snowflake_generate()"),
        ("its first UUIDv7", server, "uuidv7_generate()"),
        ("its first call of any small module", server, "soundex('')"),
        ("its first ID, with the library preloaded", &preloading, "snowflake_generate()"),
        ("its first UUIDv7, with the library preloaded", &preloading, "uuidv7_generate()"),
    ];
    let seconds = best_of(100, &cases, |(_, server, call)| {
        time(&mut server.connect(), &format!("SELECT {call}"))
    });
    for ((name, ..), own) in cases.iter().zip(&seconds).skip(1) {
        let against = format!("{:.2}x the time of `nextval`", own / seconds[0]);
        row(name, &format!("{:.2} ms", own * 1e3), &against);
    }
}

fn after_restore(server: &Server) {
    for (edition, name) in [(Edition::Native, ""), (Edition::Portable, "SQL-only: ")] {
        let mut owner = server.shop(edition);
        for n in 0..1000 {
            owner.run(&format!(
                "CREATE TABLE t{n} (id bigint PRIMARY KEY DEFAULT snowflake_generate());
                 INSERT INTO t{n} SELECT FROM generate_series(1, 100)"
            ));
        }
        let first_id = |mut session| time(&mut session, "SELECT snowflake_generate()");
        let first = first_id(server.dump_and_restore("owner", "shop", "restored"));
        let later = best_of(20, &["dbname=restored", "dbname=shop"], |database| {
            first_id(server.connect_as(database))
        });
        row(
            &format!("{name}the first ID after restoring 1,000 tables"),
            &format!("{:.0} ms", first * 1e3),
            &format!("later connections: {:.2}x the time in the original", later[0] / later[1]),
        );
        server.connect().run("DROP DATABASE shop (FORCE)");
        server.connect().run("DROP DATABASE restored (FORCE)");
    }
}
