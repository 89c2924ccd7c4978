-- Keeping a table's triggers from taking a backfill for a change of its rows.

-- The users' triggers that an update of just this column would fire, in a replication role.
CREATE FUNCTION _idmint.fired_triggers(tbl regclass, col name, as_replica boolean)
RETURNS SETOF text
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT DISTINCT quote_ident(trg.tgname)
    FROM _idmint.descendants(tbl) AS family (member)
    JOIN pg_class AS rel ON rel.oid = family.member
    JOIN pg_trigger AS trg ON trg.tgrelid = rel.oid
    LEFT JOIN pg_constraint AS con ON con.oid = trg.tgconstraint
    CROSS JOIN CAST(1 << 4 AS smallint) AS bits (on_update)
    WHERE rel.relkind <> 'p'
        AND trg.tgtype & bits.on_update <> 0
        AND trg.tgenabled::text IN ('A', CASE WHEN as_replica THEN 'R' ELSE 'O' END)
        AND coalesce(con.contype, 't') = 't'
        AND (
            cardinality(trg.tgattr) = 0
            OR EXISTS (
                SELECT
                FROM pg_attribute AS att
                WHERE att.attrelid = rel.oid
                    AND att.attnum = ANY (trg.tgattr)
                    AND (att.attname = col OR att.attgenerated <> '')
            )
        );
END;

-- Whether triggers of the server's own check a column: a foreign key's, or a deferrable key's.
CREATE FUNCTION _idmint.is_checked_by_triggers(tbl regclass, col name) RETURNS boolean
STABLE
RETURN EXISTS (
    SELECT
    FROM _idmint.descendants(tbl) AS family (member)
    JOIN pg_constraint AS con ON con.conrelid = family.member
    WHERE (con.contype = 'f' OR con.condeferrable)
        AND _idmint.column_number(family.member, col) = ANY (con.conkey)
);

CREATE FUNCTION _idmint.may_act_as_replica() RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM set_config(
        'session_replication_role', current_setting('session_replication_role'), true
    );
    RETURN true;
EXCEPTION WHEN insufficient_privilege THEN
    RETURN false;
END
$$;

-- Whether the updates must run as a replica's, so that no trigger fires. It refuses if that would
-- not do.
CREATE FUNCTION _idmint.must_act_as_replica(tbl regclass, col name, fire_triggers boolean)
RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    is_replica constant boolean := current_setting('session_replication_role') = 'replica';
    firing constant text[] := ARRAY(SELECT _idmint.fired_triggers(tbl, col, is_replica));
    obstacle text;
BEGIN
    IF fire_triggers IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'fire_triggers must not be NULL';
    ELSIF fire_triggers OR firing = '{}' THEN
        RETURN false;
    END IF;

    obstacle := CASE
        WHEN EXISTS (SELECT _idmint.fired_triggers(tbl, col, as_replica => true))
            THEN 'One is enabled for replicas too.'
        WHEN _idmint.is_checked_by_triggers(tbl, col)
            THEN 'That would also skip the check of a foreign or deferrable key on the column.'
        WHEN NOT _idmint.may_act_as_replica()
            THEN 'This role may not set session_replication_role.'
    END;
    IF obstacle IS NOT NULL THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('cannot skip the triggers on %s: %s', tbl, _idmint.listed(firing)),
            DETAIL = obstacle,
            HINT = 'If they may fire for every row, pass fire_triggers => true. Otherwise '
                'limit them to the other columns with UPDATE OF, or disable them meanwhile.';
    END IF;
    RETURN true;
END
$$;
