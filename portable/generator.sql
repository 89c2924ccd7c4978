-- The 64-bit generator, which joins a value of a counter and the node.
--
-- Most drivers have each INSERT planned anew, and inlining a generator would cost more than the INSERT. So it is PL/pgSQL, and a
-- plan holds only a call with a constant. With the definer's rights, a caller needs none on the counters or on this schema. No
-- search path matters, since all the work is in helpers whose bodies are bound here. PL/pgSQL inlines those once a session.

CREATE FUNCTION _idmint_catch_up(shape idmint_shape) RETURNS bigint VOLATILE
    RETURN CASE shape.tick_ms
        WHEN 1 THEN _idmint_catch_up_1(shape.name, shape.first_end, shape.last_end, shape.last_sequence)
        WHEN 10 THEN _idmint_catch_up_10(shape.name, shape.first_end, shape.last_end, shape.last_sequence)
        WHEN 100 THEN _idmint_catch_up_100(shape.name, shape.first_end, shape.last_end, shape.last_sequence)
        WHEN 1000 THEN _idmint_catch_up_1000(shape.name, shape.first_end, shape.last_end, shape.last_sequence)
    END;

CREATE FUNCTION _idmint_id_of(value bigint, first_end bigint, time_shift integer, sequence_shift integer, placed_node bigint)
RETURNS bigint IMMUTABLE
    RETURN (value & 8796093022207) - first_end << time_shift | (value >> 43 << sequence_shift) | placed_node;

-- A value is kept if its sequence, its time and the node fit the layout, and the clock has not passed its tick.
CREATE FUNCTION _idmint_may_keep(
    value bigint, first_end bigint, outside bigint, tick_s double precision, epoch timestamptz, node integer, last_node integer
) RETURNS boolean VOLATILE
    RETURN value - first_end & outside = 0 AND node BETWEEN 0 AND last_node
       AND to_timestamp((value & 8796093022207)::float8 * tick_s) > greatest(clock_timestamp(), epoch);

-- Opens a new tick if need be, and reports whatever does not fit.
CREATE FUNCTION _idmint_mint_anew(shape idmint_shape, node integer) RETURNS bigint
VOLATILE SECURITY DEFINER LANGUAGE plpgsql AS $$
DECLARE
    value constant bigint := @extschema@._idmint_catch_up(shape);
BEGIN
    RETURN @extschema@._idmint_id_of(value, shape.first_end, shape.time_shift, shape.sequence_shift,
                                     @extschema@._idmint_placed_node(coalesce(node, @extschema@._idmint_node()), shape));
END
$$;

-- Each transaction pays for setting up every operator in here, so all that can be worked out beforehand is in the recipe.
CREATE FUNCTION _idmint_mint(recipe idmint_recipe, node integer) RETURNS bigint VOLATILE SECURITY DEFINER LANGUAGE plpgsql AS $$
DECLARE
    value constant bigint := pg_catalog.nextval(recipe.counter);
BEGIN
    RETURN CASE
        WHEN @extschema@._idmint_may_keep(value, recipe.first_end, recipe.outside, recipe.tick_s, recipe.epoch,
                                          coalesce(node, @extschema@._idmint_node()), recipe.last_node)
        THEN @extschema@._idmint_id_of(value, recipe.first_end, recipe.time_shift, recipe.sequence_shift,
                                       pg_catalog.int8shl(coalesce(node, @extschema@._idmint_node())::bigint, recipe.node_shift))
        ELSE @extschema@._idmint_mint_anew(recipe.shape, node)
    END;
END
$$;
