//! Random queries give the same results with `idmint.rewrite_time_queries` on and off.

use fastrand::Rng;
use pg_test::Server;

/// A key's type, two calls that make one of the time `at`, and the function that reads it back.
const KINDS: [(&str, [&str; 2], &str); 8] = [
    ("bigint", ["snowflake_min(at)", "snowflake_max(at)"], "snowflake_timestamp"),
    ("sonyflake", ["sonyflake_min(at)", "sonyflake_max(at)"], "sonyflake_timestamp"),
    ("snowflake", ["narrow_min(at)", "narrow_max(at)"], "narrow_timestamp"),
    ("bigint", ["eras_min(at)", "eras_max(at)"], "eras_timestamp"),
    // The second has the same first bits, and any version.
    (
        "uuid",
        ["uuidv7_at(at)", "(left(uuidv7_at(at)::text, 14) || left(md5(random()::text), 20))::uuid"],
        "uuidv7_timestamp",
    ),
    ("objectid", ["objectid_min(at)", "objectid_max(at)"], "objectid_timestamp"),
    ("ulid", ["ulid_min(at)", "ulid_max(at)"], "ulid_timestamp"),
    (
        "user_id",
        ["typeid_encode('user', uuidv7_max(at))", "typeid_encode('user', ulid_min(at)::uuid)"],
        "typeid_timestamp",
    ),
];

/// The rows lie within two seconds of this moment, at which `eras` changes era.
const MIDDLE: &str = "timestamptz '2026-01-02Z'";

struct Writer {
    random: Rng,
    read: &'static str,
}

impl Writer {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.random.usize(..choices.len())]
    }

    fn time(&mut self, table: &str) -> String {
        if self.random.u8(..4) == 0 {
            format!("{table}.made")
        } else {
            format!("{}({table}.id)", self.read)
        }
    }

    fn limit(&mut self, other: Option<&str>) -> String {
        let micros =
            self.random.i64(-4..=4) * 500_000 + [0, 0, 0, -1, 1, 500][self.random.usize(..6)];
        let near = format!("({MIDDLE} + interval '{micros} us')");
        match (self.random.u8(..10), other) {
            (0..4, Some(other)) => self.time(other),
            (0, _) => self
                .pick(&[
                    "timestamptz 'infinity'",
                    "timestamptz '-infinity'",
                    "NULL::timestamptz",
                    "date '2026-01-02'",
                    "date '5000000-01-01'",
                    "timestamp '4713-01-01 BC'",
                    "now()",
                ])
                .into(),
            (1, _) => format!("{near}::timestamp"),
            (2, _) => format!("(SELECT {near})"),
            (3 | 4, _) => "$1".into(),
            (5, _) => near,
            _ => format!("({near} AT TIME ZONE 'UTC' AT TIME ZONE 'UTC')"),
        }
    }

    fn condition(&mut self, table: &str, other: Option<&str>, depth: u8) -> String {
        if depth > 0 {
            let [a, b] = [(); 2].map(|()| self.condition(table, other, depth - 1));
            return match self.random.u8(..8) {
                0..3 => format!("({a} AND {b})"),
                3 | 4 => format!("({a} OR {b})"),
                5 => format!("(NOT {a})"),
                _ => format!("({a} IS {})", self.pick(&["TRUE", "TRUE", "NOT FALSE", "NULL"])),
            };
        }
        let (time, limit) = (self.time(table), self.limit(other));
        let operator = self.pick(&["<", "<=", "=", ">=", ">", "<>"]);
        match self.random.u8(..8) {
            0 => format!("({table}.n % 3 = 0)"),
            1 => format!("({time} BETWEEN {limit} AND {})", self.limit(other)),
            2 | 3 => format!("({limit} {operator} {time})"),
            _ => format!("({time} {operator} {limit})"),
        }
    }

    /// A query whose result has one right order.
    fn query(&mut self) -> String {
        let depth = self.random.u8(..3);
        let (table, filter) =
            (self.pick(&["plain", "parted", "joined"]), self.condition("a", None, depth));
        let filter = if self.random.u8(..6) == 0 { "true" } else { &filter };
        let (from, time) = (format!("FROM {table} a WHERE {filter}"), self.time("a"));
        let [way, then] =
            [(); 2].map(|()| self.pick(&["", "DESC", "NULLS FIRST", "DESC NULLS LAST"]));
        let sorted = |rows: String| format!("SELECT * FROM ({rows}) AS rows ORDER BY rows");
        match self.random.u8(..12) {
            0 => format!(
                "SELECT {time} FROM {table} a LEFT JOIN LATERAL (SELECT FROM plain WHERE n = 1 AND {filter}) b ON true
                  ORDER BY {time} {way} LIMIT 40"
            ),
            1 => format!("SELECT {time} {from} ORDER BY {time} {way} LIMIT 40"),
            2 | 3 => format!("SELECT n {from} ORDER BY {time} {way}, id {then}, n LIMIT 40"),
            4 => format!("SELECT min({time}), max({time}) {from}"),
            5 => sorted(format!(
                "SELECT n {from} ORDER BY {time} {way} FETCH FIRST 3 ROWS WITH TIES"
            )),
            6 => format!(
                "SELECT DISTINCT {time}, rank() OVER (ORDER BY {time}) {from} ORDER BY 1 {way}"
            ),
            7 => format!("SELECT {time}, count(*) {from} GROUP BY 1 ORDER BY 1 {way}"),
            8..11 => {
                let join = self.pick(&["JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"]);
                let on = self.condition("a", Some("b"), depth.min(1));
                format!(
                    "SELECT count(*), sum(a.n), sum(b.n), sum(a.n * b.n) FROM (SELECT * FROM plain WHERE n % 8 = 0) b
                     {join} {table} a ON {on} AND a.n % 2 = b.n % 16 / 8 WHERE {filter} OR a.id IS NULL AND {}",
                    self.random.bool()
                )
            }
            _ => sorted(format!("SELECT n {from}")),
        }
    }
}

