-- The sequence through which lastval() gives an ID. What counts is each session's own last value,
-- so it needs no WAL. PostgreSQL 14 has no unlogged sequences.

-- @since 0.4.0

DO $$
BEGIN
    EXECUTE format(
        'CREATE %s SEQUENCE _idmint.last_id MINVALUE -9223372036854775808 CYCLE',
        CASE WHEN current_setting('server_version_num')::integer >= 150000 THEN 'UNLOGGED' END
    );
END
$$;
