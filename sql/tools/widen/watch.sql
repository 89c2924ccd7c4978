-- Noting each change to a table while it is copied.
--
-- A trigger writes to a log where each changed row lay, and where it lies. A row's place serves as
-- its key, so a table needs none. The trigger names no column, so no DDL can break it.
--
-- A snapshot sees a row of the copy only if that was committed before it. So in the last moments
-- the trigger also mirrors each change, in the writer's own transaction. If that fails, the log
-- still has it.

-- The name of a table's trigger, the trigger's function and the copy. A subscriber may have to know
-- it beforehand.
CREATE FUNCTION _idmint.copy_name(tbl regclass) RETURNS name
STABLE SET search_path = pg_catalog, pg_temp
RETURN coalesce(
    (SELECT own.name FROM _idmint.watched_tables() AS own WHERE own.tbl = copy_name.tbl),
    _idmint.scaffold_name('widen', tbl::text)
);

CREATE FUNCTION _idmint.log_columns() RETURNS text
IMMUTABLE
RETURN 'writer xid8, old_place tid, new_place tid, emptied_file oid, is_mirrored boolean';

-- The part of the trigger's function that mirrors a change. It works while the widening's session
-- holds an advisory lock, and so ends with that session.
CREATE FUNCTION _idmint.mirror_code(tbl regclass, copy regclass) RETURNS text
STABLE SET search_path = pg_catalog, pg_temp
RETURN format(
    $code$
    IF tg_level = 'ROW' AND NOT pg_try_advisory_xact_lock_shared(%1$s, tg_relid::integer) THEN
        BEGIN
            IF to_regclass(%2$L) = %3$s THEN
                DELETE FROM %2$s AS copy WHERE copy.idmint_place = old.ctid;
                is_mirrored := FOUND OR tg_op = 'INSERT';
            END IF;
            IF is_mirrored AND tg_op <> 'DELETE' THEN
                INSERT INTO %2$s (%4$s, idmint_place)
                SELECT %5$s, new.ctid FROM (SELECT new.*) AS changed;
            END IF;
        EXCEPTION WHEN others THEN
            is_mirrored := false;
        END;
    END IF;
    $code$,
    hashtext('idmint mirror'), copy, copy::oid,
    _idmint.column_names(tbl, '', false), _idmint.column_names(tbl, 'changed.', false)
);

-- The statement that creates or replaces the trigger's function. It finds the log by its OID if the
-- schema is renamed, and does nothing if the log has been dropped.
CREATE FUNCTION _idmint.watcher_creation(routine text, log regclass, mirror text) RETURNS text
STABLE SET search_path = pg_catalog, pg_temp
RETURN format(
    'CREATE OR REPLACE FUNCTION %s() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER '
    'SET search_path = pg_catalog, pg_temp %s AS %L;',
    routine,
    CASE WHEN mirror IS NOT NULL THEN 'SET lock_timeout = 20' END,
    format(
        $code$
        DECLARE
            file constant oid := CASE tg_op WHEN 'TRUNCATE' THEN pg_relation_filenode(tg_relid) END;
            is_mirrored boolean := false;
        BEGIN
            %1$s
            IF to_regclass(%2$L) = %3$s THEN
                INSERT INTO %2$s
                VALUES (pg_current_xact_id(), old.ctid, new.ctid, file, is_mirrored);
            ELSIF EXISTS (SELECT FROM pg_class WHERE oid = %3$s AND relname = %4$L) THEN
                EXECUTE 'INSERT INTO ' || %3$s::regclass || ' VALUES ($1, $2, $3, $4, false)'
                USING pg_current_xact_id(), old.ctid, new.ctid, file;
            END IF;
            RETURN NULL;
        END
        $code$,
        mirror, log, log::oid, _idmint.bare_name(log)
    )
);

-- Creates a table's log and triggers. They fire on replicas too. A partitioned table has no rows of
-- its own, and gets only the trigger that shows that it has a copy.
CREATE FUNCTION _idmint.watch(tbl regclass) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    own constant pg_class := (SELECT rel FROM pg_class AS rel WHERE rel.oid = tbl);
    name constant text := _idmint.copy_name(tbl);
    routine constant text := _idmint.name_beside(tbl, name);
    log constant text := _idmint.name_beside(tbl, name || '_log');
    trigger constant text := 'CREATE TRIGGER %1$I AFTER %2$s ON %3$s %4$s EXECUTE FUNCTION %5$s(); '
        'ALTER TABLE ONLY %3$s ENABLE ALWAYS TRIGGER %1$I;';
