-- 64-bit IDs. Snowflake and Sonyflake differ in their default layout alone, so one template
-- declares both: FAMILY stands for the prefix, and PRESET for that default.

DO $do$
DECLARE
    template constant text := $template$

CREATE FUNCTION FAMILY_nextval(layout id_layout DEFAULT 'PRESET') RETURNS bigint
    VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_nextval_wrapper';
COMMENT ON FUNCTION FAMILY_nextval(id_layout) IS 'the next ID of this node';

CREATE FUNCTION FAMILY_batch(count integer, layout id_layout DEFAULT 'PRESET') RETURNS SETOF bigint
    VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_batch_wrapper';
COMMENT ON FUNCTION FAMILY_batch(integer, id_layout) IS 'the next count IDs of this node';

CREATE FUNCTION FAMILY_timestamp(id bigint, layout id_layout DEFAULT 'PRESET') RETURNS timestamptz
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_timestamp_wrapper';
COMMENT ON FUNCTION FAMILY_timestamp(bigint, id_layout) IS 'when an ID was issued';

CREATE FUNCTION FAMILY_node(id bigint, layout id_layout DEFAULT 'PRESET') RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_node_wrapper';
COMMENT ON FUNCTION FAMILY_node(bigint, id_layout) IS 'the node that issued an ID';

CREATE FUNCTION FAMILY_sequence(id bigint, layout id_layout DEFAULT 'PRESET') RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_sequence_wrapper';
COMMENT ON FUNCTION FAMILY_sequence(bigint, id_layout) IS 'an ID''s place within its tick';

CREATE FUNCTION FAMILY_era(id bigint, layout id_layout DEFAULT 'PRESET') RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_era_wrapper';
COMMENT ON FUNCTION FAMILY_era(bigint, id_layout) IS '1 for an ID of the second era, else 0';

CREATE FUNCTION FAMILY_parts(
    id bigint, layout id_layout DEFAULT 'PRESET',
    OUT issued_at timestamptz, OUT node integer, OUT sequence integer, OUT era integer
) IMMUTABLE STRICT PARALLEL SAFE
BEGIN ATOMIC
    SELECT FAMILY_timestamp(id, layout), FAMILY_node(id, layout),
           FAMILY_sequence(id, layout), FAMILY_era(id, layout);
END;
COMMENT ON FUNCTION FAMILY_parts(bigint, id_layout) IS 'all the fields of an ID';

CREATE FUNCTION FAMILY_make(
    at timestamptz, node integer, sequence integer, layout id_layout DEFAULT 'PRESET'
) RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_make_wrapper';
COMMENT ON FUNCTION FAMILY_make(timestamptz, integer, integer, id_layout)
    IS 'the ID with these fields';

CREATE FUNCTION FAMILY_min(at timestamptz, layout id_layout DEFAULT 'PRESET') RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_min_wrapper';
COMMENT ON FUNCTION FAMILY_min(timestamptz, id_layout) IS 'the lowest ID of the nearest tick';

CREATE FUNCTION FAMILY_max(at timestamptz, layout id_layout DEFAULT 'PRESET') RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_max_wrapper';
COMMENT ON FUNCTION FAMILY_max(timestamptz, id_layout) IS 'the highest ID of the nearest tick';

-- Not STRICT, which would keep the planner from inlining it. Without an era, the second range
-- folds away at that point.
CREATE FUNCTION FAMILY_between(
    id bigint, since timestamptz, until timestamptz DEFAULT 'infinity',
    layout id_layout DEFAULT 'PRESET'
) RETURNS boolean
    IMMUTABLE PARALLEL SAFE SUPPORT idmint_between_support
    RETURN (id > idmint_last_before(since, layout) AND id <= idmint_last_before(until, layout))
        OR (idmint_has_era(layout)
            AND id >= idmint_second_era_from(since, layout)
            AND id < idmint_second_era_from(until, layout));
COMMENT ON FUNCTION FAMILY_between(bigint, timestamptz, timestamptz, id_layout)
    IS 'whether an ID was issued from since up to, but not at, until; uses an index on id';

$template$;
BEGIN
    EXECUTE pg_catalog.replace(pg_catalog.replace(template, 'FAMILY', 'snowflake'), 'PRESET', 'twitter');
    EXECUTE pg_catalog.replace(pg_catalog.replace(template, 'FAMILY', 'sonyflake'), 'PRESET', 'sonyflake');
END
$do$;

CREATE FUNCTION snowflake_datacenter(id bigint, layout id_layout DEFAULT 'twitter') RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_datacenter_wrapper';
COMMENT ON FUNCTION snowflake_datacenter(bigint, id_layout) IS 'the high part of an ID''s node';

CREATE FUNCTION snowflake_worker(id bigint, layout id_layout DEFAULT 'twitter') RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_worker_wrapper';
COMMENT ON FUNCTION snowflake_worker(bigint, id_layout) IS 'the low part of an ID''s node';

CREATE FUNCTION sonyflake_machine(id bigint, layout id_layout DEFAULT 'sonyflake') RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_node_wrapper';
COMMENT ON FUNCTION sonyflake_machine(bigint, id_layout) IS 'Sony''s name for sonyflake_node';
