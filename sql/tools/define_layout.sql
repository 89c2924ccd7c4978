-- Naming a layout once.

CREATE FUNCTION idmint_define_layout(
    name text, layout id_layout, schema name DEFAULT current_schema()
) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    prefix constant text := btrim(name, E' \t\r\n');
    literal constant text := format('%L::%s', layout, pg_typeof(layout));
    existing text;
    member record;
BEGIN
    IF num_nulls(prefix, layout, schema) > 0 OR octet_length(prefix) NOT BETWEEN 1 AND 52 THEN
        RAISE invalid_parameter_value USING
            MESSAGE = 'invalid name, layout or schema',
            DETAIL = 'None may be NULL, and the name must be 1 to 52 bytes long.',
            HINT = 'The name starts the names of functions, such as acme_nextval.';
    END IF;

    IF to_regprocedure(format('%I.%I()', schema, prefix || '_layout')) IS NOT NULL THEN
        EXECUTE format('SELECT %I.%I()::text', schema, prefix || '_layout') INTO existing;
        IF existing = layout::text THEN
            RETURN;
        END IF;
    END IF;
    IF EXISTS (SELECT FROM pg_proc
                WHERE proname IN (prefix || '_layout', prefix || '_nextval')
                  AND pronamespace IN (quote_ident(schema)::regnamespace, '@extschema@'::regnamespace))
    THEN
        RAISE duplicate_function USING
            MESSAGE = format('the name "%s" is in use', prefix),
            DETAIL = 'Stored IDs and indexes depend on what its functions return.',
            HINT = 'Choose another name, or drop those functions first.';
    END IF;

    EXECUTE format('CREATE FUNCTION %1$I.%2$I() RETURNS %3$s IMMUTABLE PARALLEL SAFE RETURN %4$s;
                    COMMENT ON FUNCTION %1$I.%2$I() IS ''a named ID layout''',
                   schema, prefix || '_layout', pg_typeof(layout), literal);
    -- Each function that takes a layout gets a twin without that argument.
    FOR member IN
        SELECT oid, format('%s.%I', pronamespace::regnamespace, proname) AS original,
               format('%I.%I', schema, prefix || regexp_replace(proname, '^[a-z]+', '')) AS twin,
               regexp_replace(pg_get_function_arguments(oid),
                              '(, )?layout .+?id_layout DEFAULT ''\w+''::.+?id_layout', '') AS arguments,
               array_to_string(array(SELECT '$' || generate_series(1, pronargs - 1)) || literal, ', ')
                   AS passed,
               CASE provolatile WHEN 'i' THEN 'IMMUTABLE PARALLEL SAFE' ELSE 'VOLATILE' END AS kind,
               CASE prorettype WHEN 'record'::regtype THEN '* FROM' ELSE '' END AS columns
          FROM pg_proc
         WHERE (proname LIKE 'snowflake\_%' OR proname = 'sonyflake_machine')
           AND proargnames[pronargs] = 'layout'
           AND (tableoid, oid, 'e') IN (SELECT classid, objid, deptype FROM pg_depend
                                         WHERE refobjid = (SELECT oid FROM pg_extension
                                                            WHERE extname = 'idmint'))
    LOOP
        EXECUTE format('CREATE FUNCTION %s(%s) RETURNS %s %s BEGIN ATOMIC SELECT %s %s(%s); END',
                       member.twin, member.arguments, pg_get_function_result(member.oid),
                       member.kind, member.columns, member.original, member.passed);
        EXECUTE format('COMMENT ON FUNCTION %s(%s) IS %L', member.twin,
                       regexp_replace(member.arguments, ' DEFAULT .*', ''),
                       obj_description(member.oid, 'pg_proc'));
    END LOOP;
END
$$;
COMMENT ON FUNCTION idmint_define_layout(text, id_layout, name)
    IS 'creates name_nextval(), name_timestamp(id) and the rest, with the layout built in';
