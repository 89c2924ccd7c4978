-- Removes the SQL-only edition of idmint @version@ from this database. If anything else is built on
-- it, this lists that and changes nothing.
DO $uninstall$
DECLARE
    path constant pg_catalog.text := pg_catalog.current_setting('search_path');
    messages constant pg_catalog.text := pg_catalog.current_setting('client_min_messages');
    users pg_catalog.text;
    statements pg_catalog.text;
BEGIN
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
    IF NOT EXISTS (
        SELECT
        FROM pg_namespace AS nsp
        WHERE nsp.nspname = '_idmint'
            AND pg_get_userbyid(nsp.nspowner) = current_user
    ) OR to_regclass('_idmint.counter_1') IS NULL THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'this database has no install of the SQL-only edition that is yours',
            HINT = 'Run this as the role that installed it. Update an earlier release first.';
    END IF;

    -- An object's parts, such as a domain's checks, are idmint's too.
    WITH RECURSIVE ours (class, object) AS (
        SELECT own.class, own.object
        FROM _idmint.own_objects() AS own
        UNION
        SELECT dep.classid, dep.objid
        FROM pg_depend AS dep
        JOIN ours ON (ours.class, ours.object) = (dep.refclassid, dep.refobjid)
        WHERE dep.deptype IN ('a', 'i')
    )

    SELECT string_agg(DISTINCT pg_describe_object(dep.classid, dep.objid, dep.objsubid), E'\n')
    INTO users
    FROM pg_depend AS dep
    JOIN ours ON (ours.class, ours.object) = (dep.refclassid, dep.refobjid)
    WHERE (dep.classid, dep.objid) NOT IN (SELECT ours.class, ours.object FROM ours);

    IF users IS NOT NULL THEN
        RAISE dependent_objects_still_exist USING
            MESSAGE = 'cannot remove idmint, because other objects depend on it',
            DETAIL = users,
            HINT = 'Change or drop them, and run this file again.';
    END IF;

    -- The types go last, since the other statements name them.
    SELECT string_agg(
        format('DROP %s IF EXISTS %s CASCADE;', dropped.kind, own.identity), ' '
        ORDER BY own.kind = 'TYPE'
    )
    INTO statements
    FROM _idmint.own_objects() AS own
    CROSS JOIN LATERAL (
        SELECT CASE WHEN own.kind IN ('FUNCTION', 'PROCEDURE') THEN 'ROUTINE' ELSE own.kind END
    ) AS dropped (kind)
    WHERE own.schema <> '_idmint'
        AND own.kind <> 'TABLE'
        AND own.identity !~ '[]]$';

    PERFORM set_config('client_min_messages', 'warning', true);
    DROP SCHEMA _idmint CASCADE;
    EXECUTE statements;
    PERFORM set_config('client_min_messages', messages, true);
    PERFORM set_config('search_path', path, true);
END
$uninstall$;
