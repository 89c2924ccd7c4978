-- Giving a relation's successor the same indexes. Nobody else uses the successor, so they are
-- built the quick way. Each has a name that changes with its model, until the swap.

CREATE FUNCTION _idmint.twin_name(index regclass) RETURNS name
STABLE SET search_path = pg_catalog, pg_temp
RETURN _idmint.scaffold_name('swap', concat_ws(
    ' ',
    index::oid,
    pg_get_indexdef(index),
    _idmint.tablespace_of(index),
    (
        SELECT pg_get_constraintdef(con.oid)
        FROM pg_constraint AS con
        WHERE con.oid = _idmint.constraint_of(index)
    )
));

-- Each index of the old relations, and its twin if that is there.
CREATE FUNCTION _idmint.twins(pairs _idmint.pair_list)
RETURNS TABLE (index regclass, name name, twin regclass, successor regclass)
STABLE ROWS 4 SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT own.index, named.name, _idmint.relation_in(rel.relnamespace, named.name), pair.new
    FROM unnest(pairs) AS pair
    JOIN pg_class AS rel ON rel.oid = pair.new
    CROSS JOIN _idmint.usable_indexes(pair.old) AS own (index)
    CROSS JOIN _idmint.twin_name(own.index) AS named (name);
END;

CREATE FUNCTION _idmint.twin_creation(index regclass, successor regclass) RETURNS text
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    own constant pg_class := (SELECT rel FROM pg_class AS rel WHERE rel.oid = index);
    ind constant pg_index := (SELECT ind FROM pg_index AS ind WHERE ind.indexrelid = index);
    opening constant text := CASE WHEN ind.indisunique THEN 'CREATE UNIQUE' ELSE 'CREATE' END;
    old_opening constant text := format(
        '%s INDEX %I ON %s%s',
        opening, own.relname, CASE own.relkind WHEN 'I' THEN 'ONLY ' END, ind.indrelid::regclass
    );
    definition constant text := pg_get_constraintdef(_idmint.constraint_of(index));
    timing constant text := coalesce(
        substring(definition, '( DEFERRABLE( INITIALLY DEFERRED)?)$'), ''
    );
    place constant text := format(
        'SET LOCAL default_tablespace = %s; ', coalesce(_idmint.tablespace_of(index), '''''')
    );
BEGIN
    IF definition IS NULL THEN
        RETURN place || format(
            '%s INDEX %I ON ONLY %s%s',
            opening, _idmint.twin_name(index), successor,
            substr(pg_get_indexdef(index), length(old_opening) + 1)
        );
    END IF;
    -- Only an exclusion constraint is printed with its options.
    RETURN place || concat(
        format('ALTER TABLE ONLY %s ADD CONSTRAINT %I ', successor, _idmint.twin_name(index)),
        left(definition, length(definition) - length(timing)),
        CASE WHEN definition !~ '^EXCLUDE' THEN ' WITH ' || _idmint.options(own.reloptions, '') END,
        timing
    );
END
$$;

-- Drops the twins whose model has been changed or dropped.
CREATE FUNCTION _idmint.drop_stale_twins(pairs _idmint.pair_list) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    stale record;
BEGIN
    FOR stale IN
        -- An index of a partition goes only with that of its parent.
        SELECT DISTINCT top.indexrelid::regclass AS index, top.indrelid::regclass AS tbl
        FROM unnest(pairs) AS pair
        JOIN pg_index AS ind ON ind.indrelid = pair.new
        JOIN pg_index AS top
            ON top.indexrelid = coalesce(pg_partition_root(ind.indexrelid), ind.indexrelid)
        WHERE _idmint.bare_name(ind.indexrelid) ~ '^idmint_swap_'
            AND _idmint.bare_name(ind.indexrelid) NOT IN (
                SELECT wanted.name FROM _idmint.twins(pairs) AS wanted
            )
    LOOP
        IF _idmint.constraint_of(stale.index) IS NULL THEN
            EXECUTE format('DROP INDEX %s', stale.index);
        ELSE
            EXECUTE format(
                'ALTER TABLE %s DROP CONSTRAINT %I', stale.tbl, _idmint.bare_name(stale.index)
            );
        END IF;
    END LOOP;
END
$$;

CREATE FUNCTION _idmint.attach_twins(pairs _idmint.pair_list) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    link record;
BEGIN
    FOR link IN
        WITH twins AS MATERIALIZED (SELECT * FROM _idmint.twins(pairs))

        SELECT parent.twin AS parent, child.twin AS child
        FROM twins AS child
        JOIN pg_inherits AS inh ON inh.inhrelid = child.index
        JOIN twins AS parent ON parent.index = inh.inhparent
        WHERE NOT EXISTS (SELECT FROM pg_inherits AS made WHERE made.inhrelid = child.twin)
    LOOP
        EXECUTE format('ALTER INDEX %s ATTACH PARTITION %s', link.parent, link.child);
    END LOOP;
END
$$;

-- path is the caller's search path, which is opened only if the index's own functions need it.
CREATE FUNCTION _idmint.build_twin(index regclass, successor regclass, path text) RETURNS void
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET default_tablespace = '' AS $$
DECLARE
    creation constant text := _idmint.twin_creation(index, successor);
BEGIN
    PERFORM _idmint.as_owner(successor, creation);
EXCEPTION WHEN undefined_function OR undefined_table OR undefined_object THEN
    PERFORM _idmint.as_owner(successor, _idmint.opening(successor, path) || creation);
END
$$;

-- Builds all of them at once, for successors that are still empty.
CREATE FUNCTION _idmint.build_empty_twins(pairs _idmint.pair_list, path text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM _idmint.build_twin(wanted.index, wanted.successor, path)
    FROM _idmint.twins(pairs) AS wanted
    WHERE wanted.twin IS NULL;
END
$$;

-- Builds those that are missing, each in a transaction of its own.
CREATE PROCEDURE _idmint.build_twins(pairs _idmint.pair_list, path text)
LANGUAGE plpgsql AS $$
DECLARE
    missing pg_catalog.record;
BEGIN
    CALL _idmint.next_transaction();
    PERFORM _idmint.drop_stale_twins(pairs);
    LOOP
        SELECT * INTO missing FROM _idmint.twins(pairs) AS wanted WHERE wanted.twin IS NULL LIMIT 1;
        EXIT WHEN NOT FOUND;
        RAISE NOTICE 'building index %', missing.index;
        PERFORM _idmint.build_twin(missing.index, missing.successor, path);
        CALL _idmint.next_transaction();
    END LOOP;
END
$$;

-- Whether each successor is there, and has just the indexes that it should.
CREATE FUNCTION _idmint.has_twins(pairs _idmint.pair_list) RETURNS boolean
STABLE SET search_path = pg_catalog, pg_temp
RETURN NOT EXISTS (SELECT FROM unnest(pairs) AS pair WHERE pair.new IS NULL)
    AND ARRAY(SELECT own.twin::oid FROM _idmint.twins(pairs) AS own ORDER BY own.twin::oid) = ARRAY(
        SELECT ind.indexrelid
        FROM unnest(pairs) AS pair
        JOIN pg_index AS ind ON ind.indrelid = pair.new
        WHERE _idmint.bare_name(ind.indexrelid) ~ '^idmint_swap_'
        ORDER BY ind.indexrelid
    );
