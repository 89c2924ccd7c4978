//! Many sessions at once.

use std::collections::HashSet;

use pg_test::Server;

use crate::load::{Ledger, in_parallel};

#[test]
fn eight_sessions_in_two_databases_make_two_million_distinct_rising_ids() {
    let server = Server::start("");
    server.database_of("app", "shop");
    let sessions = (0..8).map(|i| server.connect_as(["", "dbname=shop user=app"][i % 2]));
    let mut ledger = Ledger::default();
    ledger.record(in_parallel(sessions, |session| {
        let sql = "SELECT array(SELECT snowflake_nextval() FROM generate_series(1, 250000))";
        session.client.query_one(sql, &[]).unwrap().get(0)
    }));
    assert_eq!(ledger.count(), 2_000_000);
}

#[test]
fn an_id_is_above_the_one_that_another_session_just_took() {
    let server = Server::start("");
    let mut sessions = [server.connect(), server.database_of("app", "shop")];
    for call in ["snowflake_nextval()", "sonyflake_nextval()", "uuidv7_nextval()", "uuidv6()"] {
        let take = |i: usize| sessions[i % 2].text(&format!("SELECT lpad({call}::text, 36)"));
        assert!((0..2000).map(take).is_sorted_by(|a, b| a < b), "{call}");
    }
}

#[test]
fn no_two_processes_share_random_bytes_even_when_preloaded() {
    let server = Server::start("shared_preload_libraries = idmint");
    let calls = "objectid_random(objectid_nextval()), public.uuidv4(), uuid_node(uuidv1()),
                 right(uuidv7_nextval()::text, 12)";
    let rows: HashSet<String> = (0..20)
        .map(|_| server.connect().text(&format!("SELECT {calls}")))
        .flat_map(|row| row.split('|').map(String::from).collect::<Vec<_>>())
        .collect();
    assert_eq!(rows.len(), 20 * 4);
}

#[test]
fn uuids_and_objectids_are_distinct_across_sessions_and_parallel_workers() {
    let server = Server::start("parallel_setup_cost = 0\nparallel_tuple_cost = 0");
    let mut admin = server.connect();
    admin.run("CREATE TABLE n AS SELECT generate_series(1, 300000); ANALYZE n");
    // Cut off where their counters end, the UUIDs must still differ.
    for call in
        ["left(uuidv1()::text, 18)", "left(uuidv7_nextval()::text, 22)", "objectid_nextval()"]
    {
        let sql = format!("SELECT {call} FROM n");
        assert!(admin.text(&format!("EXPLAIN {sql}")).contains("Gather"));
        let texts = in_parallel([server.connect(), server.connect()], |session| session.text(&sql));
        let distinct: HashSet<_> = texts.iter().flat_map(|text| text.lines()).collect();
        assert_eq!(distinct.len(), 600_000, "{call}");
    }
}

#[test]
fn a_batch_makes_each_id_when_it_is_fetched_and_stores_none() {
    let server = Server::start("temp_file_limit = 0");
    let (mut session, mut other) = (server.connect(), server.connect());
    session.run("BEGIN; DECLARE ids NO SCROLL CURSOR FOR SELECT snowflake_batch(2000000)");
    let [first, meanwhile, second] = [
        session.int("FETCH ids"),
        other.int("SELECT snowflake_nextval()"),
        session.int("FETCH ids"),
    ];
    assert!(first < meanwhile && meanwhile < second, "the batch was made in advance");

    let [early, late] = [1000, 1_000_000].map(|ids| {
        session.run(&format!("MOVE {ids} IN ids"));
        session.int("SELECT sum(total_bytes) FROM pg_backend_memory_contexts")
    });
    assert!(late - early < 100_000, "from {early} to {late} bytes");
}
