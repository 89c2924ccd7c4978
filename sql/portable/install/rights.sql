-- Who may use what. A restore or default privileges can change that, so each run of the file sets
-- it right. Grants to named roles stay on the public functions that were there before.

-- Only the installer may create objects in _idmint, or write and lock what is in it.
CREATE FUNCTION _idmint.schema_grants() RETURNS SETOF text
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT format('REVOKE CREATE ON SCHEMA _idmint FROM %s CASCADE', _idmint.role_name(acl.grantee))
    FROM pg_namespace AS nsp
    CROSS JOIN aclexplode(nsp.nspacl) AS acl
    WHERE nsp.nspname = '_idmint'
        AND acl.privilege_type = 'CREATE'
        AND acl.grantee <> nsp.nspowner
    UNION ALL
    SELECT 'GRANT USAGE ON SCHEMA _idmint TO PUBLIC'
    UNION ALL
    SELECT DISTINCT format(
        'REVOKE ALL ON %s FROM %s CASCADE', rel.oid::regclass, _idmint.role_name(acl.grantee)
    )
    FROM pg_class AS rel
    CROSS JOIN aclexplode(rel.relacl) AS acl
    WHERE rel.relnamespace = '_idmint'::regnamespace
        AND acl.privilege_type <> 'SELECT'
        AND acl.grantee <> rel.relowner
    UNION ALL
    SELECT format('GRANT SELECT ON %s TO PUBLIC', rel.oid::regclass)
    FROM pg_class AS rel
    WHERE rel.relnamespace = '_idmint'::regnamespace
        AND rel.relkind IN ('S', 'r', 'v');
END;

-- Whether default privileges have taken EXECUTE from PUBLIC on all of our functions. Nobody would
-- do that to make_id_layout on purpose.
CREATE FUNCTION _idmint.is_stripped() RETURNS boolean
STABLE
RETURN EXISTS (
    SELECT
    FROM pg_proc AS pro
    WHERE (pro.pronamespace, pro.proname) = (_idmint.home(), 'make_id_layout')
        AND pro.proowner = _idmint.installer()
        AND pro.proacl = ARRAY[makeaclitem(pro.proowner, pro.proowner, 'EXECUTE', false)]
);

-- earlier are the public objects that were there before this run.
CREATE FUNCTION _idmint.function_grants(earlier _idmint.text_list, is_stripped boolean)
RETURNS SETOF text
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH routines AS (
        SELECT
            own.object,
            own.name,
            own.identity,
            pro.proowner AS owner,
            pro.proacl AS acl,
            own.identity <> ALL (earlier) AS is_new,
            own.schema <> '_idmint'
            AND own.name IN ('idmint_advance', 'idmint_reset_clock', 'idmint_check') AS is_guarded
        FROM _idmint.own_objects() AS own
        JOIN pg_proc AS pro ON (pro.tableoid, pro.oid) = (own.class, own.object)
    )

    SELECT format(
        'REVOKE ALL ON FUNCTION %s FROM %s CASCADE',
        routines.identity, _idmint.role_name(acl.grantee)
    )
    FROM routines
    CROSS JOIN aclexplode(coalesce(routines.acl, acldefault('f', routines.owner))) AS acl
    WHERE routines.is_guarded
        AND acl.grantee <> routines.owner
        AND (routines.is_new OR acl.grantee = 0)

    UNION ALL
    SELECT format('GRANT EXECUTE ON ROUTINE %s TO PUBLIC', routines.identity)
    FROM routines
    WHERE NOT routines.is_guarded
        AND (routines.is_new OR is_stripped)
        AND NOT has_function_privilege('public', routines.object, 'EXECUTE')

    UNION ALL
    SELECT format('GRANT EXECUTE ON FUNCTION %s TO pg_monitor', routines.identity)
    FROM routines
    WHERE routines.name = 'idmint_check'
        AND (routines.is_new OR is_stripped OR routines.acl IS NULL);
END;

-- The functions of the installer's named layouts lose their grants in the same way. Each has the
-- prefix of a function such as acme_layout(), and has that one's layout in its body.
CREATE FUNCTION _idmint.named_layout_grants() RETURNS SETOF text
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT format('GRANT EXECUTE ON FUNCTION %s TO PUBLIC', member.oid::regprocedure)
    FROM pg_proc AS named
    CROSS JOIN substring(named.proname, '^(.*_)layout$') AS own (prefix)
    CROSS JOIN substring(pg_get_function_sqlbody(named.oid), '^RETURN (.*)$') AS body (layout)
    JOIN pg_proc AS member
        ON member.pronamespace = named.pronamespace
        AND starts_with(member.proname, own.prefix)
    WHERE named.prorettype = _idmint.layout_type()
        AND named.pronargs = 0
        AND member.proowner = _idmint.installer()
        AND NOT member.prosecdef
        AND strpos(
            _idmint.abridged(pg_get_function_sqlbody(member.oid)), _idmint.abridged(body.layout)
        ) > 0;
END;

CREATE FUNCTION _idmint.mend_rights(earlier _idmint.text_list) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    is_stripped constant boolean := _idmint.is_stripped();
    statements text[] := ARRAY(SELECT _idmint.schema_grants())
        || ARRAY(SELECT _idmint.function_grants(earlier, is_stripped));
    statement text;
BEGIN
    IF is_stripped THEN
        statements := statements || ARRAY(SELECT _idmint.named_layout_grants());
    END IF;
    FOREACH statement IN ARRAY statements LOOP
        EXECUTE statement;
    END LOOP;
END
$$;
