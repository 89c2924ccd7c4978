-- A free 64-bit ID of a past time, for imports, fixtures and late rows.

-- The settings hold for the queries that the library runs.
CREATE FUNCTION @extschema@.idmint_id_at(tbl regclass, col name, at timestamptz) RETURNS bigint
STRICT LANGUAGE c
SET search_path = pg_catalog, pg_temp
SET row_security = off
SET enable_sort = off
SET jit = off
AS 'MODULE_PATHNAME', 'idmint_id_at_wrapper';
COMMENT ON FUNCTION @extschema@.idmint_id_at(regclass, name, timestamptz)
IS 'an ID of a past time that neither the column nor this transaction has had yet';
