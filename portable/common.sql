-- What all kinds of ID share.
--
-- The planner inlines a function that is one expression, unless it is STRICT and has a CASE in it. So most are not
-- STRICT, and let a NULL flow through. Such a body is bound when it is created, and needs no right on this schema.

-- Raises an error from within an expression. It takes the value, so that the planner cannot call it ahead of time.
CREATE FUNCTION _idmint_refuse(value anyelement, code text, template text, hint text) RETURNS anyelement
IMMUTABLE STRICT PARALLEL SAFE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RAISE USING ERRCODE = code, MESSAGE = format(template, left(value::text, 64)), HINT = hint;
END
$$;

CREATE FUNCTION _idmint_syntax(input text, form text, kind text, hint text) RETURNS text IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN octet_length(input) <= 1024 AND input COLLATE "C" ~ form THEN input
                ELSE _idmint_refuse(input, '22P02', 'invalid input syntax for ' || kind || ': "%s"', hint) END;

-- Adding to a timestamptz would not be IMMUTABLE, and one product would be rounded after the year 4000.
CREATE FUNCTION _idmint_time(millis bigint) RETURNS timestamptz IMMUTABLE PARALLEL SAFE
    RETURN timezone(interval '0', date '1970-01-01' + (millis / 86400000)::integer + (millis % 86400000)::float8 * interval '1 ms');

CREATE FUNCTION _idmint_micros(at timestamptz) RETURNS numeric IMMUTABLE PARALLEL SAFE
    RETURN extract(EPOCH FROM timezone(interval '0', at)) * 1000000::numeric;

CREATE FUNCTION _idmint_nearest_tick(at timestamptz, epoch_ms bigint, tick_ms integer, last bigint) RETURNS bigint
IMMUTABLE STRICT PARALLEL SAFE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN least(last, greatest(0, div(extract(epoch FROM at) * 1000 - epoch_ms, tick_ms)));
END
$$;

-- The first and the last of some ticks that start from since up to until. If there are none, the first is the higher.
CREATE FUNCTION _idmint_ticks_between(since timestamptz, until timestamptz, epoch_ms bigint, tick_ms integer, first bigint, last bigint)
RETURNS bigint[] IMMUTABLE STRICT PARALLEL SAFE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    low constant numeric := greatest(first, div(extract(epoch FROM since) * 1000 - epoch_ms + tick_ms - 0.001, tick_ms));
    high constant numeric := least(last, div(greatest(extract(epoch FROM until) * 1000 - epoch_ms, 0) + tick_ms - 0.001, tick_ms) - 1);
BEGIN
    RETURN CASE WHEN low <= high THEN ARRAY[low, high]::bigint[] ELSE ARRAY[first + 1, first] END;
END
$$;

CREATE FUNCTION _idmint_hex(number bigint, digits integer) RETURNS text IMMUTABLE PARALLEL SAFE
    RETURN lpad(to_hex(number), digits, '0'::text);

CREATE FUNCTION _idmint_unhex(digits text) RETURNS bigint IMMUTABLE PARALLEL SAFE
    RETURN ('x'::text || lpad(digits, 16, '0'::text))::bit(64)::bigint;
