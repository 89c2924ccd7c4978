//! Random statements on random tables give the rows that they give on the tables' twins.

mod scene;
mod writer;

use std::ops::Range;
use std::time::SystemTime;

use fastrand::Rng;
use pg_test::{Server, Session, define_kinds, setting};

use self::scene::{CHANGES, Scene, Storage};
use self::writer::Writer;
use crate::citus;

const SETTINGS: &str = "
    session_preload_libraries = idmint\n client_min_messages = warning\n jit = off
    parallel_setup_cost = 0\n parallel_tuple_cost = 0
    min_parallel_table_scan_size = 0\n min_parallel_index_scan_size = 0\n";

/// The layouts that need no other extension.
const OWN: [Storage; 7] = [
    Storage::Plain,
    Storage::Partitioned,
    Storage::Subpartitioned,
    Storage::Inherited,
    Storage::Partitioned,
    Storage::PartitionedByTime,
    Storage::Foreign,
];

/// The plans of one in this many statements are compared too.
const SAMPLE: u32 = 8;

#[derive(Debug, Default)]
struct Counts {
    statements: u32,
    with_rows: u32,
    /// About how many had their plan changed by the key.
    served: u32,
    /// Those that another extension refuses or gets wrong, with the setting off too.
    left_out: u32,
}

fn prepare(server: &Server) -> Session {
    let mut session = server.connect();
    prepare_in(&mut session);
    session
}

fn prepare_in(session: &mut Session) {
    define_kinds(session, CHANGES[0].1);
    let host = session.text("SHOW unix_socket_directories");
    session.run(&format!(
        "CREATE ROLE app LOGIN; CREATE ROLE reader LOGIN; CREATE EXTENSION postgres_fdw;
         CREATE SERVER itself FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '{host}', dbname 'postgres', extensions 'idmint');
         CREATE USER MAPPING FOR PUBLIC SERVER itself OPTIONS (user 'postgres', password_required 'false')"
    ));
}

/// Makes a scene, and returns this many random queries on it, for other tests.
pub fn statements(session: &mut Session, count: usize) -> Vec<String> {
    let mut random = Rng::with_seed(0);
    let scene = Scene::new(&mut random, 0, &[Storage::Subpartitioned]);
    prepare_in(session);
    scene.create(session, "true");
    let mut writer =
        Writer { random: &mut random, scene: &scene, names_key: true, has_parameter: false };
    let query = |_| {
        let table = writer.relation(1);
        format!("SET LOCAL search_path = keyed, public; {}", writer.query(&table))
    };
    (0..count).map(query).collect()
}

/// Each of the `seeds` makes one scene, and runs this many `statements` on it.
fn compare(session: &mut Session, storages: &[Storage], seeds: Range<u64>, statements: u32) {
    let mut counts = Counts::default();
    for seed in seeds {
        let mut random = Rng::with_seed(seed);
        let scene = Scene::new(&mut random, seed as usize, storages);
        let mut writer =
            Writer { random: &mut random, scene: &scene, names_key: true, has_parameter: false };
        session.run(&format!("SELECT setseed({})", writer.random.f64()));
        // A row that passes must still pass after an UPDATE, which changes `g`.
        let policy = writer.condition("t", None, 0).replace("t.g", "t.n");
        scene.create(session, &format!("{policy} OR n % 16 = 0 AND {}", writer.random.bool()));
        writer.has_parameter = true;
        for _ in 0..statements {
            compare_one(session, &mut writer, &mut counts, seed);
        }
    }
    println!("{counts:?}");
    let Counts { statements, with_rows, served, .. } = counts;
    assert!(with_rows > statements / 4 && served > statements / 8, "{counts:?}");
}

