-- Making a live table the first partition of a new one, which takes its name and all that names it.

-- Checks the arguments.
CREATE FUNCTION _idmint.partitioning_of(tbl regclass, step interval, patience interval, path text)
RETURNS _idmint.partitioning
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    job _idmint.partitioning := (tbl, NULL, NULL, step, patience, path, NULL, NULL);
    keys record;
BEGIN
    PERFORM _idmint.steps(now(), now(), step);
    SELECT own.*, count(*) OVER () AS count
    INTO keys
    FROM _idmint.time_ordered_keys(tbl) AS own;

    IF keys.count IS DISTINCT FROM 1 THEN
        RAISE wrong_object_type USING
            MESSAGE = format('%s has no single key whose IDs rise with time', tbl),
            HINT = 'Just one column of its primary key must be filled by a generator of 64-bit '
                'IDs, UUIDv7s, ULIDs or ObjectIds. For a serial key, see idmint_convert.';
    END IF;
    job.col := keys.col;
    job.kind := (keys.type, keys.family, keys.layout)::_idmint.kind;
    RETURN job;
END
$$;

-- What would behave otherwise on a partitioned table.
CREATE FUNCTION _idmint.partitioning_obstacles(job _idmint.partitioning)
RETURNS SETOF _idmint.obstacle
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT 'unfit_table', format('%s is a partition, is partitioned, or is unlogged', job.tbl)
    FROM pg_class AS rel
    WHERE rel.oid = job.tbl
        AND (rel.relispartition OR rel.relkind <> 'r' OR rel.relpersistence = 'u')

    UNION ALL
    SELECT 'unique_index', format(
        'unique index %s does not have column %I, so it could not span partitions',
        ind.indexrelid::regclass, job.col
    )
    FROM pg_index AS ind
    WHERE ind.indrelid = job.tbl
        AND ind.indisunique
        AND _idmint.column_number(job.tbl, job.col)
        <> ALL ((ind.indkey::smallint[])[:ind.indnkeyatts - 1])

    UNION ALL
    SELECT 'publication', format(
        'publication %I would send each partition under its own name: '
        'set its publish_via_partition_root',
        pub.pubname
    )
    FROM pg_publication AS pub
    WHERE pub.oid IN (SELECT _idmint.publications_of(job.tbl))
        AND NOT pub.pubviaroot

    UNION ALL
    SELECT 'trigger', format(
        'trigger %I would see a partition as its table: let it use pg_partition_root(TG_RELID)',
        trg.tgname
    )
    FROM pg_trigger AS trg
    JOIN _idmint.users_routines() AS own ON own.routine = trg.tgfoid
    CROSS JOIN (VALUES (1)) AS bits (for_each_row)
    WHERE trg.tgrelid = job.tbl
        AND trg.tgtype & bits.for_each_row <> 0
        AND own.words && '{tg_table_name, tg_relname, tg_relid}'
        AND NOT own.words @> '{pg_partition_root}'

    UNION ALL
    SELECT 'only', format(
        '%s reads ONLY %s, which would have no rows',
        pg_describe_object(tied.class, tied.object, 0), job.tbl
    )
    FROM _idmint.tied_to(ARRAY[job.tbl]) AS tied
    CROSS JOIN _idmint.rebuild(tied.class, tied.object, tied.host) AS rebuilt
    WHERE tied.class = ANY ('{pg_class, pg_proc, pg_policy, pg_rewrite}'::regclass[])
        AND array_to_string(rebuilt.creation, ' ')
        ~ format(
            E'(FROM|JOIN|UPDATE|USING|,)[ (]+ONLY %s(?!\\w)', _idmint.as_pattern(job.tbl::text)
        )

    UNION ALL
    SELECT 'widening', format('a widening of %s is under way', job.tbl)
    FROM _idmint.watched_tables() AS watched
    WHERE watched.tbl = job.tbl

    UNION ALL
    SELECT 'second_era', 'its IDs are, or will soon be, in their second era'
    WHERE (job.kind).family = 'flake'
        AND _idmint.last_before(job.bound_time, (job.kind).layout)
        = _idmint.last_before('infinity', (job.kind).layout);
