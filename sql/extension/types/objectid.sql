-- The type objectid: MongoDB's 12-byte ID.

CREATE TYPE objectid;

CREATE FUNCTION _idmint.objectid_in(cstring) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_in_wrapper';
COMMENT ON FUNCTION _idmint.objectid_in(cstring) IS 'I/O';

CREATE FUNCTION _idmint.objectid_out(objectid) RETURNS cstring
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_out_wrapper';
COMMENT ON FUNCTION _idmint.objectid_out(objectid) IS 'I/O';

CREATE FUNCTION _idmint.objectid_recv(internal) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_recv_wrapper';
COMMENT ON FUNCTION _idmint.objectid_recv(internal) IS 'I/O';

CREATE FUNCTION _idmint.objectid_send(objectid) RETURNS bytea
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_send_wrapper';
COMMENT ON FUNCTION _idmint.objectid_send(objectid) IS 'I/O';

CREATE TYPE objectid (
    INPUT = _idmint.objectid_in, OUTPUT = _idmint.objectid_out,
    RECEIVE = _idmint.objectid_recv, SEND = _idmint.objectid_send,
    INTERNALLENGTH = 12, ALIGNMENT = char
);
COMMENT ON TYPE objectid IS 'MongoDB''s ObjectId: seconds, a random value and a counter';

-- Casts

CREATE FUNCTION _idmint.objectid_from_bytea(bytea) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_from_bytea_wrapper';
COMMENT ON FUNCTION _idmint.objectid_from_bytea(bytea) IS 'cast';

CREATE FUNCTION _idmint.objectid_from_json(json) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_from_json_wrapper';
COMMENT ON FUNCTION _idmint.objectid_from_json(json) IS 'cast';

-- A large value is neither copied into a plan nor printed. A long string takes its place, and is
-- refused.
CREATE FUNCTION _idmint.objectid_from_jsonb(jsonb) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE SET plan_cache_mode = force_generic_plan
    RETURN _idmint.objectid_from_json(CASE
        WHEN pg_catalog.pg_column_size($1) <= 1024 THEN nullif($1, 'null'::jsonb)::json
        ELSE pg_catalog.to_json(pg_catalog.repeat('.'::text, 1024))
    END);
COMMENT ON FUNCTION _idmint.objectid_from_jsonb(jsonb) IS 'cast';

CREATE CAST (objectid AS bytea) WITH FUNCTION _idmint.objectid_send(objectid);
COMMENT ON CAST (objectid AS bytea) IS 'the 12 bytes';
CREATE CAST (bytea AS objectid) WITH FUNCTION _idmint.objectid_from_bytea(bytea);
COMMENT ON CAST (bytea AS objectid) IS 'from exactly 12 bytes';
CREATE CAST (jsonb AS objectid) WITH FUNCTION _idmint.objectid_from_jsonb(jsonb);
COMMENT ON CAST (jsonb AS objectid) IS 'from {"$oid": "..."} or a string; JSON''s null is NULL';

-- Operators

