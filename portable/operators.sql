-- The operators and aggregates that a dump of the extension names. The planner replaces each operator with text's own.
DO $$
DECLARE
    type text;
    name text;
    operator text;
BEGIN
    FOR type, name, operator IN
        SELECT * FROM pg_catalog.unnest('{objectid, ulid, typeid, id_layout}'::text[]) AS types (type),
                      (VALUES ('eq', '='), ('ne', '<>'), ('lt', '<'), ('le', '<='), ('gt', '>'), ('ge', '>=')) AS operators (name, operator)
         WHERE types.type <> 'id_layout'::text OR operators.name IN ('eq'::text, 'ne'::text)
    LOOP
        EXECUTE pg_catalog.format(
            'CREATE FUNCTION %1$s_%2$s(%1$s, %1$s) RETURNS boolean IMMUTABLE PARALLEL SAFE RETURN %4$s($1)::text %3$s %4$s($2)::text;
             CREATE OPERATOR %3$s (LEFTARG = %1$s, RIGHTARG = %1$s, FUNCTION = %1$s_%2$s)',
            type, name, operator, CASE type WHEN 'id_layout' THEN 'make_id_layout' END);
    END LOOP;
    FOR type, name, operator IN
        SELECT * FROM pg_catalog.unnest('{objectid, ulid, typeid}'::text[]), (VALUES ('min', 'smaller'), ('max', 'larger')) AS aggregates
    LOOP
        EXECUTE pg_catalog.format(
            'CREATE FUNCTION %1$s_%3$s(%1$s, %1$s) RETURNS %1$s IMMUTABLE STRICT PARALLEL SAFE RETURN pg_catalog.text_%3$s($1, $2);
             CREATE AGGREGATE %2$s(%1$s) (SFUNC = %1$s_%3$s, COMBINEFUNC = %1$s_%3$s, STYPE = %1$s, PARALLEL = SAFE)',
            type, name, operator);
    END LOOP;
END
$$;
