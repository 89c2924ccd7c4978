-- The type ulid. It is stored as a uuid is, and the server's functions for uuid compare it.

-- @since 0.2.0

CREATE TYPE ulid;

CREATE FUNCTION _idmint.ulid_in(cstring) RETURNS ulid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'ulid_in_wrapper';
COMMENT ON FUNCTION _idmint.ulid_in(cstring) IS 'I/O';

CREATE FUNCTION _idmint.ulid_out(ulid) RETURNS cstring
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'ulid_out_wrapper';
COMMENT ON FUNCTION _idmint.ulid_out(ulid) IS 'I/O';

CREATE FUNCTION _idmint.ulid_recv(internal) RETURNS ulid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'uuid_recv';
COMMENT ON FUNCTION _idmint.ulid_recv(internal) IS 'I/O';

CREATE FUNCTION _idmint.ulid_send(ulid) RETURNS bytea
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'uuid_send';
COMMENT ON FUNCTION _idmint.ulid_send(ulid) IS 'I/O';

CREATE TYPE ulid (
    INPUT = _idmint.ulid_in, OUTPUT = _idmint.ulid_out,
    RECEIVE = _idmint.ulid_recv, SEND = _idmint.ulid_send, LIKE = uuid
);
COMMENT ON TYPE ulid IS '16 bytes that read and print as a ULID';

-- Casts

CREATE CAST (uuid AS ulid) WITHOUT FUNCTION AS ASSIGNMENT;
COMMENT ON CAST (uuid AS ulid) IS 'the same 16 bytes, so a column changes type without a rewrite';
CREATE CAST (ulid AS uuid) WITHOUT FUNCTION AS ASSIGNMENT;
COMMENT ON CAST (ulid AS uuid) IS 'the same 16 bytes';
CREATE CAST (text AS ulid) WITH INOUT AS IMPLICIT;
COMMENT ON CAST (text AS ulid) IS 'for parameters that a driver sends as text';
CREATE CAST (varchar AS ulid) WITH INOUT AS IMPLICIT;
COMMENT ON CAST (varchar AS ulid) IS 'for parameters that a driver sends as varchar';

-- Operators

