-- Finding what passes a widened column to something that takes only an integer.
--
-- Each object's expressions are parsed, as its owner, against WITH queries that take the place of
-- the tables and views as they will be. None of those queries is run.

-- A query that has the expressions of an object in it, or NULL if it has none.
CREATE FUNCTION _idmint.query_of(class regclass, object oid, host regclass) RETURNS text
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    expressions text;
BEGIN
    IF class = 'pg_class'::regclass AND object = host THEN
        RETURN rtrim(pg_get_viewdef(host), ';');
    ELSIF class = 'pg_trigger'::regclass THEN
        RETURN (
            SELECT format(
                'SELECT %s FROM %s AS old, %2$s AS new',
                substring(pg_get_triggerdef(trg.oid), ' WHEN (.*) EXECUTE FUNCTION '), host
            )
            FROM pg_trigger AS trg
            WHERE trg.oid = object
                AND trg.tgqual IS NOT NULL
        );
    ELSIF class = 'pg_policy'::regclass THEN
        SELECT concat_ws(', ', pg_get_expr(pol.polqual, host), pg_get_expr(pol.polwithcheck, host))
        INTO expressions
        FROM pg_policy AS pol
        WHERE pol.oid = object;
    ELSIF class = 'pg_constraint'::regclass THEN
        SELECT pg_get_expr(con.conbin, host)
        INTO expressions
        FROM pg_constraint AS con
        WHERE con.oid = object;
    ELSIF class = 'pg_class'::regclass THEN
        SELECT concat_ws(', ', pg_get_expr(ind.indexprs, host), pg_get_expr(ind.indpred, host))
        INTO expressions
        FROM pg_index AS ind
        WHERE ind.indexrelid = object;
    END IF;
    RETURN CASE WHEN expressions <> '' THEN format('SELECT %s FROM %s', expressions, host) END;
END
$$;

-- A query for all the columns of a table, with some of them cast to their new type.
CREATE FUNCTION _idmint.widened_query(tbl regclass, widened _idmint.attnum_list) RETURNS text
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT format('SELECT %s FROM %s', string_agg(
        quote_ident(att.attname) || CASE
            WHEN att.attnum <> ALL (widened) THEN ''
            WHEN att.attlen < 0 THEN '::bigint[]'
            ELSE '::bigint'
        END,
        ', ' ORDER BY att.attnum
    ), tbl)
    FROM pg_attribute AS att
    WHERE att.attrelid = tbl
        AND att.attnum > 0
        AND NOT att.attisdropped;
END;

-- For the OID of each table and view that changes: its level, and its query before and after.
CREATE FUNCTION _idmint.changing_queries(
    columns _idmint.column_list, dependents _idmint.dependent_list
) RETURNS jsonb
STABLE
BEGIN ATOMIC
    SELECT jsonb_object_agg(
        changing.rel::oid,
        jsonb_build_object('level', changing.level, 'old', changing.old, 'new', changing.new)
    )
    FROM (
        SELECT
            col.rel,
            0,
            _idmint.widened_query(col.rel, '{}'),
            _idmint.widened_query(col.rel, array_agg(col.attnum))
        FROM unnest(columns) AS col
        WHERE col.narrow
        GROUP BY col.rel
        UNION ALL
        SELECT built.host, built.level, own.query AS old, own.query AS new
        FROM unnest(dependents) AS built
        CROSS JOIN _idmint.query_of(built.class, built.object, built.host) AS own (query)
        WHERE built.object = built.host
    ) AS changing (rel, level, old, new);
END;

-- The relations that an object reads, also through views.
CREATE FUNCTION _idmint.relations_under(top_class regclass, top_object oid) RETURNS SETOF regclass
STABLE ROWS 3
BEGIN ATOMIC
    WITH RECURSIVE below (class, object) AS (
        VALUES (top_class::oid, top_object)
        UNION
        SELECT dep.refclassid, dep.refobjid
        FROM below
        CROSS JOIN LATERAL (
            SELECT below.class, below.object
            UNION ALL
            SELECT rul.tableoid, rul.oid FROM pg_rewrite AS rul WHERE rul.ev_class = below.object
        ) AS part (class, object)
        JOIN pg_depend AS dep ON (dep.classid, dep.objid) = (part.class, part.object)
        WHERE dep.refclassid = 'pg_class'::regclass
    )

    SELECT below.object::regclass
    FROM below
    WHERE below.object <> top_object;
