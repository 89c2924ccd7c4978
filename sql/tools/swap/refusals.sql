-- What the catalog shows to be in the way of a swap.

CREATE FUNCTION _idmint.table_obstacles(tables _idmint.table_list) RETURNS SETOF _idmint.obstacle
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT found.code, format('%s %s', rel.oid::regclass, found.reason)
    FROM pg_class AS rel
    CROSS JOIN LATERAL (
        VALUES
        ('inheritance', 'inherits from a table, or has children, that are no partitions', EXISTS (
            SELECT
            FROM pg_inherits AS inh
            JOIN pg_class AS child ON child.oid = inh.inhrelid
            WHERE rel.oid IN (inh.inhrelid, inh.inhparent)
                AND NOT child.relispartition
        )),
        ('temporary', 'is temporary', rel.relpersistence = 't'),
        ('typed_table', 'is a typed table', rel.reloftype <> 0),
        (
            'opaque', 'does not keep its rows in its own pages',
            rel.oid IN (SELECT opaque.tbl FROM _idmint.opaque_tables() AS opaque)
        ),
        ('extension_member', 'is managed by an extension', EXISTS (
            SELECT
            FROM pg_depend AS dep
            WHERE (dep.classid, dep.objid, dep.deptype) = (rel.tableoid, rel.oid, 'e')
        ) OR _idmint.is_hypertable(rel.oid)),
        (
            'subscribed',
            'is written by a subscription: drop it from the publication and refresh, '
            'or use ALTER TABLE',
            EXISTS (SELECT FROM pg_subscription_rel AS sub WHERE sub.srrelid = rel.oid)
        ),
        (
            'owner_may_not_create', 'is in a schema where its owner may create nothing',
            NOT _idmint.owner_may_create(rel.oid)
        ),
        ('invalid_index', 'has an index that some of its partitions lack', EXISTS (
            SELECT
            FROM pg_index AS ind
            WHERE (ind.indrelid, ind.indisvalid, rel.relkind) = (rel.oid, false, 'p')
        )),
        ('not_valid', 'has a NOT NULL constraint that is NOT VALID: validate it first', EXISTS (
            SELECT
            FROM pg_constraint AS con
            WHERE (con.conrelid, con.contype, con.convalidated) = (rel.oid, 'n', false)
        ))
    ) AS found (code, reason, applies)
    WHERE rel.oid = ANY (tables)
        AND found.applies;
END;

-- A hidden row would not be copied, and a hidden orphan would pass a foreign key's validation.
CREATE FUNCTION _idmint.hidden_row_obstacles(tables _idmint.table_list)
RETURNS SETOF _idmint.obstacle
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT 'forced_row_security', format(
        '%s has forced row security, which role %I does not bypass', rel.oid::regclass, rol.rolname
    )
    FROM pg_class AS rel
    JOIN pg_roles AS rol ON rol.oid = rel.relowner
    WHERE rel.oid = ANY (tables)
        AND rel.relrowsecurity
        AND rel.relforcerowsecurity
        AND NOT (rol.rolsuper OR rol.rolbypassrls);
END;

-- The objects of a kind that the swap cannot make again.
CREATE FUNCTION _idmint.kind_obstacles(tied _idmint.dependent_list) RETURNS SETOF _idmint.obstacle
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT 'unknown_object', format(
        '%s depends on a table that is replaced, and cannot be moved',
        pg_describe_object(built.class, built.object, 0)
    )
    FROM unnest(tied) AS built
    LEFT JOIN pg_class AS host ON host.oid = built.host
    LEFT JOIN pg_proc AS pro ON (pro.tableoid, pro.oid) = (built.class, built.object)
    WHERE (
        built.class = ANY (
            '{pg_trigger, pg_policy, pg_rewrite, pg_publication_rel, pg_statistic_ext}'::regclass[]
        )
        OR (
            built.class = 'pg_attrdef'::regclass
            AND NOT _idmint.is_built_in(built.class, built.object)
        )
        OR (
            built.class = 'pg_constraint'::regclass
            AND NOT _idmint.is_built_in(built.class, built.object)
            AND built.host <> 0
        )
        OR host.relkind IN ('v', 'm')
        OR pro.prokind IN ('f', 'p')
    ) IS NOT TRUE

    UNION ALL
    SELECT 'other_owner', format(
        'function %s belongs to another role, %s', pro.oid::regprocedure, pro.proowner::regrole
    )
    FROM unnest(tied) AS built
    JOIN pg_proc AS pro ON (pro.tableoid, pro.oid) = (built.class, built.object)
    WHERE NOT _idmint.can_act_as(pro.proowner)
        OR (NOT _idmint.is_trusted(pro.proowner) AND _idmint.relation_of(pro.proowner) IS NULL)

    UNION ALL
    SELECT 'owner_may_not_create', format(
        'materialized view %s is in a schema where its owner may create nothing', filled.view
    )
    FROM _idmint.filled_views(tied) AS filled (view)
    WHERE NOT _idmint.owner_may_create(filled.view);
END;

-- The columns that hold one of these tables' OIDs, which will be those of other tables.
CREATE FUNCTION _idmint.stored_oid_obstacles(tables _idmint.table_list, path text)
RETURNS SETOF _idmint.obstacle
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    holder record;
    found text;
