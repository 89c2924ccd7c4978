-- The node of this database.

-- Any role can write a custom setting, so the node is a function that its owner replaces. Plans
-- take it as a constant, and are made again when it changes.
CREATE FUNCTION _idmint.choose_node(node integer) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format(
        'CREATE OR REPLACE FUNCTION _idmint.chosen_node() RETURNS integer '
        'STABLE PARALLEL SAFE RETURN %L::integer',
        node
    );
END
$$;

CREATE FUNCTION @extschema@.idmint_set_node(node integer) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF (node >= 0) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = 'node must be a whole number from 0 up';
    END IF;
    PERFORM _idmint.choose_node(node);
    PERFORM _idmint.note_origin();
    -- An open transaction learns of the node when it next has to open a tick.
    PERFORM _idmint.close_ticks(NULL);
END
$$;

-- @since 0.4.0

DO $$
BEGIN
    PERFORM _idmint.choose_node(NULL);
END
$$;

CREATE FUNCTION _idmint.node() RETURNS integer
STABLE PARALLEL SAFE
RETURN coalesce(_idmint.chosen_node(), 0);

-- Says in which database the node was chosen. A dump takes it along unchanged.
CREATE SEQUENCE _idmint.node_origin MINVALUE -9223372036854775808;

-- A hash of the node, and of what tells this database from its copies.
CREATE FUNCTION _idmint.origin_here() RETURNS bigint
VOLATILE
BEGIN ATOMIC
    SELECT hashtextextended(concat_ws(
        ' ',
        _idmint.chosen_node(), control.system_identifier, dat.oid,
        '_idmint.node_origin'::regclass::oid
    ), 0)
    FROM pg_control_system() AS control
    JOIN pg_database AS dat ON dat.datname = current_database();
END;

CREATE FUNCTION _idmint.note_origin() RETURNS bigint
VOLATILE
RETURN setval('_idmint.node_origin', _idmint.origin_here());
