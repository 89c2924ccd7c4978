//! Inserting into a table with a primary key, and the size that results.

use pg_test::{Server, Session, output};

use crate::{best_of, native_uuid, row, time};

const ROWS: u32 = 1_000_000;
const SERIAL: (&str, &str) = ("`bigserial`", "id bigserial");
const SNOWFLAKE: (&str, &str) = ("`snowflake_nextval()`", "id bigint DEFAULT snowflake_nextval()");

pub fn run(server: &Server) {
    let native = [format!("`{}`", native_uuid()), format!("id uuid DEFAULT {}", native_uuid())];
    // A name, the columns up to the key, and the case that it is compared with.
    let cases = [
        (SERIAL, 0),
        (SNOWFLAKE, 0),
        (
            (
                "`bigserial` and an indexed `created_at`",
                "created_at timestamptz DEFAULT clock_timestamp(), id bigserial",
            ),
            1,
        ),
        ((&native[0], &native[1]), 0),
        (("`uuidv7_nextval()`", "id uuid DEFAULT uuidv7_nextval()"), 3),
        (("`ulid`", "id ulid DEFAULT ulid_generate()"), 4),
        (("a TypeID as `text`", "id text DEFAULT typeid_generate('user')"), 0),
        (("`typeid`", "id typeid DEFAULT typeid_generate('user')"), 6),
        (("`objectid`", "id objectid DEFAULT objectid_nextval()"), 0),
        (("`uuidv4()`", "id uuid DEFAULT public.uuidv4()"), 0),
    ];
    let (mut session, mut sizes) = (server.connect(), Vec::new());
    let seconds = best_of(9, &cases, |((_, columns), _)| {
        create(&mut session, columns);
        let sql = format!("INSERT INTO orders (item) SELECT generate_series(1, {ROWS})");
        let seconds = time(&mut session, &sql);
        sizes.push(session.int("SELECT pg_total_relation_size('orders')") as f64 / 1e6);
        seconds
    });
    for (i, &((name, _), other)) in cases.iter().enumerate() {
        let (rate, disk) = (seconds[other] / seconds[i], sizes[i] / sizes[other]);
        let against =
            format!("{rate:.2}x the rate and {disk:.2}x the disk of {}", cases[other].0.0);
        let result = format!("{:.0} rows/s, {:.0} MB", f64::from(ROWS) / seconds[i], sizes[i]);
        row(&format!("bulk INSERT, {name}"), &result, if i == other { "" } else { &against });
    }
    single_rows(server, "postgres", SNOWFLAKE);
}

fn create(session: &mut Session, columns: &str) {
    session.run(&format!(
        "DROP TABLE IF EXISTS orders; CREATE TABLE orders ({columns} PRIMARY KEY, item integer)"
    ));
    if columns.contains("created_at") {
        session.run("CREATE INDEX ON orders (created_at)");
    }
    session.run("CHECKPOINT");
}

/// The disk's pace wanders, so this adds up many short turns instead of taking the best.
pub fn single_rows(server: &Server, database: &str, (name, columns): (&str, &str)) {
    const TURNS: u32 = 8;
    std::fs::write(server.path("insert.sql"), "INSERT INTO orders (item) VALUES (1)").unwrap();
    let mut session = server.connect_as(&format!("dbname={database}"));
    for clients in [1, 8] {
        let mut rates = [0.0; 2];
        for turn in 0..TURNS {
            // They take turns at going first, too.
            for i in [turn % 2, 1 - turn % 2].map(|i| i as usize) {
                create(&mut session, [SERIAL.1, columns][i]);
                let options = format!("-n -M prepared -T 2 -c {clients} -f insert.sql {database}");
                let report = output(server.command("pgbench").args(options.split(' ')));
                let tps = report.split("tps = ").nth(1).and_then(|rest| rest.split(' ').next());
                rates[i] += tps.unwrap().parse::<f64>().unwrap() / f64::from(TURNS);
            }
        }
        row(
            &format!("pgbench INSERT, {name}, -c {clients}"),
            &format!("{:.0} rows/s", rates[1]),
            &format!("{:.2}x the rate of {}", rates[1] / rates[0], SERIAL.0),
        );
    }
}
