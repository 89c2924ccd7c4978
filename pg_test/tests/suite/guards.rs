//! What would give or store a wrong time is refused.

use std::thread;

use pg_test::{Server, Session, eventually};

use crate::time_plans::SETTINGS;
use crate::time_rows::either_way;

/// A row for each 1.3 seconds.
const ROWS: &str = "SELECT snowflake_min(timestamptz '2026-01-01Z' + n * interval '1.337 s')
                      FROM generate_series(1, 500) AS n";
const OLD: &str = "snowflake_timestamp(id) < now() - interval '90 days'";

fn is_served(session: &mut Session) -> bool {
    let plan = "SET LOCAL enable_seqscan = off; EXPLAIN SELECT * FROM t WHERE at = '2026-01-01'";
    session.text(plan).contains("Index Cond")
}

#[test]
#[cfg_attr(not(since15), ignore = "skipped: PostgreSQL 14 refuses every such change itself")]
fn a_new_type_must_leave_a_generated_time_equal_to_its_expression() {
    let server = Server::start(SETTINGS);
    let mut owner = server.database_of("owner", "shop");
    let in_utc = "snowflake_timestamp(id) AT TIME ZONE 'UTC'";
    let there_and_back =
        "timestamp; SET LOCAL timezone = 'Asia/Tokyo'; ALTER TABLE t ALTER at TYPE timestamptz";
    for (old, expression, new, is_safe) in [
        ("timestamptz(0)", "snowflake_timestamp(id)", "timestamptz(6)", false),
        ("timestamptz(1)", "snowflake_timestamp(id)", "timestamptz(0)", false),
        ("date", in_utc, "timestamp", false),
        ("timestamptz", "snowflake_timestamp(id)", there_and_back, false),
        ("timestamptz(6)", "snowflake_timestamp(id)", "timestamptz(0)", true),
        ("timestamp", in_utc, "date", true),
    ] {
        owner.run(&format!(
            "CREATE TABLE t (id bigint PRIMARY KEY, at {old} GENERATED ALWAYS AS ({expression}) STORED) PARTITION BY HASH (id);
             CREATE TABLE part PARTITION OF t FOR VALUES WITH (MODULUS 1, REMAINDER 0); INSERT INTO t {ROWS};
             ALTER TABLE part ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY"
        ));
        let change = format!("ALTER TABLE t ALTER at TYPE {new}");
        if is_safe {
            owner.run(&change);
        } else {
            owner.refused(&change, "55000");
        }
        either_way(&mut owner, "SELECT count(*) FROM t WHERE at <= '2026-01-01 00:00:04'");
        owner.run("DROP TABLE t");
    }
}

#[test]
fn a_function_behind_a_generated_time_cannot_change_its_values() {
    let server = Server::start(SETTINGS);
    let mut session = server.connect();
    let define = |name: &str, body: &str| {
        format!(
            "CREATE OR REPLACE FUNCTION {name}(id bigint) RETURNS timestamptz IMMUTABLE {body};"
        )
    };
    let (twitter, discord) =
        ("RETURN snowflake_timestamp(id)", "RETURN snowflake_timestamp(id, 'discord')");
    session.run(&(define("inner_time", twitter) + &define("outer_time", "RETURN inner_time(id)")));
    session.run(&format!(
        "CREATE TABLE t (id bigint PRIMARY KEY, at timestamptz GENERATED ALWAYS AS (outer_time(id)) STORED);
         INSERT INTO t {ROWS}"
    ));
    for name in ["inner_time", "outer_time"] {
        session.refused(&define(name, discord), "55000");
    }
    assert!(is_served(&mut session));

    // The same definition reads no row, so it does not wait for a writer. Another one does.
    let mut writer = server.connect();
    writer.run("BEGIN; INSERT INTO t VALUES (snowflake_generate())");
    session.run(&define("inner_time", twitter));
    session.refused(
        &format!("SET LOCAL lock_timeout = 10; {}", define("inner_time", discord)),
        "55P03",
    );
    writer.run("ROLLBACK");

    // A detour through a form that is not served changes nothing.
    let hidden = "LANGUAGE plpgsql AS 'BEGIN RETURN snowflake_timestamp(id, ''discord''); END'";
    session.run(&define("inner_time", hidden));
    assert!(!is_served(&mut session));
    session.refused(&define("inner_time", discord), "55000");
    session.run(&format!(
        "{} SET LOCAL client_min_messages = error",
        define("inner_time", &format!("SET jit = off {discord}"))
    ));
    session.refused("ALTER FUNCTION inner_time RESET ALL", "55000");
    session.run(&define("inner_time", twitter));

    // The catalog does not show what a body in quotes calls, so nothing could guard that.
    session.run(&define("outer_time", "LANGUAGE sql AS 'SELECT snowflake_timestamp(id)'"));
    assert!(is_served(&mut session));
    session.run(&define("outer_time", "LANGUAGE sql AS 'SELECT inner_time(id)'"));
    assert!(!is_served(&mut session));
    assert!(session.problems().contains("time_not_served|public.t.at"));
}

