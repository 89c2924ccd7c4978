-- The copies: tables with the same columns in the same order, and one more at the end. That holds
-- the place of each row in the original, and is dropped in the swap.

-- The parts of ALTER TABLE that widen a copy's columns, and give them their settings. As under
-- ALTER, a widened column's storage is that of its new type.
CREATE FUNCTION _idmint.column_changes(tbl regclass, columns _idmint.column_list) RETURNS SETOF text
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH widened AS (
        SELECT att.attnum, att.attname, att.attlen < 0 AS is_array
        FROM unnest(columns) AS col
        JOIN pg_attribute AS att ON (att.attrelid, att.attnum) = (col.rel, col.attnum)
        WHERE col.rel = tbl
            AND col.narrow
    )

    SELECT changes.change
    FROM (
        SELECT 1, widened.attnum, format(
            'ALTER COLUMN %I TYPE bigint%s',
            widened.attname, CASE WHEN widened.is_array THEN '[]' END
        )
        FROM widened
        UNION ALL
        SELECT 2, own.attnum, own.change
        FROM _idmint.column_settings(tbl) AS own
        WHERE own.attnum NOT IN (SELECT widened.attnum FROM widened)
            OR own.change !~ ' SET (STORAGE [A-Z]+|COMPRESSION [a-z4]+)$'
    ) AS changes (step, attnum, change)
    ORDER BY changes.step, changes.attnum, changes.change COLLATE "C";
END;

-- The statements that create a table's copy. Until the swap, row security hides it from all others.
CREATE FUNCTION _idmint.copy_creation(tbl regclass, columns _idmint.column_list) RETURNS text[]
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    own constant pg_class := (SELECT rel FROM pg_class AS rel WHERE rel.oid = tbl);
    copy constant text := _idmint.name_beside(tbl, _idmint.copy_name(tbl));
BEGIN
    RETURN array_remove(
        concat(
            'CREATE ', CASE own.relpersistence WHEN 'u' THEN 'UNLOGGED ' END,
            format('TABLE %s (LIKE %s INCLUDING GENERATED, idmint_place tid)', copy, tbl),
            ' PARTITION BY ' || pg_get_partkeydef(tbl),
            ' USING ' || _idmint.access_method_of(tbl),
            ' TABLESPACE ' || _idmint.tablespace_of(tbl),
            ';'
        )
        || ARRAY(
            SELECT format('ALTER TABLE %s %s;', copy, _idmint.column_changes(tbl, columns))
        )
        || ARRAY(SELECT _idmint.check_copies_for(tbl, copy))
        || ARRAY[
            _idmint.options_copy(tbl, copy),
            format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY, REPLICA IDENTITY FULL;', copy)
        ],
        NULL
    );
END
$$;

-- A text that changes with all that a copy is made from.
CREATE FUNCTION _idmint.copy_shape(tbl regclass, columns _idmint.column_list) RETURNS text
STABLE SET search_path = pg_catalog, pg_temp
RETURN _idmint.fingerprint(
    _idmint.copy_creation(tbl, columns)
    || _idmint.watch_stamp(tbl)
    || ARRAY(
        SELECT format('%s %s', inh.inhparent, pg_get_expr(rel.relpartbound, 0))
        FROM pg_inherits AS inh
        JOIN pg_class AS rel ON rel.oid = inh.inhrelid
        WHERE inh.inhrelid = tbl
    )
    || ARRAY(
        SELECT concat_ws(
            ' ', att.attnum, att.attname, att.atttypid, att.atttypmod, att.attcollation,
            att.attnotnull, att.attgenerated, CASE WHEN att.attgenerated <> '' THEN def.oid END
        )
        FROM pg_attribute AS att
        LEFT JOIN pg_attrdef AS def ON (def.adrelid, def.adnum) = (att.attrelid, att.attnum)
        WHERE att.attrelid = tbl
            AND att.attnum > 0
        ORDER BY att.attnum
    )
    || ARRAY(
        SELECT format('%s %s', con.conname, con.connoinherit)
        FROM pg_constraint AS con
        WHERE (con.conrelid, con.contype) = (tbl, 'n')
        ORDER BY con.conname
    )
);

