-- The schema for all that is internal. Bodies in quotes name it, and some run with the installer's
-- rights. So nobody else may own it, or anything in it.

-- @always

DO $$
DECLARE
    home constant regnamespace := '@extschema@';
    internal constant regnamespace := to_regnamespace('_idmint');
    installer constant regrole := quote_ident(current_user);
    other_home regnamespace;
BEGIN
    -- The owner of a schema can drop a type in it, and put its own in that place.
    IF EXISTS (
        SELECT
        FROM pg_type AS typ
        WHERE typ.typnamespace = home
            AND typ.typname IN ('id_layout', 'snowflake', 'sonyflake', 'objectid', 'ulid', 'typeid')
            AND typ.typowner <> installer
    ) THEN
        RAISE duplicate_object USING
            MESSAGE = format('another role owns a type in schema %s that has idmint''s name', home),
            HINT = 'Drop or rename it, or choose another schema.';
    END IF;

    IF internal IS NULL THEN
        CREATE SCHEMA _idmint;
        RETURN;
    END IF;

    IF installer <> ANY (
        SELECT nsp.nspowner FROM pg_namespace AS nsp WHERE nsp.oid = internal
        UNION ALL
        SELECT pro.proowner FROM pg_proc AS pro WHERE pro.pronamespace = internal
        UNION ALL
        SELECT typ.typowner FROM pg_type AS typ WHERE typ.typnamespace = internal
        UNION ALL
        SELECT rel.relowner FROM pg_class AS rel WHERE rel.relnamespace = internal
    ) THEN
        RAISE duplicate_schema USING
            MESSAGE = 'schema "_idmint", or something in it, belongs to another role',
            DETAIL = 'idmint keeps its internal objects in a schema of that name.',
            HINT = 'If idmint is installed in this database, update it as the role that did so. '
                'Otherwise rename that schema.';
    END IF;

    IF to_regprocedure('_idmint.home()') IS NOT NULL THEN
        other_home := nullif(_idmint.home(), home);
        IF other_home IS NOT NULL OR to_regclass('_idmint.counter_1') IS NULL THEN
            RAISE duplicate_schema USING
                MESSAGE = format('this database has idmint already, in schema %s', _idmint.home()),
                HINT = 'To update the SQL-only edition, put its schema first in search_path.';
        END IF;
    ELSIF to_regclass('_idmint.counter_1') IS NOT NULL THEN
        -- An install's own schema has been dropped, as a framework does to reset a database. What
        -- is left here can go, unless it holds rows or something else is built on it.
        IF EXISTS (
            SELECT
            FROM pg_class AS rel
            WHERE rel.relnamespace = internal
                AND rel.relkind !~ '[Scv]'
                AND rel.relname <> 'running'
            UNION ALL
            SELECT
            FROM pg_depend AS dep
            WHERE dep.deptype = 'n'
                AND (pg_identify_object(dep.refclassid, dep.refobjid, 0)).type <> 'view'
                AND (pg_identify_object(dep.refclassid, dep.refobjid, 0)).schema = '_idmint'
                AND (pg_identify_object(dep.classid, dep.objid, 0)).schema
                IS DISTINCT FROM '_idmint'
        ) THEN
            RAISE duplicate_schema USING
                MESSAGE = 'schema "_idmint" is left from an earlier install, and is in use',
                HINT = 'DROP SCHEMA _idmint lists what uses it. Move that away, and drop it.';
        END IF;
        DROP SCHEMA _idmint CASCADE;
        CREATE SCHEMA _idmint;
    END IF;
END
$$;
