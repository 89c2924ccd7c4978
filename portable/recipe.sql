-- A layout in the form that the generator takes, and the generator's steps. Each transaction pays for setting up every operator
-- that it uses, so all that can be worked out beforehand is in the recipe.

-- outside has the bits that no value of this layout has, once first_end is taken from it. epoch lies inside its first tick.
-- placed_node is this database's node in its place in an ID, or NULL if it does not fit.
CREATE TYPE idmint_recipe AS (
    counter regclass, mark regclass, first_end bigint, outside bigint, ticks_per_s double precision, epoch timestamptz,
    time_shift integer, sequence_shift integer, node_shift integer, node_bits integer, placed_node bigint, shape idmint_shape
);

CREATE FUNCTION _idmint_recipe_of(shape idmint_shape, node integer) RETURNS idmint_recipe IMMUTABLE STRICT
BEGIN ATOMIC
    SELECT counter, mark, first_end, ~(last_sequence::bigint << 43 | least(last_tick, 8796093022207)), (1000 / tick_ms)::float8,
           _idmint_time(epoch_ms) + interval '500 us', time_shift, sequence_shift, node_shift, node_bits,
           CASE WHEN node >> node_bits = 0 THEN _idmint_placed_node(node, shape) END, shape
      FROM (SELECT (shape).*) AS fields JOIN _idmint_counters() USING (tick_ms);
END;

-- A counter's value is kept if its sequence and its time fit the layout, and the clock has not passed its tick. The steps take
-- single fields, which PL/pgSQL hands over faster than a row.
CREATE FUNCTION _idmint_may_keep(value bigint, first_end bigint, outside bigint, ticks_per_s double precision, epoch timestamptz)
RETURNS boolean VOLATILE
    RETURN value - first_end & outside = 0
       AND to_timestamp((value & 8796093022207)::float8 / ticks_per_s) > greatest(clock_timestamp(), epoch);

CREATE FUNCTION _idmint_id_of(value bigint, first_end bigint, time_shift integer, sequence_shift integer, placed_node bigint)
RETURNS bigint IMMUTABLE
    RETURN (value & 8796093022207) - first_end << time_shift | (value >> 43 << sequence_shift) | placed_node;

-- The same for a recipe that is a constant, where the planner takes the shortest form that serves.

CREATE FUNCTION _idmint_may_keep(value bigint, recipe idmint_recipe) RETURNS boolean VOLATILE
    RETURN _idmint_may_keep(value, recipe.first_end, recipe.outside, recipe.ticks_per_s, recipe.epoch);

CREATE FUNCTION _idmint_id_of(value bigint, recipe idmint_recipe) RETURNS bigint STABLE
    RETURN CASE WHEN recipe.time_shift > 20 AND recipe.sequence_shift = 0
                THEN value - recipe.first_end << recipe.time_shift | (value >> 43) | _idmint_placed_node(_idmint_node(), recipe.shape)
                ELSE _idmint_id_of(value, recipe.first_end, recipe.time_shift, recipe.sequence_shift,
                                   _idmint_placed_node(_idmint_node(), recipe.shape)) END;
