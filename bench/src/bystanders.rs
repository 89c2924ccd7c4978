//! What the library costs a query that has no use for it. That is too little to time, so Valgrind
//! counts the planner's instructions.

use std::fs::{self, File};

use pg_test::{Server, Stop, bindir, output};

use crate::row;

const PLANS: usize = 300;

pub fn run(_: &Server) {
    let mut server = Server::start("");
    server.connect().run("CREATE TABLE other (id bigint PRIMARY KEY, at timestamptz, n integer)");
    server.stop(Stop::Clean);
    let count = |first: &str, plans: usize| {
        let query = "SELECT n FROM other WHERE at > '2026-01-01Z' AND n = 5 ORDER BY id LIMIT 10\n";
        fs::write(server.path("input"), format!("{first}\n{}", query.repeat(plans))).unwrap();
        let options =
            "-q --tool=callgrind --toggle-collect=standard_planner --callgrind-out-file=counts";
        let mut valgrind = server.owner_command("/usr/bin/valgrind");
        valgrind.args(options.split(' ')).arg(bindir().join("postgres"));
        valgrind.args(["--single", "-D", "data", "postgres"]);
        output(valgrind.stdin(File::open(server.path("input")).unwrap()));
        let counts = fs::read_to_string(server.path("counts")).unwrap();
        counts.lines().find_map(|line| line.strip_prefix("totals: ")?.parse::<f64>().ok()).unwrap()
    };
    // The first plans fill caches.
    let [with, without] = ["LOAD 'idmint'", ""]
        .map(|first| (count(first, 2 * PLANS) - count(first, PLANS)) / PLANS as f64);
    let against = format!("{:.3}x those without the library", with / without);
    row("planning a query that has no ID in it", &format!("{with:.0} instr."), &against);
}
