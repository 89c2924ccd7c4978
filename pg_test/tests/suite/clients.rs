//! The tests in `pg_test/clients`, which use real drivers. `scripts/test` installs those.

use std::process::Command;

use pg_test::{Server, output, project};

pub const PYTEST: [&str; 4] = ["-m", "pytest", "-p", "no:cacheprovider"];

/// Node.js, where it finds the drivers.
pub fn node(server: &Server) -> Command {
    let mut command = server.command("/usr/bin/env");
    command.arg("node").current_dir(project("pg_test/clients"));
    command
}

/// Python, with the drivers.
pub fn python(server: &Server) -> Command {
    let mut command = server.command(format!("{}/../venv/bin/python", env!("CARGO_TARGET_TMPDIR")));
    command.arg("-B").current_dir(project("pg_test/clients"));
    command
}

#[test]
fn node_postgres_bson_and_the_text_formats_own_libraries() {
    let server = Server::start("");
    for file in ["node.test.js", "formats.test.js"] {
        println!("{}", output(node(&server).arg(file)));
    }
}

#[test]
fn psycopg_and_an_independent_aes_siv() {
    let server = Server::start("");
    println!("{}", output(python(&server).args(PYTEST).arg("test_python.py")));
}