END;

CREATE FUNCTION _idmint.refuse_partitioning(job _idmint.partitioning) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    action constant text := format('partition %s', job.tbl);
    tables constant regclass[] := ARRAY[job.tbl];
    has_strays text;
BEGIN
    PERFORM _idmint.refuse_obstacles(
        action, ARRAY(SELECT _idmint.swap_obstacles(tables, job.path)),
        'Drop or change what is listed, partition, and create it again.'
    );
    PERFORM _idmint.refuse_obstacles(
        action, ARRAY(SELECT _idmint.partitioning_obstacles(job)), 'Drop or change what is listed.'
    );
    PERFORM _idmint.demand_stubs(ARRAY(SELECT _idmint.view_stubs(tables)));

    -- Forced row security may hide such a row here. The check's validation then finds it.
    has_strays := _idmint.as_owner(job.tbl, _idmint.opening(job.tbl, job.path) || format(
        'SELECT true FROM %s WHERE NOT (%s) LIMIT 1', job.tbl, _idmint.below_bound(job)
    ));
    IF has_strays IS NOT NULL THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'cannot ' || action,
            DETAIL = format('Some of its keys are NULL, or are not older than %s.', job.bound_time),
            HINT = 'Random UUIDs are such keys. Give those rows IDs of their own time first.';
    END IF;
END
$$;

CREATE FUNCTION _idmint.create_parent(job _idmint.partitioning) RETURNS regclass
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    parent constant text := _idmint.name_beside(
        job.tbl, _idmint.scaffold_name('swap', job.tbl::text)
    );
BEGIN
    PERFORM _idmint.as_owner(job.tbl, array_to_string(
        concat(
            format(
                'CREATE TABLE %s (LIKE %s INCLUDING GENERATED) PARTITION BY RANGE (%I)',
                parent, job.tbl, job.col
            ),
            ' TABLESPACE ' || _idmint.tablespace_of(job.tbl),
            ';'
        )
        || ARRAY(
            SELECT format('ALTER TABLE %s %s;', parent, col.change)
            FROM _idmint.column_settings(job.tbl) AS col
        )
        || ARRAY(SELECT _idmint.check_copies_for(job.tbl, parent))
        || _idmint.withholding(parent, _idmint.owner_of(job.tbl)),
        ' '
    ));
    RETURN parent::regclass;
END
$$;

-- Takes from the table its name, those of its indexes, its comment and its grants. Its row security
-- stays on, and with no policy lets nobody but its owner use it directly.
CREATE FUNCTION _idmint.step_aside(tbl regclass) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    renamed regclass;
    grantee oid;
BEGIN
    FOREACH renamed IN ARRAY tbl || ARRAY(SELECT _idmint.usable_indexes(tbl)) LOOP
        EXECUTE format(
            'ALTER TABLE %s RENAME TO %I',
            renamed, _idmint.free_name(tbl, _idmint.bare_name(renamed), '_old')
        );
    END LOOP;
    FOR grantee IN
        SELECT DISTINCT acl.grantee
        FROM _idmint.grants(tbl) AS acl
        WHERE acl.grantee <> _idmint.owner_of(tbl)
    LOOP
        EXECUTE format('REVOKE ALL ON %s FROM %s CASCADE', tbl, _idmint.role_name(grantee));
    END LOOP;
    EXECUTE format('COMMENT ON TABLE %s IS NULL', tbl);
    EXECUTE format('ALTER TABLE %s NO FORCE ROW LEVEL SECURITY', tbl);
END
$$;

