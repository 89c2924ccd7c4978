//! Planning takes little memory, and the end of memory is an error that the server survives.

use std::fs;

use pg_test::{Server, Session, create_twins, everyday_queries, project};

use crate::time_plans::SETTINGS;

const COLUMNS: &str =
    "id bigint PRIMARY KEY, at timestamptz GENERATED ALWAYS AS (snowflake_timestamp(id)) STORED";

/// `t`, with a row for each of 1,000 hours.
fn create(session: &mut Session, partitions: u32, by_hash: bool) {
    let rest = match by_hash {
        true => format!(
            "HASH (id); DO $$BEGIN FOR n IN 1 .. {partitions} LOOP
                 EXECUTE format('CREATE TABLE t_%s PARTITION OF t FOR VALUES WITH (MODULUS {partitions}, REMAINDER %s)', n, n - 1);
             END LOOP; END$$"
        ),
        false => format!(
            "RANGE (id); SELECT idmint_create_partitions('t', '2026-01-01Z', '2026-02-11 16:00Z', '{} h', 'twitter')",
            1000 / partitions
        ),
    };
    session.run(&format!(
        "DROP TABLE IF EXISTS t; CREATE TABLE t ({COLUMNS}) PARTITION BY {rest};
         INSERT INTO t SELECT snowflake_min(timestamptz '2026-01-01Z' + n * interval '1 h') FROM generate_series(0, 999) AS n"
    ));
}

fn hours(count: u32, form: &str, between: &str) -> String {
    let hour = |n| form.replace('@', &format!("'2026-01-01Z'::timestamptz + interval '{n} h'"));
    (0..count).map(hour).collect::<Vec<_>>().join(between)
}

fn kilobytes(pid: &str, field: &str) -> u64 {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    status.split(field).nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap()
}

/// What a query gives in a new session, and the most memory that this had.
fn peak(server: &Server, setting: &str, query: &str) -> (String, u64) {
    let mut session = server.connect();
    let pid = session
        .text(&format!("SET idmint.rewrite_time_queries = {setting}; SELECT pg_backend_pid()"));
    let others = kilobytes(&pid, "VmSize:") - kilobytes(&pid, "VmData:");
    (session.text(query), kilobytes(&pid, "VmPeak:") - others)
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "skipped: this reads /proc")]
fn long_and_deep_conditions_take_at_most_twice_the_memory() {
    let server = Server::start(&format!("{SETTINGS} max_locks_per_transaction = 256\n jit = off"));
    let mut session = server.connect();
    let list = session.text(&format!("SELECT quote_literal(ARRAY[{}])", hours(1000, "@", ", ")));
    let nested = |around: &str, depth| {
        (0..depth).fold("at".to_owned(), |inner, _| around.replace('@', &inner))
    };
    let mut conditions = vec![
        format!("at = ANY ({list})"),
        format!("at::date = ANY ({list}::timestamptz[]::date[])"),
        hours(200, "at = @", " OR "),
        format!("{} > '2026-01-20Z'", nested("date_trunc('hour', @)", 500)),
        nested("at > '2026-02-01Z' OR id > 0 AND (@)", 200).replace("(at)", "(true)"),
    ];
    for (partitions, by_hash) in [(100, false), (100, true), (1000, false)] {
        create(&mut session, partitions, by_hash);
        conditions.truncate(if partitions > 100 { 1 } else { usize::MAX });
        for (place, condition) in conditions.iter().enumerate() {
            let query = format!("SELECT count(*) FROM t WHERE {condition}");
            let [(rows, on), (expected, off)] =
                ["on", "off"].map(|setting| peak(&server, setting, &query));
            println!("{partitions} partitions, condition {place}: {on} kB against {off} kB");
            assert_eq!(rows, expected);
            assert!(
                on <= 2 * off,
                "{partitions} partitions, condition {place}: {on} kB against {off} kB"
            );
        }
    }
}

#[test]
fn each_partition_gets_only_its_own_values_of_a_long_list() {
    let server = Server::start(SETTINGS);
    let mut session = server.connect();
    create(&mut session, 20, false);
    let list = session.text(&format!("SELECT quote_literal(ARRAY[{}])", hours(1000, "@", ", ")));
    let every_third = format!(
        "ARRAY(SELECT at FROM unnest({list}::timestamptz[]) WITH ORDINALITY AS hours (at, n) WHERE n % 3 = 0)"
    );
    let list = session.text(&format!("SELECT quote_literal({every_third})"));
    let plan = session.text(&format!(
        "INSERT INTO t SELECT id + (n << 35) FROM t, generate_series(1::bigint, 200) AS n; ANALYZE t;
         SET enable_seqscan = off; SET enable_indexscan = off; EXPLAIN ANALYZE SELECT FROM t WHERE at = ANY ({list})"
    ));
    let scans = plan.matches("Index Cond").count();
    assert!((333..400).contains(&scans) && !plan.contains("Rows Removed"), "{scans}");
}

