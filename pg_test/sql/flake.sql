-- Snowflake and Sonyflake. Expected IDs are worked out with shifts.
\set SHOW_CONTEXT never
SET timezone = 'UTC';
SET datestyle = 'ISO';

SELECT snowflake_make('2010-11-04 01:42:55.657Z', 103, 5) = (1000::bigint << 22) + (103 << 12) + 5 AS snow,
       sonyflake_make('2014-09-01 00:00:01.009Z', 103, 5) = (100::bigint << 24) + (5 << 16) + 103 AS sony;
SELECT parts.*, snowflake_datacenter(id), snowflake_worker(id)
  FROM (SELECT (1000::bigint << 22) + (103 << 12) + 5) AS ids (id), snowflake_parts(id) AS parts;
SELECT sonyflake_timestamp(id, layout), sonyflake_machine(id, layout) = id & 65535 AS machine
  FROM (SELECT 220390463486623886, make_id_layout('sonyflake', epoch => '2020-11-11Z')) AS v (id, layout);
SELECT snowflake_timestamp(NULL) IS NULL AND snowflake_parts(NULL) IS NULL AS null_id;
SELECT * FROM snowflake_parts(-1, make_id_layout(era => true));

-- _min and _max clamp, and _between is exact all the same.
SELECT snowflake_min('-infinity'), snowflake_max('1999-01-01Z'), snowflake_max('infinity'),
       snowflake_max('infinity', 'js53') = 2 ^ 53 - 1 AS js53;
SELECT snowflake_between(snowflake_max('2026-01-01 12:00Z'), '2026-01-01 12:00:00.0005Z') AS tick_began_earlier,
       snowflake_between(0, '-infinity', '2000-01-01Z') AS before_epoch,
       snowflake_between(9223372036854775807, '2081-01-01Z') AS past_end;

-- 100,000 rows in one statement fill many ticks.
SET idmint.node_id = ' 3:7 ';
CREATE TABLE rising (
    n serial,
    id bigint DEFAULT snowflake_nextval('js53'),
    at timestamptz GENERATED ALWAYS AS (snowflake_timestamp(id, 'js53')) STORED
);
CREATE INDEX ON rising (snowflake_node(id, 'js53'));
SELECT snowflake_node(snowflake_nextval());
INSERT INTO rising DEFAULT VALUES;
SET idmint.node_id = 31;
INSERT INTO rising SELECT FROM generate_series(1, 100000);
SELECT bool_and(id > previous), max(snowflake_sequence(id, 'js53')) BETWEEN 1 AND 127 AS counts, min(snowflake_node(id, 'js53')) AS node
  FROM (SELECT id, lag(id) OVER (ORDER BY n) AS previous FROM rising) AS pairs;
RESET idmint.node_id;
SELECT layout, snowflake_timestamp(snowflake_nextval(layout::id_layout), layout::id_layout)
               BETWEEN now() - interval '10 ms' AND now() + interval '1 min' AS on_time,
       node, node_source, ids_per_second, ends_at::date
  FROM idmint_status;

-- Refusals
SET idmint.node_id = 1024;
SELECT snowflake_nextval();
SELECT snowflake_nextval('mastodon');
SELECT sonyflake_node(sonyflake_nextval()), (SELECT array_agg(layout) FROM idmint_status WHERE node IS NOT NULL);
SET idmint.node_id = '1:32';
SELECT snowflake_nextval();
SET idmint.node_id = -1;
SET idmint.node_id = '99999999999999999999';
RESET idmint.node_id;
\set VERBOSITY terse
SELECT snowflake_nextval(make_id_layout(epoch => '2400-01-01Z'));
\set VERBOSITY sqlstate
SET idmint.max_drift = -1;
\set VERBOSITY default
SELECT snowflake_batch(-1);
SELECT snowflake_batch(100000001);
SELECT count(*) FROM snowflake_batch(0);
SELECT snowflake_timestamp(-1);
SELECT snowflake_node(1::bigint << 53, 'js53');
SELECT snowflake_timestamp(1::bigint << 62, make_id_layout('mastodon', tick_ms => 1000));
SELECT snowflake_make('2000-01-01Z', 0, 0);
SELECT snowflake_make('infinity', 0, 0);
SELECT snowflake_make('2026-01-01Z', -1, 0);
SELECT snowflake_make('2026-01-01Z', 0, 4096);
SELECT idmint_advance('2500-01-01Z');
BEGIN READ ONLY;
SELECT uuid_version(uuidv7_nextval());
SELECT snowflake_nextval();
ROLLBACK;
