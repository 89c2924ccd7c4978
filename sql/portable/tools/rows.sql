-- Finding IDs in a table, which the extension does in its library.

-- The time of a column's newest ID from since up to until. With a node, only its IDs count.
CREATE FUNCTION _idmint.newest_id(
    tbl regclass, attnum smallint, layout @extschema@.id_layout,
    since timestamptz, until timestamptz, node integer
) RETURNS timestamptz
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
DECLARE
    query constant text := _idmint.newest_query(tbl, attnum, layout, since, until, node);
    newest bigint;
BEGIN
    IF query IS NOT NULL THEN
        EXECUTE _idmint.before_reading(tbl) || query INTO newest;
    END IF;
    RETURN CASE WHEN newest IS NOT NULL THEN _idmint.time_of(newest, layout) END;
END
$$;

-- The time from which a layout's generator would go on.
CREATE FUNCTION _idmint.passed(shape _idmint.shape) RETURNS timestamptz
VOLATILE
BEGIN ATOMIC
    SELECT greatest(
        clock_timestamp(), _idmint.time_at(pg_sequence_last_value(own.mark) * own.tick_ms)
    )
    FROM _idmint.counters() AS own
    WHERE own.tick_ms = shape.tick_ms;
END;

-- The time of this node's newest ID in a column, if that is ahead of its generator. Or else why it
-- is unknown: 'locked', 'unindexed' or 'crowded'. The limits are the extension's.
CREATE FUNCTION _idmint.ids_ahead(tbl regclass, attnum smallint, layout @extschema@.id_layout)
RETURNS TABLE (newest timestamptz, unread text)
STRICT ROWS 1 LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp
SET row_security = off
SET lock_timeout = '20ms'
AS $$
DECLARE
    most_ids constant bigint := 100000;
    shape constant _idmint.shape := _idmint.shape_of(layout);
    col constant name := (
        SELECT att.attname
        FROM pg_attribute AS att
        JOIN pg_class AS rel ON rel.oid = att.attrelid
        WHERE (att.attrelid, att.attnum) = (tbl, ids_ahead.attnum)
            AND rel.relkind = 'r'
    );
    seen bigint;
BEGIN
    IF col IS NULL THEN
        RETURN;
    ELSIF NOT _idmint.is_quick_to_search(tbl, attnum) THEN
        unread := 'unindexed';
    ELSE
        EXECUTE _idmint.before_reading(tbl) || format(
            $query$
                SELECT
                    pg_catalog.max(_idmint.read_time(ahead.id, $1)) FILTER (
                        WHERE _idmint.read_part(ahead.id, $1, 'node') OPERATOR(pg_catalog.=) $2
                    ),
                    pg_catalog.count(*)
                FROM (
                    SELECT %1$I::bigint
                    FROM ONLY %2$s
                    WHERE _idmint.is_within(%1$I::bigint, $3, 'infinity', $1)
                    LIMIT $4
                ) AS ahead (id)
            $query$,
            col, tbl
        ) INTO newest, seen USING shape, _idmint.node(), _idmint.passed(shape), most_ids + 1;
        PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);

        -- Inserts may have gone on meanwhile.
        IF newest < _idmint.passed(shape) THEN
            newest := NULL;
        END IF;
        IF newest IS NULL AND seen > most_ids THEN
            unread := 'crowded';
        END IF;
    END IF;

    -- Rolling this block back frees its locks.
    RAISE SQLSTATE 'IDM01';
EXCEPTION
    WHEN SQLSTATE 'IDM01' THEN
        RETURN NEXT;
    WHEN lock_not_available THEN
        RETURN QUERY SELECT NULL::timestamptz, 'locked';
END
$$;
