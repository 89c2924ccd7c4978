-- Layouts that are coming to their end, and keys that are read in the wrong layout.

CREATE FUNCTION _idmint.check_layout_ends(generated _idmint.filled_column_list)
RETURNS SETOF _idmint.problem
SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT
        'warning',
        'layout_ending',
        format('%s.%I', filled.tbl, filled.col),
        format('Its layout ends at %s.', _idmint.time_of(soon.id, filled.layout)),
        'Move to a layout with the same widths and an era, or to one with more time bits.'
    FROM unnest(generated) AS filled
    CROSS JOIN _idmint.highest_id(now() + interval '5 years', filled.layout) AS soon (id)
    WHERE filled.tbl = filled.root
        AND soon.id = _idmint.highest_id('infinity', filled.layout);
END;

-- The generated columns and indexes of a table, and their expressions.
CREATE FUNCTION _idmint.key_readers(tbl regclass) RETURNS TABLE (object text, tree pg_node_tree)
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT format('%s.%I', tbl, att.attname), def.adbin
    FROM pg_attrdef AS def
    JOIN pg_attribute AS att ON (att.attrelid, att.attnum) = (def.adrelid, def.adnum)
    WHERE def.adrelid = tbl
        AND att.attgenerated <> ''
    UNION ALL
    SELECT ind.indexrelid::regclass::text, part.tree
    FROM pg_index AS ind
    CROSS JOIN LATERAL (VALUES (ind.indexprs), (ind.indpred)) AS part (tree)
    WHERE ind.indrelid = tbl;
END;

CREATE FUNCTION _idmint.check_readers_of(filled _idmint.filled_column) RETURNS SETOF _idmint.problem
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY
    SELECT
        'error',
        'layout_mismatch',
        reader.object,
        format(
            'It reads the key in layout %s, but the key''s default makes layout %s.',
            other.layout, filled.layout
        ),
        'Define it anew, with the layout of the default.'
    FROM _idmint.key_readers(filled.tbl) AS reader
    CROSS JOIN _idmint.other_layout(reader.tree, filled.tbl, filled.attnum, filled.layout)
        AS other (layout)
    WHERE other.layout IS NOT NULL;
EXCEPTION WHEN others THEN
    RETURN QUERY
    SELECT
        'warning',
        'not_checked',
        filled.tbl::text,
        format('Its generated columns and indexes could not be read: %s.', sqlerrm),
        'Check again later, or mend them.';
END
$$;

CREATE FUNCTION _idmint.check_readers(generated _idmint.filled_column_list)
RETURNS SETOF _idmint.problem
BEGIN ATOMIC
    SELECT DISTINCT found.*
    FROM unnest(generated) AS filled
    CROSS JOIN _idmint.check_readers_of(filled) AS found
    WHERE filled.tbl = filled.root
        AND filled.layout IS NOT NULL
        -- Most tables have no expression that reads a column.
        AND filled.tbl = ANY (ARRAY(
            SELECT ind.indrelid
            FROM pg_index AS ind
            WHERE ind.indexprs IS NOT NULL OR ind.indpred IS NOT NULL
            UNION ALL
            SELECT def.adrelid
            FROM pg_attrdef AS def
            WHERE strpos(def.adbin::text, '{VAR ') > 0
        ));
END;
