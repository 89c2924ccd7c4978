-- Giving existing rows IDs of their own times.

CREATE FUNCTION idmint_next_after(previous bigint, at timestamptz, node integer, layout id_layout)
    RETURNS bigint IMMUTABLE PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_next_after_wrapper';
COMMENT ON FUNCTION idmint_next_after(bigint, timestamptz, integer, id_layout)
    IS 'internal: a node''s first ID that follows previous and is not older than at''s tick';

CREATE FUNCTION idmint_objectid_at(at timestamptz, serial bigint) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_at_wrapper';
COMMENT ON FUNCTION idmint_objectid_at(timestamptz, bigint)
    IS 'internal: an ObjectId that sorts by the microseconds of at, then by serial';

-- The definer's rights are needed to see when other roles' transactions began. A prepared
-- transaction shows no start, and counts as older than any row.
CREATE FUNCTION idmint_backfill_horizon(tbl regclass) RETURNS timestamptz
STRICT SECURITY DEFINER LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    now constant timestamptz := clock_timestamp();
    writers constant integer[] := array(
        SELECT pid FROM pg_locks
         WHERE mode = 'RowExclusiveLock' AND pid IS DISTINCT FROM pg_backend_pid()
           AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
           AND relation IN (SELECT tbl UNION SELECT relid FROM pg_partition_tree(tbl)));
BEGIN
    RETURN (SELECT least(now, min(CASE WHEN pid IS NULL THEN '-infinity' ELSE xact_start END))
              FROM unnest(writers) AS pid LEFT JOIN pg_stat_activity USING (pid));
END
$$;
COMMENT ON FUNCTION idmint_backfill_horizon(regclass)
    IS 'internal: the time before which every ID of a table is committed or rolled back';

CREATE FUNCTION idmint_backfill_survey(
    tbl regclass, col name, time_col name, node integer, layout id_layout, batch_size integer,
    OUT remaining bigint, OUT clear_from timestamptz
) LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
DECLARE
    kind constant text := @extschema@.idmint_column_kind(tbl, col);
    time_kind constant text := @extschema@.idmint_column_kind(tbl, time_col);
    epoch constant timestamptz := CASE kind
        WHEN 'bigint' THEN @extschema@.snowflake_timestamp(0::bigint, layout) ELSE 'epoch' END;
    timed bigint;
    earliest timestamptz;
    latest timestamptz;
BEGIN
    IF num_nulls(tbl, col, time_col, layout) > 0 THEN
        RAISE null_value_not_allowed USING MESSAGE = 'tbl, col, time_col and layout must not be NULL';
    ELSIF (batch_size BETWEEN 1 AND 1000000) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = 'batch_size must be 1 to 1000000';
    ELSIF kind NOT IN ('bigint', 'uuid', 'objectid') OR time_kind !~ '^(timestamp with.*|date)$' THEN
        RAISE datatype_mismatch USING
            MESSAGE = format('cannot fill a column of type %s from one of type %s', kind, time_kind),
            HINT = 'col must be a bigint, uuid or objectid, and time_col a timestamptz, timestamp or date.';
    END IF;

    EXECUTE format('SELECT count(*), count(%1$I), min(%1$I), max(%1$I) FROM %2$s WHERE %3$I IS NULL',
                   time_col, tbl, col) INTO remaining, timed, earliest, latest;
    IF timed < remaining THEN
        RAISE null_value_not_allowed USING
            MESSAGE = format('column "%s" is NULL in %s of the rows to fill', time_col, remaining - timed),
            HINT = 'Give those rows a time first.';
    ELSIF earliest < epoch OR latest > clock_timestamp() THEN
        RAISE datetime_field_overflow USING
            MESSAGE = format('column "%s" has times before the epoch or in the future', time_col),
            DETAIL = format('They run from %s to %s, and the epoch is %s.', earliest, latest, epoch),
            HINT = 'Correct those rows, or choose a layout with an earlier epoch.';
    ELSIF kind = 'bigint' THEN
        PERFORM @extschema@.snowflake_make(latest, coalesce(node, 0), 0, layout);  -- both must fit
        clear_from := latest;
    END IF;
