-- How far the IDs in the tables reach.
--
-- An ID that is ahead of the clock counts only if this server makes its node. One of the past
-- always counts, because passing it costs nothing.

-- The time of a column's newest ID from since up to until. With a node, only its IDs count.
CREATE FUNCTION _idmint.newest_in(
    filled _idmint.filled_column, is_opaque boolean,
    since timestamptz, until timestamptz, node integer
) RETURNS timestamptz
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    query text;
BEGIN
    IF is_opaque AND _idmint.can_act_as(_idmint.owner_of(filled.tbl)) THEN
        query := _idmint.reading(filled.tbl, NULL)
            || _idmint.newest_query(filled.tbl, filled.attnum, filled.layout, since, until, node);
        RETURN _idmint.time_of(_idmint.as_owner(filled.tbl, query)::bigint, filled.layout);
    END IF;
    RETURN _idmint.newest_id(filled.tbl, filled.attnum, filled.layout, since, until, node);
END
$$;

-- The nodes whose IDs this server may put into a column. NULL stands for any.
CREATE FUNCTION _idmint.nodes_made(filled _idmint.filled_column) RETURNS SETOF integer
BEGIN ATOMIC
    SELECT DISTINCT unnest(ARRAY[
        own.node,
        _idmint.default_node(filled.tbl, filled.attnum, own.node),
        _idmint.default_node(filled.root, _idmint.column_number(filled.root, filled.col), own.node)
    ])
    FROM _idmint.only_node(filled.layout) AS own (node);
END;

-- The end of the tick of a column's newest ID that counts, from since up to until.
CREATE FUNCTION _idmint.time_to_pass(
    filled _idmint.filled_column, is_opaque boolean, since timestamptz, until timestamptz
) RETURNS timestamptz
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    now constant timestamptz := greatest(since, clock_timestamp());
    newest timestamptz := _idmint.newest_in(filled, is_opaque, since, until, NULL);
BEGIN
    IF newest >= now THEN
        SELECT max(_idmint.newest_in(filled, is_opaque, now, until, made.node))
        INTO newest
        FROM _idmint.nodes_made(filled) AS made (node);
        newest := coalesce(newest, _idmint.newest_in(filled, is_opaque, since, now, NULL));
    END IF;
    RETURN newest + _idmint.tick_length(filled.layout);
END
$$;

-- The time that the counters have reached, or NULL.
CREATE FUNCTION _idmint.counters_reached() RETURNS timestamptz
VOLATILE
BEGIN ATOMIC
    SELECT lead.reached
    FROM _idmint.leads() AS lead
    WHERE lead.of = 'counters';
END;

-- The largest difference that is put down to clocks. An ID that is further ahead may be a mistake.
CREATE FUNCTION _idmint.likely_lead() RETURNS interval
IMMUTABLE
RETURN interval '24 hours';
