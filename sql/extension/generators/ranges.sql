-- What turns a range of times into a range of keys that the planner can use.

CREATE FUNCTION _idmint.between_support(internal) RETURNS internal
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'between_support_wrapper';
COMMENT ON FUNCTION _idmint.between_support(internal)
    IS 'internal: lets the planner use a key for queries on its time, and guards its layout';

CREATE FUNCTION _idmint.nearly_always_support(internal) RETURNS internal
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'nearly_always_support_wrapper';
COMMENT ON FUNCTION _idmint.nearly_always_support(internal)
    IS 'internal: tells the planner that nearly all rows pass a test';

CREATE FUNCTION _idmint.is_uuidv7(id uuid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF SUPPORT _idmint.nearly_always_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'is_uuidv7_wrapper';
COMMENT ON FUNCTION _idmint.is_uuidv7(uuid) IS 'internal: whether a UUID is of version 7';

CREATE FUNCTION _idmint.last_before(at timestamptz, layout id_layout) RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_last_before_wrapper';
COMMENT ON FUNCTION _idmint.last_before(timestamptz, id_layout)
    IS 'internal: the highest first-era ID from before a time, or -1';

CREATE FUNCTION _idmint.second_era_from(at timestamptz, layout id_layout) RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_second_era_from_wrapper';
COMMENT ON FUNCTION _idmint.second_era_from(timestamptz, id_layout)
    IS 'internal: the lowest second-era ID from a time on, or 0';

CREATE FUNCTION _idmint.has_era(layout id_layout) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_has_era_wrapper';
COMMENT ON FUNCTION _idmint.has_era(id_layout) IS 'internal: whether a layout has a second era';

CREATE FUNCTION _idmint.flake_bound(at timestamptz, comparison text, layout id_layout, era integer)
    RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE c AS 'MODULE_PATHNAME', 'flake_bound_wrapper';
COMMENT ON FUNCTION _idmint.flake_bound(timestamptz, text, id_layout, integer)
    IS 'internal: the nearest ID of an era whose time passes a comparison, or NULL';

CREATE FUNCTION _idmint.uuidv7_bound(at timestamptz, comparison text) RETURNS uuid
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF
    LANGUAGE c AS 'MODULE_PATHNAME', 'uuidv7_bound_wrapper';
COMMENT ON FUNCTION _idmint.uuidv7_bound(timestamptz, text)
    IS 'internal: the nearest version 7 UUID whose time passes a comparison, or NULL';

CREATE FUNCTION _idmint.objectid_bound(at timestamptz, comparison text) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF
    LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_bound_wrapper';
COMMENT ON FUNCTION _idmint.objectid_bound(timestamptz, text)
    IS 'internal: the nearest ObjectId whose time passes a comparison, or NULL';
