-- Removing all traces of a widening that has not swapped.

-- The tables that a widening of these keys has begun on.
CREATE FUNCTION _idmint.begun_tables(job _idmint.widening) RETURNS regclass[]
STABLE
RETURN ARRAY(
    SELECT watched.tbl
    FROM _idmint.watched_tables() AS watched
    WHERE watched.tbl IN (SELECT col.rel FROM unnest(_idmint.widened_columns(job)) AS col)
);

-- Whether these keys have been swapped, and something is left to finish.
CREATE FUNCTION _idmint.is_past_swap(job _idmint.widening) RETURNS boolean
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH holders (tbl) AS (SELECT col.rel FROM unnest(_idmint.widened_columns(job)) AS col)

    SELECT EXISTS (
        SELECT
        FROM _idmint.marked_keys() AS marked
        JOIN holders ON holders.tbl IN (marked.host, marked.referenced)
        UNION ALL
        SELECT
        FROM _idmint.tied_to(ARRAY(SELECT holders.tbl FROM holders)) AS tied
        JOIN _idmint.stand_ins() AS waiting ON waiting.successor = tied.object
    );
END;

CREATE FUNCTION _idmint.try_unwatch(tbl regclass, patience interval) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM _idmint.clear_of_vacuum(tbl || _idmint.logs_and_copies(ARRAY[tbl]));
    PERFORM _idmint.lock_briefly(ARRAY[tbl], 'all', patience);
    PERFORM _idmint.unwatch(tbl);
    RETURN true;
EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
    RETURN _idmint.give_way(sqlerrm);
END
$$;

CREATE PROCEDURE _idmint.undo_widening(
    tables _idmint.table_list, also _idmint.text_list, lock_timeout interval
)
LANGUAGE plpgsql AS $$
DECLARE
    path constant pg_catalog.text := pg_catalog.current_setting('search_path');
    begun _idmint.table_list;
    tbl pg_catalog.regclass;
BEGIN
    CALL _idmint.next_transaction();
    begun := _idmint.begun_tables(_idmint.widening_of(tables, also, 1, '0', lock_timeout, path));
    PERFORM _idmint.claim(begun);
    FOREACH tbl IN ARRAY begun::regclass[] LOOP
        WHILE NOT _idmint.try_unwatch(tbl, lock_timeout) LOOP
            CALL _idmint.back_off();
        END LOOP;
        CALL _idmint.next_transaction();
    END LOOP;
    PERFORM _idmint.drop_orphans();
    PERFORM _idmint.drop_unused_stand_ins();
    PERFORM _idmint.stop_mirroring();
    PERFORM _idmint.release('idmint claim', NULL);
    COMMIT;
END
$$;
