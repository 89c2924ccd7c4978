-- Moving the generators past the IDs that the tables hold.

-- _idmint.time_to_pass, with an error that names the table.
CREATE FUNCTION _idmint.demand_time_to_pass(filled _idmint.filled_column, is_opaque boolean)
RETURNS timestamptz
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    hint text;
BEGIN
    RETURN _idmint.time_to_pass(filled, is_opaque, '-infinity', 'infinity');
EXCEPTION WHEN others THEN
    GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
    RAISE 'could not read the IDs of table %', filled.tbl USING
        ERRCODE = sqlstate,
        DETAIL = sqlerrm,
        HINT = concat_ws(
            ' ',
            nullif(hint, ''),
            'You can also pass idmint_advance a time that is later than every ID.'
        );
END
$$;

CREATE FUNCTION @extschema@.idmint_advance() RETURNS timestamptz
SECURITY DEFINER LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    columns _idmint.filled_column[];
    unknown text;
    newest record;
BEGIN
    PERFORM _idmint.demand_right('idmint_advance()');
    columns := ARRAY(SELECT _idmint.generated_columns(passive => false));

    SELECT filled.tbl, filled.col, _idmint.demand_time_to_pass(
        filled, filled.tbl IN (SELECT opaque.tbl FROM _idmint.opaque_tables() AS opaque)
    ) AS passed
    INTO newest
    FROM unnest(columns) AS filled
    WHERE filled.layout IS NOT NULL
    ORDER BY passed DESC NULLS LAST
    LIMIT 1;

    SELECT string_agg(DISTINCT format('%s.%I', filled.root, filled.col), ', ')
    INTO unknown
    FROM unnest(columns) AS filled
    WHERE filled.layout IS NULL;
    IF unknown IS NOT NULL THEN
        RAISE WARNING 'the IDs in some columns were not read' USING
            DETAIL = format('These are not bigint, or their defaults show no layout: %s.', unknown),
            HINT = 'Pass idmint_advance a time that is later than their IDs.';
    END IF;

    IF newest.passed - _idmint.likely_lead()
        > greatest(clock_timestamp(), _idmint.counters_reached())
    THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('table %s holds an ID more than a day ahead', newest.tbl),
            DETAIL = format('The newest ID in column "%s" is of %s.', newest.col, newest.passed),
            HINT = 'Check the clock and the column''s layout. '
                'To go there all the same, pass the time to idmint_advance.';
    END IF;

    PERFORM _idmint.advance_to(coalesce(newest.passed, 'epoch'));
    RETURN newest.passed;
END
$$;
COMMENT ON FUNCTION @extschema@.idmint_advance()
IS 'moves the 64-bit generators past the newest ID that they could repeat, and returns that time';
