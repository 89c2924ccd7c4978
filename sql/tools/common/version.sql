-- The version of the installed SQL.

CREATE FUNCTION @extschema@.idmint_version() RETURNS text
STABLE PARALLEL SAFE
RETURN '@version@'::text;
COMMENT ON FUNCTION @extschema@.idmint_version() IS 'the version of the installed SQL';
