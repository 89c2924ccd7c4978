-- The statements that bring a dropped view back as it was.

CREATE FUNCTION _idmint_rebuild_view(rel regclass) RETURNS SETOF text
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    view constant pg_class := (SELECT c FROM pg_class c WHERE oid = rel);
    kind constant text := CASE view.relkind WHEN 'v' THEN 'VIEW' ELSE 'MATERIALIZED VIEW' END;
    -- Default privileges may give the new view grants that the old one had not.
    by_default constant oid[] := array(SELECT (aclexplode(defaclacl)).grantee FROM pg_default_acl WHERE defaclobjtype = 'r');
    creation constant text := concat(
        'CREATE ', CASE view.relpersistence WHEN 't' THEN 'TEMPORARY ' END, kind, ' ', rel,
        (SELECT ' USING ' || quote_ident(amname) FROM pg_am WHERE oid = view.relam),
        ' WITH ' || @extschema@._idmint_options(view.reloptions, ''::text),
        (SELECT ' TABLESPACE ' || quote_ident(spcname) FROM pg_tablespace WHERE oid = view.reltablespace),
        ' AS', rtrim(pg_get_viewdef(rel), ';'), CASE view.relkind WHEN 'm' THEN ' WITH NO DATA' END, ';');
BEGIN
    IF @extschema@._idmint_owned_creation(rel, creation) = creation THEN
        RETURN NEXT creation;
    ELSE
        -- An empty view says whose rights to take.
        RETURN NEXT format('CREATE VIEW %1$s AS SELECT; ALTER VIEW %1$s OWNER TO %2$s;', rel, view.relowner::regrole);
        RETURN NEXT @extschema@._idmint_owned(rel, format('DROP VIEW %s; %s', rel, creation));
    END IF;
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
        RETURN QUERY SELECT @extschema@._idmint_regrant(rel, NULL);
    END IF;
END
$$;
COMMENT ON FUNCTION _idmint_rebuild_view(regclass) IS 'internal: the statements that create a view, with its owner, options and grants';
