-- 64-bit IDs, in Twitter's layout unless another is passed.

CREATE DOMAIN @extschema@.snowflake AS bigint;

CREATE FUNCTION @extschema@.snowflake_generate(
    layout @extschema@.id_layout DEFAULT 'twitter', node integer DEFAULT NULL
) RETURNS bigint
VOLATILE SECURITY DEFINER LANGUAGE plpgsql AS $$
-- @generator twitter
$$;

CREATE FUNCTION @extschema@.snowflake_nextval(layout @extschema@.id_layout DEFAULT 'twitter')
RETURNS bigint
VOLATILE SECURITY DEFINER LANGUAGE plpgsql AS $$
DECLARE
    node integer;
-- @generator twitter
$$;

CREATE FUNCTION @extschema@.snowflake_batch(
    count integer, layout @extschema@.id_layout DEFAULT 'twitter'
) RETURNS SETOF bigint
VOLATILE STRICT
BEGIN ATOMIC
    SELECT @extschema@.snowflake_nextval(own.spelling::@extschema@.id_layout)
    FROM _idmint.spelled(layout) AS own (spelling)
    CROSS JOIN generate_series(1, _idmint.batch_size(count));
END;

CREATE FUNCTION @extschema@.snowflake_timestamp(
    id bigint, layout @extschema@.id_layout DEFAULT 'twitter'
) RETURNS timestamptz
IMMUTABLE PARALLEL SAFE
RETURN _idmint.read_time(id, _idmint.shape_of(layout));

CREATE FUNCTION @extschema@.snowflake_node(
    id bigint, layout @extschema@.id_layout DEFAULT 'twitter'
) RETURNS integer
IMMUTABLE PARALLEL SAFE
RETURN _idmint.read_part(id, _idmint.shape_of(layout), 'node');

CREATE FUNCTION @extschema@.snowflake_sequence(
    id bigint, layout @extschema@.id_layout DEFAULT 'twitter'
) RETURNS integer
IMMUTABLE PARALLEL SAFE
RETURN _idmint.read_part(id, _idmint.shape_of(layout), 'sequence');

CREATE FUNCTION @extschema@.snowflake_era(
    id bigint, layout @extschema@.id_layout DEFAULT 'twitter'
) RETURNS integer
IMMUTABLE PARALLEL SAFE
RETURN _idmint.read_part(id, _idmint.shape_of(layout), 'era');

CREATE FUNCTION @extschema@.snowflake_datacenter(
    id bigint, layout @extschema@.id_layout DEFAULT 'twitter'
) RETURNS integer
IMMUTABLE PARALLEL SAFE
RETURN _idmint.read_part(id, _idmint.shape_of(layout), 'datacenter');

CREATE FUNCTION @extschema@.snowflake_worker(
    id bigint, layout @extschema@.id_layout DEFAULT 'twitter'
) RETURNS integer
IMMUTABLE PARALLEL SAFE
RETURN _idmint.read_part(id, _idmint.shape_of(layout), 'worker');

CREATE FUNCTION @extschema@.snowflake_make(
    at timestamptz, node integer, sequence integer, layout @extschema@.id_layout DEFAULT 'twitter'
) RETURNS bigint
IMMUTABLE PARALLEL SAFE
RETURN _idmint.join_fields(at, node, sequence, _idmint.shape_of(layout));

CREATE FUNCTION @extschema@.snowflake_min(
    at timestamptz, layout @extschema@.id_layout DEFAULT 'twitter'
) RETURNS bigint
IMMUTABLE PARALLEL SAFE
RETURN _idmint.end_of_tick(at, _idmint.shape_of(layout), false);

CREATE FUNCTION @extschema@.snowflake_max(
    at timestamptz, layout @extschema@.id_layout DEFAULT 'twitter'
) RETURNS bigint
IMMUTABLE PARALLEL SAFE
RETURN _idmint.end_of_tick(at, _idmint.shape_of(layout), true);

CREATE FUNCTION @extschema@.snowflake_between(
    id bigint,
    since timestamptz,
    until timestamptz DEFAULT 'infinity',
    layout @extschema@.id_layout DEFAULT 'twitter'
) RETURNS boolean
IMMUTABLE PARALLEL SAFE
RETURN _idmint.is_within(id, since, until, _idmint.shape_of(layout));
