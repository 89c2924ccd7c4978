-- What may still hold a key in 32 bits after a conversion. The catalog does not record it, so names are the evidence.

CREATE FUNCTION _idmint_convert_notes(tables regclass[], cols name[], columns idmint_column[], dependents idmint_dependent[])
RETURNS SETOF text STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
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
               attlen < 0 AS is_array
          FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
         WHERE atttypid IN (TABLE narrow_types) AND attnum > 0 AND attinhcount = 0 AND relkind IN ('r', 'p') AND relpersistence <> 't'
           AND c.oid >= 16384 AND (attrelid, attnum) NOT IN (SELECT rel::oid, attnum FROM unnest(columns))
           AND (attrelid, attnum) NOT IN (SELECT conrelid, unnest(conkey) FROM pg_constraint WHERE contype = 'f')
    ), routines AS MATERIALIZED (
        SELECT p.oid, proname, proargnames, lower(prosrc) AS source,
               (coalesce(proallargtypes, proargtypes::oid[]) || prorettype) && array(TABLE narrow_types) AS has_integers,
               array(SELECT btrim(word[1], '"') FROM regexp_matches(lower(prosrc), '"[^"]+"|[[:alnum:]_$]+', 'g') AS word) AS words
          FROM pg_proc p
         WHERE p.oid >= 16384 AND p.oid NOT IN (SELECT objid FROM pg_depend WHERE classid = 'pg_proc'::regclass AND deptype = 'e')
    ), changed AS (
        SELECT oid, lower(relname) AS name FROM pg_class
         WHERE oid IN (SELECT rel FROM unnest(columns) UNION SELECT host FROM unnest(dependents) WHERE object = host)
    ), named_like_keys AS (
        SELECT name, routine
          FROM (SELECT name, NULL::oid, plain FROM integers
                UNION ALL
                SELECT NULL, oid, lower(replace(unnest(proargnames), '_', '')) FROM routines WHERE has_integers
               ) AS names (name, routine, plain),
               regexp_replace(plain, 'ids$', 'id') AS singular, generate_series(1, length(singular)) AS start
         WHERE substr(singular, start) IN (TABLE endings)
    ), notes (note) AS (
        SELECT format(CASE WHEN is_array THEN '%s looks like an array of keys, and is not widened.'
                           ELSE '%s looks like a reference but has no foreign key, so it is not widened.' END, name)
          FROM integers
         WHERE name IN (SELECT name FROM named_like_keys) OR is_array AND plain IN (SELECT plural FROM own)
            OR plain = 'parentid' AND attrelid IN (SELECT unnest(tables))
        UNION
        SELECT format('%s looks like a reference to any of several tables, and is not widened.', name)
          FROM integers
         WHERE plain LIKE '%id' AND EXISTS (
                   SELECT FROM pg_attribute kind, lower(replace(kind.attname, '_', '')) AS beside
                    WHERE kind.attrelid = integers.attrelid
                      AND (beside IN (left(plain, -2) || 'type', left(plain, -2) || 'kind', left(plain, -2) || 'table')
                           OR (plain, beside) = ('objectid', 'contenttypeid')))
        UNION
        SELECT format('Function %s may hold a key in an integer.', oid::regprocedure)
          FROM routines
         WHERE oid IN (SELECT routine FROM named_like_keys)
            OR (oid IN (SELECT r.oid FROM routines r, unnest(words) AS word WHERE word IN (SELECT name FROM changed))
                OR oid IN (SELECT tgfoid FROM pg_trigger WHERE tgrelid IN (SELECT oid FROM changed)))
           AND (has_integers OR words && '{integer, int, int4, smallint, int2}'
                OR oid IN (SELECT r.oid FROM routines r, unnest(words) AS word
                            WHERE word IN (SELECT lower(proname) FROM routines WHERE has_integers)))
        UNION
        SELECT format('View %s casts to integer, perhaps a key.', host)
          FROM unnest(dependents) WHERE object = host AND pg_get_viewdef(host) ~ '[)]::(integer|smallint)'
    )
    SELECT note FROM notes ORDER BY note COLLATE "C";
END
$$;
COMMENT ON FUNCTION _idmint_convert_notes(regclass[], name[], idmint_column[], idmint_dependent[])
    IS 'internal: the columns, functions and views that a conversion cannot mend';
