-- What the extension demands of its surroundings, and the schema for all that is internal.

-- @always

-- This script runs as a superuser, in a schema where others may have put objects. With this search
-- path, a name without a schema is always the server's own.
SET LOCAL search_path = pg_catalog, pg_temp;

-- Older minor releases drop a setting when a library is first loaded in a parallel query, and a
-- lost idmint.node_id could repeat IDs.
DO $$
DECLARE
    too_old constant int4multirange :=
        '{[140000,140014), [150000,150009), [160000,160005), [170000,170001)}';
BEGIN
    IF current_setting('server_version_num')::integer <@ too_old THEN
        RAISE feature_not_supported USING
            MESSAGE = 'this minor release of PostgreSQL is too old for idmint',
            HINT = 'Update to 14.14, 15.9, 16.5, 17.1 or a later one.';
    END IF;
END
$$;

-- @since 0.4.0

-- Only a superuser can create objects in it. Default privileges may say otherwise, so what they
-- give is taken back.
DO $$
DECLARE
    grantee text;
BEGIN
    -- Rails rebuilds a database by creating every schema first, and the extensions after that.
    IF EXISTS (
        SELECT
        FROM pg_namespace AS nsp
        JOIN pg_extension AS ext ON ext.extowner = nsp.nspowner
        WHERE (nsp.nspname, ext.extname) = ('_idmint', 'idmint')
            AND NOT EXISTS (
                SELECT
                FROM pg_depend AS dep
                WHERE (dep.refclassid, dep.refobjid) = (nsp.tableoid, nsp.oid)
            )
    ) THEN
        DROP SCHEMA _idmint;
    END IF;

    IF to_regnamespace('_idmint') IS NOT NULL THEN
        RAISE duplicate_schema USING
            MESSAGE = 'schema "_idmint" exists already',
            DETAIL = 'idmint keeps its internal objects in a schema of that name, '
                'and trusts only one that it has made.',
            HINT = 'Rename that schema. If it holds the SQL-only edition, '
                'follow the manual''s steps for moving between the editions.';
    END IF;
    CREATE SCHEMA _idmint;

    FOR grantee IN
        SELECT CASE acl.grantee WHEN 0 THEN 'PUBLIC' ELSE acl.grantee::regrole::text END
        FROM pg_namespace AS nsp
        CROSS JOIN aclexplode(nsp.nspacl) AS acl
        WHERE nsp.nspname = '_idmint'
            AND acl.grantee <> nsp.nspowner
    LOOP
        EXECUTE format('REVOKE ALL ON SCHEMA _idmint FROM %s', grantee);
    END LOOP;
END
$$;
GRANT USAGE ON SCHEMA _idmint TO PUBLIC;
COMMENT ON SCHEMA _idmint IS 'internal: what the functions of the extension idmint are built on';
