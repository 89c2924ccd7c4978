-- The type objectid: MongoDB's 12-byte ID.

CREATE TYPE objectid;

CREATE FUNCTION objectid_in(cstring) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_in_wrapper';
COMMENT ON FUNCTION objectid_in(cstring) IS 'I/O';

CREATE FUNCTION objectid_out(objectid) RETURNS cstring
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_out_wrapper';
COMMENT ON FUNCTION objectid_out(objectid) IS 'I/O';

CREATE FUNCTION objectid_recv(internal) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_recv_wrapper';
COMMENT ON FUNCTION objectid_recv(internal) IS 'I/O';

CREATE FUNCTION objectid_send(objectid) RETURNS bytea
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_send_wrapper';
COMMENT ON FUNCTION objectid_send(objectid) IS 'I/O';

CREATE TYPE objectid (
    INPUT = objectid_in, OUTPUT = objectid_out, RECEIVE = objectid_recv, SEND = objectid_send,
    INTERNALLENGTH = 12, ALIGNMENT = char
);
COMMENT ON TYPE objectid IS 'MongoDB''s ObjectId: seconds, a random value and a counter';

-- Functions

CREATE FUNCTION objectid_nextval() RETURNS objectid
    VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_nextval_wrapper';
COMMENT ON FUNCTION objectid_nextval() IS 'a new ObjectId';

CREATE FUNCTION objectid_timestamp(id objectid) RETURNS timestamptz
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_timestamp_wrapper';
COMMENT ON FUNCTION objectid_timestamp(objectid) IS 'the second in which an ObjectId was made';

CREATE FUNCTION objectid_random(id objectid) RETURNS bytea
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_random_wrapper';
COMMENT ON FUNCTION objectid_random(objectid) IS 'the 5 bytes that tell processes apart';

CREATE FUNCTION objectid_counter(id objectid) RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_counter_wrapper';
COMMENT ON FUNCTION objectid_counter(objectid) IS 'an ObjectId''s 24-bit counter';

CREATE FUNCTION objectid_parts(
    id objectid, OUT issued_at timestamptz, OUT random bytea, OUT counter integer
) IMMUTABLE STRICT PARALLEL SAFE
BEGIN ATOMIC
    SELECT objectid_timestamp(id), objectid_random(id), objectid_counter(id);
END;
COMMENT ON FUNCTION objectid_parts(objectid) IS 'all the fields of an ObjectId';

-- Casts. Those with text go through the I/O functions, and need no declaration.

CREATE FUNCTION objectid_from_bytea(bytea) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_from_bytea_wrapper';
COMMENT ON FUNCTION objectid_from_bytea(bytea) IS 'cast';

CREATE FUNCTION objectid_from_json(json) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_from_json_wrapper';
COMMENT ON FUNCTION objectid_from_json(json) IS 'cast';

CREATE FUNCTION objectid_from_jsonb(jsonb) RETURNS objectid IMMUTABLE STRICT PARALLEL SAFE
    RETURN objectid_from_json(nullif($1, 'null'::jsonb)::json);
COMMENT ON FUNCTION objectid_from_jsonb(jsonb) IS 'cast';

CREATE CAST (objectid AS bytea) WITH FUNCTION objectid_send(objectid);
COMMENT ON CAST (objectid AS bytea) IS 'the 12 bytes';
CREATE CAST (bytea AS objectid) WITH FUNCTION objectid_from_bytea(bytea);
COMMENT ON CAST (bytea AS objectid) IS 'from exactly 12 bytes';
CREATE CAST (jsonb AS objectid) WITH FUNCTION objectid_from_jsonb(jsonb);
COMMENT ON CAST (jsonb AS objectid) IS 'from {"$oid": "..."} or a string; JSON''s null is NULL';

-- Operators

