-- All the fields of an ID at once.

CREATE FUNCTION @extschema@.snowflake_parts(
    id bigint, layout @extschema@.id_layout DEFAULT 'twitter',
    OUT issued_at timestamptz, OUT node integer, OUT sequence integer, OUT era integer
)
IMMUTABLE STRICT PARALLEL SAFE
BEGIN ATOMIC
    SELECT
        @extschema@.snowflake_timestamp(id, layout),
        @extschema@.snowflake_node(id, layout),
        @extschema@.snowflake_sequence(id, layout),
        @extschema@.snowflake_era(id, layout);
END;
COMMENT ON FUNCTION @extschema@.snowflake_parts(bigint, @extschema@.id_layout)
IS 'all the fields of an ID';

CREATE FUNCTION @extschema@.sonyflake_parts(
    id bigint, layout @extschema@.id_layout DEFAULT 'sonyflake',
    OUT issued_at timestamptz, OUT node integer, OUT sequence integer, OUT era integer
)
IMMUTABLE STRICT PARALLEL SAFE
BEGIN ATOMIC
    SELECT
        @extschema@.sonyflake_timestamp(id, layout),
        @extschema@.sonyflake_node(id, layout),
        @extschema@.sonyflake_sequence(id, layout),
        @extschema@.sonyflake_era(id, layout);
END;
COMMENT ON FUNCTION @extschema@.sonyflake_parts(bigint, @extschema@.id_layout)
IS 'all the fields of an ID';

CREATE FUNCTION @extschema@.objectid_parts(
    id @extschema@.objectid, OUT issued_at timestamptz, OUT random bytea, OUT counter integer
)
IMMUTABLE STRICT PARALLEL SAFE
BEGIN ATOMIC
    SELECT
        @extschema@.objectid_timestamp(id),
        @extschema@.objectid_random(id),
        @extschema@.objectid_counter(id);
END;
COMMENT ON FUNCTION @extschema@.objectid_parts(@extschema@.objectid)
IS 'all the fields of an ObjectId';
