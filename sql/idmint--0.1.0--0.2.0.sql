\echo Use "ALTER EXTENSION idmint UPDATE" to load this file. \quit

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