END
$$;
COMMENT ON FUNCTION idmint_backfill_survey(regclass, name, name, integer, id_layout, integer)
    IS 'internal: checks a backfill, and returns how many rows it has and the horizon that it needs';

-- One pass over the rows in order of time, beside one over the IDs that are taken.
CREATE FUNCTION idmint_backfill_batches(
    tbl regclass, col name, time_col name, node integer, layout id_layout, batch_size integer,
    horizon timestamptz,
    OUT parts oid[], OUT places tid[], OUT times timestamptz[], OUT numbers bigint[]
) RETURNS SETOF record LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    is_flake constant boolean := @extschema@.idmint_column_kind(tbl, col) = 'bigint';
    -- With this bit flipped, the second era sorts after the first.
    flip constant bigint := 1::bigint << 63;
    first_live constant bigint := @extschema@.snowflake_min(horizon, layout) # flip;
    taken_ids refcursor;
    taken bigint;
    part oid;
    place tid;
    at timestamptz;
    number bigint;
    size integer := 0;
BEGIN
    IF is_flake THEN
        node := coalesce(node, @extschema@.snowflake_node(@extschema@.snowflake_nextval(layout), layout));
        OPEN taken_ids NO SCROLL FOR EXECUTE format(
            'SELECT %1$I # $1 FROM %2$s WHERE %1$I IS NOT NULL ORDER BY 1', col, tbl) USING flip;
        FETCH taken_ids INTO taken;
    ELSE
        number := uuid_hash_extended(@extschema@.uuidv4(), 0) >> 1;
    END IF;

    FOR part, place, at IN EXECUTE format(
        'SELECT tableoid, ctid, %I::timestamptz FROM %s WHERE %I IS NULL ORDER BY 3', time_col, tbl, col)
    LOOP
        IF is_flake THEN
            LOOP
                number := @extschema@.idmint_next_after(number, at, node, layout);
                IF number # flip >= first_live THEN
                    -- Live inserts own these ticks, so the time and sequence come from their counter.
                    SELECT @extschema@.snowflake_make(issued_at, node, sequence, layout) INTO number
                      FROM (SELECT issued_at, sequence FROM @extschema@.snowflake_parts(
                                @extschema@.snowflake_nextval(layout), layout)) AS live;
                END IF;
                WHILE taken < number # flip LOOP
                    FETCH taken_ids INTO taken;
                END LOOP;
                EXIT WHEN taken IS DISTINCT FROM number # flip;
            END LOOP;
        ELSE
            number := number + 1;
        END IF;
        size := size + 1;
        parts[size] := part;
        places[size] := place;
        times[size] := at;
        numbers[size] := number;
        IF size = batch_size THEN
            RETURN NEXT;
            parts := NULL;
            places := NULL;
            times := NULL;
            numbers := NULL;
            size := 0;
        END IF;
    END LOOP;

    IF size > 0 THEN
        RETURN NEXT;
    END IF;
    IF is_flake THEN
        CLOSE taken_ids;
    END IF;
END
$$;
COMMENT ON FUNCTION idmint_backfill_batches(regclass, name, name, integer, id_layout, integer, timestamptz)
    IS 'internal: the rows to fill and their IDs, a batch at a time';

-- The subqueries hide the arrays' length, and the tests cannot use an index: either could lead
-- the planner away from fetching each row by its place, and to a scan for every batch.
CREATE FUNCTION idmint_backfill_updates(tbl regclass, col name, time_col name, parts oid[])
RETURNS SETOF text STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT format(
        'UPDATE ONLY %1$s AS target SET %2$I = %4$s
           FROM ROWS FROM (pg_catalog.unnest((SELECT $1)), pg_catalog.unnest((SELECT $2)),
                           pg_catalog.unnest((SELECT $3)), pg_catalog.unnest((SELECT $4)))
                AS batch (part, place, at, number)
          WHERE (batch.part OPERATOR(pg_catalog.=) %5$L) IS TRUE
            AND target.ctid OPERATOR(pg_catalog.=) batch.place
            AND (target.%2$I IS NULL
                 AND target.%3$I::pg_catalog.timestamptz OPERATOR(pg_catalog.=) batch.at) IS TRUE',
        part::regclass, col, time_col,
        CASE @extschema@.idmint_column_kind(tbl, col)
            WHEN 'uuid' THEN '@extschema@.uuidv7_at(batch.at)'
            WHEN 'objectid' THEN '@extschema@.idmint_objectid_at(batch.at, batch.number)'
            ELSE 'batch.number'
        END, part)
      FROM (SELECT DISTINCT unnest(parts)) AS tables (part)
