-- Copying the rows, and catching up with their changes.

-- The index by which a copy's rows are found. It is built last, so it also says that all pages have
-- been copied.
CREATE FUNCTION _idmint.is_filled(copy regclass) RETURNS boolean
STABLE
BEGIN ATOMIC
    SELECT rel.relkind = 'p'
        OR _idmint.relation_in(rel.relnamespace, rel.relname || '_places') IS NOT NULL
    FROM pg_class AS rel
    WHERE rel.oid = copy;
END;

CREATE FUNCTION _idmint.are_filled(pairs _idmint.pair_list) RETURNS boolean
STABLE
RETURN NOT EXISTS (SELECT FROM unnest(pairs) AS pair WHERE _idmint.is_filled(pair.new) IS NOT TRUE);

CREATE FUNCTION _idmint.mark_filled(copy regclass) RETURNS void
VOLATILE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT _idmint.as_owner(copy, format(
        'CREATE INDEX %I ON %s (idmint_place)', _idmint.bare_name(copy) || '_places', copy
    ));
END;

-- The first page that has not been copied. Batches are committed in the order of their pages.
CREATE FUNCTION _idmint.next_page(copy regclass) RETURNS bigint
VOLATILE SET search_path = pg_catalog, pg_temp
RETURN coalesce((_idmint.as_owner(
    copy, format('SELECT max(idmint_place) FROM ONLY %s', copy)
)::point)[0]::bigint + 1, 0);

-- The start of a statement that adds the original's rows to its copy.
CREATE FUNCTION _idmint.row_insertion(tbl regclass, copy regclass) RETURNS text
STABLE SET search_path = pg_catalog, pg_temp
RETURN format(
    'INSERT INTO %s (%s, idmint_place) SELECT %s, old.ctid FROM ONLY %s AS old',
    copy, _idmint.column_names(tbl, '', false), _idmint.column_names(tbl, 'old.', false), tbl
);

-- Copies the rows of some pages, and returns their number.
CREATE FUNCTION _idmint.copy_pages(
    tbl regclass, copy regclass, first bigint, pages bigint, path text
) RETURNS bigint
VOLATILE SET search_path = pg_catalog, pg_temp SET enable_seqscan = off
RETURN _idmint.as_owner(tbl, _idmint.reading(tbl, path) || format(
    $query$
        WITH copied AS (
            %s
            WHERE old.ctid OPERATOR(pg_catalog.>=) '(%s,0)'
                AND old.ctid OPERATOR(pg_catalog.<) '(%s,0)'
            RETURNING true
        )
        SELECT pg_catalog.count(*) FROM copied
    $query$,
    _idmint.row_insertion(tbl, copy), first, first + pages
))::bigint;

CREATE FUNCTION _idmint.tell_progress(
    tbl regclass, rows bigint, first bigint, done bigint, pages bigint, began timestamptz
) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RAISE NOTICE '%: % rows done, % of its pages; about % left',
        tbl, rows, (100 * done / pages)::text || '%',
        date_trunc('second', (clock_timestamp() - began) * (pages - done) / (done - first));
END
$$;

-- Copies a table's pages in batches. Rows that change meanwhile, and new pages, are in the log.
CREATE PROCEDURE _idmint.copy_table(tbl regclass, columns _idmint.column_list, job _idmint.widening)
LANGUAGE plpgsql AS $$
DECLARE
    copy pg_catalog.regclass;
    began pg_catalog.timestamptz := pg_catalog.clock_timestamp();
    told pg_catalog.timestamptz := began;
    first pg_catalog.int8;
    done pg_catalog.int8;
    pages pg_catalog.int8;
    batch pg_catalog.int8 := 1;
    rows pg_catalog.int8 := 0;
BEGIN
    CALL _idmint.next_transaction();
    copy := _idmint.current_copy(tbl, columns);
    IF _idmint.is_filled(copy) IS NOT FALSE THEN
        RETURN;
    END IF;
    pages := pg_relation_size(tbl) / current_setting('block_size')::bigint;
    CALL _idmint.next_transaction();
    first := _idmint.next_page(copy);
    done := first;

    WHILE done < pages LOOP
        IF _idmint.current_copy(tbl, columns) IS NULL THEN
            RETURN;
        END IF;
        batch := least(batch, pages - done);
        rows := rows + _idmint.copy_pages(tbl, copy, done, batch, job.path);
        done := done + batch;
        -- The rows so far say how many pages make a batch. Empty pages must not mislead too far.
        batch := greatest(1, least(job.batch_size * (done - first) / (rows + 1), 4 * batch, 10000));

        IF done = pages OR clock_timestamp() > told + interval '10 s' THEN
            PERFORM _idmint.tell_progress(tbl, rows, first, done, pages, began);
            told := clock_timestamp();
        END IF;
        CALL _idmint.next_transaction();
        PERFORM pg_sleep_for(job.pause) WHERE done < pages;
    END LOOP;
    PERFORM _idmint.mark_filled(copy);
END
$$;

CREATE PROCEDURE _idmint.copy_rows(job _idmint.widening)
LANGUAGE plpgsql AS $$
DECLARE
    columns _idmint.column_list;
    tbl pg_catalog.regclass;
