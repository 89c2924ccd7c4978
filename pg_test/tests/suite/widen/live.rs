//! A widening beside writers, readers, replicas and crashes.

use std::process::Stdio;
use std::thread;

use pg_test::{Edition, Server, Stop, assert_same, bindir, both_editions, eventually, output};

use super::market::{WIDEN, assert_rows_kept, assert_widened, market, rows, under_writers};
use super::{psql, schema, script, until, widen};

const OWNER: &str = "dbname=shop user=owner";

/// The script, cut off after each of its statements in turn.
fn beginnings(script: &str) -> Vec<&str> {
    let (mut end, mut in_block, mut found) = (0, false, Vec::new());
    for line in script.split_inclusive('\n') {
        end += line.len();
        in_block = (in_block || line.starts_with("DO ")) && !line.starts_with("END LOOP");
        if !in_block && line.ends_with(";\n") && !line.starts_with("--") {
            found.push(&script[..end]);
        }
    }
    found
}

fn stopped_after_any_statement_it_can_be_finished_or_undone(edition: Edition) {
    let server = market(edition, "");
    let whole = script(&mut server.connect_as(OWNER), WIDEN);
    let before = schema(&server, &["-n", "live", "shop"]);
    let (undo, stops) = (format!("{WIDEN}, undo => true"), beginnings(&whole));
    assert!(stops.len() > 25, "{whole}");
    for (n, beginning) in stops.iter().enumerate() {
        server.connect().run("DROP DATABASE IF EXISTS copy (FORCE)");
        server.connect().run("CREATE DATABASE copy TEMPLATE shop OWNER owner");
        let has_swapped = beginning.contains("Swapping");
        // The editions share this code, so they take turns at the two ways out.
        let undoes = !has_swapped && (n % 2 == 0) == (edition == Edition::Native);
        under_writers(&server, "copy", || {
            output(&mut psql(&server, "copy", beginning));
            let mut admin = server.connect_as("dbname=copy");
            assert_eq!(admin.problems().contains("widening_unfinished"), n + 1 < stops.len());
            if has_swapped && n + 1 < stops.len() {
                admin.refused(&format!("SET ROLE owner; SELECT idmint_widen({undo})"), "55000");
            }
            widen(&server, "copy", if undoes { &undo } else { WIDEN });
        });
        if undoes {
            assert_rows_kept(&server, "copy");
            assert_same(&schema(&server, &["-n", "live", "copy"]), &before);
        } else {
            assert_widened(&server, "copy");
        }
    }
}

fn writers_go_on_while_it_waits_for_a_reader_and_an_idle_transaction(edition: Edition) {
    let server = market(edition, "");
    let mut watcher = server.connect();
    let is_patient = "count(*) > 0 FROM pg_stat_activity WHERE application_name = 'psql' AND wait_event = 'PgSleep'";
    let lock_a_row = "SELECT FROM live.tags WHERE mentioned = 7 FOR UPDATE";
    server
        .connect_as(OWNER)
        .run("INSERT INTO live.tags VALUES (NULL, 7); INSERT INTO ledger.tags VALUES (NULL, 7)");
    for (blocker, next_step, complaint) in [
        ("TABLE live.entries", "Filling", "live.entries"),
        (lock_a_row, "Building indexes", "live.tags: "),
        ("TABLE live.owing", "Done", "longest by process"),
    ] {
        let rest = script(&mut server.connect_as(OWNER), WIDEN);
        let mut idle = server.connect_as(OWNER);
        idle.run(&format!("BEGIN; {blocker}"));
        let mut run = psql(&server, "shop", until(&rest, &format!("echo {next_step}")));
        let run = run.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        eventually("it has given way", || watcher.holds(is_patient));
        // Each writer commits at least once here, although the script cannot get on.
        under_writers(&server, "shop", || ());
        let ended = under_writers(&server, "shop", || {
            idle.run("COMMIT");
            run.wait_with_output().unwrap()
        });
        let told = String::from_utf8_lossy(&ended.stderr);
        assert!(ended.status.success() && told.contains(complaint), "{told}");
    }
    assert_widened(&server, "shop");
}

fn a_crash_in_the_backfill_and_a_cancelled_index_lose_nothing(edition: Edition) {
    let mut server = market(edition, "");
    let activity = |condition| {
        format!(
            "count(*) > 0 FROM pg_stat_activity WHERE application_name = 'psql' AND {condition}"
        )
    };
    let mut run = psql(&server, "shop", &script(&mut server.connect_as(OWNER), WIDEN));
    run.args(["-v", "batch_size=1", "-v", "pause=1h"]).stdout(Stdio::null()).stderr(Stdio::null());
    let mut run = run.spawn().unwrap();
    let rests = activity("query ~ '^CALL' AND wait_event = 'PgSleep'");
    eventually("a batch is done", || server.connect().holds(&rests));
    under_writers(&server, "shop", || ());
    server.stop(Stop::Crash);
    assert!(!run.wait().unwrap().success());
    server.resume();

    under_writers(&server, "shop", || {
        let mut old = server.connect_as(OWNER);
        old.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
        let mut run = psql(&server, "shop", &script(&mut server.connect_as(OWNER), WIDEN));
        let mut run = run.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let cancel = "SELECT pg_cancel_backend(pid) FROM pg_stat_progress_create_index WHERE phase ~ 'old snapshots'";
        eventually("the build is cancelled", || server.connect().text(cancel) == "t");
        assert!(!run.wait().unwrap().success());
        assert!(old.holds("count(*) > 0 FROM live.accounts"));
        old.run("COMMIT");
        assert!(old.holds(
            "count(*) = 1 FROM pg_index JOIN pg_class ON oid = indexrelid WHERE NOT indisvalid"
        ));
        widen(&server, "shop", WIDEN);
    });
    assert_widened(&server, "shop");
}

