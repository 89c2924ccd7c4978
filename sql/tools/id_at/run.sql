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

CREATE FUNCTION @extschema@.idmint_id_at(tbl regclass, col name, at timestamptz) RETURNS bigint
STRICT LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp
SET row_security = off
SET enable_sort = off
SET jit = off
AS $$
DECLARE
    ticks constant _idmint.ticks := _idmint.kept_ticks(tbl, col);
    wanted bigint;
    trail text;
    tick bigint;
    first bigint;
    list text;
    entry text;
    given bigint;
    highest bigint;
    id bigint;
    longer text;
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
        tick := coalesce(_idmint.open_trail(ticks.secret, wanted, trail), wanted);
    END IF;

    LOOP
        IF tick >= ticks.unsettled THEN
            id := _idmint.recent_id(tick, ticks);
            IF id IS NOT NULL THEN
                RETURN id;
            END IF;
        END IF;

        first := ticks.first_id | (tick << ticks.tick_shift);
        entry := _idmint.entry_start(ticks.label, first);
        list := coalesce(current_setting(_idmint.given_setting(first), true), '');
        given := _idmint.last_given(list, entry);
        highest := CASE WHEN given BETWEEN first AND first + ticks.span THEN given END;
        highest := greatest(highest, _idmint.highest_key(
            ticks.root, ticks.col, coalesce(highest, first), first + ticks.span
        ));
        EXIT WHEN highest IS DISTINCT FROM first + ticks.span;

        tick := tick + 1;
        trail := _idmint.sealed_trail(ticks.secret, wanted, tick::text);
        trail := set_config(_idmint.trail_setting(wanted), trail, true);
    END LOOP;

    id := first + coalesce((highest - first) / ticks.step + 1, 0) * ticks.step;
    longer := coalesce(replace(list, entry || given::text, ''), list) || entry || id::text;
    IF _idmint.has_doubled(octet_length(list), octet_length(longer)) THEN
        longer := _idmint.still_unstored(longer, ticks);
    END IF;
    list := set_config(_idmint.given_setting(first), longer, true);
    RETURN id;
END
$$;
COMMENT ON FUNCTION @extschema@.idmint_id_at(regclass, name, timestamptz)
IS 'an ID of a past time that neither the column nor this transaction has had yet';
