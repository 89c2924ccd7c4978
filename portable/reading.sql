-- Reading defaults, expressions and IDs, which the extension does in its library.

-- Once the planner has inlined what wraps a generator, and filled in the default arguments, the layout stands as a constant.
CREATE FUNCTION _idmint_planned_layout(planned text) RETURNS text IMMUTABLE
    RETURN substring(planned FROM replace('^[(]*SCHEMAs(?:now|ony)flake_(?:generate|nextval)[(]''([^'']*)''::SCHEMAid_layout[,)]',
                                          'SCHEMA', '(?:"[^"]*"|[^(''])+[.]'));

-- A default names no column, so it is read with no lock.
CREATE FUNCTION _idmint_read_default(tbl regclass, attnum smallint, passive boolean) RETURNS id_layout
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET quote_all_identifiers = off AS $$
DECLARE
    found record;
    plan json;
BEGIN
    SELECT coalesce(pg_get_expr(adbin, 0), pg_get_expr(typdefaultbin, 0)) AS expression, relowner::regrole AS owner,
           CASE WHEN @extschema@._idmint_can_act_as(relowner) THEN false
                WHEN d.oid IS NULL THEN @extschema@._idmint_has_code('pg_type'::regclass, t.oid)
                ELSE @extschema@._idmint_has_code('pg_attrdef'::regclass, d.oid) END AS has_code
      INTO found
      FROM pg_attribute a JOIN pg_type t ON t.oid = atttypid JOIN pg_class c ON c.oid = attrelid
      LEFT JOIN pg_attrdef d ON (adrelid, adnum) = (attrelid, a.attnum)
     WHERE (attrelid, a.attnum) = (tbl, _idmint_read_default.attnum) AND attgenerated = '';
    IF (found.expression ~ '^[(]*("[^"]*"|[^(''])+[.]') IS NOT TRUE OR found.has_code AND passive THEN
        RETURN NULL;
    ELSIF found.has_code THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('the default calls a function of role %s', found.owner), HINT = format('Run SET ROLE %s first.', found.owner);
    END IF;
    EXECUTE 'EXPLAIN (VERBOSE, FORMAT json) SELECT ' || found.expression INTO plan;
    RETURN @extschema@.make_id_layout(@extschema@._idmint_planned_layout(plan #>> '{0, Plan, Output, 0}'));
END
$$;

-- A reader's layout is its argument, or that of its family. A named layout's stands in the body of its function.
CREATE FUNCTION _idmint_other_layout(tree pg_node_tree, tbl regclass, attnum smallint, layout id_layout) RETURNS id_layout
STRICT LANGUAGE sql SET search_path = pg_catalog, pg_temp SET quote_all_identifiers = off SET lock_timeout = '20ms' AS $$
    SELECT read FROM pg_attribute a,
           regexp_matches(pg_get_expr(tree, tbl), '((?:"[^"]*"|[[:alnum:]_]+)[.]([[:alnum:]_]+))_(?:timestamp|node|sequence|era|datacenter|worker|machine)'
                                                  '[(][(]?("[^"]*"|[[:alnum:]_]+)(?:[)]::[^,()]*)?(?:, (?:layout => )?([^)]*[(][)]|[^)]*))?[)]', 'g') AS call,
           LATERAL (SELECT CASE WHEN call[4] ~ '^[(]*''' THEN call[4]
                                WHEN call[4] ~ '_layout[(][)]$' THEN pg_get_function_sqlbody(to_regprocedure(call[4]))
                                WHEN call[4] IS NOT NULL THEN NULL
                                WHEN call[2] IN ('snowflake', 'sonyflake') THEN quote_literal(replace(call[2], 'snowflake', 'twitter'))
                                ELSE pg_get_function_sqlbody(to_regprocedure(call[1] || '_layout()')) END) AS written (spelling),
           @extschema@.make_id_layout(substring(spelling FROM '''([^'']*)''')) AS read
     WHERE (attrelid, a.attnum) = (tbl, $3) AND call[3] = quote_ident(attname) AND read::text <> @extschema@.make_id_layout(layout)::text
     LIMIT 1
$$;

CREATE FUNCTION _idmint_newest_id(tbl regclass, attnum smallint, layout id_layout) RETURNS timestamptz
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
DECLARE
    query constant text := @extschema@._idmint_newest_query(tbl, attnum, layout);
    newest bigint;
BEGIN
    IF query IS NOT NULL THEN
        EXECUTE @extschema@._idmint_before_reading(tbl) || query INTO newest;
    END IF;
    RETURN @extschema@.snowflake_timestamp(newest, layout);
END
$$;

CREATE FUNCTION _idmint_passed(layout id_layout) RETURNS timestamptz VOLATILE
    RETURN (SELECT greatest(clock_timestamp(), _idmint_time(pg_sequence_last_value(mark) * tick_ms))
              FROM _idmint_counters() WHERE tick_ms = (_idmint_shape_of(layout)).tick_ms);

-- The limits are the extension's: 100,000 IDs of other nodes, and 1,024 pages without an index.
CREATE FUNCTION _idmint_ids_ahead(tbl regclass, attnum smallint, layout id_layout) RETURNS TABLE (newest timestamptz, unread text)
STRICT ROWS 1 LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = off SET lock_timeout = '20ms' AS $$
DECLARE
    col constant name := (SELECT attname FROM pg_attribute a JOIN pg_class c ON c.oid = attrelid
                           WHERE (attrelid, a.attnum) = (tbl, _idmint_ids_ahead.attnum) AND relkind = 'r');
BEGIN
    IF col IS NULL THEN
        RETURN;
    ELSIF NOT EXISTS (SELECT FROM pg_index JOIN pg_class ON oid = indexrelid JOIN pg_am a ON a.oid = relam
                       WHERE (indrelid, indkey[0], amname) = (tbl, attnum, 'btree') AND indisvalid AND indpred IS NULL)
          AND pg_relation_size(tbl) > 1024 * current_setting('block_size')::bigint THEN
        unread := 'unindexed';
    ELSE
        EXECUTE @extschema@._idmint_before_reading(tbl) || format(
            'SELECT pg_catalog.max(%1$s.snowflake_timestamp(id, %2$L::%1$s.id_layout))
                        FILTER (WHERE %1$s.snowflake_node(id, %2$L::%1$s.id_layout) = %3$s),
                    CASE WHEN pg_catalog.count(*) > 100000::bigint THEN ''crowded'' END
               FROM (SELECT %4$I::bigint FROM ONLY %5$s WHERE %1$s.snowflake_between(
                         %4$I::bigint, %6$L::timestamptz, ''infinity''::timestamptz, %2$L::%1$s.id_layout) LIMIT 100001) AS ids (id)',
            '@extschema@', layout, @extschema@._idmint_node(), col, tbl, @extschema@._idmint_passed(layout)) INTO newest, unread;
        -- Inserts may have gone on meanwhile.
        newest := CASE WHEN newest >= @extschema@._idmint_passed(layout) THEN newest END;
        unread := CASE WHEN newest IS NULL THEN unread END;
    END IF;
    -- Rolling this block back frees its locks.
    RAISE SQLSTATE 'IDM01';
EXCEPTION
    WHEN SQLSTATE 'IDM01' THEN RETURN NEXT;
    WHEN lock_not_available THEN RETURN QUERY SELECT NULL::timestamptz, 'locked';
END
$$;

-- Planning the search costs more than all else, so the session keeps up to 16. A caller could prepare other SQL under one of their names,
-- so the text is checked at each call.
CREATE FUNCTION _idmint_highest_key(tbl regclass, col name, low bigint, high bigint) RETURNS bigint
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    kept constant text := 'idmint_' || to_hex(hashoid(tbl) & 15);
    preparation constant text :=
        format('PREPARE %s (bigint, bigint) AS SELECT %I::bigint FROM %s t WHERE %2$I BETWEEN $1 AND $2 ORDER BY t.%2$I DESC LIMIT 1', kept, col, tbl);
    prepared text;
    highest bigint;
BEGIN
    SELECT statement INTO prepared FROM pg_prepared_statements WHERE name = kept;
    IF prepared IS DISTINCT FROM preparation THEN
        IF FOUND THEN
            EXECUTE 'DEALLOCATE ' || kept;
        END IF;
        EXECUTE preparation;
    END IF;
    EXECUTE format('EXECUTE %s (%s, %s)', kept, low, high) INTO highest;
    RETURN highest;
END
$$;
