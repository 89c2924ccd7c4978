-- Keeping one role's code from running with another's rights. Planning a query on a table can run
-- its owner's code, and so can parsing a constant of a domain.

-- Whether a role is the current one or a superuser, so that its code gains no rights.
CREATE FUNCTION _idmint.is_trusted(role oid) RETURNS boolean
STABLE
RETURN EXISTS (
    SELECT
    FROM pg_roles AS rol
    WHERE rol.oid = role
        AND (rol.rolsuper OR rol.rolname = current_user)
);

-- An object, the functions, operators and types that it uses, and what those use. The search stops
-- at the functions of idmint and of trusted roles.
CREATE FUNCTION _idmint.code_under(top_class regclass, top_object oid)
RETURNS TABLE (class oid, object oid)
STABLE ROWS 5
BEGIN ATOMIC
    WITH RECURSIVE used (class, object) AS (
        SELECT top_class::oid, top_object
        UNION
        SELECT below.class, below.object
        FROM used
        CROSS JOIN LATERAL (
            SELECT dep.refclassid, dep.refobjid
            FROM pg_depend AS dep
            WHERE (dep.classid, dep.objid) = (used.class, used.object)
                AND (
                    dep.refclassid = ANY ('{pg_proc, pg_operator, pg_type}'::regclass[])
                    OR dep.classid = 'pg_type'::regclass
                )
            UNION ALL
            SELECT con.tableoid, con.oid
            FROM pg_constraint AS con
            WHERE ('pg_type'::regclass, con.contypid) = (used.class, used.object)
            UNION ALL
            SELECT 'pg_class'::regclass, typ.typrelid
            FROM pg_type AS typ
            WHERE (typ.tableoid, typ.oid) = (used.class, used.object)
                AND typ.typrelid <> 0
            UNION ALL
            SELECT rul.tableoid, rul.oid
            FROM pg_rewrite AS rul
            WHERE ('pg_class'::regclass, rul.ev_class) = (used.class, used.object)
        ) AS below (class, object)
        WHERE NOT EXISTS (
            SELECT
            FROM pg_proc AS pro
            WHERE (pro.tableoid, pro.oid) = (below.class, below.object)
                AND (_idmint.is_trusted(pro.proowner) OR pro.proowner = _idmint.installer())
        )
    )

    SELECT used.class, used.object
    FROM used;
END;

-- The functions that a stored expression calls. The catalog records no call of the server's own.
CREATE FUNCTION _idmint.calls_in(tree pg_node_tree) RETURNS SETOF oid
IMMUTABLE ROWS 2
BEGIN ATOMIC
    SELECT called.match[1]::oid
    FROM regexp_matches(tree::text, ':funcid ([0-9]+)', 'g') AS called (match);
END;

-- Whether a function's body, or a check, may do more than call what the catalog lists for it. A
-- body in quotes has no tree. Some of the server's functions run a query that they are given.
CREATE FUNCTION _idmint.may_run_anything(tree pg_node_tree) RETURNS boolean
STABLE
RETURN tree IS NULL
    OR tree::text ~ '[{](SUBLINK|RANGETBLENTRY) '
    OR EXISTS (
        SELECT
        FROM _idmint.calls_in(tree) AS called (routine)
        JOIN pg_proc AS pro ON pro.oid = called.routine
        WHERE pro.provolatile <> 'i'
            AND pro.pronargs > 0
            AND pro.proname !~ '^s(now|ony)flake_'
    );

-- Whether an object may run code of a role that has fewer rights. A function in standard SQL, such
-- as a named layout's, is no more than what it calls.
CREATE FUNCTION _idmint.has_code(class regclass, object oid) RETURNS boolean
STABLE STRICT
RETURN EXISTS (
    SELECT
    FROM _idmint.code_under(has_code.class, has_code.object) AS used
    CROSS JOIN LATERAL (
        SELECT pro.prosqlbody
        FROM pg_proc AS pro
        WHERE (pro.tableoid, pro.oid) = (used.class, used.object)
        UNION ALL
        SELECT con.conbin
        FROM pg_constraint AS con
        WHERE (con.tableoid, con.oid) = (used.class, used.object)
            AND con.contype = 'c'
        OFFSET 0
    ) AS body (tree)
    WHERE _idmint.may_run_anything(body.tree)
);

