-- Moving serial and identity keys to generated IDs.

-- Returns the script of a conversion, and may run it. With no keys, it does nothing.
--
-- It keeps the caller's search path, which the tables' own functions may need. So it qualifies
-- every name.
CREATE FUNCTION _idmint.convert_keys(
    tables _idmint.table_list, cols _idmint.name_list, dry_run boolean, layout @extschema@.id_layout
) RETURNS SETOF text
LANGUAGE plpgsql AS $$
DECLARE
    path constant pg_catalog.text := pg_catalog.current_setting('search_path');
    script pg_catalog.record;
    line pg_catalog.text;
BEGIN
    IF tables IS NULL THEN
        RETURN;
    END IF;

    IF NOT dry_run THEN
        PERFORM _idmint.convert_lock(tables, cols, layout, path);
    END IF;
    script := _idmint.convert_script(tables, cols, layout, path);
    IF NOT dry_run THEN
        FOREACH line IN ARRAY script.statements LOOP
            EXECUTE line;
        END LOOP;
    END IF;

    PERFORM _idmint.warn(script.topics, script.notes);
    RETURN QUERY SELECT pg_catalog.unnest(script.opening);
    RETURN QUERY SELECT pg_catalog.unnest(script.statements);
    RETURN QUERY SELECT pg_catalog.unnest(script.closing);
END
$$;

-- Checks the arguments of idmint_convert. The lists are NULL if there is nothing to do.
CREATE FUNCTION _idmint.key_in_column(
    tbl regclass, col name, layout @extschema@.id_layout, OUT tables regclass[], OUT cols name[]
)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    stored constant name := _idmint.column_name(tbl, col);
    inherited boolean;
BEGIN
    IF num_nulls(tbl, col, layout) > 0 THEN
        RAISE null_value_not_allowed USING MESSAGE = 'tbl, col and layout must not be NULL';
    END IF;
    -- This refuses what is no column of a table.
    PERFORM _idmint.base_type(tbl, stored);

    SELECT counted.inherited
    INTO inherited
    FROM _idmint.counted_columns(tbl) AS counted
    WHERE counted.col = stored COLLATE "C";

    IF NOT inherited THEN
        tables := ARRAY[tbl];
        cols := ARRAY[stored];
    ELSIF inherited THEN
        RAISE wrong_object_type USING
            MESSAGE = format('column "%s" of %s is inherited', stored, tbl),
            HINT = 'Convert the parent table.';
    ELSIF _idmint.spelled(_idmint.default_layout(tbl, stored)) = _idmint.spelled(layout) THEN
        RAISE NOTICE 'column "%" of % already takes its IDs from this layout', stored, tbl;
    ELSE
        RAISE wrong_object_type USING
            MESSAGE = format('column "%s" of %s is not a serial or identity column', stored, tbl),
            HINT = 'A bigint column with no sequence needs only ALTER COLUMN ... SET DEFAULT.';
    END IF;
END
$$;

CREATE FUNCTION @extschema@.idmint_convert(
    tbl regclass,
    col name,
    dry_run boolean DEFAULT true,
    layout @extschema@.id_layout DEFAULT 'twitter'
) RETURNS SETOF text
BEGIN ATOMIC
    SELECT _idmint.convert_keys(keys.tables, keys.cols, dry_run, layout)
    FROM _idmint.key_in_column(tbl, col, layout) AS keys;
END;
COMMENT ON FUNCTION @extschema@.idmint_convert(regclass, name, boolean, @extschema@.id_layout)
IS 'moves a serial or identity column to generated IDs; by default only returns the script';

-- The same for idmint_convert_tables.
CREATE FUNCTION _idmint.keys_in_tables(
    given _idmint.table_list, layout @extschema@.id_layout, OUT tables regclass[], OUT cols name[]
)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    SELECT array_agg(keys.tbl), array_agg(keys.col)
    INTO tables, cols
    FROM _idmint.counted_keys(given) AS keys;

    IF layout IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'layout must not be NULL';
    ELSIF tables IS NULL THEN
        RAISE NOTICE 'these tables have no serial or identity key';
    END IF;
END
$$;

CREATE FUNCTION @extschema@.idmint_convert_tables(
    tables regclass[], dry_run boolean DEFAULT true, layout @extschema@.id_layout DEFAULT 'twitter'
) RETURNS SETOF text
BEGIN ATOMIC
    SELECT _idmint.limit_size('tables', pg_column_size(tables));
    SELECT _idmint.convert_keys(keys.tables, keys.cols, dry_run, layout)
    FROM _idmint.keys_in_tables(tables, layout) AS keys;
END;
COMMENT ON FUNCTION @extschema@.idmint_convert_tables(regclass[], boolean, @extschema@.id_layout)
IS 'moves every serial and identity key of some tables to generated IDs; by default only returns '
'the script';
