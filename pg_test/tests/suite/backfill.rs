//! `idmint_backfill`, run by an ordinary owner.

use std::thread;

use pg_test::{Edition, Server, Session, both_editions, eventually};

use crate::load::{cancel_when_waiting, meanwhile};

const FILL: &str = "CALL idmint_backfill('t', 'id', 'at', batch_size => 1000)";

/// A table `t` of `rows` rows without an ID, whose times are `at`.
fn table(server: &Server, edition: Edition, rows: u32, at: &str) -> Session {
    let mut owner = server.shop(edition);
    owner.run(&format!(
        "CREATE TABLE t AS SELECT n, NULL::bigint AS id, {at} AS at FROM generate_series(1, {rows}) AS n;
         ALTER TABLE t ALTER id SET DEFAULT snowflake_nextval()"
    ));
    owner
}

fn assert_distinct_and_in_order(session: &mut Session, table: &str, id: &str) {
    let outcome = session.text(&format!(
        "SELECT count(DISTINCT id) = count(*), bool_and(at >= previous)
           FROM (SELECT {id} AS id, at, lag(at) OVER (ORDER BY {id}) AS previous FROM {table}) AS pairs"
    ));
    assert_eq!(outcome, "t|t", "{id}");
}

fn rows_of_one_time_take_the_nearest_free_ids(edition: Edition) {
    let server = Server::start("idmint.node_id = 5");
    let mut owner = table(&server, edition, 10_000, "'2020-01-01Z'::timestamptz");
    // 2,288 IDs are taken, so the rows need exactly the rest of three ticks.
    owner.run(
        "INSERT INTO t (id) SELECT snowflake_make('2020-01-01Z'::timestamptz + n % 2 * interval '1 ms', 5, n)
           FROM generate_series(1, 2288) AS n",
    );
    owner.run(FILL);
    let summary = "SELECT count(DISTINCT id), max(snowflake_timestamp(id)),
                          array_agg(DISTINCT snowflake_node(id)) FROM t";
    assert_eq!(owner.text(summary), "12288|2020-01-01 00:00:00.002+00|{5}");
    assert_eq!(owner.notices().last().unwrap(), "NOTICE: filled 10000 of 10000 rows");
}

