-- Building each index of a key again on its shadow, and putting it in the old one's place.

-- Only a bare name can be a column: not a part of a literal, a function, a type, an option or a field of EXTRACT. If one were
-- missed, the index would go with the old column, and the swap would fail and change nothing.
CREATE FUNCTION _idmint.on_shadow_columns(definition text, cols _idmint.name_list) RETURNS text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT string_agg(CASE WHEN before NOT IN ('.', '::', 'EXTRACT(', 'COLLATE ', 'USING ') AND after NOT IN ('(', '.', '=', ' =>')
                           THEN coalesce((SELECT quote_ident(_idmint.shadow(col)) FROM unnest(cols) AS col WHERE quote_ident(col) = token), token)
                           ELSE token END, '' ORDER BY n)
      FROM (SELECT n, found[1], lag(found[1], 1, '') OVER (ORDER BY n), lead(found[1], 1, '') OVER (ORDER BY n)
              FROM regexp_matches(definition, '(?:''[^'']*'')+|(?:"[^"]*")+|EXTRACT[(]|COLLATE |USING |[[:alnum:]_$]+|::| =>|.', 'g')
                   WITH ORDINALITY AS tokens (found, n)) AS tokens (n, token, before, after)
$$;
COMMENT ON FUNCTION _idmint.on_shadow_columns(text, _idmint.name_list)
    IS 'internal: an index''s definition, with the shadows in place of these columns';

CREATE FUNCTION _idmint.index_twin(
    index regclass, onto text, cols _idmint.name_list, OUT name name, OUT twin text, OUT creation text, OUT is_unique boolean
)
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT name, format('%s.%I', relnamespace::regnamespace, name),
           concat('CREATE ', kind, 'INDEX CONCURRENTLY ', name, ' ON ', onto, ' ', _idmint.on_shadow_columns(body, cols),
                  (SELECT ' TABLESPACE ' || quote_ident(spcname) FROM pg_tablespace WHERE oid = reltablespace),
                  _idmint.on_shadow_columns(condition, cols), ';'), indisunique
      FROM pg_index JOIN pg_class ON oid = indexrelid,
           LATERAL (SELECT CASE WHEN indisunique THEN 'UNIQUE ' ELSE '' END, coalesce(' WHERE ' || pg_get_expr(indpred, indrelid), '')) AS parts (kind, condition),
           substr(pg_get_indexdef(index), length(format('CREATE %sINDEX %I ON %s ', kind, relname, indrelid::regclass)) + 1) AS rest,
           left(rest, length(rest) - length(condition)) AS body,
           _idmint.scaffold_name(concat(index, _idmint.on_shadow_columns(rest, cols), kind, reltablespace)) AS name
     WHERE indexrelid = index
$$;
COMMENT ON FUNCTION _idmint.index_twin(regclass, text, _idmint.name_list) IS 'internal: the index that will replace one, named after what it holds';

CREATE FUNCTION _idmint.replaced_indexes(columns _idmint.column_list) RETURNS TABLE (index regclass, tbl regclass, cols name[], is_leaf boolean)
STABLE ROWS 3 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT index, indrelid::regclass, array(SELECT attname FROM unnest(columns) WHERE narrow AND rel = indrelid), relkind = 'i'
      FROM _idmint.indexes_on(columns) AS index JOIN pg_index ON indexrelid = index JOIN pg_class ON oid = index
     WHERE NOT _idmint.is_scaffold(relname)
$$;
COMMENT ON FUNCTION _idmint.replaced_indexes(_idmint.column_list) IS 'internal: the users'' indexes on the narrow columns';

CREATE FUNCTION _idmint.scaffold_indexes(columns _idmint.column_list) RETURNS SETOF regclass
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT indexrelid::regclass FROM pg_index JOIN pg_class ON oid = indexrelid
     WHERE indrelid IN (SELECT rel FROM unnest(columns)) AND _idmint.is_scaffold(relname) ORDER BY 1
$$;
COMMENT ON FUNCTION _idmint.scaffold_indexes(_idmint.column_list) IS 'internal: the indexes that a widening has added so far';

