-- Putting the script of a conversion together.

CREATE FUNCTION _idmint_refuse_obstacles(action text, obstacles text[], hint text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF cardinality(obstacles) > 0 THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'cannot ' || action, DETAIL = (SELECT string_agg(line, E'\n' ORDER BY line COLLATE "C") FROM unnest(obstacles) AS line),
            HINT = CASE WHEN array_to_string(obstacles, '') ~ 'belongs to another role' THEN 'Run it as the role that owns all of this. ' ELSE '' END || hint;
    END IF;
END
$$;
COMMENT ON FUNCTION _idmint_refuse_obstacles(text, text[], text) IS 'internal: an error that lists the obstacles, if there are any';

-- A line break in a name would end a comment.
CREATE FUNCTION _idmint_comment(line text) RETURNS text IMMUTABLE STRICT LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT '-- ' || translate(line, E'\r\n', '  ')
$$;
COMMENT ON FUNCTION _idmint_comment(text) IS 'internal: a line as a comment in a script';

CREATE FUNCTION _idmint_fingerprint(statements text[]) RETURNS text STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT left(encode(sha256(convert_to(coalesce(string_agg(line, ' '), ''), 'UTF8')), 'hex'), 16) FROM unnest(statements) AS line WHERE line !~ '^--'
$$;
COMMENT ON FUNCTION _idmint_fingerprint(text[]) IS 'internal: a short text that changes when a script''s statements do';

-- The settings make constants in the objects' definitions read back as they were. The path is the caller's.
CREATE FUNCTION _idmint_convert_script(
    tables regclass[], cols name[], layout id_layout, path text,
    OUT opening text[], OUT statements text[], OUT closing text[], OUT topics text[], OUT notes text[]
) LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET quote_all_identifiers = off SET jit = off
SET datestyle = 'ISO' SET intervalstyle = 'postgres' SET extra_float_digits = 3 AS $$
DECLARE
    columns constant @extschema@.idmint_column[] := array(SELECT @extschema@._idmint_key_columns(tables, cols));
    dependents @extschema@.idmint_dependent[] := array(SELECT @extschema@._idmint_dependents(columns));
    phases constant text[] := '{drop, widen, repair, generate, rebuild, finish, touch}'::text[];
    way_back text[];
BEGIN
    PERFORM @extschema@._idmint_refuse_obstacles(
        CASE cardinality(tables) WHEN 1 THEN format('convert column "%s" of %s', cols[1], tables[1])
                                 ELSE format('convert these %s keys', cardinality(tables)) END,
        array(SELECT format('%s belongs to another role, %s', oid::regclass, relowner::regrole)
                FROM pg_class WHERE oid = ANY (tables) AND NOT @extschema@._idmint_can_act_as(relowner)
              UNION SELECT format('a widening of %s is under way', tbl) FROM @extschema@._idmint_shadowed() WHERE tbl IN (SELECT rel FROM unnest(columns))
              UNION SELECT @extschema@._idmint_convert_obstacles(columns, dependents)
              UNION SELECT @extschema@._idmint_type_obstacles(columns, dependents)
              UNION SELECT @extschema@._idmint_value_obstacles(columns, @extschema@.snowflake_make(clock_timestamp(), 0, 0, layout), path)),
        'Drop or change what is listed, convert, and create it again, all in one transaction.');

    -- The server would check a foreign key after each of its two tables.
    dependents := dependents || array(SELECT ('pg_constraint', object, host, 0)::@extschema@.idmint_dependent
                                        FROM @extschema@._idmint_foreign_keys(columns) AS found WHERE found.tables > 1);
    WITH keys AS (
        SELECT n, format('%s.%I', tbl, col) AS name, key.*
          FROM unnest(tables, cols) WITH ORDINALITY AS k (tbl, col, n), @extschema@._idmint_convert_key(tbl, col, layout, path) AS key
    ), objects AS (
        SELECT row_number() OVER (ORDER BY level, identity COLLATE "C", type) AS n, removal, creation, details
          FROM unnest(dependents), pg_identify_object(class, object, 0), @extschema@._idmint_rebuild(class, object, host)
    ), rewrites AS (
        SELECT row_number() OVER (ORDER BY rel NOT IN (SELECT unnest(tables)), rel::text COLLATE "C") AS n, rel,
               string_agg(format('ALTER COLUMN %I TYPE bigint', attname), ', ' ORDER BY attnum) AS changes,
               (SELECT sum(pg_total_relation_size(member)) FROM @extschema@._idmint_descendants(rel) AS member) AS size
          FROM unnest(columns) WHERE narrow AND NOT inherited GROUP BY rel
    ), touches AS (
        SELECT * FROM @extschema@._idmint_touches(columns, dependents)
    ), told (topic, note) AS (
        SELECT * FROM @extschema@._idmint_convert_notes(tables, cols, columns, dependents)
        UNION ALL
        SELECT 'functions belong to other roles', note FROM touches
        UNION ALL
        SELECT NULL, unnest(ARRAY[
            (SELECT format('This rewrites %s, and the tables cannot be used meanwhile. To avoid that, widen them first with idmint_widen().',
                           pg_size_pretty(sum(size))) FROM rewrites HAVING sum(size) > 100 * 1024 * 1024),
            'Widen the same columns on every subscriber first, or replication stops at the first new ID. These are published: '
                || @extschema@._idmint_published(columns) || '.',
            'Code that uses the old sequences, currval or lastval must use RETURNING. No default calls these any more: '
                || @extschema@._idmint_listed(array(SELECT old_sequence::text FROM keys ORDER BY n)) || '.',
            'These lose their identity and its sequence, and accept any explicit value: '
                || @extschema@._idmint_listed(array(SELECT name FROM keys WHERE was_identity ORDER BY n)) || '.',
            'Negative values are no IDs, and reading their time is an error. These hold some: '
                || @extschema@._idmint_listed(array(SELECT name FROM keys WHERE has_negatives ORDER BY n)) || '.',
            format('Old values stay, and read as the date of the layout''s epoch, %s. Keep the column that says when those rows were made.',
                   @extschema@.snowflake_timestamp(0::bigint, layout)),
            'The application''s own 32-bit fields, such as Django''s AutoField, cannot hold new IDs. Widen its models first.',
            CASE WHEN @extschema@.snowflake_max('infinity'::timestamptz, layout) NOT BETWEEN 0 AND 9007199254740991
                 THEN 'JavaScript rounds new IDs that reach it as numbers in JSON. Send them as strings.' END])
    ), steps (phase, n, texts) AS (
        SELECT 'drop', -n, ARRAY[removal] FROM objects
        UNION ALL
        SELECT 'widen', n, ARRAY[@extschema@._idmint_comment(format('Rewrites %s, %s with its indexes.', rel, pg_size_pretty(size))),
                                 @extschema@._idmint_owned(rel, format('ALTER TABLE %s %s;', rel, changes))] FROM rewrites
        UNION ALL
        SELECT 'repair', 0, array(SELECT @extschema@._idmint_index_repairs(columns))
        UNION ALL
        SELECT 'repair', n, ARRAY[format('ANALYZE %s;', rel)] FROM rewrites
        UNION ALL
        SELECT 'generate', n, keys.statements FROM keys
        UNION ALL
        SELECT 'rebuild', n, creation FROM objects
        UNION ALL
        SELECT 'finish', 0, array(SELECT @extschema@._idmint_constraint_repairs(columns))
        UNION ALL
        SELECT 'finish', n, details FROM objects
        UNION ALL
        SELECT 'touch', 0, array(SELECT statement FROM touches)
    )
    SELECT array(SELECT line FROM steps, unnest(texts) WITH ORDINALITY AS t (line, place) WHERE line IS NOT NULL
                  ORDER BY array_position(phases, phase), n, place),
           array_agg(topic), array_agg(note),
           array(SELECT @extschema@._idmint_comment('  ' || line) FROM keys, unnest(keys.way_back) WITH ORDINALITY AS t (line, place)
                  WHERE line IS NOT NULL ORDER BY n, place)
      INTO statements, topics, notes, way_back FROM told WHERE note IS NOT NULL;

    opening := ARRAY[
        'BEGIN;',
        CASE current_setting('lock_timeout') WHEN '0' THEN '-- It waits for its locks without limit. To set one: SET LOCAL lock_timeout = ''5s'';'
                                             ELSE format('SET LOCAL lock_timeout = %L;', current_setting('lock_timeout')) END,
        @extschema@._idmint_comment('Until the COMMIT, these are locked in ACCESS EXCLUSIVE mode, and nobody can read or write them: '
                                    || @extschema@._idmint_listed(@extschema@._idmint_convert_locks(tables, columns, dependents)::text[]) || '.'),
        '-- The next statement takes the locks. It fails if the schema or the role is not what this script was made for.',
        format('SELECT %s(%L, %L, %L, %L);', '@extschema@._idmint_convert_begin', tables, cols, layout, @extschema@._idmint_fingerprint(statements))];
    closing := 'COMMIT;'::text || array(SELECT @extschema@._idmint_comment(unnest(notes))) || '-- To go back (the columns stay bigint):'::text || way_back;
END
$$;
COMMENT ON FUNCTION _idmint_convert_script(regclass[], name[], id_layout, text)
    IS 'internal: the three parts of a conversion''s script, and its warnings';
