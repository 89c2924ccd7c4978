//! Each type, in all the places where a key has to work.

use std::io::{Read, Write};

use pg_test::{Server, Session, major};

const TYPES: [(&str, &str); 5] = [
    ("snowflake", "snowflake_nextval()"),
    (
        "sonyflake",
        "sonyflake_nextval(make_id_layout('sonyflake', node_bits => 8, sequence_bits => 16))",
    ),
    ("objectid", "objectid_nextval()"),
    ("ulid", "ulid_generate()"),
    ("typeid", "typeid_generate('line_item')"),
];

const DIGEST: &str = "SELECT count(*), md5(string_agg(id::text, '' ORDER BY n)) FROM";

/// Runs `test` for each type, in a database with 50,000 `keys` and a `refs` row for each.
fn for_each_type(test: impl Fn(&Server, &mut Session, &str)) {
    let server = Server::start("");
    for (kind, default) in TYPES {
        let mut session = server.database_of("owner", kind);
        session.run(&format!(
            "CREATE TABLE keys (id {kind} PRIMARY KEY DEFAULT {default}, n integer);
             INSERT INTO keys (n) SELECT generate_series(1, 50000);
             CREATE TABLE refs (id {kind} REFERENCES keys ON DELETE CASCADE, n integer);
             INSERT INTO refs TABLE keys;
             ANALYZE keys, refs"
        ));
        test(&server, &mut session, kind);
    }
}

/// The ID of row `n`, as an untyped literal.
fn literal(session: &mut Session, n: u32) -> String {
    session.text(&format!("SELECT quote_literal(id) FROM keys WHERE n = {n}"))
}

/// Checks a query's result, and a node in its plan under `settings`.
#[track_caller]
fn planned(session: &mut Session, settings: &str, query: &str, node: &str, result: &str) {
    let plan = session.text(&format!("{settings}; EXPLAIN {query}"));
    assert!(plan.contains(node), "{query}\n{plan}");
    assert_eq!(session.text(&format!("{query}; RESET ALL")), result, "{query}");
}

#[test]
fn types_work_as_keys_and_in_every_kind_of_index() {
    for_each_type(|server, session, kind| {
        let [a, b] = [10, 20].map(|n| literal(session, n));
        session.refused(&format!("INSERT INTO keys VALUES ({a})"), "23505");
        let pair = format!("SELECT n FROM keys WHERE id IN ({a}, {b})");
        planned(session, "", &pair, "keys_pkey", "10\n20");
        assert!(session.text(&format!("EXPLAIN {pair}")).contains("rows=2 "));
        let last = literal(session, 50_000).replace('\'', "");
        planned(session, "", "SELECT max(id) FROM keys", "Backward using keys_pkey", &last);

        for method in ["hash", "brin", "btree"] {
            session.run(&format!(
                "DROP INDEX IF EXISTS i; CREATE INDEX i ON refs USING {method} (id)"
            ));
            let query = format!("SELECT n FROM refs WHERE id = {a}");
            planned(session, "SET enable_seqscan = off", &query, "Index Cond", "10");
        }
        session.run(&format!("DELETE FROM keys WHERE id = {a}"));
        assert_eq!(session.int("SELECT count(*) FROM refs"), 49_999);
        session.refused(&format!("INSERT INTO refs VALUES ({a})"), "23503");
        assert!(session.holds("jsonb_typeof(to_jsonb(id)) = 'string' FROM keys LIMIT 1"));

        let mut admin = server.connect_as(&format!("dbname={kind}"));
        admin.run(
            "CREATE EXTENSION amcheck;
             SELECT bt_index_parent_check('keys_pkey', true, true), bt_index_parent_check('i', true, true)",
        );
        let classes =
            "SELECT count(*), bool_and(amvalidate(oid)) FROM pg_opclass WHERE oid >= 16384";
        assert_eq!(admin.text(classes), "10|t");
    });
}