-- Unique indexes come last, because upserts can fail while they stand beside the old ones. A concurrent build also waits for
-- the snapshots from before the backfill, which would see NULL after the swap. So if no index is needed, an empty one is built.
CREATE FUNCTION _idmint.build_indexes(columns _idmint.column_list) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH twins AS (
        SELECT twin, creation, is_unique FROM _idmint.replaced_indexes(columns), _idmint.index_twin(index, tbl::text, cols) WHERE is_leaf
    ), wanted AS (
        TABLE twins
        UNION ALL
        (SELECT format('%s.%I', relnamespace::regnamespace, name), format('CREATE INDEX CONCURRENTLY %I ON %s (%I) WHERE false;', name, tbl, col), false
           FROM _idmint.narrow(columns) JOIN pg_class ON oid = tbl, _idmint.scaffold_name('empty ' || tbl) AS name
          WHERE is_leaf AND NOT EXISTS (TABLE twins) ORDER BY tbl, attnum LIMIT 1)
    ), built AS (
        SELECT index, indisvalid AND index::text IN (SELECT twin FROM wanted) AS is_good
          FROM _idmint.scaffold_indexes(columns) AS index JOIN pg_index ON indexrelid = index
    )
    SELECT line FROM (
        SELECT 0, format('DROP INDEX CONCURRENTLY %s;', index) FROM built WHERE NOT is_good
        UNION ALL
        SELECT 1 + is_unique::integer, creation FROM wanted WHERE twin NOT IN (SELECT index::text FROM built WHERE is_good)
    ) AS lines (step, line) ORDER BY step, line COLLATE "C"
$$;
COMMENT ON FUNCTION _idmint.build_indexes(_idmint.column_list)
    IS 'internal: the statements that build the missing indexes, and drop those that failed';

-- As in a dump, a partitioned index is made for the parent alone, and its partitions are attached. That reads no rows.
CREATE FUNCTION _idmint.adopt_indexes(columns _idmint.column_list) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH indexes AS (
        SELECT index, tbl, cols, is_leaf, relname, reloptions, k.oid AS key, conname, contype,
               (SELECT quote_ident(spcname) FROM pg_tablespace WHERE oid = reltablespace) AS place
          FROM _idmint.replaced_indexes(columns) JOIN pg_class c ON c.oid = index
          LEFT JOIN pg_constraint k ON (conindid, conrelid) = (index, tbl) AND contype IN ('p', 'u')
    )
    SELECT line FROM (
        SELECT 1, index, CASE WHEN key IS NULL THEN format('ALTER INDEX %s RENAME TO %I;', twin, relname)
                              ELSE format('ALTER TABLE %s ADD CONSTRAINT %I %s USING INDEX %I;', tbl, conname,
                                          CASE contype WHEN 'p' THEN 'PRIMARY KEY' ELSE 'UNIQUE' END, name) END
          FROM indexes, _idmint.index_twin(index, tbl::text, cols) WHERE is_leaf
        UNION ALL
        SELECT 1, index, _idmint.owned(tbl, CASE
                   WHEN key IS NULL THEN concat(pg_get_indexdef(index), ';', ' ALTER INDEX ' || index || ' SET TABLESPACE ' || place || ';')
                   ELSE concat(format('ALTER TABLE ONLY %s ADD CONSTRAINT %I %s', tbl, conname, pg_get_constraintdef(key)),
                               ' WITH ' || _idmint.options(reloptions, ''::text), ' USING INDEX TABLESPACE ' || place, ';') END)
          FROM indexes WHERE NOT is_leaf
        UNION ALL
        SELECT DISTINCT ON (index, own.attnum) 2, index, format('ALTER TABLE %s RENAME COLUMN %I TO %I;', index, _idmint.shadow(own.attname), own.attname)
          FROM indexes JOIN pg_index ON indexrelid = index JOIN pg_attribute own ON attrelid = tbl AND attnum = ANY (indkey) AND attname = ANY (cols)
         WHERE is_leaf
        UNION ALL
        SELECT 3, index, format('ALTER INDEX %s ATTACH PARTITION %s;', inhparent::regclass, index) FROM indexes JOIN pg_inherits ON inhrelid = index
        UNION ALL
        SELECT 4, index, line FROM indexes, LATERAL (
                   SELECT _idmint.index_details(index) UNION ALL SELECT _idmint.labels('pg_class'::regclass, index::oid)
                   UNION ALL SELECT _idmint.labels('pg_constraint'::regclass, key)) AS lines (line)
    ) AS lines (step, index, line) ORDER BY step, index::text COLLATE "C", line COLLATE "C"
$$;
COMMENT ON FUNCTION _idmint.adopt_indexes(_idmint.column_list)
    IS 'internal: the statements that give the new indexes the names and roles of the old';
