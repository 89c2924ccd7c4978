//! `lastval()` and `currval` give the new row's key, or an error.

use pg_test::{Edition, Server, both_editions};

use crate::arrivals::OWNER;

const CONVERT: &str = "SELECT idmint_convert('orders', 'id', dry_run => false)";

fn a_conversion_leaves_no_wrong_number(edition: Edition) {
    let server = Server::start("");
    let mut owner = server.shop(edition);
    server.connect().run("CREATE ROLE app LOGIN");
    owner.run(
        "CREATE TABLE other (id serial); CREATE TABLE orders (id serial PRIMARY KEY);
         GRANT ALL ON other, orders, other_id_seq, orders_id_seq TO app;
         COMMENT ON SEQUENCE orders_id_seq IS 'kept'; ALTER SEQUENCE orders_id_seq CACHE 3",
    );
    let mut sessions = [server.connect_as("dbname=shop user=app"), server.connect_as(OWNER), owner];
    sessions.iter_mut().for_each(|session| session.run("INSERT INTO orders DEFAULT VALUES"));
    let sequence = "SELECT relacl, obj_description(oid), seqcache, last_value, is_called,
                           pg_get_serial_sequence('orders', 'id')
                      FROM pg_class, pg_sequence, orders_id_seq WHERE oid = seqrelid AND relname = 'orders_id_seq'";
    let before = sessions[2].text(sequence);
    sessions[2].run(CONVERT);
    assert_eq!(sessions[2].text(sequence), before);

    let keys = sessions.each_mut().map(|session| {
        session.run("INSERT INTO other DEFAULT VALUES");
        *session
            .ints("INSERT INTO orders SELECT FROM generate_series(1, 3) RETURNING id")
            .last()
            .unwrap()
    });
    for (session, key) in sessions.iter_mut().zip(keys) {
        assert_eq!(session.int("SELECT lastval()"), key);
        session.refused("SELECT currval('orders_id_seq')", "55000");
        assert!(session.int("SELECT currval('other_id_seq')") <= 3);
    }
    assert_eq!(sessions[2].text("SELECT idmint_default_layout('orders', 'id')"), "twitter");
}

fn a_key_whose_sequence_fills_another_column_is_converted_only_with_that(edition: Edition) {
    let server = Server::start("");
    let mut owner = server.shop(edition);
    owner.run(
        "CREATE TABLE orders (id bigserial PRIMARY KEY);
         CREATE TABLE refunds (id bigint PRIMARY KEY DEFAULT nextval('orders_id_seq'))",
    );
    assert!(owner.refused(CONVERT, "55000").detail().unwrap().contains("refunds"));
    owner.run("SELECT idmint_convert_tables('{orders, refunds}', dry_run => false)");
    assert_eq!(owner.text("INSERT INTO refunds DEFAULT VALUES RETURNING id = lastval()"), "t");
}

#[test]
fn every_generator_of_the_sql_only_edition_leaves_its_id() {
    let server = Server::start("");
    let mut owner = server.shop(Edition::Portable);
    owner.run("SELECT idmint_define_layout('acme', 'js53')");
    let calls = ["snowflake_generate()", "sonyflake_nextval()", "snowflake_generate('discord', 3)"];
    for call in
        calls.into_iter().chain(["acme_generate()", "max(id) FROM snowflake_batch(5) AS id"])
    {
        assert_eq!(owner.int(&format!("SELECT {call}")), owner.int("SELECT lastval()"), "{call}");
    }
}

both_editions!(
    a_conversion_leaves_no_wrong_number,
    a_key_whose_sequence_fills_another_column_is_converted_only_with_that,
);
