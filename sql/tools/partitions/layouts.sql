-- Which layouts a partition's bounds are meant in. A column's default can change, so a partition's
-- comment has a line for each layout that it was made or used for.

CREATE FUNCTION _idmint.recorded_layouts(part regclass) RETURNS SETOF @extschema@.id_layout
STABLE ROWS 1
BEGIN ATOMIC
    SELECT noted.match[1]::@extschema@.id_layout
    FROM regexp_matches(obj_description(part, 'pg_class'), '^idmint layout: (.+)$', 'gn')
        AS noted (match);
END;

-- The table's kind in each of those layouts, or else as it is.
CREATE FUNCTION _idmint.recorded_kinds(part regclass, kind _idmint.kind) RETURNS SETOF _idmint.kind
STABLE ROWS 1
BEGIN ATOMIC
    SELECT kind.type, kind.family, coalesce(recorded.layout, kind.layout)
    FROM (VALUES (true)) AS at_least (once)
    LEFT JOIN _idmint.recorded_layouts(part) AS recorded (layout) ON at_least.once;
END;

-- Records a kind's layout on each partition that holds its IDs of some times.
CREATE FUNCTION _idmint.record_layout(parent regclass, kind _idmint.kind, times tstzrange)
RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    spelled constant text := _idmint.spelled(kind.layout);
    part pg_class;
BEGIN
    FOR part IN
        SELECT rel.*
        FROM _idmint.partition_times(parent, kind) AS held
        JOIN pg_class AS rel ON rel.oid = held.partition
        WHERE tstzrange(held.since, held.until) && times
            AND pg_has_role(rel.relowner, 'USAGE')
    LOOP
        CONTINUE WHEN spelled IN (SELECT _idmint.spelled(_idmint.recorded_layouts(part.oid)));
        EXECUTE format(
            'COMMENT ON %sTABLE %s IS %L',
            CASE part.relkind WHEN 'f' THEN 'FOREIGN ' END, part.oid::regclass,
            concat_ws(E'\n', obj_description(part.oid, 'pg_class'), 'idmint layout: ' || spelled)
        );
    END LOOP;
END
$$;

-- The layouts in a table's default and on its partitions.
CREATE FUNCTION _idmint.known_layouts(parent regclass) RETURNS SETOF @extschema@.id_layout
BEGIN ATOMIC
    SELECT _idmint.default_layout(parent, _idmint.partition_column(parent))
    UNION ALL
    SELECT _idmint.recorded_layouts(inh.inhrelid)
    FROM pg_inherits AS inh
    WHERE inh.inhparent = parent;
END;
