import asyncio
import os
from datetime import UTC, datetime, timedelta
from uuid import UUID

import asyncpg

SCHEMA = "public" if os.environ["SET_UP"] == "Public" else "idmint"


async def connect():
    conn = await asyncpg.connect()
    await conn.set_type_codec("snowflake", schema=SCHEMA, encoder=str, decoder=int)
    return conn


async def shop():
    conn = await connect()
    await conn.execute(
        "CREATE TABLE sales (id snowflake PRIMARY KEY DEFAULT snowflake_generate(), item text)"
    )
    one = await conn.fetchval("INSERT INTO sales (item) VALUES ($1) RETURNING id", "tea")
    items = [str(n) for n in range(1000)]
    add = "INSERT INTO sales (item) SELECT unnest($1::text[]) RETURNING id"
    ids = [row["id"] for row in await conn.fetch(add, items)]
    assert await conn.fetchval("SELECT item FROM sales WHERE id = $1", one) == "tea"
    assert await conn.fetchval("SELECT count(*) FROM sales WHERE id = ANY ($1)", ids) == 1000
    await conn.execute("INSERT INTO sales VALUES ($1, 'by hand')", one - 2**22)

    since = datetime.now(UTC) - timedelta(hours=1)
    newest = """SELECT id FROM sales WHERE snowflake_timestamp(id) >= $1
                ORDER BY snowflake_timestamp(id) DESC LIMIT 10"""
    assert [row["id"] for row in await conn.fetch(newest, since)] == ids[:-11:-1]
    plan = str([row[0] for row in await conn.fetch(f"EXPLAIN {newest}", since)])
    assert "Index Cond" in plan
    assert "Sort" not in plan

    codec = {"encoder": lambda id: id.bytes, "decoder": lambda data: UUID(bytes=data)}
    await conn.set_type_codec("ulid", schema=SCHEMA, format="binary", **codec)
    await conn.execute("CREATE TABLE posts (id ulid)")
    await conn.copy_records_to_table("posts", records=[(UUID(int=33),)])
    assert tuple(await conn.fetchrow("SELECT id, id::text FROM posts")) == (
        UUID(int=33),
        f"{11:026}",
    )
    await conn.close()


def test_asyncpg():
    asyncio.run(shop())
