//! Servers that a subscription joins do not both issue IDs on one node.

use pg_test::{Edition, Server, Session, both_editions, eventually};

use crate::arrivals::{ADMIN, INSERT, INSERT_HIGHEST, OWNER, busy_shop, load};

const SETTINGS: &str = "wal_level = logical";
pub const COUNTED: &str = "pg_stat_get_tuples_inserted('pg_subscription'::regclass) > 0";

/// A publisher whose clock is ahead, and a subscriber that has issued IDs before.
fn blue_and_green(edition: Edition) -> (Server, Server) {
    let (blue, green) = (busy_shop(edition, SETTINGS, 30.0), busy_shop(edition, SETTINGS, 0.0));
    blue.connect_as(OWNER).run("CREATE PUBLICATION orders FOR TABLE orders");
    green.connect_as(OWNER).run("TRUNCATE orders");
    (blue, green)
}

pub fn subscribe(subscriber: &Server, publisher: &Server) {
    let source = format!("CONNECTION '{} dbname=shop'", publisher.conninfo());
    subscribe_through(subscriber, &source);
    await_rows(subscriber, publisher);
}

fn subscribe_through(subscriber: &Server, source: &str) {
    let create = format!("CREATE SUBSCRIPTION orders {source} PUBLICATION orders");
    subscriber.connect_as(ADMIN).run(&create);
}

pub fn await_rows(subscriber: &Server, publisher: &Server) {
    let newest = publisher.connect_as(OWNER).int("SELECT max(id) FROM orders");
    let mut session = subscriber.connect_as(OWNER);
    let arrived = format!("EXISTS (SELECT FROM orders WHERE id = {newest})");
    eventually("the rows have arrived", || session.holds(&arrived));
}

pub fn set_node(server: &Server, edition: Edition, node: u32) {
    match edition {
        Edition::Native => server.alter("idmint.node_id", &node.to_string()),
        Edition::Portable => {
            server.connect_as(OWNER).run(&format!("SELECT idmint_set_node({node})"))
        }
    }
}

fn is_refused(session: &mut Session) -> bool {
    session.refused(INSERT, "55000").hint().unwrap().contains("drop the subscription")
}

fn a_subscriber_refuses_until_it_has_another_node(edition: Edition) {
    let (blue, green) = blue_and_green(edition);
    let mut owner = green.connect_as(OWNER);
    owner.run("SELECT snowflake_generate()");
    subscribe(&green, &blue);
    assert!(is_refused(&mut owner));
    green.connect_as(ADMIN).run("ALTER SUBSCRIPTION orders DISABLE");
    assert!(is_refused(&mut owner));
    blue.connect_as(OWNER).run(INSERT);
    set_node(&green, edition, 2);
    assert_eq!(owner.int(&format!("{INSERT} RETURNING snowflake_node(id)")), 2);
}

#[test]
fn an_sql_only_counter_that_is_never_idle_notices_a_subscription_within_16_ms() {
    let server = Server::with_clock("max_logical_replication_workers = 0");
    let (mut owner, mut admin) = (server.shop(Edition::Portable), server.connect_as(ADMIN));
    let mut is_issued = |millisecond: u32| {
        server.stop_clock((f64::from(millisecond) + 0.5) / 1000.0);
        let id = owner.try_text("SELECT snowflake_generate()");
        id.map_err(|error| assert_eq!(error.code().unwrap().code(), "55000")).is_ok()
    };
    assert!((0..4).all(&mut is_issued));
    admin.run(&format!(
        "CREATE SUBSCRIPTION late CONNECTION '{}' PUBLICATION orders WITH (connect = false);
         ALTER SUBSCRIPTION late ENABLE",
        server.conninfo()
    ));
    let issued: Vec<_> = (4..40).filter(|&millisecond| is_issued(millisecond)).collect();
    assert!(issued.iter().all(|&millisecond| millisecond < 20), "{issued:?}");
}