CREATE FUNCTION objectid_eq(objectid, objectid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_eq_wrapper';
COMMENT ON FUNCTION objectid_eq(objectid, objectid) IS 'implementation of = operator';
CREATE OPERATOR = (
    LEFTARG = objectid, RIGHTARG = objectid, FUNCTION = objectid_eq,
    COMMUTATOR = =, NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES, MERGES  -- noqa: LT01
);
COMMENT ON OPERATOR = (objectid, objectid) IS 'equal';

CREATE FUNCTION objectid_ne(objectid, objectid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_ne_wrapper';
COMMENT ON FUNCTION objectid_ne(objectid, objectid) IS 'implementation of <> operator';
CREATE OPERATOR <> (
    LEFTARG = objectid, RIGHTARG = objectid, FUNCTION = objectid_ne,
    COMMUTATOR = <>, NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel
);
COMMENT ON OPERATOR <> (objectid, objectid) IS 'not equal';

CREATE FUNCTION objectid_lt(objectid, objectid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_lt_wrapper';
COMMENT ON FUNCTION objectid_lt(objectid, objectid) IS 'implementation of < operator';
CREATE OPERATOR < (
    LEFTARG = objectid, RIGHTARG = objectid, FUNCTION = objectid_lt,
    COMMUTATOR = >, NEGATOR = >=, RESTRICT = scalarltsel, JOIN = scalarltjoinsel
);
COMMENT ON OPERATOR < (objectid, objectid) IS 'less than';

CREATE FUNCTION objectid_le(objectid, objectid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_le_wrapper';
COMMENT ON FUNCTION objectid_le(objectid, objectid) IS 'implementation of <= operator';
CREATE OPERATOR <= (
    LEFTARG = objectid, RIGHTARG = objectid, FUNCTION = objectid_le,
    COMMUTATOR = >=, NEGATOR = >, RESTRICT = scalarlesel, JOIN = scalarlejoinsel
);
COMMENT ON OPERATOR <= (objectid, objectid) IS 'less than or equal';

CREATE FUNCTION objectid_gt(objectid, objectid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_gt_wrapper';
COMMENT ON FUNCTION objectid_gt(objectid, objectid) IS 'implementation of > operator';
CREATE OPERATOR > (
    LEFTARG = objectid, RIGHTARG = objectid, FUNCTION = objectid_gt,
    COMMUTATOR = <, NEGATOR = <=, RESTRICT = scalargtsel, JOIN = scalargtjoinsel
);
COMMENT ON OPERATOR > (objectid, objectid) IS 'greater than';

CREATE FUNCTION objectid_ge(objectid, objectid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_ge_wrapper';
COMMENT ON FUNCTION objectid_ge(objectid, objectid) IS 'implementation of >= operator';
CREATE OPERATOR >= (
    LEFTARG = objectid, RIGHTARG = objectid, FUNCTION = objectid_ge,
    COMMUTATOR = <=, NEGATOR = <, RESTRICT = scalargesel, JOIN = scalargejoinsel
);
COMMENT ON OPERATOR >= (objectid, objectid) IS 'greater than or equal';

-- Time ranges

CREATE FUNCTION objectid_min(at timestamptz) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_min_wrapper';
COMMENT ON FUNCTION objectid_min(timestamptz) IS 'the lowest ObjectId of the nearest second';

CREATE FUNCTION objectid_max(at timestamptz) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_max_wrapper';
COMMENT ON FUNCTION objectid_max(timestamptz) IS 'the highest ObjectId of the nearest second';

-- Any 12 bytes are an ObjectId, so no single bound can make a range empty: each end sees both.
CREATE FUNCTION idmint_objectid_first(since timestamptz, until timestamptz) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_first_wrapper';
COMMENT ON FUNCTION idmint_objectid_first(timestamptz, timestamptz)
    IS 'internal: the lowest ObjectId in a range of time';

CREATE FUNCTION idmint_objectid_last(since timestamptz, until timestamptz) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_last_wrapper';
COMMENT ON FUNCTION idmint_objectid_last(timestamptz, timestamptz)
    IS 'internal: the highest ObjectId in a range of time';

CREATE FUNCTION objectid_between(
    id objectid, since timestamptz, until timestamptz DEFAULT 'infinity'
) RETURNS boolean IMMUTABLE PARALLEL SAFE SUPPORT idmint_between_support
    RETURN id >= idmint_objectid_first(since, until) AND id <= idmint_objectid_last(since, until);
COMMENT ON FUNCTION objectid_between(objectid, timestamptz, timestamptz)
    IS 'whether an ObjectId is from since up to, but not at, until; uses an index on id';

-- Aggregates

CREATE FUNCTION objectid_smaller(objectid, objectid) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_smaller_wrapper';
COMMENT ON FUNCTION objectid_smaller(objectid, objectid) IS 'min support';
CREATE AGGREGATE min(objectid) (
    SFUNC = objectid_smaller, COMBINEFUNC = objectid_smaller, STYPE = objectid,
    SORTOP = <, PARALLEL = SAFE
);
COMMENT ON AGGREGATE min(objectid) IS 'the lowest ObjectId';

CREATE FUNCTION objectid_larger(objectid, objectid) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_larger_wrapper';
COMMENT ON FUNCTION objectid_larger(objectid, objectid) IS 'max support';
CREATE AGGREGATE max(objectid) (
    SFUNC = objectid_larger, COMBINEFUNC = objectid_larger, STYPE = objectid,
    SORTOP = >, PARALLEL = SAFE
);
COMMENT ON AGGREGATE max(objectid) IS 'the highest ObjectId';

-- Operator classes

CREATE FUNCTION objectid_cmp(objectid, objectid) RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF
    LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_cmp_wrapper';
COMMENT ON FUNCTION objectid_cmp(objectid, objectid) IS 'B-tree support';

CREATE FUNCTION objectid_sortsupport(internal) RETURNS void
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_sortsupport_wrapper';
COMMENT ON FUNCTION objectid_sortsupport(internal) IS 'sort support';

CREATE OPERATOR CLASS objectid_ops DEFAULT FOR TYPE objectid USING btree AS
    OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
    FUNCTION 1 objectid_cmp(objectid, objectid),
    FUNCTION 2 objectid_sortsupport(internal),
    FUNCTION 4 btequalimage(oid);
COMMENT ON OPERATOR CLASS objectid_ops USING btree IS 'ObjectIds in the order of their bytes';
COMMENT ON OPERATOR FAMILY objectid_ops USING btree IS 'ObjectIds in the order of their bytes';

CREATE FUNCTION objectid_hash(objectid) RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_hash_wrapper';
COMMENT ON FUNCTION objectid_hash(objectid) IS 'hash support';

CREATE FUNCTION objectid_hash_extended(objectid, bigint) RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE
    LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_hash_extended_wrapper';
COMMENT ON FUNCTION objectid_hash_extended(objectid, bigint) IS 'hash support';

CREATE OPERATOR CLASS objectid_ops DEFAULT FOR TYPE objectid USING hash AS
    OPERATOR 1 =,
    FUNCTION 1 objectid_hash(objectid),
    FUNCTION 2 objectid_hash_extended(objectid, bigint);
COMMENT ON OPERATOR CLASS objectid_ops USING hash IS 'ObjectIds by the hash of their bytes';
COMMENT ON OPERATOR FAMILY objectid_ops USING hash IS 'ObjectIds by the hash of their bytes';

CREATE OPERATOR CLASS objectid_minmax_ops DEFAULT FOR TYPE objectid USING brin AS
    OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
    FUNCTION 1 brin_minmax_opcinfo(internal),
    FUNCTION 2 brin_minmax_add_value(internal, internal, internal, internal),
    FUNCTION 3 brin_minmax_consistent(internal, internal, internal),
    FUNCTION 4 brin_minmax_union(internal, internal, internal);
COMMENT ON OPERATOR CLASS objectid_minmax_ops USING brin IS 'ranges of ObjectIds';
COMMENT ON OPERATOR FAMILY objectid_minmax_ops USING brin IS 'ranges of ObjectIds';
