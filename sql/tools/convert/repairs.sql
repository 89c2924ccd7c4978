-- Giving back what the server loses when it rebuilds indexes, constraints and statistics for a new type.

-- The server makes up the names of partitions' indexes, and one may get another's. So they all step aside first.
CREATE FUNCTION _idmint_name_indexes(roots regclass[], partitions regclass[], names name[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    renamed record;
BEGIN
    FOR renamed IN
        SELECT relid, CASE WHEN aside THEN 'idmint_' || relid::oid ELSE name END AS name
          FROM (SELECT relid, indrelid, root FROM (SELECT DISTINCT unnest(roots)) AS trees (root), pg_partition_tree(root)
                  JOIN pg_index ON indexrelid = relid) AS indexes
          JOIN unnest(roots, partitions, names) AS wanted (root, indrelid, name) USING (root, indrelid)
          JOIN pg_class ON oid = relid AND relname <> name COLLATE "C", unnest('{t, f}'::boolean[]) AS aside
         ORDER BY aside DESC
    LOOP
        EXECUTE format('ALTER INDEX %s RENAME TO %I', renamed.relid, renamed.name);
    END LOOP;
END
$$;
COMMENT ON FUNCTION _idmint_name_indexes(regclass[], regclass[], name[]) IS 'internal: names the partitions of partitioned indexes';

CREATE FUNCTION _idmint_constraint_repairs(columns idmint_column[]) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH inherited AS (
        SELECT DISTINCT c.oid, conrelid, conname, contype, conparentid
          FROM unnest(columns), @extschema@._idmint_users_of('pg_class'::regclass, rel::oid, attnum::integer)
          JOIN pg_constraint c ON (c.tableoid, c.oid) = (class, object)
         WHERE narrow AND (conparentid <> 0 OR coninhcount > 0)
           -- A foreign key to a partitioned table has a part for each partition, which nobody names.
           AND NOT EXISTS (SELECT FROM pg_constraint above WHERE (above.oid, above.conrelid) = (c.conparentid, c.conrelid))
    )
    SELECT line FROM (
        SELECT 1, format('ALTER TABLE %s RENAME CONSTRAINT %I TO %I;', own.conrelid::regclass, top.conname, own.conname)
          FROM inherited own, LATERAL (
                   WITH RECURSIVE above AS (SELECT own.conparentid, own.conname UNION ALL
                                            SELECT c.conparentid, c.conname FROM above JOIN pg_constraint c ON c.oid = above.conparentid)
                   SELECT conname FROM above WHERE conparentid = 0) AS top
         WHERE contype = 'f' AND own.conname <> top.conname
        UNION ALL
        SELECT 2, @extschema@._idmint_labels('pg_constraint'::regclass, oid) FROM inherited
    ) AS lines (rank, line) ORDER BY rank, line COLLATE "C"
$$;
COMMENT ON FUNCTION _idmint_constraint_repairs(idmint_column[])
    IS 'internal: statements that give the constraints of partitions and children their names and comments back';

CREATE FUNCTION _idmint_index_repairs(columns idmint_column[]) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH indexes AS (
        SELECT index, indrelid::regclass AS rel, own.relname, own.relispartition, own.relkind, own.reloptions, own.reltablespace,
               root.oid::regclass AS root, root.reloptions AS root_options, root.reltablespace AS root_tablespace
          FROM @extschema@._idmint_indexes_on(columns) AS index JOIN pg_index ON indexrelid = index JOIN pg_class own ON own.oid = index
          LEFT JOIN pg_class root ON root.oid = CASE WHEN own.relispartition THEN pg_partition_root(index) END
    )
    SELECT line FROM (
        SELECT 1, format('SELECT %s(%L, %L, %L);', '@extschema@._idmint_name_indexes', array_agg(root ORDER BY index::text COLLATE "C"),
                         array_agg(rel ORDER BY index::text COLLATE "C"), array_agg(relname ORDER BY index::text COLLATE "C"))
          FROM indexes WHERE relispartition HAVING count(*) > 0
        UNION ALL
        SELECT n + 1, format('ALTER INDEX %s %s;', index, change)
          FROM indexes, unnest(ARRAY[
                   'RESET (' || (SELECT string_agg(quote_ident(option_name), ', ') FROM pg_options_to_table(root_options)) || ')',
                   'SET ' || @extschema@._idmint_options(reloptions, ''::text)]) WITH ORDINALITY AS changes (change, n)
         WHERE relispartition AND relkind = 'i' AND reloptions IS DISTINCT FROM root_options AND change IS NOT NULL
        UNION ALL
        SELECT 4, format('ALTER INDEX %s SET TABLESPACE %I;', index, spcname)
          FROM indexes JOIN pg_database ON datname = current_database()
          JOIN pg_tablespace t ON t.oid = coalesce(nullif(reltablespace, 0), dattablespace)
         WHERE reltablespace <> root_tablespace
        UNION ALL
        -- The server keeps the marks and the comment of an index that is no partition.
        SELECT 5, line FROM indexes, LATERAL (SELECT @extschema@._idmint_index_details(index)
                                              UNION ALL SELECT @extschema@._idmint_labels('pg_class'::regclass, index::oid)) AS lines (line)
         WHERE relispartition OR starts_with(line, 'ALTER INDEX')
        UNION ALL
        SELECT 6, unnest(details)
          FROM (SELECT DISTINCT class, object, host
                  FROM unnest(columns), @extschema@._idmint_users_of('pg_class'::regclass, rel::oid, attnum::integer)
                 WHERE narrow AND class = 'pg_statistic_ext'::regclass) AS statistics, @extschema@._idmint_rebuild(class, object, host)
    ) AS lines (rank, line) ORDER BY rank, line COLLATE "C"
$$;
COMMENT ON FUNCTION _idmint_index_repairs(idmint_column[])
    IS 'internal: statements that give indexes and statistics their names, options, marks and comments back, with NULLs among them';
