-- Keeping the names of the extension's two schemas. Bodies in quotes name _idmint, and some of them
-- run with a superuser's rights. Dumps, and the scripts that the tools return, name both.

CREATE FUNCTION _idmint.home_at_install() RETURNS name
IMMUTABLE
RETURN (parse_ident('@extschema@'))[1];

CREATE FUNCTION _idmint.keep_schema_name() RETURNS event_trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    renamed name;
BEGIN
    IF to_regnamespace('_idmint') IS NULL THEN
        renamed := '_idmint';
    ELSIF to_regnamespace(quote_ident(_idmint.home_at_install())) IS DISTINCT FROM _idmint.home()
    THEN
        renamed := _idmint.home_at_install();
    ELSE
        RETURN;
    END IF;
    RAISE feature_not_supported USING
        MESSAGE = format('cannot rename schema %I, which holds the extension idmint', renamed),
        HINT = 'Move your own objects to another schema instead.';
END
$$;

-- @since 0.2.0

CREATE EVENT TRIGGER idmint_keep_schema_name ON ddl_command_end
WHEN TAG IN ('ALTER SCHEMA')
EXECUTE FUNCTION _idmint.keep_schema_name();
ALTER EVENT TRIGGER idmint_keep_schema_name ENABLE ALWAYS;
COMMENT ON EVENT TRIGGER idmint_keep_schema_name IS 'refuses to rename the extension''s schema';