fn every_kind_of_column_is_filled_in_order_of_time_and_survives_a_dump(edition: Edition) {
    let server = Server::start("timezone = 'Asia/Tokyo'");
    let mut owner = server.shop(edition);
    owner.run(
        r#"CREATE TABLE "Old rows" (n integer, "S" sonyflake, era bigint, u uuid, o objectid, l ulid, at timestamp)
               PARTITION BY HASH (n);
           CREATE TABLE even PARTITION OF "Old rows" FOR VALUES WITH (MODULUS 2, REMAINDER 0);
           CREATE TABLE odd PARTITION OF "Old rows" FOR VALUES WITH (MODULUS 2, REMAINDER 1);
           INSERT INTO "Old rows" (n, at)
           SELECT n, timestamp '2020-01-01' + n * 7919 % 2500 * interval '0.0007 s' FROM generate_series(1, 10000) AS n;
           SELECT idmint_define_layout('eras', make_id_layout(era => true, time_bits => 38, node_bits => 13,
               epoch => '2020-01-01 00:00:01+09'::timestamptz - 2 ^ 38 * interval '1 ms'))"#,
    );
    for (arguments, id, time) in [
        ("'S', 'at', 9, 'sonyflake'", r#""S""#, r#"sonyflake_timestamp("S")"#),
        ("'era', 'at', layout => eras_layout()", "era # (1::bigint << 63)", "eras_timestamp(era)"),
        ("'U', ' AT '", "u", "uuidv7_timestamp(u)"),
        ("'o', 'at'", "o", "objectid_timestamp(o)"),
        ("'l', 'at'", "l", "ulid_timestamp(l)"),
    ] {
        owner
            .run(&format!(r#"CALL idmint_backfill('"Old rows"', {arguments}, batch_size => 777)"#));
        assert_distinct_and_in_order(&mut owner, r#""Old rows""#, id);
        assert!(
            owner.holds(&format!(r#"bool_and(at - {time} BETWEEN '0' AND '1 s') FROM "Old rows""#))
        );
    }
    assert!(owner.holds(
        r#"bool_and(sonyflake_node("S") = 9) AND min(era) < 0 AND max(era) > 0 FROM "Old rows""#
    ));
    let all = r#"TABLE "Old rows" ORDER BY n"#;
    assert_eq!(server.dump_and_restore("owner", "shop", "restored").text(all), owner.text(all));
}

fn rows_of_this_very_moment_never_meet_live_inserts(edition: Edition) {
    let server = Server::start("");
    let mut owner = table(&server, edition, 0, "now()");
    owner.run("ALTER TABLE t ALTER id SET DEFAULT sonyflake_nextval()");
    let mut live = server.connect_as("dbname=shop");
    meanwhile(
        || live.run("INSERT INTO t (at) VALUES (now())"),
        || {
            // These need nearly a second of ticks, most of which have not come yet.
            owner.run("INSERT INTO t (id, at) SELECT NULL, now() FROM generate_series(1, 20000)");
            owner.run("CALL idmint_backfill('t', 'id', 'at', layout => 'sonyflake')");
        },
    );
    owner.run("INSERT INTO t (at) SELECT now() FROM generate_series(1, 20000)");
    assert!(owner.holds("count(DISTINCT id) = count(*) FROM t"));
}

fn it_waits_for_a_transaction_that_may_hold_an_id_of_the_rows_ticks(edition: Edition) {
    let server = Server::start("");
    let mut owner = table(&server, edition, 10, "'2020-01-01Z'::timestamptz");
    let mut live = server.connect_as("dbname=shop user=owner");
    let at = live
        .text("BEGIN; INSERT INTO t DEFAULT VALUES RETURNING snowflake_timestamp(id) + '0.000999'");
    // For rows older than that transaction there is nothing to wait for.
    owner.run(FILL);

    owner.run(&format!(
        "SELECT pg_sleep_until('{at}'); INSERT INTO t (id, at) VALUES (NULL, '{at}')"
    ));
    let mut admin = server.connect();
    thread::scope(|scope| {
        scope.spawn(|| owner.run(FILL));
        eventually("it waits", || {
            admin.holds("count(*) > 0 FROM pg_stat_activity WHERE wait_event = 'PgSleep'")
        });
        live.run("COMMIT");
    });
    assert_eq!(owner.int("SELECT count(DISTINCT id) FROM t"), 12);
}

fn it_can_be_cancelled_and_resumed_and_holds_no_lock_between_batches(edition: Edition) {
    let server = Server::start("");
    let mut owner =
        table(&server, edition, 10_000, "'2020-01-01Z'::timestamptz + n / 700 * interval '1 s'");
    let mut other = server.connect_as("dbname=shop");
    other.run("BEGIN; SELECT FROM t WHERE n = 5000 FOR UPDATE");
    cancel_when_waiting(&server, &mut owner, FILL, "Lock");
    let done = "SELECT n, id FROM t WHERE n < 3000 ORDER BY n";
    let early = owner.text(done);
    assert!(owner.holds("count(id) IN (4000, 5000) FROM t"));

    let mut third = server.connect_as("dbname=shop");
    thread::scope(|scope| {
        scope.spawn(|| owner.run(FILL));
        eventually("it waits again", || {
            third.holds("count(*) > 0 FROM pg_locks WHERE NOT granted")
        });
        third.refused(FILL, "55006");
        // Rows of earlier and later batches are free. Those that move are found again.
        third.run("UPDATE t SET n = n WHERE n < 3000 OR n > 9000");
        other.run("COMMIT");
    });
    assert_eq!(owner.text(done), early);
    assert_distinct_and_in_order(&mut owner, "t", "id");
}

fn bad_input_is_refused_before_any_change(edition: Edition) {
    let server = Server::start("");
    let mut owner = table(&server, edition, 3000, "'2020-01-01Z'::timestamptz");
    for (time, sqlstate) in
        [("NULL", "22004"), ("now() + '1 hour'", "22008"), ("'2000-01-01Z'", "22008")]
    {
        owner.run(&format!("UPDATE t SET at = {time} WHERE n = 3000"));
        owner.refused(FILL, sqlstate);
    }
    owner.run("DELETE FROM t WHERE n = 3000");
    for (arguments, sqlstate) in [
        ("'n', 'at'", "42804"),
        ("'id', 'n'", "42804"),
        ("'id', 'nothing'", "42703"),
        ("'id', 'at', node => 1024", "22023"),
        ("'id', 'at', batch_size => 0", "22023"),
        ("'id', NULL", "22004"),
    ] {
        owner.refused(&format!("CALL idmint_backfill('t', {arguments})"), sqlstate);
    }
    owner.run(
        "CREATE FUNCTION skip() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
         CREATE TRIGGER skip BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION skip()",
    );
    owner.refused(FILL, "55000");
    owner.run(
        "CREATE OR REPLACE FUNCTION skip() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.id := OLD.id; RETURN NEW; END'",
    );
    owner.refused(FILL, "55000");
    assert_eq!(owner.int("SELECT count(id) FROM t"), 0);
}

fn the_layout_is_that_of_the_default_or_else_of_the_type(edition: Edition) {
    let server = Server::start("");
    let mut session = server.shop(edition);
    session.run(
        "CREATE TABLE t (a bigint DEFAULT sonyflake_nextval(), b sonyflake, c bigint, at date);
         INSERT INTO t VALUES (NULL, NULL, NULL, '2024-05-01')",
    );
    for (column, read) in [("a", "sonyflake"), ("b", "sonyflake"), ("c", "snowflake")] {
        session.run(&format!("CALL idmint_backfill('t', '{column}', 'at')"));
        assert_eq!(
            session.text(&format!("SELECT {read}_timestamp({column})::date FROM t")),
            "2024-05-01"
        );
    }
}

fn partitions_that_are_filled_one_by_one_share_no_id(edition: Edition) {
    let server = Server::start("");
    let mut session = server.shop(edition);
    session.run(
        "CREATE TABLE t (id bigint, n integer, at date DEFAULT '2024-05-01') PARTITION BY LIST (n);
         CREATE TABLE t0 PARTITION OF t FOR VALUES IN (0); CREATE TABLE t1 PARTITION OF t FOR VALUES IN (1);
         INSERT INTO t (n) SELECT generate_series(1, 100) % 2",
    );
    session.run("CALL idmint_backfill('t0', 'id', 'at')");
    session.run("CALL idmint_backfill('t1', 'id', 'at')");
    assert_eq!(session.int("SELECT count(DISTINCT id) FROM t"), 100);
}

fn it_waits_for_a_writer_on_a_child_and_for_one_that_shows_no_start(edition: Edition) {
    let server = Server::start("");
    let mut session = server.shop(edition);
    session.run("CREATE TABLE t (id bigint, at timestamptz); CREATE TABLE child () INHERITS (t)");
    for (setting, table) in [("on", "child"), ("off", "t")] {
        let mut writer = server.connect_as("dbname=shop");
        writer.run(&format!("TRUNCATE t; SET track_activities = {setting}"));
        let made = format!("BEGIN; INSERT INTO {table} VALUES (snowflake_nextval()) RETURNING id");
        let id = writer.int(&made);
        session.run(&format!("SELECT pg_sleep(0.01); INSERT INTO t VALUES (NULL, snowflake_timestamp({id}) + '999 us')"));
        thread::scope(|scope| {
            let fill = scope.spawn(|| session.run(FILL));
            let asleep = "count(*) = 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
            eventually("it waits", || fill.is_finished() || server.connect().holds(asleep));
            writer.run("COMMIT");
        });
        assert_eq!(session.int("SELECT count(DISTINCT id) FROM t"), 2);
    }
}

both_editions!(
    rows_of_one_time_take_the_nearest_free_ids,
    every_kind_of_column_is_filled_in_order_of_time_and_survives_a_dump,
    rows_of_this_very_moment_never_meet_live_inserts,
    it_waits_for_a_transaction_that_may_hold_an_id_of_the_rows_ticks,
    it_can_be_cancelled_and_resumed_and_holds_no_lock_between_batches,
    bad_input_is_refused_before_any_change,
    the_layout_is_that_of_the_default_or_else_of_the_type,
    partitions_that_are_filled_one_by_one_share_no_id,
    it_waits_for_a_writer_on_a_child_and_for_one_that_shows_no_start,
);

fn no_trigger_fires_unless_that_is_asked_for(edition: Edition) {
    let server = Server::start("");
    let mut owner = table(&server, edition, 10, "timestamptz '2024-01-01Z'");
    owner.run(
        "CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.n := 0; RETURN NEW; END';
         CREATE TRIGGER others BEFORE UPDATE OF at ON t FOR EACH ROW EXECUTE FUNCTION touch()",
    );
    let untouched = "SELECT count(id) FROM t WHERE n > 0";
    owner.run(FILL);
    assert_eq!(owner.int(untouched), 10);

    owner.run("UPDATE t SET id = NULL; CREATE TRIGGER all_ BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION touch()");
    assert!(owner.refused(FILL, "55000").hint().unwrap().contains("fire_triggers"));
    let mut admin = server.connect_as("dbname=shop");
    admin.run(&format!(
        "SET search_path = {}; ALTER FUNCTION touch OWNER TO postgres",
        owner.text("SHOW search_path")
    ));
    admin.run("ALTER TABLE t OWNER TO postgres, ENABLE ALWAYS TRIGGER all_");
    admin.refused(FILL, "55000");
    admin.run("ALTER TABLE t ENABLE TRIGGER all_");
    admin.run(FILL);
    assert_eq!(admin.int(untouched), 10);

    admin.run("ALTER TABLE t OWNER TO owner; UPDATE t SET id = NULL WHERE n = 1");
    owner.run("ALTER TABLE t DISABLE TRIGGER all_; UPDATE t SET id = NULL; ALTER TABLE t ENABLE TRIGGER all_");
    assert_eq!(
        owner.int("SELECT count(*) FROM t WHERE n = 0"),
        1,
        "triggers fire again afterwards"
    );
    owner.run("CALL idmint_backfill('t', 'id', 'at', fire_triggers => true)");
    assert_eq!(owner.int("SELECT count(id) FROM t WHERE n = 0"), 10);
}

both_editions!(no_trigger_fires_unless_that_is_asked_for);
