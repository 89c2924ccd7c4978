-- Other roles' tables. SQL cannot take on a role in a way that the role's code cannot undo, so
-- these refuse rather than lend rights.

CREATE FUNCTION _idmint.can_act_as(role oid) RETURNS boolean
STABLE STRICT
RETURN pg_get_userbyid(role) = current_user;

-- Runs a statement for the table's owner, and returns its first value. The SET clauses undo what
-- the statement sets.
CREATE FUNCTION _idmint.as_owner(tbl regclass, statement text) RETURNS text
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = on AS $$
DECLARE
    owner constant regrole := _idmint.owner_of(tbl);
    -- What _idmint.opening and _idmint.reading put before a statement.
    settings constant text := '^(SELECT pg_catalog[.]set_config[(]([^'';]|''[^'']*'')*; )+';
    result text;
BEGIN
    IF _idmint.can_act_as(owner) IS NOT TRUE THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('must be owner of table %s', tbl),
            HINT = format('Run SET ROLE %s first.', coalesce(owner::text, 'owner'));
    ELSIF regexp_replace(statement, settings, '') ~ '^[[:space:]]*(SELECT|WITH)[[:space:]]' THEN
        EXECUTE statement INTO result;
    ELSE
        EXECUTE statement;
    END IF;
    RETURN result;
END
$$;

-- What goes before a query that only reads a table. Another role's table can be read if that runs
-- none of its code.
CREATE FUNCTION _idmint.before_reading(tbl regclass) RETURNS text
STABLE STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    owner constant regrole := _idmint.owner_of(tbl);
    schema constant regnamespace := (
        SELECT rel.relnamespace FROM pg_class AS rel WHERE rel.oid = tbl
    );
BEGIN
    IF _idmint.can_act_as(owner) THEN
        RETURN _idmint.reading(tbl, NULL);
    ELSIF _idmint.table_has_code(tbl, written => false) OR row_security_active(tbl) THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('only role %s can read all of %s safely', owner, tbl),
            HINT = format(
                'It has row security, or an index or check that calls a function of that role. '
                'Let %s find its newest ID''s time.',
                owner
            );
    ELSIF NOT (has_schema_privilege(schema, 'USAGE') AND has_any_column_privilege(tbl, 'SELECT'))
    THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('role %I may not read %s', current_user, tbl),
            HINT = format(
                'As %1$s, run: GRANT USAGE ON SCHEMA %2$s TO %4$I; GRANT SELECT ON %3$s TO %4$I;',
                owner, schema, tbl, current_user
            );
    END IF;
    RETURN '';
END
$$;
