-- In both editions.

-- idmint_backfill has got one more argument. The new procedure takes over the old one's grants.
DO $$
DECLARE
    arguments constant text := 'regclass, name, name, integer, @extschema@.id_layout, integer';
    new constant regprocedure := format('@extschema@.idmint_backfill(%s, boolean)', arguments);
    old constant pg_proc := (
        SELECT pro
        FROM pg_proc AS pro
        WHERE pro.oid = to_regprocedure(format('@extschema@.idmint_backfill(%s)', arguments))
            AND pro.proowner = _idmint.installer()
    );
    granted record;
BEGIN
    IF old.proacl IS NOT NULL THEN
        EXECUTE format('REVOKE ALL ON PROCEDURE %s FROM PUBLIC', new);
    END IF;
    FOR granted IN SELECT * FROM aclexplode(old.proacl) LOOP
        EXECUTE format(
            'GRANT EXECUTE ON PROCEDURE %s TO %s%s',
            new, _idmint.role_name(granted.grantee),
            CASE WHEN granted.is_grantable THEN ' WITH GRANT OPTION' END
        );
    END LOOP;
    IF old.oid IS NOT NULL THEN
        EXECUTE format('DROP PROCEDURE %s', old.oid::regprocedure);
    END IF;
END
$$;

-- Up to 0.3.0, a former sequence's position tells which keys have no age. Now its START does.
DO $$
DECLARE
    moved record;
BEGIN
    FOR moved IN
        SELECT dep.objid::regclass AS sequence, dep.refobjid, dep.refobjsubid, seq.seqstart
        FROM pg_sequence AS seq
        JOIN pg_depend AS dep ON (dep.classid, dep.objid) = ('pg_class'::regclass, seq.seqrelid)
        JOIN pg_class AS rel ON rel.oid = seq.seqrelid
        WHERE dep.refclassid = 'pg_class'::regclass
            AND dep.refobjsubid > 0
            AND rel.relpersistence <> 't'
            AND pg_has_role(rel.relowner, 'USAGE')
    LOOP
        EXECUTE coalesce(
            format('ALTER SEQUENCE %s START WITH ', moved.sequence) || (
                SELECT _idmint.start_to_cover(moved.sequence, moved.seqstart, def.layout)
                FROM _idmint.try_default(moved.refobjid, moved.refobjsubid::smallint, true)
                    AS def (layout)
                WHERE def.layout IS NOT NULL
            ),
            ''
        );
    END LOOP;
END
$$;
