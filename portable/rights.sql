-- Who may call what. A restore, default privileges or a GRANT on a whole schema can change that, so nothing here trusts PUBLIC.

-- Inside a definer's function, the caller is the session's role.
CREATE FUNCTION _idmint_demand_right(routine regprocedure) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    caller constant name := coalesce(nullif(current_setting('role'), 'none'), session_user);
BEGIN
    IF (SELECT NOT has_function_privilege('public', oid, 'EXECUTE') OR pg_has_role(caller, proowner, 'USAGE')
               OR EXISTS (SELECT FROM aclexplode(proacl) WHERE CASE grantee WHEN 0 THEN false ELSE pg_has_role(caller, grantee, 'USAGE') END)
          FROM pg_proc WHERE oid = routine) IS NOT TRUE THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('permission denied for function %s', routine), DETAIL = 'A grant to PUBLIC does not count for it.',
            HINT = format('Its owner can run GRANT EXECUTE ON FUNCTION %s TO %I.', routine, caller);
    END IF;
END
$$;

CREATE FUNCTION _idmint_guarded() RETURNS name[] IMMUTABLE RETURN '{idmint_advance, idmint_reset_clock, idmint_check}'::name[];

-- Every run of the file does this. `earlier` are the objects that were there before it, whose grants to named roles stay.
CREATE FUNCTION _idmint_mend_rights(earlier oid[]) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    -- Nobody takes an internal function from every role on purpose: default privileges have done that to them all.
    is_stripped constant boolean := (SELECT proacl = ARRAY[makeaclitem(proowner, proowner, 'EXECUTE', false)]
                                       FROM pg_proc WHERE oid = '@extschema@._idmint_refuse'::regproc);
    statement text;
BEGIN
    FOR statement IN
        WITH ours AS (
            SELECT object, kind, identity, owner, name, (object = ANY (earlier)) IS NOT TRUE AS is_new
              FROM @extschema@._idmint_objects() WHERE format('; %s %s ', class, object) IN (SELECT @extschema@.idmint_dump_filter())
        )
        SELECT line FROM (
            SELECT 1, format('REVOKE ALL ON FUNCTION %s FROM %s CASCADE', identity, @extschema@._idmint_role_name(grantee))
              FROM ours JOIN pg_proc ON oid = object, aclexplode(coalesce(proacl, acldefault('f', owner)))
             WHERE name = ANY (@extschema@._idmint_guarded()) AND grantee <> owner AND (is_new OR grantee = 0)
            UNION
            SELECT 1, format('REVOKE %s ON SEQUENCE %s FROM %s CASCADE', privilege_type, identity, @extschema@._idmint_role_name(grantee))
              FROM ours JOIN pg_class ON oid = object AND relkind = 'S', aclexplode(relacl)
             WHERE grantee <> owner AND (is_new OR privilege_type = 'UPDATE' OR privilege_type = 'USAGE' AND name ~ 'mark')
            UNION
            SELECT 2, format('GRANT SELECT, USAGE ON SEQUENCE %s TO PUBLIC; GRANT SELECT ON SEQUENCE %s TO PUBLIC', counter, mark)
              FROM @extschema@._idmint_counters()
            UNION
            SELECT 2, format('GRANT EXECUTE ON ROUTINE %s TO PUBLIC', identity) FROM ours
             WHERE kind IN ('FUNCTION', 'PROCEDURE') AND name <> ALL (@extschema@._idmint_guarded()) AND (is_new OR is_stripped)
               AND NOT has_function_privilege('public', object, 'EXECUTE')
            UNION
            -- The functions of named layouts have lost their grants in the same way.
            SELECT 2, format('GRANT EXECUTE ON FUNCTION %s TO PUBLIC', member.oid::regprocedure)
              FROM pg_description JOIN pg_proc named ON (named.tableoid, named.oid) = (classoid, objoid)
              JOIN pg_proc member ON member.pronamespace = named.pronamespace AND starts_with(member.proname, left(named.proname, -6))
             WHERE is_stripped AND description = 'a named ID layout' AND pg_get_userbyid(member.proowner) = current_user
               AND strpos(@extschema@._idmint_abridged(pg_get_function_sqlbody(member.oid)),
                          @extschema@._idmint_abridged(substr(pg_get_function_sqlbody(named.oid), 8))) > 0
            UNION
            SELECT 2, format('GRANT EXECUTE ON FUNCTION %s TO pg_monitor', identity) FROM ours JOIN pg_proc ON oid = object
             WHERE name = 'idmint_check' AND (is_new OR is_stripped OR proacl IS NULL)
        ) AS lines (step, line) ORDER BY step, line COLLATE "C"
    LOOP
        EXECUTE statement;
    END LOOP;
END
$$;
