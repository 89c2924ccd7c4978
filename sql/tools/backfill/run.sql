-- Giving existing rows IDs of their own times.

-- The generator's next time and sequence, with the given node.
CREATE FUNCTION _idmint.live_id(node integer, layout @extschema@.id_layout) RETURNS bigint
BEGIN ATOMIC
    SELECT _idmint.make_id(
        _idmint.time_of(live.id, layout), node, _idmint.sequence_of(live.id, layout), layout
    )
    FROM _idmint.next_id(layout) AS live (id);
END;

-- The rows to fill, a batch at a time: the partition, place and time of each, and a number that
-- no other has. For a 64-bit key, that is the ID.
--
-- It makes one pass over the rows in order of time, beside one over the IDs that are taken.
CREATE FUNCTION _idmint.backfill_batches(
    tbl regclass,
    col name,
    time_col name,
    node integer,
    layout @extschema@.id_layout,
    batch_size integer,
    horizon timestamptz
) RETURNS TABLE (parts oid[], places tid[], times timestamptz[], numbers bigint[])
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    is_flake constant boolean := layout IS NOT NULL;
    -- With this bit flipped, the second era sorts after the first.
    sign_bit constant bigint := _idmint.lowest_bigint();
    first_live constant bigint := _idmint.lowest_id(horizon, layout) # sign_bit;
    taken_ids refcursor;
    taken bigint;
    part oid;
    place tid;
    at timestamptz;
    number bigint;
    size integer := 0;
BEGIN
    IF is_flake THEN
        node := coalesce(node, _idmint.node_of(_idmint.next_id(layout), layout));
        OPEN taken_ids NO SCROLL FOR EXECUTE format(
            'SELECT %1$I # $1 FROM %2$s WHERE %1$I IS NOT NULL ORDER BY 1',
            col, _idmint.topmost_table(tbl, col)
        ) USING sign_bit;
        FETCH taken_ids INTO taken;
    ELSE
        number := uuid_hash_extended(gen_random_uuid(), 0) >> 1;
    END IF;

    FOR part, place, at IN EXECUTE format(
        'SELECT tableoid, ctid, %I::timestamptz FROM %s WHERE %I IS NULL ORDER BY 3',
        time_col, tbl, col
    ) LOOP
        IF is_flake THEN
            LOOP
                number := _idmint.next_after(number, at, node, layout);
                IF number # sign_bit >= first_live THEN
                    -- Live inserts own these ticks, so the ID comes from their counter.
                    number := _idmint.live_id(node, layout);
                END IF;
                WHILE taken < number # sign_bit LOOP
                    FETCH taken_ids INTO taken;
                END LOOP;
                EXIT WHEN taken IS DISTINCT FROM number # sign_bit;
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

-- The statement that stores a batch's rows of one table or partition. It returns 1 for each ID that
-- is stored, since a trigger may let the update through and put the NULL back.
--
-- The subqueries hide the arrays' length, and the tests cannot use an index. Either could lead the
-- planner away from fetching each row by its place, and to a scan for every batch.
CREATE FUNCTION _idmint.backfill_update(part regclass, col name, time_col name, kind _idmint.kind)
RETURNS text
STABLE SET search_path = pg_catalog, pg_temp
RETURN format(
    $query$
        UPDATE ONLY %1$s AS target
        SET %2$I = %4$s
        FROM ROWS FROM (
            pg_catalog.unnest((SELECT $1)), pg_catalog.unnest((SELECT $2)),
            pg_catalog.unnest((SELECT $3)), pg_catalog.unnest((SELECT $4))
        ) AS key (part, place, at, number)
        WHERE target.ctid OPERATOR(pg_catalog.=) key.place
            AND (key.part OPERATOR(pg_catalog.=) %5$L::pg_catalog.oid) IS TRUE
            AND (
                target.%2$I IS NULL
                AND target.%3$I::pg_catalog.timestamptz OPERATOR(pg_catalog.=) key.at
            ) IS TRUE
        RETURNING (target.%2$I IS NOT NULL)::integer
    $query$,
    part, col, time_col, _idmint.id_expression(kind), part::oid
);

-- @since 0.4.0

-- A procedure that commits can have no SET clause, and the table's triggers may need the caller's
-- search path. So it qualifies every name, operators too.
CREATE PROCEDURE @extschema@.idmint_backfill(
    tbl regclass,
    col name,
    time_col name,
    node integer DEFAULT NULL,
    layout @extschema@.id_layout DEFAULT NULL,
    batch_size integer DEFAULT 50000,
    fire_triggers boolean DEFAULT false
)
LANGUAGE plpgsql AS $$
DECLARE
    kind _idmint.kind;
    survey pg_catalog.record;
    horizon pg_catalog.timestamptz;
    batch pg_catalog.record;
    part pg_catalog.regclass;
    stored integer;
    filled bigint;
BEGIN
    col := _idmint.column_name(tbl, col);
    time_col := _idmint.column_name(tbl, time_col);
    kind := _idmint.backfill_kind(tbl, col, time_col, layout, batch_size);

    -- A row that is updated meanwhile has left its place, and takes another pass.
    LOOP
        survey := _idmint.backfill_survey(tbl, col, time_col, node, kind.layout);
        EXIT WHEN survey.remaining OPERATOR(pg_catalog.=) 0;
        PERFORM _idmint.must_act_as_replica(tbl, col, fire_triggers);
        COMMIT;
        IF kind.layout IS NOT NULL THEN
            horizon := _idmint.backfill_horizon(_idmint.topmost_table(tbl, col), survey.latest);
            COMMIT;
        END IF;

        filled := 0;
        PERFORM _idmint.backfill_claim(tbl, col);
        FOR batch IN
            SELECT *
            FROM _idmint.backfill_batches(
                tbl, col, time_col, node, kind.layout, batch_size, horizon
            )
        LOOP
            IF _idmint.must_act_as_replica(tbl, col, fire_triggers) THEN
                PERFORM pg_catalog.set_config('session_replication_role', 'replica', true);
            END IF;
            FOR part IN SELECT DISTINCT pg_catalog.unnest(batch.parts) LOOP
                FOR stored IN
                    EXECUTE _idmint.backfill_update(part, col, time_col, kind)
                    USING batch.parts, batch.places, batch.times, batch.numbers
                LOOP
                    filled := filled OPERATOR(pg_catalog.+) stored;
                END LOOP;
            END LOOP;
            COMMIT;
            PERFORM _idmint.backfill_claim(tbl, col);
            RAISE NOTICE 'filled % of % rows', filled, survey.remaining;
        END LOOP;

        EXIT WHEN filled OPERATOR(pg_catalog.>=) survey.remaining;
        IF filled OPERATOR(pg_catalog.=) 0 AND FOUND THEN
            RAISE 'could not fill the last % rows of %', survey.remaining, tbl USING
                ERRCODE = 'object_not_in_prerequisite_state',
                HINT = 'A trigger or rule may skip them, or keep their old value. '
                    'If they were just busy, run it again.';
        END IF;
    END LOOP;
END
$$;
COMMENT ON PROCEDURE @extschema@.idmint_backfill(  -- noqa: LT01
    regclass, name, name, integer, @extschema@.id_layout, integer, boolean
) IS 'fills the NULLs of an ID column with IDs of the rows'' own times, committing each batch';