-- A copy's comment has its shape, and the file that the places of its rows are in.
CREATE FUNCTION _idmint.record_copy(tbl regclass, copy regclass, shape text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format(
        'COMMENT ON TABLE %s IS %L', copy, format('%s %s', shape, pg_relation_filenode(tbl))
    );
END
$$;

CREATE FUNCTION _idmint.create_copy(tbl regclass, columns _idmint.column_list) RETURNS regclass
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
DECLARE
    copy constant text := _idmint.name_beside(tbl, _idmint.copy_name(tbl));
BEGIN
    PERFORM _idmint.as_owner(tbl, array_to_string(
        _idmint.copy_creation(tbl, columns) || _idmint.withholding(copy, _idmint.owner_of(tbl)), ' '
    ));
    PERFORM _idmint.record_copy(tbl, copy::regclass, _idmint.copy_shape(tbl, columns));
    RETURN copy::regclass;
END
$$;

-- The copies of partitions that are not attached to the copy of their parent.
CREATE FUNCTION _idmint.loose_copies(pairs _idmint.pair_list)
RETURNS TABLE (parent regclass, child regclass, bound text)
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT above.new AS parent, below.new AS child, pg_get_expr(rel.relpartbound, 0)
    FROM unnest(pairs) AS below
    JOIN pg_class AS rel ON rel.oid = below.old
    JOIN pg_inherits AS inh ON inh.inhrelid = below.old
    JOIN unnest(pairs) AS above ON above.old = inh.inhparent
    WHERE NOT EXISTS (SELECT FROM pg_inherits AS made WHERE made.inhrelid = below.new);
END;

-- The copies that are still attached, though their tables are no partitions any more.
CREATE FUNCTION _idmint.stray_copies(pairs _idmint.pair_list) RETURNS SETOF regclass
STABLE
BEGIN ATOMIC
    SELECT inh.inhrelid::regclass
    FROM unnest(pairs) AS above
    JOIN pg_inherits AS inh ON inh.inhparent = above.new
    WHERE inh.inhrelid NOT IN (SELECT pair.new FROM unnest(pairs) AS pair);
END;

-- Gives the copies the partitions of the originals. It comes after their indexes are built, since
-- it would add any that a partition lacks.
CREATE FUNCTION _idmint.attach_copies(pairs _idmint.pair_list) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    stray regclass;
BEGIN
    FOR stray IN SELECT _idmint.stray_copies(pairs) LOOP
        EXECUTE format('DROP TABLE %s', stray);
    END LOOP;
    PERFORM _idmint.as_owner(loose.child, format(
        'ALTER TABLE %s ATTACH PARTITION %s %s', loose.parent, loose.child, loose.bound
    ))
    FROM _idmint.loose_copies(pairs) AS loose;
    PERFORM _idmint.attach_twins(pairs);
END
$$;

-- Whether the log says that TRUNCATE has given a table its present file.
CREATE FUNCTION _idmint.was_emptied(tbl regclass, log regclass) RETURNS boolean
VOLATILE SET search_path = pg_catalog, pg_temp
RETURN _idmint.as_owner(tbl, format(
    'SELECT EXISTS (SELECT FROM %s WHERE emptied_file = %L)', log, pg_relation_filenode(tbl)
))::boolean;

-- A table's copy, or NULL if it must be made again: after DDL, or after a rewrite such as VACUUM
-- FULL, which moves every row. This keeps both from happening until the transaction ends.
CREATE FUNCTION _idmint.current_copy(tbl regclass, columns _idmint.column_list) RETURNS regclass
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    own record;
    recorded text;
BEGIN
    IF _idmint.owner_of(tbl) IS NULL THEN
        RETURN NULL;
    END IF;
    EXECUTE format('LOCK TABLE ONLY %s IN ACCESS SHARE MODE', tbl);
    SELECT * INTO own FROM _idmint.watched_tables() AS watched WHERE watched.tbl = current_copy.tbl;
    recorded := obj_description(own.copy, 'pg_class');

    IF split_part(recorded, ' ', 1) IS DISTINCT FROM _idmint.copy_shape(tbl, columns) THEN
        RETURN NULL;
    ELSIF split_part(recorded, ' ', 2) = concat(pg_relation_filenode(tbl)) THEN
        RETURN own.copy;
    END IF;
    RETURN CASE WHEN _idmint.was_emptied(tbl, own.log) THEN own.copy END;
END
$$;

-- Each table with its copy, or with NULL.
CREATE FUNCTION _idmint.copy_pairs(columns _idmint.column_list) RETURNS _idmint.pair[]
VOLATILE
RETURN ARRAY(
    SELECT (own.tbl, _idmint.current_copy(own.tbl, columns))::_idmint.pair
    FROM unnest(_idmint.narrow_tables(columns)) AS own (tbl)
);

CREATE FUNCTION _idmint.logs_and_copies(tables _idmint.table_list) RETURNS regclass[]
STABLE
RETURN ARRAY(
    SELECT unnest(ARRAY[watched.log, watched.copy])
    FROM _idmint.watched_tables() AS watched
    WHERE watched.tbl = ANY (tables)
);

-- Drops the caller's logs, copies and functions that belong to no table any more.
CREATE FUNCTION _idmint.drop_orphans() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
DECLARE
    orphan record;
BEGIN
    FOR orphan IN
        SELECT pro.pronamespace::regnamespace AS schema, pro.proname AS name
        FROM pg_proc AS pro
        WHERE pro.proname ~ '^idmint_widen_[0-9a-f]{16}$'
            AND _idmint.can_act_as(pro.proowner)
            AND pro.oid NOT IN (SELECT watched.routine FROM _idmint.watched_tables() AS watched)
    LOOP
        EXECUTE format(
            'DROP FUNCTION %1$s.%2$I() CASCADE; DROP TABLE IF EXISTS %1$s.%2$I, %1$s.%3$I',
            orphan.schema, orphan.name, orphan.name || '_log'
        );
    END LOOP;
END
$$;

-- Gives a table its triggers and an empty copy, in place of any that it has.
CREATE FUNCTION _idmint.try_start_copy(tbl regclass, job _idmint.widening) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    is_watched constant boolean := tbl IN (SELECT own.tbl FROM _idmint.watched_tables() AS own);
    -- Once the old copy has gone, nothing else says which columns an earlier run has begun on.
    columns constant _idmint.column_list := _idmint.widened_columns(job);
BEGIN
    PERFORM _idmint.clear_of_vacuum(tbl || _idmint.logs_and_copies(ARRAY[tbl]));
    PERFORM _idmint.lock_briefly(
        ARRAY[tbl], CASE WHEN is_watched THEN 'all' ELSE 'writes' END, job.patience
    );
    PERFORM _idmint.unwatch(tbl);
    PERFORM _idmint.watch(tbl);
    PERFORM _idmint.create_copy(tbl, columns);
    IF is_watched THEN
        RAISE NOTICE '% has been altered or rewritten, so its copy starts again', tbl;
    END IF;
    RETURN true;
EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
    RETURN _idmint.give_way(sqlerrm);
END
$$;

CREATE PROCEDURE _idmint.start_copies(job _idmint.widening)
LANGUAGE plpgsql AS $$
DECLARE
    columns _idmint.column_list;
    tbl pg_catalog.regclass;
BEGIN
    CALL _idmint.next_transaction();
    PERFORM _idmint.drop_orphans();
    columns := _idmint.widened_columns(job);
    FOREACH tbl IN ARRAY _idmint.narrow_tables(columns) LOOP
        CALL _idmint.next_transaction();
        CONTINUE WHEN _idmint.current_copy(tbl, columns) IS NOT NULL;
        CALL _idmint.next_transaction();
        WHILE NOT _idmint.try_start_copy(tbl, job) LOOP
            CALL _idmint.back_off();
        END LOOP;
    END LOOP;
END
$$;
