//! `idmint_widen`, whose scripts run through psql as a DBA would run them.

mod live;
mod market;
mod refusals;
mod schemas;

use std::fs;
use std::process::Command;

use pg_test::{Server, Session, output};

/// The script for these arguments.
fn script(owner: &mut Session, arguments: &str) -> String {
    owner.text(&format!("SELECT idmint_widen({arguments})"))
}

/// psql, about to run a script as this role.
fn psql_as(server: &Server, role: &str, database: &str, script: &str) -> Command {
    let (_, path) = tempfile::NamedTempFile::new_in(server.host()).unwrap().keep().unwrap();
    fs::write(&path, script).unwrap();
    let mut psql = server.command("psql");
    psql.args(["-X", "-U", role, "-d", database, "-f"]).arg(path);
    psql
}

fn psql(server: &Server, database: &str, script: &str) -> Command {
    psql_as(server, "owner", database, script)
}

/// Asks for a script, and runs it.
#[track_caller]
fn widen(server: &Server, database: &str, arguments: &str) {
    let script =
        script(&mut server.connect_as(&format!("dbname={database} user=owner")), arguments);
    output(&mut psql(server, database, &script));
}

/// The script, cut off before the line that has this in it.
fn until<'a>(script: &'a str, words: &str) -> &'a str {
    &script[..script[..script.find(words).unwrap()].rfind('\n').unwrap()]
}

/// The lines of a dump of the schema, in an order that does not depend on that of the columns.
fn schema(server: &Server, arguments: &[&str]) -> Vec<String> {
    let dump = server.dump(&[&["--schema-only"], arguments].concat()).join("\n");
    let sorted = |statement: &str| {
        let mut lines: Vec<_> = statement.lines().map(|line| line.trim_end_matches(',')).collect();
        if statement.starts_with("CREATE TABLE") {
            lines[1..].sort_unstable();
        }
        lines.join("\n")
    };
    let mut statements: Vec<_> = dump.split(";\n").map(sorted).collect();
    statements.sort_unstable();
    statements.iter().flat_map(|statement| statement.lines().map(String::from)).collect()
}

/// An `update` of the database `shop` refuses before a widening's swap and after it, and changes nothing.
pub fn assert_holds_up_an_update(server: &Server, update: &str) {
    let mut owner = server.connect_as("dbname=shop user=owner");
    owner.run("CREATE TABLE parent (id serial PRIMARY KEY); CREATE TABLE child (id integer REFERENCES parent)");
    for (stage, tables) in
        [("Filling the", "public.child, public.parent"), ("Validating the", "public.child")]
    {
        output(&mut psql(server, "shop", until(&script(&mut owner, "'{parent}'"), stage)));
        let before = server.dump(&["shop"]);
        let refusal = owner.refused(update, "55000");
        assert_eq!(refusal.detail().unwrap(), format!("It concerns these tables: {tables}."));
        pg_test::assert_same(&server.dump(&["shop"]), &before);
    }
    widen(server, "shop", "'{parent}'");
    owner.run(update);
}
