//! No ID that a client has received comes back after a crash.

use pg_test::{Server, Stop};

use crate::load::{Ledger, Load, cancel_when_waiting};

/// Nothing but an explicit flush gets WAL out of memory in time.
const LAZY_WAL: &str = "wal_writer_delay = 10s\nbgwriter_delay = 10s";

#[test]
fn ids_stay_unique_after_an_immediate_shutdown_with_the_clock_set_back() {
    for preload in ["", "shared_preload_libraries = idmint"] {
        let mut server = Server::with_clock(&format!("{LAZY_WAL}\n{preload}"));
        let mut ledger = Ledger::default();
        for offset in [-1.0, -10.0, -3600.0] {
            let load = Load::start(&server);
            server.restart(Stop::Crash, offset);
            ledger.record(load.finish());
            ledger.sample(&mut server.connect());
        }
    }
}

#[test]
fn ids_stay_unique_after_a_backend_is_killed_with_the_clock_set_back() {
    for preload in ["", "shared_preload_libraries = idmint"] {
        let server = Server::with_clock(&format!("{LAZY_WAL}\n{preload}"));
        let mut ledger = Ledger::default();
        for offset in [-1.0, -10.0] {
            let load = Load::start(&server);
            server.kill_backend(offset);
            ledger.record(load.finish());
            ledger.sample(&mut server.connect());
        }
    }
}

#[test]
fn ids_of_a_transaction_that_was_open_at_the_crash_are_not_issued_again() {
    let mut server = Server::with_clock(LAZY_WAL);
    let (mut ledger, mut session) = (Ledger::default(), server.connect());
    session.run("BEGIN");
    ledger.sample(&mut session);
    server.restart(Stop::Crash, -10.0);
    ledger.sample(&mut server.connect());
}

#[test]
fn a_burst_that_led_the_clock_is_covered_too() {
    let mut server = Server::with_clock("idmint.max_drift = 1min");
    let mut ledger = Ledger::default();
    // Eight seconds' worth, which is far more than a lease.
    ledger.record([server.connect().ints("SELECT sonyflake_batch(200000)")]);
    server.restart(Stop::Crash, 0.0);
    ledger.sample(&mut server.connect());
}

#[test]
fn a_quick_restart_is_no_clock_regression() {
    let mut server = Server::start("idmint.max_clock_regression = 0\nidmint.max_drift = 0");
    let mut ledger = Ledger::default();
    for _ in 0..3 {
        ledger.sample(&mut server.connect());
        server.stop(Stop::Clean);
        server.resume();
    }
    ledger.sample(&mut server.connect());
    assert_eq!(server.connect().int("SELECT max(clock_regressions) FROM idmint_status"), 0);
}

#[test]
fn an_error_in_a_renewal_leaves_no_lock_no_borrowed_rights_and_no_lease() {
    let mut server = Server::with_clock(LAZY_WAL);
    let mut app = server.database_of("app", "shop");
    let (mut admin, mut ledger) = (server.connect_as("dbname=shop"), Ledger::default());
    ledger.sample(&mut app);
    let stored = admin.int("SELECT last_value FROM idmint_watermark");
    admin.run(&format!("ALTER SEQUENCE idmint_watermark MAXVALUE {stored}"));
    server.set_clock(30.0);

    app.run("BEGIN; SAVEPOINT before");
    for _ in 0..2 {
        app.refused("SELECT sonyflake_nextval()", "22003");
        assert_eq!(app.text("ROLLBACK TO before; SELECT current_user"), "app");
    }
    assert_eq!(admin.int("SELECT count(*) FROM pg_locks WHERE locktype = 'object'"), 0);
    app.run("COMMIT");
    admin.run("ALTER SEQUENCE idmint_watermark NO MAXVALUE");
    ledger.sample(&mut app);
    server.restart(Stop::Crash, 0.0);
    ledger.sample(&mut server.connect_as("dbname=shop"));
}

#[test]
fn a_cancel_in_a_renewal_leaves_no_lease() {
    let mut server = Server::with_clock(LAZY_WAL);
    let (mut session, mut blocker) = (server.connect(), server.connect());
    let mut ledger = Ledger::default();
    ledger.sample(&mut session);
    blocker.run("BEGIN; ALTER SEQUENCE idmint_watermark CACHE 1");
    server.set_clock(30.0);
    cancel_when_waiting(&server, &mut session, "SELECT sonyflake_nextval()", "Lock");
    blocker.run("ROLLBACK");
    ledger.sample(&mut session);
    server.restart(Stop::Crash, 0.0);
    ledger.sample(&mut server.connect());
}
