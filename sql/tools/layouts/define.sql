-- Naming a layout once.

-- The text of a layout, without the options that it shares with twitter. In the SQL-only edition a
-- layout is text, and each INSERT that is planned reads that of its default byte by byte.
-- An epoch early in 1970 is read only from the full text.
CREATE FUNCTION _idmint.abridged(spelled text) RETURNS text
IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN spelled ~ '"epoch_ms":[0-9]{9,10},' THEN spelled
    ELSE regexp_replace(
        spelled,
        ',"(tick_ms":1|time_bits":41|node_bits":10|worker_bits":5|sequence_bits":12'
        '|sequence_first":false|era":false)(?=[,}])',
        '',
        'g'
    )
END;

-- The functions that get a twin in each named layout, with how the twin's name ends.
CREATE FUNCTION _idmint.layout_functions() RETURNS TABLE (routine regprocedure, suffix text)
STABLE
BEGIN ATOMIC
    SELECT pro.oid::regprocedure, regexp_replace(pro.proname COLLATE "default", '^[a-z]+', '')
    FROM pg_proc AS pro
    WHERE (pro.pronamespace, pro.proowner) = (_idmint.home(), _idmint.installer())
        AND (starts_with(pro.proname, 'snowflake_') OR pro.proname = 'sonyflake_machine')
        AND 'layout' = ANY (pro.proargnames);
END;

-- A function's arguments without its layout: as CREATE FUNCTION declares them, their types alone,
-- and as a call passes them on with a literal for the layout.
CREATE FUNCTION _idmint.twin_arguments(
    routine regprocedure, literal text, OUT declared text, OUT types text, OUT passed text
)
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH arguments AS (
        SELECT
            arg.place,
            arg.name = 'layout' AS is_layout,
            arg.place <= pro.pronargs AS is_input,
            quote_ident(arg.name) AS name,
            arg.type::regtype::text AS type,
            pg_get_function_arg_default(pro.oid, arg.place::integer) AS fallback
        FROM pg_proc AS pro
        CROSS JOIN unnest(pro.proargnames, coalesce(pro.proallargtypes, pro.proargtypes::oid[]))
            WITH ORDINALITY AS arg (name, type, place)
        WHERE pro.oid = routine
    )

    SELECT
        string_agg(concat_ws(
            ' ', CASE WHEN NOT arg.is_input THEN 'OUT' END, arg.name, arg.type,
            'DEFAULT ' || arg.fallback
        ), ', ' ORDER BY arg.place) FILTER (WHERE NOT arg.is_layout),
        string_agg(arg.type, ', ' ORDER BY arg.place)
            FILTER (WHERE arg.is_input AND NOT arg.is_layout),
        string_agg(CASE WHEN arg.is_layout THEN literal ELSE arg.name END, ', ' ORDER BY arg.place)
            FILTER (WHERE arg.is_input)
    FROM arguments AS arg;
END;

-- Creates the twin of a function, which has the layout built in, unless that exists.
CREATE FUNCTION _idmint.create_twin(
    routine regprocedure, schema name, name text, layout @extschema@.id_layout
) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    original constant pg_proc := (SELECT pro FROM pg_proc AS pro WHERE pro.oid = routine);
    is_generator constant boolean := original.provolatile = 'v';
    twin constant text := format('%I.%I', schema, name);
    literal constant text := format('%L::%s', _idmint.spelled(layout), _idmint.layout_type());
    arguments constant record := _idmint.twin_arguments(
        routine, CASE WHEN is_generator THEN _idmint.abridged(literal) ELSE literal END
    );
    signature constant text := format('%s(%s)', twin, arguments.types);
BEGIN
    IF to_regprocedure(signature) IS NOT NULL THEN
        RETURN;
    END IF;
    EXECUTE format(
        'CREATE FUNCTION %s(%s) RETURNS %s %s BEGIN ATOMIC SELECT %s %s.%I(%s); END',
        twin, arguments.declared, pg_get_function_result(routine),
        CASE WHEN is_generator THEN 'VOLATILE' ELSE 'IMMUTABLE PARALLEL SAFE' END,
        CASE WHEN original.prorettype = 'record'::regtype THEN '* FROM' END,
        original.pronamespace::regnamespace, original.proname, arguments.passed
    );
    EXECUTE format('COMMENT ON FUNCTION %s IS %L', signature, obj_description(routine, 'pg_proc'));
    EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO PUBLIC', signature);
END
$$;

