-- What all kinds of ID share.
--
-- The planner inlines a function that is one expression, unless it is STRICT and has a CASE in it.
-- So most are not STRICT, and let a NULL flow through. Such a body is bound when it is created, and
-- its caller needs no right on any schema.

-- Raises an error from within an expression. It takes the value, so that the planner cannot call it
-- ahead of time.
CREATE FUNCTION _idmint.refuse(value anyelement, code text, template text, hint text)
RETURNS anyelement
IMMUTABLE STRICT PARALLEL SAFE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RAISE USING ERRCODE = code, MESSAGE = format(template, left(value::text, 64)), HINT = hint;
END
$$;

-- The most bytes that any parser takes.
CREATE FUNCTION _idmint.longest_text() RETURNS integer
IMMUTABLE PARALLEL SAFE
RETURN 1024;

-- The input, if it matches the regular expression form.
CREATE FUNCTION _idmint.syntax(input text, form text, kind text, hint text) RETURNS text
IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN octet_length(input) <= _idmint.longest_text() AND input COLLATE "C" ~ form THEN input
    ELSE _idmint.refuse(input, '22P02', 'invalid input syntax for ' || kind || ': "%s"', hint)
END;

-- The time of some milliseconds since 1970, as whole days and the rest. Adding to a timestamptz
-- would not be IMMUTABLE, and one product would be rounded after the year 4000.
CREATE FUNCTION _idmint.time_at(millis bigint) RETURNS timestamptz
IMMUTABLE PARALLEL SAFE
RETURN timezone(
    interval '0',
    date '1970-01-01'
    + (millis / (24 * 3600 * 1000))::integer
    + (millis % (24 * 3600 * 1000))::float8 * interval '1 ms'
);

-- The microseconds since 1970.
CREATE FUNCTION _idmint.micros(at timestamptz) RETURNS numeric
IMMUTABLE PARALLEL SAFE
RETURN extract(EPOCH FROM timezone(interval '0', at)) * 1000000::numeric;

-- The tick that holds a time, or else the first or the last one.
CREATE FUNCTION _idmint.nearest_tick(at timestamptz, epoch_ms bigint, tick_ms integer, last bigint)
RETURNS bigint
IMMUTABLE STRICT PARALLEL SAFE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN least(last, greatest(0, div(extract(epoch FROM at) * 1000 - epoch_ms, tick_ms)));
END
$$;

-- The first and the last of some ticks that start from since up to until. If there are none, the
-- first is the higher.
CREATE FUNCTION _idmint.ticks_between(
    since timestamptz, until timestamptz, epoch_ms bigint, tick_ms integer,
    first bigint, last bigint
) RETURNS bigint[]
IMMUTABLE STRICT PARALLEL SAFE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    -- Adding this before a division rounds up. A time has no less than a microsecond.
    almost_a_tick constant numeric := tick_ms - 0.001;
    since_ms constant numeric := extract(epoch FROM since) * 1000 - epoch_ms;
    until_ms constant numeric := greatest(extract(epoch FROM until) * 1000 - epoch_ms, 0);
    low constant numeric := greatest(first, div(since_ms + almost_a_tick, tick_ms));
    high constant numeric := least(last, div(until_ms + almost_a_tick, tick_ms) - 1);
BEGIN
    IF low <= high THEN
        RETURN ARRAY[low, high]::bigint[];
    END IF;
    RETURN ARRAY[first + 1, first];
END
$$;

CREATE FUNCTION _idmint.hex(number bigint, digits integer) RETURNS text
IMMUTABLE PARALLEL SAFE
RETURN lpad(to_hex(number), digits, '0');

CREATE FUNCTION _idmint.unhex(digits text) RETURNS bigint
IMMUTABLE PARALLEL SAFE
RETURN ('x' || lpad(digits, 16, '0'))::bit(64)::bigint;

-- The number whose lowest bits are set, as many as given.
CREATE FUNCTION _idmint.mask(bits integer) RETURNS bigint
IMMUTABLE PARALLEL SAFE
RETURN ~(-1::bigint << bits);
