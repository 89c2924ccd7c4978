//! What one version stored, the next one opens: of idmint, and of PostgreSQL.

use std::fs;
use std::path::PathBuf;

use pg_test::{
    Edition, ReleasedFiles, Server, Session, Stop, VERSION, assert_same, bindir, output, releases,
};

use crate::load::{Ledger, in_parallel, meanwhile};

/// Every type, as a value, in defaults, in indexes and in partition bounds.
const STORE: &str = "
    SELECT idmint_define_layout('acme', make_id_layout('sonyflake', epoch => '2020-11-11Z'));
    CREATE TABLE things (
        id snowflake PRIMARY KEY DEFAULT snowflake_nextval(),
        sony sonyflake DEFAULT acme_nextval(),
        uuid uuid DEFAULT public.uuidv7(),
        object objectid DEFAULT objectid_nextval(),
        layout id_layout DEFAULT make_id_layout(era => true),
        made timestamptz GENERATED ALWAYS AS (acme_timestamp(sony)) STORED
    ) PARTITION BY RANGE (id);
    SELECT idmint_create_partitions('things', now(), now() + '2 days', '1 day');
    CREATE INDEX ON things (object);
    CREATE TABLE hashed (object objectid PRIMARY KEY) PARTITION BY HASH (object);
    CREATE TABLE even PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 0);
    CREATE TABLE odd PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 1);
    CREATE VIEW recent AS SELECT * FROM things WHERE snowflake_between(id, now() - interval '1 day');
    INSERT INTO things SELECT FROM generate_series(1, 1000);
    INSERT INTO hashed SELECT object FROM things;
    CREATE TABLE tokens AS
    SELECT id, id_mask_bigint(id, sha256('key'), 'things') AS of_id,
           id_mask_uuid(uuid, sha256('key')) AS of_uuid,
           id_mask_objectid(object, sha256('key')) AS of_object
      FROM things";

const READ: &str = "
    SELECT recent.*, acme_parts(sony), id_unmask_bigint(of_id, sha256('key'), 'things'),
           id_unmask_uuid(of_uuid, sha256('key')), id_unmask_objectid(of_object, sha256('key')),
           (SELECT tableoid::regclass FROM hashed WHERE object = recent.object)
      FROM recent JOIN tokens USING (id)
     WHERE uuidv7_timestamp(uuid) > 'epoch' AND objectid_between(object, 'epoch')
     ORDER BY id";

fn assert_whole(session: &mut Session, stored: &str) {
    assert_eq!(stored.lines().count(), 1000);
    assert_eq!(session.text(READ), stored);
    let object = session.text("SELECT max(object) FROM hashed");
    session.refused(&format!("INSERT INTO hashed VALUES ('{object}')"), "23505");
    assert!(session.holds(&format!("count(*) = 1 FROM things WHERE object = '{object}'")));
    let added = "INSERT INTO things DEFAULT VALUES RETURNING uuid_version(uuid)";
    assert_eq!(session.int(added), 7);
}

/// The definition of every object of the extension. This disowns them, so that pg_dump prints them.
fn surface(server: &Server, database: &str) -> Vec<String> {
    server.connect_as(&format!("dbname={database}")).run(
        "DELETE FROM pg_init_privs WHERE privtype = 'e';
         DELETE FROM pg_depend
          WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'idmint')",
    );
    server.dump(&["--schema-only", database])
}

/// Puts a release's files in place of today's, until the result is dropped.
pub fn released_files(version: &str) -> ReleasedFiles {
    ReleasedFiles::install(version, &PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("../releases"))
}

const UPDATE: &str = "ALTER EXTENSION idmint UPDATE";

