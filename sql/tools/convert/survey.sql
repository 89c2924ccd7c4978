-- What a conversion touches: the columns that hold a key's values, and all that is built on them.

CREATE TYPE idmint_column AS (rel regclass, attname name, attnum smallint, narrow boolean, inherited boolean);
COMMENT ON TYPE idmint_column IS 'internal: a column that holds a key''s values; a narrow one must be widened';

-- An object of a higher level may be built on one of a lower. The host is the relation that it is, or is part of.
CREATE TYPE idmint_dependent AS (class regclass, object oid, host regclass, level integer);
COMMENT ON TYPE idmint_dependent IS 'internal: an object that keeps a column from changing its type';

CREATE FUNCTION _idmint_key_columns(tables regclass[], cols name[]) RETURNS SETOF idmint_column
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE found (rel, name) AS (
        SELECT tbl::oid, col COLLATE "C" FROM unnest(tables, cols) AS keys (tbl, col)
        UNION
        SELECT next.* FROM found, LATERAL (
            -- pg_depend has an index on what is referred to, and pg_constraint has none.
            SELECT conrelid, referencing.attname
              FROM pg_attribute own
              JOIN pg_depend ON (refclassid, refobjid, refobjsubid) = ('pg_class'::regclass, own.attrelid, own.attnum)
              JOIN pg_constraint c ON (c.tableoid, c.oid, confrelid) = (classid, objid, refobjid)
              JOIN pg_attribute referencing
                ON (referencing.attrelid, referencing.attnum) = (conrelid, conkey[array_position(confkey, own.attnum)])
             WHERE (own.attrelid, own.attname) = (found.rel, found.name)
            UNION ALL
            -- A parent and its children must agree on a column's type.
            SELECT attrelid, attname
              FROM (SELECT inhrelid FROM pg_inherits WHERE inhparent = found.rel
                    UNION ALL SELECT inhparent FROM pg_inherits WHERE inhrelid = found.rel) AS family (member)
              JOIN pg_attribute ON (attrelid, attname) = (member, found.name)
        ) AS next
    )
    SELECT rel::regclass, attname, attnum, attlen IN (2, 4) OR atttypid = ANY ('{smallint[], integer[]}'::regtype[]), attinhcount > 0
      FROM found JOIN pg_attribute ON (attrelid, attname) = (rel, name)
$$;
COMMENT ON FUNCTION _idmint_key_columns(regclass[], name[])
    IS 'internal: some columns, and all that hold their values through foreign keys or inheritance';

CREATE FUNCTION _idmint_users_of(used_class regclass, used oid, part integer) RETURNS SETOF idmint_dependent
STABLE ROWS 2 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT CASE WHEN rulename = '_RETURN' THEN 'pg_class'::regclass ELSE classid END,
           CASE WHEN rulename = '_RETURN' THEN ev_class ELSE objid END,
           CASE classid::regclass
               WHEN 'pg_rewrite'::regclass THEN ev_class
               WHEN 'pg_trigger'::regclass THEN (SELECT tgrelid FROM pg_trigger WHERE oid = objid)
               WHEN 'pg_policy'::regclass THEN (SELECT polrelid FROM pg_policy WHERE oid = objid)
               WHEN 'pg_attrdef'::regclass THEN (SELECT adrelid FROM pg_attrdef WHERE oid = objid)
               WHEN 'pg_constraint'::regclass THEN (SELECT conrelid FROM pg_constraint WHERE oid = objid)
               WHEN 'pg_statistic_ext'::regclass THEN (SELECT stxrelid FROM pg_statistic_ext WHERE oid = objid)
               WHEN 'pg_publication_rel'::regclass THEN (SELECT prrelid FROM pg_publication_rel WHERE oid = objid)
               WHEN 'pg_class'::regclass THEN coalesce((SELECT indrelid FROM pg_index WHERE indexrelid = objid), objid)
           END::regclass, 0
      FROM pg_depend LEFT JOIN LATERAL (SELECT * FROM pg_rewrite r WHERE (r.tableoid, r.oid) = (classid, objid) LIMIT 1) AS rule ON true
     WHERE (refclassid, refobjid) = (used_class, used) AND refobjsubid = coalesce(part, refobjsubid) AND deptype IN ('n', 'a')
