-- Giving back what the server loses when it rebuilds indexes, constraints and statistics for a new
-- type.

-- Names the partitions of partitioned indexes. The server has made up their names, and one may
-- have got another's. So they all step aside first.
CREATE FUNCTION _idmint.name_indexes(
    roots _idmint.table_list, partitions _idmint.table_list, names _idmint.name_list
) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    indexes regclass[];
    their_names name[];
BEGIN
    SELECT coalesce(array_agg(member.relid), '{}'), array_agg(wanted.name)
    INTO indexes, their_names
    FROM (SELECT DISTINCT unnest(roots)) AS tree (root)
    CROSS JOIN pg_partition_tree(tree.root) AS member
    JOIN pg_index AS ind ON ind.indexrelid = member.relid
    JOIN pg_class AS rel ON rel.oid = member.relid
    JOIN unnest(roots, partitions, names) AS wanted (root, partition, name)
        ON (wanted.root, wanted.partition) = (tree.root, ind.indrelid)
    WHERE rel.relname <> wanted.name COLLATE "C";

    FOR place IN 1 .. cardinality(indexes) LOOP
        EXECUTE format('ALTER INDEX %s RENAME TO idmint_%s', indexes[place], indexes[place]::oid);
    END LOOP;
    FOR place IN 1 .. cardinality(indexes) LOOP
        EXECUTE format('ALTER INDEX %s RENAME TO %I', indexes[place], their_names[place]);
    END LOOP;
END
$$;

-- The indexes on the narrow columns that are partitions, each with the topmost index above it.
CREATE FUNCTION _idmint.partition_indexes(columns _idmint.column_list)
RETURNS TABLE (index regclass, root regclass)
STABLE
BEGIN ATOMIC
    SELECT used.index, pg_partition_root(used.index)
    FROM _idmint.indexes_on(columns) AS used (index)
    JOIN pg_class AS rel ON rel.oid = used.index
    WHERE rel.relispartition;
END;

CREATE FUNCTION _idmint.index_name_repairs(columns _idmint.column_list) RETURNS SETOF text
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT format(
        'SELECT _idmint.name_indexes(%L, %L, %L);',
        array_agg(part.root ORDER BY part.index::text COLLATE "C"),
        array_agg(ind.indrelid::regclass ORDER BY part.index::text COLLATE "C"),
        array_agg(rel.relname ORDER BY part.index::text COLLATE "C")
    )
    FROM _idmint.partition_indexes(columns) AS part
    JOIN pg_index AS ind ON ind.indexrelid = part.index
    JOIN pg_class AS rel ON rel.oid = part.index
    HAVING count(*) > 0;
END;

-- A rebuilt partition of an index has the options of the topmost one. RESET sorts before SET.
CREATE FUNCTION _idmint.index_option_repairs(columns _idmint.column_list) RETURNS SETOF text
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT format('ALTER INDEX %s %s;', part.index, repair.change)
    FROM _idmint.partition_indexes(columns) AS part
    JOIN pg_class AS own ON own.oid = part.index
    JOIN pg_class AS root ON root.oid = part.root
    CROSS JOIN unnest(ARRAY[
        (
            SELECT 'RESET (' || string_agg(quote_ident(opt.option_name), ', ') || ')'
            FROM pg_options_to_table(root.reloptions) AS opt
        ),
        'SET ' || _idmint.options(own.reloptions, '')
    ]) WITH ORDINALITY AS repair (change, step)
    WHERE own.relkind = 'i'
        AND own.reloptions IS DISTINCT FROM root.reloptions
        AND repair.change IS NOT NULL
    ORDER BY repair.step, part.index::text COLLATE "C";
END;

