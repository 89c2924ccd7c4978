-- The backfill of a widening. It goes by pages, so the keys' values do not matter.

CREATE FUNCTION _idmint.fill_pages(tbl regclass, first bigint, last bigint, skip_locked boolean, path text) RETURNS bigint
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
DECLARE
    statement text;
    filled bigint;
BEGIN
    PERFORM set_config('lock_timeout', ceil(extract(epoch FROM current_setting('idmint_widen.lock_timeout')::interval) * 1000)::text, true),
            set_config('idmint_widen.filling', 'on', true);
    EXECUTE format('LOCK TABLE ONLY %s IN ROW EXCLUSIVE MODE', tbl);
    SELECT format('WITH filled AS (UPDATE ONLY %s SET %s WHERE %s RETURNING 1) SELECT pg_catalog.count(*) FROM filled', fill_pages.tbl, copies,
                  CASE WHEN skip_locked THEN format('ctid = ANY (array(SELECT ctid FROM ONLY %s WHERE %s FOR NO KEY UPDATE SKIP LOCKED))',
                                                    fill_pages.tbl, rows) ELSE rows END)
      INTO statement
      FROM (SELECT string_agg(format('%I = %I', shadow, col), ', '),
                   format('ctid >= ''(%s,0)'' AND ctid < ''(%s,0)'' AND (%s)', first, last,
                          string_agg(format('%I IS NULL AND %I IS NOT NULL', shadow, col), ' OR '))
              FROM _idmint.shadowed() AS found WHERE found.tbl = fill_pages.tbl) AS parts (copies, rows)
     WHERE copies IS NOT NULL AND NOT EXISTS (
               SELECT FROM _idmint.update_triggers(ARRAY[(tbl, NULL, NULL, true, false)::_idmint.key_column]) WHERE NOT is_guarded);
    IF statement IS NULL THEN
        PERFORM _idmint.refuse_stale_script();
    ELSIF (SELECT relforcerowsecurity FROM pg_class WHERE oid = tbl) AND NOT _idmint.table_has_code(tbl, true) THEN
        EXECUTE _idmint.reading(tbl, path) || statement INTO filled;
    ELSE
        filled := _idmint.as_owner(tbl, _idmint.reading(tbl, path) || statement)::bigint;
    END IF;
    RETURN filled;
-- The last is what a row gives that a writer has just moved to another partition.
EXCEPTION WHEN lock_not_available OR deadlock_detected OR serialization_failure THEN
    RETURN NULL;
END
$$;
COMMENT ON FUNCTION _idmint.fill_pages(regclass, bigint, bigint, boolean, text)
    IS 'internal: fills the shadows in some pages, and returns the number of rows, or NULL if one was locked for too long';

-- A procedure that commits can have no SET clause, so it sets its search path in each transaction.
CREATE PROCEDURE _idmint.widen_fill(tbl regclass) LANGUAGE plpgsql AS $$
DECLARE
    path constant pg_catalog.text := pg_catalog.current_setting('search_path');
    began constant pg_catalog.timestamptz := pg_catalog.clock_timestamp();
    told pg_catalog.timestamptz := began;
    plan pg_catalog.record;
    file pg_catalog.oid;
    page bigint;
    filled bigint;
    done bigint := 0;
BEGIN
    LOOP
        PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
        -- VACUUM FULL moves the rows, and the pass starts again. Rows that are written later need no filling.
        IF file IS DISTINCT FROM pg_relation_filenode(tbl) THEN
            SELECT relfilenode, 0 INTO file, page FROM pg_class WHERE oid = tbl;
            SELECT pages, greatest(1, current_setting('idmint_widen.batch_size')::bigint / density)::bigint AS step INTO plan
              FROM pg_class, LATERAL (SELECT pg_relation_size(tbl) / current_setting('block_size')::bigint,
                                             CASE WHEN reltuples > 0 AND relpages > 0 THEN greatest(1, reltuples / relpages) ELSE 200 END) AS size (pages, density)
             WHERE oid = tbl;
        END IF;
        EXIT WHEN (page < plan.pages) IS NOT TRUE;
        filled := _idmint.fill_pages(tbl, page, page + plan.step, false, path);
        IF filled IS NULL THEN
            -- Only the locked rows are left for the next attempt.
            done := done + coalesce(_idmint.fill_pages(tbl, page, page + plan.step, true, path), 0);
        ELSE
            done := done + filled;
            page := least(page + plan.step, plan.pages);
        END IF;
        IF clock_timestamp() > told + interval '5 s' OR page = plan.pages THEN
            told := clock_timestamp();
            RAISE NOTICE '%: % rows done, % of its pages; %', tbl, done, 100 * page / plan.pages || '%', CASE
                WHEN filled IS NULL THEN 'waiting for a locked row'
                ELSE format('about %s left', date_trunc('second', (told - began) * (plan.pages - page) / page)) END;
        END IF;
        COMMIT;
        PERFORM CASE WHEN filled IS NULL THEN _idmint.widen_pause()
                     ELSE pg_catalog.pg_sleep_for(pg_catalog.current_setting('idmint_widen.pause')::interval) END;
    END LOOP;
END
$$;
COMMENT ON PROCEDURE _idmint.widen_fill(regclass) IS 'internal: fills the shadows of a table, committing each batch';  -- noqa: LT01
