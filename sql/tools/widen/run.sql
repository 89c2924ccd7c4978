-- Widening the keys of tables that are in use, by copying the tables.

-- What each run does before it changes anything.
CREATE PROCEDURE _idmint.prepare_widening(job _idmint.widening)
LANGUAGE plpgsql AS $$
BEGIN
    CALL _idmint.next_transaction();
    PERFORM _idmint.refuse_widening(job);
    PERFORM _idmint.demand_stubs(_idmint.widening_stubs(_idmint.tables_to_copy(job)));
    PERFORM _idmint.claim(_idmint.tables_to_copy(job));
    RAISE NOTICE '%', array_to_string(_idmint.widening_plan(job), E'\n');
    PERFORM _idmint.warn_of_widening(job);

    CALL _idmint.next_transaction();
    PERFORM _idmint.drop_orphans();
    WHILE NOT _idmint.try_rehearsal(job) LOOP
        CALL _idmint.back_off();
    END LOOP;
END
$$;

-- Gathers the statistics of the copies. A parent's turn includes its partitions.
CREATE FUNCTION _idmint.analyze_copies(pairs _idmint.pair_list) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    copy regclass;
BEGIN
    FOR copy IN
        SELECT DISTINCT coalesce(pg_partition_root(pair.new), pair.new)
        FROM unnest(pairs) AS pair
    LOOP
        EXECUTE format('ANALYZE %s', copy);
    END LOOP;
END
$$;

-- Builds the indexes that the copies lack, and then their statistics.
CREATE PROCEDURE _idmint.index_copies(job _idmint.widening)
LANGUAGE plpgsql AS $$
DECLARE
    pairs _idmint.pair_list;
    is_new pg_catalog.bool;
BEGIN
    CALL _idmint.next_transaction();
    pairs := _idmint.copy_pairs(_idmint.widened_columns(job));
    IF _idmint.are_filled(pairs) THEN
        is_new := NOT _idmint.has_twins(pairs) OR EXISTS (
            SELECT
            FROM unnest(pairs) AS pair
            WHERE pg_stat_get_analyze_count(pair.new) + pg_stat_get_autoanalyze_count(pair.new) = 0
        );
        CALL _idmint.build_twins(pairs, job.path);
        PERFORM _idmint.attach_copies(pairs);
        CALL _idmint.next_transaction();
        PERFORM _idmint.analyze_copies(pairs) WHERE is_new;
    END IF;
END
$$;

-- @since 0.4.0

CREATE PROCEDURE @extschema@.idmint_widen_online(
    tables regclass[],
    also text[] DEFAULT '{}',
    swap boolean DEFAULT true,
    batch_size integer DEFAULT 20000,
    pause interval DEFAULT '0',
    lock_timeout interval DEFAULT '100 ms'
)
LANGUAGE plpgsql AS $$
DECLARE
    -- Under some triggers, changes can never be mirrored. So only this many attempts insist on it.
    strict_attempts constant pg_catalog.int4 := 5;
    attempts pg_catalog.int4 := 0;
    path constant pg_catalog.text := pg_catalog.current_setting('search_path');
    job _idmint.widening;
    copied _idmint.table_list;
    names _idmint.text_list;
    since pg_catalog.xid8;
BEGIN
    CALL _idmint.next_transaction();
    PERFORM _idmint.limit_size('tables', pg_column_size(tables));
    PERFORM _idmint.limit_size('also', pg_column_size(also));
    IF swap IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'swap must not be NULL';
    END IF;
    job := _idmint.widening_of(tables, also, batch_size, pause, lock_timeout, path);
    copied := _idmint.tables_to_copy(job);

    IF cardinality(copied) = 0 THEN
        RAISE NOTICE '%', _idmint.nothing_to_copy(job);
        WHILE NOT _idmint.try_widen_sequences(job) LOOP
            CALL _idmint.back_off();
        END LOOP;
    ELSE
        CALL _idmint.prepare_widening(job);
    END IF;

    -- Each step does only what is left to do. So a table that is altered meanwhile, or a lock that
    -- is not free, just sends it round again.
    WHILE cardinality(copied) > 0 LOOP
        PERFORM _idmint.stop_mirroring();
        CALL _idmint.start_copies(job);
        CALL _idmint.copy_rows(job);
        CALL _idmint.catch_up_with_logs(job, since);
        CALL _idmint.index_copies(job);
        copied := _idmint.tables_to_copy(job);
        names := copied::text[];
        CALL _idmint.make_stand_ins(copied, path);
        IF NOT swap THEN
            CALL _idmint.catch_up_with_logs(job, since);
            RAISE NOTICE 'all is ready for the swap: call again without swap => false';
            EXIT;
        END IF;

        CALL _idmint.outwait_snapshots();
        CALL _idmint.catch_up_with_logs(job, since);
        IF _idmint.try_start_mirroring(job, since) THEN
            attempts := attempts + 1;
            CALL _idmint.outwait_snapshots();
            EXIT WHEN _idmint.try_swap(job, since, needs_mirror => attempts <= strict_attempts);
        END IF;
        PERFORM _idmint.stop_mirroring();
        CALL _idmint.back_off();
    END LOOP;

    PERFORM _idmint.stop_mirroring();
    CALL _idmint.finish_swap(names, lock_timeout, path);
END
$$;
COMMENT ON PROCEDURE @extschema@.idmint_widen_online(  -- noqa: LT01
    regclass[], text[], boolean, integer, interval, interval  -- noqa: LT01
) IS 'makes these tables'' integer keys, and what refers to them, bigint while they are in use';

CREATE FUNCTION _idmint.nothing_to_copy(job _idmint.widening) RETURNS text
IMMUTABLE
RETURN CASE cardinality(job.tables)
    WHEN 0 THEN 'these tables have no integer key'
    ELSE 'these keys are bigint already'
END;