fn compare_one(session: &mut Session, writer: &mut Writer, counts: &mut Counts, seed: u64) {
    let role = writer.pick(&["NONE", "NONE", "NONE", "NONE", "app", "reader"]);
    writer.names_key = role != "reader";
    let changes_time = writer.scene.storage != Storage::Distributed && writer.random.u8(..16) == 0;
    let deep = writer.random.choice([0, 0, 0, 1, 1, 2, 2, 3]).unwrap();
    let table = if changes_time { "changing".into() } else { writer.relation(deep) };
    let (statement, then) = match writer.names_key && !changes_time && writer.random.u8(..8) == 0 {
        true => (
            writer.change(),
            "SET LOCAL ROLE NONE; SELECT count(*), sum(n * g), (SELECT sum(n) FROM u) FROM t",
        ),
        false => (writer.query(&table), ""),
    };
    let mut settings = format!(
        "SET LOCAL ROLE {role}; SET LOCAL plan_cache_mode = force_{}_plan; SET LOCAL constraint_exclusion = '{}';
         SET LOCAL max_parallel_workers_per_gather = {};",
        writer.pick(&["generic", "custom"]),
        writer.pick(&["partition", "partition", "on"]),
        u8::from(writer.random.u8(..25) == 0 && deep == 0),
    );
    for (method, odds) in [
        ("seqscan", 1),
        ("sort", 2),
        ("bitmapscan", 3),
        ("hashjoin", 2),
        ("mergejoin", 2),
        ("hashagg", 2),
        ("material", 2),
        ("partitionwise_join", 1),
        ("partitionwise_aggregate", 1),
    ] {
        // Without these, loops within loops take minutes.
        let is_needed = deep > 0 && ["hashjoin", "material"].contains(&method);
        let is_on = writer.random.u8(..4) < odds || is_needed;
        settings += &format!("SET LOCAL enable_{method} = {is_on};");
    }
    // A generic plan is made in one zone, and used again in another.
    let runs = [(); 2].map(|()| {
        format!("SET LOCAL timezone = '{}'; EXECUTE q ({});", writer.zone(), writer.near())
    });
    let between = match changes_time {
        true => format!(
            "SET LOCAL ROLE NONE; {} SET LOCAL ROLE {role};",
            writer.scene.change_of_time(writer.random)
        ),
        false => String::new(),
    };
    let (runs, explain) =
        (runs.join(&between), format!("EXPLAIN (COSTS off) EXECUTE q ({})", writer.scene.centre));
    let mut run = |schema: &str, setting: &str, what: &str| {
        let result = session.try_text(&format!(
            "BEGIN; SET LOCAL search_path = {schema}, public; SET LOCAL idmint.rewrite_time_queries = {setting};
             {settings} PREPARE q (timestamptz) AS {statement}; {what}"
        ));
        session.run("ROLLBACK; DEALLOCATE ALL");
        result.map_err(|error| {
            let error = error.as_db_error().unwrap_or_else(|| panic!("{statement}\n{error}"));
            // Citus names whichever shard was the first to fail.
            error.to_string().replace(|letter: char| letter.is_ascii_digit(), "")
        })
    };
    let what = format!("{runs} {then}");
    // A twin's time cannot be changed in the same way, so there the table is its own oracle.
    let twin = if changes_time { "keyed" } else { "twin" };
    let (found, expected) = (run("keyed", "on", &what), run(twin, "off", &what));
    let is_sampled = counts.statements.is_multiple_of(SAMPLE) || found != expected;
    let [plan, plain] = ["on", "off"].map(|setting| match is_sampled {
        true => run("keyed", setting, &explain).unwrap_or_default(),
        false => String::new(),
    });
    let scene = writer.scene;
    let is_others = statement.contains("remote")
        || [Storage::Foreign, Storage::Distributed, Storage::Hypertable].contains(&scene.storage);
    if found != expected && is_others && found == run("keyed", "off", &what) {
        counts.left_out += 1;
        return;
    }
    assert!(
        found == expected && (found.is_ok() || changes_time),
        "SEED={seed} {scene:?}\n{settings}\n{statement}\n{runs}\n{plan}\nfound {found:?}\nexpected {expected:?}\n\
         with the setting off {:?}\n{}",
        run("keyed", "off", &what),
        run(twin, "off", &explain).unwrap_or_default()
    );
    counts.statements += 1;
    counts.served += SAMPLE * u32::from(plan != plain);
    counts.with_rows += u32::from(found.is_ok_and(|rows| rows.len() > 12));
}

/// The seeds of a long run: `SCENES` of them, from `SEED` on.
fn many_seeds(scenes: u64) -> Range<u64> {
    let seed = setting("SEED").unwrap_or(SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs());
    println!("SEED={seed}");
    seed..seed + setting("SCENES").unwrap_or(scenes)
}

#[test]
fn the_key_gives_the_twin_s_rows() {
    compare(&mut prepare(&Server::start(SETTINGS)), &OWN, 0..40, 40);
}

#[test]
#[ignore = "long; run it with make soak"]
fn soak_the_key_gives_the_twin_s_rows() {
    let server =
        Server::start(&format!("{SETTINGS} shared_preload_libraries = pg_stat_statements"));
    compare(&mut prepare(&server), &OWN, many_seeds(500), 100);
}

#[test]
#[cfg_attr(not(hypopg), ignore = "skipped: this PostgreSQL has no hypopg")]
fn the_key_gives_the_twin_s_rows_beside_hypopg() {
    let server = Server::start(&format!("{SETTINGS} session_preload_libraries = 'idmint, hypopg'"));
    compare(&mut prepare(&server), &OWN, 100..100 + setting("SCENES").unwrap_or(4), 40);
}

#[test]
#[cfg_attr(not(timescaledb), ignore = "skipped: this PostgreSQL has no TimescaleDB")]
fn the_key_gives_the_twin_s_rows_on_timescaledb() {
    // Whichever is loaded last has its hooks called first.
    for (libraries, own) in [("idmint, timescaledb", ""), ("timescaledb", "LOAD 'idmint'")] {
        let server = Server::start(&format!(
            "{SETTINGS} session_preload_libraries = ''\n shared_preload_libraries = '{libraries}'"
        ));
        // Both extensions have a function `uuid_version`.
        prepare(&server).run("CREATE SCHEMA scale; CREATE EXTENSION timescaledb SCHEMA scale");
        let mut session = server.connect();
        session.run(&format!("SELECT count(*) FROM timescaledb_information.chunks; {own}"));
        compare(&mut session, &[Storage::Hypertable], many_seeds(20), 100);
    }
}

#[test]
#[cfg_attr(not(citus), ignore = "skipped: this PostgreSQL has no Citus")]
fn the_key_gives_the_twin_s_rows_on_citus() {
    let servers = citus::cluster(SETTINGS);
    let mut session = prepare(&servers[0]);
    compare(&mut session, &[Storage::Distributed], many_seeds(20), 100);
}
