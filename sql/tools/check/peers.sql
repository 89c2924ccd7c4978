-- Finding out that another writer has this server's node. Only that writer can tell, so it is asked.

CREATE FUNCTION _idmint_ask_peer(conninfo text, password_required boolean, question text) RETURNS text
    VOLATILE STRICT LANGUAGE c AS 'MODULE_PATHNAME', 'ask_peer_wrapper';
COMMENT ON FUNCTION _idmint_ask_peer(text, boolean, text)
    IS 'internal, for superusers: the answer to the query that question returns on another server, or NULL';

-- Databases of one server share their counters, so they may share a node.
CREATE FUNCTION _idmint_nodes_query(schema text) RETURNS text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT format('SELECT pg_catalog.concat(pg_catalog.string_agg(pg_catalog.concat(layout, ''='', node), '' ''))
                     FROM %s.idmint_status WHERE node IS NOT NULL
                      AND pg_catalog.pg_postmaster_start_time() OPERATOR(pg_catalog.<>) %L::pg_catalog.timestamptz',
                  schema, to_json(pg_postmaster_start_time()) #>> '{}')
$$;
COMMENT ON FUNCTION _idmint_nodes_query(text) IS 'internal: asks another server for its node in each layout';

CREATE FUNCTION _idmint_judge_peer(peer text, answer text) RETURNS SETOF idmint_problem
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT 'warning', 'unreachable_peer', peer, 'It could not be asked for its node.',
           'Check that it is up, and that the connection''s role may read idmint_status there.'
     WHERE answer IS NULL
    UNION ALL
    (SELECT 'error', 'shared_node', peer,
            format('It has node %s, as this server has. If both write, they repeat each other''s IDs.', node),
            'Give each server its own idmint.node_id. If only one writes at a time, as in a cut-over, '
            'run idmint_advance() on the other before it starts.'
       FROM @extschema@.idmint_status WHERE layout || '=' || node = ANY (string_to_array(answer, ' ')) LIMIT 1)
$$;
COMMENT ON FUNCTION _idmint_judge_peer(text, text) IS 'internal: what is wrong with another server''s answer';

CREATE FUNCTION _idmint_check_publisher(subscription oid) RETURNS SETOF idmint_problem
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    -- The question returns the query for the publisher's own schema, or an empty answer if it has no idmint.
    WITH asked AS MATERIALIZED (
        SELECT subname, @extschema@._idmint_ask_peer(
                   subconninfo, (to_jsonb(s) ->> 'subpasswordrequired')::boolean IS TRUE AND NOT rolsuper,
                   format('SELECT coalesce((SELECT pg_catalog.format(%L, extnamespace::pg_catalog.regnamespace)
                                              FROM pg_catalog.pg_extension WHERE extname OPERATOR(pg_catalog.=) ''idmint''), %L)',
                          @extschema@._idmint_nodes_query('%s'::text), 'SELECT ''''')) AS answer
          FROM pg_subscription s JOIN pg_roles r ON r.oid = subowner
         WHERE s.oid = subscription AND subenabled
    )
    SELECT found.* FROM asked, @extschema@._idmint_judge_peer(format('the publisher of subscription %I', subname), answer) AS found
$$;
COMMENT ON FUNCTION _idmint_check_publisher(oid) IS 'internal: asks the publisher of an enabled subscription';

CREATE FUNCTION _idmint_check_citus() RETURNS SETOF idmint_problem
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET citus.node_connection_timeout = '3s' AS $$
DECLARE
    peer record;
    answers text[];
    peers text[];
BEGIN
    IF to_regclass('pg_catalog.pg_dist_node') IS NULL THEN
        RETURN;
    END IF;
    FOR peer IN EXECUTE
        'SELECT format(''Citus server %s:%s'', nodename, nodeport) AS name, CASE WHEN success THEN result END AS answer
           FROM run_command_on_all_nodes($1) JOIN pg_dist_node USING (nodeid) ORDER BY nodeid'
        USING @extschema@._idmint_nodes_query('@extschema@'::text)
    LOOP
        RETURN QUERY SELECT * FROM @extschema@._idmint_judge_peer(peer.name, peer.answer);
        IF NOT FOUND AND peer.answer <> '' AND peer.answer = ANY (answers) THEN
            RETURN QUERY SELECT 'error', 'shared_node', peer.name,
                format('It has the same node as %s.', peers[array_position(answers, peer.answer)]),
                'Leave idmint.node_id unset on every server, or give each its own.';
        END IF;
        answers := answers || peer.answer;
        peers := peers || peer.name;
    END LOOP;
END
$$;
COMMENT ON FUNCTION _idmint_check_citus() IS 'internal: asks the other servers of a Citus cluster';

CREATE FUNCTION _idmint_subscription_changed() RETURNS event_trigger
SECURITY DEFINER LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    found @extschema@.idmint_problem;
BEGIN
    FOR found IN
        SELECT problems.* FROM pg_event_trigger_ddl_commands(), @extschema@._idmint_check_publisher(objid) AS problems
    LOOP
        RAISE WARNING '% %', found.object,
            CASE found.problem WHEN 'shared_node' THEN 'has this server''s idmint node' ELSE 'did not tell its idmint node' END
            USING DETAIL = found.detail, HINT = found.hint;
    END LOOP;
EXCEPTION WHEN query_canceled OR others THEN
    -- The command has done its work, and may have made a slot on the publisher. It must not fail now.
    RAISE WARNING 'idmint could not compare its node with the publisher''s' USING HINT = 'Run idmint_check().';
END
$$;
COMMENT ON FUNCTION _idmint_subscription_changed() IS 'internal: warns of a publisher with this server''s node';

CREATE EVENT TRIGGER idmint_subscription_changed ON ddl_command_end
    WHEN TAG IN ('CREATE SUBSCRIPTION', 'ALTER SUBSCRIPTION') EXECUTE FUNCTION _idmint_subscription_changed();
COMMENT ON EVENT TRIGGER idmint_subscription_changed IS 'warns of a publisher with this server''s node';
