-- What a generator asks about the tables before its first ID, and a reset before it goes back.

-- The tables that this session may be in the middle of rewriting, as when ALTER TABLE fills a new
-- column. Their rows do not match their columns yet, so nothing may read them.
CREATE FUNCTION _idmint.tables_in_rewrite() RETURNS SETOF regclass
VOLATILE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT held.relation::regclass
    FROM pg_locks AS held
    WHERE held.pid = pg_backend_pid()
        AND held.mode = 'AccessExclusiveLock'
        AND EXISTS (SELECT FROM pg_class AS rel WHERE rel.relrewrite <> 0);
END;

-- The newest ID that counts in all tables, and whether a column with rows could not be read. It
-- runs no user's code and asks no other server. Unless it is thorough, it leaves out the tables
-- that are locked, or are large and have no index.
CREATE FUNCTION _idmint.newest_stored(
    since timestamptz, until timestamptz, thorough boolean,
    OUT passed timestamptz, OUT has_unread boolean
)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET jit = off SET lock_timeout = 0 AS $$
DECLARE
    unreadable constant regclass[] := ARRAY(
        SELECT opaque.tbl FROM _idmint.opaque_tables() AS opaque
        UNION ALL
        SELECT _idmint.tables_in_rewrite()
    );
    filled _idmint.filled_column;
BEGIN
    IF NOT thorough THEN
        PERFORM set_config('lock_timeout', '20ms', true);
    END IF;
    has_unread := false;

    FOR filled IN SELECT * FROM _idmint.generated_columns(passive => true) LOOP
        BEGIN
            IF filled.tbl = ANY (unreadable) THEN
                has_unread := true;
            ELSIF pg_relation_size(filled.tbl) = 0 THEN
                NULL;
            ELSIF filled.layout IS NULL
                OR NOT (thorough OR _idmint.is_quick_to_search(filled.tbl, filled.attnum))
            THEN
                has_unread := true;
            ELSE
                passed := greatest(passed, _idmint.time_to_pass(filled, false, since, until));
                -- No tick is longer than a second, so older IDs cannot matter any more.
                since := greatest(since, passed - interval '1 s');
            END IF;
            -- Rolling this block back frees its locks.
            RAISE SQLSTATE 'IDM01';
        EXCEPTION
            WHEN SQLSTATE 'IDM01' THEN
                NULL;
            WHEN insufficient_privilege OR lock_not_available OR undefined_table THEN
                has_unread := true;
        END;
    END LOOP;
END
$$;

-- The call that moves the generators to a time, or else past the stored IDs.
CREATE FUNCTION _idmint.call_of_advance(at timestamptz) RETURNS text
STABLE SET search_path = pg_catalog, pg_temp
RETURN format(
    'SELECT %s.idmint_advance(%s);', _idmint.home(), quote_literal(to_json(at) #>> '{}')
);

-- The time that new IDs must not be older than, or a refusal if that is too far ahead to follow
-- unasked. No ID of the rows is later than until. vouched is a time that covers the columns which
-- cannot be read: NULL if they need no cover, and infinity if nothing gives one.
CREATE FUNCTION _idmint.look_at_tables(until timestamptz, vouched timestamptz, thorough boolean)
RETURNS timestamptz
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    followed constant timestamptz := greatest(
        clock_timestamp() + _idmint.followed_lead(), _idmint.counters_reached()
    );
    stored record;
    passed timestamptz;
    step text;
BEGIN
    PERFORM _idmint.demand_installer();
    stored := _idmint.newest_stored('-infinity', until, thorough);
    -- A trigger may have made IDs that no default shows, so a time that is near always counts.
    passed := greatest(
        stored.passed, CASE WHEN stored.has_unread OR vouched <= followed THEN vouched END
    );
    IF (passed > followed) IS NOT TRUE THEN
        RETURN coalesce(passed, 'epoch');
    END IF;

    step := _idmint.call_of_advance(CASE
        WHEN passed = 'infinity' THEN NULL
        WHEN passed = vouched OR passed > clock_timestamp() + _idmint.likely_lead() THEN passed
    END);
    RAISE object_not_in_prerequisite_state USING
        MESSAGE = 'this database may hold IDs that are ahead of the clock',
        DETAIL = 'Rows have come from elsewhere, as by a restore or a subscription, '
            'and new IDs could repeat theirs.',
        HINT = format(
            'If the clock is right, have an administrator run: %s '
            'That moves all new IDs ahead, %s.',
            step, _idmint.reach_of_advance()
        );
EXCEPTION WHEN query_canceled THEN
    RAISE query_canceled USING
        MESSAGE = sqlerrm,
        DETAIL = 'idmint was reading the tables, as it does before a database''s first ID.',
        HINT = format('Have an administrator run: %s', _idmint.call_of_advance(NULL));
END
$$;

CREATE FUNCTION _idmint.demand_installer() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF pg_has_role(_idmint.installer(), 'USAGE') IS NOT TRUE THEN
        RAISE insufficient_privilege USING MESSAGE = 'must be the role that installed idmint';
    END IF;
END
$$;

-- Refuses to take the generators back to since, if they would soon meet a stored ID.
CREATE FUNCTION _idmint.refuse_reset(since timestamptz) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    soon constant timestamptz := since + _idmint.likely_lead();
    stored record;
BEGIN
    PERFORM _idmint.demand_installer();
    stored := _idmint.newest_stored(since, soon, thorough => true);
    IF stored.passed IS NOT NULL
        OR (stored.has_unread AND _idmint.counters_reached() BETWEEN since AND soon)
    THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'a reset could repeat stored IDs',
            DETAIL = format(
                'The tables may hold IDs up to %s, which the clock will reach within a day.',
                coalesce(stored.passed, _idmint.counters_reached())
            ),
            HINT = 'Wait until the clock has passed them. Meanwhile IDs stay unique.';
    END IF;
END
$$;
