//! Single-row inserts, each its own transaction, by a role that is no superuser.

use pg_test::{Server, output};

use crate::row;

/// What pgbench does, as the role `owner`.
pub struct Load {
    pub database: &'static str,
    pub clients: u32,
    /// Otherwise the server plans each statement anew.
    pub prepared: bool,
    /// The disk's pace wanders, so the rate is the mean of many short turns.
    pub turns: usize,
}

impl Load {
    /// Prints a row for each generator, against `bigserial`.
    pub fn compare(&self, server: &Server, name: &str, generators: &[&str]) {
        let mut keys = vec!["bigserial".to_owned()];
        keys.extend(generators.iter().map(|generator| format!("bigint DEFAULT {generator}")));
        let mut rates = vec![0.0; keys.len()];
        for turn in 0..self.turns {
            // They take turns at going first, too.
            for i in (0..keys.len()).map(|i| (i + turn) % keys.len()) {
                rates[i] += self.rate(server, &keys[i]) / self.turns as f64;
            }
        }
        let mode = if self.prepared { "" } else { ", unprepared" };
        for (generator, rate) in generators.iter().zip(&rates[1..]) {
            row(
                &format!("{name}, `{generator}`, -c {}{mode}", self.clients),
                &format!("{rate:.0} rows/s"),
                &format!("{:.2}x the rate of `bigserial`", rate / rates[0]),
            );
        }
    }

    fn rate(&self, server: &Server, key: &str) -> f64 {
        let Self { database, clients, .. } = self;
        server.connect_as(&format!("dbname={database} user=owner")).run(&format!(
            "DROP TABLE IF EXISTS orders; CREATE TABLE orders (id {key} PRIMARY KEY, item integer)"
        ));
        server.connect().run("CHECKPOINT");
        std::fs::write(server.path("insert.sql"), "INSERT INTO orders (item) VALUES (1)").unwrap();
        let mode = if self.prepared { "prepared" } else { "simple" };
        let options = format!("-n -U owner -M {mode} -T 3 -c {clients} -f insert.sql {database}");
        let report = output(server.command("pgbench").args(options.split(' ')));
        report.split("tps = ").nth(1).and_then(|rest| rest.split(' ').next()?.parse().ok()).unwrap()
    }
}
