-- Showing which times the partitions of a table hold, to people and to pg_partman.

CREATE FUNCTION @extschema@.idmint_partitions(
    parent regclass, layout @extschema@.id_layout DEFAULT NULL
) RETURNS TABLE (partition regclass, since timestamptz, until timestamptz)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    kind constant _idmint.kind := _idmint.partition_kind(parent, layout);
BEGIN
    RETURN QUERY
    SELECT part.partition, times.since, times.until
    FROM _idmint.partition_bounds(parent) AS part
    CROSS JOIN LATERAL (
        -- A partition is shown in a layout that it is meant in, and in the table's if that is one.
        SELECT (
            kind.type, kind.family, coalesce(idmint_partitions.layout, recorded.layout)
        )::_idmint.kind
        FROM _idmint.recorded_kinds(part.partition, kind) AS recorded
        ORDER BY _idmint.spelled(recorded.layout) = _idmint.spelled(kind.layout) DESC
        LIMIT 1
    ) AS shown (own)
    CROSS JOIN _idmint.times_between(shown.own, part.low, part.high) AS times
    ORDER BY times.since, times.until, part.partition;
END
$$;
COMMENT ON FUNCTION @extschema@.idmint_partitions(regclass, @extschema@.id_layout)
IS 'the partitions of a table keyed by a time-ordered ID, and the times that each can hold';

-- pg_partman needs these two for a uuid key. Our own partitions have the same bounds.

CREATE FUNCTION @extschema@.idmint_partman_encode(at timestamptz) RETURNS uuid
IMMUTABLE STRICT PARALLEL SAFE
RETURN _idmint.uuid_bound(at);
COMMENT ON FUNCTION @extschema@.idmint_partman_encode(timestamptz)
IS 'the partition bound of a time, for UUIDv7 and ULID keys: pg_partman''s time encoder';

-- Only the start of a long text is read, and refused. A plan for one value would copy it first.
CREATE FUNCTION @extschema@.idmint_partman_decode(id text) RETURNS timestamptz
IMMUTABLE STRICT PARALLEL SAFE SET plan_cache_mode = force_generic_plan
RETURN _idmint.uuid_bound_time(
    CASE WHEN octet_length(id) <= 1024 THEN btrim(id) ELSE substr(id, 1, 64) END::uuid
);
COMMENT ON FUNCTION @extschema@.idmint_partman_decode(text)
IS 'the time in the first 48 bits of a uuid: pg_partman''s time decoder';
