//! Time ranges on the key, and sorting.

use pg_test::{Server, Session};

use crate::{best_of, row, time};

pub fn run(server: &Server) {
    let mut session = server.connect();
    for millions in [1, 10] {
        one_hour(&mut session, millions);
    }
    sorting(&mut session);
}

/// Rows spread over 30 days. Every query is parsed and planned anew.
fn one_hour(session: &mut Session, millions: u32) {
    let rows = millions * 1_000_000;
    session.run(&format!(
        "CREATE TABLE events AS
         SELECT snowflake_make('2026-01-01Z'::timestamptz + n * interval '30 days' / {rows}, 0, 0) AS id,
                n AS amount
           FROM generate_series(1, {rows}) AS n;
         ALTER TABLE events ADD PRIMARY KEY (id)"
    ));
    session.run("VACUUM ANALYZE events");
    session.run("CHECKPOINT");
    let (since, until) = ("'2026-01-15 12:00Z'", "'2026-01-15 13:00Z'");
    let [low, high] = [since, until].map(|at| session.int(&format!("SELECT snowflake_min({at})")));
    let queries = [
        format!("snowflake_between(id, {since}, {until})"),
        format!("id >= {low} AND id < {high}"),
    ]
    .map(|condition| format!("SELECT sum(amount) FROM events WHERE {condition}"));
    assert_eq!(session.int(&queries[0]), session.int(&queries[1]));
    let seconds = best_of(2000, &queries, |sql| time(session, sql));
    row(
        &format!("one hour of {millions} million rows, `snowflake_between`"),
        &format!("{:.3} ms", seconds[0] * 1e3),
        &format!("{:.2}x the time of hand-written bounds", seconds[0] / seconds[1]),
    );
    session.run("DROP TABLE events");
}

/// A million generated keys of each type, shuffled.
fn sorting(session: &mut Session) {
    session.run(
        "SET work_mem = '256MB'; SET maintenance_work_mem = '256MB';
         CREATE TABLE keys AS
         SELECT * FROM (SELECT objectid_nextval() AS objectid, uuidv7_nextval() AS uuid
                          FROM generate_series(1, 1000000)) AS made
          ORDER BY random()",
    );
    for (what, template) in [
        ("sort", "SELECT KEY FROM keys ORDER BY KEY OFFSET 1000000"),
        ("index", "BEGIN; CREATE INDEX ON keys (KEY); ROLLBACK"),
    ] {
        let seconds =
            best_of(9, &["objectid", "uuid"], |key| time(session, &template.replace("KEY", key)));
        row(
            &format!("{what} 1 million `objectid`"),
            &format!("{:.0} ms", seconds[0] * 1e3),
            &format!("{:.2}x the time of `uuid`", seconds[0] / seconds[1]),
        );
    }
}
