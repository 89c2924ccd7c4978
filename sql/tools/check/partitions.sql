-- Tables that are running out of partitions.

-- The tables that are partitioned by an ID whose times are known. One that is itself a range of its
-- parent is meant to end, and is left out.
CREATE FUNCTION _idmint.timed_tables()
RETURNS TABLE (parent regclass, kind _idmint.kind, has_default boolean)
SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT
        part.partrelid::regclass,
        (keyed.type, keyed.family, def.layout)::_idmint.kind,
        part.partdefid <> 0
    FROM pg_partitioned_table AS part
    CROSS JOIN _idmint.kind_of(part.partrelid, _idmint.partition_column(part.partrelid)) AS keyed
    CROSS JOIN _idmint.try_default(part.partrelid, part.partattrs[0], passive => true)
        AS def (layout)
    WHERE keyed.type IS NOT NULL
        AND (keyed.family <> 'flake' OR def.layout IS NOT NULL)
        AND NOT EXISTS (
            SELECT
            FROM pg_inherits AS inh
            JOIN pg_partitioned_table AS above ON above.partrelid = inh.inhparent
            WHERE inh.inhrelid = part.partrelid
                AND above.partstrat = 'r'
        );
END;

-- Where the unbroken run of partitions that holds this moment ends, and the length of its last
-- partition. Both are NULL if no partition holds this moment.
CREATE FUNCTION _idmint.partitions_end(
    parent regclass, kind _idmint.kind, OUT ends timestamptz, OUT step interval
)
STABLE
BEGIN ATOMIC
    WITH parts AS MATERIALIZED (SELECT * FROM _idmint.partition_times(parent, kind)),

    runs AS (SELECT unnest(range_agg(tstzrange(parts.since, parts.until))) AS times FROM parts)

    SELECT
        parts.until,
        CASE
            WHEN isfinite(parts.since) AND isfinite(parts.until) THEN parts.until - parts.since
            ELSE interval '0'
        END
    FROM runs
    JOIN parts ON parts.until = upper(runs.times)
    WHERE runs.times @> now()
    ORDER BY parts.since
    LIMIT 1;
END;

CREATE FUNCTION _idmint.check_partitions() RETURNS SETOF _idmint.problem
SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT
        CASE WHEN covered.ends IS NULL AND NOT timed.has_default THEN 'error' ELSE 'warning' END,
        'partitions_ending',
        timed.parent::text,
        CASE
            WHEN covered.ends IS NULL THEN 'No partition is for IDs of this moment.'
            ELSE format('Its partitions end at %s.', covered.ends)
        END,
        'Add more with idmint_create_partitions(), from a scheduled job.'
    FROM _idmint.timed_tables() AS timed
    CROSS JOIN _idmint.partitions_end(timed.parent, timed.kind) AS covered
    WHERE covered.ends IS NULL OR covered.ends < now() + covered.step;
END;
