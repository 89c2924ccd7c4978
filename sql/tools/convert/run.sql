-- Moving serial and identity keys to generated IDs.

-- These functions keep the caller's search_path, which event triggers and the tables' own expressions may need.
-- So they name nothing without its schema.
CREATE FUNCTION _idmint_convert_begin(tables regclass[], cols name[], layout id_layout, fingerprint text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    path constant pg_catalog.text := pg_catalog.current_setting('search_path');
BEGIN
    PERFORM @extschema@._idmint_convert_lock(tables, cols, layout);
    IF (@extschema@._idmint_fingerprint((@extschema@._idmint_convert_script(tables, cols, layout, path)).statements)
        OPERATOR(pg_catalog.=) fingerprint) IS NOT TRUE THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'this script was made for another schema, or by another role', HINT = 'Ask for the script again, as the role that runs it.';
    END IF;
END
$$;
COMMENT ON FUNCTION _idmint_convert_begin(regclass[], name[], id_layout, text)
    IS 'internal: takes a script''s locks, and checks that it is still right';

CREATE FUNCTION _idmint_convert_keys(tables regclass[], cols name[], dry_run boolean, layout id_layout) RETURNS SETOF text
LANGUAGE plpgsql AS $$
DECLARE
    path constant pg_catalog.text := pg_catalog.current_setting('search_path');
    script pg_catalog.record;
    line pg_catalog.text;
BEGIN
    -- What is refused is refused before any lock is taken.
    script := @extschema@._idmint_convert_script(tables, cols, layout, path);
    IF NOT dry_run THEN
        PERFORM @extschema@._idmint_convert_lock(tables, cols, layout);
        script := @extschema@._idmint_convert_script(tables, cols, layout, path);
        FOREACH line IN ARRAY script.statements LOOP
            EXECUTE line;
        END LOOP;
    END IF;
    PERFORM @extschema@._idmint_warn(script.topics, script.notes);
    RETURN QUERY SELECT pg_catalog.unnest(script.opening) UNION ALL SELECT pg_catalog.unnest(script.statements)
                 UNION ALL SELECT pg_catalog.unnest(script.closing);
END
$$;
COMMENT ON FUNCTION _idmint_convert_keys(regclass[], name[], boolean, id_layout)
    IS 'internal: returns the script of a conversion, and may run it';

CREATE FUNCTION idmint_convert(
    tbl regclass, col name, dry_run boolean DEFAULT true, layout id_layout DEFAULT 'twitter'
) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    stored constant pg_catalog.name := @extschema@._idmint_column_name(tbl, col);
    inherited boolean;
BEGIN
    IF tbl IS NULL OR col IS NULL OR layout IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'tbl, col and layout must not be NULL';
    END IF;
    PERFORM @extschema@._idmint_base_type(tbl, stored);
    SELECT counted.inherited INTO inherited FROM @extschema@._idmint_counted_columns(tbl) AS counted
     WHERE counted.col OPERATOR(pg_catalog.=) stored COLLATE pg_catalog."C";
    IF NOT inherited THEN
        RETURN QUERY SELECT @extschema@._idmint_convert_keys(ARRAY[tbl], ARRAY[stored], dry_run, layout);
    ELSIF inherited THEN
        RAISE 'column "%" of % is inherited', stored, tbl USING ERRCODE = 'wrong_object_type', HINT = 'Convert the parent table.';
    ELSIF @extschema@.idmint_default_layout(tbl, stored) OPERATOR(@extschema@.=) layout THEN
        RAISE NOTICE 'column "%" of % already takes its IDs from this layout', stored, tbl;
    ELSE
        RAISE 'column "%" of % is not a serial or identity column', stored, tbl USING
            ERRCODE = 'wrong_object_type', HINT = 'A bigint column with no sequence needs only ALTER COLUMN ... SET DEFAULT.';
    END IF;
END
$$;
COMMENT ON FUNCTION idmint_convert(regclass, name, boolean, id_layout)
    IS 'moves a serial or identity column to generated IDs; by default only returns the script';

CREATE FUNCTION _idmint_convert_tables(tables regclass[], dry_run boolean, layout id_layout) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    keys pg_catalog.record;
BEGIN
    SELECT pg_catalog.array_agg(tbl) AS tables, pg_catalog.array_agg(col) AS cols INTO keys FROM @extschema@._idmint_counted_keys(tables);
    IF layout IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'layout must not be NULL';
    ELSIF keys.tables IS NULL THEN
        RAISE NOTICE 'these tables have no serial or identity key';
    ELSE
        RETURN QUERY SELECT @extschema@._idmint_convert_keys(keys.tables, keys.cols, dry_run, layout);
    END IF;
END
$$;
COMMENT ON FUNCTION _idmint_convert_tables(regclass[], boolean, id_layout) IS 'internal: idmint_convert_tables, for a list of a safe size';

CREATE FUNCTION idmint_convert_tables(tables regclass[], dry_run boolean DEFAULT true, layout id_layout DEFAULT 'twitter')
RETURNS SETOF text LANGUAGE sql AS $$
    SELECT @extschema@._idmint_limit_size('tables'::pg_catalog.text, pg_catalog.pg_column_size(tables));
    SELECT @extschema@._idmint_convert_tables(tables, dry_run, layout)
$$;
COMMENT ON FUNCTION idmint_convert_tables(regclass[], boolean, id_layout)
    IS 'moves every serial and identity key of some tables to generated IDs; by default only returns the script';
