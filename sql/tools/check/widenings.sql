-- Widenings that were begun, and neither finished nor undone.

CREATE FUNCTION _idmint.check_widenings() RETURNS SETOF _idmint.problem
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH begun (tbl, col, detail, way_back) AS (
        SELECT
            found.tbl,
            found.col,
            'It has a shadow column, and a trigger that fills it.',
            ', or add undo => true'
        FROM _idmint.shadowed() AS found
        UNION ALL
        SELECT
            coalesce(pg_partition_root(marked.host), marked.host),
            att.attname,
            'Its keys are bigint, but some constraints have yet to be validated.',
            ''
        FROM _idmint.marked_constraints() AS marked
        JOIN pg_constraint AS con ON con.oid = marked.object
        JOIN pg_attribute AS att ON att.attrelid = marked.host AND att.attnum = ANY (con.conkey)
        WHERE att.atttypid = ANY ('{bigint, bigint[]}'::regtype[])
    )

    SELECT
        'warning',
        'widening_unfinished',
        begun.tbl::text,
        min(begun.detail),
        format(
            'Unless its script is running, '
            'run the one that SELECT idmint_widen(''{}'', %L) returns%s.',
            array_agg(DISTINCT format('%s.%I', begun.tbl, begun.col)), min(begun.way_back)
        )
    FROM begun
    JOIN pg_class AS rel ON rel.oid = begun.tbl
    WHERE NOT rel.relispartition
    GROUP BY begun.tbl;
END;
