-- Moving the generators past the IDs that the tables hold.

-- The end of the tick of a column's newest ID, or an error that names the table.
CREATE FUNCTION _idmint.time_to_pass(filled _idmint.filled_column, is_opaque boolean)
RETURNS timestamptz
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    query text;
    newest timestamptz;
    hint text;
BEGIN
    IF is_opaque AND _idmint.can_act_as(_idmint.owner_of(filled.tbl)) THEN
        query := _idmint.reading(filled.tbl, NULL)
            || _idmint.newest_query(filled.tbl, filled.attnum, filled.layout);
        newest := _idmint.time_of(_idmint.as_owner(filled.tbl, query)::bigint, filled.layout);
    ELSE
        newest := _idmint.newest_id(filled.tbl, filled.attnum, filled.layout);
    END IF;
    RETURN newest + _idmint.tick_length(filled.layout);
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
    counters_reached timestamptz;
BEGIN
    PERFORM _idmint.demand_right('idmint_advance()');
    columns := ARRAY(SELECT _idmint.generated_columns(passive => false));

    SELECT filled.tbl, filled.col, _idmint.time_to_pass(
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

    SELECT lead.reached
    INTO counters_reached
    FROM _idmint.leads() AS lead
    WHERE lead.of = 'counters';
    IF newest.passed - interval '24 hours' > greatest(clock_timestamp(), counters_reached) THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('table %s holds an ID more than a day ahead', newest.tbl),
            DETAIL = format('The newest ID in column "%s" is of %s.', newest.col, newest.passed),
            HINT = 'Check the clock and the column''s layout. '
                'To go there all the same, pass the time to idmint_advance.';
    END IF;

    PERFORM _idmint.advance_to(newest.passed);
    RETURN newest.passed;
END
$$;
COMMENT ON FUNCTION @extschema@.idmint_advance()
IS 'moves the 64-bit generators past the newest ID in any column that they fill, and returns that '
'time';
