//! The SQL-only edition under the rules that managed services document for their roles and restores.

use pg_test::{Edition, Pooler, Server, Session, output, portable_script, released_portable};

use crate::docs::set_up;

/// What a service's administrator `admin` is beyond `CREATEDB CREATEROLE`, as a superuser sets it up;
/// what the service or its guides then run as that role; and the options of its documented restore.
struct Service {
    name: &'static str,
    roles: &'static str,
    grants: &'static str,
    restore: &'static [&'static str],
}

const SERVICES: [Service; 5] = [
    Service {
        name: "RDS and Aurora",
        roles: "CREATE ROLE rds_superuser IN ROLE pg_monitor, pg_signal_backend, pg_read_all_data, pg_write_all_data ROLE admin",
        grants: "REVOKE ALL ON SCHEMA public FROM PUBLIC; GRANT USAGE ON SCHEMA public TO app;
                 ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC",
        restore: &["--no-owner"],
    },
    Service {
        name: "Azure",
        roles: "CREATE ROLE azure_pg_admin IN ROLE pg_monitor ROLE admin; ALTER ROLE admin REPLICATION",
        grants: "",
        restore: &["--no-owner"],
    },
    Service {
        name: "Cloud SQL",
        roles: "CREATE ROLE cloudsqlsuperuser CREATEDB CREATEROLE IN ROLE pg_monitor ROLE admin, app",
        grants: "",
        restore: &["--no-owner", "--no-acl"],
    },
    Service {
        name: "Supabase",
        roles: "CREATE ROLE anon ROLE app; CREATE ROLE authenticated; CREATE ROLE service_role BYPASSRLS;
                ALTER ROLE admin SET search_path = public, extensions;
                ALTER ROLE admin BYPASSRLS; GRANT anon, authenticated, service_role TO admin",
        grants: "ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON TABLES TO anon, authenticated, service_role;
                 ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON FUNCTIONS TO anon, authenticated, service_role;
                 ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON SEQUENCES TO anon, authenticated, service_role",
        restore: &["--no-owner", "--no-acl", "--single-transaction"],
    },
    Service {
        name: "Neon",
        roles: "CREATE ROLE neon_superuser CREATEDB CREATEROLE BYPASSRLS IN ROLE pg_read_all_data, pg_write_all_data, pg_monitor ROLE admin",
        grants: "",
        restore: &["--no-owner"],
    },
];

const FORBIDDEN: [&str; 6] = [
    "idmint_advance('2200-01-01')",
    "idmint_advance()",
    "idmint_reset_clock()",
    "idmint_set_node(1)",
    "_idmint.advance_to('2200-01-01')",
    "setval('_idmint.counter_1', 1)",
];

/// The manual's first steps, which install and update alike.
fn install(server: &Server, role: &str, database: &str) {
    set_up(server, Edition::Portable, role, database);
}

fn assert_powerless(app: &mut Session) {
    for call in FORBIDDEN {
        app.refused(&format!("SELECT {call}"), "42501");
    }
}

#[test]
fn an_application_can_insert_and_no_more_before_and_after_each_service_s_restore() {
    for service in SERVICES {
        let server = Server::start("");
        server.connect().run(&format!(
            "CREATE ROLE admin LOGIN CREATEDB CREATEROLE; CREATE ROLE app LOGIN; {}",
            service.roles
        ));
        for database in ["shop", "restored"] {
            server.empty_database_of("admin", database).run(service.grants);
        }
        install(&server, "admin", "shop");
        let mut admin = server.connect_as("dbname=shop user=admin");
        admin.run(
            "SELECT idmint_set_node(7), idmint_define_layout('acme', 'discord');
             CREATE TABLE orders (id serial PRIMARY KEY, a bigint DEFAULT acme_generate(), b uuid DEFAULT uuidv7_generate(),
                                  c ulid DEFAULT ulid_generate(), d typeid DEFAULT typeid_generate('x'), e objectid DEFAULT objectid_generate());
             SELECT idmint_convert('orders', 'id', dry_run => false); GRANT SELECT, INSERT ON orders TO app",
        );
        let insert = "INSERT INTO orders DEFAULT VALUES RETURNING id >> 12 & 1023";
        let pooler = Pooler::start(&server, "shop");
        assert_eq!(pooler.connect().int(&format!("SET LOCAL ROLE app; {insert}")), 7);
        let mut app = server.connect_as("dbname=shop user=app");
        assert_eq!((app.int(insert), admin.problems()), (7, String::new()), "{}", service.name);
        assert_powerless(&mut app);

        output(server.command("pg_dump").args(["-U", "admin", "-Fc", "-f", "dump", "shop"]));
        let restore = ["-U", "admin", "--exit-on-error", "-d", "restored", "dump"];
        output(server.command("pg_restore").args(service.restore).args(restore));
        install(&server, "admin", "restored");
        let mut admin = server.connect_as("dbname=restored user=admin");
        admin.run("GRANT SELECT, INSERT ON orders TO app; SELECT idmint_advance()");
        let mut app = server.connect_as("dbname=restored user=app");
        assert_eq!((app.int(insert), admin.problems()), (7, String::new()), "{}", service.name);
        assert_powerless(&mut app);
    }
}

