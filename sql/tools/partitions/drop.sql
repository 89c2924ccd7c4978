-- Dropping the partitions that hold only old IDs.

-- The partitions whose bounds lie before a time, in a layout that they are meant in, the oldest
-- first. ageless are the keys of no age that each has room for.
CREATE FUNCTION _idmint.old_partitions(parent regclass, kind _idmint.kind, before timestamptz)
RETURNS TABLE (partition regclass, low text, high text, until timestamptz, ageless numrange)
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT
        part.partition,
        part.low,
        part.high,
        max(times.until),
        range_merge(range_agg(CASE
            WHEN own.family = 'flake' THEN _idmint.ageless_keys(
                own.layout,
                (SELECT _idmint.sequence_start(parent, _idmint.partition_column(parent)))
            ) * numrange(
                nullif(part.low, 'MINVALUE')::numeric, nullif(part.high, 'MAXVALUE')::numeric
            )
        END))
    FROM _idmint.partition_bounds(parent) AS part
    CROSS JOIN _idmint.recorded_kinds(part.partition, kind) AS own
    CROSS JOIN _idmint.times_between(own, part.low, part.high) AS times
    WHERE times.until <= before
        AND isfinite(times.until)
    GROUP BY part.partition, part.low, part.high
    ORDER BY min(times.since);
END;

-- The same, each with the test for its keys of no age, and with any reason to keep it.
CREATE FUNCTION _idmint.judged_partitions(parent regclass, kind _idmint.kind, before timestamptz)
RETURNS TABLE (partition regclass, test text, reason text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    col constant name := _idmint.partition_column(parent);
    layouts text[];
    old record;
BEGIN
    IF kind.family = 'flake' THEN
        layouts := array_remove(
            ARRAY(SELECT DISTINCT _idmint.spelled(_idmint.known_layouts(parent))), NULL
        );
    END IF;

    FOR old IN SELECT * FROM _idmint.old_partitions(parent, kind, before) LOOP
        partition := old.partition;
        test := _idmint.ageless_test(partition, col, kind.family, old.ageless);
        reason := coalesce(
            _idmint.reason_in_layouts(kind, old.low, old.high, layouts, before),
            CASE
                WHEN kind.family = 'flake'
                    AND NOT EXISTS (SELECT _idmint.recorded_layouts(partition))
                    THEN _idmint.reason_in_name(partition, old.until)
            END,
            _idmint.reason_in_dependents(partition),
            _idmint.reason_in_keys(partition, kind.family, test),
            _idmint.reason_in_references(partition)
        );
        RETURN NEXT;
    END LOOP;
END
$$;

-- Detaching checks foreign keys that refer to the table. DROP alone would refuse them.
CREATE FUNCTION _idmint.partition_removal(
    parent regclass, part regclass, OUT detaching text, OUT dropping text
)
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT
        format('ALTER TABLE %s DETACH PARTITION %s;', parent, part),
        format('DROP %sTABLE %s;', CASE rel.relkind WHEN 'f' THEN 'FOREIGN ' END, part)
    FROM pg_class AS rel
    WHERE rel.oid = part;
END;

-- Drops a partition, or returns why it is kept after all. A row can have come since it was judged.
CREATE FUNCTION _idmint.drop_partition(parent regclass, part regclass, family text, test text)
RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    removal constant record := _idmint.partition_removal(parent, part);
    reason text;
BEGIN
    PERFORM _idmint.as_owner(parent, removal.detaching);
    reason := _idmint.reason_in_keys(part, family, test);
    IF reason IS NOT NULL THEN
        RAISE object_in_use USING MESSAGE = rtrim(reason, '.');
    END IF;
    EXECUTE removal.dropping;
    RETURN NULL;
EXCEPTION WHEN object_in_use OR foreign_key_violation OR dependent_objects_still_exist THEN
    RETURN format('Dropping it failed: %s.', sqlerrm);
END
$$;

CREATE FUNCTION @extschema@.idmint_drop_partitions(
    parent regclass,
    before timestamptz,
    dry_run boolean DEFAULT true,
    layout @extschema@.id_layout DEFAULT NULL
) RETURNS SETOF text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    kind _idmint.kind;
    old record;
    name text;
    removal record;
BEGIN
    IF num_nulls(parent, before, dry_run) > 0 THEN
        RAISE null_value_not_allowed USING MESSAGE = 'parent, before and dry_run must not be NULL';
    END IF;
    kind := _idmint.partition_kind(parent, layout);
    IF NOT dry_run THEN
        -- No partition can be attached elsewhere between the reading of its bounds and its end.
        EXECUTE format('LOCK TABLE ONLY %s IN SHARE UPDATE EXCLUSIVE MODE', parent);
    END IF;

    -- All are judged before the first is detached, which locks the parent.
    FOR old IN SELECT * FROM _idmint.judged_partitions(parent, kind, before) LOOP
        name := old.partition;
        IF old.reason IS NULL AND NOT dry_run THEN
            old.reason := _idmint.drop_partition(parent, old.partition, kind.family, old.test);
        END IF;

        IF old.reason IS NULL THEN
            RETURN NEXT name;
        ELSE
            removal := _idmint.partition_removal(parent, old.partition);
            RAISE WARNING 'partition % is kept, because its rows may be newer or in use', name USING
                DETAIL = old.reason,
                HINT = format(
                    'If all its rows may go, run: %s %s', removal.detaching, removal.dropping
                );
        END IF;
    END LOOP;
END
$$;
COMMENT ON FUNCTION @extschema@.idmint_drop_partitions(
    regclass, timestamptz, boolean, @extschema@.id_layout
) IS 'drops the partitions that can hold only IDs older than before; by default only returns their '
'names';