CREATE FUNCTION _idmint.ulid_eq(ulid, ulid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_eq';
COMMENT ON FUNCTION _idmint.ulid_eq(ulid, ulid) IS 'implementation of = operator';
CREATE OPERATOR = (
    LEFTARG = ulid, RIGHTARG = ulid, FUNCTION = _idmint.ulid_eq,
    COMMUTATOR = =, NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES, MERGES  -- noqa: LT01
);
COMMENT ON OPERATOR = (ulid, ulid) IS 'equal';

CREATE FUNCTION _idmint.ulid_ne(ulid, ulid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_ne';
COMMENT ON FUNCTION _idmint.ulid_ne(ulid, ulid) IS 'implementation of <> operator';
CREATE OPERATOR <> (
    LEFTARG = ulid, RIGHTARG = ulid, FUNCTION = _idmint.ulid_ne,
    COMMUTATOR = <>, NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel
);
COMMENT ON OPERATOR <> (ulid, ulid) IS 'not equal';

CREATE FUNCTION _idmint.ulid_lt(ulid, ulid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_lt';
COMMENT ON FUNCTION _idmint.ulid_lt(ulid, ulid) IS 'implementation of < operator';
CREATE OPERATOR < (
    LEFTARG = ulid, RIGHTARG = ulid, FUNCTION = _idmint.ulid_lt,
    COMMUTATOR = >, NEGATOR = >=, RESTRICT = scalarltsel, JOIN = scalarltjoinsel
);
COMMENT ON OPERATOR < (ulid, ulid) IS 'less than';

CREATE FUNCTION _idmint.ulid_le(ulid, ulid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_le';
COMMENT ON FUNCTION _idmint.ulid_le(ulid, ulid) IS 'implementation of <= operator';
CREATE OPERATOR <= (
    LEFTARG = ulid, RIGHTARG = ulid, FUNCTION = _idmint.ulid_le,
    COMMUTATOR = >=, NEGATOR = >, RESTRICT = scalarlesel, JOIN = scalarlejoinsel
);
COMMENT ON OPERATOR <= (ulid, ulid) IS 'less than or equal';

CREATE FUNCTION _idmint.ulid_gt(ulid, ulid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_gt';
COMMENT ON FUNCTION _idmint.ulid_gt(ulid, ulid) IS 'implementation of > operator';
CREATE OPERATOR > (
    LEFTARG = ulid, RIGHTARG = ulid, FUNCTION = _idmint.ulid_gt,
    COMMUTATOR = <, NEGATOR = <=, RESTRICT = scalargtsel, JOIN = scalargtjoinsel
);
COMMENT ON OPERATOR > (ulid, ulid) IS 'greater than';

CREATE FUNCTION _idmint.ulid_ge(ulid, ulid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_ge';
COMMENT ON FUNCTION _idmint.ulid_ge(ulid, ulid) IS 'implementation of >= operator';
CREATE OPERATOR >= (
    LEFTARG = ulid, RIGHTARG = ulid, FUNCTION = _idmint.ulid_ge,
    COMMUTATOR = <=, NEGATOR = <, RESTRICT = scalargesel, JOIN = scalargejoinsel
);
COMMENT ON OPERATOR >= (ulid, ulid) IS 'greater than or equal';

-- Aggregates

CREATE FUNCTION _idmint.ulid_smaller(ulid, ulid) RETURNS ulid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'ulid_smaller_wrapper';
COMMENT ON FUNCTION _idmint.ulid_smaller(ulid, ulid) IS 'min support';
CREATE AGGREGATE min(ulid) (
    SFUNC = _idmint.ulid_smaller, COMBINEFUNC = _idmint.ulid_smaller, STYPE = ulid,
    SORTOP = <, PARALLEL = SAFE
);
COMMENT ON AGGREGATE min(ulid) IS 'the lowest ULID';

CREATE FUNCTION _idmint.ulid_larger(ulid, ulid) RETURNS ulid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'ulid_larger_wrapper';
COMMENT ON FUNCTION _idmint.ulid_larger(ulid, ulid) IS 'max support';
CREATE AGGREGATE max(ulid) (
    SFUNC = _idmint.ulid_larger, COMBINEFUNC = _idmint.ulid_larger, STYPE = ulid,
    SORTOP = >, PARALLEL = SAFE
);
COMMENT ON AGGREGATE max(ulid) IS 'the highest ULID';

-- Operator classes

CREATE FUNCTION _idmint.ulid_cmp(ulid, ulid) RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_cmp';
COMMENT ON FUNCTION _idmint.ulid_cmp(ulid, ulid) IS 'B-tree support';

CREATE FUNCTION _idmint.ulid_sortsupport(internal) RETURNS void
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'uuid_sortsupport';
COMMENT ON FUNCTION _idmint.ulid_sortsupport(internal) IS 'sort support';

CREATE OPERATOR CLASS ulid_ops DEFAULT FOR TYPE ulid USING btree AS
    OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
    FUNCTION 1 _idmint.ulid_cmp(ulid, ulid),
    FUNCTION 2 _idmint.ulid_sortsupport(internal),
    FUNCTION 4 btequalimage(oid);
COMMENT ON OPERATOR CLASS ulid_ops USING btree IS 'ULIDs in the order of their bytes';
COMMENT ON OPERATOR FAMILY ulid_ops USING btree IS 'ULIDs in the order of their bytes';

CREATE FUNCTION _idmint.ulid_hash(ulid) RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'uuid_hash';
COMMENT ON FUNCTION _idmint.ulid_hash(ulid) IS 'hash support';

CREATE FUNCTION _idmint.ulid_hash_extended(ulid, bigint) RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'uuid_hash_extended';
COMMENT ON FUNCTION _idmint.ulid_hash_extended(ulid, bigint) IS 'hash support';

CREATE OPERATOR CLASS ulid_ops DEFAULT FOR TYPE ulid USING hash AS
    OPERATOR 1 =,
    FUNCTION 1 _idmint.ulid_hash(ulid),
    FUNCTION 2 _idmint.ulid_hash_extended(ulid, bigint);
COMMENT ON OPERATOR CLASS ulid_ops USING hash IS 'ULIDs by the hash of their bytes';
COMMENT ON OPERATOR FAMILY ulid_ops USING hash IS 'ULIDs by the hash of their bytes';

CREATE OPERATOR CLASS ulid_minmax_ops DEFAULT FOR TYPE ulid USING brin AS
    OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
    FUNCTION 1 brin_minmax_opcinfo(internal),
    FUNCTION 2 brin_minmax_add_value(internal, internal, internal, internal),
    FUNCTION 3 brin_minmax_consistent(internal, internal, internal),
    FUNCTION 4 brin_minmax_union(internal, internal, internal);
COMMENT ON OPERATOR CLASS ulid_minmax_ops USING brin IS 'ranges of ULIDs';
COMMENT ON OPERATOR FAMILY ulid_minmax_ops USING brin IS 'ranges of ULIDs';

-- @since 0.4.0

CREATE FUNCTION _idmint.ulid_from_bytea(bytea) RETURNS ulid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'ulid_from_bytea_wrapper';
COMMENT ON FUNCTION _idmint.ulid_from_bytea(bytea) IS 'cast';

CREATE CAST (ulid AS bytea) WITH FUNCTION _idmint.ulid_send(ulid);
COMMENT ON CAST (ulid AS bytea) IS 'the 16 bytes';
CREATE CAST (bytea AS ulid) WITH FUNCTION _idmint.ulid_from_bytea(bytea);
COMMENT ON CAST (bytea AS ulid) IS 'from exactly 16 bytes';
