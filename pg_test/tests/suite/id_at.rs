//! `idmint_id_at`: a free ID of a past time.

use std::thread;

use pg_test::{Edition, Server, Session, both_editions, eventually};

use crate::load::in_parallel;

const OWNER: &str = "dbname=shop user=owner";
const NOON: &str = "timestamptz '2024-05-01 12:00Z'";
/// Makes the SQL-only edition tidy its memory as often as it does late in a long import.
const TIDY_EARLY: &str = "SET idmint_id_at.longest = 0";

fn shop(edition: Edition) -> (Server, Session) {
    let server = Server::start("idmint.node_id = 3");
    let mut owner = server.shop(edition);
    owner.run("CREATE TABLE t (id bigint PRIMARY KEY DEFAULT snowflake_generate())");
    (server, owner)
}

fn insert(at: &str) -> String {
    format!("INSERT INTO t VALUES (idmint_id_at('t', 'id', {at})) RETURNING id")
}

fn ids_follow_the_tick_s_highest_and_go_on_into_later_ticks(edition: Edition) {
    let (_server, mut owner) = shop(edition);
    let odd = "make_id_layout(epoch => '1980-01-01Z', time_bits => 40, node_bits => 19, sequence_bits => 4, era => true)";
    for (key, layout, per_tick, tick) in [
        ("bigint DEFAULT snowflake_generate()", "'twitter'", 4096, "1 ms"),
        ("sonyflake", "'sonyflake'", 256, "10 ms"),
        (&format!("snowflake DEFAULT snowflake_generate({odd})"), odd, 16, "1 ms"),
    ] {
        let rows = 2 * per_tick + 5;
        let expected = owner.ints(&format!(
            "SELECT snowflake_make({NOON} + n / {per_tick} * interval '{tick}', 3, n % {per_tick}, {layout})
               FROM generate_series(8, {rows} + 7) AS n"
        ));
        owner.run(&format!(
            "DROP TABLE t; CREATE TABLE t (id {key} PRIMARY KEY);
             INSERT INTO t VALUES (snowflake_make({NOON}, 3, 7, {layout})), (snowflake_make({NOON}, 2, 7, {layout}))"
        ));
        let import = format!(
            "INSERT INTO t SELECT idmint_id_at('t', ' ID ', {NOON} + '999 us') FROM generate_series(1, {rows}) RETURNING id"
        );
        assert_eq!(owner.ints(&format!("BEGIN; {import}; ROLLBACK")), expected, "{layout}");
        assert_eq!(owner.ints(&import), expected, "it starts again where the rows are gone");
    }
}

fn the_work_for_a_row_does_not_grow_with_the_full_ticks_before_it(edition: Edition) {
    let (_server, mut owner) = shop(edition);
    owner.run(
        "BEGIN; CREATE TABLE small (id bigint PRIMARY KEY DEFAULT snowflake_generate(make_id_layout(node_bits => 20, sequence_bits => 2)));
         INSERT INTO small SELECT idmint_id_at('small', 'id', date '2024-01-01' + n % 3) FROM generate_series(1, 3000) AS n",
    );
    let scans = owner.int("SELECT idx_scan FROM pg_stat_xact_user_tables WHERE relname = 'small'");
    assert!((3000..4500).contains(&scans), "{scans}");
}

