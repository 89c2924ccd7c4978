-- 64-bit IDs, in Twitter's layout unless another is passed.

CREATE FUNCTION snowflake_nextval(layout id_layout DEFAULT 'twitter') RETURNS bigint
    VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_nextval_wrapper';
COMMENT ON FUNCTION snowflake_nextval(id_layout) IS 'the next ID of this node';

CREATE FUNCTION snowflake_generate(layout id_layout DEFAULT 'twitter', node integer DEFAULT NULL)
    RETURNS bigint
    VOLATILE PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_generate_wrapper';
COMMENT ON FUNCTION snowflake_generate(id_layout, integer)
    IS 'the next ID of a given node, or else of this one';

CREATE FUNCTION snowflake_batch(count integer, layout id_layout DEFAULT 'twitter')
    RETURNS SETOF bigint
    VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_batch_wrapper';
COMMENT ON FUNCTION snowflake_batch(integer, id_layout) IS 'the next count IDs of this node';

CREATE FUNCTION snowflake_timestamp(id bigint, layout id_layout DEFAULT 'twitter')
    RETURNS timestamptz
    IMMUTABLE STRICT PARALLEL SAFE SUPPORT _idmint.between_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'flake_timestamp_wrapper';
COMMENT ON FUNCTION snowflake_timestamp(bigint, id_layout) IS 'when an ID was issued';

CREATE FUNCTION snowflake_node(id bigint, layout id_layout DEFAULT 'twitter') RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE SUPPORT _idmint.between_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'flake_node_wrapper';
COMMENT ON FUNCTION snowflake_node(bigint, id_layout) IS 'the node that issued an ID';

CREATE FUNCTION snowflake_sequence(id bigint, layout id_layout DEFAULT 'twitter') RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE SUPPORT _idmint.between_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'flake_sequence_wrapper';
COMMENT ON FUNCTION snowflake_sequence(bigint, id_layout) IS 'an ID''s place within its tick';

CREATE FUNCTION snowflake_era(id bigint, layout id_layout DEFAULT 'twitter') RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_era_wrapper';
COMMENT ON FUNCTION snowflake_era(bigint, id_layout) IS '1 for an ID of the second era, else 0';

CREATE FUNCTION snowflake_make(
    at timestamptz, node integer, sequence integer, layout id_layout DEFAULT 'twitter'
) RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_make_wrapper';
COMMENT ON FUNCTION snowflake_make(timestamptz, integer, integer, id_layout)
    IS 'the ID with these fields';

CREATE FUNCTION snowflake_min(at timestamptz, layout id_layout DEFAULT 'twitter') RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_min_wrapper';
COMMENT ON FUNCTION snowflake_min(timestamptz, id_layout) IS 'the lowest ID of the nearest tick';

CREATE FUNCTION snowflake_max(at timestamptz, layout id_layout DEFAULT 'twitter') RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_max_wrapper';
COMMENT ON FUNCTION snowflake_max(timestamptz, id_layout) IS 'the highest ID of the nearest tick';

CREATE FUNCTION snowflake_between(
    id bigint, since timestamptz, until timestamptz DEFAULT 'infinity',
    layout id_layout DEFAULT 'twitter'
) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF SUPPORT _idmint.between_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'flake_within_wrapper';
COMMENT ON FUNCTION snowflake_between(bigint, timestamptz, timestamptz, id_layout)
    IS 'whether an ID was issued from since up to, but not at, until; uses an index on id';

CREATE FUNCTION snowflake_datacenter(id bigint, layout id_layout DEFAULT 'twitter') RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE SUPPORT _idmint.between_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'flake_datacenter_wrapper';
COMMENT ON FUNCTION snowflake_datacenter(bigint, id_layout) IS 'the high part of an ID''s node';

CREATE FUNCTION snowflake_worker(id bigint, layout id_layout DEFAULT 'twitter') RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE SUPPORT _idmint.between_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'flake_worker_wrapper';
COMMENT ON FUNCTION snowflake_worker(bigint, id_layout) IS 'the low part of an ID''s node';
