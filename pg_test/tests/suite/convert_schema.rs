//! `idmint_convert_tables` on a whole schema, the one in `library.sql`.

use std::thread;

use pg_test::{Server, Session, eventually, output};

const TABLES: &str = "array(SELECT oid FROM pg_class WHERE relkind IN ('r', 'p') AND relnamespace = 'public'::regnamespace)";

fn library(settings: &str) -> (Server, Session) {
    let server = Server::start("");
    server.connect().run("CREATE ROLE clerk LOGIN; CREATE ROLE guest");
    let mut owner = server.database_of("owner", "shop");
    server.connect().run("GRANT clerk, guest TO owner");
    owner.run(include_str!("library.sql"));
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

#[test]
fn all_that_depends_on_the_keys_comes_back_as_it_was() {
    for settings in [
        "",
        "SET quote_all_identifiers = on; SET standard_conforming_strings = off; SET datestyle = SQL",
    ] {
        let (server, mut owner) = library(settings);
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
        assert_eq!(owner.text(r#"TABLE "Reports (old)".seen"#), "1", "its owner sees one row");
        let lend = "WITH r AS (INSERT INTO readers DEFAULT VALUES RETURNING id), b AS (INSERT INTO books DEFAULT VALUES RETURNING id)
                    INSERT INTO loans (reader_id, book_id) SELECT * FROM r, b RETURNING least(id, reader_id, book_id)";
        assert!(owner.int(lend) > 1 << 60);
        owner.run("SELECT setval(pg_get_serial_sequence('readers', 'id'), max(id)) FROM readers");
        assert_eq!(owner.text(&convert(false)), "");
    }
}

#[test]
fn what_it_cannot_mend_is_named_in_the_script_and_in_warnings() {
    let (_server, mut owner) = library("");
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

#[test]
fn the_way_back_keeps_an_identity_s_options() {
    let (_server, mut owner) = library("");
    let script = owner.text("SELECT idmint_convert('books', 'id'::text, false)");
    script.lines().filter_map(|line| line.strip_prefix("--   ")).for_each(|line| owner.run(line));
    assert_eq!(
        owner.ints("INSERT INTO books SELECT FROM generate_series(1, 2) RETURNING id"),
        [7, 9]
    );
}

#[test]
fn no_code_of_the_owner_s_runs_as_the_superuser() {
    let (server, mut owner) = library("");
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

#[test]
fn it_deadlocks_with_no_transaction_whatever_that_locks_first() {
    let [loan, reader] =
        ["INSERT INTO loans (reader_id) VALUES (1)", "INSERT INTO readers DEFAULT VALUES"];
    for [first, second] in [[loan, reader], [reader, loan], ["TABLE busiest", reader]] {
        let (server, mut owner) = library("");
        let mut other = server.connect_as("dbname=shop");
        other.run(&format!("BEGIN; {first}"));
        thread::scope(|scope| {
            scope.spawn(|| owner.run(&convert(false)));
            eventually("it waits", || {
                server.connect().holds("count(*) > 0 FROM pg_locks WHERE NOT granted")
            });
            other.run(&format!("{second}; COMMIT"));
        });
    }
}
