//! What a widening says before it changes anything.

use pg_test::{Edition, Server, assert_same, both_editions, output};

use super::{call, dump, psql, script};

fn what_it_cannot_do_safely_is_refused_by_name(edition: Edition) {
    let server = Server::start("wal_level = logical");
    let mut owner = server.shop(edition);
    for (sql, words) in [
        (
            "CREATE TABLE c (t integer REFERENCES t) PARTITION BY HASH (t)",
            "public.c.t is part of a partition key",
        ),
        (
            "ALTER TABLE t ADD twice bigint GENERATED ALWAYS AS (id * 2) STORED",
            "twice of public.t is generated from id",
        ),
        (
            "ALTER TABLE t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY",
            "public.t has forced row security",
        ),
        ("CREATE TABLE c () INHERITS (t)", "public.c inherits"),
        ("ALTER TABLE t ADD idmint_place text", "has a column idmint_place already"),
        ("CREATE TABLE c AS SELECT ARRAY['t'::regclass] AS names", "public.c.names holds the OID"),
        ("CREATE TYPE c AS (whole t)", "public.c depends on a table that is replaced"),
        (
            "CREATE INDEX ON t USING brin (id int4_bloom_ops)",
            "int4_bloom_ops, which takes no bigint",
        ),
        ("CREATE VIEW v AS SELECT chr(id) FROM t", "view public.v cannot take a bigint"),
    ] {
        owner.run(&format!("BEGIN; CREATE TABLE t (id serial PRIMARY KEY, n integer); INSERT INTO t (n) VALUES (1); {sql}"));
        let refusal = owner.refused("SELECT idmint_widen('{t}')", "55000");
        assert!(refusal.detail().unwrap().contains(words), "{refusal}");
        owner.run("ROLLBACK");
    }
    owner.run("CREATE TABLE t (id serial PRIMARY KEY, name text); CREATE VIEW v AS TABLE t");
    for (arguments, sqlstate) in [
        ("NULL", "22004"),
        ("'{NULL}'", "22004"),
        ("'{t}', NULL", "22004"),
        ("'{t}', undo => NULL", "22004"),
        ("'{v}'", "42809"),
        ("'{t}', '{id}'", "22023"),
        ("'{t}', '{NULL}'", "22023"),
        ("'{t}', '{t.name}'", "42804"),
        ("'{t}', '{t.missing}'", "42703"),
        ("'{t}', '{missing.id}'", "42P01"),
    ] {
        owner.refused(&format!("SELECT idmint_widen({arguments})"), sqlstate);
    }
    server.connect().run("CREATE ROLE app LOGIN");
    let refusal =
        server.connect_as("dbname=shop user=app").refused("SELECT idmint_widen('{t}')", "55000");
    assert!(refusal.detail().unwrap().contains("public.t belongs to another role, owner"));
}

fn it_says_what_it_will_do_and_shows_its_progress(edition: Edition) {
    let server = Server::start("");
    let mut owner = server.shop(edition);
    owner.run(
        "CREATE TABLE users (id serial PRIMARY KEY); INSERT INTO users SELECT FROM generate_series(1, 1000);
         CREATE TABLE posts (author integer REFERENCES users, user_id integer)",
    );
    let whole = script(&mut owner, "'{users}'");
    let preface = whole.split("\n\\").next().unwrap();
    for words in [
        "--   public.posts.author\n",
        "kB of free disk",
        "prepared statements",
        "posts.user_id looks like a reference",
    ] {
        assert!(preface.contains(words), "{words}:\n{preface}");
    }
    let mut run = |option| {
        let ended = psql(&server, "shop", &whole).args(["-v", option]).output().unwrap();
        let untouched = owner.holds("pg_typeof(min(id)) = 'integer'::regtype FROM users");
        assert_eq!(untouched, !ended.status.success());
        String::from_utf8_lossy(&ended.stderr).into_owned()
    };
    for option in ["batch_size=0", "pause=-1", "lock_timeout=0"] {
        assert!(run(option).contains("invalid batch_size, pause or lock_timeout"));
    }
    let told = run("pause= 1 MS");
    assert!(
        told.contains("users: 1000 rows done, 100% of its pages; about 00:00:00 left"),
        "{told}"
    );
}

