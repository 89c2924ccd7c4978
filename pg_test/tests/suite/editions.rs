//! The two editions give the same answers, and take each other's dumps.

use std::fs;

use fastrand::Rng;
use pg_test::{Edition, Server, Session, VERSION, output, project, released_portable, releases};

use crate::arrivals::step_in;
use crate::docs::blocks;
use crate::upgrade::released_files;

fn layout(random: &mut Rng) -> String {
    let presets = [
        "twitter",
        "discord",
        "instagram",
        "mastodon",
        "pgedge",
        "js53",
        "tsid",
        " Sonyflake",
        "sonyflake_v2",
        "none",
    ];
    let base = random.choice(presets).unwrap();
    let (sequence, node) = (random.i32(0..22), random.i32(0..33));
    let options = [
        format!(
            r#""epoch_ms": {}"#,
            random.i64(-100_000_000_000..17_000_000_000_000) >> random.u8(..4)
        ),
        format!(r#""tick_ms": {}"#, random.choice([1, 10, 100, 1000, 1000, 5]).unwrap()),
        format!(
            r#""time_bits": {}, "node_bits": {node}, "sequence_bits": {sequence}"#,
            63 - node - sequence - random.i32(-1..9) / 3
        ),
        format!(r#""Worker_Bits": {}"#, random.i32(0..7)),
        format!(r#""sequence_first": {}"#, random.bool()),
        format!(
            r#""era": {}"#,
            random
                .choice([
                    "true",
                    "true",
                    "false",
                    "null",
                    "1",
                    r#"true, "era": true"#,
                    r#"true, "x": null"#
                ])
                .unwrap()
        ),
    ];
    let chosen: String =
        options.iter().filter(|_| random.u8(..5) < 2).map(|option| format!(", {option}")).collect();
    if chosen.is_empty() {
        format!("'{base}'")
    } else {
        format!(r#"'{{"base": "{base}"{chosen}}}'"#)
    }
}

fn time(random: &mut Rng) -> String {
    match random.u8(..8) {
        0 => random
            .choice(["'infinity'", "'-infinity'", "NULL", "'epoch'", "'200000-01-01Z'"])
            .unwrap()
            .into(),
        _ => {
            let (seconds, micros) = (
                random.i64(-100_000_000..9_000_000_000),
                random.choice([0, 1, -1, 500, 10_000]).unwrap(),
            );
            format!("to_timestamp({seconds}) + '{micros} us'")
        }
    }
}

fn calls(layout: &str, random: &mut Rng) -> Vec<String> {
    let [at, until] = [(); 2].map(|()| time(random));
    let id = format!("'{}'::bigint", random.i64(..) >> random.u8(..12));
    let [node, sequence] = [(); 2].map(|()| random.i32(-1..40) << random.u8(..6));
    let uuid = format!(
        "'{:032x}'::uuid",
        random.u128(..) >> random.u8(..8) & !(u128::from(random.bool()) << 79 | 1 << 62)
            | 7 << 76
            | 1 << 63
    );
    let object = format!("'{:024x}'::objectid", random.u128(..) >> 32);
    let prefix = random.choice(["''", "'user'", "'a_b'", "'_a'", "'User'"]).unwrap();
    let x = random.choice(["snowflake", "sonyflake"]).unwrap();
    let mut calls = vec![
        format!("make_id_layout({layout}) = {layout}, {layout}::id_layout <> 'js53'"),
        format!("make_id_layout({layout}, epoch => {at}, node_bits => nullif({node} % 12, 3))"),
        format!("{x}_parts({id}, {layout})"),
        format!(
            "{x}_parts({id}), snowflake_datacenter({id}, {layout}), snowflake_worker({id}, {layout}), sonyflake_machine({id})"
        ),
        format!("{x}_make({at}, {node}, {sequence}, {layout})"),
        format!(
            "{x}_min({at}, {layout}), {x}_max({at}, {layout}), {x}_between({id}, {at}, {until}, {layout})"
        ),
        format!(
            "{x}_between({x}_max({at}, {layout}), {at}, {until}, {layout}), _idmint.last_before({at}, {layout})"
        ),
        format!(
            "uuid_version({uuid}), uuidv7_timestamp({uuid}), uuidv7_counter({uuid}), left(uuidv7_at({at})::text, 19)"
        ),
        format!(
            "objectid_parts({object}), ulid_encode({uuid}), ulid_timestamp({uuid_text}::ulid)",
            uuid_text = format_args!("ulid_encode({uuid})")
        ),
        format!(
            "ulid_decode(' ' || lower(ulid_encode({uuid}))), ulid_timestamp(overlay(ulid_encode({uuid}) PLACING {prefix} FROM 3))"
        ),
        format!(
            "typeid_prefix(t), typeid_timestamp(t::typeid), typeid_decode(t), t FROM typeid_encode({prefix}, {uuid}) AS t"
        ),
        format!("typeid_decode(typeid_encode('user', {uuid}), {prefix})"),
    ];
    calls.extend(["uuidv7", "objectid", "ulid"].map(|x| {
        format!("{x}_min({at}), {x}_max({at}), {x}_between({x}_min({at}), {at}, {until}), {x}_between({x}_max({until}), {at}, {until})")
    }));
    calls
}

#[test]
fn both_give_the_same_results_and_sqlstates() {
    let server = Server::start("");
    let mut sessions = [server.connect(), server.portable_database_of("owner", "shop", "public")];
    let (mut random, mut outcomes) = (Rng::with_seed(1), [0, 0]);
    let mut agree = |call: &str| {
        let [native, portable] = sessions.each_mut().map(|session| {
            session.try_text(&format!("SELECT {call}")).map_err(|error| error.code().cloned())
        });
        assert_eq!(native, portable, "{call}");
        outcomes[usize::from(native.is_ok())] += 1;
        native.is_ok()
    };
    for _ in 0..300 {
        // The extension refuses a bad layout as it reads it, before any other argument can matter.
        let layout = layout(&mut random);
        if agree(&format!("make_id_layout({layout})")) {
            let abridged = format!("_idmint.abridged(make_id_layout({layout})::text)::id_layout");
            assert!(agree(&format!("1 / ({abridged} = {layout})::integer")), "{layout}");
            calls(&layout, &mut random).iter().for_each(|call| _ = agree(call));
        }
    }
    assert!(outcomes[0] > 300 && outcomes[1] > 1500, "{outcomes:?}");
}

pub const SHOP: &str = "
    SELECT idmint_define_layout('acme', make_id_layout('sonyflake', epoch => '2020-11-11Z'));
    CREATE TABLE orders (
        id snowflake PRIMARY KEY DEFAULT snowflake_generate('discord'), own sonyflake DEFAULT acme_nextval(),
        uuid uuid DEFAULT uuidv7_nextval(), ulid ulid DEFAULT ulid_generate(), typeid typeid DEFAULT typeid_generate('order'),
        object objectid DEFAULT objectid_nextval(), layout id_layout DEFAULT 'js53',
        made timestamptz GENERATED ALWAYS AS (acme_timestamp(own)) STORED
    ) PARTITION BY RANGE (id);
    SELECT idmint_create_partitions('orders', now(), now() + '2 days', '1 day');
    CREATE TABLE hashed (object objectid PRIMARY KEY) PARTITION BY HASH (object);
    CREATE TABLE even PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 0);
    CREATE TABLE odd PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 1);
    CREATE VIEW report AS
    SELECT orders.*, (SELECT max(object) FROM hashed) AS newest, ulid_timestamp(ulid), (acme_parts(own)).node
      FROM orders JOIN hashed ON hashed.object = orders.object
     WHERE snowflake_between(id, now() - interval '1 day', layout => 'discord') AND layout = 'js53' AND ulid > ulid_min('epoch');
    INSERT INTO orders (id) VALUES (snowflake_make(now() + '1 hour', 7, 0, 'discord'));
    INSERT INTO orders SELECT FROM generate_series(1, 100);
    INSERT INTO hashed SELECT object FROM orders";

/// Runs one of the scripts in docs/managed.md, between two databases of this server.
fn migrate(server: &Server, script: &str, [from, to]: [&str; 2]) -> Session {
    let path = format!("{}:/usr/bin:/bin", pg_test::bindir().display());
    let variables = [("PATH", &*path), ("PGUSER", "owner"), ("OLD", from), ("NEW", to)];
    output(server.command("/bin/sh").args(["-ec", script]).envs(variables));
    server.connect_as(&format!("dbname={to} user=owner"))
}

#[test]
fn each_takes_the_other_s_dump_by_the_documented_steps() {
    let guide = fs::read_to_string(project("docs/managed.md")).unwrap();
    let [.., there, back] = blocks(&guide, "sh").collect::<Vec<_>>()[..] else { panic!("scripts") };
    // The same, through a plain script and psql.
    let plain = |steps: &str| {
        steps.replace(
            "-d \"$NEW\" idmint.dump",
            "-f - idmint.dump | psql -v ON_ERROR_STOP=1 \"$NEW\"",
        )
    };
    for (schema, there, back) in
        [("public", there.into(), back.into()), ("idmint", plain(there), plain(back))]
    {
        let server = Server::start("idmint.node_id = 7");
        // This also leaves the script where the steps expect it.
        server.portable_database_of("owner", "unused", "public");
        let mut admin = server.connect();
        admin.run(&format!("ALTER ROLE owner SET search_path = {schema}, public"));
        let [mut first, ..] = ["first", "second", "third"].map(|name| {
            admin.run(&format!("CREATE DATABASE {name} OWNER owner"));
            let mut owner = server.connect_as(&format!("dbname={name} user=owner"));
            if schema != "public" {
                owner.run(&format!("CREATE SCHEMA {schema}"));
            }
            owner
        });
        first.run(&format!("CREATE EXTENSION idmint; SET search_path = public, {schema}; {SHOP}"));
        let mut report = first.text("TABLE report ORDER BY id");
        assert_eq!(report.lines().count(), 101);
        for (steps, names) in [(there, ["first", "second"]), (back, ["second", "third"])] {
            let mut owner = migrate(&server, &steps, names);
            assert_eq!(owner.text("TABLE report ORDER BY id"), report);
            if names[1] == "third" {
                // One row is an hour ahead, which the extension does not follow unasked.
                let refusal = owner.refused("INSERT INTO orders DEFAULT VALUES", "55000");
                server.connect_as("dbname=third").run(step_in(refusal.hint().unwrap()).unwrap());
            }
            let newest = owner.int("SELECT max(id) FROM orders");
            let added = owner.int("INSERT INTO orders DEFAULT VALUES RETURNING id");
            assert!(added > newest && owner.holds(&format!("snowflake_node({added}) = 7")));
            assert!(owner.holds("idmint_default_layout('orders', 'own') = acme_layout() AND count(*) = 3 FROM idmint_partitions('orders')"));
            report = owner.text("TABLE report ORDER BY id");
        }
        let left = "count(*) = 0 FROM pg_proc WHERE proname IN ('idmint_set_node', 'idmint_dump_filter', 'shape_of')";
        assert!(server.connect_as("dbname=third").holds(left));
    }
}

/// Moves the database `shop` of an earlier release to today's other edition.
fn move_to_the_other_edition(server: &Server, from: Edition, expected: &str) {
    let guide = fs::read_to_string(project("docs/managed.md")).unwrap();
    let [.., there, back] = blocks(&guide, "sh").collect::<Vec<_>>()[..] else { panic!("scripts") };
    server.empty_database_of("owner", "moved");
    let steps = if from == Edition::Native { there } else { back };
    let mut new = migrate(server, steps, ["shop", "moved"]);
    assert_eq!(new.text("TABLE report ORDER BY id"), expected);
    assert_eq!(new.text("SELECT idmint_version()"), *VERSION);
    new.run("INSERT INTO orders DEFAULT VALUES");
}

#[test]
#[cfg_attr(not(history), ignore = "skipped: this checkout lacks the history")]
fn the_extension_takes_the_dump_of_each_earlier_sql_only_edition() {
    for version in releases(Edition::Portable) {
        let server = Server::start("");
        let mut old = server.database_with("owner", "shop", "public", &released_portable(&version));
        old.run(SHOP);
        move_to_the_other_edition(
            &server,
            Edition::Portable,
            &old.text("TABLE report ORDER BY id"),
        );
    }
}

#[test]
#[ignore = "replaces the installed library; make test runs it alone"]
fn the_sql_only_edition_takes_the_dump_of_a_released_library() {
    for version in releases(Edition::Portable) {
        let server = Server::start("");
        let files = released_files(&version);
        let mut old = server.database_with("owner", "shop", "public", &files.creation());
        old.run(SHOP);
        move_to_the_other_edition(&server, Edition::Native, &old.text("TABLE report ORDER BY id"));
    }
}
