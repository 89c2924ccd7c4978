-- Who may use what. Default privileges may have given more, so that is taken back.

-- @always

-- Only the library writes the sequences. Without SELECT, a dump would fail, and so would an
-- owner's GRANT ... ON ALL SEQUENCES.
DO $$
DECLARE
    sequence regclass;
    grantee oid;
BEGIN
    FOREACH sequence IN ARRAY
        _idmint.watermark_sequences() || '{_idmint.last_id, _idmint.copied_tables}'::regclass[]
    LOOP
        FOR grantee IN
            SELECT acl.grantee
            FROM pg_class AS rel
            CROSS JOIN aclexplode(rel.relacl) AS acl
            WHERE rel.oid = sequence
                AND acl.grantee <> rel.relowner
        LOOP
            EXECUTE format(
                'REVOKE ALL ON SEQUENCE %s FROM %s', sequence, _idmint.role_name(grantee)
            );
        END LOOP;
        EXECUTE format('GRANT SELECT ON SEQUENCE %s TO PUBLIC', sequence);
    END LOOP;
END
$$;
GRANT UPDATE ON SEQUENCE _idmint.carried_mark TO PUBLIC;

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
