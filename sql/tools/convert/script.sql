-- Putting the script of a conversion together.

-- A line that has an actor runs with the rights of that table's owner, since it evaluates the table's expressions.
-- The settings make constants in the objects' definitions read back as they were.
CREATE FUNCTION _idmint_convert_script(
    tables regclass[], cols name[], layout id_layout, OUT lines text[], OUT actors regclass[], OUT notes text[], OUT locks regclass[]
) LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET quote_all_identifiers = off SET jit = off
SET datestyle = 'ISO' SET intervalstyle = 'postgres' SET extra_float_digits = 3 AS $$
DECLARE
    columns constant @extschema@.idmint_column[] := array(SELECT @extschema@._idmint_key_columns(tables, cols));
    dependents constant @extschema@.idmint_dependent[] := array(SELECT @extschema@._idmint_dependents(columns));
    first_new constant bigint := @extschema@.snowflake_make(clock_timestamp(), 0, 0, layout);
    phases constant text[] := '{lock, drop, widen, repair, generate, rebuild, finish, commit, way back}'::text[];
    obstacles text;
BEGIN
    SELECT string_agg(obstacle, E'\n' ORDER BY obstacle COLLATE "C") INTO obstacles FROM (
        SELECT format('%s belongs to another role', oid::regclass)
          FROM pg_class WHERE oid = ANY (tables) AND NOT pg_has_role(relowner, 'USAGE')
        UNION SELECT @extschema@._idmint_convert_obstacles(columns, dependents)
        UNION SELECT @extschema@._idmint_type_obstacles(columns, dependents)
        UNION SELECT @extschema@._idmint_value_obstacles(columns, first_new)
    ) AS found (obstacle);
    IF obstacles IS NOT NULL THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = CASE cardinality(tables) WHEN 1 THEN format('cannot convert column "%s" of %s', cols[1], tables[1])
                                               ELSE format('cannot convert these %s keys', cardinality(tables)) END,
            DETAIL = obstacles,
            HINT = 'Drop or change what is listed, convert, and create it again, all in one transaction.';
    END IF;

    locks := @extschema@._idmint_convert_locks(tables, columns, dependents);
    WITH keys AS (
        SELECT n, key.*
          FROM unnest(tables, cols) WITH ORDINALITY AS k (tbl, col, n), @extschema@._idmint_convert_key(tbl, col, layout) AS key
    ), objects AS (
        SELECT row_number() OVER (ORDER BY level, identity COLLATE "C", type) AS n, upper(type) AS type, identity, creation, details,
               -- The parts of a view go with it, and a partition's trigger with its parent's.
               creation[1] IS NOT NULL AND type IN ('view', 'materialized view', 'trigger', 'policy', 'rule') AS is_dropped
          FROM unnest(dependents), pg_identify_object(class, object, 0), @extschema@._idmint_rebuild(class, object, host)
    ), rewrites AS (
        SELECT row_number() OVER (ORDER BY rel NOT IN (SELECT unnest(tables)), rel::text COLLATE "C") AS n, rel,
               string_agg(format('ALTER COLUMN %I TYPE bigint', attname), ', ' ORDER BY attnum) AS changes,
               (SELECT pg_size_pretty(sum(pg_total_relation_size(member))) FROM @extschema@._idmint_descendants(rel) AS member) AS size
          FROM unnest(columns) WHERE narrow AND NOT inherited GROUP BY rel
    ), told (all_notes) AS (
        SELECT array(SELECT @extschema@._idmint_convert_notes(tables, cols, columns, dependents))
            || array(SELECT note FROM keys ORDER BY n)
            || format('Old values stay, and read as the date of the layout''s epoch, %s. '
                      'Keep the column that says when those rows were made.',
                      @extschema@.snowflake_timestamp(0::bigint, layout))
            || 'The application''s own 32-bit fields, such as Django''s AutoField, cannot hold new IDs. Widen its models first.'::text
            || array(SELECT 'JavaScript rounds new IDs that reach it as numbers in JSON. Send them as strings.'
                      WHERE @extschema@.snowflake_max('infinity'::timestamptz, layout) NOT BETWEEN 0 AND 9007199254740991)
    ), steps (phase, n, texts, actor) AS (
        SELECT 'lock', 0::bigint, ARRAY['BEGIN;', '-- Until the COMMIT, nobody can read or write these tables.',
                   format('LOCK TABLE %s IN ACCESS EXCLUSIVE MODE;', string_agg('ONLY ' || rel, ', ' ORDER BY n))], NULL::regclass
          FROM unnest(locks) WITH ORDINALITY AS locked (rel, n) JOIN pg_class ON oid = rel WHERE relkind IN ('r', 'p')
        UNION ALL
        SELECT 'drop', -n, ARRAY[format('DROP %s %s;', type, identity)], NULL FROM objects WHERE is_dropped
        UNION ALL
        SELECT 'widen', n, ARRAY[format('-- Rewrites %s, %s with its indexes, and checks its foreign keys again.', rel, size),
                           format('ALTER TABLE %s %s;', rel, changes), format('ANALYZE %s;', rel)], rel FROM rewrites
        UNION ALL
        SELECT 'repair', 0, array(SELECT @extschema@._idmint_partition_repairs(columns)), NULL
        UNION ALL
        SELECT 'generate', n, statements, NULL FROM keys
        UNION ALL
        SELECT 'rebuild', n, creation, NULL FROM objects
        UNION ALL
        SELECT 'finish', n, details, NULL FROM objects
        UNION ALL
        SELECT 'commit', 0, 'COMMIT;'::text || array(SELECT '-- ' || unnest(all_notes)) || '-- To go back (the columns stay bigint):'::text, NULL
          FROM told
        UNION ALL
        SELECT 'way back', n, array(SELECT '--   ' || unnest(way_back)), NULL FROM keys
    )
    -- A line break in a name would end a comment.
    SELECT array_agg(CASE WHEN starts_with(line, '--') THEN translate(line, E'\r\n', '  ') ELSE line END
                     ORDER BY array_position(phases, phase), n, place),
           array_agg(actor ORDER BY array_position(phases, phase), n, place), (TABLE told)
      INTO lines, actors, notes
      FROM steps, unnest(texts) WITH ORDINALITY AS t (line, place) WHERE line IS NOT NULL;
END
$$;
COMMENT ON FUNCTION _idmint_convert_script(regclass[], name[], id_layout)
    IS 'internal: the statements and comments of a conversion, its warnings and its locks';
