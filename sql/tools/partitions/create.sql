-- Adding range partitions to a table with a time-ordered key.

-- A free name in a table's schema: the stem, cut to fit, with the suffix.
CREATE FUNCTION _idmint.free_name(beside regclass, stem text, suffix text) RETURNS name
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    longest_name constant integer := 63;
BEGIN
    LOOP
        WHILE octet_length(stem || suffix) > longest_name LOOP
            stem := left(stem, -1);
        END LOOP;
        EXIT WHEN to_regclass(_idmint.name_beside(beside, stem || suffix)) IS NULL;
        suffix := suffix || '_';
    END LOOP;
    RETURN stem || suffix;
END
$$;

-- A free name for the partition that starts at a time.
CREATE FUNCTION _idmint.partition_name(parent regclass, since timestamptz) RETURNS text
STABLE SET search_path = pg_catalog, pg_temp SET timezone = 'UTC'
RETURN _idmint.name_beside(parent, _idmint.free_name(
    parent, _idmint.bare_name(parent),
    regexp_replace(to_char(since, '"_"YYYYMMDD"_"HH24MISS'), '(_000000|00)$', '')
));

-- Default privileges may let others use a partition directly, and so get past its parent's row
-- security. So the partition gets row security too, with no policy.
CREATE FUNCTION _idmint.shield(parent regclass, child regclass) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF (SELECT rel.relrowsecurity FROM pg_class AS rel WHERE rel.oid = parent) THEN
        EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY', child);
    END IF;
END
$$;

-- A partition does not inherit its parent's replica identity.
CREATE FUNCTION _idmint.copy_replica_identity(parent regclass, child regclass) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    identity constant "char" := (
        SELECT rel.relreplident FROM pg_class AS rel WHERE rel.oid = parent
    );
    index constant name := (
        SELECT rel.relname
        FROM pg_index AS theirs
        JOIN pg_inherits AS inh ON inh.inhparent = theirs.indexrelid
        JOIN pg_index AS ours ON ours.indexrelid = inh.inhrelid
        JOIN pg_class AS rel ON rel.oid = ours.indexrelid
        WHERE theirs.indisreplident
            AND ours.indrelid = child
    );
BEGIN
    IF identity = 'd' THEN
        RETURN;
    ELSIF index IS NOT NULL THEN
        EXECUTE format('ALTER TABLE %s REPLICA IDENTITY USING INDEX %I', child, index);
    ELSIF identity = 'f' THEN
        EXECUTE format('ALTER TABLE %s REPLICA IDENTITY FULL', child);
    ELSE
        EXECUTE format('ALTER TABLE %s REPLICA IDENTITY NOTHING', child);
    END IF;
END
$$;

-- Gives a new partition the storage options and column settings of another, if there is one.
CREATE FUNCTION _idmint.copy_settings(model regclass, child regclass) RETURNS void
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    changes constant text := (
        SELECT concat_ws(
            ', ',
            'SET ' || _idmint.options(rel.reloptions, ''),
            'SET ' || _idmint.options(toast.reloptions, 'toast.'),
            (SELECT string_agg(col.change, ', ') FROM _idmint.column_settings(model) AS col)
        )
        FROM pg_class AS rel
        LEFT JOIN pg_class AS toast ON toast.oid = rel.reltoastrelid
        WHERE rel.oid = model
    );
BEGIN
    IF changes <> '' THEN
        EXECUTE format('ALTER TABLE %s %s', child, changes);
    END IF;
END
$$;

-- The partition for the latest times, of those that hold rows themselves.
CREATE FUNCTION _idmint.newest_partition(parent regclass, kind _idmint.kind) RETURNS regclass
STABLE
BEGIN ATOMIC
    SELECT part.partition
    FROM _idmint.partition_times(parent, kind) AS part
    JOIN pg_class AS rel ON rel.oid = part.partition
    WHERE rel.relkind = 'r'
    ORDER BY part.since DESC
    LIMIT 1;
END;

