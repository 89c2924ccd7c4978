-- Rehearsing the swap, to find whatever the catalog did not show to be in the way.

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

-- Makes copies that have only a first page of rows.
CREATE FUNCTION _idmint.small_copies(columns _idmint.column_list, path text) RETURNS _idmint.pair[]
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    tables constant regclass[] := _idmint.narrow_tables(columns);
    pairs _idmint.pair_list;
BEGIN
    PERFORM _idmint.put_copies_aside(tables);
    pairs := ARRAY(
        SELECT (own.tbl, _idmint.create_copy(own.tbl, columns))::_idmint.pair
        FROM unnest(tables) AS own (tbl)
    );
    PERFORM _idmint.copy_pages(pair.old, pair.new, 0, 1, path)
    FROM unnest(pairs) AS pair
    WHERE pair.old IN (SELECT _idmint.leaves_of(pair.old));
    PERFORM _idmint.build_empty_twins(pairs, path);
    PERFORM _idmint.attach_copies(pairs);
    PERFORM _idmint.make_empty_stand_ins(tables, path);
    RETURN pairs;
END
$$;

-- Swaps in small copies, fires the triggers, and rolls it all back.
CREATE FUNCTION _idmint.try_rehearsal(job _idmint.widening) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    columns constant _idmint.column_list := _idmint.widened_columns(job);
    names constant text[] := _idmint.narrow_tables(columns);
    reserved _idmint.reservation;
    pairs _idmint.pair_list;
    statements text[];
    has_swapped boolean := false;
    detail text;
BEGIN
    BEGIN
        reserved := _idmint.reserve_for_widening(columns, job.patience);
        pairs := _idmint.small_copies(columns, job.path);
        statements := _idmint.widening_statements(_idmint.plan_swap(pairs), pairs, columns);
        RAISE SQLSTATE 'IDM01';
    EXCEPTION WHEN SQLSTATE 'IDM01' THEN
        PERFORM _idmint.begin_swap(reserved, job.patience);
    END;
    -- The copies have gone with the weak locks.
    PERFORM _idmint.small_copies(columns, job.path);
    PERFORM _idmint.swap_copies(statements);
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
