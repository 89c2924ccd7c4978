-- The layouts that a session knows, so that it need not work one out for each ID.
--
-- PL/pgSQL keeps its plans for the session, and a plan holds the result of an IMMUTABLE function as a constant. So the recipes
-- are kept in the generator's plan, and it is planned again when the session meets a new layout. A setting lists those that it
-- has met. Any role can change a setting, so that holds no recipe, and a wrong list only costs time.

-- No valid layout has the separator in it.
CREATE FUNCTION _idmint_met_layouts() RETURNS text[] STABLE
    RETURN (string_to_array(coalesce(current_setting('idmint_session.layouts', true), ''), chr(30)))[:64];

-- Those that had been met when the caller was planned.
CREATE FUNCTION _idmint_known_layouts() RETURNS text[] IMMUTABLE RETURN _idmint_met_layouts();

CREATE FUNCTION _idmint_recipes_of(layouts text[], node integer) RETURNS idmint_recipe[]
IMMUTABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    layout @extschema@.id_layout;
    recipes @extschema@.idmint_recipe[];
BEGIN
    FOREACH layout IN ARRAY layouts LOOP
        BEGIN
            recipes := array_append(recipes, @extschema@._idmint_recipe_of(@extschema@._idmint_shape_of(layout), node));
        EXCEPTION WHEN data_exception OR feature_not_supported THEN
            recipes := array_append(recipes, NULL);
        END;
    END LOOP;
    RETURN recipes;
END
$$;

-- The list is an argument, so that it is read once for both arrays. Most sessions meet one layout, and the planner then leaves
-- only a comparison.
CREATE FUNCTION _idmint_recipe_among(layouts text[], layout id_layout) RETURNS idmint_recipe STABLE
    RETURN CASE WHEN cardinality(layouts) > 1 THEN (_idmint_recipes_of(layouts, _idmint_node()))[array_position(layouts, layout::text)]
                WHEN layouts[1] = layout::text THEN (_idmint_recipes_of(layouts, _idmint_node()))[1] END;

-- NULL if the plan does not know the layout.
CREATE FUNCTION _idmint_known_recipe(layout id_layout) RETURNS idmint_recipe STABLE
    RETURN _idmint_recipe_among(_idmint_known_layouts(), layout);

-- Gives the recipe of any layout, and makes it known if the list has room.
CREATE FUNCTION _idmint_meet(layout id_layout) RETURNS idmint_recipe
VOLATILE STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    met constant text[] := @extschema@._idmint_met_layouts();
BEGIN
    IF layout::text <> ALL (met) AND cardinality(met) < 64 AND octet_length(layout) <= 1024 THEN
        -- If the layout turns out to be bad, its error rolls this back.
        PERFORM set_config('idmint_session.layouts', array_to_string(met || layout::text, chr(30)), false);
        BEGIN
            DISCARD PLANS;
        EXCEPTION WHEN insufficient_privilege THEN
            -- A security-restricted operation, such as filling a materialized view, has to keep its plans.
            NULL;
        END;
    END IF;
    RETURN coalesce(@extschema@._idmint_known_recipe(layout),
                    @extschema@._idmint_recipe_of(@extschema@._idmint_shape_of(layout), @extschema@._idmint_node()));
END
$$;
