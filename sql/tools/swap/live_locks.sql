-- Locking tables that are in use. Whoever waits for a strong lock makes all others wait behind it,
-- so these wait briefly, and the caller tries again.
--
-- Never wait for a table while holding a weaker lock on it. A writer who then asks for a strong one
-- too, as TRUNCATE does, is ended at once with a deadlock.

-- Who holds a lock on a relation, for a message.
CREATE FUNCTION _idmint.in_the_way(tbl regclass, is_weak boolean) RETURNS text
VOLATILE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT pg_stat_clear_snapshot();
    SELECT format('%s is in use', tbl) || coalesce((
        SELECT ', longest by ' || CASE
            WHEN held.pid IS NULL THEN 'a prepared transaction'
            WHEN activity.usesysid IS NOT NULL THEN format('process %s', held.pid)
            ELSE format(
                'autovacuum, process %s, which does not give way when it prevents wraparound',
                held.pid
            )
        END
        FROM pg_locks AS held
        LEFT JOIN pg_stat_activity AS activity ON activity.pid = held.pid
        WHERE (held.database, held.relation) = (_idmint.this_database(), tbl)
            AND held.granted
            AND held.pid IS DISTINCT FROM pg_backend_pid()
            AND NOT (
                is_weak AND held.mode IN ('AccessShareLock', 'RowShareLock', 'RowExclusiveLock')
            )
        ORDER BY activity.xact_start NULLS FIRST
        LIMIT 1
    ), '');
END;

CREATE FUNCTION _idmint.set_lock_timeout(patience interval) RETURNS void
BEGIN ATOMIC
    SELECT set_config('lock_timeout', ceil(extract(EPOCH FROM patience) * 1000)::text, true);
END;

-- Locks relations, with one timeout for all the waits. strength is weak, against DDL and vacuum; or
-- writes; or all. Applications lock parents and children in either order, so the order here varies.
CREATE FUNCTION _idmint.lock_briefly(relations _idmint.table_list, strength text, patience interval)
RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    direction constant integer := CASE WHEN random() < 0.5 THEN 1 ELSE -1 END;
    deadline constant timestamptz := clock_timestamp() + patience;
    tbl regclass;
BEGIN
    FOR tbl IN
        SELECT wanted.rel
        FROM unnest(relations) WITH ORDINALITY AS wanted (rel, place)
        JOIN pg_class AS rel ON rel.oid = wanted.rel
        WHERE rel.relkind IN ('r', 'p') OR strength = 'all'
        ORDER BY rel.relkind IN ('r', 'p'), rel.relispartition, wanted.place * direction
    LOOP
        PERFORM _idmint.set_lock_timeout(greatest(deadline - clock_timestamp(), patience / 20));
        EXECUTE CASE strength
            WHEN 'weak' THEN format('LOCK TABLE ONLY %s IN SHARE UPDATE EXCLUSIVE MODE', tbl)
            WHEN 'writes' THEN format('LOCK TABLE ONLY %s IN SHARE ROW EXCLUSIVE MODE', tbl)
            ELSE _idmint.lock_statement(tbl)
        END;
    END LOOP;
    -- What follows may need a lock of its own, as on a sequence.
    PERFORM _idmint.set_lock_timeout(greatest(deadline - clock_timestamp(), patience / 4));
EXCEPTION WHEN lock_not_available THEN
    RAISE lock_not_available USING MESSAGE = _idmint.in_the_way(tbl, strength = 'weak');
END
$$;

-- Makes autovacuum leave some tables, and keeps no lock. That stops no reader or writer.
--
-- It gives way only to one who has waited for deadlock_timeout. To wait so long with other locks in
-- hand could cause a deadlock, so each table is cleared by itself.
CREATE FUNCTION _idmint.clear_of_vacuum(relations _idmint.table_list) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    for_vacuum constant interval := 3 * current_setting('deadlock_timeout')::interval;
    tbl regclass;
BEGIN
    FOREACH tbl IN ARRAY relations::regclass[] LOOP
        BEGIN
            PERFORM _idmint.lock_briefly(ARRAY[tbl], 'weak', for_vacuum);
            -- Rolling this block back frees the lock.
            RAISE SQLSTATE 'IDM01';
        EXCEPTION WHEN SQLSTATE 'IDM01' THEN
            NULL;
        END;
    END LOOP;
END
$$;

-- What an attempt returns when it did not get its locks.
CREATE FUNCTION _idmint.give_way(reason text) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RAISE NOTICE '%; trying again', reason;
    RETURN false;
END
$$;
