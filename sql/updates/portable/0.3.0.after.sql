-- The node goes over to its new function. 0.3.0 tells a node 0 that was chosen by a comment.
DO $$
DECLARE
    old_node constant regprocedure := coalesce(
        to_regprocedure('@extschema@._idmint_node()'), to_regprocedure('@extschema@.idmint_node()')
    );
    node constant integer := substring(pg_get_function_sqlbody(old_node), '^RETURN ([0-9]+)$');
BEGIN
    IF node IS NULL OR (SELECT pro.proowner FROM pg_proc AS pro WHERE pro.oid = old_node)
        <> _idmint.installer()
    THEN
        RAISE duplicate_object USING
            MESSAGE = 'the function that holds the node is missing, or is not idmint''s',
            HINT = 'Call idmint_set_node with this database''s node, and run this file again.';
    ELSIF node <> 0 OR obj_description(old_node, 'pg_proc') IS NOT NULL THEN
        PERFORM _idmint.choose_node(node);
        PERFORM _idmint.note_origin();
    END IF;
END
$$;

-- The new idmint_backfill counts as the old one, so that the grants that it took over stay.
DO $$
BEGIN
    PERFORM _idmint.keep_record(ARRAY(
        SELECT regexp_replace(own.identity, '([.]idmint_backfill[(].*)[)]$', E'\\1,boolean)')
        FROM unnest(_idmint.recorded_objects()) AS own (identity)
    ));
END
$$;

-- A named layout's generators have its text in short. With an epoch early in 1970, that would now
-- be refused as one in seconds, so it is written out.
DO $$
DECLARE
    checks_bodies constant text := current_setting('check_function_bodies');
    named record;
BEGIN
    PERFORM set_config('check_function_bodies', 'off', true);
    FOR named IN
        SELECT pro.oid, found.layout
        FROM pg_proc AS pro
        CROSS JOIN substring(
            pg_get_function_sqlbody(pro.oid), '''([{]"epoch_ms":[0-9]{9,10}(,[^{}]*)?[}])'''
        ) AS found (layout)
        WHERE pro.proowner = _idmint.installer()
            AND pro.provolatile = 'v'
            AND found.layout IS NOT NULL
    LOOP
        EXECUTE replace(pg_get_functiondef(named.oid), named.layout, _idmint.spelled(named.layout));
    END LOOP;
    PERFORM set_config('check_function_bodies', checks_bodies, true);
END
$$;

-- The other internal functions, and their types, have been created anew in _idmint. No public
-- function calls the old ones any more, so they can go. They are the ones that this run has not
-- written.
DO $$
DECLARE
    routines text;
    types text;
BEGIN
    SELECT
        string_agg(old.identity, ', ') FILTER (WHERE old.kind IN ('FUNCTION', 'PROCEDURE')),
        string_agg(old.identity, ', ') FILTER (WHERE old.kind = 'TYPE')
    INTO routines, types
    FROM _idmint.objects() AS old
    WHERE old.identity = ANY (_idmint.recorded_objects())
        AND old.name ~ '^_?idmint_'
        AND old.identity !~ '[[][]]$'
        AND NOT old.is_just_written;

    EXECUTE 'DROP ROUTINE ' || routines;
    EXECUTE 'DROP TYPE ' || types;
END
$$;
