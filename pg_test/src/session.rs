//! One connection, with the shorthand that tests want.

use std::sync::mpsc::{Receiver, channel};

use postgres::error::DbError;
use postgres::{Client, Config, NoTls, SimpleQueryMessage};

/// A connection that remembers the notices it was sent.
pub struct Session {
    /// The driver's own connection.
    pub client: Client,
    notices: Receiver<String>,
}

impl Session {
    /// Connects by a libpq connection string.
    pub fn connect(conninfo: &str) -> Result<Self, postgres::Error> {
        let (sender, notices) = channel();
        let mut config: Config = conninfo.parse()?;
        config.notice_callback(move |notice| drop(sender.send(notice.to_string())));
        Ok(Self { client: config.connect(NoTls)?, notices })
    }

    /// The rows of one or more statements, a line each, with `|` between columns.
    pub fn try_text(&mut self, sql: &str) -> Result<String, postgres::Error> {
        let line = |message: &SimpleQueryMessage| match message {
            SimpleQueryMessage::Row(row) => {
                let columns: Vec<_> = (0..row.len()).map(|i| row.get(i).unwrap_or("")).collect();
                Some(columns.join("|"))
            }
            _ => None,
        };
        Ok(self.client.simple_query(sql)?.iter().filter_map(line).collect::<Vec<_>>().join("\n"))
    }

    /// The same, for statements that must succeed.
    #[track_caller]
    pub fn text(&mut self, sql: &str) -> String {
        match self.try_text(sql) {
            Ok(text) => text,
            Err(error) => panic!("{sql}\n{error:?}"),
        }
    }

    /// Runs statements that must succeed.
    #[track_caller]
    pub fn run(&mut self, sql: &str) {
        self.text(sql);
    }

    /// The one number that a query returns.
    #[track_caller]
    pub fn int(&mut self, sql: &str) -> i64 {
        self.text(sql).parse().unwrap()
    }

    /// The numbers that a query returns.
    #[track_caller]
    pub fn ints(&mut self, sql: &str) -> Vec<i64> {
        self.text(sql).lines().map(|line| line.parse().unwrap()).collect()
    }

    /// Whether a condition is true.
    #[track_caller]
    pub fn holds(&mut self, condition: &str) -> bool {
        self.text(&format!("SELECT {condition}")) == "t"
    }

    /// The error of a statement that must fail with this SQLSTATE.
    #[track_caller]
    pub fn refused(&mut self, sql: &str, sqlstate: &str) -> DbError {
        let error = self.try_text(sql).expect_err(sql);
        let error = error.as_db_error().unwrap_or_else(|| panic!("{sql}\n{error:?}"));
        assert_eq!(error.code().code(), sqlstate, "{sql}\n{error}");
        error.clone()
    }

    /// How many buffers a query reads, once the session has run it before.
    #[track_caller]
    pub fn buffers(&mut self, sql: &str) -> u64 {
        let explain = format!("BEGIN; EXPLAIN (ANALYZE, BUFFERS, FORMAT yaml) {sql}; ROLLBACK");
        self.run(&explain);
        let plan = self.text(&explain);
        let count = |what| plan.split(what).nth(1)?.lines().next()?.parse::<u64>().ok();
        count("Shared Hit Blocks: ").unwrap() + count("Shared Read Blocks: ").unwrap()
    }

    /// What `idmint_check()` reports: severity, problem and object, a line for each.
    #[track_caller]
    pub fn problems(&mut self) -> String {
        self.text("SELECT severity, problem, object FROM idmint_check()")
    }

    /// Whether a notice or warning with this text has arrived since the last look.
    pub fn was_told(&mut self, text: &str) -> bool {
        self.notices().iter().any(|notice| notice.contains(text))
    }

    /// The notices and warnings that have arrived since the last call.
    pub fn notices(&mut self) -> Vec<String> {
        self.notices.try_iter().collect()
    }
}
