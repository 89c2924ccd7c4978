-- The parts that the statements of a conversion or a widening are made of.

CREATE FUNCTION _idmint_grants(rel regclass)
RETURNS TABLE (grantor oid, grantee oid, privileges text, is_grantable boolean, place bigint)
STABLE ROWS 3 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT grantor, grantee, string_agg(privilege_type || part, ', ' ORDER BY n), is_grantable, attnum * 1000000::bigint + min(n)
      FROM (SELECT 0, '', coalesce(relacl, acldefault(CASE relkind WHEN 'S' THEN 's' ELSE 'r' END::"char", relowner)) FROM pg_class WHERE oid = rel
            UNION ALL
            SELECT attnum, format(' (%I)', attname), attacl FROM pg_attribute WHERE attrelid = rel) AS lists (attnum, part, list),
           aclexplode(list) WITH ORDINALITY AS grants (grantor, grantee, privilege_type, is_grantable, n)
     GROUP BY attnum, grantor, grantee, is_grantable
$$;
COMMENT ON FUNCTION _idmint_grants(regclass) IS 'internal: the grants on a relation and its columns';

CREATE FUNCTION _idmint_role_name(role oid) RETURNS text STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT CASE role WHEN 0 THEN 'PUBLIC' ELSE role::regrole::text END
$$;
COMMENT ON FUNCTION _idmint_role_name(oid) IS 'internal: a role as GRANT writes it';

CREATE FUNCTION _idmint_options(options text[], prefix text) RETURNS text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT '(' || string_agg(format('%s%I = %L', prefix, option_name, option_value), ', ') || ')' FROM pg_options_to_table(options)
$$;
COMMENT ON FUNCTION _idmint_options(text[], text) IS 'internal: stored options as WITH writes them, or NULL';

CREATE FUNCTION _idmint_owned(rel regclass, statement text) RETURNS text
STABLE STRICT LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT CASE WHEN @extschema@._idmint_is_trusted(relowner) THEN statement
                ELSE format('SELECT %s(%L, %L);', '@extschema@._idmint_as_owner', rel, statement) END
      FROM pg_class WHERE oid = rel
$$;
COMMENT ON FUNCTION _idmint_owned(regclass, text) IS 'internal: a statement in the form that runs it as a relation''s owner';

CREATE FUNCTION _idmint_acting(rel regclass, statement text) RETURNS text
STABLE STRICT LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT CASE WHEN EXISTS (SELECT FROM @extschema@._idmint_descendants(rel) AS member WHERE @extschema@._idmint_table_has_code(member, true))
                THEN @extschema@._idmint_owned(rel, statement) ELSE statement END
$$;
COMMENT ON FUNCTION _idmint_acting(regclass, text)
    IS 'internal: the same, for a statement that reads rows; the caller runs it if the table has no code';

-- Where the owner may not, the caller does. _idmint_convert_obstacles has made sure that no code runs then.
CREATE FUNCTION _idmint_owned_creation(rel regclass, statement text) RETURNS text
STABLE STRICT LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT CASE WHEN has_schema_privilege(relowner, relnamespace, 'CREATE') AND has_schema_privilege(relowner, relnamespace, 'USAGE')
                THEN @extschema@._idmint_owned(rel, statement) ELSE statement END
      FROM pg_class WHERE oid = rel
$$;
COMMENT ON FUNCTION _idmint_owned_creation(regclass, text) IS 'internal: the same, for a statement that creates something in its schema';

CREATE FUNCTION _idmint_firing(host regclass, what text, name name, state "char") RETURNS text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT format('ALTER TABLE ONLY %s %s %s %I;', host,
                  CASE state WHEN 'D' THEN 'DISABLE' WHEN 'R' THEN 'ENABLE REPLICA' ELSE 'ENABLE ALWAYS' END, what, name)
     WHERE state <> 'O'
$$;
COMMENT ON FUNCTION _idmint_firing(regclass, text, name, "char")
    IS 'internal: the statement that says when a trigger or rule fires, or NULL';

CREATE FUNCTION _idmint_regrant(rel regclass, attnums smallint[]) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT line
      FROM pg_class, @extschema@._idmint_grants(rel),
           unnest(ARRAY['SET LOCAL ROLE ' || nullif(grantor, relowner)::regrole || ';',
                        format('GRANT %s ON %s TO %s%s;', privileges, rel, @extschema@._idmint_role_name(grantee),
                               CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END),
                        CASE WHEN grantor <> relowner THEN format('SET LOCAL ROLE %I;', current_setting('role')) END])
               WITH ORDINALITY AS lines (line, n)
     WHERE oid = rel AND line IS NOT NULL AND (attnums IS NULL OR place / 1000000 = ANY (attnums)) ORDER BY place, n
