//! ULID, TypeID, and the IDs that are kept as text.

use pg_test::Server;

#[test]
fn a_uuid_column_becomes_a_ulid_with_no_rewrite() {
    let server = Server::start("");
    let mut session = server.connect();
    session.run(
        "CREATE TABLE t (id uuid PRIMARY KEY);
         INSERT INTO t VALUES (ulid_decode('01HADMK0000000000000000001')), (ulid_decode('01HADMJZZZZZZZZZZZZZZZZZZZ'));
         SET enable_seqscan = off",
    );
    let of_the_day = "SELECT id::ulid FROM t WHERE ulid_between(id::ulid, '2023-09-16Z')";
    assert!(session.text(&format!("EXPLAIN {of_the_day}")).contains("Index Cond"));
    assert_eq!(session.text(of_the_day), "01HADMK0000000000000000001");

    let file = session.text("SELECT pg_relation_filenode('t')");
    session.run("ALTER TABLE t ALTER id TYPE ulid");
    assert_eq!(session.text("SELECT pg_relation_filenode('t')"), file);
    assert_eq!(session.text("TABLE t ORDER BY id DESC LIMIT 1"), "01HADMK0000000000000000001");
    assert!(session.holds("count(*) = 1 FROM t WHERE id = ' 01hadmk0000000000000000001 '"));
    assert!(
        session
            .holds("uuid_version(ulid_generate()::uuid) = 7 AND ulid_generate() < ulid_generate()")
    );
}

#[test]
fn a_ulid_is_found_by_its_spelling_as_a_uuid() {
    let server = Server::start("enable_seqscan = off");
    let mut session = server.connect();
    session.run(
        "CREATE TABLE t (id ulid PRIMARY KEY); INSERT INTO t VALUES ('01HADMK0000000000000000001')",
    );
    for typed in
        ["'018a9b49-8000-0000-0000-000000000001'", "' 018A9B49-8000-0000-0000-000000000001 '::text"]
    {
        let query = format!("SELECT id FROM t WHERE id = {typed}");
        assert_eq!(session.text(&query), "01HADMK0000000000000000001");
        assert!(session.text(&format!("EXPLAIN {query}")).contains("Index Cond"));
    }
    session.refused("SELECT '018a9b49-8000-0000-0000-00000000000g'::ulid", "22P02");
}

#[test]
fn a_masked_uuid_is_the_published_one_and_is_found_by_the_index() {
    let server = Server::start("enable_seqscan = off\nplan_cache_mode = force_generic_plan");
    let mut session = server.connect();
    let key = r"'\x000102030405060708090a0b0c0d0e0f'";
    session.run(&format!(
        "CREATE TABLE t (id uuid PRIMARY KEY); PREPARE find AS SELECT id FROM t WHERE id = uuidv7_unmask($1, {key})"
    ));
    for (id, masked) in [
        ("01a2b320-49bc-7000-9ce9-eeccbaa15e9f", "e9d5d88f-fdf9-4000-9ce9-eeccbaa15e9f"),
        ("00000000-0000-7000-8000-000000000000", "d2d1776f-12b1-4000-8000-000000000000"),
    ] {
        assert_eq!(
            session
                .text(&format!("INSERT INTO t VALUES ('{id}') RETURNING uuidv7_mask(id, {key})")),
            masked
        );
        assert_eq!(session.text(&format!("EXECUTE find ('{masked}')")), id);
        assert!(session.text(&format!("EXPLAIN EXECUTE find ('{masked}')")).contains("Index Cond"));
        assert!(session.holds(&format!("uuidv7_unmask('{id}', {key}) IS NULL")));
        session.refused(&format!("SELECT uuidv7_mask('{masked}', {key})"), "22023");
        session.refused(&format!("SELECT uuidv7_mask('{id}', 'short')"), "22023");
        session.refused(&format!("SELECT uuidv7_unmask('{id}', 'short')"), "22023");
    }
}

#[test]
fn released_calls_resolve_as_before() {
    let server = Server::start("");
    let mut session = server.connect();
    for (function, argument, result) in [
        ("ulid_timestamp", "01HADMK0000000000000000001", "2023-09-16 00:00:00+00"),
        ("ulid_decode", "00000000000000000000000011", "00000000-0000-0000-0000-000000000021"),
        ("ulid_encode", "00000000-0000-0000-0000-000000000021", "00000000000000000000000011"),
        ("typeid_prefix", "user_00000000000000000000000011", "user"),
        (
            "typeid_decode",
            "user_00000000000000000000000011",
            "00000000-0000-0000-0000-000000000021",
        ),
    ] {
        let takes = if function == "ulid_encode" { "uuid" } else { "text" };
        session.run(&format!("DEALLOCATE ALL; PREPARE q AS SELECT {function}($1)"));
        assert_eq!(session.text("SELECT parameter_types[1] FROM pg_prepared_statements"), takes);
        assert_eq!(session.text(&format!("EXECUTE q ('{argument}')")), result);
        for cast in ["", takes, &takes.replace("text", "varchar")] {
            assert_eq!(session.text(&format!("SELECT {function}({cast} '{argument}')")), result);
        }
    }
}

