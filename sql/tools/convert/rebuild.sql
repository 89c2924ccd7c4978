-- The statements that bring a dropped view, trigger, policy or rule back as it was.

CREATE FUNCTION _idmint_grants(rel regclass)
RETURNS TABLE (grantor oid, grantee oid, privileges text, is_grantable boolean, place bigint)
STABLE ROWS 3 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT grantor, grantee, string_agg(privilege_type || part, ', ' ORDER BY n), is_grantable, attnum * 1000000::bigint + min(n)
      FROM (SELECT 0, '', coalesce(relacl, acldefault('r', relowner)) FROM pg_class WHERE oid = rel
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

CREATE FUNCTION _idmint_rebuild_view(rel regclass) RETURNS SETOF text
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    view constant pg_class := (SELECT c FROM pg_class c WHERE oid = rel);
    kind constant text := CASE view.relkind WHEN 'v' THEN 'VIEW' ELSE 'MATERIALIZED VIEW' END;
    -- Default privileges may give the new view grants that the old one had not.
    by_default constant oid[] := array(SELECT (aclexplode(defaclacl)).grantee FROM pg_default_acl WHERE defaclobjtype = 'r');
BEGIN
    RETURN NEXT concat(
        'CREATE ', CASE view.relpersistence WHEN 't' THEN 'TEMPORARY ' END, kind, ' ', rel,
        (SELECT ' USING ' || quote_ident(amname) FROM pg_am WHERE oid = view.relam),
        ' WITH ' || @extschema@._idmint_options(view.reloptions, ''::text),
        (SELECT ' TABLESPACE ' || quote_ident(spcname) FROM pg_tablespace WHERE oid = view.reltablespace),
        ' AS', rtrim(pg_get_viewdef(rel), ';'), CASE view.relkind WHEN 'm' THEN ' WITH NO DATA' END, ';');
    RETURN QUERY
    SELECT format('ALTER %s %s %s;', kind, rel, change) FROM (
        SELECT 0, 'OWNER TO ' || view.relowner::regrole
        UNION ALL
        SELECT 0, 'SET ' || @extschema@._idmint_options(reloptions, 'toast.'::text) FROM pg_class WHERE oid = view.reltoastrelid
        UNION ALL
        SELECT attnum, format('ALTER COLUMN %I SET ', attname) || unnest(ARRAY[
                   'STATISTICS ' || nullif(attstattarget, -1),
                   'STORAGE ' || ('{PLAIN, EXTERNAL, MAIN, EXTENDED}'::text[])[strpos('pemx', nullif(attstorage, typstorage)::text)],
                   'COMPRESSION ' || CASE attcompression WHEN 'p' THEN 'pglz' WHEN 'l' THEN 'lz4' END,
                   @extschema@._idmint_options(array(SELECT o FROM unnest(attoptions) AS o WHERE o !~ '^pg_'), ''::text)])
          FROM pg_attribute JOIN pg_type t ON t.oid = atttypid WHERE attrelid = rel AND attnum > 0 AND view.relkind = 'm'
    ) AS changes (attnum, change) WHERE change IS NOT NULL ORDER BY attnum, change COLLATE "C";

    IF cardinality(by_default) > 0 OR view.relacl IS NOT NULL
       OR EXISTS (SELECT FROM pg_attribute WHERE attrelid = rel AND attacl IS NOT NULL) THEN
        RETURN NEXT format('REVOKE ALL ON %s FROM %s;', rel, (
            SELECT string_agg(DISTINCT @extschema@._idmint_role_name(role), ', ') FROM unnest(by_default || view.relowner) AS role));
        RETURN QUERY
        SELECT line
          FROM @extschema@._idmint_grants(rel),
               unnest(ARRAY['SET LOCAL ROLE ' || nullif(grantor, view.relowner)::regrole || ';',
                            format('GRANT %s ON %s TO %s%s;', privileges, rel, @extschema@._idmint_role_name(grantee),
                                   CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END),
                            CASE WHEN grantor <> view.relowner THEN format('SET LOCAL ROLE %I;', current_setting('role')) END])
                   WITH ORDINALITY AS lines (line, n)
         WHERE line IS NOT NULL ORDER BY place, n;
    END IF;
END
$$;
COMMENT ON FUNCTION _idmint_rebuild_view(regclass) IS 'internal: the statements that create a view, with its owner, options and grants';

CREATE FUNCTION _idmint_firing(host regclass, what text, name name, state "char") RETURNS text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT format('ALTER TABLE ONLY %s %s %s %I;', host,
                  CASE state WHEN 'D' THEN 'DISABLE' WHEN 'R' THEN 'ENABLE REPLICA' ELSE 'ENABLE ALWAYS' END, what, name)
     WHERE state <> 'O'
$$;
COMMENT ON FUNCTION _idmint_firing(regclass, text, name, "char")
    IS 'internal: the statement that says when a trigger or rule fires, or NULL';

-- The first array creates the object. The second waits until all objects are there, because a partition gets its
-- triggers from its parent, and policies decide what a materialized view holds.
CREATE FUNCTION _idmint_rebuild(class regclass, object oid, host regclass, OUT creation text[], OUT details text[])
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    CASE class
    WHEN 'pg_trigger'::regclass THEN
        SELECT ARRAY[CASE tgparentid WHEN 0 THEN pg_get_triggerdef(oid) || ';' END],
               ARRAY[@extschema@._idmint_firing(host, 'TRIGGER'::text, tgname, tgenabled)]
          INTO creation, details FROM pg_trigger WHERE oid = object;
    WHEN 'pg_rewrite'::regclass THEN
        SELECT ARRAY[pg_get_ruledef(oid)], ARRAY[@extschema@._idmint_firing(host, 'RULE'::text, rulename, ev_enabled)]
          INTO creation, details FROM pg_rewrite WHERE oid = object;
    WHEN 'pg_policy'::regclass THEN
        SELECT ARRAY[concat(
                   format('CREATE POLICY %I ON %s AS %s FOR %s TO %s', polname, host,
                          CASE WHEN polpermissive THEN 'PERMISSIVE' ELSE 'RESTRICTIVE' END,
                          ('{SELECT, INSERT, UPDATE, DELETE, ALL}'::text[])[strpos('rawd*', polcmd::text)],
                          (SELECT string_agg(@extschema@._idmint_role_name(role), ', ') FROM unnest(polroles) AS role)),
                   ' USING (' || pg_get_expr(polqual, host) || ')', ' WITH CHECK (' || pg_get_expr(polwithcheck, host) || ')', ';')]
          INTO creation FROM pg_policy WHERE oid = object;
    WHEN 'pg_attrdef'::regclass THEN
        SELECT ARRAY[format('ALTER VIEW %s ALTER COLUMN %I SET DEFAULT %s;', host, attname, pg_get_expr(adbin, host))]
          INTO creation FROM pg_attrdef d JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum) WHERE d.oid = object;
    WHEN 'pg_statistic_ext'::regclass THEN
        SELECT ARRAY[pg_get_statisticsobjdef(oid) || ';', altered || 'OWNER TO ' || stxowner::regrole || ';',
                     altered || 'SET STATISTICS ' || nullif(stxstattarget, -1) || ';']
          INTO creation FROM pg_statistic_ext, format('ALTER STATISTICS %s.%I ', stxnamespace::regnamespace, stxname) AS altered
         WHERE oid = object;
    ELSE
        SELECT ARRAY[pg_get_indexdef(object) || ';',
                     (SELECT format('ALTER INDEX %s SET TABLESPACE %I;', object::regclass, spcname)
                        FROM pg_tablespace WHERE oid = reltablespace),
                     CASE WHEN indisclustered THEN format('ALTER MATERIALIZED VIEW %s CLUSTER ON %I;', host, relname) END]
               || array(SELECT format('ALTER INDEX %s ALTER COLUMN %s SET STATISTICS %s;', object::regclass, attnum, attstattarget)
                          FROM pg_attribute WHERE attrelid = object AND attstattarget >= 0)
          INTO creation FROM pg_index JOIN pg_class ON oid = indexrelid WHERE indexrelid = object;
        creation := coalesce(creation, array(SELECT @extschema@._idmint_rebuild_view(host)));
        SELECT ARRAY[format('REFRESH MATERIALIZED VIEW %s;', host), format('ANALYZE %s;', host)]
          INTO details FROM pg_class WHERE oid = object AND relkind = 'm' AND relispopulated;
    END CASE;

    details := details || array(
        SELECT format(template, CASE WHEN part > 0 THEN 'COLUMN' ELSE replace(upper(type), ' OBJECT', '') END, identity, first, second)
        FROM (
            SELECT objsubid, 'COMMENT ON %s %s IS %L;', description, NULL FROM pg_description WHERE (classoid, objoid) = (class, object)
            UNION ALL
            SELECT objsubid, 'SECURITY LABEL FOR %4$I ON %1$s %2$s IS %3$L;', label, provider
              FROM pg_seclabel WHERE (classoid, objoid) = (class, object)
            UNION ALL
            SELECT 0, 'ALTER %s %s DEPENDS ON EXTENSION %I;', extname::text, NULL
              FROM pg_depend JOIN pg_extension e ON e.oid = refobjid WHERE (classid, objid, deptype) = (class, object, 'x')
        ) AS found (part, template, first, second), pg_identify_object(class, object, part) ORDER BY part, template COLLATE "C");
END
$$;
COMMENT ON FUNCTION _idmint_rebuild(regclass, oid, regclass)
    IS 'internal: the statements that create an object again, with NULLs among them';
