-- Making and reading ObjectIds.

CREATE FUNCTION objectid_nextval() RETURNS objectid
    VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_nextval_wrapper';
COMMENT ON FUNCTION objectid_nextval() IS 'a new ObjectId';

CREATE FUNCTION objectid_generate() RETURNS objectid
    VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_nextval_wrapper';
COMMENT ON FUNCTION objectid_generate()
    IS 'objectid_nextval(), under a name that no ORM takes for a sequence';

CREATE FUNCTION objectid_timestamp(id objectid) RETURNS timestamptz
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF SUPPORT _idmint.between_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_timestamp_wrapper';
COMMENT ON FUNCTION objectid_timestamp(objectid) IS 'the second in which an ObjectId was made';

CREATE FUNCTION objectid_random(id objectid) RETURNS bytea
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_random_wrapper';
COMMENT ON FUNCTION objectid_random(objectid) IS 'the 5 bytes that tell processes apart';

CREATE FUNCTION objectid_counter(id objectid) RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_counter_wrapper';
COMMENT ON FUNCTION objectid_counter(objectid) IS 'an ObjectId''s 24-bit counter';

-- Time ranges

CREATE FUNCTION objectid_min(at timestamptz) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_min_wrapper';
COMMENT ON FUNCTION objectid_min(timestamptz) IS 'the lowest ObjectId of the nearest second';

CREATE FUNCTION objectid_max(at timestamptz) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_max_wrapper';
COMMENT ON FUNCTION objectid_max(timestamptz) IS 'the highest ObjectId of the nearest second';

CREATE FUNCTION objectid_between(
    id objectid, since timestamptz, until timestamptz DEFAULT 'infinity'
) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF SUPPORT _idmint.between_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_within_wrapper';
COMMENT ON FUNCTION objectid_between(objectid, timestamptz, timestamptz)
    IS 'whether an ObjectId is from since up to, but not at, until; uses an index on id';
