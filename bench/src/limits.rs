//! Rates that the formats cap, the first ID after a pause, and memory.

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use pg_test::{Server, Session};

use crate::{best_of, median, native_uuid, row, time};

pub fn run(server: &Server) {
    let mut session = server.connect();
    sustained(&mut session);
    long_burst(&mut session);
    after_a_pause(&mut session);
    memory(server);
}

pub fn calls(call: &str, count: u32) -> String {
    format!("SELECT count({call}) FROM (SELECT generate_series(1, {count})) AS rows;")
}

/// Long enough for a burst's lead over the clock, and for a lease, to run out.
fn pause() {
    sleep(Duration::from_millis(2100));
}

/// The allowance for a burst is used up first, so what remains is the format's own pace.
fn sustained(session: &mut Session) {
    for (call, ceiling) in [("snowflake_generate()", 4_096_000), ("sonyflake_generate()", 25_600)] {
        let sql = calls(call, 2 * ceiling);
        session.run(&sql);
        let rate = f64::from(2 * ceiling) / time(session, &sql);
        let share = format!("{:.1}% of the format's {ceiling}", rate / f64::from(ceiling) * 100.0);
        row(&format!("`{call}`, sustained"), &format!("{rate:.0} /s"), &share);
    }
}

/// The query by which people compare generators of UUIDs.
fn long_burst(session: &mut Session) {
    const WAITS: &str = "SELECT max(waits) FROM idmint_status";
    const LEAD: &str = "SELECT uuidv7_timestamp(uuidv7_generate()) > clock_timestamp()";
    session.run("CREATE SEQUENCE burst");
    let (waits, mut has_led) = (session.int(WAITS), false);
    let cases = ["uuidv7_generate()", "nextval('burst')", native_uuid(), "1"];
    let seconds = best_of(2, &cases, |call| {
        let sql = format!("SELECT count({call}) FROM generate_series(1, 20000000)");
        let seconds = time(session, &sql);
        has_led |= session.text(LEAD) == "t";
        seconds
    });
    let share = |case: usize| seconds[case] / seconds[1];
    row(
        "20 million UUIDv7s in a row",
        &format!("{:.2} s", seconds[0]),
        &format!("{:.2}x the time of `nextval`; the rows alone {:.2}x", share(0), share(3)),
    );
    row(
        "waits meanwhile",
        &(session.int(WAITS) - waits).to_string(),
        &format!("led the clock: {has_led}; `{}` takes {:.2}x", native_uuid(), share(2)),
    );
}

fn after_a_pause(session: &mut Session) {
    let mut sample = |_| {
        pause();
        session.run("BEGIN");
        let times = [(); 2].map(|()| time(session, "SELECT snowflake_generate()"));
        session.run("COMMIT");
        times
    };
    let samples: [[f64; 2]; 7] = std::array::from_fn(&mut sample);
    let [first, next] = [0, 1].map(|which| median(samples.map(|sample| sample[which])) * 1e3);
    let against = format!("{next:.2} ms for the next; both with the round trip");
    row("the first ID after an idle spell", &format!("{first:.2} ms"), &against);
}

fn memory(server: &Server) {
    let mut session = server.connect();
    let pid = session.int("SELECT pg_backend_pid()");
    let [small, large] = [1_000_000, 10_000_000].map(|count| {
        session.run(&format!("SELECT count(*) FROM (SELECT snowflake_batch({count})) AS ids"));
        session.run(&calls("uuidv7_generate()", count));
        private_kb(pid).unwrap()
    });
    row(
        "a backend after 10 million IDs",
        &format!("{large} kB"),
        &format!("{small} kB after 1 million"),
    );

    let bytes = size_of::<ids::Shared>() + size_of::<ids::Usage>();
    row("shared memory", &format!("{bytes} bytes"), "");
}

/// The memory that a process holds for itself alone, unless it has ended.
pub fn private_kb(pid: i64) -> Option<i64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let line = status.lines().find(|line| line.starts_with("RssAnon"))?;
    line.split_whitespace().nth(1)?.parse().ok()
}
