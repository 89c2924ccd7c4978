-- The counters, one for each length of tick.
--
-- A value has 20 bits of sequence above 43 bits of time. The time is the end of the open tick, in
-- ticks since 1970. nextval raises only the sequence, so a tick has no values until setval opens
-- it. Ticks are opened under a lock, each later than the last. So no value comes twice, wherever a
-- caller stalls or is cancelled.
--
-- Zero is the end of no tick. A counter has that value when it has run over, or its tick has been
-- closed. Its mark remembers the latest tick.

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

-- How far a burst may lead the clock. From there on, each tick is waited for.
CREATE FUNCTION _idmint.burst_seconds() RETURNS double precision
IMMUTABLE
RETURN 1;

-- Takes the lock under which a counter's ticks are opened. It is one on a view, which only the
-- view's owner can take. Taking it also shows an open transaction a new node.
--
-- Its holder runs in a block that ends by raising IDM01, and catches that. Rolling the block back
-- frees the lock at once, instead of at the commit. It does not undo sequences.
CREATE FUNCTION _idmint.lock_counter(tick_ms integer) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF tick_ms OPERATOR(pg_catalog.=) 1 THEN
        LOCK TABLE _idmint.lock_1 IN SHARE UPDATE EXCLUSIVE MODE;
    ELSIF tick_ms OPERATOR(pg_catalog.=) 10 THEN
        LOCK TABLE _idmint.lock_10 IN SHARE UPDATE EXCLUSIVE MODE;
    ELSIF tick_ms OPERATOR(pg_catalog.=) 100 THEN
        LOCK TABLE _idmint.lock_100 IN SHARE UPDATE EXCLUSIVE MODE;
    ELSE
        LOCK TABLE _idmint.lock_1000 IN SHARE UPDATE EXCLUSIVE MODE;
    END IF;
END
$$;

-- @since 0.4.0

DO $$
DECLARE
    tick_ms integer;
BEGIN
    FOR tick_ms IN SELECT own.tick_ms FROM _idmint.counters() AS own LOOP
        EXECUTE format('CREATE VIEW _idmint.lock_%s AS SELECT', tick_ms);
    END LOOP;
END
$$;
