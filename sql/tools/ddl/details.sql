-- The statements that give an object its options, marks and comments again.

-- Stored options as WITH writes them, or NULL.
CREATE FUNCTION _idmint.options(options _idmint.text_list, prefix text) RETURNS text
STABLE
BEGIN ATOMIC
    SELECT '(' || string_agg(format('%s%I = %L', prefix, opt.name, opt.value), ', ') || ')'
    FROM pg_options_to_table(options) AS opt (name, value);
END;

-- The quoted name of a relation's tablespace, or NULL for the database's own.
CREATE FUNCTION _idmint.tablespace_of(tbl regclass) RETURNS text
STABLE
BEGIN ATOMIC
    SELECT quote_ident(spc.spcname)
    FROM pg_class AS rel
    JOIN pg_tablespace AS spc ON spc.oid = rel.reltablespace
    WHERE rel.oid = tbl;
END;

-- The quoted name of a relation's access method, or NULL.
CREATE FUNCTION _idmint.access_method_of(tbl regclass) RETURNS text
STABLE
BEGIN ATOMIC
    SELECT quote_ident(am.amname)
    FROM pg_class AS rel
    JOIN pg_am AS am ON am.oid = rel.relam
    WHERE rel.oid = tbl;
END;

-- The statement that says when a trigger or rule fires, or NULL if it fires as a new one does.
CREATE FUNCTION _idmint.firing(host regclass, what text, name name, state "char") RETURNS text
STABLE SET search_path = pg_catalog, pg_temp
RETURN CASE state
    WHEN 'D' THEN format('ALTER TABLE ONLY %s DISABLE %s %I;', host, what, name)
    WHEN 'R' THEN format('ALTER TABLE ONLY %s ENABLE REPLICA %s %I;', host, what, name)
    WHEN 'A' THEN format('ALTER TABLE ONLY %s ENABLE ALWAYS %s %I;', host, what, name)
END;

-- The parts of ALTER TABLE that give columns their statistics targets, storage and options.
-- Options that start with pg_ are the server's own.
CREATE FUNCTION _idmint.column_settings(tbl regclass) RETURNS TABLE (attnum smallint, change text)
STABLE ROWS 1 SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT att.attnum, format('ALTER COLUMN %I SET %s', att.attname, own.setting)
    FROM pg_attribute AS att
    JOIN pg_type AS typ ON typ.oid = att.atttypid
    CROSS JOIN unnest(ARRAY[
        'STATISTICS ' || nullif(att.attstattarget, -1)::text,
        CASE nullif(att.attstorage, typ.typstorage)
            WHEN 'p' THEN 'STORAGE PLAIN'
            WHEN 'e' THEN 'STORAGE EXTERNAL'
            WHEN 'm' THEN 'STORAGE MAIN'
            WHEN 'x' THEN 'STORAGE EXTENDED'
        END,
        CASE att.attcompression
            WHEN 'p' THEN 'COMPRESSION pglz'
            WHEN 'l' THEN 'COMPRESSION lz4'
        END,
        _idmint.options(ARRAY(
            SELECT stored.option
            FROM unnest(att.attoptions) AS stored (option)
            WHERE NOT starts_with(stored.option, 'pg_')
        ), '')
    ]) AS own (setting)
    WHERE att.attrelid = tbl
        AND att.attnum > 0
        AND own.setting IS NOT NULL
    ORDER BY att.attnum, own.setting COLLATE "C";
END;

-- An object or one of its columns, as COMMENT ON names it.
CREATE FUNCTION _idmint.label_target(class regclass, object oid, part integer) RETURNS text
STABLE
BEGIN ATOMIC
    SELECT format('%s %s', CASE
        WHEN part > 0 THEN 'COLUMN'
        WHEN named.type = 'table constraint' THEN 'CONSTRAINT'
        WHEN named.type = 'statistics object' THEN 'STATISTICS'
        ELSE upper(named.type COLLATE "C")
    END, named.identity) COLLATE "default"
    FROM pg_identify_object(class, object, part) AS named;
END;

-- The statements that give an object, or some of its columns, their comments and labels.
CREATE FUNCTION _idmint.labels(class regclass, object oid, parts _idmint.attnum_list DEFAULT NULL)
RETURNS SETOF text
STABLE ROWS 1 SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT found.statement
    FROM (
        SELECT 0, format(
            'ALTER %s DEPENDS ON EXTENSION %I;', _idmint.label_target(class, object, 0), ext.extname
        )
        FROM pg_depend AS dep
        JOIN pg_extension AS ext ON ext.oid = dep.refobjid
        WHERE (dep.classid, dep.objid, dep.deptype) = (class, object, 'x')
        UNION ALL
        SELECT des.objsubid, format(
            'COMMENT ON %s IS %L;',
            _idmint.label_target(class, object, des.objsubid), des.description
        )
        FROM pg_description AS des
        WHERE (des.classoid, des.objoid) = (class, object)
        UNION ALL
        SELECT sec.objsubid, format(
            'SECURITY LABEL FOR %I ON %s IS %L;',
            sec.provider, _idmint.label_target(class, object, sec.objsubid), sec.label
        )
        FROM pg_seclabel AS sec
        WHERE (sec.classoid, sec.objoid) = (class, object)
    ) AS found (part, statement)
    WHERE parts IS NULL OR found.part = ANY (parts)
    ORDER BY found.part, found.statement COLLATE "C";
END;

-- The statements that make an index the one that its table is clustered on, or identified by.
CREATE FUNCTION _idmint.index_marks(index regclass) RETURNS SETOF text
STABLE ROWS 1 SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT format('ALTER TABLE ONLY %s %s %I;', ind.indrelid::regclass, own.mark, rel.relname)
    FROM pg_index AS ind
    JOIN pg_class AS rel ON rel.oid = ind.indexrelid
    CROSS JOIN unnest(ARRAY[
        CASE WHEN ind.indisclustered THEN 'CLUSTER ON' END,
        CASE WHEN ind.indisreplident THEN 'REPLICA IDENTITY USING INDEX' END
    ]) AS own (mark)
    WHERE ind.indexrelid = index
        AND own.mark IS NOT NULL;
END;

CREATE FUNCTION _idmint.index_statistics(index regclass) RETURNS SETOF text
STABLE ROWS 1 SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT format(
        'ALTER INDEX %s ALTER COLUMN %s SET STATISTICS %s;', index, att.attnum, att.attstattarget
    )
    FROM pg_attribute AS att
    WHERE att.attrelid = index
        AND att.attstattarget >= 0;
END;

CREATE FUNCTION _idmint.index_details(index regclass) RETURNS SETOF text
STABLE ROWS 1
BEGIN ATOMIC
    SELECT _idmint.index_marks(index)
    UNION ALL
    SELECT _idmint.index_statistics(index);
END;
