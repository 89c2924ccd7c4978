//! `idmint_drop_partitions` drops no row that may be new.

use fastrand::Rng;
use pg_test::{Server, Session, project, setting};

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

#[test]
fn a_partition_is_judged_in_the_layout_that_it_was_made_in() {
    in_each_edition(|owner| {
        owner.run(
            "CREATE TABLE t (id bigint DEFAULT snowflake_generate('discord')) PARTITION BY RANGE (id);
             SELECT idmint_create_partitions('t', now(), now() + '1 day', '1 day'), idmint_create_partitions('t', '2020-01-01Z', '2020-01-02Z', '1 day');
             INSERT INTO t DEFAULT VALUES; ALTER TABLE t ALTER id SET DEFAULT snowflake_generate()",
        );
        assert!(owner.holds("bool_or(now() BETWEEN since AND until) FROM idmint_partitions('t')"));
        assert_eq!(owner.text(DROP), "public.t_20200101");
        // As after a restore without comments.
        owner.run("DO $$BEGIN EXECUTE (SELECT string_agg(format('COMMENT ON TABLE %s IS NULL', partition), ';') FROM idmint_partitions('t')); END$$");
        assert_eq!(owner.text(DROP), "");
        assert!(owner.was_told("may be of another layout"));
    });
}

#[test]
fn a_partition_that_is_in_use_is_kept_and_named_in_both_runs() {
    in_each_edition(|owner| {
        owner.run(
            "CREATE TABLE t (id snowflake PRIMARY KEY DEFAULT snowflake_generate()) PARTITION BY RANGE (id);
             SELECT idmint_create_partitions('t', '2020-01-01Z', '2020-01-04Z', '1 day'); CREATE VIEW last_day AS TABLE t_20200103;
             INSERT INTO t VALUES (snowflake_min('2020-01-01Z')), (snowflake_min('2020-01-02Z'));
             CREATE TABLE child (parent bigint REFERENCES t); INSERT INTO child VALUES (snowflake_min('2020-01-01Z'))",
        );
        for run in [DROP.replace("false", "true"), DROP.into()] {
            assert_eq!(owner.text(&run), "public.t_20200102");
            let told = owner.notices().concat();
            assert!(
                told.contains("t_20200101 is kept") && told.contains("t_20200103 is kept"),
                "{told}"
            );
        }
        owner.run("ALTER TABLE child ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY; DROP VIEW last_day");
        assert_eq!(owner.text(DROP), "");
        assert!(owner.was_told("could not be read"));
    });
}

/// Each row has its true time beside its key. Keys come from sequences, from several layouts and
/// from `gen_random_uuid`, while defaults and sequences change.
#[test]
fn no_young_row_is_dropped_and_no_partition_of_old_ids_is_kept() {
    const CUT: &str = "now() - interval '90 days'";
    in_each_edition(|owner| {
        let mut dropped = 0;
        for seed in 0..setting("SCENES").unwrap_or(12) {
            let mut random = Rng::with_seed(seed);
            let is_uuid = seed % 4 == 3;
            begin_a_table(owner, &mut random, is_uuid);
            let mut layout = "twitter";
            for _ in 0..20 {
                let days = random.choice([0, 0, 30, 89, 92, 200, 400, 700]).unwrap();
                let at = format!("now() - interval '{days} days {} s'", random.u32(2..86_400));
                let add = |key: &str, true_time: &str, is_id: bool| {
                    format!(
                        "SELECT idmint_create_partitions('t', {at}, {at} + '1 s', '1 day');
                         INSERT INTO t VALUES ({key}, {true_time}, {is_id}) ON CONFLICT DO NOTHING"
                    )
                };
                let step = match (random.u8(..8), is_uuid) {
                    (0, true) => add(
                        &format!("overlay(uuidv7_at({at})::text PLACING '4' FROM 15)::uuid"),
                        "now()",
                        false,
                    ),
                    (0, false) => {
                        layout =
                            random.choice(["twitter", "discord", "pgedge", "instagram"]).unwrap();
                        format!("ALTER TABLE t ALTER id SET DEFAULT snowflake_generate('{layout}')")
                    }
                    (1, false) => {
                        "SELECT setval(pg_get_serial_sequence('t', 'id'), max(id)) FROM t".into()
                    }
                    (2, _) => String::new(),
                    (_, true) => add(&format!("uuidv7_at({at})"), &at, true),
                    (_, false) => add(&format!("snowflake_min({at}, '{layout}')"), &at, true),
                };
                owner.run(&step);
                if step.is_empty() {
                    let young = format!("SELECT count(*) FROM t WHERE at >= {CUT}");
                    let (before, dry) =
                        (owner.int(&young), owner.text(&DROP.replace("false", "true")));
                    assert_eq!(owner.text(DROP), dry, "seed {seed}");
                    assert_eq!(owner.int(&young), before, "seed {seed}");
                    let kept = format!(
                        "SELECT tableoid::regclass FROM t WHERE tableoid::regclass::text <> 'serials' GROUP BY 1
                         HAVING bool_and(is_id AND at < {CUT} - interval '1 day')"
                    );
                    assert_eq!(owner.text(&kept), "", "seed {seed}: {:?}", owner.notices());
                    dropped += dry.lines().count();
                }
            }
            owner.run("DROP TABLE t");
        }
        assert!(dropped > 20, "{dropped}");
    });
}

fn begin_a_table(owner: &mut Session, random: &mut Rng, is_uuid: bool) {
    let rest = "PRIMARY KEY, at timestamptz DEFAULT now(), is_id boolean DEFAULT false) PARTITION BY RANGE (id)";
    if is_uuid {
        return owner.run(&format!("CREATE TABLE t (id uuid {rest}"));
    }
    let key = random.choice(["bigserial", "bigint GENERATED BY DEFAULT AS IDENTITY"]).unwrap();
    let jump = random.choice([10, 1_i64 << 40, 1 << 50, 90_000_000_000_000_000]).unwrap();
    owner.run(&format!(
        "CREATE TABLE t (id {key} {rest}; CREATE TABLE serials PARTITION OF t FOR VALUES FROM (MINVALUE) TO ({jump} + 9);
         SELECT setval(pg_get_serial_sequence('t', 'id'), {jump}); INSERT INTO t DEFAULT VALUES;
         SELECT idmint_create_partitions('t', now(), now() + '1 day', '1 day', 'twitter'); SELECT idmint_convert('t', 'id', false)"
    ));
}
