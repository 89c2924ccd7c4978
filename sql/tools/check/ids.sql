-- Generators and stored IDs that are ahead of where they should be.

-- How far a column's IDs are ahead of their generator, or why that is unknown.
CREATE FUNCTION _idmint.read_ids(
    filled _idmint.filled_column, OUT ahead interval, OUT unread text, OUT hint text
)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    seen record;
BEGIN
    SELECT * INTO seen FROM _idmint.ids_ahead(filled.tbl, filled.attnum, filled.layout);
    ahead := date_trunc('second', seen.newest - clock_timestamp() + interval '1 s');
    IF seen.unread IS NOT NULL THEN
        unread := CASE seen.unread
            WHEN 'locked' THEN 'The table is locked.'
            WHEN 'crowded' THEN 'Too many IDs of other nodes are ahead of the clock.'
            WHEN 'unindexed' THEN 'The table is large, and no index starts with this column.'
        END;
        hint := CASE seen.unread
            WHEN 'unindexed' THEN 'Add such an index, or run idmint_advance() after each restore.'
            ELSE 'Check again later.'
        END;
    END IF;
EXCEPTION WHEN others THEN
    GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
    unread := format('Reading it failed: %s.', sqlerrm);
    IF hint = '' THEN
        hint := 'Mend that, or pass idmint_advance a time after each restore.';
    END IF;
END
$$;

CREATE FUNCTION _idmint.check_ids(generated _idmint.filled_column_list)
RETURNS SETOF _idmint.problem
SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH readings AS MATERIALIZED (
        SELECT filled.root, filled.tbl, filled.col, reading.ahead, reading.unread, reading.hint
        FROM unnest(generated) AS filled
        CROSS JOIN _idmint.read_ids(filled) AS reading
        WHERE filled.layout IS NOT NULL
    ),

    -- A column is reported once for all its partitions, with the reason of the lowest rank.
    unread (rank, root, col, reason, hint) AS (
        SELECT
            1, filled.root, filled.col,
            'It is not bigint, or its default shows no layout unless code is run.',
            'Make the default a plain call of a generator, '
            'or pass idmint_advance a time after each restore.'
        FROM unnest(generated) AS filled
        WHERE filled.layout IS NULL
        UNION ALL
        SELECT
            2, filled.root, filled.col,
            opaque.reason, 'idmint_advance() does read it. Run that after each restore.'
        FROM unnest(generated) AS filled
        JOIN _idmint.opaque_tables() AS opaque ON opaque.tbl = filled.tbl
        UNION ALL
        SELECT 3, readings.root, readings.col, readings.unread, readings.hint
        FROM readings
        WHERE readings.unread IS NOT NULL
    )

    SELECT
        'error',
        'ids_ahead',
        format('%s.%I', readings.tbl, readings.col),
        'It holds IDs of this node that the generator has yet to pass, and could repeat.',
        format(
            'SELECT idmint_advance() would move all new IDs at least %s ahead of the clock, %s. '
            'That is right after a restore. '
            'If someone stored a wrong ID, correct that row instead.',
            readings.ahead, _idmint.reach_of_advance()
        )
    FROM readings
    WHERE readings.ahead IS NOT NULL

    UNION ALL
    (
        SELECT DISTINCT ON (unread.root, unread.col)
            'warning', 'not_checked', format('%s.%I', unread.root, unread.col),
            unread.reason, unread.hint
        FROM unread
        ORDER BY unread.root, unread.col, unread.rank
    );
END;

-- The row for counters, or a watermark, that are further ahead of the clock than a burst explains.
CREATE FUNCTION _idmint.lead_problem(object text, reached timestamptz) RETURNS SETOF _idmint.problem
BEGIN ATOMIC
    SELECT
        'warning',
        'clock_lead',
        object,
        format('The lead over the clock is %s.', date_trunc('second', reached - clock_timestamp())),
        'IDs stay unique, but their times are ahead. Check the clock. '
        'If it was wrongly ahead before, see idmint_reset_clock().';
END;
