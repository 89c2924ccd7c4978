-- What the catalog says about a table.

-- Refuses anything but a plain or a partitioned table.
CREATE FUNCTION _idmint.demand_table(tbl regclass) RETURNS void
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_class AS rel WHERE rel.oid = tbl AND rel.relkind IN ('r', 'p'))
    THEN
        RAISE wrong_object_type USING MESSAGE = format('%s is not a table', tbl);
    END IF;
END
$$;

-- Checks a list of tables, and returns each once, in order.
CREATE FUNCTION _idmint.tables(tables _idmint.table_list) RETURNS SETOF regclass
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    tbl regclass;
BEGIN
    IF tables IS NULL OR EXISTS (SELECT FROM unnest(tables) AS given (rel) WHERE given.rel IS NULL)
    THEN
        RAISE null_value_not_allowed USING MESSAGE = 'tables must not be NULL, nor hold one';
    END IF;
    FOR tbl IN
        SELECT given.rel
        FROM unnest(tables) AS given (rel)
        GROUP BY given.rel
        ORDER BY given.rel::text COLLATE "C"
    LOOP
        PERFORM _idmint.demand_table(tbl);
        RETURN NEXT tbl;
    END LOOP;
END
$$;

CREATE FUNCTION _idmint.owner_of(tbl regclass) RETURNS regrole
STABLE
BEGIN ATOMIC
    SELECT rel.relowner
    FROM pg_class AS rel
    WHERE rel.oid = tbl;
END;

-- A table, its partitions or children, and theirs.
CREATE FUNCTION _idmint.descendants(tbl regclass) RETURNS SETOF regclass
STABLE ROWS 2 SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH RECURSIVE family (rel) AS (
        SELECT tbl::oid
        UNION
        SELECT inh.inhrelid
        FROM family
        JOIN pg_inherits AS inh ON inh.inhparent = family.rel
    )

    SELECT family.rel::regclass
    FROM family;
END;

-- The tables that hold a table's rows: itself, or its partitions at the bottom.
CREATE FUNCTION _idmint.leaves_of(tbl regclass) RETURNS SETOF regclass
STABLE ROWS 2
BEGIN ATOMIC
    SELECT rel.oid::regclass
    FROM pg_class AS rel
    WHERE rel.relkind = 'r'
        AND rel.oid IN (
            SELECT tbl
            UNION ALL
            SELECT tree.relid FROM pg_partition_tree(tbl) AS tree
        )
    ORDER BY rel.oid;
END;

-- A relation's indexes, but for what a failed concurrent build has left.
CREATE FUNCTION _idmint.usable_indexes(tbl regclass) RETURNS SETOF regclass
STABLE ROWS 2
BEGIN ATOMIC
    SELECT ind.indexrelid::regclass
    FROM pg_index AS ind
    WHERE ind.indrelid = tbl
        AND ind.indisvalid
    ORDER BY ind.indexrelid;
END;

-- The primary key, unique or exclusion constraint that an index is there for, or NULL.
CREATE FUNCTION _idmint.constraint_of(index regclass) RETURNS oid
STABLE
BEGIN ATOMIC
    SELECT dep.refobjid
    FROM pg_depend AS dep
    WHERE (dep.classid, dep.objid) = ('pg_class'::regclass, index)
        AND (dep.refclassid, dep.deptype) = ('pg_constraint'::regclass, 'i');
END;

-- The topmost table that has this column. The column's IDs must differ within all of it.
CREATE FUNCTION _idmint.topmost_table(tbl regclass, col name) RETURNS regclass
STABLE
BEGIN ATOMIC
    WITH RECURSIVE above (rel, height) AS (
        SELECT tbl::oid, 0
        UNION ALL
        SELECT inh.inhparent, above.height + 1
        FROM above
        JOIN pg_inherits AS inh ON inh.inhrelid = above.rel
        JOIN pg_attribute AS att ON att.attrelid = inh.inhparent AND att.attname = col
    )

    SELECT above.rel::regclass
    FROM above
    ORDER BY above.height DESC, above.rel ASC
    LIMIT 1;
END;

CREATE FUNCTION _idmint.has_extension(extension name) RETURNS boolean
STABLE
RETURN EXISTS (SELECT FROM pg_extension AS ext WHERE ext.extname = extension);

-- Whether TimescaleDB manages a table, also one that has no chunk yet.
CREATE FUNCTION _idmint.is_hypertable(tbl regclass) RETURNS boolean
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    is_listed boolean := false;
BEGIN
    IF _idmint.has_extension('timescaledb') THEN
        EXECUTE $query$
            SELECT $1::text IN (
                SELECT format('%I.%I', own.hypertable_schema, own.hypertable_name)
                FROM timescaledb_information.hypertables AS own
            )
        $query$ INTO is_listed USING tbl;
    END IF;
    RETURN is_listed;
END
$$;

CREATE FUNCTION _idmint.this_database() RETURNS oid
STABLE
BEGIN ATOMIC
    SELECT dat.oid
    FROM pg_database AS dat
    WHERE dat.datname = current_database();
END;

-- The tables whose rows are not all in their own pages, so that only a query can read them.
CREATE FUNCTION _idmint.opaque_tables() RETURNS TABLE (tbl regclass, code text, reason text)
STABLE ROWS 10 LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY
    SELECT rel.oid::regclass, 'foreign', 'Its rows are on another server.'
    FROM pg_class AS rel
    WHERE rel.relkind = 'f';

    RETURN QUERY
    SELECT rel.oid::regclass, 'access_method', format('It is stored by %s.', am.amname)
    FROM pg_class AS rel
    JOIN pg_am AS am ON am.oid = rel.relam
    WHERE rel.relkind = 'r'
        AND am.amhandler <> 'heap_tableam_handler'::regproc;

    IF _idmint.has_extension('citus') THEN
        RETURN QUERY EXECUTE $query$
            SELECT dist.logicalrelid, 'citus', 'Citus keeps its rows in shards.'
            FROM pg_dist_partition AS dist
        $query$;
    END IF;

    IF _idmint.has_extension('timescaledb') THEN
        RETURN QUERY EXECUTE $query$
            SELECT
                to_regclass(format('%I.%I', chunk.chunk_schema, chunk.chunk_name)),
                'timescaledb',
                'TimescaleDB has compressed some of its rows.'
            FROM timescaledb_information.chunks AS chunk
            WHERE chunk.is_compressed
        $query$;
    END IF;
END
$$;

-- The subscriptions of this database. One that a dump has restored is not joined to its publisher
-- until someone enables it.
CREATE FUNCTION _idmint.subscriptions()
RETURNS TABLE (subscription oid, name name, is_joined boolean)
STABLE
BEGIN ATOMIC
    SELECT
        sub.oid,
        sub.subname,
        sub.subenabled
        OR EXISTS (SELECT FROM pg_subscription_rel AS rel WHERE rel.srsubid = sub.oid)
    FROM pg_subscription AS sub
    WHERE sub.subdbid = _idmint.this_database();
END;
