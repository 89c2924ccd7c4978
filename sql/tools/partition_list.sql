-- Which times the partitions of a table hold.

CREATE FUNCTION _idmint_partition_column(parent regclass) RETURNS name
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT attname FROM pg_partitioned_table JOIN pg_attribute ON (attrelid, attnum) = (partrelid, partattrs[0])
     WHERE partrelid = parent AND partstrat = 'r' AND partnatts = 1
$$;
COMMENT ON FUNCTION _idmint_partition_column(regclass)
    IS 'internal: the one column by whose ranges a table is partitioned, or NULL';

CREATE FUNCTION _idmint_partition_kind(parent regclass, layout id_layout) RETURNS idmint_kind
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    col constant name := @extschema@._idmint_partition_column(parent);
    kind @extschema@.idmint_kind := @extschema@._idmint_kind_of(parent, col);
BEGIN
    IF kind.type IS NULL THEN
        RAISE wrong_object_type USING
            MESSAGE = format('%s is not partitioned by ranges of an ID', coalesce(parent::text, 'NULL')),
            HINT = format('Use PARTITION BY RANGE on one column of these types: %s.',
                          (SELECT string_agg(type::text, ', ') FROM @extschema@._idmint_kinds()));
    ELSIF kind.layout IS NOT NULL THEN
        kind.layout := coalesce(layout, @extschema@.idmint_default_layout(parent, col));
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
COMMENT ON FUNCTION _idmint_partition_kind(regclass, id_layout)
    IS 'internal: the kind and layout of the ID by which a table is partitioned';

-- Given no table, pg_get_expr takes no lock.
CREATE FUNCTION _idmint_partition_bounds(parent regclass)
RETURNS TABLE (partition regclass, low text, high text)
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT oid::regclass, bounds[1], bounds[2]
      FROM pg_inherits JOIN pg_class ON oid = inhrelid,
           regexp_match(pg_get_expr(relpartbound, 0), 'FROM [(]''?([^'')]+)''?[)] TO [(]''?([^'')]+)') AS bounds
     WHERE inhparent = parent AND bounds IS NOT NULL
$$;
COMMENT ON FUNCTION _idmint_partition_bounds(regclass)
    IS 'internal: the bounds of every partition but the default one, as text';

CREATE FUNCTION _idmint_span(key_type regtype, layout id_layout, low text, high text, OUT since timestamptz, OUT until timestamptz)
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    kind constant @extschema@.idmint_kind := @extschema@._idmint_kind_named(key_type);
    span timestamptz[];
BEGIN
    EXECUTE format('SELECT %s FROM (SELECT $1::%s, $2::%2$s, $3) AS key (low, high, layout)', kind.span, kind.bound_type)
       INTO span USING nullif(low, 'MINVALUE'), nullif(high, 'MAXVALUE'), layout;
    since := coalesce(span[1], '-infinity');
    until := coalesce(span[2], 'infinity');
END
$$;
COMMENT ON FUNCTION _idmint_span(regtype, id_layout, text, text) IS 'internal: the times between two partition bounds';

CREATE FUNCTION idmint_partitions(parent regclass, layout id_layout DEFAULT NULL)
RETURNS TABLE (partition regclass, since timestamptz, until timestamptz)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    kind constant @extschema@.idmint_kind := @extschema@._idmint_partition_kind(parent, layout);
BEGIN
    RETURN QUERY
    SELECT bounds.partition, span.since, span.until
      FROM @extschema@._idmint_partition_bounds(parent) AS bounds, @extschema@._idmint_span(kind.type, kind.layout, low, high) AS span
     ORDER BY 2, 3, 1;
END
$$;
COMMENT ON FUNCTION idmint_partitions(regclass, id_layout)
    IS 'the partitions of a table keyed by a time-ordered ID, and the times that each can hold';
