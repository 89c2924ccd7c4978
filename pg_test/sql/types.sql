-- The column types.
\set SHOW_CONTEXT never
SET timezone = 'UTC';
SET datestyle = 'ISO';

SELECT json_build_object('id', 1533947986218845197::snowflake), to_jsonb(ARRAY[' 12 '::sonyflake]);
SELECT pg_typeof(id + 1) AS plus, pg_typeof(coalesce(id, 0)) AS coalesce, pg_typeof(max(id)) AS max,
       id::numeric::snowflake = id AS numeric, snowflake_node(id) AS node
  FROM (SELECT 4096::snowflake) AS ids (id) GROUP BY id;
SELECT '9223372036854775808'::snowflake;

-- Other expressions resolve as they did before the extension.
PREPARE by_name AS SELECT 'a'::varchar = $1, 5::bigint + $2, 5 / $3, min($4);
SELECT parameter_types FROM pg_prepared_statements;
SELECT pg_typeof(1 + 2::bigint), pg_typeof(abs(1)), pg_typeof(coalesce(1, 2.5));

SELECT DISTINCT text::objectid FROM unnest(ARRAY[
    ' 65920080AABBCCDDEE112233 ', 'ObjectId("65920080aabbccddee112233")',
    'objectid(''65920080aabbccddee112233'')', '{"$oid": "65920080aabbccddee112233"}']) AS text;
SELECT json::objectid FROM unnest(ARRAY['{"$oid": "65920080aabbccddee112233"}', '"65920080aabbccddee112233"', 'null']::jsonb[]) AS json;
SELECT id::text, id::bytea::objectid = id AS bytea, parts.*
  FROM CAST('80000000aabbccddee000100' AS objectid) AS id, objectid_parts(id) AS parts;
SELECT objectid_min('-infinity'), objectid_max('1970-01-01 00:00:01.5Z'), objectid_max('infinity');
SELECT objectid_between('000000000000000000000000', '-infinity', 'epoch') AS before_epoch,
       objectid_between('ffffffffffffffffffffffff', '2106-02-07 06:28:15Z') AS last_second;

-- Refusals
SELECT 'ObjectId("65920080aabbccddee112233'')'::objectid;
SELECT '{"$oid": "65920080aabbccddee112233", "more": 1}'::jsonb::objectid;
SELECT '659200801122334455667788'::jsonb::objectid;
SELECT '\x00'::bytea::objectid;
