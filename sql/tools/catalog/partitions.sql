-- Which times the partitions of a table hold.

-- The one column by whose ranges a table is partitioned, or NULL.
CREATE FUNCTION _idmint.partition_column(parent regclass) RETURNS name
STABLE
BEGIN ATOMIC
    SELECT att.attname
    FROM pg_partitioned_table AS part
    JOIN pg_attribute AS att ON (att.attrelid, att.attnum) = (part.partrelid, part.partattrs[0])
    WHERE part.partrelid = parent
        AND part.partstrat = 'r'
        AND part.partnatts = 1;
END;

-- The kind and layout of the ID by which a table is partitioned.
CREATE FUNCTION _idmint.partition_kind(parent regclass, layout @extschema@.id_layout)
RETURNS _idmint.kind
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    col constant name := _idmint.partition_column(parent);
    kind _idmint.kind := _idmint.kind_of(parent, col);
BEGIN
    IF kind.type IS NULL THEN
        RAISE wrong_object_type USING
            MESSAGE = format(
                '%s is not partitioned by ranges of an ID', coalesce(parent::text, 'NULL')
            ),
            HINT = format(
                'Use PARTITION BY RANGE on one column of these types: %s.', _idmint.kind_names()
            );
    ELSIF kind.family = 'flake' THEN
        kind.layout := coalesce(layout, _idmint.default_layout(parent, col));
        IF kind.layout IS NULL THEN
            RAISE invalid_parameter_value USING
                MESSAGE = format('the layout of column "%s" is not known', col),
                DETAIL = 'Its default is not a call of a 64-bit generator.',
                HINT = 'Pass the layout argument.';
        END IF;
    END IF;
    RETURN kind;
END
$$;

-- The bounds of every partition but the default one. Given no table, pg_get_expr takes no lock.
CREATE FUNCTION _idmint.partition_bounds(parent regclass)
RETURNS TABLE (partition regclass, low text, high text)
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT rel.oid::regclass, printed.bounds[1], printed.bounds[2]
    FROM pg_inherits AS inh
    JOIN pg_class AS rel ON rel.oid = inh.inhrelid
    CROSS JOIN regexp_match(
        pg_get_expr(rel.relpartbound, 0), 'FROM [(]''?([^'')]+)''?[)] TO [(]''?([^'')]+)'
    ) AS printed (bounds)
    WHERE inh.inhparent = parent
        AND printed.bounds IS NOT NULL;
END;

-- The times between two partition bounds.
CREATE FUNCTION _idmint.times_between(kind _idmint.kind, low text, high text)
RETURNS TABLE (since timestamptz, until timestamptz)
STABLE ROWS 1
BEGIN ATOMIC
    SELECT coalesce(span.times[1], '-infinity'), coalesce(span.times[2], 'infinity')
    FROM _idmint.span(kind, nullif(low, 'MINVALUE'), nullif(high, 'MAXVALUE')) AS span (times);
END;

CREATE FUNCTION _idmint.partition_times(parent regclass, kind _idmint.kind)
RETURNS TABLE (partition regclass, low text, high text, since timestamptz, until timestamptz)
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT bounds.partition, bounds.low, bounds.high, times.since, times.until
    FROM _idmint.partition_bounds(parent) AS bounds
    CROSS JOIN _idmint.times_between(kind, bounds.low, bounds.high) AS times;
END;
