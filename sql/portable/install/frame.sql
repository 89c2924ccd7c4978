-- idmint @version@, the SQL-only edition. It installs itself in the current schema, or updates the
-- install that is there. It does that whole or not at all.
DO $install$
DECLARE
    schema constant pg_catalog.text := pg_catalog.quote_ident(pg_catalog.current_schema());
    path constant pg_catalog.text := pg_catalog.current_setting('search_path');
    checks constant pg_catalog.text := pg_catalog.current_setting('check_function_bodies');

    -- Each part is a rule, a version, and some SQL. The loop at the end of this file applies them.
    parts constant pg_catalog.text[] := ARRAY[
@parts@
    ];
    part pg_catalog.text[];
    statements pg_catalog.text;
    owner pg_catalog.name;
    installed pg_catalog.text;
    installed_number integer[];
    has_part boolean;
BEGIN
    -- From here on, a name without a schema is always the server's own.
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
    PERFORM set_config('check_function_bodies', 'off', true);

    IF schema IS NULL OR (parse_ident(schema))[1] ~ E'["$\'\\\\]|^(_idmint$|pg_)' THEN
        RAISE invalid_schema_name USING
            MESSAGE = 'there is no current schema, or idmint cannot be installed in it',
            DETAIL = 'Its name must have no quote, dollar sign or backslash in it, '
                'and must not be _idmint or start with pg_.',
            HINT = 'Put the schema for idmint first in search_path.';
    END IF;

    -- The version is read and not called, because the function may be another role's. 0.2.0 has
    -- none.
    SELECT
        pg_get_userbyid(pro.proowner),
        coalesce(substring(
            pg_get_function_sqlbody(to_regprocedure(schema || '.idmint_version()')), '[0-9.]+'
        ), '0.2.0')
    INTO owner, installed
    FROM pg_proc AS pro
    WHERE pro.oid = to_regprocedure(schema || '.idmint_set_node(integer)');

    installed_number := string_to_array(installed, '.')::integer[];
    IF installed_number > string_to_array('@version@', '.')::integer[] THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format(
                'schema %s has idmint %s, which is newer than this file', schema, installed
            ),
            HINT = format('This file is of @version@. Use one of %s or later.', installed);
    ELSIF owner <> current_user THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('idmint in schema %s belongs to role %I', schema, owner),
            HINT = format('Run SET ROLE %I first.', owner);
    END IF;

    FOREACH part SLICE 1 IN ARRAY parts LOOP
        has_part := (installed_number >= string_to_array(part[2], '.')::integer[]) IS TRUE;
        statements := CASE part[1]
            WHEN 'always' THEN part[3]
            WHEN 'create' THEN CASE WHEN NOT has_part THEN part[3] END
            WHEN 'update' THEN CASE WHEN NOT has_part AND installed IS NOT NULL THEN part[3] END
            WHEN 'replace' THEN CASE
                WHEN NOT has_part THEN part[3]
                ELSE regexp_replace(part[3], '^CREATE', 'CREATE OR REPLACE', 'gn')
            END
        END;
        IF statements IS NOT NULL THEN
            EXECUTE replace(statements, '@extschema@', schema);
        END IF;
    END LOOP;

    PERFORM set_config('check_function_bodies', checks, true);
    PERFORM set_config('search_path', path, true);
END
$install$;
