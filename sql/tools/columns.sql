-- What the catalog says about a column of IDs.

CREATE FUNCTION idmint_column_name(tbl regclass, col name) RETURNS name
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    -- The name as it is stored wins. One that matches nothing is left for the caller to report.
    SELECT coalesce((
        SELECT attname
          FROM btrim(col, E' \t\r\n') AS trimmed,
               unnest(ARRAY[col::text, trimmed, lower(trimmed),
                            replace(substring(trimmed FROM '^"(.*)"$'), '""', '"')])
                   WITH ORDINALITY AS spellings (spelling, rank)
          JOIN pg_attribute ON attrelid = tbl AND attname = spelling
         ORDER BY rank LIMIT 1), col)
$$;
COMMENT ON FUNCTION idmint_column_name(regclass, name)
    IS 'internal: the stored name of a column that may be written as in SQL';

CREATE FUNCTION idmint_default_layout(tbl regclass, col name) RETURNS id_layout
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    generator record;
    layout @extschema@.id_layout;
BEGIN
    -- The default as text, without a cast around it, and the generator that it calls.
    SELECT p.oid, p.pronamespace::regnamespace AS schema,
           regexp_replace(p.proname, '_nextval$', '_layout') AS sibling,
           substring(regexp_replace(pg_get_expr(d.adbin, d.adrelid), '^\((.*)\)::[^()]+$', '\1')
                     FROM '^[^(]*_nextval"?\((?:layout => )?(.*)\)$') AS argument
      INTO generator
      FROM pg_attribute a
      JOIN pg_attrdef d ON (d.adrelid, d.adnum) = (a.attrelid, a.attnum)
      JOIN pg_depend ON (classid, objid, refclassid) = (d.tableoid, d.oid, 'pg_proc'::regclass)
      JOIN pg_proc p ON p.oid = refobjid AND p.proname LIKE '%\_nextval'
     WHERE (a.attrelid, a.attname) = (tbl, @extschema@.idmint_column_name(tbl, col));

    IF generator.argument IS NULL THEN
        RETURN NULL;
    ELSIF generator.oid IN ('@extschema@.snowflake_nextval(@extschema@.id_layout)'::regprocedure,
                            '@extschema@.sonyflake_nextval(@extschema@.id_layout)'::regprocedure) THEN
        EXECUTE 'SELECT ' || coalesce(nullif(generator.argument, ''),
                                      pg_get_function_arg_default(generator.oid, 1)) INTO layout;
    ELSIF to_regprocedure(format('%s.%I()', generator.schema, generator.sibling)) IS NOT NULL THEN
        EXECUTE format('SELECT %s.%I()', generator.schema, generator.sibling) INTO layout;
    END IF;
    RETURN layout;
END
$$;
COMMENT ON FUNCTION idmint_default_layout(regclass, name)
    IS 'the layout of the generator in a column''s default, or NULL';

CREATE FUNCTION idmint_column_kind(tbl regclass, col name) RETURNS text
STABLE STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    base oid := (SELECT atttypid FROM pg_attribute WHERE (attrelid, attname) = (tbl, col) AND attnum > 0);
BEGIN
    IF (SELECT relkind NOT IN ('r', 'p') FROM pg_class WHERE oid = tbl) THEN
        RAISE wrong_object_type USING MESSAGE = format('%s is not a table', tbl);
    ELSIF base IS NULL THEN
        RAISE undefined_column USING
            MESSAGE = format('column "%s" of table %s does not exist', col, tbl),
            HINT = 'A name that was created in quotes needs its exact letter case.';
    END IF;
    WHILE (SELECT typtype = 'd' FROM pg_type WHERE oid = base) LOOP
        base := (SELECT typbasetype FROM pg_type WHERE oid = base);
    END LOOP;
    RETURN CASE base::regtype
        WHEN '@extschema@.snowflake'::regtype THEN 'bigint'
        WHEN '@extschema@.sonyflake'::regtype THEN 'bigint'
        WHEN '@extschema@.objectid'::regtype THEN 'objectid'
        ELSE format_type(base, NULL)
    END;
END
$$;
COMMENT ON FUNCTION idmint_column_kind(regclass, name)
    IS 'internal: the type that a table''s column stands on';
