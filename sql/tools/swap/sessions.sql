-- Keeping open sessions working after a change of type.

-- A session that has run a PL/pgSQL function remembers the types of its records' fields, and fails
-- once they differ. Any change to the function makes it forget them. So each such function gets a
-- statement that changes nothing, or a note where the caller may not alter it.
CREATE FUNCTION _idmint.touches(columns _idmint.column_list, dependents _idmint.dependent_list)
RETURNS TABLE (statement text, note text)
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT
        CASE WHEN caller.may_alter THEN format(
            'ALTER ROUTINE %s SECURITY %s;',
            found.routine, CASE WHEN pro.prosecdef THEN 'DEFINER' ELSE 'INVOKER' END
        ) END,
        CASE WHEN NOT caller.may_alter THEN format(
            'Sessions that have run %s may fail in it until they reconnect, '
            'or until role %s alters it.',
            found.routine, pro.proowner::regrole
        ) END
    FROM _idmint.routines_on(columns, dependents) AS found
    JOIN pg_proc AS pro ON pro.oid = found.routine
    JOIN pg_language AS lan ON lan.oid = pro.prolang
    CROSS JOIN pg_has_role(pro.proowner, 'USAGE') AS caller (may_alter)
    WHERE lan.lanname = 'plpgsql'
        AND (
            found.is_concerned
            -- A function that reads records by dynamic SQL may read any table.
            OR (
                caller.may_alter
                AND found.words @> '{execute, record}'
                AND EXISTS (SELECT FROM unnest(columns) AS col WHERE col.narrow)
            )
        )
    ORDER BY found.routine::text COLLATE "C";
END;
