-- The statements that bring a dropped view back as it was.

CREATE FUNCTION _idmint_rebuild_view(rel regclass) RETURNS SETOF text
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    view constant pg_class := (SELECT c FROM pg_class c WHERE oid = rel);
    kind constant text := CASE view.relkind WHEN 'v' THEN 'VIEW' ELSE 'MATERIALIZED VIEW' END;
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
        SELECT * FROM @extschema@._idmint_column_settings(rel) WHERE view.relkind = 'm'
    ) AS changes (attnum, change) WHERE change IS NOT NULL ORDER BY attnum, change COLLATE "C";
    RETURN QUERY SELECT @extschema@._idmint_restore_grants(rel);
END
$$;
COMMENT ON FUNCTION _idmint_rebuild_view(regclass) IS 'internal: the statements that create a view, with its owner, options and grants';
