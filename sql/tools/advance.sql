-- Moving the generators past the IDs that the tables hold.

CREATE FUNCTION _idmint_time_to_pass(tbl regclass, attnum smallint, layout id_layout, is_opaque boolean) RETURNS timestamptz
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    hint text;
BEGIN
    RETURN @extschema@._idmint_tick(layout) + CASE
        WHEN is_opaque AND @extschema@._idmint_can_act_as((SELECT relowner FROM pg_class WHERE oid = tbl))
        THEN @extschema@.snowflake_timestamp(@extschema@._idmint_as_owner(
            tbl, @extschema@._idmint_reading(tbl, NULL) || @extschema@._idmint_newest_query(tbl, attnum, layout))::bigint, layout)
        ELSE @extschema@._idmint_newest_id(tbl, attnum, layout) END;
EXCEPTION WHEN others THEN
    GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
    RAISE 'could not read the IDs of table %', tbl USING ERRCODE = sqlstate, DETAIL = sqlerrm,
        HINT = concat(nullif(hint, '') || ' ', 'You can also pass idmint_advance a time that is later than every ID.');
END
$$;
COMMENT ON FUNCTION _idmint_time_to_pass(regclass, smallint, id_layout, boolean)
    IS 'internal: the end of the tick of a column''s newest ID, or an error that names the table';

CREATE FUNCTION idmint_advance() RETURNS timestamptz
SECURITY DEFINER LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    newest record;
BEGIN
    PERFORM @extschema@._idmint_demand_right('@extschema@.idmint_advance()'::regprocedure);
    WITH generated AS MATERIALIZED (SELECT * FROM @extschema@._idmint_generated_columns(false))
    SELECT tbl, col, passed, (SELECT string_agg(DISTINCT format('%s.%I', root, col), ', ') FROM generated WHERE layout IS NULL) AS unknown
      INTO newest
      FROM generated, LATERAL (SELECT tbl IN (SELECT o.tbl FROM @extschema@._idmint_opaque_tables() AS o)) AS opaque (is_opaque),
           LATERAL (SELECT CASE WHEN layout IS NOT NULL THEN @extschema@._idmint_time_to_pass(tbl, attnum, layout, is_opaque) END OFFSET 0)
               AS times (passed)
     ORDER BY passed DESC NULLS LAST LIMIT 1;
    IF newest.unknown IS NOT NULL THEN
        RAISE WARNING 'the IDs in some columns were not read' USING
            DETAIL = format('These are not bigint, or their defaults show no layout: %s.', newest.unknown),
            HINT = 'Pass idmint_advance a time that is later than their IDs.';
    END IF;
    IF newest.passed - interval '24 hours'
       > (SELECT greatest(clock_timestamp(), reached) FROM @extschema@._idmint_leads() WHERE of = 'counters') THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('table %s holds an ID more than a day ahead', newest.tbl),
            DETAIL = format('The newest ID in column "%s" is of %s.', newest.col, newest.passed),
            HINT = 'Check the clock and the column''s layout. To go there all the same, pass the time to idmint_advance.';
    END IF;
    PERFORM @extschema@._idmint_advance_to(newest.passed);
    RETURN newest.passed;
END
$$;
COMMENT ON FUNCTION idmint_advance()
    IS 'moves the 64-bit generators past the newest ID in any column that they fill, and returns that time';
