import os
from importlib.resources import files

import duckdb
import psycopg

VIEW = "CREATE VIEW plain_sales AS SELECT id::bigint, post::text FROM sales"


def test_duckdb():
    with psycopg.connect() as conn:
        conn.execute("CREATE TABLE sales (id snowflake, post ulid DEFAULT ulid_at('2024-05-01Z'))")
        conn.execute("INSERT INTO sales (id) VALUES (9), (10)")
        conn.execute(VIEW)

    duck = duckdb.connect(config={"autoinstall_known_extensions": False})
    [scanner] = files("duckdb_extension_postgres_scanner").rglob("*.duckdb_extension")
    duck.load_extension(str(scanner))
    duck.sql(f"ATTACH 'host={os.environ['PGHOST']}' AS shop (TYPE postgres)")
    query = "SELECT max(id), count(*) FROM shop.plain_sales WHERE post LIKE '01H%'"
    assert duck.sql(query).fetchall() == [(10, 2)]
