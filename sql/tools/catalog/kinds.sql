-- All that the tools know about each kind of ID. A new kind needs a row in the first function, and
-- a line in each CASE. That gives it partitions, backfill and checks.

-- @since 0.4.0

-- Types of one family hold the same values. Only the family `flake` has a layout.
CREATE TYPE _idmint.kind AS (type regtype, family text, layout @extschema@.id_layout);

CREATE FUNCTION _idmint.kinds() RETURNS SETOF _idmint.kind
STABLE ROWS 6
BEGIN ATOMIC
    VALUES
    ('bigint'::regtype, 'flake', 'twitter'::@extschema@.id_layout),
    ('@extschema@.snowflake'::regtype, 'flake', 'twitter'::@extschema@.id_layout),
    ('@extschema@.sonyflake'::regtype, 'flake', 'sonyflake'::@extschema@.id_layout),
    ('uuid'::regtype, 'uuid', NULL::@extschema@.id_layout),
    ('@extschema@.objectid'::regtype, 'objectid', NULL::@extschema@.id_layout),
    ('@extschema@.ulid'::regtype, 'ulid', NULL::@extschema@.id_layout);
END;

-- The types of all kinds, for a hint.
CREATE FUNCTION _idmint.kind_names() RETURNS text
STABLE
BEGIN ATOMIC
    SELECT string_agg(kind.type::text, ', ')
    FROM _idmint.kinds() AS kind;
END;

-- The SQL for an ID of the time key.at. key.number differs for each row, and is the ID itself if
-- that has 64 bits.
CREATE FUNCTION _idmint.id_expression(kind _idmint.kind) RETURNS text
IMMUTABLE
RETURN CASE kind.family
    WHEN 'flake' THEN 'key.number'
    WHEN 'uuid' THEN '_idmint.uuid_at(key.at)'
    WHEN 'objectid' THEN '_idmint.objectid_at(key.at, key.number)'
    WHEN 'ulid' THEN '_idmint.ulid_text_at(key.at)'
END;

-- The tail of zeros puts this below every UUIDv7 of the millisecond, and every ULID too.
CREATE FUNCTION _idmint.uuid_bound(at timestamptz) RETURNS uuid
IMMUTABLE STRICT PARALLEL SAFE
RETURN (left(@extschema@.uuidv7_min(at)::text, 14) || '0000-0000-000000000000')::uuid;

-- The time in the first 48 bits of a UUID, whatever its version.
CREATE FUNCTION _idmint.uuid_bound_time(id uuid) RETURNS timestamptz
IMMUTABLE STRICT PARALLEL SAFE
RETURN @extschema@.uuidv7_timestamp((left(id::text, 14) || '7000-8000-000000000000')::uuid);

-- The partition bound of a time, as text. A 64-bit ID has one for each era.
CREATE FUNCTION _idmint.bounds_at(kind _idmint.kind, at timestamptz) RETURNS text[]
STABLE SET search_path = pg_catalog, pg_temp
RETURN CASE kind.family
    WHEN 'flake' THEN ARRAY[
        (_idmint.last_before(at, kind.layout)::numeric + 1)::text,
        _idmint.second_era_from(at, kind.layout)::text
    ]
    WHEN 'uuid' THEN ARRAY[_idmint.uuid_bound(at)::text]
    WHEN 'objectid' THEN ARRAY[@extschema@.objectid_min(at)::text COLLATE "default"]
    WHEN 'ulid' THEN ARRAY[@extschema@.ulid_min(at)::text COLLATE "default"]
END;

-- Each of the next functions gives the first time, and the first after the last, of the IDs from
-- low up to high. NULL stands for "no limit", in the bounds and in the times.

CREATE FUNCTION _idmint.flake_span(low numeric, high numeric, layout @extschema@.id_layout)
RETURNS timestamptz[]
IMMUTABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET timezone = 'UTC' AS $$
DECLARE
    first bigint := coalesce(low, _idmint.lowest_bigint());
    last bigint := coalesce(high - 1, _idmint.highest_bigint());
    top constant bigint := _idmint.highest_id('infinity', layout);
BEGIN
    IF NOT _idmint.has_era(layout) THEN
        first := CASE WHEN first >= 0 THEN least(first, top) END;
        last := CASE WHEN high IS NOT NULL THEN least(greatest(last, 0), top) END;
    ELSIF first < 0 AND last >= 0 THEN
        -- It holds the newest ID, -1, and the oldest, 0.
        RETURN ARRAY[NULL, NULL]::timestamptz[];
    END IF;
    RETURN ARRAY[
        _idmint.time_of(first, layout),
        _idmint.time_of(last, layout) + _idmint.tick_length(layout)
    ];
END
$$;

CREATE FUNCTION _idmint.uuid_span(low uuid, high uuid) RETURNS timestamptz[]
STABLE
BEGIN ATOMIC
    SELECT ARRAY[
        _idmint.uuid_bound_time(low),
        CASE
            WHEN high > @extschema@.uuidv7_min(tick.at) THEN tick.at + interval '1 ms'
            ELSE tick.at
        END
    ]
    FROM _idmint.uuid_bound_time(high) AS tick (at);
END;

CREATE FUNCTION _idmint.objectid_span(low @extschema@.objectid, high @extschema@.objectid)
RETURNS timestamptz[]
STABLE
BEGIN ATOMIC
    SELECT ARRAY[
        @extschema@.objectid_timestamp(low),
        CASE high::text
            WHEN @extschema@.objectid_min(tick.at)::text THEN tick.at
            ELSE tick.at + interval '1 s'
        END
    ]
    FROM @extschema@.objectid_timestamp(high) AS tick (at);
END;

CREATE FUNCTION _idmint.ulid_span(low @extschema@.ulid, high @extschema@.ulid) RETURNS timestamptz[]
STABLE
BEGIN ATOMIC
    SELECT ARRAY[
        @extschema@.ulid_timestamp(low),
        CASE high::text
            WHEN @extschema@.ulid_min(tick.at)::text THEN tick.at
            ELSE tick.at + interval '1 ms'
        END
    ]
    FROM @extschema@.ulid_timestamp(high) AS tick (at);
END;

CREATE FUNCTION _idmint.span(kind _idmint.kind, low text, high text) RETURNS timestamptz[]
STABLE SET search_path = pg_catalog, pg_temp
RETURN CASE kind.family
    WHEN 'flake' THEN _idmint.flake_span(low::numeric, high::numeric, kind.layout)
    WHEN 'uuid' THEN _idmint.uuid_span(low::uuid, high::uuid)
    WHEN 'objectid'
        THEN _idmint.objectid_span(low::@extschema@.objectid, high::@extschema@.objectid)
    WHEN 'ulid' THEN _idmint.ulid_span(low::@extschema@.ulid, high::@extschema@.ulid)
END;