fn a_search_that_was_made_before_follows_names_and_rights(edition: Edition) {
    let (_server, mut owner) = shop(edition);
    let import = |table: &str| {
        format!(
            "INSERT INTO {table} SELECT idmint_id_at('{table}', 'id', {NOON}) FROM generate_series(1, 10) RETURNING id"
        )
    };
    let first = owner.ints(&import("t"));
    owner.run(
        r#"ALTER TABLE t RENAME TO "Old one";
           CREATE TABLE t (id snowflake PRIMARY KEY) PARTITION BY RANGE (id);
           CREATE TABLE early PARTITION OF t FOR VALUES FROM (MINVALUE) TO (100);
           CREATE TABLE late PARTITION OF t FOR VALUES FROM (100) TO (MAXVALUE)"#,
    );
    assert_eq!(owner.ints(&import(r#""Old one""#))[0], first[9] + 1);
    assert_eq!(owner.ints(&import("t")), first);

    owner.run(&format!("BEGIN; {}; REVOKE SELECT ON t FROM owner", import("t")));
    owner.refused(&format!("SELECT idmint_id_at('t', 'id', {NOON})"), "42501");
}

fn what_a_transaction_has_learnt_follows_its_own_changes(edition: Edition) {
    let (server, mut owner) = shop(edition);
    let next = |table| format!("SELECT idmint_id_at('{table}', 'id', {NOON})");
    let locks = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'";
    // A session's first survey may not be kept.
    owner.run(&next("t"));
    owner.run(&format!("BEGIN; SAVEPOINT first; {0}; {0}; ROLLBACK TO first", next("t")));
    assert_eq!(owner.int(locks), 0);
    let id = owner.int(&next("t"));
    assert_eq!(owner.int(locks), 1, "it takes its turn again");

    owner.run(&format!(
        "ALTER TABLE t RENAME TO moved; CREATE TABLE t AS SELECT {id} + 50 AS id;
         INSERT INTO moved VALUES ({id} + 5)"
    ));
    assert_eq!(owner.int(&next("moved")), id + 6);
    owner.run("ALTER TABLE moved RENAME TO again");
    assert_eq!(owner.int(&next("again")), id + 7);
    owner.run("COMMIT; CREATE SCHEMA archive; ALTER TABLE again SET SCHEMA archive");

    // This takes no lock on the table.
    owner.run(&format!("BEGIN; {}", next("archive.again")));
    server.connect_as(OWNER).run(&format!(
        "ALTER SCHEMA archive RENAME TO attic;
         CREATE SCHEMA archive; CREATE TABLE archive.again AS SELECT {id} + 50 AS id"
    ));
    owner.run("LOCK t");
    assert_eq!(owner.int(&next("attic.again")), id + 7);
}

#[test]
fn both_editions_choose_the_same_ids() {
    let import = format!(
        "CREATE TABLE few (id bigint PRIMARY KEY DEFAULT snowflake_generate(make_id_layout(node_bits => 20, sequence_bits => 2)));
         CREATE TABLE old AS SELECT n, {NOON} + (hashint4(n) & 2047) * interval '1 ms' AS at FROM generate_series(1, 6000) AS n;
         INSERT INTO few SELECT idmint_id_at('few', 'id', at) FROM old WHERE n <= 2000;
         INSERT INTO t SELECT idmint_id_at('t', 'id', at) + 0 * idmint_id_at('few', 'id', at) FROM old WHERE n % 3 = 0;
         INSERT INTO few SELECT idmint_id_at('few', 'id', at) FROM old WHERE n > 2000 ORDER BY 1;
         TABLE few UNION ALL TABLE t ORDER BY 1"
    );
    let [native, sql_only] = [Edition::Native, Edition::Portable].map(|edition| {
        let (_server, mut owner) = shop(edition);
        owner.run(TIDY_EARLY);
        owner.ints(&import)
    });
    assert_eq!(native.len(), 8000);
    assert!(native == sql_only);
}

#[test]
fn a_prepared_search_that_was_swapped_or_dropped_is_made_again() {
    let (_server, mut owner) = shop(Edition::Portable);
    let id = owner.int(&format!("BEGIN; {}", insert(NOON)));
    let name = owner.text("SELECT name FROM pg_prepared_statements WHERE from_sql");
    owner.run(&format!("DEALLOCATE {name}; PREPARE {name} (int8, int8) AS SELECT $1 + 100"));
    assert_eq!(owner.int(&insert(NOON)), id + 1);
    owner.run("DEALLOCATE ALL");
    assert_eq!(owner.int(&insert(NOON)), id + 2);
}

fn a_second_session_waits_for_the_first(edition: Edition) {
    let (server, mut first) = shop(edition);
    let (mut second, mut stale) = (server.connect_as(OWNER), server.connect_as(OWNER));
    stale.run("BEGIN ISOLATION LEVEL REPEATABLE READ; TABLE t");
    let id = first.int(&format!("BEGIN; {}", insert(NOON)));
    thread::scope(|scope| {
        let next = scope.spawn(|| second.int(&insert(NOON)));
        eventually("it waits", || {
            server
                .connect()
                .holds("count(*) = 1 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted")
        });
        first.run("COMMIT");
        assert_eq!(next.join().unwrap(), id + 1);
    });
    stale.refused(&insert(NOON), "23505");
    in_parallel([first, second], |session| (0..50).for_each(|_| session.run(&insert(NOON))));
}

fn all_partitions_count_and_unseen_rows_are_not_risked(edition: Edition) {
    let (server, mut owner) = shop(edition);
    owner.run(
        "DROP TABLE t; CREATE TABLE t (id bigint DEFAULT snowflake_generate(), shop integer DEFAULT 1, PRIMARY KEY (id, shop)) PARTITION BY LIST (shop);
         CREATE TABLE one PARTITION OF t FOR VALUES IN (1); CREATE TABLE two PARTITION OF t FOR VALUES IN (2);
         CREATE TABLE days (id bigint PRIMARY KEY DEFAULT snowflake_generate()) PARTITION BY RANGE (id);
         SELECT idmint_create_partitions('days', '2024-05-01Z', '2024-05-03Z', '1 day');
         INSERT INTO days SELECT idmint_id_at('days', 'id', timestamptz '2024-05-01 23:59:59.999Z') FROM generate_series(1, 4100)",
    );
    assert_eq!(owner.int("SELECT count(*) FROM days_20240502"), 4);
    let id = owner.int(&insert(NOON));
    assert_eq!(
        owner.int(&format!(
            "INSERT INTO two VALUES (idmint_id_at('two', 'id', {NOON}), 2) RETURNING id"
        )),
        id + 1
    );

    // The key of this table would let the same ID into both partitions.
    let mut open = server.connect_as(OWNER);
    let at = open.text(
        "BEGIN; INSERT INTO two (shop) VALUES (2) RETURNING quote_literal(snowflake_timestamp(id))",
    );
    owner.run(&format!("SELECT pg_sleep_until(timestamptz {at} + '1.01 s')"));
    owner.refused(&insert(&at), "55006");
    assert_eq!(owner.int(&insert(NOON)), id + 2);
    open.run("COMMIT");
    owner.run(&insert(&at));
    assert!(owner.holds("count(DISTINCT id) = 5 FROM t"));
    owner.refused(&format!("BEGIN ISOLATION LEVEL SERIALIZABLE; {}", insert(NOON)), "0A000");
}

fn a_recent_time_gets_an_id_from_the_generator(edition: Edition) {
    let server = Server::with_clock("");
    let mut owner = server.shop(edition);
    owner.run("CREATE TABLE t (id bigint PRIMARY KEY DEFAULT snowflake_generate())");
    server.stop_clock(10);
    let on_its_way = owner.int("SELECT snowflake_generate()");
    for at in ["now()", "now() - interval '1 s'", "now() + '1 s'"] {
        assert!(owner.int(&insert(at)) > on_its_way);
        owner.run("INSERT INTO t DEFAULT VALUES");
    }
    owner.run(&format!("INSERT INTO t VALUES ({on_its_way})"));
    owner.refused(&insert("now() + '1.001 s'"), "22008");

    // The generator has never been at this tick, and does not come back to it with the clock.
    server.stop_clock(22);
    let chosen = owner.int(&insert("now() - interval '2 s'"));
    assert_eq!(
        owner.text(&format!("SELECT snowflake_timestamp({chosen})")),
        "2030-01-01 00:00:20+00"
    );
    server.stop_clock(20);
    assert!(owner.int("SELECT snowflake_generate()") > chosen);
}

fn it_needs_to_see_every_row_and_to_know_the_layout(edition: Edition) {
    let (server, mut owner) = shop(edition);
    server.connect().run("CREATE ROLE app LOGIN");
    let mut app = server.connect_as("dbname=shop user=app");
    owner.run("GRANT INSERT ON t TO app");
    app.refused(&format!("SELECT idmint_id_at('t', 'id', {NOON})"), "42501");
    owner.run("GRANT SELECT (id) ON t TO app");
    let id = app.int(&insert(NOON));
    owner.run("ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON t USING (false) WITH CHECK (true)");
    assert!(app.refused(&insert(NOON), "42501").message().contains("row security"));
    assert_eq!(owner.int(&insert(NOON)), id + 1);

    let mut admin = server.connect_as("dbname=shop");
    for (counts, layout) in [("off", "sonyflake"), ("on", "discord")] {
        let changed = admin.ints(&format!(
            "SET track_counts = {counts}; SET ROLE owner; {0};
             ALTER TABLE t ALTER id SET DEFAULT snowflake_generate('{layout}'); {0}; RESET ROLE",
            insert(NOON)
        ));
        let first = owner.int(&format!("SELECT snowflake_make({NOON}, 3, 0, '{layout}')"));
        assert_eq!(changed[1], first, "{layout}");
    }
    owner.run("CREATE TABLE other (serial bigserial, uuid uuid)");
    for (arguments, sqlstate) in [
        ("'other', 'serial', now()", "55000"),
        ("'other', 'uuid', now()", "42804"),
        ("'other', 'missing', now()", "42703"),
        ("'t_pkey', 'id', now()", "42809"),
        ("'t', 'id', '2014-12-31Z'", "22008"),
        ("'t', 'id', 'infinity'", "22008"),
        ("'t', 'id', '-infinity'", "22008"),
    ] {
        owner.refused(&format!("SELECT idmint_id_at({arguments})"), sqlstate);
    }
    admin.run(
        "CREATE FUNCTION own(bigint) RETURNS boolean IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN true; END';
         CREATE INDEX ON t (id) WHERE own(1); ALTER FUNCTION own OWNER TO app; ALTER TABLE t OWNER TO app",
    );
    let refusal = admin.refused(&format!("SELECT idmint_id_at('t', 'id', {NOON})"), "42501");
    assert!(refusal.message().contains("would run code of role app"));
}

both_editions!(
    ids_follow_the_tick_s_highest_and_go_on_into_later_ticks,
    the_work_for_a_row_does_not_grow_with_the_full_ticks_before_it,
    a_search_that_was_made_before_follows_names_and_rights,
    what_a_transaction_has_learnt_follows_its_own_changes,
    a_second_session_waits_for_the_first,
    all_partitions_count_and_unseen_rows_are_not_risked,
    a_recent_time_gets_an_id_from_the_generator,
    it_needs_to_see_every_row_and_to_know_the_layout,
);

fn no_id_is_given_twice_in_a_transaction(edition: Edition) {
    let (_server, mut owner) = shop(edition);
    owner.run("DROP TABLE t; CREATE TABLE t (id snowflake PRIMARY KEY)");
    owner.run(TIDY_EARLY);
    // So many ticks that the memory is tidied on the way, with the rows stored or still waiting.
    let ticks = if edition == Edition::Native { 105_000 } else { 8000 };
    for (rows, time, distinct, order) in [
        (5000, "0", "DISTINCT", ""),
        (3000, "n % 700", "", "ORDER BY 1"),
        (ticks + 2000, &format!("n % {ticks}"), "", "ORDER BY 1"),
        (ticks + 2000, &format!("n % {ticks}"), "", ""),
    ] {
        let stored = owner.int(&format!(
            "WITH new AS (
                 INSERT INTO t SELECT {distinct} idmint_id_at('t', 'id', {NOON} + ({time}) * interval '1 ms')
                   FROM generate_series(1, {rows}) AS n {order} ON CONFLICT DO NOTHING RETURNING 1)
             SELECT count(*) FROM new"
        ));
        assert_eq!(stored, rows);
    }
    let scans = "SELECT seq_scan FROM pg_stat_xact_user_tables WHERE relname = 't'";
    let counts = owner.ints(&format!("BEGIN; {scans}; {}; {scans}", insert(NOON)));
    assert_eq!(counts[0], counts[2], "the index serves a key of this type too");
}

fn the_id_of_a_row_that_was_stored_and_deleted_does_not_come_again(edition: Edition) {
    let (_server, mut owner) = shop(edition);
    let import = |rows| {
        format!(
            "INSERT INTO t SELECT idmint_id_at('t', 'id', {NOON} + n * interval '1 ms') FROM generate_series(1, {rows}) AS n"
        )
    };
    owner.run(&format!("BEGIN; {}; DELETE FROM t; {}", import(20_000), import(100)));
    assert!(owner.holds("bool_and(snowflake_sequence(id) = 1) FROM t"));
}

both_editions!(
    no_id_is_given_twice_in_a_transaction,
    the_id_of_a_row_that_was_stored_and_deleted_does_not_come_again,
);
