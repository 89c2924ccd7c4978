-- All the fields of an ID at once. The SQL-only edition has this file too.

CREATE FUNCTION snowflake_parts(
    id bigint, layout id_layout DEFAULT 'twitter',
    OUT issued_at timestamptz, OUT node integer, OUT sequence integer, OUT era integer
) IMMUTABLE STRICT PARALLEL SAFE
BEGIN ATOMIC
    SELECT snowflake_timestamp(id, layout), snowflake_node(id, layout),
           snowflake_sequence(id, layout), snowflake_era(id, layout);
END;
COMMENT ON FUNCTION snowflake_parts(bigint, id_layout) IS 'all the fields of an ID';

CREATE FUNCTION sonyflake_parts(
    id bigint, layout id_layout DEFAULT 'sonyflake',
    OUT issued_at timestamptz, OUT node integer, OUT sequence integer, OUT era integer
) IMMUTABLE STRICT PARALLEL SAFE
BEGIN ATOMIC
    SELECT sonyflake_timestamp(id, layout), sonyflake_node(id, layout),
           sonyflake_sequence(id, layout), sonyflake_era(id, layout);
END;
COMMENT ON FUNCTION sonyflake_parts(bigint, id_layout) IS 'all the fields of an ID';

CREATE FUNCTION objectid_parts(
    id objectid, OUT issued_at timestamptz, OUT random bytea, OUT counter integer
) IMMUTABLE STRICT PARALLEL SAFE
BEGIN ATOMIC
    SELECT objectid_timestamp(id), objectid_random(id), objectid_counter(id);
END;
COMMENT ON FUNCTION objectid_parts(objectid) IS 'all the fields of an ObjectId';
