-- Moving every counter to a time.

-- Refuses a caller who may not call this public function. A restore, default privileges or a GRANT
-- on a whole schema can give it to PUBLIC, so such a grant does not count.
CREATE FUNCTION _idmint.demand_right(signature text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    routine constant regprocedure := to_regprocedure(format('%s.%s', _idmint.home(), signature));
    -- Inside a definer's function, the caller is the session's role.
    caller constant name := coalesce(nullif(current_setting('role'), 'none'), session_user);
BEGIN
    IF NOT EXISTS (
        SELECT
        FROM pg_proc AS pro
        WHERE pro.oid = routine
            AND (
                -- Without a grant to PUBLIC, the server has checked the right itself.
                NOT has_function_privilege('public', pro.oid, 'EXECUTE')
                OR pg_has_role(caller, pro.proowner, 'USAGE')
                OR EXISTS (
                    SELECT
                    FROM aclexplode(pro.proacl) AS acl
                    WHERE pg_has_role(caller, nullif(acl.grantee, 0), 'USAGE')
                )
            )
    ) THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('permission denied for function %s', routine),
            DETAIL = 'A grant to PUBLIC does not count for it.',
            HINT = format('Its owner can run GRANT EXECUTE ON FUNCTION %s TO %I.', routine, caller);
    END IF;
END
$$;

-- Opens the tick that ends at wanted, if the counter has to go that way to reach it.
CREATE FUNCTION _idmint.move_counter(
    tick_ms integer, counter regclass, mark regclass, wanted bigint, forwards boolean
)
RETURNS void
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    marked bigint;
BEGIN
    PERFORM _idmint.lock_counter(tick_ms);
    marked := coalesce(pg_sequence_last_value(mark), 0);
    IF (forwards AND marked < wanted) OR (NOT forwards AND marked > wanted) THEN
        PERFORM setval(counter, setval(mark, wanted));
    ELSE
        -- An earlier call may have been rolled back. This writes WAL, so that the commit waits for
        -- a standby.
        PERFORM setval(mark, nullif(marked, 0));
    END IF;

    -- This frees the lock: see _idmint.lock_counter.
    RAISE SQLSTATE 'IDM01';
EXCEPTION WHEN SQLSTATE 'IDM01' THEN
    RETURN;
END
$$;

-- Closes each counter's open tick. With a time, the ticks that start by then count as used too.
CREATE FUNCTION _idmint.close_ticks(until timestamptz) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    millis constant numeric := extract(epoch FROM until) * 1000;
    own record;
BEGIN
    FOR own IN SELECT * FROM _idmint.counters() LOOP
        PERFORM _idmint.lock_counter(own.tick_ms);
        PERFORM setval(own.counter, 0);
        PERFORM setval(own.mark, greatest(
            pg_sequence_last_value(own.mark), floor(millis / own.tick_ms)::bigint + 1
        ));
    END LOOP;

    RAISE SQLSTATE 'IDM01';
EXCEPTION WHEN SQLSTATE 'IDM01' THEN
    RETURN;
END
$$;

-- The time is rounded up to a whole tick.
CREATE FUNCTION _idmint.move_counters(at timestamptz, forwards boolean) RETURNS void
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    millis constant numeric := extract(epoch FROM at) * 1000;
BEGIN
    IF at NOT BETWEEN 'epoch' AND '2248-01-01Z' THEN
        RAISE datetime_field_overflow USING
            MESSAGE = format('time %s is out of range for a generator', at),
            DETAIL = 'It holds times from 1970 until 2248.';
    END IF;
    PERFORM _idmint.move_counter(
        own.tick_ms, own.counter, own.mark, ceil(millis / own.tick_ms)::bigint + 1, forwards
    )
    FROM _idmint.counters() AS own;
END
$$;

-- idmint_advance, for a caller whose right has been checked.
CREATE FUNCTION _idmint.advance_to(at timestamptz) RETURNS void
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM _idmint.move_counters(at, forwards => true);
    PERFORM _idmint.skip_lost_ticks();
    PERFORM _idmint.trust_counters();
END
$$;

-- How far ahead of the clock the generators follow the database's rows unasked.
CREATE FUNCTION _idmint.followed_lead() RETURNS interval
IMMUTABLE
RETURN interval '24 hours';

-- The node that this database makes, or NULL if it does not fit.
CREATE FUNCTION _idmint.only_node(layout @extschema@.id_layout) RETURNS integer
STABLE
RETURN CASE WHEN _idmint.node() >> (_idmint.shape_of(layout)).node_bits = 0 THEN _idmint.node() END;

CREATE FUNCTION _idmint.reach_of_advance() RETURNS text
IMMUTABLE
RETURN 'in every table';

CREATE FUNCTION @extschema@.idmint_advance(at timestamptz) RETURNS void
STRICT SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT _idmint.demand_right('idmint_advance(timestamptz)');
    SELECT _idmint.advance_to(at);
END;

-- A burst leads the clock by a second and a tick at most. The counters stay beyond that, so a
-- needless reset repeats nothing.
CREATE FUNCTION @extschema@.idmint_reset_clock() RETURNS void
SECURITY DEFINER LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    beyond_bursts constant interval := interval '2 s';
BEGIN
    PERFORM _idmint.demand_right('idmint_reset_clock()');
    IF _idmint.counters_reached() > clock_timestamp() + beyond_bursts THEN
        PERFORM _idmint.refuse_reset(clock_timestamp() + beyond_bursts);
    END IF;
    PERFORM _idmint.move_counters(clock_timestamp() + beyond_bursts, forwards => false);
END
$$;

-- How far the counters have come.
CREATE FUNCTION _idmint.leads(OUT of text, OUT reached timestamptz)
VOLATILE
BEGIN ATOMIC
    SELECT 'counters', _idmint.time_at(max((pg_sequence_last_value(own.mark) - 1) * own.tick_ms))
    FROM _idmint.counters() AS own;
END;