-- Attaches the table, and adds the partitions of the next steps.
CREATE FUNCTION _idmint.attach_first(job _idmint.partitioning, parent regclass) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET timezone = 'UTC' AS $$
DECLARE
    steps_ahead constant integer := 7;
    next record;
BEGIN
    PERFORM _idmint.as_owner(job.tbl, format(
        'ALTER TABLE %1$s ATTACH PARTITION %2$s FOR VALUES FROM (MINVALUE) TO (%3$L); '
        'ALTER TABLE %2$s DROP CONSTRAINT %4$I',
        parent, job.tbl, _idmint.bound_of(job), _idmint.bound_name()
    ));
    FOR next IN
        SELECT *
        FROM _idmint.steps(job.bound_time, job.bound_time + steps_ahead * job.step, job.step)
    LOOP
        PERFORM _idmint.add_partition(
            parent, next.starts,
            (_idmint.bounds_at(job.kind, next.starts))[1],
            (_idmint.bounds_at(job.kind, next.ends))[1],
            job.tbl
        );
    END LOOP;
END
$$;

-- What follows once the parent has its defaults, its row security and its replica identity.
CREATE FUNCTION _idmint.settle_partitions(job _idmint.partitioning, parent regclass) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM _idmint.copy_replica_identity(parent, leaf.tbl), _idmint.shield(parent, leaf.tbl)
    FROM _idmint.leaves_of(parent) AS leaf (tbl)
    WHERE leaf.tbl <> job.tbl;
    IF (job.kind).family = 'flake' THEN
        PERFORM _idmint.record_layout(parent, job.kind, '(,)');
    END IF;
END
$$;

-- Makes the parent with its indexes, still under other names.
CREATE FUNCTION _idmint.prepare_parent(job _idmint.partitioning, is_rehearsal boolean)
RETURNS _idmint.pair
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    pair _idmint.pair;
BEGIN
    -- A partitioned table cannot have this mark, so it is hidden from the plan.
    EXECUTE format('ALTER TABLE %s SET WITHOUT CLUSTER', job.tbl);
    pair := (job.tbl, _idmint.create_parent(job));
    PERFORM _idmint.build_empty_twins(ARRAY[pair], job.path);
    IF is_rehearsal THEN
        PERFORM _idmint.make_empty_stand_ins(ARRAY[job.tbl], job.path);
    END IF;
    RETURN pair;
END
$$;

