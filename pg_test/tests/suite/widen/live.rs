//! A widening beside writers, readers, DDL and replicas.

use std::thread;

use pg_test::{Edition, Server, Session, bindir, both_editions, eventually, major};

use super::market::{WIDEN, assert_widened, market, rows, under_writers};
use super::{OWNER, call, script};

const NAPS: &str =
    "count(*) > 0 FROM pg_stat_activity WHERE query ~ '^CALL' AND wait_event = 'PgSleep'";

/// Runs the widening while `meanwhile` does, and returns its notices.
fn widen_while(server: &Server, options: &str, meanwhile: impl FnOnce()) -> String {
    let mut owner = server.connect_as(OWNER);
    thread::scope(|scope| {
        scope.spawn(|| owner.run(&call(&format!("{WIDEN} {options}"))));
        meanwhile();
    });
    owner.notices().join("\n")
}

fn in_both(session: &mut Session, sql: &str) {
    ["live", "ledger"].into_iter().for_each(|name| session.run(&sql.replace('@', name)));
}

fn writers_go_on_while_it_waits_for_a_reader_or_a_vacuum_and_it_says_for_whom(edition: Edition) {
    let server = market(edition, "deadlock_timeout = 100ms");
    let mut watcher = server.connect();
    for (blocker, options) in [
        ("LOCK live.tags IN SHARE UPDATE EXCLUSIVE MODE", ", swap => false"),
        ("TABLE live.owing", ""),
    ] {
        let mut idle = server.connect_as(OWNER);
        let pid = idle.int("SELECT pg_backend_pid()");
        idle.run(&format!("BEGIN; {blocker}"));
        let told = widen_while(&server, options, || {
            eventually("it has given way", || watcher.holds(NAPS));
            // Each writer commits at least once here, although the widening cannot get on.
            under_writers(&server, "shop", || ());
            drop(idle);
        });
        assert!(told.contains(&format!(" is in use, longest by process {pid}")), "{told}");
    }
    assert_widened(&server, "shop");
}

fn a_snapshot_from_before_the_copy_is_waited_for(edition: Edition) {
    let server = market(edition, "");
    let (mut old, mut watcher) = (server.connect_as(OWNER), server.connect());
    old.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
    widen_while(&server, "", || {
        let is_ready = "count(*) > 0 FROM pg_class WHERE relname ~ '^idmint_swap.*_rows'";
        eventually("all is copied", || server.connect_as(OWNER).holds(is_ready));
        eventually("it waits", || watcher.holds(NAPS));
        thread::sleep(std::time::Duration::from_millis(500));
        assert_eq!(
            old.text("SELECT count(*), pg_typeof(min(id)) FROM live.accounts; COMMIT"),
            "400|integer"
        );
    });
    assert_widened(&server, "shop");
}

/// Its snapshot is taken before it waits for the swap's lock.
#[test]
fn a_repeatable_read_writer_always_finds_the_row_that_it_has_just_written() {
    let server = Server::start("");
    let mut owner = server.shop(Edition::Native);
    for _ in 0..4 {
        owner.run("DROP TABLE IF EXISTS t; CREATE TABLE t (id serial PRIMARY KEY)");
        let mut writer = server.connect_as(OWNER);
        writer.run("SET default_transaction_isolation = 'repeatable read'");
        let mut count = 0;
        let write = || {
            count += 1;
            let seen = "WITH new AS (INSERT INTO t DEFAULT VALUES) SELECT count(*) + 1 FROM t";
            assert_eq!(writer.int(seen), count);
        };
        crate::load::meanwhile(write, || owner.run(&call("'{t}'")));
    }
}

fn ddl_and_rewrites_in_the_middle_break_no_write_and_lose_nothing(edition: Edition) {
    let server = market(edition, "");
    let mut owner = server.connect_as(OWNER);
    // The writers go by names and places, so these changes are undone before they run.
    for (change, copies_again) in [
        ("VACUUM FULL @.accounts", true),
        (
            "ALTER TABLE @.accounts RENAME id TO key; UPDATE @.accounts SET writer = 1 - writer WHERE key = 0; ALTER TABLE @.accounts RENAME key TO id",
            false,
        ),
        (
            "ALTER SCHEMA @ RENAME TO away; INSERT INTO away.entries SELECT -1, min(id), 2025 FROM away.accounts; ALTER SCHEMA away RENAME TO @",
            false,
        ),
        (
            "ALTER TABLE @.entries_old DISABLE TRIGGER USER; DELETE FROM @.entries WHERE account > 1e8; ALTER TABLE @.entries_old ENABLE TRIGGER USER",
            true,
        ),
        ("ALTER TABLE @.accounts ADD extra integer DEFAULT 5", true),
        (
            "CREATE TABLE @.entries_next PARTITION OF @.entries FOR VALUES IN (2027); TRUNCATE @.tags",
            false,
        ),
        ("INSERT INTO @.entries SELECT -2, min(id), 2027 FROM @.accounts", false),
        (
            "ALTER TABLE @.entries DETACH PARTITION @.entries_next; ALTER TABLE @.entries_next ALTER id TYPE bigint",
            true,
        ),
        (
            "DROP INDEX @.entries_account_idx; CREATE INDEX ON @.tags (mentioned); GRANT SELECT ON @.tags TO PUBLIC",
            false,
        ),
    ] {
        owner.run(&call(&format!("{WIDEN}, swap => false")));
        in_both(&mut owner, change);
        owner.notices();
        under_writers(&server, "shop", || owner.run(&call(&format!("{WIDEN}, swap => false"))));
        assert_eq!(owner.was_told("copy starts again"), copies_again, "{change}");
    }
    under_writers(&server, "shop", || owner.run(&call(WIDEN)));
    assert!(!owner.was_told("rows done"));
    assert_widened(&server, "shop");
}

