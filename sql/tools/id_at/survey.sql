-- What idmint_id_at checks and learns about a column, once in a transaction. Each edition keeps
-- the answer in its own way, and chooses the IDs.

-- @since 0.4.0

CREATE TYPE _idmint.ticks AS (
    root regclass,
    col name,
    attnum smallint,
    layout @extschema@.id_layout,
    -- Whether a unique index on the column alone would catch a repeat.
    is_unique boolean,
    epoch timestamptz,
    tick_us bigint,
    tick_shift integer,
    -- This node's first ID of the layout's first tick. Its others follow step apart, up to span
    -- above it.
    first_id bigint,
    step bigint,
    span bigint,
    -- No transaction can still bring a generated ID of a tick below this one.
    unsettled bigint
);

-- The number of the tick that holds a time.
CREATE FUNCTION _idmint.tick_of(at timestamptz, epoch timestamptz, tick_us bigint) RETURNS bigint
IMMUTABLE
RETURN (extract(EPOCH FROM at - epoch) * 1000000)::bigint / tick_us;

-- The generator's IDs from this time on may still be on their way to the table.
CREATE FUNCTION _idmint.recent_from() RETURNS timestamptz
VOLATILE
RETURN clock_timestamp() - interval '1 s';

-- Since when a column may have IDs that nothing can see yet, or NULL. A unique index sees the rows
-- of open transactions. Without one, their IDs can be of any time since they began.
CREATE FUNCTION _idmint.oldest_writer(ticks _idmint.ticks) RETURNS timestamptz
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF ticks.is_unique THEN
        RETURN NULL;
    END IF;
    PERFORM pg_stat_clear_snapshot();
    RETURN (
        SELECT min(CASE
            WHEN writer.began IS NOT NULL THEN writer.began
            WHEN writer.transaction = 'prepared' THEN ticks.epoch
            ELSE pg_postmaster_start_time()
        END)
        FROM _idmint.open_writers(ticks.root) AS writer
    );
END
$$;

CREATE FUNCTION _idmint.is_unique_alone(tbl regclass, col name) RETURNS boolean
STABLE
RETURN EXISTS (
    SELECT
    FROM pg_index AS ind
    JOIN pg_class AS rel ON rel.oid = ind.indrelid
    WHERE ind.indrelid = tbl
        AND ind.indkey[0] = _idmint.column_number(tbl, col)
        AND ind.indnkeyatts = 1
        AND ind.indisunique
        AND ind.indisvalid
        AND ind.indpred IS NULL
        AND (rel.relkind = 'p' OR NOT rel.relhassubclass)
);

-- Checks that idmint_id_at can serve a column, and returns its layout.
CREATE FUNCTION _idmint.import_layout(tbl regclass, col name, root regclass)
RETURNS @extschema@.id_layout
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    kind _idmint.kind := _idmint.kind_of(tbl, col);
BEGIN
    IF kind.family IS DISTINCT FROM 'flake' THEN
        RAISE datatype_mismatch USING
            MESSAGE = format('column "%s" of %s holds no 64-bit IDs', col, tbl),
            HINT = 'For a uuid, a ulid or a typeid, use uuidv7_at().';
    ELSIF row_security_active(root) IS NOT FALSE THEN
        RAISE insufficient_privilege USING
            MESSAGE = format(
                'row security may hide some IDs in %s from role %I', root, current_user
            ),
            HINT = 'Insert these rows as a role that row security does not apply to.';
    END IF;
    PERFORM _idmint.refuse_to_lend(root, written => false);

    kind.layout := coalesce(
        _idmint.default_layout(tbl, col),
        _idmint.default_layout(root, col),
        CASE WHEN kind.type <> 'bigint'::regtype THEN kind.layout END
    );
    IF kind.layout IS NULL THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('the default of column "%s" of %s shows no layout', col, tbl),
            HINT = 'Make snowflake_generate() its default, or convert it with idmint_convert().';
    END IF;
    RETURN kind.layout;
END
$$;

-- Surveys a column, and keeps others from choosing past IDs for it until the transaction ends.
CREATE FUNCTION _idmint.survey_ticks(tbl regclass, col name) RETURNS _idmint.ticks
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
DECLARE
    ticks _idmint.ticks;
    node integer;
    last_id bigint;
    last_sequence integer;
BEGIN
    ticks.col := _idmint.column_name(tbl, col);
    ticks.root := _idmint.topmost_table(tbl, ticks.col);
    ticks.attnum := _idmint.column_number(ticks.root, ticks.col);
    ticks.layout := _idmint.import_layout(tbl, ticks.col, ticks.root);
    ticks.is_unique := _idmint.is_unique_alone(ticks.root, ticks.col);

    -- Taking an ID moves the generator past every earlier tick for good, even if the clock is set
    -- back.
    node := _idmint.node_of(_idmint.next_id(ticks.layout), ticks.layout);
    ticks.epoch := _idmint.epoch_of(ticks.layout);
    last_id := _idmint.highest_id(ticks.epoch, ticks.layout);
    last_sequence := _idmint.sequence_of(last_id, ticks.layout);
    ticks.tick_us := extract(epoch FROM _idmint.tick_length(ticks.layout)) * 1000000;
    ticks.tick_shift := bit_count(last_id::bit(64));
    ticks.first_id := _idmint.make_id(ticks.epoch, node, 0, ticks.layout);
    ticks.step := _idmint.make_id(ticks.epoch, node, 1, ticks.layout) - ticks.first_id;
    ticks.span := last_sequence * ticks.step;

    IF NOT ticks.is_unique AND NOT _idmint.sees_new_commits() THEN
        RAISE feature_not_supported USING
            MESSAGE = format(
                'this transaction cannot see the newest IDs in %s, '
                'and no unique index on "%s" alone would catch a repeat',
                ticks.root, ticks.col
            ),
            HINT = 'Use the isolation level READ COMMITTED.';
    END IF;
    ticks.unsettled := _idmint.tick_of(
        least(_idmint.recent_from(), _idmint.oldest_writer(ticks)), ticks.epoch, ticks.tick_us
    );
    PERFORM pg_advisory_xact_lock(_idmint.column_lock(ticks.root, ticks.col));

    -- An index on the owner's functions may need the owner's search path when it is first read.
    EXECUTE _idmint.reading(ticks.root, NULL)
        || format('SELECT %I FROM %s LIMIT 0', ticks.col, ticks.root);
    RETURN ticks;
END
$$;

-- A generated ID if a tick is too recent to choose from, or NULL if it is safe.
CREATE FUNCTION _idmint.recent_id(tick bigint, ticks _idmint.ticks) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    generated constant bigint := _idmint.next_id(ticks.layout);
BEGIN
    IF tick >= _idmint.tick_of(_idmint.recent_from(), ticks.epoch, ticks.tick_us) THEN
        RETURN generated;
    ELSIF tick >= _idmint.tick_of(_idmint.oldest_writer(ticks), ticks.epoch, ticks.tick_us) THEN
        RAISE object_in_use USING
            MESSAGE = format(
                'an open transaction may have put IDs of that time into %s', ticks.root
            ),
            DETAIL = format('No unique index on "%s" alone would catch a repeat.', ticks.col),
            HINT = 'Try again when it has ended.';
    END IF;
    RETURN NULL;
END
$$;
