-- Moving the generators past the IDs that the tables hold.

CREATE FUNCTION _idmint_generated_columns(passive boolean)
RETURNS TABLE (tbl regclass, col name, attnum smallint, layout id_layout, inherited boolean)
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE candidates AS MATERIALIZED (
        SELECT attrelid, attname, attnum
          FROM pg_attribute JOIN pg_class c ON c.oid = attrelid JOIN pg_type t ON t.oid = atttypid
         WHERE relkind IN ('r', 'p') AND relpersistence <> 't' AND attlen = 8 AND typcategory = 'N'
           AND (atthasdef OR typdefaultbin IS NOT NULL)
    ), found (rel, name, layout) AS (
        SELECT attrelid, attname, layout
          FROM candidates, @extschema@._idmint_read_default(attrelid::regclass, attnum, passive) AS layout
         WHERE layout IS NOT NULL
        UNION
        -- A partition gets IDs through its parent, whatever its own default is.
        SELECT inhrelid, name, layout FROM found JOIN pg_inherits ON inhparent = rel
    )
    SELECT rel::regclass, name, attnum, layout, attinhcount > 0
      FROM found JOIN pg_attribute ON (attrelid, attname) = (rel, name) JOIN pg_class ON oid = rel
     WHERE relpersistence = 'p' OR relpersistence = 'u' AND NOT pg_is_in_recovery()
$$;
COMMENT ON FUNCTION _idmint_generated_columns(boolean)
    IS 'internal: the columns that take their values from a 64-bit generator';

CREATE FUNCTION idmint_advance() RETURNS timestamptz
SECURITY DEFINER LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    newest record;
BEGIN
    SELECT tbl, col, at + @extschema@._idmint_tick(layout) AS passed INTO newest
      FROM @extschema@._idmint_generated_columns(false), @extschema@._idmint_newest_id(tbl, attnum, layout) AS at
     ORDER BY passed DESC NULLS LAST LIMIT 1;
    IF newest.passed - interval '24 hours'
       > (SELECT greatest(clock_timestamp(), reached) FROM @extschema@._idmint_leads() WHERE of = 'counters') THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('table %s holds an ID more than a day ahead', newest.tbl),
            DETAIL = format('The newest ID in column "%s" is of %s.', newest.col, newest.passed),
            HINT = 'Check the clock and the column''s layout. To go there all the same, pass the time to idmint_advance.';
    END IF;
    PERFORM @extschema@.idmint_advance(newest.passed);
    RETURN newest.passed;
END
$$;
COMMENT ON FUNCTION idmint_advance()
    IS 'moves the 64-bit generators past the newest ID in any column that they fill, and returns that time';
