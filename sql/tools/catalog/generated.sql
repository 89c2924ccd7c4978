-- Finding the columns that a 64-bit generator fills.

-- The layout in a column's default, or NULL, so that one faulty default stops no tool.
CREATE FUNCTION _idmint.try_default(tbl regclass, attnum smallint, passive boolean)
RETURNS @extschema@.id_layout
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN _idmint.read_default(tbl, attnum, passive);
EXCEPTION WHEN others THEN
    RETURN NULL;
END
$$;

-- The generators, and the functions that may call them. The catalog does not record what a body in
-- quotes calls, so that is searched for the name.
CREATE FUNCTION _idmint.generating_routines() RETURNS SETOF oid
STABLE ROWS 10 SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH RECURSIVE candidates AS MATERIALIZED (
        SELECT
            pro.oid,
            pro.proname,
            lower(pro.prosrc) AS source,
            ARRAY(
                SELECT dep.refobjid
                FROM pg_depend AS dep
                WHERE (dep.classid, dep.objid) = (pro.tableoid, pro.oid)
                    AND dep.refclassid = pro.tableoid
            ) AS called
        FROM pg_proc AS pro
        WHERE pro.oid >= _idmint.first_user_oid()
            AND pro.provolatile = 'v'
            AND pro.prorettype NOT IN ('trigger'::regtype, 'void'::regtype)
            AND NOT _idmint.is_own_routine(pro.oid, pro.pronamespace, pro.proname)
    ),

    generating (routine, name) AS (
        SELECT pro.oid, pro.proname
        FROM pg_proc AS pro
        WHERE pro.oid = ANY (_idmint.generators())
        UNION
        SELECT candidates.oid, candidates.proname
        FROM generating
        JOIN candidates
            ON strpos(candidates.source, lower(generating.name)) > 0
            OR generating.routine = ANY (candidates.called)
    )

    SELECT generating.routine
    FROM generating;
END;

-- The columns whose default, or whose domain's default, calls one of those.
CREATE FUNCTION _idmint.generating_defaults()
RETURNS TABLE (tbl regclass, col name, attnum smallint, is_bigint boolean)
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH callers (class, object) AS MATERIALIZED (
        SELECT DISTINCT dep.classid, dep.objid
        FROM _idmint.generating_routines() AS generating (routine)
        JOIN pg_depend AS dep
            ON (dep.refclassid, dep.refobjid) = ('pg_proc'::regclass, generating.routine)
    ),

    filled AS (
        SELECT att.attrelid, att.attname, att.attnum, att.atttypid
        FROM callers
        JOIN pg_attrdef AS def ON (def.tableoid, def.oid) = (callers.class, callers.object)
        JOIN pg_attribute AS att ON (att.attrelid, att.attnum) = (def.adrelid, def.adnum)
        UNION ALL
        SELECT att.attrelid, att.attname, att.attnum, att.atttypid
        FROM callers
        JOIN pg_depend AS dep ON (dep.refclassid, dep.refobjid) = (callers.class, callers.object)
        JOIN pg_attribute AS att ON (att.attrelid, att.attnum) = (dep.objid, dep.objsubid)
        WHERE callers.class = 'pg_type'::regclass
            AND dep.classid = 'pg_class'::regclass
            AND NOT att.atthasdef
    )

    SELECT
        filled.attrelid::regclass,
        filled.attname,
        filled.attnum,
        typ.typlen = 8 AND typ.typcategory = 'N'
    FROM filled
    JOIN pg_class AS rel ON rel.oid = filled.attrelid
    JOIN pg_type AS typ ON typ.oid = filled.atttypid
    WHERE rel.relkind IN ('r', 'p', 'f')
        AND rel.relpersistence <> 't';
END;

-- Those columns and their partitions, with the layout if it is known. A passive search waits for
-- no lock and runs no user's code.
CREATE FUNCTION _idmint.generated_columns(passive boolean) RETURNS SETOF _idmint.filled_column
SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH RECURSIVE found (rel, name, layout, root) AS (
        SELECT
            def.tbl::oid,
            def.col,
            CASE WHEN def.is_bigint THEN _idmint.try_default(def.tbl, def.attnum, passive) END,
            def.tbl::oid
        FROM _idmint.generating_defaults() AS def
        -- No bound body may compare layouts: pg_upgrade restores it before their operator class.
        UNION ALL
        -- A partition gets IDs through its parent, whatever its own default is.
        SELECT inh.inhrelid, found.name, found.layout, found.root
        FROM found
        JOIN pg_inherits AS inh ON inh.inhparent = found.rel
    ),

    sized AS (
        SELECT found.*, count(*) OVER (PARTITION BY found.root) AS family_size
        FROM found
    )

    SELECT DISTINCT ON (sized.rel, sized.name, sized.layout::text)
        sized.rel::regclass, sized.name, att.attnum, sized.layout, sized.root::regclass
    FROM sized
    JOIN pg_attribute AS att ON (att.attrelid, att.attname) = (sized.rel, sized.name)
    JOIN pg_class AS rel ON rel.oid = sized.rel
    WHERE rel.relpersistence = 'p'
        OR (rel.relpersistence = 'u' AND NOT pg_is_in_recovery())
    ORDER BY sized.rel ASC, sized.name ASC, sized.layout::text ASC, sized.family_size DESC;