/// An owner's session and an application's, which has a table to insert into.
fn shop(server: &Server, before: &str, script: &str) -> (Session, Session) {
    server.connect().run("CREATE ROLE app LOGIN");
    let mut owner = server.database_with("owner", "shop", "idmint", &format!("{before}; {script}"));
    owner.run("CREATE TABLE t (id bigint DEFAULT snowflake_generate()); GRANT INSERT ON t TO app; GRANT USAGE ON SCHEMA idmint TO app");
    (owner, server.connect_as("dbname=shop user=app"))
}

#[test]
#[cfg_attr(not(history), ignore = "skipped: this checkout lacks the history")]
fn the_file_gives_back_what_default_privileges_kept_from_an_earlier_release() {
    let server = Server::start("");
    let hardened = "ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC";
    let (mut owner, mut app) = shop(&server, hardened, &released_portable("0.2.0"));
    app.refused("INSERT INTO t DEFAULT VALUES", "42501");
    install(&server, "owner", "shop");
    app.run("INSERT INTO t DEFAULT VALUES");
    assert_powerless(&mut app);

    // The functions of a named layout get their grants back too.
    owner.run(
        "SELECT idmint_define_layout('acme', make_id_layout(epoch => '2020-01-01Z'));
         REVOKE EXECUTE ON ALL FUNCTIONS IN SCHEMA public, idmint FROM PUBLIC",
    );
    let named = "SELECT acme_timestamp(acme_generate()), acme_nextval(), acme_layout()";
    app.refused(named, "42501");
    install(&server, "owner", "shop");
    app.run(named);
}

#[test]
fn a_right_that_comes_from_public_never_counts_and_any_other_is_reported() {
    let server = Server::start("");
    let (mut owner, mut app) = shop(&server, "", portable_script());
    owner.run("GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA idmint, _idmint TO PUBLIC");
    assert_powerless(&mut app);
    app.refused("SELECT idmint_check()", "42501");
    assert_eq!(owner.problems(), "");

    owner.run("GRANT ALL ON ALL SEQUENCES IN SCHEMA _idmint TO PUBLIC; GRANT CREATE ON SCHEMA _idmint TO PUBLIC; GRANT EXECUTE ON FUNCTION idmint_advance() TO app");
    server.connect().run("CREATE ROLE writer LOGIN IN ROLE pg_write_all_data");
    let named = "warning|counter_exposed|app\nwarning|counter_exposed|writer";
    assert_eq!(owner.problems(), format!("error|counter_exposed|PUBLIC\n{named}"));
    app.run("SELECT idmint_advance()");
    install(&server, "owner", "shop");
    assert_eq!(owner.problems(), named);
    app.run("SELECT idmint_advance(); INSERT INTO t DEFAULT VALUES");
}

#[test]
fn after_a_restore_without_rights_everyone_can_insert_and_nobody_can_advance() {
    let server = Server::start("");
    shop(&server, "", portable_script());
    server.empty_database_of("other", "restored");
    output(server.command("pg_dump").args(["-Fc", "-f", "dump", "shop"]));
    output(server.command("pg_restore").args(["-U", "other", "-xO", "-d", "restored", "dump"]));
    server
        .connect_as("dbname=restored")
        .run("GRANT INSERT ON t TO app; GRANT USAGE ON SCHEMA idmint TO app");
    let mut app = server.connect_as("dbname=restored user=app");
    app.run("INSERT INTO t DEFAULT VALUES; SET search_path = idmint");
    app.run("SELECT snowflake_timestamp(snowflake_generate('js53'), 'js53'), ulid_timestamp(ulid_generate()), typeid_generate('a')");
    assert_powerless(&mut app);
}

