-- idmint_create_partitions.
\set SHOW_CONTEXT never
SET timezone = 'UTC';
SET datestyle = 'ISO';

CREATE TABLE events (id bigint DEFAULT snowflake_nextval()) PARTITION BY RANGE (id);
CREATE TABLE events_old PARTITION OF events
    FOR VALUES FROM (MINVALUE) TO (snowflake_min('2030-01-01 00:30Z'));
CREATE TABLE events_rest PARTITION OF events DEFAULT;

-- Only what is missing is added, whatever steps made the rest.
SELECT idmint_create_partitions('events', '2030-01-01Z', '2030-01-01 02:00Z', '1 hour');
SELECT idmint_create_partitions('events', '2030-01-01Z', '2030-01-01 02:00Z', '1 hour');
SELECT idmint_create_partitions('events', '2029-06-01Z', '2030-02-02Z', '1 month');
SELECT bounds[2]::bigint - bounds[1]::bigint AS ids_in_an_hour
  FROM pg_class, regexp_match(pg_get_expr(relpartbound, oid), '(\d+)\D+(\d+)') AS bounds
 WHERE relname = 'events_20300101_0100';

-- The layout ends on 2080-07-10 at 17:30:30.209. An era goes on from there.
DROP TABLE events_old;
SELECT idmint_create_partitions('events', '2080-07-10Z', '2080-07-12Z', '1 day');
SELECT idmint_create_partitions('events', '2080-07-10Z', '2080-07-12Z', '1 day', make_id_layout(era => true));

-- A long name is shortened, and a name in use is avoided.
CREATE TABLE "éééééééééééééééééééééééééééééé" (id uuid) PARTITION BY RANGE (id);
CREATE TABLE "ééééééééééééééééééééééééééé_20300101" ();
SELECT right(name, 12), octet_length(name) <= length('public.""') + 63 AS fits
  FROM idmint_create_partitions('"éééééééééééééééééééééééééééééé"', '2030-01-01Z', '2030-01-02Z', '1 day') AS name;

-- Refusals
CREATE TABLE no_default (id bigint) PARTITION BY RANGE (id);
SELECT idmint_create_partitions('no_default', now(), now(), '1 day');
SELECT idmint_create_partitions('events_rest', now(), now(), '1 day');
SELECT idmint_create_partitions('events', now(), 'infinity', '1 day');
SELECT idmint_create_partitions('events', now(), now() - interval '1 s', '1 day');
\set VERBOSITY sqlstate
SELECT idmint_create_partitions('events', now(), now(), '0');
SELECT idmint_create_partitions('events', now(), now(), '-1 day');
SELECT idmint_create_partitions('events', now(), now(), '1 month 1 day');
SELECT idmint_create_partitions('events', now(), now(), '1.5 s');
SELECT idmint_create_partitions('events', now(), now() + '1 year', '1 s');
