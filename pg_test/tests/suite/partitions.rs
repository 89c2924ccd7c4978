//! `idmint_create_partitions` and `idmint_define_layout`, as an ordinary owner.

use pg_test::Server;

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
