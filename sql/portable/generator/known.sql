-- The layouts that a session knows, so that it need not work one out for each ID.
--
-- PL/pgSQL keeps its plans for the session, and a plan holds the result of an IMMUTABLE function as
-- a constant. So the recipes are kept in the generator's plan, and that is made again when the
-- session meets a new layout. A setting lists those that it has met. Any role can write a setting,
-- so that holds no recipe, and a wrong list only costs time.

CREATE FUNCTION _idmint.most_known() RETURNS integer
IMMUTABLE
RETURN 64;

-- What stands between the layouts of a list. No valid layout has it.
CREATE FUNCTION _idmint.separator() RETURNS text
IMMUTABLE
RETURN chr(30);

CREATE FUNCTION _idmint.layouts_in(list text) RETURNS text[]
IMMUTABLE
RETURN (string_to_array(list, _idmint.separator()))[:_idmint.most_known()];

CREATE FUNCTION _idmint.met_list() RETURNS text
STABLE
RETURN coalesce(current_setting('idmint_session.layouts', true), '');

-- The list as it was when the caller was planned. That is why it is marked IMMUTABLE.
CREATE FUNCTION _idmint.known_list() RETURNS text
IMMUTABLE
RETURN _idmint.met_list();

-- A recipe for each layout of a list, or NULL for what is no layout.
CREATE FUNCTION _idmint.recipes_of(list text, node integer) RETURNS _idmint.recipe[]
IMMUTABLE STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    layout text;
    recipes _idmint.recipe[];
BEGIN
    FOREACH layout IN ARRAY _idmint.layouts_in(list) LOOP
        BEGIN
            recipes := array_append(recipes, _idmint.recipe_of(_idmint.shape_of(layout), node));
        EXCEPTION WHEN data_exception OR feature_not_supported THEN
            recipes := array_append(recipes, NULL);
        END;
    END LOOP;
    RETURN recipes;
END
$$;

-- The list is an argument, so that it is read once. Most sessions meet one layout, and the planner
-- then leaves only a comparison.
CREATE FUNCTION _idmint.recipe_among(list text, layout @extschema@.id_layout) RETURNS _idmint.recipe
STABLE
RETURN CASE
    WHEN cardinality(_idmint.layouts_in(list)) > 1 THEN (_idmint.recipes_of(list, _idmint.node()))[
        array_position(_idmint.layouts_in(list), layout::text)
    ]
    WHEN list = layout::text THEN (_idmint.recipes_of(list, _idmint.node()))[1]
END;

-- NULL if the plan does not know the layout.
CREATE FUNCTION _idmint.known_recipe(layout @extschema@.id_layout) RETURNS _idmint.recipe
STABLE
RETURN _idmint.recipe_among(_idmint.known_list(), layout);

-- Gives the recipe of any layout, and makes it known if the list has room.
CREATE FUNCTION _idmint.meet(layout @extschema@.id_layout) RETURNS _idmint.recipe
VOLATILE STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    met constant text[] := _idmint.layouts_in(_idmint.met_list());
BEGIN
    IF layout::text <> ALL (met)
        AND cardinality(met) < _idmint.most_known()
        AND octet_length(layout) <= _idmint.longest_text()
    THEN
        -- If the layout turns out to be bad, its error rolls this back.
        PERFORM set_config(
            'idmint_session.layouts',
            array_to_string(met || layout::text, _idmint.separator()),
            false
        );
        BEGIN
            DISCARD PLANS;
        EXCEPTION WHEN insufficient_privilege THEN
            -- A security-restricted operation, such as filling a materialized view, has to keep its
            -- plans.
            NULL;
        END;
    END IF;
    RETURN coalesce(
        _idmint.known_recipe(layout), _idmint.recipe_of(_idmint.shape_of(layout), _idmint.node())
    );
END
$$;
