-- The 64-bit generator.
--
-- A counter holds ticks since 1970 above 20 bits of sequence, and there is one for each length of tick. A caller takes
-- nextval, and keeps it if it is of the clock's tick or later and its sequence fits. Otherwise the counter must be
-- set, which could undo what others take meanwhile. So the gate is odd while anyone may set it, and changes each
-- time: a caller keeps its value only if the gate was even before and is the same after.

CREATE SEQUENCE idmint_counter_1;
CREATE SEQUENCE idmint_counter_10;
CREATE SEQUENCE idmint_counter_100;
CREATE SEQUENCE idmint_counter_1000;
CREATE SEQUENCE idmint_gate;

CREATE FUNCTION idmint_counter(tick_ms integer) RETURNS regclass IMMUTABLE PARALLEL SAFE
    RETURN CASE tick_ms WHEN 1 THEN 'idmint_counter_1'::regclass WHEN 10 THEN 'idmint_counter_10'::regclass
                        WHEN 100 THEN 'idmint_counter_100'::regclass WHEN 1000 THEN 'idmint_counter_1000'::regclass END;

-- Everyone may take a value and read the gate. Whatever more default privileges gave is taken back.
DO $$
DECLARE
    sequences constant text := 'idmint_counter_1, idmint_counter_10, idmint_counter_100, idmint_counter_1000, idmint_gate';
    role text;
BEGIN
    FOR role IN
        SELECT DISTINCT grantee::regrole FROM pg_catalog.pg_class, pg_catalog.aclexplode(relacl)
         WHERE oid = 'idmint_gate'::regclass::oid AND grantee NOT IN (0::oid, relowner)
    LOOP
        EXECUTE pg_catalog.concat('REVOKE ALL ON SEQUENCE ', sequences, ' FROM ', role);
    END LOOP;
    EXECUTE pg_catalog.concat('REVOKE ALL ON SEQUENCE ', sequences, ' FROM PUBLIC; GRANT SELECT ON SEQUENCE ', sequences, ' TO PUBLIC');
END
$$;
GRANT USAGE ON SEQUENCE idmint_counter_1, idmint_counter_10, idmint_counter_100, idmint_counter_1000 TO PUBLIC;

-- Any role can set a custom setting, so the node is a function that its owner replaces. Plans take it as a constant.
CREATE FUNCTION idmint_node() RETURNS integer STABLE PARALLEL SAFE RETURN 0;

CREATE FUNCTION idmint_set_node(node integer) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF (node >= 0) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = 'node must be a whole number from 0 up';
    END IF;
    EXECUTE format('CREATE OR REPLACE FUNCTION %s() RETURNS integer STABLE PARALLEL SAFE RETURN %s', '@extschema@.idmint_node', node);
END
$$;

-- A value of the tick earliest or a later one. If that would be past latest, it is NULL and the counter is not set.
-- Only the owner's rights get it anywhere, and the two functions that lend those have set the search path.
CREATE FUNCTION idmint_next_value(tick_ms integer, earliest bigint, latest bigint, last_sequence integer) RETURNS bigint
STRICT LANGUAGE plpgsql AS $$
DECLARE
    counter constant regclass := @extschema@.idmint_counter(tick_ms);
    gate constant regclass := '@extschema@.idmint_gate';
    value bigint;
    tick bigint;
    ignored text;