BEGIN
    CALL _idmint.next_transaction();
    columns := _idmint.widened_columns(job);
    FOREACH tbl IN ARRAY _idmint.narrow_tables(columns) LOOP
        CALL _idmint.copy_table(tbl, columns, job);
    END LOOP;
END
$$;

-- Reads the logged places again, and returns their number. It is one statement, so afterwards the
-- copy equals the original as one snapshot saw it. since is a transaction before which the log has
-- nothing any more.
CREATE FUNCTION _idmint.apply_log(
    pair _idmint.pair, since xid8, skips_mirrored boolean, path text
) RETURNS bigint
LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off
SET enable_hashjoin = off
SET enable_mergejoin = off
AS $$
DECLARE
    log constant regclass := _idmint.name_beside(pair.new, _idmint.bare_name(pair.new) || '_log');
    recorded constant text := obj_description(pair.new, 'pg_class');
BEGIN
    IF split_part(recorded, ' ', 2) <> concat(pg_relation_filenode(pair.old)) THEN
        IF NOT _idmint.was_emptied(pair.old, log) THEN
            RAISE lock_not_available USING MESSAGE = 'a table has been rewritten meanwhile';
        END IF;
        -- Every row that the table has got since its TRUNCATE is in the log.
        PERFORM _idmint.as_owner(pair.old, format('TRUNCATE %s', pair.new));
        PERFORM _idmint.record_copy(pair.old, pair.new, split_part(recorded, ' ', 1));
        skips_mirrored := false;
    END IF;

    RETURN _idmint.as_owner(pair.old, _idmint.reading(pair.old, path) || format(
        $query$
            WITH taken AS (
                DELETE FROM %1$s AS log
                WHERE log.writer OPERATOR(pg_catalog.>=) %2$L AND NOT (log.is_mirrored AND %3$L)
                RETURNING log.old_place, log.new_place
            ),
            places (place) AS MATERIALIZED (
                SELECT taken.old_place FROM taken UNION SELECT taken.new_place FROM taken
            ),
            removed AS (
                DELETE FROM %4$s AS copy USING places
                WHERE copy.idmint_place OPERATOR(pg_catalog.=) places.place
                RETURNING true
            ),
            -- The count makes all old rows go before a new one comes.
            added AS (
                %5$s
                JOIN places ON old.ctid OPERATOR(pg_catalog.=) places.place
                WHERE (SELECT pg_catalog.count(*) FROM removed) IS NOT NULL
            )
            SELECT pg_catalog.count(places.place) FROM places
        $query$,
        log, since, skips_mirrored, pair.new, _idmint.row_insertion(pair.old, pair.new)
    ))::bigint;
END
$$;

-- The same beside the application. It gives NULL if a writer that is still mirroring is in the way.
CREATE FUNCTION _idmint.try_apply_log(
    tbl regclass, columns _idmint.column_list, since xid8, job _idmint.widening
) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    copy constant regclass := _idmint.current_copy(tbl, columns);
BEGIN
    IF _idmint.is_filled(copy) IS NOT TRUE OR tbl NOT IN (SELECT _idmint.leaves_of(tbl)) THEN
        RETURN 0;
    END IF;
    PERFORM _idmint.set_lock_timeout(job.patience);
    RETURN _idmint.apply_log((tbl, copy), since, false, job.path);
EXCEPTION
    WHEN unique_violation OR exclusion_violation OR lock_not_available OR deadlock_detected THEN
        RETURN NULL;
END
$$;

-- Applies the logs until little is left in them. since becomes a transaction before which they have
-- nothing.
CREATE PROCEDURE _idmint.catch_up_with_logs(job _idmint.widening, INOUT since xid8)
LANGUAGE plpgsql AS $$
DECLARE
    few constant pg_catalog.int4 := 200;
    quick constant interval := interval '100 ms';
    most_conflicts constant pg_catalog.int4 := 3;
    conflicts pg_catalog.int4 := 0;
    columns _idmint.column_list;
    tbl pg_catalog.regclass;
    horizon pg_catalog.xid8;
    began pg_catalog.timestamptz;
    places pg_catalog.int8;
BEGIN
    CALL _idmint.next_transaction();
    columns := _idmint.widened_columns(job);
    since := '0';
    LOOP
        horizon := pg_snapshot_xmin(pg_current_snapshot());
        began := clock_timestamp();
        places := 0;
        FOREACH tbl IN ARRAY _idmint.narrow_tables(columns) LOOP
            places := places + _idmint.try_apply_log(tbl, columns, since, job);
            CALL _idmint.next_transaction();
        END LOOP;
        IF places IS NULL THEN
            -- A conflict that lasts is none of a writer's, and the next step will report it.
            conflicts := conflicts + 1;
            EXIT WHEN conflicts = most_conflicts;
            CALL _idmint.back_off();
        ELSE
            since := horizon;
            EXIT WHEN places < few OR clock_timestamp() - began < quick;
            RAISE NOTICE 'caught up with % changed rows', places;
        END IF;
    END LOOP;
END
$$;
