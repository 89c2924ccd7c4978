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

-- PL/pgSQL unpacks an array before its first statement, so the callers of this are written in SQL.
CREATE FUNCTION _idmint_limit_size(argument text, bytes integer) RETURNS void
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF bytes > 65536 THEN
        RAISE invalid_parameter_value USING MESSAGE = format('%s is larger than 64 kB', argument), HINT = 'That is room for 16,000 tables.';
    END IF;
END
$$;
COMMENT ON FUNCTION _idmint_limit_size(text, integer) IS 'internal: refuses an array that is too large';

CREATE FUNCTION _idmint_tables(tables regclass[]) RETURNS SETOF regclass
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    tbl regclass;
BEGIN
    IF tables IS NULL OR array_position(array(SELECT unnest(tables)), NULL) > 0 THEN
        RAISE null_value_not_allowed USING MESSAGE = 'tables must not be NULL, nor hold one';
    END IF;
    FOR tbl IN SELECT listed FROM unnest(tables) AS listed GROUP BY listed ORDER BY listed::text COLLATE "C" LOOP
        IF (SELECT relkind IN ('r', 'p') FROM pg_class WHERE oid = tbl) IS NOT TRUE THEN
            RAISE wrong_object_type USING MESSAGE = format('%s is not a table', tbl);
        END IF;
        RETURN NEXT tbl;
    END LOOP;
END
$$;
COMMENT ON FUNCTION _idmint_tables(regclass[]) IS 'internal: checks a list of tables, and returns each once, in order';

CREATE FUNCTION _idmint_counted_keys(tables regclass[], OUT tbl regclass, OUT col name) RETURNS SETOF record
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    FOR tbl IN SELECT @extschema@._idmint_tables(tables) LOOP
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

CREATE FUNCTION _idmint_old_values(tbl regclass, col name, layout id_layout, path text) RETURNS bigint[]
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    first_new constant bigint := @extschema@.snowflake_make(clock_timestamp(), 0, 0, layout);
    ends bigint[];
BEGIN
    IF (SELECT relforcerowsecurity FROM pg_class WHERE oid = tbl) AND current_setting('is_superuser')::boolean THEN
        -- Its owner cannot see every row. This reads them without a query, which could run the owner's code.
        SELECT ARRAY[0, max(@extschema@.snowflake_min(@extschema@._idmint_newest_id(member, attnum, layout), layout))] INTO ends
          FROM @extschema@._idmint_descendants(tbl) AS member JOIN pg_attribute ON attrelid = member AND attname = col COLLATE "C";
    ELSE
        ends := @extschema@._idmint_as_owner(tbl, @extschema@._idmint_reading(tbl, path) || format(
            'SELECT ARRAY[pg_catalog.min(%1$I), pg_catalog.max(%1$I)] FROM %2$s', col, tbl))::bigint[];
    END IF;
    IF ends[2] >= first_new AND first_new >= 0 OR ends[1] < 0 AND @extschema@._idmint_has_era(layout) THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('values in column "%s" of %s could meet future IDs', col, tbl),
            DETAIL = format('They run from %s to %s, and new IDs would start at %s.', ends[1], ends[2], first_new),
            HINT = 'Choose a layout with an earlier epoch, and with no era if there are negative values.';
    END IF;
    RETURN ends;
END
$$;
COMMENT ON FUNCTION _idmint_old_values(regclass, name, id_layout, text)
    IS 'internal: the lowest and highest value in a column, unless they could meet new IDs';

-- idmint_drop_partitions takes keys of the layout's first day for serials, and those that the column's own sequence could have given.
-- So a column that has come further, and will own no sequence, gets one that only records how far.
CREATE FUNCTION _idmint_keep_last_value(
    tbl regclass, col name, sequence regclass, layout id_layout, OUT before text[], OUT after text, OUT undo text
)
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT ARRAY[format('CREATE SEQUENCE %s;', kept), format('ALTER SEQUENCE %s OWNER TO %s;', kept, relowner::regrole),
                 format('SELECT pg_catalog.setval(%L, greatest(last_value, %s)) FROM %s;', kept, greatest(seqstart, 1), sequence)],
           format('ALTER SEQUENCE %s OWNED BY %s.%I;', kept, tbl, col), format('DROP SEQUENCE %s;', kept)
      FROM pg_sequence, pg_class c, format('%s.%I', relnamespace::regnamespace, left(relname || '_' || col, 24) || '_last_serial') AS kept
     WHERE seqrelid = sequence AND c.oid = tbl AND greatest(pg_sequence_last_value(sequence), seqstart) > @extschema@._idmint_first_day_ends(layout)
