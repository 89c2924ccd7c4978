-- The watermark, and the means to watch and move the generators.

-- It is left out of dumps, so that an ordinary owner can restore one.
CREATE SEQUENCE idmint_watermark MINVALUE 0;
COMMENT ON SEQUENCE idmint_watermark
    IS 'internal: the time that no 64-bit ID of this database has reached; never change it';

CREATE FUNCTION idmint_advance(at timestamptz) RETURNS void
    VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'advance_wrapper';
COMMENT ON FUNCTION idmint_advance(timestamptz)
    IS 'makes sure that no later 64-bit ID is older than at';

CREATE FUNCTION idmint_reset_clock() RETURNS void
    VOLATILE PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'reset_clock_wrapper';
COMMENT ON FUNCTION idmint_reset_clock()
    IS 'returns the generators to the clock after it was wrongly ahead; run it in each database';

CREATE FUNCTION _idmint.leads() RETURNS TABLE (of text, reached timestamptz, explained timestamptz)
    VOLATILE ROWS 3 LANGUAGE c AS 'MODULE_PATHNAME', 'leads_wrapper';
COMMENT ON FUNCTION _idmint.leads()
    IS 'internal: how far the counters and watermarks have come, and how far bursts and restarts '
    'could take them';

CREATE FUNCTION _idmint.status_rows() RETURNS TABLE (
    layout text, node integer, node_source text, lead_seconds float8, ids_per_second bigint,
    ends_at timestamptz, waits bigint, clock_regressions bigint
) VOLATILE PARALLEL RESTRICTED ROWS 8 LANGUAGE c AS 'MODULE_PATHNAME', 'idmint_status_rows_wrapper';
COMMENT ON FUNCTION _idmint.status_rows() IS 'internal: the rows of idmint_status';

-- @since 0.4.0

-- The proof that the library wrote the watermark.
CREATE SEQUENCE _idmint.watermark_seal MINVALUE 0;

-- A copy of the watermark that is in dumps. Anyone may restore one, so anyone may set it. That
-- moves nothing: it only has the generators look at the tables.
CREATE SEQUENCE _idmint.carried_mark MINVALUE 0;
DO $$
BEGIN
    PERFORM pg_catalog.pg_extension_config_dump('_idmint.carried_mark', '');
END
$$;

CREATE FUNCTION idmint_remember(id bigint) RETURNS bigint
    VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'remember_wrapper';
COMMENT ON FUNCTION idmint_remember(bigint) IS 'returns id, and makes lastval() give it';