CREATE FUNCTION _idmint.index_tablespace_repairs(columns _idmint.column_list) RETURNS SETOF text
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT format('ALTER INDEX %s SET TABLESPACE %I;', part.index, spc.spcname)
    FROM _idmint.partition_indexes(columns) AS part
    JOIN pg_class AS own ON own.oid = part.index
    JOIN pg_class AS root ON root.oid = part.root
    JOIN pg_database AS dat ON dat.datname = current_database()
    JOIN pg_tablespace AS spc ON spc.oid = coalesce(nullif(own.reltablespace, 0), dat.dattablespace)
    WHERE own.reltablespace <> root.reltablespace
    ORDER BY part.index::text COLLATE "C";
END;

-- The server keeps the marks and the comment of an index that is no partition. It keeps no index's
-- statistics targets, nor the extensions that it depends on.
CREATE FUNCTION _idmint.index_detail_repairs(columns _idmint.column_list) RETURNS SETOF text
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT repair.statement
    FROM _idmint.indexes_on(columns) AS used (index)
    JOIN pg_class AS rel ON rel.oid = used.index
    CROSS JOIN LATERAL (
        SELECT _idmint.index_details(used.index)
        UNION ALL
        SELECT _idmint.labels('pg_class', used.index)
    ) AS repair (statement)
    WHERE rel.relispartition OR starts_with(repair.statement, 'ALTER INDEX')
    ORDER BY repair.statement COLLATE "C";
END;

CREATE FUNCTION _idmint.statistics_repairs(columns _idmint.column_list) RETURNS SETOF text
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT repair.statement
    FROM (
        SELECT DISTINCT direct.class, direct.object
        FROM _idmint.users_of_narrow(columns) AS direct
        WHERE direct.class = 'pg_statistic_ext'::regclass
    ) AS stx
    CROSS JOIN _idmint.rebuild(stx.class, stx.object, _idmint.host_of(stx.class, stx.object))
        AS rebuilt
    CROSS JOIN unnest(rebuilt.details) AS repair (statement)
    ORDER BY repair.statement COLLATE "C";
END;

-- The constraints on the narrow columns that a partition or a child has from its parent.
CREATE FUNCTION _idmint.inherited_constraints(columns _idmint.column_list) RETURNS SETOF oid
STABLE
BEGIN ATOMIC
    SELECT DISTINCT con.oid
    FROM _idmint.users_of_narrow(columns) AS direct
    JOIN pg_constraint AS con ON (con.tableoid, con.oid) = (direct.class, direct.object)
    WHERE (con.conparentid <> 0 OR con.coninhcount > 0)
        -- A foreign key to a partitioned table has a part for each partition, which nobody names.
        AND NOT EXISTS (
            SELECT
            FROM pg_constraint AS above
            WHERE (above.oid, above.conrelid) = (con.conparentid, con.conrelid)
        );
END;

-- A partition's rebuilt foreign key has the name of the topmost one.
CREATE FUNCTION _idmint.constraint_name_repairs(columns _idmint.column_list) RETURNS SETOF text
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH RECURSIVE chain (own, above, name) AS (
        SELECT con.oid, con.conparentid, con.conname
        FROM _idmint.inherited_constraints(columns) AS inherited (object)
        JOIN pg_constraint AS con ON con.oid = inherited.object
        WHERE con.contype = 'f'
        UNION ALL
        SELECT chain.own, con.conparentid, con.conname
        FROM chain
        JOIN pg_constraint AS con ON con.oid = chain.above
    )

    SELECT format(
        'ALTER TABLE %s RENAME CONSTRAINT %I TO %I;', own.conrelid::regclass, top.name, own.conname
    )
    FROM chain AS top
    JOIN pg_constraint AS own ON own.oid = top.own
    WHERE top.above = 0
        AND top.name <> own.conname
    ORDER BY own.conrelid::regclass::text COLLATE "C", top.name;
END;

CREATE FUNCTION _idmint.constraint_comment_repairs(columns _idmint.column_list) RETURNS SETOF text
STABLE
BEGIN ATOMIC
    SELECT repair.statement
    FROM _idmint.inherited_constraints(columns) AS inherited (object)
    CROSS JOIN _idmint.labels('pg_constraint', inherited.object) AS repair (statement)
    ORDER BY repair.statement COLLATE "C";
END;
