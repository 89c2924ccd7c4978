//! The recipes in docs/orms.md, as parts of the programs in `pg_test/clients/orms`.

use std::net::TcpListener;
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::{fs, io, thread};

use pg_test::{Edition, Server, output, project};

use crate::clients::{PYTEST, node, python};
use crate::docs::{blocks, page, set_up, set_up_own_schema};

#[path = "../../clients/orms/sqlx_shop/mod.rs"]
mod sqlx_shop;

#[derive(Clone, Copy, Debug, PartialEq)]
enum SetUp {
    Public,
    OwnSchema,
    SqlOnly,
}

const NATIVE: [SetUp; 2] = [SetUp::Public, SetUp::OwnSchema];
const ALL: [SetUp; 3] = [SetUp::Public, SetUp::OwnSchema, SetUp::SqlOnly];

/// A server with the database `shop` of the role `app`, and a template for its tests where the
/// guide asks for one.
fn server(kind: SetUp) -> Server {
    // The tables are so small that the planner would rather read them whole.
    let server = Server::start(
        "enable_seqscan = off\nenable_bitmapscan = off\nsession_preload_libraries = idmint",
    );
    let mut app = server.empty_database_of("app", "shop");
    server.connect().run("ALTER ROLE app CREATEDB");
    if kind == SetUp::Public {
        set_up(&server, Edition::Native, "app", "shop");
        return server;
    }
    for statement in blocks(&page("docs/orms.md"), "sql").next().unwrap().lines() {
        app.run(statement);
    }
    for database in ["shop", "idmint_template"] {
        match kind {
            SetUp::SqlOnly => set_up(&server, Edition::Portable, "app", database),
            _ => set_up_own_schema(&server, "app", database),
        }
    }
    server
}

fn as_app(command: &mut Command, kind: SetUp) -> &mut Command {
    command.env("PGUSER", "app").env("PGDATABASE", "shop").env("SET_UP", format!("{kind:?}"))
}

fn program(server: &Server, name: &str) -> Command {
    let mut command = server.command("/usr/bin/env");
    command.arg(name).current_dir(project("pg_test/clients/orms"));
    command
}

#[test]
fn django() {
    ALL.into_iter().for_each(django_on);
}

fn django_on(kind: SetUp) {
    let server = server(kind);
    let manage = |arguments: &str| {
        let mut python = python(&server);
        python.env("DJANGO_SETTINGS_MODULE", "django_shop.settings").env("PYTHONPATH", "orms");
        output(as_app(&mut python, kind).args(["-m", "django"]).args(arguments.split(' ')))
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
    ALL.into_iter().for_each(rails_on);
}

fn rails_on(kind: SetUp) {
    let server = server(kind);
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
        output(as_app(&mut rails, kind).args(arguments.split(' ')))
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

fn pytest(kinds: &[SetUp], file: &str) {
    for &kind in kinds {
        let server = server(kind);
        println!("{}", output(as_app(&mut python(&server), kind).args(PYTEST).arg(file)));
    }
}

fn node_test(file: &str) {
    for kind in ALL {
        let server = server(kind);
        println!("{}", output(as_app(&mut node(&server), kind).arg(file)));
    }
}

#[test]
fn sqlalchemy() {
    pytest(&ALL, "orms/test_sqlalchemy.py");
}

#[test]
fn asyncpg() {
    pytest(&NATIVE, "orms/test_asyncpg.py");
}

#[test]
fn duckdb() {
    pytest(&NATIVE, "orms/test_duckdb.py");
}

#[test]
fn drizzle() {
    node_test("orms/drizzle.test.js");
}

#[test]
fn typeorm() {
    node_test("orms/typeorm.test.js");
}

#[test]
fn sqlx() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    for server in ALL.map(server) {
        let schema = || server.dump(&["--schema-only", "shop"]);
        runtime.block_on(sqlx_shop::run(server.host(), schema)).unwrap();
    }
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
    NATIVE.into_iter().for_each(jdbc_on);
}

fn jdbc_on(kind: SetUp) {
    // The driver speaks only TCP, so its one connection is relayed to the server's socket.
    let (server, listener) = (server(kind), TcpListener::bind("127.0.0.1:0").unwrap());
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

/// From PostgreSQL 18 on, a session's zone can give the name UTC another meaning.
#[test]
fn the_time_column_for_rails_is_the_same_in_every_zone() {
    let guide = page("docs/orms.md");
    let expression = guide.split("as: \"").nth(1).unwrap().split('"').next().unwrap();
    let server = Server::start("timezone = 'UTC+3'");
    let stored = server.connect().text(&format!(
        "CREATE TABLE t (id bigint, created_at timestamp GENERATED ALWAYS AS ({expression}) STORED);
         INSERT INTO t VALUES (snowflake_min('2026-01-01 12:00Z')) RETURNING created_at"
    ));
    assert_eq!(stored, "2026-01-01 12:00:00");
}

#[test]
fn every_recipe_is_part_of_those_programs() {
    let squeeze = |text: &str| text.split_whitespace().collect::<String>();
    let files = ["-r", "-h", "", "."];
    let programs = squeeze(&output(
        Command::new("grep").args(files).current_dir(project("pg_test/clients/orms")),
    ));
    let guide = page("docs/orms.md");
    let recipes = ["python", "js", "ruby", "yaml", "java", "rust"]
        .into_iter()
        .flat_map(|language| blocks(&guide, language));
    let parts: Vec<_> = recipes.flat_map(|recipe| recipe.split("\n\n")).collect();
    assert!(parts.len() > 10);
    for part in parts {
        assert!(programs.contains(&squeeze(part)), "no program has:\n{part}");
    }
}
