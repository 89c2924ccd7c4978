-- Making and reading ULIDs.

CREATE FUNCTION ulid_generate() RETURNS ulid
    VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_make_v7_wrapper';
COMMENT ON FUNCTION ulid_generate()
    IS 'a ULID above all earlier ones, which is a version 7 UUID too';

CREATE FUNCTION ulid_timestamp(id ulid) RETURNS timestamptz
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF SUPPORT _idmint.between_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'ulid_time_wrapper';
COMMENT ON FUNCTION ulid_timestamp(ulid) IS 'the time in a ULID';

CREATE FUNCTION ulid_min(at timestamptz) RETURNS ulid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'ulid_min_wrapper';
COMMENT ON FUNCTION ulid_min(timestamptz) IS 'the lowest ULID of the nearest millisecond';

CREATE FUNCTION ulid_max(at timestamptz) RETURNS ulid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'ulid_max_wrapper';
COMMENT ON FUNCTION ulid_max(timestamptz) IS 'the highest ULID of the nearest millisecond';

CREATE FUNCTION ulid_between(id ulid, since timestamptz, until timestamptz DEFAULT 'infinity')
    RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF SUPPORT _idmint.between_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'ulid_between_wrapper';
COMMENT ON FUNCTION ulid_between(ulid, timestamptz, timestamptz)
    IS 'whether a ULID is from since up to, but not at, until; uses an index on id';

CREATE FUNCTION _idmint.ulid_bound(at timestamptz, comparison text) RETURNS ulid
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE c AS 'MODULE_PATHNAME', 'ulid_bound_wrapper';
COMMENT ON FUNCTION _idmint.ulid_bound(timestamptz, text)
    IS 'internal: the nearest ULID whose time passes a comparison, or NULL';

-- As text

CREATE FUNCTION ulid_encode(id uuid) RETURNS text
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'ulid_encode_wrapper';
COMMENT ON FUNCTION ulid_encode(uuid) IS 'the ULID with the same 128 bits';

CREATE FUNCTION ulid_decode(ulid text) RETURNS uuid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'ulid_decode_wrapper';
COMMENT ON FUNCTION ulid_decode(text) IS 'the 128 bits of a ULID';

CREATE FUNCTION ulid_timestamp(ulid text) RETURNS timestamptz
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'ulid_timestamp_wrapper';
COMMENT ON FUNCTION ulid_timestamp(text) IS 'the time in a ULID';

-- @since 0.4.0

CREATE FUNCTION ulid_at(at timestamptz) RETURNS ulid
    VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuidv7_at_wrapper';
COMMENT ON FUNCTION ulid_at(timestamptz) IS 'a random ULID of a given time';
