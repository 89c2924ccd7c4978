-- Moving a serial or identity column to generated IDs.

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
    kind constant text := format_type(@extschema@.idmint_base_type(tbl, col), NULL);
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
    script pg_catalog.text[];
    line pg_catalog.text;
BEGIN
    col := @extschema@.idmint_column_name(tbl, col);
    script := array(SELECT @extschema@.idmint_convert_script(tbl, col, layout));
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
