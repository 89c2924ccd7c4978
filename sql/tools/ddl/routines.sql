-- The statements that bring a dropped function or procedure back as it was.

-- A relation of a role's. _idmint.as_owner takes the role's rights through that.
CREATE FUNCTION _idmint.relation_of(role oid) RETURNS regclass
STABLE
BEGIN ATOMIC
    SELECT rel.oid::regclass
    FROM pg_class AS rel
    WHERE rel.relowner = role
        AND rel.relkind IN ('r', 'p')
        AND rel.relpersistence <> 't'
        AND NOT _idmint.is_scaffold(rel.relname)
    ORDER BY rel.oid
    LIMIT 1;
END;

-- Default privileges may give the new one other grants, so those are revoked first.
CREATE FUNCTION _idmint.routine_grants(routine regprocedure) RETURNS SETOF text
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    pro constant pg_proc := (SELECT pro FROM pg_proc AS pro WHERE pro.oid = routine);
    by_default constant oid[] := ARRAY(
        SELECT acl.grantee
        FROM pg_default_acl AS def
        CROSS JOIN aclexplode(def.defaclacl) AS acl
        WHERE def.defaclobjtype = 'f'
    );
    granted record;
BEGIN
    IF pro.proacl IS NULL AND cardinality(by_default) = 0 THEN
        RETURN;
    END IF;
    RETURN QUERY
    SELECT format(
        'REVOKE ALL ON ROUTINE %s FROM %s;',
        routine, string_agg(DISTINCT _idmint.role_name(holder.role), ', ')
    )
    FROM unnest(by_default || pro.proowner || 0::oid) AS holder (role);

    FOR granted IN SELECT * FROM aclexplode(coalesce(pro.proacl, acldefault('f', pro.proowner)))
    LOOP
        IF granted.grantor <> pro.proowner THEN
            RETURN NEXT format('SET LOCAL ROLE %s;', granted.grantor::regrole);
        END IF;
        RETURN NEXT format(
            'GRANT EXECUTE ON ROUTINE %s TO %s%s;',
            routine, _idmint.role_name(granted.grantee),
            CASE WHEN granted.is_grantable THEN ' WITH GRANT OPTION' END
        );
        IF granted.grantor <> pro.proowner THEN
            RETURN NEXT format('SET LOCAL ROLE %I;', current_setting('role'));
        END IF;
    END LOOP;
END
$$;

CREATE FUNCTION _idmint.rebuild_routine(routine regprocedure) RETURNS text[]
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT
        ARRAY[
            CASE
                WHEN _idmint.is_trusted(pro.proowner) THEN pg_get_functiondef(routine)
                ELSE _idmint.owned(_idmint.relation_of(pro.proowner), pg_get_functiondef(routine))
            END,
            format('ALTER ROUTINE %s OWNER TO %s;', routine, pro.proowner::regrole)
        ] || ARRAY(SELECT _idmint.routine_grants(routine))
    FROM pg_proc AS pro
    WHERE pro.oid = routine;
END;