fn a_second_run_is_refused_and_a_failed_one_is_in_nobody_s_way(edition: Edition) {
    let server = market(edition, "");
    let (mut first, mut second) = (server.connect_as(OWNER), server.connect_as(OWNER));
    thread::scope(|scope| {
        scope.spawn(|| {
            first.refused(&call(&format!("{WIDEN}, batch_size => 1, pause => '1 h'")), "57014")
        });
        eventually("the first rests", || second.holds(NAPS));
        assert!(second.refused(&call(WIDEN), "55006").message().contains("another session is"));
        second.refused("SELECT idmint_convert('live.accounts', 'id')", "55000");
        second.run(
            "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'PgSleep'",
        );
    });
    // The columns that only `also` named are known from the copies.
    second.run(&call("'{live.accounts, live.entries}'"));
    assert_widened(&server, "shop");
}

fn a_standby_and_a_subscriber_follow(edition: Edition) {
    let has_schemas = major() >= 15 && edition == Edition::Native;
    let server = market(edition, "wal_level = logical");
    let (standby, mut owner) = (server.standby(0.0), server.connect_as(OWNER));
    let mut subscriber = Server::initdb(bindir(), "");
    subscriber.resume();
    let mut copy = subscriber.connect();
    let tables = include_str!("market.sql").split("-- The plain ALTER").next().unwrap();
    let published =
        if has_schemas { "TABLES IN SCHEMA live" } else { "TABLE live.accounts, live.entries" };
    server.connect_as("dbname=shop").run(&format!(
        "CREATE PUBLICATION everything FOR {published}; {}",
        if has_schemas { "" } else { "ALTER PUBLICATION everything OWNER TO owner" }
    ));
    in_both(&mut owner, "ALTER TABLE @.tags REPLICA IDENTITY FULL");
    copy.run(&format!("CREATE SCHEMA live; SET search_path = live; {tables}; ALTER TABLE tags REPLICA IDENTITY FULL"));
    let publisher = server.conninfo().replace("dbname=postgres", "dbname=shop");
    copy.run(&format!("CREATE SUBSCRIPTION s CONNECTION '{publisher}' PUBLICATION everything"));
    eventually("it has the rows", || {
        copy.holds("bool_and(srsubstate = 'r') FROM pg_subscription_rel")
    });

    assert_eq!(script(&mut owner, WIDEN).contains("subscribers_ready"), has_schemas);
    assert!(owner.was_told("on every subscriber"));
    if has_schemas {
        let refusal = owner.refused(&call(WIDEN), "55000");
        copy.run(refusal.detail().unwrap().split_once('\n').unwrap().1);
        owner.run("SET idmint_swap.subscribers_ready = on");
    }
    under_writers(&server, "shop", || owner.run(&call(WIDEN)));
    under_writers(&server, "shop", || ());
    assert_widened(&server, "shop");
    let expected = rows(&mut owner, "ledger");
    eventually("the subscriber has caught up", || rows(&mut copy, "live") == expected);
    eventually("the standby has caught up", || {
        rows(&mut standby.connect_as(OWNER), "live") == expected
    });
    standby.promote();
    assert_widened(&standby, "shop");
}

#[test]
fn rows_that_a_replica_s_session_writes_are_copied_too() {
    let server = market(Edition::Native, "");
    server.connect_as(OWNER).run(&call(&format!("{WIDEN}, swap => false")));
    let mut admin = server.connect_as("dbname=shop");
    in_both(
        &mut admin,
        "SET session_replication_role = replica; INSERT INTO @.entries VALUES (-1, 9973, 2025)",
    );
    server.connect_as(OWNER).run(&call(WIDEN));
    assert_widened(&server, "shop");
}

both_editions!(
    writers_go_on_while_it_waits_for_a_reader_or_a_vacuum_and_it_says_for_whom,
    a_snapshot_from_before_the_copy_is_waited_for,
    ddl_and_rewrites_in_the_middle_break_no_write_and_lose_nothing,
    a_second_run_is_refused_and_a_failed_one_is_in_nobody_s_way,
    a_standby_and_a_subscriber_follow,
);
