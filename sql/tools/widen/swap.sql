-- Putting the copies in the place of the originals.

CREATE FUNCTION _idmint.reserve_for_widening(columns _idmint.column_list, patience interval)
RETURNS _idmint.reservation
BEGIN ATOMIC
    SELECT _idmint.clear_of_vacuum(_idmint.logs_and_copies(_idmint.narrow_tables(columns)));
    SELECT _idmint.reserve(_idmint.narrow_tables(columns), patience);
END;

-- The tables and their copies, or the error that makes the caller start again.
CREATE FUNCTION _idmint.filled_pairs(columns _idmint.column_list) RETURNS _idmint.pair[]
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    pairs constant _idmint.pair[] := _idmint.copy_pairs(columns);
BEGIN
    IF NOT _idmint.are_filled(pairs)
        OR EXISTS (SELECT FROM _idmint.loose_copies(pairs))
        OR EXISTS (SELECT FROM _idmint.stray_copies(pairs))
    THEN
        RAISE lock_not_available USING MESSAGE = 'a table has been altered or rewritten meanwhile';
    END IF;
    RETURN pairs;
END
$$;

-- Applies all the logs while no writer is at work, and returns the number of places.
CREATE FUNCTION _idmint.apply_logs(
    pairs _idmint.pair_list, since xid8, skips_mirrored boolean, path text
) RETURNS numeric
VOLATILE
BEGIN ATOMIC
    SELECT coalesce(sum(_idmint.apply_log(pair, since, skips_mirrored, path)), 0)
    FROM unnest(pairs) AS pair
    JOIN pg_class AS rel ON rel.oid = pair.old
    WHERE rel.relkind = 'r';
END;

-- Makes the copies equal to the originals, and has the writers keep them so.
CREATE FUNCTION _idmint.try_start_mirroring(job _idmint.widening, since xid8) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    tables constant regclass[] := _idmint.tables_to_copy(job);
    reserved _idmint.reservation;
    pairs _idmint.pair_list;
BEGIN
    BEGIN
        reserved := _idmint.reserve_for_widening(_idmint.widened_columns(job), job.patience);
        pairs := _idmint.filled_pairs(_idmint.widened_columns(job));
        RAISE SQLSTATE 'IDM01';
    EXCEPTION WHEN SQLSTATE 'IDM01' THEN
        PERFORM _idmint.lock_briefly(tables, 'writes', job.patience);
        PERFORM _idmint.demand_unchanged(reserved);
    END;
    PERFORM _idmint.apply_logs(pairs, since, false, job.path);
    PERFORM _idmint.start_mirroring(tables);
    RETURN true;
EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
    RETURN _idmint.give_way(sqlerrm);
END
$$;

CREATE FUNCTION _idmint.sequence_widenings(columns _idmint.column_list) RETURNS text[]
STABLE SET search_path = pg_catalog, pg_temp
RETURN ARRAY(SELECT format('ALTER SEQUENCE %s AS bigint;', _idmint.narrow_sequences(columns)));

-- All the statements of the swap.
CREATE FUNCTION _idmint.widening_statements(
    plan _idmint.swap_plan, pairs _idmint.pair_list, columns _idmint.column_list
) RETURNS text[]
STABLE SET search_path = pg_catalog, pg_temp
RETURN array_remove(
    -- The checks of a deferrable key would keep a copy from being altered.
    ARRAY['SET CONSTRAINTS ALL IMMEDIATE;']
    || plan.removals::text[]
    || (
        SELECT format('DROP TABLE %s;', string_agg(pair.old::text, ', '))
        FROM unnest(pairs) AS pair
    )
    || ARRAY(
        SELECT format(
            'DROP FUNCTION %s; DROP TABLE %s;', watched.routine::regprocedure, watched.log
        )
        FROM _idmint.watched_tables() AS watched
        JOIN unnest(pairs) AS pair ON pair.old = watched.tbl
    )
    || ARRAY(
        SELECT format('ALTER TABLE %s DROP COLUMN idmint_place;', pair.new)
        FROM unnest(pairs) AS pair
        JOIN pg_class AS rel ON rel.oid = pair.new
        WHERE NOT rel.relispartition
    )
    || plan.renames::text[]
    || plan.creations::text[]
    || _idmint.sequence_widenings(columns)
    || ARRAY(
        SELECT touch.statement
        FROM _idmint.touches(
            columns, ARRAY(SELECT _idmint.tied_to(_idmint.narrow_tables(columns)))
        ) AS touch
    ),
    NULL
);

CREATE FUNCTION _idmint.swap_copies(statements _idmint.text_list) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
DECLARE
    statement text;
BEGIN
    FOREACH statement IN ARRAY statements::text[] LOOP
        EXECUTE statement;
    END LOOP;
END
$$;

-- Swaps. A change that was not mirrored is hidden from the snapshots that are open, so with
-- needs_mirror it gives way if there is one.
CREATE FUNCTION _idmint.try_swap(job _idmint.widening, since xid8, needs_mirror boolean)
RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    reserved _idmint.reservation;
    columns _idmint.column_list;
    pairs _idmint.pair_list;
    statements text[];
BEGIN
    BEGIN
        reserved := _idmint.reserve_for_widening(_idmint.widened_columns(job), job.patience);
        columns := _idmint.widened_columns(job);
        pairs := _idmint.filled_pairs(columns);
        statements := _idmint.widening_statements(_idmint.plan_swap(pairs), pairs, columns);
        RAISE SQLSTATE 'IDM01';
    EXCEPTION WHEN SQLSTATE 'IDM01' THEN
        PERFORM _idmint.begin_swap(reserved, job.patience);
    END;
    IF _idmint.apply_logs(pairs, since, true, job.path) > 0 AND needs_mirror THEN
        RAISE lock_not_available USING MESSAGE = 'a writer''s snapshot was older than the copy';
    END IF;
    PERFORM _idmint.swap_copies(statements);
    RETURN true;
EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
    RETURN _idmint.give_way(sqlerrm);
END
$$;

-- For keys that are bigint already.
CREATE FUNCTION _idmint.try_widen_sequences(job _idmint.widening) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    statement text;
BEGIN
    PERFORM _idmint.set_lock_timeout(job.patience);
    FOREACH statement IN ARRAY _idmint.sequence_widenings(_idmint.widened_columns(job)) LOOP
        EXECUTE statement;
    END LOOP;
    RETURN true;
EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
    RETURN _idmint.give_way('a sequence is in use');
END
$$;
