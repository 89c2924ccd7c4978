-- Finding out that another writer has this server's node. Only that writer can tell, so it is
-- asked.

-- The query that asks another server for its node in each layout. Databases of one server share
-- their counters, so they may share a node, and give an empty answer.
CREATE FUNCTION _idmint.nodes_query(schema text) RETURNS text
STABLE
RETURN format(
    $query$
        SELECT pg_catalog.concat(pg_catalog.string_agg(pg_catalog.concat(layout, '=', node), ' '))
        FROM %s.idmint_status
        WHERE node IS NOT NULL
            AND pg_catalog.pg_postmaster_start_time()
            OPERATOR(pg_catalog.<>) %L::pg_catalog.timestamptz
    $query$,
    schema, to_json(pg_postmaster_start_time()) #>> '{}'
);

-- What is wrong with another server's answer.
CREATE FUNCTION _idmint.judge_peer(peer text, answer text) RETURNS SETOF _idmint.problem
BEGIN ATOMIC
    SELECT
        'warning',
        'unreachable_peer',
        peer,
        'It could not be asked for its node.',
        'Check that it is up, and that the connection''s role may read idmint_status there.'
    WHERE answer IS NULL

    UNION ALL
    (
        SELECT
            'error',
            'shared_node',
            peer,
            format(
                'It has node %s, as this server has. If both write, they repeat each other''s IDs.',
                status.node
            ),
            'Give each server its own idmint.node_id. If only one writes at a time, '
            'as in a cut-over, run idmint_advance() on the other before it starts.'
        FROM _idmint.status_rows() AS status
        WHERE status.layout || '=' || status.node::text = ANY (string_to_array(answer, ' '))
        LIMIT 1
    );
END;

-- Asks the publisher of an enabled subscription.
CREATE FUNCTION _idmint.check_publisher(subscription oid) RETURNS SETOF _idmint.problem
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    -- It returns the query for the publisher's own schema, or an empty answer if it has no idmint.
    question constant text := format(
        $query$
            SELECT coalesce((
                SELECT pg_catalog.format(%L, extnamespace::pg_catalog.regnamespace)
                FROM pg_catalog.pg_extension
                WHERE extname OPERATOR(pg_catalog.=) 'idmint'
            ), %L)
        $query$,
        _idmint.nodes_query('%s'), $query$SELECT ''$query$
    );
    publisher record;
BEGIN
    SELECT
        format('the publisher of subscription %I', sub.subname) AS name,
        sub.subconninfo AS conninfo,
        -- PostgreSQL 16 brought this column.
        (to_jsonb(sub) ->> 'subpasswordrequired')::boolean IS TRUE AND NOT rol.rolsuper
            AS needs_password
    INTO publisher
    FROM pg_subscription AS sub
    JOIN pg_roles AS rol ON rol.oid = sub.subowner
    WHERE sub.oid = subscription
        AND sub.subenabled;

    IF FOUND THEN
        RETURN QUERY
        SELECT *
        FROM _idmint.judge_peer(
            publisher.name, _idmint.ask_peer(publisher.conninfo, publisher.needs_password, question)
        );
    END IF;
END
$$;

-- Asks the other servers of a Citus cluster.
CREATE FUNCTION _idmint.check_citus() RETURNS SETOF _idmint.problem
LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp
SET citus.node_connection_timeout = '3s'
AS $$
DECLARE
    peer record;
    answers text[];
    peers text[];
BEGIN
    IF NOT _idmint.has_extension('citus') THEN
        RETURN;
    END IF;
    FOR peer IN EXECUTE $query$
        SELECT
            format('Citus server %s:%s', node.nodename, node.nodeport) AS name,
            CASE WHEN asked.success THEN asked.result END AS answer
        FROM run_command_on_all_nodes($1) AS asked
        JOIN pg_dist_node AS node ON node.nodeid = asked.nodeid
        ORDER BY node.nodeid
    $query$ USING _idmint.nodes_query(_idmint.home()::text)
    LOOP
        RETURN QUERY SELECT * FROM _idmint.judge_peer(peer.name, peer.answer);
        IF NOT FOUND AND peer.answer <> '' AND peer.answer = ANY (answers) THEN
            RETURN QUERY
            SELECT
                'error',
                'shared_node',
                peer.name,
                format('It has the same node as %s.', peers[array_position(answers, peer.answer)]),
                'Leave idmint.node_id unset on every server, or give each its own.';
        END IF;
        answers := answers || peer.answer;
        peers := peers || peer.name;
    END LOOP;
END
$$;

CREATE FUNCTION _idmint.subscription_changed() RETURNS event_trigger
SECURITY DEFINER LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    found _idmint.problem;
BEGIN
    FOR found IN
        SELECT problems.*
        FROM pg_event_trigger_ddl_commands() AS command
        CROSS JOIN _idmint.check_publisher(command.objid) AS problems
    LOOP
        RAISE WARNING '% %', found.object, CASE found.problem
            WHEN 'shared_node' THEN 'has this server''s idmint node'
            ELSE 'did not tell its idmint node'
        END USING DETAIL = found.detail, HINT = found.hint;
    END LOOP;
EXCEPTION WHEN query_canceled OR others THEN
    -- The command has done its work, and may have made a slot on the publisher. It must not fail
    -- now.
    RAISE WARNING 'idmint could not compare its node with the publisher''s' USING
        HINT = 'Run idmint_check().';
END
$$;

-- @since 0.2.0

CREATE EVENT TRIGGER idmint_subscription_changed ON ddl_command_end
WHEN TAG IN ('CREATE SUBSCRIPTION', 'ALTER SUBSCRIPTION')
EXECUTE FUNCTION _idmint.subscription_changed();
COMMENT ON EVENT TRIGGER idmint_subscription_changed
IS 'warns of a publisher with this server''s node';
