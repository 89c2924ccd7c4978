-- The type id_layout: how a 64-bit ID is cut into time, node and sequence.

CREATE TYPE id_layout;

CREATE FUNCTION _idmint.id_layout_in(cstring) RETURNS id_layout
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'id_layout_in_wrapper';
COMMENT ON FUNCTION _idmint.id_layout_in(cstring) IS 'I/O';

CREATE FUNCTION _idmint.id_layout_out(id_layout) RETURNS cstring
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'id_layout_out_wrapper';
COMMENT ON FUNCTION _idmint.id_layout_out(id_layout) IS 'I/O';

CREATE FUNCTION _idmint.id_layout_recv(internal) RETURNS id_layout
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'id_layout_recv_wrapper';
COMMENT ON FUNCTION _idmint.id_layout_recv(internal) IS 'I/O';

CREATE FUNCTION _idmint.id_layout_send(id_layout) RETURNS bytea
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'id_layout_send_wrapper';
COMMENT ON FUNCTION _idmint.id_layout_send(id_layout) IS 'I/O';

CREATE TYPE id_layout (
    INPUT = _idmint.id_layout_in, OUTPUT = _idmint.id_layout_out,
    RECEIVE = _idmint.id_layout_recv, SEND = _idmint.id_layout_send,
    LIKE = uuid
);
COMMENT ON TYPE id_layout IS 'how a 64-bit ID is cut: a preset''s name, or JSON';

CREATE FUNCTION make_id_layout(
    base id_layout DEFAULT 'twitter',
    epoch timestamptz DEFAULT NULL,
    epoch_ms bigint DEFAULT NULL,
    tick_ms integer DEFAULT NULL,
    time_bits integer DEFAULT NULL,
    node_bits integer DEFAULT NULL,
    worker_bits integer DEFAULT NULL,
    sequence_bits integer DEFAULT NULL,
    sequence_first boolean DEFAULT NULL,
    era boolean DEFAULT NULL
) RETURNS id_layout
    IMMUTABLE PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'make_id_layout_wrapper';
COMMENT ON FUNCTION make_id_layout(id_layout, timestamptz, bigint, integer, integer, integer,
                                   integer, integer, boolean, boolean)
    IS 'a layout that differs from base in the arguments given';

-- Equal layouts are the same 16 bytes, so uuid's functions compare and hash them.

CREATE FUNCTION _idmint.id_layout_eq(id_layout, id_layout) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_eq';
COMMENT ON FUNCTION _idmint.id_layout_eq(id_layout, id_layout) IS 'implementation of = operator';

CREATE FUNCTION _idmint.id_layout_ne(id_layout, id_layout) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_ne';
COMMENT ON FUNCTION _idmint.id_layout_ne(id_layout, id_layout) IS 'implementation of <> operator';

CREATE FUNCTION _idmint.id_layout_hash(id_layout) RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'uuid_hash';
COMMENT ON FUNCTION _idmint.id_layout_hash(id_layout) IS 'hash support';

CREATE OPERATOR = (
    LEFTARG = id_layout, RIGHTARG = id_layout, FUNCTION = _idmint.id_layout_eq,
    COMMUTATOR = =, NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES  -- noqa: LT01
);
COMMENT ON OPERATOR = (id_layout, id_layout) IS 'equal';

CREATE OPERATOR <> (
    LEFTARG = id_layout, RIGHTARG = id_layout, FUNCTION = _idmint.id_layout_ne,
    COMMUTATOR = <>, NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel
);
COMMENT ON OPERATOR <> (id_layout, id_layout) IS 'not equal';

CREATE OPERATOR CLASS id_layout_ops DEFAULT FOR TYPE id_layout USING hash AS
    OPERATOR 1 =, FUNCTION 1 _idmint.id_layout_hash(id_layout);
COMMENT ON OPERATOR CLASS id_layout_ops USING hash IS 'DISTINCT, GROUP BY and joins on layouts';
COMMENT ON OPERATOR FAMILY id_layout_ops USING hash IS 'DISTINCT, GROUP BY and joins on layouts';

-- @since 0.2.0

CREATE CAST (text AS id_layout) WITH INOUT AS IMPLICIT;
COMMENT ON CAST (text AS id_layout) IS 'for parameters that a driver sends as text';
CREATE CAST (varchar AS id_layout) WITH INOUT AS IMPLICIT;
COMMENT ON CAST (varchar AS id_layout) IS 'for parameters that a driver sends as varchar';
