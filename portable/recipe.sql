-- A layout in the form that the generator takes. It is needed whenever an INSERT is planned.

CREATE FUNCTION _idmint_counters() RETURNS TABLE (tick_ms integer, counter regclass, mark regclass) STABLE
BEGIN ATOMIC
    VALUES (1, 'idmint_counter_1'::regclass, 'idmint_mark_1'::regclass), (10, 'idmint_counter_10', 'idmint_mark_10'),
           (100, 'idmint_counter_100', 'idmint_mark_100'), (1000, 'idmint_counter_1000', 'idmint_mark_1000');
END;

-- outside has the bits that no value of this layout has, once first_end is taken from it. epoch lies inside its first tick.
CREATE TYPE idmint_recipe AS (
    counter regclass, first_end bigint, outside bigint, tick_s double precision, epoch timestamptz,
    time_shift integer, sequence_shift integer, node_shift integer, last_node integer, shape idmint_shape
);

CREATE FUNCTION _idmint_recipe_of(shape idmint_shape) RETURNS idmint_recipe IMMUTABLE STRICT
    RETURN ROW((SELECT counter FROM _idmint_counters() WHERE tick_ms = shape.tick_ms), shape.first_end,
               ~(shape.last_sequence::bigint << 43 | least(shape.last_tick, 8796093022207)), shape.tick_ms / 1000::float8,
               _idmint_time(shape.epoch_ms) + interval '500 us',
               shape.time_shift, shape.sequence_shift, shape.node_shift, ~(-1 << shape.node_bits), shape)::idmint_recipe;

-- The presets, and some named layouts. These two are marked IMMUTABLE so that a session works them out once. They are only a
-- short cut, so it does no harm that they grow stale.
CREATE FUNCTION _idmint_known_layouts() RETURNS text[] IMMUTABLE
    RETURN array(SELECT jsonb_object_keys(_idmint_presets())) || array(
        SELECT substring(pg_get_function_sqlbody(p.oid), '''([{][^'']*)'''::text)
          FROM pg_depend JOIN pg_proc p ON (p.tableoid, p.oid) = (classid, objid)
         WHERE (refclassid, refobjid, prorettype) = ('pg_type'::regclass::oid, 'id_layout'::regtype::oid, refobjid) AND pronargs = 0
         ORDER BY p.oid LIMIT 16);

CREATE FUNCTION _idmint_known_recipes() RETURNS idmint_recipe[] IMMUTABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    layout text;
    recipes @extschema@.idmint_recipe[];
BEGIN
    FOREACH layout IN ARRAY @extschema@._idmint_known_layouts() LOOP
        BEGIN
            recipes := array_append(recipes, @extschema@._idmint_recipe_of(@extschema@._idmint_shape_of(layout::@extschema@.id_layout)));
        EXCEPTION WHEN data_exception THEN
            recipes := array_append(recipes, NULL);
        END;
    END LOOP;
    RETURN recipes;
END
$$;

CREATE FUNCTION _idmint_known_recipe(layout text) RETURNS idmint_recipe IMMUTABLE
    RETURN (_idmint_known_recipes())[array_position(_idmint_known_layouts(), layout)];

CREATE FUNCTION _idmint_recipe_for(layout id_layout) RETURNS idmint_recipe IMMUTABLE STRICT SECURITY DEFINER LANGUAGE plpgsql AS $$
DECLARE
    known constant @extschema@.idmint_recipe := @extschema@._idmint_known_recipe(layout::pg_catalog.text);
BEGIN
    RETURN CASE WHEN (known.shape).name COLLATE pg_catalog."C" OPERATOR(pg_catalog.=) layout::pg_catalog.text THEN known
                ELSE @extschema@._idmint_recipe_of(@extschema@._idmint_shape_of(layout)) END;
END
$$;