#[test]
#[ignore = "replaces the installed library; make test runs it alone"]
fn each_released_library_s_sql_updates_to_a_fresh_install_and_its_dump_restores() {
    let server = Server::start("");
    server.database_of("owner", "fresh");
    let expected = surface(&server, "fresh");
    assert!(
        expected.iter().any(|line| line.starts_with("CREATE FUNCTION public.snowflake_nextval"))
    );
    for (i, version) in releases(Edition::Native).iter().enumerate() {
        let [full, empty, restored] =
            ["full", "empty", "restored"].map(|name| format!("{name}{i}"));
        let files = released_files(version);
        server.empty_database_of("owner", &empty).run(&files.creation());
        let mut old = server.empty_database_of("owner", &full);
        old.run(&format!("{}; {STORE}", files.creation()));
        let stored = old.text(READ);
        drop(files);

        assert_whole(&mut server.dump_and_restore("owner", &full, &restored), &stored);
        let mut owner = server.connect_as(&format!("dbname={full} user=owner"));
        if version == "0.1.0" {
            let theirs = "CREATE DOMAIN ulid AS text; CREATE FUNCTION ksuid_generate() RETURNS text RETURN ''";
            let clash = owner.refused(&format!("{theirs}; {UPDATE}"), "42710");
            assert_eq!(
                clash.detail(),
                Some("They are: type public.ulid, function public.ksuid_generate().")
            );
        }
        owner.run("INSERT INTO things DEFAULT VALUES");
        assert_eq!(owner.refused(READ, "55000").hint(), Some("Run ALTER EXTENSION idmint UPDATE."));
        owner.refused(&format!("CREATE SCHEMA _idmint CREATE TABLE mine (); {UPDATE}"), "42P06");
        owner.run(UPDATE);
        assert_eq!(owner.text("SELECT idmint_version()"), *VERSION);
        assert_whole(&mut owner, &stored);

        server.connect_as(&format!("dbname={empty} user=owner")).run(UPDATE);
        assert_same(&surface(&server, &empty), &expected);
    }
}

/// A server that has only ever run a release's library, and the database `shop` of that release.
fn released_shop(files: &ReleasedFiles) -> (Server, Session) {
    let mut server = Server::initdb(bindir(), "");
    server.resume();
    let mut owner = server.empty_database_of("owner", "shop");
    owner.run(&files.creation());
    (server, owner)
}

fn connect(server: &Server) -> Session {
    server.connect_as("dbname=shop user=owner")
}

#[test]
#[ignore = "replaces the installed library; make test runs it alone"]
fn inserts_go_on_through_the_update_of_a_released_library_and_grants_survive_it() {
    let (server, _) = released_shop(&released_files("0.3.0"));
    server.connect_as("dbname=shop").run(
        "GRANT EXECUTE ON FUNCTION idmint_advance(), idmint_check() TO owner;
         GRANT USAGE ON SEQUENCE idmint_watermark TO owner;
         REVOKE EXECUTE ON FUNCTION uuidv7_at FROM PUBLIC",
    );
    let [mut owner, mut planned, mut prepared, mut open, mut long] =
        [(); 5].map(|()| connect(&server));
    owner.run("CREATE TABLE busy (id bigint PRIMARY KEY DEFAULT sonyflake_generate())");
    let insert = "INSERT INTO busy SELECT sonyflake_nextval() FROM generate_series(1, 50)";
    prepared.run("PREPARE put AS INSERT INTO busy SELECT FROM generate_series(1, 50)");
    open.run(&format!("BEGIN; {insert}"));
    // This statement is half way through when the update commits.
    long.run("BEGIN; DECLARE ids CURSOR FOR SELECT sonyflake_nextval(), sonyflake_generate() FROM generate_series(1, 1000); MOVE 300 IN ids");
    let inserts = || {
        planned.run(insert);
        prepared.run("EXECUTE put");
    };
    meanwhile(inserts, || owner.run(UPDATE));
    open.run(&format!("{insert}; COMMIT; {insert}"));
    prepared.run("EXECUTE put");
    let rest =
        long.text("LOCK busy IN ACCESS SHARE MODE; FETCH ALL ids").replace(['|', '\n'], "), (");
    long.run(&format!("INSERT INTO busy VALUES ({rest}); COMMIT"));

    owner.run("SELECT idmint_advance(), last_value FROM idmint_watermark; SELECT idmint_check()");
    owner.refused("SELECT nextval('idmint_watermark')", "42501");
    owner.refused("SELECT uuidv7_at(now())", "42501");
}

#[test]
#[ignore = "replaces the installed library; make test runs it alone"]
fn the_update_of_a_released_library_waits_for_the_end_of_a_widening() {
    let (server, _) = released_shop(&released_files("0.3.0"));
    crate::widen::assert_holds_up_an_update(&server, UPDATE);
}

