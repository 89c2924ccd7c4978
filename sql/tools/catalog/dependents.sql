-- The columns that hold a key's values, and all that is built on them.

-- The columns that refer to a column by a foreign key. pg_depend has an index on what is referred
-- to, and pg_constraint has none.
CREATE FUNCTION _idmint.referring_columns(tbl regclass, col name)
RETURNS TABLE (rel oid, attname name)
STABLE
BEGIN ATOMIC
    SELECT con.conrelid, theirs.attname
    FROM pg_attribute AS own
    JOIN pg_depend AS dep
        ON (dep.refclassid, dep.refobjid) = ('pg_class'::regclass, own.attrelid)
        AND dep.refobjsubid = own.attnum
    JOIN pg_constraint AS con
        ON (con.tableoid, con.oid, con.confrelid) = (dep.classid, dep.objid, dep.refobjid)
    JOIN pg_attribute AS theirs
        ON theirs.attrelid = con.conrelid
        AND theirs.attnum = con.conkey[array_position(con.confkey, own.attnum)]
    WHERE (own.attrelid, own.attname) = (tbl, col);
END;

-- The same column in a table's parents and children, which must agree on its type.
CREATE FUNCTION _idmint.inheriting_columns(tbl regclass, col name)
RETURNS TABLE (rel oid, attname name)
STABLE
BEGIN ATOMIC
    SELECT att.attrelid, att.attname
    FROM (
        SELECT inh.inhrelid FROM pg_inherits AS inh WHERE inh.inhparent = tbl
        UNION ALL
        SELECT inh.inhparent FROM pg_inherits AS inh WHERE inh.inhrelid = tbl
    ) AS family (member)
    JOIN pg_attribute AS att ON (att.attrelid, att.attname) = (family.member, col);
END;

-- Some columns, and all that hold their values through foreign keys or inheritance.
CREATE FUNCTION _idmint.key_columns(tables _idmint.table_list, cols _idmint.name_list)
RETURNS SETOF _idmint.key_column
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH RECURSIVE holders (rel, attname) AS (
        SELECT given.tbl::oid, given.col
        FROM unnest(tables, cols) AS given (tbl, col)
        UNION
        SELECT linked.rel, linked.attname
        FROM holders
        CROSS JOIN LATERAL (
            SELECT * FROM _idmint.referring_columns(holders.rel, holders.attname)
            UNION ALL
            SELECT * FROM _idmint.inheriting_columns(holders.rel, holders.attname)
        ) AS linked
    )

    SELECT
        att.attrelid::regclass,
        att.attname,
        att.attnum,
        att.attlen IN (2, 4) OR att.atttypid = ANY ('{smallint[], integer[]}'::regtype[]),
        att.attinhcount > 0
    FROM holders
    JOIN pg_attribute AS att ON (att.attrelid, att.attname) = (holders.rel, holders.attname);
END;

-- The relation that an object is, or is part of. NULL for one that is part of none.
CREATE FUNCTION _idmint.host_of(class regclass, object oid) RETURNS regclass
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    CASE class
    WHEN 'pg_rewrite'::regclass THEN
        RETURN (SELECT rul.ev_class FROM pg_rewrite AS rul WHERE rul.oid = object);
    WHEN 'pg_trigger'::regclass THEN
        RETURN (SELECT trg.tgrelid FROM pg_trigger AS trg WHERE trg.oid = object);
    WHEN 'pg_policy'::regclass THEN
        RETURN (SELECT pol.polrelid FROM pg_policy AS pol WHERE pol.oid = object);
    WHEN 'pg_attrdef'::regclass THEN
        RETURN (SELECT def.adrelid FROM pg_attrdef AS def WHERE def.oid = object);
    WHEN 'pg_constraint'::regclass THEN
        RETURN (SELECT con.conrelid FROM pg_constraint AS con WHERE con.oid = object);
    WHEN 'pg_statistic_ext'::regclass THEN
        RETURN (SELECT stx.stxrelid FROM pg_statistic_ext AS stx WHERE stx.oid = object);
    WHEN 'pg_publication_rel'::regclass THEN
        RETURN (SELECT pub.prrelid FROM pg_publication_rel AS pub WHERE pub.oid = object);
    WHEN 'pg_class'::regclass THEN
        RETURN coalesce(
            (SELECT ind.indrelid FROM pg_index AS ind WHERE ind.indexrelid = object), object
        );
    ELSE
        RETURN NULL;
    END CASE;
