-- The other internal functions, and their types, have been created anew in _idmint. No public
-- function calls the old ones any more, so they can go.

DO $$
DECLARE
    routines text;
    types text;
BEGIN
    SELECT
        string_agg(named.identity, ', ') FILTER (WHERE dep.classid = 'pg_proc'::regclass),
        string_agg(named.identity, ', ') FILTER (WHERE dep.classid = 'pg_type'::regclass)
    INTO routines, types
    FROM pg_extension AS ext
    JOIN pg_depend AS dep ON (dep.refclassid, dep.refobjid) = (ext.tableoid, ext.oid)
    JOIN pg_description AS des ON (des.classoid, des.objoid) = (dep.classid, dep.objid)
    CROSS JOIN pg_identify_object(dep.classid, dep.objid, 0) AS named
    WHERE ext.extname = 'idmint'
        AND dep.deptype = 'e'
        AND starts_with(des.description, 'internal')
        AND named.schema::regnamespace = ext.extnamespace;

    EXECUTE 'DROP ROUTINE ' || routines;
    IF types IS NOT NULL THEN
        EXECUTE 'DROP TYPE ' || types;
    END IF;
END
$$;

-- The subscriptions that are there already have not been asked yet.
DO $$
BEGIN
    PERFORM _idmint.note_publisher(sub.subscription)
    FROM _idmint.subscriptions() AS sub;
END
$$;
