-- Giving existing rows IDs of their own times.

-- One pass over the rows in order of time, beside one over the IDs that are taken.
CREATE FUNCTION _idmint_backfill_batches(
    tbl regclass, col name, time_col name, node integer, layout id_layout, batch_size integer,
    horizon timestamptz,
    OUT parts oid[], OUT places tid[], OUT times timestamptz[], OUT numbers bigint[]
) RETURNS SETOF record LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    is_flake constant boolean := layout IS NOT NULL;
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
            'SELECT %1$I # $1 FROM %2$s WHERE %1$I IS NOT NULL ORDER BY 1',
            col, @extschema@._idmint_backfill_root(tbl, col)) USING flip;
        FETCH taken_ids INTO taken;
    ELSE
        number := uuid_hash_extended(@extschema@.uuidv4(), 0) >> 1;
    END IF;

    FOR part, place, at IN EXECUTE format(
        'SELECT tableoid, ctid, %I::timestamptz FROM %s WHERE %I IS NULL ORDER BY 3', time_col, tbl, col)
    LOOP
        IF is_flake THEN
            LOOP
                number := @extschema@._idmint_next_after(number, at, node, layout);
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
COMMENT ON FUNCTION _idmint_backfill_batches(regclass, name, name, integer, id_layout, integer, timestamptz)
    IS 'internal: the rows to fill and their IDs, a batch at a time';

-- The subqueries hide the arrays' length, and the tests cannot use an index: either could lead
-- the planner away from fetching each row by its place, and to a scan for every batch.
CREATE FUNCTION _idmint_backfill_updates(col name, time_col name, id_at text, parts oid[])
RETURNS SETOF text STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT format(
        'UPDATE ONLY %1$s AS target SET %2$I = %4$s
           FROM ROWS FROM (pg_catalog.unnest((SELECT $1)), pg_catalog.unnest((SELECT $2)),
                           pg_catalog.unnest((SELECT $3)), pg_catalog.unnest((SELECT $4)))
                AS key (part, place, at, number)
          WHERE (key.part OPERATOR(pg_catalog.=) %5$L) IS TRUE
            AND target.ctid OPERATOR(pg_catalog.=) key.place
            AND (target.%2$I IS NULL
                 AND target.%3$I::pg_catalog.timestamptz OPERATOR(pg_catalog.=) key.at) IS TRUE
          RETURNING (target.%2$I IS NOT NULL)::pg_catalog.int4',
        part::regclass, col, time_col, id_at, part)
      FROM (SELECT DISTINCT unnest(parts)) AS tables (part)
$$;
COMMENT ON FUNCTION _idmint_backfill_updates(name, name, text, oid[])
    IS 'internal: the statements that store a batch, one for each table or partition in it';

CREATE FUNCTION _idmint_column_lock(root regclass, col name) RETURNS bigint STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT hashtextextended(format('idmint %s %I', root::oid, col), 0)
$$;
COMMENT ON FUNCTION _idmint_column_lock(regclass, name)
    IS 'internal: the advisory lock that is held by whoever chooses past IDs for a column';

CREATE FUNCTION _idmint_backfill_claim(tbl regclass, col name) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT pg_try_advisory_xact_lock(@extschema@._idmint_column_lock(@extschema@._idmint_backfill_root(tbl, col), col)) THEN
        RAISE object_in_use USING
            MESSAGE = format('another session is filling column "%s" of %s', col, tbl),
            HINT = 'Let it finish.';
    END IF;
END
$$;
COMMENT ON FUNCTION _idmint_backfill_claim(regclass, name)
    IS 'internal: keeps a second backfill of a column out until the transaction ends';

-- A procedure that commits can have no SET clause, and the table's triggers may need the caller's
-- search_path. So it names nothing without its schema.
CREATE PROCEDURE idmint_backfill(
    tbl regclass, col name, time_col name, node integer DEFAULT NULL,
    layout id_layout DEFAULT NULL, batch_size integer DEFAULT 50000
) LANGUAGE plpgsql AS $$
DECLARE
    kind @extschema@.idmint_kind;
    survey pg_catalog.record;
    horizon pg_catalog.timestamptz;
    batch pg_catalog.record;
    statement pg_catalog.text;
    stored integer;
    filled bigint;
BEGIN
    col := @extschema@._idmint_column_name(tbl, col);
    time_col := @extschema@._idmint_column_name(tbl, time_col);
    kind := @extschema@._idmint_backfill_kind(tbl, col, time_col, layout, batch_size);
    -- A row that is updated meanwhile has left its place, and takes another pass.
    LOOP
        survey := @extschema@._idmint_backfill_survey(tbl, col, time_col, node, kind.layout);
        EXIT WHEN survey.remaining OPERATOR(pg_catalog.=) 0;
        COMMIT;
        IF kind.layout IS NOT NULL THEN
            horizon := @extschema@._idmint_backfill_horizon(@extschema@._idmint_backfill_root(tbl, col), survey.clear_from);
            COMMIT;
        END IF;

        filled := 0;
        PERFORM @extschema@._idmint_backfill_claim(tbl, col);
        FOR batch IN
            SELECT * FROM @extschema@._idmint_backfill_batches(tbl, col, time_col, node, kind.layout, batch_size, horizon)
        LOOP
            FOR statement IN SELECT @extschema@._idmint_backfill_updates(col, time_col, kind.id_at, batch.parts) LOOP
                -- A trigger may let the update through and put the NULL back, so the stored values are counted.
                FOR stored IN EXECUTE statement USING batch.parts, batch.places, batch.times, batch.numbers LOOP
                    filled := filled OPERATOR(pg_catalog.+) stored;
                END LOOP;
            END LOOP;
            COMMIT;
            PERFORM @extschema@._idmint_backfill_claim(tbl, col);
            RAISE NOTICE 'filled % of % rows', filled, survey.remaining;
        END LOOP;

        EXIT WHEN filled OPERATOR(pg_catalog.>=) survey.remaining;
        IF filled OPERATOR(pg_catalog.=) 0 AND FOUND THEN
            RAISE 'could not fill the last % rows of %', survey.remaining, tbl USING
                ERRCODE = 'object_not_in_prerequisite_state',
                HINT = 'A trigger or rule may skip them, or keep their old value. If they were just busy, run it again.';
        END IF;
    END LOOP;
END
$$;
COMMENT ON PROCEDURE idmint_backfill(regclass, name, name, integer, id_layout, integer)  -- noqa: LT01
    IS 'fills the NULLs of an ID column with IDs of the rows'' own times, committing each batch';
