//! `idmint_convert_tables` on a whole schema, the one in `library.sql`.

use std::thread;

use pg_test::{Edition, Server, Session, both_editions, eventually, output};

pub const TABLES: &str = "array(SELECT oid FROM pg_class WHERE relkind IN ('r', 'p') AND relnamespace = 'public'::regnamespace)";

pub fn library(edition: Edition, settings: &str) -> (Server, Session) {
    let server = Server::start("");
    server.connect().run("CREATE ROLE clerk LOGIN; CREATE ROLE guest");
    let mut owner = server.shop(edition);
    server.connect().run("GRANT clerk, guest TO owner");
    owner.run(include_str!("library.sql"));
    if edition == Edition::Portable {
        // It cannot act as another owner, and says so.
        let refusal = owner.refused(&convert(true), "55000");
        assert!(refusal.detail().unwrap().contains("seen belongs to another role, guest"));
        owner.run(
            r#"DROP POLICY first ON readers; ALTER MATERIALIZED VIEW "Reports (old)".seen OWNER TO owner;
               ALTER MATERIALIZED VIEW "Reports (old)".empty OWNER TO owner"#,
        );
    }
    owner.run(settings);
    (server, owner)
}

fn convert(dry_run: bool) -> String {
    format!("SELECT idmint_convert_tables({TABLES}, {dry_run})")
}

/// The schema, but for the width of integers and the ways in which keys are counted.
fn dump(server: &Server) -> String {
    let dump = output(server.command("pg_dump").args(["--schema-only", "shop"]));
    let counts = |word: &&str| word.starts_with("nextval(") || word.contains("snowflake_generate(");
    let lines = dump.lines().filter(|line| !line.starts_with(['\\', '-']) && !line.is_empty());
    let lines = lines.map(|line| match line.split([' ', ';']).find(counts) {
        Some(default) => line.replace(&format!(" DEFAULT {default}"), ""),
        None => line.into(),
    });
    let text = lines.collect::<Vec<_>>().join("\n");
    let is_about_keys = |part: &str| part.contains("SEQUENCE") || part.ends_with(" SET");
    let mut statements: Vec<_> = text.split(";\n").filter(|part| !is_about_keys(part)).collect();
    statements.sort_unstable();
    statements.join("\n").replace("smallint", "bigint").replace("integer", "bigint")
}

