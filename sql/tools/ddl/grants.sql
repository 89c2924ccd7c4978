-- The statements that give a relation its grants again.

-- The grants on a relation and its columns. attnum is 0 for the relation, and place is the order
-- in which they are stored.
CREATE FUNCTION _idmint.grants(tbl regclass) RETURNS TABLE (
    attnum integer, place bigint, grantor oid, grantee oid, privileges text, is_grantable boolean
)
STABLE ROWS 3 SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH lists (attnum, suffix, list) AS (
        SELECT 0, '', coalesce(
            rel.relacl,
            acldefault(CASE rel.relkind WHEN 'S' THEN 's' ELSE 'r' END::"char", rel.relowner)
        )
        FROM pg_class AS rel
        WHERE rel.oid = tbl
        UNION ALL
        SELECT att.attnum, format(' (%I)', att.attname), att.attacl
        FROM pg_attribute AS att
        WHERE att.attrelid = tbl
    )

    SELECT
        lists.attnum,
        min(acl.ordinality),
        acl.grantor,
        acl.grantee,
        string_agg(acl.privilege_type || lists.suffix, ', ' ORDER BY acl.ordinality),
        acl.is_grantable
    FROM lists
    CROSS JOIN aclexplode(lists.list) WITH ORDINALITY AS acl
    GROUP BY lists.attnum, acl.grantor, acl.grantee, acl.is_grantable;
END;

-- The statements that give the grants on some columns or, for NULL, all those of a relation.
CREATE FUNCTION _idmint.regrant(tbl regclass, attnums _idmint.attnum_list) RETURNS SETOF text
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    owner constant oid := _idmint.owner_of(tbl);
    granted record;
BEGIN
    FOR granted IN
        SELECT acl.*
        FROM _idmint.grants(tbl) AS acl
        WHERE attnums IS NULL OR acl.attnum = ANY (attnums)
        ORDER BY acl.attnum, acl.place
    LOOP
        IF granted.grantor <> owner THEN
            RETURN NEXT format('SET LOCAL ROLE %s;', granted.grantor::regrole);
        END IF;
        RETURN NEXT format(
            'GRANT %s ON %s TO %s%s;',
            granted.privileges, tbl, _idmint.role_name(granted.grantee),
            CASE WHEN granted.is_grantable THEN ' WITH GRANT OPTION' END
        );
        IF granted.grantor <> owner THEN
            RETURN NEXT format('SET LOCAL ROLE %I;', current_setting('role'));
        END IF;
    END LOOP;
END
$$;

-- The statements that give a new view or sequence exactly the grants that this one has. Default
-- privileges may give it others, so those are revoked first.
CREATE FUNCTION _idmint.restore_grants(tbl regclass) RETURNS SETOF text
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    rel constant pg_class := (SELECT rel FROM pg_class AS rel WHERE rel.oid = tbl);
    by_default constant oid[] := ARRAY(
        SELECT acl.grantee
        FROM pg_default_acl AS def
        CROSS JOIN aclexplode(def.defaclacl) AS acl
        WHERE def.defaclobjtype = CASE rel.relkind WHEN 'S' THEN 'S' ELSE 'r' END::"char"
    );
    has_column_grants constant boolean := EXISTS (
        SELECT FROM pg_attribute AS att WHERE att.attrelid = tbl AND att.attacl IS NOT NULL
    );
BEGIN
    IF cardinality(by_default) > 0 OR rel.relacl IS NOT NULL OR has_column_grants THEN
        RETURN QUERY
        SELECT format(
            'REVOKE ALL ON %s FROM %s;',
            tbl, string_agg(DISTINCT _idmint.role_name(holder.role), ', ')
        )
        FROM unnest(by_default || rel.relowner) AS holder (role);

        RETURN QUERY SELECT _idmint.regrant(tbl, NULL);
    END IF;
END
$$;
