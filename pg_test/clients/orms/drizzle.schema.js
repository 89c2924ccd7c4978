import { relations, sql } from "drizzle-orm";
import { customType, pgTable, text } from "drizzle-orm/pg-core";

const snowflake = customType({ dataType: () => "snowflake" });

export const orders = pgTable("orders", {
  id: snowflake().primaryKey().default(sql`snowflake_generate()`),
  item: text(),
});

export const createdAt = sql`snowflake_timestamp(${orders.id})`;

export const lines = pgTable("lines", {
  id: snowflake().primaryKey().default(sql`snowflake_generate()`),
  order: snowflake().references(() => orders.id),
});

export const ofOrders = relations(orders, ({ many }) => ({ lines: many(lines) }));
export const ofLines = relations(lines, ({ one }) => ({
  of: one(orders, { fields: [lines.order], references: [orders.id] }),
}));
