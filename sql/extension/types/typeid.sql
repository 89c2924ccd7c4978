-- The type typeid. It is stored as the prefix, a zero and the UUID, and the server's functions for
-- bytea compare it. That gives the order of its text under the collation C.

-- @since 0.2.0

CREATE TYPE typeid;

CREATE FUNCTION _idmint.typeid_in(cstring) RETURNS typeid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'typeid_in_wrapper';
COMMENT ON FUNCTION _idmint.typeid_in(cstring) IS 'I/O';

CREATE FUNCTION _idmint.typeid_out(typeid) RETURNS cstring
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'typeid_out_wrapper';
COMMENT ON FUNCTION _idmint.typeid_out(typeid) IS 'I/O';

CREATE FUNCTION _idmint.typeid_recv(internal) RETURNS typeid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'typeid_recv_wrapper';
COMMENT ON FUNCTION _idmint.typeid_recv(internal) IS 'I/O';

CREATE FUNCTION _idmint.typeid_send(typeid) RETURNS bytea
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'typeid_send_wrapper';
COMMENT ON FUNCTION _idmint.typeid_send(typeid) IS 'I/O';

CREATE TYPE typeid (
    INPUT = _idmint.typeid_in, OUTPUT = _idmint.typeid_out,
    RECEIVE = _idmint.typeid_recv, SEND = _idmint.typeid_send,
    INTERNALLENGTH = VARIABLE, STORAGE = main
);
COMMENT ON TYPE typeid IS 'a prefix and a UUID, which read and print as a TypeID';

-- Casts

CREATE FUNCTION _idmint.typeid_to_uuid(typeid) RETURNS uuid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'typeid_to_uuid_wrapper';
COMMENT ON FUNCTION _idmint.typeid_to_uuid(typeid) IS 'cast';
CREATE CAST (typeid AS uuid) WITH FUNCTION _idmint.typeid_to_uuid(typeid);
COMMENT ON CAST (typeid AS uuid) IS 'without the prefix';
CREATE CAST (text AS typeid) WITH INOUT AS IMPLICIT;
COMMENT ON CAST (text AS typeid) IS 'for parameters that a driver sends as text';
CREATE CAST (varchar AS typeid) WITH INOUT AS IMPLICIT;
COMMENT ON CAST (varchar AS typeid) IS 'for parameters that a driver sends as varchar';

-- Operators

