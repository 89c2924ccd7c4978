-- The counter for layouts whose tick is @tick@ ms. The build repeats this file for each length of tick.
--
-- A value has 20 bits of sequence above 43 bits of time, whose mask is 8796093022207. The time is the end of the open tick, in
-- ticks since 1970. nextval raises only the sequence, so a tick has no values until setval opens it. Ticks are opened under a
-- lock, each later than the last. So no value comes twice, wherever a caller stalls or is cancelled.
--
-- A counter that runs over starts again at zero, which is the end of no tick. The mark remembers the time for that case.

CREATE SEQUENCE idmint_counter_@tick@ INCREMENT 8796093022208 MINVALUE 0 CYCLE;
CREATE SEQUENCE idmint_mark_@tick@;

-- Takes a value that the caller may keep, of a new tick if need be. A caller can pass any numbers, but none moves the counter
-- further than some layout would.
CREATE FUNCTION _idmint_catch_up_@tick@(layout text, first_end bigint, last_end bigint, last_sequence integer) RETURNS bigint
STRICT SECURITY DEFINER LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    now constant bigint := floor(date_part('epoch', clock_timestamp()) * (1000 / @tick@)) + 1;
    value bigint;
    open bigint;
    next bigint;
BEGIN
    -- Mostly the clock has just moved on. That is one expression, so that PL/pgSQL sets it all up before the lock is taken.
    value := CASE
        WHEN pg_advisory_xact_lock('pg_class'::regclass::integer, '@extschema@.idmint_counter_@tick@'::regclass::integer) IS NOT NULL
         AND nullif(nextval('@extschema@.idmint_counter_@tick@') & 8796093022207, 0) < now AND now BETWEEN first_end AND last_end
        THEN setval('@extschema@.idmint_counter_@tick@', setval('@extschema@.idmint_mark_@tick@', now))
    END;
    IF value IS NULL THEN
        -- Another caller was first, or the tick is full, or the layout cannot hold it.
        value := currval('@extschema@.idmint_counter_@tick@');
        open := value & 8796093022207;
        next := CASE WHEN open >= now AND value >> 43 <= last_sequence THEN open
                     ELSE greatest(now, greatest(open, pg_sequence_last_value('@extschema@.idmint_mark_@tick@')) + 1) END;
        IF now < first_end OR next > least(last_end, 8796093022207) THEN
            RAISE datetime_field_overflow USING
                MESSAGE = format('the next ID would be outside the times of layout %s', layout),
                HINT = 'Check the server''s clock and the layout''s epoch.';
        ELSIF next > open THEN
            -- A burst may lead the clock by a second. From there on, each tick is waited for.
            PERFORM pg_sleep(least(@tick@, (next - 1) * @tick@ - 1000 - date_part('epoch', clock_timestamp()) * 1000) / 1000);
            value := setval('@extschema@.idmint_counter_@tick@', setval('@extschema@.idmint_mark_@tick@', next));
        END IF;
    END IF;
    -- Rolling this block back frees the lock now, instead of at the commit. It does not undo sequences.
    RAISE SQLSTATE 'IDM01';
EXCEPTION WHEN SQLSTATE 'IDM01' THEN
    RETURN value;
END
$$;
