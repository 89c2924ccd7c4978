//! sqlx, through its migrations.

use sqlx::migrate::Migrator;
use sqlx::postgres::PgConnectOptions;
use sqlx::{Connection, PgConnection};

/// `schema` gives the database's schema as text.
pub async fn run(socket: &str, schema: impl Fn() -> Vec<String>) -> sqlx::Result<()> {
    let options = PgConnectOptions::new_without_pgpass().socket(socket).port(5432);
    let mut db = PgConnection::connect_with(&options.username("app").database("shop")).await?;
    let folder = pg_test::project("pg_test/clients/orms/sqlx_shop/migrations");
    let migrator = Migrator::new(folder).await?;
    migrator.run(&mut db).await?;
    let migrated = schema();
    migrator.undo(&mut db, 0).await?;
    assert_ne!(schema(), migrated);
    for _ in 0..2 {
        migrator.run(&mut db).await?;
        pg_test::assert_same(&schema(), &migrated);
    }

    let insert = "INSERT INTO orders DEFAULT VALUES RETURNING id::bigint, post::text, buyer::text";
    let (id, post, buyer): (i64, String, String) =
        sqlx::query_as(insert).fetch_one(&mut db).await?;

    let find = "SELECT buyer::text FROM orders WHERE id = $1 AND post = $2::text::ulid";
    let found: String = sqlx::query_scalar(find).bind(id).bind(&post).fetch_one(&mut db).await?;

    assert!(id > 1 << 53 && post.len() == 26 && buyer.starts_with("user_"));
    assert_eq!(found, buyer);
    let again = sqlx::query("INSERT INTO orders VALUES ($1, $2::text::ulid, $3::text::typeid)");
    assert_eq!(
        again.bind(id - 1).bind(&post).bind(&buyer).execute(&mut db).await?.rows_affected(),
        1
    );
    Ok(())
}
