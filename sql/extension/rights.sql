-- Who may use what. Default privileges may have given more, so that is taken back.

-- Writing the watermark would move counters that all databases share. Without SELECT, an owner's
-- GRANT ... ON ALL SEQUENCES would fail.
DO $$
DECLARE
    grantee oid;
BEGIN
    FOR grantee IN
        SELECT acl.grantee
        FROM pg_class AS rel
        CROSS JOIN aclexplode(rel.relacl) AS acl
        WHERE rel.oid = _idmint.watermark()
            AND acl.grantee <> rel.relowner
    LOOP
        EXECUTE format(
            'REVOKE ALL ON SEQUENCE %s FROM %s', _idmint.watermark(), _idmint.role_name(grantee)
        );
    END LOOP;
END
$$;
GRANT SELECT ON SEQUENCE @extschema@.idmint_watermark TO PUBLIC;

-- @since 0.2.0

-- These functions are only for those to whom their owner grants them.
DO $$
DECLARE
    granted record;
BEGIN
    FOR granted IN
        SELECT pro.oid::regprocedure AS routine, _idmint.role_name(acl.grantee) AS role
        FROM pg_proc AS pro
        CROSS JOIN aclexplode(coalesce(pro.proacl, acldefault('f', pro.proowner))) AS acl
        WHERE (pro.pronamespace, pro.proowner) = (_idmint.home(), _idmint.installer())
            AND pro.proname IN ('idmint_advance', 'idmint_reset_clock', 'idmint_check')
            AND acl.grantee <> pro.proowner
    LOOP
        EXECUTE format('REVOKE ALL ON FUNCTION %s FROM %s CASCADE', granted.routine, granted.role);
    END LOOP;
END
$$;
GRANT EXECUTE ON FUNCTION @extschema@.idmint_check() TO pg_monitor;
