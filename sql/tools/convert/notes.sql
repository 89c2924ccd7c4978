-- What may still hold a key in 32 bits after a conversion. The catalog does not record it, so names are the evidence.

CREATE FUNCTION _idmint_convert_notes(tables regclass[], cols name[], columns idmint_column[], dependents idmint_dependent[])
RETURNS TABLE (topic text, note text) STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY
    -- Names are compared without case and underscores, and a table's also in the singular.
    WITH own AS (
        SELECT lower(replace(relname, '_', '')) COLLATE "C" AS plural, lower(replace(col, '_', '')) COLLATE "C" AS key
          FROM unnest(tables, cols) AS keys (tbl, col) JOIN pg_class ON oid = tbl
    ), endings AS (
        SELECT stem || tail AS ending
          FROM own, unnest(ARRAY['id', key]) AS tail,
               unnest(ARRAY[plural, regexp_replace(plural, 's$', ''), regexp_replace(plural, 'es$', ''),
                            regexp_replace(plural, 'ies$', 'y')]) AS stem
        UNION SELECT key FROM own WHERE key <> 'id'
    ), narrow_types AS (
        SELECT unnest('{smallint, integer, smallint[], integer[]}'::regtype[])::oid
    ), integers AS (
        SELECT attrelid, attname, format('%s.%I', attrelid::regclass, attname) AS name, lower(replace(attname, '_', '')) AS plain,
               attnum, attlen < 0 AS is_array
          FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
         WHERE atttypid IN (TABLE narrow_types) AND attnum > 0 AND attinhcount = 0 AND relkind IN ('r', 'p') AND relpersistence <> 't'
           AND c.oid >= 16384 AND (attrelid, attnum) NOT IN (SELECT rel::oid, attnum FROM unnest(columns))
           AND (attrelid, attnum) NOT IN (SELECT conrelid, unnest(conkey) FROM pg_constraint WHERE contype = 'f')
    ), routines AS MATERIALIZED (
        SELECT p.oid, proname, proargnames, words, is_concerned,
               (coalesce(proallargtypes, proargtypes::oid[]) || prorettype) && array(TABLE narrow_types) AS has_integers
          FROM @extschema@._idmint_routines_on(array(SELECT (rel, attname, attnum, true, inherited)::@extschema@.idmint_column FROM unnest(columns)),
                                               dependents) JOIN pg_proc p ON p.oid = routine
    ), named_like_keys AS (
        SELECT name, routine
          FROM (SELECT name, NULL::oid, plain FROM integers
                UNION ALL
                SELECT NULL, oid, lower(replace(unnest(proargnames), '_', '')) FROM routines WHERE has_integers
               ) AS names (name, routine, plain),
               regexp_replace(plain, 'ids$', 'id') AS singular, generate_series(1, length(singular)) AS start
         WHERE substr(singular, start) IN (TABLE endings)
    ), references_found (name, note) AS (
        SELECT name, CASE
                   WHEN name IN (SELECT name FROM named_like_keys) OR is_array AND plain IN (SELECT plural FROM own)
                        OR plain = 'parentid' AND attrelid IN (SELECT unnest(tables))
                   THEN CASE WHEN is_array THEN 'looks like an array of keys, and is not widened.'
                             ELSE 'looks like a reference but has no foreign key, so it is not widened.' END
                   WHEN plain LIKE '%id' AND EXISTS (
                       SELECT FROM pg_attribute kind, lower(replace(kind.attname, '_', '')) AS beside
                        WHERE kind.attrelid = integers.attrelid
                          AND (beside IN (left(plain, -2) || 'type', left(plain, -2) || 'kind', left(plain, -2) || 'table')
                               OR (plain, beside) = ('objectid', 'contenttypeid')))
                   THEN 'looks like a reference to any of several tables, and is not widened.'
                   WHEN attname ~ '(_id|_ID|[a-z]I[dD]|_by)s?$'
                        AND NOT EXISTS (SELECT FROM @extschema@._idmint_sequences_of(attrelid::regclass, attnum))
                   THEN 'may refer to some table, and is not widened.' END
          FROM integers
    ), notes (heading, line) AS (
        SELECT 'integer columns without a foreign key may hold keys', name || ' ' || found.note FROM references_found found WHERE found.note IS NOT NULL
        UNION
        SELECT 'functions may hold a key in an integer', format('Function %s may hold a key in an integer.', oid::regprocedure)
          FROM routines
         WHERE oid IN (SELECT routine FROM named_like_keys)
            OR is_concerned AND (has_integers OR words && '{integer, int, int4, smallint, int2}'
                                 OR oid IN (SELECT r.oid FROM routines r, unnest(words) AS word
                                             WHERE word IN (SELECT lower(proname) FROM routines WHERE has_integers)))
        UNION
        SELECT 'views cast to integer', format('View %s casts to integer, perhaps a key.', host)
          FROM unnest(dependents) WHERE object = host AND pg_get_viewdef(host) ~ '[)]::(integer|smallint)'
    )
    SELECT * FROM notes ORDER BY heading COLLATE "C", line COLLATE "C";
END
$$;
COMMENT ON FUNCTION _idmint_convert_notes(regclass[], name[], idmint_column[], idmint_dependent[])
    IS 'internal: the columns, functions and views that a conversion cannot mend';

CREATE FUNCTION _idmint_listed(names text[]) RETURNS text IMMUTABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT array_to_string(names[:8], ', ') || CASE WHEN cardinality(names) > 8 THEN format(' and %s more', cardinality(names) - 8) ELSE '' END
     WHERE cardinality(names) > 0
$$;
COMMENT ON FUNCTION _idmint_listed(text[]) IS 'internal: the first few names and a count of the rest, or NULL for none';

CREATE FUNCTION _idmint_published(columns idmint_column[]) RETURNS text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT @extschema@._idmint_listed(array(
        SELECT DISTINCT rel::text COLLATE "C" FROM unnest(columns)
         WHERE narrow AND rel IN (SELECT format('%I.%I', schemaname, tablename)::regclass FROM pg_publication_tables
                                   WHERE has_schema_privilege(schemaname, 'USAGE')) ORDER BY 1))
$$;
COMMENT ON FUNCTION _idmint_published(idmint_column[]) IS 'internal: the published tables among those of these columns, or NULL';

-- Migration tools discard the rows that a statement returns, so the notes are warnings too.
CREATE FUNCTION _idmint_warn(topics text[], notes text[]) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    told record;
BEGIN
    FOR told IN
        SELECT min(topic) AS topic, count(*), string_agg(note, E'\n' ORDER BY n) AS lines
          FROM unnest(topics, notes) WITH ORDINALITY AS listed (topic, note, n) GROUP BY coalesce(topic, note) ORDER BY min(n)
    LOOP
        IF told.count = 1 THEN
            RAISE WARNING '%', told.lines;
        ELSE
            RAISE WARNING '% %', told.count, told.topic USING DETAIL = told.lines;
        END IF;
    END LOOP;
END
$$;
COMMENT ON FUNCTION _idmint_warn(text[], text[]) IS 'internal: gives one warning for all the notes of each topic';
