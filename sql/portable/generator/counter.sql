-- The counters, one for each length of tick.
--
-- A value has 20 bits of sequence above 43 bits of time. The time is the end of the open tick, in
-- ticks since 1970. nextval raises only the sequence, so a tick has no values until setval opens
-- it. Ticks are opened under a lock, each later than the last. So no value comes twice, wherever a
-- caller stalls or is cancelled.
--
-- A counter that runs over starts again at zero, which is the end of no tick. Its mark remembers
-- the time for that case.

CREATE FUNCTION _idmint.counter_time_bits() RETURNS integer
IMMUTABLE PARALLEL SAFE
RETURN 43;

-- The end of the tick that a counter's value belongs to.
CREATE FUNCTION _idmint.tick_in(value bigint) RETURNS bigint
IMMUTABLE PARALLEL SAFE
RETURN value & _idmint.mask(_idmint.counter_time_bits());

CREATE FUNCTION _idmint.sequence_in(value bigint) RETURNS bigint
IMMUTABLE PARALLEL SAFE
RETURN value >> _idmint.counter_time_bits();

-- What nextval adds to a counter.
CREATE FUNCTION _idmint.counter_step() RETURNS bigint
IMMUTABLE PARALLEL SAFE
RETURN 1::bigint << _idmint.counter_time_bits();

CREATE FUNCTION _idmint.counter_options() RETURNS text
STABLE
RETURN format('INCREMENT %s MINVALUE 0 CYCLE', _idmint.counter_step());

DO $$
DECLARE
    tick_ms integer;
BEGIN
    FOREACH tick_ms IN ARRAY ARRAY[1, 10, 100, 1000] LOOP
        EXECUTE format('CREATE SEQUENCE _idmint.counter_%s %s', tick_ms, _idmint.counter_options());
        EXECUTE format('CREATE SEQUENCE _idmint.mark_%s', tick_ms);
    END LOOP;
END
$$;

CREATE FUNCTION _idmint.counters() RETURNS TABLE (tick_ms integer, counter regclass, mark regclass)
STABLE
BEGIN ATOMIC
    VALUES
    (1, '_idmint.counter_1'::regclass, '_idmint.mark_1'::regclass),
    (10, '_idmint.counter_10'::regclass, '_idmint.mark_10'::regclass),
    (100, '_idmint.counter_100'::regclass, '_idmint.mark_100'::regclass),
    (1000, '_idmint.counter_1000'::regclass, '_idmint.mark_1000'::regclass);
END;

-- The counters and their marks in one list.
CREATE FUNCTION _idmint.state_sequences() RETURNS SETOF regclass
STABLE
BEGIN ATOMIC
    SELECT unnest(ARRAY[own.counter, own.mark])
    FROM _idmint.counters() AS own;
END;

-- Takes the lock under which a counter's ticks are opened.
--
-- Its holder runs in a block that ends by raising IDM01, and catches that. Rolling the block back
-- frees the lock at once, instead of at the commit. It does not undo sequences.
CREATE FUNCTION _idmint.lock_counter(counter regclass) RETURNS boolean
VOLATILE
RETURN pg_advisory_xact_lock('pg_class'::regclass::integer, counter::integer) IS NOT NULL;
