-- The body of the four 64-bit generators. It joins a value of a counter and the node.
--
-- Most drivers have each INSERT planned anew, and inlining even a short SQL function would then add
-- a tenth to it. So the generators are PL/pgSQL, and the assembler puts this body into each.
--
-- With the definer's rights, a caller needs none on the counters. A SET clause would cost each
-- call, so every name here is qualified, and every operator is in a helper whose body is bound.
-- PL/pgSQL inlines those helpers once a session.
DECLARE
    value bigint;
    recipe _idmint.recipe;
BEGIN
    -- With the default arguments, the recipe is a constant.
    IF node IS NULL AND _idmint.is_preset(layout, '@preset@') THEN
        value := _idmint.draw((_idmint.preset('@preset@')).counter);
        IF _idmint.may_keep(value, _idmint.preset('@preset@')) IS NOT TRUE THEN
            value := _idmint.catch_up(_idmint.preset('@preset@'), value);
        END IF;
        RETURN _idmint.as_lastval(_idmint.id_of(value, _idmint.preset('@preset@')));
    END IF;

    recipe := _idmint.known_recipe(layout);
    value := _idmint.draw(recipe.counter);
    IF _idmint.may_keep(value, recipe.first_end, recipe.outside, recipe.ticks_per_s, recipe.tick)
        IS NOT TRUE
    THEN
        IF value IS NULL THEN
            recipe := _idmint.meet(layout);
        END IF;
        value := _idmint.catch_up(recipe, value);
        -- That may have brought news of another node.
        recipe.placed_node := NULL;
    END IF;

    IF node IS NULL AND recipe.placed_node IS NOT NULL THEN
        RETURN _idmint.as_lastval(_idmint.id_of(
            value, recipe.first_end, recipe.time_shift, recipe.sequence_shift, recipe.placed_node
        ));
    END IF;
    RETURN _idmint.as_lastval(_idmint.id_of(
        value, recipe.first_end, recipe.time_shift, recipe.sequence_shift,
        _idmint.placed_node(
            coalesce(node, _idmint.node()), recipe.node_bits, recipe.node_shift, (recipe.shape).name
        )
    ));
END
