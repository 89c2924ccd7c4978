-- Adding shadow columns that follow the keys, and taking them away.

-- One check proves that the backfill has missed no row. The other lets SET NOT NULL skip its scan, after the first has gone with
-- the old column. Each is named after what it says, so that one which no longer fits is replaced.
CREATE FUNCTION _idmint.shadow_checks(columns _idmint.column_list)
RETURNS TABLE (tbl regclass, name name, test text, outlives boolean, is_valid boolean)
STABLE ROWS 2 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT tbl, name, test, outlives, (SELECT convalidated FROM pg_constraint WHERE (conrelid, conname) = (tbl, name))
      FROM (SELECT tbl, string_agg(format('%I IS NOT DISTINCT FROM %I::%s', shadow, col, wide_type), ' AND ' ORDER BY attnum), false
              FROM _idmint.narrow(columns) WHERE is_top GROUP BY tbl
            UNION ALL
            SELECT tbl, string_agg(format('%I IS NOT NULL', shadow), ' AND ' ORDER BY attnum), true
              FROM _idmint.narrow(columns) WHERE starts_not_null GROUP BY tbl) AS checks (tbl, test, outlives),
           _idmint.scaffold_name(test) AS name
$$;
COMMENT ON FUNCTION _idmint.shadow_checks(_idmint.column_list)
    IS 'internal: the checks on the shadows; is_valid is NULL for one that is missing';

CREATE FUNCTION _idmint.copier(tbl regclass) RETURNS text STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT coalesce((SELECT tgfoid::regprocedure::text FROM pg_trigger WHERE (tgrelid, tgname) = (tbl, '~idmint_widen')),
                    format('%s.%I()', relnamespace::regnamespace, _idmint.scaffold_name(tbl::text)))
      FROM pg_class WHERE oid = tbl
$$;
COMMENT ON FUNCTION _idmint.copier(regclass) IS 'internal: the trigger function that keeps a table''s shadows up to date';

CREATE FUNCTION _idmint.replace_triggers(columns _idmint.column_list, guarded boolean) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT line
      FROM _idmint.update_triggers(columns), _idmint.rebuild('pg_trigger'::regclass, object, host),
           LATERAL (VALUES (1, ARRAY[removal]), (2, ARRAY[_idmint.trigger_creation(object, guarded)]), (3, details)) AS steps (step, lines),
           unnest(lines) WITH ORDINALITY AS listed (line, n)
     WHERE is_guarded <> guarded AND line IS NOT NULL ORDER BY step, object, n
$$;
COMMENT ON FUNCTION _idmint.replace_triggers(_idmint.column_list, boolean)
    IS 'internal: the statements that make the users'' update triggers skip the backfill, or that undo this';

CREATE FUNCTION _idmint.drop_checks(columns _idmint.column_list, keep_wanted boolean) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT format('ALTER TABLE %s DROP CONSTRAINT %I;', conrelid::regclass, conname) FROM pg_constraint
     WHERE conrelid IN (SELECT rel FROM unnest(columns)) AND coninhcount = 0 AND _idmint.is_scaffold(conname)
       AND NOT (keep_wanted AND (conrelid, conname) IN (SELECT tbl, name FROM _idmint.shadow_checks(columns)))
     ORDER BY oid
$$;
COMMENT ON FUNCTION _idmint.drop_checks(_idmint.column_list, boolean)
    IS 'internal: the statements that drop a widening''s checks, or those that no longer fit';

