-- What the extension demands of its surroundings.

-- Older minor releases drop a setting when a library is first loaded in a parallel query, and a
-- lost idmint.node_id could repeat IDs.
DO $$
BEGIN
    IF pg_catalog.current_setting('server_version_num')::pg_catalog.int4
       OPERATOR(pg_catalog.<@) '{[140000,140014), [150000,150009), [160000,160005), [170000,170001)}'::pg_catalog.int4multirange
    THEN
        RAISE feature_not_supported USING
            MESSAGE = 'this minor release of PostgreSQL is too old for idmint',
            HINT = 'Update to 14.14, 15.9, 16.5, 17.1 or a later one.';
    END IF;
END
$$;

-- The procedures name their schema, and some run with a superuser's rights. If it were renamed they
-- would fail, or call whatever its owner put in a new schema of the old name.
CREATE FUNCTION _idmint_keep_schema_name() RETURNS event_trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_extension JOIN pg_namespace n ON n.oid = extnamespace
                    WHERE extname = 'idmint' AND nspname = (parse_ident('@extschema@'))[1]) THEN
        RAISE feature_not_supported USING
            MESSAGE = 'cannot rename schema @extschema@, which holds the extension idmint',
            HINT = 'Move your own objects to another schema instead.';
    END IF;
END
$$;
COMMENT ON FUNCTION _idmint_keep_schema_name() IS 'internal: refuses to rename the extension''s schema';

CREATE EVENT TRIGGER idmint_keep_schema_name ON ddl_command_end
    WHEN TAG IN ('ALTER SCHEMA') EXECUTE FUNCTION _idmint_keep_schema_name();
ALTER EVENT TRIGGER idmint_keep_schema_name ENABLE ALWAYS;
COMMENT ON EVENT TRIGGER idmint_keep_schema_name IS 'refuses to rename the extension''s schema';