#[test]
fn types_work_in_joins_arrays_and_parallel_plans() {
    for_each_type(|_, session, _| {
        let join = "SELECT count(*) FROM keys JOIN refs USING (id, n)";
        let off = |a, b| format!("SET enable_{a} = off; SET enable_{b} = off");
        planned(session, &off("mergejoin", "nestloop"), join, "Hash Join", "50000");
        planned(session, &off("hashjoin", "nestloop"), join, "Merge Join", "50000");

        let array = "SELECT array_agg(id) FROM keys WHERE n <= 3";
        let literal = session.text(array);
        assert_eq!(
            session.text(&format!("SELECT sum(n) FROM refs WHERE id = ANY ('{literal}')")),
            "6"
        );
        assert!(session.holds(&format!("({array}) = '{literal}' AND ({array}) @> ({array} - 1)")));

        let ends =
            session.text("SELECT a.id, b.id FROM keys a, keys b WHERE (a.n, b.n) = (1, 50000)");
        let free = "SET parallel_setup_cost = 0; SET min_parallel_table_scan_size = 0";
        planned(session, free, "SELECT min(id), max(id) FROM refs", "Partial Aggregate", &ends);
    });
}

#[test]
fn types_work_in_partitions_copy_and_dumps() {
    for_each_type(|server, session, kind| {
        let middle = literal(session, 25_001);
        session.run(&format!(
            "CREATE TABLE ranged (LIKE keys INCLUDING ALL) PARTITION BY RANGE (id);
             CREATE TABLE low PARTITION OF ranged FOR VALUES FROM (MINVALUE) TO ({middle});
             CREATE TABLE high PARTITION OF ranged FOR VALUES FROM ({middle}) TO (MAXVALUE);
             CREATE TABLE hashed (LIKE keys INCLUDING ALL) PARTITION BY HASH (id);
             CREATE TABLE even PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 0);
             CREATE TABLE odd PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 1)"
        ));
        for (table, format) in [("ranged", "text"), ("hashed", "binary")] {
            let (client, mut data) = (&mut session.client, Vec::new());
            let source = client.copy_out(&format!("COPY keys TO STDOUT (FORMAT {format})"));
            source.unwrap().read_to_end(&mut data).unwrap();
            let mut sink =
                client.copy_in(&format!("COPY {table} FROM STDIN (FORMAT {format})")).unwrap();
            sink.write_all(&data).unwrap();
            sink.finish().unwrap();
            let plan = session.text(&format!("EXPLAIN SELECT * FROM {table} WHERE id = {middle}"));
            assert!(!plan.contains("Append"), "{plan}");
        }
        assert!(session.holds("count(*) = 25000 FROM low"));
        assert!(session.holds("count(*) BETWEEN 24000 AND 26000 FROM odd"));

        let original = session.text(&format!("{DIGEST} keys"));
        let mut restored = server.dump_and_restore("owner", kind, &format!("{kind}_restored"));
        for table in ["keys", "refs", "ranged", "hashed"] {
            assert_eq!(restored.text(&format!("{DIGEST} {table}")), original, "{table}");
        }
        restored.run("INSERT INTO hashed DEFAULT VALUES");
    });
}

#[test]
fn objectids_of_many_writers_sort_and_hash_as_their_bytes() {
    let server = Server::start("");
    server.connect().run(
        "CREATE TABLE ids AS
         SELECT ('00000001' || left(md5((n % 300)::text), 10) || left(md5(n::text), 6))::objectid AS id
           FROM generate_series(1, 30000) AS n",
    );
    let mut session = server.connect();
    assert_eq!(session.text("TABLE ids ORDER BY id"), session.text("TABLE ids ORDER BY id::bytea"));
    // The server hashes a varlena by its bytes, and partitions depend on the result for ever.
    assert!(session.holds(
        r#"bool_and(_idmint.objectid_hash(id) = hashtext(bytes)
                    AND _idmint.objectid_hash_extended(id, 7) = hashtextextended(bytes, 7))
             FROM (SELECT 'twelve bytes' COLLATE "C", 'twelve bytes'::bytea::objectid) AS v (bytes, id)"#
    ));
}

