//! A widening keeps all that is built on the keys, and the application sees no change.

use pg_test::{Edition, Server, assert_same, both_editions, major, output};

use super::{OWNER, call, dump, psql, run_script, script};
use crate::convert_schema::{TABLES, library};

/// The schema, but for the width of integers.
fn shape(server: &Server) -> Vec<String> {
    let lines = dump(server, &["--schema-only", "shop"]);
    let lines = lines.into_iter().filter(|line| !line.starts_with("    AS "));
    lines.map(|line| line.replace("smallint", "bigint").replace("integer", "bigint")).collect()
}

const NARROW: &str = "
    SELECT string_agg(DISTINCT attname, ' ') FROM pg_attribute JOIN pg_class ON oid = attrelid
     WHERE oid >= 16384 AND relkind IN ('r', 'p', 'v', 'm') AND relname !~ '^_?idmint' AND atttypid = ANY ('{int2, int4, int4[]}'::regtype[])
       AND relnamespace <> '_idmint'::regnamespace";

fn every_kind_of_dependent_object_comes_back_as_it_was(edition: Edition) {
    let strings = pg_test::odd_strings();
    let odd = &*format!("ALTER ROLE owner SET quote_all_identifiers = on; ALTER ROLE owner SET {strings};
               ALTER ROLE owner SET datestyle = SQL; ALTER ROLE owner SET default_transaction_isolation = serializable");
    let (server, mut owner) = library(edition, odd);
    let arguments = format!("{TABLES}, '{{shelves.book_ids, \" Remarks . THING_ID \"}}'");
    let (before, exact) = (shape(&server), dump(&server, &["shop"]));
    let report = owner.text("TABLE busiest");
    output(psql(&server, "shop", &script(&mut owner, &arguments)).args(["-v", "swap=off"]));
    run_script(&server, "shop", &format!("{arguments}, true"));
    assert_same(&dump(&server, &["shop"]), &exact);

    run_script(&server, "shop", &arguments);
    assert_same(&shape(&server), &before);
    assert_eq!(owner.text(NARROW), "card height");
    assert_eq!(owner.text("TABLE busiest"), report);
    assert_eq!(owner.int("INSERT INTO books DEFAULT VALUES RETURNING id"), 7);
    assert_eq!(owner.int("INSERT INTO readers DEFAULT VALUES RETURNING id"), 3);
    assert_eq!(script(&mut owner, &arguments), "");
    assert!(owner.was_told("bigint already"));

    let files = "SELECT relfilenode FROM pg_class WHERE relname IN ('readers', 'books', 'loans_2026') ORDER BY 1";
    let before = owner.text(files);
    owner.run(&format!("SELECT idmint_convert_tables({TABLES}, false)"));
    assert_eq!(owner.text(files), before, "a conversion rewrites nothing now");
}

fn composite_keys_odd_names_and_publications_are_kept(edition: Edition) {
    let server = Server::start("wal_level = logical");
    server.connect().run("CREATE ROLE app");
    let mut owner = server.shop(edition);
    owner.run(include_str!("../shop.sql"));
    owner.run(&format!(
        r#"INSERT INTO customers DEFAULT VALUES; INSERT INTO profiles VALUES (1); INSERT INTO orders VALUES (1);
           INSERT INTO "Billing"."Line ""items""" ("Order", "Who") VALUES (1, 1);
           CREATE TABLE "100% $code$ it's \é
" ("a :b ""c""" serial PRIMARY KEY, {long} integer REFERENCES customers, lower varchar, found integer[]);
           CREATE INDEX ON "100% $code$ it's \é
" (lower(lower), ({long} + 1), (found[1:{long}::integer])) WHERE lower <> E'\né';
           CREATE TABLE attendance (event integer, year integer, FOREIGN KEY (event, year) REFERENCES events);
           ALTER TABLE tags RENAME id TO label;
           ALTER TABLE orders ADD CONSTRAINT early CHECK (customer < 100) NOT VALID;
           CREATE PUBLICATION p FOR TABLE customers {}"#,
        if major() >= 15 { "(id) WHERE (id > 0)" } else { "" },
        long = "x".repeat(63),
    ));
    let others = |lines: Vec<String>| {
        lines.into_iter().filter(|line| !line.contains("found[")).collect::<Vec<_>>()
    };
    let before = others(shape(&server));
    let whole = script(&mut owner, &format!(r#"{TABLES}, ARRAY['public.visits."customerId"']"#));
    let mut saved_on_windows = psql(&server, "shop", &whole.replace('\n', "\r\n"));
    output(saved_on_windows.env("PGCLIENTENCODING", "LATIN1").args(["-v", "b=1"]));
    assert_same(&others(shape(&server)), &before);
    assert!(owner.holds(r"count(*) = 1 FROM pg_indexes WHERE strpos(indexdef, E'<> ''\né''') > 0"));
    assert_eq!(owner.text(NARROW), "found year");
    assert_eq!(owner.text(r#"INSERT INTO orders (customer) VALUES (1) RETURNING "No.""#), "2");
    owner.run(
        "ALTER SEQUENCE customers_id_seq RESTART 3000000000; INSERT INTO customers DEFAULT VALUES",
    );
    owner.refused("INSERT INTO profiles VALUES (3000000001)", "23503");
}

fn open_sessions_see_the_same_columns_and_rows_before_and_after_the_swap(edition: Edition) {
    let server = Server::start("");
    server.connect().run("CREATE ROLE app LOGIN");
    let mut owner = server.shop(edition);
    owner.run(
        "CREATE TABLE accounts (id serial PRIMARY KEY, credit integer, status varchar);
         CREATE TABLE audit (id bigint, credit integer, status text); CREATE TABLE letters (account integer REFERENCES accounts);
         INSERT INTO accounts VALUES (1, 2, 'a'), (2, 1, 'closed'); INSERT INTO letters VALUES (1), (2);
         CREATE FUNCTION open_accounts() RETURNS SETOF accounts LANGUAGE sql AS $$SELECT * FROM accounts WHERE status = 'a'$$;
         CREATE POLICY own ON letters USING (account IN (SELECT id FROM open_accounts()));
         ALTER TABLE letters ENABLE ROW LEVEL SECURITY; ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO app;
         CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO audit SELECT new.*; RETURN new; END';
         CREATE TRIGGER note AFTER INSERT ON accounts FOR EACH ROW WHEN (new.status IN ('b', 'c')) EXECUTE FUNCTION note();
         GRANT ALL ON accounts, audit, letters TO app",
    );
    let mut app = server.connect_as("dbname=shop user=app");
    app.run("PREPARE typed AS SELECT id::bigint FROM accounts WHERE id = 1");
    let seen = "BEGIN; INSERT INTO accounts VALUES (7, 8, 'b') RETURNING *; TABLE audit; TABLE letters; EXECUTE typed;
                SELECT to_jsonb(accounts) FROM accounts WHERE id = 7; ROLLBACK";
    let before = app.text(seen);
    owner.run(&call("'{accounts}', swap => false"));
    assert_eq!(app.text(seen), before);
    let readable = "SELECT count(*) FROM pg_class WHERE relname ~ '^idmint_widen' AND relkind = 'r' AND has_table_privilege(oid, 'SELECT')";
    assert_eq!((owner.int(readable), app.int(readable)), (4, 0));
    owner.run(&call("'{accounts}'"));
    assert_eq!(app.text(seen), before);
    assert!(owner.holds("pg_typeof(id) = 'bigint'::regtype FROM accounts LIMIT 1"));
}

#[test]
fn no_code_of_the_owner_s_runs_as_the_superuser() {
    let server = Server::start("");
    server.shop(Edition::Native).run(
        "CREATE FUNCTION honest(anyelement) RETURNS boolean IMMUTABLE LANGUAGE plpgsql AS
             $$ BEGIN IF current_user <> 'owner' THEN RAISE WARNING 'it ran as %', current_user; END IF; RETURN true; END $$;
         CREATE DOMAIN checked AS integer CHECK (honest(VALUE));
         CREATE TABLE t (id serial PRIMARY KEY CHECK (honest(id)), n integer DEFAULT 1 CHECK (honest(n)));
         CREATE TABLE child (t integer REFERENCES t);
         CREATE INDEX ON t (n) WHERE honest(n); CREATE STATISTICS s ON (honest(n)) FROM t;
         CREATE MATERIALIZED VIEW checks AS SELECT honest(id) FROM t; CREATE INDEX ON checks (honest(honest));
         CREATE FUNCTION whole(t, checked[] DEFAULT '{1}') RETURNS integer RETURN 1;
         CREATE FUNCTION fired() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM honest(1); RETURN new; END';
         CREATE TRIGGER fired BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION fired();
         INSERT INTO t DEFAULT VALUES; INSERT INTO child VALUES (1)",
    );
    let (before, mut admin) = (shape(&server), server.connect_as("dbname=shop"));
    admin.run(&call("'{t}'"));
    assert_same(&shape(&server), &before);
    server.connect_as(OWNER).run("SELECT idmint_convert('t', 'id', false)");
    admin.run("CALL idmint_partition_online('t', '1 day')");
    assert!(!admin.was_told("it ran as"));
}

both_editions!(
    every_kind_of_dependent_object_comes_back_as_it_was,
    composite_keys_odd_names_and_publications_are_kept,
    open_sessions_see_the_same_columns_and_rows_before_and_after_the_swap,
);
