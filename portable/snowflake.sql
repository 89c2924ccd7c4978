-- The 64-bit functions. The build adds a copy of this file for sonyflake, with Sony's layout as the default.

CREATE DOMAIN snowflake AS bigint;

CREATE FUNCTION _idmint_twitter() RETURNS idmint_recipe STABLE RETURN _idmint_recipe_of(_idmint_shape_of('twitter'), _idmint_node());
CREATE FUNCTION _idmint_is_twitter(layout id_layout) RETURNS boolean IMMUTABLE RETURN layout::text = 'twitter';

CREATE FUNCTION snowflake_generate(layout id_layout DEFAULT 'twitter', node integer DEFAULT NULL) RETURNS bigint
VOLATILE SECURITY DEFINER LANGUAGE plpgsql AS $$
@generator@
$$;

CREATE FUNCTION snowflake_nextval(layout id_layout DEFAULT 'twitter') RETURNS bigint VOLATILE SECURITY DEFINER LANGUAGE plpgsql AS $$
DECLARE
    node integer;
@generator@
$$;

CREATE FUNCTION snowflake_batch(count integer, layout id_layout DEFAULT 'twitter') RETURNS SETOF bigint VOLATILE STRICT
BEGIN ATOMIC
    SELECT snowflake_nextval(spelled)
      FROM make_id_layout(layout) AS spelled, generate_series(1, CASE
               WHEN count BETWEEN 0 AND 100000000 THEN count
               ELSE _idmint_refuse(count, '22023', 'count %s is out of range', 'It must be 0 to 100000000.') END);
END;

CREATE FUNCTION snowflake_timestamp(id bigint, layout id_layout DEFAULT 'twitter') RETURNS timestamptz IMMUTABLE PARALLEL SAFE
    RETURN _idmint_time_of(id, _idmint_shape_of(layout));

CREATE FUNCTION snowflake_node(id bigint, layout id_layout DEFAULT 'twitter') RETURNS integer IMMUTABLE PARALLEL SAFE
    RETURN _idmint_part_of(id, _idmint_shape_of(layout), 'node');

CREATE FUNCTION snowflake_sequence(id bigint, layout id_layout DEFAULT 'twitter') RETURNS integer IMMUTABLE PARALLEL SAFE
    RETURN _idmint_part_of(id, _idmint_shape_of(layout), 'sequence');

CREATE FUNCTION snowflake_era(id bigint, layout id_layout DEFAULT 'twitter') RETURNS integer IMMUTABLE PARALLEL SAFE
    RETURN _idmint_part_of(id, _idmint_shape_of(layout), 'era');

CREATE FUNCTION snowflake_make(at timestamptz, node integer, sequence integer, layout id_layout DEFAULT 'twitter') RETURNS bigint
    IMMUTABLE PARALLEL SAFE RETURN _idmint_make(at, node, sequence, _idmint_shape_of(layout));

CREATE FUNCTION snowflake_min(at timestamptz, layout id_layout DEFAULT 'twitter') RETURNS bigint IMMUTABLE PARALLEL SAFE
    RETURN _idmint_end_of_tick(at, _idmint_shape_of(layout), false);

CREATE FUNCTION snowflake_max(at timestamptz, layout id_layout DEFAULT 'twitter') RETURNS bigint IMMUTABLE PARALLEL SAFE
    RETURN _idmint_end_of_tick(at, _idmint_shape_of(layout), true);

CREATE FUNCTION snowflake_between(id bigint, since timestamptz, until timestamptz DEFAULT 'infinity', layout id_layout DEFAULT 'twitter')
    RETURNS boolean IMMUTABLE PARALLEL SAFE RETURN _idmint_within(id, since, until, _idmint_shape_of(layout));
