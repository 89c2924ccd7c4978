-- What a widening adds to a table while it runs. The catalog is its only record, so these names
-- say how far it has come.

-- The name of a check, index, view or function that a widening adds.
CREATE FUNCTION _idmint.scaffold_name(content text) RETURNS name
STABLE
RETURN ('idmint_widen_' || _idmint.fingerprint(ARRAY[' ' || content]))::name;

-- Whether this is such a name, or that of the trigger that copies a key.
CREATE FUNCTION _idmint.is_scaffold(object name) RETURNS boolean
IMMUTABLE
RETURN object ~ '^(idmint_widen_[0-9a-f]{16}|~idmint_widen)$';

-- The name of the bigint column that will take a column's place.
CREATE FUNCTION _idmint.shadow(col name) RETURNS name
STABLE SET search_path = pg_catalog, pg_temp
RETURN CASE
    WHEN octet_length('idmint_wide_' || col) <= 63 THEN ('idmint_wide_' || col)::name
    ELSE _idmint.scaffold_name(col)
END;

-- The columns that have a shadow, in partitions too.
CREATE FUNCTION _idmint.shadowed()
RETURNS TABLE (tbl regclass, col name, shadow name, shadow_number smallint)
STABLE ROWS 2 SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT trg.tgrelid::regclass, narrow.attname, wide.attname AS shadow, wide.attnum
    FROM pg_trigger AS trg
    JOIN pg_attribute AS narrow ON narrow.attrelid = trg.tgrelid AND narrow.attnum > 0
    JOIN pg_attribute AS wide
        ON (wide.attrelid, wide.attname) = (trg.tgrelid, _idmint.shadow(narrow.attname))
    WHERE trg.tgname = '~idmint_widen';
END;

-- A constraint that the swap has left NOT VALID has a comment that starts like this. The rest of
-- the comment says what must come back.
CREATE FUNCTION _idmint.unvalidated_mark() RETURNS text
IMMUTABLE
RETURN 'idmint_widen has yet to validate this: ';

CREATE FUNCTION _idmint.marked_constraints() RETURNS TABLE (object oid, host regclass, record text)
STABLE ROWS 2 SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT
        con.oid,
        con.conrelid::regclass,
        substr(des.description, length(_idmint.unvalidated_mark()) + 1)
    FROM pg_description AS des
    JOIN pg_constraint AS con ON (con.tableoid, con.oid) = (des.classoid, des.objoid)
    WHERE starts_with(des.description, _idmint.unvalidated_mark())
        AND con.conrelid <> 0;
END;

-- The condition that keeps a table's update triggers out of a widening's backfill. Anyone can
-- write the setting. So it counts only for a role that can become the table's owner, who could
-- disable the triggers anyway.
CREATE FUNCTION _idmint.is_no_backfill(tbl regclass) RETURNS boolean
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF current_setting('idmint_widen.filling', true) IS DISTINCT FROM 'on' THEN
        RETURN true;
    END IF;
    RETURN NOT EXISTS (
        SELECT
        FROM pg_class AS rel
        WHERE rel.oid = tbl
            AND pg_has_role(session_user, rel.relowner, 'MEMBER')
    );
END
$$;
