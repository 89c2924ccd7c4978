-- Everyday queries on a time. Those named after Django 5.2, Rails 6.1 and SQLAlchemy 2.1 are what these send.
-- No two rows that a LIMIT parts share a time, so each has one right set of rows.

-- Django: __range
SELECT "orders"."id" AS "id" FROM "orders" WHERE "orders"."created_at" BETWEEN '2026-01-15 12:00:00+00:00'::timestamptz AND '2026-01-15 13:00:00+00:00'::timestamptz

-- Django: __date
SELECT "orders"."id" AS "id" FROM "orders" WHERE ("orders"."created_at" AT TIME ZONE 'America/New_York')::date = '2026-01-15'::date

-- Django: __date__range
SELECT COUNT(*) AS "__count" FROM "orders" WHERE ("orders"."created_at" AT TIME ZONE 'America/New_York')::date BETWEEN '2026-01-15'::date AND '2026-01-15'::date

-- Django: newest first
SELECT "orders"."id" AS "id" FROM "orders" ORDER BY "orders"."created_at" DESC LIMIT 20

-- Django: Paginator
SELECT "orders"."id" AS "id" FROM "orders" ORDER BY "orders"."created_at" DESC, 1 DESC LIMIT 20 OFFSET 200

-- Django: a page before a time
SELECT "orders"."id" AS "id" FROM "orders" WHERE "orders"."created_at" < '2026-01-15 12:00:00+00:00'::timestamptz ORDER BY "orders"."created_at" DESC LIMIT 20

-- Django: a page before a row
SELECT "orders"."id" AS "id" FROM "orders" WHERE ("orders"."created_at" < '2026-01-15 12:00:00+00:00'::timestamptz OR ("orders"."created_at" = '2026-01-15 12:00:00+00:00'::timestamptz AND "orders"."id" < id_of('2026-01-15 12:00Z'))) ORDER BY "orders"."created_at" DESC, 1 DESC LIMIT 20

-- Django: TruncDay
SELECT DATE_TRUNC('day', "orders"."created_at" AT TIME ZONE 'America/New_York') AS "day", COUNT("orders"."id") AS "n" FROM "orders" WHERE ("orders"."created_at" >= '2026-01-15 12:00:00+00:00'::timestamptz AND "orders"."created_at" < '2026-01-15 13:00:00+00:00'::timestamptz) GROUP BY 1

-- Django: Max
SELECT MAX("orders"."created_at") AS "created_at__max" FROM "orders"

-- Rails: a range
SELECT "orders".* FROM "orders" WHERE "orders"."created_at" >= '2026-01-15 12:00:00' AND "orders"."created_at" < '2026-01-15 13:00:00'

-- Rails: all_day
SELECT "orders".* FROM "orders" WHERE "orders"."created_at" BETWEEN '2026-01-15 00:00:00' AND '2026-01-15 23:59:59.999999'

-- Rails: newest first
SELECT "orders".* FROM "orders" ORDER BY "orders"."created_at" DESC LIMIT 20

-- Rails: a page of one user's
SELECT "orders".* FROM "orders" WHERE "orders"."user_id" = 7 ORDER BY "orders"."created_at" DESC LIMIT 20 OFFSET 20

-- Rails: a list
SELECT "orders".* FROM "orders" WHERE "orders"."created_at" IN ('2026-01-16 00:00:00', '2026-01-04 00:00:00')

-- SQLAlchemy: between
SELECT orders.id FROM orders WHERE orders.created_at BETWEEN '2026-01-15 12:00Z'::TIMESTAMP WITH TIME ZONE AND '2026-01-15 13:00Z'::TIMESTAMP WITH TIME ZONE

-- SQLAlchemy: cast to Date
SELECT orders.id FROM orders WHERE CAST(orders.created_at AS DATE) = '2026-01-15'::DATE

-- SQLAlchemy: func.date
SELECT orders.id FROM orders WHERE date(orders.created_at) = '2026-01-15'::DATE

-- SQLAlchemy: a page
SELECT orders.id FROM orders ORDER BY orders.created_at DESC LIMIT 20::INTEGER OFFSET 40::INTEGER

-- SQLAlchemy: a page before a row
SELECT orders.id FROM orders WHERE (orders.created_at, orders.id) < ('2026-01-16Z'::TIMESTAMP WITH TIME ZONE, id_of('2026-01-16Z')) ORDER BY orders.created_at DESC, orders.id DESC LIMIT 20::INTEGER

-- a count
SELECT count(*) FROM orders WHERE created_at >= '2026-01-15' AND created_at < '2026-01-16'

-- a bound from now()
SELECT sum(total) FROM orders WHERE created_at > now() - (now() - '2026-01-30 23:00Z')

-- an array
SELECT id FROM orders WHERE created_at = ANY ('{2026-01-16, 2026-01-04}')

-- a second key, the other way
SELECT id FROM orders ORDER BY created_at, id DESC LIMIT 20

-- another second key
SELECT id FROM orders ORDER BY created_at DESC, total LIMIT 20

-- DISTINCT
SELECT DISTINCT created_at FROM orders ORDER BY 1 DESC LIMIT 10

-- DISTINCT ON
SELECT DISTINCT ON (user_id) id FROM orders ORDER BY user_id, created_at LIMIT 1

-- GROUP BY
SELECT id, count(*) FROM orders GROUP BY created_at, id ORDER BY created_at DESC LIMIT 10

-- a window
SELECT id, rank() OVER (ORDER BY created_at DESC) FROM orders ORDER BY created_at DESC LIMIT 10

-- WITH TIES
SELECT id FROM orders ORDER BY created_at DESC FETCH FIRST 5 ROWS WITH TIES

-- an ordered UNION ALL
SELECT created_at FROM orders UNION ALL SELECT created_at FROM orders ORDER BY 1 DESC LIMIT 20

-- the newest of each user
SELECT newest.id FROM generate_series(1, 5) AS who, LATERAL (SELECT id FROM orders WHERE user_id = who ORDER BY created_at DESC LIMIT 3) AS newest

-- a join on a range
SELECT count(total) FROM visits JOIN orders ON created_at BETWEEN at AND at + interval '10 min'

-- a join on the time
SELECT count(total) FROM visits JOIN orders ON created_at = at

-- a partial index that names the time
SELECT id FROM orders WHERE status = 'open' AND total = 50 AND created_at > '2026-01-30'
