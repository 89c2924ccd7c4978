-- What pg_partman needs to manage a uuid key. Our own partitions have the same bounds.

-- The tail of zeros puts this below every ULID of the millisecond too.
CREATE FUNCTION idmint_partman_encode(at timestamptz) RETURNS uuid IMMUTABLE STRICT PARALLEL SAFE
    RETURN (pg_catalog.left(uuidv7_min(at)::text, 14) || '0000-0000-000000000000'::text)::uuid;
COMMENT ON FUNCTION idmint_partman_encode(timestamptz)
    IS 'the partition bound of a time, for UUIDv7 and ULID keys: pg_partman''s time encoder';

-- A plan for one value would copy it first.
CREATE FUNCTION idmint_partman_decode(id text) RETURNS timestamptz IMMUTABLE STRICT PARALLEL SAFE SET plan_cache_mode = force_generic_plan
    RETURN uuidv7_timestamp((pg_catalog.left(
        -- Only the start of a long text is read, and refused.
        CASE WHEN pg_catalog.octet_length(id) <= 1024 THEN pg_catalog.btrim(id) ELSE pg_catalog.substr(id, 1, 64) END::uuid::text,
        14) || '7000-8000-000000000000'::text)::uuid);
COMMENT ON FUNCTION idmint_partman_decode(text)
    IS 'the time in the first 48 bits of a uuid: pg_partman''s time decoder';
