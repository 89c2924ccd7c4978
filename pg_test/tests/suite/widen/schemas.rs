//! A widening keeps all that is built on the keys.

use pg_test::{Edition, Server, assert_same, both_editions, major, output};

use super::{psql, psql_as, schema, script, until, widen};
use crate::convert_schema::{TABLES, library};

/// The schema, but for the width of integers.
fn shape(server: &Server) -> Vec<String> {
    let lines = schema(server, &["shop"]).into_iter().filter(|line| !line.starts_with("    AS "));
    lines.map(|line| line.replace("smallint", "bigint").replace("integer", "bigint")).collect()
}

const NARROW: &str = "
    SELECT string_agg(DISTINCT attname, ' ') FROM pg_attribute JOIN pg_class ON oid = attrelid
     WHERE oid >= 16384 AND relkind IN ('r', 'p', 'v', 'm') AND relname !~ '^_?idmint' AND atttypid = ANY ('{int2, int4, int4[]}'::regtype[])";

fn every_kind_of_dependent_object_comes_back_as_it_was(edition: Edition) {
    let strings = pg_test::odd_strings();
    let odd = &*format!("ALTER ROLE owner SET quote_all_identifiers = on; ALTER ROLE owner SET {strings};
               ALTER ROLE owner SET datestyle = SQL; ALTER ROLE owner SET default_transaction_isolation = serializable");
    for settings in ["", odd] {
        let (server, mut owner) = library(edition, settings);
        let arguments = format!("{TABLES}, '{{shelves.book_ids, \" Remarks . THING_ID \"}}'");
        let refusal = owner.refused(&format!("SELECT idmint_widen({arguments})"), "55000");
        assert!(refusal.detail().unwrap().contains("only the primary key puts in its GROUP BY"));
        owner.run(
            r#"CREATE OR REPLACE VIEW "Reports (old)".lent WITH (security_barrier) AS
               SELECT readers.id, name, count(*) AS loans FROM readers JOIN loans ON reader_id = readers.id
                WHERE day > '2026-01-02' AND name !~ '\d' GROUP BY 1, 2;
               CREATE VIEW grouped AS SELECT id, name FROM readers GROUP BY id"#,
        );
        let (before, exact, report) =
            (shape(&server), schema(&server, &["shop"]), owner.text("TABLE busiest"));
        let whole = script(&mut owner, &arguments);
        output(&mut psql(&server, "shop", until(&whole, "echo Swapping")));
        widen(&server, "shop", &format!("{arguments}, true"));
        assert_same(&schema(&server, &["shop"]), &exact);

        widen(&server, "shop", &arguments);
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
}

fn composite_keys_odd_names_and_publications_are_kept(edition: Edition) {
    let server = Server::start("wal_level = logical");
    server.connect().run("CREATE ROLE app");
    let mut owner = server.shop(edition);
    owner.run(include_str!("../shop.sql"));
    owner.run(&format!(
        r#"INSERT INTO customers DEFAULT VALUES; INSERT INTO profiles VALUES (1); INSERT INTO orders VALUES (1);
           INSERT INTO "Billing"."Line ""items""" ("Order", "Who") VALUES (1, 1);
           CREATE TABLE "100% $step$ it's" ("a :b ""c""" serial PRIMARY KEY, {long} integer REFERENCES customers, lower text);
           CREATE INDEX ON "100% $step$ it's" (lower(lower), ({long} + 1)) INCLUDE ("a :b ""c""") WHERE lower <> '{long}' AND {long} > 0;
           CREATE MATERIALIZED VIEW "50%" AS TABLE "100% $step$ it's";
           CREATE TABLE attendance (event integer, year integer, FOREIGN KEY (event, year) REFERENCES events);
           ALTER TABLE tags RENAME id TO label;
           ALTER TABLE orders ADD CONSTRAINT early CHECK (customer < 100) NOT VALID;
           CREATE PUBLICATION p FOR TABLE customers {}"#,
        if major() >= 15 { "(id) WHERE (id > 0)" } else { "" },
        long = "x".repeat(63),
    ));
    let before = shape(&server);
    widen(&server, "shop", &format!(r#"{TABLES}, ARRAY['public.visits."customerId"']"#));
    assert_same(&shape(&server), &before);
    assert_eq!(owner.text(NARROW), "year");
    assert_eq!(owner.text(r#"INSERT INTO orders (customer) VALUES (1) RETURNING "No.""#), "2");
    owner.run(
        "ALTER SEQUENCE customers_id_seq RESTART 3000000000; INSERT INTO customers DEFAULT VALUES",
    );
    owner.refused("INSERT INTO profiles VALUES (3000000001)", "23503");
}

fn a_session_that_has_run_a_trigger_goes_on(edition: Edition) {
    let server = Server::start("");
    let mut owner = server.shop(edition);
    owner.run(
        "CREATE TABLE t (id serial PRIMARY KEY, name text);
         CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN new.id := -new.id; new.name := new.id || ''!''; RETURN new; END';
         CREATE TRIGGER zzz BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION stamp()",
    );
    let insert = "INSERT INTO t DEFAULT VALUES RETURNING name";
    output(&mut psql(&server, "shop", until(&script(&mut owner, "'{t}'"), "echo Swapping")));
    assert_eq!(owner.text(insert), "-1!");
    widen(&server, "shop", "'{t}'");
    assert_eq!((owner.text(insert), owner.ints("SELECT id FROM t")), ("-2!".into(), vec![-1, -2]));
}

#[test]
fn no_code_of_the_owner_s_runs_as_the_superuser() {
    let server = Server::start("");
    server.shop(Edition::Native).run(
        "CREATE FUNCTION honest(anyelement) RETURNS boolean IMMUTABLE LANGUAGE plpgsql AS
             $$ BEGIN IF current_user <> 'owner' THEN RAISE 'it ran as %', current_user; END IF; RETURN true; END $$;
         CREATE TABLE t (id serial PRIMARY KEY CHECK (honest(id)), n integer DEFAULT 1 CHECK (honest(n)));
         CREATE TABLE child (t integer REFERENCES t);
         CREATE INDEX ON t (n) WHERE honest(n);
         CREATE MATERIALIZED VIEW checked AS SELECT honest(id) FROM t;
         INSERT INTO t DEFAULT VALUES; INSERT INTO child VALUES (1)",
    );
    let before = shape(&server);
    let whole = script(&mut server.connect_as("dbname=shop"), "'{t}'");
    output(&mut psql_as(&server, "postgres", "shop", &whole));
    assert_same(&shape(&server), &before);
}

both_editions!(
    every_kind_of_dependent_object_comes_back_as_it_was,
    composite_keys_odd_names_and_publications_are_kept,
    a_session_that_has_run_a_trigger_goes_on,
);