$$;
COMMENT ON FUNCTION idmint_backfill_updates(regclass, name, name, oid[])
    IS 'internal: the statements that store a batch, one for each table or partition in it';

CREATE FUNCTION idmint_backfill_claim(tbl regclass, col name) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT pg_try_advisory_xact_lock(hashtextextended(format('idmint %s %I', tbl::oid, col), 0)) THEN
        RAISE object_in_use USING
            MESSAGE = format('another session is filling column "%s" of %s', col, tbl),
            HINT = 'Let it finish.';
    END IF;
END
$$;
COMMENT ON FUNCTION idmint_backfill_claim(regclass, name)
    IS 'internal: keeps a second backfill of a column out until the transaction ends';

-- A procedure that commits can have no SET clause, and the table's triggers may need the caller's
-- search_path. So it names nothing without its schema.
CREATE PROCEDURE idmint_backfill(
    tbl regclass, col name, time_col name, node integer DEFAULT NULL,
    layout id_layout DEFAULT 'twitter', batch_size integer DEFAULT 50000
) LANGUAGE plpgsql AS $$
DECLARE
    survey pg_catalog.record;
    horizon pg_catalog.timestamptz;
    waiting boolean;
    batch pg_catalog.record;
    statement pg_catalog.text;
    updated bigint;
    filled bigint;
BEGIN
    col := @extschema@.idmint_column_name(tbl, col);
    time_col := @extschema@.idmint_column_name(tbl, time_col);
    -- A row that is updated meanwhile has left its place, and takes another pass.
    LOOP
        survey := @extschema@.idmint_backfill_survey(tbl, col, time_col, node, layout, batch_size);
        EXIT WHEN survey.remaining OPERATOR(pg_catalog.=) 0;

        -- A transaction as old as the rows may hold IDs of their ticks that nobody can see yet.
        waiting := false;
        LOOP
            horizon := @extschema@.idmint_backfill_horizon(tbl);
            COMMIT;
            EXIT WHEN (horizon OPERATOR(pg_catalog.>=) survey.clear_from) IS NOT FALSE;
            IF NOT waiting THEN
                RAISE NOTICE 'waiting for transactions that have written to % since before %',
                    tbl, survey.clear_from;
            END IF;
            waiting := true;
            PERFORM pg_catalog.pg_sleep(0.05::pg_catalog.float8);
        END LOOP;

        filled := 0;
        PERFORM @extschema@.idmint_backfill_claim(tbl, col);
        FOR batch IN
            SELECT * FROM @extschema@.idmint_backfill_batches(tbl, col, time_col, node, layout,
                                                              batch_size, horizon)
        LOOP
            FOR statement IN
                SELECT @extschema@.idmint_backfill_updates(tbl, col, time_col, batch.parts)
            LOOP
                EXECUTE statement USING batch.parts, batch.places, batch.times, batch.numbers;
                GET DIAGNOSTICS updated := ROW_COUNT;
                filled := filled OPERATOR(pg_catalog.+) updated;
            END LOOP;
            COMMIT;
            PERFORM @extschema@.idmint_backfill_claim(tbl, col);
            RAISE NOTICE 'filled % of % rows', filled, survey.remaining;
        END LOOP;

        EXIT WHEN filled OPERATOR(pg_catalog.>=) survey.remaining;
        IF filled OPERATOR(pg_catalog.=) 0 AND FOUND THEN
            RAISE 'could not fill the last % rows of %', survey.remaining, tbl USING
                ERRCODE = 'object_not_in_prerequisite_state',
                HINT = 'A trigger or rule may skip them. If they were just busy, run it again.';
        END IF;
    END LOOP;
END
$$;
COMMENT ON PROCEDURE idmint_backfill(regclass, name, name, integer, id_layout, integer)  -- noqa: LT01
    IS 'fills the NULLs of an ID column with IDs of the rows'' own times, committing each batch';
