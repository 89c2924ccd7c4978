-- The body of the 64-bit generators, which join a value of a counter and the node.
--
-- Most drivers have each INSERT planned anew, and inlining even a short SQL function would then add a tenth to it. So the
-- generators are PL/pgSQL, and the build puts this body into each. With the definer's rights, a caller needs none on the counters
-- or on this schema. No search path matters, since all the work is in helpers whose bodies are bound. PL/pgSQL inlines those
-- once a session.
DECLARE
    value bigint;
    recipe @extschema@.idmint_recipe;
BEGIN
    -- With the default arguments, the recipe is a constant.
    IF node IS NULL AND @extschema@._idmint_is_twitter(layout) THEN
        value := pg_catalog.nextval((@extschema@._idmint_twitter()).counter);
        IF NOT @extschema@._idmint_may_keep(value, @extschema@._idmint_twitter()) THEN
            value := @extschema@._idmint_catch_up(@extschema@._idmint_twitter());
        END IF;
        RETURN @extschema@._idmint_id_of(value, @extschema@._idmint_twitter());
    END IF;

    recipe := @extschema@._idmint_known_recipe(layout);
    value := pg_catalog.nextval(recipe.counter);
    IF @extschema@._idmint_may_keep(value, recipe.first_end, recipe.outside, recipe.ticks_per_s, recipe.epoch) IS NOT TRUE THEN
        IF value IS NULL THEN
            recipe := @extschema@._idmint_meet(layout);
        END IF;
        value := @extschema@._idmint_catch_up(recipe);
    END IF;

    IF node IS NULL AND recipe.placed_node IS NOT NULL THEN
        RETURN @extschema@._idmint_id_of(value, recipe.first_end, recipe.time_shift, recipe.sequence_shift, recipe.placed_node);
    END IF;
    RETURN @extschema@._idmint_id_of(value, recipe.first_end, recipe.time_shift, recipe.sequence_shift, @extschema@._idmint_placed_node(
        coalesce(node, @extschema@._idmint_node()), recipe.node_bits, recipe.node_shift, (recipe.shape).name));
END