CREATE FUNCTION _idmint.objectid_eq(objectid, objectid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_eq_wrapper';
COMMENT ON FUNCTION _idmint.objectid_eq(objectid, objectid) IS 'implementation of = operator';
CREATE OPERATOR = (
    LEFTARG = objectid, RIGHTARG = objectid, FUNCTION = _idmint.objectid_eq,
    COMMUTATOR = =, NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES, MERGES  -- noqa: LT01
);
COMMENT ON OPERATOR = (objectid, objectid) IS 'equal';

CREATE FUNCTION _idmint.objectid_ne(objectid, objectid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_ne_wrapper';
COMMENT ON FUNCTION _idmint.objectid_ne(objectid, objectid) IS 'implementation of <> operator';
CREATE OPERATOR <> (
    LEFTARG = objectid, RIGHTARG = objectid, FUNCTION = _idmint.objectid_ne,
    COMMUTATOR = <>, NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel
);
COMMENT ON OPERATOR <> (objectid, objectid) IS 'not equal';

CREATE FUNCTION _idmint.objectid_lt(objectid, objectid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_lt_wrapper';
COMMENT ON FUNCTION _idmint.objectid_lt(objectid, objectid) IS 'implementation of < operator';
CREATE OPERATOR < (
    LEFTARG = objectid, RIGHTARG = objectid, FUNCTION = _idmint.objectid_lt,
    COMMUTATOR = >, NEGATOR = >=, RESTRICT = scalarltsel, JOIN = scalarltjoinsel
);
COMMENT ON OPERATOR < (objectid, objectid) IS 'less than';

CREATE FUNCTION _idmint.objectid_le(objectid, objectid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_le_wrapper';
COMMENT ON FUNCTION _idmint.objectid_le(objectid, objectid) IS 'implementation of <= operator';
CREATE OPERATOR <= (
    LEFTARG = objectid, RIGHTARG = objectid, FUNCTION = _idmint.objectid_le,
    COMMUTATOR = >=, NEGATOR = >, RESTRICT = scalarlesel, JOIN = scalarlejoinsel
);
COMMENT ON OPERATOR <= (objectid, objectid) IS 'less than or equal';

CREATE FUNCTION _idmint.objectid_gt(objectid, objectid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_gt_wrapper';
COMMENT ON FUNCTION _idmint.objectid_gt(objectid, objectid) IS 'implementation of > operator';
CREATE OPERATOR > (
    LEFTARG = objectid, RIGHTARG = objectid, FUNCTION = _idmint.objectid_gt,
    COMMUTATOR = <, NEGATOR = <=, RESTRICT = scalargtsel, JOIN = scalargtjoinsel
);
COMMENT ON OPERATOR > (objectid, objectid) IS 'greater than';

CREATE FUNCTION _idmint.objectid_ge(objectid, objectid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_ge_wrapper';
COMMENT ON FUNCTION _idmint.objectid_ge(objectid, objectid) IS 'implementation of >= operator';
CREATE OPERATOR >= (
    LEFTARG = objectid, RIGHTARG = objectid, FUNCTION = _idmint.objectid_ge,
    COMMUTATOR = <=, NEGATOR = <, RESTRICT = scalargesel, JOIN = scalargejoinsel
);
COMMENT ON OPERATOR >= (objectid, objectid) IS 'greater than or equal';

-- Aggregates

CREATE FUNCTION _idmint.objectid_smaller(objectid, objectid) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_smaller_wrapper';
COMMENT ON FUNCTION _idmint.objectid_smaller(objectid, objectid) IS 'min support';
CREATE AGGREGATE min(objectid) (
    SFUNC = _idmint.objectid_smaller, COMBINEFUNC = _idmint.objectid_smaller, STYPE = objectid,
    SORTOP = <, PARALLEL = SAFE
);
COMMENT ON AGGREGATE min(objectid) IS 'the lowest ObjectId';

CREATE FUNCTION _idmint.objectid_larger(objectid, objectid) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_larger_wrapper';
COMMENT ON FUNCTION _idmint.objectid_larger(objectid, objectid) IS 'max support';
CREATE AGGREGATE max(objectid) (
    SFUNC = _idmint.objectid_larger, COMBINEFUNC = _idmint.objectid_larger, STYPE = objectid,
    SORTOP = >, PARALLEL = SAFE
);
COMMENT ON AGGREGATE max(objectid) IS 'the highest ObjectId';

-- Operator classes

CREATE FUNCTION _idmint.objectid_cmp(objectid, objectid) RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF
    LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_cmp_wrapper';
COMMENT ON FUNCTION _idmint.objectid_cmp(objectid, objectid) IS 'B-tree support';

CREATE FUNCTION _idmint.objectid_sortsupport(internal) RETURNS void
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_sortsupport_wrapper';
COMMENT ON FUNCTION _idmint.objectid_sortsupport(internal) IS 'sort support';

CREATE OPERATOR CLASS objectid_ops DEFAULT FOR TYPE objectid USING btree AS
    OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
    FUNCTION 1 _idmint.objectid_cmp(objectid, objectid),
    FUNCTION 2 _idmint.objectid_sortsupport(internal),
    FUNCTION 4 btequalimage(oid);
COMMENT ON OPERATOR CLASS objectid_ops USING btree IS 'ObjectIds in the order of their bytes';
COMMENT ON OPERATOR FAMILY objectid_ops USING btree IS 'ObjectIds in the order of their bytes';

CREATE FUNCTION _idmint.objectid_hash(objectid) RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_hash_wrapper';
COMMENT ON FUNCTION _idmint.objectid_hash(objectid) IS 'hash support';

CREATE FUNCTION _idmint.objectid_hash_extended(objectid, bigint) RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE
    LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_hash_extended_wrapper';
COMMENT ON FUNCTION _idmint.objectid_hash_extended(objectid, bigint) IS 'hash support';

CREATE OPERATOR CLASS objectid_ops DEFAULT FOR TYPE objectid USING hash AS
    OPERATOR 1 =,
    FUNCTION 1 _idmint.objectid_hash(objectid),
    FUNCTION 2 _idmint.objectid_hash_extended(objectid, bigint);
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

-- @since 0.2.0

CREATE CAST (text AS objectid) WITH INOUT AS IMPLICIT;
COMMENT ON CAST (text AS objectid) IS 'for parameters that a driver sends as text';
CREATE CAST (varchar AS objectid) WITH INOUT AS IMPLICIT;
COMMENT ON CAST (varchar AS objectid) IS 'for parameters that a driver sends as varchar';
