-- The one query for an operator to monitor. It runs with a superuser's rights, so nothing here
-- plans a query on a user's table or evaluates a user's expression.

CREATE FUNCTION _idmint_newest_id_ahead(tbl regclass, attnum smallint, layout id_layout) RETURNS timestamptz
    VOLATILE STRICT LANGUAGE c AS 'MODULE_PATHNAME', 'newest_id_ahead_wrapper';
COMMENT ON FUNCTION _idmint_newest_id_ahead(regclass, smallint, id_layout)
    IS 'internal, for superusers: the time of this node''s newest ID in a column, if its generator has yet to pass it';

CREATE FUNCTION _idmint_check_replication() RETURNS SETOF idmint_problem
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    subscriptions constant oid[] := array(
        SELECT s.oid FROM pg_subscription s JOIN pg_database d ON d.oid = subdbid WHERE datname = current_database());
    replicated boolean := cardinality(subscriptions) > 0 OR EXISTS (SELECT FROM pg_publication);
    tool record;
    has_node boolean;
    has_watermark boolean;
BEGIN
    RETURN QUERY SELECT found.* FROM unnest(subscriptions) AS s, @extschema@._idmint_check_publisher(s) AS found;
    RETURN QUERY SELECT * FROM @extschema@._idmint_check_citus();

    -- Spock is a fork of pglogical, with the same tables.
    FOR tool IN
        SELECT extname, extnamespace::regnamespace AS schema FROM pg_extension WHERE extname IN ('pglogical', 'spock')
    LOOP
        EXECUTE format('SELECT EXISTS (SELECT FROM %1$s.local_node),
                               EXISTS (SELECT FROM %1$s.replication_set_seq WHERE set_seqoid = $1)', tool.schema)
           INTO has_node, has_watermark USING '@extschema@.idmint_watermark'::regclass;
        replicated := replicated OR has_node;
        RETURN QUERY
        SELECT 'warning', 'watermark_replicated', '@extschema@.idmint_watermark',
               format('%s copies it, and so moves the subscriber''s own watermark.', tool.extname),
               format('Take it out of its set with %s.replication_set_remove_sequence().', tool.schema)
         WHERE has_watermark;
    END LOOP;

    RETURN QUERY
    SELECT 'warning', 'unset_node', current_database()::text,
           'The database is replicated, and its IDs are those of node 0.',
           'Set idmint.node_id to a different value on each server that writes.'
      FROM @extschema@.idmint_status
     WHERE layout = 'twitter' AND replicated AND node_source <> 'citus' AND btrim(current_setting('idmint.node_id')) = '';
END
$$;
COMMENT ON FUNCTION _idmint_check_replication() IS 'internal: problems between this server and others';

CREATE FUNCTION _idmint_check_state() RETURNS SETOF idmint_problem
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH leads AS (
        SELECT *, CASE of WHEN 'server' THEN 'file idmint.watermark' WHEN 'database' THEN '@extschema@.idmint_watermark'
                          ELSE 'the counters' END AS object
          FROM @extschema@._idmint_leads()
    )
    (SELECT 'warning', 'clock_lead', object, format('The lead over the clock is %s.', date_trunc('second', reached - clock_timestamp())),
            'IDs stay unique, but their times are ahead. Check the clock. If it was wrongly ahead before, see idmint_reset_clock().'
       FROM leads WHERE reached > explained ORDER BY of LIMIT 1)
    UNION ALL
    SELECT 'error', 'watermark_damaged', object, 'It is damaged, or the server may not read and write it.',
           'Check its owner and permissions. The next 64-bit ID writes a damaged one anew.'
      FROM leads WHERE reached IS NULL
    UNION ALL
    SELECT 'error', 'watermark_damaged', oid::regclass::text, 'It is unlogged, so standbys do not get it.',
           format('Run ALTER SEQUENCE %s SET LOGGED.', oid::regclass)
      FROM pg_class WHERE oid = '@extschema@.idmint_watermark'::regclass AND relpersistence <> 'p'
    UNION ALL
    SELECT 'error', 'invalid_node', 'idmint.node_id', 'The setting is invalid, so 64-bit generators fail.',
           'SELECT snowflake_nextval() gives the reason.'
      FROM @extschema@.idmint_status WHERE layout = 'twitter' AND node_source = 'invalid'
$$;
COMMENT ON FUNCTION _idmint_check_state() IS 'internal: problems of the counters, the watermarks and the node';

CREATE FUNCTION _idmint_check_columns() RETURNS SETOF idmint_problem
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH generated AS (SELECT *, format('%s.%I', tbl, col) AS object FROM @extschema@._idmint_generated_columns(true))
    SELECT 'error', 'ids_ahead', object, 'It holds IDs of this node that the generator has yet to pass, and could repeat.',
           'Run SELECT idmint_advance().'
      FROM generated WHERE @extschema@._idmint_newest_id_ahead(tbl, attnum, layout) IS NOT NULL
    UNION ALL
    SELECT 'warning', 'layout_ending', object, format('Its layout ends at %s.', @extschema@.snowflake_timestamp(last, layout)),
           'Move to a layout with the same widths and an era, or to one with more time bits.'
      FROM generated, @extschema@.snowflake_max(now() + interval '5 years', layout) AS last
     WHERE NOT inherited AND last = @extschema@.snowflake_max('infinity'::timestamptz, layout)
$$;
COMMENT ON FUNCTION _idmint_check_columns() IS 'internal: problems of columns that a 64-bit generator fills';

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
          FROM keyed, @extschema@._idmint_read_default(parent, attnum, true) AS layout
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

CREATE FUNCTION _idmint_check_sequences() RETURNS SETOF idmint_problem
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    -- A key that has been converted keeps its sequence, but no default calls it.
    WITH keys AS MATERIALIZED (
        SELECT attrelid::regclass AS tbl, attname, attlen, seqrelid, seqincrement, seqmin, seqmax
          FROM pg_sequence
          JOIN pg_class ON oid = seqrelid AND relpersistence <> 't' AND NOT (relpersistence = 'u' AND pg_is_in_recovery())
          JOIN (SELECT objid, refobjid, refobjsubid FROM pg_depend
                 WHERE classid = 'pg_class'::regclass AND refclassid = classid AND deptype = 'i'
                UNION
                SELECT refobjid, adrelid, adnum FROM pg_depend JOIN pg_attrdef d ON (classid, objid) = (d.tableoid, d.oid)
                 WHERE refclassid = 'pg_class'::regclass) AS uses (sequence, rel, number) ON sequence = seqrelid
          JOIN pg_attribute ON (attrelid, attnum) = (rel, number) AND attinhcount = 0 AND attlen IN (2, 4, 8)
         WHERE seqrelid NOT IN (SELECT relation FROM pg_locks
                                 WHERE relation IS NOT NULL AND mode IN ('ShareRowExclusiveLock', 'AccessExclusiveLock'))
    ), shares AS MATERIALIZED (
        SELECT tbl, attname, pg_sequence_last_value(seqrelid) / nullif(
                   CASE WHEN seqincrement > 0 THEN least(seqmax, room - 1) ELSE greatest(seqmin, -room) END, 0) AS used
          FROM keys, power(2::numeric, 8 * attlen - 1) AS room
         WHERE seqincrement > 0 OR seqmin < 0
    )
    SELECT CASE WHEN used >= 0.95 THEN 'error' ELSE 'warning' END, 'key_overflow', format('%s.%I', tbl, attname),
           format('It has used %s%% of its values.', floor(used * 100)), 'Widen it, or move to generated IDs with idmint_convert().'
      FROM shares WHERE used >= 0.75
$$;
COMMENT ON FUNCTION _idmint_check_sequences() IS 'internal: serial and identity keys that are running out of values';

CREATE FUNCTION idmint_check() RETURNS TABLE (severity text, problem text, object text, detail text, hint text)
SECURITY DEFINER LANGUAGE sql SET search_path = pg_catalog, pg_temp SET jit = off AS $$
    SELECT * FROM @extschema@._idmint_check_replication()
    UNION ALL SELECT * FROM @extschema@._idmint_check_state()
    UNION ALL SELECT * FROM @extschema@._idmint_check_columns()
    UNION ALL SELECT * FROM @extschema@._idmint_check_partitions()
    UNION ALL SELECT * FROM @extschema@._idmint_check_sequences()
    ORDER BY 1, 2, 3
$$;
COMMENT ON FUNCTION idmint_check() IS 'a row for each problem, with what to do about it; no row when all is well';
GRANT EXECUTE ON FUNCTION idmint_check() TO pg_monitor;
