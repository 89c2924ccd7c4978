-- Giving partitions back what the server loses when it widens their columns.

-- The server rebuilds the indexes and constraints of partitions without their comments, and gives
-- the indexes new names. Those are not known beforehand, hence the DO.
CREATE FUNCTION _idmint_partition_repairs(columns idmint_column[]) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH children AS (
        SELECT DISTINCT rel FROM unnest(columns) WHERE inherited AND narrow
    ), indexes AS (
        SELECT rel, indexrelid::regclass AS index, i.relname, concat_ws('_', t.relname,
                   (SELECT string_agg(attname, '_' ORDER BY attnum) FROM pg_attribute
                     WHERE attrelid = indexrelid AND NOT indisprimary)) AS usual_stem
          FROM children
          JOIN pg_class t ON t.oid = rel
          JOIN pg_index ON indrelid = rel
          JOIN pg_class i ON i.oid = indexrelid AND i.relispartition
    )
    SELECT format('DO %L;', format(
               'DECLARE i pg_catalog.regclass := (SELECT relid FROM pg_catalog.pg_partition_tree(%L), '
               'pg_catalog.pg_index WHERE indexrelid = relid::pg_catalog.oid AND indrelid = '
               '%L::pg_catalog.regclass::pg_catalog.oid); BEGIN IF pg_catalog.to_regclass(%L) IS NULL '
               'THEN EXECUTE pg_catalog.concat(''ALTER INDEX '', i, %L); END IF; END',
               pg_partition_root(index), rel, index, format(' RENAME TO %I', relname)))
      FROM indexes WHERE regexp_replace(relname, '_(pkey|key|idx)$', '') <> usual_stem
    UNION ALL
    SELECT format('COMMENT ON INDEX %s IS %L;', index, description)
      FROM indexes, obj_description(index, 'pg_class') AS description WHERE description IS NOT NULL
    UNION ALL
    SELECT format('COMMENT ON CONSTRAINT %I ON %s IS %L;', conname, rel, description)
      FROM children JOIN pg_constraint c ON conrelid = rel,
           obj_description(c.oid, 'pg_constraint') AS description WHERE description IS NOT NULL
$$;
COMMENT ON FUNCTION _idmint_partition_repairs(idmint_column[])
    IS 'internal: statements that give partitions their index names and comments back';