fn all_that_depends_on_the_keys_comes_back_as_it_was(edition: Edition) {
    for settings in [
        "",
        &format!(
            "SET quote_all_identifiers = on; SET {}; SET datestyle = SQL",
            pg_test::odd_strings()
        ),
    ] {
        let (server, mut owner) = library(edition, settings);
        let (before, report) = (dump(&server), owner.text("TABLE busiest"));
        let mut admin = server.connect_as("dbname=shop");
        admin.run(
            "CREATE FUNCTION tell() RETURNS event_trigger LANGUAGE plpgsql AS
                 'BEGIN RAISE NOTICE ''rewrite %'', pg_event_trigger_table_rewrite_oid(); END';
             CREATE EVENT TRIGGER tell ON table_rewrite EXECUTE FUNCTION tell()",
        );
        owner.run(&convert(false));
        admin.run("DROP FUNCTION tell() CASCADE");
        let mut rewrites = owner.notices();
        rewrites.retain(|notice| notice.starts_with("NOTICE: rewrite"));
        let count = rewrites.len();
        rewrites.sort();
        rewrites.dedup();
        assert_eq!([count, rewrites.len()], [5, 5]);

        let after = dump(&server);
        assert_eq!(before.lines().zip(after.lines()).find(|(a, b)| a != b), None);
        assert_eq!((before.len(), report), (after.len(), owner.text("TABLE busiest")));
        let seen = if edition == Edition::Native { "1" } else { "1\n2" };
        assert_eq!(owner.text(r#"TABLE "Reports (old)".seen"#), seen, "what its owner sees");
        let lend = "WITH r AS (INSERT INTO readers DEFAULT VALUES RETURNING id), b AS (INSERT INTO books DEFAULT VALUES RETURNING id)
                    INSERT INTO loans (reader_id, book_id) SELECT * FROM r, b RETURNING least(id, reader_id, book_id)";
        assert!(owner.int(lend) > 1 << 60);
        owner.run("SELECT setval(pg_get_serial_sequence('readers', 'id'), max(id)) FROM readers");
        assert_eq!(owner.text(&convert(false)), "");
    }
}

fn what_it_cannot_mend_is_named_in_the_script_and_in_warnings(edition: Edition) {
    let (_server, mut owner) = library(edition, "");
    let script = owner.text(&convert(true));
    let warnings = owner.notices().join("\n");
    for named in [
        "public.loans_of(integer)",
        "public.is_overdue(integer)",
        "public.any_overdue()",
        "public.remember()",
        "public.shelves.book_ids looks like an array",
        "public.remarks.thing_id looks like a reference to any",
        "public.readers_id_seq",
        "AutoField",
        "JSON",
    ] {
        assert!(script.contains(named) && warnings.contains(named), "{named}:\n{script}");
    }
    for unnamed in ["twice(integer)", "count_books()", "loans.book_id looks", "shelves.height"] {
        assert!(!script.contains(unnamed), "{unnamed}:\n{script}");
    }
}

fn the_way_back_keeps_an_identity_s_options(edition: Edition) {
    let (_server, mut owner) = library(edition, "");
    let script = owner.text("SELECT idmint_convert('books', 'id'::text, false)");
    script.lines().filter_map(|line| line.strip_prefix("--   ")).for_each(|line| owner.run(line));
    assert_eq!(
        owner.ints("INSERT INTO books SELECT FROM generate_series(1, 2) RETURNING id"),
        [7, 9]
    );
}

#[test]
fn no_code_of_the_owner_s_runs_as_the_superuser() {
    let (server, mut owner) = library(Edition::Native, "");
    owner.run(
        "CREATE FUNCTION honest(bigint) RETURNS boolean IMMUTABLE LANGUAGE plpgsql AS
             $$ BEGIN IF current_user <> 'owner' THEN RAISE 'it ran as %', current_user; END IF; RETURN true; END $$;
         ALTER TABLE readers ADD CHECK (honest(id)), FORCE ROW LEVEL SECURITY;
         CREATE INDEX ON books (id) WHERE honest(1);
         CREATE MATERIALIZED VIEW checked AS SELECT honest(id) FROM books;
         CREATE FUNCTION own_layout() RETURNS id_layout IMMUTABLE RETURN CASE WHEN honest(1) THEN 'js53'::id_layout END;
         CREATE FUNCTION layout() RETURNS id_layout LANGUAGE plpgsql AS 'BEGIN RETURN public.own_layout(); END';
         CREATE TABLE days (id bigint DEFAULT snowflake_nextval(layout()) CHECK (honest(id))) PARTITION BY RANGE (id)",
    );
    let mut admin = server.connect_as("dbname=shop");
    admin.run(&convert(true));
    admin.run(&convert(false));
    assert_eq!(admin.int("SELECT count(*) FROM idmint_create_partitions('days', '2026-01-01Z', '2026-01-03Z', '1 day')"), 2);
}

fn it_deadlocks_with_no_transaction_whatever_that_locks_first(edition: Edition) {
    let [loan, reader] =
        ["INSERT INTO loans (reader_id) VALUES (1)", "INSERT INTO readers DEFAULT VALUES"];
    let orders = [[loan, reader], [reader, loan], ["TABLE busiest", reader]];
    for ([first, second], by_script) in
        orders.into_iter().flat_map(|order| [(order, false), (order, true)])
    {
        let (server, mut owner) = library(edition, "");
        let conversion = if by_script { owner.text(&convert(true)) } else { convert(false) };
        let mut other = server.connect_as("dbname=shop");
        other.run(&format!("BEGIN; {first}"));
        thread::scope(|scope| {
            scope.spawn(|| owner.run(&conversion));
            eventually("it waits", || {
                server.connect().holds("count(*) > 0 FROM pg_locks WHERE NOT granted")
            });
            other.run(&format!("{second}; COMMIT"));
        });
    }
}

fn what_is_no_obstacle_is_not_refused(edition: Edition) {
    let (_server, mut owner) = library(edition, "");
    owner.run(
        "CREATE FUNCTION label(books) RETURNS text LANGUAGE sql AS 'SELECT $1.title';
         CREATE VIEW labelled AS SELECT id, label(books.*) FROM books;
         CREATE FUNCTION inner_part(text) RETURNS text IMMUTABLE LANGUAGE sql AS 'SELECT lower($1)';
         CREATE FUNCTION outer_part(text) RETURNS text IMMUTABLE LANGUAGE sql AS 'SELECT inner_part($1)';
         UPDATE books SET title = NULL",
    );
    // From 17 on, the server itself builds no such index.
    if pg_test::major() < 17 {
        owner.run("CREATE INDEX ON books (outer_part(title))");
    }
    owner.run(&convert(false));
    assert_eq!(owner.int("SELECT count(*) FROM labelled"), 3);
}

fn the_report_on_200_keys_is_short_and_misses_nothing(edition: Edition) {
    let server = Server::start("wal_level = logical\nmax_locks_per_transaction = 256");
    let mut owner = server.shop(edition);
    owner.run(
        "CREATE TABLE users (id serial PRIMARY KEY); INSERT INTO users VALUES (5), (-7); CREATE PUBLICATION p FOR TABLE users;
         CREATE TABLE notes (creator_id integer, updater_id integer)",
    );
    (1..200).for_each(|n| {
        owner.run(&format!(
            "CREATE TABLE t{n} (id serial PRIMARY KEY, owner integer REFERENCES users)"
        ))
    });
    let script = owner.text(&convert(true));
    let warnings = owner.notices();
    assert!(warnings.len() < 10, "{warnings:#?}");
    for words in [
        "subscriber first",
        "Negative values",
        "notes.creator_id",
        "notes.updater_id",
        "and 192 more",
    ] {
        assert!(warnings.iter().any(|warning| warning.contains(words)), "{words}: {warnings:#?}");
    }
    // The server would check a foreign key again after each of its two tables.
    let last_rewrite = script.rfind(" TYPE bigint").unwrap();
    assert_eq!(script[last_rewrite..].matches("FOREIGN KEY").count(), 199);
}

fn a_session_that_has_run_a_trigger_goes_on_after_the_conversion(edition: Edition) {
    let (server, mut owner) = library(edition, "");
    owner.run(
        "CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN new.name := new.id || ''!''; RETURN new; END';
         CREATE TRIGGER stamp BEFORE INSERT ON readers FOR EACH ROW EXECUTE FUNCTION stamp();
         CREATE FUNCTION newest() RETURNS text LANGUAGE plpgsql AS
             'DECLARE found record; BEGIN SELECT * INTO found FROM readers ORDER BY id DESC; RETURN found.id || ''!''; END'",
    );
    let mut pooled = server.connect_as("dbname=shop user=owner");
    let mut work = || {
        assert_eq!(
            pooled.text("INSERT INTO readers DEFAULT VALUES RETURNING name"),
            pooled.text("SELECT newest()")
        )
    };
    work();
    owner.run(&convert(false));
    work();
}

fn a_script_keeps_the_timeout_and_refuses_a_schema_that_has_changed(edition: Edition) {
    let (server, mut owner) = library(edition, "SET lock_timeout = 20");
    let script = owner.text(&convert(true));
    let mut runner = server.connect_as("dbname=shop user=owner");
    owner.run("BEGIN; TABLE readers");
    runner.refused(&format!("SET lock_timeout = 0; {script}"), "55P03");
    owner.run("COMMENT ON VIEW busiest IS 'newer than the script'; COMMIT");
    runner.refused(&format!("ROLLBACK; {script}"), "55000");
}

both_editions!(
    all_that_depends_on_the_keys_comes_back_as_it_was,
    what_it_cannot_mend_is_named_in_the_script_and_in_warnings,
    the_way_back_keeps_an_identity_s_options,
    it_deadlocks_with_no_transaction_whatever_that_locks_first,
    what_is_no_obstacle_is_not_refused,
    the_report_on_200_keys_is_short_and_misses_nothing,
    a_session_that_has_run_a_trigger_goes_on_after_the_conversion,
    a_script_keeps_the_timeout_and_refuses_a_schema_that_has_changed,
);
