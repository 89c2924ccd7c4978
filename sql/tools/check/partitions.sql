-- Tables that are running out of partitions.

CREATE FUNCTION _idmint_check_partitions() RETURNS SETOF idmint_problem
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH keyed AS MATERIALIZED (
        SELECT partrelid::regclass AS parent, partdefid <> 0 AS has_default, partattrs[0] AS attnum,
               @extschema@._idmint_kind_of(partrelid::regclass, @extschema@._idmint_partition_column(partrelid::regclass)) AS kind
          FROM pg_partitioned_table
         -- One that is itself a range of its parent is meant to end.
         WHERE NOT EXISTS (SELECT FROM pg_inherits JOIN pg_partitioned_table above ON above.partrelid = inhparent
                            WHERE inhrelid = pg_partitioned_table.partrelid AND above.partstrat = 'r')
    ), known AS MATERIALIZED (
        SELECT parent, has_default, layout
          FROM keyed, @extschema@._idmint_try_default(parent, attnum, true) AS layout
         WHERE (kind).type IS NOT NULL AND (layout IS NOT NULL OR (kind).layout IS NULL)
    ), covered AS (
        SELECT parent, has_default, ends, steps[array_position(untils, ends)] AS step
          FROM known, LATERAL (
                   SELECT range_agg(tstzrange(since, until)), array_agg(until),
                          array_agg(CASE WHEN isfinite(since) AND isfinite(until) THEN until - since ELSE '0' END)
                     FROM @extschema@.idmint_partitions(parent, layout)
               ) AS partitions (times, untils, steps),
               LATERAL (SELECT max(upper(run)) FROM unnest(times) AS run WHERE run @> now()) AS unbroken (ends)
    )
    SELECT CASE WHEN ends IS NULL AND NOT has_default THEN 'error' ELSE 'warning' END, 'partitions_ending', parent::text,
           coalesce('Its partitions end at ' || ends || '.', 'No partition is for IDs of this moment.'),
           'Add more with idmint_create_partitions(), from a scheduled job.'
      FROM covered WHERE ends IS NULL OR ends < now() + step
$$;
COMMENT ON FUNCTION _idmint_check_partitions() IS 'internal: tables that are running out of partitions';