$$;
COMMENT ON FUNCTION _idmint_users_of(regclass, oid, integer)
    IS 'internal: the objects that use an object or one of its columns, with a view in place of its rule';

CREATE FUNCTION _idmint_dependents(columns idmint_column[]) RETURNS SETOF idmint_dependent
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE found AS (
        -- What the server does not rebuild itself. Generated columns are left to _idmint_convert_obstacles.
        SELECT class, object, host, 1 AS level
          FROM unnest(columns), @extschema@._idmint_users_of('pg_class'::regclass, rel::oid, attnum::integer)
         WHERE narrow AND class <> ALL ('{pg_constraint, pg_statistic_ext, pg_attrdef}'::regclass[])
           AND (class <> 'pg_class'::regclass OR (SELECT relkind IN ('v', 'm') FROM pg_class WHERE oid = object))
        UNION
        SELECT next.class, next.object, next.host, found.level + 1
          FROM found, LATERAL (
                   SELECT ARRAY[c.oid, t.oid, typarray] FROM pg_class c JOIN pg_type t ON t.oid = reltype
                    WHERE (c.tableoid, c.oid) = (found.class, found.object) AND relkind IN ('v', 'm') LIMIT 1
               ) AS view (oids),
               unnest('{pg_class, pg_type, pg_type}'::regclass[], oids) AS used (class, object),
               @extschema@._idmint_users_of(used.class, used.object, NULL::integer) AS next
         -- Views can be made to refer to each other in a circle.
         WHERE (next.class, next.object) <> (found.class, found.object) AND found.level < 100
    )
    SELECT class, object, host, max(level) FROM found GROUP BY class, object, host
$$;
COMMENT ON FUNCTION _idmint_dependents(idmint_column[]) IS 'internal: all that must be dropped before these columns are widened';

-- Before PostgreSQL 15, the generated column itself has the dependency; since then, its expression.
CREATE FUNCTION _idmint_generated_from(tbl regclass, source smallint) RETURNS TABLE (name name, expression text)
STABLE ROWS 1 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT attname, format('(%s)::%s', pg_get_expr(adbin, tbl), format_type(atttypid, atttypmod))
      FROM pg_attrdef d JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
     WHERE adrelid = tbl AND attgenerated <> '' AND adnum <> source AND EXISTS (
               SELECT FROM pg_depend
                WHERE (refclassid, refobjid, refobjsubid) = ('pg_class'::regclass, tbl, source)
                  AND (classid, objid, objsubid) IN ((d.tableoid, d.oid, 0), ('pg_class'::regclass, tbl, adnum)))
$$;
COMMENT ON FUNCTION _idmint_generated_from(regclass, smallint) IS 'internal: the columns that are generated from a column';

CREATE FUNCTION _idmint_foreign_keys(columns idmint_column[]) RETURNS TABLE (object oid, host regclass, tables bigint)
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT object, host, count(DISTINCT rel)
      FROM unnest(columns), @extschema@._idmint_users_of('pg_class'::regclass, rel::oid, attnum::integer)
      JOIN pg_constraint c ON (c.tableoid, c.oid) = (class, object)
     WHERE narrow AND contype = 'f' AND conparentid = 0 GROUP BY object, host
$$;
COMMENT ON FUNCTION _idmint_foreign_keys(idmint_column[])
    IS 'internal: the foreign keys that have a narrow column on either side, and in how many tables';

CREATE FUNCTION _idmint_indexes_on(columns idmint_column[]) RETURNS SETOF regclass
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT DISTINCT indexrelid::regclass FROM unnest(columns) JOIN pg_index ON indrelid = rel
     WHERE narrow AND (attnum = ANY (indkey) OR EXISTS (
               SELECT FROM pg_depend WHERE (classid, objid, refobjid, refobjsubid) = ('pg_class'::regclass, indexrelid, rel, attnum)))
$$;
COMMENT ON FUNCTION _idmint_indexes_on(idmint_column[]) IS 'internal: the indexes that use a narrow column';
