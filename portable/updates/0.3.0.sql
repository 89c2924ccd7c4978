-- What an update from 0.3.0 cannot do by replacing functions.

DO $$
BEGIN
    IF pg_catalog.to_regtype('idmint_ticks'::text) IS NOT NULL THEN
        ALTER TYPE idmint_ticks ADD ATTRIBUTE secret bytea;
    END IF;
END
$$;
DROP FUNCTION IF EXISTS _idmint_ticks_of;
