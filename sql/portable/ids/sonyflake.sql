-- The functions of snowflake.sql, with Sony's layout as their default.

CREATE DOMAIN @extschema@.sonyflake AS bigint;

CREATE FUNCTION @extschema@.sonyflake_generate(
    layout @extschema@.id_layout DEFAULT 'sonyflake', node integer DEFAULT NULL
) RETURNS bigint
VOLATILE SECURITY DEFINER LANGUAGE plpgsql AS $$
-- @generator sonyflake
$$;

CREATE FUNCTION @extschema@.sonyflake_nextval(layout @extschema@.id_layout DEFAULT 'sonyflake')
RETURNS bigint
VOLATILE SECURITY DEFINER LANGUAGE plpgsql AS $$
DECLARE
    node integer;
-- @generator sonyflake
$$;

CREATE FUNCTION @extschema@.sonyflake_batch(
    count integer, layout @extschema@.id_layout DEFAULT 'sonyflake'
) RETURNS SETOF bigint
VOLATILE STRICT
BEGIN ATOMIC
    SELECT @extschema@.sonyflake_nextval(own.spelling::@extschema@.id_layout)
    FROM _idmint.spelled(layout) AS own (spelling)
    CROSS JOIN generate_series(1, _idmint.batch_size(count));
END;

CREATE FUNCTION @extschema@.sonyflake_timestamp(
    id bigint, layout @extschema@.id_layout DEFAULT 'sonyflake'
) RETURNS timestamptz
IMMUTABLE PARALLEL SAFE
RETURN _idmint.read_time(id, _idmint.shape_of(layout));

CREATE FUNCTION @extschema@.sonyflake_node(
    id bigint, layout @extschema@.id_layout DEFAULT 'sonyflake'
) RETURNS integer
IMMUTABLE PARALLEL SAFE
RETURN _idmint.read_part(id, _idmint.shape_of(layout), 'node');

CREATE FUNCTION @extschema@.sonyflake_sequence(
    id bigint, layout @extschema@.id_layout DEFAULT 'sonyflake'
) RETURNS integer
IMMUTABLE PARALLEL SAFE
RETURN _idmint.read_part(id, _idmint.shape_of(layout), 'sequence');

CREATE FUNCTION @extschema@.sonyflake_era(
    id bigint, layout @extschema@.id_layout DEFAULT 'sonyflake'
) RETURNS integer
IMMUTABLE PARALLEL SAFE
RETURN _idmint.read_part(id, _idmint.shape_of(layout), 'era');

CREATE FUNCTION @extschema@.sonyflake_machine(
    id bigint, layout @extschema@.id_layout DEFAULT 'sonyflake'
) RETURNS integer
IMMUTABLE PARALLEL SAFE
RETURN _idmint.read_part(id, _idmint.shape_of(layout), 'node');

CREATE FUNCTION @extschema@.sonyflake_make(
    at timestamptz, node integer, sequence integer, layout @extschema@.id_layout DEFAULT 'sonyflake'
) RETURNS bigint
IMMUTABLE PARALLEL SAFE
RETURN _idmint.join_fields(at, node, sequence, _idmint.shape_of(layout));

CREATE FUNCTION @extschema@.sonyflake_min(
    at timestamptz, layout @extschema@.id_layout DEFAULT 'sonyflake'
) RETURNS bigint
IMMUTABLE PARALLEL SAFE
RETURN _idmint.end_of_tick(at, _idmint.shape_of(layout), false);

CREATE FUNCTION @extschema@.sonyflake_max(
    at timestamptz, layout @extschema@.id_layout DEFAULT 'sonyflake'
) RETURNS bigint
IMMUTABLE PARALLEL SAFE
RETURN _idmint.end_of_tick(at, _idmint.shape_of(layout), true);

CREATE FUNCTION @extschema@.sonyflake_between(
    id bigint,
    since timestamptz,
    until timestamptz DEFAULT 'infinity',
    layout @extschema@.id_layout DEFAULT 'sonyflake'
) RETURNS boolean
IMMUTABLE PARALLEL SAFE
RETURN _idmint.is_within(id, since, until, _idmint.shape_of(layout));