-- Creates the function that returns the layout, unless it exists. Another layout under the name is
-- refused.
CREATE FUNCTION _idmint.claim_layout_name(schema name, prefix text, layout @extschema@.id_layout)
RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    signature constant text := format('%I.%I()', schema, prefix || '_layout');
    spelled constant text := quote_literal(_idmint.spelled(layout));
BEGIN
    -- The body is read instead of called, because it may be another role's.
    IF strpos(pg_get_function_sqlbody(to_regprocedure(signature)), spelled) > 0 THEN
        RETURN;
    ELSIF EXISTS (
        SELECT
        FROM pg_proc AS pro
        CROSS JOIN unnest(ARRAY['_layout', '_nextval', '_generate']) AS taken (suffix)
        WHERE pro.proname = (prefix || taken.suffix) COLLATE "C"
            AND pro.pronamespace IN (quote_ident(schema)::regnamespace, _idmint.home())
    ) THEN
        RAISE duplicate_function USING
            MESSAGE = format('the name "%s" is in use', prefix),
            DETAIL = 'Stored IDs and indexes depend on what its functions return.',
            HINT = 'Choose another name, or drop those functions first.';
    END IF;

    EXECUTE format(
        'CREATE FUNCTION %1$s RETURNS %2$s IMMUTABLE PARALLEL SAFE RETURN %3$s::%2$s',
        signature, _idmint.layout_type(), spelled
    );
    EXECUTE format('COMMENT ON FUNCTION %s IS %L', signature, 'a named ID layout');
    EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO PUBLIC', signature);
END
$$;

-- The stored name of a schema that may be written as in SQL. The name as it is stored wins.
CREATE FUNCTION _idmint.schema_name(written name) RETURNS name
STABLE
RETURN coalesce(
    (SELECT nsp.nspname FROM pg_namespace AS nsp WHERE nsp.nspname = written),
    (SELECT nsp.nspname FROM pg_namespace AS nsp WHERE nsp.oid = to_regnamespace(written)),
    written
);

-- A name with dots or quotes is read as SQL reads it. Any other keeps its letter case. A schema
-- argument that is the caller's current schema may have been left out.
CREATE FUNCTION _idmint.read_layout_name(
    written text, given name, current name, OUT schema name, OUT prefix text
)
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    longest_prefix constant integer := 63 - length('_datacenter');
    trimmed constant text := CASE
        WHEN octet_length(written) <= 1024 THEN btrim(written, E' \t\r\n')
    END;
    parts constant text[] := CASE
        WHEN trimmed ~ '[."]' THEN parse_ident(trimmed)
        ELSE ARRAY[trimmed]
    END;
BEGIN
    prefix := parts[cardinality(parts)];
    schema := coalesce(parts[cardinality(parts) - 1]::name, _idmint.schema_name(given));
    IF num_nulls(prefix, schema) > 0
        OR cardinality(parts) > 2
        OR octet_length(prefix) NOT BETWEEN 1 AND longest_prefix
    THEN
        RAISE invalid_parameter_value USING
            MESSAGE = 'invalid name or schema',
            DETAIL = format(
                'None may be NULL, and the name must be 1 to %s bytes long.', longest_prefix
            ),
            HINT = 'The name starts the names of functions, such as acme_nextval.';
    ELSIF given IS DISTINCT FROM current AND schema <> _idmint.schema_name(given) THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('the name is in schema %I, and the argument says %I', schema, given),
            HINT = 'Give the schema once.';
    END IF;
END
$$;

CREATE FUNCTION _idmint.define_layout(schema name, prefix text, layout @extschema@.id_layout)
RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF _idmint.spelled(layout) IS NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = 'layout must not be NULL';
    END IF;
    PERFORM _idmint.claim_layout_name(schema, prefix, layout);
    PERFORM _idmint.create_twin(original.routine, schema, prefix || original.suffix, layout)
    FROM _idmint.layout_functions() AS original;
END
$$;

-- A plan for one value would copy a long name before it is refused.
CREATE FUNCTION @extschema@.idmint_define_layout(
    name text, layout @extschema@.id_layout, schema name DEFAULT current_schema()
) RETURNS void
SET plan_cache_mode = force_generic_plan
BEGIN ATOMIC
    SELECT _idmint.define_layout(named.schema, named.prefix, layout)
    FROM _idmint.read_layout_name(name, schema, current_schema()) AS named;
END;
COMMENT ON FUNCTION @extschema@.idmint_define_layout(text, @extschema@.id_layout, name)
IS 'creates name_nextval(), name_timestamp(id) and the rest, with the layout built in';
