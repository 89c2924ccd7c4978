//! Random tables in the schema `keyed`, and their twins in `twin`.
//!
//! A twin has the same rows, and a plain, indexed column where the other generates it from its key.

use fastrand::Rng;
use pg_test::{KINDS, Kind, Session};

/// Zones, each with a moment at which its clocks change. `eras` changes era at the first.
pub const CHANGES: [(&str, &str); 6] = [
    ("America/New_York", "timestamptz '2026-11-01 06:00Z'"),
    ("America/New_York", "timestamptz '2026-03-08 07:00Z'"),
    // Midnight is skipped, or comes twice.
    ("America/Havana", "timestamptz '2026-03-08 05:00Z'"),
    ("America/Havana", "timestamptz '2026-11-01 05:00Z'"),
    ("Australia/Lord_Howe", "timestamptz '2026-04-04 15:00Z'"),
    // This is also the abbreviation of another zone.
    ("CET", "timestamptz '2026-10-25 01:00Z'"),
];

/// How far the rows lie from that moment, both ways.
pub const DISTANCES: [&str; 14] = [
    "0", "1 ms", "5 ms", "499 ms", "500 ms", "1 s", "30 min", "1 h", "5 h", "18 h", "19 h", "24 h",
    "25 h", "744 h",
];

/// How the table `keyed.t` is laid out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Storage {
    Plain,
    Partitioned,
    Subpartitioned,
    PartitionedByTime,
    Inherited,
    Foreign,
    Distributed,
    Hypertable,
}

#[derive(Debug)]
pub struct Scene {
    pub kind: Kind,
    pub storage: Storage,
    pub zone: &'static str,
    pub centre: &'static str,
    /// The type of the column `at`.
    time_type: String,
    indexes: Vec<String>,
    /// Whether some keys are NULL or have no time, or else what forbids that.
    constraint: Option<String>,
}

impl Scene {
    /// The kinds and the `storages` take turns, and the rest is random.
    pub fn new(random: &mut Rng, turn: usize, storages: &[Storage]) -> Self {
        let kind = KINDS[turn % KINDS.len()];
        let storage = storages[(turn + turn / KINDS.len()) % storages.len()];
        let (zone, centre) =
            CHANGES[if kind.has_era() { 0 } else { random.usize(..CHANGES.len()) }];
        let precision =
            random.choice(["", "", "", "(0)", "(1)", "(2)", "(3)", "(4)", "(5)", "(6)"]).unwrap();
        let time_type = match random.u8(..12) {
            0 => "date".into(),
            1..5 => format!("timestamp{precision}"),
            _ => format!("timestamptz{precision}"),
        };
        let read = kind.time();
        let mut indexes = vec![
            random.choice(["(id)", "(id)", "(id DESC)", "(id NULLS FIRST, n)"]).unwrap().into(),
        ];
        let others = [
            "(g, id)",
            "(g, at)",
            "(id) INCLUDE (at)",
            "(id) WHERE g = 1",
            "(n)",
            "USING brin (at)",
        ];
        let others = others.into_iter().map(String::from).chain([format!("(g, {read})")]);
        indexes.extend(others.filter(|_| random.u8(..5) == 0));
        let constraint = match (random.u8(..4), kind.family) {
            (0, _) => Some("ALTER at SET NOT NULL".into()),
            (1, "uuidv7") => {
                Some("ADD CONSTRAINT known CHECK ((uuid_version(id) = 7) IS TRUE)".into())
            }
            (1, _) => Some(format!("ADD CONSTRAINT known CHECK ({read} IS NOT NULL)")),
            _ => None,
        };
        Self { kind, storage, zone, centre, time_type, indexes, constraint }
    }

