-- Other roles' tables. SQL cannot take on a role in a way that the role's code cannot undo, so these refuse rather than lend rights.

CREATE FUNCTION _idmint_can_act_as(role oid) RETURNS boolean STABLE STRICT RETURN pg_get_userbyid(role) = current_user;

-- The SET clauses undo what the statement sets.
CREATE FUNCTION _idmint_as_owner(tbl regclass, statement text) RETURNS text
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = on AS $$
DECLARE
    owner constant name := (SELECT pg_get_userbyid(relowner) FROM pg_class WHERE oid = tbl);
    result text;
BEGIN
    IF owner IS DISTINCT FROM current_user THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('must be owner of table %s', tbl), HINT = format('Run SET ROLE %I first.', coalesce(owner, 'owner'));
    ELSIF statement ~ '^(SELECT|WITH) ' THEN
        EXECUTE statement INTO result;
    ELSE
        EXECUTE statement;
    END IF;
    RETURN result;
END
$$;

-- What goes before a query that only reads a table. Another role's table can be read if that runs none of its code.
CREATE FUNCTION _idmint_before_reading(tbl regclass) RETURNS text STABLE STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    class constant pg_class := (SELECT c FROM pg_class c WHERE oid = tbl);
BEGIN
    IF @extschema@._idmint_can_act_as(class.relowner) THEN
        RETURN @extschema@._idmint_reading(tbl, NULL);
    ELSIF @extschema@._idmint_table_has_code(tbl, false) IS NOT FALSE OR row_security_active(tbl) THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('only role %s can read all of %s safely', class.relowner::regrole, tbl),
            HINT = format('It has row security, or an index or check that calls a function of that role. Let %s find its newest ID''s time.',
                          class.relowner::regrole);
    ELSIF NOT (has_schema_privilege(class.relnamespace, 'USAGE') AND has_any_column_privilege(tbl, 'SELECT')) THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('role %I may not read %s', current_user, tbl),
            HINT = format('As %1$s, run: GRANT USAGE ON SCHEMA %2$s TO %4$I; GRANT SELECT ON %3$s TO %4$I;',
                          class.relowner::regrole, class.relnamespace::regnamespace, tbl, current_user);
    END IF;
    RETURN '';
END
$$;
