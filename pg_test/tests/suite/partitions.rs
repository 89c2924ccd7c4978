//! `idmint_create_partitions` and `idmint_define_layout`, as an ordinary owner.

use pg_test::{Edition, Server, both_editions};

#[test]
fn partitions_and_named_layouts_with_awkward_names_survive_dump_and_restore() {
    let server = Server::start("timezone = 'Asia/Kolkata'");
    let mut owner = server.database_of("owner", "shop");
    let table = r#""My ""shop"""."Events; --""#;
    let create =
        format!("SELECT idmint_create_partitions('{table}', now(), now() + '1 day', '1 day')");
    let read =
        format!(r#"SELECT id, "My ""shop"""."It's %I_timestamp"(id) FROM {table} ORDER BY 1"#);
    owner.run(&format!(
        r#"CREATE SCHEMA "My ""shop""";
           SET search_path = "My ""shop""", public;
           SELECT idmint_define_layout('It''s %I', make_id_layout('sonyflake', epoch => '2020-11-11Z'));
           CREATE TABLE {table} (id snowflake PRIMARY KEY DEFAULT "It's %I_nextval"()) PARTITION BY RANGE (id);
           CREATE INDEX ON {table} ("It's %I_timestamp"(id));
           RESET search_path"#
    ));
    assert_eq!(owner.text(&create).lines().count(), 2);
    owner.run(&format!("INSERT INTO {table} SELECT FROM generate_series(1, 10)"));

    let mut restored = server.dump_and_restore("owner", "shop", "restored");
    assert_eq!(restored.text(&read), owner.text(&read));
    assert_eq!(restored.text(&create), "");
    restored.run(&format!("INSERT INTO {table} DEFAULT VALUES"));
}

#[test]
fn every_row_lands_in_the_partition_of_its_utc_step() {
    let server = Server::start("timezone = 'America/St_Johns'");
    let mut owner = server.database_of("owner", "shop");
    for (key, make) in [
        ("bigint DEFAULT sonyflake_nextval()", "sonyflake_@(at)"),
        ("bigint DEFAULT snowflake_nextval(layout => 'discord')", "snowflake_@(at, 'discord')"),
        (
            "snowflake DEFAULT snowflake_nextval(make_id_layout('js53'))::snowflake",
            "snowflake_@(at, 'js53')",
        ),
        ("uuid", "uuidv7_@(at)"),
        ("objectid", "objectid_@(at)"),
        ("ulid", "ulid_@(at)"),
    ] {
        for (step, unit, span) in [
            ("1 hour", "hour", "5 hours"),
            ("1 week", "week", "40 days"),
            ("3 months", "quarter", "1 year"),
        ] {
            let range = format!("'2026-03-08 03:30Z', '2026-03-08 03:30Z'::timestamptz + '{span}'");
            let [min, max] = ["min", "max"].map(|end| make.replace('@', end));
            owner.run(&format!(
                "DROP TABLE IF EXISTS t; CREATE TABLE t (id {key}, at timestamptz) PARTITION BY RANGE (id);
                 SELECT idmint_create_partitions('t', {range}, '{step}');
                 INSERT INTO t SELECT unnest(ARRAY[{min}, {max}]), at
                   FROM generate_series({range}, '30 min') AS mark,
                        LATERAL (VALUES (mark), (mark - interval '0.000001')) AS times (at)"
            ));
            let name = format!(
                "rtrim(to_char(date_trunc('{unit}', at AT TIME ZONE 'UTC'), '\"t_\"YYYYMMDD_HH24'), '0_')"
            );
            assert!(
                owner.holds(&format!(
                    "bool_and(rtrim(tableoid::regclass::text, '0_') = {name}) FROM t"
                )),
                "{key}, {step}"
            );
        }
    }
}

const DAYS: &str = "SELECT idmint_create_partitions('t', '2026-01-01Z', '2026-01-04Z', '1 day')";

#[test]
fn retention_drops_only_partitions_that_can_hold_nothing_newer() {
    let server = Server::start("");
    let mut owner = server.database_of("owner", "shop");
    for key in ["bigint DEFAULT sonyflake_nextval()", "uuid", "objectid", "ulid"] {
        owner.run(&format!(
            "DROP TABLE IF EXISTS t; CREATE TABLE t (id {key}) PARTITION BY RANGE (id);
             CREATE TABLE rest PARTITION OF t DEFAULT; {DAYS}"
        ));
        let listed = "SELECT partition, since::date, until - since FROM idmint_partitions('t')";
        let days = [1, 2, 3].map(|day| format!("t_2026010{day}|2026-01-0{day}|1 day"));
        assert_eq!(owner.text(listed), days.join("\n"));
        let drop = |rest| format!("SELECT idmint_drop_partitions('t', {rest})");
        assert_eq!(owner.text(&drop("'2026-01-02 23:59:59.999999Z'")), "public.t_20260101");
        assert_eq!(owner.text(listed), days.join("\n"));
        assert_eq!(owner.text(&drop("'2026-01-03Z', dry_run => false")).lines().count(), 2);
        assert_eq!(owner.text(listed), days[2]);
        assert_eq!(owner.text(&drop("'infinity', false")), "public.t_20260103");
        owner.run("TABLE rest");
    }
    owner.run(
        "DROP TABLE t; CREATE TABLE t (id bigint DEFAULT snowflake_nextval()) PARTITION BY RANGE (id);
         CREATE TABLE first PARTITION OF t FOR VALUES FROM (MINVALUE) TO (snowflake_min('2026-01-01Z') + 1);
         CREATE TABLE last PARTITION OF t FOR VALUES FROM (snowflake_min('2026-01-01Z') + 1) TO (MAXVALUE)",
    );
    assert_eq!(owner.text("SELECT idmint_drop_partitions('t', '2026-01-01Z')"), "");
    assert_eq!(owner.text("SELECT idmint_drop_partitions('t', 'infinity')"), "public.first");
}

#[test]
fn uuid_bounds_hold_ulids_too_and_join_those_that_exist() {
    let server = Server::start("");
    let mut session = server.connect();
    session.run(
        "CREATE TABLE t (id uuid) PARTITION BY RANGE (id);
         SELECT idmint_create_partitions('t', '2023-09-15Z', '2023-09-17Z', '1 day');
         CREATE TABLE theirs PARTITION OF t FOR VALUES
             FROM ('01a20000-0000-0000-0000-000000000000') TO ('01a2afa5-ac00-0000-0000-000000000000');
         CREATE TABLE released PARTITION OF t FOR VALUES FROM (uuidv7_min('2026-01-01Z')) TO (uuidv7_min('2026-01-02Z'))",
    );
    let place = |id: &str| format!("INSERT INTO t VALUES ({id}) RETURNING tableoid::regclass");
    assert_eq!(session.text(&place("ulid_decode('01HADMK0000000000000000001')")), "t_20230916");
    let gap = "idmint_partman_decode('01a2afa5-ac00-0000-0000-000000000000')";
    session.run(&format!(
        "SELECT idmint_create_partitions('t', {gap}, {gap} + '1 day', '1 day'); {DAYS}"
    ));
    session.run(&place("'01a2afa5-ac00-0000-0000-000000000000'"));
    assert_eq!(session.text(&place("uuidv7_min('2026-01-02Z')")), "t_20260102");
    assert_eq!(session.text(DAYS), "");
    assert!(session.holds(
        "idmint_partman_decode(idmint_partman_encode('2026-01-02Z')::text) = '2026-01-02Z'"
    ));
}

#[test]
fn new_partitions_wait_for_no_reader_and_take_after_their_parent() {
    let server = Server::start("");
    let (mut session, mut reader) = (server.connect(), server.connect());
    session.run(
        "CREATE TABLE t (id uuid PRIMARY KEY) PARTITION BY RANGE (id); ALTER TABLE t REPLICA IDENTITY FULL;
         SELECT idmint_create_partitions('t', now(), now() + '1 day', '1 day'); SET lock_timeout = '1s'",
    );
    reader.run("SET lock_timeout = '1s'; BEGIN; TABLE t");
    session.run(&format!("BEGIN; {DAYS}"));
    reader.run("INSERT INTO t VALUES (uuidv7_generate()); COMMIT");
    assert!(
        session
            .holds("relreplident = 'f' AND relhasindex FROM pg_class WHERE relname = 't_20260101'")
    );
}

#[test]
fn rows_in_the_default_partition_and_an_endless_range_get_clear_errors() {
    let server = Server::start("");
    let mut session = server.connect();
    session.run(
        "CREATE TABLE t (id uuid) PARTITION BY RANGE (id); CREATE TABLE rest PARTITION OF t DEFAULT;
         INSERT INTO t VALUES (uuidv7_at('2026-01-02Z'))",
    );
    assert!(
        session.refused(DAYS, "23514").hint().unwrap().contains("DETACH PARTITION public.rest")
    );
    session.refused(
        "SELECT idmint_create_partitions('t', '0001-01-01Z', '294276-01-01Z', '1 day')",
        "54000",
    );
}

#[test]
fn a_layout_s_missing_function_is_made_again() {
    let server = Server::start("");
    let mut session = server.connect();
    let define = "SELECT idmint_define_layout('acme', 'discord')";
    session.run(&format!("{define}; DROP FUNCTION acme_node; {define}"));
    assert_eq!((session.int("SELECT acme_node(4096)"), session.notices().len()), (1, 0));
}

fn a_new_partition_has_the_settings_of_the_newest(edition: Edition) {
    let server = Server::start("");
    let mut owner = server.shop(edition);
    owner.run(
        "CREATE TABLE t (id bigint DEFAULT snowflake_generate(), note text) PARTITION BY RANGE (id);
         SELECT idmint_create_partitions('t', '2026-01-01Z', '2026-01-03Z', '1 day'); ALTER TABLE t_20260101 SET (fillfactor = 50);
         ALTER TABLE t_20260102 SET (fillfactor = 70, autovacuum_analyze_threshold = 9, toast.autovacuum_enabled = off),
             ALTER note SET STATISTICS 500, ALTER note SET (n_distinct = 7);
         SELECT idmint_create_partitions('t', '2026-01-01Z', '2026-01-05Z', '1 day')",
    );
    let [model, new] = ["t_20260102", "t_20260104"].map(|name| {
        owner.text(&format!(
            "SELECT rel.reloptions, toast.reloptions, attstattarget, 'n_distinct=7' = ANY (attoptions)
               FROM pg_class rel JOIN pg_class toast ON toast.oid = rel.reltoastrelid JOIN pg_attribute ON attrelid = rel.oid
              WHERE rel.relname = '{name}' AND attname = 'note'"
        ))
    });
    assert!(new == model && new.contains("fillfactor=70"), "{new}");
}

both_editions!(a_new_partition_has_the_settings_of_the_newest);
