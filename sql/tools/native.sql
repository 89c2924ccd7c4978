-- What the tools need from the library.

CREATE FUNCTION _idmint_read_default(tbl regclass, attnum smallint, passive boolean) RETURNS id_layout
    VOLATILE STRICT LANGUAGE c AS 'MODULE_PATHNAME', 'default_layout_wrapper';
COMMENT ON FUNCTION _idmint_read_default(regclass, smallint, boolean)
    IS 'internal: the layout in a column''s default; if passive, without waiting or running users'' code';

CREATE FUNCTION _idmint_as_owner(tbl regclass, statement text) RETURNS text
    VOLATILE STRICT LANGUAGE c AS 'MODULE_PATHNAME', 'run_as_owner_wrapper';
COMMENT ON FUNCTION _idmint_as_owner(regclass, text)
    IS 'internal: runs a statement with no more rights than the table''s owner has, and returns its first value';

CREATE FUNCTION _idmint_can_act_as(role oid) RETURNS boolean STABLE STRICT RETURN pg_catalog.pg_has_role(role, 'USAGE'::text);
COMMENT ON FUNCTION _idmint_can_act_as(oid) IS 'internal: whether _idmint_as_owner works for this role''s tables';

CREATE FUNCTION _idmint_other_layout(tree pg_node_tree, tbl regclass, attnum smallint, layout id_layout) RETURNS id_layout
    STABLE STRICT LANGUAGE c AS 'MODULE_PATHNAME', 'other_layout_wrapper';
COMMENT ON FUNCTION _idmint_other_layout(pg_node_tree, regclass, smallint, id_layout)
    IS 'internal: a layout other than this one in which an expression reads a column';

CREATE FUNCTION _idmint_time_is_served(tbl regclass, attnum smallint) RETURNS boolean
    STABLE STRICT LANGUAGE c AS 'MODULE_PATHNAME', 'time_is_served_wrapper';
COMMENT ON FUNCTION _idmint_time_is_served(regclass, smallint)
    IS 'internal: whether the key serves a generated column; NULL unless that plainly holds a key''s time';

CREATE FUNCTION _idmint_next_after(previous bigint, at timestamptz, node integer, layout id_layout)
    RETURNS bigint IMMUTABLE PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_next_after_wrapper';
COMMENT ON FUNCTION _idmint_next_after(bigint, timestamptz, integer, id_layout)
    IS 'internal: a node''s first ID that follows previous and is not older than at''s tick';

CREATE FUNCTION _idmint_objectid_at(at timestamptz, serial bigint) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_at_wrapper';
COMMENT ON FUNCTION _idmint_objectid_at(timestamptz, bigint)
    IS 'internal: an ObjectId that sorts by the microseconds of at, then by serial';

CREATE FUNCTION _idmint_batch_size(count integer) RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'batch_size_wrapper';
COMMENT ON FUNCTION _idmint_batch_size(integer) IS 'internal: count, unless it is negative or too large';

CREATE FUNCTION _idmint_highest_key(tbl regclass, col name, low bigint, high bigint) RETURNS bigint
    VOLATILE STRICT LANGUAGE c AS 'MODULE_PATHNAME', 'highest_key_wrapper';
COMMENT ON FUNCTION _idmint_highest_key(regclass, name, bigint, bigint) IS 'internal: a column''s highest key from low to high';

CREATE FUNCTION _idmint_newest_id(tbl regclass, attnum smallint, layout id_layout) RETURNS timestamptz
    VOLATILE STRICT LANGUAGE c AS 'MODULE_PATHNAME', 'newest_id_wrapper';
COMMENT ON FUNCTION _idmint_newest_id(regclass, smallint, id_layout)
    IS 'internal, for superusers: the time of the newest ID in a column';

CREATE FUNCTION _idmint_ids_ahead(tbl regclass, attnum smallint, layout id_layout) RETURNS TABLE (newest timestamptz, unread text)
    VOLATILE STRICT ROWS 1 LANGUAGE c AS 'MODULE_PATHNAME', 'ids_ahead_wrapper';
COMMENT ON FUNCTION _idmint_ids_ahead(regclass, smallint, id_layout)
    IS 'internal, for superusers: the time of this node''s newest ID in a column if that is ahead of its generator, or why it is unknown';

CREATE FUNCTION _idmint_demand_right(routine regprocedure) RETURNS void LANGUAGE sql AS '';
COMMENT ON FUNCTION _idmint_demand_right(regprocedure)
    IS 'internal: nothing, since the rights on an extension''s functions survive a restore';

CREATE FUNCTION _idmint_advance_to(at timestamptz) RETURNS void RETURN idmint_advance(at);
COMMENT ON FUNCTION _idmint_advance_to(timestamptz) IS 'internal: idmint_advance, for a caller whose right has been checked';
