-- Keeping one role's code from running with another's rights. Planning a query on a table can run its owner's code,
-- and so can parsing a constant of a domain.

CREATE FUNCTION _idmint_is_trusted(role oid) RETURNS boolean STABLE STRICT LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT theirs.rolsuper OR theirs.oid = ours.oid FROM pg_roles theirs, pg_roles ours WHERE theirs.oid = role AND ours.rolname = current_user
$$;
COMMENT ON FUNCTION _idmint_is_trusted(oid)
    IS 'internal: whether a role is the current one or a superuser, so that its code gains no rights';

-- A function in standard SQL, such as a named layout's, is no more than what it calls.
CREATE FUNCTION _idmint_has_code(class regclass, object oid) RETURNS boolean
STABLE STRICT LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE used (class, object) AS (
        SELECT class::oid, object
        UNION
        SELECT next.* FROM used, LATERAL (
            SELECT refclassid, refobjid FROM pg_depend
             WHERE (classid, objid) = (used.class, used.object)
               AND (refclassid = ANY ('{pg_proc, pg_operator, pg_type}'::regclass[]) OR classid = 'pg_type'::regclass)
            UNION ALL SELECT tableoid, oid FROM pg_constraint WHERE ('pg_type'::regclass, contypid) = (used.class, used.object)
            UNION ALL SELECT 'pg_class'::regclass, typrelid FROM pg_type WHERE (tableoid, oid) = (used.class, used.object) AND typrelid <> 0
            UNION ALL SELECT tableoid, oid FROM pg_rewrite WHERE ('pg_class'::regclass, ev_class) = (used.class, used.object)
        ) AS next (class, object)
         WHERE NOT EXISTS (SELECT FROM pg_proc WHERE (tableoid, oid) = (next.class, next.object)
                              AND (@extschema@._idmint_is_trusted(proowner)
                                   OR proowner = (SELECT typowner FROM pg_type WHERE oid = '@extschema@.id_layout'::regtype)))
    )
    SELECT EXISTS (
        SELECT FROM used, LATERAL (
                   SELECT prosqlbody::text FROM pg_proc WHERE (tableoid, oid) = (used.class, used.object)
                   UNION ALL SELECT conbin::text FROM pg_constraint WHERE (tableoid, oid) = (used.class, used.object) AND contype = 'c'
               ) AS trees (tree)
         -- The catalog records no call of the server's own functions, some of which run a query that they are given.
         WHERE tree IS NULL OR tree ~ '[{](SUBLINK|RANGETBLENTRY) ' OR EXISTS (
                   SELECT FROM regexp_matches(tree, ':funcid ([0-9]+)', 'g') AS called JOIN pg_proc ON oid = called[1]::oid
                    WHERE provolatile <> 'i' AND pronargs > 0 AND proname !~ '^s(now|ony)flake_'))
$$;
COMMENT ON FUNCTION _idmint_has_code(regclass, oid) IS 'internal: whether an object may run code of a role that has fewer rights';

CREATE FUNCTION _idmint_table_has_code(tbl regclass, written boolean) RETURNS boolean
STABLE STRICT LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT NOT @extschema@._idmint_is_trusted(relowner) AND EXISTS (
               SELECT FROM (SELECT 'pg_class'::regclass::oid, indexrelid FROM pg_index
                             WHERE indrelid = tbl AND (indexprs IS NOT NULL OR indpred IS NOT NULL)
                            UNION ALL SELECT tableoid, oid FROM pg_statistic_ext WHERE stxrelid = tbl
                            UNION ALL SELECT 'pg_class'::regclass, tbl WHERE written OR relkind = 'p'
                            UNION ALL SELECT tableoid, oid FROM pg_constraint WHERE conrelid = tbl AND contype = 'c'
                            UNION ALL SELECT d.tableoid, d.oid FROM pg_attrdef d JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
                                       WHERE adrelid = tbl AND attgenerated <> '' AND written
                            UNION ALL SELECT tableoid, oid FROM pg_trigger WHERE tgrelid = tbl AND NOT tgisinternal AND written
                    ) AS parts (class, object)
                WHERE @extschema@._idmint_has_code(class::regclass, object)
               UNION ALL SELECT FROM pg_rewrite WHERE ev_class = tbl AND written)
      FROM pg_class WHERE oid = tbl
$$;
COMMENT ON FUNCTION _idmint_table_has_code(regclass, boolean)
    IS 'internal: whether reading a table, or else writing it, may run code of a role that has fewer rights';

CREATE FUNCTION _idmint_refuse_to_lend(tbl regclass, written boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    lender constant regrole := (SELECT relowner FROM @extschema@._idmint_descendants(tbl) AS member JOIN pg_class ON oid = member
                                 WHERE pg_has_role(relowner, 'USAGE') AND @extschema@._idmint_table_has_code(member, written) LIMIT 1);
BEGIN
    IF lender IS NOT NULL THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('%s %s would run code of role %s with your rights', CASE WHEN written THEN 'filling' ELSE 'reading' END, tbl, lender),
            DETAIL = 'The table has triggers, rules, checks or indexes that call its functions.', HINT = format('Connect as %s.', lender);
    END IF;
END
$$;
COMMENT ON FUNCTION _idmint_refuse_to_lend(regclass, boolean)
    IS 'internal: an error if a table has code, and the caller has more rights than its owner';

-- An index may be on a function that names another without its schema.
CREATE FUNCTION _idmint_reading(tbl regclass, path text) RETURNS text STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT format('SELECT pg_catalog.set_config(%L, %L, true), pg_catalog.set_config(%L, %L, true); ', 'row_security', 'off', 'search_path',
                  concat_ws(', ', 'pg_catalog', nullif(btrim(path), ''), relnamespace::regnamespace, 'public, pg_temp'))
      FROM pg_class WHERE oid = tbl
$$;
COMMENT ON FUNCTION _idmint_reading(regclass, text)
    IS 'internal: the settings that go before a query on a table: it sees all rows or fails, and finds names on this path';