$$;
COMMENT ON FUNCTION _idmint_keep_last_value(regclass, name, regclass, id_layout)
    IS 'internal: the statements that record a sequence''s last value, where that could pass for an ID';

CREATE FUNCTION _idmint_convert_key(
    tbl regclass, col name, layout id_layout, path text,
    OUT statements text[], OUT way_back text[], OUT old_sequence regclass, OUT was_identity boolean, OUT has_negatives boolean
) LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    alter_column constant text := format('ALTER TABLE %s ALTER COLUMN %I', tbl, col);
    ends constant bigint[] := @extschema@._idmint_old_values(tbl, col, layout, path);
    sequence constant pg_sequence := (SELECT s FROM pg_sequence s WHERE seqrelid = pg_get_serial_sequence(tbl::text, col)::regclass);
    old record;
    kept record;
    next numeric;
BEGIN
    SELECT * INTO old FROM @extschema@._idmint_counted_columns(tbl) AS counted WHERE counted.col = _idmint_convert_key.col COLLATE "C";
    old_sequence := coalesce(sequence.seqrelid, (SELECT @extschema@._idmint_sequences_of(tbl, attnum) FROM pg_attribute
                                                  WHERE attrelid = tbl AND attname = col COLLATE "C" LIMIT 1));
    was_identity := old.identity IS NOT NULL;
    has_negatives := ends[1] < 0;
    SELECT * INTO kept FROM @extschema@._idmint_keep_last_value(
        tbl, col, CASE WHEN (was_identity OR sequence.seqrelid IS NULL) AND has_sequence_privilege(old_sequence, 'SELECT') THEN old_sequence END, layout);
    statements := kept.before || ARRAY[CASE WHEN was_identity THEN format('%s DROP IDENTITY;', alter_column) END, kept.after,
                                       format('%s SET DEFAULT %s(%L);', alter_column, '@extschema@.snowflake_generate', layout)];
    IF NOT was_identity THEN
        way_back := ARRAY[kept.undo, format('%s SET DEFAULT %s;', alter_column, old.expression)];
        IF sequence.seqmax < 9223372036854775807 THEN
            -- Fixtures set a column's sequence to its highest value.
            statements := statements || format('ALTER SEQUENCE %s AS bigint MAXVALUE 9223372036854775807;', old_sequence);
        END IF;
        RETURN;
    END IF;

    next := coalesce(pg_sequence_last_value(old_sequence)::numeric + sequence.seqincrement, sequence.seqstart);
    IF sequence.seqincrement > 0 AND ends[2] >= next THEN
        next := next + (div(ends[2] - next, sequence.seqincrement) + 1) * sequence.seqincrement;
    END IF;
    way_back := ARRAY[kept.undo, format('%s DROP DEFAULT;', alter_column), format(
        '%s ADD GENERATED %s AS IDENTITY (SEQUENCE NAME %s START WITH %s INCREMENT BY %s MINVALUE %s%s CACHE %s%s);',
        alter_column, old.identity, old_sequence, next, sequence.seqincrement, sequence.seqmin,
        CASE WHEN sequence.seqmax NOT IN (32767, 2147483647) THEN ' MAXVALUE ' || sequence.seqmax END,
        sequence.seqcache, CASE WHEN sequence.seqcycle THEN ' CYCLE' END)];
END
$$;
COMMENT ON FUNCTION _idmint_convert_key(regclass, name, id_layout, text)
    IS 'internal: the statements that change a key''s default and those that undo them, with NULLs among them, and what to know about it';
