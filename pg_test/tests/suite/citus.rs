//! A Citus cluster, for the tests that run where Citus is installed.

use pg_test::{Server, Session, bindir};

/// A coordinator and two workers, with idmint created.
pub fn cluster(settings: &str) -> [Server; 3] {
    let servers = [(); 3].map(|()| server(settings));
    let mut coordinator = servers[0].connect();
    coordinator.run(&format!("SELECT citus_set_coordinator_host('{}', 5432)", servers[0].host()));
    servers[1..].iter().for_each(|worker| add_worker(&mut coordinator, worker));
    coordinator.run("CREATE EXTENSION idmint");
    servers
}

pub fn server(settings: &str) -> Server {
    let mut server = Server::initdb(bindir(), settings);
    server.configure(&format!(
        "shared_preload_libraries = citus\n wal_level = logical\n citus.local_hostname = '{}'",
        server.host()
    ));
    server.resume();
    server.connect().run("CREATE EXTENSION citus");
    server
}

pub fn add_worker(coordinator: &mut Session, worker: &Server) {
    coordinator.run(&format!("SELECT citus_add_node('{}', 5432)", worker.host()));
}
