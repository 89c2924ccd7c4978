-- Taking exclusive locks on busy tables. Whoever waits for one makes all others wait behind it, so this waits briefly, and tries again.

-- This lock stops no reader or writer. Autovacuum gives way to it, but only after deadlock_timeout.
CREATE FUNCTION _idmint.widen_reserve(relations _idmint.table_list) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    rel regclass;
BEGIN
    PERFORM set_config('lock_timeout', (3 * setting::bigint)::text, true) FROM pg_settings WHERE name = 'deadlock_timeout';
    FOR rel IN SELECT listed FROM unnest(relations) AS listed JOIN pg_class ON oid = listed WHERE relkind IN ('r', 'p') LOOP
        EXECUTE format('LOCK TABLE ONLY %s IN SHARE UPDATE EXCLUSIVE MODE', rel);
    END LOOP;
END
$$;
COMMENT ON FUNCTION _idmint.widen_reserve(_idmint.table_list) IS 'internal: keeps vacuum and changes of the schema away from some tables';

-- All the waits share one timeout. Applications lock parents and children in either order, so the order here varies too.
CREATE FUNCTION _idmint.widen_lock(relations _idmint.table_list) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    patience constant interval := current_setting('idmint_widen.lock_timeout')::interval;
    direction constant integer := CASE WHEN random() < 0.5 THEN 1 ELSE -1 END;
    deadline constant timestamptz := clock_timestamp() + patience;
    rel regclass;
BEGIN
    FOR rel IN
        SELECT listed FROM unnest(relations) WITH ORDINALITY AS wanted (listed, n) JOIN pg_class ON oid = listed
         ORDER BY relkind IN ('r', 'p'), relispartition, n * direction
    LOOP
        PERFORM set_config('lock_timeout', ceil(extract(epoch FROM greatest(deadline - clock_timestamp(), patience / 20)) * 1000)::text, true);
        EXECUTE _idmint.lock_statement(rel);
    END LOOP;
EXCEPTION WHEN lock_not_available THEN
    RAISE lock_not_available USING MESSAGE = format('%s is in use%s', rel, (
        SELECT ', longest by process ' || pid FROM pg_locks JOIN pg_stat_activity USING (pid)
         WHERE relation = rel AND datname = current_database() AND granted AND pid <> pg_backend_pid() ORDER BY xact_start NULLS FIRST LIMIT 1));
END
$$;
COMMENT ON FUNCTION _idmint.widen_lock(_idmint.table_list) IS 'internal: locks tables and views against all use, or soon gives up';

-- One DO is one round trip, so a slow network cannot lengthen the time under the locks.
CREATE FUNCTION _idmint.under_locks(relations _idmint.table_list, precaution text, statements _idmint.text_list) RETURNS text[]
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    body constant text[] := array(
        SELECT '        ' || regexp_replace(line, '^SELECT ', 'PERFORM ')
          FROM unnest(ARRAY[format('SELECT %s(%L);', '_idmint.widen_reserve', relations), precaution,
                            format('SELECT %s(%L);', '_idmint.widen_lock', relations)] || statements) AS line WHERE line IS NOT NULL);
    quote text := '$step$';
BEGIN
    WHILE strpos(array_to_string(body, ''), quote) > 0 LOOP
        quote := replace(quote, '$s', '$ss');
    END LOOP;
    RETURN CASE WHEN cardinality(statements) > 0 THEN
        ARRAY[format('DO %s BEGIN LOOP', quote), '    BEGIN'] || body || ARRAY[
            '        EXIT;',
            '    EXCEPTION WHEN lock_not_available OR deadlock_detected THEN RAISE NOTICE ''%; trying again'', sqlerrm;',
            '    END;',
            format('    COMMIT; PERFORM %s();', '_idmint.widen_pause'),
            format('END LOOP; END %s;', quote)] END;
END
$$;
COMMENT ON FUNCTION _idmint.under_locks(_idmint.table_list, text, _idmint.text_list)
    IS 'internal: the lines of a block that runs statements in one transaction, once it gets their locks; NULL for no statements';

CREATE FUNCTION _idmint.widen_pause() RETURNS void RETURN pg_catalog.pg_sleep(0.3::float8 + pg_catalog.random());
COMMENT ON FUNCTION _idmint.widen_pause() IS 'internal: lets the application catch up between two attempts at a lock';
