-- Putting the script of a conversion together. A dry run and a real run use the same one.

-- The statement that tries the triggers on the widened tables, or NULL if there is none to try.
CREATE FUNCTION _idmint.trigger_rehearsal(columns _idmint.column_list, path text) RETURNS text
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT format('SELECT _idmint.refuse_failing_triggers(%L, %L);', widened.tables, path)
    FROM (
        SELECT array_agg(DISTINCT col.rel) FROM unnest(columns) AS col WHERE col.narrow
    ) AS widened (tables)
    WHERE EXISTS (SELECT FROM _idmint.triggers_to_rehearse(widened.tables));
END;

-- The settings make constants in the objects' definitions read back as they were. path is the
-- caller's search path, which the tables' own functions may need.
CREATE FUNCTION _idmint.convert_script(
    tables _idmint.table_list, cols _idmint.name_list, layout @extschema@.id_layout, path text,
    OUT opening text[], OUT statements text[], OUT closing text[],
    OUT topics text[], OUT notes text[]
)
LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp
SET quote_all_identifiers = off
SET datestyle = 'ISO'
SET intervalstyle = 'postgres'
SET extra_float_digits = 3
SET jit = off
AS $$
DECLARE
    columns constant _idmint.column_list := ARRAY(SELECT _idmint.key_columns(tables, cols));
    dependents _idmint.dependent_list := ARRAY(SELECT _idmint.dependents(columns));
    objects record;
    rewrites record;
    defaults record;
    touches record;
BEGIN
    PERFORM _idmint.refuse_conversion(tables, cols, columns, dependents, layout, path);

    dependents := dependents || ARRAY(SELECT _idmint.shared_foreign_keys(columns));
    defaults := _idmint.convert_defaults(tables, cols, layout, path);
    objects := _idmint.rebuild_all(dependents);
    rewrites := _idmint.rewrite_all(tables, columns);
    SELECT array_agg(touch.statement) AS statements, array_agg(touch.note) AS notes
    INTO touches
    FROM _idmint.touches(columns, dependents) AS touch;

    statements := array_remove(
        objects.removals
        || rewrites.alters
        || ARRAY(SELECT _idmint.index_name_repairs(columns))
        || ARRAY(SELECT _idmint.index_option_repairs(columns))
        || ARRAY(SELECT _idmint.index_tablespace_repairs(columns))
        || ARRAY(SELECT _idmint.index_detail_repairs(columns))
        || ARRAY(SELECT _idmint.statistics_repairs(columns))
        || rewrites.analyzes
        || defaults.statements
        || _idmint.with_fixed_path(objects.creations || touches.statements, path)
        || ARRAY(SELECT _idmint.constraint_name_repairs(columns))
        || ARRAY(SELECT _idmint.constraint_comment_repairs(columns))
        || objects.details
        || _idmint.trigger_rehearsal(columns, path),
        NULL
    );

    statements := ARRAY(SELECT _idmint.safe_from_psql(unnest(statements)));

    SELECT array_agg(told.topic), array_agg(told.note)
    INTO topics, notes
    FROM (
        SELECT narrow.topic, narrow.note
        FROM _idmint.narrow_notes(tables, cols, columns, dependents) AS narrow
        UNION ALL
        SELECT 'functions belong to other roles', unnest(touches.notes)
        UNION ALL
        SELECT NULL, unnest(
            _idmint.rewrite_notes(columns, rewrites.bytes)
            || defaults.notes
            || _idmint.layout_notes(layout)
        )
    ) AS told (topic, note)
    WHERE told.note IS NOT NULL;

    opening := _idmint.convert_opening(
        tables, cols, layout, path,
        _idmint.relations_to_lock(tables, columns, dependents), statements
    );
    closing := _idmint.convert_closing(notes, defaults.way_back);
END
$$;

-- Refuses unless the schema still gives the statements that have this fingerprint.
CREATE FUNCTION _idmint.refuse_changed_script(
    tables _idmint.table_list,
    cols _idmint.name_list,
    layout @extschema@.id_layout,
    path text,
    fingerprint text,
    fragile text
) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    script constant record := _idmint.convert_script(tables, cols, layout, path);
BEGIN
    IF _idmint.fingerprint(script.statements) IS DISTINCT FROM fingerprint THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'this script was made for another schema, or by another role',
            HINT = 'Ask for the script again, as the role that runs it.';
    ELSIF _idmint.fragile_characters(script.statements) IS DISTINCT FROM fragile THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'this script has been saved or read with another encoding or line end',
            HINT = 'Run it as it was returned, or pass dry_run => false instead.';
    END IF;
END
$$;

-- The first statement of a script.
CREATE FUNCTION _idmint.convert_begin(
    tables _idmint.table_list, cols _idmint.name_list,
    layout @extschema@.id_layout, path text, fingerprint text, fragile text
) RETURNS void
BEGIN ATOMIC
    SELECT _idmint.convert_lock(tables, cols, layout, path);
    SELECT _idmint.refuse_changed_script(tables, cols, layout, path, fingerprint, fragile);
END;
