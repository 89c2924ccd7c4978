-- The one short transaction in which the shadows take the keys' places. It reads no row.
--
-- Its statements are the same at every stage before it. So a script can check, when it gets there, that they are still right.

-- From PostgreSQL 18 on, NOT NULL is a constraint with a name. A partition whose name is its own gets it before its parent does.
CREATE FUNCTION _idmint_set_not_null(columns idmint_column[]) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT line
      FROM @extschema@._idmint_narrow(columns) LEFT JOIN pg_constraint k ON (conrelid, contype, conkey) = (tbl, 'n', ARRAY[attnum]),
           LATERAL (SELECT 1, CASE WHEN k.oid IS NULL THEN format('ALTER TABLE %s ALTER COLUMN %I SET NOT NULL;', tbl, col)
                                   ELSE format('ALTER TABLE %s ADD CONSTRAINT %I %s;', tbl, conname, pg_get_constraintdef(k.oid)) END
                     WHERE starts_not_null OR conislocal OR conname NOT IN (
                               SELECT above.conname FROM pg_inherits JOIN pg_constraint above ON above.conrelid = inhparent WHERE inhrelid = tbl)
                               AND k.oid IS NOT NULL
                    UNION ALL SELECT 2, @extschema@._idmint_labels('pg_constraint'::regclass, k.oid)) AS lines (step, line)
     ORDER BY step, (SELECT count(*) FROM pg_partition_ancestors(tbl)) DESC, line COLLATE "C"
$$;
COMMENT ON FUNCTION _idmint_set_not_null(idmint_column[])
    IS 'internal: the statements that make the new columns NOT NULL where the old ones are';

CREATE FUNCTION _idmint_column_details(columns idmint_column[]) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT line FROM (SELECT tbl, array_agg(attnum) FROM @extschema@._idmint_narrow(columns) GROUP BY tbl) AS tables (tbl, attnums), unnest(
               array(SELECT unnest(creation) FROM pg_attrdef, @extschema@._idmint_rebuild('pg_attrdef'::regclass, oid, tbl)
                      WHERE adrelid = tbl AND adnum = ANY (attnums) ORDER BY adnum)
               || array(SELECT format('ALTER TABLE ONLY %s %s;', tbl, change) FROM @extschema@._idmint_column_settings(tbl) WHERE attnum = ANY (attnums))
               || array(SELECT @extschema@._idmint_regrant(tbl, attnums))
               || array(SELECT @extschema@._idmint_labels('pg_class'::regclass, tbl::oid, attnums))) WITH ORDINALITY AS lines (line, n)
     ORDER BY tbl::text COLLATE "C", n
$$;
COMMENT ON FUNCTION _idmint_column_details(idmint_column[])
    IS 'internal: the statements that give the new columns the old ones'' defaults, settings, grants and comments';

CREATE FUNCTION _idmint_swap(columns idmint_column[], dependents idmint_dependent[]) RETURNS text[]
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH objects AS (
        SELECT row_number() OVER (ORDER BY found.level, identity COLLATE "C", type) AS n, removal,
               coalesce(adoption, creation) AS creation, CASE WHEN adoption IS NULL THEN details END AS details
          FROM (SELECT class, object, host, max(level) FROM (
                    SELECT * FROM unnest(dependents)
                    UNION ALL SELECT 'pg_trigger'::regclass, object, host, 1 FROM @extschema@._idmint_update_triggers(columns)
                    UNION ALL SELECT users.* FROM unnest(columns), @extschema@._idmint_users_of('pg_class'::regclass, rel::oid, attnum::integer) AS users
                               WHERE narrow AND class = 'pg_statistic_ext'::regclass
                ) AS listed GROUP BY class, object, host) AS found (class, object, host, level)
          LEFT JOIN @extschema@._idmint_stand_ins(dependents) ON view = host,
               pg_identify_object(class, object, 0), @extschema@._idmint_rebuild(class, object, host),
               @extschema@._idmint_adopt_stand_in(class, object, host, stand_in) AS adoption
    ), tables AS (
        SELECT row_number() OVER (ORDER BY tbl::text COLLATE "C") AS n, tbl,
               format('ALTER TABLE %s %s;', tbl, string_agg(format('DROP COLUMN %I', col), ', ' ORDER BY attnum))
                   || array_agg(format('ALTER TABLE %s RENAME COLUMN %I TO %I;', tbl, shadow, col) ORDER BY attnum) AS exchange
          FROM @extschema@._idmint_narrow(columns) WHERE is_top GROUP BY tbl
    ), steps (phase, n, texts) AS (
        SELECT 'unlink', 0, array(SELECT format('ALTER TABLE %s DROP CONSTRAINT %I;', conrelid::regclass, conname) COLLATE "C"
                                    FROM @extschema@._idmint_replaced_constraints(columns) WHERE contype = 'f' AND conparentid = 0 ORDER BY 1) COLLATE "default"
        UNION ALL SELECT 'drop', -n, ARRAY[removal] FROM objects
        UNION ALL SELECT 'drop', n, @extschema@._idmint_drop_copier(tbl) FROM tables
        UNION ALL SELECT 'exchange', 0, array(SELECT @extschema@._idmint_widen_sequences(columns))
        UNION ALL SELECT 'exchange', n, exchange FROM tables
        UNION ALL SELECT 'describe', 1, array(SELECT @extschema@._idmint_set_not_null(columns))
        UNION ALL SELECT 'describe', 2, array(SELECT format('ALTER TABLE %s DROP CONSTRAINT %I;', tbl, name)
                                                FROM @extschema@._idmint_shadow_checks(columns) WHERE outlives ORDER BY tbl::text COLLATE "C")
        UNION ALL SELECT 'describe', 3, array(SELECT @extschema@._idmint_add_identities(columns))
        UNION ALL SELECT 'describe', 4, array(SELECT @extschema@._idmint_column_details(columns))
        UNION ALL SELECT 'link', 1, array(SELECT @extschema@._idmint_adopt_indexes(columns))
        UNION ALL SELECT 'link', 2, array(SELECT @extschema@._idmint_add_constraints(columns))
        UNION ALL SELECT 'rebuild', n, creation FROM objects
        UNION ALL SELECT 'finish', n, details FROM objects
        UNION ALL SELECT 'touch', 0, array(SELECT statement FROM @extschema@._idmint_touches(columns, dependents))
    )
    SELECT array(SELECT line FROM steps, unnest(texts) WITH ORDINALITY AS lines (line, place) WHERE line IS NOT NULL
                  ORDER BY array_position('{unlink, drop, exchange, describe, link, rebuild, finish, touch}'::text[], phase), n, place)
$$;
COMMENT ON FUNCTION _idmint_swap(idmint_column[], idmint_dependent[]) IS 'internal: the statements of the swap';

CREATE FUNCTION _idmint_swap_locks(columns idmint_column[], dependents idmint_dependent[]) RETURNS regclass[]
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT @extschema@._idmint_convert_locks(array(SELECT unnest(ARRAY[conrelid, nullif(confrelid, 0)])::regclass
                                                     FROM @extschema@._idmint_replaced_constraints(columns)), columns, dependents)
$$;
COMMENT ON FUNCTION _idmint_swap_locks(idmint_column[], idmint_dependent[])
    IS 'internal: the tables and views that the swap locks, in order';