-- The trigger's name puts it after the users' own. It also fires for rows that replication brings.
CREATE FUNCTION _idmint.add_shadows(columns _idmint.column_list) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH tables AS (
        SELECT tbl, string_agg(format('ADD COLUMN %I %s', shadow, wide_type), ', ' ORDER BY attnum)
                        FILTER (WHERE (tbl, col) NOT IN (SELECT tbl, col FROM _idmint.shadowed())) AS additions,
               string_agg(format('new.%I := new.%I;', shadow, col), ' ' ORDER BY attnum) AS copies,
               string_agg(format('new.%I IS DISTINCT FROM new.%I::%s', shadow, col, wide_type), ' OR ' ORDER BY attnum) AS differs
          FROM _idmint.narrow(columns) WHERE is_top GROUP BY tbl
    )
    SELECT line FROM (
        SELECT 1, tbl, n, line FROM tables JOIN pg_class ON oid = tbl, _idmint.copier(tbl) AS copier, unnest(ARRAY[
                   format('ALTER TABLE %s %s;', tbl, additions),
                   format('CREATE OR REPLACE FUNCTION %s RETURNS trigger LANGUAGE plpgsql AS %L;', copier, format('BEGIN %s RETURN new; END', copies)),
                   CASE WHEN pg_get_userbyid(relowner) <> current_user THEN format('ALTER FUNCTION %s OWNER TO %s;', copier, relowner::regrole) END,
                   format('CREATE OR REPLACE TRIGGER "~idmint_widen" BEFORE INSERT OR UPDATE ON %s FOR EACH ROW WHEN (%s) EXECUTE FUNCTION %s;',
                          tbl, differs, copier),
                   format('ALTER TABLE %s ENABLE ALWAYS TRIGGER "~idmint_widen";', tbl)]) WITH ORDINALITY AS lines (line, n)
         WHERE additions IS NOT NULL AND line IS NOT NULL
        UNION ALL
        SELECT 2, NULL, n, line FROM _idmint.drop_checks(columns, true) WITH ORDINALITY AS lines (line, n)
        UNION ALL
        SELECT 3, tbl, outlives::integer, format('ALTER TABLE %s ADD CONSTRAINT %I CHECK (%s) NOT VALID;', tbl, name, test)
          FROM _idmint.shadow_checks(columns) WHERE is_valid IS NULL
        UNION ALL
        SELECT 4, NULL, n, line FROM _idmint.replace_triggers(columns, true) WITH ORDINALITY AS lines (line, n)
    ) AS lines (step, tbl, n, line) ORDER BY step, tbl::text COLLATE "C", n
$$;
COMMENT ON FUNCTION _idmint.add_shadows(_idmint.column_list)
    IS 'internal: the statements that add the shadows, their trigger and their checks, as far as those are missing';

CREATE FUNCTION _idmint.fill_shadows(columns _idmint.column_list) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH open AS (SELECT * FROM _idmint.shadow_checks(columns) WHERE is_valid IS NOT TRUE)
    SELECT line FROM (
        SELECT 1, format('CALL %s(%L);', '_idmint.widen_fill', member)
          FROM open, _idmint.descendants(tbl) AS member JOIN pg_class ON oid = member WHERE relkind = 'r' AND NOT outlives
        UNION ALL
        SELECT 2, _idmint.acting(tbl, format('ALTER TABLE %s %s;', tbl, string_agg(format('VALIDATE CONSTRAINT %I', name), ', ' ORDER BY name)))
          FROM open GROUP BY tbl
    ) AS lines (step, line) ORDER BY step, line COLLATE "C"
$$;
COMMENT ON FUNCTION _idmint.fill_shadows(_idmint.column_list)
    IS 'internal: the statements that fill the shadows and prove it, unless that is done';

CREATE FUNCTION _idmint.drop_copier(tbl regclass) RETURNS text[] STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT ARRAY[format('DROP TRIGGER "~idmint_widen" ON %s;', tbl), format('DROP FUNCTION %s;', _idmint.copier(tbl))]
$$;
COMMENT ON FUNCTION _idmint.drop_copier(regclass) IS 'internal: the statements that drop the trigger that copies a key';

CREATE FUNCTION _idmint.drop_shadows(columns _idmint.column_list) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT unnest(array(SELECT _idmint.drop_stand_ins(columns)) || array(SELECT _idmint.replace_triggers(columns, false))
                  || array(SELECT _idmint.drop_checks(columns, false))
                  || array(SELECT format('DROP INDEX %s;', index) FROM _idmint.scaffold_indexes(columns) AS index))
    UNION ALL
    (SELECT unnest(_idmint.drop_copier(tbl)
                   || format('ALTER TABLE %s %s;', tbl, string_agg(format('DROP COLUMN %I', shadow), ', ' ORDER BY shadow_number)))
       FROM _idmint.shadowed() WHERE tbl IN (SELECT rel FROM unnest(columns) WHERE NOT inherited) GROUP BY tbl ORDER BY tbl)
$$;
COMMENT ON FUNCTION _idmint.drop_shadows(_idmint.column_list)
    IS 'internal: the statements that remove all traces of a widening that has not swapped';
