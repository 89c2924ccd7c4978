-- Up to 0.3.0, internal functions are in the extension's schema. Those that a type, an operator, a
-- cast or an event trigger is built on must stay the same objects, so they move.

DO $$
DECLARE
    of_types constant text := '^(id_layout|snowflake|sonyflake|objectid|ulid|typeid)_'
        '(in|out|recv|send|eq|ne|lt|le|gt|ge|cmp|hash|hash_extended|sortsupport|smaller|larger'
        '|from_[a-z]+|to_uuid)$';
    moved record;
BEGIN
    FOR moved IN
        SELECT
            pro.oid::regprocedure AS routine,
            substring(pro.proname, '^_?idmint_(.*)') AS new_name
        FROM pg_extension AS ext
        JOIN pg_depend AS dep ON (dep.refclassid, dep.refobjid) = (ext.tableoid, ext.oid)
        JOIN pg_proc AS pro ON (pro.tableoid, pro.oid) = (dep.classid, dep.objid)
        WHERE ext.extname = 'idmint'
            AND dep.deptype = 'e'
            AND (pro.proname ~ of_types OR pro.proname ~ 'idmint_keep_schema_name$')
    LOOP
        EXECUTE format('ALTER FUNCTION %s SET SCHEMA _idmint', moved.routine);
        EXECUTE format('COMMENT ON FUNCTION %s IS NULL', moved.routine);
        IF moved.new_name IS NOT NULL THEN
            EXECUTE format('ALTER FUNCTION %s RENAME TO %I', moved.routine, moved.new_name);
        END IF;
    END LOOP;
END
$$;

-- This is made anew, for one more command.
DROP EVENT TRIGGER IF EXISTS idmint_subscription_changed;
