-- What a backfill checks, and waits for, before it changes a row.

-- Checks the arguments of a backfill, and returns the kind and layout of its IDs.
CREATE FUNCTION _idmint.backfill_kind(
    tbl regclass, col name, time_col name, layout @extschema@.id_layout, batch_size integer
) RETURNS _idmint.kind
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    largest_batch constant integer := 1000000;
    kind _idmint.kind := _idmint.kind_of(tbl, col);
    time_type constant regtype := _idmint.base_type(tbl, time_col);
    root constant regclass := _idmint.topmost_table(tbl, col);
BEGIN
    IF num_nulls(tbl, col, time_col) > 0 THEN
        RAISE null_value_not_allowed USING MESSAGE = 'tbl, col and time_col must not be NULL';
    ELSIF (batch_size BETWEEN 1 AND largest_batch) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('batch_size must be 1 to %s', largest_batch);
    ELSIF kind.type IS NULL OR time_type <> ALL ('{timestamptz, timestamp, date}'::regtype[]) THEN
        RAISE datatype_mismatch USING
            MESSAGE = format(
                'cannot fill a column of type %s from one of type %s',
                _idmint.base_type(tbl, col), time_type
            ),
            HINT = format(
                'time_col must be a timestamptz, timestamp or date, and col one of: %s.',
                _idmint.kind_names()
            );
    ELSIF tbl IN (SELECT kept.tbl FROM _idmint.opaque_tables() AS kept WHERE kept.code = 'citus')
    THEN
        RAISE feature_not_supported USING
            MESSAGE = format('cannot fill %s, which Citus manages', tbl),
            DETAIL = 'A backfill finds rows by their place, and waits for their writers, '
                'on this server alone.',
            HINT = 'Fill it before distributing it, or call undistribute_table() first.';
    END IF;
    PERFORM _idmint.refuse_to_lend(root, written => true);

    IF kind.family = 'flake' THEN
        layout := coalesce(
            layout, _idmint.default_layout(tbl, col), _idmint.default_layout(root, col)
        );
        IF layout IS NOT NULL THEN
            kind.layout := layout;
        ELSIF EXISTS (
            SELECT
            FROM pg_attrdef AS def
            WHERE (def.adrelid, def.adnum) = (tbl, _idmint.column_number(tbl, col))
        ) THEN
            RAISE WARNING
                'the default of column "%" shows no layout, so its IDs will be of layout %',
                col, kind.layout
                USING HINT = 'Pass the layout argument.';
        END IF;
    END IF;
    RETURN kind;
END
$$;

-- Checks the rows to fill, and returns their number and their latest time.
CREATE FUNCTION _idmint.backfill_survey(
    tbl regclass, col name, time_col name, node integer, layout @extschema@.id_layout,
    OUT remaining bigint, OUT latest timestamptz
)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
DECLARE
    epoch constant timestamptz := coalesce(_idmint.epoch_of(layout), 'epoch');
    timed bigint;
    earliest timestamptz;
BEGIN
    EXECUTE _idmint.reading(tbl, NULL) || format(
        $query$
            SELECT
                pg_catalog.count(*), pg_catalog.count(%1$I),
                pg_catalog.min(%1$I), pg_catalog.max(%1$I)
            FROM %2$s
            WHERE %3$I IS NULL
        $query$,
        time_col, tbl, col
    ) INTO remaining, timed, earliest, latest;
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);

    IF timed < remaining THEN
        RAISE null_value_not_allowed USING
            MESSAGE = format(
                'column "%s" is NULL in %s of the rows to fill', time_col, remaining - timed
            ),
            HINT = 'Give those rows a time first.';
    ELSIF earliest < epoch OR latest > clock_timestamp() THEN
        RAISE datetime_field_overflow USING
            MESSAGE = format('column "%s" has times before the epoch or in the future', time_col),
            DETAIL = format(
                'They run from %s to %s, and the epoch is %s.', earliest, latest, epoch
            ),
            HINT = 'Correct those rows, or choose a layout with an earlier epoch.';
    ELSIF layout IS NOT NULL THEN
        -- This refuses a time or a node that does not fit.
        PERFORM _idmint.make_id(latest, coalesce(node, 0), 0, layout);
    END IF;
END
$$;

-- Returns a time, from clear_from on, before which all of a table's IDs are visible. A transaction
-- that is older may hold IDs of the rows' ticks that nobody can see yet, so this waits for those.
CREATE FUNCTION _idmint.backfill_horizon(tbl regclass, clear_from timestamptz) RETURNS timestamptz
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    horizon timestamptz := clock_timestamp();
    older text[];
BEGIN
    PERFORM pg_stat_clear_snapshot();
    SELECT
        least(horizon, min(writer.began) FILTER (WHERE writer.began >= clear_from)),
        array_agg(writer.transaction) FILTER (WHERE (writer.began >= clear_from) IS NOT TRUE)
    INTO horizon, older
    FROM _idmint.open_writers(tbl) AS writer;

    IF older IS NOT NULL THEN
        RAISE NOTICE 'waiting for transactions that may have written to % since before %',
            tbl, clear_from;
        WHILE EXISTS (
            SELECT
            FROM _idmint.open_writers(tbl) AS writer
            WHERE writer.transaction = ANY (older) OR writer.transaction = 'prepared'
        ) LOOP
            PERFORM pg_sleep_for('50 ms');
        END LOOP;
    END IF;
    RETURN horizon;
END
$$;

-- Keeps a second backfill of a column out until the transaction ends.
CREATE FUNCTION _idmint.backfill_claim(tbl regclass, col name) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT pg_try_advisory_xact_lock(_idmint.column_lock(_idmint.topmost_table(tbl, col), col)) THEN
        RAISE object_in_use USING
            MESSAGE = format('another session is filling column "%s" of %s', col, tbl),
            HINT = 'Let it finish.';
    END IF;
END
$$;
