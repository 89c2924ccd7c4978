-- Dropping the partitions that hold only old IDs.

-- After a conversion, the column still owns its sequence. A table that became a partition may own it instead.
CREATE FUNCTION _idmint_serial_values(parent regclass, col name, layout id_layout) RETURNS nummultirange
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT range_agg(keys) FROM (
        SELECT numrange(CASE WHEN @extschema@._idmint_has_era(layout) THEN 0 END, @extschema@._idmint_first_day_ends(layout), '[]')
        UNION ALL
        SELECT CASE WHEN seqcycle OR last IS NULL THEN numrange(seqmin, seqmax, '[]')
                    WHEN seqincrement > 0 THEN numrange(seqmin, last, '[]') ELSE numrange(last, seqmax, '[]') END
          FROM @extschema@._idmint_descendants(parent) AS member
          JOIN pg_attribute ON attrelid = member AND attname = col COLLATE "C",
               @extschema@._idmint_sequences_of(member, attnum) AS sequence JOIN pg_sequence ON seqrelid = sequence,
               LATERAL (SELECT CASE WHEN has_sequence_privilege(sequence, 'SELECT, USAGE')
                                    THEN coalesce(pg_sequence_last_value(sequence), seqstart) END) AS reached (last)
    ) AS found (keys)
$$;
COMMENT ON FUNCTION _idmint_serial_values(regclass, name, id_layout) IS 'internal: the values of a 64-bit key that may be former serials';

-- Bounds tell the age of IDs, but not that of other keys. So where a partition could hold those, its rows are read.
CREATE FUNCTION _idmint_reason_to_keep(part regclass, col name, serials nummultirange) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    test constant text := coalesce((
        SELECT string_agg(format('%1$I OPERATOR(pg_catalog.>=) %2$L AND %1$I OPERATOR(pg_catalog.<=) %3$L', col,
                                 coalesce(lower(keys), -9223372036854775808)::bigint, (upper(keys) - (NOT upper_inc(keys))::integer)::bigint), ' OR ')
          FROM unnest(serials) AS keys),
        format('(%s(%I) OPERATOR(pg_catalog.=) 7) IS NOT TRUE', '@extschema@.uuid_version', col));
BEGIN
    IF current_setting('transaction_isolation') NOT IN ('read committed', 'read uncommitted') THEN
        RETURN 'Its newest rows cannot be seen at this isolation level.';
    END IF;
    RETURN CASE WHEN @extschema@._idmint_as_owner(part, @extschema@._idmint_reading(part, NULL) || format(
                         'SELECT true FROM %s WHERE %s LIMIT 1', part, test)) IS NULL THEN NULL
                WHEN serials IS NULL THEN 'It holds a UUID that is not of version 7, and so may be of any age.'
                ELSE 'It holds a key that a sequence could have given, and so may be of any age.' END;
EXCEPTION WHEN others THEN
    RETURN format('Its rows could not be read: %s.', sqlerrm);
END
$$;
COMMENT ON FUNCTION _idmint_reason_to_keep(regclass, name, nummultirange)
    IS 'internal: why a partition may hold new rows: some of these serials or, without them, another version of UUID; or NULL';

CREATE FUNCTION idmint_drop_partitions(
    parent regclass, before timestamptz, dry_run boolean DEFAULT true, layout id_layout DEFAULT NULL
) RETURNS SETOF text LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    col constant name := @extschema@._idmint_partition_column(parent);
    kind @extschema@.idmint_kind;
    serials nummultirange;
    old record;
    reason text;
BEGIN
    IF num_nulls(parent, before, dry_run) > 0 THEN
        RAISE null_value_not_allowed USING MESSAGE = 'parent, before and dry_run must not be NULL';
    END IF;
    kind := @extschema@._idmint_partition_kind(parent, layout);
    IF NOT dry_run THEN
        -- No partition can be attached elsewhere between the reading of its bounds and its end.
        EXECUTE format('LOCK TABLE ONLY %s IN SHARE UPDATE EXCLUSIVE MODE', parent);
    END IF;
    IF kind.layout IS NOT NULL THEN
        serials := @extschema@._idmint_serial_values(parent, col, kind.layout);
    END IF;
    FOR old IN
        SELECT partition, format('ALTER TABLE %s DETACH PARTITION %s;', parent, partition) AS detach,
               format('DROP %sTABLE %s;', CASE relkind WHEN 'f' THEN 'FOREIGN ' END, partition) AS drop,
               CASE WHEN serials IS NOT NULL THEN serials && numrange(nullif(low, 'MINVALUE')::numeric, nullif(high, 'MAXVALUE')::numeric)
                    ELSE kind.type = 'uuid'::regtype AND since <= 'epoch' END AS is_doubtful
          FROM @extschema@.idmint_partitions(parent, kind.layout) JOIN @extschema@._idmint_partition_bounds(parent) USING (partition)
          JOIN pg_class ON oid = partition
         WHERE until <= before AND isfinite(until)
         ORDER BY since
    LOOP
        reason := CASE WHEN old.is_doubtful THEN @extschema@._idmint_reason_to_keep(old.partition, col, serials) END;
        IF reason IS NOT NULL THEN
            RAISE WARNING 'partition % is kept, because it may hold newer rows', old.partition
                USING DETAIL = reason, HINT = format('If all its rows may go, run: %s %s', old.detach, old.drop);
            CONTINUE;
        END IF;
        RETURN NEXT old.partition::text;
        CONTINUE WHEN dry_run;
        -- Detaching checks foreign keys that refer to the table. DROP alone would refuse them.
        PERFORM @extschema@._idmint_as_owner(parent, old.detach);
        IF old.is_doubtful AND @extschema@._idmint_reason_to_keep(old.partition, col, serials) IS NOT NULL THEN
            RAISE serialization_failure USING
                MESSAGE = format('partition %s got a row while it was being dropped', old.partition), HINT = 'Call this again.';
        END IF;
        EXECUTE old.drop;
    END LOOP;
END
$$;
COMMENT ON FUNCTION idmint_drop_partitions(regclass, timestamptz, boolean, id_layout)
    IS 'drops the partitions that can hold only IDs older than before; by default only returns their names';
