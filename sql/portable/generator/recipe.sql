-- A layout in the form that the generator takes, and the generator's steps.
--
-- Each transaction pays for setting up every operator that it uses. So all that can be worked out
-- beforehand is in the recipe.

-- @since 0.4.0

CREATE TYPE _idmint.recipe AS (
    counter regclass,
    mark regclass,
    -- The end of the layout's first tick, and of the last that a counter can hold.
    first_end bigint,
    last_end bigint,
    -- The bits that no value of this layout has, once first_end is taken from it.
    outside bigint,
    ticks_per_s double precision,
    tick interval,
    time_shift integer,
    sequence_shift integer,
    node_shift integer,
    node_bits integer,
    -- This database's node in its place in an ID, or NULL if it does not fit.
    placed_node bigint,
    shape _idmint.shape
);

CREATE FUNCTION _idmint.recipe_of(shape _idmint.shape, node integer) RETURNS _idmint.recipe
IMMUTABLE STRICT
BEGIN ATOMIC
    SELECT
        own.counter,
        own.mark,
        ticks.before_epoch + 1,
        least(ticks.before_epoch + ticks.last + 1, _idmint.tick_in(-1)),
        ~((shape.last_sequence * _idmint.counter_step()) | ticks.last),
        (1000 / shape.tick_ms)::float8,
        shape.tick_ms * interval '1 ms',
        shape.time_shift,
        shape.sequence_shift,
        shape.node_shift,
        shape.node_bits,
        CASE WHEN node >> shape.node_bits = 0 THEN _idmint.placed_node(node, shape) END,
        shape
    FROM _idmint.counters() AS own
    CROSS JOIN (
        SELECT shape.epoch_ms / shape.tick_ms, least(shape.last_tick, _idmint.tick_in(-1))
    ) AS ticks (before_epoch, last)
    WHERE own.tick_ms = shape.tick_ms;
END;

-- A counter's value is kept if its sequence and its time fit the layout, and its tick is the
-- clock's. One of a later tick may have been put there by a dump. The steps take single fields,
-- which PL/pgSQL hands over faster than a row.
CREATE FUNCTION _idmint.may_keep(
    value bigint, first_end bigint, outside bigint, ticks_per_s double precision, tick interval
) RETURNS boolean
VOLATILE
RETURN (value - first_end) & outside = 0
    AND to_timestamp((_idmint.tick_in(value) - 1)::float8 / ticks_per_s)
    = date_bin(tick, clock_timestamp(), timestamptz 'epoch');

CREATE FUNCTION _idmint.id_of(
    value bigint, first_end bigint, time_shift integer, sequence_shift integer, placed_node bigint
) RETURNS bigint
IMMUTABLE
RETURN ((_idmint.tick_in(value) - first_end) << time_shift)
    | (_idmint.sequence_in(value) << sequence_shift)
    | placed_node;

-- The same for a recipe that is a constant, where the planner takes the shortest form that serves.

CREATE FUNCTION _idmint.may_keep(value bigint, recipe _idmint.recipe) RETURNS boolean
VOLATILE
RETURN _idmint.may_keep(value, recipe.first_end, recipe.outside, recipe.ticks_per_s, recipe.tick);

CREATE FUNCTION _idmint.id_of(value bigint, recipe _idmint.recipe) RETURNS bigint
STABLE
RETURN CASE
    -- Such a shift pushes the counter's sequence out of the word, so it needs no mask.
    WHEN recipe.time_shift + _idmint.counter_time_bits() > 63 AND recipe.sequence_shift = 0 THEN
        ((value - recipe.first_end) << recipe.time_shift)
        | _idmint.sequence_in(value)
        | _idmint.placed_node(_idmint.node(), recipe.shape)
    ELSE _idmint.id_of(
        value, recipe.first_end, recipe.time_shift, recipe.sequence_shift,
        _idmint.placed_node(_idmint.node(), recipe.shape)
    )
END;

CREATE FUNCTION _idmint.is_preset(layout @extschema@.id_layout, preset text) RETURNS boolean
IMMUTABLE
RETURN layout::text = preset;

CREATE FUNCTION _idmint.preset(name text) RETURNS _idmint.recipe
STABLE
RETURN _idmint.recipe_of(_idmint.shape_of(name), _idmint.node());

-- count, unless it is negative or too large.
CREATE FUNCTION _idmint.batch_size(count integer) RETURNS integer
IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN count BETWEEN 0 AND 100000000 THEN count
    ELSE _idmint.refuse(count, '22023', 'count %s is out of range', 'It must be 0 to 100000000.')
END;
