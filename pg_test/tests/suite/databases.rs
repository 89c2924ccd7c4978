//! The watermark among databases, transactions and other people's sequences.

use pg_test::{Server, Stop};

use crate::load::Ledger;

#[test]
fn each_database_and_a_copy_of_one_keeps_its_own_watermark() {
    let mut server = Server::with_clock("");
    let mut ledger = Ledger::default();
    ledger.sample(&mut server.database_of("app", "shop"));
    server.connect().run("CREATE DATABASE copy TEMPLATE shop");
    ledger.sample(&mut server.connect_as("dbname=copy"));

    for (offset, database) in [(-100.0, "dbname=copy"), (-200.0, "dbname=shop")] {
        ledger.sample(&mut server.connect_as(database));
        server.restart(Stop::Crash, offset);
        ledger.sample(&mut server.connect_as(database));
    }
}

#[test]
fn a_session_that_outlives_drop_and_create_extension_uses_the_new_watermark() {
    let mut server = Server::with_clock("");
    let (mut ledger, mut session) = (Ledger::default(), server.connect());
    // A lease that would last through the rest of the test.
    session.run("SELECT idmint_advance(now() + interval '30 s')");
    ledger.sample(&mut session);
    server.connect().run("DROP EXTENSION idmint; CREATE EXTENSION idmint");
    ledger.record([session.ints("SELECT sonyflake_nextval()")]);
    server.restart(Stop::Crash, -10.0);
    ledger.sample(&mut server.connect());
}

#[test]
fn a_lease_does_not_outlive_the_rollback_of_its_extension() {
    let server = Server::start("");
    let mut session = server.connect();
    session.run("DROP EXTENSION idmint");
    session.run("BEGIN; CREATE EXTENSION idmint; SELECT sonyflake_nextval(); ROLLBACK");
    session.run("CREATE EXTENSION idmint; SELECT sonyflake_nextval()");
    assert!(session.holds("is_called FROM idmint_watermark"));
}

#[test]
fn a_renewal_disturbs_neither_lastval_nor_an_open_transaction() {
    let server = Server::with_clock("");
    let (mut ledger, mut sessions) = (Ledger::default(), [server.connect(), server.connect()]);
    sessions[0].run("CREATE SEQUENCE plain START 41");
    for session in &mut sessions {
        session.run("BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT nextval('plain')");
    }
    for turn in 0..6 {
        server.set_clock(3.0 * turn as f64);
        ledger.sample(&mut sessions[turn % 2]);
    }
    assert_eq!(sessions.map(|mut session| session.int("COMMIT; SELECT lastval()")), [41, 42]);
}

#[test]
fn an_idle_database_writes_no_watermark() {
    let server = Server::with_clock("");
    let mut session = server.connect();
    session.run("SELECT snowflake_nextval()");
    let stored = session.text("TABLE idmint_watermark");
    server.set_clock(60.0);
    session.run("TABLE idmint_status; SELECT uuidv7_nextval(), objectid_nextval()");
    assert_eq!(session.text("TABLE idmint_watermark"), stored);
}
