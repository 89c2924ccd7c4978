-- Dropping the partitions that hold only old IDs.

CREATE FUNCTION idmint_drop_partitions(
    parent regclass, before timestamptz, dry_run boolean DEFAULT true, layout id_layout DEFAULT NULL
) RETURNS SETOF text LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    old record;
BEGIN
    IF num_nulls(parent, before, dry_run) > 0 THEN
        RAISE null_value_not_allowed USING MESSAGE = 'parent, before and dry_run must not be NULL';
    END IF;
    PERFORM @extschema@._idmint_partition_kind(parent, layout);
    IF NOT dry_run THEN
        -- No partition can be attached elsewhere between the reading of its bounds and its end.
        EXECUTE format('LOCK TABLE ONLY %s IN SHARE UPDATE EXCLUSIVE MODE', parent);
    END IF;
    FOR old IN
        SELECT partition::text AS name, relkind
          FROM @extschema@.idmint_partitions(parent, layout) JOIN pg_class ON oid = partition
         WHERE until <= before AND isfinite(until)
         ORDER BY since
    LOOP
        IF NOT dry_run THEN
            -- Detaching checks foreign keys that refer to the table. DROP alone would refuse them.
            PERFORM @extschema@._idmint_as_owner(parent, format('ALTER TABLE %s DETACH PARTITION %s', parent, old.name));
            EXECUTE format('DROP %sTABLE %s', CASE old.relkind WHEN 'f' THEN 'FOREIGN ' END, old.name);
        END IF;
        RETURN NEXT old.name;
    END LOOP;
END
$$;
COMMENT ON FUNCTION idmint_drop_partitions(regclass, timestamptz, boolean, id_layout)
    IS 'drops the partitions that can hold only IDs older than before; by default only returns their names';
