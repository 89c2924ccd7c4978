//! Whatever a user writes in a default, an index or a function, reading it is safe.

use fastrand::Rng;
use pg_test::{Server, Session};

/// Ways to come by a layout. Each function returns its argument, or `discord` if it has none.
const ODDITIES: &str = "
    CREATE TYPE choice AS ENUM ('discord');
    CREATE FUNCTION chosen(choice) RETURNS id_layout IMMUTABLE RETURN 'discord'::id_layout;
    CREATE CAST (choice AS id_layout) WITH FUNCTION chosen AS ASSIGNMENT;
    CREATE DOMAIN own_layout AS id_layout CHECK (VALUE IS NOT NULL);
    CREATE DOMAIN own_key AS bigint CHECK (VALUE IS NOT NULL);
    CREATE FUNCTION from_text() RETURNS id_layout IMMUTABLE RETURN 'discord';
    CREATE FUNCTION from_enum() RETURNS id_layout IMMUTABLE RETURN 'discord'::choice;
    CREATE FUNCTION from_domain() RETURNS own_layout IMMUTABLE RETURN 'discord'::choice;
    CREATE FUNCTION second(skipped integer DEFAULT 1, layout id_layout DEFAULT 'discord') RETURNS id_layout IMMUTABLE RETURN layout;
    CREATE FUNCTION atomic(layout own_layout) RETURNS id_layout IMMUTABLE BEGIN ATOMIC SELECT layout; END;
    CREATE FUNCTION quoted(id_layout) RETURNS id_layout IMMUTABLE LANGUAGE sql AS 'SELECT $1';
    CREATE FUNCTION generic(anyelement) RETURNS anyelement IMMUTABLE LANGUAGE sql AS 'SELECT $1';
    CREATE FUNCTION first(VARIADIC layouts id_layout[]) RETURNS id_layout IMMUTABLE RETURN layouts[1];
    CREATE FUNCTION named(name text, OUT layout id_layout) IMMUTABLE RETURN name;
    CREATE FUNCTION next_key(unused text DEFAULT '', layout id_layout DEFAULT 'discord') RETURNS own_key RETURN snowflake_generate(layout);
    CREATE FUNCTION time_of(layout id_layout, key own_key) RETURNS timestamptz IMMUTABLE RETURN snowflake_timestamp(key, layout)";

/// One of the `forms`, with `inner` in place of its `@`.
fn around(random: &mut Rng, forms: &[&str], inner: &str) -> String {
    random.choice(forms).unwrap().replace('@', inner)
}

fn layout(random: &mut Rng) -> String {
    let sources = [
        "'discord'::id_layout",
        "from_text()",
        "from_enum()",
        "from_domain()",
        "second()",
        "named('discord')",
    ];
    let wrappers = [
        "(@)::own_layout",
        "second(layout => @)",
        "second(2, @)",
        "atomic(@)",
        "quoted(@)",
        "generic(@)",
        "first(@)",
        "coalesce(@, 'js53')",
        "CASE WHEN true THEN @ END",
        "make_id_layout(@)",
    ];
    let source = around(random, &sources, "");
    (0..random.u8(..3)).fold(source, |inner, _| around(random, &wrappers, &inner))
}

fn odd_database(server: &Server) -> Session {
    let mut owner = server.database_of("owner", "shop");
    owner.run(ODDITIES);
    owner
}

#[test]
fn a_function_s_result_is_cast_to_its_declared_type() {
    let server = Server::start("session_preload_libraries = idmint");
    let (mut owner, mut admin) = (odd_database(&server), server.connect_as("dbname=shop"));
    for function in ["from_text", "from_enum", "from_domain"] {
        owner.run(&format!(
            "CREATE TABLE {function} (gone integer, id bigint PRIMARY KEY DEFAULT snowflake_nextval({function}())); ALTER TABLE {function} DROP gone"
        ));
        assert_eq!(
            owner.text(&format!("SELECT idmint_default_layout('{function}', 'id')")),
            "discord"
        );
    }
    owner.run("INSERT INTO from_text VALUES (snowflake_make(now() + '1 hour', 0, 0, 'discord'))");
    assert!(admin.problems().contains("error|ids_ahead|public.from_text.id"));
    assert!(admin.holds("idmint_advance() > now() + '30 min'"));
    for column in [1, 3, 0, -1] {
        owner.refused(
            &format!("SELECT _idmint.read_default('from_text', '{column}', false)"),
            "42703",
        );
    }
}

#[test]
fn every_tool_and_a_time_query_read_odd_trees_rightly_or_not_at_all() {
    let server = Server::start("session_preload_libraries = idmint");
    let (mut owner, mut admin) = (odd_database(&server), server.connect_as("dbname=shop"));
    let (random, mut known) = (&mut Rng::with_seed(20), 0);
    for _ in 0..40 {
        let [default, stored, indexed] = [
            &[
                "snowflake_nextval(@)",
                "sonyflake_generate(layout => @, node => 1)",
                "next_key(layout => @)",
                "snowflake_generate(@)::own_key",
                "snowflake_nextval(@)::numeric::bigint",
                "generic(next_key('', @))",
            ][..],
            &[
                "snowflake_timestamp(id::bigint, @)",
                "time_of(key => id::bigint, layout => @)",
                "generic(time_of(@, id::bigint::own_key))",
            ],
            &["snowflake_node(id::bigint, @)", "time_of(@, id::bigint)"],
        ]
        .map(|forms| {
            let layout = layout(random);
            around(random, forms, &layout)
        });
        let key = around(random, &["bigint", "own_key", "snowflake"], "");
        owner.run(&format!(
            "CREATE TABLE t (gone text, id {key} PRIMARY KEY DEFAULT ({default})::bigint, n serial, old bigint, at timestamptz DEFAULT '2020-01-01Z',
                             made timestamptz GENERATED ALWAYS AS ({stored}) STORED) PARTITION BY RANGE (id);
             ALTER TABLE t DROP gone; CREATE INDEX ON t (({indexed}));
             SELECT idmint_create_partitions('t', now(), now() + '3 days', '1 day', 'discord'); INSERT INTO t DEFAULT VALUES"
        ));
        let read = owner.text("SELECT idmint_default_layout('t', 'id')");
        assert!(["discord", ""].contains(&&*read), "{default}: {read}");
        known += usize::from(!read.is_empty());
        let problems = admin.problems();
        // The planner does not look through a cast of the key to a domain.
        let is_right = |line: &str| {
            line.contains("not_checked")
                || line.contains("not_served") && stored.contains("time_of")
        };
        assert!(problems.lines().all(is_right), "{default} {stored} {indexed}: {problems}");
        admin.run("SELECT idmint_advance(), idmint_convert('t', 'n'), idmint_drop_partitions('t', now(), layout => 'discord')");
        owner.run("CALL idmint_backfill('t', 'old', 'at')");
        for time in ["made", &stored] {
            assert!(owner.holds(&format!("count(*) = 1 FROM (SELECT FROM t WHERE {time} > now() - interval '1 hour' ORDER BY {time}) AS found")));
        }
        owner.run("DROP TABLE t");
    }
    assert!(known > 15, "{known}");
}
