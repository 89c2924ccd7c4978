-- The functions of snowflake.sql, with Sony's layout as their default.

CREATE FUNCTION sonyflake_nextval(layout id_layout DEFAULT 'sonyflake') RETURNS bigint
    VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_nextval_wrapper';
COMMENT ON FUNCTION sonyflake_nextval(id_layout) IS 'the next ID of this node';

CREATE FUNCTION sonyflake_generate(layout id_layout DEFAULT 'sonyflake', node integer DEFAULT NULL)
    RETURNS bigint
    VOLATILE PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_generate_wrapper';
COMMENT ON FUNCTION sonyflake_generate(id_layout, integer)
    IS 'the next ID of a given node, or else of this one';

CREATE FUNCTION sonyflake_batch(count integer, layout id_layout DEFAULT 'sonyflake')
    RETURNS SETOF bigint
    VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_batch_wrapper';
COMMENT ON FUNCTION sonyflake_batch(integer, id_layout) IS 'the next count IDs of this node';

CREATE FUNCTION sonyflake_timestamp(id bigint, layout id_layout DEFAULT 'sonyflake')
    RETURNS timestamptz
    IMMUTABLE STRICT PARALLEL SAFE SUPPORT _idmint.between_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'flake_timestamp_wrapper';
COMMENT ON FUNCTION sonyflake_timestamp(bigint, id_layout) IS 'when an ID was issued';

CREATE FUNCTION sonyflake_node(id bigint, layout id_layout DEFAULT 'sonyflake') RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE SUPPORT _idmint.between_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'flake_node_wrapper';
COMMENT ON FUNCTION sonyflake_node(bigint, id_layout) IS 'the node that issued an ID';

CREATE FUNCTION sonyflake_sequence(id bigint, layout id_layout DEFAULT 'sonyflake') RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE SUPPORT _idmint.between_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'flake_sequence_wrapper';
COMMENT ON FUNCTION sonyflake_sequence(bigint, id_layout) IS 'an ID''s place within its tick';

CREATE FUNCTION sonyflake_era(id bigint, layout id_layout DEFAULT 'sonyflake') RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_era_wrapper';
COMMENT ON FUNCTION sonyflake_era(bigint, id_layout) IS '1 for an ID of the second era, else 0';

CREATE FUNCTION sonyflake_make(
    at timestamptz, node integer, sequence integer, layout id_layout DEFAULT 'sonyflake'
) RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_make_wrapper';
COMMENT ON FUNCTION sonyflake_make(timestamptz, integer, integer, id_layout)
    IS 'the ID with these fields';

CREATE FUNCTION sonyflake_min(at timestamptz, layout id_layout DEFAULT 'sonyflake') RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_min_wrapper';
COMMENT ON FUNCTION sonyflake_min(timestamptz, id_layout) IS 'the lowest ID of the nearest tick';

CREATE FUNCTION sonyflake_max(at timestamptz, layout id_layout DEFAULT 'sonyflake') RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_max_wrapper';
COMMENT ON FUNCTION sonyflake_max(timestamptz, id_layout) IS 'the highest ID of the nearest tick';

CREATE FUNCTION sonyflake_between(
    id bigint, since timestamptz, until timestamptz DEFAULT 'infinity',
    layout id_layout DEFAULT 'sonyflake'
) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF SUPPORT _idmint.between_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'flake_within_wrapper';
COMMENT ON FUNCTION sonyflake_between(bigint, timestamptz, timestamptz, id_layout)
    IS 'whether an ID was issued from since up to, but not at, until; uses an index on id';

CREATE FUNCTION sonyflake_machine(id bigint, layout id_layout DEFAULT 'sonyflake') RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE SUPPORT _idmint.between_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'flake_node_wrapper';
COMMENT ON FUNCTION sonyflake_machine(bigint, id_layout) IS 'Sony''s name for sonyflake_node';