CREATE FUNCTION _idmint.typeid_eq(typeid, typeid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'byteaeq';
COMMENT ON FUNCTION _idmint.typeid_eq(typeid, typeid) IS 'implementation of = operator';
CREATE OPERATOR = (
    LEFTARG = typeid, RIGHTARG = typeid, FUNCTION = _idmint.typeid_eq,
    COMMUTATOR = =, NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES, MERGES  -- noqa: LT01
);
COMMENT ON OPERATOR = (typeid, typeid) IS 'equal';

CREATE FUNCTION _idmint.typeid_ne(typeid, typeid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'byteane';
COMMENT ON FUNCTION _idmint.typeid_ne(typeid, typeid) IS 'implementation of <> operator';
CREATE OPERATOR <> (
    LEFTARG = typeid, RIGHTARG = typeid, FUNCTION = _idmint.typeid_ne,
    COMMUTATOR = <>, NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel
);
COMMENT ON OPERATOR <> (typeid, typeid) IS 'not equal';

CREATE FUNCTION _idmint.typeid_lt(typeid, typeid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'bytealt';
COMMENT ON FUNCTION _idmint.typeid_lt(typeid, typeid) IS 'implementation of < operator';
CREATE OPERATOR < (
    LEFTARG = typeid, RIGHTARG = typeid, FUNCTION = _idmint.typeid_lt,
    COMMUTATOR = >, NEGATOR = >=, RESTRICT = scalarltsel, JOIN = scalarltjoinsel
);
COMMENT ON OPERATOR < (typeid, typeid) IS 'less than';

CREATE FUNCTION _idmint.typeid_le(typeid, typeid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'byteale';
COMMENT ON FUNCTION _idmint.typeid_le(typeid, typeid) IS 'implementation of <= operator';
CREATE OPERATOR <= (
    LEFTARG = typeid, RIGHTARG = typeid, FUNCTION = _idmint.typeid_le,
    COMMUTATOR = >=, NEGATOR = >, RESTRICT = scalarlesel, JOIN = scalarlejoinsel
);
COMMENT ON OPERATOR <= (typeid, typeid) IS 'less than or equal';

CREATE FUNCTION _idmint.typeid_gt(typeid, typeid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'byteagt';
COMMENT ON FUNCTION _idmint.typeid_gt(typeid, typeid) IS 'implementation of > operator';
CREATE OPERATOR > (
    LEFTARG = typeid, RIGHTARG = typeid, FUNCTION = _idmint.typeid_gt,
    COMMUTATOR = <, NEGATOR = <=, RESTRICT = scalargtsel, JOIN = scalargtjoinsel
);
COMMENT ON OPERATOR > (typeid, typeid) IS 'greater than';

CREATE FUNCTION _idmint.typeid_ge(typeid, typeid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'byteage';
COMMENT ON FUNCTION _idmint.typeid_ge(typeid, typeid) IS 'implementation of >= operator';
CREATE OPERATOR >= (
    LEFTARG = typeid, RIGHTARG = typeid, FUNCTION = _idmint.typeid_ge,
    COMMUTATOR = <=, NEGATOR = <, RESTRICT = scalargesel, JOIN = scalargejoinsel
);
COMMENT ON OPERATOR >= (typeid, typeid) IS 'greater than or equal';

-- Aggregates

CREATE FUNCTION _idmint.typeid_smaller(typeid, typeid) RETURNS typeid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'typeid_smaller_wrapper';
COMMENT ON FUNCTION _idmint.typeid_smaller(typeid, typeid) IS 'min support';
CREATE AGGREGATE min(typeid) (
    SFUNC = _idmint.typeid_smaller, COMBINEFUNC = _idmint.typeid_smaller, STYPE = typeid,
    SORTOP = <, PARALLEL = SAFE
);
COMMENT ON AGGREGATE min(typeid) IS 'the lowest TypeID';

CREATE FUNCTION _idmint.typeid_larger(typeid, typeid) RETURNS typeid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'typeid_larger_wrapper';
COMMENT ON FUNCTION _idmint.typeid_larger(typeid, typeid) IS 'max support';
CREATE AGGREGATE max(typeid) (
    SFUNC = _idmint.typeid_larger, COMBINEFUNC = _idmint.typeid_larger, STYPE = typeid,
    SORTOP = >, PARALLEL = SAFE
);
COMMENT ON AGGREGATE max(typeid) IS 'the highest TypeID';

-- Operator classes

CREATE FUNCTION _idmint.typeid_cmp(typeid, typeid) RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'byteacmp';
COMMENT ON FUNCTION _idmint.typeid_cmp(typeid, typeid) IS 'B-tree support';

CREATE FUNCTION _idmint.typeid_sortsupport(internal) RETURNS void
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'typeid_sortsupport_wrapper';
COMMENT ON FUNCTION _idmint.typeid_sortsupport(internal) IS 'sort support';

CREATE OPERATOR CLASS typeid_ops DEFAULT FOR TYPE typeid USING btree AS
    OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
    FUNCTION 1 _idmint.typeid_cmp(typeid, typeid),
    FUNCTION 2 _idmint.typeid_sortsupport(internal),
    FUNCTION 4 btequalimage(oid);
COMMENT ON OPERATOR CLASS typeid_ops USING btree IS 'TypeIDs in the order of their bytes';
COMMENT ON OPERATOR FAMILY typeid_ops USING btree IS 'TypeIDs in the order of their bytes';

CREATE FUNCTION _idmint.typeid_hash(typeid) RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'hashvarlena';
COMMENT ON FUNCTION _idmint.typeid_hash(typeid) IS 'hash support';

CREATE FUNCTION _idmint.typeid_hash_extended(typeid, bigint) RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'hashvarlenaextended';
COMMENT ON FUNCTION _idmint.typeid_hash_extended(typeid, bigint) IS 'hash support';

CREATE OPERATOR CLASS typeid_ops DEFAULT FOR TYPE typeid USING hash AS
    OPERATOR 1 =,
    FUNCTION 1 _idmint.typeid_hash(typeid),
    FUNCTION 2 _idmint.typeid_hash_extended(typeid, bigint);
COMMENT ON OPERATOR CLASS typeid_ops USING hash IS 'TypeIDs by the hash of their bytes';
COMMENT ON OPERATOR FAMILY typeid_ops USING hash IS 'TypeIDs by the hash of their bytes';

CREATE OPERATOR CLASS typeid_minmax_ops DEFAULT FOR TYPE typeid USING brin AS
    OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
    FUNCTION 1 brin_minmax_opcinfo(internal),
    FUNCTION 2 brin_minmax_add_value(internal, internal, internal, internal),
    FUNCTION 3 brin_minmax_consistent(internal, internal, internal),
    FUNCTION 4 brin_minmax_union(internal, internal, internal);
COMMENT ON OPERATOR CLASS typeid_minmax_ops USING brin IS 'ranges of TypeIDs';
COMMENT ON OPERATOR FAMILY typeid_minmax_ops USING brin IS 'ranges of TypeIDs';
