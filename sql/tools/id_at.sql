-- A free 64-bit ID of a past time, for imports, fixtures and late rows.

-- The generator's IDs of the last second may still be on their way to the table.
CREATE FUNCTION _idmint_recent_id(tick bigint, ticks idmint_ticks) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    generated constant bigint := @extschema@.snowflake_nextval(ticks.layout::@extschema@.id_layout);
BEGIN
    IF tick >= @extschema@._idmint_tick_of(clock_timestamp() - interval '1 s', ticks) THEN
        RETURN generated;
    ELSIF tick >= @extschema@._idmint_tick_of(@extschema@._idmint_oldest_writer(ticks), ticks) THEN
        RAISE object_in_use USING
            MESSAGE = format('an open transaction may have put IDs of that time into %s', ticks.root::regclass),
            DETAIL = format('No unique index on "%s" alone would catch a repeat.', ticks.col), HINT = 'Try again when it has ended.';
    END IF;
    RETURN NULL;
END
$$;
COMMENT ON FUNCTION _idmint_recent_id(bigint, idmint_ticks)
    IS 'internal: a generated ID if a tick is too recent to choose from, or NULL if it is safe';

-- A cursor keeps the survey until the transaction ends. Another role can open one of the same name, so its text is checked.
CREATE FUNCTION _idmint_kept_ticks(tbl regclass, col name) RETURNS idmint_ticks
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    kept refcursor := 'idmint_id_at ' || tbl::oid;
    query constant text := format(
        'SELECT * FROM %1$s._idmint_survey_ticks(%2$s::pg_catalog.regclass, %3$L::pg_catalog.name) AS t '
        'WHERE t.stamp OPERATOR(pg_catalog.=) %1$s._idmint_stamp()',
        '@extschema@', tbl::oid, col);
    open_query constant text := (SELECT statement FROM pg_cursors WHERE name = kept::text);
    ticks @extschema@.idmint_ticks;
BEGIN
    IF open_query = query AND current_setting('track_counts')::boolean THEN
        FETCH FIRST FROM kept INTO ticks;
    END IF;
    IF ticks.root IS NULL THEN
        IF open_query IS NOT NULL THEN
            CLOSE kept;
        END IF;
        IF NOT current_setting('track_counts')::boolean THEN
            RETURN @extschema@._idmint_survey_ticks(tbl, col);
        END IF;
        OPEN kept SCROLL FOR EXECUTE query;
        FETCH FIRST FROM kept INTO ticks;
    END IF;
    RETURN ticks;
END
$$;
COMMENT ON FUNCTION _idmint_kept_ticks(regclass, name) IS 'internal: the survey of a column, made once in a transaction';

-- One of 256 settings says how far the last search for a time got. Any role can write it, so it is sealed with the survey's secret.
CREATE FUNCTION idmint_id_at(tbl regclass, col name, at timestamptz) RETURNS bigint STRICT LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET row_security = off SET enable_sort = off SET jit = off AS $$
DECLARE
    ticks constant @extschema@.idmint_ticks := @extschema@._idmint_kept_ticks(tbl, col);
    wanted bigint;
    tick bigint;
    noted text;
    trail bigint[];
    first bigint;
    lowest bigint;
    highest bigint;
BEGIN
    IF at NOT BETWEEN ticks.epoch AND clock_timestamp() + interval '1 s' THEN
        RAISE datetime_field_overflow USING
            MESSAGE = format('time %s is in the future, or before the epoch of layout %s', at, ticks.layout), DETAIL = format('The epoch is %s.', ticks.epoch);
    END IF;
    wanted := @extschema@._idmint_tick_of(at, ticks);
    noted := current_setting('idmint_id_at.trail_' || (hashint8(wanted) & 255), true);
    IF left(noted, 64) = encode(sha256(ticks.secret || textsend(substr(noted, 65))), 'hex') THEN
        trail := substr(noted, 65)::bigint[];
    END IF;
    tick := wanted;
    IF trail[1] = tbl::bigint AND trail[2] = wanted THEN
        tick := trail[3];
        lowest := trail[4];
    END IF;
    LOOP
        IF tick >= ticks.unsettled THEN
            first := @extschema@._idmint_recent_id(tick, ticks);
            EXIT WHEN first IS NOT NULL;
        END IF;
        first := ticks.first_id | (tick << ticks.tick_shift);
        highest := @extschema@._idmint_highest_key(ticks.root, ticks.col, greatest(first, lowest), first + ticks.span);
        IF highest IS NULL AND lowest IS NOT NULL THEN
            -- The rows that led here are gone.
            tick := wanted;
        ELSIF highest = first + ticks.span THEN
            tick := tick + 1;
        ELSE
            -- An index scan copies all that matches on its page, so the range is kept short.
            IF highest - coalesce(lowest, first) >= 16 * ticks.step OR tick > wanted AND lowest IS NULL THEN
                noted := ARRAY[tbl::bigint, wanted, tick, coalesce(highest, first)]::text;
                PERFORM set_config('idmint_id_at.trail_' || (hashint8(wanted) & 255),
                                   encode(sha256(ticks.secret || textsend(noted)), 'hex') || noted, true);
            END IF;
            first := first + coalesce((highest - first) / ticks.step + 1, 0) * ticks.step;
            EXIT;
        END IF;
        lowest := NULL;
    END LOOP;
    RETURN first;
END
$$;
COMMENT ON FUNCTION idmint_id_at(regclass, name, timestamptz)
    IS 'an ID of a past time that the column does not hold yet; call it inside the INSERT';
