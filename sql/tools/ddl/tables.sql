-- The statements that make one relation like another.

-- The name that a relation has in its schema.
CREATE FUNCTION _idmint.bare_name(tbl regclass) RETURNS name
STABLE
BEGIN ATOMIC
    SELECT rel.relname
    FROM pg_class AS rel
    WHERE rel.oid = tbl;
END;

-- The columns of a table in their order, with a prefix before each and commas between.
CREATE FUNCTION _idmint.column_names(tbl regclass, prefix text, with_generated boolean)
RETURNS text
STABLE
BEGIN ATOMIC
    SELECT string_agg(prefix || quote_ident(att.attname), ', ' ORDER BY att.attnum)
    FROM pg_attribute AS att
    WHERE att.attrelid = tbl
        AND att.attnum > 0
        AND NOT att.attisdropped
        AND (with_generated OR att.attgenerated = '');
END;

-- The statement that takes back what default privileges have granted on a new relation.
CREATE FUNCTION _idmint.withholding(name text, owner oid) RETURNS text
STABLE
BEGIN ATOMIC
    SELECT 'REVOKE ALL ON ' || name || ' FROM '
        || string_agg(DISTINCT _idmint.role_name(acl.grantee), ', ') || ';'
    FROM pg_default_acl AS def
    CROSS JOIN aclexplode(def.defaclacl) AS acl
    WHERE def.defaclobjtype = 'r'
        AND acl.grantee <> owner;
END;

-- The statements that give a new relation the valid checks of a table.
CREATE FUNCTION _idmint.check_copies_for(tbl regclass, name text) RETURNS SETOF text
STABLE ROWS 1 SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT format(
        'ALTER TABLE %s ADD CONSTRAINT %I %s;', name, con.conname, pg_get_constraintdef(con.oid)
    )
    FROM pg_constraint AS con
    WHERE con.conrelid = tbl
        AND con.contype = 'c'
        AND con.convalidated
        AND NOT _idmint.is_scaffold(con.conname)
    ORDER BY con.conname;
END;

-- The statement that gives a new relation the storage options of another, or NULL.
CREATE FUNCTION _idmint.options_copy(tbl regclass, name text) RETURNS text
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT 'ALTER TABLE ' || name || ' ' || nullif(concat_ws(
        ', ',
        'SET ' || _idmint.options(rel.reloptions, ''),
        'SET ' || _idmint.options(toast.reloptions, 'toast.')
    ), '') || ';'
    FROM pg_class AS rel
    LEFT JOIN pg_class AS toast ON toast.oid = rel.reltoastrelid
    WHERE rel.oid = tbl;
END;

-- The statements that give a relation all that is only noted in the catalog: row security, replica
-- identity, grants, and the marks and comments of itself, its indexes and its constraints.
CREATE FUNCTION _idmint.relation_details(tbl regclass) RETURNS SETOF text
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    own constant pg_class := (SELECT rel FROM pg_class AS rel WHERE rel.oid = tbl);
BEGIN
    IF own.relkind <> 'm' THEN
        RETURN NEXT format(
            'ALTER TABLE ONLY %s %s ROW LEVEL SECURITY, %s ROW LEVEL SECURITY, '
            'REPLICA IDENTITY %s;',
            tbl,
            CASE WHEN own.relrowsecurity THEN 'ENABLE' ELSE 'DISABLE' END,
            CASE WHEN own.relforcerowsecurity THEN 'FORCE' ELSE 'NO FORCE' END,
            CASE own.relreplident WHEN 'f' THEN 'FULL' WHEN 'd' THEN 'DEFAULT' ELSE 'NOTHING' END
        );
    END IF;
    RETURN QUERY SELECT _idmint.restore_grants(tbl);
    RETURN NEXT format('COMMENT ON %s IS NULL;', _idmint.label_target('pg_class', tbl, 0));
    RETURN QUERY SELECT _idmint.labels('pg_class', tbl);

    RETURN QUERY
    SELECT detail.line
    FROM pg_index AS ind
    CROSS JOIN LATERAL (
        SELECT _idmint.index_details(ind.indexrelid)
        UNION ALL
        SELECT _idmint.labels('pg_class', ind.indexrelid)
    ) AS detail (line)
    WHERE ind.indexrelid IN (SELECT _idmint.usable_indexes(tbl));

    RETURN QUERY
    SELECT _idmint.labels('pg_constraint', con.oid)
    FROM pg_constraint AS con
    WHERE con.conrelid = tbl
        AND con.contype <> 'f';
END
$$;
