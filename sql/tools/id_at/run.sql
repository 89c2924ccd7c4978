-- A free 64-bit ID of a past time, for imports, fixtures and late rows.

-- A generated ID if a tick is too recent to choose from, or NULL if it is safe.
CREATE FUNCTION _idmint.recent_id(tick bigint, ticks _idmint.ticks) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    generated constant bigint := _idmint.next_id(ticks.layout);
BEGIN
    IF tick >= _idmint.tick_of(_idmint.recent_from(), ticks.epoch, ticks.tick_us) THEN
        RETURN generated;
    ELSIF tick >= _idmint.tick_of(_idmint.oldest_writer(ticks), ticks.epoch, ticks.tick_us) THEN
        RAISE object_in_use USING
            MESSAGE = format(
                'an open transaction may have put IDs of that time into %s', ticks.root
            ),
            DETAIL = format('No unique index on "%s" alone would catch a repeat.', ticks.col),
            HINT = 'Try again when it has ended.';
    END IF;
    RETURN NULL;
END
$$;

-- A trail says how far the last search for a tick got, which spares an import of many rows of one
-- time from passing all the full ticks again. It is kept in one of 256 settings. Anyone can write
-- those, so it is sealed with the survey's secret.

CREATE FUNCTION _idmint.trail_setting(wanted bigint) RETURNS text
IMMUTABLE
RETURN 'idmint_id_at.trail_' || (hashint8(wanted) & 255)::text;

CREATE FUNCTION _idmint.sealed_trail(secret bytea, wanted bigint, lowest text) RETURNS text
STABLE
RETURN lowest || ' ' || encode(sha256(secret || int8send(wanted) || textsend(lowest)), 'hex');

-- The ID from which the search goes on, or NULL if the seal is not this survey's.
CREATE FUNCTION _idmint.open_trail(secret bytea, wanted bigint, trail text) RETURNS bigint
STABLE
RETURN CASE
    WHEN trail = _idmint.sealed_trail(secret, wanted, split_part(trail, ' ', 1))
        THEN split_part(trail, ' ', 1)::bigint
END;

CREATE FUNCTION @extschema@.idmint_id_at(tbl regclass, col name, at timestamptz) RETURNS bigint
STRICT LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp
SET row_security = off
SET enable_sort = off
SET jit = off
AS $$
DECLARE
    -- An index scan copies all that matches on its page, so a trail keeps the range this short.
    longest_search constant integer := 16;
    ticks constant _idmint.ticks := _idmint.kept_ticks(tbl, col);
    wanted bigint;
    trail text;
    tick bigint;
    first bigint;
    lowest bigint;
    highest bigint;
BEGIN
    IF (at BETWEEN ticks.epoch AND clock_timestamp() + interval '1 s') IS NOT TRUE THEN
        RAISE datetime_field_overflow USING
            MESSAGE = format(
                'time %s is in the future, or before the epoch of layout %s', at, ticks.layout
            ),
            DETAIL = format('The epoch is %s.', ticks.epoch);
    END IF;
    wanted := _idmint.tick_of(at, ticks.epoch, ticks.tick_us);
    tick := wanted;
    trail := current_setting(_idmint.trail_setting(wanted), true);
    IF trail <> '' THEN
        lowest := _idmint.open_trail(ticks.secret, wanted, trail);
        -- The mask takes away the sign that an ID of the second era has.
        tick := coalesce(lowest >> ticks.tick_shift & ~(-1::bigint << 64 - ticks.tick_shift), tick);
    END IF;

    LOOP
        IF tick >= ticks.unsettled THEN
            first := _idmint.recent_id(tick, ticks);
            IF first IS NOT NULL THEN
                RETURN first;
            END IF;
        END IF;

        first := ticks.first_id | (tick << ticks.tick_shift);
        highest := _idmint.highest_key(
            ticks.root, ticks.col, greatest(first, lowest), first + ticks.span
        );
        IF highest IS NULL AND lowest IS NOT NULL THEN
            -- The rows that led here are gone.
            tick := wanted;
        ELSIF highest = first + ticks.span THEN
            tick := tick + 1;
        ELSE
            EXIT;
        END IF;
        lowest := NULL;
    END LOOP;

    IF highest - coalesce(lowest, first) >= longest_search * ticks.step
        OR (tick > wanted AND lowest IS NULL)
    THEN
        trail := _idmint.sealed_trail(ticks.secret, wanted, coalesce(highest, first)::text);
        PERFORM set_config(_idmint.trail_setting(wanted), trail, true);
    END IF;
    RETURN first + coalesce((highest - first) / ticks.step + 1, 0) * ticks.step;
END
$$;
COMMENT ON FUNCTION @extschema@.idmint_id_at(regclass, name, timestamptz)
IS 'an ID of a past time that the column does not hold yet; call it inside the INSERT';
