//! Widening and partitioning live tables, from a driver and through psql.

mod interruptions;
mod live;
mod locks;
mod market;
mod oracle;
mod partitioning;
mod refusals;
mod schemas;

use std::fs;
use std::process::Command;

use pg_test::{Server, Session, output};

const OWNER: &str = "dbname=shop user=owner";

fn owner_of(server: &Server, database: &str) -> Session {
    server.connect_as(&format!("dbname={database} user=owner"))
}

/// Makes a database anew, as a copy of `shop`.
fn copy_shop(server: &Server, name: &str) -> Session {
    let mut admin = server.connect();
    admin.run(&format!("DROP DATABASE IF EXISTS {name} (FORCE)"));
    admin.run(&format!("CREATE DATABASE {name} TEMPLATE shop OWNER owner"));
    // Without this, the server sets the copy's sequences back after a crash.
    admin.run("CHECKPOINT");
    owner_of(server, name)
}

/// The call for these arguments.
fn call(arguments: &str) -> String {
    format!("CALL idmint_widen_online({arguments})")
}

/// The script for these arguments.
fn script(owner: &mut Session, arguments: &str) -> String {
    owner.text(&format!("SELECT idmint_widen({arguments})"))
}

/// psql, about to run a script as the owner.
fn psql(server: &Server, database: &str, script: &str) -> Command {
    let (_, path) = tempfile::NamedTempFile::new_in(server.host()).unwrap().keep().unwrap();
    fs::write(&path, script).unwrap();
    let mut psql = server.command("psql");
    psql.args(["-X", "-U", "owner", "-d", database, "-f"]).arg(path);
    psql
}

/// Asks for a script, and runs it.
#[track_caller]
fn run_script(server: &Server, database: &str, arguments: &str) {
    output(&mut psql(server, database, &script(&mut owner_of(server, database), arguments)));
}

/// The lines of a dump of all but idmint's own objects.
fn dump(server: &Server, arguments: &[&str]) -> Vec<String> {
    let mut lines = server.dump(&[&["--exclude-schema=_idmint"], arguments].concat());
    lines.retain(|line| !line.contains("setval('_idmint."));
    lines
}

/// An `update` of a released install in the database `shop` refuses before the swap of its widening
/// and after it, and changes nothing.
pub fn assert_holds_up_an_update(server: &Server, update: &str) {
    let mut owner = server.connect_as(OWNER);
    owner.run("CREATE TABLE parent (id serial PRIMARY KEY); CREATE TABLE child (id integer REFERENCES parent)");
    for (stage, tables) in
        [("Filling the", "public.child, public.parent"), ("Validating the", "public.child")]
    {
        let whole = script(&mut owner, "'{parent}'");
        let stop = whole[..whole.find(stage).unwrap()].rfind('\n').unwrap();
        output(&mut psql(server, "shop", &whole[..stop]));
        let before = server.dump(&["shop"]);
        let refusal = owner.refused(update, "55000");
        assert_eq!(refusal.detail().unwrap(), format!("It concerns these tables: {tables}."));
        pg_test::assert_same(&server.dump(&["shop"]), &before);
    }
    run_script(server, "shop", "'{parent}'");
    owner.run(update);
}
