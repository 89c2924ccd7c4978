-- idmint @version@, the SQL-only edition. It goes into the current schema, whole or not at all.
DO $install$
DECLARE
    schema constant text := pg_catalog.quote_ident(pg_catalog.current_schema());
    path constant text := pg_catalog.current_setting('search_path');
    checks constant text := pg_catalog.current_setting('check_function_bodies');
    script constant text := $script$
@script@
$script$;
BEGIN
    IF schema IS NULL OR pg_catalog.current_schema() OPERATOR(pg_catalog.~) E'["$\'\\\\]' THEN
        RAISE invalid_schema_name USING
            MESSAGE = 'there is no current schema, or its name has a quote, a dollar sign or a backslash in it',
            HINT = 'Put the schema for idmint first in search_path.';
    ELSIF pg_catalog.to_regprocedure(pg_catalog.concat(schema, '.idmint_set_node(integer)')) IS NOT NULL THEN
        RAISE NOTICE 'idmint is in schema % already', schema;
        RETURN;
    END IF;
    PERFORM pg_catalog.set_config('search_path', pg_catalog.concat(schema, ', pg_temp'), true),
            pg_catalog.set_config('check_function_bodies', 'off', true);
    EXECUTE pg_catalog.replace(script, '@extschema@', schema);
    PERFORM pg_catalog.set_config('search_path', path, true), pg_catalog.set_config('check_function_bodies', checks, true);
END
$install$;
