-- Moving every counter to a time.

CREATE FUNCTION idmint_advance(at timestamptz) RETURNS void
STRICT SECURITY DEFINER LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    counter regclass;
    mark regclass;
    earliest bigint;
BEGIN
    IF at NOT BETWEEN 'epoch' AND '2248-01-01Z' THEN
        RAISE datetime_field_overflow USING
            MESSAGE = format('time %s is out of range for a generator', at), DETAIL = 'It holds times from 1970 until 2248.';
    END IF;
    FOR counter, mark, earliest IN
        SELECT '@extschema@.idmint_counter_' || tick_ms, '@extschema@.idmint_mark_' || tick_ms,
               ceil(extract(epoch FROM at) * 1000 / tick_ms) + 1
          FROM unnest('{1, 10, 100, 1000}'::integer[]) AS tick_ms
    LOOP
        -- The same lock as in counter.sql, freed in the same way.
        BEGIN
            PERFORM pg_advisory_xact_lock('pg_class'::regclass::integer, counter::integer);
            IF nextval(counter) & 8796093022207 < earliest THEN
                PERFORM setval(counter, setval(mark, greatest(earliest, pg_sequence_last_value(mark) + 1)));
            END IF;
            RAISE SQLSTATE 'IDM01';
        EXCEPTION WHEN SQLSTATE 'IDM01' THEN
            NULL;
        END;
    END LOOP;
END
$$;
