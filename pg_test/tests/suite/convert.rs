//! `idmint_convert`, run by an ordinary owner on the schema in `shop.sql`.

use pg_test::{Edition, Server, Session, both_editions, output};

const KEYS: [&str; 6] = [
    "'customers', 'id'",
    "'orders', 'No.'",
    r#"'"Billing"."Line ""items"""', 'id'"#,
    "'events', 'id'",
    "'tags', 'id'",
    "'visits', 'id'",
];

/// What the application does. It returns the lowest of the keys that were generated.
const BUSINESS: &str = r#"
    WITH c AS (INSERT INTO customers (referrer) SELECT max(id) FROM customers RETURNING id),
         p AS (INSERT INTO profiles TABLE c RETURNING customer),
         o AS (INSERT INTO orders TABLE p RETURNING *),
         l AS (INSERT INTO "Billing"."Line ""items""" ("Who", "Order") TABLE o RETURNING id),
         e AS (INSERT INTO events DEFAULT VALUES RETURNING id),
         t AS (INSERT INTO tags DEFAULT VALUES RETURNING id),
         v AS (INSERT INTO visits (tag) TABLE t RETURNING id)
    SELECT least(c.id, o."No.", l.id, e.id, t.id, v.id) FROM c, o, l, e, t, v"#;

const GENERATED: i64 = 1 << 60;

fn shop(edition: Edition) -> (Server, Session, Session) {
    let server = Server::start("");
    server.connect().run("CREATE ROLE app LOGIN");
    let mut owner = server.shop(edition);
    owner.run(include_str!("shop.sql"));
    let mut app = server.connect_as("dbname=shop user=app");
    assert_eq!([app.int(BUSINESS), app.int(BUSINESS)], [1, 2]);
    (server, owner, app)
}

/// The schema and the rows.
fn dump(server: &Server) -> Vec<String> {
    let dump = output(server.command("pg_dump").arg("shop"));
    let is_content = |line: &&str| {
        !line.is_empty() && !line.starts_with(['\\', '-']) && !line.contains("'_idmint.")
    };
    dump.lines().filter(is_content).map(|line| line.trim().to_owned()).collect()
}

fn convert_all(owner: &mut Session) -> Vec<String> {
    KEYS.map(|key| owner.text(&format!("SELECT idmint_convert({key}, dry_run => false)"))).into()
}

fn a_converted_schema_keeps_everything_and_survives_dump_and_restore(edition: Edition) {
    let (server, mut owner, mut app) = shop(edition);
    let files = "SELECT pg_relation_filenode('visits')";
    let (before, visits_file) = (dump(&server), owner.text(files));
    owner.run("SELECT idmint_convert('visits', 'id', dry_run => false)");
    assert_eq!(owner.text(files), visits_file, "a bigint column is not rewritten");
    assert!(owner.notices().iter().any(|notice| notice.contains("epoch, 2010-11-04")));
    convert_all(&mut owner);

    // All that a dump loses is the narrow types and the old ways of counting.
    let after = dump(&server);
    let may_go = [
        " integer",
        " smallint",
        "id bigint",
        "nextval(",
        "IDENTITY (",
        "_seq",
        "CACHE",
        "NO M",
        " BY 1",
        " WITH 1",
    ];
    for line in before.iter().filter(|line| !after.contains(line)) {
        assert!(may_go.iter().any(|word| line.contains(word)), "lost: {line}");
    }
    assert!(app.int(BUSINESS) > GENERATED);

    let converted = dump(&server);
    assert_eq!(convert_all(&mut owner), [""; 6], "a second run does nothing");
    assert_eq!(dump(&server), converted);

    server.dump_and_restore("owner", "shop", "restored");
    assert!(server.connect_as("dbname=restored user=app").int(BUSINESS) > GENERATED);
}

