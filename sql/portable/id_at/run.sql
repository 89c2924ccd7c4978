-- A free 64-bit ID of a past time, for imports, fixtures and late rows.
--
-- Each call of a PL/pgSQL function that fixes its search path adds to the cost of a row. So the
-- usual row calls only functions that the planner inlines.

CREATE FUNCTION @extschema@.idmint_id_at(tbl regclass, col name, at timestamptz) RETURNS bigint
STRICT LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp
SET row_security = off
SET enable_sort = off
SET jit = off
AS $$
DECLARE
    kept refcursor := _idmint.survey_cursor(tbl)::refcursor;
    open_query text;
    survey _idmint.kept_survey;
    ticks _idmint.ticks;
    prepared text;
    wanted bigint;
    trail text;
    tick bigint;
    first bigint;
    setting text;
    list text;
    entry text;
    given bigint;
    highest bigint;
    id bigint;
BEGIN
    -- The survey that this transaction has kept, if it is ours and still holds.
    SELECT own.statement
    INTO open_query
    FROM pg_cursors AS own
    WHERE own.name = kept::text;

    IF open_query = _idmint.survey_query(tbl, col) THEN
        FETCH FIRST FROM kept INTO survey;
    END IF;
    IF survey.role IS DISTINCT FROM current_user
        OR survey.default_changes <> _idmint.default_changes()
    THEN
        survey := _idmint.keep_survey(tbl, col);
    END IF;
    ticks := survey.ticks;

    -- The same for the prepared search.
    SELECT own.statement
    INTO prepared
    FROM pg_prepared_statements AS own
    WHERE own.name = survey.search;

    IF prepared IS DISTINCT FROM _idmint.search_text(survey.search, ticks.root, ticks.col) THEN
        PERFORM _idmint.prepare_search(survey.search, ticks.root, ticks.col);
    END IF;

    IF (at BETWEEN ticks.epoch AND clock_timestamp() + interval '1 s') IS NOT TRUE THEN
        RAISE datetime_field_overflow USING
            MESSAGE = format('time %s is in the future, or before the layout''s epoch', at),
            DETAIL = format('The epoch is %s.', ticks.epoch),
            HINT = 'Pass a time between the epoch and now.';
    END IF;
    wanted := _idmint.tick_of(at, ticks.epoch, ticks.tick_us);
    tick := wanted;
    trail := current_setting(_idmint.trail_setting(wanted), true);
    IF trail <> '' THEN
        tick := coalesce(_idmint.open_trail(survey.secret, wanted, trail), wanted);
    END IF;

    -- The first tick from there that is not full.
    LOOP
        IF tick >= ticks.unsettled THEN
            id := _idmint.recent_id(tick, ticks);
            IF id IS NOT NULL THEN
                RETURN id;
            END IF;
        END IF;

        first := ticks.first_id | (tick << ticks.tick_shift);
        entry := _idmint.entry_start(survey.label, first);
        setting := _idmint.given_setting(first);
        list := coalesce(current_setting(setting, true), '');
        given := _idmint.last_given(list, entry);
        IF given NOT BETWEEN 0 AND ticks.span THEN
            given := NULL;
        END IF;
        EXECUTE format(
            'EXECUTE %s (%s, %s)', survey.search, first + coalesce(given, 0), first + ticks.span
        ) INTO highest;
        highest := greatest(highest, first + given);
        EXIT WHEN highest IS DISTINCT FROM first + ticks.span;

        tick := tick + 1;
        trail := _idmint.sealed_trail(survey.secret, wanted, tick::text);
        trail := set_config(_idmint.trail_setting(wanted), trail, true);
    END LOOP;

    -- Its next ID, which takes the last one's place in the list.
    id := first + coalesce((highest - first) / ticks.step + 1, 0) * ticks.step;
    IF given IS NOT NULL THEN
        list := replace(list, entry || given::text, '');
    END IF;
    list := set_config(setting, list || entry || (id - first)::text, true);
    IF _idmint.is_crowded(list) THEN
        PERFORM _idmint.forget_stored(survey);
    END IF;
    RETURN id;
END
$$;
COMMENT ON FUNCTION @extschema@.idmint_id_at(regclass, name, timestamptz)
IS 'an ID of a past time that neither the column nor this transaction has had yet';
