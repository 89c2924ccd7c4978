-- Putting the copies in the place of the originals.

-- The tables with their logs and copies, and all else that the swap changes.
CREATE FUNCTION _idmint.reserve_for_widening(tables _idmint.table_list, patience interval)
RETURNS void
BEGIN ATOMIC
    SELECT _idmint.reserve(
        _idmint.swap_locks(tables) || ARRAY(
            SELECT unnest(ARRAY[watched.log, watched.copy])
            FROM _idmint.watched_tables() AS watched
            WHERE watched.tbl = ANY (tables)
        ),
        patience
    );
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
    pairs _idmint.pair_list;
BEGIN
    PERFORM _idmint.reserve_for_widening(tables, job.patience);
    pairs := _idmint.filled_pairs(_idmint.widened_columns(job));
    PERFORM _idmint.lock_briefly(tables, 'writes', job.patience);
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

-- Swaps. A change that was not mirrored is hidden from the snapshots that are open, so with
-- needs_mirror it gives way if there is one. A rehearsal's copies have no logs.
CREATE FUNCTION _idmint.swap_copies(
    job _idmint.widening, pairs _idmint.pair_list, since xid8, needs_mirror boolean
) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
DECLARE
    columns constant _idmint.column_list := _idmint.widened_columns(job);
    plan constant _idmint.swap_plan := _idmint.plan_swap(pairs);
    statements constant text[] := _idmint.widening_statements(plan, pairs, columns);
    statement text;
BEGIN
    PERFORM _idmint.begin_swap(plan, job.patience);
    IF since IS NOT NULL THEN
        IF _idmint.apply_logs(pairs, since, true, job.path) > 0 AND needs_mirror THEN
            RAISE lock_not_available USING MESSAGE = 'a writer''s snapshot was older than the copy';
        END IF;
    END IF;
    FOREACH statement IN ARRAY statements LOOP
        EXECUTE statement;
    END LOOP;
END
$$;

CREATE FUNCTION _idmint.try_swap(job _idmint.widening, since xid8, needs_mirror boolean)
RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM _idmint.reserve_for_widening(_idmint.tables_to_copy(job), job.patience);
    PERFORM _idmint.swap_copies(
        job, _idmint.filled_pairs(_idmint.widened_columns(job)), since, needs_mirror
    );
    RETURN true;
EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
    RETURN _idmint.give_way(sqlerrm);
END
$$;

-- Drops the copies of an earlier run, for a rehearsal that is rolled back.
CREATE FUNCTION _idmint.put_copies_aside(tables _idmint.table_list) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
BEGIN
    EXECUTE coalesce((
        SELECT 'DROP TABLE ' || string_agg(watched.copy::text, ', ')
        FROM _idmint.watched_tables() AS watched
        WHERE watched.tbl = ANY (tables)
    ), '');
END
$$;

-- Swaps in copies that have only a first page of rows, fires the triggers, and rolls it all back.
-- That finds whatever the catalog did not show to be in the way.
CREATE FUNCTION _idmint.try_rehearsal(job _idmint.widening) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    columns constant _idmint.column_list := _idmint.widened_columns(job);
    tables constant regclass[] := _idmint.narrow_tables(columns);
    names constant text[] := tables;
    pairs _idmint.pair_list;
    has_swapped boolean := false;
    detail text;
BEGIN
    PERFORM _idmint.reserve_for_widening(tables, job.patience);
    PERFORM _idmint.put_copies_aside(tables);
    pairs := ARRAY(
        SELECT (own.tbl, _idmint.create_copy(own.tbl, columns))::_idmint.pair
        FROM unnest(tables) AS own (tbl)
    );
    PERFORM _idmint.copy_pages(pair.old, pair.new, 0, 1, job.path)
    FROM unnest(pairs) AS pair
    WHERE pair.old IN (SELECT _idmint.leaves_of(pair.old));
    PERFORM _idmint.build_empty_twins(pairs, job.path);
    PERFORM _idmint.attach_copies(pairs);
    PERFORM _idmint.make_empty_stand_ins(tables, job.path);

    PERFORM _idmint.swap_copies(job, pairs, NULL, false);
    has_swapped := true;
    PERFORM _idmint.refuse_failing_triggers(names::regclass[], job.path);
    RAISE SQLSTATE 'IDM01';
EXCEPTION
    WHEN SQLSTATE 'IDM01' THEN
        RETURN true;
    WHEN lock_not_available OR deadlock_detected THEN
        RETURN _idmint.give_way(sqlerrm);
    WHEN others THEN
        IF has_swapped THEN
            RAISE;
        END IF;
        GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
        PERFORM _idmint.refuse_after_rehearsal('widen these keys', sqlerrm, detail);
        RAISE;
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