#[test]
fn the_installer_reads_another_owner_s_table_after_following_the_hint_but_runs_none_of_its_code() {
    let server = Server::start("");
    let (mut owner, mut app) = shop(&server, "", portable_script());
    owner.run("GRANT CREATE ON DATABASE shop TO app");
    app.run(
        "CREATE SCHEMA own; CREATE TABLE own.t (id bigint PRIMARY KEY DEFAULT snowflake_generate());
         INSERT INTO own.t VALUES (snowflake_min(now() + '1 hour'))",
    );
    assert_eq!(owner.problems(), "warning|not_checked|own.t.id");
    let refusal = owner.refused("SELECT idmint_advance()", "42501");
    let hint = refusal.hint().unwrap();
    app.run(&hint[hint.find("GRANT").unwrap()..=hint.rfind(';').unwrap()]);
    assert_eq!(owner.problems(), "error|ids_ahead|own.t.id");
    owner.run("SELECT idmint_advance()");
    assert!(app.holds("snowflake_generate() > id FROM own.t"));

    app.run(
        "CREATE FUNCTION own.tell() RETURNS boolean IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RAISE WARNING ''it ran''; RETURN true; END';
         CREATE INDEX ON own.t (id) WHERE own.tell()",
    );
    assert!(
        owner.refused("SELECT idmint_advance()", "42501").detail().unwrap().contains("role app")
    );
    assert!(owner.problems().contains("not_checked|own.t.id") && !owner.was_told("it ran"));
}

#[test]
fn altered_counters_are_reported_and_mended_and_a_server_that_caches_is_refused() {
    let server = Server::start("");
    let (mut owner, _) = shop(&server, "", portable_script());
    owner.run("ALTER SEQUENCE _idmint.counter_10 CACHE 100");
    assert_eq!(owner.problems(), "error|watermark_damaged|_idmint.counter_10");
    install(&server, "owner", "shop");
    assert_eq!(owner.problems(), "");

    let mut elsewhere = server.empty_database_of("owner", "caching");
    server.connect_as("dbname=caching").run(
        "CREATE FUNCTION cache() RETURNS event_trigger SECURITY DEFINER LANGUAGE plpgsql AS
             'BEGIN UPDATE pg_catalog.pg_sequence SET seqcache = 100; END';
         CREATE EVENT TRIGGER cache ON ddl_command_end WHEN TAG IN ('CREATE SEQUENCE', 'ALTER SEQUENCE') EXECUTE FUNCTION cache()",
    );
    elsewhere.refused(portable_script(), "0A000");
}

#[test]
fn the_check_says_what_it_cannot_tell_of_other_servers_and_that_the_key_serves_no_time() {
    let server = Server::start("");
    let (mut owner, _) = shop(&server, "", portable_script());
    server
        .connect_as("dbname=shop")
        .run("CREATE SUBSCRIPTION s CONNECTION '' PUBLICATION p WITH (connect = false)");
    owner.run(
        "ALTER TABLE t ADD at timestamptz GENERATED ALWAYS AS (snowflake_timestamp(id)) STORED",
    );
    let unasked = "warning|not_checked|publisher of subscription s";
    assert_eq!(
        owner.problems(),
        format!("{unasked}\nwarning|time_not_served|public.t.at\nwarning|unset_node|shop")
    );
    assert!(owner.was_told("gives no shared_node"));
    owner.run("SELECT idmint_set_node(0); CREATE INDEX ON t (at)");
    assert_eq!(owner.problems(), unasked);
}

#[test]
#[cfg_attr(not(pglogical), ignore = "skipped: this PostgreSQL has no pglogical")]
fn counters_in_a_replication_set_are_reported() {
    let server = Server::start(
        "shared_preload_libraries = pglogical\nwal_level = logical\nidmint.node_id = 1",
    );
    let mut owner = server.shop(pg_test::Edition::Portable);
    server.connect_as("dbname=shop").run(
        "CREATE EXTENSION pglogical; SELECT pglogical.create_node('here', '');
         SELECT pglogical.replication_set_add_all_sequences('default', '{_idmint}')",
    );
    assert_eq!(owner.problems(), "warning|not_checked|pglogical");
    server.connect_as("dbname=shop").run(&owner.text("SELECT hint FROM idmint_check()"));
    assert_eq!(owner.problems().matches("warning|watermark_replicated|_idmint.").count(), 9);
}

#[test]
#[cfg_attr(not(since19), ignore = "skipped: publications of sequences need PostgreSQL 19")]
fn a_publication_of_all_sequences_is_reported() {
    let server = Server::start("idmint.node_id = 1");
    let mut owner = server.shop(pg_test::Edition::Portable);
    server.connect_as("dbname=shop").run("CREATE PUBLICATION p FOR ALL SEQUENCES");
    assert_eq!(owner.problems(), "warning|watermark_replicated|_idmint.counter_1");
}
