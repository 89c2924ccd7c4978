//! Sorting and indexing the types.

use pg_test::Server;

use crate::{best_of, row, time};

/// A million generated keys of each type, shuffled.
pub fn run(server: &Server) {
    let session = &mut server.connect();
    session.run(
        "SET work_mem = '256MB'; SET maintenance_work_mem = '256MB';
         CREATE TABLE keys AS
         SELECT *, uuid::ulid AS ulid, typeid::text AS text
           FROM (SELECT objectid_nextval() AS objectid, uuidv7_nextval() AS uuid, typeid_generate('user') AS typeid
                   FROM generate_series(1, 1000000)) AS made
          ORDER BY random()",
    );
    for (what, template) in [
        ("sort", "SELECT KEY FROM keys ORDER BY KEY OFFSET 1000000"),
        ("index", "BEGIN; CREATE INDEX ON keys (KEY); ROLLBACK"),
    ] {
        let types = ["uuid", "objectid", "ulid", "text", "typeid"];
        let seconds = best_of(7, &types, |key| time(session, &template.replace("KEY", key)));
        for (own, other) in [(1, 0), (2, 0), (4, 3)] {
            row(
                &format!("{what} 1 million `{}`", types[own]),
                &format!("{:.0} ms", seconds[own] * 1e3),
                &format!("{:.2}x the time of `{}`", seconds[own] / seconds[other], types[other]),
            );
        }
    }
}
