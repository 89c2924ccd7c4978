-- The one query for an operator to monitor. It runs with its definer's rights, so nothing that it
-- calls runs another role's code.

CREATE FUNCTION _idmint.all_problems() RETURNS SETOF _idmint.problem
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    generated constant _idmint.filled_column_list := ARRAY(
        SELECT _idmint.generated_columns(passive => true)
    );
BEGIN
    RETURN QUERY SELECT * FROM _idmint.check_edition();
    RETURN QUERY SELECT * FROM _idmint.check_ids(generated);
    RETURN QUERY SELECT * FROM _idmint.check_layout_ends(generated);
    RETURN QUERY SELECT * FROM _idmint.check_readers(generated);
    RETURN QUERY SELECT * FROM _idmint.check_keys(generated);
    RETURN QUERY SELECT * FROM _idmint.check_partitions();
    RETURN QUERY SELECT * FROM _idmint.check_swaps();
END
$$;

CREATE FUNCTION @extschema@.idmint_check()
RETURNS TABLE (severity text, problem text, object text, detail text, hint text)
SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off
BEGIN ATOMIC
    SELECT _idmint.demand_right('idmint_check()');
    SELECT found.*
    FROM _idmint.all_problems() AS found
    ORDER BY found.severity, found.problem, found.object;
END;
COMMENT ON FUNCTION @extschema@.idmint_check()
IS 'a row for each problem, with what to do about it; no row when all is well';
