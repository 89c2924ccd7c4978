-- Opening a tick of a counter.

-- Takes a value that the caller may keep, of a new tick if need be.
CREATE FUNCTION _idmint.catch_up(recipe _idmint.recipe) RETURNS bigint
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    -- The end of the clock's tick.
    now constant bigint :=
        floor(date_part('epoch', clock_timestamp()) * recipe.ticks_per_s)::bigint + 1;
    value bigint;
    open bigint;
    next bigint;
    seconds_ahead double precision;
BEGIN
    -- Mostly the clock has just moved on. That is one expression, so that PL/pgSQL sets it all up
    -- before the lock is taken.
    value := CASE
        WHEN _idmint.lock_counter(recipe.counter)
            AND nullif(_idmint.tick_in(nextval(recipe.counter)), 0) < now
            AND now BETWEEN recipe.first_end AND recipe.last_end
            THEN setval(recipe.counter, setval(recipe.mark, now))
    END;

    IF value IS NULL THEN
        -- Another caller was first, or the tick is full, or the layout cannot hold it.
        value := currval(recipe.counter);
        open := _idmint.tick_in(value);
        IF open >= now AND _idmint.sequence_in(value) <= (recipe.shape).last_sequence THEN
            next := open;
        ELSE
            next := greatest(now, open + 1, pg_sequence_last_value(recipe.mark) + 1);
        END IF;

        IF now < recipe.first_end OR next > recipe.last_end THEN
            RAISE datetime_field_overflow USING
                MESSAGE = format(
                    'the next ID would be outside the times of layout %s', (recipe.shape).name
                ),
                HINT = 'Check the server''s clock and the layout''s epoch.';
        ELSIF next > open THEN
            -- A burst may lead the clock by a second. From there on, each tick is waited for.
            seconds_ahead :=
                (next - 1) / recipe.ticks_per_s - date_part('epoch', clock_timestamp());
            PERFORM pg_sleep(least(seconds_ahead - 1, 1 / recipe.ticks_per_s));
            value := setval(recipe.counter, setval(recipe.mark, next));
        END IF;
    END IF;

    -- This frees the lock: see _idmint.lock_counter.
    RAISE SQLSTATE 'IDM01';
EXCEPTION WHEN SQLSTATE 'IDM01' THEN
    RETURN value;
END
$$;
