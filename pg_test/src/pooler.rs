//! A connection pooler in front of a server.

use std::process::Child;

use crate::{Server, Session, eventually};

/// PgBouncer in transaction mode.
pub struct Pooler(Child, String);

impl Pooler {
    /// One that leads to `database`. It ends when this is dropped.
    pub fn start(server: &Server, database: &str) -> Self {
        let settings = format!(
            "[databases]\npostgres = {} dbname={database}\n[pgbouncer]\nunix_socket_dir = {}\n\
             listen_port = 6432\nauth_type = any\npool_mode = transaction\ndefault_pool_size = 4\n",
            server.conninfo(),
            server.host()
        );
        std::fs::write(server.path("pgbouncer.ini"), settings).unwrap();
        let mut pgbouncer = server.owner_command("/usr/sbin/pgbouncer");
        let process = pgbouncer.args(["-q", "pgbouncer.ini"]).spawn().unwrap();
        let pooler = Self(process, server.conninfo().replace("port=5432", "port=6432"));
        eventually("the pooler is up", || Session::connect(&pooler.1).is_ok());
        pooler
    }

    /// A superuser's session through it.
    pub fn connect(&self) -> Session {
        Session::connect(&self.1).unwrap()
    }
}

impl Drop for Pooler {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}
