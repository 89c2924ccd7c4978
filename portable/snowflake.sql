-- The 64-bit functions. The build adds a copy of this file for sonyflake, with Sony's layout as the default.

CREATE DOMAIN snowflake AS bigint;

CREATE FUNCTION snowflake_nextval(layout id_layout DEFAULT 'twitter') RETURNS bigint VOLATILE
    RETURN _idmint_mint(_idmint_recipe_for(layout), NULL);

CREATE FUNCTION _idmint_twitter() RETURNS idmint_recipe IMMUTABLE RETURN _idmint_recipe_for('twitter');

-- _idmint_mint for the default layout and node. With constants, a transaction has fewer operators to set up.
CREATE FUNCTION _idmint_next_twitter() RETURNS bigint VOLATILE SECURITY DEFINER LANGUAGE plpgsql AS $$
DECLARE
    value bigint := pg_catalog.nextval((@extschema@._idmint_twitter()).counter);
BEGIN
    IF NOT @extschema@._idmint_may_keep(
        value, (@extschema@._idmint_twitter()).first_end, (@extschema@._idmint_twitter()).outside, (@extschema@._idmint_twitter()).tick_s,
        (@extschema@._idmint_twitter()).epoch, @extschema@._idmint_node(), (@extschema@._idmint_twitter()).last_node
    ) THEN
        value := @extschema@._idmint_catch_up((@extschema@._idmint_twitter()).shape);
    END IF;
    RETURN @extschema@._idmint_id_of(
        value, (@extschema@._idmint_twitter()).first_end, (@extschema@._idmint_twitter()).time_shift,
        (@extschema@._idmint_twitter()).sequence_shift,
        @extschema@._idmint_placed_node(@extschema@._idmint_node(), (@extschema@._idmint_twitter()).shape));
END
$$;

CREATE FUNCTION snowflake_generate(layout id_layout DEFAULT 'twitter', node integer DEFAULT NULL) RETURNS bigint VOLATILE
    RETURN CASE WHEN layout::text = 'twitter' AND node IS NULL THEN _idmint_next_twitter()
                ELSE _idmint_mint(_idmint_recipe_for(layout), node) END;

CREATE FUNCTION snowflake_batch(count integer, layout id_layout DEFAULT 'twitter') RETURNS SETOF bigint VOLATILE STRICT
BEGIN ATOMIC
    SELECT _idmint_mint(recipe, NULL)
      FROM _idmint_recipe_for(layout) AS recipe, generate_series(1, CASE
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
