-- Whose rights a statement runs with. Whatever parses an owner's definition runs as that owner.

-- A statement in the form that runs it as a relation's owner.
CREATE FUNCTION _idmint.owned(rel regclass, statement text) RETURNS text
STABLE STRICT SET search_path = pg_catalog, pg_temp
RETURN CASE
    WHEN _idmint.is_trusted(_idmint.owner_of(rel)) THEN statement
    ELSE format('SELECT _idmint.as_owner(%L, %L);', rel, statement)
END;

-- The same, for a statement that reads rows. The caller runs it if the table has no code.
CREATE FUNCTION _idmint.acting(rel regclass, statement text) RETURNS text
STABLE STRICT
RETURN CASE
    WHEN EXISTS (
        SELECT
        FROM _idmint.descendants(acting.rel) AS family (member)
        WHERE _idmint.table_has_code(family.member, written => true)
    ) THEN _idmint.owned(rel, statement)
    ELSE statement
END;

CREATE FUNCTION _idmint.owner_may_create(tbl regclass) RETURNS boolean
STABLE
RETURN EXISTS (
    SELECT
    FROM pg_class AS rel
    WHERE rel.oid = tbl
        AND has_schema_privilege(rel.relowner, rel.relnamespace, 'CREATE')
        AND has_schema_privilege(rel.relowner, rel.relnamespace, 'USAGE')
);

-- The same, for a statement that creates something in the relation's schema. Where the owner may
-- not, the caller does. _idmint.retype_obstacles has made sure that no code runs then.
CREATE FUNCTION _idmint.owned_creation(rel regclass, statement text) RETURNS text
STABLE STRICT
RETURN CASE
    WHEN _idmint.owner_may_create(rel) THEN _idmint.owned(rel, statement)
    ELSE statement
END;
