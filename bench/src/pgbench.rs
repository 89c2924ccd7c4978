//! Single-row inserts, each its own transaction, by a role that is no superuser.

use pg_test::{Server, output};

use crate::{median, row};

/// What pgbench does, as the role `owner`.
pub struct Load {
    pub database: &'static str,
    pub clients: u32,
    /// Otherwise the server plans each statement anew.
    pub prepared: bool,
    /// The disk's pace wanders, so each figure is the median of many short turns.
    pub turns: usize,
}

impl Load {
    /// Prints a row for each generator, against `bigserial`.
    pub fn compare(&self, server: &Server, name: &str, generators: &[&str]) {
        let mut keys = vec!["bigserial".to_owned()];
        keys.extend(generators.iter().map(|generator| format!("bigint DEFAULT {generator}")));
        // The cases take turns at going first, too.
        let turn = |first: usize| {
            let mut rates = vec![0.0; keys.len()];
            for i in (0..keys.len()).map(|i| (first + i) % keys.len()) {
                rates[i] = self.rate(server, &keys[i]);
            }
            rates
        };
        let turns: Vec<_> = (0..self.turns).map(turn).collect();
        let mode = if self.prepared { "" } else { ", unprepared" };
        for (i, generator) in (1..).zip(generators) {
            let ratio = median(turns.iter().map(|rates| rates[i] / rates[0]));
            row(
                &format!("{name}, `{generator}`, -c {}{mode}", self.clients),
                &format!("{:.0} rows/s", median(turns.iter().map(|rates| rates[i]))),
                &format!("{ratio:.2}x the rate of `bigserial`"),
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
