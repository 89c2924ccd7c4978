-- The problems that only the extension can have.

CREATE FUNCTION _idmint.watermark() RETURNS regclass
STABLE
RETURN '@extschema@.idmint_watermark'::regclass;

CREATE FUNCTION _idmint.watermark_sequences() RETURNS regclass[]
STABLE
RETURN ARRAY[_idmint.watermark(), '_idmint.watermark_seal', '_idmint.carried_mark'];

-- Where this session's node comes from, in the words of idmint_status.
CREATE FUNCTION _idmint.node_source() RETURNS text
BEGIN ATOMIC
    SELECT status.node_source
    FROM _idmint.status_rows() AS status
    WHERE status.layout = 'twitter';
END;

CREATE FUNCTION _idmint.is_replicated() RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    replicated boolean := EXISTS (SELECT FROM _idmint.subscriptions())
        OR EXISTS (SELECT FROM pg_publication);
    schema regnamespace;
BEGIN
    FOR schema IN SELECT tool.schema FROM _idmint.replicators() AS tool LOOP
        EXIT WHEN replicated;
        EXECUTE format('SELECT EXISTS (SELECT FROM %s.local_node)', schema) INTO replicated;
    END LOOP;
    RETURN replicated;
END
$$;

CREATE FUNCTION _idmint.check_node() RETURNS SETOF _idmint.problem
BEGIN ATOMIC
    SELECT
        'error',
        'invalid_node',
        'idmint.node_id',
        'The setting is invalid, so 64-bit generators fail.',
        'SELECT snowflake_nextval() gives the reason.'
    WHERE _idmint.node_source() = 'invalid'

    UNION ALL
    SELECT
        'warning',
        'unset_node',
        current_database()::text,
        'The database is replicated, and its IDs are those of node 0.',
        'Set idmint.node_id to a different value on each server that writes.'
    FROM _idmint.node_source() AS node (source)
    WHERE node.source <> 'citus'
        -- The setting exists once the library is loaded, which the line above has done.
        AND CASE WHEN node.source IS NOT NULL THEN btrim(current_setting('idmint.node_id')) = '' END
        AND _idmint.is_replicated();
END;

CREATE FUNCTION _idmint.check_watermarks() RETURNS SETOF _idmint.problem
SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH leads AS (
        SELECT
            found.*,
            CASE found.of
                WHEN 'server' THEN 'file idmint.watermark'
                WHEN 'database' THEN _idmint.watermark()::text
                ELSE 'the counters'
            END AS object
        FROM _idmint.leads() AS found
    )

    (
        SELECT problems.*
        FROM leads
        CROSS JOIN _idmint.lead_problem(leads.object, leads.reached) AS problems
        WHERE leads.reached > leads.explained
        ORDER BY leads.of
        LIMIT 1
    )

    UNION ALL
    SELECT
        'error',
        'watermark_damaged',
        leads.object,
        'It is damaged, or the server may not read and write it.',
        'Check its owner and permissions. The next 64-bit ID writes a damaged one anew.'
    FROM leads
    WHERE leads.reached IS NULL

    UNION ALL
    SELECT
        'error',
        'watermark_damaged',
        rel.oid::regclass::text,
        'It is unlogged, so standbys do not get it.',
        format('Run ALTER SEQUENCE %s SET LOGGED.', rel.oid::regclass)
    FROM pg_class AS rel
    WHERE rel.oid = _idmint.watermark()
        AND rel.relpersistence <> 'p';
END;

-- Whether the server's settings, or those of this database or a role, load the library.
CREATE FUNCTION _idmint.is_preloaded() RETURNS boolean
STABLE
RETURN EXISTS (
    SELECT
    FROM (
        SELECT own.name || '=' || own.setting FROM pg_settings AS own
        UNION ALL
        SELECT unnest(stored.setconfig)
        FROM pg_db_role_setting AS stored
        WHERE stored.setdatabase IN (0, _idmint.this_database())
    ) AS settings (line)
    WHERE settings.line ~ E'^\\w+_preload_libraries=.*\\midmint\\M'
);

-- Whether a function seems to read a key's time in a way that the planner cannot rely on: in
-- another language than SQL, or through a user's function that a body in quotes names.
CREATE FUNCTION _idmint.hides_a_time(routine oid) RETURNS boolean
STABLE
BEGIN ATOMIC
    SELECT (lan.lanispl AND pro.prosrc ~* reading.pattern) OR EXISTS (
        SELECT
        FROM regexp_matches(lower(pro.prosrc), '([[:alnum:]_]+) *[(]', 'g') AS called (match)
        JOIN pg_proc AS other ON other.proname = called.match[1] COLLATE "C"
        WHERE other.probin IS NULL
            AND (
                other.prorettype = _idmint.layout_type()
                OR coalesce(pg_get_function_sqlbody(other.oid), other.prosrc) ~* reading.pattern
            )
    )
    FROM pg_proc AS pro
    JOIN pg_language AS lan ON lan.oid = pro.prolang
    CROSS JOIN (VALUES ('(flake|uuidv7|ulid|objectid|typeid)_timestamp')) AS reading (pattern)
    WHERE pro.oid = routine;
END;

-- Generated columns of a key's time that the key does not serve.
CREATE FUNCTION _idmint.check_times() RETURNS SETOF _idmint.problem
SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH times AS MATERIALIZED (
        SELECT
            format('%s.%I', found.tbl, found.col) AS object,
            coalesce(
                _idmint.time_is_served(found.tbl, found.attnum),
                (
                    SELECT false
                    FROM pg_proc AS pro
                    WHERE pro.oid = ANY (found.called)
                        AND _idmint.hides_a_time(pro.oid)
                    LIMIT 1
                )
            ) AS is_served
        FROM _idmint.unindexed_times() AS found
    )

    SELECT
        'warning',
        'time_not_served',
        times.object,
        'It holds a key''s time in a form that the key cannot serve, '
        'so queries on it scan the table.',
        'Generate it from X_timestamp(id), with no zone other than UTC. '
        'A TypeID needs a CHECK of its prefix. Or give the column an index.'
    FROM times
    WHERE NOT times.is_served

    UNION ALL
    SELECT
        'warning',
        'time_not_served',
        times.object,
        'Nothing loads the library, so queries on this column scan the table.',
        format(
            'Run ALTER DATABASE %I SET session_preload_libraries = idmint as a superuser, '
            'and reconnect.',
            current_database()
        )
    FROM times
    -- The CASE spares a database that has no such column the reading of all settings.
    WHERE CASE WHEN times.is_served THEN NOT _idmint.is_preloaded() END;
END;

CREATE FUNCTION _idmint.check_edition() RETURNS SETOF _idmint.problem
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY
    SELECT problems.*
    FROM _idmint.subscriptions() AS sub
    CROSS JOIN _idmint.ask_publisher(sub.subscription) AS asked
    CROSS JOIN _idmint.judge_peer(asked.peer, asked.answer) AS problems;

    RETURN QUERY SELECT * FROM _idmint.check_citus();
    RETURN QUERY SELECT * FROM _idmint.check_copies(_idmint.watermark_sequences());
    RETURN QUERY SELECT * FROM _idmint.check_node();
    RETURN QUERY SELECT * FROM _idmint.check_watermarks();
    RETURN QUERY SELECT * FROM _idmint.check_times();
END
$$;
