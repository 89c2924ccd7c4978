-- Dropping the partitions that hold only old IDs.

-- The values that a sequence may have given.
CREATE FUNCTION _idmint.given_values(sequence regclass) RETURNS numrange
BEGIN ATOMIC
    SELECT CASE
        WHEN seq.seqcycle OR NOT has_sequence_privilege(sequence, 'SELECT, USAGE')
            THEN numrange(seq.seqmin, seq.seqmax, '[]')
        WHEN seq.seqincrement > 0
            THEN numrange(
                seq.seqmin, coalesce(pg_sequence_last_value(sequence), seq.seqstart), '[]'
            )
        ELSE numrange(coalesce(pg_sequence_last_value(sequence), seq.seqstart), seq.seqmax, '[]')
    END
    FROM pg_sequence AS seq
    WHERE seq.seqrelid = sequence;
END;

-- The values of a 64-bit key that may be former serials. After a conversion, the column still owns
-- its sequence. A table that became a partition may own it instead.
CREATE FUNCTION _idmint.serial_values(parent regclass, col name, layout @extschema@.id_layout)
RETURNS nummultirange
BEGIN ATOMIC
    SELECT range_agg(serials.keys)
    FROM (
        SELECT numrange(
            CASE WHEN _idmint.has_era(layout) THEN 0 END, _idmint.first_day_ends(layout), '[]'
        )
        UNION ALL
        SELECT _idmint.given_values(used.sequence)
        FROM _idmint.descendants(parent) AS family (member)
        CROSS JOIN _idmint.sequences_of(family.member, _idmint.column_number(family.member, col))
            AS used (sequence)
    ) AS serials (keys);
END;

-- The condition that a column holds one of these values.
CREATE FUNCTION _idmint.serial_test(col name, serials nummultirange) RETURNS text
STABLE
BEGIN ATOMIC
    SELECT string_agg(format(
        '%1$I OPERATOR(pg_catalog.>=) %2$L::bigint AND %1$I OPERATOR(pg_catalog.<=) %3$L::bigint',
        col,
        coalesce(lower(part.keys), _idmint.lowest_bigint()),
        CASE WHEN upper_inc(part.keys) THEN upper(part.keys) ELSE upper(part.keys) - 1 END
    ), ' OR ')
    FROM unnest(serials) AS part (keys);
END;

-- Why a partition may hold new rows, or NULL. Its bounds tell the age of IDs, but not that of other
-- keys. So this looks for one of the serials or, without them, for another version of UUID.
CREATE FUNCTION _idmint.reason_to_keep(part regclass, col name, serials nummultirange) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    test constant text := CASE
        WHEN serials IS NULL THEN format('NOT _idmint.is_uuidv7(%I)', col)
        ELSE _idmint.serial_test(col, serials)
    END;
    query constant text := format('SELECT true FROM %s WHERE %s LIMIT 1', part, test);
BEGIN
    IF NOT _idmint.sees_new_commits() THEN
        RETURN 'Its newest rows cannot be seen at this isolation level.';
    ELSIF _idmint.as_owner(part, _idmint.reading(part, NULL) || query) IS NULL THEN
        RETURN NULL;
    ELSIF serials IS NULL THEN
        RETURN 'It holds a UUID that is not of version 7, and so may be of any age.';
    END IF;
    RETURN 'It holds a key that a sequence could have given, and so may be of any age.';
EXCEPTION WHEN others THEN
    RETURN format('Its rows could not be read: %s.', sqlerrm);
END
$$;

-- The partitions whose bounds lie before a time, the oldest first. A doubtful one can also hold
-- keys that say nothing of their age.
CREATE FUNCTION _idmint.old_partitions(
    parent regclass, kind _idmint.kind, before timestamptz, serials nummultirange
) RETURNS TABLE (partition regclass, is_doubtful boolean, detaching text, removal text)
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT
        part.partition,
        CASE kind.family
            WHEN 'flake' THEN serials && numrange(
                nullif(part.low, 'MINVALUE')::numeric, nullif(part.high, 'MAXVALUE')::numeric
            )
            WHEN 'uuid' THEN part.since <= 'epoch'
            ELSE false
        END,
        format('ALTER TABLE %s DETACH PARTITION %s;', parent, part.partition),
        format('DROP %sTABLE %s;', CASE rel.relkind WHEN 'f' THEN 'FOREIGN ' END, part.partition)
    FROM _idmint.partition_times(parent, kind) AS part
    JOIN pg_class AS rel ON rel.oid = part.partition
    WHERE part.until <= before
        AND isfinite(part.until)
    ORDER BY part.since;
END;

CREATE FUNCTION @extschema@.idmint_drop_partitions(
    parent regclass,
    before timestamptz,
    dry_run boolean DEFAULT true,
    layout @extschema@.id_layout DEFAULT NULL
) RETURNS SETOF text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    col constant name := _idmint.partition_column(parent);
    kind _idmint.kind;
    serials nummultirange;
    old record;
    reason text;
BEGIN
    IF num_nulls(parent, before, dry_run) > 0 THEN
        RAISE null_value_not_allowed USING MESSAGE = 'parent, before and dry_run must not be NULL';
    END IF;
    kind := _idmint.partition_kind(parent, layout);
    IF NOT dry_run THEN
        -- No partition can be attached elsewhere between the reading of its bounds and its end.
        EXECUTE format('LOCK TABLE ONLY %s IN SHARE UPDATE EXCLUSIVE MODE', parent);
    END IF;
    IF kind.family = 'flake' THEN
        serials := _idmint.serial_values(parent, col, kind.layout);
    END IF;

    FOR old IN SELECT * FROM _idmint.old_partitions(parent, kind, before, serials) LOOP
        reason := CASE
            WHEN old.is_doubtful THEN _idmint.reason_to_keep(old.partition, col, serials)
        END;
        IF reason IS NOT NULL THEN
            RAISE WARNING 'partition % is kept, because it may hold newer rows', old.partition USING
                DETAIL = reason,
                HINT = format('If all its rows may go, run: %s %s', old.detaching, old.removal);
            CONTINUE;
        END IF;
        RETURN NEXT old.partition::text;
        CONTINUE WHEN dry_run;

        -- Detaching checks foreign keys that refer to the table. DROP alone would refuse them.
        PERFORM _idmint.as_owner(parent, old.detaching);
        IF old.is_doubtful AND _idmint.reason_to_keep(old.partition, col, serials) IS NOT NULL THEN
            RAISE serialization_failure USING
                MESSAGE = format(
                    'partition %s got a row while it was being dropped', old.partition
                ),
                HINT = 'Call this again.';
        END IF;
        EXECUTE old.removal;
    END LOOP;
END
$$;
COMMENT ON FUNCTION @extschema@.idmint_drop_partitions(
    regclass, timestamptz, boolean, @extschema@.id_layout
) IS 'drops the partitions that can hold only IDs older than before; by default only returns their '
'names';