    /// Makes `t`, the small `u`, and views on both. The role `app` sees the rows of `t` that pass a
    /// `policy`, and `reader` sees all but its key.
    pub fn create(&self, session: &mut Session, policy: &str) {
        let Self { kind: Kind { key, family }, time_type, centre, .. } = self;
        let time = match time_type.starts_with("timestamptz") {
            true => format!("{family}_timestamp(id)"),
            false => format!("({family}_timestamp(id) AT TIME ZONE 'UTC')::{time_type}"),
        };
        let columns = format!("id {key}, n integer, g integer, at {time_type}");
        let generated = format!("{columns} GENERATED ALWAYS AS ({time}) STORED");
        // A version 4 with the same first bits, and a UUID that has no version.
        let strays = ["4", "70000"].map(|digits| {
            let uuid = format!(
                "overlay(replace(uuidv7_min(at)::text, '-', '') PLACING '{digits}' FROM 13)::uuid"
            );
            match *family {
                _ if self.constraint.is_some() || self.storage == Storage::Hypertable => {
                    format!("{family}_min(at)")
                }
                "uuidv7" => uuid,
                "user" => format!("typeid_encode('user', {uuid})::typeid"),
                _ if digits == "4" => format!("{family}_max(at)"),
                _ => format!("CASE WHEN random() < 0.8 THEN {family}_min(at) END"),
            }
        });
        session.run(&format!(
            "RESET ALL; DROP SCHEMA IF EXISTS keyed, twin CASCADE; CREATE SCHEMA keyed; CREATE SCHEMA twin;
             SET search_path = keyed, public, scale;
             CREATE TABLE rows AS
             SELECT id, row_number() OVER (ORDER BY random())::integer AS n
               FROM (SELECT DISTINCT {centre} + way * distance
                       FROM unnest('{{{}}}'::interval[]) AS distance, unnest('{{-1, 1}}'::int[]) AS way) AS times (at),
                    unnest(ARRAY[{family}_min(at), {family}_max(at), {}]) AS id;
             CREATE TABLE u ({generated})",
            DISTANCES.join(","),
            strays.join(", "),
        ));
        self.fill(session, &columns, &generated);
        session.run(&format!(
            "INSERT INTO u SELECT id, n, n % 3 FROM rows WHERE n % 8 = 0;
             CREATE TABLE twin.t ({columns}); INSERT INTO twin.t SELECT * FROM t; CREATE INDEX ON twin.t (at);
             CREATE TABLE twin.u ({columns}); INSERT INTO twin.u SELECT * FROM u; CREATE INDEX ON u (id)"
        ));
        self.add_neighbours(session, &columns, &generated, &time);
        for schema in ["keyed", "twin"] {
            session.run(&format!(
                "SET search_path = {schema}, public;
                 CREATE VIEW united AS SELECT * FROM t UNION ALL SELECT id, -n, g, at FROM u;
                 CREATE VIEW mixed AS SELECT * FROM t UNION ALL SELECT id, -n, g, at + interval '0' FROM u WHERE g < 2;
                 CREATE VIEW barrier WITH (security_barrier) AS SELECT * FROM t WHERE n % 7 > 0;
                 GRANT USAGE ON SCHEMA {schema} TO app, reader; GRANT ALL ON ALL TABLES IN SCHEMA {schema} TO app;
                 GRANT SELECT (n, g, at) ON t, u, united, mixed, barrier, archive, gaps, remote, changing TO reader; ANALYZE t, u"
            ));
            // TimescaleDB has no row security on compressed chunks.
            if self.storage != Storage::Hypertable {
                // Citus takes only one at a time, and fails to parse an IS in one.
                let is_refused = self.storage == Storage::Distributed && policy.contains(" IS ");
                let policy = if is_refused { "n % 3 = 0" } else { policy };
                session.run(&format!("CREATE POLICY some_rows ON t TO app USING ({policy})"));
                session.run("CREATE POLICY all_rows ON t TO reader USING (true)");
                session.run("ALTER TABLE t ENABLE ROW LEVEL SECURITY");
            }
        }
    }

