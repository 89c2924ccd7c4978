-- The counters, one for each length of tick.
--
-- A value has 20 bits of sequence above 43 bits of time, whose mask is 8796093022207. The time is the end of the open tick, in
-- ticks since 1970. nextval raises only the sequence, so a tick has no values until setval opens it. Ticks are opened under a
-- lock, each later than the last. So no value comes twice, wherever a caller stalls or is cancelled.
--
-- A counter that runs over starts again at zero, which is the end of no tick. Its mark remembers the time for that case.

CREATE SEQUENCE idmint_counter_1 INCREMENT 8796093022208 MINVALUE 0 CYCLE;
CREATE SEQUENCE idmint_counter_10 INCREMENT 8796093022208 MINVALUE 0 CYCLE;
CREATE SEQUENCE idmint_counter_100 INCREMENT 8796093022208 MINVALUE 0 CYCLE;
CREATE SEQUENCE idmint_counter_1000 INCREMENT 8796093022208 MINVALUE 0 CYCLE;
CREATE SEQUENCE idmint_mark_1;
CREATE SEQUENCE idmint_mark_10;
CREATE SEQUENCE idmint_mark_100;
CREATE SEQUENCE idmint_mark_1000;

CREATE FUNCTION _idmint_counters() RETURNS TABLE (tick_ms integer, counter regclass, mark regclass) STABLE
BEGIN ATOMIC
    VALUES (1, 'idmint_counter_1'::regclass, 'idmint_mark_1'::regclass), (10, 'idmint_counter_10', 'idmint_mark_10'),
           (100, 'idmint_counter_100', 'idmint_mark_100'), (1000, 'idmint_counter_1000', 'idmint_mark_1000');
END;