fn the_dry_run_changes_nothing_and_psql_can_run_its_script(edition: Edition) {
    let (server, mut owner, mut app) = shop(edition);
    let (mut scripts, (twin, mut twin_owner, _)) = (Vec::new(), shop(edition));
    for key in KEYS {
        let before = dump(&server);
        let script = owner.text(&format!("BEGIN READ ONLY; SELECT idmint_convert({key}); COMMIT"));
        assert_eq!(dump(&server), before);
        let options = ["-X", "-U", "owner", "-v", "ON_ERROR_STOP=1", "-f", "script.sql", "shop"];
        std::fs::write(server.path("script.sql"), &script).unwrap();
        output(server.command("psql").args(options));
        scripts.push(script);
    }
    assert_eq!(scripts, convert_all(&mut twin_owner));
    assert_eq!(dump(&server), dump(&twin));
    assert!(app.int(BUSINESS) > GENERATED);

    assert_eq!(scripts[0].matches("-- Rewrites ").count(), 4);
    assert!(
        scripts[0].contains("-- Rewrites public.profiles, 24 kB with its indexes"),
        "{}",
        scripts[0]
    );
    assert!(scripts[0].contains("ACCESS EXCLUSIVE") && !scripts[5].contains("Rewrites"));
    assert!(scripts[0].contains(r#"-- public.visits."customerId" looks like a reference"#));

    let way_back = scripts.iter().flat_map(|script| script.lines());
    way_back.filter_map(|line| line.strip_prefix("--   ")).for_each(|line| owner.run(line));
    assert_eq!(app.int(BUSINESS), 3);
}

fn all_that_stands_in_the_way_is_listed_before_any_change(edition: Edition) {
    let (server, mut owner, _) = shop(edition);
    owner.run(
        "CREATE FUNCTION narrow(integer) RETURNS boolean IMMUTABLE RETURN true;
         CREATE VIEW v AS SELECT id FROM customers;
         CREATE MATERIALIZED VIEW m AS SELECT narrow(id) FROM v;
         CREATE FUNCTION rows() RETURNS SETOF v LANGUAGE sql AS 'TABLE v';
         CREATE POLICY p ON profiles USING (narrow(customer));
         CREATE TRIGGER t BEFORE UPDATE ON customers
             FOR EACH ROW WHEN (narrow(new.referrer)) EXECUTE FUNCTION suppress_redundant_updates_trigger();
         CREATE INDEX i ON customers ((date '2000-01-01' + id));
         CREATE DOMAIN low AS bigint CHECK (VALUE < 1e12);
         CREATE TABLE wide (a low REFERENCES customers, b bigint REFERENCES customers,
                            scaled bigint GENERATED ALWAYS AS (b * 1000) STORED,
                            fine text GENERATED ALWAYS AS (a::text || b::text) STORED);
         ALTER TABLE profiles ADD twice bigint GENERATED ALWAYS AS (customer * 2) STORED;
         CREATE FUNCTION f() RETURNS bigint RETURN (SELECT max(id) FROM customers);
         CREATE TABLE sharded (customer integer REFERENCES customers) PARTITION BY HASH (customer);
         CREATE TABLE ranged (customer bigint REFERENCES customers) PARTITION BY RANGE (customer);
         CREATE TABLE ranged_low PARTITION OF ranged FOR VALUES FROM (0) TO (1000);
         CREATE DOMAIN key AS integer; CREATE TABLE keyed (customer key REFERENCES customers);
         CREATE TABLE archive (old customers);
         ALTER TABLE customers ADD CONSTRAINT small CHECK (id < 1000000)",
    );
    server
        .connect_as("dbname=shop")
        .run("CREATE TABLE theirs (customer integer REFERENCES customers)");
    let before = dump(&server);
    let error = owner.refused("SELECT idmint_convert('customers', 'id', false)", "55000");
    let listed = error.detail().unwrap();
    let obstacles = [
        "materialized view public.m cannot take a bigint: function public.narrow(bigint)",
        "function public.rows() depends",
        "policy p on table public.profiles cannot",
        "trigger t on table public.customers cannot",
        "index public.i cannot",
        "domain public.low ",
        "column scaled ",
        "column twice ",
        "function public.f() ",
        "public.sharded.customer is part of a partition key",
        "public.ranged has no partition",
        "public.keyed.customer is of type public.key",
        "public.archive.old stores rows",
        "constraint small ",
        "public.theirs belongs to another role",
    ];
    assert!(obstacles.iter().all(|obstacle| listed.contains(obstacle)), "{listed}");
    assert_eq!((listed.lines().count(), dump(&server)), (obstacles.len(), before), "{listed}");
}

fn a_refusal_or_a_failure_half_way_changes_nothing(edition: Edition) {
    let (server, mut owner, _) = shop(edition);
    owner.run("INSERT INTO visits (id) VALUES (snowflake_min(now() + '1 year'))");
    let before = dump(&server);
    for (arguments, sqlstate) in [
        ("'visits', 'id', false", "55000"),
        ("'customers', 'id', false, make_id_layout(epoch => '2400-01-01Z')", "22008"),
        ("'customers', 'referrer', false", "42809"),
        ("'events_2026', 'id', false", "42809"),
        ("'names', 'name', false", "42809"),
        ("'customers', 'nothing', false", "42703"),
        ("'customers', NULL, false", "22004"),
    ] {
        owner.refused(&format!("SELECT idmint_convert({arguments})"), sqlstate);
    }
    let mut reader = server.connect_as("dbname=shop");
    reader.run("BEGIN; TABLE orders");
    owner
        .refused("SET lock_timeout = 50; SELECT idmint_convert('customers', 'id', false)", "55P03");
    assert_eq!(dump(&server), before);
}

fn a_column_is_found_as_it_is_stored_or_as_sql_would_read_it(edition: Edition) {
    let server = Server::start("");
    let mut session = server.shop(edition);
    session.run(r#"CREATE TABLE t (id serial, "Id" serial, "a ""b""" serial)"#);
    for (typed, found) in [
        ("id", "id"),
        (" ID ", "id"),
        ("Id", r#""Id""#),
        ("Id\n", r#""Id""#),
        (r#" "Id" "#, r#""Id""#),
        (r#""a ""b""""#, r#""a ""b""""#),
    ] {
        let script = session.text(&format!("SELECT idmint_convert('t', '{typed}')"));
        assert!(script.contains(&format!("COLUMN {found} TYPE bigint")), "{typed}: {script}");
    }
    session.refused(r#"SELECT idmint_convert('t', '"ID"')"#, "42703");
    session.run("SELECT idmint_convert('t', 'ID', dry_run => false)");
    assert_eq!(session.text("SELECT idmint_default_layout('t', ' ID')"), "twitter");
}

fn a_line_break_in_a_name_stays_inside_its_comment(edition: Edition) {
    let server = Server::start("");
    let mut session = server.shop(edition);
    session.run("CREATE TABLE \"a\nSELECT 1/0;\" (id serial)");
    let script = session.text("SELECT idmint_convert('\"a\nSELECT 1/0;\"', 'id')");
    session.run(&script);
    assert!(session.int("INSERT INTO \"a\nSELECT 1/0;\" DEFAULT VALUES RETURNING id") > GENERATED);
}

both_editions!(
    a_converted_schema_keeps_everything_and_survives_dump_and_restore,
    the_dry_run_changes_nothing_and_psql_can_run_its_script,
    all_that_stands_in_the_way_is_listed_before_any_change,
    a_refusal_or_a_failure_half_way_changes_nothing,
    a_column_is_found_as_it_is_stored_or_as_sql_would_read_it,
    a_line_break_in_a_name_stays_inside_its_comment,
);

fn none_of_idmint_s_functions_is_taken_for_the_user_s(edition: Edition) {
    let server = Server::start("");
    let mut owner = server.shop(edition);
    assert_eq!(
        owner
            .text("SELECT routine::regprocedure FROM _idmint.users_routines() WHERE words <> '{}'"),
        ""
    );
    owner.run("CREATE TABLE node (id serial); CREATE TABLE layout (id serial); SELECT idmint_convert_tables('{node, layout}')");
    assert!(!owner.was_told("Function "));
}

both_editions!(none_of_idmint_s_functions_is_taken_for_the_user_s);
