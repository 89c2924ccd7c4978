//! Random statements on a scene's tables. The result of each has one right order.

use fastrand::Rng;

use super::scene::{DISTANCES, Scene};

pub struct Writer<'a> {
    pub random: &'a mut Rng,
    pub scene: &'a Scene,
    /// Whether a statement may name the key, and a parameter or a subquery.
    pub names_key: bool,
    pub has_parameter: bool,
}

impl Writer<'_> {
    pub fn pick<'b>(&mut self, choices: &[&'b str]) -> &'b str {
        choices[self.random.usize(..choices.len())]
    }

    pub fn zone(&mut self) -> &'static str {
        let own = self.scene.zone;
        self.pick(&[own, own, own, "UTC", "Asia/Kathmandu", "<-11>11"])
    }

    fn time(&mut self, table: &str) -> String {
        match self.names_key && self.random.u8(..3) == 0 {
            true => format!("{}_timestamp({table}.id)", self.scene.kind.family),
            false => format!("{table}.at"),
        }
    }

    /// What is done to a time, which stands as `@`.
    fn reading(&mut self) -> String {
        let unit = self.pick(&["day", "day", "hour", "second", "week", "month"]);
        let amount = self.pick(&["1 h", "500 ms", "1 day", "-1 day 1 h", "1 month"]);
        match self.random.u8(..26) {
            0 | 1 => "@::date".into(),
            2 => format!("(@ AT TIME ZONE '{}')::date", self.zone()),
            3 => format!("(@ AT TIME ZONE '{}')", self.zone()),
            4 => format!("date_trunc('{unit}', @)"),
            5 => format!("date_trunc('{unit}', @, '{}')", self.zone()),
            6 => format!("(@ {} interval '{amount}')", self.pick(&["+", "-"])),
            7 => format!(
                "@::{}",
                self.pick(&["timestamp", "timestamptz", "timestamptz(0)", "timestamp(2)"])
            ),
            8 => self.reading().replace('@', &self.reading()),
            _ => "@".into(),
        }
    }

    /// A constant at or beside the time of some row.
    pub fn near(&mut self) -> String {
        let (way, distance) = (self.pick(&["+", "-"]), self.pick(&DISTANCES));
        let beside = self.pick(&["0", "0", "0", "0", "-1 us", "1 us", "500 us"]);
        format!(
            "(({} AT TIME ZONE 'UTC' {way} interval '{distance}' + '{beside}') AT TIME ZONE 'UTC')",
            self.scene.centre
        )
    }

    fn limit(&mut self, reading: &str, other: Option<&str>) -> String {
        let near = self.near();
        let limit = match (self.random.u8(..14), other) {
            (0..7, Some(other)) => self.time(other),
            (0, _) => {
                let odd = [
                    "timestamptz 'infinity'",
                    "timestamp '-infinity'",
                    "NULL::timestamptz",
                    "now()",
                    "timestamptz '1999-01-01Z'",
                    "timestamptz '2000-01-01Z'",
                    "date '5000000-01-01'",
                    "timestamp '4713-01-01 BC'",
                    "timestamptz '294276-12-31Z'",
                ];
                return self.pick(&odd).into();
            }
            (1, _) => format!("{near}::{}", self.pick(&["timestamp", "date"])),
            (2 | 3, _) => format!("({near} AT TIME ZONE 'UTC')"),
            (4, _) if self.has_parameter => format!("(SELECT {near})"),
            (5 | 6, _) if self.has_parameter => "$1".into(),
            _ => near,
        };
        if self.random.u8(..4) == 0 { limit } else { reading.replace('@', &limit) }
    }

    pub fn condition(&mut self, table: &str, other: Option<&str>, depth: u8) -> String {
        if depth > 0 {
            let [a, b] = [(); 2].map(|()| self.condition(table, other, depth - 1));
            return match self.random.u8(..10) {
                0..5 => format!("({a} AND {b})"),
                5..8 => format!("({a} OR {b})"),
                8 => format!("(NOT {a})"),
                _ => format!("({a} IS {})", self.pick(&["TRUE", "TRUE", "NOT FALSE", "NULL"])),
            };
        }
        let (reading, family) = (self.reading(), self.scene.kind.family);
        let time = reading.replace('@', &self.time(table));
        let [limit, second] = [(); 2].map(|()| self.limit(&reading, other));
        let operator = self.pick(&["<", "<=", "=", ">=", ">", "<", "<=", "=", ">=", ">", "<>"]);
        match self.random.u8(..20) {
            0 => format!("({table}.g = 1)"),
            1 => format!("({time} IS {} NULL)", self.pick(&["", "NOT"])),
            2 | 3 => format!("({time} BETWEEN {limit} AND {second})"),
            4 => {
                let [third, fourth] = [(); 2].map(|()| reading.replace('@', &self.near()));
                format!(
                    "({time} {} ({third}, {fourth}, {}))",
                    self.pick(&["IN", "IN", "NOT IN"]),
                    self.pick(&["NULL", &third])
                )
            }
            5 if self.has_parameter => {
                format!("({time} {operator} ANY (ARRAY[{}, $1]))", self.near())
            }
            6 => format!("(({time}, {table}.n) {operator} ({limit}, 50))"),
            7 | 8 if self.names_key => {
                let (near, end) = (self.near(), self.pick(&["min", "max"]));
                let key =
                    other.map_or(format!("{family}_{end}({near})"), |other| format!("{other}.id"));
                let limit = if other.is_none() && self.random.bool() {
                    reading.replace('@', &near)
                } else {
                    limit
                };
                let (own, other) = (format!("({time}, {table}.id)"), format!("({limit}, {key})"));
                if self.random.bool() {
                    format!("({own} {operator} {other})")
                } else {
                    format!("({other} {operator} {own})")
                }
            }
            9 if self.names_key && self.scene.kind.is_whole() => {
                let since = if self.has_parameter && self.random.bool() {
                    "$1".into()
                } else {
                    self.near()
                };
                format!("{family}_between({table}.id, {since}, {})", self.near())
            }
            10..13 => format!("({limit} {operator} {time})"),
            13 => format!("({time} {operator} {limit} OR {time} = {second} AND {table}.n < 50)"),
            _ => format!("({time} {operator} {limit})"),
        }
    }

    /// Something to select from, with the columns of `t`, that nests this `deep` at most.
    pub fn relation(&mut self, deep: u8) -> String {
        if deep == 0 {
            let far = self.pick(&["remote", "gaps", "archive"]);
            let tables =
                ["t", "t", "t", "t", "united", "mixed", "barrier", "u", "archive", "gaps", far];
            return self.pick(&tables).into();
        }
        let columns = if self.names_key { "r.id, r.n, r.g, r.at" } else { "r.n, r.g, r.at" };
        let [first, second] = [deep - 1, self.random.u8(..deep)].map(|deep| self.relation(deep));
        let [first, second] = if self.random.bool() { [first, second] } else { [second, first] };
        let [one, other] = [&first, &second].map(|from| format!("SELECT {columns} FROM {from} r"));
        let query = match self.random.u8(..14) {
            0..6 => format!("{one} UNION ALL {other}"),
            6 => format!(
                "{one} UNION ALL ({other} UNION ALL SELECT {columns} FROM {} r)",
                self.relation(0)
            ),
            7 => format!("{one} UNION {other}"),
            8 => format!("{one} WHERE {}", self.condition("r", None, 0)),
            9 => format!("{one} OFFSET 0"),
            10 => format!(
                "WITH named AS {} MATERIALIZED ({one}) TABLE named UNION ALL {other}",
                self.pick(&["", "NOT"])
            ),
            11 => format!("{one} WHERE r.n IN (SELECT n FROM {second} s)"),
            _ => format!(
                "{one} {} (SELECT n FROM {second} s) s ON s.n = r.n",
                self.pick(&["JOIN", "LEFT JOIN", "RIGHT JOIN"])
            ),
        };
        format!("({query})")
    }

    pub fn query(&mut self, table: &str) -> String {
        let depth = self.random.u8(..5) / 2;
        let filter =
            if self.random.u8(..5) == 0 { "true".into() } else { self.condition("a", None, depth) };
        let (from, time) = (format!("FROM {table} a WHERE {filter}"), self.time("a"));
        let time = if self.random.u8(..8) == 0 { self.reading().replace('@', &time) } else { time };
        let [way, then] = [(); 2]
            .map(|()| self.pick(&["", "", "DESC", "DESC", "NULLS FIRST", "DESC NULLS LAST"]));
        let next = if self.names_key { self.pick(&["id", "id", "g"]) } else { "g" };
        let on = self.condition("a", Some("b"), depth.min(1));
        let sorted = |rows: String| format!("SELECT * FROM ({rows}) AS rows ORDER BY rows");
        match self.random.u8(..22) {
            0 => format!(
                "SELECT {time} FROM {table} a LEFT JOIN LATERAL (SELECT FROM u WHERE n = 8 AND {filter}) b ON true
                  ORDER BY {time} {way} LIMIT 40"
            ),
            1 => format!("SELECT {time} {from} ORDER BY {time} {way} LIMIT 40"),
            2 | 3 => format!("SELECT n {from} ORDER BY {time} {way}, {next} {then}, n LIMIT 70"),
            4 => format!("SELECT min({time}), max({time}) {from}"),
            5 => sorted(format!("SELECT n {from} ORDER BY {time} {way} FETCH FIRST 3 ROWS WITH TIES")),
            6 => format!("SELECT DISTINCT {time}, rank() OVER (ORDER BY {time} {then}) {from} ORDER BY 1 {way}"),
            7 => format!("SELECT {time}, count(*) {from} GROUP BY 1 ORDER BY 1 {way}"),
            8 => format!("SELECT DISTINCT ON (g) n {from} ORDER BY g {then}, {time} {way}, n"),
            9 => format!("SELECT count(*) {from}"),
            10 => {
                let operation = self.pick(&["UNION ALL", "UNION", "EXCEPT", "INTERSECT ALL"]);
                format!("SELECT {time} {from} {operation} SELECT at FROM u a WHERE {} ORDER BY 1 {way} LIMIT 60", self.condition("a", None, 0))
            }
            11 => format!("SELECT n FROM u b WHERE {} EXISTS (SELECT {from} AND {on}) ORDER BY n", self.pick(&["", "NOT"])),
            12 => format!("SELECT n, (SELECT a.n {from} AND {on} ORDER BY {time} {way}, a.n LIMIT 1) FROM u b ORDER BY 1"),
            13 => format!("SELECT n FROM u b WHERE b.at IN (SELECT {time} {from}) ORDER BY n"),
            14 => format!(
                "SELECT n, many {} JOIN (SELECT at, count(*) AS many FROM t GROUP BY at) b USING (at) WHERE {filter} ORDER BY n",
                format_args!("FROM {table} a")
            ),
            15..20 => {
                let join = self.pick(&["JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"]);
                let third = self.pick(&["", "", "LEFT JOIN t c ON c.at = a.at AND c.g = 0", "JOIN u c ON c.at >= coalesce(a.at, b.at)"]);
                let equal = if join == "FULL JOIN" { "AND a.g = b.g" } else { "" };
                format!(
                    "SELECT count(*), sum(a.n), sum(b.n), sum(a.n * b.n) FROM u b {join} {table} a ON {on} {equal} {third}
                      WHERE {filter} OR a.n IS NULL AND {}",
                    self.random.bool()
                )
            }
            _ => sorted(format!("SELECT n {from}")),
        }
    }

    pub fn change(&mut self) -> String {
        let depth = self.random.u8(..2);
        let (filter, on) = (self.condition("a", None, depth), self.condition("a", Some("b"), 0));
        match self.random.u8(..if cfg!(since15) { 6 } else { 4 }) {
            0 => format!("UPDATE t a SET g = g + 1 WHERE {filter}"),
            1 => format!("DELETE FROM t a WHERE {filter}"),
            2 => format!("DELETE FROM t a USING u b WHERE {on} AND {filter}"),
            3 => format!(
                "DELETE FROM u WHERE n IN (SELECT b.n FROM u b LEFT JOIN t a ON {on} AND {filter} WHERE a.n IS NULL)"
            ),
            _ => format!(
                "MERGE INTO t a USING u b ON a.n = b.n AND {on} AND {filter}
                  WHEN MATCHED THEN UPDATE SET g = 7 WHEN NOT MATCHED THEN DO NOTHING"
            ),
        }
    }
}
