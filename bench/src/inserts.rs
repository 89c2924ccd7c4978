//! Inserting into a table with a primary key, and the size that results.

use pg_test::{Server, Session, output};

use crate::{best_of, native_uuid, row, time};

const ROWS: u32 = 1_000_000;

pub fn run(server: &Server) {
    let native = format!("uuid DEFAULT {}", native_uuid());
    let keys = [
        ("bigserial", "bigserial"),
        ("snowflake_nextval()", "bigint DEFAULT snowflake_nextval()"),
        (native_uuid(), &native),
        ("uuidv7_nextval()", "uuid DEFAULT uuidv7_nextval()"),
        ("objectid_nextval()", "objectid DEFAULT objectid_nextval()"),
        ("public.uuidv4()", "uuid DEFAULT public.uuidv4()"),
        ("ulid_encode(…)", r#"text COLLATE "C" DEFAULT ulid_encode(uuidv7_nextval())"#),
    ];
    let mut session = server.connect();
    let mut sizes = Vec::new();
    let seconds = best_of(11, &keys, |(_, key)| {
        create(&mut session, key);
        let sql = format!("INSERT INTO orders (item) SELECT generate_series(1, {ROWS})");
        let seconds = time(&mut session, &sql);
        sizes.push(
            ["pg_table_size", "pg_indexes_size"]
                .map(|size| session.int(&format!("SELECT {size}('orders')")) as f64 / 1e6),
        );
        seconds
    });
    for (i, (name, _)) in keys.iter().enumerate() {
        let baseline = if i == 3 { 2 } else { 0 };
        let against = format!("{:.2}x `{}`", seconds[baseline] / seconds[i], keys[baseline].0);
        let rate = format!("{:.0} rows/s", f64::from(ROWS) / seconds[i]);
        row(&format!("bulk INSERT, `{name}`"), &rate, if i == 0 { "" } else { &against });
    }
    for ((name, _), [heap, index]) in keys.iter().zip(sizes) {
        let heap = format!("and {heap:.1} MB of heap");
        row(&format!("index of 1 million rows, `{name}`"), &format!("{index:.1} MB"), &heap);
    }
    single_rows(server, &mut session, &keys[..2]);
}

fn create(session: &mut Session, key: &str) {
    session.run(&format!(
        "DROP TABLE IF EXISTS orders; CREATE TABLE orders (id {key} PRIMARY KEY, item integer)"
    ));
    session.run("CHECKPOINT");
}

/// The disk's pace wanders, so this adds up many short turns instead of taking the best.
fn single_rows(server: &Server, session: &mut Session, keys: &[(&str, &str)]) {
    const TURNS: u32 = 10;
    std::fs::write(server.path("insert.sql"), "INSERT INTO orders (item) VALUES (1)").unwrap();
    for clients in [1, 8] {
        let mut rates = [0.0; 2];
        for turn in 0..TURNS {
            // They take turns at going first, too.
            for i in [turn % 2, 1 - turn % 2].map(|i| i as usize) {
                let (rate, key) = (&mut rates[i], keys[i].1);
                create(session, key);
                let options = format!("-n -M prepared -T 3 -c {clients} -f insert.sql postgres");
                let report = output(server.command("pgbench").args(options.split(' ')));
                let tps = report.split("tps = ").nth(1).and_then(|rest| rest.split(' ').next());
                *rate += tps.unwrap().parse::<f64>().unwrap() / f64::from(TURNS);
            }
        }
        row(
            &format!("pgbench INSERT, `{}`, -c {clients}", keys[1].0),
            &format!("{:.0} rows/s", rates[1]),
            &format!("{:.2}x `{}`", rates[1] / rates[0], keys[0].0),
        );
    }
}
