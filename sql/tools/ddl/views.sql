-- The statements that bring a dropped view back as it was.

CREATE FUNCTION _idmint.rebuild_view(tbl regclass) RETURNS SETOF text
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    view constant pg_class := (SELECT rel FROM pg_class AS rel WHERE rel.oid = tbl);
    owner constant regrole := view.relowner;
    kind constant text := CASE view.relkind WHEN 'v' THEN 'VIEW' ELSE 'MATERIALIZED VIEW' END;
    creation constant text := concat(
        'CREATE ', CASE view.relpersistence WHEN 't' THEN 'TEMPORARY ' END, kind, ' ', tbl,
        ' USING ' || _idmint.access_method_of(tbl),
        ' WITH ' || _idmint.options(view.reloptions, ''),
        ' TABLESPACE ' || _idmint.tablespace_of(tbl),
        ' AS', rtrim(pg_get_viewdef(tbl), ';'),
        CASE view.relkind WHEN 'm' THEN ' WITH NO DATA' END, ';'
    );
BEGIN
    IF _idmint.is_trusted(owner) OR NOT _idmint.owner_may_create(tbl) THEN
        RETURN NEXT creation;
    ELSE
        -- An empty view says whose rights to take.
        RETURN NEXT format(
            'CREATE VIEW %1$s AS SELECT; ALTER VIEW %1$s OWNER TO %2$s;', tbl, owner
        );
        RETURN NEXT _idmint.owned(tbl, format('DROP VIEW %s; %s', tbl, creation));
    END IF;
    RETURN NEXT format('ALTER %s %s OWNER TO %s;', kind, tbl, owner);

    IF view.relkind = 'm' THEN
        RETURN QUERY
        SELECT format('ALTER %s %s SET %s;', kind, tbl, _idmint.options(toast.reloptions, 'toast.'))
        FROM pg_class AS toast
        WHERE toast.oid = view.reltoastrelid
            AND cardinality(toast.reloptions) > 0;

        RETURN QUERY
        SELECT format('ALTER %s %s %s;', kind, tbl, col.change)
        FROM _idmint.column_settings(tbl) AS col
        ORDER BY col.attnum, col.change COLLATE "C";
    END IF;

    RETURN QUERY SELECT _idmint.restore_grants(tbl);
END
$$;
