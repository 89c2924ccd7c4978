-- The last steps of each run of the file.

CREATE FUNCTION _idmint.mend_counters() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    sequence regclass;
BEGIN
    FOR sequence IN SELECT _idmint.altered_counters() LOOP
        EXECUTE format('ALTER SEQUENCE %s CACHE 1', sequence);
        IF sequence IN (SELECT own.counter FROM _idmint.counters() AS own) THEN
            EXECUTE format('ALTER SEQUENCE %s %s', sequence, _idmint.counter_options());
        END IF;
        IF (SELECT rel.relpersistence <> 'p' FROM pg_class AS rel WHERE rel.oid = sequence) THEN
            EXECUTE format('ALTER SEQUENCE %s SET LOGGED', sequence);
        END IF;
    END LOOP;

    IF EXISTS (SELECT _idmint.altered_counters()) THEN
        RAISE feature_not_supported USING
            MESSAGE = 'this server caches the values of sequences, so IDs would repeat',
            DETAIL = 'idmint needs sequences with CACHE 1. '
                'YugabyteDB raises that to its ysql_sequence_cache_minval.';
    END IF;
END
$$;

-- @since 0.4.0

-- An install has had no crash yet. Counters that an update finds in use are trusted as they were.
DO $$
BEGIN
    PERFORM _idmint.trust_counters();
    IF _idmint.counters_reached() IS NULL THEN
        PERFORM setval('_idmint.carried_mark', _idmint.never_settled(), false);
    END IF;
END
$$;

-- @always

DO $$
DECLARE
    earlier constant text[] := _idmint.recorded_objects();
BEGIN
    PERFORM _idmint.record_objects();
    PERFORM _idmint.keep_in_dumps();
    PERFORM _idmint.mend_rights(earlier);
    PERFORM _idmint.mend_counters();
END
$$;