fn a_trigger_that_would_fail_is_refused_by_name_and_so_is_a_conversion(edition: Edition) {
    let server = Server::start("");
    let mut owner = server.shop(edition);
    owner.run(
        "CREATE TABLE t (id serial PRIMARY KEY, tags integer[]); CREATE TABLE other (n integer);
         CREATE FUNCTION recalc(integer) RETURNS integer RETURN 1;
         CREATE FUNCTION tagged() RETURNS bigint LANGUAGE sql AS 'SELECT count(*) FROM t WHERE tags @> ARRAY[42]';
         CREATE FUNCTION own() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM recalc(old.id); RETURN old; END';
         CREATE FUNCTION far() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM recalc(id) FROM t; RETURN NULL; END'",
    );
    assert!(script(&mut owner, "'{t}', '{t.tags}'").contains("tagged() may compare public.t.tags"));
    for (trigger, table) in
        [("own AFTER DELETE ON t FOR EACH ROW", "t"), ("far AFTER INSERT ON other", "other")]
    {
        let name = &trigger[..3];
        owner.run(&format!("CREATE TRIGGER {trigger} EXECUTE FUNCTION {name}()"));
        let before = dump(&server, &["shop"]);
        for attempt in [call("'{t}'"), "SELECT idmint_convert('t', 'id', false)".into()] {
            let refusal = owner.refused(&attempt, "55000");
            assert!(
                refusal.detail().unwrap().starts_with(&format!("trigger {name} on table")),
                "{refusal}"
            );
        }
        assert_same(&dump(&server, &["shop"]), &before);
        owner.run(&format!("DROP TRIGGER {name} ON {table}"));
    }
}

#[test]
fn a_table_that_a_subscription_writes_to_is_refused() {
    let (publisher, server) = (Server::start("wal_level = logical"), Server::start(""));
    let table = "CREATE TABLE t (id serial PRIMARY KEY)";
    publisher.connect().run(&format!("{table}; CREATE PUBLICATION p FOR TABLE t"));
    let mut session = server.connect();
    session.run(table);
    session
        .run(&format!("CREATE SUBSCRIPTION s CONNECTION '{}' PUBLICATION p", publisher.conninfo()));
    assert!(session.refused(&call("'{t}'"), "55000").detail().unwrap().contains("subscription"));
}

fn psql_changes_no_definition_in_a_conversion_s_script(edition: Edition) {
    let server = Server::start("");
    let mut owner = server.shop(edition);
    owner.run(
        "CREATE TABLE t (id serial PRIMARY KEY, n integer, list integer[]);
         CREATE VIEW v AS SELECT id, list[1:n], E'é\n' AS sign FROM t",
    );
    let view = "SELECT pg_get_viewdef('v')";
    let (before, whole) = (owner.text(view), owner.text("SELECT idmint_convert('t', 'id')"));
    for (text, encoding) in [(whole.replace('\n', "\r\n"), "UTF8"), (whole.clone(), "LATIN1")] {
        let ended =
            psql(&server, "shop", &text).env("PGCLIENTENCODING", encoding).output().unwrap();
        assert!(String::from_utf8_lossy(&ended.stderr).contains("another encoding or line end"));
        assert!(owner.holds("pg_typeof(min(id)) = 'integer'::regtype FROM t"));
    }
    output(psql(&server, "shop", &whole).args(["-v", "n=5", "-v", "ON_ERROR_STOP=1"]));
    assert_eq!(owner.text(view), before);
    assert!(owner.holds("pg_typeof(min(id)) = 'bigint'::regtype FROM t"));
}

both_editions!(
    what_it_cannot_do_safely_is_refused_by_name,
    it_says_what_it_will_do_and_shows_its_progress,
    a_trigger_that_would_fail_is_refused_by_name_and_so_is_a_conversion,
    psql_changes_no_definition_in_a_conversion_s_script,
);