-- The parts of a table that the server looks at when it reads the table, or else writes it.
CREATE FUNCTION _idmint.active_parts(tbl regclass, written boolean)
RETURNS TABLE (class regclass, object oid)
STABLE ROWS 2
BEGIN ATOMIC
    SELECT rel.tableoid::regclass, rel.oid
    FROM pg_class AS rel
    WHERE rel.oid = tbl
        AND (written OR rel.relkind = 'p')
    UNION ALL
    SELECT 'pg_class'::regclass, ind.indexrelid
    FROM pg_index AS ind
    WHERE ind.indrelid = tbl
        AND (ind.indexprs IS NOT NULL OR ind.indpred IS NOT NULL)
    UNION ALL
    SELECT stx.tableoid::regclass, stx.oid
    FROM pg_statistic_ext AS stx
    WHERE stx.stxrelid = tbl
    UNION ALL
    SELECT con.tableoid::regclass, con.oid
    FROM pg_constraint AS con
    WHERE con.conrelid = tbl
        AND con.contype = 'c'
    UNION ALL
    SELECT def.tableoid::regclass, def.oid
    FROM pg_attrdef AS def
    JOIN pg_attribute AS att ON (att.attrelid, att.attnum) = (def.adrelid, def.adnum)
    WHERE def.adrelid = tbl
        AND att.attgenerated <> ''
        AND written
    UNION ALL
    SELECT trg.tableoid::regclass, trg.oid
    FROM pg_trigger AS trg
    WHERE trg.tgrelid = tbl
        AND NOT trg.tgisinternal
        AND written;
END;

-- Whether reading a table, or else writing it, may run code of a role that has fewer rights.
-- Where it cannot tell, the answer is yes.
CREATE FUNCTION _idmint.table_has_code(tbl regclass, written boolean) RETURNS boolean
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    owner constant regrole := _idmint.owner_of(tbl);
BEGIN
    IF owner IS NULL OR written IS NULL THEN
        RETURN true;
    ELSIF _idmint.is_trusted(owner) THEN
        RETURN false;
    ELSIF written AND EXISTS (SELECT FROM pg_rewrite AS rul WHERE rul.ev_class = tbl) THEN
        RETURN true;
    END IF;
    RETURN EXISTS (
        SELECT
        FROM _idmint.active_parts(tbl, written) AS part
        WHERE _idmint.has_code(part.class, part.object)
    );
END
$$;

-- Refuses if a table has code, and the caller has more rights than its owner.
CREATE FUNCTION _idmint.refuse_to_lend(tbl regclass, written boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    author regrole;
BEGIN
    SELECT rel.relowner
    INTO author
    FROM _idmint.descendants(tbl) AS member (rel)
    JOIN pg_class AS rel ON rel.oid = member.rel
    WHERE pg_has_role(rel.relowner, 'USAGE')
        AND _idmint.table_has_code(member.rel, written)
    LIMIT 1;
    IF FOUND THEN
        RAISE insufficient_privilege USING
            MESSAGE = format(
                '%s %s would run code of role %s with your rights',
                CASE WHEN written THEN 'filling' ELSE 'reading' END, tbl, author
            ),
            DETAIL = 'The table has triggers, rules, checks or indexes that call its functions.',
            HINT = format('Connect as %s.', author);
    END IF;
END
$$;

-- The statement that opens the search path, since an index may be on a function that names another
-- without its schema. What follows it must qualify every name, operators too.
CREATE FUNCTION _idmint.opening(tbl regclass, path text) RETURNS text
STABLE
BEGIN ATOMIC
    SELECT format('SELECT pg_catalog.set_config(''search_path'', %L, true); ', concat_ws(
        ', ',
        'pg_catalog', nullif(btrim(path), ''), rel.relnamespace::regnamespace, 'public, pg_temp'
    ))
    FROM pg_class AS rel
    WHERE rel.oid = tbl;
END;

-- The same before a query on a table, which must see all rows or fail.
CREATE FUNCTION _idmint.reading(tbl regclass, path text) RETURNS text
STABLE
RETURN 'SELECT pg_catalog.set_config(''row_security'', ''off'', true); '
    || _idmint.opening(tbl, path);
