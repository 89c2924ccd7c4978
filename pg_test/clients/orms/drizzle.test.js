import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { relative } from "node:path";
import { env } from "node:process";
import { test } from "node:test";

import { desc, eq, gte, sql } from "drizzle-orm";
import { drizzle } from "drizzle-orm/node-postgres";
import { migrate } from "drizzle-orm/node-postgres/migrator";

import * as schema from "./drizzle.schema.js";

const { createdAt, lines, orders } = schema;
const url = `postgres://app@/shop?host=${env.PGHOST}`;

function kit(command, option) {
  const options = ["--dialect=postgresql", "--schema=orms/drizzle.schema.js", option];
  return execFileSync("node_modules/.bin/drizzle-kit", [command, ...options]).toString();
}

test("Drizzle", async (t) => {
  const db = drizzle(url, { schema });
  t.after(() => db.$client.end());
  if (env.SET_UP === "Public") {
    const migrationsFolder = relative(".", `${env.PGHOST}/migrations`);
    kit("generate", `--out=${migrationsFolder}`);
    await migrate(db, { migrationsFolder });
    assert.match(kit("generate", `--out=${migrationsFolder}`), /No schema changes/);
  } else {
    assert.match(kit("push", `--url=${url}`), /Changes applied/);
    assert.match(kit("push", `--url=${url}`), /No changes detected/);
  }

  const [one] = await db.insert(orders).values({ item: "tea" }).returning();
  const thousand = Array.from({ length: 1000 }, (_, n) => ({ item: `${n}` }));
  const many = await db.insert(orders).values(thousand).returning();
  assert.equal(new Set([one, ...many].map((order) => BigInt(order.id))).size, 1001);

  const children = await db.insert(lines).values(Array(3).fill({ order: one.id })).returning();
  const nested = await db.query.orders.findFirst({ orderBy: orders.id, with: { lines: { orderBy: lines.id } } });
  // The SQL-only edition's snowflake is a number in JSON.
  if (env.SET_UP !== "SqlOnly") assert.deepEqual(nested, { ...one, lines: children });

  const since = new Date(Date.now() - 3_600_000);
  const newest = db.select().from(orders).where(gte(createdAt, since)).orderBy(desc(createdAt), desc(orders.id)).limit(10);
  assert.deepEqual(await newest, many.slice(-10).reverse());
  const plan = JSON.stringify((await db.execute(sql`EXPLAIN ${newest.getSQL()}`)).rows);
  assert.equal(plan.includes("Index Cond") && !plan.includes("Sort"), env.SET_UP !== "SqlOnly", plan);

  const at = new Date("2024-05-01T12:00:00Z");
  const late = { id: sql`idmint_id_at('orders', 'id', ${at})`, item: "late" };
  const imported = await db.insert(orders).values([late, late]).returning();
  const page = (n) => db.select().from(orders).orderBy(desc(createdAt), desc(orders.id)).limit(1001).offset(1001 * n);
  assert.deepEqual([...await page(0), ...await page(1)], [...imported, one, ...many].reverse());
  assert.equal(await db.$count(orders, eq(createdAt, at)), 2);
});
