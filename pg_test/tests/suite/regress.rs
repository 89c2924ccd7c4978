//! The files in `pg_test/sql`, against their output in `pg_test/expected`.

use std::fs;

use pg_test::{Server, output, project};

#[test]
fn sql_files_give_their_expected_output() {
    let server = Server::start("");
    let lib = output(server.command("pg_config").arg("--pkglibdir"));
    let results = format!("{}/regress", env!("CARGO_TARGET_TMPDIR"));
    let files = fs::read_dir(project("pg_test/sql")).unwrap();
    let status = server
        .command(format!("{lib}/pgxs/src/test/regress/pg_regress"))
        .args(["--load-extension=idmint", "--outputdir", &results, "--inputdir"])
        .arg(project("pg_test"))
        .arg("--bindir")
        .arg(pg_test::bindir())
        .args(files.map(|file| file.unwrap().path().file_stem().unwrap().to_owned()))
        .status()
        .unwrap();
    let differences = fs::read_to_string(format!("{results}/regression.diffs"));
    assert!(status.success(), "{}", differences.unwrap_or_default());
}
