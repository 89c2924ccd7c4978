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
            'Give each server its own idmint.node_id. Until then, a subscriber issues no 64-bit '
            'IDs. For a cut-over that is fine: they start when the subscription is dropped.'
        FROM _idmint.status_rows() AS status
        WHERE status.layout || '=' || status.node::text = ANY (string_to_array(answer, ' '))
        LIMIT 1
    );
END;

-- Asks the publisher of a subscription that is joined to it.
CREATE FUNCTION _idmint.ask_publisher(subscription oid)
RETURNS TABLE (name text, peer text, answer text)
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
        sub.subname,
        sub.subconninfo,
        sub.subowner,
        -- PostgreSQL 19 brought this column, and 16 the next.
        (to_jsonb(sub) ->> 'subserver')::oid AS server,
        (to_jsonb(sub) ->> 'subpasswordrequired')::boolean IS TRUE AND NOT rol.rolsuper
            AS needs_password
    INTO publisher
    FROM pg_subscription AS sub
    JOIN pg_roles AS rol ON rol.oid = sub.subowner
    JOIN _idmint.subscriptions() AS own ON own.subscription = sub.oid
    WHERE sub.oid = ask_publisher.subscription
        AND own.is_joined;
    IF NOT FOUND THEN
        RETURN;
    END IF;

    name := publisher.subname;
    peer := format('the publisher of subscription %I', name);
    BEGIN
        answer := _idmint.ask_peer(
            coalesce(
                publisher.subconninfo, _idmint.server_conninfo(publisher.server, publisher.subowner)
            ),
            publisher.needs_password, question
        );
    EXCEPTION WHEN undefined_object OR insufficient_privilege OR feature_not_supported THEN
        -- The foreign server gives this owner no connection.
        answer := NULL;
    END;
    RETURN NEXT;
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
