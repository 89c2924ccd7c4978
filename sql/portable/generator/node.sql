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
