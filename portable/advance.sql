-- Moving every counter to a time.

-- Forwards, or else backwards. The time is rounded up to a whole tick.
CREATE FUNCTION _idmint_move_counters(at timestamptz, forwards boolean) RETURNS void
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    counter regclass;
    mark regclass;
    wanted bigint;
BEGIN
    IF at NOT BETWEEN 'epoch' AND '2248-01-01Z' THEN
        RAISE datetime_field_overflow USING
            MESSAGE = format('time %s is out of range for a generator', at), DETAIL = 'It holds times from 1970 until 2248.';
    END IF;
    FOR counter, mark, wanted IN
        SELECT found.counter, found.mark, ceil(extract(epoch FROM at) * 1000 / tick_ms) + 1 FROM @extschema@._idmint_counters() AS found
    LOOP
        -- The same lock as in counter.sql, freed in the same way.
        BEGIN
            PERFORM pg_advisory_xact_lock('pg_class'::regclass::integer, counter::integer);
            IF forwards AND nextval(counter) & 8796093022207 < wanted THEN
                PERFORM setval(counter, setval(mark, greatest(wanted, pg_sequence_last_value(mark) + 1)));
            ELSIF NOT forwards AND pg_sequence_last_value(mark) > wanted THEN
                PERFORM setval(counter, setval(mark, wanted));
            ELSE
                -- An earlier call may have been rolled back. This writes WAL, so that the commit waits for a standby.
                PERFORM setval(mark, pg_sequence_last_value(mark));
            END IF;
            RAISE SQLSTATE 'IDM01';
        EXCEPTION WHEN SQLSTATE 'IDM01' THEN
            NULL;
        END;
    END LOOP;
END
$$;

CREATE FUNCTION _idmint_advance_to(at timestamptz) RETURNS void RETURN _idmint_move_counters(at, true);

CREATE FUNCTION idmint_advance(at timestamptz) RETURNS void STRICT SECURITY DEFINER LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT @extschema@._idmint_demand_right('@extschema@.idmint_advance(timestamptz)'::regprocedure);
    SELECT @extschema@._idmint_advance_to(at)
$$;

-- A burst leads the clock by a second and a tick at most. The counters stay beyond that, so a needless reset repeats nothing.
CREATE FUNCTION idmint_reset_clock() RETURNS void SECURITY DEFINER LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT @extschema@._idmint_demand_right('@extschema@.idmint_reset_clock()'::regprocedure);
    SELECT @extschema@._idmint_move_counters(clock_timestamp() + interval '2 s', false)
$$;

CREATE FUNCTION _idmint_leads(OUT of text, OUT reached timestamptz) VOLATILE
BEGIN ATOMIC
    SELECT 'counters'::text, _idmint_time(max((pg_sequence_last_value(mark) - 1) * tick_ms)) FROM _idmint_counters();
END;