END
$$;

-- The objects that use an object, or one of its columns. A view stands in place of its rule.
CREATE FUNCTION _idmint.users_of(used_class regclass, used oid, part integer)
RETURNS TABLE (class regclass, object oid)
STABLE ROWS 2 SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT
        CASE WHEN viewed.rel IS NULL THEN dep.classid::regclass ELSE 'pg_class'::regclass END,
        coalesce(viewed.rel, dep.objid)
    FROM pg_depend AS dep
    LEFT JOIN LATERAL (
        SELECT rul.ev_class
        FROM pg_rewrite AS rul
        WHERE (rul.tableoid, rul.oid, rul.rulename) = (dep.classid, dep.objid, '_RETURN')
        LIMIT 1
    ) AS viewed (rel) ON true
    WHERE (dep.refclassid, dep.refobjid) = (used_class, used)
        AND dep.refobjsubid = coalesce(part, dep.refobjsubid)
        AND dep.deptype IN ('n', 'a');
END;

-- The objects that use the narrow ones among these columns, with the table of each such column.
CREATE FUNCTION _idmint.users_of_narrow(columns _idmint.column_list)
RETURNS TABLE (rel regclass, class regclass, object oid)
STABLE
BEGIN ATOMIC
    SELECT col.rel, used_by.class, used_by.object
    FROM unnest(columns) AS col
    CROSS JOIN _idmint.users_of('pg_class', col.rel, col.attnum) AS used_by
    WHERE col.narrow;
END;

-- A view, its row type and the array of that. No rows for any other object.
CREATE FUNCTION _idmint.faces_of_view(view_class regclass, view_object oid)
RETURNS TABLE (class regclass, object oid)
STABLE ROWS 3
BEGIN ATOMIC
    SELECT face.class, face.object
    FROM (
        SELECT ARRAY[rel.oid, typ.oid, typ.typarray]
        FROM pg_class AS rel
        JOIN pg_type AS typ ON typ.oid = rel.reltype
        WHERE (rel.tableoid, rel.oid) = (view_class, view_object)
            AND rel.relkind IN ('v', 'm')
        LIMIT 1
    ) AS found (objects)
    CROSS JOIN unnest('{pg_class, pg_type, pg_type}'::regclass[], found.objects)
        AS face (class, object);
END;

-- All that must be dropped before these columns are widened. The server rebuilds constraints,
-- statistics and indexes itself, and generated columns are an obstacle.
CREATE FUNCTION _idmint.dependents(columns _idmint.column_list) RETURNS SETOF _idmint.dependent
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH RECURSIVE found (class, object, level) AS (
        SELECT direct.class, direct.object, 1
        FROM _idmint.users_of_narrow(columns) AS direct
        WHERE direct.class <> ALL ('{pg_constraint, pg_statistic_ext, pg_attrdef}'::regclass[])
            AND (
                direct.class <> 'pg_class'::regclass
                OR (
                    SELECT rel.relkind IN ('v', 'm')
                    FROM pg_class AS rel
                    WHERE rel.oid = direct.object
                )
            )
        UNION
        SELECT above.class, above.object, found.level + 1
        FROM found
        CROSS JOIN _idmint.faces_of_view(found.class, found.object) AS face
        CROSS JOIN _idmint.users_of(face.class, face.object, NULL) AS above
        WHERE (above.class, above.object) <> (found.class, found.object)
            -- Views can be made to refer to each other in a circle.
            AND found.level < 100
    )

    SELECT found.class, found.object, _idmint.host_of(found.class, found.object), max(found.level)
    FROM found
    GROUP BY found.class, found.object;
END;

-- The indexes that use a narrow column.
CREATE FUNCTION _idmint.indexes_on(columns _idmint.column_list) RETURNS SETOF regclass
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT DISTINCT ind.indexrelid::regclass
    FROM unnest(columns) AS col
    JOIN pg_index AS ind ON ind.indrelid = col.rel
    WHERE col.narrow
        AND (
            col.attnum = ANY (ind.indkey)
            OR EXISTS (
                SELECT
                FROM pg_depend AS dep
                WHERE (dep.classid, dep.objid) = ('pg_class'::regclass, ind.indexrelid)
                    AND (dep.refobjid, dep.refobjsubid) = (col.rel, col.attnum)
            )
        );
END;
