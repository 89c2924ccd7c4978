//! A random schema comes out of a widening as it does out of a blocking ALTER, or is refused and
//! untouched.

use fastrand::Rng;
use pg_test::{Edition, Server, assert_same, both_editions, major, setting};

use super::{call, copy_shop, dump};

const TABLES: &str = "
    CREATE TABLE other (id bigint PRIMARY KEY, n integer); INSERT INTO other VALUES (1, 1);
    CREATE TABLE a (gone text, name text, id @key PRIMARY KEY, n integer, note varchar(9));
    CREATE TABLE b (k integer GENERATED ALWAYS AS IDENTITY (START 5 INCREMENT 2), a_id integer, ids integer[], day date) @b;
    ALTER TABLE a DROP gone;
    INSERT INTO a (name, n, note) SELECT 'x' || n, 1, 'a' FROM generate_series(1, 300) AS n;
    INSERT INTO b (a_id, ids, day) SELECT id, ARRAY[id], date '2026-01-01' + id FROM a;
    ALTER TABLE b ADD CONSTRAINT to_a FOREIGN KEY (a_id) REFERENCES a @actions;";

const PARTITIONS: &str = "PARTITION BY RANGE (day);
    CREATE TABLE b1 PARTITION OF b FOR VALUES FROM (MINVALUE) TO ('2026-03-01') WITH (fillfactor = 70);
    CREATE TABLE b2 PARTITION OF b DEFAULT PARTITION BY HASH (k);
    CREATE TABLE b3 (day date, ids integer[], a_id integer, k integer NOT NULL);
    ALTER TABLE b2 ATTACH PARTITION b3 FOR VALUES WITH (MODULUS 1, REMAINDER 0)";

const ALTER: &str = "ALTER TABLE a ALTER id TYPE bigint; ALTER SEQUENCE a_id_seq AS bigint;
                     ALTER TABLE b ALTER a_id TYPE bigint, ALTER ids TYPE bigint[];";

/// What ALTER TABLE takes along by itself.
const KEPT: [&str; 24] = [
    "ALTER TABLE a ADD CHECK (id > 0 AND n < 10)",
    "ALTER TABLE a ADD CONSTRAINT old CHECK (n > 5) NOT VALID; COMMENT ON CONSTRAINT old ON a IS 'old'",
    "ALTER TABLE a ADD CONSTRAINT kinds CHECK (note <> '') NO INHERIT",
    "ALTER TABLE a ADD UNIQUE (name) INCLUDE (n) WITH (fillfactor = 60) DEFERRABLE INITIALLY DEFERRED",
    "ALTER TABLE a ADD EXCLUDE (id WITH =) WHERE (n > 0)",
    "CREATE INDEX lowered ON a (lower(name) COLLATE \"C\" DESC, (n + 1)) WHERE n > 0; ALTER INDEX lowered ALTER 2 SET STATISTICS 7",
    "CREATE INDEX ON a USING brin (id) WITH (pages_per_range = 3)",
    "ALTER TABLE a CLUSTER ON a_pkey, REPLICA IDENTITY USING INDEX a_pkey",
    "ALTER TABLE b REPLICA IDENTITY FULL",
    "ALTER TABLE a SET (fillfactor = 80, autovacuum_enabled = off, toast.autovacuum_enabled = off)",
    "ALTER TABLE a ALTER name SET STORAGE EXTERNAL, ALTER name SET COMPRESSION pglz, ALTER id SET STATISTICS 9, ALTER n SET (n_distinct = 1)",
    "ALTER TABLE a ALTER name SET DEFAULT E'it''s\\n\\\\', ALTER name SET NOT NULL",
    "ALTER TABLE a ADD twice integer GENERATED ALWAYS AS (n * 2) STORED, ADD later integer DEFAULT 7, ADD tag smallserial",
    "ALTER TABLE a ADD boss bigint REFERENCES a ON DELETE SET NULL",
    "ALTER TABLE a ADD FOREIGN KEY (n) REFERENCES other NOT VALID",
    "ALTER TABLE b ADD place bigint DEFAULT 1 REFERENCES other DEFERRABLE",
    "ALTER TABLE b ADD PRIMARY KEY (k, day); CREATE TABLE c (k integer, day date, FOREIGN KEY (k, day) REFERENCES b)",
    "CREATE INDEX ON b (day); CREATE INDEX ON b (a_id); CREATE INDEX ON b USING gin (ids)",
    "COMMENT ON TABLE a IS 'a'; COMMENT ON COLUMN a.id IS 'id'; COMMENT ON INDEX a_pkey IS 'index'; COMMENT ON CONSTRAINT a_pkey ON a IS 'key'",
    "COMMENT ON CONSTRAINT to_a ON b IS 'refers'; COMMENT ON SEQUENCE b_k_seq IS 'counts'; GRANT USAGE ON b_k_seq, a_id_seq TO app",
    "GRANT SELECT, INSERT ON a TO app WITH GRANT OPTION; GRANT UPDATE (name) ON a TO PUBLIC; REVOKE TRUNCATE ON b FROM owner",
    "ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO app; ALTER DEFAULT PRIVILEGES REVOKE ALL ON FUNCTIONS FROM PUBLIC",
    "CREATE STATISTICS pairs (ndistinct) ON n, name FROM a; ALTER STATISTICS pairs SET STATISTICS 5",
    "CREATE PUBLICATION p FOR TABLE a, other WITH (publish = insert)",
];

