-- What idmint_id_at checks and learns about a column, once in a transaction.

-- first_id is this node's first ID of the layout's first tick. Its others follow step apart, up to span above it.
-- No transaction can still bring a generated ID of a tick below unsettled.
CREATE TYPE idmint_ticks AS (
    stamp text, root oid, col name, layout text, is_unique boolean, epoch timestamptz, tick_us bigint, tick_shift integer,
    first_id bigint, step bigint, span bigint, unsettled bigint, secret bytea
);
COMMENT ON TYPE idmint_ticks IS 'internal: what idmint_id_at needs to know of a column';

CREATE FUNCTION _idmint_tick_of(at timestamptz, ticks idmint_ticks) RETURNS bigint IMMUTABLE
    RETURN (extract(EPOCH FROM at - ticks.epoch) * 1000000::numeric)::bigint / ticks.tick_us;
COMMENT ON FUNCTION _idmint_tick_of(timestamptz, idmint_ticks) IS 'internal: the number of the tick that holds a time';

-- Only this transaction can change the default of a table that it has read. If the server keeps no counts, it always may have.
CREATE FUNCTION _idmint_default_changes() RETURNS text
    RETURN CASE WHEN pg_catalog.current_setting('track_counts'::text)::boolean
                THEN (pg_catalog.pg_stat_get_xact_tuples_inserted('pg_catalog.pg_attrdef'::regclass::oid)
                      + pg_catalog.pg_stat_get_xact_tuples_deleted('pg_catalog.pg_attrdef'::regclass::oid))::text
                ELSE pg_catalog.gen_random_uuid()::text END;
COMMENT ON FUNCTION _idmint_default_changes() IS 'internal: a value that changes when this transaction sets or drops a default';

-- A unique index sees the rows of open transactions. Without one, their IDs can be of any time since they began.
CREATE FUNCTION _idmint_oldest_writer(ticks idmint_ticks) RETURNS timestamptz LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT pg_stat_clear_snapshot() WHERE NOT ticks.is_unique;
    SELECT min(coalesce(began, CASE transaction WHEN 'prepared' THEN ticks.epoch ELSE pg_postmaster_start_time() END))
      FROM @extschema@._idmint_backfill_writers(ticks.root) WHERE NOT ticks.is_unique
$$;
COMMENT ON FUNCTION _idmint_oldest_writer(idmint_ticks) IS 'internal: since when a column may have IDs that nothing can see yet, or NULL';

CREATE FUNCTION _idmint_stamp() RETURNS text RETURN current_user::text || ' '::text || _idmint_default_changes();
COMMENT ON FUNCTION _idmint_stamp() IS 'internal: who surveys a column, and under which defaults';

CREATE FUNCTION _idmint_survey_ticks(tbl regclass, col name) RETURNS idmint_ticks
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    stored constant name := @extschema@._idmint_column_name(tbl, col);
    kind constant @extschema@.idmint_kind := @extschema@._idmint_kind_of(tbl, stored);
    root constant regclass := @extschema@._idmint_backfill_root(tbl, stored);
    layout @extschema@.id_layout;
    ticks @extschema@.idmint_ticks;
BEGIN
    IF kind.layout IS NULL THEN
        RAISE datatype_mismatch USING
            MESSAGE = format('column "%s" of %s holds no 64-bit IDs', stored, tbl), HINT = 'For a uuid, a ulid or a typeid, use uuidv7_at().';
    ELSIF row_security_active(root) THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('row security may hide some IDs in %s from role %I', root, current_user),
            HINT = 'Insert these rows as a role that row security does not apply to.';
    END IF;
    PERFORM @extschema@._idmint_refuse_to_lend(root, false);
    layout := coalesce(@extschema@.idmint_default_layout(tbl, stored), @extschema@.idmint_default_layout(root, stored),
                       CASE WHEN kind.type <> 'bigint'::regtype THEN kind.layout END);
    IF layout IS NULL THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('the default of column "%s" of %s shows no layout', stored, tbl),
            HINT = 'Make snowflake_generate() its default, or convert it with idmint_convert().';
    END IF;

    -- Taking an ID moves the generator past every earlier tick for good, even if the clock is set back.
    SELECT @extschema@._idmint_stamp(), root, stored, layout::text, EXISTS (
               SELECT FROM pg_index JOIN pg_attribute ON (attrelid, attnum) = (indrelid, indkey[0]) JOIN pg_class c ON c.oid = indrelid
                WHERE indrelid = root AND attname = stored COLLATE "C" AND indisunique AND indisvalid AND indnkeyatts = 1 AND indpred IS NULL
                  AND (relkind = 'p' OR NOT relhassubclass)),
           epoch, extract(epoch FROM @extschema@.snowflake_timestamp(last_id + 1, layout) - epoch) * 1000000, bit_count(last_id::bit(64)),
           first_id, greatest(@extschema@.snowflake_make(epoch, node, least(last_sequence, 1), layout) - first_id, 1),
           @extschema@.snowflake_make(epoch, node, last_sequence, layout) - first_id, 0, uuid_send(gen_random_uuid())
      INTO ticks
      FROM @extschema@.snowflake_node(@extschema@.snowflake_nextval(layout), layout) AS node,
           @extschema@.snowflake_timestamp(0::bigint, layout) AS epoch, @extschema@.snowflake_max(epoch, layout) AS last_id,
           @extschema@.snowflake_sequence(last_id, layout) AS last_sequence, @extschema@.snowflake_make(epoch, node, 0, layout) AS first_id;
    IF NOT ticks.is_unique AND current_setting('transaction_isolation') !~ '^read ' THEN
        RAISE feature_not_supported USING
            MESSAGE = format('this transaction cannot see the newest IDs in %s, and no unique index on "%s" alone would catch a repeat', root, stored),
            HINT = 'Use the isolation level READ COMMITTED.';
    END IF;
    ticks.unsettled := @extschema@._idmint_tick_of(least(clock_timestamp() - interval '1 s', @extschema@._idmint_oldest_writer(ticks)), ticks);
    -- An index on the owner's functions may need the owner's search path when it is first read.
    EXECUTE @extschema@._idmint_reading(root, NULL) || format('SELECT %I FROM %s LIMIT 0', stored, root);
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
    PERFORM pg_advisory_xact_lock(@extschema@._idmint_column_lock(ticks.root, ticks.col));
    RETURN ticks;
END
$$;
COMMENT ON FUNCTION _idmint_survey_ticks(regclass, name) IS 'internal: checks that idmint_id_at can serve a column, and describes it';
