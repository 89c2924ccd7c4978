-- The 64-bit generator: the counters of counter.sql, and a node.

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
END
$$;

CREATE FUNCTION _idmint_generate(shape idmint_shape, node integer) RETURNS bigint VOLATILE
    RETURN CASE shape.tick_ms WHEN 1 THEN _idmint_next_1(shape) WHEN 10 THEN _idmint_next_10(shape)
                              WHEN 100 THEN _idmint_next_100(shape) WHEN 1000 THEN _idmint_next_1000(shape) END
         | _idmint_placed_node(coalesce(node, _idmint_node()), shape);