fn a_second_run_and_a_stale_script_are_refused(edition: Edition) {
    let server = market(edition, "");
    let whole = script(&mut server.connect_as(OWNER), WIDEN);
    let refusal = |script: &str| {
        let ended = psql(&server, "shop", script).output().unwrap();
        assert!(!ended.status.success());
        String::from_utf8_lossy(&ended.stderr).into_owned()
    };
    let mut idle = server.connect_as(OWNER);
    idle.run("BEGIN; TABLE live.accounts");
    thread::scope(|scope| {
        scope.spawn(|| output(&mut psql(&server, "shop", until(&whole, "echo Filling"))));
        let is_waiting =
            "count(*) > 0 FROM pg_stat_activity WHERE application_name = 'psql' AND query ~ '^DO'";
        eventually("the first has begun", || server.connect().holds(is_waiting));
        assert!(refusal(&whole).contains("another session is widening live."));
        idle.run("COMMIT");
    });
    eventually("the first has gone", || {
        idle.holds("count(*) = 0 FROM pg_locks WHERE locktype = 'advisory'")
    });
    assert!(refusal(&whole).contains("no longer fits"));
    idle.refused("SELECT idmint_convert('live.accounts', 'id')", "55000");

    // The swap would lose an index that is made while the script runs.
    let meddling = "CREATE INDEX late ON live.tags (account);\n\\echo Swapping";
    assert!(
        refusal(&script(&mut idle, WIDEN).replace("\\echo Swapping", meddling))
            .contains("no longer fits")
    );
    idle.run("CREATE INDEX late ON ledger.tags (account)");
    widen(&server, "shop", WIDEN);
    assert_widened(&server, "shop");
}

fn a_standby_and_a_subscriber_follow(edition: Edition) {
    let server = market(edition, "wal_level = logical");
    let (standby, mut owner) = (server.standby(0.0), server.connect_as(OWNER));
    let mut subscriber = Server::initdb(bindir(), "");
    subscriber.resume();
    let mut copy = subscriber.connect();
    let tables = include_str!("market.sql").split("-- The plain ALTER").next().unwrap();
    owner.run("CREATE PUBLICATION everything FOR TABLE live.accounts, live.entries");
    copy.run(&format!("CREATE SCHEMA live; SET search_path = live; {tables}"));
    let publisher = server.conninfo().replace("dbname=postgres", "dbname=shop");
    copy.run(&format!("CREATE SUBSCRIPTION s CONNECTION '{publisher}' PUBLICATION everything"));

    let whole = script(&mut owner, WIDEN);
    assert!(owner.was_told("Subscribers get every filled row"));
    let advice = |words| {
        let lines = whole.lines().filter_map(|line| line.strip_prefix("--   ALTER TABLE"));
        lines
            .filter(|line| line.contains(words))
            .map(|line| format!("ALTER TABLE{line}"))
            .collect::<String>()
    };
    copy.run(&advice("ADD COLUMN"));
    under_writers(&server, "shop", || output(&mut psql(&server, "shop", &whole)));
    assert_widened(&server, "shop");
    let expected = rows(&mut owner, "ledger");
    eventually("the subscriber has caught up", || rows(&mut copy, "live") == expected);
    copy.run(&advice("DROP COLUMN"));
    under_writers(&server, "shop", || ());
    let expected = rows(&mut owner, "ledger");
    eventually("it goes on", || rows(&mut copy, "live") == expected);
    eventually("the standby has caught up", || {
        rows(&mut standby.connect_as(OWNER), "live") == expected
    });
    standby.promote();
    assert_widened(&standby, "shop");
}

#[test]
fn rows_that_replication_brings_get_their_shadows_too() {
    let server = market(Edition::Native, "");
    let whole = script(&mut server.connect_as(OWNER), WIDEN);
    output(&mut psql(&server, "shop", until(&whole, "echo Swapping")));
    server.connect_as("dbname=shop").run(
        "SET session_replication_role = replica; INSERT INTO live.entries (id, account, year) VALUES (-1, 9973, 2025);
         INSERT INTO ledger.entries VALUES (-1, 9973, 2025)",
    );
    widen(&server, "shop", WIDEN);
    assert_widened(&server, "shop");
}

#[test]
fn no_other_role_can_skip_the_triggers_as_the_backfill_does() {
    let server = market(Edition::Native, "");
    let mut owner = server.connect_as(OWNER);
    server.connect().run("CREATE ROLE app LOGIN");
    owner.run("GRANT USAGE ON SCHEMA live TO app; GRANT ALL ON ALL TABLES IN SCHEMA live TO app");
    output(&mut psql(&server, "shop", until(&script(&mut owner, WIDEN), "echo Filling")));
    let mut app = server.connect_as("dbname=shop user=app");
    app.run(
        "SET idmint_widen.filling = on; UPDATE live.accounts SET writer = writer WHERE id = 9973",
    );
    assert_eq!(app.text("TABLE live.audit"), "accounts|UPDATEROW");
}

both_editions!(
    stopped_after_any_statement_it_can_be_finished_or_undone,
    writers_go_on_while_it_waits_for_a_reader_and_an_idle_transaction,
    a_crash_in_the_backfill_and_a_cancelled_index_lose_nothing,
    a_second_run_and_a_stale_script_are_refused,
    a_standby_and_a_subscriber_follow,
);
