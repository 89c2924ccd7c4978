-- What would refuse a new ID in the next INSERT. Only a trial shows that, and it runs as the owner
-- of the table.

-- The conditions that a value of this column must pass. Some also read the row's other columns.
CREATE FUNCTION _idmint.value_tests(col _idmint.key_column)
RETURNS TABLE (test text, reads_others boolean, code text, detail text)
STABLE ROWS 1 SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT
        pg_get_expr(con.conbin, con.conrelid),
        false,
        'check_refuses',
        format('constraint %I on %s would refuse new IDs', con.conname, col.rel)
    FROM pg_constraint AS con
    WHERE (con.conrelid, con.contype, con.conkey) = (col.rel, 'c', ARRAY[col.attnum])

    UNION ALL
    SELECT
        format('%I::%s IS NOT NULL', att.attname, typ.oid::regtype),
        false,
        'domain_refuses',
        format('domain %s of %s.%I would refuse new IDs', typ.oid::regtype, col.rel, att.attname)
    FROM pg_attribute AS att
    JOIN pg_type AS typ ON typ.oid = att.atttypid
    WHERE (att.attrelid, att.attnum) = (col.rel, col.attnum)
        AND typ.typtype = 'd'
        AND NOT col.narrow

    UNION ALL
    SELECT
        format('pg_catalog.pg_column_size(%s) OPERATOR(pg_catalog.>=) 0', made.expression),
        true,
        'generated_column_fails',
        format('column %I of %s cannot be generated from new IDs', made.name, col.rel)
    FROM _idmint.generated_from(col.rel, col.attnum) AS made
    WHERE NOT col.narrow

    UNION ALL
    SELECT
        format(
            'pg_catalog.pg_column_size(ROW(%s)) OPERATOR(pg_catalog.>) 0',
            pg_get_expr(ind.indexprs, col.rel)
        ),
        true,
        'index_fails',
        format('index %s cannot be computed for new IDs', ind.indexrelid::regclass)
    FROM pg_index AS ind
    WHERE ind.indrelid = col.rel
        AND ind.indexprs IS NOT NULL

    UNION ALL
    SELECT
        coalesce((
            SELECT string_agg(
                coalesce(pg_get_partition_constraintdef(inh.inhrelid), 'true'), ' OR '
            )
            FROM pg_inherits AS inh
            WHERE inh.inhparent = col.rel
        ), 'false'),
        false,
        'no_partition',
        format('%s has no partition for new IDs; see idmint_create_partitions', col.rel)
    FROM pg_partitioned_table AS part
    WHERE (part.partrelid, part.partnatts, part.partattrs[0]) = (col.rel, 1, col.attnum)
        AND part.partstrat <> 'h'
        AND NOT col.narrow
        AND NOT col.inherited;
END;

-- A query that applies a test to a row with this value in one column, and NULL in the others.
CREATE FUNCTION _idmint.value_trial(col _idmint.key_column, test text, value bigint) RETURNS text
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT format('SELECT %s FROM (SELECT %s) AS new', test, string_agg(
        CASE att.attnum
            WHEN col.attnum THEN format('%s::bigint AS %I', value, att.attname)
            ELSE format('(NULL::%s).%2$I AS %2$I', col.rel, att.attname)
        END,
        ', '
    ))
    FROM pg_attribute AS att
    WHERE att.attrelid = col.rel
        AND att.attnum > 0
        AND NOT att.attisdropped;
END;

-- The result of such a query. As in a check, NULL does not count as a refusal.
CREATE FUNCTION _idmint.is_accepted(tbl regclass, trial text, path text) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN _idmint.as_owner(tbl, _idmint.reading(tbl, path) || trial)::boolean;
EXCEPTION
    WHEN data_exception OR integrity_constraint_violation OR raise_exception THEN
        RETURN false;
    -- A function that takes no bigint is found by _idmint.expression_obstacles. Another role's
    -- table may not be tried.
    WHEN syntax_error_or_access_rule_violation THEN
        RETURN true;
END
$$;

CREATE FUNCTION _idmint.value_obstacles(columns _idmint.column_list, new_id bigint, path text)
RETURNS SETOF _idmint.obstacle
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    small_key constant bigint := 1;
    rule record;
BEGIN
    FOR rule IN
        SELECT col, col.rel, tests.*
        FROM unnest(columns) AS col
        CROSS JOIN _idmint.value_tests(col) AS tests
    LOOP
        CONTINUE WHEN _idmint.is_accepted(
            rule.rel, _idmint.value_trial(rule.col, rule.test, new_id), path
        ) IS NOT FALSE;
        -- If a small key fails too, the NULLs in the other columns are to blame.
        CONTINUE WHEN rule.reads_others AND _idmint.is_accepted(
            rule.rel, _idmint.value_trial(rule.col, rule.test, small_key), path
        ) IS NOT TRUE;
        RETURN QUERY SELECT rule.code COLLATE "default", rule.detail;
    END LOOP;
END
$$;
