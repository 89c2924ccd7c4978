//! What a widening says before it changes anything.

use pg_test::{Edition, Server, both_editions};

use super::{psql, script};

fn what_it_cannot_do_safely_is_refused_by_name(edition: Edition) {
    let server = Server::start("wal_level = logical");
    let mut owner = server.shop(edition);
    for (sql, words) in [
        (
            "CREATE TABLE c (t integer REFERENCES t) PARTITION BY HASH (t)",
            "public.c.t is part of a partition key",
        ),
        ("ALTER TABLE t ADD UNIQUE (id, n) DEFERRABLE", "t_id_n_key is that of a deferrable key"),
        ("ALTER TABLE t ADD EXCLUDE (id WITH =)", "t_id_excl is that of an exclusion constraint"),
        (
            "ALTER TABLE t ADD twice bigint GENERATED ALWAYS AS (id * 2) STORED",
            "twice of public.t is generated from id",
        ),
        ("CREATE RULE r AS ON UPDATE TO t DO ALSO NOTIFY r", "rule r on public.t would rewrite"),
        (
            "ALTER TABLE t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY",
            "public.t has forced row security",
        ),
        (
            "ALTER TABLE t ADD CONSTRAINT big CHECK (n > 5) NOT VALID",
            "break its NOT VALID constraint big",
        ),
        ("CREATE TABLE c () INHERITS (t)", "public.c inherits"),
        (
            "CREATE TABLE c (t integer REFERENCES t); CREATE PUBLICATION p FOR TABLE c",
            "public.c is published with no replica identity",
        ),
        (
            "CREATE TABLE c (t integer REFERENCES t); ALTER TABLE c REPLICA IDENTITY FULL; CREATE PUBLICATION p FOR TABLE c",
            "subscribers would stop finding its rows",
        ),
        ("ALTER TABLE t ADD idmint_wide_id text", "has a column idmint_wide_id already"),
        (
            "CREATE INDEX ON t USING brin (id int4_bloom_ops)",
            "int4_bloom_ops, which takes no bigint",
        ),
        ("CREATE VIEW v AS SELECT chr(id) FROM t", "view public.v cannot take a bigint"),
        (
            r#"CREATE TRIGGER "~~" BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()"#,
            "sorts after",
        ),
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
        "COPY with no column list",
        "posts.user_id looks like a reference",
    ] {
        assert!(preface.contains(words), "{words}:\n{preface}");
    }
    let mut run = |option| {
        let ended = psql(&server, "shop", &whole).args(["-v", option]).output().unwrap();
        let untouched = owner.holds("relnatts = 1 FROM pg_class WHERE relname = 'users'");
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

both_editions!(
    what_it_cannot_do_safely_is_refused_by_name,
    it_says_what_it_will_do_and_shows_its_progress
);
