//! The other sections' work in small, by turns on this build and on the last release.

use std::fs;
use std::time::Instant;

use pg_test::{Server, create_twins, everyday_queries, output};

use crate::pair::{NATIVE, Pair, SQL_ONLY};
use crate::{backfill, bystanders, calls, imports, limits, time, tools, widen};

pub fn run(_: &Server) {
    let pair = &Pair::start();
    native_calls(pair);
    inserts(pair);
    queries(pair);
    sorts(pair);
    for (name, sql) in bystanders::COMMANDS {
        pair.report(name, pair.statement(NATIVE, 10.0, bystanders::TABLE, sql));
    }
    conversion(pair);
    rewrites(pair);
    // Each edition gets enough rows to tidy its memory.
    import(pair, "an import", NATIVE, 150_000);

    generator(pair, "");
    import(pair, "SQL-only: an import", SQL_ONLY, 100_000);
    take_out_safety(pair);
    generator(pair, " without `lastval()`");
    import(pair, "SQL-only: an import that trusts its cursor", SQL_ONLY, 100_000);
}

fn native_calls(pair: &Pair) {
    pair.run(NATIVE, calls::INPUTS);
    let ours = calls::cases().into_iter().filter(|(_, baselines)| !baselines.is_empty());
    let ratios =
        ours.map(|(call, _)| (call, pair.statement(NATIVE, 2.0, "", &calls::query(call, 2000))));
    pair.summarise("calls", ratios.collect());

    let first_id = pair.ratio(NATIVE, 10.0, |server, _| {
        time(&mut server.connect(), "SELECT snowflake_generate()")
    });
    pair.report("a new connection's first ID", first_id);
}

fn orders(key: &str) -> String {
    format!("DROP TABLE IF EXISTS orders; CREATE TABLE orders (id {key} PRIMARY KEY, item integer)")
}

/// Each is planned anew, and is a transaction of its own.
fn single_rows(pair: &Pair, database: &str) -> f64 {
    let inserts = "BEGIN; INSERT INTO orders (item) VALUES (1); COMMIT;".repeat(500);
    pair.statement(database, 15.0, &orders("bigint DEFAULT snowflake_generate()"), &inserts)
}

fn inserts(pair: &Pair) {
    let keys = [
        "bigint DEFAULT snowflake_generate()",
        "uuid DEFAULT uuidv7_generate()",
        "ulid DEFAULT ulid_generate()",
        "typeid DEFAULT typeid_generate('user')",
        "objectid DEFAULT objectid_generate()",
    ];
    let insert = "INSERT INTO orders (item) SELECT generate_series(1, 30000)";
    let ratios = keys.map(|key| (key, pair.statement(NATIVE, 8.0, &orders(key), insert)));
    pair.summarise("bulk inserts", ratios.into());
    pair.report("single inserts", single_rows(pair, NATIVE));
}

fn queries(pair: &Pair) {
    for mut session in pair.sessions(NATIVE) {
        create_twins(&mut session, 100_000, "bigint", "timestamptz", false);
    }
    let before = "LOAD 'idmint'; SET search_path = keyed, public";
    let queries = everyday_queries().into_iter();
    let ratios = queries.map(|(name, sql)| (name, pair.statement(NATIVE, 3.0, before, sql)));
    pair.summarise("everyday queries", ratios.collect());
}

fn sorts(pair: &Pair) {
    pair.run(
        NATIVE,
        "CREATE TABLE keys AS
         SELECT objectid_generate() AS objectid, ulid_generate() AS ulid, typeid_generate('user') AS typeid
           FROM generate_series(1, 100000) AS n ORDER BY hashint4(n)",
    );
    let ratios = ["objectid", "ulid", "typeid"].map(|key| {
        let sort = format!("SELECT {key} FROM keys ORDER BY 1 OFFSET 100000");
        (key, pair.statement(NATIVE, 5.0, "SET work_mem = '256MB'", &sort))
    });
    pair.summarise("sorts", ratios.into());
}

fn conversion(pair: &Pair) {
    for (name, seconds, sql) in [
        ("a dry run for 100 tables", 40.0, &*tools::conversion(true)),
        ("converting them", 150.0, &tools::conversion(false)),
    ] {
        let ratio = pair.ratio(NATIVE, seconds, |server, _| {
            server.connect().run("DROP DATABASE IF EXISTS tables100 (FORCE)");
            time(&mut tools::create(server, 100), sql)
        });
        pair.report(name, ratio);
    }
    pair.report("checking them", pair.statement("tables100", 10.0, "", "SELECT idmint_check()"));
}

fn rewrites(pair: &Pair) {
    let ratio = pair.ratio(NATIVE, 30.0, |server, session| {
        backfill::create(server, 100_000);
        time(session, backfill::STATEMENTS[0])
    });
    pair.report("a backfill", ratio);

    let ratio = pair.ratio(NATIVE, 0.0, |server, session| {
        session.run("DROP DATABASE IF EXISTS widen (FORCE)");
        let mut owner = server.database_of("owner", "widen");
        widen::fill(server, 200_000);
        let start = Instant::now();
        fs::write(server.path("widen.sql"), owner.text("SELECT idmint_widen('{orders}')")).unwrap();
        output(server.command("psql").args("-X -U owner -d widen -f widen.sql".split(' ')));
        start.elapsed().as_secs_f64()
    });
    pair.report("a widening through psql, with no writers", ratio);
}

fn import(pair: &Pair, name: &str, database: &str, rows: u32) {
    for (dates, at) in imports::DATES {
        pair.run(database, &imports::old_rows(at, rows));
        let ratio =
            pair.statement(database, 60.0, imports::NEW_TABLE, &imports::insert(imports::KEY));
        pair.report(&format!("{name}, {dates}"), ratio);
    }
}

fn generator(pair: &Pair, variant: &str) {
    // The session that takes a database's very first ID goes on asking whether it has caught up.
    pair.run(SQL_ONLY, "SELECT snowflake_generate()");
    let calls = limits::calls("snowflake_generate()", 20_000);
    pair.report(&format!("SQL-only: a call{variant}"), pair.statement(SQL_ONLY, 15.0, "", &calls));
    pair.report(&format!("SQL-only: single inserts{variant}"), single_rows(pair, SQL_ONLY));
}

/// Takes two things out of this build's SQL-only edition, to show what they cost: the right
/// `lastval()`, and the check that keeps a caller from choosing what an import reads.
fn take_out_safety(pair: &Pair) {
    let [_, mut session] = pair.sessions(SQL_ONLY);
    session
        .run("CREATE OR REPLACE FUNCTION _idmint.as_lastval(id bigint) RETURNS bigint RETURN id");

    let function = session.text("SELECT pg_get_functiondef('idmint_id_at'::regproc)");
    let (head, check) = function.split_once("SELECT own.statement").unwrap();
    let (_, fetch) = check.split_once(" THEN").unwrap();
    let (fetch, rest) = fetch.split_once("keep_survey(tbl, col);").unwrap();
    session.run(&format!(
        "{head} IF current_setting('bench.is_open', true) = 'yes' THEN {fetch}keep_survey(tbl, col);
         PERFORM set_config('bench.is_open', 'yes', true); {rest}"
    ));
}