-- The swap. A rehearsal leaves the table out, which has no check yet, and is rolled back.
CREATE FUNCTION _idmint.swap_for_parent(job _idmint.partitioning, is_rehearsal boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
DECLARE
    pair _idmint.pair;
    reserved _idmint.reservation;
    plan _idmint.swap_plan;
    clustered regclass;
    statement text;
BEGIN
    BEGIN
        reserved := _idmint.reserve(ARRAY[job.tbl], job.patience);
        clustered := (
            SELECT ind.indexrelid
            FROM pg_index AS ind
            WHERE ind.indrelid = job.tbl
                AND ind.indisclustered
        );
        pair := _idmint.prepare_parent(job, is_rehearsal);
        plan := _idmint.plan_swap(ARRAY[pair]);
        RAISE SQLSTATE 'IDM01';
    EXCEPTION WHEN SQLSTATE 'IDM01' THEN
        PERFORM _idmint.begin_swap(reserved, job.patience);
    END;

    -- The parent has gone with the weak locks.
    pair := _idmint.prepare_parent(job, is_rehearsal);
    FOREACH statement IN ARRAY plan.removals::text[] LOOP
        EXECUTE statement;
    END LOOP;
    PERFORM _idmint.step_aside(job.tbl);
    FOREACH statement IN ARRAY plan.renames::text[] LOOP
        EXECUTE statement;
    END LOOP;
    IF NOT is_rehearsal THEN
        PERFORM _idmint.attach_first(job, pair.new);
    END IF;
    FOREACH statement IN ARRAY plan.creations::text[] LOOP
        EXECUTE statement;
    END LOOP;
    PERFORM _idmint.settle_partitions(job, pair.new);
    IF clustered IS NOT NULL THEN
        EXECUTE format('ALTER TABLE %s CLUSTER ON %I', job.tbl, _idmint.bare_name(clustered));
    END IF;
END
$$;

CREATE FUNCTION _idmint.try_partitioning(job _idmint.partitioning, is_rehearsal boolean)
RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    detail text;
BEGIN
    PERFORM _idmint.swap_for_parent(job, is_rehearsal);
    IF is_rehearsal THEN
        RAISE SQLSTATE 'IDM01';
    END IF;
    RETURN true;
EXCEPTION
    WHEN SQLSTATE 'IDM01' THEN
        RETURN true;
    WHEN lock_not_available OR deadlock_detected THEN
        RETURN _idmint.give_way(sqlerrm);
    WHEN others THEN
        IF NOT is_rehearsal THEN
            RAISE;
        END IF;
        GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
        PERFORM _idmint.refuse_after_rehearsal(format('partition %s', job.tbl), sqlerrm, detail);
        RAISE;
END
$$;

-- @since 0.4.0

CREATE PROCEDURE @extschema@.idmint_partition_online(
    tbl regclass, step interval, lock_timeout interval DEFAULT '100 ms'
)
LANGUAGE plpgsql AS $$
DECLARE
    path constant pg_catalog.text := pg_catalog.current_setting('search_path');
    -- An attempt at the swap may take this long, so none starts later before the deadline.
    last_call constant interval := interval '20 s';
    margin interval := interval '1 minute';
    job _idmint.partitioning;
    tables _idmint.table_list := ARRAY[tbl]::_idmint.table_list;
    names _idmint.text_list;
    is_done pg_catalog.bool;
BEGIN
    CALL _idmint.next_transaction();
    PERFORM _idmint.tables(tables), _idmint.check_lock_timeout(lock_timeout);
    names := tables::text[];
    is_done := _idmint.partition_column(tbl) IS NOT NULL;
    job := _idmint.partitioning_of(tbl, step, lock_timeout, path);

    IF is_done THEN
        RAISE NOTICE '% is partitioned already', tbl;
    ELSE
        -- That allows for reading 20 MB a second.
        margin := margin + pg_relation_size(tbl) / pg_size_bytes('20 MB') * interval '1 s';
        PERFORM _idmint.refuse_partitioning(_idmint.with_bound(job, margin));
        PERFORM _idmint.claim(tables);
        CALL _idmint.next_transaction();
        WHILE NOT _idmint.try_partitioning(job, is_rehearsal => true) LOOP
            CALL _idmint.back_off();
        END LOOP;
    END IF;

    WHILE NOT is_done LOOP
        CALL _idmint.make_stand_ins(tables, path);
        LOOP
            CALL _idmint.next_transaction();
            job := _idmint.with_bound(job, margin);
            EXIT WHEN _idmint.try_add_bound(job);
            CALL _idmint.back_off();
        END LOOP;
        CALL _idmint.next_transaction();
        PERFORM _idmint.validate_bound(job);

        WHILE NOT is_done AND clock_timestamp() < job.deadline - last_call LOOP
            CALL _idmint.make_stand_ins(tables, path);
            CALL _idmint.next_transaction();
            is_done := _idmint.try_partitioning(job, is_rehearsal => false);
            IF NOT is_done THEN
                CALL _idmint.back_off();
            END IF;
        END LOOP;
        -- If the time has run out, the next check gets more.
        margin := 2 * margin;
    END LOOP;

    CALL _idmint.finish_swap(names, lock_timeout, path);
END
$$;
COMMENT ON PROCEDURE @extschema@.idmint_partition_online(  -- noqa: LT01
    regclass, interval, interval
) IS 'makes a table in use the first partition of one that is partitioned by its time-ordered key';