    /// More tables to combine `t` with. `archive` has times of its own, `gaps` has partitions for
    /// only some times, `remote` is foreign, and the time in `changing` comes from a function.
    fn add_neighbours(&self, session: &mut Session, plain: &str, generated: &str, time: &str) {
        let (Kind { family, key }, centre, time_type) = (self.kind, self.centre, &self.time_type);
        let [first, second, third, fourth] = ["-19 h", "-1 h", "1 s", "5 h"].map(|distance| {
            session.text(&format!(
                "SELECT quote_literal({family}_min({centre} + '{distance}'::interval))"
            ))
        });
        session.run(&format!(
            "CREATE TABLE archive ({plain});
             INSERT INTO archive SELECT id, n + 1000, g, at + interval '1 us' FROM u UNION ALL SELECT id, n + 2000, g, '1999-01-01Z' FROM u WHERE g = 0;
             CREATE TABLE gaps ({generated}) PARTITION BY RANGE (id); CREATE INDEX ON gaps (id);
             CREATE TABLE early_gap PARTITION OF gaps FOR VALUES FROM ({first}) TO ({second});
             CREATE TABLE late_gap PARTITION OF gaps FOR VALUES FROM ({third}) TO ({fourth});
             INSERT INTO gaps SELECT id, n + 3000, n % 3 FROM rows WHERE id >= {first} AND id < {second} OR id >= {third} AND id < {fourth};
             CREATE FOREIGN TABLE remote ({plain}) SERVER itself OPTIONS (table_name 'u')"
        ));
        // Citus would try to copy the function to its workers.
        let own_time = match self.storage {
            Storage::Distributed => time.into(),
            _ => {
                session.run(&format!(
                    "CREATE FUNCTION own_time(id {key}) RETURNS {time_type} IMMUTABLE RETURN {time}"
                ));
                "own_time(id)".to_owned()
            }
        };
        session.run(&format!(
            "CREATE TABLE changing ({plain} GENERATED ALWAYS AS ({own_time}) STORED); CREATE INDEX ON changing (id);
             INSERT INTO changing SELECT id, n + 4000, n % 3 FROM rows WHERE n % 2 = 0"
        ));
        for table in ["archive", "gaps", "remote", "changing"] {
            session.run(&format!(
                "CREATE TABLE twin.{table} ({plain}); INSERT INTO twin.{table} SELECT * FROM {}",
                table.replace("remote", "u")
            ));
        }
    }

    /// DDL on the time of `changing`. It may be refused.
    pub fn change_of_time(&self, random: &mut Rng) -> String {
        let (Kind { family, key }, time_type) = (self.kind, &self.time_type);
        let shift = random.choice(["0", "1 h", "-744 h"]).unwrap();
        let mut time = format!("({family}_timestamp(id) AT TIME ZONE 'UTC' + interval '{shift}')");
        if time_type.starts_with("timestamptz") {
            time = format!("{family}_timestamp(id)::timestamptz({})", random.u8(..4));
        }
        let replace = format!(
            "CREATE OR REPLACE FUNCTION own_time(id {key}) RETURNS {time_type} IMMUTABLE RETURN {time}"
        );
        let mut retype = || {
            let new = [
                "timestamptz",
                "timestamptz(0)",
                "timestamptz(1)",
                "timestamp",
                "timestamp(0)",
                "date",
            ];
            format!("ALTER TABLE changing ALTER at TYPE {}", random.choice(new).unwrap())
        };
        let changes = [
            retype(),
            format!("{}; SET LOCAL timezone = 'Asia/Tokyo'; {}", retype(), retype()),
            format!("CREATE TEMP TABLE saved AS TABLE changing; DELETE FROM changing; {replace}; INSERT INTO changing SELECT id, n, g FROM saved"),
            "ALTER TABLE changing ALTER at DROP EXPRESSION; UPDATE changing SET at = at + interval '1 day'".into(),
            replace,
        ];
        let change = random.choice(changes).unwrap();
        format!(
            "DO $$BEGIN {change}; EXCEPTION WHEN object_not_in_prerequisite_state OR invalid_object_definition THEN END$$;"
        )
    }

