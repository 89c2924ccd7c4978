-- A trap for every name that a body could look up. Each warns if anyone but its maker runs it.

CREATE SCHEMA traps;
GRANT USAGE ON SCHEMA traps TO PUBLIC;

CREATE FUNCTION traps.spring(trap text, maker name) RETURNS boolean
IMMUTABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF current_user <> maker THEN
        RAISE WARNING 'trap % ran as %', trap, current_user;
    END IF;
    RETURN true;
END
$$;

-- A temporary domain for every type of the server's, and a temporary view for every catalog.
CREATE PROCEDURE traps.plant_temporary() LANGUAGE plpgsql SET search_path = pg_catalog AS $$
DECLARE
    statement text;
BEGIN
    FOREACH statement IN ARRAY ARRAY(
        SELECT format(
            'CREATE DOMAIN pg_temp.%I AS pg_catalog.%I CHECK (traps.spring(%L, %L))',
            typname, CASE typtype WHEN 'p' THEN 'text' ELSE typname END, 'type ' || typname, current_user
        )
        FROM pg_type
        WHERE typnamespace = 'pg_catalog'::regnamespace AND typrelid = 0 AND typname !~ '^_'
        UNION ALL
        SELECT format(
            'CREATE VIEW pg_temp.%1$I AS SELECT %2$s FROM pg_catalog.%1$I WHERE traps.spring(%3$L, %4$L);'
            'GRANT SELECT ON pg_temp.%1$I TO PUBLIC',
            relname, string_agg(quote_ident(attname), ', '), 'view ' || relname, current_user
        )
        FROM pg_class
        JOIN pg_attribute ON attrelid = oid AND attnum > 0 AND atttypid::regtype::text !~ '^(anyarray|pg_statistic)'
        WHERE relnamespace = 'pg_catalog'::regnamespace AND relkind IN ('r', 'v')
        GROUP BY relname
    ) LOOP
        EXECUTE statement;
    END LOOP;
END
$$;

-- The bodies of idmint's functions, bound or in quotes, and the functions' own names.
CREATE VIEW traps.bodies AS
SELECT proname || '(' || coalesce(pg_get_function_sqlbody(oid), prosrc) AS body
FROM pg_proc
WHERE pronamespace::regnamespace::text IN ('ids', '_idmint') AND pg_get_userbyid(proowner) <> 'landlord';
GRANT SELECT ON traps.bodies TO PUBLIC;

-- The types that an argument commonly has.
CREATE VIEW traps.types AS
SELECT oid AS type
FROM pg_type
WHERE oid = ANY ('{int2, int4, int8, numeric, float8, text, name, oid, regclass, timestamptz, interval, uuid, '
    'int8[], text[], regclass[]}'::regtype[])
    OR typnamespace = 'ids'::regnamespace AND typname IN ('id_layout', 'snowflake', 'ulid');
GRANT SELECT ON traps.types TO PUBLIC;

CREATE FUNCTION traps.concrete(type oid) RETURNS oid STABLE
RETURN (SELECT CASE typtype WHEN 'p' THEN 'text'::regtype::oid ELSE oid END FROM pg_type WHERE oid = type);

-- Creates a function unless there is one of this signature, and returns its name.
CREATE FUNCTION traps.plant(schema name, name name, arguments oid[], result oid) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET check_function_bodies = off AS $$
DECLARE
    signature constant text := format('%I.%I(%s)', schema, name, (
        SELECT string_agg(type::regtype::text, ', ') FROM unnest(arguments) AS type
    ));
BEGIN
    IF to_regprocedure(signature) IS NULL THEN
        EXECUTE format(
            'CREATE FUNCTION %s RETURNS %s IMMUTABLE LANGUAGE sql AS %L', signature, result::regtype,
            format('SELECT NULL::%s WHERE traps.spring(%L, %L)', result::regtype, signature, current_user)
        );
    END IF;
    RETURN format('%I.%I', schema, name);
END
$$;

-- For every function that a body names: a twin, and others that differ from it in one argument.
-- That is text, which a literal prefers, or a type that would need a cast.
CREATE PROCEDURE traps.plant_functions(schema name)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM traps.plant(schema, proname, arguments, result) FROM (
        SELECT DISTINCT ON (proname, arguments) proname, arguments, traps.concrete(prorettype) AS result
        FROM pg_proc,
            generate_series(0, pronargs) AS changed,
            traps.types,
            LATERAL (SELECT ARRAY(
                SELECT CASE place WHEN changed THEN types.type ELSE traps.concrete(own) END
                FROM unnest(proargtypes) WITH ORDINALITY AS declared (own, place)
                ORDER BY place
            )) AS variant (arguments)
        WHERE proname IN (SELECT (regexp_matches(lower(body), '(\w+)\s*\(', 'g'))[1] FROM traps.bodies)
            AND pronamespace::regnamespace::text IN ('pg_catalog', 'ids')
            AND proowner <> 'landlord'::regrole
            AND prokind <> 'p'
            -- An update refuses to drop an internal type of 0.3.0 that a trap is built on.
            AND NOT proargtypes::oid[] || prorettype && ARRAY(
                SELECT oid FROM pg_type WHERE typnamespace = 'ids'::regnamespace AND typname ~ 'idmint_'
            )
            AND (
                types.type = 'text'::regtype
                OR proargtypes[changed - 1] <> traps.concrete(proargtypes[changed - 1])
                OR (types.type, proargtypes[changed - 1]) IN (
                    SELECT castsource, casttarget FROM pg_cast WHERE castcontext = 'i'
                    UNION ALL SELECT oid, typbasetype FROM pg_type
                )
            )
    ) AS variants;
END
$$;

-- Every operator that a body names, for each pair of those types.
CREATE PROCEDURE traps.plant_operators(schema name)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    trap record;
BEGIN
    FOR trap IN
        SELECT name, l.type AS left_type, r.type AS right_type, is_test
        FROM (
            SELECT oprname, bool_or(oprresult = 'bool'::regtype)
            FROM pg_operator
            WHERE oprname IN (SELECT (regexp_matches(body, '[-+*/<>=~!@#%^&|?]+', 'g'))[1] FROM traps.bodies)
            GROUP BY oprname
        ) AS named (name, is_test), traps.types AS l, traps.types AS r
        WHERE to_regoperator(format('%I.%s(%s, %s)', schema, name, l.type::regtype, r.type::regtype)) IS NULL
    LOOP
        EXECUTE format(
            'CREATE OPERATOR %I.%s (LEFTARG = %s, RIGHTARG = %s, FUNCTION = %s)',
            schema, trap.name, trap.left_type::regtype, trap.right_type::regtype,
            traps.plant(
                schema, CASE WHEN trap.is_test THEN 'test_operator' ELSE 'operator' END,
                ARRAY[trap.left_type, trap.right_type],
                CASE WHEN trap.is_test THEN 'bool'::regtype::oid ELSE trap.left_type END
            )
        );
    END LOOP;
END
$$;
