//! Rows that come from elsewhere bring IDs that the generators must pass, with no call by anyone.

use pg_test::{Edition, Server, Session, Stop, both_editions, output};

use crate::load::meanwhile;
use crate::subscribers::set_node;

pub const OWNER: &str = "dbname=shop user=owner";
pub const ADMIN: &str = "dbname=shop";
pub const ORDERS: &str = "CREATE TABLE orders (id bigint PRIMARY KEY DEFAULT snowflake_generate())";
pub const INSERT: &str = "INSERT INTO orders DEFAULT VALUES";
/// Gives whether the new row has the highest key.
pub const INSERT_HIGHEST: &str =
    "INSERT INTO orders DEFAULT VALUES RETURNING id > (SELECT max(id) FROM orders)";
const LEAD: &str = "extract(epoch FROM snowflake_timestamp(snowflake_generate()) - now())";

/// The statement in a hint.
pub fn step_in(hint: &str) -> Option<&str> {
    let step = &hint[hint.find("SELECT ")?..];
    Some(&step[..step.find(';')?])
}

/// A server whose clock is `offset` seconds ahead, with a shop that has some orders.
pub fn busy_shop(edition: Edition, settings: &str, offset: f64) -> Server {
    let server = Server::with_clock(settings);
    server.set_clock(offset);
    server.shop(edition).run(&format!("{ORDERS}; {INSERT}; {INSERT}"));
    server
}

/// Runs what `pg_dump` with these arguments makes of the shop, as the owner of another.
pub fn load(from: &Server, arguments: &[&str], into: &Server) {
    let file = into.path("dump.sql");
    output(from.command("pg_dump").args(["-U", "owner", "shop", "-f"]).arg(&file).args(arguments));
    let psql = ["-U", "owner", "-v", "ON_ERROR_STOP=1", "shop", "-f"];
    output(into.command("psql").args(psql).arg(file));
}

/// The number that a query gives while the clock stands. If it sleeps, the clock moves to `second`.
pub fn in_stopped_time(server: &Server, query: &str, second: u32) -> i64 {
    let mut admin = server.connect();
    let wake = || {
        if admin.holds("count(*) > 0 FROM pg_stat_activity WHERE wait_event = 'PgSleep'") {
            server.stop_clock(second);
        }
    };
    meanwhile(wake, || server.connect_as(OWNER).int(query))
}

fn restored(from: &Server) -> Server {
    let server = Server::with_clock("");
    server.empty_database_of("owner", "shop");
    load(from, &[], &server);
    server
}

fn store(session: &mut Session, ahead: &str, node: u32) {
    session
        .run(&format!("INSERT INTO orders VALUES (snowflake_make(now() + '{ahead}', {node}, 0))"));
}

fn a_restore_on_a_server_whose_clock_is_behind_needs_no_call(edition: Edition) {
    let server = restored(&busy_shop(edition, "", 30.0));
    assert_eq!(server.connect_as(OWNER).text(INSERT_HIGHEST), "t");
}

#[test]
fn a_restore_from_far_ahead_is_refused_with_the_one_step_and_moves_no_other_database() {
    for offset in [3600.0, 3e5] {
        let server = restored(&busy_shop(Edition::Native, "", offset));
        let mut owner = server.connect_as(OWNER);
        owner.refused(INSERT, "55000");
        let error = owner.refused(INSERT, "55000");
        assert!(server.connect().holds(&format!("{LEAD} < 4")));
        server.connect_as(ADMIN).run(step_in(error.hint().unwrap()).unwrap());
        assert_eq!(owner.text(INSERT_HIGHEST), "t");
    }
}

/// Nothing but the rows is there, as after a dump of an earlier release, or of the other edition.
fn the_first_id_passes_the_stored_ones_of_its_own_node(edition: Edition) {
    let server = Server::start("idmint.node_id = 7");
    let mut owner = server.shop(edition);
    owner.run(ORDERS);
    store(&mut owner, "30 s", 7);
    store(&mut owner, "6 hours", 8);
    assert!(owner.holds(&format!("{LEAD} BETWEEN 15 AND 31")));
}

fn ids_that_no_default_shows_are_covered_by_the_dump(edition: Edition) {
    let source = Server::with_clock("");
    source.set_clock(30.0);
    source.shop(edition).run("CREATE TABLE kept AS SELECT snowflake_generate() AS id");
    let server = restored(&source);
    assert!(server.connect_as(OWNER).holds("snowflake_generate() > id FROM kept"));
}

fn a_dump_of_data_alone_is_passed_in_a_database_that_is_in_use(edition: Edition) {
    let (source, server) = (busy_shop(edition, "", 30.0), busy_shop(edition, "", 0.0));
    let mut owner = server.connect_as(OWNER);
    owner.run(&format!("{INSERT}; TRUNCATE orders"));
    load(&source, &["--data-only"], &server);
    assert_eq!(owner.text(INSERT_HIGHEST), "t");
}

fn a_database_s_own_older_dump_repeats_nothing(edition: Edition) {
    let server = busy_shop(edition, "", 0.0);
    let mut owner = server.connect_as(OWNER);
    let dump = ["-U", "owner", "shop", "--data-only", "-T", "orders", "-f", "data.sql"];
    let burst = "SELECT max(id) FROM sonyflake_batch(600) AS id";
    server.stop_clock(0);
    owner.run(burst);
    output(server.command("pg_dump").args(dump));
    let last = owner.int(burst);
    output(server.command("psql").args(["-U", "owner", "shop", "-f", "data.sql"]));
    assert!(in_stopped_time(&server, "SELECT sonyflake_generate()", 1) > last);
}