/// The kilobytes that a session may add to what it has, from plenty down to next to none.
fn rooms() -> impl Iterator<Item = u64> {
    std::iter::successors(Some(12_000), |&room| (room > 50).then_some(room * 3 / 4))
}

/// A statement that leaves its session only this `room`.
fn cap(room: u64) -> String {
    format!(
        "COPY (SELECT WHERE false) TO PROGRAM $$prlimit --pid $PPID \
         --data=$(awk '/VmData/ {{ print ($2 + {room}) * 1024 }}' /proc/$PPID/status)$$"
    )
}

/// Runs each query in a new session under each cap, and counts those that run out of memory.
fn failures_under_caps(server: &Server, queries: &[String]) -> usize {
    let mut failures = 0;
    for room in rooms() {
        for query in queries {
            let mut session = server.connect();
            session.run(&cap(room));
            let Err(error) = session.try_text(&format!("BEGIN; {query}")) else { continue };
            // A backend that crashes sends no error.
            let code = error.code().unwrap_or_else(|| panic!("{room} kB: {query:.200}"));
            failures += usize::from(code.code() == "53200");
        }
    }
    assert!(!server.log().contains("terminat"));
    failures
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "skipped: this needs prlimit")]
fn under_a_shrinking_cap_queries_fail_and_the_server_goes_on() {
    let server = Server::start(SETTINGS);
    let mut bystander = server.connect();
    create(&mut bystander, 20, false);
    let mut queries = vec![
        format!("SELECT count(*) FROM t WHERE at IN ({})", hours(300, "@", ", ")),
        "SELECT idmint_convert_tables('{t}'), idmint_check(), idmint_partitions('t', 'twitter')"
            .into(),
        "SELECT sqids_encode('{1}'), nanoid_generate(1000), snowflake_generate(), 'no'::text::ulid"
            .into(),
        "ALTER TABLE t ALTER at TYPE timestamptz(0); DELETE FROM t WHERE at < '2026-01-09'".into(),
    ];
    queries.extend(crate::differential::statements(&mut bystander, 12));

    let failures = failures_under_caps(&server, &queries);
    bystander.run("SELECT");
    assert!(failures > 30, "{failures}");
}

#[test]
#[ignore = "long; run it with make soak"]
fn soak_time_queries_under_a_shrinking_cap() {
    let server = Server::start(SETTINGS);
    let mut bystander = server.connect();
    let random = crate::differential::statements(&mut bystander, 100);
    let mut failures = failures_under_caps(&server, &random);

    let everyday = everyday_queries().into_iter();
    let everyday: Vec<_> =
        everyday.map(|(_, query)| format!("SET search_path = keyed, public; {query}")).collect();
    for (key, weekly) in [("bigint", true), ("uuid", false)] {
        create_twins(&mut bystander, 2000, key, "timestamptz", weekly);
        failures += failures_under_caps(&server, &everyday);
    }
    println!("{failures} statements ran out of memory");
    assert!(failures > 500, "{failures}");
}

/// These files call nearly every function, with good input and bad.
#[test]
#[ignore = "long; run it with make soak"]
fn soak_the_regression_files_under_a_shrinking_cap() {
    let server = Server::start("");
    let mut bystander = server.connect();
    server.database_of("owner", "installed");
    let mut failures = 0;
    for file in fs::read_dir(project("pg_test/sql")).unwrap().map(|entry| entry.unwrap().path()) {
        for room in rooms() {
            bystander.run("CREATE DATABASE capped TEMPLATE installed");
            let mut psql = server.command("psql");
            psql.args(["-X", "-d", "capped", "-c", &cap(room), "-f"]).arg(&file);
            let errors = String::from_utf8(psql.output().unwrap().stderr).unwrap();
            failures += errors.matches("out of memory").count() + errors.matches("53200").count();
            assert!(!server.log().contains("terminat"), "{room} kB: {}", file.display());
            bystander.run("DROP DATABASE capped");
        }
    }
    println!("{failures} statements ran out of memory");
    assert!(failures > 500, "{failures}");
}
