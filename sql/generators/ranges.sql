-- What turns a range of times into a range of 64-bit IDs that the planner can use.

CREATE FUNCTION idmint_between_support(internal) RETURNS internal
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'between_support_wrapper';
COMMENT ON FUNCTION idmint_between_support(internal)
    IS 'internal: shows the planner the comparisons behind a _between function';

CREATE FUNCTION idmint_last_before(at timestamptz, layout id_layout) RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_last_before_wrapper';
COMMENT ON FUNCTION idmint_last_before(timestamptz, id_layout)
    IS 'internal: the highest first-era ID from before a time, or -1';

CREATE FUNCTION idmint_second_era_from(at timestamptz, layout id_layout) RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_second_era_from_wrapper';
COMMENT ON FUNCTION idmint_second_era_from(timestamptz, id_layout)
    IS 'internal: the lowest second-era ID from a time on, or 0';

CREATE FUNCTION idmint_has_era(layout id_layout) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_has_era_wrapper';
COMMENT ON FUNCTION idmint_has_era(id_layout) IS 'internal: whether a layout has a second era';
