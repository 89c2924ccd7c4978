//! The files in `pg_test/sql`, against their output in `pg_test/expected`.

use pg_test::{Server, bindir, output, project};

#[test]
fn make_installcheck_finds_the_expected_output() {
    let server = Server::start("");
    let mut make = server.command("/usr/bin/make");
    make.env("PG_CONFIG", bindir().join("pg_config"));
    let printed = output(make.arg("installcheck").current_dir(project("")));
    assert!(printed.contains("tests passed"), "{printed}");
}
