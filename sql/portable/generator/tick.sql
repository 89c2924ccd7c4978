-- Opening a tick of a counter.

-- The end of the clock's tick.
CREATE FUNCTION _idmint.clock_tick(ticks_per_s double precision) RETURNS bigint
VOLATILE
RETURN floor(date_part('epoch', clock_timestamp()) * ticks_per_s)::bigint + 1;

-- Whether a value is of the counter's open tick, and fits the layout.
CREATE FUNCTION _idmint.is_open(value bigint, counter regclass, first_end bigint, outside bigint)
RETURNS boolean
VOLATILE
RETURN (value - first_end) & outside = 0
    AND _idmint.tick_in(value) = _idmint.tick_in(pg_sequence_last_value(counter));

-- Opens the tick after the last one, because that is full or closed. It waits if this one is too
-- far ahead.
CREATE FUNCTION _idmint.open_next(recipe _idmint.recipe, now bigint, last bigint) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    wanted constant bigint := greatest(now, last + 1);
    seconds_ahead constant double precision :=
        (wanted - 1) / recipe.ticks_per_s - date_part('epoch', clock_timestamp());
BEGIN
    IF now < recipe.first_end OR wanted > recipe.last_end THEN
        RAISE datetime_field_overflow USING
            MESSAGE = format(
                'the next ID would be outside the times of layout %s', (recipe.shape).name
            ),
            HINT = 'Check the server''s clock and the layout''s epoch.';
    END IF;
    PERFORM pg_sleep(least(seconds_ahead - _idmint.burst_seconds(), 1 / recipe.ticks_per_s));
    RETURN setval(recipe.counter, setval(recipe.mark, wanted));
END
$$;

-- Whether this session has been through _idmint.search_and_open, which notices a crash.
CREATE FUNCTION _idmint.has_caught_up() RETURNS boolean
STABLE
RETURN current_setting('idmint_session.caught_up', true) = 'on';

-- Looks for the traces of a crash, a dump or a subscription. Then it takes a value that the caller
-- may keep, of a new tick if need be. value is one that the caller has drawn, or NULL.
--
-- The counter and its mark are always read before _idmint.is_settled is asked. So that shows any
-- dump that has changed them.
CREATE FUNCTION _idmint.search_and_open(recipe _idmint.recipe, value bigint) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    now bigint := _idmint.clock_tick(recipe.ticks_per_s);
    last bigint;
    is_trusted boolean;
BEGIN
    IF now IS NULL THEN
        RETURN NULL;
    ELSIF _idmint.tick_in(value) >= now AND now >= recipe.first_end THEN
        -- The counter leads the clock, which needs no lock.
        is_trusted := _idmint.is_settled(may_be_idle => true)
            AND _idmint.is_open(value, recipe.counter, recipe.first_end, recipe.outside);
    END IF;

    IF is_trusted IS NOT TRUE THEN
        BEGIN
            PERFORM _idmint.lock_counter((recipe.shape).tick_ms::integer);
            now := _idmint.clock_tick(recipe.ticks_per_s);
            value := nextval(recipe.counter);
            last := greatest(_idmint.tick_in(value), pg_sequence_last_value(recipe.mark));
            is_trusted := _idmint.is_settled(now - last NOT BETWEEN 0 AND recipe.ticks_per_s);

            IF NOT is_trusted THEN
                NULL;
            ELSIF now > last AND now BETWEEN recipe.first_end AND recipe.last_end THEN
                -- Mostly the clock has just moved on.
                value := setval(recipe.counter, setval(recipe.mark, now));
            ELSIF now < recipe.first_end
                OR _idmint.tick_in(value) < greatest(now, last)
                OR NOT _idmint.is_open(value, recipe.counter, recipe.first_end, recipe.outside)
            THEN
                value := _idmint.open_next(recipe, now, last);
            END IF;

            -- This frees the lock: see _idmint.lock_counter.
            RAISE SQLSTATE 'IDM01';
        EXCEPTION WHEN SQLSTATE 'IDM01' THEN
            NULL;
        END;
    END IF;

    IF NOT is_trusted THEN
        PERFORM _idmint.settle();
        RETURN _idmint.search_and_open(recipe, NULL);
    ELSIF _idmint.has_caught_up() IS NOT TRUE THEN
        PERFORM set_config('idmint_session.caught_up', 'on', false);
    END IF;
    RETURN value;
END
$$;

-- Whether a counter of milliseconds was in use in the last one. The search for traces is most of
-- the cost of a tick, so such a counter makes it only in every 16th. A dump or a refusal leaves a
-- gap, and after a crash no value is drawn.
CREATE FUNCTION _idmint.is_in_step(
    value bigint, now bigint, ticks_per_s double precision, first_end bigint, last_end bigint
) RETURNS boolean
IMMUTABLE
RETURN ticks_per_s = 1000
    AND _idmint.tick_in(value) = now - 1
    AND now % 16 <> 0
    AND now BETWEEN first_end AND last_end;

-- Given a value that was drawn under the lock, one of the tick now. That is opened, unless another
-- caller was first. NULL if anything else has happened.
CREATE FUNCTION _idmint.step(
    value bigint, now bigint, counter regclass, mark regclass, first_end bigint, outside bigint
) RETURNS bigint
VOLATILE
RETURN CASE now - _idmint.tick_in(value)
    WHEN 1 THEN
        CASE WHEN pg_sequence_last_value(mark) < now THEN setval(counter, setval(mark, now)) END
    WHEN 0 THEN
        CASE WHEN (value - first_end) & outside = 0 THEN value END
END;

-- A value that the caller may keep, in place of the one that it has drawn. A SET clause would cost
-- each tick, so every name is qualified.
CREATE FUNCTION _idmint.catch_up(recipe _idmint.recipe, value bigint) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    now constant bigint := _idmint.clock_tick(recipe.ticks_per_s);
BEGIN
    IF _idmint.is_in_step(value, now, recipe.ticks_per_s, recipe.first_end, recipe.last_end) THEN
        BEGIN
            -- See _idmint.lock_counter.
            LOCK TABLE _idmint.lock_1 IN SHARE UPDATE EXCLUSIVE MODE;
            value := pg_catalog.nextval(recipe.counter);
            value := _idmint.step(
                value, now, recipe.counter, recipe.mark, recipe.first_end, recipe.outside
            );
            RAISE SQLSTATE 'IDM01';
        EXCEPTION WHEN SQLSTATE 'IDM01' THEN
            IF value IS NOT NULL THEN
                RETURN value;
            END IF;
        END;
    END IF;
    RETURN _idmint.search_and_open(recipe, value);
END
$$;
