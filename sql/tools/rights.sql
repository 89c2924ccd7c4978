-- These functions are only for those to whom their owner grants them. Grants that were not meant for them are taken
-- back: those of default privileges, and those from 0.1, where the functions refused everyone else anyway.
DO $$
DECLARE
    granted pg_catalog.record;
BEGIN
    FOR granted IN
        SELECT oid::pg_catalog.regprocedure AS routine,
               CASE WHEN grantee = 0::oid THEN 'PUBLIC' ELSE grantee::pg_catalog.regrole::text END AS role
          FROM pg_catalog.pg_proc, pg_catalog.aclexplode(coalesce(proacl, pg_catalog.acldefault('f'::"char", proowner)))
         WHERE pronamespace = '@extschema@'::pg_catalog.regnamespace::oid AND pg_catalog.pg_get_userbyid(proowner) = current_user
           AND proname = ANY ('{idmint_advance, idmint_reset_clock, idmint_check}'::name[])
           AND grantee NOT IN (proowner, 'pg_monitor'::pg_catalog.regrole::oid)
    LOOP
        EXECUTE pg_catalog.concat('REVOKE ALL ON FUNCTION ', granted.routine, ' FROM ', granted.role, ' CASCADE');
    END LOOP;
END
$$;
