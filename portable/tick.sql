-- Opening a tick of a counter.

-- Takes a value that the caller may keep, of a new tick if need be.
CREATE FUNCTION _idmint_catch_up(recipe idmint_recipe) RETURNS bigint STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    now constant bigint := floor(date_part('epoch', clock_timestamp()) * recipe.ticks_per_s)::bigint + 1;
    value bigint;
    open bigint;
    next bigint;
BEGIN
    -- Mostly the clock has just moved on. That is one expression, so that PL/pgSQL sets it all up before the lock is taken.
    value := CASE
        WHEN pg_advisory_xact_lock('pg_class'::regclass::integer, recipe.counter::integer) IS NOT NULL
         AND nullif(nextval(recipe.counter) & 8796093022207, 0) < now AND now BETWEEN recipe.first_end AND (recipe.shape).last_end
        THEN setval(recipe.counter, setval(recipe.mark, now))
    END;
    IF value IS NULL THEN
        -- Another caller was first, or the tick is full, or the layout cannot hold it.
        value := currval(recipe.counter);
        open := value & 8796093022207;
        next := CASE WHEN open >= now AND value >> 43 <= (recipe.shape).last_sequence THEN open
                     ELSE greatest(now, greatest(open, pg_sequence_last_value(recipe.mark)) + 1) END;
        IF now < recipe.first_end OR next > (recipe.shape).last_end THEN
            RAISE datetime_field_overflow USING
                MESSAGE = format('the next ID would be outside the times of layout %s', (recipe.shape).name),
                HINT = 'Check the server''s clock and the layout''s epoch.';
        ELSIF next > open THEN
            -- A burst may lead the clock by a second. From there on, each tick is waited for.
            PERFORM pg_sleep(least(1 / recipe.ticks_per_s, (next - 1) / recipe.ticks_per_s - 1 - date_part('epoch', clock_timestamp())));
            value := setval(recipe.counter, setval(recipe.mark, next));
        END IF;
    END IF;
    -- Rolling this block back frees the lock now, instead of at the commit. It does not undo sequences.
    RAISE SQLSTATE 'IDM01';
EXCEPTION WHEN SQLSTATE 'IDM01' THEN
    RETURN value;
END
$$;
