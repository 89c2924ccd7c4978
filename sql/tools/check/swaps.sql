-- Widenings and partitionings that were begun, and neither finished nor undone.

CREATE FUNCTION _idmint.check_swaps() RETURNS SETOF _idmint.problem
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT
        'warning',
        'widening_unfinished',
        watched.tbl::text,
        'It has a copy, and a trigger that logs its changes.',
        format(
            'Unless that is running or waits for its swap, run the script that '
            'SELECT idmint_widen(%L) returns, or add undo => true.',
            ARRAY[watched.tbl]
        )
    FROM _idmint.watched_tables() AS watched
    JOIN pg_class AS rel ON rel.oid = watched.tbl
    WHERE NOT rel.relispartition

    UNION ALL
    SELECT DISTINCT
        'warning',
        'widening_unfinished',
        left_over.tbl::text,
        left_over.detail,
        'Unless a widening or partitioning is running, '
        'have its owner run CALL idmint_widen_online(''{}''), which finishes any swap.'
    FROM (
        SELECT
            coalesce(pg_partition_root(marked.host), marked.host),
            'It has been swapped, but a foreign key has yet to be validated.'
        FROM _idmint.marked_keys() AS marked
        UNION ALL
        SELECT waiting.stand_in, 'It still has its rows from before a swap, and cannot get others.'
        FROM _idmint.stand_ins() AS waiting
        WHERE waiting.successor IS NOT NULL
    ) AS left_over (tbl, detail)

    UNION ALL
    SELECT
        'warning',
        'partitioning_unfinished',
        con.conrelid::regclass::text,
        'It has the check that idmint_partition_online adds. That expires, and rejects no new ID.',
        format(
            'Unless that is running, call it again, or run ALTER TABLE %s DROP CONSTRAINT %I.',
            con.conrelid::regclass, con.conname
        )
    FROM pg_constraint AS con
    WHERE con.conname ~ '^idmint_bound_[0-9a-f]{16}$';
END;
