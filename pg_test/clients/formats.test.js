// Round trips with the text formats' own libraries, against the server that PGHOST names.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { randomUUID } from "node:crypto";
import { after, test } from "node:test";

import { createId, isCuid } from "@paralleldrive/cuid2";
import KSUID from "ksuid";
import { nanoid, urlAlphabet } from "nanoid";
import pg from "pg";
import { createTranslator } from "short-uuid";
import Sqids from "sqids";
import { TypeID, typeid } from "typeid-js";
import { decodeTime, ulid, ulidToUUID } from "ulid";
import { Xid } from "xid-ts";

const client = new pg.Client();
await client.connect();
after(() => client.end());

const row = async (text, ...values) => (await client.query({ text, values, rowMode: "array" })).rows[0];
const hex = (bytes) => Buffer.from(bytes).toString("hex");
const often = (name, body) => test(name, async () => {
  for (let round = 0; round < 100; round++) await body(round);
});

often("ULID", async () => {
  const [ours] = await row("SELECT ulid_generate()");
  for (const id of [ours, ulid()]) {
    const expected = [id, ulidToUUID(id).toLowerCase(), new Date(decodeTime(id))];
    assert.deepEqual(await row("SELECT $1::ulid, $1::ulid::uuid, ulid_timestamp($1::ulid)", id), expected);
  }
});

often("TypeID", async (round) => {
  const prefix = ["", "user", "line_item"][round % 3];
  const [ours] = await row("SELECT typeid_generate($1)", prefix);
  for (const id of [TypeID.fromString(ours), typeid(prefix)]) {
    const read = await row("SELECT $1::typeid, $1::typeid::uuid, typeid_prefix($1::typeid)", id.toString());
    assert.deepEqual(read, [id.toString(), id.toUUID(), prefix]);
  }
});

often("KSUID", async () => {
  const [ours] = await row("SELECT ksuid_generate()");
  for (const id of [KSUID.parse(ours), KSUID.randomSync()]) {
    assert.deepEqual(await row("SELECT ksuid_decode($1), ksuid_timestamp($1)", id.string), [id.raw, id.date]);
    assert.ok(Math.abs(id.date - Date.now()) < 600_000);
  }
});

often("xid", async () => {
  const [ours, bytes] = await row("SELECT xid_encode(id), id FROM objectid_generate() AS id");
  assert.equal(hex(Xid.parse(ours).toBytes()), bytes);
  const theirs = new Xid();
  assert.deepEqual(await row("SELECT xid_decode($1)", theirs.toString()), [hex(theirs.toBytes())]);
});

often("short-uuid", async (round) => {
  const id = round % 2 ? randomUUID() : `00000000-0000-4000-8000-${randomUUID().slice(24)}`;
  const short = createTranslator().fromUUID(id);
  assert.deepEqual(await row("SELECT uuid_encode($1, 'flickr'), uuid_decode($2, 'flickr')", id, short), [short, id]);
});

often("Sqids", async (round) => {
  const [alphabet, minLength] = [round % 2 ? "0123456789abcdef" : undefined, round % 3 * 12];
  const numbers = [round, round ** 7, 4572721].slice(round % 5 % 3);
  const id = new Sqids({ alphabet, minLength }).encode(numbers);
  const both = await row("SELECT sqids_encode($1, $2, $3), sqids_decode($4, $2)", numbers, alphabet, minLength, id);
  assert.deepEqual(both, [id, numbers.map(String)]);
});

test("padded Sqids that were made with no blocklist", async () => {
  const [plain, careful] = [new Sqids({ minLength: 24, blocklist: new Set() }), new Sqids({ minLength: 24 })];
  const rude = [...Array(5000).keys()].filter((n) => plain.encode([n]) !== careful.encode([n]));
  assert.ok(rude.length > 0);
  for (const n of rude) assert.deepEqual(await row("SELECT sqids_decode($1)", plain.encode([n])), [[`${n}`]]);
});

often("NanoID and CUID2", async () => {
  const [nano, cuid] = await row("SELECT nanoid_generate(), cuid2_generate()");
  assert.ok(nano.length === nanoid().length && [...nano].every((letter) => urlAlphabet.includes(letter)));
  assert.ok(cuid.length === createId().length && isCuid(cuid));
});
