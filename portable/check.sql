-- The problems that only this edition can have.

-- A session that caches values of a counter goes on with them after another has opened a new tick, and repeats that one's IDs.
CREATE FUNCTION _idmint_altered_counters() RETURNS SETOF regclass STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT sequence FROM @extschema@._idmint_counters(), unnest(ARRAY[counter, mark]) AS sequence
      JOIN pg_sequence ON seqrelid = sequence JOIN pg_class ON oid = sequence
     WHERE seqcache <> 1 OR relpersistence <> 'p' OR sequence = counter AND (seqincrement, seqmin, seqcycle) <> (8796093022208, 0, true)
$$;

CREATE FUNCTION _idmint_mend_counters() RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    sequence regclass;
BEGIN
    FOR sequence IN SELECT @extschema@._idmint_altered_counters() LOOP
        EXECUTE format('ALTER SEQUENCE %s CACHE 1%s', sequence,
                       (SELECT ' INCREMENT 8796093022208 MINVALUE 0 CYCLE' FROM @extschema@._idmint_counters() WHERE counter = sequence));
        IF (SELECT relpersistence <> 'p' FROM pg_class WHERE oid = sequence) THEN
            EXECUTE format('ALTER SEQUENCE %s SET LOGGED', sequence);
        END IF;
    END LOOP;
    IF EXISTS (SELECT @extschema@._idmint_altered_counters()) THEN
        RAISE feature_not_supported USING
            MESSAGE = 'this server caches the values of sequences, so IDs would repeat',
            DETAIL = 'idmint needs sequences with CACHE 1. YugabyteDB raises that to its ysql_sequence_cache_minval.';
    END IF;
END
$$;

CREATE FUNCTION _idmint_check_exposure() RETURNS SETOF idmint_problem LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH exposed (role, owner, means, remedy) AS (
        SELECT grantee, proowner, oid::regprocedure::text, format('REVOKE ALL ON FUNCTION %s FROM %s;', oid::regprocedure, grantee::regrole)
          FROM pg_proc, aclexplode(proacl)
         WHERE pronamespace = '@extschema@'::regnamespace AND proname IN ('idmint_advance', 'idmint_reset_clock') AND grantee <> 0
        UNION
        SELECT grantee, relowner, 'setval', 'Run idmint''s SQL file again, which takes the rights on its sequences back.'
          FROM @extschema@._idmint_counters() JOIN pg_class ON oid IN (counter, mark), aclexplode(relacl)
         WHERE privilege_type = 'UPDATE' OR privilege_type = 'USAGE' AND oid = mark
        UNION
        SELECT r.oid, relowner, 'setval', 'It is a member of pg_write_all_data. Let the application connect as another role.'
          FROM pg_roles r, pg_class c
         WHERE c.oid = '@extschema@.idmint_counter_1'::regclass AND rolcanlogin AND pg_has_role(r.oid, 'pg_write_all_data', 'USAGE')
    )
    SELECT CASE role WHEN 0 THEN 'error' ELSE 'warning' END, 'counter_exposed', @extschema@._idmint_role_name(role),
           format('It can move the counters, with %s.', string_agg(DISTINCT means, ', ')), 'Unless you meant that: ' || string_agg(DISTINCT remedy, ' ')
      FROM exposed WHERE CASE role WHEN 0 THEN true ELSE NOT pg_has_role(role, owner, 'USAGE') END GROUP BY role
$$;

CREATE FUNCTION _idmint_check_fleet() RETURNS SETOF idmint_problem LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH subscriptions AS (SELECT subname FROM pg_subscription JOIN pg_database d ON d.oid = subdbid WHERE datname = current_database())
    SELECT 'warning', 'not_checked', format('publisher of subscription %I', subname), 'This edition cannot ask it for its node, to report shared_node.',
           'Compare SELECT snowflake_node(snowflake_generate()) on both servers.' FROM subscriptions
    UNION ALL
    SELECT 'warning', 'unset_node', current_database()::text, 'The database is replicated, and its IDs are those of node 0.',
           'Call idmint_set_node with a different value in each database that writes. If there is only this one, pass 0.'
     WHERE NOT @extschema@._idmint_node_is_set()
       AND EXISTS (SELECT FROM subscriptions UNION ALL SELECT FROM pg_publication
                   UNION ALL SELECT FROM pg_extension WHERE extname IN ('pglogical', 'spock'))
    UNION ALL
    SELECT DISTINCT 'error', 'shared_node', format('%s.%I', root, col), 'Citus workers have this server''s node, and cannot run this edition''s generator.',
           'Insert only through the coordinator, and without INSERT ... SELECT. Or use the extension, or UUIDv7.'
      FROM @extschema@._idmint_opaque_tables() JOIN @extschema@._idmint_generated_columns(true) USING (tbl)
     WHERE reason ~ '^Citus' AND EXISTS (SELECT FROM pg_extension WHERE extname = 'citus')
    UNION ALL
    SELECT * FROM @extschema@._idmint_check_copies(array(SELECT unnest(ARRAY[counter, mark]) FROM @extschema@._idmint_counters()))
$$;

CREATE FUNCTION _idmint_check_edition() RETURNS SETOF idmint_problem LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RAISE NOTICE 'the SQL-only edition cannot ask other servers for their nodes, so it gives no shared_node for them'
        USING DETAIL = 'It has no setting for the node either, and so no invalid_node.';
    RETURN QUERY
    SELECT * FROM @extschema@._idmint_check_exposure()
    UNION ALL
    SELECT * FROM @extschema@._idmint_check_fleet()
    UNION ALL
    SELECT 'error', 'watermark_damaged', sequence::text, 'It has been altered, as with CACHE or UNLOGGED, so IDs can repeat.', 'Run idmint''s SQL file again.'
      FROM @extschema@._idmint_altered_counters() AS sequence
    UNION ALL
    SELECT 'warning', 'clock_lead', 'the counters', format('The lead over the clock is %s.', date_trunc('second', reached - clock_timestamp())),
           'IDs stay unique, but their times are ahead. Check the clock. If it was wrongly ahead before, see idmint_reset_clock().'
      FROM @extschema@._idmint_leads() WHERE reached > clock_timestamp() + interval '4 s'
    UNION ALL
    SELECT 'warning', 'time_not_served', format('%s.%I', tbl, col), 'In this edition the key does not serve it, so queries on it scan the table.',
           'Give the column an index, or query the key with X_between.'
      FROM @extschema@._idmint_unindexed_times()
     WHERE EXISTS (SELECT FROM unnest(called) AS routine JOIN pg_proc ON oid = routine WHERE oid >= 16384 AND proname ~ '_timestamp$');
END
$$;