#[test]
fn bad_text_is_refused_briefly_and_as_a_soft_error() {
    let server = Server::start("");
    let mut session = server.connect();
    for kind in ["snowflake", "sonyflake", "objectid", "id_layout", "ulid", "typeid"] {
        for text in
            ["''", "'12x'", "'é'", "repeat('9', 1000000)", "'{\"' || repeat('k', 900) || '\": 1}'"]
        {
            let error = session.refused(&format!("SELECT ({text})::text::{kind}"), "22P02");
            assert!(error.to_string().len() < 500 && error.hint().is_some(), "{error}");
            if major() >= 16 {
                let soft = format!(
                    "SELECT sql_error_code, message FROM pg_input_error_info({text}, '{kind}')"
                );
                assert_eq!(session.text(&soft), format!("22P02|{}", error.message()));
            }
        }
    }
}

#[test]
fn names_hash_as_utf8_in_any_encoding_and_agree_with_uuid_ossp_in_utf8() {
    let server = Server::start("");
    // From Python: uuid5(NAMESPACE_DNS, "bücher.example") and uuid3 of the same.
    let expected = "849d4d8f-6c8e-59fa-9721-89ccba396bf9|934d43af-3c3e-3fd6-8d29-da3feb0bbbf3";
    let mut tokens = Vec::new();
    for (encoding, agrees) in [("UTF8", true), ("LATIN1", false)] {
        server
            .connect()
            .run(&format!("CREATE DATABASE \"{encoding}\" ENCODING {encoding} TEMPLATE template0"));
        let mut session = server.connect_as(&format!("dbname={encoding}"));
        session.run(
            r#"CREATE EXTENSION "uuid-ossp"; CREATE EXTENSION pgcrypto; CREATE EXTENSION idmint"#,
        );
        let both = |call: &str, name: &str| {
            format!(
                "SELECT {call}5(uuid_namespace('dns'), '{name}'), {call}3(uuid_ns_dns(), '{name}')"
            )
        };
        let [ours, theirs] = ["uuidv", "uuid_generate_v"].map(|call| {
            ["bücher.example", "www.example.com"].map(|name| session.text(&both(call, name)))
        });
        assert_eq!((&*ours[0], ours[0] == theirs[0], &ours[1]), (expected, agrees, &theirs[1]));
        tokens.push(session.text("SELECT id_mask_bigint(1, sha256(''), 'bücher')"));
        session.refused("SELECT ulid_decode('bücher')", "22P02");
    }
    assert_eq!(tokens[0], tokens[1]);
}

#[test]
fn parameters_of_type_text_or_varchar_reach_the_index() {
    for_each_type(|_, session, kind| {
        if kind.ends_with("flake") {
            return;
        }
        let id = literal(session, 10);
        for sent in ["text", "varchar"] {
            session.run(&format!(
                "DEALLOCATE ALL; PREPARE q ({sent}) AS SELECT n FROM keys WHERE id = $1;
                 PREPARE add ({sent}) AS INSERT INTO refs VALUES ($1); EXECUTE add ({id})"
            ));
            let generic = "SET plan_cache_mode = force_generic_plan";
            planned(session, generic, &format!("EXECUTE q ({id})"), "keys_pkey", "10");
        }
        assert_eq!(session.int("SELECT snowflake_node(1, 'sonyflake'::varchar)"), 1);
    });
}

#[test]
fn built_in_types_resolve_as_they_do_without_the_extension() {
    let server = Server::start("");
    let mut session = server.connect();
    let types =
        ["", "::text", "::varchar", "::char(2)", "::name", "::bigint", "::numeric", "::bytea"];
    let mut outcomes = || {
        let mut all = Vec::new();
        for (a, b) in
            types.iter().flat_map(|a| types.map(|b| (format!("'12'{a}"), format!("'12'{b}"))))
        {
            for call in [
                "A = B",
                "A <> B",
                "A < B",
                "A >= B",
                "max(A)",
                "min(B)",
                "coalesce(A, B)",
                "A IN (B, B)",
            ] {
                let call = call.replace('A', &a).replace('B', &b);
                let outcome = session.try_text(&format!("SELECT {call}, pg_typeof({call})"));
                all.push((call, outcome.map_err(|error| error.code().cloned())));
            }
        }
        session.run("DROP EXTENSION IF EXISTS idmint");
        all
    };
    let (with, without) = (outcomes(), outcomes());
    assert_eq!(with.iter().zip(&without).find(|(a, b)| a != b), None);
}
