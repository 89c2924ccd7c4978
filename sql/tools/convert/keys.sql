-- The serial and identity keys themselves.

CREATE FUNCTION _idmint_counted_columns(tbl regclass)
RETURNS TABLE (col name, expression text, identity text, inherited boolean)
STABLE ROWS 1 LANGUAGE sql SET search_path = pg_catalog, pg_temp SET quote_all_identifiers = off AS $$
    SELECT attname, expression, CASE attidentity WHEN 'a' THEN 'ALWAYS' WHEN 'd' THEN 'BY DEFAULT' END, attinhcount > 0
      FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum), pg_get_expr(adbin, adrelid) AS expression
     WHERE attrelid = tbl AND CASE WHEN attidentity <> '' OR expression ~ '^nextval[(].*::regclass[)]$'
                                   THEN @extschema@._idmint_base_type(tbl, attname) = ANY ('{smallint, integer, bigint}'::regtype[]) END
$$;
COMMENT ON FUNCTION _idmint_counted_columns(regclass) IS 'internal: the serial and identity columns of a table';

CREATE FUNCTION _idmint_counted_keys(tables regclass[], OUT tbl regclass, OUT col name) RETURNS SETOF record
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF tables IS NULL OR array_position(array(SELECT unnest(tables)), NULL) > 0 THEN
        RAISE null_value_not_allowed USING MESSAGE = 'tables must not be NULL, nor hold one';
    END IF;
    FOR tbl IN SELECT listed FROM unnest(tables) AS listed GROUP BY listed ORDER BY listed::text COLLATE "C" LOOP
        IF (SELECT relkind IN ('r', 'p') FROM pg_class WHERE oid = tbl) IS NOT TRUE THEN
            RAISE wrong_object_type USING MESSAGE = format('%s is not a table', tbl);
        END IF;
        RETURN QUERY
        SELECT tbl, attname FROM @extschema@._idmint_counted_columns(tbl) AS counted
          JOIN pg_attribute ON (attrelid, attname) = (tbl, counted.col)
         WHERE NOT inherited AND (SELECT attnum = ANY (conkey) FROM pg_constraint WHERE conrelid = tbl AND contype = 'p') IS NOT FALSE
         ORDER BY attnum;
    END LOOP;
END
$$;
COMMENT ON FUNCTION _idmint_counted_keys(regclass[])
    IS 'internal: those of these tables'' counted columns that are in the primary key, or all where there is none';

CREATE FUNCTION _idmint_highest_value(tbl regclass, col name, layout id_layout) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
DECLARE
    first_new constant bigint := @extschema@.snowflake_make(clock_timestamp(), 0, 0, layout);
    ends bigint[];
BEGIN
    IF (SELECT relforcerowsecurity FROM pg_class WHERE oid = tbl) AND current_setting('is_superuser')::boolean THEN
        -- Its owner cannot see every row. This reads them without a query, which could run the owner's code.
        SELECT ARRAY[0, max(@extschema@.snowflake_min(@extschema@._idmint_newest_id(member, attnum, layout), layout))] INTO ends
          FROM @extschema@._idmint_descendants(tbl) AS member JOIN pg_attribute ON attrelid = member AND attname = col COLLATE "C";
    ELSE
        ends := @extschema@._idmint_as_owner(tbl, format('SELECT ARRAY[min(%1$I), max(%1$I)] FROM %2$s', col, tbl))::bigint[];
    END IF;
    IF ends[2] >= first_new AND first_new >= 0 OR ends[1] < 0 AND @extschema@._idmint_has_era(layout) THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('values in column "%s" of %s could meet future IDs', col, tbl),
            DETAIL = format('They run from %s to %s, and new IDs would start at %s.', ends[1], ends[2], first_new),
            HINT = 'Choose a layout with an earlier epoch, and with no era if there are negative values.';
    END IF;
    RETURN ends[2];
END
$$;
COMMENT ON FUNCTION _idmint_highest_value(regclass, name, id_layout)
    IS 'internal: the highest value in a column, unless its values could meet new IDs';

CREATE FUNCTION _idmint_convert_key(tbl regclass, col name, layout id_layout, OUT statements text[], OUT way_back text[], OUT note text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    alter_column constant text := format('ALTER TABLE %s ALTER COLUMN %I', tbl, col);
    highest constant bigint := @extschema@._idmint_highest_value(tbl, col, layout);
    sequence constant pg_sequence := (SELECT s FROM pg_sequence s WHERE seqrelid = pg_get_serial_sequence(tbl::text, col)::regclass);
    old record;
    next numeric;
BEGIN
    SELECT * INTO old FROM @extschema@._idmint_counted_columns(tbl) AS counted WHERE counted.col = _idmint_convert_key.col COLLATE "C";
    statements := ARRAY[format('%s SET DEFAULT %s(%L);', alter_column, '@extschema@.snowflake_generate', layout)];
    IF old.identity IS NULL THEN
        way_back := ARRAY[format('%s SET DEFAULT %s;', alter_column, old.expression)];
        note := format('%s.%I no longer calls %s. Code that uses that sequence, or currval or lastval, must use RETURNING.',
                       tbl, col, old.expression);
        IF sequence.seqmax < 9223372036854775807 THEN
            -- Fixtures set a column's sequence to its highest value.
            statements := statements || format('ALTER SEQUENCE %s AS bigint MAXVALUE 9223372036854775807;', sequence.seqrelid::regclass);
        END IF;
        RETURN;
    END IF;

    next := coalesce(pg_sequence_last_value(sequence.seqrelid)::numeric + sequence.seqincrement, sequence.seqstart);
    IF sequence.seqincrement > 0 AND highest >= next THEN
        next := next + (div(highest - next, sequence.seqincrement) + 1) * sequence.seqincrement;
    END IF;
    statements := format('%s DROP IDENTITY;', alter_column) || statements;
    way_back := ARRAY[format('%s DROP DEFAULT;', alter_column), format(
        '%s ADD GENERATED %s AS IDENTITY (SEQUENCE NAME %s START WITH %s INCREMENT BY %s MINVALUE %s%s CACHE %s%s);',
        alter_column, old.identity, sequence.seqrelid::regclass, next, sequence.seqincrement, sequence.seqmin,
        CASE WHEN sequence.seqmax NOT IN (32767, 2147483647) THEN ' MAXVALUE ' || sequence.seqmax END,
        sequence.seqcache, CASE WHEN sequence.seqcycle THEN ' CYCLE' END)];
    note := format('%s.%I loses its identity and sequence %s. Code that uses that, or currval or lastval, must use RETURNING.',
                   tbl, col, sequence.seqrelid::regclass);
END
$$;
COMMENT ON FUNCTION _idmint_convert_key(regclass, name, id_layout)
    IS 'internal: the statements that change a key''s default, those that undo them, and what to know about it';
