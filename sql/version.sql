-- The version of the installed SQL, in both editions.

CREATE FUNCTION idmint_version() RETURNS text STABLE PARALLEL SAFE RETURN '@version@'::text;
COMMENT ON FUNCTION idmint_version() IS 'the version of the installed SQL';