BEGIN
    PERFORM _idmint.as_owner(tbl, concat(
        format(
            'CREATE %2$s TABLE %1$s (%3$s); CREATE INDEX %4$I ON %1$s (writer); '
            'ALTER TABLE %1$s REPLICA IDENTITY FULL;',
            log, CASE own.relpersistence WHEN 'u' THEN 'UNLOGGED' END,
            _idmint.log_columns(), name || '_writers'
        ),
        _idmint.withholding(log, own.relowner)
    ));
    PERFORM _idmint.as_owner(tbl, concat(
        _idmint.watcher_creation(routine, log::regclass, NULL),
        format(trigger, name, 'TRUNCATE', tbl, '', routine),
        CASE own.relkind WHEN 'r' THEN format(
            trigger, name || '_row', 'INSERT OR UPDATE OR DELETE', tbl, 'FOR EACH ROW', routine
        ) END
    ));
    -- No other role may put the function on a table of its own.
    PERFORM _idmint.as_owner(tbl, format(
        'REVOKE ALL ON FUNCTION %s() FROM %s', routine, _idmint.role_name(acl.grantee)
    ))
    FROM pg_proc AS pro
    CROSS JOIN aclexplode(coalesce(pro.proacl, acldefault('f', pro.proowner))) AS acl
    WHERE pro.oid = (routine || '()')::regprocedure
        AND acl.grantee <> pro.proowner;
END
$$;

-- Drops a table's triggers, log and copy, as far as they are there.
CREATE FUNCTION _idmint.unwatch(tbl regclass) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
DECLARE
    schema constant regnamespace := coalesce(
        (
            SELECT pro.pronamespace
            FROM _idmint.watched_tables() AS watched
            JOIN pg_proc AS pro ON pro.oid = watched.routine
            WHERE watched.tbl = unwatch.tbl
        ),
        (SELECT rel.relnamespace FROM pg_class AS rel WHERE rel.oid = tbl)
    );
    name constant text := _idmint.copy_name(tbl);
BEGIN
    EXECUTE format(
        'DROP FUNCTION IF EXISTS %1$s.%2$I() CASCADE; DROP TABLE IF EXISTS %1$s.%2$I, %1$s.%3$I',
        schema, name, name || '_log'
    );
END
$$;

-- A text that changes when a table's triggers are touched, since they may have missed a change
-- meanwhile. It is NULL if they are not as _idmint.watch leaves them.
CREATE FUNCTION _idmint.watch_stamp(tbl regclass) RETURNS text
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT string_agg(trg.xmin::text, ' ' ORDER BY trg.tgname) || ' ' || watched.log::oid::text
    FROM _idmint.watched_tables() AS watched
    JOIN pg_class AS rel ON rel.oid = watched.tbl
    JOIN pg_proc AS pro ON pro.oid = watched.routine
    JOIN pg_trigger AS trg ON (trg.tgrelid, trg.tgfoid) = (rel.oid, pro.oid)
    WHERE watched.tbl = watch_stamp.tbl
        AND (pro.pronamespace, pro.proowner) = (rel.relnamespace, rel.relowner)
        AND trg.tgenabled = 'A'
    GROUP BY watched.log, rel.relkind
    HAVING count(*) = CASE rel.relkind WHEN 'r' THEN 2 ELSE 1 END;
END;

-- For a transaction that keeps the tables' writers out, and has brought the copies up to date.
CREATE FUNCTION _idmint.start_mirroring(tables _idmint.table_list) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    own record;
BEGIN
    FOR own IN SELECT * FROM _idmint.watched_tables() AS watched WHERE watched.tbl = ANY (tables)
    LOOP
        PERFORM _idmint.as_owner(own.tbl, _idmint.watcher_creation(
            _idmint.name_beside(own.tbl, own.name), own.log, _idmint.mirror_code(own.tbl, own.copy)
        ));
        PERFORM pg_try_advisory_lock(hashtext('idmint mirror'), own.tbl::integer);
    END LOOP;
END
$$;

CREATE FUNCTION _idmint.stop_mirroring() RETURNS void
BEGIN ATOMIC
    SELECT _idmint.release('idmint mirror', NULL);
END;