#[test]
fn a_publisher_of_another_node_may_bring_older_rows_of_ours() {
    for has_ended in [false, true] {
        let (blue, green) = blue_and_green(Edition::Native);
        set_node(&blue, Edition::Native, 2);
        let mut owner = green.connect_as(OWNER);
        owner.run("SELECT snowflake_generate()");
        subscribe(&green, &blue);
        if has_ended {
            green.connect_as(ADMIN).run("DROP SUBSCRIPTION orders");
        }
        assert_eq!(owner.text(INSERT_HIGHEST), "t");
    }
}

fn rows_from_days_ahead_refuse_the_first_id_after_a_cut_over(edition: Edition) {
    let (blue, green) = blue_and_green(edition);
    blue.set_clock(200_000.0);
    blue.connect_as(OWNER).run(INSERT);
    subscribe(&green, &blue);
    green.connect_as(ADMIN).run("DROP SUBSCRIPTION orders");
    let mut owner = green.connect_as(OWNER);
    eventually("it is counted", || owner.holds(COUNTED));
    green.set_clock(2.0);
    assert!(owner.refused(INSERT, "55000").hint().unwrap().contains("idmint_advance"));
}

fn a_cut_over_needs_no_call(edition: Edition) {
    for was_refused in [false, true] {
        let (blue, green) = blue_and_green(edition);
        let mut owner = green.connect_as(OWNER);
        subscribe(&green, &blue);
        assert!(!was_refused || is_refused(&mut owner));
        green.connect_as(ADMIN).run("DROP SUBSCRIPTION orders");
        // A cut-over takes some time, in which the server's statistics catch up.
        eventually("it is counted", || owner.holds(COUNTED));
        green.set_clock(2.0);
        assert_eq!(owner.text(INSERT_HIGHEST), "t");
    }
}

fn a_node_that_was_copied_with_the_database_is_refused(edition: Edition) {
    let blue = busy_shop(edition, &format!("{SETTINGS}\nidmint.node_id = 7"), 0.0);
    let green = Server::start("idmint.node_id = 7");
    green.empty_database_of("owner", "shop");
    load(&blue, &["--schema-only"], &green);
    blue.connect_as(OWNER).run("CREATE PUBLICATION orders FOR TABLE orders");
    subscribe(&green, &blue);
    assert!(is_refused(&mut green.connect_as(OWNER)));
}

#[test]
fn the_finding_reaches_a_standby_and_follows_the_publisher_s_new_node() {
    let (blue, green) = blue_and_green(Edition::Native);
    subscribe(&green, &blue);
    green.connect_as(ADMIN).run("ALTER SUBSCRIPTION orders DISABLE");
    let standby = green.standby(0.0);
    standby.promote();
    let mut owner = standby.connect_as(OWNER);
    assert!(is_refused(&mut owner));
    owner.refused("SELECT snowflake_generate(node => 0)", "55000");
    blue.alter("idmint.node_id", "1");
    standby.connect_as(ADMIN).run("ALTER SUBSCRIPTION orders ENABLE");
    assert_eq!(owner.text(INSERT_HIGHEST), "t");
}

#[test]
#[cfg_attr(not(since19), ignore = "skipped: CREATE SUBSCRIPTION ... SERVER needs PostgreSQL 19")]
fn a_publisher_behind_a_foreign_server_is_asked_too() {
    let (blue, green) = blue_and_green(Edition::Native);
    [&blue, &green].into_iter().for_each(|server| server.alter("idmint.node_id", "7"));
    let mut admin = green.connect_as(ADMIN);
    admin.run(&format!(
        "CREATE EXTENSION postgres_fdw;
         CREATE SERVER blue FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '{}', dbname 'shop');
         CREATE USER MAPPING FOR postgres SERVER blue OPTIONS (user 'postgres')",
        blue.host()
    ));
    subscribe_through(&green, "SERVER blue");
    assert!(is_refused(&mut admin));
    assert!(admin.problems().contains("error|shared_node|"));
}

both_editions!(
    rows_from_days_ahead_refuse_the_first_id_after_a_cut_over,
    a_subscriber_refuses_until_it_has_another_node,
    a_cut_over_needs_no_call,
    a_node_that_was_copied_with_the_database_is_refused,
);
