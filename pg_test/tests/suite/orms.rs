//! The recipes in docs/orms.md, as parts of the programs in `pg_test/clients/orms`.

use std::net::TcpListener;
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::{fs, io, thread};

use pg_test::{Edition, Server, both_editions, output, project};

use crate::clients::{PYTEST, node, python};
use crate::docs::{blocks, page, set_up};

both_editions!(django, sqlalchemy, drizzle);

/// A server with the database `shop` of the role `app`, and a template for its tests, as the guide says.
fn server(edition: Edition) -> Server {
    // The tables are so small that the planner would rather read them whole.
    let server = Server::start(
        "enable_seqscan = off\nenable_bitmapscan = off\nsession_preload_libraries = idmint",
    );
    let mut app = server.empty_database_of("app", "shop");
    server.connect().run("ALTER ROLE app CREATEDB");
    for statement in blocks(&page("docs/orms.md"), "sql").next().unwrap().lines() {
        app.run(statement);
    }
    for database in ["shop", "idmint_template"] {
        set_up(&server, edition, "app", database);
    }
    server
}

fn as_app(command: &mut Command, edition: Edition) -> &mut Command {
    command.env("PGUSER", "app").env("PGDATABASE", "shop").env("EDITION", format!("{edition:?}"))
}

fn program(server: &Server, name: &str) -> Command {
    let mut command = server.command("/usr/bin/env");
    command.arg(name).current_dir(project("pg_test/clients/orms"));
    command
}

fn django(edition: Edition) {
    let server = server(edition);
    let manage = |arguments: &str| {
        let mut python = python(&server);
        python.env("DJANGO_SETTINGS_MODULE", "django_shop.settings").env("PYTHONPATH", "orms");
        output(as_app(&mut python, edition).args(["-m", "django"]).args(arguments.split(' ')))
    };
    manage("migrate");
    manage("test django_shop --parallel 2");
    manage("loaddata orders");
    let rows = manage("dumpdata");
    assert_eq!(rows.matches("2024-05-01T12:00:00Z").count(), 2);

    // Django's own dump holds only rows, so the schema takes the server's.
    let schema = server.path("schema.dump");
    output(
        server
            .command("pg_dump")
            .args(["-Fc", "--exclude-table-data=django_shop_order", "shop", "-f"])
            .arg(&schema),
    );
    server.connect().run("DROP DATABASE shop");
    output(
        server
            .command("pg_restore")
            .args(["--exit-on-error", "--create", "-d", "postgres"])
            .arg(&schema),
    );
    fs::write(server.path("rows.json"), &rows).unwrap();
    manage(&format!("loaddata {}", server.path("rows.json").display()));
    assert_eq!(manage("dumpdata"), rows);
    manage("migrate --check");
    manage("makemigrations --check --dry-run");
}

#[test]
#[cfg_attr(not(debian), ignore = "skipped: Rails comes from Debian")]
fn rails() {
    [Edition::Native, Edition::Portable].into_iter().for_each(rails_on);
}

fn rails_on(edition: Edition) {
    let server = server(edition);
    output(program(&server, "cp").args(["-r", "rails_shop"]).arg(server.path("")));
    let unpacked = format!("{}/../rails/usr", env!("CARGO_TARGET_TMPDIR"));
    let gems = fs::read_dir(format!("{unpacked}/share/rubygems-integration/all/gems")).unwrap();
    let libraries: String =
        gems.map(|gem| format!("{}/lib:", gem.unwrap().path().display())).collect();
    let rails = |arguments: &str| {
        let mut rails = server.command(server.path("rails_shop/bin/rails"));
        rails
            .current_dir(server.path("rails_shop"))
            .env("RUBYLIB", format!("{libraries}{unpacked}/lib/ruby/vendor_ruby"));
        output(as_app(&mut rails, edition).args(arguments.split(' ')))
    };
    let schema = || fs::read_to_string(server.path("rails_shop/db/schema.rb")).unwrap();
    rails("db:migrate db:test:prepare");
    let migrated = schema();
    for (table, key) in
        [("orders", "bigint"), ("posts", "ulid"), ("users", "typeid"), ("sales", "snowflake")]
    {
        assert!(
            migrated.contains(&format!("create_table \"{table}\", id: :{key}, default: ->")),
            "{migrated}"
        );
    }
    let report = rails("test");
    assert!(
        report.contains("6 runs,") && report.contains("0 failures, 0 errors, 0 skips"),
        "{report}"
    );
    rails("db:schema:load db:schema:dump db:abort_if_pending_migrations");
    assert_eq!(schema(), migrated);
}

fn pytest(edition: Edition, file: &str) {
    let server = server(edition);
    println!("{}", output(as_app(&mut python(&server), edition).args(PYTEST).arg(file)));
}

fn sqlalchemy(edition: Edition) {
    pytest(edition, "orms/test_sqlalchemy.py");
}

#[test]
fn asyncpg() {
    pytest(Edition::Native, "orms/test_asyncpg.py");
}

fn drizzle(edition: Edition) {
    let server = server(edition);
    println!("{}", output(as_app(&mut node(&server), edition).arg("orms/drizzle.test.js")));
}

#[test]
fn rust_postgres() {
    let server = Server::start("");
    let mut client = postgres::Client::connect(&server.conninfo(), postgres::NoTls).unwrap();
    let ulid = "01HADMK0000000000000000001";
    assert!(client.query_one("SELECT $1::ulid", &[&ulid]).is_err());
    let row = client
        .query_one("SELECT id::text FROM CAST($1::text::ulid AS ulid) AS id", &[&ulid])
        .unwrap();
    assert_eq!(row.get::<_, &str>(0), ulid);
}

#[test]
fn jdbc() {
    // The driver speaks only TCP, so its one connection is relayed to the server's socket.
    let (server, listener) = (server(Edition::Native), TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("jdbc:postgresql://{}/shop?user=app", listener.local_addr().unwrap());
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
    let guide = page("docs/orms.md");
    let recipes = ["python", "js", "ruby", "yaml", "java"]
        .into_iter()
        .flat_map(|language| blocks(&guide, language));
    let parts: Vec<_> = recipes.flat_map(|recipe| recipe.split("\n\n")).collect();
    assert!(parts.len() > 10);
    for part in parts {
        assert!(programs.contains(&squeeze(part)), "no program has:\n{part}");
    }
}
