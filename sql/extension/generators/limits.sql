-- What turns a limit on a day, a local time or a shifted time into a limit on the time itself.

-- A cast would fail on a value that is out of range, where the comparison as written does not.
CREATE FUNCTION _idmint.instant(local date) RETURNS timestamptz
    STABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE c AS 'MODULE_PATHNAME', 'date_instant_wrapper';
COMMENT ON FUNCTION _idmint.instant(date) IS 'internal: the start of a date, or an infinity';

CREATE FUNCTION _idmint.instant(local timestamp) RETURNS timestamptz
    STABLE STRICT PARALLEL SAFE LEAKPROOF
    LANGUAGE c AS 'MODULE_PATHNAME', 'timestamp_instant_wrapper';
COMMENT ON FUNCTION _idmint.instant(timestamp) IS 'internal: a local time, or an infinity';

CREATE FUNCTION _idmint.midnight(local date) RETURNS timestamp
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF
    LANGUAGE c AS 'MODULE_PATHNAME', 'date_midnight_wrapper';
COMMENT ON FUNCTION _idmint.midnight(date) IS 'internal: the local start of a date, or an infinity';

-- Each of these gives the earliest or latest input whose result can pass a comparison with the
-- first argument.
CREATE FUNCTION _idmint.before_local(local timestamp, comparison text, zone text)
    RETURNS timestamptz
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'before_local_wrapper';
COMMENT ON FUNCTION _idmint.before_local(timestamp, text, text)
    IS 'internal: a limit before AT TIME ZONE';

CREATE FUNCTION _idmint.before_instant(at timestamptz, comparison text, zone text) RETURNS timestamp
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'before_instant_wrapper';
COMMENT ON FUNCTION _idmint.before_instant(timestamptz, text, text)
    IS 'internal: a local limit before AT TIME ZONE';

CREATE FUNCTION _idmint.before_trunc(local timestamp, comparison text, unit text) RETURNS timestamp
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'before_trunc_wrapper';
COMMENT ON FUNCTION _idmint.before_trunc(timestamp, text, text)
    IS 'internal: a local limit before date_trunc';

CREATE FUNCTION _idmint.before_shift(at timestamptz, comparison text, amount interval, zone text)
    RETURNS timestamptz
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'before_shift_wrapper';
COMMENT ON FUNCTION _idmint.before_shift(timestamptz, text, interval, text)
    IS 'internal: a limit before an interval is added';

CREATE FUNCTION _idmint.before_shift(local timestamp, comparison text, amount interval)
    RETURNS timestamp
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'before_local_shift_wrapper';
COMMENT ON FUNCTION _idmint.before_shift(timestamp, text, interval)
    IS 'internal: a local limit before an interval is added';
