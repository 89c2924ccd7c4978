//! The SQL-only generator works a layout out once a session, and what it remembers never changes an ID.

use pg_test::{Server, Session};

const WORKED_OUT: &str = "SELECT pg_stat_get_xact_function_calls('_idmint.shape_of'::regproc)";

/// An owner's session, and one that counts calls.
fn shop(server: &Server) -> (Session, Session) {
    let mut owner = server.portable_database_of("owner", "shop", "public");
    owner.run("SELECT idmint_define_layout('acme', make_id_layout(epoch => '2020-01-01Z'))");
    (owner, server.connect_as("dbname=shop options=-ctrack_functions=pl"))
}

/// Whether `call` gives an ID of `layout` with the present time and this node.
fn gives(session: &mut Session, call: &str, layout: &str, node: i32) -> bool {
    session.holds(&format!(
        "node = {node} AND time BETWEEN now() - interval '1 s' AND clock_timestamp() + interval '2 s'
           FROM snowflake_parts({call}, {layout}) AS parts (time, node)"
    ))
}

#[test]
fn any_layout_is_worked_out_once_and_still_follows_a_new_node() {
    let server = Server::start("");
    let (mut owner, mut session) = shop(&server);
    let unnamed = r#"' {"Base": "discord", "tick_ms": 100}'"#;
    let calls = [
        ("snowflake_generate()".into(), "'twitter'"),
        ("sonyflake_nextval()".into(), "'sonyflake'"),
        ("snowflake_nextval('js53')".into(), "'js53'"),
        ("acme_generate()".into(), "acme_layout()"),
        (format!("sonyflake_generate({unnamed})"), unnamed),
    ];
    let all =
        format!("SELECT {}", calls.iter().map(|(call, _)| &**call).collect::<Vec<_>>().join(", "));
    session.run(&format!("BEGIN; {all}; {all}; SELECT pg_sleep(0.2); {all}"));
    let before = session.int(WORKED_OUT);
    session.run(&format!("{all} FROM generate_series(1, 100); {all}"));
    assert_eq!(session.int(WORKED_OUT), before);
    session.run("COMMIT");

    for node in [0, 7] {
        owner.run(&format!("SELECT idmint_set_node({node})"));
        for (call, layout) in &calls {
            assert!(gives(&mut session, call, layout, node), "{call}");
        }
    }
    owner.run("SELECT idmint_set_node(32)");
    session.refused("SELECT snowflake_nextval('js53')", "22023");
    session.refused("SELECT snowflake_generate('js53', -1)", "22023");
    assert!(gives(&mut session, "snowflake_generate('js53', 31)", "'js53'", 31));
}

#[test]
fn a_materialized_view_does_not_work_its_layout_out_for_each_row() {
    let server = Server::start("");
    let (_, mut session) = shop(&server);
    session.run(
        "BEGIN; CREATE MATERIALIZED VIEW ids AS SELECT acme_generate() AS id FROM generate_series(1, 1000)",
    );
    assert!(session.int(WORKED_OUT) < 10);
    assert!(session.holds(
        "count(DISTINCT id) = 1000 AND min(acme_timestamp(id)) > now() - interval '1 s' FROM ids"
    ));
}

#[test]
fn ids_are_right_past_64_layouts_and_whatever_becomes_of_the_list() {
    let server = Server::start("");
    let (mut owner, mut session) = shop(&server);
    owner.run("SELECT idmint_set_node(3)");
    let layout =
        |day: usize| format!(r#"'{{"epoch_ms": {}}}'"#, 1_500_000_000_000 + day * 86_400_000);
    let check = |session: &mut Session, day| {
        let call = format!("snowflake_generate({})", layout(day));
        assert!(gives(session, &call, &layout(day), 3), "{call}");
    };
    (0..70).chain(0..70).for_each(|day| check(&mut session, day));
    assert_eq!(session.int("SELECT cardinality(_idmint.layouts_in(_idmint.met_list()))"), 64);

    let set = |list: &str| format!("SELECT set_config('idmint_session.layouts', {list}, false)");
    let junk = set(&format!(
        r#"concat_ws(chr(30), '', 'none', '{{"era": 1}}', '{{"base": "\u0000"}}', repeat('{{', 9999), {})"#,
        layout(2)
    ));
    for change in [
        "RESET ALL".into(),
        "DISCARD ALL".into(),
        format!("BEGIN; SELECT snowflake_generate({}); ROLLBACK", layout(80)),
        format!("{junk}; DISCARD PLANS"),
        set(&format!("{} || chr(30) || {}", layout(3), layout(1))),
        "SET search_path = pg_catalog, public".into(),
    ] {
        session.run(&change);
        [1, 2, 3, 80, 2, 1].into_iter().for_each(|day| check(&mut session, day));
    }
}

#[test]
fn a_bad_layout_is_refused_and_not_remembered() {
    let server = Server::start("");
    let (_, mut session) = shop(&server);
    session.run("SELECT snowflake_nextval('js53')");
    for bad in ["'none'", "''", "'js53' || chr(30) || 'tsid'", "'js53' || repeat(' ', 1024)"] {
        session.refused(&format!("SELECT snowflake_nextval({bad})"), "22P02");
        session.refused(&format!("SELECT snowflake_batch(0, {bad})"), "22P02");
    }
    assert_eq!(session.text("SELECT _idmint.layouts_in(_idmint.met_list())"), "{js53}");
}
