-- What a backfill checks, and waits for, before it changes a row.

CREATE FUNCTION _idmint_backfill_root(tbl regclass, col name) RETURNS regclass
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE above (rel, height) AS (
        SELECT tbl::oid, 0
        UNION ALL
        SELECT inhparent, height + 1 FROM above JOIN pg_inherits ON inhrelid = rel
          JOIN pg_attribute ON attrelid = inhparent AND attname = col COLLATE "C"
    )
    SELECT rel::regclass FROM above ORDER BY height DESC, rel LIMIT 1
$$;
COMMENT ON FUNCTION _idmint_backfill_root(regclass, name)
    IS 'internal: the topmost table with this column, within which its IDs must differ';

-- The definer's rights are needed to see when other roles' transactions began. One that is prepared,
-- or has track_activities off, shows no start.
CREATE FUNCTION _idmint_backfill_writers(tbl regclass) RETURNS TABLE (transaction text, began timestamptz)
STRICT SECURITY DEFINER LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT DISTINCT CASE WHEN pid IS NULL THEN 'prepared' ELSE virtualtransaction END, xact_start
      FROM pg_locks LEFT JOIN pg_stat_activity USING (pid)
     WHERE mode = 'RowExclusiveLock' AND pid IS DISTINCT FROM pg_backend_pid()
       AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
       AND relation IN (SELECT @extschema@._idmint_descendants(tbl))
$$;
COMMENT ON FUNCTION _idmint_backfill_writers(regclass) IS 'internal: the open transactions that have written to a table';

-- A transaction as old as the rows may hold IDs of their ticks that nobody can see yet.
CREATE FUNCTION _idmint_backfill_horizon(tbl regclass, clear_from timestamptz) RETURNS timestamptz
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    horizon timestamptz := clock_timestamp();
    older text[];
BEGIN
    PERFORM pg_stat_clear_snapshot();
    SELECT least(horizon, min(began) FILTER (WHERE began >= clear_from)),
           array_agg(transaction) FILTER (WHERE (began >= clear_from) IS NOT TRUE)
      INTO horizon, older FROM @extschema@._idmint_backfill_writers(tbl);
    IF older IS NOT NULL THEN
        RAISE NOTICE 'waiting for transactions that may have written to % since before %', tbl, clear_from;
        WHILE EXISTS (SELECT FROM @extschema@._idmint_backfill_writers(tbl) WHERE transaction = ANY (older || '{prepared}')) LOOP
            PERFORM pg_sleep(0.05);
        END LOOP;
    END IF;
    RETURN horizon;
END
$$;
COMMENT ON FUNCTION _idmint_backfill_horizon(regclass, timestamptz)
    IS 'internal: waits for, and returns, a time from clear_from on before which all of a table''s IDs are visible';

CREATE FUNCTION _idmint_backfill_kind(tbl regclass, col name, time_col name, layout id_layout, batch_size integer)
RETURNS idmint_kind LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    kind @extschema@.idmint_kind := @extschema@._idmint_kind_of(tbl, col);
    time_type constant regtype := @extschema@._idmint_base_type(tbl, time_col);
    distributed boolean;
BEGIN
    IF to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL THEN
        EXECUTE 'SELECT true FROM pg_dist_partition WHERE logicalrelid = $1' INTO distributed USING tbl;
    END IF;
    IF num_nulls(tbl, col, time_col) > 0 THEN
        RAISE null_value_not_allowed USING MESSAGE = 'tbl, col and time_col must not be NULL';
    ELSIF (batch_size BETWEEN 1 AND 1000000) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = 'batch_size must be 1 to 1000000';
    ELSIF kind.type IS NULL OR time_type <> ALL ('{timestamptz, timestamp, date}'::regtype[]) THEN
        RAISE datatype_mismatch USING
            MESSAGE = format('cannot fill a column of type %s from one of type %s', @extschema@._idmint_base_type(tbl, col), time_type),
            HINT = format('time_col must be a timestamptz, timestamp or date, and col one of: %s.',
                          (SELECT string_agg(type::text, ', ') FROM @extschema@._idmint_kinds()));
    ELSIF distributed THEN
        RAISE feature_not_supported USING
            MESSAGE = format('cannot fill %s, which Citus manages', tbl),
            DETAIL = 'A backfill finds rows by their place, and waits for their writers, on this server alone.',
            HINT = 'Fill it before distributing it, or call undistribute_table() first.';
    END IF;
    PERFORM @extschema@._idmint_refuse_to_lend(@extschema@._idmint_backfill_root(tbl, col), true);
    IF kind.layout IS NOT NULL THEN
        layout := coalesce(layout, @extschema@.idmint_default_layout(tbl, col),
                           @extschema@.idmint_default_layout(@extschema@._idmint_backfill_root(tbl, col), col));
        IF layout IS NULL AND (SELECT atthasdef FROM pg_attribute WHERE attrelid = tbl AND attname = col COLLATE "C") THEN
            RAISE WARNING 'the default of column "%" shows no layout, so its IDs will be of layout %', col, kind.layout
                USING HINT = 'Pass the layout argument.';
        END IF;
        kind.layout := coalesce(layout, kind.layout);
    END IF;
    RETURN kind;
END
$$;
COMMENT ON FUNCTION _idmint_backfill_kind(regclass, name, name, id_layout, integer)
    IS 'internal: checks the arguments of a backfill, and returns the kind and layout of its IDs';

CREATE FUNCTION _idmint_backfill_survey(
    tbl regclass, col name, time_col name, node integer, layout id_layout,
    OUT remaining bigint, OUT clear_from timestamptz
) LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
DECLARE
    epoch constant timestamptz := coalesce(@extschema@.snowflake_timestamp(0::bigint, layout), 'epoch');
    timed bigint;
    earliest timestamptz;
    latest timestamptz;
BEGIN
    EXECUTE @extschema@._idmint_reading(tbl, NULL) || format(
        'SELECT pg_catalog.count(*), pg_catalog.count(%1$I), pg_catalog.min(%1$I), pg_catalog.max(%1$I) FROM %2$s WHERE %3$I IS NULL',
        time_col, tbl, col) INTO remaining, timed, earliest, latest;
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
    IF timed < remaining THEN
        RAISE null_value_not_allowed USING
            MESSAGE = format('column "%s" is NULL in %s of the rows to fill', time_col, remaining - timed),
            HINT = 'Give those rows a time first.';
    ELSIF earliest < epoch OR latest > clock_timestamp() THEN
        RAISE datetime_field_overflow USING
            MESSAGE = format('column "%s" has times before the epoch or in the future', time_col),
            DETAIL = format('They run from %s to %s, and the epoch is %s.', earliest, latest, epoch),
            HINT = 'Correct those rows, or choose a layout with an earlier epoch.';
    ELSIF layout IS NOT NULL THEN
        PERFORM @extschema@.snowflake_make(latest, coalesce(node, 0), 0, layout);  -- both must fit
        clear_from := latest;
    END IF;
END
$$;
COMMENT ON FUNCTION _idmint_backfill_survey(regclass, name, name, integer, id_layout)
    IS 'internal: checks the rows of a backfill, and returns their number and the horizon that they need';
