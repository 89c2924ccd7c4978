-- Who else is writing to a table.

-- The open transactions that have written to a table. The definer's rights are needed to see when
-- those of other roles began. One that is prepared, or has track_activities off, shows no start.
CREATE FUNCTION _idmint.open_writers(tbl regclass)
RETURNS TABLE (transaction text, began timestamptz)
STRICT SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT DISTINCT
        CASE WHEN held.pid IS NULL THEN 'prepared' ELSE held.virtualtransaction END,
        activity.xact_start
    FROM pg_locks AS held
    LEFT JOIN pg_stat_activity AS activity ON activity.pid = held.pid
    WHERE held.mode = 'RowExclusiveLock'
        AND held.pid IS DISTINCT FROM pg_backend_pid()
        AND held.database = (SELECT _idmint.this_database())
        AND held.relation IN (SELECT _idmint.descendants(tbl));
END;

-- The advisory lock that is held by whoever chooses past IDs for a column.
CREATE FUNCTION _idmint.column_lock(root regclass, col name) RETURNS bigint
STABLE
RETURN hashtextextended(format('idmint %s %I', root::oid, col), 0);

-- Whether each statement of this transaction sees what others have committed before it.
CREATE FUNCTION _idmint.sees_new_commits() RETURNS boolean
STABLE
RETURN current_setting('transaction_isolation') IN ('read committed', 'read uncommitted');
