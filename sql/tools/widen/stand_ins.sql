-- Materialized views take too long to fill under the swap's lock. So each gets a stand-in beforehand, which reads the shadows, and
-- so does each view between it and the tables.

CREATE FUNCTION _idmint.stand_ins(dependents _idmint.dependent_list)
RETURNS TABLE (view regclass, level integer, kind text, own_name name, name name, stand_in text, is_filled boolean)
STABLE ROWS 2 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE views AS (SELECT host, level FROM unnest(dependents) WHERE object = host), needed (rel) AS (
        SELECT host::oid FROM views JOIN pg_class ON oid = host WHERE relkind = 'm' AND relispopulated
        UNION
        SELECT host FROM needed JOIN pg_rewrite r ON (ev_class, rulename) = (rel, '_RETURN')
          JOIN pg_depend ON (classid, objid) = (r.tableoid, r.oid)
          JOIN views ON refobjid IN (host, (SELECT reltype FROM pg_class WHERE oid = host))
    )
    SELECT host, level, CASE relkind WHEN 'v' THEN 'VIEW' ELSE 'MATERIALIZED VIEW' END, relname, name,
           format('%s.%I', relnamespace::regnamespace, name), relkind = 'm' AND relispopulated
      FROM needed JOIN views ON host = rel JOIN pg_class ON oid = rel, _idmint.scaffold_name(host::text) AS name
$$;
COMMENT ON FUNCTION _idmint.stand_ins(_idmint.dependent_list) IS 'internal: the views that need a stand-in, and its name';

CREATE FUNCTION _idmint.drop_stand_ins(columns _idmint.column_list) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT (_idmint.rebuild(class, object, host)).removal FROM _idmint.on_shadows(columns)
     WHERE is_ours AND object = host ORDER BY level DESC, object
$$;
COMMENT ON FUNCTION _idmint.drop_stand_ins(_idmint.column_list) IS 'internal: the statements that drop the stand-ins of an earlier run';

-- A definition names the old columns and views. So those step aside while it is read, and the new ones borrow their names.
CREATE FUNCTION _idmint.define_stand_ins(columns _idmint.column_list, dependents _idmint.dependent_list) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH views AS (SELECT * FROM _idmint.stand_ins(dependents)), renames (what, old, new, aside) AS (
        SELECT format('TABLE %s RENAME COLUMN %%I', replace(tbl::text, '%', '%%')), col, shadow, _idmint.scaffold_name('aside ' || col)
          FROM _idmint.narrow(columns) WHERE is_top AND EXISTS (TABLE views)
        UNION ALL
        SELECT format('%s %s.%%I RENAME', kind, replace(relnamespace::regnamespace::text, '%', '%%')), own_name, name,
               _idmint.scaffold_name('aside ' || view)
          FROM views JOIN pg_class ON oid = view
    )
    SELECT line FROM (
        SELECT step, 0, what || old, 0::bigint, format('ALTER %s TO %I;', format(what, source), target)
          FROM renames, LATERAL (VALUES (1, old, aside), (2, new, old), (4, old, new), (5, aside, old)) AS moves (step, source, target)
         WHERE step <> 2 OR what ~ '^TABLE'
        UNION ALL
        SELECT 3, level, view::text, n, line FROM views, _idmint.rebuild_view(view) WITH ORDINALITY AS lines (line, n)
    ) AS lines (step, level, object, n, line) ORDER BY step, level, object COLLATE "C", n
$$;
COMMENT ON FUNCTION _idmint.define_stand_ins(_idmint.column_list, _idmint.dependent_list)
    IS 'internal: the statements that create the stand-ins, empty';

CREATE FUNCTION _idmint.fill_stand_ins(dependents _idmint.dependent_list) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT line FROM _idmint.stand_ins(dependents), LATERAL (
               SELECT 1, format('REFRESH MATERIALIZED VIEW %s;', stand_in) WHERE is_filled
               UNION ALL
               SELECT 2, creation FROM pg_index, _idmint.index_twin(indexrelid::regclass, stand_in, '{}'::name[]) WHERE indrelid = view
               UNION ALL
               SELECT 3, format('ANALYZE %s;', stand_in) WHERE is_filled) AS lines (step, line)
     ORDER BY level, view::text COLLATE "C", step, line COLLATE "C"
$$;
COMMENT ON FUNCTION _idmint.fill_stand_ins(_idmint.dependent_list) IS 'internal: the statements that fill and index the stand-ins';

CREATE FUNCTION _idmint.adopt_stand_in(class regclass, object oid, host regclass, stand_in text) RETURNS text[]
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT CASE WHEN object = host THEN ARRAY[format('ALTER TABLE %s RENAME TO %I;', stand_in, relname)]
                ELSE format('ALTER INDEX %s RENAME TO %I;', (_idmint.index_twin(object::regclass, stand_in, '{}'::name[])).twin, relname)
                     || array(SELECT _idmint.index_details(object::regclass)) END
           || array(SELECT _idmint.labels(class, object))
      FROM pg_class WHERE (tableoid, oid) = (class, object) AND stand_in IS NOT NULL
$$;
COMMENT ON FUNCTION _idmint.adopt_stand_in(regclass, oid, regclass, text)
    IS 'internal: the statements that put a stand-in, or an index of one, in its place; NULL for any other object';
