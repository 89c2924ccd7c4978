-- The problems that only this edition can have.

-- A session that caches values of a counter goes on with them after another has opened a new tick,
-- and repeats that one's IDs.
CREATE FUNCTION _idmint.altered_counters() RETURNS SETOF regclass
STABLE
BEGIN ATOMIC
    SELECT seq.seqrelid::regclass
    FROM _idmint.counters() AS own
    JOIN pg_sequence AS seq ON seq.seqrelid IN (own.counter, own.mark)
    JOIN pg_class AS rel ON rel.oid = seq.seqrelid
    WHERE seq.seqcache <> 1
        OR rel.relpersistence <> 'p'
        OR (
            seq.seqrelid = own.counter
            AND (seq.seqincrement, seq.seqmin, seq.seqcycle) <> (_idmint.counter_step(), 0, true)
        );
END;

CREATE FUNCTION _idmint.check_counters() RETURNS SETOF _idmint.problem
SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT
        'error',
        'watermark_damaged',
        altered.sequence::text,
        'It has been altered, as with CACHE or UNLOGGED, so IDs can repeat.',
        'Run idmint''s SQL file again.'
    FROM _idmint.altered_counters() AS altered (sequence)

    UNION ALL
    SELECT problems.*
    FROM _idmint.leads() AS leads
    CROSS JOIN _idmint.lead_problem('the counters', leads.reached) AS problems
    WHERE leads.reached > clock_timestamp() + interval '4 s';
END;

-- The roles that can move the counters, how, and what stops them. 0 stands for PUBLIC.
CREATE FUNCTION _idmint.movers() RETURNS TABLE (role oid, means text, remedy text)
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT
        acl.grantee,
        pro.oid::regprocedure::text,
        format('REVOKE ALL ON FUNCTION %s FROM %s;', pro.oid::regprocedure, acl.grantee::regrole)
    FROM pg_proc AS pro
    CROSS JOIN aclexplode(pro.proacl) AS acl
    WHERE (pro.pronamespace, pro.proowner) = (_idmint.home(), _idmint.installer())
        AND pro.proname IN ('idmint_advance', 'idmint_reset_clock')
        AND acl.grantee <> 0

    UNION
    SELECT
        acl.grantee,
        'setval',
        'Run idmint''s SQL file again, which takes the rights on its sequences back.'
    FROM _idmint.counters() AS own
    JOIN pg_class AS rel ON rel.oid IN (own.counter, own.mark)
    CROSS JOIN aclexplode(rel.relacl) AS acl
    WHERE acl.privilege_type = 'UPDATE'
        OR (acl.privilege_type = 'USAGE' AND rel.oid = own.mark)

    UNION
    SELECT
        acl.grantee,
        'CREATE on schema _idmint',
        'Run idmint''s SQL file again, which takes that right back.'
    FROM pg_namespace AS nsp
    CROSS JOIN aclexplode(nsp.nspacl) AS acl
    WHERE nsp.nspname = '_idmint'
        AND acl.privilege_type = 'CREATE'

    UNION
    SELECT
        rol.oid,
        'setval',
        'It is a member of pg_write_all_data. Let the application connect as another role.'
    FROM pg_roles AS rol
    WHERE rol.rolcanlogin
        AND pg_has_role(rol.oid, 'pg_write_all_data', 'USAGE');
END;

CREATE FUNCTION _idmint.check_exposure() RETURNS SETOF _idmint.problem
BEGIN ATOMIC
    SELECT
        CASE mover.role WHEN 0 THEN 'error' ELSE 'warning' END,
        'counter_exposed',
        _idmint.role_name(mover.role),
        format('It can move the counters, with %s.', string_agg(DISTINCT mover.means, ', ')),
        'Unless you meant that: ' || string_agg(DISTINCT mover.remedy, ' ')
    FROM _idmint.movers() AS mover
    WHERE pg_has_role(nullif(mover.role, 0), _idmint.installer(), 'USAGE') IS NOT TRUE
    GROUP BY mover.role;
END;

CREATE FUNCTION _idmint.check_fleet() RETURNS SETOF _idmint.problem
SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT
        'warning',
        'not_checked',
        format('publisher of subscription %I', sub.name),
        'This edition cannot ask it for its node, to report shared_node.',
        'Compare SELECT snowflake_node(snowflake_generate()) on both servers.'
    FROM _idmint.subscriptions() AS sub

    UNION ALL
    SELECT
        'error',
        'shared_node',
        current_database()::text,
        'It has a subscription, and no node was chosen for it. So it issues no 64-bit IDs.',
        'To write here too, call idmint_set_node. For a cut-over, drop the subscription.'
    WHERE _idmint.needs_own_node()

    UNION ALL
    SELECT
        'warning',
        'unset_node',
        current_database()::text,
        'The database is replicated, and its IDs are those of node 0.',
        'Call idmint_set_node with a different value in each database that writes. '
        'If there is only this one, pass 0.'
    WHERE _idmint.chosen_node() IS NULL
        AND (
            EXISTS (SELECT FROM _idmint.subscriptions())
            OR EXISTS (SELECT FROM _idmint.replicators())
            OR EXISTS (SELECT FROM pg_publication)
        )

    UNION ALL
    SELECT DISTINCT
        'error',
        'shared_node',
        format('%s.%I', filled.root, filled.col),
        'Citus workers have this server''s node, and cannot run this edition''s generator.',
        'Insert only through the coordinator, and without INSERT ... SELECT. '
        'Or use the extension, or UUIDv7.'
    FROM _idmint.generated_columns(passive => true) AS filled
    JOIN _idmint.opaque_tables() AS opaque ON opaque.tbl = filled.tbl
    WHERE _idmint.has_extension('citus')
        AND opaque.code = 'citus';
END;

CREATE FUNCTION _idmint.check_times() RETURNS SETOF _idmint.problem
SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT
        'warning',
        'time_not_served',
        format('%s.%I', found.tbl, found.col),
        'In this edition the key does not serve it, so queries on it scan the table.',
        'Give the column an index, or query the key with X_between.'
    FROM _idmint.unindexed_times() AS found
    WHERE EXISTS (
        SELECT
        FROM pg_proc AS pro
        WHERE pro.oid = ANY (found.called)
            AND pro.oid >= _idmint.first_user_oid()
            AND pro.proname ~ '_timestamp$'
    );
END;

CREATE FUNCTION _idmint.check_edition() RETURNS SETOF _idmint.problem
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RAISE NOTICE USING
        MESSAGE = 'the SQL-only edition cannot ask other servers for their nodes, '
            'so it gives no shared_node for them',
        DETAIL = 'It has no setting for the node either, and so no invalid_node.';
    RETURN QUERY SELECT * FROM _idmint.check_exposure();
    RETURN QUERY SELECT * FROM _idmint.check_fleet();
    RETURN QUERY SELECT * FROM _idmint.check_copies(ARRAY(SELECT _idmint.state_sequences()));
    RETURN QUERY SELECT * FROM _idmint.check_counters();
    RETURN QUERY SELECT * FROM _idmint.check_times();
END
$$;