/// What a DBA would drop before the ALTER, and create again after it.
const REBUILT: [&str; 17] = [
    "CREATE VIEW v1 AS SELECT * FROM a; CREATE VIEW v2 WITH (security_barrier) AS SELECT id FROM v1 WHERE n > 0 WITH CHECK OPTION;
     GRANT SELECT ON v2 TO app; ALTER VIEW v1 ALTER n SET DEFAULT 3; COMMENT ON VIEW v2 IS 'above'",
    "CREATE VIEW aliased AS SELECT x.second FROM a AS x (first, second)",
    "CREATE VIEW rows AS SELECT a, to_jsonb(a) FROM a",
    "CREATE VIEW joined AS SELECT id FROM a FULL JOIN a AS x USING (id)",
    "CREATE VIEW grouped AS SELECT id, name FROM a GROUP BY id; CREATE MATERIALIZED VIEW kept AS TABLE grouped",
    "CREATE MATERIALIZED VIEW m1 WITH (fillfactor = 90) AS SELECT id, n FROM a; CREATE UNIQUE INDEX ON m1 (id); GRANT SELECT ON m1 TO app;
     CREATE VIEW middle AS TABLE m1; CREATE MATERIALIZED VIEW m2 AS SELECT max(id) FROM middle; COMMENT ON MATERIALIZED VIEW m2 IS 'top';
     CREATE MATERIALIZED VIEW m3 AS TABLE m1 WITH NO DATA; CREATE STATISTICS of_view ON id, n FROM m1",
    "CREATE FUNCTION open() RETURNS SETOF a STABLE LANGUAGE sql AS 'SELECT * FROM public.a'; COMMENT ON FUNCTION open IS 'open';
     CREATE POLICY own ON b USING (a_id IN (SELECT id FROM open())); ALTER TABLE b ENABLE ROW LEVEL SECURITY;
     CREATE MATERIALIZED VIEW over_function AS SELECT id, name FROM open(); CREATE VIEW opened AS SELECT * FROM open()",
    "CREATE FUNCTION label(a) RETURNS text IMMUTABLE RETURN $1.name; REVOKE ALL ON FUNCTION label FROM PUBLIC; GRANT ALL ON FUNCTION label TO app;
     CREATE POLICY labelled ON a AS RESTRICTIVE FOR SELECT TO app USING (label(a) <> '')",
    "CREATE PROCEDURE take(rows a[]) BEGIN ATOMIC DELETE FROM b WHERE k < 0; END",
    "CREATE FUNCTION highest() RETURNS bigint RETURN (SELECT max(id) FROM a); ALTER TABLE other ADD top bigint; ALTER TABLE other ALTER top SET DEFAULT highest()",
    "CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN new; END';
     CREATE TRIGGER one BEFORE UPDATE OF id ON a FOR EACH ROW WHEN (new.id > 0) EXECUTE FUNCTION pass('x');
     CREATE TRIGGER two AFTER INSERT ON b FOR EACH ROW EXECUTE FUNCTION pass(); COMMENT ON TRIGGER two ON b IS 'two';
     CREATE TRIGGER three AFTER UPDATE ON a REFERENCING NEW TABLE AS new_rows EXECUTE FUNCTION pass(); ALTER TABLE a DISABLE TRIGGER three;
     CREATE CONSTRAINT TRIGGER four AFTER DELETE ON other FROM a DEFERRABLE FOR EACH ROW EXECUTE FUNCTION pass()",
    "CREATE RULE soft AS ON UPDATE TO a DO ALSO UPDATE other SET n = 1 WHERE id = old.id; CREATE RULE far AS ON INSERT TO other DO ALSO DELETE FROM b WHERE false",
    "CREATE POLICY elsewhere ON other USING (EXISTS (SELECT FROM a WHERE a.id = other.id))",
    "CREATE VIEW named AS SELECT 'a'::regclass::text AS name, nextval('b_k_seq') AS next",
    "@15 CREATE PUBLICATION part FOR TABLE a (id, name) WHERE (id > 5) WITH (publish = insert)",
    "CREATE VIEW typed AS SELECT ROW(k, a_id, ids, day)::b_like AS own FROM b",
    "CREATE VIEW cast_row AS SELECT (jsonb_populate_record(NULL::a, '{}')).id",
];