$$;
COMMENT ON FUNCTION _idmint_regrant(regclass, smallint[])
    IS 'internal: the statements that give the grants on a relation, or on some columns';

-- Default privileges may give a new relation grants that the old one had not.
CREATE FUNCTION _idmint_restore_grants(rel regclass) RETURNS SETOF text STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT unnest(format('REVOKE ALL ON %s FROM %s;', rel, (SELECT string_agg(DISTINCT @extschema@._idmint_role_name(role), ', ')
                                                              FROM unnest(by_default || relowner) AS role))
                  || array(SELECT @extschema@._idmint_regrant(rel, NULL::smallint[])))
      FROM pg_class, LATERAL (SELECT array(SELECT (aclexplode(defaclacl)).grantee FROM pg_default_acl
                                            WHERE defaclobjtype = CASE relkind WHEN 'S' THEN 'S' ELSE 'r' END::"char")) AS defaults (by_default)
     WHERE oid = rel AND (cardinality(by_default) > 0 OR relacl IS NOT NULL OR EXISTS (SELECT FROM pg_attribute WHERE attrelid = rel AND attacl IS NOT NULL))
$$;
COMMENT ON FUNCTION _idmint_restore_grants(regclass)
    IS 'internal: the statements that give a view or sequence exactly the grants that it has';

CREATE FUNCTION _idmint_column_settings(rel regclass) RETURNS TABLE (attnum smallint, change text)
STABLE ROWS 1 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT attnum, format('ALTER COLUMN %I SET %s', attname, setting) FROM pg_attribute JOIN pg_type t ON t.oid = atttypid, unnest(ARRAY[
               'STATISTICS ' || nullif(attstattarget, -1),
               'STORAGE ' || ('{PLAIN, EXTERNAL, MAIN, EXTENDED}'::text[])[strpos('pemx', nullif(attstorage, typstorage)::text)],
               'COMPRESSION ' || CASE attcompression WHEN 'p' THEN 'pglz' WHEN 'l' THEN 'lz4' END,
               @extschema@._idmint_options(array(SELECT o FROM unnest(attoptions) AS o WHERE o !~ '^pg_'), ''::text)]) AS setting
     WHERE attrelid = rel AND attnum > 0 AND setting IS NOT NULL ORDER BY 1, 2
$$;
COMMENT ON FUNCTION _idmint_column_settings(regclass)
    IS 'internal: the parts of ALTER TABLE that give columns their statistics targets, storage and options';

CREATE FUNCTION _idmint_labels(class regclass, object oid, parts smallint[] DEFAULT NULL) RETURNS SETOF text
STABLE ROWS 1 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT format(template, CASE WHEN part > 0 THEN 'COLUMN' ELSE regexp_replace(upper(type), ' OBJECT|^TABLE (?=CON)', '') END,
                  identity, first, second)
      FROM (
        SELECT objsubid, 'COMMENT ON %s %s IS %L;', description, NULL FROM pg_description WHERE (classoid, objoid) = (class, object)
        UNION ALL
        SELECT objsubid, 'SECURITY LABEL FOR %4$I ON %1$s %2$s IS %3$L;', label, provider FROM pg_seclabel WHERE (classoid, objoid) = (class, object)
        UNION ALL
        SELECT 0, 'ALTER %s %s DEPENDS ON EXTENSION %I;', extname::text, NULL
          FROM pg_depend JOIN pg_extension e ON e.oid = refobjid WHERE (classid, objid, deptype) = (class, object, 'x')
      ) AS found (part, template, first, second), pg_identify_object(class, object, part)
     WHERE parts IS NULL OR part = ANY (parts) ORDER BY part, template COLLATE "C"
$$;
COMMENT ON FUNCTION _idmint_labels(regclass, oid, smallint[])
    IS 'internal: the statements that give an object, or some of its columns, their comments and labels';

CREATE FUNCTION _idmint_index_details(index regclass) RETURNS SETOF text
STABLE ROWS 1 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT format('ALTER TABLE ONLY %s %s %I;', indrelid::regclass, mark, relname)
      FROM pg_index JOIN pg_class ON oid = indexrelid,
           unnest(ARRAY[CASE WHEN indisclustered THEN 'CLUSTER ON' END, CASE WHEN indisreplident THEN 'REPLICA IDENTITY USING INDEX' END]) AS mark
     WHERE indexrelid = index AND mark IS NOT NULL
    UNION ALL
    SELECT format('ALTER INDEX %s ALTER COLUMN %s SET STATISTICS %s;', index, attnum, attstattarget)
      FROM pg_attribute WHERE attrelid = index AND attstattarget >= 0
$$;
COMMENT ON FUNCTION _idmint_index_details(regclass) IS 'internal: the statements that give an index its marks and statistics targets';