#[test]
fn time_queries_use_a_typeid_key_only_where_its_prefix_is_certain() {
    let server = Server::start("plan_cache_mode = force_generic_plan");
    let mut session = server.connect();
    session.run(
        "CREATE DOMAIN user_id AS typeid CONSTRAINT prefix CHECK (typeid_prefix(VALUE) = 'user');
         CREATE TABLE users (id user_id PRIMARY KEY); CREATE TABLE mixed (id typeid PRIMARY KEY);
         INSERT INTO mixed SELECT typeid_encode(prefix, uuidv7_at(to_timestamp(n)))
           FROM generate_series(1, 5000) AS n, unnest('{use, user, user_a}'::text[]) AS prefix;
         INSERT INTO users SELECT id FROM mixed WHERE typeid_prefix(id) = 'user'; ANALYZE",
    );
    let recent = "typeid_timestamp(id) > to_timestamp(4990)";
    for (source, by_key, count) in [
        ("users WHERE", true, 10),
        ("mixed WHERE typeid_prefix(id) = 'user' AND", true, 10),
        ("mixed WHERE typeid_prefix(id) = 'No such' AND", true, 0),
        ("mixed WHERE", false, 30),
    ] {
        let query = format!("SELECT count(*) FROM {source} {recent}");
        assert_eq!(
            session.text(&format!("EXPLAIN {query}")).contains("Index Cond"),
            by_key,
            "{query}"
        );
        assert_eq!(session.int(&query), count, "{query}");
    }
    let count = "EXECUTE q";
    assert_eq!(
        session.int(&format!("PREPARE q AS SELECT count(*) FROM users WHERE {recent}; {count}")),
        10
    );
    session.run("ALTER DOMAIN user_id DROP CONSTRAINT prefix; INSERT INTO users VALUES (typeid_generate('admin'))");
    assert_eq!(session.int(count), 11);
    session.run("ALTER DOMAIN user_id ADD CHECK (typeid_prefix(VALUE) = 'user') NOT VALID");
    assert_eq!(session.int(count), 11);
}

#[test]
fn random_ids_favour_no_character_in_any_encoding() {
    let server = Server::start("");
    server.connect().run("CREATE DATABASE latin ENCODING LATIN1 TEMPLATE template0");
    let mut latin = server.connect_as("dbname=latin");
    latin.run("CREATE EXTENSION idmint");
    assert!(latin.holds("id ~ '^[äöü]{50}$' FROM nanoid_generate(50, 'äöü') AS id"));
    // With remainders, some of 100 characters would come half as often again as the rest.
    let hundred = "(SELECT string_agg(chr(n), '') FROM generate_series(1000, 1099) AS n)";
    for (call, characters) in [
        ("nanoid_generate(1000)".into(), 64),
        (format!("nanoid_generate(1000, {hundred})"), 100),
        ("(SELECT string_agg(substr(cuid2_generate(26), 2), '') FROM generate_series(n, n + 39))".into(), 36),
    ] {
        let spread = server.connect().text(&format!(
            "SELECT count(*), max(count) < 1.25 * min(count) FROM (
                 SELECT count(*) FROM (SELECT string_to_table({call}, NULL) FROM generate_series(1, 400) AS n) AS drawn (c)
                  GROUP BY c) AS counts"
        ));
        assert_eq!(spread, format!("{characters}|t"), "{call}");
    }
}

#[test]
fn bad_arguments_get_proper_errors_and_typed_forms_are_read() {
    let server = Server::start("");
    let mut session = server.connect();
    for call in [
        "nanoid_generate(0)",
        "nanoid_generate(2000000000)",
        "nanoid_generate(5, 'a')",
        "nanoid_generate(5, 'aba')",
        "nanoid_generate(5, repeat('ab', 1000000))",
        "cuid2_generate(33)",
        "uuid_encode(uuidv4(), 'base59')",
        "sqids_encode('{1, NULL}')",
        "sqids_encode(array_fill(1, '{100000}'))",
        "sqids_encode(array_fill(9000000000000000000, '{200}'))",
        "sqids_encode('{1}', 'ab')",
        "sqids_encode('{1}', 'äöü')",
        "sqids_encode('{1}', min_length => 256)",
    ] {
        session.refused(&format!("SELECT {call}"), "22023");
    }
    for call in [
        "typeid_generate('User')",
        "sqids_decode('86Rf07!')",
        "uuid_decode(repeat('z', 22), 'base57')",
        "xid_decode(repeat('1', 20))",
    ] {
        session.refused(&format!("SELECT {call}"), "22P02");
    }
    assert!(session.holds(
        "tsid_decode(' o123456789abc ') = tsid_decode('0I23456789ABC')
         AND xid_decode(' 9M4E2MR0UI3E8A215N4G') = xid_decode('9m4e2mr0ui3e8a215n4g')
         AND uuid_decode(E'1111111111111111111112\\n', ' Base58 ') = '00000000-0000-0000-0000-000000000001'
         AND sqids_decode(' 86Rf07 ') = '{1,2,3}' AND sqids_decode('') = '{}' AND sqids_encode('{}') = ''
         AND num_nulls(nanoid_generate(NULL), sqids_encode(NULL), sqids_decode(NULL)) = 3"
    ));
}

/// A statement keeps the first key that it meets.
#[test]
fn each_row_is_masked_with_its_own_key() {
    let server = Server::start("");
    let mut session = server.connect();
    let call = |n: &str| format!("id_mask_bigint(7, sha256(int4send({n} % 3)))");
    let alone: Vec<_> =
        (0..6).map(|n| session.text(&format!("SELECT {}", call(&n.to_string())))).collect();
    let together = format!("SELECT {} FROM generate_series(0, 5) AS n", call("n"));
    assert_ne!(alone[0], alone[1]);
    assert_eq!(session.text(&together), alone.join("\n"));

    session.run(&format!("BEGIN; DECLARE tokens CURSOR FOR {together}; MOVE 1 IN tokens"));
    assert_eq!(session.text(&format!("{together} WHERE n = 1")), alone[1]);
    assert_eq!(session.text("FETCH ALL FROM tokens; COMMIT"), alone[1..].join("\n"));
    session.refused(
        "SELECT id_mask_bigint(7, substr(sha256(''), n)) FROM generate_series(1, 2) AS n",
        "22023",
    );
}
