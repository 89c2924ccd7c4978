-- What a conversion would touch, what it would miss, and what stands in its way.

CREATE FUNCTION idmint_key_columns(tbl regclass, col name)
RETURNS TABLE (rel regclass, attname name, attnum smallint, narrow boolean, inherited boolean)
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE found (rel, name) AS (
        SELECT tbl::oid, col
        UNION
        SELECT next.* FROM found, LATERAL (
            SELECT conrelid, referencing.attname
              FROM pg_constraint
              JOIN pg_attribute referenced ON referenced.attrelid = confrelid
              JOIN pg_attribute referencing
                ON (referencing.attrelid, referencing.attnum)
                 = (conrelid, conkey[array_position(confkey, referenced.attnum)])
             WHERE contype = 'f' AND confrelid = found.rel AND referenced.attname = found.name
            UNION ALL
            -- A parent and its children must agree on a column's type.
            SELECT attrelid, attname
              FROM pg_inherits
              JOIN pg_attribute ON attrelid IN (inhparent, inhrelid) AND attname = found.name
             WHERE found.rel IN (inhparent, inhrelid)
               AND EXISTS (SELECT FROM pg_attribute WHERE (attrelid, attname) = (inhparent, found.name))
        ) AS next
    )
    SELECT rel, attname, attnum, attlen IN (2, 4), attinhcount > 0
      FROM found JOIN pg_attribute ON (attrelid, attname) = (rel, name)
$$;
COMMENT ON FUNCTION idmint_key_columns(regclass, name)
    IS 'internal: a column, and all that hold its values through foreign keys or inheritance';

CREATE FUNCTION idmint_convert_obstacles(tbl regclass, col name, sample bigint) RETURNS SETOF text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    rule record;
    passes boolean;
BEGIN
    RETURN QUERY
    WITH keys AS (SELECT * FROM @extschema@.idmint_key_columns(tbl, col))
    -- The server rebuilds indexes, constraints, statistics and a column's own default, and no more.
    SELECT format('%s depends on %s.%I', coalesce(
               (SELECT pg_describe_object('pg_class'::regclass, ev_class, 0) FROM pg_rewrite r
                 WHERE (r.tableoid, r.oid) = (classid, objid) AND rulename = '_RETURN'),
               pg_describe_object(classid, objid, objsubid)), rel, attname)
      FROM keys JOIN pg_depend ON (refclassid, refobjid, refobjsubid) = ('pg_class'::regclass, rel, attnum)
     WHERE narrow AND CASE classid::regclass
               WHEN 'pg_constraint'::regclass THEN false
               WHEN 'pg_statistic_ext'::regclass THEN false
               WHEN 'pg_class'::regclass THEN objsubid <> 0 AND objsubid <> attnum
               WHEN 'pg_attrdef'::regclass THEN attnum <> (SELECT adnum FROM pg_attrdef WHERE oid = objid)
               ELSE true END
    UNION
    SELECT format('%s.%I is part of a partition key', rel, attname)
      FROM keys JOIN pg_depend
        ON (classid, objid, objsubid, refobjid, deptype) = ('pg_class'::regclass, rel, attnum, rel, 'i')
     WHERE narrow
    UNION
    SELECT format('%s.%I is of type %s', rel, attname, atttypid::regtype)
      FROM keys JOIN pg_attribute USING (attname)
     WHERE narrow AND attrelid = rel AND atttypid NOT IN ('smallint'::regtype, 'integer'::regtype)
    UNION
    SELECT format('%s.%I stores rows of %s', holder.oid::regclass, a.attname, rel)
      FROM keys
      JOIN pg_type t ON typrelid = rel
      JOIN pg_attribute a ON atttypid IN (t.oid, typarray)
      JOIN pg_class holder ON holder.oid = attrelid AND relkind IN ('r', 'p', 'm')
     WHERE narrow
    UNION
    SELECT format(CASE WHEN NOT pg_has_role(relowner, 'USAGE') THEN '%s belongs to another role'
                       ELSE '%s is a typed table' END, rel)
      FROM keys JOIN pg_class ON oid = rel
     WHERE (narrow OR rel = tbl) AND NOT pg_has_role(relowner, 'USAGE') OR narrow AND reloftype <> 0;

    -- Rules on the value alone must let a new ID in.
    FOR rule IN
        SELECT attname, pg_get_expr(conbin, conrelid) AS test,
               format('constraint %I on %s would refuse new IDs', conname, rel) AS obstacle
          FROM @extschema@.idmint_key_columns(tbl, col)
          JOIN pg_constraint ON (conrelid, contype, conkey) = (rel, 'c', ARRAY[attnum])
        UNION ALL
        SELECT attname, coalesce(string_agg(coalesce(pg_get_partition_constraintdef(inhrelid), 'true'),
                                            ' OR ') FILTER (WHERE inhrelid IS NOT NULL), 'false'),
               format('%s has no partition for new IDs; see idmint_create_partitions', rel)
          FROM @extschema@.idmint_key_columns(tbl, col)
          JOIN pg_partitioned_table ON (partrelid, partnatts, partattrs[0]) = (rel, 1, attnum)
          LEFT JOIN pg_inherits ON inhparent = rel
         WHERE partstrat <> 'h' AND NOT narrow AND NOT inherited
         GROUP BY rel, attname
    LOOP
        EXECUTE format('SELECT %s FROM (SELECT $1) AS new (%I)', rule.test, rule.attname)
           INTO passes USING sample;
        IF NOT passes THEN
            RETURN NEXT rule.obstacle;
        END IF;
    END LOOP;
END
$$;
COMMENT ON FUNCTION idmint_convert_obstacles(regclass, name, bigint)
    IS 'internal: what stands in the way of a conversion';

CREATE FUNCTION idmint_loose_references(tbl regclass, col name) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    -- Names are compared without case and underscores, and the table's also in the singular.
    WITH own AS (
        SELECT lower(replace(relname, '_', '')) AS plural, lower(replace(col, '_', '')) AS key
          FROM pg_class WHERE oid = tbl
    ), endings AS (
        SELECT stem || tail AS ending
          FROM own, unnest(ARRAY['id', key]) AS tail,
               unnest(ARRAY[plural, regexp_replace(plural, 's$', ''), regexp_replace(plural, 'es$', ''),
                            regexp_replace(plural, 'ies$', 'y')]) AS stem
        UNION SELECT key FROM own WHERE key <> 'id'
    )
    SELECT format('%s.%I', attrelid::regclass, attname)
      FROM pg_attribute a JOIN pg_class c ON c.oid = attrelid, lower(replace(attname, '_', '')) AS plain
     WHERE atttypid IN ('smallint'::regtype, 'integer'::regtype) AND attnum > 0 AND attinhcount = 0
       AND relkind IN ('r', 'p') AND relpersistence <> 't'
       AND relnamespace NOT IN ('pg_catalog'::regnamespace, 'information_schema'::regnamespace)
       AND (EXISTS (SELECT FROM endings WHERE right(plain, length(ending)) = ending)
            OR attrelid = tbl AND plain = 'parentid')
       AND (attrelid, attname) <> (tbl, col)
       AND NOT EXISTS (SELECT FROM pg_constraint
                        WHERE conrelid = attrelid AND contype = 'f' AND attnum = ANY (conkey))
     ORDER BY 1
$$;
COMMENT ON FUNCTION idmint_loose_references(regclass, name)
    IS 'internal: integer columns named like references to a key, but with no foreign key';