#[test]
fn a_row_that_is_committed_meanwhile_counts_and_a_generic_plan_follows_the_function() {
    let server = Server::start(SETTINGS);
    let mut session = server.connect();
    let define = |layout: &str| {
        format!(
            "CREATE OR REPLACE FUNCTION own_time(id bigint) RETURNS timestamptz IMMUTABLE RETURN snowflake_timestamp(id, '{layout}')"
        )
    };
    session.run(&format!(
        "{}; CREATE TABLE t (id bigint PRIMARY KEY, at timestamptz GENERATED ALWAYS AS (own_time(id)) STORED);
         SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off;
         PREPARE q (timestamptz) AS SELECT count(*) FROM t WHERE at >= $1",
        define("twitter")
    ));
    let mut writer = server.connect();
    writer.run("BEGIN; INSERT INTO t VALUES (snowflake_generate())");
    thread::scope(|scope| {
        scope.spawn(|| {
            let replace = format!("BEGIN ISOLATION LEVEL REPEATABLE READ; {}", define("discord"));
            server.connect().refused(&replace, "55000");
        });
        eventually("it waits", || session.holds("EXISTS (SELECT FROM pg_locks WHERE NOT granted)"));
        writer.run("COMMIT");
    });

    assert_eq!(session.int("DELETE FROM t; EXECUTE q ('2026-01-01')"), 0);
    writer.run(&format!(
        "{}; INSERT INTO t VALUES (snowflake_min('2026-02-01', 'discord'))",
        define("discord")
    ));
    assert_eq!(session.int("EXECUTE q ('2026-01-01')"), 1);
}