END;

-- The condition that a column holds an ID of a node.
CREATE FUNCTION _idmint.node_condition(col name, layout @extschema@.id_layout, node integer)
RETURNS text
STABLE STRICT
BEGIN ATOMIC
    SELECT format(
        ' AND (%I OPERATOR(pg_catalog.&) %s) OPERATOR(pg_catalog.=) %s',
        col,
        _idmint.make_id(first.at, _idmint.node_of(last.id, layout), 0, layout),
        _idmint.make_id(first.at, node, 0, layout)
    )
    FROM _idmint.epoch_of(layout) AS first (at)
    CROSS JOIN _idmint.highest_id(first.at, layout) AS last (id);
END;

-- The query for a column's newest ID from since up to until, or NULL for a partitioned table. With
-- a node, only its IDs count. IDs of a second era are negative, and newer than all others. With
-- ONLY, TimescaleDB would leave compressed rows out.
CREATE FUNCTION _idmint.newest_query(
    tbl regclass, attnum smallint, layout @extschema@.id_layout,
    since timestamptz, until timestamptz, node integer
) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    own record;
    search text;
    first_era text;
BEGIN
    SELECT att.attname, rel.relhassubclass
    INTO own
    FROM pg_attribute AS att
    JOIN pg_class AS rel ON rel.oid = att.attrelid
    WHERE (att.attrelid, att.attnum) = (tbl, newest_query.attnum)
        AND rel.relkind <> 'p';
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;

    search := format(
        'SELECT pg_catalog.max(%I)::bigint FROM %s%s WHERE true%s',
        own.attname, CASE WHEN own.relhassubclass THEN 'ONLY ' END, tbl,
        _idmint.node_condition(own.attname, layout, node)
    );
    first_era := format(
        '%1$s AND %2$I OPERATOR(pg_catalog.>) %3$s AND %2$I OPERATOR(pg_catalog.<=) %4$s',
        search, own.attname, _idmint.last_before(since, layout), _idmint.last_before(until, layout)
    );
    IF NOT _idmint.has_era(layout) THEN
        RETURN first_era;
    END IF;
    RETURN format(
        'SELECT coalesce((%1$s AND %2$I OPERATOR(pg_catalog.>=) %3$L::bigint '
        'AND %2$I OPERATOR(pg_catalog.<) %4$L::bigint), (%5$s))',
        search, own.attname,
        _idmint.second_era_from(since, layout), _idmint.second_era_from(until, layout), first_era
    );
END
$$;

-- Whether a column starts an index, or else its table is small.
CREATE FUNCTION _idmint.is_quick_to_search(tbl regclass, attnum smallint) RETURNS boolean
VOLATILE
RETURN EXISTS (
    SELECT
    FROM pg_index AS ind
    JOIN pg_class AS rel ON rel.oid = ind.indexrelid
    JOIN pg_am AS am ON am.oid = rel.relam
    WHERE (ind.indrelid, ind.indkey[0]) = (tbl, attnum)
        AND am.amname = 'btree'
        AND ind.indisvalid
        AND ind.indpred IS NULL
) OR pg_relation_size(tbl) <= pg_size_bytes('8 MB');

-- The generated columns of a time that start no index, and the functions that they call.
CREATE FUNCTION _idmint.unindexed_times()
RETURNS TABLE (tbl regclass, col name, attnum smallint, called oid[])
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT
        att.attrelid::regclass,
        att.attname,
        att.attnum,
        ARRAY(SELECT _idmint.calls_in(def.adbin))
    FROM pg_attrdef AS def
    JOIN pg_attribute AS att ON (att.attrelid, att.attnum) = (def.adrelid, def.adnum)
    JOIN pg_type AS typ ON typ.oid = att.atttypid
    JOIN pg_class AS rel ON rel.oid = att.attrelid
    WHERE att.attgenerated = 's'
        AND att.attinhcount = 0
        AND typ.typcategory = 'D'
        AND rel.relkind IN ('r', 'p')
        AND rel.relpersistence <> 't'
        AND NOT EXISTS (
            SELECT
            FROM pg_index AS ind
            WHERE (ind.indrelid, ind.indkey[0]) = (att.attrelid, att.attnum)
        );
END;
