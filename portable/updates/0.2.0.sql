-- What an update from 0.2.0 cannot do by replacing functions.

-- Internal functions now start with an underscore. Statements that are running have those of the generators and readers in
-- their plans, so they are renamed. The tools' own are dropped, to be created anew.
DO $$
DECLARE
    path constant pg_catalog.text := pg_catalog.current_setting('search_path');
    statement pg_catalog.text;
BEGIN
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
    FOREACH statement IN ARRAY array(
        SELECT CASE WHEN obj_description(oid, 'pg_proc') IS NULL
                     AND proname !~ '^idmint_(objects|as_owner|layout_in_plan|read_default|newest_id|leads)$'
                    THEN format('ALTER FUNCTION %s RENAME TO %I', oid::regprocedure, '_' || proname)
                    ELSE format('DROP FUNCTION %s', oid::regprocedure) END
          FROM pg_proc
         WHERE format('; %s %s ', tableoid, oid) IN (SELECT @extschema@.idmint_dump_filter()) AND proname ~ '^idmint_'
           AND coalesce(obj_description(oid, 'pg_proc') ~ '^internal', proname !~ '^idmint_(advance|set_node|dump_filter)$'))
    LOOP
        EXECUTE statement;
    END LOOP;
    PERFORM set_config('search_path', path, true);
END
$$;
