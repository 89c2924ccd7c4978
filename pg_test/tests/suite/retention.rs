//! `idmint_drop_partitions` drops no row that may be new.

use pg_test::{Server, Session, project};

use crate::docs::blocks;

const DROP: &str = "SELECT idmint_drop_partitions('t', now() - interval '90 days', false)";

fn in_each_edition(test: impl Fn(&mut Session)) {
    let server = Server::start("");
    test(&mut server.database_of("owner", "native"));
    test(&mut server.portable_database_of("owner", "plain", "ids"));
}

#[test]
fn former_serials_are_kept_and_old_ids_go() {
    let server = Server::start("");
    let mut owner = server.database_of("owner", "shop");
    // The second start reads as a time in 2011.
    for key in ["bigserial", "bigint GENERATED ALWAYS AS IDENTITY (START 90000000000000000)"] {
        owner.run(&format!(
            "CREATE TABLE t (id {key} PRIMARY KEY) PARTITION BY RANGE (id);
             CREATE TABLE serials PARTITION OF t FOR VALUES FROM (MINVALUE) TO (100000000000000000);
             INSERT INTO t DEFAULT VALUES;
             SELECT idmint_create_partitions('t', now(), now() + '1 day', '1 day', 'twitter');
             SELECT idmint_convert('t', 'id', false), idmint_create_partitions('t', '2020-01-01Z', '2020-01-02Z', '1 day');
             INSERT INTO t VALUES (snowflake_min('2020-01-01 12:00Z'))"
        ));
        assert_eq!(owner.text(DROP), "public.t_20200101", "{key}");
        assert!(owner.was_told(
            "ALTER TABLE public.t DETACH PARTITION public.serials; DROP TABLE public.serials;"
        ));
        assert_eq!(owner.int("SELECT count(*) FROM t"), 1);
        owner.run("DELETE FROM t");
        assert_eq!(owner.text(DROP), "public.serials");
        owner.run("DROP TABLE t");
    }
}

#[test]
fn uuids_of_other_versions_and_rows_that_cannot_be_seen_are_kept() {
    in_each_edition(|owner| {
        owner.run(
            "CREATE TABLE t (id uuid) PARTITION BY RANGE (id);
             CREATE TABLE rest PARTITION OF t FOR VALUES FROM (MINVALUE) TO (uuidv7_min('2020-01-01Z'));
             INSERT INTO t VALUES ('00a00000-0000-4000-8000-000000000000'), (uuidv7_min('2019-01-01Z'))",
        );
        assert_eq!(owner.text(DROP), "");
        assert!(owner.was_told("not of version 7"));
        owner.run("DELETE FROM t WHERE uuid_version(id) = 4; ALTER TABLE rest ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY");
        assert_eq!(owner.text(DROP), "");
        assert!(owner.was_told("could not be read"));
        owner.run("ALTER TABLE rest DISABLE ROW LEVEL SECURITY");
        assert_eq!(
            owner.text(&format!("BEGIN ISOLATION LEVEL REPEATABLE READ; {DROP}; COMMIT")),
            ""
        );
        assert_eq!(owner.text(DROP), "public.rest");
    });
}

#[test]
fn a_key_of_the_layout_s_first_day_is_kept_without_any_sequence() {
    in_each_edition(|owner| {
        owner.run(
            "CREATE TABLE t (id bigint DEFAULT snowflake_generate()) PARTITION BY RANGE (id);
             SELECT idmint_create_partitions('t', '2010-11-04Z', '2010-11-07Z', '1 day');
             INSERT INTO t VALUES (12345), (snowflake_min('2010-11-06 12:00Z'))",
        );
        assert_eq!(owner.text(DROP), "public.t_20101105\npublic.t_20101106");
        assert_eq!(owner.ints("TABLE t"), [12345]);
    });
}

#[test]
fn the_documented_job_gives_way_to_a_long_reader() {
    let page = std::fs::read_to_string(project("docs/partitions.md")).unwrap();
    let server = Server::start("");
    let (mut job, mut reader) = (server.connect(), server.connect());
    job.run(&blocks(&page, "sql").collect::<String>());
    job.run("SELECT idmint_create_partitions('events', '2020-01-01Z', '2020-01-02Z', '1 day'); SET lock_timeout = 0");
    reader.run("BEGIN; TABLE events");
    job.refused("CALL drop_old_events()", "55P03");
    reader.run("COMMIT");
    job.run("CALL drop_old_events()");
    assert!(job.holds("to_regclass('events_20200101') IS NULL"));
}
