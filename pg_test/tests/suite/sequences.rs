//! Interleaved sequences and ticket servers, on live servers.

use std::collections::HashSet;
use std::sync::Mutex;

use pg_test::{Server, Session, Stop, eventually};

use crate::load::meanwhile;

const INSERT: &str = "INSERT INTO t SELECT FROM generate_series(1, 5) RETURNING id";
const SEQUENCE: &str = "pg_get_serial_sequence('t', 'id')";

/// Every value that a client received.
#[derive(Default)]
struct Values(Mutex<HashSet<i64>>);

impl Values {
    fn add(&self, values: Vec<i64>) {
        let mut seen = self.0.lock().unwrap();
        values.into_iter().for_each(|value| assert!(seen.insert(value), "{value} came twice"));
    }

    fn wait_for_more(&self) {
        let count = || self.0.lock().unwrap().len();
        let target = count() + 300;
        eventually("more values have been taken", || count() >= target);
    }
}

/// The procedure is the one in docs/sequences.md.
#[test]
fn two_live_masters_grow_to_three_with_no_repeat() {
    let columns = ["serial", "bigint GENERATED ALWAYS AS IDENTITY (CACHE 20)", "bigserial"];
    let masters = columns.map(|column| {
        let server = Server::start("");
        server.connect().run(&format!("CREATE TABLE t (id {column})"));
        server
    });
    let mut admins = masters.each_ref().map(Server::connect);
    for (node, admin) in admins[..2].iter_mut().enumerate() {
        admin.run(&format!("SELECT sequence_interleave({SEQUENCE}, {node}, 2)"));
    }

    let values = &Values::default();
    let client = |master: &Server| {
        let mut session = master.connect();
        move || values.add(session.ints(INSERT))
    };
    let mut grow = || {
        values.wait_for_more();
        let reached =
            admins[..2].iter_mut().map(|admin| admin.int("SELECT last_value FROM t_id_seq"));
        let fence = reached.max().unwrap() + 10_000_000;
        for admin in &mut admins[..2] {
            admin.run(&format!("ALTER SEQUENCE t_id_seq MAXVALUE {fence}"));
        }
        for (node, admin) in admins.iter_mut().enumerate() {
            admin.run(&format!(
                "BEGIN; ALTER SEQUENCE t_id_seq NO MAXVALUE;
                 SELECT sequence_interleave({SEQUENCE}, {node}, 3, above => {fence}); COMMIT"
            ));
            values.wait_for_more();
        }
        meanwhile(client(&masters[2]), || values.wait_for_more());
        fence
    };
    let fence = meanwhile(client(&masters[0]), || meanwhile(client(&masters[1]), &mut grow));
    for (node, admin) in admins.iter_mut().enumerate() {
        admin.run(INSERT);
        assert!(admin.holds(&format!("bool_and(id % 3 = {node}) FROM t WHERE id > {fence}")));
    }
}

#[test]
fn what_would_repeat_later_is_refused() {
    let server = Server::start("");
    let mut session = server.connect();
    session.refused("SELECT ticket_batch(123456789, 1)", "42P01");
    session.refused("CREATE SEQUENCE s CYCLE; SELECT ticket_batch('s', 2)", "55000");
    if pg_test::major() >= 15 {
        session.refused("CREATE UNLOGGED SEQUENCE s; SELECT ticket_batch('s', 2)", "55000");
    }
    session.run("CREATE SEQUENCE s; SELECT sequence_interleave('s', 2, 2), nextval('s')");
    session.refused("SELECT sequence_interleave('s', 2, 3)", "22023");
    session.refused("SELECT sequence_interleave('s', 1, 2)", "22023");
    assert_eq!(session.int("SELECT sequence_interleave('s', 0, 2)"), 4);
    assert_eq!(session.int("SELECT sequence_interleave('s', 2, 3, above => 100)"), 101);
}

fn ticket_server(node: u32) -> Server {
    let server = Server::start("wal_writer_delay = 10s");
    server
        .connect()
        .run(&format!("CREATE SEQUENCE tickets; SELECT sequence_interleave('tickets', {node}, 2)"));
    server
}

#[test]
fn a_client_of_two_ticket_servers_sees_no_repeat_and_no_outage() {
    let mut servers = [ticket_server(1), ticket_server(2)];
    let both = format!("host={},{} user=postgres", servers[0].host(), servers[1].host());
    let values = Values::default();
    let take = |parity: i64| {
        for _ in 0..20 {
            let tickets =
                Session::connect(&both).unwrap().ints("SELECT ticket_batch('tickets', 10)");
            assert!(tickets.len() == 10 && tickets.iter().all(|ticket| ticket % 2 == parity));
            values.add(tickets);
        }
    };
    take(1);
    servers[0].stop(Stop::Crash);
    take(0);
    servers[0].resume();
    servers[1].stop(Stop::Crash);
    take(1);
}

#[test]
fn committed_tickets_survive_a_crash_even_if_another_transaction_logged_them() {
    let mut server = ticket_server(1);
    let (mut other, mut client) = (server.connect(), server.connect());
    let take = "SELECT ticket_batch('tickets', 5)";
    // This logs 32 values ahead, and flushes nothing.
    other.run("BEGIN; SELECT nextval('tickets')");
    let values = Values::default();
    values.add(client.ints(take));
    server.stop(Stop::Crash);
    server.resume();
    values.add(server.connect().ints(take));
}
