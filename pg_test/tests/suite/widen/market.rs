//! The schema of `market.sql`, its writers, and what must hold after a widening.

use std::io::Write;
use std::sync::atomic::{AtomicI64, Ordering::SeqCst};

use pg_test::{Edition, Server, Session, assert_same};

use super::dump;
use crate::load::meanwhile;

pub const WIDEN: &str =
    "'{live.accounts, live.entries}', '{live.accounts.friends, live.tags.mentioned}'";

const PLAIN_ALTER: &str = "
    ALTER TABLE accounts ALTER id TYPE bigint, ALTER sponsor TYPE bigint, ALTER friends TYPE bigint[];
    ALTER SEQUENCE accounts_id_seq AS bigint;
    ALTER TABLE entries ALTER id TYPE bigint, ALTER account TYPE bigint;
    ALTER TABLE tags ALTER account TYPE bigint, ALTER mentioned TYPE bigint;";

const TABLES: [(&str, &str); 4] = [
    ("accounts", "id, writer, sponsor, balance, friends::bigint[]"),
    ("entries", "id, account, year"),
    ("tags", "account, mentioned"),
    ("audit", "tbl, operation"),
];

/// A server whose database `shop` has both schemas.
pub fn market(edition: Edition, settings: &str) -> Server {
    let server = Server::start(settings);
    let mut owner = server.shop(edition);
    let (tables, rest) = include_str!("market.sql").split_once("-- The plain ALTER").unwrap();
    for (name, alter) in [("live", ""), ("ledger", PLAIN_ALTER)] {
        owner.run(&format!(
            "CREATE SCHEMA {name}; SET search_path = {name}; {tables} {alter} --{rest}"
        ));
    }
    server.connect_as("dbname=shop").run("CREATE EXTENSION amcheck");
    server
}

/// One transaction, which changes one of this writer's accounts in both schemas alike.
fn write(session: &mut Session, writer: i64) {
    static STEPS: AtomicI64 = AtomicI64::new(0);
    let step = STEPS.fetch_add(1, SeqCst);
    let own = session.int(&format!(
        "SELECT id FROM ledger.accounts WHERE writer = {writer} ORDER BY md5((id + {step})::text) LIMIT 1"
    ));
    let fresh = -1_000_000_000 - step;
    let both = |sql: String| ["live", "ledger"].map(|name| sql.replace('@', name)).join(";");
    let insert = |table, columns, values: String| {
        format!(
            "WITH new AS (INSERT INTO live.{table} ({columns}) VALUES ({values}) RETURNING id)
             INSERT INTO ledger.{table} (id, {columns}) SELECT id, {values} FROM new"
        )
    };
    if step % 11 == 7 {
        session.run("BEGIN");
        for name in ["live", "ledger"] {
            let mut copy = session.client.copy_in(&format!("COPY {name}.tags FROM stdin")).unwrap();
            writeln!(copy, "{own}\t{step}").unwrap();
            copy.finish().unwrap();
        }
        return session.run("COMMIT");
    }
    session.run(&match step % 11 {
        0 => {
            insert("accounts", "writer, sponsor, friends", format!("{writer}, {own}, ARRAY[{own}]"))
        }
        1 => insert("entries", "account, year", format!("{own}, {}", 2025 + step % 2)),
        2 => both(format!("UPDATE @.accounts SET id = {fresh} WHERE id = {own}")),
        3 => both(format!("DELETE FROM @.accounts WHERE id = {own}")),
        4 => both(format!(
            "INSERT INTO @.accounts (id, writer) VALUES ({own}, {writer}), ({fresh}, {writer})
                 ON CONFLICT (id) DO UPDATE SET balance = -{step}"
        )),
        5 => both(format!("UPDATE @.entries SET year = 4051 - year WHERE account = {own}")),
        6 => both(format!("UPDATE @.tags SET mentioned = {fresh} WHERE account = {own}")),
        8 => format!(
            "BEGIN; SAVEPOINT s; DELETE FROM live.accounts WHERE id = {own}; ROLLBACK TO s; {}; COMMIT",
            both(format!("INSERT INTO @.entries VALUES ({fresh}, {own}, 2026)"))
        ),
        // It waits for no lock, so that it can run beside a transaction that is left open.
        9 if step % 3 == 0 => format!(
            "DO $$BEGIN LOCK live.tags, ledger.tags NOWAIT; {}; EXCEPTION WHEN lock_not_available THEN END$$",
            both("TRUNCATE @.tags".into())
        ),
        _ => format!(
            "BEGIN ISOLATION LEVEL REPEATABLE READ; {}; COMMIT",
            both(format!("UPDATE @.accounts SET balance = balance - 1 WHERE id = {own}"))
        ),
    });
}

/// Does some work while two writers use a database. None of their statements may fail.
pub fn under_writers<T>(server: &Server, database: &str, work: impl FnOnce() -> T) -> T {
    let [first, second] = [0, 1].map(|writer| {
        let mut session = server.connect_as(&format!("dbname={database} user=owner"));
        move || {
            write(&mut session, writer);
            std::thread::sleep(std::time::Duration::from_millis(15));
        }
    });
    meanwhile(first, || meanwhile(second, work))
}

/// The rows of a schema's tables, as far as they have a primary key.
pub fn rows(session: &mut Session, name: &str) -> Vec<String> {
    TABLES[..2].iter().flat_map(|table| rows_of(session, name, table)).collect()
}

fn rows_of(session: &mut Session, name: &str, (table, columns): &(&str, &str)) -> Vec<String> {
    let query = format!("SELECT ({columns})::text FROM {name}.{table} ORDER BY 1");
    session.text(&query).lines().map(String::from).collect()
}

/// The rows are the ledger's, each trigger has fired as often as there, and the indexes are sound.
#[track_caller]
pub fn assert_rows_kept(server: &Server, database: &str) {
    let mut admin = server.connect_as(&format!("dbname={database}"));
    for table in &TABLES {
        assert_same(&rows_of(&mut admin, "live", table), &rows_of(&mut admin, "ledger", table));
    }
    admin.run(
        "SELECT bt_index_check(oid, true) FROM pg_class JOIN pg_index ON indexrelid = oid
          WHERE relnamespace = 'live'::regnamespace AND relkind = 'i' AND indisvalid",
    );
}

/// The same, and the schema is the ledger's.
#[track_caller]
pub fn assert_widened(server: &Server, database: &str) {
    assert_rows_kept(server, database);
    let [live, ledger] = ["live", "ledger"].map(|name| {
        let lines = dump(server, &["--schema-only", "-n", name, database]);
        lines.iter().map(|line| line.replace(name, "@")).collect::<Vec<_>>()
    });
    assert_same(&live, &ledger);
    let mut admin = server.connect_as(&format!("dbname={database}"));
    assert!(!admin.problems().contains("widening"));
    admin.run("TABLE live.debtors");
}
