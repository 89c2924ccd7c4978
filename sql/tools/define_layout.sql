-- Naming a layout once.

-- In the SQL-only edition a layout is text, and each INSERT that is planned reads that of its default byte by byte.
CREATE FUNCTION _idmint_abridged(spelled text) RETURNS text IMMUTABLE PARALLEL SAFE
    RETURN regexp_replace(spelled,
        ',"(tick_ms":1|time_bits":41|node_bits":10|worker_bits":5|sequence_bits":12|sequence_first":false|era":false)(?=[,}])'::text,
        ''::text, 'g'::text);
COMMENT ON FUNCTION _idmint_abridged(text) IS 'internal: the text of a layout, without the options that it shares with twitter';

CREATE FUNCTION idmint_define_layout(
    name text, layout id_layout, schema name DEFAULT current_schema()
) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    prefix constant text := CASE WHEN octet_length(name) <= 1024 THEN btrim(name, E' \t\r\n') END;
    spelled constant text := quote_literal(@extschema@.make_id_layout(layout)::text);
    literal constant text := format('%s::%s', spelled, pg_typeof(layout));
    existing regprocedure;
    epoch timestamptz;
    member record;
BEGIN
    IF num_nulls(prefix, layout, schema) > 0 OR octet_length(prefix) NOT BETWEEN 1 AND 52 THEN
        RAISE invalid_parameter_value USING
            MESSAGE = 'invalid name, layout or schema',
            DETAIL = 'None may be NULL, and the name must be 1 to 52 bytes long.',
            HINT = 'The name starts the names of functions, such as acme_nextval.';
    END IF;

    -- The body is read instead of called, because it may be another role's.
    existing := to_regprocedure(format('%I.%I()', schema, prefix || '_layout'));
    IF (strpos(pg_get_function_sqlbody(existing), spelled) > 0) IS NOT TRUE THEN
        IF EXISTS (SELECT FROM pg_proc
                    WHERE proname::text COLLATE "C" IN (prefix || '_layout', prefix || '_nextval', prefix || '_generate')
                      AND pronamespace IN (quote_ident(schema)::regnamespace, '@extschema@'::regnamespace))
        THEN
            RAISE duplicate_function USING
                MESSAGE = format('the name "%s" is in use', prefix),
                DETAIL = 'Stored IDs and indexes depend on what its functions return.',
                HINT = 'Choose another name, or drop those functions first.';
        END IF;
        EXECUTE format('CREATE FUNCTION %1$I.%2$I() RETURNS %3$s IMMUTABLE PARALLEL SAFE RETURN %4$s;
                        COMMENT ON FUNCTION %1$I.%2$I() IS ''a named ID layout''; GRANT EXECUTE ON FUNCTION %1$I.%2$I() TO PUBLIC',
                       schema, prefix || '_layout', pg_typeof(layout), literal);
    END IF;

    epoch := @extschema@.snowflake_timestamp(0::bigint, layout);
    IF epoch > 'epoch' AND epoch < '1970-04-01Z' THEN
        RAISE WARNING 'the epoch of layout "%" is %', prefix, epoch
            USING HINT = 'epoch_ms counts milliseconds. If you gave seconds, drop these functions and multiply by 1000.';
    END IF;

    -- Each function that takes a layout gets a twin without that argument, unless it has one.
    FOR member IN
        SELECT oid, format('%s.%I', pronamespace::regnamespace, proname) AS original, twin, arguments.*,
               CASE provolatile WHEN 'i' THEN 'IMMUTABLE PARALLEL SAFE' ELSE 'VOLATILE' END AS kind,
               CASE prorettype WHEN 'record'::regtype THEN '* FROM' ELSE '' END AS columns
          FROM pg_proc, format('%I.%I', schema, prefix || regexp_replace(proname COLLATE "default", '^[a-z]+', '')) AS twin,
               LATERAL (
                   SELECT string_agg(concat_ws(' ', CASE WHEN n > pronargs THEN 'OUT' END, quote_ident(label), type::regtype,
                                               'DEFAULT ' || pg_get_function_arg_default(oid, n::integer)), ', ' ORDER BY n)
                              FILTER (WHERE label <> 'layout') AS declared,
                          string_agg(type::regtype::text, ', ' ORDER BY n) FILTER (WHERE label <> 'layout' AND n <= pronargs) AS types,
                          string_agg(CASE WHEN label <> 'layout' THEN quote_ident(label)
                                          WHEN provolatile = 'v' THEN @extschema@._idmint_abridged(literal)
                                          ELSE literal END, ', ' ORDER BY n)
                              FILTER (WHERE n <= pronargs) AS passed
                     FROM unnest(proargnames, coalesce(proallargtypes, proargtypes::oid[])) WITH ORDINALITY AS a (label, type, n)
               ) AS arguments
         WHERE (starts_with(proname, 'snowflake_') OR proname = 'sonyflake_machine') AND 'layout' = ANY (proargnames)
           AND (pronamespace, proowner) = (SELECT typnamespace, typowner FROM pg_type WHERE oid = pg_typeof(layout))
           AND to_regprocedure(format('%s(%s)', twin, arguments.types)) IS NULL
    LOOP
        EXECUTE format('CREATE FUNCTION %s(%s) RETURNS %s %s BEGIN ATOMIC SELECT %s %s(%s); END',
                       member.twin, member.declared, pg_get_function_result(member.oid),
                       member.kind, member.columns, member.original, member.passed);
        EXECUTE format('COMMENT ON FUNCTION %1$s(%2$s) IS %3$L; GRANT EXECUTE ON FUNCTION %1$s(%2$s) TO PUBLIC',
                       member.twin, member.types, obj_description(member.oid, 'pg_proc'));
    END LOOP;
END
$$;
COMMENT ON FUNCTION idmint_define_layout(text, id_layout, name)
    IS 'creates name_nextval(), name_timestamp(id) and the rest, with the layout built in';