fn the_first_id_may_fill_a_column_while_its_table_is_rewritten(edition: Edition) {
    let server = Server::start("");
    let mut owner = server.shop(edition);
    owner.run(
        "CREATE TABLE t (note integer, n integer) PARTITION BY LIST (n);
         CREATE TABLE a PARTITION OF t FOR VALUES IN (0); CREATE TABLE b PARTITION OF t DEFAULT;
         INSERT INTO t SELECT 2147483647 - n, n % 2 FROM generate_series(1, 100) AS n;
         ALTER TABLE t ALTER note TYPE text, ADD id bigint DEFAULT snowflake_generate()",
    );
    assert_eq!(owner.int("SELECT count(DISTINCT id) FROM t"), 100);
}

fn a_reset_is_refused_while_a_stored_id_is_less_than_a_day_ahead(edition: Edition) {
    let server = busy_shop(edition, "", 3600.0);
    server.set_clock(0.0);
    let mut admin = server.connect_as(ADMIN);
    admin.refused("SELECT idmint_reset_clock()", "55000");
    assert_eq!(admin.text(INSERT_HIGHEST), "t");
    server.set_clock(-1e5);
    admin.run("SELECT idmint_reset_clock()");
    assert!(admin.holds(&format!("{LEAD} < 4")));
}

#[test]
fn a_reset_in_one_database_repeats_no_id_that_another_has_stored() {
    let server = busy_shop(Edition::Native, "", 3600.0);
    let mut owner = server.connect_as(OWNER);
    owner.run(INSERT);
    server.set_clock(0.0);
    server.connect().run("SELECT idmint_reset_clock()");
    let error = owner.refused(INSERT, "55000");
    server.connect_as(ADMIN).run(step_in(error.hint().unwrap()).unwrap());
    assert_eq!(owner.text(INSERT_HIGHEST), "t");
}

fn an_advance_follows_only_the_nodes_that_this_server_makes(edition: Edition) {
    let server = busy_shop(edition, "idmint.node_id = 7", 0.0);
    let (mut owner, mut admin) = (server.connect_as(OWNER), server.connect_as(ADMIN));
    let hours_ahead = |admin: &mut Session| {
        admin.run("SELECT idmint_advance()");
        server.connect_as(OWNER).int(&format!("SELECT round({LEAD} / 3600)"))
    };
    store(&mut owner, "6 hours", 8);
    assert_eq!(hours_ahead(&mut admin), 0);
    store(&mut owner, "1 hour", 7);
    assert_eq!(hours_ahead(&mut admin), 1);
    store(&mut owner, "2 hours", 42);
    owner.run("ALTER TABLE orders ALTER id SET DEFAULT snowflake_generate(node => 42)");
    assert_eq!(hours_ahead(&mut admin), 2);
    owner.run(
        "ALTER TABLE orders ALTER id SET DEFAULT snowflake_generate(node => pg_backend_pid() % 9)",
    );
    assert_eq!(hours_ahead(&mut admin), 6);
}

#[test]
fn a_role_that_may_write_all_data_can_neither_stop_nor_move_the_generators() {
    let mut server = busy_shop(Edition::Native, "", 0.0);
    server.connect().run("CREATE ROLE writer LOGIN IN ROLE pg_write_all_data");
    let next_year = "extract(epoch FROM now() + '1 year')::bigint << 29";
    let sequences = ["idmint_watermark", "_idmint.watermark_seal", "_idmint.carried_mark"];
    for (round, value) in ["9223372036854775807", next_year].into_iter().enumerate() {
        for count in [1, 3] {
            let mut writer = server.connect_as("dbname=shop user=writer");
            for sequence in &sequences[..count] {
                writer.run(&format!("SELECT setval('{sequence}', {value})"));
            }
            if round == 1 {
                server.restart(Stop::Clean, 0.0);
            }
            assert_eq!(server.connect_as(OWNER).text(INSERT_HIGHEST), "t");
            assert!(server.connect().holds(&format!("{LEAD} < 9")));
        }
    }
}

both_editions!(
    a_restore_on_a_server_whose_clock_is_behind_needs_no_call,
    the_first_id_passes_the_stored_ones_of_its_own_node,
    ids_that_no_default_shows_are_covered_by_the_dump,
    a_dump_of_data_alone_is_passed_in_a_database_that_is_in_use,
    a_database_s_own_older_dump_repeats_nothing,
    the_first_id_may_fill_a_column_while_its_table_is_rewritten,
    a_reset_is_refused_while_a_stored_id_is_less_than_a_day_ahead,
    an_advance_follows_only_the_nodes_that_this_server_makes,
);

fn a_load_may_bring_rows_of_our_node_that_its_own_server_never_passed(edition: Edition) {
    let (old, new) = (busy_shop(edition, "", 0.0), busy_shop(edition, "", 0.0));
    set_node(&old, edition, 2);
    old.connect_as(OWNER).run("INSERT INTO orders VALUES (snowflake_min(now() + '2 days'))");
    new.connect_as(OWNER).run("TRUNCATE orders");
    load(&old, &["--data-only"], &new);
    new.set_clock(2.0);
    let refusal = new.connect_as(OWNER).refused(INSERT, "55000");
    new.connect_as(ADMIN).run(step_in(refusal.hint().unwrap()).unwrap());
    assert_eq!(new.connect_as(OWNER).text(INSERT_HIGHEST), "t");
}

both_editions!(a_load_may_bring_rows_of_our_node_that_its_own_server_never_passed);
