-- The swap: putting relations in the place of others, and moving all that names those.
--
-- Definitions name a relation by its name. So they are printed while the old one has it, and run
-- again once the new one has. All are printed before the application is locked out.

-- @since 0.4.0

CREATE TYPE _idmint.swap_plan AS (
    -- After these, nothing depends on the old tables. The caller then drops or renames them.
    removals _idmint.text_list,
    -- These give the successors and their indexes the old names.
    renames _idmint.text_list,
    creations _idmint.text_list
);

CREATE FUNCTION _idmint.renames(pairs _idmint.pair_list) RETURNS SETOF text
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT format('ALTER TABLE %s RENAME TO %I;', pair.new, _idmint.bare_name(pair.old))
    FROM unnest(pairs) AS pair
    UNION ALL
    SELECT format('ALTER INDEX %s RENAME TO %I;', own.twin, _idmint.bare_name(own.index))
    FROM _idmint.twins(pairs) AS own;
END;

-- The statement that creates the real view behind a stand-in, with no rows.
CREATE FUNCTION _idmint.successor_creation(view regclass) RETURNS text
STABLE SET search_path = pg_catalog, pg_temp
RETURN format(
    'SELECT _idmint.as_owner(%L, %L);',
    view, _idmint.view_like(view, _idmint.stand_in_name(view) || '_next', pg_get_viewdef(view))
);

-- The plan for some pairs. The caller has reserved the old ones.
CREATE FUNCTION _idmint.plan_swap(pairs _idmint.pair_list) RETURNS _idmint.swap_plan
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    roots constant regclass[] := ARRAY(SELECT pair.old FROM unnest(pairs) AS pair);
    tied constant _idmint.dependent_list := ARRAY(SELECT _idmint.tied_to(roots));
    views constant _idmint.pair_list := ARRAY(SELECT _idmint.view_pairs(roots));
    filled constant regclass[] := ARRAY(SELECT pair.old FROM unnest(views) AS pair);
    all_pairs constant _idmint.pair_list := pairs || views;
    plan _idmint.swap_plan;
    rebuilt record;
BEGIN
    -- These may have come since the run began.
    PERFORM _idmint.refuse_obstacles(
        'swap', ARRAY(SELECT _idmint.tie_obstacles(roots, tied)),
        'Drop or change what is listed, and call again.'
    );
    IF NOT _idmint.has_twins(all_pairs) THEN
        RAISE lock_not_available USING MESSAGE = 'an index or a view has changed meanwhile';
    END IF;

    plan.removals := array_remove(
        (_idmint.rebuild_all(tied)).removals
        || ARRAY(
            SELECT (_idmint.rebuild('pg_constraint', con.object, con.host)).removal
            FROM _idmint.foreign_keys_of(roots) AS con
        )
        || ARRAY(SELECT _idmint.sequence_removals(pair) FROM unnest(pairs) AS pair),
        NULL
    );
    plan.renames := ARRAY(SELECT _idmint.renames(all_pairs));

    -- A filled view and its indexes come back as its stand-in.
    rebuilt := _idmint.rebuild_all(ARRAY(
        SELECT built
        FROM unnest(tied) AS built
        WHERE NOT (built.class = 'pg_class'::regclass AND built.host = ANY (filled))
    ));
    plan.creations := array_remove(
        ARRAY(SELECT _idmint.identity_creations(pair) FROM unnest(pairs) AS pair)
        || ARRAY(
            SELECT unnest(_idmint.foreign_key_creation(con.object))
            FROM _idmint.foreign_keys_of(roots) AS con
            ORDER BY con.object
        )
        || rebuilt.creations
        || ARRAY(SELECT _idmint.successor_creation(unnest(filled)))
        || ARRAY(SELECT _idmint.relation_details(pair.old) FROM unnest(all_pairs) AS pair)
        || rebuilt.details,
        NULL
    );
    RETURN plan;
END
$$;

-- Turns the error of a rehearsal into a refusal.
CREATE FUNCTION _idmint.refuse_after_rehearsal(action text, message text, detail text) RETURNS void
BEGIN ATOMIC
    SELECT _idmint.refuse_obstacles(
        action,
        ARRAY[(
            'rehearsal',
            concat_ws(E'\n', 'A rehearsal of the swap failed: ' || message, nullif(detail, ''))
        )::_idmint.obstacle],
        'Nothing has changed. Drop or change what is in the way, and create it again afterwards.'
    );
END;
