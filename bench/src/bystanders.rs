//! What the library costs a statement that has no use for it. For a query that is too little to
//! time, so Valgrind counts the planner's instructions.

use std::fs::{self, File};

use pg_test::{Server, Stop, bindir, output};

use crate::{median, row, time};

const PLANS: usize = 300;

/// Commands that the event trigger is called for. It dismisses the first four by their form, and
/// has to look the last two up in the catalog.
pub const COMMANDS: [(&str, &str); 6] = [
    ("creating a table", "CREATE TABLE new (id bigint PRIMARY KEY, note text)"),
    ("adding a column", "ALTER TABLE other ADD note text"),
    ("setting a constant default", "ALTER TABLE other ALTER n SET DEFAULT 1"),
    (
        "replacing a PL/pgSQL function",
        "CREATE OR REPLACE FUNCTION two() RETURNS integer LANGUAGE plpgsql AS 'BEGIN RETURN 2; END'",
    ),
    ("making a call the default", "ALTER TABLE other ALTER id SET DEFAULT pg_backend_pid()"),
    ("replacing an SQL function", "CREATE OR REPLACE FUNCTION one() RETURNS integer RETURN 1"),
];

/// What each of them starts from.
pub const TABLE: &str =
    "DROP TABLE IF EXISTS other, new; CREATE TABLE other (id bigint PRIMARY KEY, n integer)";

pub fn run(server: &Server) {
    planning();
    commands(server);
}

/// Each command is timed with its commit, in a database with the extension and in one without.
fn commands(server: &Server) {
    let mut sessions =
        [server.database_of("owner", "guarded"), server.empty_database_of("owner", "plain")];
    for (name, command) in COMMANDS {
        let turn = |_| {
            sessions.each_mut().map(|session| {
                session.run(TABLE);
                time(session, command)
            })
        };
        let turns: Vec<_> = (0..1001).map(turn).collect();
        let [with, without] = [0, 1].map(|side| median(turns.iter().map(|turn| turn[side])));
        let against = format!("{:.3}x the time without the extension", with / without);
        row(name, &format!("{:.0} µs", with * 1e6), &against);
    }
}

fn planning() {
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
