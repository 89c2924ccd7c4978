-- The problems that only the extension can have.

CREATE FUNCTION _idmint_check_replication() RETURNS SETOF idmint_problem
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    subscriptions constant oid[] := array(
        SELECT s.oid FROM pg_subscription s JOIN pg_database d ON d.oid = subdbid WHERE datname = current_database());
    replicated boolean := cardinality(subscriptions) > 0 OR EXISTS (SELECT FROM pg_publication);
    tool regnamespace;
BEGIN
    RETURN QUERY SELECT found.* FROM unnest(subscriptions) AS s, @extschema@._idmint_check_publisher(s) AS found;
    RETURN QUERY SELECT * FROM @extschema@._idmint_check_citus();

    RETURN QUERY SELECT * FROM @extschema@._idmint_check_copies(ARRAY['@extschema@.idmint_watermark'::regclass]);

    FOR tool IN SELECT extnamespace::regnamespace FROM pg_extension WHERE extname IN ('pglogical', 'spock') LOOP
        EXECUTE format('SELECT $1 OR EXISTS (SELECT FROM %s.local_node)', tool) INTO replicated USING replicated;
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

CREATE FUNCTION _idmint_check_times() RETURNS SETOF idmint_problem LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH times AS MATERIALIZED (
        SELECT format('%s.%I', tbl, col) AS object, coalesce(
                   @extschema@._idmint_time_is_served(tbl, attnum),
                   -- The planner cannot look into such a function.
                   (SELECT bool_and(false) FROM pg_proc p JOIN pg_language l ON l.oid = prolang
                     WHERE p.oid = ANY (called) AND lanispl AND prosrc ~* '(flake|uuidv7|ulid|objectid|typeid)_timestamp')) AS is_served
          FROM @extschema@._idmint_unindexed_times()
    ), settings (line) AS (
        SELECT name || '=' || setting FROM pg_settings
        UNION ALL
        SELECT unnest(setconfig) FROM pg_db_role_setting
         WHERE setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
    )
    SELECT 'warning', 'time_not_served', object, 'It holds a key''s time in a form that the key cannot serve, so queries on it scan the table.',
           'Generate it from X_timestamp(id), with no zone other than UTC. A TypeID needs a CHECK of its prefix. Or give the column an index.'
      FROM times WHERE NOT is_served
    UNION ALL
    SELECT 'warning', 'time_not_served', object, 'Nothing loads the library, so queries on this column scan the table.',
           format('Run ALTER DATABASE %I SET session_preload_libraries = idmint as a superuser, and reconnect.', current_database())
      FROM times WHERE is_served AND NOT EXISTS (SELECT FROM settings WHERE line ~ '^\w+_preload_libraries=.*\midmint\M')
$$;
COMMENT ON FUNCTION _idmint_check_times() IS 'internal: generated columns of a key''s time that the key does not serve';

CREATE FUNCTION _idmint_check_edition() RETURNS SETOF idmint_problem LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT * FROM @extschema@._idmint_check_replication()
    UNION ALL SELECT * FROM @extschema@._idmint_check_state()
    UNION ALL SELECT * FROM @extschema@._idmint_check_times()
$$;
COMMENT ON FUNCTION _idmint_check_edition() IS 'internal: the problems that only this edition can have';
