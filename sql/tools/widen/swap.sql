-- The one short transaction in which the shadows take the keys' places. It reads no row.
--
-- Its statements are the same at every stage before it. So a script can check, when it gets there, that they are still right.

-- From PostgreSQL 18 on, NOT NULL is a constraint with a name. A partition whose name is its own gets it before its parent does.
CREATE FUNCTION _idmint.set_not_null(columns _idmint.column_list) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT line
      FROM _idmint.narrow(columns) LEFT JOIN pg_constraint k ON (conrelid, contype, conkey) = (tbl, 'n', ARRAY[attnum]),
           LATERAL (SELECT 1, CASE WHEN k.oid IS NULL THEN format('ALTER TABLE %s ALTER COLUMN %I SET NOT NULL;', tbl, col)
                                   ELSE format('ALTER TABLE %s ADD CONSTRAINT %I %s;', tbl, conname, pg_get_constraintdef(k.oid)) END
                     WHERE starts_not_null OR conislocal OR conname NOT IN (
                               SELECT above.conname FROM pg_inherits JOIN pg_constraint above ON above.conrelid = inhparent WHERE inhrelid = tbl)
                               AND k.oid IS NOT NULL
                    UNION ALL SELECT 2, _idmint.labels('pg_constraint'::regclass, k.oid)) AS lines (step, line)
     ORDER BY step, (SELECT count(*) FROM pg_partition_ancestors(tbl)) DESC, line COLLATE "C"
$$;
COMMENT ON FUNCTION _idmint.set_not_null(_idmint.column_list)
    IS 'internal: the statements that make the new columns NOT NULL where the old ones are';

CREATE FUNCTION _idmint.column_details(columns _idmint.column_list) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT line FROM (SELECT tbl, array_agg(attnum) FROM _idmint.narrow(columns) GROUP BY tbl) AS tables (tbl, attnums), unnest(
               array(SELECT unnest(creation) FROM pg_attrdef, _idmint.rebuild('pg_attrdef'::regclass, oid, tbl)
                      WHERE adrelid = tbl AND adnum = ANY (attnums) ORDER BY adnum)
               || array(SELECT format('ALTER TABLE ONLY %s %s;', tbl, change) FROM _idmint.column_settings(tbl) WHERE attnum = ANY (attnums))
               || array(SELECT _idmint.regrant(tbl, attnums))
               || array(SELECT _idmint.labels('pg_class'::regclass, tbl::oid, attnums))) WITH ORDINALITY AS lines (line, n)
     ORDER BY tbl::text COLLATE "C", n
$$;
COMMENT ON FUNCTION _idmint.column_details(_idmint.column_list)
    IS 'internal: the statements that give the new columns the old ones'' defaults, settings, grants and comments';

CREATE FUNCTION _idmint.swap(columns _idmint.column_list, dependents _idmint.dependent_list) RETURNS text[]
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH objects AS (
        SELECT row_number() OVER (ORDER BY found.level, identity COLLATE "C", type) AS n, removal,
               coalesce(adoption, creation) AS creation, CASE WHEN adoption IS NULL THEN details END AS details
          FROM (SELECT class, object, host, max(level) FROM (
                    SELECT * FROM unnest(dependents)
                    UNION ALL SELECT 'pg_trigger'::regclass, object, host, 1 FROM _idmint.update_triggers(columns)
                    UNION ALL SELECT users.* FROM unnest(columns), _idmint.users_of('pg_class'::regclass, rel::oid, attnum::integer) AS users
                               WHERE narrow AND class = 'pg_statistic_ext'::regclass
                ) AS listed GROUP BY class, object, host) AS found (class, object, host, level)
          LEFT JOIN _idmint.stand_ins(dependents) ON view = host,
               pg_identify_object(class, object, 0), _idmint.rebuild(class, object, host),
               _idmint.adopt_stand_in(class, object, host, stand_in) AS adoption
    ), tables AS (
        SELECT row_number() OVER (ORDER BY tbl::text COLLATE "C") AS n, tbl,
               format('ALTER TABLE %s %s;', tbl, string_agg(format('DROP COLUMN %I', col), ', ' ORDER BY attnum))
                   || array_agg(format('ALTER TABLE %s RENAME COLUMN %I TO %I;', tbl, shadow, col) ORDER BY attnum) AS exchange
          FROM _idmint.narrow(columns) WHERE is_top GROUP BY tbl
    ), steps (phase, n, texts) AS (
        SELECT 'unlink', 0, array(SELECT format('ALTER TABLE %s DROP CONSTRAINT %I;', conrelid::regclass, conname) COLLATE "C"
                                    FROM _idmint.replaced_constraints(columns) WHERE contype = 'f' AND conparentid = 0 ORDER BY 1) COLLATE "default"
        UNION ALL SELECT 'drop', -n, ARRAY[removal] FROM objects
        UNION ALL SELECT 'drop', n, _idmint.drop_copier(tbl) FROM tables
        UNION ALL SELECT 'exchange', 0, array(SELECT _idmint.widen_sequences(columns))
        UNION ALL SELECT 'exchange', n, exchange FROM tables
        UNION ALL SELECT 'describe', 1, array(SELECT _idmint.set_not_null(columns))
        UNION ALL SELECT 'describe', 2, array(SELECT format('ALTER TABLE %s DROP CONSTRAINT %I;', tbl, name)
                                                FROM _idmint.shadow_checks(columns) WHERE outlives ORDER BY tbl::text COLLATE "C")
        UNION ALL SELECT 'describe', 3, array(SELECT _idmint.add_identities(columns))
        UNION ALL SELECT 'describe', 4, array(SELECT _idmint.column_details(columns))
        UNION ALL SELECT 'link', 1, array(SELECT _idmint.adopt_indexes(columns))
        UNION ALL SELECT 'link', 2, array(SELECT _idmint.add_constraints(columns))
        UNION ALL SELECT 'rebuild', n, creation FROM objects
        UNION ALL SELECT 'finish', n, details FROM objects
        UNION ALL SELECT 'touch', 0, array(SELECT statement FROM _idmint.touches(columns, dependents))
    )
    SELECT array(SELECT line FROM steps, unnest(texts) WITH ORDINALITY AS lines (line, place) WHERE line IS NOT NULL
                  ORDER BY array_position('{unlink, drop, exchange, describe, link, rebuild, finish, touch}'::text[], phase), n, place)
$$;
COMMENT ON FUNCTION _idmint.swap(_idmint.column_list, _idmint.dependent_list) IS 'internal: the statements of the swap';

CREATE FUNCTION _idmint.swap_locks(columns _idmint.column_list, dependents _idmint.dependent_list) RETURNS regclass[]
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT _idmint.relations_to_lock(array(SELECT unnest(ARRAY[conrelid, nullif(confrelid, 0)])::regclass
                                                     FROM _idmint.replaced_constraints(columns)), columns, dependents)
$$;
COMMENT ON FUNCTION _idmint.swap_locks(_idmint.column_list, _idmint.dependent_list)
    IS 'internal: the tables and views that the swap locks, in order';
