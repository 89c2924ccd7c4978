-- The transactions of a procedure that changes a live table.

-- A procedure that commits can have no SET clause, so each of its transactions starts with this.
-- These settings make a definition read back as it was printed.
CREATE FUNCTION _idmint.fix_settings() RETURNS void
BEGIN ATOMIC
    SELECT set_config(fixed.name, fixed.value, true)
    FROM (
        VALUES
        ('search_path', 'pg_catalog, pg_temp'),
        ('quote_all_identifiers', 'off'),
        ('standard_conforming_strings', 'on'),
        ('array_nulls', 'on'),
        ('transform_null_equals', 'off'),
        ('xmloption', 'content'),
        ('datestyle', 'ISO'),
        ('intervalstyle', 'postgres'),
        ('extra_float_digits', '3'),
        ('check_function_bodies', 'off'),
        ('default_tablespace', ''),
        ('jit', 'off'),
        ('lock_timeout', '0'),
        ('transaction_timeout', '0')
    ) AS fixed (name, value)
    WHERE current_setting(fixed.name, true) IS NOT NULL;
END;

CREATE PROCEDURE _idmint.next_transaction()
LANGUAGE plpgsql AS $$
BEGIN
    COMMIT;
    SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
    PERFORM _idmint.fix_settings();
END
$$;

-- Lets the application catch up between two attempts at a lock.
CREATE PROCEDURE _idmint.back_off()
LANGUAGE plpgsql AS $$
BEGIN
    CALL _idmint.next_transaction();
    PERFORM pg_catalog.pg_sleep(0.3 OPERATOR(pg_catalog.+) pg_catalog.random());
    CALL _idmint.next_transaction();
END
$$;

CREATE FUNCTION _idmint.check_lock_timeout(lock_timeout interval) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF (lock_timeout BETWEEN '1 ms' AND '1 hour') IS NOT TRUE THEN
        RAISE invalid_parameter_value USING
            MESSAGE = 'invalid lock_timeout',
            HINT = 'It can be 1 ms to 1 hour.';
    END IF;
END
$$;

-- The sessions that hold one of idmint's advisory locks on a table.
CREATE FUNCTION _idmint.claimants(purpose text, tbl regclass) RETURNS SETOF integer
VOLATILE
BEGIN ATOMIC
    SELECT held.pid
    FROM pg_locks AS held
    WHERE (held.locktype, held.database) = ('advisory', _idmint.this_database())
        AND (held.classid, held.objid, held.objsubid) = (hashtext(purpose)::oid, tbl::oid, 2)
        AND held.granted;
END;

CREATE FUNCTION _idmint.release(purpose text, tables _idmint.table_list) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    held record;
BEGIN
    FOR held IN
        SELECT own.objid::integer AS tbl, own.mode
        FROM pg_locks AS own
        WHERE (own.locktype, own.pid) = ('advisory', pg_backend_pid())
            AND (own.classid, own.objsubid) = (hashtext(purpose)::oid, 2)
            AND (tables IS NULL OR own.objid = ANY (tables))
    LOOP
        IF held.mode = 'ShareLock' THEN
            PERFORM pg_advisory_unlock_shared(hashtext(purpose), held.tbl);
        ELSE
            PERFORM pg_advisory_unlock(hashtext(purpose), held.tbl);
        END IF;
    END LOOP;
END
$$;

-- Keeps a second run away from some tables. A run that fails leaves its locks to its session, so
-- they are shared ones, and count only while that session is at work.
CREATE FUNCTION _idmint.claim(tables _idmint.table_list) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    rival record;
BEGIN
    PERFORM _idmint.release('idmint claim', NULL);
    PERFORM pg_advisory_lock_shared(hashtext('idmint claim'), claimed.tbl::integer)
    FROM (SELECT DISTINCT coalesce(pg_partition_root(unnest), unnest) FROM unnest(tables))
        AS claimed (tbl);

    SELECT given.tbl, other.pid
    INTO rival
    FROM unnest(tables) AS given (tbl)
    CROSS JOIN _idmint.claimants('idmint claim', given.tbl) AS other (pid)
    JOIN pg_stat_activity AS activity ON activity.pid = other.pid
    WHERE other.pid <> pg_backend_pid()
        AND activity.state IS DISTINCT FROM 'idle'
    LIMIT 1;

    IF FOUND THEN
        PERFORM _idmint.release('idmint claim', NULL);
        RAISE object_in_use USING
            MESSAGE = format('another session is widening or partitioning %s', rival.tbl),
            HINT = format('Let process %s finish, or end it.', rival.pid);
    END IF;
END
$$;

-- The other transactions of this database that hold a snapshot, but for vacuum's.
CREATE FUNCTION _idmint.snapshots() RETURNS TABLE (pid integer, snapshot text)
VOLATILE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT pg_stat_clear_snapshot();
    SELECT activity.pid, format('%s %s', held.virtualxid, activity.backend_xmin)
    FROM pg_stat_activity AS activity
    JOIN pg_locks AS held ON (held.pid, held.locktype) = (activity.pid, 'virtualxid')
    WHERE activity.datname = current_database()
        AND activity.pid <> pg_backend_pid()
        AND activity.backend_xmin IS NOT NULL
        AND activity.usesysid IS NOT NULL
        AND held.granted
        AND activity.pid NOT IN (SELECT vacuum.pid FROM pg_stat_progress_vacuum AS vacuum);
END;

-- Waits until the snapshots that there are now have gone. They cannot see what has just been
-- committed.
CREATE PROCEDURE _idmint.outwait_snapshots()
LANGUAGE plpgsql AS $$
DECLARE
    old pg_catalog.text[];
    holder pg_catalog.int4;
    next_notice pg_catalog.timestamptz;
    nap pg_catalog.float8 := 0.002;
BEGIN
    CALL _idmint.next_transaction();
    old := ARRAY(SELECT found.snapshot FROM _idmint.snapshots() AS found);
    next_notice := clock_timestamp() + interval '1 s';
    LOOP
        holder := (
            SELECT min(found.pid)
            FROM _idmint.snapshots() AS found
            WHERE found.snapshot = ANY (old)
        );
        EXIT WHEN holder IS NULL;
        IF clock_timestamp() > next_notice THEN
            RAISE NOTICE 'waiting for process %, whose snapshot is older than the copy', holder;
            next_notice := clock_timestamp() + interval '30 s';
        END IF;
        PERFORM pg_sleep(nap);
        nap := least(2 * nap, 0.25);
        CALL _idmint.next_transaction();
    END LOOP;
END
$$;
