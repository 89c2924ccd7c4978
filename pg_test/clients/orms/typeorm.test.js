import assert from "node:assert/strict";
import { env } from "node:process";
import { test } from "node:test";

import { DataSource, EntitySchema } from "typeorm";

const Order = new EntitySchema({
  name: "orders",
  columns: {
    id: { primary: true, type: "bigint", default: () => "snowflake_generate()" },
    post: { type: "ulid", default: () => "ulid_generate()" },
  },
});

// In the SQL-only edition, TypeORM sees through the domain.
if (env.SET_UP === "SqlOnly") Order.options.columns.post.type = "text";

const Customer = new EntitySchema({
  name: "customers",
  columns: {
    id: { primary: true, type: "bigint", default: () => "snowflake_generate()" },
    name: { type: "text" },
  },
});

const Serial = new EntitySchema({
  name: "customers",
  columns: { id: { primary: true, type: "integer", generated: true }, name: { type: "text" } },
});

async function open(entities, migrations = []) {
  const db = new DataSource({ type: "postgres", host: env.PGHOST, username: "app", database: "shop", entities, migrations });
  db.driver.supportedDataTypes.push("snowflake", "ulid", "typeid", "objectid");
  return db.initialize();
}

/** The statements that migration:generate would write. */
async function difference(entities) {
  const db = await open(entities);
  const { upQueries } = await db.driver.createSchemaBuilder().log();
  await db.destroy();
  return upQueries.map(({ query }) => query);
}

const migration = (name, statements) => class {
  name = name;
  async up(runner) {
    for (const statement of statements) await runner.query(statement);
  }
};

test("TypeORM", async (t) => {
  const db = await open([Order, Customer], [
    migration("Tables1700000000000", await difference([Order, Serial])),
    migration("Convert1700000000001", ["SELECT idmint_convert('customers', 'id', dry_run => false)"]),
  ]);
  t.after(() => db.destroy());
  assert.equal((await db.runMigrations()).length, 2);
  const next = await difference([Order, Customer]);
  assert.deepEqual(next, ['ALTER TABLE "customers" ALTER COLUMN "id" SET DEFAULT snowflake_generate()']);
  await db.query(next[0]);
  assert.deepEqual(await difference([Order, Customer]), []);

  const orders = await db.getRepository(Order).save(Array.from({ length: 100 }, () => ({})));
  assert.equal(new Set(orders.map((order) => BigInt(order.id))).size, 100);
  assert.deepEqual(await db.getRepository(Order).findBy({ post: orders[7].post }), [orders[7]]);
  const customer = await db.getRepository(Customer).save({ name: "first" });
  assert.ok(BigInt(customer.id) > 2n ** 53n);
  assert.deepEqual(await db.getRepository(Customer).findOneBy({ id: customer.id }), customer);
});