#[test]
fn a_forgotten_layout_is_refused_wherever_the_column_is_read() {
    let server = Server::start("");
    let mut session = server.connect();
    session.run(
        "CREATE TABLE t (id bigint PRIMARY KEY DEFAULT snowflake_generate('discord'));
         CREATE TABLE refers (id bigint REFERENCES t); CREATE TABLE sony (id sonyflake);
         CREATE TABLE plain (id bigint DEFAULT snowflake_generate() CHECK (snowflake_timestamp(id) > '2020-01-01'));
         CREATE VIEW hidden AS SELECT id FROM t OFFSET 0; INSERT INTO t DEFAULT VALUES; INSERT INTO plain DEFAULT VALUES",
    );
    for from in [
        "t",
        "refers",
        "hidden",
        "(SELECT id FROM plain UNION ALL SELECT id FROM t) AS both_",
        "(WITH kept AS MATERIALIZED (TABLE t) TABLE kept) AS kept",
        "plain AS other (own) LEFT JOIN t ON true",
    ] {
        for read in [
            "snowflake_timestamp(id)",
            "snowflake_between(id, now())",
            "snowflake_parts(id)",
            "sonyflake_node(id)",
            "(SELECT snowflake_timestamp(id))",
        ] {
            let error = session.refused(&format!("SELECT {read} FROM {from}"), "22023");
            assert!(error.message().contains("\"discord\"") || read.starts_with("sony"), "{error}");
        }
        session.run(&format!(
            "SELECT snowflake_timestamp(id, 'discord'), snowflake_timestamp(id + 0), snowflake_timestamp(id, 'pgedge'),
                    snowflake_node(id) FROM {from}"
        ));
    }
    assert!(
        session
            .refused("SELECT snowflake_timestamp(id) FROM sony", "22023")
            .message()
            .contains("sonyflake")
    );
    session.refused("SELECT snowflake_timestamp(id) FROM t GROUP BY id", "22023");
    // Here the planner meets the columns of `plain` under the number that `t` has.
    session.run(
        "SET constraint_exclusion = on; SELECT sonyflake_timestamp(id) FROM sony;
         SELECT FROM t, plain WHERE plain.id > 0;
         SELECT FROM t WHERE id < 0 OR EXISTS (SELECT FROM plain WHERE plain.id = t.id AND snowflake_timestamp(plain.id) < now())",
    );

    let column = "at timestamptz GENERATED ALWAYS AS (snowflake_timestamp(id)) STORED";
    session.refused(&format!("ALTER TABLE t ADD {column}"), "22023");
    session.refused(
        &format!("CREATE TABLE new (id bigint DEFAULT sonyflake_generate(), {column})"),
        "22023",
    );
    session.refused(&format!("ALTER TABLE plain ADD {column}; ALTER TABLE plain ALTER id SET DEFAULT sonyflake_generate()"), "22023");
    // As in a dump.
    session.run(&format!("SET check_function_bodies = off; ALTER TABLE t ADD {column}; SELECT snowflake_timestamp(id) FROM t"));
    session.run("RESET ALL; ALTER TABLE t ADD later integer, ADD twice bigint GENERATED ALWAYS AS (id / 2) STORED");
    session.run("ALTER TABLE t ALTER id SET DEFAULT snowflake_generate(); SELECT snowflake_timestamp(id) FROM t, LATERAL (SELECT snowflake_timestamp(id) FROM refers) AS r");
}