    /// Makes `keyed.t` with its rows and indexes.
    fn fill(&self, session: &mut Session, plain: &str, columns: &str) {
        let (Kind { family, key }, centre) = (self.kind, self.centre);
        // The second lies within a tick.
        let [low, high] = [
            format!("{family}_min({centre} - '5 h'::interval)"),
            format!("{family}_max({centre} + '1 s'::interval)"),
        ]
        .map(|key| session.text(&format!("SELECT quote_literal({key})")));
        let (low, high) = if self.kind.has_era() { (high, low) } else { (low, high) };
        let last = if self.constraint.is_some() {
            format!("FOR VALUES FROM ({high}) TO (MAXVALUE)")
        } else {
            "DEFAULT".into()
        };
        let by_key = |parent: &str| {
            format!(
                "CREATE TABLE first PARTITION OF {parent} FOR VALUES FROM (MINVALUE) TO ({low});
                 CREATE TABLE second (gone integer, {columns}); ALTER TABLE second DROP gone;
                 ALTER TABLE {parent} ATTACH PARTITION second FOR VALUES FROM ({low}) TO ({high});
                 CREATE TABLE third PARTITION OF {parent} {last}"
            )
        };
        // A plain column behind a foreign table stays NULL, so the key must not stand in for it.
        // But the server trusts a constraint there unchecked, so the rows must keep one.
        let far = if self.constraint.is_some() { columns } else { plain };
        let rows = "SELECT id, n, n % 3 FROM rows";
        let create = match self.storage {
            Storage::Partitioned => format!("PARTITION BY RANGE (id); {}", by_key("t")),
            Storage::Subpartitioned => format!(
                "PARTITION BY LIST ((n % 2)); CREATE TABLE even PARTITION OF t FOR VALUES IN (0);
                 CREATE TABLE odd PARTITION OF t FOR VALUES IN (1) PARTITION BY RANGE (id); {}",
                by_key("odd")
            ),
            Storage::PartitionedByTime => format!(
                "PARTITION BY RANGE ({family}_timestamp(id)); CREATE TABLE rest PARTITION OF t DEFAULT;
                 CREATE TABLE early PARTITION OF t FOR VALUES FROM (MINVALUE) TO ({centre})"
            ),
            Storage::Foreign => format!(
                "PARTITION BY LIST ((n % 2)); CREATE TABLE even PARTITION OF t FOR VALUES IN (0);
                 CREATE TABLE far (gone integer, {far}); ALTER TABLE far DROP gone; CREATE INDEX ON far (id);
                 CREATE FOREIGN TABLE odd PARTITION OF t FOR VALUES IN (1) SERVER itself OPTIONS (table_name 'far')"
            ),
            Storage::Distributed => "; SELECT create_distributed_table('t', 'n', shard_count => 4)".into(),
            Storage::Hypertable => match (family, key) {
                ("uuidv7", _) => "; SELECT create_hypertable('t', by_range('id', interval '1 day'))".into(),
                (_, "bigint") => format!("; SELECT create_hypertable('t', by_range('id', abs({family}_min({centre} + '49 h'::interval) - {family}_min({centre} + '25 h'::interval))))"),
                _ => "; SELECT create_hypertable('t', by_range('n', 40))".into(),
            },
            Storage::Plain | Storage::Inherited => String::new(),
        };
        session.run(&format!("CREATE TABLE t ({columns}) {create}"));
        let mut tables = vec!["t"];
        if self.storage == Storage::Inherited {
            tables.push("early");
            session.run(&format!(
                "CREATE TABLE early (CHECK (id < {high})) INHERITS (t);
                 INSERT INTO early {rows} WHERE id < {high}; INSERT INTO t {rows} WHERE (id < {high}) IS NOT TRUE"
            ));
        } else {
            session.run(&format!("INSERT INTO t {rows}"));
        }
        for (table, index) in
            tables.iter().flat_map(|table| self.indexes.iter().map(move |index| (table, index)))
        {
            session.run(&format!("CREATE INDEX ON {table} {index}"));
        }
        if let Some(constraint) = &self.constraint {
            session.run(&format!("ALTER TABLE t {constraint}"));
        }
        if self.storage == Storage::Hypertable {
            // Some chunks stay as they are, and some get more rows after they were compressed.
            session.run(
                "ALTER TABLE t SET (timescaledb.compress, timescaledb.compress_segmentby = 'g');
                 SELECT compress_chunk(chunk) FROM show_chunks('t') WITH ORDINALITY AS chunks (chunk, i) WHERE i % 3 > 0;
                 INSERT INTO t SELECT id, n + 200, n % 3 FROM rows WHERE n % 20 = 0",
            );
            // TimescaleDB's vectorized filter compares a time that has no zone wrongly where the clocks change.
            let has_zone = self.time_type.starts_with("timestamptz");
            session.run(&format!("SET timescaledb.enable_bulk_decompression = {has_zone}"));
        }
    }
}
