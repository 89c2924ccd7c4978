-- What only a trial shows to be in the way of a conversion, or of the next INSERT. It runs as the owner of the table.

CREATE FUNCTION _idmint_value_obstacles(columns idmint_column[], sample bigint, path text) RETURNS SETOF text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    rule record;
    value bigint;
    passes boolean[];
BEGIN
    FOR rule IN SELECT rel, attnum, tests.* FROM unnest(columns) AS keys, LATERAL (
               SELECT pg_get_expr(conbin, conrelid), false, format('constraint %I on %s would refuse new IDs', conname, rel)
                 FROM pg_constraint WHERE (conrelid, contype, conkey) = (rel, 'c', ARRAY[attnum])
               UNION ALL
               SELECT format('%I::%s IS NOT NULL', a.attname, atttypid::regtype), false,
                      format('domain %s of %s.%I would refuse new IDs', atttypid::regtype, rel, a.attname)
                 FROM pg_attribute a JOIN pg_type t ON t.oid = atttypid
                WHERE (attrelid, a.attnum) = (rel, keys.attnum) AND typtype = 'd' AND NOT narrow
               UNION ALL
               SELECT format('pg_catalog.pg_column_size(%s) >= 0', expression), true,
                      format('column %I of %s cannot be generated from new IDs', name, rel)
                 FROM @extschema@._idmint_generated_from(rel, attnum) WHERE NOT narrow
               UNION ALL
               SELECT format('pg_catalog.pg_column_size(ROW(%s)) > 0', pg_get_expr(indexprs, rel)), true,
                      format('index %s cannot be computed for new IDs', indexrelid::regclass)
                 FROM pg_index WHERE indrelid = rel AND indexprs IS NOT NULL
               UNION ALL
               SELECT (SELECT coalesce(string_agg(coalesce(pg_get_partition_constraintdef(inhrelid), 'true'), ' OR '), 'false')
                         FROM pg_inherits WHERE inhparent = rel), false,
                      format('%s has no partition for new IDs; see idmint_create_partitions', rel)
                 FROM pg_partitioned_table
                WHERE (partrelid, partnatts, partattrs[0]) = (rel, 1, attnum) AND partstrat <> 'h' AND NOT narrow AND NOT inherited
           ) AS tests (test, reads_others, obstacle)
    LOOP
        passes := '{}'::boolean[];
        FOREACH value IN ARRAY ARRAY[sample, 1] LOOP
            BEGIN
                passes := passes || @extschema@._idmint_as_owner(rule.rel, @extschema@._idmint_reading(rule.rel, path) || (
                    SELECT format('SELECT %s FROM (SELECT %s) AS new', rule.test, string_agg(
                               CASE attnum WHEN rule.attnum THEN value || '::bigint' ELSE format('(NULL::%s).%I', rule.rel, attname) END
                               || ' AS ' || quote_ident(attname), ', '))
                      FROM pg_attribute WHERE attrelid = rule.rel AND attnum > 0 AND NOT attisdropped))::boolean;
            EXCEPTION
                WHEN data_exception OR integrity_constraint_violation OR raise_exception THEN passes := passes || false;
                -- A function that takes no bigint is found by _idmint_type_obstacles. Another role's table may not be tried.
                WHEN syntax_error_or_access_rule_violation THEN passes := passes || true;
            END;
            EXIT WHEN passes[1] IS NOT FALSE;
        END LOOP;
        -- The row's other columns are NULL. If a small key fails too, they are to blame.
        IF NOT passes[1] AND (passes[2] OR NOT rule.reads_others) THEN
            RETURN NEXT rule.obstacle;
        END IF;
    END LOOP;
END
$$;
COMMENT ON FUNCTION _idmint_value_obstacles(idmint_column[], bigint, text) IS 'internal: what would refuse a new ID';

CREATE FUNCTION _idmint_query_of(class regclass, object oid, host regclass) RETURNS text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT rtrim(pg_get_viewdef(host), ';') WHERE class = 'pg_class'::regclass AND object = host
    UNION ALL
    SELECT format('SELECT %s FROM %s', expressions, host) FROM (
        SELECT concat_ws(', ', pg_get_expr(polqual, host), pg_get_expr(polwithcheck, host))
          FROM pg_policy WHERE (tableoid, oid) = (class, object)
        UNION ALL
        SELECT pg_get_expr(conbin, host) FROM pg_constraint WHERE (tableoid, oid) = (class, object)
        UNION ALL
        SELECT concat_ws(', ', pg_get_expr(indexprs, host), pg_get_expr(indpred, host))
          FROM pg_index WHERE ('pg_class'::regclass, indexrelid) = (class, object)
    ) AS found (expressions) WHERE expressions <> ''
    UNION ALL
    SELECT format('SELECT %s FROM %s AS old, %2$s AS new', substring(pg_get_triggerdef(oid) FROM ' WHEN (.*) EXECUTE FUNCTION '), host)
      FROM pg_trigger WHERE (tableoid, oid) = (class, object) AND tgqual IS NOT NULL
