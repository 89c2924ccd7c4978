-- The node of this database.

-- Any role can set a custom setting, so the node is a function that its owner replaces. Plans take it as a constant.
-- An update leaves out every DO, and so keeps the node.
DO $$
BEGIN
    CREATE FUNCTION _idmint_node() RETURNS integer STABLE PARALLEL SAFE RETURN 0;
END
$$;

CREATE FUNCTION idmint_set_node(node integer) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF (node >= 0) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = 'node must be a whole number from 0 up';
    END IF;
    EXECUTE format('CREATE OR REPLACE FUNCTION %s() RETURNS integer STABLE PARALLEL SAFE RETURN %s', '@extschema@._idmint_node', node);
    EXECUTE format('COMMENT ON FUNCTION %s() IS %L', '@extschema@._idmint_node', CASE node WHEN 0 THEN 'internal: 0 was chosen' END);
END
$$;

CREATE FUNCTION _idmint_node_is_set() RETURNS boolean STABLE
    RETURN _idmint_node() <> 0 OR obj_description('_idmint_node()'::regprocedure::oid, 'pg_proc'::name) IS NOT NULL;
