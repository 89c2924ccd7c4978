-- What the tools need from the library.

-- The layout in a column's default. If passive, it waits for no lock and runs no user's code.
CREATE FUNCTION _idmint.read_default(tbl regclass, attnum smallint, passive boolean)
    RETURNS id_layout
    VOLATILE STRICT LANGUAGE c AS 'MODULE_PATHNAME', 'default_layout_wrapper';

-- The node that a column's default passes to its generator, or own if it passes none. NULL if that
-- is computed.
CREATE FUNCTION _idmint.default_node(tbl regclass, attnum smallint, own integer) RETURNS integer
    VOLATILE LANGUAGE c AS 'MODULE_PATHNAME', 'default_node_wrapper';

-- This session's node, or NULL if it does not fit.
CREATE FUNCTION _idmint.own_node(layout id_layout) RETURNS integer
    VOLATILE STRICT LANGUAGE c AS 'MODULE_PATHNAME', 'own_node_wrapper';

-- Runs a statement with no more rights than the table's owner has, and returns its first value.
-- The caller must have those rights.
CREATE FUNCTION _idmint.as_owner(tbl regclass, statement text) RETURNS text
    VOLATILE STRICT LANGUAGE c AS 'MODULE_PATHNAME', 'run_as_owner_wrapper';

-- A layout other than this one in which an expression reads a column.
CREATE FUNCTION _idmint.other_layout(
    tree pg_node_tree, tbl regclass, attnum smallint, layout id_layout
) RETURNS id_layout
    STABLE STRICT LANGUAGE c AS 'MODULE_PATHNAME', 'other_layout_wrapper';

-- Whether the key serves a generated column. NULL unless that plainly holds a key's time.
CREATE FUNCTION _idmint.time_is_served(tbl regclass, attnum smallint) RETURNS boolean
    STABLE STRICT LANGUAGE c AS 'MODULE_PATHNAME', 'time_is_served_wrapper';

-- A node's first ID that follows previous, and is not older than the tick of at.
CREATE FUNCTION _idmint.next_after(previous bigint, at timestamptz, node integer, layout id_layout)
    RETURNS bigint
    IMMUTABLE PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_next_after_wrapper';

-- An ObjectId that sorts by the microseconds of at, and then by serial.
CREATE FUNCTION _idmint.objectid_at(at timestamptz, serial bigint) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_at_wrapper';

-- count, unless it is negative or too large.
CREATE FUNCTION _idmint.batch_size(count integer) RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'batch_size_wrapper';

-- The library refuses the rest to all but superusers.

-- The time of a column's newest ID from since up to until. With a node, only its IDs count.
CREATE FUNCTION _idmint.newest_id(
    tbl regclass, attnum smallint, layout id_layout,
    since timestamptz, until timestamptz, node integer
) RETURNS timestamptz
    VOLATILE LANGUAGE c AS 'MODULE_PATHNAME', 'newest_id_wrapper';

-- The time of this node's newest ID in a column, if that is ahead of its generator. Or else why it
-- is unknown: 'locked', 'unindexed' or 'crowded'.
CREATE FUNCTION _idmint.ids_ahead(tbl regclass, attnum smallint, layout id_layout)
    RETURNS TABLE (newest timestamptz, unread text)
    VOLATILE STRICT ROWS 1 LANGUAGE c AS 'MODULE_PATHNAME', 'ids_ahead_wrapper';

-- Runs question on another server, and then the query that it returns. Gives that one's answer, or
-- NULL.
CREATE FUNCTION _idmint.ask_peer(conninfo text, password_required boolean, question text)
    RETURNS text
    VOLATILE STRICT LANGUAGE c AS 'MODULE_PATHNAME', 'ask_peer_wrapper';

-- The connection string that a foreign server gives a subscription of this owner.
CREATE FUNCTION _idmint.server_conninfo(server oid, owner oid) RETURNS text
    VOLATILE STRICT LANGUAGE c AS 'MODULE_PATHNAME', 'server_conninfo_wrapper';