END;

-- A statement that parses an object's query. Each changing relation under the object is replaced
-- by a WITH query of its bare name: the 'old' one, or the 'new' one.
CREATE FUNCTION _idmint.trial_of(class regclass, object oid, query text, changing jsonb, state text)
RETURNS text
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    trial text := format('last AS (%s) SELECT', query);
    used record;
    as_whole_name text;
BEGIN
    FOR used IN
        SELECT
            rel.oid::regclass::text AS full_name,
            quote_ident(rel.relname) AS bare_name,
            changing -> rel.oid::text ->> state AS query
        FROM _idmint.relations_under(class, object) AS below (rel)
        JOIN pg_class AS rel ON rel.oid = below.rel
        WHERE changing ? rel.oid::text
        ORDER BY changing -> rel.oid::text -> 'level' DESC
    LOOP
        as_whole_name := format(E'(?<=[ (])%s(?![\\w$(])', _idmint.as_pattern(used.full_name));
        trial := regexp_replace(trial, as_whole_name, replace(used.bare_name, E'\\', E'\\\\'), 'g');
        trial := format('%s AS (%s), %s', used.bare_name, used.query, trial);
    END LOOP;
    RETURN 'WITH ' || trial;
END
$$;

-- The server's message if a trial fails over a type, or else NULL.
CREATE FUNCTION _idmint.type_fault(host regclass, trial text) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    failing_column text;
BEGIN
    PERFORM _idmint.as_owner(host, trial);
    RETURN NULL;
EXCEPTION
    WHEN undefined_function OR ambiguous_function OR datatype_mismatch THEN
        RETURN sqlerrm;
    WHEN cannot_coerce THEN
        -- A whole row of a WITH query no longer fits its table's type, though the real one will.
        -- Only the cast of a row has a detail, which names the column.
        GET STACKED DIAGNOSTICS failing_column = PG_EXCEPTION_DETAIL;
        RETURN CASE WHEN failing_column = '' THEN sqlerrm END;
    WHEN others THEN
        RETURN NULL;
END
$$;

CREATE FUNCTION _idmint.passes_trial(host regclass, trial text) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM _idmint.as_owner(host, trial);
    RETURN true;
EXCEPTION WHEN others THEN
    RETURN false;
END
$$;

CREATE FUNCTION _idmint.expression_obstacles(
    columns _idmint.column_list, dependents _idmint.dependent_list
) RETURNS SETOF _idmint.obstacle
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    changing constant jsonb := _idmint.changing_queries(columns, dependents);
    tried record;
    fault text;
BEGIN
    FOR tried IN
        SELECT objects.class, objects.object, host.rel AS host, own.query
        FROM (
            SELECT built.class, built.object
            FROM unnest(dependents) AS built
            UNION
            SELECT direct.class, direct.object
            FROM _idmint.users_of_narrow(columns) AS direct
        ) AS objects
        CROSS JOIN _idmint.host_of(objects.class, objects.object) AS host (rel)
        CROSS JOIN _idmint.query_of(objects.class, objects.object, host.rel) AS own (query)
        WHERE own.query IS NOT NULL
    LOOP
        fault := _idmint.type_fault(
            tried.host, _idmint.trial_of(tried.class, tried.object, tried.query, changing, 'new')
        );
        CONTINUE WHEN fault IS NULL;
        -- A WITH query has no row type, primary key or system columns. So the fault counts only
        -- if the old types do not have it too.
        CONTINUE WHEN NOT _idmint.passes_trial(
            tried.host, _idmint.trial_of(tried.class, tried.object, tried.query, changing, 'old')
        );
        RETURN QUERY
        SELECT 'needs_integer', format(
            '%s cannot take a bigint: %s', pg_describe_object(tried.class, tried.object, 0), fault
        );
    END LOOP;
END
$$;
