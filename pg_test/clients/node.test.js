// node-postgres and MongoDB's bson, against the server that PGHOST names.
import assert from "node:assert/strict";
import { after, test } from "node:test";

import { EJSON, ObjectId } from "bson";
import pg from "pg";

const client = new pg.Client();
await client.connect();
await client.query("SET idmint.node_id = 1");
after(() => client.end());

const rows = async (sql, values) => (await client.query(sql, values)).rows;

test("IDs above 2^53 arrive exact, inside json_agg too", async () => {
  for (const type of ["snowflake", "sonyflake"]) {
    await rows(`CREATE TEMP TABLE ${type}s AS
                SELECT id::${type}, id AS plain, id::text AS digits FROM ${type}_batch(10000) AS id`);
    const direct = await rows(`TABLE ${type}s`);
    const [{ json_agg: nested }] = await rows(`SELECT json_agg(t) FROM ${type}s AS t`);
    assert.equal(nested.length, 10000);
    assert.ok(direct.every((row) => row.id === row.digits && row.plain === row.digits));
    assert.ok(nested.every((row) => row.id === row.digits && BigInt(row.id) > 2n ** 53n));
    assert.ok(nested.some((row) => BigInt(row.plain) !== BigInt(row.digits)), "bigint is rounded");
    assert.deepEqual(await rows(`SELECT * FROM ${type}s WHERE id = $1`, [nested[7].id]), [direct[7]]);
  }
});

test("an ID in json_build_object keeps its digits", async () => {
  const [{ json }] = await rows("SELECT json_build_object('id', 1533947986218845197::snowflake) AS json");
  assert.equal(json.id, "1533947986218845197");
});

test("js53 IDs are exact as numbers", async () => {
  const [{ ids }] = await rows(
    "SELECT json_agg(json_build_array(id, id::text)) AS ids FROM snowflake_batch(1000, 'js53') AS id",
  );
  assert.ok(ids.every(([number, digits]) => Number.isSafeInteger(number) && `${number}` === digits));
});

test("an untyped parameter reaches an extractor", async () => {
  const [{ at }] = await rows("SELECT snowflake_timestamp($1) AS at", [`${1000n << 22n}`]);
  assert.equal(at.getTime(), 1288834974657 + 1000);
});

test("bson reads our ObjectIds", async () => {
  const made = await rows(`SELECT id, id::bytea AS bytes, (objectid_parts(id)).*
                             FROM (SELECT objectid_nextval() FROM generate_series(1, 100)) AS ids (id)`);
  made.forEach((row, i) => {
    const id = new ObjectId(row.bytes);
    assert.equal(id.toHexString(), row.id);
    assert.deepEqual(id.getTimestamp(), row.issued_at);
    assert.ok(Math.abs(row.issued_at - Date.now()) < 600_000);
    assert.deepEqual(row.bytes.subarray(4, 9), made[0].random);
    assert.equal(row.bytes.readUIntBE(9, 3), (made[0].counter + i) % 2 ** 24);
  });
});

test("we read bson's ObjectIds, in each form that it writes", async () => {
  for (const id of [new ObjectId(), ObjectId.createFromTime(2 ** 32 - 1)]) {
    const read = await rows(
      `SELECT DISTINCT id, objectid_timestamp(id) AS at
         FROM unnest(ARRAY[$1::objectid, $2::objectid, $3::jsonb::objectid, $4::bytea::objectid, $5]) AS id`,
      [id.toHexString(), id.inspect(), EJSON.stringify(id), id.id, id],
    );
    assert.deepEqual(read, [{ id: id.toHexString(), at: id.getTimestamp() }]);
  }
});
