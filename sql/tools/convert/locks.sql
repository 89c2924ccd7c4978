-- Locking all that a conversion changes.

CREATE FUNCTION _idmint_convert_locks(tables regclass[], columns idmint_column[], dependents idmint_dependent[]) RETURNS regclass[]
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE widened AS (SELECT * FROM unnest(columns) WHERE narrow), wanted (rel) AS (
        SELECT @extschema@._idmint_descendants(tbl)::oid FROM unnest(tables) AS tbl
        UNION SELECT rel FROM widened
        UNION SELECT host FROM unnest(dependents)
        UNION SELECT confrelid FROM widened JOIN pg_constraint ON conrelid = rel AND attnum = ANY (conkey)
    ), ranked (rel, depth) AS (
        -- An INSERT locks its table and then the one that it refers to, so this order does too.
        SELECT rel, 0 FROM wanted
        UNION
        SELECT confrelid, depth + 1 FROM ranked JOIN pg_constraint ON conrelid = rel AND confrelid NOT IN (0, rel) WHERE depth < 8
    )
    SELECT array_agg(rel::regclass ORDER BY depth, rel::regclass::text COLLATE "C")
      FROM (SELECT rel, max(depth) FROM ranked WHERE rel IN (TABLE wanted) GROUP BY rel) AS deepest (rel, depth) JOIN pg_class ON oid = rel
     WHERE relkind <> 'f' AND (pg_has_role(relowner, 'USAGE') OR has_table_privilege(rel, 'UPDATE'))
$$;
COMMENT ON FUNCTION _idmint_convert_locks(regclass[], idmint_column[], idmint_dependent[])
    IS 'internal: the tables and views that a conversion locks, in order';

-- LOCK on a view would lock all its tables too, and refuses a materialized one.
CREATE FUNCTION _idmint_lock_statement(rel regclass) RETURNS text STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT format(CASE WHEN relkind IN ('v', 'm') THEN 'ALTER TABLE %s OWNER TO %s' ELSE 'LOCK TABLE ONLY %s IN ACCESS EXCLUSIVE MODE' END,
                  rel, relowner::regrole)
      FROM pg_class WHERE oid = rel
$$;
COMMENT ON FUNCTION _idmint_lock_statement(regclass) IS 'internal: a statement that locks one table or view against all use';

-- Whoever waits while it holds other locks can close a circle. So it waits in earnest only for its first lock. If
-- another takes long, it lets all go before the server would look for a deadlock, and starts with that one.
CREATE FUNCTION _idmint_lock_all(relations regclass[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    patience constant text := current_setting('lock_timeout');
    first regclass := relations[1];
    rel regclass;
    deadline timestamptz;
BEGIN
    LOOP
        deadline := NULL;
        BEGIN
            FOREACH rel IN ARRAY first || relations LOOP
                EXECUTE @extschema@._idmint_lock_statement(rel);
                deadline := coalesce(deadline, clock_timestamp() + current_setting('deadlock_timeout')::interval / 2);
                PERFORM set_config('lock_timeout', greatest(1, round(extract(epoch FROM deadline - clock_timestamp()) * 1000))::text, true);
            END LOOP;
            PERFORM set_config('lock_timeout', patience, true);
            RETURN;
        EXCEPTION WHEN lock_not_available THEN
            IF deadline IS NULL THEN
                RAISE;
            END IF;
            first := rel;
        END;
    END LOOP;
END
$$;
COMMENT ON FUNCTION _idmint_lock_all(regclass[]) IS 'internal: locks tables and views against all use, without causing a deadlock';

CREATE FUNCTION _idmint_convert_lock(tables regclass[], cols name[], layout id_layout) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp SET jit = off AS $$
    SELECT @extschema@.snowflake_nextval(layout);  -- fails now, rather than in the next INSERT
    SELECT @extschema@._idmint_lock_all(@extschema@._idmint_convert_locks(tables, columns, array(SELECT @extschema@._idmint_dependents(columns))))
      FROM (SELECT array(SELECT @extschema@._idmint_key_columns(tables, cols)) OFFSET 0) AS found (columns)
$$;
COMMENT ON FUNCTION _idmint_convert_lock(regclass[], name[], id_layout)
    IS 'internal: takes the locks of a conversion, for its function and its script alike';
