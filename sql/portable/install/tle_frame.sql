-- idmint @version@, the SQL-only edition, for pg_tle. This tells pg_tle of the version, and updates
-- an install that is there.
DO $register$
DECLARE
    path constant pg_catalog.text := pg_catalog.current_setting('search_path');
    script constant pg_catalog.text := $tle$
@script@
$tle$;
    known pg_catalog.text[];
    newest pg_catalog.text;
    older pg_catalog.text;
BEGIN
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
    known := ARRAY(
        SELECT own.version
        FROM pgtle.available_extension_versions() AS own
        WHERE own.name = 'idmint'
        ORDER BY string_to_array(own.version, '.')::integer[] DESC
    );
    newest := known[1];

    IF newest IS NULL THEN
        PERFORM pgtle.install_extension(
            'idmint', '@version@', 'time-ordered IDs, in SQL alone', script
        );
    ELSIF string_to_array(newest, '.')::integer[] > string_to_array('@version@', '.')::integer[]
    THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('pg_tle has idmint %s, which is newer than this file', newest),
            HINT = format('This file is of @version@. Use one of %s or later.', newest);
    ELSIF newest <> '@version@' THEN
        PERFORM pgtle.install_extension_version_sql('idmint', '@version@', script);
        FOREACH older IN ARRAY known LOOP
            PERFORM pgtle.install_update_path('idmint', older, '@version@', script);
        END LOOP;
        PERFORM pgtle.set_default_version('idmint', '@version@');
    END IF;

    IF EXISTS (
        SELECT
        FROM pg_extension AS ext
        WHERE ext.extname = 'idmint'
            AND ext.extversion <> '@version@'
    ) THEN
        ALTER EXTENSION idmint UPDATE TO '@version@';
    END IF;
    PERFORM set_config('search_path', path, true);
END
$register$;
