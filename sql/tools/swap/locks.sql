-- What a change of type must lock.

-- Those of some relations that the caller may lock. A statement that needs another takes it itself.
CREATE FUNCTION _idmint.lockable(relations _idmint.table_list) RETURNS regclass[]
STABLE
RETURN ARRAY(
    SELECT rel.oid::regclass
    FROM unnest(relations) WITH ORDINALITY AS given (rel, place)
    JOIN pg_class AS rel ON rel.oid = given.rel
    WHERE rel.relkind IN ('r', 'p', 'v', 'm')
        AND (pg_has_role(rel.relowner, 'USAGE') OR has_table_privilege(rel.oid, 'UPDATE'))
    ORDER BY given.place
);

-- The tables and views, in the order to lock them. An INSERT locks its table and then the one that
-- it refers to, so this order does too.
CREATE FUNCTION _idmint.relations_to_lock(
    tables _idmint.table_list, columns _idmint.column_list, dependents _idmint.dependent_list
) RETURNS regclass[]
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH RECURSIVE wanted (rel) AS (
        SELECT _idmint.descendants(given.tbl)::oid FROM unnest(tables) AS given (tbl)
        UNION
        SELECT col.rel FROM unnest(columns) AS col WHERE col.narrow
        UNION
        SELECT built.host FROM unnest(dependents) AS built
        UNION
        SELECT con.confrelid
        FROM unnest(columns) AS col
        JOIN pg_constraint AS con ON con.conrelid = col.rel AND col.attnum = ANY (con.conkey)
        WHERE col.narrow
    ),

    referred (rel, depth) AS (
        SELECT wanted.rel, 0 FROM wanted
        UNION
        SELECT con.confrelid, referred.depth + 1
        FROM referred
        JOIN pg_constraint AS con ON con.conrelid = referred.rel
        WHERE con.confrelid NOT IN (0, referred.rel)
            -- Foreign keys can form a circle.
            AND referred.depth < 8
    ),

    deepest AS (
        SELECT referred.rel, max(referred.depth) AS depth
        FROM referred
        WHERE referred.rel IN (SELECT wanted.rel FROM wanted)
        GROUP BY referred.rel
    )

    SELECT _idmint.lockable(array_agg(
        deepest.rel::regclass ORDER BY deepest.depth, deepest.rel::regclass::text COLLATE "C"
    ))
    FROM deepest;
END;

-- A statement that locks one table or view against all use. LOCK on a view would lock all its
-- tables too, and refuses a materialized one.
CREATE FUNCTION _idmint.lock_statement(tbl regclass) RETURNS text
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT CASE
        WHEN rel.relkind IN ('v', 'm')
            THEN format('ALTER TABLE %s OWNER TO %s', tbl, rel.relowner::regrole)
        ELSE format('LOCK TABLE ONLY %s IN ACCESS EXCLUSIVE MODE', tbl)
    END
    FROM pg_class AS rel
    WHERE rel.oid = tbl;
END;
