-- Whether the counters can be trusted. A crash can lose their latest values, a dump can set them
-- back, and a subscription brings IDs that they have never seen. SQL hears of none of these, so
-- each leaves a trace that is looked for before a tick is opened.

-- @since 0.4.0

-- The trace of a crash or a promotion: both empty an unlogged table. It is read by its length,
-- which no rollback or snapshot hides.
CREATE UNLOGGED TABLE _idmint.running () WITH (autovacuum_enabled = off, vacuum_truncate = off);

-- The trace of a dump: it calls setval on each sequence, and that clears log_cnt, which nextval
-- sets. This one's name sorts before the counters', so a dump sets it first. It holds a count of
-- subscriptions, or one of the two values below. A dump of the extension puts its watermark here.
CREATE SEQUENCE _idmint.carried_mark MINVALUE 0;

CREATE FUNCTION _idmint.never_settled() RETURNS bigint
IMMUTABLE
RETURN 0;

CREATE FUNCTION _idmint.found_subscribed() RETURNS bigint
IMMUTABLE
RETURN 1;

-- The trace of a subscription that has come and gone: a count in the server's statistics, which
-- starts above those two values. Reading statistics is slow before PostgreSQL 15, so a catalog that
-- has never had a row is not asked about.
CREATE FUNCTION _idmint.subscription_changes() RETURNS bigint
VOLATILE
RETURN _idmint.found_subscribed() + 1 + CASE
    WHEN current_setting('server_version_num')::integer >= 150000
        OR pg_relation_size('pg_subscription') > 0
        THEN pg_stat_get_tuples_inserted('pg_subscription'::regclass)
            + pg_stat_get_tuples_deleted('pg_subscription'::regclass)
    ELSE 0
END;

CREATE FUNCTION _idmint.is_running() RETURNS boolean
VOLATILE
RETURN pg_relation_size('_idmint.running') > 0;

-- This edition cannot ask a publisher for its node. So a subscriber needs one that was chosen for
-- it, and did not come with a dump. A subscription that a dump has restored joins nothing yet.
CREATE FUNCTION _idmint.needs_own_node() RETURNS boolean
VOLATILE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT EXISTS (SELECT FROM _idmint.subscriptions() AS sub WHERE sub.is_joined)
        AND pg_sequence_last_value('_idmint.node_origin') IS DISTINCT FROM _idmint.origin_here();
END;

-- Whether there is no trace. Only a database that has been idle can have missed a subscription.
-- A SET clause would cost each tick, so every name is qualified.
CREATE FUNCTION _idmint.is_settled(may_be_idle boolean) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    carried pg_catalog.record;
BEGIN
    SELECT
        own.last_value,
        own.log_cnt OPERATOR(pg_catalog.>) 0 AND _idmint.is_running() AS is_intact,
        EXISTS (SELECT FROM pg_catalog.pg_subscription) AS has_subscriptions
    INTO carried
    FROM _idmint.carried_mark AS own;

    IF NOT carried.is_intact THEN
        RETURN false;
    ELSIF carried.has_subscriptions THEN
        IF _idmint.needs_own_node() THEN
            RETURN false;
        END IF;
    END IF;
    IF may_be_idle THEN
        RETURN carried.last_value OPERATOR(pg_catalog.=) _idmint.subscription_changes();
    END IF;
    RETURN true;
END
$$;

-- The same, when the caller was planned. That is why it is marked IMMUTABLE.
CREATE FUNCTION _idmint.was_settled() RETURNS boolean
IMMUTABLE
RETURN _idmint.is_settled(may_be_idle => true);

-- A counter's next value, or NULL until the session knows that no crash has come before it. Mostly
-- it has learnt that in planning, and only the nextval is left.
CREATE FUNCTION _idmint.draw(counter regclass) RETURNS bigint
VOLATILE
RETURN nextval(CASE WHEN _idmint.was_settled() OR _idmint.has_caught_up() THEN counter END);

-- Gives up the ticks that a burst may have used before a crash or a dump took their record away.
CREATE FUNCTION _idmint.skip_lost_ticks() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    burst constant interval := _idmint.burst_seconds() * interval '1 s';
    has_crashed constant boolean := NOT _idmint.is_running();
    is_overwritten constant boolean := (
        SELECT own.log_cnt = 0 AND own.last_value <> _idmint.never_settled()
        FROM _idmint.carried_mark AS own
    );
    reached constant timestamptz := _idmint.counters_reached();
BEGIN
    IF has_crashed AND reached > clock_timestamp() + 3 * burst THEN
        -- The counters were ahead of the clock anyway, and the burst began there.
        PERFORM _idmint.close_ticks(reached + burst);
    ELSIF has_crashed OR is_overwritten THEN
        PERFORM _idmint.close_ticks(clock_timestamp() + burst);
    END IF;
END
$$;

-- Removes the traces.
CREATE FUNCTION _idmint.trust_counters() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT _idmint.is_running() THEN
        INSERT INTO _idmint.running DEFAULT VALUES;
        -- Some services refuse a DELETE that has no condition.
        DELETE FROM _idmint.running WHERE true;
    END IF;
    PERFORM setval('_idmint.carried_mark', _idmint.subscription_changes(), false);
    PERFORM nextval('_idmint.carried_mark');
END
$$;

-- Makes the counters safe again, or refuses.
CREATE FUNCTION _idmint.settle() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    -- How the extension's watermark holds its second.
    lifetime_bits constant integer := 29;
    carried constant bigint := (SELECT own.last_value FROM _idmint.carried_mark AS own);
    reached constant timestamptz := _idmint.counters_reached();
    vouched constant timestamptz := to_timestamp(carried >> lifetime_bits);
    was_subscribed constant boolean := carried > _idmint.found_subscribed()
        AND carried < _idmint.subscription_changes();
    was_loaded constant boolean :=
        _idmint.is_running() AND (SELECT own.log_cnt = 0 FROM _idmint.carried_mark AS own);
BEGIN
    IF _idmint.needs_own_node() THEN
        PERFORM setval('_idmint.carried_mark', _idmint.found_subscribed(), false);
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'a publisher of this database may have the same node',
            DETAIL = 'If both databases issued IDs, they would repeat each other''s.',
            HINT = format(
                'To write in both, call %s.idmint_set_node here, with a node that the publisher '
                'does not have. To cut over, drop the subscription.',
                _idmint.home()
            );
    END IF;

    PERFORM _idmint.advance_to(CASE
        WHEN carried = _idmint.found_subscribed()
            THEN _idmint.look_at_tables('infinity', 'infinity', thorough => true)
        WHEN reached IS NULL OR was_subscribed
            THEN _idmint.look_at_tables('infinity', vouched, thorough => true)
        WHEN was_loaded THEN _idmint.look_at_tables('infinity', vouched, thorough => false)
        -- No rows have come, so a wrong ID in a table must not stop the counters now.
        ELSE _idmint.look_at_tables(
            greatest(reached, clock_timestamp() + _idmint.followed_lead() - interval '1 s'),
            vouched, thorough => false
        )
    END);
END
$$;

-- All the sequences in which the generator keeps its state.
CREATE FUNCTION _idmint.state_sequences() RETURNS SETOF regclass
STABLE
BEGIN ATOMIC
    SELECT unnest(ARRAY[own.counter, own.mark])
    FROM _idmint.counters() AS own
    UNION ALL
    SELECT '_idmint.carried_mark'::regclass;
END;