#[test]
fn the_rewrite_changes_no_result() {
    let server = Server::start("timezone = 'Asia/Kathmandu'\nsession_preload_libraries = idmint");
    let mut session = server.connect();
    session.run(&format!(
        "SELECT setseed(0.25), idmint_define_layout('narrow', 'js53'), idmint_define_layout('eras', make_id_layout(
             epoch_ms => extract(epoch FROM {MIDDLE})::bigint * 1000 - (1::bigint << 39),
             time_bits => 39, node_bits => 12, era => true));
         CREATE DOMAIN user_id AS typeid CHECK (typeid_prefix(VALUE) = 'user');
         SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0"
    ));
    for (seed, (kind, [first, second], read)) in KINDS.into_iter().enumerate() {
        let columns = format!(
            "(id {kind}, n serial, made timestamptz GENERATED ALWAYS AS ({read}(id)) STORED)"
        );
        let split = session.text(&format!(
            "SELECT quote_literal({first}) FROM CAST({MIDDLE} + '1 s' AS timestamptz) AS at"
        ));
        session.run(&format!(
            "DROP TABLE IF EXISTS plain, parted CASCADE;
             CREATE TABLE plain {columns}; CREATE TABLE parted {columns} PARTITION BY RANGE (id);
             CREATE TABLE low PARTITION OF parted FOR VALUES FROM (MINVALUE) TO ({split});
             CREATE TABLE rest PARTITION OF parted DEFAULT;
             CREATE INDEX ON plain (id); CREATE INDEX ON parted (id);
             CREATE VIEW joined AS SELECT * FROM plain UNION ALL SELECT id, -n, made FROM parted;
             INSERT INTO plain (id)
             SELECT unnest(ARRAY[{first}, {second}, {second}, CASE WHEN random() < 0.8 THEN {first} END])
               FROM (SELECT {MIDDLE} + half * interval '0.5 s' + milli * interval '1 ms'
                       FROM generate_series(-4, 4) AS half, generate_series(-1, 1) AS milli) AS times (at);
             INSERT INTO parted (id) SELECT id FROM plain; ANALYZE plain, parted"
        ));
        let mut writer = Writer { random: Rng::with_seed(seed as u64), read };
        let (mut rewritten, mut with_rows) = (0, 0);
        for round in 0..200 {
            let query = writer.query();
            let settings = format!(
                "SET plan_cache_mode = force_{}_plan; SET enable_seqscan = {}; SET max_parallel_workers_per_gather = {}",
                writer.pick(&["generic", "custom"]),
                writer.random.bool(),
                u8::from(round % 15 == 0)
            );
            let [on, off] = ["on", "off"].map(|setting| {
                session.run(&format!(
                    "{settings}; SET idmint.rewrite_time_queries = {setting};
                     DEALLOCATE ALL; PREPARE q (timestamptz) AS {query}"
                ));
                ["", "EXPLAIN (COSTS off)"].map(|verb| {
                    let result = session.try_text(&format!("{verb} EXECUTE q ({MIDDLE})"));
                    result.unwrap_or_else(|error| panic!("{query}\n{error:?}"))
                })
            });
            assert!(on[0] == off[0], "{settings}\n{query}\n{}\n{}\n{}", on[0], off[0], on[1]);
            rewritten += u32::from(on[1] != off[1]);
            with_rows += u32::from(on[0].len() > 10);
        }
        assert!(rewritten > 90 && with_rows > 60, "{read}: {rewritten}, {with_rows}");
    }
}