BEGIN
    FOR holder IN
        SELECT att.attrelid::regclass AS tbl, att.attname, att.attlen < 0 AS is_array
        FROM pg_attribute AS att
        JOIN pg_class AS rel ON rel.oid = att.attrelid
        WHERE att.atttypid IN ('regclass'::regtype, 'regclass[]'::regtype)
            AND rel.relkind = 'r'
            AND rel.relpersistence <> 't'
    LOOP
        BEGIN
            found := format(
                'SELECT true FROM ONLY %s WHERE %s '
                'OPERATOR(pg_catalog.&&) %L::pg_catalog.regclass[] LIMIT 1',
                holder.tbl,
                format(CASE WHEN holder.is_array THEN '%I' ELSE 'ARRAY[%I]' END, holder.attname),
                tables
            );
            IF _idmint.can_act_as(_idmint.owner_of(holder.tbl)) THEN
                found := _idmint.as_owner(holder.tbl, _idmint.reading(holder.tbl, path) || found);
            ELSE
                CONTINUE WHEN _idmint.table_has_code(holder.tbl, written => false)
                    OR row_security_active(holder.tbl);
                EXECUTE found INTO found;
            END IF;
        EXCEPTION WHEN insufficient_privilege THEN
            CONTINUE;
        END;
        IF found IS NOT NULL THEN
            RETURN QUERY SELECT 'stored_oid', format(
                '%s.%I holds the OID of a table that is replaced: store its name for that time',
                holder.tbl, holder.attname
            ) COLLATE "default";
        END IF;
    END LOOP;
END
$$;

-- tied is _idmint.tied_to of the tables.
CREATE FUNCTION _idmint.tie_obstacles(tables _idmint.table_list, tied _idmint.dependent_list)
RETURNS SETOF _idmint.obstacle
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    own constant _idmint.dependent_list := ARRAY(
        SELECT ('pg_class', given.tbl, given.tbl, 0)::_idmint.dependent
        FROM unnest(tables) AS given (tbl)
    );
    referring constant regclass[] := ARRAY(
        SELECT _idmint.descendants(con.host) FROM _idmint.foreign_keys_of(tables) AS con
    );
BEGIN
    RETURN QUERY
    SELECT * FROM _idmint.table_obstacles(tables)
    UNION
    SELECT * FROM _idmint.hidden_row_obstacles(referring)
    UNION
    SELECT * FROM _idmint.kind_obstacles(tied)
    UNION
    SELECT *
    FROM _idmint.owner_obstacles(
        tables::regclass[] || referring || ARRAY(SELECT built.host FROM unnest(tied) AS built)
    )
    UNION
    SELECT *
    FROM _idmint.rebuild_obstacles(tied || own) AS found
    WHERE found.code <> 'unknown_object';
END
$$;

CREATE FUNCTION _idmint.swap_obstacles(tables _idmint.table_list, path text)
RETURNS SETOF _idmint.obstacle
BEGIN ATOMIC
    SELECT * FROM _idmint.tie_obstacles(tables, ARRAY(SELECT _idmint.tied_to(tables)))
    UNION ALL
    SELECT * FROM _idmint.stored_oid_obstacles(tables, path);
END;

-- The statement that gives a subscriber an empty table for one that the tools use for a while.
CREATE FUNCTION _idmint.stub(beside regclass, name text, columns text) RETURNS text
STABLE SET search_path = pg_catalog, pg_temp
RETURN CASE WHEN _idmint.publishes_new_tables(beside) THEN format(
    'CREATE TABLE IF NOT EXISTS %s (%s);', _idmint.name_beside(beside, name), columns
) END;

-- The columns of such a table. A subscriber skips its rows, so their types do not matter.
CREATE FUNCTION _idmint.stub_columns(tbl regclass) RETURNS text
STABLE
BEGIN ATOMIC
    SELECT string_agg(quote_ident(att.attname) || ' text', ', ' ORDER BY att.attnum)
    FROM pg_attribute AS att
    WHERE att.attrelid = tbl
        AND att.attnum > 0
        AND NOT att.attisdropped;
END;

CREATE FUNCTION _idmint.view_stubs(tables _idmint.table_list) RETURNS SETOF text
STABLE
BEGIN ATOMIC
    SELECT _idmint.stub(
        pair.old, _idmint.stand_in_name(pair.old) || '_rows', _idmint.stub_columns(pair.old)
    )
    FROM _idmint.view_pairs(tables) AS pair;
END;

-- A subscriber to all tables, or to a schema, stops at the first table that it lacks.
CREATE FUNCTION _idmint.demand_stubs(stubs _idmint.text_list) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    answer constant text := current_setting('idmint_swap.subscribers_ready', true);
BEGIN
    IF array_to_string(stubs, '') <> '' AND nullif(btrim(answer), '')::boolean IS NOT TRUE THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'a publication would take in the tables that idmint works with',
            DETAIL = E'Its subscribers would stop at them. Run this on each of them first:\n'
                || array_to_string(stubs, E'\n'),
            HINT = 'Then run SET idmint_swap.subscribers_ready = on here, and call again. '
                'Drop those tables once the subscribers have caught up with the end.';
    END IF;
END
$$;
