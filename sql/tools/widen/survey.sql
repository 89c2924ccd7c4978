-- Which columns a widening is about, and what is built on them.

-- A key is a serial or identity column, as for a conversion. A primary key without one counts with its integer columns.
CREATE FUNCTION _idmint.integer_keys(tbl regclass) RETURNS SETOF name STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT col FROM (
        SELECT 1, col FROM _idmint.counted_keys(ARRAY[tbl])
        UNION ALL
        SELECT CASE WHEN attnum = ANY (partattrs) THEN 3 ELSE 2 END, attname
          FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey) LEFT JOIN pg_partitioned_table ON partrelid = tbl
         WHERE (conrelid, contype) = (tbl, 'p')
           -- The planner may try this on any column first, and a system column would be an error.
           AND CASE WHEN attnum = ANY (conkey)
                    THEN _idmint.base_type(tbl, attname) = ANY ('{smallint, integer, bigint}'::regtype[]) END
    ) AS keys (rank, col) ORDER BY rank FETCH FIRST ROW WITH TIES
$$;
COMMENT ON FUNCTION _idmint.integer_keys(regclass) IS 'internal: the columns that idmint_widen takes for a table''s key';

CREATE FUNCTION _idmint.named_column(written text, path text, OUT tbl regclass, OUT col name)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    parts constant text[] := regexp_match(CASE WHEN octet_length(written) <= 1024 THEN written END, '^(.+)[.]([^."]+|(?:[[:space:]]*"[^"]*")+[[:space:]]*)$');
    table_name constant text := parts[1];
BEGIN
    IF parts IS NULL THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('invalid column in also: "%s"', left(written, 64)), HINT = 'Write table.column, or schema.table.column.';
    END IF;
    PERFORM set_config('search_path', path, true);
    tbl := table_name::pg_catalog.regclass;
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
    col := _idmint.column_name(tbl, btrim(parts[2], E' \t\r\n')::name);
    IF _idmint.base_type(tbl, col) <> ALL ('{smallint, integer, bigint, smallint[], integer[], bigint[]}'::regtype[]) THEN
        RAISE datatype_mismatch USING MESSAGE = format('column "%s" of %s is neither an integer nor an array of them', col, tbl);
    END IF;
END
$$;
COMMENT ON FUNCTION _idmint.named_column(text, text) IS 'internal: the column that table.column means on this search path';

-- A table's columns are swapped together, so any that has a shadow already joins in.
CREATE FUNCTION _idmint.widen_columns(tables _idmint.table_list, cols _idmint.name_list) RETURNS _idmint.key_column[]
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    columns constant _idmint.key_column[] := array(
        SELECT own FROM _idmint.key_columns(tables, cols) AS own ORDER BY rel::text COLLATE "C", attnum);
    more record;
BEGIN
    SELECT array_agg(tbl) AS tables, array_agg(col) AS cols INTO more FROM _idmint.shadowed()
     WHERE tbl IN (SELECT rel FROM unnest(columns)) AND (tbl, col) NOT IN (SELECT rel, attname FROM unnest(columns));
    RETURN CASE WHEN more.tables IS NULL THEN columns ELSE _idmint.widen_columns(tables || more.tables, cols || more.cols) END;
END
$$;
COMMENT ON FUNCTION _idmint.widen_columns(_idmint.table_list, _idmint.name_list) IS 'internal: all the columns of a widening';

CREATE FUNCTION _idmint.narrow(columns _idmint.column_list)
RETURNS TABLE (
    tbl regclass, col name, attnum smallint, shadow name, wide_type text, is_top boolean, is_leaf boolean, starts_not_null boolean
)
STABLE ROWS 3 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT rel, own.attname, own.attnum, _idmint.shadow(own.attname), CASE WHEN attlen < 0 THEN 'bigint[]' ELSE 'bigint' END,
           NOT inherited, relkind = 'r',
           attnotnull AND NOT EXISTS (SELECT FROM pg_inherits JOIN pg_attribute above ON (attrelid, attname) = (inhparent, own.attname)
                                       WHERE inhrelid = rel AND above.attnotnull)
      FROM unnest(columns) AS own JOIN pg_attribute a ON (attrelid, a.attnum) = (rel, own.attnum) JOIN pg_class c ON c.oid = rel
     WHERE narrow
$$;
COMMENT ON FUNCTION _idmint.narrow(_idmint.column_list) IS 'internal: what a widening needs to know of each column that it replaces';

CREATE FUNCTION _idmint.update_triggers(columns _idmint.column_list) RETURNS TABLE (object oid, host regclass, is_guarded boolean)
STABLE ROWS 2 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT t.oid, tgrelid::regclass, (tgqual::text ~ format(':funcid %s ', '_idmint.is_no_backfill'::regproc::oid)) IS TRUE
      FROM pg_trigger t JOIN pg_proc p ON p.oid = tgfoid, LATERAL (VALUES (16)) AS bits (on_update)
     WHERE tgrelid IN (SELECT rel FROM unnest(columns) WHERE narrow) AND tgtype & on_update <> 0 AND NOT _idmint.is_scaffold(tgname)
       AND NOT (tgisinternal AND proname ~ '^(RI_FKey_|unique_key_recheck$)')
$$;
COMMENT ON FUNCTION _idmint.update_triggers(_idmint.column_list) IS 'internal: the users'' triggers that a backfill would fire';

CREATE FUNCTION _idmint.widen_dependents(columns _idmint.column_list) RETURNS _idmint.dependent[]
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT array(SELECT found FROM _idmint.dependents(columns) AS found
                  WHERE NOT EXISTS (SELECT FROM pg_trigger t WHERE (t.tableoid, t.oid) = (class, object) AND _idmint.is_scaffold(tgname))
                    AND NOT EXISTS (SELECT FROM pg_class WHERE oid = host AND _idmint.is_scaffold(relname)))
$$;
COMMENT ON FUNCTION _idmint.widen_dependents(_idmint.column_list)
    IS 'internal: what is built on these columns, but for a widening''s own objects';

CREATE FUNCTION _idmint.on_shadows(columns _idmint.column_list)
RETURNS TABLE (class regclass, object oid, host regclass, level integer, is_ours boolean)
STABLE ROWS 2 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT found.*, (_idmint.is_scaffold((SELECT relname FROM pg_class WHERE oid = host))
                     OR (SELECT _idmint.is_scaffold(tgname) FROM pg_trigger t WHERE (t.tableoid, t.oid) = (class, object))) IS TRUE
      FROM _idmint.dependents(array(SELECT (tbl, shadow, shadow_number, true, false)::_idmint.key_column
                                                  FROM _idmint.shadowed() WHERE tbl IN (SELECT rel FROM unnest(columns)))) AS found
$$;
COMMENT ON FUNCTION _idmint.on_shadows(_idmint.column_list) IS 'internal: what is built on the shadows of these columns';