#[test]
fn no_row_is_changed_or_dated_for_the_time_of_a_former_serial() {
    let server = Server::start(SETTINGS);
    let mut owner = server.database_of("owner", "shop");
    for key in ["serial", "bigint GENERATED BY DEFAULT AS IDENTITY (START 90000000000000000)"] {
        owner.run(&format!(
            "CREATE TABLE t (id {key} PRIMARY KEY, note text); INSERT INTO t DEFAULT VALUES;
             SELECT idmint_convert('t', 'id', false); INSERT INTO t VALUES (snowflake_min('2020-01-01Z')), (DEFAULT)"
        ));
        for statement in [
            format!("DELETE FROM t WHERE {OLD}"),
            format!("SET LOCAL idmint.rewrite_time_queries = off; DELETE FROM t WHERE {OLD} OR note = 'x'"),
            format!("SET LOCAL enable_seqscan = off; UPDATE t SET note = NULL WHERE {OLD}"),
            format!("DELETE FROM t WHERE id IN (SELECT id FROM t WHERE {OLD} LIMIT 10)"),
            format!("WITH old AS (SELECT id FROM t WHERE {OLD}), gone AS (DELETE FROM t USING old WHERE t.id = old.id) SELECT"),
            "DELETE FROM t WHERE snowflake_between(id, '-infinity', '2021-01-01')".into(),
            "DELETE FROM t WHERE snowflake_between(id, '-infinity', now())".into(),
            "DELETE FROM t USING (SELECT now() OFFSET 0) AS cut (at) WHERE snowflake_timestamp(id) < cut.at".into(),
            "UPDATE t SET note = snowflake_timestamp(id)".into(),
            "ALTER TABLE t ADD at timestamptz GENERATED ALWAYS AS (snowflake_timestamp(id)) STORED".into(),
            "ALTER TABLE t ADD at date GENERATED ALWAYS AS (snowflake_timestamp(id) AT TIME ZONE 'Asia/Tokyo') STORED".into(),
        ] {
            owner.refused(&statement, "22000");
        }

        let error = owner.refused(&format!("DELETE FROM t WHERE {OLD}"), "22000");
        let has_age =
            error.hint().unwrap().split("add AND ").nth(1).unwrap().split(" to ").next().unwrap();
        let in_sql = "SELECT 'id > ' || upper(_idmint.ageless_keys('twitter', _idmint.sequence_start('t', 'id')))";
        assert_eq!(has_age, owner.text(in_sql));
        for (statement, rows) in [
            (format!("DELETE FROM t WHERE {OLD} AND {has_age}"), 1),
            (format!("DELETE FROM t WHERE {OLD} AND {has_age} OR note = 'x'"), 1),
            ("DELETE FROM t WHERE snowflake_timestamp(id) > now() - interval '1 day'".into(), 1),
            ("DELETE FROM t WHERE snowflake_timestamp(id + 0) < '2021-01-01'".into(), 2),
        ] {
            let count = format!(
                "WITH gone AS ({statement} RETURNING snowflake_timestamp(id)) SELECT count(*) FROM gone"
            );
            assert_eq!(either_way(&mut owner, &count), rows.to_string(), "{statement}");
        }
        owner.run(&format!(
            "ALTER TABLE t ADD at timestamptz GENERATED ALWAYS AS (CASE WHEN {has_age} THEN snowflake_timestamp(id) END) STORED;
             SET LOCAL check_function_bodies = off; ALTER TABLE t ADD dated timestamptz GENERATED ALWAYS AS (snowflake_timestamp(id)) STORED"
        ));
        owner.refused("DELETE FROM t WHERE dated < '2021-01-01'", "22000");
        owner.run("DROP TABLE t");
    }
}

#[test]
fn the_test_of_a_key_s_age_drops_no_row_without_a_key() {
    let server = Server::start(SETTINGS);
    let delete = "CREATE TABLE t (id bigint); INSERT INTO t VALUES (NULL);
                  DELETE FROM t WHERE coalesce(snowflake_timestamp(id), 'epoch') < now() RETURNING true";
    assert_eq!(server.connect().text(delete), "t");
}

#[test]
fn a_former_serial_is_guarded_in_a_sample_a_foreign_table_and_behind_an_index_on_its_time() {
    let server = Server::start(SETTINGS);
    let mut session = server.connect();
    session.run(&format!(
        "CREATE TABLE t (id bigint PRIMARY KEY, n integer); INSERT INTO t VALUES (1, 1);
         CREATE TABLE notes AS SELECT 1 AS n; SET check_function_bodies = off;
         ALTER TABLE t ADD at timestamptz GENERATED ALWAYS AS (snowflake_timestamp(id)) STORED;
         RESET ALL; CREATE INDEX ON t (at, n); CREATE EXTENSION postgres_fdw;
         CREATE SERVER itself FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '{}');
         CREATE USER MAPPING FOR postgres SERVER itself;
         CREATE FOREIGN TABLE far (id bigint, n integer) SERVER itself OPTIONS (table_name 't')",
        server.host()
    ));
    for statement in [
        format!(
            "DELETE FROM notes WHERE n IN (SELECT n FROM t TABLESAMPLE system (100) WHERE {OLD})"
        ),
        format!("DELETE FROM far WHERE {OLD}"),
        format!("ALTER SERVER itself OPTIONS (extensions 'idmint'); DELETE FROM far WHERE {OLD}"),
        "SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off;
         DELETE FROM notes WHERE n IN (SELECT n FROM t WHERE at < now())"
            .into(),
    ] {
        session.refused(&statement, "22000");
    }
}