#[test]
#[ignore = "replaces the installed library; make test runs it alone"]
fn each_released_library_works_beside_this_one() {
    // The changelog asks for a restart when coming from 0.1.0.
    for version in &releases(Edition::Native)[1..] {
        let files = released_files(version);
        let (mut server, mut old) = released_shop(&files);
        old.run(STORE);
        let stored = old.text(READ);
        drop(files);

        let mut new = connect(&server);
        let maps = |session: &mut Session| {
            let pid = session.int("SELECT pg_backend_pid() FROM snowflake_nextval()");
            fs::read_to_string(format!("/proc/{pid}/maps"))
                .map(|maps| maps.contains("idmint.so (deleted)"))
        };
        assert_eq!([maps(&mut old).unwrap(), maps(&mut new).unwrap()], [true, false]);

        let (mut ledger, mut sessions) = (Ledger::default(), [old, new]);
        for step in ["", UPDATE] {
            sessions[1].run(step);
            ledger.record(in_parallel(&mut sessions, |s| s.ints("SELECT sonyflake_batch(20000)")));
            for session in &mut sessions {
                ledger.sample(session);
                session.refused("SELECT idmint_advance(now())", "42501");
            }
        }
        sessions.iter_mut().for_each(|session| assert_whole(session, &stored));
        server.restart(Stop::Crash, -10.0);
        ledger.sample(&mut connect(&server));
    }
}

#[test]
#[ignore = "needs two versions of PostgreSQL; make test runs it when it has 15 and 18"]
fn pg_upgrade_keeps_every_type_and_the_watermark() {
    let mut old = Server::start("");
    let mut owner = old.database_of("owner", "shop");
    owner.run(&STORE.replace("public.uuidv7()", "uuidv7()"));
    owner.run(
        "CREATE TABLE texts AS SELECT ulid_generate() AS u, typeid_generate('user') AS t FROM things;
         CREATE UNIQUE INDEX ON texts (u); CREATE UNIQUE INDEX ON texts (t)",
    );
    let texts = "SET enable_seqscan = off; SELECT * FROM texts a JOIN texts b USING (t) WHERE a.u = b.u ORDER BY t";
    let (stored, stored_texts, mut ledger) =
        (owner.text(READ), owner.text(texts), Ledger::default());
    ledger.sample(&mut owner);
    let mut managed = old.portable_database_of("tenant", "managed", "ids");
    managed.run(
        "CREATE TABLE keys (id serial PRIMARY KEY); CREATE TABLE refs (id integer REFERENCES keys)",
    );
    // From 15.20 on, the server gives columns the option pg_attver, which 18.6 cannot restore.
    // These tables have no other option.
    for database in ["dbname=postgres", "dbname=shop", "dbname=managed"] {
        let sql = "UPDATE pg_attribute SET attoptions = NULL WHERE attoptions IS NOT NULL";
        old.connect_as(database).run(sql);
    }
    old.stop(Stop::Clean);

    let mut new = Server::initdb(std::env::var("IDMINT_OUTER_BINDIR").unwrap().into(), "");
    let mut upgrade = new.owner_command("pg_upgrade");
    upgrade.args(["--no-sync", "-D", "data", "-b"]).arg(bindir()).arg("-d").arg(old.path("data"));
    let upgrade = upgrade.output();
    let logs =
        || output(new.command("/bin/sh").args(["-c", "tail -n 20 data/pg_upgrade*/*/log/*dump*"]));
    assert!(upgrade.unwrap().status.success(), "{}", logs());
    new.set_clock(-600.0);
    new.resume();

    let mut owner = new.connect_as("dbname=shop user=owner");
    ledger.sample(&mut owner);
    assert_whole(&mut owner, &stored);
    assert_eq!(owner.text(texts), stored_texts);
    let default = "SELECT column_default FROM information_schema.columns
                    WHERE (table_name, column_name) = ('things', 'uuid')";
    assert_eq!(owner.text(default), "public.uuidv7()");

    // The tools' bodies were printed for one catalog, and have been bound to another.
    let mut managed = new.connect_as("dbname=managed user=tenant");
    managed.run("CALL ids.idmint_widen_online('{keys}')");
    assert_eq!(managed.text("SELECT pg_typeof(min(id)) FROM refs"), "bigint");
}
