//! Inserting into a table with a primary key, and the size that results.

use pg_test::{Server, Session};

use crate::pgbench::Load;
use crate::{best_of, native_uuid, row, time};

const ROWS: u32 = 1_000_000;

pub fn run(server: &Server) {
    let native = [format!("`{}`", native_uuid()), format!("id uuid DEFAULT {}", native_uuid())];
    // A name, the columns up to the key, and the case that it is compared with.
    let cases = [
        (("`bigserial`", "id bigserial"), 0),
        (("`snowflake_generate()`", "id bigint DEFAULT snowflake_generate()"), 0),
        (
            (
                "`bigserial` and an indexed `created_at`",
                "created_at timestamptz DEFAULT clock_timestamp(), id bigserial",
            ),
            1,
        ),
        ((&native[0], &native[1]), 0),
        (("`uuidv7_generate()`", "id uuid DEFAULT uuidv7_generate()"), 3),
        (("`ulid`", "id ulid DEFAULT ulid_generate()"), 4),
        (("a TypeID as `text`", "id text DEFAULT typeid_generate('user')"), 0),
        (("`typeid`", "id typeid DEFAULT typeid_generate('user')"), 6),
        (("`objectid`", "id objectid DEFAULT objectid_generate()"), 0),
        (("`uuidv4()`", "id uuid DEFAULT public.uuidv4()"), 0),
        (("a converted key", "id bigint DEFAULT idmint_remember(snowflake_generate())"), 0),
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
    server.database_of("owner", "native");
    for clients in [1, 8] {
        let load = Load { database: "native", clients, prepared: true, turns: 11 };
        load.compare(server, "pgbench INSERT", &["snowflake_generate()"]);
    }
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
