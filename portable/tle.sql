-- idmint @version@, the SQL-only edition, for pg_tle. This tells pg_tle of the version, and updates an install that is there.
DO $register$
DECLARE
    script constant text := $tle$
@script@
$tle$;
    known constant text[] := array(SELECT version FROM pgtle.available_extension_versions() WHERE name = 'idmint');
    newest constant text := (SELECT version FROM unnest(known) AS version ORDER BY string_to_array(version, '.')::integer[] DESC LIMIT 1);
    older text;
BEGIN
    IF newest IS NULL THEN
        PERFORM pgtle.install_extension('idmint', '@version@', 'time-ordered IDs, in SQL alone', script);
    ELSIF string_to_array(newest, '.')::integer[] > string_to_array('@version@', '.')::integer[] THEN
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
    IF (SELECT extversion FROM pg_catalog.pg_extension WHERE extname = 'idmint') <> '@version@' THEN
        ALTER EXTENSION idmint UPDATE TO '@version@';
    END IF;
END
$register$;
