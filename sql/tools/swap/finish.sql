-- What follows a swap, while the application runs.

-- A stand-in of the caller's whose real view is built on no other stand-in.
CREATE FUNCTION _idmint.next_stand_in()
RETURNS TABLE (stand_in regclass, source regclass, successor regclass)
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT own.stand_in, own.source, own.successor
    FROM _idmint.stand_ins() AS own
    WHERE own.successor IS NOT NULL
        AND _idmint.can_act_as(_idmint.owner_of(own.stand_in))
    ORDER BY (
        SELECT count(*)
        FROM _idmint.tied_to(ARRAY[own.stand_in]) AS tied
        JOIN _idmint.stand_ins() AS other ON other.successor = tied.object
    ) DESC
    LIMIT 1;
END;

-- The server fills a view with its owner's rights. Its functions may need the caller's path.
CREATE FUNCTION _idmint.fill_view(view regclass, path text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    statement constant text := format('REFRESH MATERIALIZED VIEW %1$s; ANALYZE %1$s', view);
BEGIN
    PERFORM set_config('search_path', path, true);
    EXECUTE statement;
END
$$;

CREATE FUNCTION _idmint.try_swap_view(pair _idmint.pair, source regclass, patience interval)
RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    reserved _idmint.reservation;
    plan _idmint.swap_plan;
    statement text;
BEGIN
    BEGIN
        reserved := _idmint.reserve(ARRAY[pair.old], patience);
        plan := _idmint.plan_swap(ARRAY[pair]);
        RAISE SQLSTATE 'IDM01';
    EXCEPTION WHEN SQLSTATE 'IDM01' THEN
        PERFORM _idmint.begin_swap(reserved, patience);
    END;
    FOREACH statement IN ARRAY plan.removals::text[]
        || format('DROP MATERIALIZED VIEW %s; DROP TABLE %s', pair.old, source)
        || plan.renames::text[]
        || plan.creations::text[]
    LOOP
        EXECUTE statement;
    END LOOP;
    RETURN true;
EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
    RETURN _idmint.give_way(sqlerrm);
END
$$;

CREATE PROCEDURE _idmint.finish_views(patience interval, path text)
LANGUAGE plpgsql AS $$
DECLARE
    own pg_catalog.record;
    pair _idmint.pair;
    pairs _idmint.pair_list;
    roots _idmint.table_list;
BEGIN
    LOOP
        CALL _idmint.next_transaction();
        SELECT * INTO own FROM _idmint.next_stand_in();
        EXIT WHEN NOT FOUND;

        RAISE NOTICE 'refreshing materialized view %', own.stand_in;
        pair := (own.stand_in, own.successor);
        pairs := ARRAY[pair];
        roots := ARRAY[pair.old];
        PERFORM _idmint.fill_view(pair.new, path);
        LOOP
            CALL _idmint.build_twins(pairs, path);
            CALL _idmint.make_stand_ins(roots, path);
            CALL _idmint.next_transaction();
            EXIT WHEN _idmint.try_swap_view(pair, own.source, patience);
            CALL _idmint.back_off();
        END LOOP;
    END LOOP;
END
$$;

-- Statistics objects were made again, and know nothing yet.
CREATE FUNCTION _idmint.renew_statistics(tables _idmint.text_list) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    tbl regclass;
BEGIN
    FOR tbl IN
        SELECT DISTINCT stx.stxrelid
        FROM pg_statistic_ext AS stx
        WHERE stx.stxrelid IN (SELECT to_regclass(unnest(tables)))
    LOOP
        EXECUTE format('ANALYZE %s', tbl);
    END LOOP;
END
$$;

-- Finishes every swap of the caller's, also one whose run has stopped. tables are the names of
-- those that have just been swapped.
CREATE PROCEDURE _idmint.finish_swap(tables _idmint.text_list, patience interval, path text)
LANGUAGE plpgsql AS $$
BEGIN
    CALL _idmint.next_transaction();
    PERFORM _idmint.renew_statistics(tables);
    CALL _idmint.finish_foreign_keys(patience);
    CALL _idmint.finish_views(patience, path);
    PERFORM _idmint.release('idmint claim', NULL);
    COMMIT;
END
$$;
