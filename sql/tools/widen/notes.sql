-- What the reader of a widening's script must know before it runs.

-- The backfill writes every row once more, with all its index entries, and vacuum may not keep up.
CREATE FUNCTION _idmint.widen_disk(columns _idmint.column_list, dependents _idmint.dependent_list) RETURNS numeric
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT coalesce(sum(bytes), 0) FROM (
        SELECT (pg_relation_size(tbl) + pg_indexes_size(tbl)) * 1.2 + 8 * count(*) * greatest(min(reltuples), pg_relation_size(tbl) / 200)::numeric
               + CASE WHEN bool_or(wide_type <> 'bigint') THEN 2 * pg_table_size(tbl) ELSE 0 END
          FROM _idmint.narrow(columns) JOIN pg_class ON oid = tbl WHERE is_leaf GROUP BY tbl
        UNION ALL SELECT 2 * pg_relation_size(index) FROM _idmint.replaced_indexes(columns)
        UNION ALL SELECT 1.5 * pg_total_relation_size(view) FROM _idmint.stand_ins(dependents)
    ) AS parts (bytes)
$$;
COMMENT ON FUNCTION _idmint.widen_disk(_idmint.column_list, _idmint.dependent_list)
    IS 'internal: how many bytes a widening may add, with its sorts';

CREATE FUNCTION _idmint.widen_notes(tables _idmint.table_list, cols _idmint.name_list, columns _idmint.column_list, dependents _idmint.dependent_list)
RETURNS TABLE (topic text, note text) STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT * FROM (
        SELECT 'things that the application can notice', unnest(ARRAY[
            'From the first step on, each table has one more column for each key. That breaks COPY with no column list, a prepared SELECT *, '
                'and INSERT ... SELECT * or SELECT new.*.',
            'After the swap, each widened column is the last in its row. An INSERT with no column list then puts values in the wrong columns.',
            'After the swap, prepared statements that return a key fail until they are prepared again, and their parameters stay 32 bits wide.',
            'A REPEATABLE READ or SERIALIZABLE writer that meets the backfill must retry.',
            'Between the last index and the swap, two upserts that race for one new key can get a unique violation.',
            'The application''s own 32-bit fields, such as Django''s AutoField, cannot hold the larger keys.'])
        UNION ALL
        SELECT NULL, 'Subscribers get every filled row, and stop unless they have the shadow columns. Prepare them before the first step, '
                     'as the script says. These are published: ' || _idmint.published(columns) || '.'
        UNION ALL
        SELECT 'sequences keep a limit of their own', format('Sequence %s keeps its own MAXVALUE of %s.', sequence, seqmax)
          FROM _idmint.key_sequences(columns) JOIN pg_sequence ON seqrelid = sequence JOIN pg_type ON oid = seqtypid
         WHERE seqincrement > 0 AND seqmax < power(2::numeric, 8 * typlen - 1) - 1 GROUP BY sequence, seqmax
        UNION ALL SELECT * FROM _idmint.narrow_notes(tables, cols, columns, dependents)
        UNION ALL SELECT 'functions belong to other roles', note FROM _idmint.touches(columns, dependents)
    ) AS notes (topic, note) WHERE note IS NOT NULL
$$;
COMMENT ON FUNCTION _idmint.widen_notes(_idmint.table_list, _idmint.name_list, _idmint.column_list, _idmint.dependent_list)
    IS 'internal: what the application must mind';

CREATE FUNCTION _idmint.widen_preface(columns _idmint.column_list, dependents _idmint.dependent_list, notes _idmint.text_list) RETURNS text[]
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH narrow AS (
        SELECT *, _idmint.published(array(SELECT own FROM unnest(columns) AS own WHERE rel IN (SELECT _idmint.descendants(tbl))))
                      IS NOT NULL AS is_published
          FROM _idmint.narrow(columns) WHERE is_top ORDER BY tbl::text COLLATE "C", attnum
    )
    SELECT 'This makes these columns bigint while the application runs:'::text || array(SELECT format('  %s.%I', tbl, col) FROM narrow)
           || ARRAY['', format('It needs up to %s of free disk, and writes about twice that in WAL. Vacuum frees the old rows for reuse.',
                               pg_size_pretty(round(_idmint.widen_disk(columns, dependents)))),
                    'If it stops, the application goes on. Call idmint_widen again for the rest, or before the swap with undo => true.', '', 'Mind:']
           || array(SELECT '- ' || unnest(notes))
           || coalesce((SELECT ARRAY['', 'Each subscriber needs a primary key on these tables. Run this there first:']
                               || array_agg(format('  ALTER TABLE %s ADD COLUMN IF NOT EXISTS %I %s;', tbl, shadow, wide_type))
                               || 'When it has caught up with the end of this script, run this there. Then widen its own keys, before they overflow.'::text
                               || array_agg(format('  ALTER TABLE %s DROP COLUMN %I;', tbl, shadow))
                               || 'A subscription with binary = true must be set to false until then.'::text
                          FROM narrow WHERE is_published HAVING count(*) > 0), '{}')
$$;
COMMENT ON FUNCTION _idmint.widen_preface(_idmint.column_list, _idmint.dependent_list, _idmint.text_list)
    IS 'internal: the text at the top of a widening''s script';
