-- The one query for an operator to monitor. It runs with its definer's rights, so nothing here runs another role's code.

CREATE FUNCTION idmint_check() RETURNS TABLE (severity text, problem text, object text, detail text, hint text)
SECURITY DEFINER LANGUAGE sql SET search_path = pg_catalog, pg_temp SET jit = off AS $$
    SELECT @extschema@._idmint_demand_right('@extschema@.idmint_check()'::regprocedure);
    SELECT * FROM @extschema@._idmint_check_edition()
    UNION ALL SELECT * FROM @extschema@._idmint_check_columns()
    UNION ALL SELECT * FROM @extschema@._idmint_check_partitions()
    UNION ALL SELECT * FROM @extschema@._idmint_check_widenings()
    ORDER BY 1, 2, 3
$$;
COMMENT ON FUNCTION idmint_check() IS 'a row for each problem, with what to do about it; no row when all is well';
GRANT EXECUTE ON FUNCTION idmint_check() TO pg_monitor;
