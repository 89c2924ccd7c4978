-- The problems of columns that a 64-bit generator fills.

CREATE FUNCTION _idmint_check_ids(tbl regclass, attnum smallint, layout id_layout, OUT ahead interval, OUT unread text, OUT hint text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    SELECT date_trunc('second', newest - clock_timestamp() + interval '1 s'),
           CASE found.unread WHEN 'locked' THEN 'The table is locked.' WHEN 'crowded' THEN 'Too many IDs of other nodes are ahead of the clock.'
                             WHEN 'unindexed' THEN 'The table is large, and no index starts with this column.' END,
           CASE found.unread WHEN 'unindexed' THEN 'Add such an index, or run idmint_advance() after each restore.' ELSE 'Check again later.' END
      INTO ahead, unread, hint FROM @extschema@._idmint_ids_ahead(tbl, attnum, layout) AS found;
EXCEPTION WHEN others THEN
    GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
    unread := format('Reading it failed: %s.', sqlerrm);
    hint := coalesce(nullif(hint, ''), 'Mend that, or pass idmint_advance a time after each restore.');
END
$$;
COMMENT ON FUNCTION _idmint_check_ids(regclass, smallint, id_layout)
    IS 'internal: how far a column''s IDs are ahead of their generator, or why that is unknown';

CREATE FUNCTION _idmint_check_layouts(tbl regclass, attnum smallint, layout id_layout) RETURNS SETOF idmint_problem
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY
    SELECT 'error', 'layout_mismatch', object, format('It reads the key in layout %s, but the key''s default makes layout %s.', other, layout),
           'Define it anew, with the layout of the default.'
      FROM (SELECT format('%s.%I', tbl, attname), adbin FROM pg_attrdef JOIN pg_attribute a ON (attrelid, a.attnum) = (adrelid, adnum)
             WHERE adrelid = tbl AND attgenerated <> ''
            UNION ALL
            SELECT indexrelid::regclass::text, part FROM pg_index, LATERAL (VALUES (indexprs), (indpred)) AS parts (part) WHERE indrelid = tbl
           ) AS readers (object, tree), @extschema@._idmint_other_layout(tree, tbl, _idmint_check_layouts.attnum, layout) AS other
     WHERE other IS NOT NULL;
EXCEPTION WHEN others THEN
    RETURN QUERY SELECT 'warning', 'not_checked', tbl::text, format('Its generated columns and indexes could not be read: %s.', sqlerrm),
                        'Check again later, or mend them.';
END
$$;
COMMENT ON FUNCTION _idmint_check_layouts(regclass, smallint, id_layout) IS 'internal: what reads a key in another layout than its own';

CREATE FUNCTION _idmint_unindexed_times() RETURNS TABLE (tbl regclass, col name, attnum smallint, called oid[])
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT attrelid::regclass, attname, attnum, array(SELECT (regexp_matches(adbin::text, ':funcid ([0-9]+)', 'g'))[1]::oid)
      FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum) JOIN pg_type t ON t.oid = atttypid
      JOIN pg_class c ON c.oid = attrelid
     WHERE attgenerated = 's' AND typcategory = 'D' AND attinhcount = 0 AND relkind IN ('r', 'p') AND relpersistence <> 't'
       AND NOT EXISTS (SELECT FROM pg_index WHERE (indrelid, indkey[0]) = (attrelid, attnum))
$$;
COMMENT ON FUNCTION _idmint_unindexed_times()
    IS 'internal: generated columns of a time that start no index, and the functions that they call';

CREATE FUNCTION _idmint_check_columns() RETURNS SETOF idmint_problem
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH generated AS (SELECT * FROM @extschema@._idmint_generated_columns(true)), opaque AS (
        SELECT root, col, tbl, reason FROM generated JOIN @extschema@._idmint_opaque_tables() USING (tbl)
    ), read AS (
        SELECT root, col, tbl, found.* FROM generated, @extschema@._idmint_check_ids(tbl, attnum, layout) AS found WHERE layout IS NOT NULL
    )
    SELECT 'error', 'ids_ahead', format('%s.%I', tbl, col), 'It holds IDs of this node that the generator has yet to pass, and could repeat.',
           format('SELECT idmint_advance() would move all new IDs at least %s ahead of the clock, %s. That is right after a restore. '
                  'If someone stored a wrong ID, correct that row instead.', ahead,
                  CASE WHEN to_regclass('@extschema@.idmint_watermark') IS NULL THEN 'in every table' ELSE 'in every database of this server' END)
      FROM read WHERE ahead IS NOT NULL
    UNION ALL
    (SELECT DISTINCT ON (root, col) 'warning', 'not_checked', format('%s.%I', root, col), reason, hint FROM (
         SELECT 1, root, col, 'It is not bigint, or its default shows no layout unless code is run.',
                'Make the default a plain call of a generator, or pass idmint_advance a time after each restore.'
           FROM generated WHERE layout IS NULL
         UNION ALL SELECT 2, root, col, reason, 'idmint_advance() does read it. Run that after each restore.' FROM opaque
         UNION ALL SELECT 3, root, col, unread, hint FROM read WHERE unread IS NOT NULL
     ) AS unread (rank, root, col, reason, hint) ORDER BY root, col, rank)
    UNION ALL
    SELECT 'warning', 'layout_ending', format('%s.%I', tbl, col), format('Its layout ends at %s.', @extschema@.snowflake_timestamp(last, layout)),
           'Move to a layout with the same widths and an era, or to one with more time bits.'
      FROM generated, @extschema@.snowflake_max(now() + interval '5 years', layout) AS last
     WHERE tbl = root AND last = @extschema@.snowflake_max('infinity'::timestamptz, layout)
    UNION ALL
    SELECT DISTINCT found.* FROM generated, @extschema@._idmint_check_layouts(tbl, attnum, layout) AS found
     WHERE tbl = root AND layout IS NOT NULL
       AND tbl IN (SELECT indrelid FROM pg_index WHERE indexprs IS NOT NULL OR indpred IS NOT NULL
                   UNION ALL SELECT adrelid FROM pg_attrdef WHERE adbin::text ~ '[{]VAR ')
    UNION ALL
    SELECT * FROM @extschema@._idmint_check_keys(array(SELECT tbl FROM generated), array(SELECT attnum FROM generated))
$$;
COMMENT ON FUNCTION _idmint_check_columns()
    IS 'internal: problems of columns that a 64-bit generator fills, and of those that refer to keys';