/// What no swap can move.
const IN_THE_WAY: [&str; 6] = [
    "CREATE TABLE stored (whole a)",
    "CREATE DOMAIN whole AS a",
    "CREATE AGGREGATE gather(a) (SFUNC = array_append, STYPE = a[])",
    "CREATE TABLE noted AS SELECT 'b'::regclass AS tbl",
    "CREATE FUNCTION length(a) RETURNS integer IMMUTABLE RETURN $1.n; CREATE INDEX ON a (length(a))",
    "CREATE VIEW letters AS SELECT chr(id) FROM a",
];

fn some(random: &mut Rng, pieces: &[&str]) -> String {
    let fits = |piece: &&&str| major() >= 15 || !piece.starts_with("@15");
    let chosen = pieces.iter().filter(fits).filter(|_| random.u8(..5) < 2);
    chosen.map(|piece| format!("{};\n", piece.trim_start_matches("@15"))).collect()
}

fn compare(edition: Edition, seeds: impl Iterator<Item = u64>) {
    let server = Server::start("wal_level = logical");
    server.connect().run("CREATE ROLE app");
    drop(server.shop(edition));
    for seed in seeds {
        println!("SEED={seed}");
        let random = &mut Rng::with_seed(seed);
        let tables = TABLES
            .replace(
                "@key",
                ["serial", "integer GENERATED BY DEFAULT AS IDENTITY (CACHE 1 MAXVALUE 999)"]
                    [random.usize(..2)],
            )
            .replace("@actions", ["", "ON UPDATE CASCADE DEFERRABLE"][random.usize(..2)])
            .replace("@b", ["", PARTITIONS][random.usize(..2)]);
        let (kept, rebuilt) = (some(random, &KEPT), some(random, &REBUILT));
        let row_type = "CREATE TYPE b_like AS (k integer, a_id bigint, ids bigint[], day date);";
        let [mut live, _] = [("live", ""), ("ledger", ALTER)].map(|(name, alter)| {
            let mut owner = copy_shop(&server, name);
            owner.run(&format!("{row_type} {tables} {kept}"));
            owner.run(&format!("{alter} {rebuilt}"));
            owner
        });
        let widen = call("'{a}', '{b.ids}'");
        if seed % 4 == 3 {
            live.run(IN_THE_WAY[seed as usize / 4 % IN_THE_WAY.len()]);
            let before = dump(&server, &["live"]);
            live.refused(&widen, "55000");
            assert_same(&dump(&server, &["live"]), &before);
        } else {
            live.run(&widen);
            assert_same(&dump(&server, &["live"]), &dump(&server, &["ledger"]));
        }
    }
}

fn a_random_schema_comes_out_as_after_alter(edition: Edition) {
    let first = if edition == Edition::Native { 0 } else { 8 };
    compare(edition, first..first + 8);
}

both_editions!(a_random_schema_comes_out_as_after_alter);

#[test]
#[ignore = "long; run it with make soak"]
fn soak_with_random_schemas() {
    let (seed, count) = (setting("SEED").unwrap_or(100), setting("SCENES").unwrap_or(200));
    compare(Edition::Native, (seed..seed + count).filter(|seed| seed % 8 < 4));
    compare(Edition::Portable, (seed..seed + count).filter(|seed| seed % 8 >= 4));
}