BEGIN
    BEGIN
        ignored := pg_advisory_xact_lock('pg_class'::regclass::integer, gate::integer);
        value := nextval(counter);
        IF value >> 20 < earliest OR value & 1048575 > last_sequence THEN
            -- A caller who was cancelled may have left it odd.
            WHILE nextval(gate) % 2 = 0 LOOP END LOOP;
            value := nextval(counter);
            tick := greatest(earliest, (value >> 20) + (value & 1048575 > last_sequence)::integer);
            IF tick > earliest THEN
                -- A burst may lead the clock by a second. From there on, each tick is waited for.
                ignored := pg_sleep(least(tick_ms, tick * tick_ms - 1000 - date_part('epoch', clock_timestamp()) * 1000) / 1000);
            END IF;
            IF tick > value >> 20 THEN
                value := CASE WHEN tick <= least(latest, 8796093022207) THEN setval(counter, tick << 20) END;
            END IF;
        END IF;
        WHILE (pg_sequence_last_value(gate) % 2 = 0) IS NOT TRUE LOOP
            ignored := nextval(gate);
        END LOOP;
        -- Rolling this block back frees the lock now, instead of at the commit. It does not undo sequences.
        RAISE SQLSTATE 'IDM01';
    EXCEPTION WHEN SQLSTATE 'IDM01' THEN
        RETURN CASE WHEN value >> 20 <= latest THEN value END;
    END;
END
$$;

-- A caller can pass any numbers, but none moves a counter further than some layout would.
CREATE FUNCTION idmint_catch_up(
    layout text, tick_ms integer, first_tick bigint, last_tick bigint, last_sequence integer, time_shift integer, sequence_shift integer
) RETURNS bigint STRICT SECURITY DEFINER LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    now constant bigint := floor(date_part('epoch', clock_timestamp()) * 1000 / tick_ms);
    value bigint;
BEGIN
    IF now >= first_tick THEN
        value := @extschema@.idmint_next_value(tick_ms, now, first_tick + least(last_tick, 8796093022207), last_sequence);
    END IF;
    IF value IS NULL THEN
        RAISE datetime_field_overflow USING
            MESSAGE = format('the next ID would be outside the times of layout %s', layout),
            HINT = 'Check the server''s clock and the layout''s epoch.';
    END IF;
    RETURN (value >> 20) - first_tick << time_shift | ((value & 1048575) << sequence_shift);
END
$$;

-- The usual way to an ID is one expression, because a call of PL/pgSQL would double its cost. It has no variable, so
-- currval reads the value again. The gate only rises: the sum is 1 just if it was even, has not changed, and the value
-- has no bit outside the layout's time and sequence.
CREATE FUNCTION idmint_generate(shape idmint_shape, node integer) RETURNS bigint VOLATILE
    RETURN coalesce(
        CASE WHEN (pg_sequence_last_value('idmint_gate'::regclass) | 1)
                  - (nextval(idmint_counter(shape.tick_ms)) - (least(shape.epoch_ms / shape.tick_ms, 8796093022207) << 20)
                     & ~(least(shape.last_tick, 8796093022207) << 20 | shape.last_sequence) <> 0)::integer
                  - pg_sequence_last_value('idmint_gate'::regclass) = 1
              AND ((currval(idmint_counter(shape.tick_ms)) >> 20) + 1)::float8
                  > date_part('epoch'::text, clock_timestamp()) * (1000 / shape.tick_ms)::float8
             THEN (currval(idmint_counter(shape.tick_ms)) >> 20) - shape.epoch_ms / shape.tick_ms << shape.time_shift
                  | ((currval(idmint_counter(shape.tick_ms)) & 1048575) << shape.sequence_shift) END,
        idmint_catch_up(shape.name, shape.tick_ms, shape.epoch_ms / shape.tick_ms,
                        shape.last_tick, shape.last_sequence, shape.time_shift, shape.sequence_shift)
    ) | idmint_placed_node(coalesce(node, idmint_node()), shape);

CREATE FUNCTION idmint_advance(at timestamptz) RETURNS void
STRICT SECURITY DEFINER LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF at NOT BETWEEN 'epoch' AND '2248-01-01Z' THEN
        RAISE datetime_field_overflow USING
            MESSAGE = format('time %s is out of range for a generator', at), DETAIL = 'It holds times from 1970 until 2248.';
    END IF;
    PERFORM @extschema@.idmint_next_value(tick_ms, ceil(extract(epoch FROM at) * 1000 / tick_ms)::bigint, 8796093022207, 1048575)
       FROM unnest('{1, 10, 100, 1000}'::integer[]) AS tick_ms;
END
$$;
