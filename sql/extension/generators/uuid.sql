-- UUIDs, as RFC 9562 defines them. PostgreSQL 18 has a uuidv4() and a uuidv7() of its own, so
-- the comments on ours name their schema.

-- Making

CREATE FUNCTION uuidv1() RETURNS uuid
    VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_make_v1_wrapper';
COMMENT ON FUNCTION uuidv1() IS 'a time-based UUID with a random node';

CREATE FUNCTION uuidv2(domain integer, local_id bigint) RETURNS uuid
    VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_make_v2_wrapper';
COMMENT ON FUNCTION uuidv2(integer, bigint)
    IS 'a DCE Security UUID; these repeat, so never use one as a key';

CREATE FUNCTION uuidv3(namespace uuid, name text) RETURNS uuid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_make_v3_wrapper';
COMMENT ON FUNCTION uuidv3(uuid, text) IS 'the UUID of a name, by MD5';

CREATE FUNCTION uuidv4() RETURNS uuid
    VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_make_v4_wrapper';
COMMENT ON FUNCTION @extschema@.uuidv4() IS 'a random UUID';

CREATE FUNCTION uuidv5(namespace uuid, name text) RETURNS uuid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_make_v5_wrapper';
COMMENT ON FUNCTION uuidv5(uuid, text) IS 'the UUID of a name, by SHA-1';

CREATE FUNCTION uuidv6() RETURNS uuid
    VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_make_v6_wrapper';
COMMENT ON FUNCTION uuidv6() IS 'a version 1 UUID, reordered so that it sorts by time';

CREATE FUNCTION uuidv7() RETURNS uuid
    VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_make_v7_wrapper';
COMMENT ON FUNCTION @extschema@.uuidv7() IS 'a time-ordered UUID, above all earlier ones';

CREATE FUNCTION uuidv7_nextval() RETURNS uuid
    VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_make_v7_wrapper';
COMMENT ON FUNCTION uuidv7_nextval()
    IS 'uuidv7(), under a name that is idmint''s on every PostgreSQL version';

CREATE FUNCTION uuidv7_generate() RETURNS uuid
    VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_make_v7_wrapper';
COMMENT ON FUNCTION uuidv7_generate()
    IS 'uuidv7_nextval(), under a name that no ORM takes for a sequence';

CREATE FUNCTION uuidv7_at(at timestamptz) RETURNS uuid
    VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuidv7_at_wrapper';
COMMENT ON FUNCTION uuidv7_at(timestamptz) IS 'a random version 7 UUID of a given time';

CREATE FUNCTION uuidv8(payload bytea) RETURNS uuid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_make_v8_wrapper';
COMMENT ON FUNCTION uuidv8(bytea) IS '16 bytes of your own, marked as a version 8 UUID';

CREATE FUNCTION uuid_namespace(name text) RETURNS uuid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_namespace_wrapper';
COMMENT ON FUNCTION uuid_namespace(text) IS 'the namespace dns, url, oid or x500';

-- Reading

CREATE FUNCTION uuid_version(id uuid) RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_version_wrapper';
COMMENT ON FUNCTION uuid_version(uuid) IS 'a UUID''s version, or NULL if it is not of RFC 9562';

CREATE FUNCTION uuid_timestamp(id uuid) RETURNS timestamptz
    IMMUTABLE STRICT PARALLEL SAFE SUPPORT _idmint.between_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_timestamp_wrapper';
COMMENT ON FUNCTION uuid_timestamp(uuid) IS 'the time of a version 1, 6 or 7 UUID, else NULL';

CREATE FUNCTION uuid_clock_sequence(id uuid) RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_clock_sequence_wrapper';
COMMENT ON FUNCTION uuid_clock_sequence(uuid)
    IS 'the clock sequence of a version 1, 2 or 6 UUID, else NULL';

CREATE FUNCTION uuid_node(id uuid) RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_node_wrapper';
COMMENT ON FUNCTION uuid_node(uuid) IS 'the node of a version 1, 2 or 6 UUID, else NULL';

CREATE FUNCTION uuidv7_timestamp(id uuid) RETURNS timestamptz
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF SUPPORT _idmint.between_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'uuidv7_timestamp_wrapper';
COMMENT ON FUNCTION uuidv7_timestamp(uuid) IS 'the time of a version 7 UUID, else NULL';

CREATE FUNCTION uuidv7_counter(id uuid) RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuidv7_counter_wrapper';
COMMENT ON FUNCTION uuidv7_counter(uuid) IS 'the 12-bit counter of a version 7 UUID, else NULL';

CREATE FUNCTION uuidv1_to_v6(id uuid) RETURNS uuid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuidv1_to_v6_wrapper';
COMMENT ON FUNCTION uuidv1_to_v6(uuid) IS 'a version 1 UUID as version 6';

CREATE FUNCTION uuidv6_to_v1(id uuid) RETURNS uuid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuidv6_to_v1_wrapper';
COMMENT ON FUNCTION uuidv6_to_v1(uuid) IS 'a version 6 UUID as version 1';

-- Time ranges

CREATE FUNCTION uuidv7_min(at timestamptz) RETURNS uuid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuidv7_min_wrapper';
COMMENT ON FUNCTION uuidv7_min(timestamptz)
    IS 'the lowest version 7 UUID of the nearest millisecond';

CREATE FUNCTION uuidv7_max(at timestamptz) RETURNS uuid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuidv7_max_wrapper';
COMMENT ON FUNCTION uuidv7_max(timestamptz)
    IS 'the highest version 7 UUID of the nearest millisecond';

CREATE FUNCTION uuidv7_between(id uuid, since timestamptz, until timestamptz DEFAULT 'infinity')
    RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF SUPPORT _idmint.between_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'uuidv7_within_wrapper';
COMMENT ON FUNCTION uuidv7_between(uuid, timestamptz, timestamptz)
    IS 'whether a version 7 UUID is from since up to, but not at, until; uses an index on id';
