-- What an update from 0.2.0 cannot do by replacing functions.

-- Internal functions now start with an underscore. Those that other objects are built on are renamed.
ALTER FUNCTION idmint_between_support(internal) RENAME TO _idmint_between_support;
ALTER FUNCTION idmint_last_before(timestamptz, id_layout) RENAME TO _idmint_last_before;
ALTER FUNCTION idmint_second_era_from(timestamptz, id_layout) RENAME TO _idmint_second_era_from;
ALTER FUNCTION idmint_has_era(id_layout) RENAME TO _idmint_has_era;
ALTER FUNCTION idmint_uuidv7_from(timestamptz) RENAME TO _idmint_uuidv7_from;
ALTER FUNCTION idmint_objectid_first(timestamptz, timestamptz) RENAME TO _idmint_objectid_first;
ALTER FUNCTION idmint_objectid_last(timestamptz, timestamptz) RENAME TO _idmint_objectid_last;
ALTER FUNCTION idmint_status_rows() RENAME TO _idmint_status_rows;
ALTER FUNCTION idmint_keep_schema_name() RENAME TO _idmint_keep_schema_name;
ALTER FUNCTION idmint_subscription_changed() RENAME TO _idmint_subscription_changed;

-- The rest are dropped, to be created anew. The library finds some by name, and they stay.
DO $$
DECLARE
    path constant pg_catalog.text := pg_catalog.current_setting('search_path');
BEGIN
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
    EXECUTE (
        SELECT 'DROP FUNCTION ' || string_agg(p.oid::regprocedure::text, ', ')
          FROM pg_proc p JOIN pg_depend ON (classid, objid, deptype) = (p.tableoid, p.oid, 'e') JOIN pg_extension e ON e.oid = refobjid
         WHERE extname = 'idmint' AND proname ~ '^idmint_(?!within$|instant$|[a-z0-9]+_bound$)'
           AND obj_description(p.oid, 'pg_proc') ~ '^internal');
    PERFORM set_config('search_path', path, true);
END
$$;

CREATE TYPE idmint_ticks AS (
    stamp text, root oid, col name, layout text, is_unique boolean, epoch timestamptz, tick_us bigint, tick_shift integer,
    first_id bigint, step bigint, span bigint, unsettled bigint
);
