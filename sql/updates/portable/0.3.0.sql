-- Up to 0.3.0, internal objects are in the edition's own schema.

-- Those releases list their objects in the body of idmint_dump_filter. It is read and not called,
-- because the schema's owner could have replaced what it calls.
DO $$
DECLARE
    listed text;
BEGIN
    SELECT replace(substring(pro.prosrc, $list$'([{].*[}])'::text[[]$list$), E'\\\\', E'\\')
    INTO listed
    FROM pg_proc AS pro
    WHERE pro.oid = to_regprocedure('@extschema@.idmint_dump_filter()')
        AND pg_get_userbyid(pro.proowner) = current_user;
    IF listed IS NULL THEN
        RAISE duplicate_object USING
            MESSAGE = 'function idmint_dump_filter() is missing, or is not idmint''s',
            HINT = 'Restore it from a dump of this database, and run this file again.';
    END IF;
    EXECUTE format(
        'CREATE FUNCTION _idmint.recorded_objects() RETURNS text[] STABLE RETURN %L::text[]', listed
    );
END
$$;

-- What holds state, and what a domain, an operator or an aggregate is built on, must stay the same
-- object. So it moves, and loses its prefix.
DO $$
DECLARE
    moved record;
BEGIN
    FOR moved IN
        SELECT
            CASE rel.relkind WHEN 'S' THEN 'SEQUENCE' ELSE 'TABLE' END AS kind,
            rel.tableoid AS class,
            rel.oid AS object,
            replace(substr(rel.relname, length('idmint_') + 1), 'node', 'dumped_node') AS name
        FROM pg_class AS rel
        WHERE rel.relnamespace = '@extschema@'::regnamespace
            AND rel.relname ~ '^idmint_(counter_10*|mark_10*|node)$'
        UNION ALL
        SELECT 'FUNCTION', pro.tableoid, pro.oid, regexp_replace(pro.proname, '^_?idmint_', '')
        FROM pg_proc AS pro
        WHERE pro.pronamespace = '@extschema@'::regnamespace
            AND (
                pro.proname ~ '^_?idmint_(syntax|valid_typeid|restore_node)$'
                OR pro.proname
                ~ '^(id_layout|objectid|ulid|typeid)_(eq|ne|lt|le|gt|ge|smaller|larger)$'
            )
        -- A generator locks a counter before its mark, and so does this.
        ORDER BY name
    LOOP
        CONTINUE WHEN (pg_identify_object(moved.class, moved.object, 0)).identity
            <> ALL (_idmint.recorded_objects());
        EXECUTE format(
            'ALTER %s %s SET SCHEMA _idmint',
            moved.kind, (pg_identify_object(moved.class, moved.object, 0)).identity
        );
        CONTINUE WHEN moved.name ~ '^(id_layout|objectid|ulid|typeid)_';
        EXECUTE format(
            'ALTER %s %s RENAME TO %I',
            moved.kind, (pg_identify_object(moved.class, moved.object, 0)).identity, moved.name
        );
    END LOOP;
END
$$;
