-- idmint @version@, the SQL-only edition. It installs itself in the current schema, or updates the install that is there.
-- It does that whole or not at all.
DO $install$
DECLARE
    schema constant pg_catalog.text := pg_catalog.quote_ident(pg_catalog.current_schema());
    path constant pg_catalog.text := pg_catalog.current_setting('search_path');
    checks constant pg_catalog.text := pg_catalog.current_setting('check_function_bodies');
    script pg_catalog.text := $script$
@script@
$script$;
    -- For each earlier version, what cannot be replaced on the way to the next.
    updates constant pg_catalog.text[] := ARRAY[
@updates@
    ];
    step pg_catalog.text[];
    owner pg_catalog.name;
    installed pg_catalog.text;
    ours pg_catalog.oid[];
BEGIN
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true), set_config('check_function_bodies', 'off', true);
    IF schema IS NULL OR (parse_ident(schema))[1] ~ E'["$\'\\\\]' THEN
        RAISE invalid_schema_name USING
            MESSAGE = 'there is no current schema, or its name has a quote, a dollar sign or a backslash in it',
            HINT = 'Put the schema for idmint first in search_path.';
    END IF;

    -- The version is read instead of called, because the function may be another role's. 0.2.0 has none.
    SELECT pg_get_userbyid(proowner),
           coalesce(substring(pg_get_function_sqlbody(to_regprocedure(schema || '.idmint_version()')) FROM '[0-9.]+'), '0.2.0')
      INTO owner, installed FROM pg_proc WHERE oid = to_regprocedure(schema || '.idmint_set_node(integer)');
    IF string_to_array(installed, '.')::integer[] > string_to_array('@version@', '.')::integer[] THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('schema %s has idmint %s, which is newer than this file', schema, installed),
            HINT = format('This file is of @version@. Use one of %s or later.', installed);
    ELSIF owner <> current_user THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('idmint in schema %s belongs to role %I', schema, owner), HINT = format('Run SET ROLE %I first.', owner);
    ELSIF installed IS NOT NULL THEN
        EXECUTE format('SELECT array_agg(substring(line FROM ''^; [0-9]+ ([0-9]+) $'')::oid) FROM %s.idmint_dump_filter() AS line', schema)
           INTO ours;
        -- An update replaces the functions and comments, adds the missing types, and leaves out every other statement.
        SELECT string_agg(regexp_replace(statement, '^CREATE(?! TYPE)', 'CREATE OR REPLACE'), E'\n' ORDER BY n) INTO script
          FROM regexp_split_to_table(script, E'\n(?=(CREATE|COMMENT|ALTER|GRANT|REVOKE|DO) )') WITH ORDINALITY AS s (statement, n)
         WHERE statement ~ '^(CREATE (FUNCTION|PROCEDURE|VIEW)|COMMENT) '
            OR statement ~ '^CREATE TYPE ' AND to_regtype(schema || '.' || substring(statement FROM '^CREATE TYPE ([a-z_]+)')) IS NULL;
    END IF;

    PERFORM set_config('search_path', schema || ', pg_temp', true);
    FOREACH step SLICE 1 IN ARRAY updates LOOP
        IF pg_catalog.string_to_array(installed, '.'::text)::integer[]
           OPERATOR(pg_catalog.<=) pg_catalog.string_to_array(step[1], '.'::text)::integer[] THEN
            EXECUTE pg_catalog.replace(step[2], '@extschema@'::text, schema);
        END IF;
    END LOOP;
    EXECUTE pg_catalog.replace(script, '@extschema@'::text, schema);
    PERFORM _idmint_keep_in_dumps();
    PERFORM _idmint_record_objects(ours);
    PERFORM _idmint_mend_rights(ours), _idmint_mend_counters();
    PERFORM pg_catalog.set_config('search_path', path, true), pg_catalog.set_config('check_function_bodies', checks, true);
END
$install$;
