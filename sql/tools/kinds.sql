-- All that the tools know about each kind of ID. A row here gives a new kind partitions, backfill
-- and checks.

-- The last three fields are SQL expressions over a row named key.
CREATE TYPE idmint_kind AS (
    type regtype,
    -- The layout of a 64-bit type; NULL for the others.
    layout id_layout,
    -- A type that holds and orders its partition bounds.
    bound_type regtype,
    -- For each era, the partition bound at the time key.at.
    bounds text,
    -- The first time, and the first after the last, of the IDs from key.low up to key.high.
    -- NULL stands for "no limit", in both.
    span text,
    -- An ID of the time key.at. key.number differs for each row, and is the ID if it has 64 bits.
    id_at text
);
COMMENT ON TYPE idmint_kind IS 'internal: what the tools know about a kind of ID';

CREATE FUNCTION _idmint_kinds() RETURNS SETOF idmint_kind
STABLE ROWS 6 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT type::regtype, layout::@extschema@.id_layout, 'numeric'::regtype,
           'ARRAY[@extschema@._idmint_last_before(key.at, key.layout)::numeric + 1,
                  @extschema@._idmint_second_era_from(key.at, key.layout)]',
           '@extschema@._idmint_flake_span(key.low, key.high, key.layout)',
           'key.number'
      FROM (VALUES ('bigint', 'twitter'), ('@extschema@.snowflake', 'twitter'),
                   ('@extschema@.sonyflake', 'sonyflake')) AS flakes (type, layout)
    UNION ALL
    SELECT 'uuid', NULL, 'uuid',
           'ARRAY[@extschema@.idmint_partman_encode(key.at)]',
           '(SELECT ARRAY[@extschema@.idmint_partman_decode(key.low::text),
                          at + (key.high > @extschema@.uuidv7_min(at))::integer * interval ''1 ms'']
               FROM @extschema@.idmint_partman_decode(key.high::text) AS at)',
           '@extschema@.uuidv7_at(key.at)'
    UNION ALL
    SELECT '@extschema@.objectid', NULL, '@extschema@.objectid',
           'ARRAY[@extschema@.objectid_min(key.at)]',
           '(SELECT ARRAY[@extschema@.objectid_timestamp(key.low),
                          at + (key.high::text <> @extschema@.objectid_min(at)::text)::integer * interval ''1 s'']
               FROM @extschema@.objectid_timestamp(key.high) AS at)',
           '@extschema@._idmint_objectid_at(key.at, key.number)'
    UNION ALL
    SELECT '@extschema@.ulid', NULL, '@extschema@.ulid',
           'ARRAY[@extschema@.ulid_min(key.at)]',
           '(SELECT ARRAY[@extschema@.ulid_timestamp(key.low),
                          at + (key.high::text <> @extschema@.ulid_min(at)::text)::integer * interval ''1 ms'']
               FROM @extschema@.ulid_timestamp(key.high) AS at)',
           '@extschema@.ulid_encode(@extschema@.uuidv7_at(key.at))'
$$;
COMMENT ON FUNCTION _idmint_kinds() IS 'internal: every kind of ID that the tools support';

CREATE FUNCTION _idmint_kind_of(tbl regclass, col name) RETURNS idmint_kind
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT * FROM @extschema@._idmint_kinds() WHERE type = (SELECT @extschema@._idmint_base_type(tbl, col))
$$;
COMMENT ON FUNCTION _idmint_kind_of(regclass, name) IS 'internal: the kind of ID in a column, or NULL';

-- Functions take a kind's type and look its SQL up here. One that took the SQL would run whatever a caller passed.
CREATE FUNCTION _idmint_kind_named(key_type regtype) RETURNS idmint_kind
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    kind @extschema@.idmint_kind;
BEGIN
    SELECT * INTO kind FROM @extschema@._idmint_kinds() WHERE type = key_type;
    IF NOT FOUND THEN
        RAISE invalid_parameter_value USING MESSAGE = format('%s is not a type of ID', key_type);
    END IF;
    RETURN kind;
END
$$;
COMMENT ON FUNCTION _idmint_kind_named(regtype) IS 'internal: the kind of ID that has this type';

CREATE FUNCTION _idmint_first_day_ends(layout id_layout) RETURNS bigint IMMUTABLE STRICT PARALLEL SAFE
    RETURN _idmint_last_before(snowflake_timestamp(0::bigint, layout) + interval '24 hours', layout);
COMMENT ON FUNCTION _idmint_first_day_ends(id_layout)
    IS 'internal: the last ID of a layout''s first day, up to which a key may be a serial';

CREATE FUNCTION _idmint_tick(layout id_layout) RETURNS interval IMMUTABLE STRICT PARALLEL SAFE
    RETURN snowflake_timestamp(snowflake_max('-infinity'::timestamptz, layout) + 1, layout)
         - snowflake_timestamp(0::bigint, layout);
COMMENT ON FUNCTION _idmint_tick(id_layout) IS 'internal: the length of a layout''s tick';

CREATE FUNCTION _idmint_flake_span(low numeric, high numeric, layout id_layout) RETURNS timestamptz[]
IMMUTABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET timezone = 'UTC' AS $$
DECLARE
    first bigint := coalesce(low, -9223372036854775808);
    last bigint := coalesce(high - 1, 9223372036854775807);
    top constant bigint := @extschema@.snowflake_max('infinity'::timestamptz, layout);
BEGIN
    IF NOT @extschema@._idmint_has_era(layout) THEN
        first := CASE WHEN first >= 0 THEN least(first, top) END;
        last := CASE WHEN high IS NOT NULL THEN least(greatest(last, 0), top) END;
    ELSIF first < 0 AND last >= 0 THEN
        RETURN '{NULL, NULL}'::timestamptz[];  -- it holds the newest ID, -1, and the oldest, 0
    END IF;
    RETURN ARRAY[@extschema@.snowflake_timestamp(first, layout),
                 @extschema@.snowflake_timestamp(last, layout) + @extschema@._idmint_tick(layout)];
END
$$;
COMMENT ON FUNCTION _idmint_flake_span(numeric, numeric, id_layout)
    IS 'internal: the times of the 64-bit IDs from low up to high';
