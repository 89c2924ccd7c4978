-- Widening the keys of tables that are in use. An index cannot be built concurrently in a function, so this returns a script.

CREATE FUNCTION _idmint.refuse_stale_script() RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RAISE object_not_in_prerequisite_state USING
        MESSAGE = 'this script no longer fits the schema, or was made by another role',
        DETAIL = 'Some of it has been run or undone, or the schema has changed.', HINT = 'Call idmint_widen again for what is left to do.';
END
$$;
COMMENT ON FUNCTION _idmint.refuse_stale_script() IS 'internal: the error for a script that is out of date';

CREATE FUNCTION _idmint.widen_verify(tables _idmint.table_list, cols _idmint.name_list, fingerprint text) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    -- The swap would give a notice for each index that it renames.
    SELECT set_config('client_min_messages', 'warning', true);
    SELECT _idmint.refuse_stale_script() FROM _idmint.widen_script(tables, cols, false, NULL::text)
     WHERE (is_ready AND swap = fingerprint) IS NOT TRUE
$$;
COMMENT ON FUNCTION _idmint.widen_verify(_idmint.table_list, _idmint.name_list, text)
    IS 'internal: checks that all is ready for a swap, and that its statements are still right';

-- A bare number is milliseconds, as in a setting.
CREATE FUNCTION _idmint.widen_options(batch_size integer, pause text, lock_timeout text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    times constant interval[] := array(SELECT (time || CASE WHEN time ~ '[0-9][[:space:]]*$' AND time !~ ':' THEN ' ms' ELSE '' END)::interval
                                         FROM unnest(ARRAY[pause, lock_timeout]) AS time);
BEGIN
    IF (batch_size BETWEEN 1 AND 1000000 AND times[1] BETWEEN '0' AND '1 hour' AND times[2] BETWEEN '1 ms' AND '1 hour') IS NOT TRUE THEN
        RAISE invalid_parameter_value USING
            MESSAGE = 'invalid batch_size, pause or lock_timeout', HINT = 'They can be 1 to 1000000, 0 to 1h, and 1ms to 1h.';
    END IF;
    PERFORM set_config(name, value, false)
       FROM (VALUES ('idmint_widen.batch_size', batch_size::text), ('idmint_widen.pause', times[1]::text), ('idmint_widen.lock_timeout', times[2]::text),
                    ('statement_timeout', '0'), ('transaction_timeout', '0'), ('lock_timeout', '0'), ('default_transaction_isolation', 'read committed'),
                    ('standard_conforming_strings', 'on'), ('default_tablespace', ''), ('jit', 'off')) AS settings (name, value)
      WHERE name ~ '^idmint' OR current_setting(name, true) IS NOT NULL;
END
$$;
COMMENT ON FUNCTION _idmint.widen_options(integer, text, text) IS 'internal: sets up the session that runs a widening''s script';

-- The locks last as long as the session, and keep a second script away from these tables.
CREATE FUNCTION _idmint.widen_claim(tables _idmint.table_list, cols _idmint.name_list, undo boolean, path text, fingerprint text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    claim record;
BEGIN
    FOR claim IN
        SELECT DISTINCT rel, hashtext('idmint_widen') AS class FROM unnest(_idmint.widen_columns(tables, cols)) WHERE NOT inherited ORDER BY rel
    LOOP
        IF NOT pg_try_advisory_lock(claim.class, claim.rel::integer) THEN
            RAISE object_in_use USING
                MESSAGE = format('another session is widening %s', claim.rel),
                HINT = (SELECT format('Let process %s finish, or end it.', min(pid)) FROM pg_locks
                         WHERE (locktype, classid, objid) = ('advisory', claim.class::oid, claim.rel::oid));
        END IF;
    END LOOP;
    IF _idmint.fingerprint((_idmint.widen_script(tables, cols, undo, path)).statements) IS DISTINCT FROM fingerprint THEN
        PERFORM _idmint.refuse_stale_script();
    END IF;
END
$$;
COMMENT ON FUNCTION _idmint.widen_claim(_idmint.table_list, _idmint.name_list, boolean, text, text)
    IS 'internal: checks that a script is the only one running, and still right';

CREATE FUNCTION _idmint.widen(tables _idmint.table_list, also _idmint.text_list, undo boolean, path text) RETURNS SETOF text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET quote_all_identifiers = off AS $$
DECLARE
    keys record;
    script record;
BEGIN
    IF also IS NULL OR undo IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'also and undo must not be NULL';
    END IF;
    WITH listed AS (SELECT DISTINCT coalesce(pg_partition_root(tbl), tbl) AS tbl FROM _idmint.tables(tables) AS tbl)
    SELECT array_agg(tbl ORDER BY tbl, col) AS tables, array_agg(col ORDER BY tbl, col) AS cols INTO keys FROM (
        SELECT tbl, col FROM listed, _idmint.integer_keys(tbl) AS col
        UNION SELECT tbl, col FROM listed JOIN _idmint.shadowed() USING (tbl)
        UNION SELECT tbl, col FROM unnest(also) AS written, _idmint.named_column(written, path)) AS named;
    script := _idmint.widen_script(keys.tables, keys.cols, undo, path);
    IF script.statements IS NULL THEN
        RAISE NOTICE '%', CASE WHEN undo THEN 'no widening of these keys is under way' WHEN keys.tables IS NULL THEN 'these tables have no integer key'
                               ELSE 'these keys are bigint already' END;
        RETURN;
    END IF;
    PERFORM _idmint.warn(script.topics, script.notes);
    RETURN QUERY
    SELECT rtrim(_idmint.comment(unnest(script.preface || ARRAY[
               '', 'Run it with psql -f, as the role that asked for it, and not through a pooler. To change a variable: psql -v pause=50ms.',
               'batch_size is the rows that are filled in one transaction, pause the rest after each, and lock_timeout',
               'how long it may keep the application waiting while it waits for a lock itself.'])))
    UNION ALL
    SELECT unnest(ARRAY[E'\\set ON_ERROR_STOP on', E'\\set ON_ERROR_ROLLBACK off', E'\\set AUTOCOMMIT on', E'\\set QUIET on'])
    UNION ALL
    SELECT format(E'\\if :{?%1$s} \\else \\set %1$s %2$s \\endif', name, value)
      FROM (VALUES ('batch_size', '2000'), ('pause', '0ms'), ('lock_timeout', '100ms')) AS defaults (name, value)
    UNION ALL
    SELECT format(E'SELECT %s(:''batch_size'', :''pause'', :''lock_timeout'') AS idmint_done \\gset', '_idmint.widen_options')
    UNION ALL
    SELECT format(E'SELECT %s(%L, %L, %L, pg_catalog.current_setting(''search_path''), %L) AS idmint_done \\gset', '_idmint.widen_claim',
                  keys.tables, keys.cols, undo, _idmint.fingerprint(script.statements))
    UNION ALL
    SELECT unnest(script.statements || ARRAY['', E'\\echo Done']);
END
$$;
COMMENT ON FUNCTION _idmint.widen(_idmint.table_list, _idmint.text_list, boolean, text) IS 'internal: idmint_widen, for lists of a safe size';

CREATE FUNCTION @extschema@.idmint_widen(tables regclass[], also text[] DEFAULT '{}', undo boolean DEFAULT false) RETURNS SETOF text
BEGIN ATOMIC
    SELECT _idmint.limit_size('tables', pg_column_size(tables)), _idmint.limit_size('also', pg_column_size(also));
    SELECT _idmint.widen(tables, also, undo, current_setting('search_path'));
END;
COMMENT ON FUNCTION @extschema@.idmint_widen(regclass[], text[], boolean)
    IS 'a script for psql that makes these tables'' integer keys, and what refers to them, bigint while they are in use';