$$;
COMMENT ON FUNCTION _idmint_query_of(regclass, oid, regclass) IS 'internal: a query that has the expressions of an object in it';

-- Each object's expressions are parsed against WITH queries that stand in for the tables and views as they will be.
CREATE FUNCTION _idmint_type_obstacles(columns idmint_column[], dependents idmint_dependent[]) RETURNS SETOF text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    -- For each such relation, by its OID: its level and its query.
    stand_ins constant jsonb := (
        SELECT jsonb_object_agg(rel::oid, jsonb_build_array(level, query)) FROM (
            SELECT rel, 0, format('SELECT %s FROM %s', (
                       SELECT string_agg(quote_ident(attname) || CASE WHEN attnum = ANY (attnums) THEN '::/* wide */bigint' || CASE WHEN attlen < 0 THEN '[]' ELSE '' END
                                                                        ELSE '' END,
                                         ', ' ORDER BY attnum)
                         FROM pg_attribute WHERE attrelid = rel AND attnum > 0 AND NOT attisdropped), rel)
              FROM (SELECT rel, array_agg(attnum) FROM unnest(columns) WHERE narrow GROUP BY rel) AS tables (rel, attnums)
            UNION ALL
            SELECT host, level, @extschema@._idmint_query_of(class, object, host) FROM unnest(dependents) WHERE object = host
        ) AS found (rel, level, query));
    tried record;
    used record;
    query text;
    fault text;
BEGIN
    FOR tried IN
        SELECT * FROM (SELECT class, object, host FROM unnest(dependents)
                       UNION
                       SELECT class, object, host
                         FROM unnest(columns), @extschema@._idmint_users_of('pg_class'::regclass, rel::oid, attnum::integer)
                        WHERE narrow) AS objects,
                      @extschema@._idmint_query_of(class, object, host) AS own
         WHERE own IS NOT NULL
    LOOP
        query := format('last AS (%s) SELECT', tried.own);
        FOR used IN
            WITH RECURSIVE below (class, object) AS (
                VALUES (tried.class::oid, tried.object)
                UNION
                SELECT refclassid, refobjid
                  FROM below,
                       LATERAL (SELECT class, object UNION ALL SELECT tableoid, oid FROM pg_rewrite WHERE ev_class = object) AS own (c, o)
                  JOIN pg_depend ON (classid, objid, refclassid) = (c, o, 'pg_class'::regclass)
            )
            SELECT object::regclass::text AS name, stand_ins -> object::text AS stand_in,
                   (SELECT quote_ident(relname) FROM pg_class WHERE oid = object) AS short
              FROM below WHERE object <> tried.object AND stand_ins ? object::text
             ORDER BY stand_ins -> object::text -> 0 DESC
        LOOP
            query := format('%s AS (%s), %s', used.short, used.stand_in ->> 1, regexp_replace(
                query, '(?<=[ (])' || regexp_replace(used.name, E'\\W', E'\\\\\\&', 'g') || E'(?![\\w$(])',
                replace(used.short, E'\\', E'\\\\'), 'g'));
        END LOOP;
        fault := NULL;
        BEGIN
            PERFORM @extschema@._idmint_as_owner(tried.host, 'WITH ' || query);
        EXCEPTION
            WHEN undefined_function OR ambiguous_function OR datatype_mismatch OR cannot_coerce THEN
                -- A whole row of a stand-in is a record, which no longer fits its table's type.
                fault := CASE WHEN sqlerrm !~ '[[:<:]]record[[:>:]]' THEN sqlerrm END;
            WHEN others THEN NULL;
        END;
        CONTINUE WHEN fault IS NULL;
        -- A stand-in has no row type, primary key or system columns. So the fault counts only if the old types do not have it too.
        BEGIN
            PERFORM @extschema@._idmint_as_owner(tried.host, 'WITH ' || regexp_replace(query, '::/[*] wide [*]/bigint([[][]])?', '', 'g'));
            RETURN NEXT format('%s cannot take a bigint: %s', pg_describe_object(tried.class, tried.object, 0), fault);
        EXCEPTION WHEN others THEN
            NULL;
        END;
    END LOOP;
END
$$;
COMMENT ON FUNCTION _idmint_type_obstacles(idmint_column[], idmint_dependent[])
    IS 'internal: what passes a widened column to something that takes only an integer';
