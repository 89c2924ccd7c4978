-- In both editions: a widening that is under way has put calls of internal functions into the
-- user's triggers, and its script calls more of them.

DO $$
DECLARE
    tables text;
BEGIN
    SELECT string_agg(DISTINCT coalesce(pg_partition_root(begun.tbl), begun.tbl)::text, ', ')
    INTO tables
    FROM (
        SELECT trg.tgrelid::regclass
        FROM pg_trigger AS trg
        WHERE trg.tgname = '~idmint_widen'
        UNION ALL
        SELECT con.conrelid::regclass
        FROM pg_description AS des
        JOIN pg_constraint AS con ON (con.tableoid, con.oid) = (des.classoid, des.objoid)
        WHERE starts_with(des.description, 'idmint_widen has yet to validate this: ')
    ) AS begun (tbl);

    IF tables IS NOT NULL THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'cannot update idmint while a widening is unfinished',
            DETAIL = format('It concerns these tables: %s.', tables),
            HINT = 'Finish it or undo it, as SELECT * FROM idmint_check() says. Then update again.';
    END IF;
END
$$;