-- Creates one partition, and returns its name. CREATE TABLE ... PARTITION OF would wait for every
-- reader of the parent, and hold up every insert meanwhile. ATTACH PARTITION does neither.
CREATE FUNCTION _idmint.add_partition(
    parent regclass, since timestamptz, low text, high text, model regclass
) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    child constant text := _idmint.partition_name(parent, since);
    bounds constant text := format(
        'FOR VALUES FROM (%L) TO (%s)',
        low, CASE high WHEN 'MAXVALUE' THEN high ELSE quote_nullable(high) END
    );
    default_partition constant regclass := (
        SELECT part.partdefid FROM pg_partitioned_table AS part WHERE part.partrelid = parent
    );
BEGIN
    -- This copies the parent's expressions as they are stored. It neither parses nor plans them.
    EXECUTE format(
        'CREATE TABLE %s (LIKE %s INCLUDING DEFAULTS INCLUDING CONSTRAINTS INCLUDING GENERATED '
        'INCLUDING STORAGE INCLUDING COMPRESSION)%s%s',
        child, parent,
        ' USING ' || _idmint.access_method_of(parent),
        ' TABLESPACE ' || _idmint.tablespace_of(parent)
    );
    PERFORM _idmint.copy_settings(model, child::regclass);
    EXECUTE format('ALTER TABLE %s OWNER TO %s', child, _idmint.owner_of(parent));
    PERFORM _idmint.as_owner(
        parent, format('ALTER TABLE %s ATTACH PARTITION %s %s', parent, child, bounds)
    );
    PERFORM _idmint.copy_replica_identity(parent, child::regclass);
    PERFORM _idmint.shield(parent, child::regclass);
    RETURN child;
EXCEPTION WHEN check_violation THEN
    RAISE check_violation USING
        MESSAGE = format(
            'rows that belong in %s lie in the default partition %s', child, default_partition
        ),
        DETAIL = format('The new partition is %s.', bounds),
        HINT = format(
            'In one transaction: ALTER TABLE %1$s DETACH PARTITION %2$s; create the partitions; '
            'INSERT those rows into %1$s and DELETE them from %2$s; '
            'ALTER TABLE %1$s ATTACH PARTITION %2$s DEFAULT.',
            parent, default_partition
        );
END
$$;

CREATE FUNCTION @extschema@.idmint_create_partitions(
    parent regclass,
    since timestamptz,
    until timestamptz,
    step interval,
    layout @extschema@.id_layout DEFAULT NULL
) RETURNS SETOF text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    kind constant _idmint.kind := _idmint.partition_kind(parent, layout);
    lows text[];
    highs text[];
    model regclass;
    missing record;
BEGIN
    SELECT array_agg(wanted.low), array_agg(wanted.high)
    INTO lows, highs
    FROM _idmint.wanted_ranges(kind, since, until, step) AS wanted;

    -- This keeps a second caller out, but no reader or writer.
    EXECUTE format('LOCK TABLE ONLY %s IN SHARE UPDATE EXCLUSIVE MODE', parent);
    model := _idmint.newest_partition(parent, kind);

    FOR missing IN
        SELECT part.low, part.high, times.since
        FROM _idmint.missing_ranges(parent, kind, lows, highs) AS part
        CROSS JOIN _idmint.times_between(kind, part.low, part.high) AS times
        -- Below a bound made by uuidv7_min lies a sliver that holds no version 7, and so no time.
        WHERE times.since < times.until
    LOOP
        RETURN NEXT _idmint.add_partition(parent, missing.since, missing.low, missing.high, model);
    END LOOP;

    IF kind.family = 'flake' THEN
        PERFORM _idmint.record_layout(parent, kind, _idmint.covered_times(since, until, step));
    END IF;
END
$$;
COMMENT ON FUNCTION @extschema@.idmint_create_partitions(
    regclass, timestamptz, timestamptz, interval, @extschema@.id_layout
) IS 'adds the missing partitions of a table keyed by a time-ordered ID, and returns their names';
