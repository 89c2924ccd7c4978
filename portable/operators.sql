-- The operators and aggregates that a dump of the extension names. The planner replaces each operator with text's own.
DO $$
DECLARE
    -- The kinds of ID that are text here. The tools know nothing of TypeIDs.
    types constant text[] := 'typeid'::text || array(
        SELECT typname::text FROM _idmint_kinds() AS kind JOIN pg_catalog.pg_type ON oid = kind.type::oid
         WHERE typbasetype = 'text'::regtype::oid);
    type text;
    name text;
    operator text;
BEGIN
    FOR type, name, operator IN
        SELECT * FROM pg_catalog.unnest(types || 'id_layout'::text) AS named (type),
                      (VALUES ('eq', '='), ('ne', '<>'), ('lt', '<'), ('le', '<='), ('gt', '>'), ('ge', '>=')) AS operators (name, operator)
         WHERE named.type <> 'id_layout'::text OR operators.name IN ('eq'::text, 'ne'::text)
    LOOP
        EXECUTE pg_catalog.format(
            'CREATE FUNCTION %1$s_%2$s(%1$s, %1$s) RETURNS boolean IMMUTABLE PARALLEL SAFE RETURN %4$s($1)::text %3$s %4$s($2)::text;
             CREATE OPERATOR %3$s (LEFTARG = %1$s, RIGHTARG = %1$s, FUNCTION = %1$s_%2$s)',
            type, name, operator, CASE type WHEN 'id_layout' THEN 'make_id_layout' END);
    END LOOP;
    FOR type, name, operator IN
        SELECT * FROM pg_catalog.unnest(types), (VALUES ('min', 'smaller'), ('max', 'larger')) AS aggregates
    LOOP
        EXECUTE pg_catalog.format(
            'CREATE FUNCTION %1$s_%3$s(%1$s, %1$s) RETURNS %1$s IMMUTABLE STRICT PARALLEL SAFE RETURN pg_catalog.text_%3$s($1, $2);
             CREATE AGGREGATE %2$s(%1$s) (SFUNC = %1$s_%3$s, COMBINEFUNC = %1$s_%3$s, STYPE = %1$s, PARALLEL = SAFE)',
            type, name, operator);
    END LOOP;
END
$$;
