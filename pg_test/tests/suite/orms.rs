//! The recipes in docs/orms.md, as parts of the programs in `pg_test/clients/orms`.

use std::net::TcpListener;
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::{fs, io, thread};

use pg_test::{Server, output, project};

use crate::clients::{PYTEST, node, python};
use crate::docs::blocks;

/// A server that is set up as the guide says.
fn server() -> Server {
    // The tables are so small that the planner would rather read them whole.
    let server = Server::start("enable_seqscan = off\nenable_bitmapscan = off");
    let guide = fs::read_to_string(project("docs/orms.md")).unwrap();
    server.connect().run("DROP EXTENSION idmint");
    server.connect().run(blocks(&guide, "sql").next().unwrap());
    server
}

fn program(server: &Server, name: &str) -> Command {
    let mut command = server.command("/usr/bin/env");
    command.arg(name).current_dir(project("pg_test/clients/orms"));
    command
}

#[test]
fn django_sqlalchemy_and_asyncpg() {
    for name in ["django", "sqlalchemy", "asyncpg"] {
        let server = server();
        println!("{}", output(python(&server).args(PYTEST).arg(format!("orms/test_{name}.py"))));
    }
}

#[test]
fn drizzle() {
    let server = server();
    println!("{}", output(node(&server).arg("orms/drizzle.test.js")));
}

#[test]
fn active_record() {
    let server = server();
    println!("{}", output(program(&server, "/usr/bin/ruby").arg("active_record_test.rb")));
}

#[test]
fn jdbc() {
    // The driver speaks only TCP, so its one connection is relayed to the server's socket.
    let (server, listener) = (server(), TcpListener::bind("127.0.0.1:0").unwrap());
    let url =
        format!("jdbc:postgresql://{}/postgres?user=postgres", listener.local_addr().unwrap());
    let socket = UnixStream::connect(server.path(".s.PGSQL.5432")).unwrap();
    thread::spawn(move || {
        let (client, _) = listener.accept().unwrap();
        thread::scope(|scope| {
            scope.spawn(|| io::copy(&mut &client, &mut &socket));
            io::copy(&mut &socket, &mut &client)
        })
    });
    let options = ["-ea", "-cp", "/usr/share/java/postgresql.jar", "Shop.java", &url];
    output(program(&server, "java").args(options));
}

#[test]
fn every_recipe_is_part_of_those_programs() {
    let squeeze = |text: &str| text.split_whitespace().collect::<String>();
    let files = ["-r", "-h", "", "."];
    let programs = squeeze(&output(
        Command::new("grep").args(files).current_dir(project("pg_test/clients/orms")),
    ));
    let guide = fs::read_to_string(project("docs/orms.md")).unwrap();
    let recipes =
        ["python", "js", "ruby", "java"].into_iter().flat_map(|language| blocks(&guide, language));
    let parts: Vec<_> = recipes.flat_map(|recipe| recipe.split("\n\n")).collect();
    assert!(parts.len() > 10);
    for part in parts {
        assert!(programs.contains(&squeeze(part)), "no program has:\n{part}");
    }
}
