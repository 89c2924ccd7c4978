-- Materialized views on a table that is swapped.
--
-- Such a view must be made again, and filling it under the locks would take too long. So a stand-in
-- with the same rows takes its name. The real one is filled afterwards, and swapped in by itself.

CREATE FUNCTION _idmint.stand_in_name(view regclass) RETURNS name
STABLE
RETURN _idmint.scaffold_name('swap', view::oid::text);

-- The statements that create an empty view with a view's options, under another name.
CREATE FUNCTION _idmint.view_like(view regclass, name text, query text) RETURNS text
STABLE SET search_path = pg_catalog, pg_temp
RETURN concat_ws(
    ' ',
    format('CREATE MATERIALIZED VIEW %s', _idmint.name_beside(view, name)),
    'USING ' || _idmint.access_method_of(view),
    'TABLESPACE ' || _idmint.tablespace_of(view),
    format('AS %s WITH NO DATA;', rtrim(query, ';')),
    _idmint.options_copy(view, _idmint.name_beside(view, name)),
    (
        SELECT format('ALTER MATERIALIZED VIEW %s ', _idmint.name_beside(view, name))
            || string_agg(col.change, ', ') || ';'
        FROM _idmint.column_settings(view) AS col
    ),
    _idmint.withholding(_idmint.name_beside(view, name), _idmint.owner_of(view))
);

-- What a stand-in was made from. A refresh gives the view another file.
CREATE FUNCTION _idmint.view_record(view regclass) RETURNS text
STABLE SET search_path = pg_catalog, pg_temp
RETURN _idmint.fingerprint(ARRAY[
    _idmint.view_like(view, '', _idmint.column_names(view, '', true)),
    _idmint.owner_of(view)::text,
    pg_relation_filenode(view)::text
]);

-- Each filled view on some tables, and its stand-in if it has one that is up to date.
CREATE FUNCTION _idmint.view_pairs(tables _idmint.table_list) RETURNS SETOF _idmint.pair
STABLE ROWS 1 SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT
        filled.view,
        CASE
            WHEN obj_description(found.stand_in, 'pg_class') = _idmint.view_record(filled.view)
                THEN found.stand_in
        END
    FROM _idmint.filled_views(ARRAY(SELECT _idmint.tied_to(tables))) AS filled (view)
    JOIN pg_class AS rel ON rel.oid = filled.view
    CROSS JOIN _idmint.relation_in(rel.relnamespace, _idmint.stand_in_name(filled.view))
        AS found (stand_in);
END;

-- Without its rows, it serves only for a rehearsal.
CREATE FUNCTION _idmint.make_stand_in(view regclass, with_rows boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
DECLARE
    name constant text := _idmint.stand_in_name(view);
    stand_in constant text := _idmint.name_beside(view, name);
    source constant text := _idmint.name_beside(view, name || '_rows');
BEGIN
    PERFORM _idmint.as_owner(view, concat_ws(
        ' ',
        format('DROP TABLE IF EXISTS %s CASCADE;', source),
        format(
            'CREATE TABLE %s AS TABLE %s WITH %s DATA;',
            source, view, CASE WHEN NOT with_rows THEN 'NO' END
        ),
        _idmint.withholding(source, _idmint.owner_of(view)),
        _idmint.view_like(view, name, 'TABLE ' || source),
        format('REFRESH MATERIALIZED VIEW %1$s; ANALYZE %1$s;', stand_in),
        format('COMMENT ON MATERIALIZED VIEW %s IS %L', stand_in, _idmint.view_record(view))
    ));
END
$$;

CREATE FUNCTION _idmint.make_empty_stand_ins(tables _idmint.table_list, path text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM _idmint.make_stand_in(pair.old, with_rows => false)
    FROM _idmint.view_pairs(tables) AS pair;
    PERFORM _idmint.build_empty_twins(ARRAY(SELECT _idmint.view_pairs(tables)), path);
END
$$;

CREATE PROCEDURE _idmint.make_stand_ins(tables _idmint.table_list, path text)
LANGUAGE plpgsql AS $$
DECLARE
    pairs _idmint.pair_list;
    pair _idmint.pair;
BEGIN
    CALL _idmint.next_transaction();
    FOREACH pair IN ARRAY ARRAY(SELECT _idmint.view_pairs(tables)) LOOP
        CONTINUE WHEN pair.new IS NOT NULL;
        RAISE NOTICE 'copying materialized view %', pair.old;
        PERFORM _idmint.make_stand_in(pair.old, with_rows => true);
        CALL _idmint.next_transaction();
    END LOOP;
    pairs := ARRAY(SELECT _idmint.view_pairs(tables));
    CALL _idmint.build_twins(pairs, path);
END
$$;

-- Drops the caller's stand-ins that no swap has put into use. A run that needs one makes it again.
CREATE FUNCTION _idmint.drop_unused_stand_ins() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    unused record;
BEGIN
    FOR unused IN
        SELECT found.stand_in, found.source
        FROM _idmint.stand_ins() AS found
        WHERE _idmint.is_scaffold(_idmint.bare_name(found.stand_in))
            AND _idmint.can_act_as(_idmint.owner_of(found.stand_in))
    LOOP
        EXECUTE format('DROP MATERIALIZED VIEW %s; DROP TABLE %s', unused.stand_in, unused.source);
    END LOOP;
END
$$;
