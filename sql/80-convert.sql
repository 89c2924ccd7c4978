-- Moving a serial or identity column to generated IDs.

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

-- The server rebuilds the indexes and constraints of partitions without their comments, and gives
-- the indexes new names. Those are not known beforehand, hence the DO.
CREATE FUNCTION idmint_partition_repairs(tbl regclass, col name) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH children AS (
        SELECT DISTINCT rel FROM @extschema@.idmint_key_columns(tbl, col) WHERE inherited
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
COMMENT ON FUNCTION idmint_partition_repairs(regclass, name)
    IS 'internal: statements that give partitions their index names and comments back';

CREATE FUNCTION idmint_convert_script(tbl regclass, col name, layout id_layout) RETURNS SETOF text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
DECLARE
    kind constant text := @extschema@.idmint_column_kind(tbl, col);
    alter_column constant text := format('ALTER TABLE %s ALTER COLUMN %I', tbl, coalesce(col, ''));
    old record;
    lowest bigint;
    highest bigint;
    first_new bigint;
    obstacles text;
    step record;
BEGIN
    IF num_nulls(tbl, col, layout) > 0 THEN
        RAISE null_value_not_allowed USING MESSAGE = 'tbl, col and layout must not be NULL';
    ELSIF @extschema@.idmint_default_layout(tbl, col)::text = layout::text THEN
        RETURN;
    END IF;

    SELECT attinhcount > 0 AS inherited, pg_get_expr(adbin, adrelid) AS expression,
           CASE attidentity WHEN 'a' THEN 'ALWAYS' WHEN 'd' THEN 'BY DEFAULT' END AS identity
      INTO old
      FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
     WHERE (attrelid, attname) = (tbl, col);
    IF old.inherited THEN
        RAISE wrong_object_type USING
            MESSAGE = format('column "%s" of %s is inherited', col, tbl),
            HINT = 'Convert the parent table.';
    ELSIF (kind IN ('smallint', 'integer', 'bigint')
           AND (old.identity IS NOT NULL OR old.expression ~ '^nextval\(.*::regclass\)$')) IS NOT TRUE THEN
        RAISE wrong_object_type USING
            MESSAGE = format('column "%s" of %s is not a serial or identity column', col, tbl),
            DETAIL = format('Its type is %s, and its default is %s.', kind, coalesce(old.expression, 'NULL')),
            HINT = 'A bigint column with no sequence needs only ALTER COLUMN ... SET DEFAULT.';
    END IF;

    first_new := @extschema@.snowflake_make(clock_timestamp(), 0, 0, layout);
    SELECT string_agg(obstacle, E'\n' ORDER BY obstacle COLLATE "C") INTO obstacles
      FROM @extschema@.idmint_convert_obstacles(tbl, col, first_new) AS obstacle;
    IF obstacles IS NOT NULL THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('cannot convert column "%s" of %s', col, tbl),
            DETAIL = obstacles,
            HINT = 'Drop or change what is listed, convert, and create it again, all in one transaction.';
    END IF;

    EXECUTE format('SELECT min(%1$I), max(%1$I) FROM %2$s', col, tbl) INTO lowest, highest;
    IF highest >= first_new AND first_new >= 0 OR lowest < 0 AND @extschema@.idmint_has_era(layout) THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('values in column "%s" of %s could meet future IDs', col, tbl),
            DETAIL = format('They run from %s to %s, and new IDs would start at %s.', lowest, highest, first_new),
            HINT = 'Choose a layout with an earlier epoch, and with no era if there are negative values.';
    END IF;

    RETURN NEXT 'BEGIN;';
    FOR step IN
        SELECT rel, string_agg(format('ALTER COLUMN %I TYPE bigint', attname), ', ' ORDER BY attnum) AS changes
          FROM @extschema@.idmint_key_columns(tbl, col)
         WHERE narrow AND NOT inherited
         GROUP BY rel
         ORDER BY rel <> tbl, rel::text COLLATE "C"
    LOOP
        RETURN NEXT format('-- Rewrites %s and its indexes, and checks foreign keys again, under an '
                           'ACCESS EXCLUSIVE lock on it and on the tables that they link it to.', step.rel);
        RETURN NEXT format('ALTER TABLE %s %s;', step.rel, step.changes);
        RETURN NEXT format('ANALYZE %s;', step.rel);
    END LOOP;
    IF FOUND THEN
        RETURN QUERY SELECT * FROM @extschema@.idmint_partition_repairs(tbl, col);
    END IF;

    RETURN NEXT format('-- Takes a brief ACCESS EXCLUSIVE lock on %s, and leaves its rows alone.', tbl);
    IF old.identity IS NOT NULL THEN
        RETURN NEXT format('%s DROP IDENTITY;', alter_column);
    END IF;
    RETURN NEXT format('%s SET DEFAULT %s(%L);', alter_column, '@extschema@.snowflake_nextval', layout);
    RETURN NEXT 'COMMIT;';

    RETURN QUERY
    SELECT format('-- %s looks like a reference but has no foreign key, so it is not widened.', loose)
      FROM @extschema@.idmint_loose_references(tbl, col) AS loose;
    RETURN NEXT '-- Old values stay, and read as the date of the layout''s epoch.';
    RETURN NEXT '-- To go back (the columns stay bigint):';
    IF old.identity IS NULL THEN
        RETURN NEXT format('--   %s SET DEFAULT %s;', alter_column, old.expression);
    ELSE
        RETURN NEXT format('--   %s DROP DEFAULT;', alter_column);
        RETURN NEXT format('--   %s ADD GENERATED %s AS IDENTITY (START WITH %s);', alter_column, old.identity,
            greatest(0, highest, pg_sequence_last_value(pg_get_serial_sequence(tbl::text, col))) + 1);
    END IF;
END
$$;
COMMENT ON FUNCTION idmint_convert_script(regclass, name, id_layout)
    IS 'internal: the statements and comments of a conversion';

-- It keeps the caller's search_path, which event triggers and the table's own checks may need,
-- and so names nothing without its schema.
CREATE FUNCTION idmint_convert(
    tbl regclass, col name, dry_run boolean DEFAULT true, layout id_layout DEFAULT 'twitter'
) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    script pg_catalog.text[] := array(SELECT @extschema@.idmint_convert_script(tbl, col, layout));
    line pg_catalog.text;
BEGIN
    IF script[1] IS NULL THEN
        RAISE NOTICE 'column "%" of % already takes its IDs from this layout', col, tbl;
    ELSIF NOT dry_run THEN
        PERFORM @extschema@.snowflake_nextval(layout);  -- fails now, rather than in the next INSERT
        EXECUTE pg_catalog.format('LOCK TABLE %s IN ACCESS EXCLUSIVE MODE', tbl);
        script := array(SELECT @extschema@.idmint_convert_script(tbl, col, layout));
    END IF;

    FOREACH line IN ARRAY script LOOP
        IF pg_catalog.starts_with(line, '--') THEN
            -- A line break in a name would end the comment.
            line := pg_catalog.translate(line, E'\r\n', '  ');
        ELSIF NOT dry_run AND line OPERATOR(pg_catalog.<>) ALL ('{BEGIN;,COMMIT;}'::pg_catalog.text[]) THEN
            EXECUTE line;
        END IF;
        RETURN NEXT line;
    END LOOP;

    IF script[1] IS NOT NULL THEN
        RAISE WARNING 'old values of column "%" read as the date of the layout''s epoch, %',
            col, @extschema@.snowflake_timestamp(0::bigint, layout)
            USING HINT = 'Keep the column that says when those rows were made.';
    END IF;
END
$$;
COMMENT ON FUNCTION idmint_convert(regclass, name, boolean, id_layout)
    IS 'moves a serial or identity column to generated IDs; by default only returns the script';
