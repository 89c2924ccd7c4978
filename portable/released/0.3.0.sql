-- idmint 0.3.0, the SQL-only edition. It installs itself in the current schema, or updates the install that is there.
-- It does that whole or not at all.
DO $install$
DECLARE
    schema constant pg_catalog.text := pg_catalog.quote_ident(pg_catalog.current_schema());
    path constant pg_catalog.text := pg_catalog.current_setting('search_path');
    checks constant pg_catalog.text := pg_catalog.current_setting('check_function_bodies');
    script pg_catalog.text := $script$
-- The version of the installed SQL, in both editions.

CREATE FUNCTION idmint_version() RETURNS text STABLE PARALLEL SAFE RETURN '0.3.0'::text;
COMMENT ON FUNCTION idmint_version() IS 'the version of the installed SQL';

-- What all kinds of ID share.
--
-- The planner inlines a function that is one expression, unless it is STRICT and has a CASE in it. So most are not
-- STRICT, and let a NULL flow through. Such a body is bound when it is created, and needs no right on this schema.

-- Raises an error from within an expression. It takes the value, so that the planner cannot call it ahead of time.
CREATE FUNCTION _idmint_refuse(value anyelement, code text, template text, hint text) RETURNS anyelement
IMMUTABLE STRICT PARALLEL SAFE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RAISE USING ERRCODE = code, MESSAGE = format(template, left(value::text, 64)), HINT = hint;
END
$$;

CREATE FUNCTION _idmint_syntax(input text, form text, kind text, hint text) RETURNS text IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN octet_length(input) <= 1024 AND input COLLATE "C" ~ form THEN input
                ELSE _idmint_refuse(input, '22P02', 'invalid input syntax for ' || kind || ': "%s"', hint) END;

-- Adding to a timestamptz would not be IMMUTABLE, and one product would be rounded after the year 4000.
CREATE FUNCTION _idmint_time(millis bigint) RETURNS timestamptz IMMUTABLE PARALLEL SAFE
    RETURN timezone(interval '0', date '1970-01-01' + (millis / 86400000)::integer + (millis % 86400000)::float8 * interval '1 ms');

CREATE FUNCTION _idmint_micros(at timestamptz) RETURNS numeric IMMUTABLE PARALLEL SAFE
    RETURN extract(EPOCH FROM timezone(interval '0', at)) * 1000000::numeric;

CREATE FUNCTION _idmint_nearest_tick(at timestamptz, epoch_ms bigint, tick_ms integer, last bigint) RETURNS bigint
IMMUTABLE STRICT PARALLEL SAFE LANGUAGE plpgsql AS $$
BEGIN
    RETURN least(last, greatest(0, div(extract(epoch FROM at) * 1000 - epoch_ms, tick_ms)));
END
$$;

-- The first and the last of some ticks that start from since up to until. If there are none, the first is the higher.
CREATE FUNCTION _idmint_ticks_between(since timestamptz, until timestamptz, epoch_ms bigint, tick_ms integer, first bigint, last bigint)
RETURNS bigint[] IMMUTABLE STRICT PARALLEL SAFE LANGUAGE plpgsql AS $$
DECLARE
    low constant numeric := greatest(first, div(extract(epoch FROM since) * 1000 - epoch_ms + tick_ms - 0.001, tick_ms));
    high constant numeric := least(last, div(greatest(extract(epoch FROM until) * 1000 - epoch_ms, 0) + tick_ms - 0.001, tick_ms) - 1);
BEGIN
    RETURN CASE WHEN low <= high THEN ARRAY[low, high]::bigint[] ELSE ARRAY[first + 1, first] END;
END
$$;

CREATE FUNCTION _idmint_hex(number bigint, digits integer) RETURNS text IMMUTABLE PARALLEL SAFE
    RETURN lpad(to_hex(number), digits, '0'::text);

CREATE FUNCTION _idmint_unhex(digits text) RETURNS bigint IMMUTABLE PARALLEL SAFE
    RETURN ('x'::text || lpad(digits, 16, '0'::text))::bit(64)::bigint;

-- Layouts. The domain has no constraint, which would keep the planner from working a layout out ahead of time.
-- So it is checked where it is used.

CREATE DOMAIN id_layout AS text COLLATE "C";

-- A layout, worked out. name is its one spelling, and last_tick the highest value of its time field. first_end and last_end are the
-- ends of its first tick and of the last that a counter can hold, in ticks since 1970.
CREATE TYPE idmint_shape AS (
    name text, epoch_ms bigint, tick_ms integer, time_bits integer, node_bits integer, worker_bits integer, era boolean,
    time_shift integer, node_shift integer, sequence_shift integer, last_sequence integer, last_tick bigint,
    first_end bigint, last_end bigint
);

CREATE FUNCTION _idmint_presets() RETURNS jsonb IMMUTABLE PARALLEL SAFE RETURN '{
    "twitter": [1288834974657, 1, 41, 10, 5, 12, false, false], "discord": [1420070400000, 1, 41, 10, 5, 12, false, false],
    "instagram": [1314220021721, 1, 40, 13, 13, 10, false, false], "mastodon": [0, 1, 47, 0, 0, 16, false, false],
    "pgedge": [1672531200000, 1, 41, 10, 10, 12, false, false], "js53": [1735689600000, 1, 41, 5, 5, 7, false, false],
    "tsid": [1577836800000, 1, 41, 10, 5, 12, false, true], "sonyflake": [1409529600000, 10, 39, 16, 16, 8, true, false],
    "sonyflake_v2": [1735689600000, 10, 39, 16, 16, 8, true, false]}'::jsonb;

-- The definer's rights serve only to look into this schema.
CREATE FUNCTION _idmint_shape_of(layout id_layout, changes jsonb DEFAULT '{}') RETURNS idmint_shape
IMMUTABLE STRICT PARALLEL SAFE SECURITY DEFINER LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    keys constant text[] := '{epoch_ms, tick_ms, time_bits, node_bits, worker_bits, sequence_bits, sequence_first, era}'::text[];
    presets constant jsonb := @extschema@._idmint_presets();
    name text := CASE WHEN octet_length(layout) <= 1024 THEN lower(btrim(layout, E' \t\r\n')) END;
    options jsonb := '{}';
    fields jsonb;
    epoch bigint;
    tick bigint;
    times bigint;
    nodes bigint;
    workers bigint;
    sequences bigint;
    first boolean;
    era boolean;
    fault text;
BEGIN
    IF starts_with(name, '{') THEN
        options := jsonb_strip_nulls(name::jsonb);
        SELECT btrim(coalesce(options ->> 'base', 'twitter')) INTO name FROM json_each(name::json)
        HAVING count(*) = count(DISTINCT key) AND bool_and(coalesce(key = ANY (keys) OR key = 'base', false) AND value::text ~ CASE
                   WHEN key = 'base' THEN '^(null|".*")$' WHEN key IN ('sequence_first', 'era') THEN '^(null|true|false)$'
                   WHEN key = 'epoch_ms' THEN '^(null|-?[0-9]{1,18})$' ELSE '^(null|-?[0-9]{1,9})$' END) IS NOT FALSE;
    END IF;
    fields := presets -> name;
    IF fields IS NULL THEN
        RAISE invalid_text_representation USING
            MESSAGE = format('invalid input syntax for id_layout: "%s"', left(layout, 64)),
            HINT = 'Write a preset''s name, or JSON such as {"base": "twitter", "epoch_ms": 1622505600000}.';
    END IF;

    FOREACH options IN ARRAY CASE changes WHEN '{}' THEN ARRAY[options] ELSE ARRAY[options, changes] END LOOP
        epoch := coalesce(options -> 'epoch_ms', fields -> 0)::bigint;
        tick := coalesce(options -> 'tick_ms', fields -> 1)::bigint;
        times := coalesce(options -> 'time_bits', fields -> 2)::bigint;
        nodes := coalesce(options -> 'node_bits', fields -> 3)::bigint;
        workers := coalesce((options -> 'worker_bits')::bigint, least(nodes, nullif(fields -> 4, fields -> 3)::bigint));
        sequences := coalesce(options -> 'sequence_bits', fields -> 5)::bigint;
        first := coalesce(options -> 'sequence_first', fields -> 6)::boolean;
        era := coalesce(options -> 'era', fields -> 7)::boolean;
        fault := CASE
            WHEN tick NOT IN (1, 10, 100, 1000) THEN 'tick_ms must be 1, 10, 100 or 1000'
            WHEN epoch NOT BETWEEN 0 AND 16725225599999 THEN 'the epoch must be in the years 1970 to 2499, and given once'
            WHEN times NOT BETWEEN 1 AND 62 THEN 'time_bits must be 1 to 62'
            WHEN nodes NOT BETWEEN 0 AND 31 OR workers NOT BETWEEN 0 AND nodes THEN 'node_bits must be 0 to 31, and worker_bits within them'
            WHEN sequences NOT BETWEEN 1 AND 20 THEN 'sequence_bits must be 1 to 20'
            WHEN times + nodes + sequences > 63 OR era AND times + nodes + sequences < 63
                THEN 'the widths must add up to 63 at most, and for an era to 63'
        END;
        IF fault IS NOT NULL THEN
            RAISE invalid_parameter_value USING MESSAGE = 'invalid ID layout', DETAIL = format('In this layout, %s.', fault);
        END IF;
        epoch := epoch - epoch % tick;
        fields := jsonb_build_array(epoch, tick, times, nodes, workers, sequences, first, era);
    END LOOP;

    IF fields <> presets -> name THEN
        name := coalesce((SELECT key FROM jsonb_each(presets) WHERE value = fields), (
            SELECT '{' || string_agg(format('"%s":%s', key, fields -> n::integer - 1), ',' ORDER BY n) || '}'
              FROM unnest(keys) WITH ORDINALITY AS k (key, n)));
    END IF;
    RETURN ROW(name, epoch, tick::integer, times::integer, nodes::integer, workers::integer, era, (nodes + sequences)::integer,
               CASE WHEN first THEN 0 ELSE sequences::integer END, CASE WHEN first THEN nodes::integer ELSE 0 END,
               (1 << sequences::integer) - 1, ~(-1::bigint << times::integer + era::integer),
               epoch / tick + 1, least(epoch / tick + (1::bigint << least(times::integer + era::integer, 43)), 8796093022207));
END
$$;

CREATE FUNCTION make_id_layout(
    base id_layout DEFAULT 'twitter', epoch timestamptz DEFAULT NULL, epoch_ms bigint DEFAULT NULL, tick_ms integer DEFAULT NULL,
    time_bits integer DEFAULT NULL, node_bits integer DEFAULT NULL, worker_bits integer DEFAULT NULL,
    sequence_bits integer DEFAULT NULL, sequence_first boolean DEFAULT NULL, era boolean DEFAULT NULL
) RETURNS id_layout IMMUTABLE PARALLEL SAFE
    RETURN (_idmint_shape_of(base, jsonb_strip_nulls(jsonb_build_object(
        'epoch_ms', CASE WHEN epoch IS NULL THEN epoch_ms WHEN epoch_ms IS NOT NULL OR epoch < 'epoch' THEN -1
                         ELSE _idmint_nearest_tick(epoch, 0, 1, 16725225600000) END,
        'tick_ms', tick_ms, 'time_bits', time_bits, 'node_bits', node_bits, 'worker_bits', worker_bits,
        'sequence_bits', sequence_bits, 'sequence_first', sequence_first, 'era', era)))).name;

-- The fields of a 64-bit ID.

CREATE FUNCTION _idmint_field(id bigint, shape idmint_shape, shift integer, last bigint) RETURNS bigint IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN NOT shape.era AND id >> shape.time_shift + shape.time_bits <> 0
                THEN _idmint_refuse(id, '22003', 'ID %s does not fit layout ' || shape.name, 'Pass the layout that the ID was made with.')
                ELSE id >> shift & last END;

CREATE FUNCTION _idmint_time_of(id bigint, shape idmint_shape) RETURNS timestamptz IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN _idmint_field(id, shape, shape.time_shift, shape.last_tick) > (9223372036854775 - shape.epoch_ms) / shape.tick_ms
                THEN _idmint_time(_idmint_refuse(id, '22008', 'the time of ID %s is out of range',
                                               'Pass the layout that the ID was made with.'))
                ELSE _idmint_time((id >> shape.time_shift & shape.last_tick) * shape.tick_ms + shape.epoch_ms) END;

CREATE FUNCTION _idmint_part_of(id bigint, shape idmint_shape, part text) RETURNS integer IMMUTABLE PARALLEL SAFE
    RETURN CASE part
        WHEN 'node' THEN _idmint_field(id, shape, shape.node_shift, ~(-1 << shape.node_bits))
        WHEN 'worker' THEN _idmint_field(id, shape, shape.node_shift, ~(-1 << shape.worker_bits))
        WHEN 'datacenter' THEN _idmint_field(id, shape, shape.node_shift + shape.worker_bits, ~(-1 << shape.node_bits - shape.worker_bits))
        WHEN 'sequence' THEN _idmint_field(id, shape, shape.sequence_shift, shape.last_sequence)
        WHEN 'era' THEN _idmint_field(id, shape, 63, 1)
    END;

CREATE FUNCTION _idmint_placed_node(node integer, node_bits integer, node_shift integer, layout text) RETURNS bigint IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN node >> node_bits <> 0
                THEN _idmint_refuse(node, '22023', 'node ID %s does not fit layout ' || layout, 'Choose a lower node.')
                ELSE node::bigint << node_shift END;

CREATE FUNCTION _idmint_placed_node(node integer, shape idmint_shape) RETURNS bigint IMMUTABLE PARALLEL SAFE
    RETURN _idmint_placed_node(node, shape.node_bits, shape.node_shift, shape.name);

CREATE FUNCTION _idmint_end_of_tick(at timestamptz, shape idmint_shape, high boolean) RETURNS bigint IMMUTABLE PARALLEL SAFE
    RETURN _idmint_nearest_tick(at, shape.epoch_ms, shape.tick_ms, shape.last_tick) << shape.time_shift
         | CASE WHEN high THEN ~(-1::bigint << shape.time_shift) ELSE 0 END;

CREATE FUNCTION _idmint_make(at timestamptz, node integer, sequence integer, shape idmint_shape) RETURNS bigint
IMMUTABLE STRICT PARALLEL SAFE
    RETURN CASE
        WHEN NOT isfinite(at) OR _idmint_micros(at) - shape.epoch_ms * 1000
            NOT BETWEEN 0 AND (shape.last_tick + 1.0) * shape.tick_ms * 1000 - 1
        THEN _idmint_refuse(at::text, '22008', 'time %s is out of range for this layout', 'Pass a time that the layout holds.')::bigint
        WHEN sequence NOT BETWEEN 0 AND shape.last_sequence
        THEN _idmint_refuse(sequence, '22023', 'sequence %s is out of range', 'It must be 0 to ' || shape.last_sequence::text || '.')
        ELSE _idmint_end_of_tick(at, shape, false) | _idmint_placed_node(node, shape) | (sequence::bigint << shape.sequence_shift)
    END;

CREATE FUNCTION _idmint_in_era(id bigint, since timestamptz, until timestamptz, shape idmint_shape, first bigint) RETURNS boolean
IMMUTABLE PARALLEL SAFE
    RETURN id >= (_idmint_ticks_between(since, until, shape.epoch_ms, shape.tick_ms, first, first | ~(-1::bigint << shape.time_bits)))[1]
                 << shape.time_shift
       AND id <= ((_idmint_ticks_between(since, until, shape.epoch_ms, shape.tick_ms, first, first | ~(-1::bigint << shape.time_bits)))[2]
                  << shape.time_shift | ~(-1::bigint << shape.time_shift));

CREATE FUNCTION _idmint_within(id bigint, since timestamptz, until timestamptz, shape idmint_shape) RETURNS boolean IMMUTABLE PARALLEL SAFE
    RETURN _idmint_in_era(id, since, until, shape, 0)
        -- The test of until lets the planner drop the second era while it is still to come.
        OR shape.era AND _idmint_micros(until) > ((1::bigint << shape.time_bits)::numeric * shape.tick_ms + shape.epoch_ms) * 1000
           AND _idmint_in_era(id, since, until, shape, 1::bigint << shape.time_bits);

-- The other public functions are in snowflake.sql.

CREATE FUNCTION snowflake_datacenter(id bigint, layout id_layout DEFAULT 'twitter') RETURNS integer IMMUTABLE PARALLEL SAFE
    RETURN _idmint_part_of(id, _idmint_shape_of(layout), 'datacenter');

CREATE FUNCTION snowflake_worker(id bigint, layout id_layout DEFAULT 'twitter') RETURNS integer IMMUTABLE PARALLEL SAFE
    RETURN _idmint_part_of(id, _idmint_shape_of(layout), 'worker');

CREATE FUNCTION sonyflake_machine(id bigint, layout id_layout DEFAULT 'sonyflake') RETURNS integer IMMUTABLE PARALLEL SAFE
    RETURN _idmint_part_of(id, _idmint_shape_of(layout), 'node');

-- The counters, one for each length of tick.
--
-- A value has 20 bits of sequence above 43 bits of time, whose mask is 8796093022207. The time is the end of the open tick, in
-- ticks since 1970. nextval raises only the sequence, so a tick has no values until setval opens it. Ticks are opened under a
-- lock, each later than the last. So no value comes twice, wherever a caller stalls or is cancelled.
--
-- A counter that runs over starts again at zero, which is the end of no tick. Its mark remembers the time for that case.

CREATE SEQUENCE idmint_counter_1 INCREMENT 8796093022208 MINVALUE 0 CYCLE;
CREATE SEQUENCE idmint_counter_10 INCREMENT 8796093022208 MINVALUE 0 CYCLE;
CREATE SEQUENCE idmint_counter_100 INCREMENT 8796093022208 MINVALUE 0 CYCLE;
CREATE SEQUENCE idmint_counter_1000 INCREMENT 8796093022208 MINVALUE 0 CYCLE;
CREATE SEQUENCE idmint_mark_1;
CREATE SEQUENCE idmint_mark_10;
CREATE SEQUENCE idmint_mark_100;
CREATE SEQUENCE idmint_mark_1000;

CREATE FUNCTION _idmint_counters() RETURNS TABLE (tick_ms integer, counter regclass, mark regclass) STABLE
BEGIN ATOMIC
    VALUES (1, 'idmint_counter_1'::regclass, 'idmint_mark_1'::regclass), (10, 'idmint_counter_10', 'idmint_mark_10'),
           (100, 'idmint_counter_100', 'idmint_mark_100'), (1000, 'idmint_counter_1000', 'idmint_mark_1000');
END;

-- The node of this database.

-- Any role can set a custom setting, so the node is a function that its owner replaces. Plans take it as a constant.
-- An update leaves out every DO, and so keeps the node.
DO $$
BEGIN
    CREATE FUNCTION _idmint_node() RETURNS integer STABLE PARALLEL SAFE RETURN 0;
END
$$;

CREATE FUNCTION idmint_set_node(node integer) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF (node >= 0) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = 'node must be a whole number from 0 up';
    END IF;
    EXECUTE format('CREATE OR REPLACE FUNCTION %s() RETURNS integer STABLE PARALLEL SAFE RETURN %s', '@extschema@._idmint_node', node);
    EXECUTE format('COMMENT ON FUNCTION %s() IS %L', '@extschema@._idmint_node', CASE node WHEN 0 THEN 'internal: 0 was chosen' END);
END
$$;

CREATE FUNCTION _idmint_node_is_set() RETURNS boolean STABLE
    RETURN _idmint_node() <> 0 OR obj_description('_idmint_node()'::regprocedure::oid, 'pg_proc'::name) IS NOT NULL;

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

-- Opening a tick of a counter.

-- Takes a value that the caller may keep, of a new tick if need be.
CREATE FUNCTION _idmint_catch_up(recipe idmint_recipe) RETURNS bigint STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    now constant bigint := floor(date_part('epoch', clock_timestamp()) * recipe.ticks_per_s)::bigint + 1;
    value bigint;
    open bigint;
    next bigint;
BEGIN
    -- Mostly the clock has just moved on. That is one expression, so that PL/pgSQL sets it all up before the lock is taken.
    value := CASE
        WHEN pg_advisory_xact_lock('pg_class'::regclass::integer, recipe.counter::integer) IS NOT NULL
         AND nullif(nextval(recipe.counter) & 8796093022207, 0) < now AND now BETWEEN recipe.first_end AND (recipe.shape).last_end
        THEN setval(recipe.counter, setval(recipe.mark, now))
    END;
    IF value IS NULL THEN
        -- Another caller was first, or the tick is full, or the layout cannot hold it.
        value := currval(recipe.counter);
        open := value & 8796093022207;
        next := CASE WHEN open >= now AND value >> 43 <= (recipe.shape).last_sequence THEN open
                     ELSE greatest(now, greatest(open, pg_sequence_last_value(recipe.mark)) + 1) END;
        IF now < recipe.first_end OR next > (recipe.shape).last_end THEN
            RAISE datetime_field_overflow USING
                MESSAGE = format('the next ID would be outside the times of layout %s', (recipe.shape).name),
                HINT = 'Check the server''s clock and the layout''s epoch.';
        ELSIF next > open THEN
            -- A burst may lead the clock by a second. From there on, each tick is waited for.
            PERFORM pg_sleep(least(1 / recipe.ticks_per_s, (next - 1) / recipe.ticks_per_s - 1 - date_part('epoch', clock_timestamp())));
            value := setval(recipe.counter, setval(recipe.mark, next));
        END IF;
    END IF;
    -- Rolling this block back frees the lock now, instead of at the commit. It does not undo sequences.
    RAISE SQLSTATE 'IDM01';
EXCEPTION WHEN SQLSTATE 'IDM01' THEN
    RETURN value;
END
$$;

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

-- Moving every counter to a time.

-- Forwards, or else backwards. The time is rounded up to a whole tick.
CREATE FUNCTION _idmint_move_counters(at timestamptz, forwards boolean) RETURNS void
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    counter regclass;
    mark regclass;
    wanted bigint;
BEGIN
    IF at NOT BETWEEN 'epoch' AND '2248-01-01Z' THEN
        RAISE datetime_field_overflow USING
            MESSAGE = format('time %s is out of range for a generator', at), DETAIL = 'It holds times from 1970 until 2248.';
    END IF;
    FOR counter, mark, wanted IN
        SELECT found.counter, found.mark, ceil(extract(epoch FROM at) * 1000 / tick_ms) + 1 FROM @extschema@._idmint_counters() AS found
    LOOP
        -- The same lock as in counter.sql, freed in the same way.
        BEGIN
            PERFORM pg_advisory_xact_lock('pg_class'::regclass::integer, counter::integer);
            IF forwards AND nextval(counter) & 8796093022207 < wanted THEN
                PERFORM setval(counter, setval(mark, greatest(wanted, pg_sequence_last_value(mark) + 1)));
            ELSIF NOT forwards AND pg_sequence_last_value(mark) > wanted THEN
                PERFORM setval(counter, setval(mark, wanted));
            ELSE
                -- An earlier call may have been rolled back. This writes WAL, so that the commit waits for a standby.
                PERFORM setval(mark, pg_sequence_last_value(mark));
            END IF;
            RAISE SQLSTATE 'IDM01';
        EXCEPTION WHEN SQLSTATE 'IDM01' THEN
            NULL;
        END;
    END LOOP;
END
$$;

CREATE FUNCTION _idmint_advance_to(at timestamptz) RETURNS void RETURN _idmint_move_counters(at, true);

CREATE FUNCTION idmint_advance(at timestamptz) RETURNS void STRICT SECURITY DEFINER LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT @extschema@._idmint_demand_right('@extschema@.idmint_advance(timestamptz)'::regprocedure);
    SELECT @extschema@._idmint_advance_to(at)
$$;

-- A burst leads the clock by a second and a tick at most. The counters stay beyond that, so a needless reset repeats nothing.
CREATE FUNCTION idmint_reset_clock() RETURNS void SECURITY DEFINER LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT @extschema@._idmint_demand_right('@extschema@.idmint_reset_clock()'::regprocedure);
    SELECT @extschema@._idmint_move_counters(clock_timestamp() + interval '2 s', false)
$$;

CREATE FUNCTION _idmint_leads(OUT of text, OUT reached timestamptz) VOLATILE
BEGIN ATOMIC
    SELECT 'counters'::text, _idmint_time(max((pg_sequence_last_value(mark) - 1) * tick_ms)) FROM _idmint_counters();
END;

-- The 64-bit functions. The build adds a copy of this file for sonyflake, with Sony's layout as the default.

CREATE DOMAIN snowflake AS bigint;

CREATE FUNCTION _idmint_twitter() RETURNS idmint_recipe STABLE RETURN _idmint_recipe_of(_idmint_shape_of('twitter'), _idmint_node());
CREATE FUNCTION _idmint_is_twitter(layout id_layout) RETURNS boolean IMMUTABLE RETURN layout::text = 'twitter';

CREATE FUNCTION snowflake_generate(layout id_layout DEFAULT 'twitter', node integer DEFAULT NULL) RETURNS bigint
VOLATILE SECURITY DEFINER LANGUAGE plpgsql AS $$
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
$$;

CREATE FUNCTION snowflake_nextval(layout id_layout DEFAULT 'twitter') RETURNS bigint VOLATILE SECURITY DEFINER LANGUAGE plpgsql AS $$
DECLARE
    node integer;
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

CREATE DOMAIN sonyflake AS bigint;

CREATE FUNCTION _idmint_sonyflake() RETURNS idmint_recipe STABLE RETURN _idmint_recipe_of(_idmint_shape_of('sonyflake'), _idmint_node());
CREATE FUNCTION _idmint_is_sonyflake(layout id_layout) RETURNS boolean IMMUTABLE RETURN layout::text = 'sonyflake';

CREATE FUNCTION sonyflake_generate(layout id_layout DEFAULT 'sonyflake', node integer DEFAULT NULL) RETURNS bigint
VOLATILE SECURITY DEFINER LANGUAGE plpgsql AS $$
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
    IF node IS NULL AND @extschema@._idmint_is_sonyflake(layout) THEN
        value := pg_catalog.nextval((@extschema@._idmint_sonyflake()).counter);
        IF NOT @extschema@._idmint_may_keep(value, @extschema@._idmint_sonyflake()) THEN
            value := @extschema@._idmint_catch_up(@extschema@._idmint_sonyflake());
        END IF;
        RETURN @extschema@._idmint_id_of(value, @extschema@._idmint_sonyflake());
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
$$;

CREATE FUNCTION sonyflake_nextval(layout id_layout DEFAULT 'sonyflake') RETURNS bigint VOLATILE SECURITY DEFINER LANGUAGE plpgsql AS $$
DECLARE
    node integer;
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
    IF node IS NULL AND @extschema@._idmint_is_sonyflake(layout) THEN
        value := pg_catalog.nextval((@extschema@._idmint_sonyflake()).counter);
        IF NOT @extschema@._idmint_may_keep(value, @extschema@._idmint_sonyflake()) THEN
            value := @extschema@._idmint_catch_up(@extschema@._idmint_sonyflake());
        END IF;
        RETURN @extschema@._idmint_id_of(value, @extschema@._idmint_sonyflake());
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
$$;

CREATE FUNCTION sonyflake_batch(count integer, layout id_layout DEFAULT 'sonyflake') RETURNS SETOF bigint VOLATILE STRICT
BEGIN ATOMIC
    SELECT sonyflake_nextval(spelled)
      FROM make_id_layout(layout) AS spelled, generate_series(1, CASE
               WHEN count BETWEEN 0 AND 100000000 THEN count
               ELSE _idmint_refuse(count, '22023', 'count %s is out of range', 'It must be 0 to 100000000.') END);
END;

CREATE FUNCTION sonyflake_timestamp(id bigint, layout id_layout DEFAULT 'sonyflake') RETURNS timestamptz IMMUTABLE PARALLEL SAFE
    RETURN _idmint_time_of(id, _idmint_shape_of(layout));

CREATE FUNCTION sonyflake_node(id bigint, layout id_layout DEFAULT 'sonyflake') RETURNS integer IMMUTABLE PARALLEL SAFE
    RETURN _idmint_part_of(id, _idmint_shape_of(layout), 'node');

CREATE FUNCTION sonyflake_sequence(id bigint, layout id_layout DEFAULT 'sonyflake') RETURNS integer IMMUTABLE PARALLEL SAFE
    RETURN _idmint_part_of(id, _idmint_shape_of(layout), 'sequence');

CREATE FUNCTION sonyflake_era(id bigint, layout id_layout DEFAULT 'sonyflake') RETURNS integer IMMUTABLE PARALLEL SAFE
    RETURN _idmint_part_of(id, _idmint_shape_of(layout), 'era');

CREATE FUNCTION sonyflake_make(at timestamptz, node integer, sequence integer, layout id_layout DEFAULT 'sonyflake') RETURNS bigint
    IMMUTABLE PARALLEL SAFE RETURN _idmint_make(at, node, sequence, _idmint_shape_of(layout));

CREATE FUNCTION sonyflake_min(at timestamptz, layout id_layout DEFAULT 'sonyflake') RETURNS bigint IMMUTABLE PARALLEL SAFE
    RETURN _idmint_end_of_tick(at, _idmint_shape_of(layout), false);

CREATE FUNCTION sonyflake_max(at timestamptz, layout id_layout DEFAULT 'sonyflake') RETURNS bigint IMMUTABLE PARALLEL SAFE
    RETURN _idmint_end_of_tick(at, _idmint_shape_of(layout), true);

CREATE FUNCTION sonyflake_between(id bigint, since timestamptz, until timestamptz DEFAULT 'infinity', layout id_layout DEFAULT 'sonyflake')
    RETURNS boolean IMMUTABLE PARALLEL SAFE RETURN _idmint_within(id, since, until, _idmint_shape_of(layout));

-- The part of former.sql for ticks of 1 ms. The build repeats this file for each length of tick.

CREATE FUNCTION _idmint_catch_up_1(layout text, first_end bigint, last_end bigint, last_sequence integer) RETURNS bigint
STRICT SECURITY DEFINER LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN @extschema@._idmint_catch_up(@extschema@._idmint_meet(layout::@extschema@.id_layout));
END
$$;

CREATE FUNCTION _idmint_next_1(shape idmint_shape) RETURNS bigint VOLATILE
    RETURN _idmint_id_of(_idmint_catch_up_1(shape.name, shape.first_end, shape.last_end, shape.last_sequence),
                         shape.first_end, shape.time_shift, shape.sequence_shift, 0);

-- The part of former.sql for ticks of 10 ms. The build repeats this file for each length of tick.

CREATE FUNCTION _idmint_catch_up_10(layout text, first_end bigint, last_end bigint, last_sequence integer) RETURNS bigint
STRICT SECURITY DEFINER LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN @extschema@._idmint_catch_up(@extschema@._idmint_meet(layout::@extschema@.id_layout));
END
$$;

CREATE FUNCTION _idmint_next_10(shape idmint_shape) RETURNS bigint VOLATILE
    RETURN _idmint_id_of(_idmint_catch_up_10(shape.name, shape.first_end, shape.last_end, shape.last_sequence),
                         shape.first_end, shape.time_shift, shape.sequence_shift, 0);

-- The part of former.sql for ticks of 100 ms. The build repeats this file for each length of tick.

CREATE FUNCTION _idmint_catch_up_100(layout text, first_end bigint, last_end bigint, last_sequence integer) RETURNS bigint
STRICT SECURITY DEFINER LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN @extschema@._idmint_catch_up(@extschema@._idmint_meet(layout::@extschema@.id_layout));
END
$$;

CREATE FUNCTION _idmint_next_100(shape idmint_shape) RETURNS bigint VOLATILE
    RETURN _idmint_id_of(_idmint_catch_up_100(shape.name, shape.first_end, shape.last_end, shape.last_sequence),
                         shape.first_end, shape.time_shift, shape.sequence_shift, 0);

-- The part of former.sql for ticks of 1000 ms. The build repeats this file for each length of tick.

CREATE FUNCTION _idmint_catch_up_1000(layout text, first_end bigint, last_end bigint, last_sequence integer) RETURNS bigint
STRICT SECURITY DEFINER LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN @extschema@._idmint_catch_up(@extschema@._idmint_meet(layout::@extschema@.id_layout));
END
$$;

CREATE FUNCTION _idmint_next_1000(shape idmint_shape) RETURNS bigint VOLATILE
    RETURN _idmint_id_of(_idmint_catch_up_1000(shape.name, shape.first_end, shape.last_end, shape.last_sequence),
                         shape.first_end, shape.time_shift, shape.sequence_shift, 0);

-- What a statement calls that was planned under 0.2.0, and is still running when that is updated. Each keeps its language,
-- which such a statement has already looked up.

CREATE FUNCTION _idmint_generate(shape idmint_shape, node integer) RETURNS bigint VOLATILE
    RETURN CASE shape.tick_ms WHEN 1 THEN _idmint_next_1(shape) WHEN 10 THEN _idmint_next_10(shape)
                              WHEN 100 THEN _idmint_next_100(shape) WHEN 1000 THEN _idmint_next_1000(shape) END
         | _idmint_placed_node(coalesce(node, _idmint_node()), shape);

CREATE FUNCTION _idmint_next_twitter() RETURNS bigint VOLATILE SECURITY DEFINER LANGUAGE plpgsql AS $$
BEGIN
    RETURN @extschema@.snowflake_nextval();
END
$$;

CREATE FUNCTION _idmint_next_sonyflake() RETURNS bigint VOLATILE SECURITY DEFINER LANGUAGE plpgsql AS $$
BEGIN
    RETURN @extschema@.sonyflake_nextval();
END
$$;

-- Version 7 UUIDs. The 12 bits after the millisecond hold its fraction, so that they sort by the microsecond.

CREATE FUNCTION _idmint_uuid(millis bigint, rest text) RETURNS uuid IMMUTABLE PARALLEL SAFE
    RETURN (_idmint_hex(millis, 12) || rest)::uuid;

CREATE FUNCTION _idmint_millis(at timestamptz) RETURNS bigint IMMUTABLE PARALLEL SAFE
    RETURN _idmint_nearest_tick(at, 0, 1, 281474976710655);

-- A volatile PL/pgSQL function fails in the parallel plan of a CREATE TABLE AS. So this one is given its random bits.
CREATE FUNCTION _idmint_uuidv7(at timestamptz, random uuid) RETURNS uuid IMMUTABLE STRICT PARALLEL SAFE LANGUAGE plpgsql AS $$
DECLARE
    micros constant numeric := extract(epoch FROM at) * 1000000;
BEGIN
    IF micros NOT BETWEEN 0 AND 281474976710655999 THEN
        RAISE 'time % is out of range for a UUIDv7', at USING ERRCODE = 'datetime_field_overflow';
    END IF;
    RETURN (lpad(to_hex(micros::bigint / 1000 << 16 | 28672 | micros::bigint % 1000 * 4096 / 1000), 16, '0') || right(random::text, 17))::uuid;
END
$$;

-- This one keeps its language, for statements that run through an update, and so has to forgo parallel plans.
CREATE FUNCTION uuidv7_at(at timestamptz) RETURNS uuid VOLATILE STRICT PARALLEL UNSAFE SECURITY DEFINER LANGUAGE plpgsql AS $$
BEGIN
    RETURN @extschema@._idmint_uuidv7(at, pg_catalog.gen_random_uuid());
END
$$;

CREATE FUNCTION uuidv7_generate() RETURNS uuid VOLATILE PARALLEL SAFE RETURN _idmint_uuidv7(clock_timestamp(), gen_random_uuid());
CREATE FUNCTION uuidv7_nextval() RETURNS uuid VOLATILE PARALLEL SAFE RETURN uuidv7_generate();
CREATE FUNCTION uuidv7() RETURNS uuid VOLATILE PARALLEL SAFE RETURN uuidv7_generate();
CREATE FUNCTION uuidv4() RETURNS uuid VOLATILE PARALLEL SAFE RETURN gen_random_uuid();

CREATE FUNCTION uuid_version(id uuid) RETURNS integer IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN get_byte(uuid_send(id), 8) >> 6 = 2 THEN get_byte(uuid_send(id), 6) >> 4 END;

CREATE FUNCTION _idmint_leading_time(id uuid) RETURNS timestamptz IMMUTABLE PARALLEL SAFE
    RETURN _idmint_time(('x'::text || encode(uuid_send(id), 'hex'::text))::bit(48)::bigint);

CREATE FUNCTION uuidv7_timestamp(id uuid) RETURNS timestamptz IMMUTABLE PARALLEL SAFE
    RETURN CASE uuid_version(id) WHEN 7 THEN _idmint_leading_time(id) END;

CREATE FUNCTION uuidv7_counter(id uuid) RETURNS integer IMMUTABLE PARALLEL SAFE
    RETURN CASE uuid_version(id) WHEN 7 THEN _idmint_unhex(substr(id::text, 16, 3)) END;

CREATE FUNCTION uuidv7_min(at timestamptz) RETURNS uuid IMMUTABLE PARALLEL SAFE
    RETURN _idmint_uuid(_idmint_millis(at), '70008000000000000000');

CREATE FUNCTION uuidv7_max(at timestamptz) RETURNS uuid IMMUTABLE PARALLEL SAFE
    RETURN _idmint_uuid(_idmint_millis(at), '7fffbfffffffffffffff');

CREATE FUNCTION uuidv7_between(id uuid, since timestamptz, until timestamptz DEFAULT 'infinity') RETURNS boolean IMMUTABLE PARALLEL SAFE
    RETURN id >= _idmint_uuid((_idmint_ticks_between(since, until, 0, 1, 0, 281474976710655))[1], '70008000000000000000')
       AND id <= _idmint_uuid((_idmint_ticks_between(since, until, 0, 1, 0, 281474976710655))[2], '7fffbfffffffffffffff');

-- ObjectIds, as their 24 hex digits.

CREATE DOMAIN objectid AS text COLLATE "C"
    CHECK (_idmint_syntax(value, '^[0-9a-f]{24}$', 'objectid', 'Write 24 hex digits in lower case.') = value);

-- All that follows the second is random: no process has a place to keep a value and a counter.
CREATE FUNCTION objectid_generate() RETURNS objectid VOLATILE PARALLEL SAFE
    RETURN _idmint_hex(floor(date_part('epoch'::text, clock_timestamp()))::bigint, 8) || left(gen_random_uuid()::text, 8)
        || right(gen_random_uuid()::text, 8);
CREATE FUNCTION objectid_nextval() RETURNS objectid VOLATILE PARALLEL SAFE RETURN objectid_generate();

CREATE FUNCTION objectid_timestamp(id objectid) RETURNS timestamptz IMMUTABLE PARALLEL SAFE
    RETURN to_timestamp(_idmint_unhex(left(id::text, 8))::float8);

CREATE FUNCTION objectid_random(id objectid) RETURNS bytea IMMUTABLE PARALLEL SAFE RETURN decode(substr(id::text, 9, 10), 'hex'::text);

CREATE FUNCTION objectid_counter(id objectid) RETURNS integer IMMUTABLE PARALLEL SAFE RETURN _idmint_unhex(right(id::text, 6));

-- A domain cannot tidy what is typed, so these do.
CREATE FUNCTION _idmint_objectid(id text) RETURNS objectid IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN octet_length(id) <= 1024 THEN lower(btrim(id, E' \t\r\n') COLLATE "C") ELSE substr(id, 1, 64) END;
CREATE FUNCTION objectid_timestamp(id text) RETURNS timestamptz IMMUTABLE PARALLEL SAFE RETURN objectid_timestamp(_idmint_objectid(id));
CREATE FUNCTION objectid_random(id text) RETURNS bytea IMMUTABLE PARALLEL SAFE RETURN objectid_random(_idmint_objectid(id));
CREATE FUNCTION objectid_counter(id text) RETURNS integer IMMUTABLE PARALLEL SAFE RETURN objectid_counter(_idmint_objectid(id));

CREATE FUNCTION objectid_min(at timestamptz) RETURNS objectid IMMUTABLE PARALLEL SAFE
    RETURN _idmint_hex(_idmint_nearest_tick(at, 0, 1000, 4294967295), 8) || '0000000000000000'::text;

CREATE FUNCTION objectid_max(at timestamptz) RETURNS objectid IMMUTABLE PARALLEL SAFE
    RETURN _idmint_hex(_idmint_nearest_tick(at, 0, 1000, 4294967295), 8) || 'ffffffffffffffff'::text;

CREATE FUNCTION objectid_between(id objectid, since timestamptz, until timestamptz DEFAULT 'infinity')
    RETURNS boolean IMMUTABLE PARALLEL SAFE
    RETURN id::text >= _idmint_hex((_idmint_ticks_between(since, until, 0, 1000, 0, 4294967295))[1], 8) || '0000000000000000'::text
       AND id::text <= _idmint_hex((_idmint_ticks_between(since, until, 0, 1000, 0, 4294967295))[2], 8) || 'ffffffffffffffff'::text;

-- ULIDs, as their 26 characters.

CREATE DOMAIN ulid AS text COLLATE "C"
    CHECK (_idmint_syntax(value, '^[0-7][0-9A-HJKMNP-TV-Z]{25}$', 'ULID', 'Write the 26 characters of a ULID, in capitals.') = value);

CREATE FUNCTION ulid_encode(id uuid) RETURNS text IMMUTABLE STRICT PARALLEL SAFE LANGUAGE plpgsql AS $$
DECLARE
    bits constant bit(130) := B'00' || ('x' || replace(id::text, '-', ''))::bit(128);
    digits text := '';
BEGIN
    FOR place IN 0..25 LOOP
        digits := digits || substr('0123456789ABCDEFGHJKMNPQRSTVWXYZ', substring(bits, 5 * place + 1, 5)::integer + 1, 1);
    END LOOP;
    RETURN digits;
END
$$;

CREATE FUNCTION _idmint_from_base32(digits text) RETURNS uuid IMMUTABLE STRICT PARALLEL SAFE LANGUAGE plpgsql AS $$
DECLARE
    bits varbit := '';
BEGIN
    FOR place IN 1..26 LOOP
        bits := bits || (strpos('0123456789ABCDEFGHJKMNPQRSTVWXYZ', upper(substr(digits COLLATE "C", place, 1))) - 1)::bit(5);
    END LOOP;
    RETURN encode(int8send(substring(bits, 3, 64)::bit(64)::bigint) || int8send(substring(bits, 67, 64)::bit(64)::bigint), 'hex')::uuid;
END
$$;

CREATE FUNCTION ulid_decode(ulid text) RETURNS uuid IMMUTABLE PARALLEL SAFE
    RETURN _idmint_from_base32(btrim(_idmint_syntax(
        ulid, '(?i)^[[:space:]]*[0-7][0-9A-HJKMNP-TV-Z]{25}[[:space:]]*$', 'ULID',
        'A ULID is 26 digits and letters, without I, L, O and U, and starts with 0 to 7.'), E' \t\r\n\f\013'));

CREATE FUNCTION ulid_generate() RETURNS ulid VOLATILE PARALLEL SAFE RETURN ulid_encode(uuidv7_generate());

CREATE FUNCTION ulid_timestamp(ulid text) RETURNS timestamptz IMMUTABLE PARALLEL SAFE RETURN _idmint_leading_time(ulid_decode(ulid));

CREATE FUNCTION ulid_timestamp(id ulid) RETURNS timestamptz IMMUTABLE PARALLEL SAFE
    RETURN _idmint_leading_time(_idmint_from_base32(id::text));

CREATE FUNCTION ulid_min(at timestamptz) RETURNS ulid IMMUTABLE PARALLEL SAFE
    RETURN ulid_encode(_idmint_uuid(_idmint_millis(at), '00000000000000000000'));

CREATE FUNCTION ulid_max(at timestamptz) RETURNS ulid IMMUTABLE PARALLEL SAFE
    RETURN ulid_encode(_idmint_uuid(_idmint_millis(at), 'ffffffffffffffffffff'));

CREATE FUNCTION ulid_between(id ulid, since timestamptz, until timestamptz DEFAULT 'infinity') RETURNS boolean IMMUTABLE PARALLEL SAFE
    RETURN id::text >= ulid_encode(_idmint_uuid((_idmint_ticks_between(since, until, 0, 1, 0, 281474976710655))[1], '00000000000000000000'))
       AND id::text <= ulid_encode(
           _idmint_uuid((_idmint_ticks_between(since, until, 0, 1, 0, 281474976710655))[2], 'ffffffffffffffffffff'));

-- TypeIDs, as their text.

CREATE FUNCTION _idmint_valid_typeid(typeid text) RETURNS text IMMUTABLE PARALLEL SAFE
    RETURN _idmint_syntax(typeid, '^([a-z]([a-z_]{0,61}[a-z])?_)?[0-7][0-9a-hjkmnp-tv-z]{25}$', 'TypeID',
                         'A TypeID is a prefix, an underscore and a ULID, all in lower case and without spaces.');

CREATE FUNCTION _idmint_valid_prefix(prefix text) RETURNS text IMMUTABLE PARALLEL SAFE
    RETURN _idmint_syntax(prefix, '^([a-z]([a-z_]{0,61}[a-z])?)?$', 'TypeID prefix',
                         'Use up to 63 lower-case letters, with underscores only between them.');

CREATE DOMAIN typeid AS text COLLATE "C" CHECK (_idmint_valid_typeid(value) = value);

CREATE FUNCTION typeid_encode(prefix text, id uuid) RETURNS text IMMUTABLE PARALLEL SAFE
    RETURN ltrim(_idmint_valid_prefix(prefix) || '_'::text, '_'::text) || lower(ulid_encode(id) COLLATE "C");

CREATE FUNCTION typeid_generate(prefix text) RETURNS typeid VOLATILE PARALLEL SAFE RETURN typeid_encode(prefix, uuidv7_generate());

CREATE FUNCTION typeid_prefix(typeid text) RETURNS text IMMUTABLE PARALLEL SAFE RETURN left(_idmint_valid_typeid(typeid), -27);

CREATE FUNCTION typeid_prefix(id typeid) RETURNS text IMMUTABLE PARALLEL SAFE RETURN left(id::text, -27);

CREATE FUNCTION typeid_decode(typeid text) RETURNS uuid IMMUTABLE PARALLEL SAFE
    RETURN _idmint_from_base32(right(_idmint_valid_typeid(typeid), 26));

-- A plan for one value would copy it before it is measured.
CREATE FUNCTION typeid_decode(typeid text, prefix text) RETURNS uuid IMMUTABLE STRICT PARALLEL SAFE SET plan_cache_mode = force_generic_plan
    RETURN typeid_decode(CASE typeid_prefix(typeid) WHEN _idmint_valid_prefix(prefix) THEN typeid ELSE _idmint_refuse(
        prefix, '22023', 'TypeID is not of type "%s"', 'To accept any type, leave out the prefix argument.') END);

CREATE FUNCTION typeid_timestamp(id typeid) RETURNS timestamptz IMMUTABLE PARALLEL SAFE RETURN uuidv7_timestamp(typeid_decode(id::text));

-- All the fields of an ID at once. The SQL-only edition has this file too.

CREATE FUNCTION snowflake_parts(
    id bigint, layout id_layout DEFAULT 'twitter',
    OUT issued_at timestamptz, OUT node integer, OUT sequence integer, OUT era integer
) IMMUTABLE STRICT PARALLEL SAFE
BEGIN ATOMIC
    SELECT snowflake_timestamp(id, layout), snowflake_node(id, layout),
           snowflake_sequence(id, layout), snowflake_era(id, layout);
END;
COMMENT ON FUNCTION snowflake_parts(bigint, id_layout) IS 'all the fields of an ID';

CREATE FUNCTION sonyflake_parts(
    id bigint, layout id_layout DEFAULT 'sonyflake',
    OUT issued_at timestamptz, OUT node integer, OUT sequence integer, OUT era integer
) IMMUTABLE STRICT PARALLEL SAFE
BEGIN ATOMIC
    SELECT sonyflake_timestamp(id, layout), sonyflake_node(id, layout),
           sonyflake_sequence(id, layout), sonyflake_era(id, layout);
END;
COMMENT ON FUNCTION sonyflake_parts(bigint, id_layout) IS 'all the fields of an ID';

CREATE FUNCTION objectid_parts(
    id objectid, OUT issued_at timestamptz, OUT random bytea, OUT counter integer
) IMMUTABLE STRICT PARALLEL SAFE
BEGIN ATOMIC
    SELECT objectid_timestamp(id), objectid_random(id), objectid_counter(id);
END;
COMMENT ON FUNCTION objectid_parts(objectid) IS 'all the fields of an ObjectId';

-- The arithmetic that the tools in sql/tools get from the library in the extension.

CREATE FUNCTION _idmint_has_era(layout id_layout) RETURNS boolean IMMUTABLE PARALLEL SAFE RETURN (_idmint_shape_of(layout)).era;

CREATE FUNCTION _idmint_ticks_before(at timestamptz, shape idmint_shape) RETURNS numeric IMMUTABLE PARALLEL SAFE
    RETURN div(_idmint_micros(at) - shape.epoch_ms * 1000 + shape.tick_ms * 1000 - 1, shape.tick_ms * 1000);

CREATE FUNCTION _idmint_last_before(at timestamptz, layout id_layout) RETURNS bigint IMMUTABLE STRICT PARALLEL SAFE
    RETURN (SELECT least(greatest(_idmint_ticks_before(at, shape), 0), 1::bigint << time_bits) * (1::bigint << time_shift) - 1
              FROM _idmint_shape_of(layout) AS shape);

CREATE FUNCTION _idmint_second_era_from(at timestamptz, layout id_layout) RETURNS bigint IMMUTABLE STRICT PARALLEL SAFE
    RETURN (SELECT least(greatest(_idmint_ticks_before(at, shape), 1::bigint << time_bits) - last_tick - 1, 0) * (1::bigint << time_shift)
              FROM _idmint_shape_of(layout) AS shape);

CREATE FUNCTION _idmint_objectid_at(at timestamptz, serial bigint) RETURNS objectid IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN _idmint_micros(at) NOT BETWEEN 0 AND 4294967295999999
                THEN _idmint_refuse(at::text, '22008', 'time %s is out of range for an ObjectId', 'It holds times from 1970 until 2106.')
                ELSE _idmint_hex(_idmint_micros(at)::bigint / 1000000, 8) || _idmint_hex(_idmint_micros(at)::bigint % 1000000, 5)
                     || _idmint_hex(serial & 17592186044415, 11) END;

CREATE FUNCTION _idmint_next_after(previous bigint, at timestamptz, node integer, layout id_layout) RETURNS bigint
VOLATILE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    shape constant @extschema@.idmint_shape := (@extschema@._idmint_meet(layout)).shape;
    earliest constant bigint := @extschema@._idmint_make(at, node, 0, shape);
    sequence constant integer := @extschema@._idmint_part_of(previous, shape, 'sequence'::text) + 1;
BEGIN
    -- With the top bit flipped, the second era sorts after the first.
    IF (previous # (1::bigint << 63) >= earliest # (1::bigint << 63)) IS NOT TRUE THEN
        RETURN earliest;
    END IF;
    RETURN @extschema@._idmint_make(
        @extschema@._idmint_time_of(previous, shape) + (sequence > shape.last_sequence)::integer * shape.tick_ms * interval '1 ms',
        node, sequence & shape.last_sequence, shape);
END
$$;

-- Other roles' tables. SQL cannot take on a role in a way that the role's code cannot undo, so these refuse rather than lend rights.

CREATE FUNCTION _idmint_can_act_as(role oid) RETURNS boolean STABLE STRICT RETURN pg_get_userbyid(role) = current_user;

-- The SET clauses undo what the statement sets.
CREATE FUNCTION _idmint_as_owner(tbl regclass, statement text) RETURNS text
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = on AS $$
DECLARE
    owner constant name := (SELECT pg_get_userbyid(relowner) FROM pg_class WHERE oid = tbl);
    result text;
BEGIN
    IF owner IS DISTINCT FROM current_user THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('must be owner of table %s', tbl), HINT = format('Run SET ROLE %I first.', coalesce(owner, 'owner'));
    ELSIF statement ~ '^(SELECT|WITH) ' THEN
        EXECUTE statement INTO result;
    ELSE
        EXECUTE statement;
    END IF;
    RETURN result;
END
$$;

-- What goes before a query that only reads a table. Another role's table can be read if that runs none of its code.
CREATE FUNCTION _idmint_before_reading(tbl regclass) RETURNS text STABLE STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    class constant pg_class := (SELECT c FROM pg_class c WHERE oid = tbl);
BEGIN
    IF @extschema@._idmint_can_act_as(class.relowner) THEN
        RETURN @extschema@._idmint_reading(tbl, NULL);
    ELSIF @extschema@._idmint_table_has_code(tbl, false) IS NOT FALSE OR row_security_active(tbl) THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('only role %s can read all of %s safely', class.relowner::regrole, tbl),
            HINT = format('It has row security, or an index or check that calls a function of that role. Let %s find its newest ID''s time.',
                          class.relowner::regrole);
    ELSIF NOT (has_schema_privilege(class.relnamespace, 'USAGE') AND has_any_column_privilege(tbl, 'SELECT')) THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('role %I may not read %s', current_user, tbl),
            HINT = format('As %1$s, run: GRANT USAGE ON SCHEMA %2$s TO %4$I; GRANT SELECT ON %3$s TO %4$I;',
                          class.relowner::regrole, class.relnamespace::regnamespace, tbl, current_user);
    END IF;
    RETURN '';
END
$$;

-- Reading defaults, expressions and IDs, which the extension does in its library.

-- Once the planner has inlined what wraps a generator, and filled in the default arguments, the layout stands as a constant.
CREATE FUNCTION _idmint_planned_layout(planned text) RETURNS text IMMUTABLE
    RETURN substring(planned FROM replace('^[(]*SCHEMAs(?:now|ony)flake_(?:generate|nextval)[(]''([^'']*)''::SCHEMAid_layout[,)]',
                                          'SCHEMA', '(?:"[^"]*"|[^(''])+[.]'));

-- A default names no column, so it is read with no lock.
CREATE FUNCTION _idmint_read_default(tbl regclass, attnum smallint, passive boolean) RETURNS id_layout
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET quote_all_identifiers = off AS $$
DECLARE
    found record;
    plan json;
BEGIN
    SELECT coalesce(pg_get_expr(adbin, 0), pg_get_expr(typdefaultbin, 0)) AS expression, relowner::regrole AS owner,
           CASE WHEN @extschema@._idmint_can_act_as(relowner) THEN false
                WHEN d.oid IS NULL THEN @extschema@._idmint_has_code('pg_type'::regclass, t.oid)
                ELSE @extschema@._idmint_has_code('pg_attrdef'::regclass, d.oid) END AS has_code
      INTO found
      FROM pg_attribute a JOIN pg_type t ON t.oid = atttypid JOIN pg_class c ON c.oid = attrelid
      LEFT JOIN pg_attrdef d ON (adrelid, adnum) = (attrelid, a.attnum)
     WHERE (attrelid, a.attnum) = (tbl, _idmint_read_default.attnum) AND attgenerated = '';
    IF (found.expression ~ '^[(]*("[^"]*"|[^(''])+[.]') IS NOT TRUE OR found.has_code AND passive THEN
        RETURN NULL;
    ELSIF found.has_code THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('the default calls a function of role %s', found.owner), HINT = format('Run SET ROLE %s first.', found.owner);
    END IF;
    EXECUTE 'EXPLAIN (VERBOSE, FORMAT json) SELECT ' || found.expression INTO plan;
    RETURN @extschema@.make_id_layout(@extschema@._idmint_planned_layout(plan #>> '{0, Plan, Output, 0}'));
END
$$;

-- A reader's layout is its argument, or that of its family. A named layout's stands in the body of its function.
CREATE FUNCTION _idmint_other_layout(tree pg_node_tree, tbl regclass, attnum smallint, layout id_layout) RETURNS id_layout
STRICT LANGUAGE sql SET search_path = pg_catalog, pg_temp SET quote_all_identifiers = off SET lock_timeout = '20ms' AS $$
    SELECT read FROM pg_attribute a,
           regexp_matches(pg_get_expr(tree, tbl), '((?:"[^"]*"|[[:alnum:]_]+)[.]([[:alnum:]_]+))_(?:timestamp|node|sequence|era|datacenter|worker|machine)'
                                                  '[(][(]?("[^"]*"|[[:alnum:]_]+)(?:[)]::[^,()]*)?(?:, (?:layout => )?([^)]*[(][)]|[^)]*))?[)]', 'g') AS call,
           LATERAL (SELECT CASE WHEN call[4] ~ '^[(]*''' THEN call[4]
                                WHEN call[4] ~ '_layout[(][)]$' THEN pg_get_function_sqlbody(to_regprocedure(call[4]))
                                WHEN call[4] IS NOT NULL THEN NULL
                                WHEN call[2] IN ('snowflake', 'sonyflake') THEN quote_literal(replace(call[2], 'snowflake', 'twitter'))
                                ELSE pg_get_function_sqlbody(to_regprocedure(call[1] || '_layout()')) END) AS written (spelling),
           @extschema@.make_id_layout(substring(spelling FROM '''([^'']*)''')) AS read
     WHERE (attrelid, a.attnum) = (tbl, $3) AND call[3] = quote_ident(attname) AND read::text <> @extschema@.make_id_layout(layout)::text
     LIMIT 1
$$;

CREATE FUNCTION _idmint_newest_id(tbl regclass, attnum smallint, layout id_layout) RETURNS timestamptz
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
DECLARE
    query constant text := @extschema@._idmint_newest_query(tbl, attnum, layout);
    newest bigint;
BEGIN
    IF query IS NOT NULL THEN
        EXECUTE @extschema@._idmint_before_reading(tbl) || query INTO newest;
    END IF;
    RETURN @extschema@.snowflake_timestamp(newest, layout);
END
$$;

CREATE FUNCTION _idmint_passed(layout id_layout) RETURNS timestamptz VOLATILE
    RETURN (SELECT greatest(clock_timestamp(), _idmint_time(pg_sequence_last_value(mark) * tick_ms))
              FROM _idmint_counters() WHERE tick_ms = (_idmint_shape_of(layout)).tick_ms);

-- The limits are the extension's: 100,000 IDs of other nodes, and 1,024 pages without an index.
CREATE FUNCTION _idmint_ids_ahead(tbl regclass, attnum smallint, layout id_layout) RETURNS TABLE (newest timestamptz, unread text)
STRICT ROWS 1 LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = off SET lock_timeout = '20ms' AS $$
DECLARE
    col constant name := (SELECT attname FROM pg_attribute a JOIN pg_class c ON c.oid = attrelid
                           WHERE (attrelid, a.attnum) = (tbl, _idmint_ids_ahead.attnum) AND relkind = 'r');
BEGIN
    IF col IS NULL THEN
        RETURN;
    ELSIF NOT EXISTS (SELECT FROM pg_index JOIN pg_class ON oid = indexrelid JOIN pg_am a ON a.oid = relam
                       WHERE (indrelid, indkey[0], amname) = (tbl, attnum, 'btree') AND indisvalid AND indpred IS NULL)
          AND pg_relation_size(tbl) > 1024 * current_setting('block_size')::bigint THEN
        unread := 'unindexed';
    ELSE
        EXECUTE @extschema@._idmint_before_reading(tbl) || format(
            'SELECT pg_catalog.max(%1$s.snowflake_timestamp(id, %2$L)) FILTER (WHERE %1$s.snowflake_node(id, %2$L) = %3$s),
                    CASE WHEN pg_catalog.count(*) > 100000 THEN ''crowded'' END
               FROM (SELECT %4$I::bigint FROM ONLY %5$s WHERE %1$s.snowflake_between(%4$I::bigint, %6$L, layout => %2$L) LIMIT 100001) AS ids (id)',
            '@extschema@', layout, @extschema@._idmint_node(), col, tbl, @extschema@._idmint_passed(layout)) INTO newest, unread;
        -- Inserts may have gone on meanwhile.
        newest := CASE WHEN newest >= @extschema@._idmint_passed(layout) THEN newest END;
        unread := CASE WHEN newest IS NULL THEN unread END;
    END IF;
    -- Rolling this block back frees its locks.
    RAISE SQLSTATE 'IDM01';
EXCEPTION
    WHEN SQLSTATE 'IDM01' THEN RETURN NEXT;
    WHEN lock_not_available THEN RETURN QUERY SELECT NULL::timestamptz, 'locked';
END
$$;

-- Planning the search costs more than all else, so the session keeps up to 16. A caller could prepare other SQL under one of their names,
-- so the text is checked at each call.
CREATE FUNCTION _idmint_highest_key(tbl regclass, col name, low bigint, high bigint) RETURNS bigint
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    kept constant text := 'idmint_' || to_hex(hashoid(tbl) & 15);
    preparation constant text :=
        format('PREPARE %s (int8, int8) AS SELECT %I::int8 FROM %s t WHERE %2$I BETWEEN $1 AND $2 ORDER BY t.%2$I DESC LIMIT 1', kept, col, tbl);
    prepared text;
    highest bigint;
BEGIN
    SELECT statement INTO prepared FROM pg_prepared_statements WHERE name = kept;
    IF prepared IS DISTINCT FROM preparation THEN
        IF FOUND THEN
            EXECUTE 'DEALLOCATE ' || kept;
        END IF;
        EXECUTE preparation;
    END IF;
    EXECUTE format('EXECUTE %s (%s, %s)', kept, low, high) INTO highest;
    RETURN highest;
END
$$;

-- Who may call what. A restore, default privileges or a GRANT on a whole schema can change that, so nothing here trusts PUBLIC.

-- Inside a definer's function, the caller is the session's role.
CREATE FUNCTION _idmint_demand_right(routine regprocedure) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    caller constant name := coalesce(nullif(current_setting('role'), 'none'), session_user);
BEGIN
    IF (SELECT NOT has_function_privilege('public', oid, 'EXECUTE') OR pg_has_role(caller, proowner, 'USAGE')
               OR EXISTS (SELECT FROM aclexplode(proacl) WHERE CASE grantee WHEN 0 THEN false ELSE pg_has_role(caller, grantee, 'USAGE') END)
          FROM pg_proc WHERE oid = routine) IS NOT TRUE THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('permission denied for function %s', routine), DETAIL = 'A grant to PUBLIC does not count for it.',
            HINT = format('Its owner can run GRANT EXECUTE ON FUNCTION %s TO %I.', routine, caller);
    END IF;
END
$$;

CREATE FUNCTION _idmint_guarded() RETURNS name[] IMMUTABLE RETURN '{idmint_advance, idmint_reset_clock, idmint_check}'::name[];

-- Every run of the file does this. `earlier` are the objects that were there before it, whose grants to named roles stay.
CREATE FUNCTION _idmint_mend_rights(earlier oid[]) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    -- Nobody takes an internal function from every role on purpose: default privileges have done that to them all.
    is_stripped constant boolean := (SELECT proacl = ARRAY[makeaclitem(proowner, proowner, 'EXECUTE', false)]
                                       FROM pg_proc WHERE oid = '@extschema@._idmint_refuse'::regproc);
    statement text;
BEGIN
    FOR statement IN
        WITH ours AS (
            SELECT object, kind, identity, owner, name, (object = ANY (earlier)) IS NOT TRUE AS is_new
              FROM @extschema@._idmint_objects() WHERE format('; %s %s ', class, object) IN (SELECT @extschema@.idmint_dump_filter())
        )
        SELECT line FROM (
            SELECT 1, format('REVOKE ALL ON FUNCTION %s FROM %s CASCADE', identity, @extschema@._idmint_role_name(grantee))
              FROM ours JOIN pg_proc ON oid = object, aclexplode(coalesce(proacl, acldefault('f', owner)))
             WHERE name = ANY (@extschema@._idmint_guarded()) AND grantee <> owner AND (is_new OR grantee = 0)
            UNION
            SELECT 1, format('REVOKE %s ON SEQUENCE %s FROM %s CASCADE', privilege_type, identity, @extschema@._idmint_role_name(grantee))
              FROM ours JOIN pg_class ON oid = object AND relkind = 'S', aclexplode(relacl)
             WHERE grantee <> owner AND (is_new OR privilege_type = 'UPDATE' OR privilege_type = 'USAGE' AND name ~ 'mark')
            UNION
            SELECT 2, format('GRANT SELECT, USAGE ON SEQUENCE %s TO PUBLIC; GRANT SELECT ON SEQUENCE %s TO PUBLIC', counter, mark)
              FROM @extschema@._idmint_counters()
            UNION
            SELECT 2, format('GRANT EXECUTE ON ROUTINE %s TO PUBLIC', identity) FROM ours
             WHERE kind IN ('FUNCTION', 'PROCEDURE') AND name <> ALL (@extschema@._idmint_guarded()) AND (is_new OR is_stripped)
               AND NOT has_function_privilege('public', object, 'EXECUTE')
            UNION
            -- The functions of named layouts have lost their grants in the same way.
            SELECT 2, format('GRANT EXECUTE ON FUNCTION %s TO PUBLIC', member.oid::regprocedure)
              FROM pg_description JOIN pg_proc named ON (named.tableoid, named.oid) = (classoid, objoid)
              JOIN pg_proc member ON member.pronamespace = named.pronamespace AND starts_with(member.proname, left(named.proname, -6))
             WHERE is_stripped AND description = 'a named ID layout' AND pg_get_userbyid(member.proowner) = current_user
               AND strpos(@extschema@._idmint_abridged(pg_get_function_sqlbody(member.oid)),
                          @extschema@._idmint_abridged(substr(pg_get_function_sqlbody(named.oid), 8))) > 0
            UNION
            SELECT 2, format('GRANT EXECUTE ON FUNCTION %s TO pg_monitor', identity) FROM ours JOIN pg_proc ON oid = object
             WHERE name = 'idmint_check' AND (is_new OR is_stripped OR proacl IS NULL)
        ) AS lines (step, line) ORDER BY step, line COLLATE "C"
    LOOP
        EXECUTE statement;
    END LOOP;
END
$$;

-- What pg_partman needs to manage a uuid key. Our own partitions have the same bounds.

-- The tail of zeros puts this below every ULID of the millisecond too.
CREATE FUNCTION idmint_partman_encode(at timestamptz) RETURNS uuid IMMUTABLE STRICT PARALLEL SAFE
    RETURN (pg_catalog.left(uuidv7_min(at)::text, 14) || '0000-0000-000000000000'::text)::uuid;
COMMENT ON FUNCTION idmint_partman_encode(timestamptz)
    IS 'the partition bound of a time, for UUIDv7 and ULID keys: pg_partman''s time encoder';

-- A plan for one value would copy it first.
CREATE FUNCTION idmint_partman_decode(id text) RETURNS timestamptz IMMUTABLE STRICT PARALLEL SAFE SET plan_cache_mode = force_generic_plan
    RETURN uuidv7_timestamp((pg_catalog.left(
        -- Only the start of a long text is read, and refused.
        CASE WHEN pg_catalog.octet_length(id) <= 1024 THEN pg_catalog.btrim(id) ELSE pg_catalog.substr(id, 1, 64) END::uuid::text,
        14) || '7000-8000-000000000000'::text)::uuid);
COMMENT ON FUNCTION idmint_partman_decode(text)
    IS 'the time in the first 48 bits of a uuid: pg_partman''s time decoder';

-- All that the tools know about each kind of ID. A row here gives a new kind partitions, backfill
-- and checks.

-- The last three fields are SQL expressions over a row named key.
CREATE TYPE idmint_kind AS (
    type regtype,
    -- The layout of a 64-bit type; NULL for the others.
    layout id_layout,
    -- A type that holds and orders its partition bounds.
    bound_type regtype,
    -- For each era, the partition bound at the time key.at.
    bounds text,
    -- The first time, and the first after the last, of the IDs from key.low up to key.high.
    -- NULL stands for "no limit", in both.
    span text,
    -- An ID of the time key.at. key.number differs for each row, and is the ID if it has 64 bits.
    id_at text
);
COMMENT ON TYPE idmint_kind IS 'internal: what the tools know about a kind of ID';

CREATE FUNCTION _idmint_kinds() RETURNS SETOF idmint_kind
STABLE ROWS 6 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT type::regtype, layout::@extschema@.id_layout, 'numeric'::regtype,
           'ARRAY[@extschema@._idmint_last_before(key.at, key.layout)::numeric + 1,
                  @extschema@._idmint_second_era_from(key.at, key.layout)]',
           '@extschema@._idmint_flake_span(key.low, key.high, key.layout)',
           'key.number'
      FROM (VALUES ('bigint', 'twitter'), ('@extschema@.snowflake', 'twitter'),
                   ('@extschema@.sonyflake', 'sonyflake')) AS flakes (type, layout)
    UNION ALL
    SELECT 'uuid', NULL, 'uuid',
           'ARRAY[@extschema@.idmint_partman_encode(key.at)]',
           '(SELECT ARRAY[@extschema@.idmint_partman_decode(key.low::text),
                          at + (key.high > @extschema@.uuidv7_min(at))::integer * interval ''1 ms'']
               FROM @extschema@.idmint_partman_decode(key.high::text) AS at)',
           '@extschema@.uuidv7_at(key.at)'
    UNION ALL
    SELECT '@extschema@.objectid', NULL, '@extschema@.objectid',
           'ARRAY[@extschema@.objectid_min(key.at)]',
           '(SELECT ARRAY[@extschema@.objectid_timestamp(key.low),
                          at + (key.high::text <> @extschema@.objectid_min(at)::text)::integer * interval ''1 s'']
               FROM @extschema@.objectid_timestamp(key.high) AS at)',
           '@extschema@._idmint_objectid_at(key.at, key.number)'
    UNION ALL
    SELECT '@extschema@.ulid', NULL, '@extschema@.ulid',
           'ARRAY[@extschema@.ulid_min(key.at)]',
           '(SELECT ARRAY[@extschema@.ulid_timestamp(key.low),
                          at + (key.high::text <> @extschema@.ulid_min(at)::text)::integer * interval ''1 ms'']
               FROM @extschema@.ulid_timestamp(key.high) AS at)',
           '@extschema@.ulid_encode(@extschema@.uuidv7_at(key.at))'
$$;
COMMENT ON FUNCTION _idmint_kinds() IS 'internal: every kind of ID that the tools support';

CREATE FUNCTION _idmint_kind_of(tbl regclass, col name) RETURNS idmint_kind
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT * FROM @extschema@._idmint_kinds() WHERE type = (SELECT @extschema@._idmint_base_type(tbl, col))
$$;
COMMENT ON FUNCTION _idmint_kind_of(regclass, name) IS 'internal: the kind of ID in a column, or NULL';

-- Functions take a kind's type and look its SQL up here. One that took the SQL would run whatever a caller passed.
CREATE FUNCTION _idmint_kind_named(key_type regtype) RETURNS idmint_kind
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    kind @extschema@.idmint_kind;
BEGIN
    SELECT * INTO kind FROM @extschema@._idmint_kinds() WHERE type = key_type;
    IF NOT FOUND THEN
        RAISE invalid_parameter_value USING MESSAGE = format('%s is not a type of ID', key_type);
    END IF;
    RETURN kind;
END
$$;
COMMENT ON FUNCTION _idmint_kind_named(regtype) IS 'internal: the kind of ID that has this type';

CREATE FUNCTION _idmint_first_day_ends(layout id_layout) RETURNS bigint IMMUTABLE STRICT PARALLEL SAFE
    RETURN _idmint_last_before(snowflake_timestamp(0::bigint, layout) + interval '24 hours', layout);
COMMENT ON FUNCTION _idmint_first_day_ends(id_layout)
    IS 'internal: the last ID of a layout''s first day, up to which a key may be a serial';

CREATE FUNCTION _idmint_tick(layout id_layout) RETURNS interval IMMUTABLE STRICT PARALLEL SAFE
    RETURN snowflake_timestamp(snowflake_max('-infinity'::timestamptz, layout) + 1, layout)
         - snowflake_timestamp(0::bigint, layout);
COMMENT ON FUNCTION _idmint_tick(id_layout) IS 'internal: the length of a layout''s tick';

CREATE FUNCTION _idmint_flake_span(low numeric, high numeric, layout id_layout) RETURNS timestamptz[]
IMMUTABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET timezone = 'UTC' AS $$
DECLARE
    first bigint := coalesce(low, -9223372036854775808);
    last bigint := coalesce(high - 1, 9223372036854775807);
    top constant bigint := @extschema@.snowflake_max('infinity'::timestamptz, layout);
BEGIN
    IF NOT @extschema@._idmint_has_era(layout) THEN
        first := CASE WHEN first >= 0 THEN least(first, top) END;
        last := CASE WHEN high IS NOT NULL THEN least(greatest(last, 0), top) END;
    ELSIF first < 0 AND last >= 0 THEN
        RETURN '{NULL, NULL}'::timestamptz[];  -- it holds the newest ID, -1, and the oldest, 0
    END IF;
    RETURN ARRAY[@extschema@.snowflake_timestamp(first, layout),
                 @extschema@.snowflake_timestamp(last, layout) + @extschema@._idmint_tick(layout)];
END
$$;
COMMENT ON FUNCTION _idmint_flake_span(numeric, numeric, id_layout)
    IS 'internal: the times of the 64-bit IDs from low up to high';

-- The operators and aggregates that a dump of the extension names. The planner replaces each operator with text's own.
DO $$
DECLARE
    -- The kinds of ID that are text here. The tools know nothing of TypeIDs.
    types constant text[] := 'typeid'::text || array(
        SELECT typname::text FROM _idmint_kinds() AS kind JOIN pg_catalog.pg_type ON oid = kind.type::oid
         WHERE typbasetype = 'text'::regtype::oid);
    type text;
    name text;
    operator text;
BEGIN
    FOR type, name, operator IN
        SELECT * FROM pg_catalog.unnest(types || 'id_layout'::text) AS named (type),
                      (VALUES ('eq', '='), ('ne', '<>'), ('lt', '<'), ('le', '<='), ('gt', '>'), ('ge', '>=')) AS operators (name, operator)
         WHERE named.type <> 'id_layout'::text OR operators.name IN ('eq'::text, 'ne'::text)
    LOOP
        EXECUTE pg_catalog.format(
            'CREATE FUNCTION %1$s_%2$s(%1$s, %1$s) RETURNS boolean IMMUTABLE PARALLEL SAFE RETURN %4$s($1)::text %3$s %4$s($2)::text;
             CREATE OPERATOR %3$s (LEFTARG = %1$s, RIGHTARG = %1$s, FUNCTION = %1$s_%2$s)',
            type, name, operator, CASE type WHEN 'id_layout' THEN 'make_id_layout' END);
    END LOOP;
    FOR type, name, operator IN
        SELECT * FROM pg_catalog.unnest(types), (VALUES ('min', 'smaller'), ('max', 'larger')) AS aggregates
    LOOP
        EXECUTE pg_catalog.format(
            'CREATE FUNCTION %1$s_%3$s(%1$s, %1$s) RETURNS %1$s IMMUTABLE STRICT PARALLEL SAFE RETURN pg_catalog.text_%3$s($1, $2);
             CREATE AGGREGATE %2$s(%1$s) (SFUNC = %1$s_%3$s, COMBINEFUNC = %1$s_%3$s, STYPE = %1$s, PARALLEL = SAFE)',
            type, name, operator);
    END LOOP;
END
$$;

-- What the catalog says about a column of IDs.

CREATE FUNCTION _idmint_column_name(tbl regclass, col name) RETURNS name
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    -- The name as it is stored wins. One that matches nothing is left for the caller to report.
    SELECT coalesce((
        SELECT attname
          FROM btrim(col COLLATE "C", E' \t\r\n') AS trimmed,
               unnest(ARRAY[col::text COLLATE "C", trimmed, lower(trimmed),
                            replace(substring(trimmed FROM '^"(.*)"$'), '""', '"')])
                   WITH ORDINALITY AS spellings (spelling, rank)
          JOIN pg_attribute ON attrelid = tbl AND attname = spelling COLLATE "C"
         ORDER BY rank LIMIT 1), col COLLATE "C")
$$;
COMMENT ON FUNCTION _idmint_column_name(regclass, name)
    IS 'internal: the stored name of a column that may be written as in SQL';

CREATE FUNCTION idmint_default_layout(tbl regclass, col name) RETURNS id_layout
STRICT LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT @extschema@._idmint_read_default(tbl, attnum, false) FROM pg_attribute
     WHERE attrelid = tbl AND attname = @extschema@._idmint_column_name(tbl, col) COLLATE "C"
$$;
COMMENT ON FUNCTION idmint_default_layout(regclass, name)
    IS 'the layout of the generator in a column''s default, or NULL';

CREATE FUNCTION _idmint_base_type(tbl regclass, col name) RETURNS regtype
STABLE STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    base oid := (SELECT atttypid FROM pg_attribute
                  WHERE attrelid = tbl AND attname = col COLLATE "C" AND attnum > 0);
BEGIN
    IF (SELECT relkind IN ('r', 'p') FROM pg_class WHERE oid = tbl) IS NOT TRUE THEN
        RAISE wrong_object_type USING MESSAGE = format('%s is not a table', tbl);
    ELSIF base IS NULL THEN
        RAISE undefined_column USING
            MESSAGE = format('column "%s" of table %s does not exist', col, tbl),
            HINT = 'A name that was created in quotes needs its exact letter case.';
    END IF;
    -- In the SQL-only edition, our own types are domains.
    WHILE (SELECT typtype = 'd' AND oid NOT IN (SELECT type FROM @extschema@._idmint_kinds())
             FROM pg_type WHERE oid = base) LOOP
        base := (SELECT typbasetype FROM pg_type WHERE oid = base);
    END LOOP;
    RETURN base;
END
$$;
COMMENT ON FUNCTION _idmint_base_type(regclass, name)
    IS 'internal: the type of a table''s column, or the one under its domain';

CREATE FUNCTION _idmint_descendants(tbl regclass) RETURNS SETOF regclass
STABLE ROWS 2 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE found (rel) AS (
        SELECT tbl::oid UNION SELECT inhrelid FROM found JOIN pg_inherits ON inhparent = rel
    )
    SELECT rel::regclass FROM found
$$;
COMMENT ON FUNCTION _idmint_descendants(regclass)
    IS 'internal: a table, its partitions or children, and theirs';

CREATE FUNCTION _idmint_sequences_of(tbl regclass, attnum smallint) RETURNS SETOF regclass
STABLE ROWS 1 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT seqrelid::regclass FROM (
        SELECT objid FROM pg_depend
         WHERE (refclassid, refobjid, refobjsubid, classid) = ('pg_class'::regclass, tbl, attnum, 'pg_class'::regclass)
        UNION
        SELECT refobjid FROM pg_attrdef d JOIN pg_depend ON (classid, objid, refclassid) = (d.tableoid, d.oid, 'pg_class'::regclass)
         WHERE (adrelid, adnum) = (tbl, attnum)
    ) AS used (rel) JOIN pg_sequence ON seqrelid = rel
$$;
COMMENT ON FUNCTION _idmint_sequences_of(regclass, smallint) IS 'internal: the sequences that a column owns, or that its default calls';

-- Keeping one role's code from running with another's rights. Planning a query on a table can run its owner's code,
-- and so can parsing a constant of a domain.

CREATE FUNCTION _idmint_is_trusted(role oid) RETURNS boolean STABLE STRICT LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT theirs.rolsuper OR theirs.oid = ours.oid FROM pg_roles theirs, pg_roles ours WHERE theirs.oid = role AND ours.rolname = current_user
$$;
COMMENT ON FUNCTION _idmint_is_trusted(oid)
    IS 'internal: whether a role is the current one or a superuser, so that its code gains no rights';

-- A function in standard SQL, such as a named layout's, is no more than what it calls.
CREATE FUNCTION _idmint_has_code(class regclass, object oid) RETURNS boolean
STABLE STRICT LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE used (class, object) AS (
        SELECT class::oid, object
        UNION
        SELECT next.* FROM used, LATERAL (
            SELECT refclassid, refobjid FROM pg_depend
             WHERE (classid, objid) = (used.class, used.object)
               AND (refclassid = ANY ('{pg_proc, pg_operator, pg_type}'::regclass[]) OR classid = 'pg_type'::regclass)
            UNION ALL SELECT tableoid, oid FROM pg_constraint WHERE ('pg_type'::regclass, contypid) = (used.class, used.object)
            UNION ALL SELECT 'pg_class'::regclass, typrelid FROM pg_type WHERE (tableoid, oid) = (used.class, used.object) AND typrelid <> 0
            UNION ALL SELECT tableoid, oid FROM pg_rewrite WHERE ('pg_class'::regclass, ev_class) = (used.class, used.object)
        ) AS next (class, object)
         WHERE NOT EXISTS (SELECT FROM pg_proc WHERE (tableoid, oid) = (next.class, next.object)
                              AND (@extschema@._idmint_is_trusted(proowner)
                                   OR proowner = (SELECT typowner FROM pg_type WHERE oid = '@extschema@.id_layout'::regtype)))
    )
    SELECT EXISTS (
        SELECT FROM used, LATERAL (
                   SELECT prosqlbody::text FROM pg_proc WHERE (tableoid, oid) = (used.class, used.object)
                   UNION ALL SELECT conbin::text FROM pg_constraint WHERE (tableoid, oid) = (used.class, used.object) AND contype = 'c'
               ) AS trees (tree)
         -- The catalog records no call of the server's own functions, some of which run a query that they are given.
         WHERE tree IS NULL OR tree ~ '[{](SUBLINK|RANGETBLENTRY) ' OR EXISTS (
                   SELECT FROM regexp_matches(tree, ':funcid ([0-9]+)', 'g') AS called JOIN pg_proc ON oid = called[1]::oid
                    WHERE provolatile <> 'i' AND pronargs > 0 AND proname !~ '^s(now|ony)flake_'))
$$;
COMMENT ON FUNCTION _idmint_has_code(regclass, oid) IS 'internal: whether an object may run code of a role that has fewer rights';

CREATE FUNCTION _idmint_table_has_code(tbl regclass, written boolean) RETURNS boolean
STABLE STRICT LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT NOT @extschema@._idmint_is_trusted(relowner) AND EXISTS (
               SELECT FROM (SELECT 'pg_class'::regclass::oid, indexrelid FROM pg_index
                             WHERE indrelid = tbl AND (indexprs IS NOT NULL OR indpred IS NOT NULL)
                            UNION ALL SELECT tableoid, oid FROM pg_statistic_ext WHERE stxrelid = tbl
                            UNION ALL SELECT 'pg_class'::regclass, tbl WHERE written OR relkind = 'p'
                            UNION ALL SELECT tableoid, oid FROM pg_constraint WHERE conrelid = tbl AND contype = 'c'
                            UNION ALL SELECT d.tableoid, d.oid FROM pg_attrdef d JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
                                       WHERE adrelid = tbl AND attgenerated <> '' AND written
                            UNION ALL SELECT tableoid, oid FROM pg_trigger WHERE tgrelid = tbl AND NOT tgisinternal AND written
                    ) AS parts (class, object)
                WHERE @extschema@._idmint_has_code(class::regclass, object)
               UNION ALL SELECT FROM pg_rewrite WHERE ev_class = tbl AND written)
      FROM pg_class WHERE oid = tbl
$$;
COMMENT ON FUNCTION _idmint_table_has_code(regclass, boolean)
    IS 'internal: whether reading a table, or else writing it, may run code of a role that has fewer rights';

CREATE FUNCTION _idmint_refuse_to_lend(tbl regclass, written boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    lender constant regrole := (SELECT relowner FROM @extschema@._idmint_descendants(tbl) AS member JOIN pg_class ON oid = member
                                 WHERE pg_has_role(relowner, 'USAGE') AND @extschema@._idmint_table_has_code(member, written) LIMIT 1);
BEGIN
    IF lender IS NOT NULL THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('%s %s would run code of role %s with your rights', CASE WHEN written THEN 'filling' ELSE 'reading' END, tbl, lender),
            DETAIL = 'The table has triggers, rules, checks or indexes that call its functions.', HINT = format('Connect as %s.', lender);
    END IF;
END
$$;
COMMENT ON FUNCTION _idmint_refuse_to_lend(regclass, boolean)
    IS 'internal: an error if a table has code, and the caller has more rights than its owner';

-- An index may be on a function that names another without its schema.
CREATE FUNCTION _idmint_reading(tbl regclass, path text) RETURNS text STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT format('SELECT pg_catalog.set_config(%L, %L, true), pg_catalog.set_config(%L, %L, true); ', 'row_security', 'off', 'search_path',
                  concat_ws(', ', 'pg_catalog', nullif(btrim(path), ''), relnamespace::regnamespace, 'public, pg_temp'))
      FROM pg_class WHERE oid = tbl
$$;
COMMENT ON FUNCTION _idmint_reading(regclass, text)
    IS 'internal: the settings that go before a query on a table: it sees all rows or fails, and finds names on this path';

-- Naming a layout once.

-- In the SQL-only edition a layout is text, and each INSERT that is planned reads that of its default byte by byte.
CREATE FUNCTION _idmint_abridged(spelled text) RETURNS text IMMUTABLE PARALLEL SAFE
    RETURN regexp_replace(spelled,
        ',"(tick_ms":1|time_bits":41|node_bits":10|worker_bits":5|sequence_bits":12|sequence_first":false|era":false)(?=[,}])'::text,
        ''::text, 'g'::text);
COMMENT ON FUNCTION _idmint_abridged(text) IS 'internal: the text of a layout, without the options that it shares with twitter';

CREATE FUNCTION idmint_define_layout(
    name text, layout id_layout, schema name DEFAULT current_schema()
) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    prefix constant text := CASE WHEN octet_length(name) <= 1024 THEN btrim(name, E' \t\r\n') END;
    spelled constant text := quote_literal(@extschema@.make_id_layout(layout)::text);
    literal constant text := format('%s::%s', spelled, pg_typeof(layout));
    existing regprocedure;
    epoch timestamptz;
    member record;
BEGIN
    IF num_nulls(prefix, layout, schema) > 0 OR octet_length(prefix) NOT BETWEEN 1 AND 52 THEN
        RAISE invalid_parameter_value USING
            MESSAGE = 'invalid name, layout or schema',
            DETAIL = 'None may be NULL, and the name must be 1 to 52 bytes long.',
            HINT = 'The name starts the names of functions, such as acme_nextval.';
    END IF;

    -- The body is read instead of called, because it may be another role's.
    existing := to_regprocedure(format('%I.%I()', schema, prefix || '_layout'));
    IF (strpos(pg_get_function_sqlbody(existing), spelled) > 0) IS NOT TRUE THEN
        IF EXISTS (SELECT FROM pg_proc
                    WHERE proname::text COLLATE "C" IN (prefix || '_layout', prefix || '_nextval', prefix || '_generate')
                      AND pronamespace IN (quote_ident(schema)::regnamespace, '@extschema@'::regnamespace))
        THEN
            RAISE duplicate_function USING
                MESSAGE = format('the name "%s" is in use', prefix),
                DETAIL = 'Stored IDs and indexes depend on what its functions return.',
                HINT = 'Choose another name, or drop those functions first.';
        END IF;
        EXECUTE format('CREATE FUNCTION %1$I.%2$I() RETURNS %3$s IMMUTABLE PARALLEL SAFE RETURN %4$s;
                        COMMENT ON FUNCTION %1$I.%2$I() IS ''a named ID layout''; GRANT EXECUTE ON FUNCTION %1$I.%2$I() TO PUBLIC',
                       schema, prefix || '_layout', pg_typeof(layout), literal);
    END IF;

    epoch := @extschema@.snowflake_timestamp(0::bigint, layout);
    IF epoch > 'epoch' AND epoch < '1970-04-01Z' THEN
        RAISE WARNING 'the epoch of layout "%" is %', prefix, epoch
            USING HINT = 'epoch_ms counts milliseconds. If you gave seconds, drop these functions and multiply by 1000.';
    END IF;

    -- Each function that takes a layout gets a twin without that argument, unless it has one.
    FOR member IN
        SELECT oid, format('%s.%I', pronamespace::regnamespace, proname) AS original, twin, arguments.*,
               CASE provolatile WHEN 'i' THEN 'IMMUTABLE PARALLEL SAFE' ELSE 'VOLATILE' END AS kind,
               CASE prorettype WHEN 'record'::regtype THEN '* FROM' ELSE '' END AS columns
          FROM pg_proc, format('%I.%I', schema, prefix || regexp_replace(proname COLLATE "default", '^[a-z]+', '')) AS twin,
               LATERAL (
                   SELECT string_agg(concat_ws(' ', CASE WHEN n > pronargs THEN 'OUT' END, quote_ident(label), type::regtype,
                                               'DEFAULT ' || pg_get_function_arg_default(oid, n::integer)), ', ' ORDER BY n)
                              FILTER (WHERE label <> 'layout') AS declared,
                          string_agg(type::regtype::text, ', ' ORDER BY n) FILTER (WHERE label <> 'layout' AND n <= pronargs) AS types,
                          string_agg(CASE WHEN label <> 'layout' THEN quote_ident(label)
                                          WHEN provolatile = 'v' THEN @extschema@._idmint_abridged(literal)
                                          ELSE literal END, ', ' ORDER BY n)
                              FILTER (WHERE n <= pronargs) AS passed
                     FROM unnest(proargnames, coalesce(proallargtypes, proargtypes::oid[])) WITH ORDINALITY AS a (label, type, n)
               ) AS arguments
         WHERE (starts_with(proname, 'snowflake_') OR proname = 'sonyflake_machine') AND 'layout' = ANY (proargnames)
           AND (pronamespace, proowner) = (SELECT typnamespace, typowner FROM pg_type WHERE oid = pg_typeof(layout))
           AND to_regprocedure(format('%s(%s)', twin, arguments.types)) IS NULL
    LOOP
        EXECUTE format('CREATE FUNCTION %s(%s) RETURNS %s %s BEGIN ATOMIC SELECT %s %s(%s); END',
                       member.twin, member.declared, pg_get_function_result(member.oid),
                       member.kind, member.columns, member.original, member.passed);
        EXECUTE format('COMMENT ON FUNCTION %1$s(%2$s) IS %3$L; GRANT EXECUTE ON FUNCTION %1$s(%2$s) TO PUBLIC',
                       member.twin, member.types, obj_description(member.oid, 'pg_proc'));
    END LOOP;
END
$$;
COMMENT ON FUNCTION idmint_define_layout(text, id_layout, name)
    IS 'creates name_nextval(), name_timestamp(id) and the rest, with the layout built in';

-- Which times the partitions of a table hold.

CREATE FUNCTION _idmint_partition_column(parent regclass) RETURNS name
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT attname FROM pg_partitioned_table JOIN pg_attribute ON (attrelid, attnum) = (partrelid, partattrs[0])
     WHERE partrelid = parent AND partstrat = 'r' AND partnatts = 1
$$;
COMMENT ON FUNCTION _idmint_partition_column(regclass)
    IS 'internal: the one column by whose ranges a table is partitioned, or NULL';

CREATE FUNCTION _idmint_partition_kind(parent regclass, layout id_layout) RETURNS idmint_kind
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    col constant name := @extschema@._idmint_partition_column(parent);
    kind @extschema@.idmint_kind := @extschema@._idmint_kind_of(parent, col);
BEGIN
    IF kind.type IS NULL THEN
        RAISE wrong_object_type USING
            MESSAGE = format('%s is not partitioned by ranges of an ID', coalesce(parent::text, 'NULL')),
            HINT = format('Use PARTITION BY RANGE on one column of these types: %s.',
                          (SELECT string_agg(type::text, ', ') FROM @extschema@._idmint_kinds()));
    ELSIF kind.layout IS NOT NULL THEN
        kind.layout := coalesce(layout, @extschema@.idmint_default_layout(parent, col));
        IF kind.layout IS NULL THEN
            RAISE invalid_parameter_value USING
                MESSAGE = format('the layout of column "%s" is not known', col),
                DETAIL = 'Its default is not a call of a 64-bit generator.',
                HINT = 'Pass the layout argument.';
        END IF;
    END IF;
    RETURN kind;
END
$$;
COMMENT ON FUNCTION _idmint_partition_kind(regclass, id_layout)
    IS 'internal: the kind and layout of the ID by which a table is partitioned';

-- Given no table, pg_get_expr takes no lock.
CREATE FUNCTION _idmint_partition_bounds(parent regclass)
RETURNS TABLE (partition regclass, low text, high text)
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT oid::regclass, bounds[1], bounds[2]
      FROM pg_inherits JOIN pg_class ON oid = inhrelid,
           regexp_match(pg_get_expr(relpartbound, 0), 'FROM [(]''?([^'')]+)''?[)] TO [(]''?([^'')]+)') AS bounds
     WHERE inhparent = parent AND bounds IS NOT NULL
$$;
COMMENT ON FUNCTION _idmint_partition_bounds(regclass)
    IS 'internal: the bounds of every partition but the default one, as text';

CREATE FUNCTION _idmint_span(key_type regtype, layout id_layout, low text, high text, OUT since timestamptz, OUT until timestamptz)
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    kind constant @extschema@.idmint_kind := @extschema@._idmint_kind_named(key_type);
    span timestamptz[];
BEGIN
    EXECUTE format('SELECT %s FROM (SELECT $1::%s, $2::%2$s, $3) AS key (low, high, layout)', kind.span, kind.bound_type)
       INTO span USING nullif(low, 'MINVALUE'), nullif(high, 'MAXVALUE'), layout;
    since := coalesce(span[1], '-infinity');
    until := coalesce(span[2], 'infinity');
END
$$;
COMMENT ON FUNCTION _idmint_span(regtype, id_layout, text, text) IS 'internal: the times between two partition bounds';

CREATE FUNCTION idmint_partitions(parent regclass, layout id_layout DEFAULT NULL)
RETURNS TABLE (partition regclass, since timestamptz, until timestamptz)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    kind constant @extschema@.idmint_kind := @extschema@._idmint_partition_kind(parent, layout);
BEGIN
    RETURN QUERY
    SELECT bounds.partition, span.since, span.until
      FROM @extschema@._idmint_partition_bounds(parent) AS bounds, @extschema@._idmint_span(kind.type, kind.layout, low, high) AS span
     ORDER BY 2, 3, 1;
END
$$;
COMMENT ON FUNCTION idmint_partitions(regclass, id_layout)
    IS 'the partitions of a table keyed by a time-ordered ID, and the times that each can hold';

-- Adding range partitions to a table with a time-ordered key.

CREATE FUNCTION _idmint_steps(since timestamptz, until timestamptz, step interval)
RETURNS TABLE (starts timestamptz, ends timestamptz)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET timezone = 'UTC' AS $$
DECLARE
    months constant numeric := extract(year FROM step) * 12 + extract(month FROM step);
    seconds constant numeric := extract(epoch FROM step - date_trunc('month', step));
BEGIN
    IF (isfinite(since) AND isfinite(until) AND since <= until) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING
            MESSAGE = 'invalid range of time',
            HINT = 'Give a finite since, and a finite until that is not before it.';
    ELSIF (isfinite(step) AND (months > 0 AND seconds = 0 OR months = 0 AND seconds >= 1)
           AND seconds % 1 = 0) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('invalid step "%s"', step),
            HINT = 'Give a whole number of months, or of seconds, minutes, hours or days.';
    ELSIF extract(epoch FROM until) - extract(epoch FROM since) > 10000 * extract(epoch FROM step) THEN
        RAISE program_limit_exceeded USING
            MESSAGE = 'more than 10000 partitions in one call',
            HINT = 'Use a longer step or a shorter range.';
    END IF;

    IF months > 0 THEN
        starts := date_trunc('month', since) - interval '1 month'
                  * ((extract(year FROM since) * 12 + extract(month FROM since) - 1) % months);
    ELSE
        starts := date_bin(step, since, '2000-01-03');  -- a Monday
    END IF;
    WHILE starts < until AND since < until LOOP
        ends := starts + step;
        RETURN NEXT;
        starts := ends;
    END LOOP;
END
$$;
COMMENT ON FUNCTION _idmint_steps(timestamptz, timestamptz, interval)
    IS 'internal: the steps, aligned in UTC, that cover a range of time';

CREATE FUNCTION _idmint_wanted_ranges(key_type regtype, layout id_layout, since timestamptz, until timestamptz, step interval)
RETURNS TABLE (low text, high text) LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY EXECUTE format(
        'SELECT unnest((SELECT %1$s FROM (SELECT starts, $4) AS key (at, layout)))::text,
                unnest((SELECT %1$s FROM (SELECT ends, $4) AS key (at, layout)))::text
           FROM %2$s($1, $2, $3)', (@extschema@._idmint_kind_named(key_type)).bounds, '@extschema@._idmint_steps')
        USING since, until, step, layout;
END
$$;
COMMENT ON FUNCTION _idmint_wanted_ranges(regtype, id_layout, timestamptz, timestamptz, interval)
    IS 'internal: the ranges of keys that those steps need';

CREATE FUNCTION _idmint_missing_ranges(parent regclass, key_type regtype, lows text[], highs text[])
RETURNS TABLE (low text, high text) LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    -- Going up the key, a range opens at its first bound and closes at its second.
    RETURN QUERY EXECUTE format($query$
        WITH ranges (low, high, wants, takes) AS (
            SELECT *, 1, 0 FROM unnest($2, $3) UNION ALL SELECT low, high, 0, 1 FROM %s($1)
        ), edges AS (
            SELECT CASE bound WHEN '9223372036854775808' THEN 'MAXVALUE' ELSE bound END AS bound,
                   sum(wants * side) AS wants, sum(takes * side) AS takes
              FROM ranges, unnest(ARRAY[low, high], ARRAY[1, -1]) AS ends (bound, side)
             GROUP BY 1
        ), pieces AS (
            SELECT bound, lead(bound) OVER up AS next, sum(wants) OVER up AS wants, sum(takes) OVER up AS takes
              FROM edges
            WINDOW up AS (ORDER BY bound <> 'MINVALUE', nullif(nullif(bound, 'MINVALUE'), 'MAXVALUE')::%s NULLS LAST)
        )
        SELECT bound, next FROM pieces WHERE wants > 0 AND takes = 0
    $query$, '@extschema@._idmint_partition_bounds', (@extschema@._idmint_kind_named(key_type)).bound_type) USING parent, lows, highs;
END
$$;
COMMENT ON FUNCTION _idmint_missing_ranges(regclass, regtype, text[], text[])
    IS 'internal: the parts of those ranges that no partition holds';

CREATE FUNCTION _idmint_partition_name(parent regclass, since timestamptz) RETURNS text
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET timezone = 'UTC' AS $$
DECLARE
    suffix text := regexp_replace(to_char(since, '"_"YYYYMMDD"_"HH24MISS'), '(_000000|00)$', '');
    schema regnamespace;
    stem text;
BEGIN
    SELECT relnamespace, relname INTO schema, stem FROM pg_class WHERE oid = parent;
    LOOP
        WHILE octet_length(stem || suffix) > 63 LOOP
            stem := left(stem, -1);
        END LOOP;
        EXIT WHEN to_regclass(format('%s.%I', schema, stem || suffix)) IS NULL;
        suffix := suffix || '_';
    END LOOP;
    RETURN format('%s.%I', schema, stem || suffix);
END
$$;
COMMENT ON FUNCTION _idmint_partition_name(regclass, timestamptz)
    IS 'internal: a free name for the partition that starts at a time';

-- CREATE TABLE ... PARTITION OF would wait for every reader of the parent, and hold up every insert
-- meanwhile. ATTACH PARTITION does neither.
CREATE FUNCTION _idmint_add_partition(parent regclass, since timestamptz, low text, high text) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    model record;
    child constant text := @extschema@._idmint_partition_name(parent, since);
    bounds constant text := format('FOR VALUES FROM (%L) TO (%s)', low, CASE high WHEN 'MAXVALUE' THEN high ELSE quote_nullable(high) END);
BEGIN
    SELECT relowner::regrole AS owner, partdefid::regclass AS default_partition, relreplident,
           (SELECT ' USING ' || quote_ident(amname) FROM pg_am WHERE oid = relam) AS method,
           (SELECT ' TABLESPACE ' || quote_ident(spcname) FROM pg_tablespace WHERE oid = reltablespace) AS place
      INTO model FROM pg_class JOIN pg_partitioned_table ON partrelid = oid WHERE oid = parent;
    -- This copies the parent's expressions as they are stored. It neither parses nor plans them.
    EXECUTE format('CREATE TABLE %s (LIKE %s INCLUDING DEFAULTS INCLUDING CONSTRAINTS INCLUDING GENERATED '
                   'INCLUDING STORAGE INCLUDING COMPRESSION)%s%s', child, parent, model.method, model.place);
    EXECUTE format('ALTER TABLE %s OWNER TO %s', child, model.owner);
    PERFORM @extschema@._idmint_as_owner(parent, format('ALTER TABLE %s ATTACH PARTITION %s %s', parent, child, bounds));
    IF model.relreplident <> 'd' THEN
        EXECUTE format('ALTER TABLE %s REPLICA IDENTITY %s', child, coalesce(
            (SELECT 'USING INDEX ' || quote_ident(relname)
               FROM pg_index theirs JOIN pg_inherits ON inhparent = theirs.indexrelid
               JOIN pg_index ours ON ours.indexrelid = inhrelid JOIN pg_class ON oid = inhrelid
              WHERE theirs.indisreplident AND ours.indrelid = child::regclass),
            CASE model.relreplident WHEN 'f' THEN 'FULL' ELSE 'NOTHING' END));
    END IF;
    RETURN child;
EXCEPTION WHEN check_violation THEN
    RAISE check_violation USING
        MESSAGE = format('rows that belong in %s lie in the default partition %s', child, model.default_partition),
        DETAIL = format('The new partition is %s.', bounds),
        HINT = format('In one transaction: ALTER TABLE %1$s DETACH PARTITION %2$s; create the partitions; INSERT those rows '
                      'into %1$s and DELETE them from %2$s; ALTER TABLE %1$s ATTACH PARTITION %2$s DEFAULT.',
                      parent, model.default_partition);
END
$$;
COMMENT ON FUNCTION _idmint_add_partition(regclass, timestamptz, text, text)
    IS 'internal: creates one partition, without blocking inserts, and returns its name';

CREATE FUNCTION idmint_create_partitions(
    parent regclass, since timestamptz, until timestamptz, step interval,
    layout id_layout DEFAULT NULL
) RETURNS SETOF text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    kind constant @extschema@.idmint_kind := @extschema@._idmint_partition_kind(parent, layout);
    wanted record;
    missing record;
BEGIN
    SELECT array_agg(low) AS lows, array_agg(high) AS highs INTO wanted
      FROM @extschema@._idmint_wanted_ranges(kind.type, kind.layout, since, until, step);
    -- Keeps a second caller out, but no reader or writer.
    EXECUTE format('LOCK TABLE ONLY %s IN SHARE UPDATE EXCLUSIVE MODE', parent);
    FOR missing IN
        SELECT low, high, span.since
          FROM @extschema@._idmint_missing_ranges(parent, kind.type, wanted.lows, wanted.highs),
               @extschema@._idmint_span(kind.type, kind.layout, low, high) AS span
         -- Below a bound made by uuidv7_min lies a sliver that holds no version 7, and so no time.
         WHERE span.since < span.until
    LOOP
        RETURN NEXT @extschema@._idmint_add_partition(parent, missing.since, missing.low, missing.high);
    END LOOP;
END
$$;
COMMENT ON FUNCTION idmint_create_partitions(regclass, timestamptz, timestamptz, interval, id_layout)
    IS 'adds the missing partitions of a table keyed by a time-ordered ID, and returns their names';

-- Dropping the partitions that hold only old IDs.

-- After a conversion, the column still owns its sequence. A table that became a partition may own it instead.
CREATE FUNCTION _idmint_serial_values(parent regclass, col name, layout id_layout) RETURNS nummultirange
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT range_agg(keys) FROM (
        SELECT numrange(CASE WHEN @extschema@._idmint_has_era(layout) THEN 0 END, @extschema@._idmint_first_day_ends(layout), '[]')
        UNION ALL
        SELECT CASE WHEN seqcycle OR last IS NULL THEN numrange(seqmin, seqmax, '[]')
                    WHEN seqincrement > 0 THEN numrange(seqmin, last, '[]') ELSE numrange(last, seqmax, '[]') END
          FROM @extschema@._idmint_descendants(parent) AS member
          JOIN pg_attribute ON attrelid = member AND attname = col COLLATE "C",
               @extschema@._idmint_sequences_of(member, attnum) AS sequence JOIN pg_sequence ON seqrelid = sequence,
               LATERAL (SELECT CASE WHEN has_sequence_privilege(sequence, 'SELECT, USAGE')
                                    THEN coalesce(pg_sequence_last_value(sequence), seqstart) END) AS reached (last)
    ) AS found (keys)
$$;
COMMENT ON FUNCTION _idmint_serial_values(regclass, name, id_layout) IS 'internal: the values of a 64-bit key that may be former serials';

-- Bounds tell the age of IDs, but not that of other keys. So where a partition could hold those, its rows are read.
CREATE FUNCTION _idmint_reason_to_keep(part regclass, col name, serials nummultirange) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    test constant text := coalesce((
        SELECT string_agg(format('%1$I OPERATOR(pg_catalog.>=) %2$L AND %1$I OPERATOR(pg_catalog.<=) %3$L', col,
                                 coalesce(lower(keys), -9223372036854775808)::bigint, (upper(keys) - (NOT upper_inc(keys))::integer)::bigint), ' OR ')
          FROM unnest(serials) AS keys),
        format('(%s(%I) OPERATOR(pg_catalog.=) 7) IS NOT TRUE', '@extschema@.uuid_version', col));
BEGIN
    IF current_setting('transaction_isolation') NOT IN ('read committed', 'read uncommitted') THEN
        RETURN 'Its newest rows cannot be seen at this isolation level.';
    END IF;
    RETURN CASE WHEN @extschema@._idmint_as_owner(part, @extschema@._idmint_reading(part, NULL) || format(
                         'SELECT true FROM %s WHERE %s LIMIT 1', part, test)) IS NULL THEN NULL
                WHEN serials IS NULL THEN 'It holds a UUID that is not of version 7, and so may be of any age.'
                ELSE 'It holds a key that a sequence could have given, and so may be of any age.' END;
EXCEPTION WHEN others THEN
    RETURN format('Its rows could not be read: %s.', sqlerrm);
END
$$;
COMMENT ON FUNCTION _idmint_reason_to_keep(regclass, name, nummultirange)
    IS 'internal: why a partition may hold new rows: some of these serials or, without them, another version of UUID; or NULL';

CREATE FUNCTION idmint_drop_partitions(
    parent regclass, before timestamptz, dry_run boolean DEFAULT true, layout id_layout DEFAULT NULL
) RETURNS SETOF text LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    col constant name := @extschema@._idmint_partition_column(parent);
    kind @extschema@.idmint_kind;
    serials nummultirange;
    old record;
    reason text;
BEGIN
    IF num_nulls(parent, before, dry_run) > 0 THEN
        RAISE null_value_not_allowed USING MESSAGE = 'parent, before and dry_run must not be NULL';
    END IF;
    kind := @extschema@._idmint_partition_kind(parent, layout);
    IF NOT dry_run THEN
        -- No partition can be attached elsewhere between the reading of its bounds and its end.
        EXECUTE format('LOCK TABLE ONLY %s IN SHARE UPDATE EXCLUSIVE MODE', parent);
    END IF;
    IF kind.layout IS NOT NULL THEN
        serials := @extschema@._idmint_serial_values(parent, col, kind.layout);
    END IF;
    FOR old IN
        SELECT partition, format('ALTER TABLE %s DETACH PARTITION %s;', parent, partition) AS detach,
               format('DROP %sTABLE %s;', CASE relkind WHEN 'f' THEN 'FOREIGN ' END, partition) AS drop,
               CASE WHEN serials IS NOT NULL THEN serials && numrange(nullif(low, 'MINVALUE')::numeric, nullif(high, 'MAXVALUE')::numeric)
                    ELSE kind.type = 'uuid'::regtype AND since <= 'epoch' END AS is_doubtful
          FROM @extschema@.idmint_partitions(parent, kind.layout) JOIN @extschema@._idmint_partition_bounds(parent) USING (partition)
          JOIN pg_class ON oid = partition
         WHERE until <= before AND isfinite(until)
         ORDER BY since
    LOOP
        reason := CASE WHEN old.is_doubtful THEN @extschema@._idmint_reason_to_keep(old.partition, col, serials) END;
        IF reason IS NOT NULL THEN
            RAISE WARNING 'partition % is kept, because it may hold newer rows', old.partition
                USING DETAIL = reason, HINT = format('If all its rows may go, run: %s %s', old.detach, old.drop);
            CONTINUE;
        END IF;
        RETURN NEXT old.partition::text;
        CONTINUE WHEN dry_run;
        -- Detaching checks foreign keys that refer to the table. DROP alone would refuse them.
        PERFORM @extschema@._idmint_as_owner(parent, old.detach);
        IF old.is_doubtful AND @extschema@._idmint_reason_to_keep(old.partition, col, serials) IS NOT NULL THEN
            RAISE serialization_failure USING
                MESSAGE = format('partition %s got a row while it was being dropped', old.partition), HINT = 'Call this again.';
        END IF;
        EXECUTE old.drop;
    END LOOP;
END
$$;
COMMENT ON FUNCTION idmint_drop_partitions(regclass, timestamptz, boolean, id_layout)
    IS 'drops the partitions that can hold only IDs older than before; by default only returns their names';

-- What a conversion touches: the columns that hold a key's values, and all that is built on them.

CREATE TYPE idmint_column AS (rel regclass, attname name, attnum smallint, narrow boolean, inherited boolean);
COMMENT ON TYPE idmint_column IS 'internal: a column that holds a key''s values; a narrow one must be widened';

-- An object of a higher level may be built on one of a lower. The host is the relation that it is, or is part of.
CREATE TYPE idmint_dependent AS (class regclass, object oid, host regclass, level integer);
COMMENT ON TYPE idmint_dependent IS 'internal: an object that keeps a column from changing its type';

CREATE FUNCTION _idmint_key_columns(tables regclass[], cols name[]) RETURNS SETOF idmint_column
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE found (rel, name) AS (
        SELECT tbl::oid, col COLLATE "C" FROM unnest(tables, cols) AS keys (tbl, col)
        UNION
        SELECT next.* FROM found, LATERAL (
            -- pg_depend has an index on what is referred to, and pg_constraint has none.
            SELECT conrelid, referencing.attname
              FROM pg_attribute own
              JOIN pg_depend ON (refclassid, refobjid, refobjsubid) = ('pg_class'::regclass, own.attrelid, own.attnum)
              JOIN pg_constraint c ON (c.tableoid, c.oid, confrelid) = (classid, objid, refobjid)
              JOIN pg_attribute referencing
                ON (referencing.attrelid, referencing.attnum) = (conrelid, conkey[array_position(confkey, own.attnum)])
             WHERE (own.attrelid, own.attname) = (found.rel, found.name)
            UNION ALL
            -- A parent and its children must agree on a column's type.
            SELECT attrelid, attname
              FROM (SELECT inhrelid FROM pg_inherits WHERE inhparent = found.rel
                    UNION ALL SELECT inhparent FROM pg_inherits WHERE inhrelid = found.rel) AS family (member)
              JOIN pg_attribute ON (attrelid, attname) = (member, found.name)
        ) AS next
    )
    SELECT rel::regclass, attname, attnum, attlen IN (2, 4) OR atttypid = ANY ('{smallint[], integer[]}'::regtype[]), attinhcount > 0
      FROM found JOIN pg_attribute ON (attrelid, attname) = (rel, name)
$$;
COMMENT ON FUNCTION _idmint_key_columns(regclass[], name[])
    IS 'internal: some columns, and all that hold their values through foreign keys or inheritance';

CREATE FUNCTION _idmint_users_of(used_class regclass, used oid, part integer) RETURNS SETOF idmint_dependent
STABLE ROWS 2 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT CASE WHEN rulename = '_RETURN' THEN 'pg_class'::regclass ELSE classid END,
           CASE WHEN rulename = '_RETURN' THEN ev_class ELSE objid END,
           CASE classid::regclass
               WHEN 'pg_rewrite'::regclass THEN ev_class
               WHEN 'pg_trigger'::regclass THEN (SELECT tgrelid FROM pg_trigger WHERE oid = objid)
               WHEN 'pg_policy'::regclass THEN (SELECT polrelid FROM pg_policy WHERE oid = objid)
               WHEN 'pg_attrdef'::regclass THEN (SELECT adrelid FROM pg_attrdef WHERE oid = objid)
               WHEN 'pg_constraint'::regclass THEN (SELECT conrelid FROM pg_constraint WHERE oid = objid)
               WHEN 'pg_statistic_ext'::regclass THEN (SELECT stxrelid FROM pg_statistic_ext WHERE oid = objid)
               WHEN 'pg_publication_rel'::regclass THEN (SELECT prrelid FROM pg_publication_rel WHERE oid = objid)
               WHEN 'pg_class'::regclass THEN coalesce((SELECT indrelid FROM pg_index WHERE indexrelid = objid), objid)
           END::regclass, 0
      FROM pg_depend LEFT JOIN LATERAL (SELECT * FROM pg_rewrite r WHERE (r.tableoid, r.oid) = (classid, objid) LIMIT 1) AS rule ON true
     WHERE (refclassid, refobjid) = (used_class, used) AND refobjsubid = coalesce(part, refobjsubid) AND deptype IN ('n', 'a')
$$;
COMMENT ON FUNCTION _idmint_users_of(regclass, oid, integer)
    IS 'internal: the objects that use an object or one of its columns, with a view in place of its rule';

CREATE FUNCTION _idmint_dependents(columns idmint_column[]) RETURNS SETOF idmint_dependent
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE found AS (
        -- What the server does not rebuild itself. Generated columns are left to _idmint_convert_obstacles.
        SELECT class, object, host, 1 AS level
          FROM unnest(columns), @extschema@._idmint_users_of('pg_class'::regclass, rel::oid, attnum::integer)
         WHERE narrow AND class <> ALL ('{pg_constraint, pg_statistic_ext, pg_attrdef}'::regclass[])
           AND (class <> 'pg_class'::regclass OR (SELECT relkind IN ('v', 'm') FROM pg_class WHERE oid = object))
        UNION
        SELECT next.class, next.object, next.host, found.level + 1
          FROM found, LATERAL (
                   SELECT ARRAY[c.oid, t.oid, typarray] FROM pg_class c JOIN pg_type t ON t.oid = reltype
                    WHERE (c.tableoid, c.oid) = (found.class, found.object) AND relkind IN ('v', 'm') LIMIT 1
               ) AS view (oids),
               unnest('{pg_class, pg_type, pg_type}'::regclass[], oids) AS used (class, object),
               @extschema@._idmint_users_of(used.class, used.object, NULL::integer) AS next
         -- Views can be made to refer to each other in a circle.
         WHERE (next.class, next.object) <> (found.class, found.object) AND found.level < 100
    )
    SELECT class, object, host, max(level) FROM found GROUP BY class, object, host
$$;
COMMENT ON FUNCTION _idmint_dependents(idmint_column[]) IS 'internal: all that must be dropped before these columns are widened';

-- Before PostgreSQL 15, the generated column itself has the dependency; since then, its expression.
CREATE FUNCTION _idmint_generated_from(tbl regclass, source smallint) RETURNS TABLE (name name, expression text)
STABLE ROWS 1 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT attname, format('(%s)::%s', pg_get_expr(adbin, tbl), format_type(atttypid, atttypmod))
      FROM pg_attrdef d JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
     WHERE adrelid = tbl AND attgenerated <> '' AND adnum <> source AND EXISTS (
               SELECT FROM pg_depend
                WHERE (refclassid, refobjid, refobjsubid) = ('pg_class'::regclass, tbl, source)
                  AND (classid, objid, objsubid) IN ((d.tableoid, d.oid, 0), ('pg_class'::regclass, tbl, adnum)))
$$;
COMMENT ON FUNCTION _idmint_generated_from(regclass, smallint) IS 'internal: the columns that are generated from a column';

CREATE FUNCTION _idmint_foreign_keys(columns idmint_column[]) RETURNS TABLE (object oid, host regclass, tables bigint)
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT object, host, count(DISTINCT rel)
      FROM unnest(columns), @extschema@._idmint_users_of('pg_class'::regclass, rel::oid, attnum::integer)
      JOIN pg_constraint c ON (c.tableoid, c.oid) = (class, object)
     WHERE narrow AND contype = 'f' AND conparentid = 0 GROUP BY object, host
$$;
COMMENT ON FUNCTION _idmint_foreign_keys(idmint_column[])
    IS 'internal: the foreign keys that have a narrow column on either side, and in how many tables';

CREATE FUNCTION _idmint_indexes_on(columns idmint_column[]) RETURNS SETOF regclass
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT DISTINCT indexrelid::regclass FROM unnest(columns) JOIN pg_index ON indrelid = rel
     WHERE narrow AND (attnum = ANY (indkey) OR EXISTS (
               SELECT FROM pg_depend WHERE (classid, objid, refobjid, refobjsubid) = ('pg_class'::regclass, indexrelid, rel, attnum)))
$$;
COMMENT ON FUNCTION _idmint_indexes_on(idmint_column[]) IS 'internal: the indexes that use a narrow column';

-- The parts that the statements of a conversion or a widening are made of.

CREATE FUNCTION _idmint_grants(rel regclass)
RETURNS TABLE (grantor oid, grantee oid, privileges text, is_grantable boolean, place bigint)
STABLE ROWS 3 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT grantor, grantee, string_agg(privilege_type || part, ', ' ORDER BY n), is_grantable, attnum * 1000000::bigint + min(n)
      FROM (SELECT 0, '', coalesce(relacl, acldefault(CASE relkind WHEN 'S' THEN 's' ELSE 'r' END::"char", relowner)) FROM pg_class WHERE oid = rel
            UNION ALL
            SELECT attnum, format(' (%I)', attname), attacl FROM pg_attribute WHERE attrelid = rel) AS lists (attnum, part, list),
           aclexplode(list) WITH ORDINALITY AS grants (grantor, grantee, privilege_type, is_grantable, n)
     GROUP BY attnum, grantor, grantee, is_grantable
$$;
COMMENT ON FUNCTION _idmint_grants(regclass) IS 'internal: the grants on a relation and its columns';

CREATE FUNCTION _idmint_role_name(role oid) RETURNS text STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT CASE role WHEN 0 THEN 'PUBLIC' ELSE role::regrole::text END
$$;
COMMENT ON FUNCTION _idmint_role_name(oid) IS 'internal: a role as GRANT writes it';

CREATE FUNCTION _idmint_options(options text[], prefix text) RETURNS text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT '(' || string_agg(format('%s%I = %L', prefix, option_name, option_value), ', ') || ')' FROM pg_options_to_table(options)
$$;
COMMENT ON FUNCTION _idmint_options(text[], text) IS 'internal: stored options as WITH writes them, or NULL';

CREATE FUNCTION _idmint_owned(rel regclass, statement text) RETURNS text
STABLE STRICT LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT CASE WHEN @extschema@._idmint_is_trusted(relowner) THEN statement
                ELSE format('SELECT %s(%L, %L);', '@extschema@._idmint_as_owner', rel, statement) END
      FROM pg_class WHERE oid = rel
$$;
COMMENT ON FUNCTION _idmint_owned(regclass, text) IS 'internal: a statement in the form that runs it as a relation''s owner';

CREATE FUNCTION _idmint_acting(rel regclass, statement text) RETURNS text
STABLE STRICT LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT CASE WHEN EXISTS (SELECT FROM @extschema@._idmint_descendants(rel) AS member WHERE @extschema@._idmint_table_has_code(member, true))
                THEN @extschema@._idmint_owned(rel, statement) ELSE statement END
$$;
COMMENT ON FUNCTION _idmint_acting(regclass, text)
    IS 'internal: the same, for a statement that reads rows; the caller runs it if the table has no code';

-- Where the owner may not, the caller does. _idmint_convert_obstacles has made sure that no code runs then.
CREATE FUNCTION _idmint_owned_creation(rel regclass, statement text) RETURNS text
STABLE STRICT LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT CASE WHEN has_schema_privilege(relowner, relnamespace, 'CREATE') AND has_schema_privilege(relowner, relnamespace, 'USAGE')
                THEN @extschema@._idmint_owned(rel, statement) ELSE statement END
      FROM pg_class WHERE oid = rel
$$;
COMMENT ON FUNCTION _idmint_owned_creation(regclass, text) IS 'internal: the same, for a statement that creates something in its schema';

CREATE FUNCTION _idmint_firing(host regclass, what text, name name, state "char") RETURNS text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT format('ALTER TABLE ONLY %s %s %s %I;', host,
                  CASE state WHEN 'D' THEN 'DISABLE' WHEN 'R' THEN 'ENABLE REPLICA' ELSE 'ENABLE ALWAYS' END, what, name)
     WHERE state <> 'O'
$$;
COMMENT ON FUNCTION _idmint_firing(regclass, text, name, "char")
    IS 'internal: the statement that says when a trigger or rule fires, or NULL';

CREATE FUNCTION _idmint_regrant(rel regclass, attnums smallint[]) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT line
      FROM pg_class, @extschema@._idmint_grants(rel),
           unnest(ARRAY['SET LOCAL ROLE ' || nullif(grantor, relowner)::regrole || ';',
                        format('GRANT %s ON %s TO %s%s;', privileges, rel, @extschema@._idmint_role_name(grantee),
                               CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END),
                        CASE WHEN grantor <> relowner THEN format('SET LOCAL ROLE %I;', current_setting('role')) END])
               WITH ORDINALITY AS lines (line, n)
     WHERE oid = rel AND line IS NOT NULL AND (attnums IS NULL OR place / 1000000 = ANY (attnums)) ORDER BY place, n
$$;
COMMENT ON FUNCTION _idmint_regrant(regclass, smallint[])
    IS 'internal: the statements that give the grants on a relation, or on some columns';

-- Default privileges may give a new relation grants that the old one had not.
CREATE FUNCTION _idmint_restore_grants(rel regclass) RETURNS SETOF text STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT unnest(format('REVOKE ALL ON %s FROM %s;', rel, (SELECT string_agg(DISTINCT @extschema@._idmint_role_name(role), ', ')
                                                              FROM unnest(by_default || relowner) AS role))
                  || array(SELECT @extschema@._idmint_regrant(rel, NULL::smallint[])))
      FROM pg_class, LATERAL (SELECT array(SELECT (aclexplode(defaclacl)).grantee FROM pg_default_acl
                                            WHERE defaclobjtype = CASE relkind WHEN 'S' THEN 'S' ELSE 'r' END::"char")) AS defaults (by_default)
     WHERE oid = rel AND (cardinality(by_default) > 0 OR relacl IS NOT NULL OR EXISTS (SELECT FROM pg_attribute WHERE attrelid = rel AND attacl IS NOT NULL))
$$;
COMMENT ON FUNCTION _idmint_restore_grants(regclass)
    IS 'internal: the statements that give a view or sequence exactly the grants that it has';

CREATE FUNCTION _idmint_column_settings(rel regclass) RETURNS TABLE (attnum smallint, change text)
STABLE ROWS 1 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT attnum, format('ALTER COLUMN %I SET %s', attname, setting) FROM pg_attribute JOIN pg_type t ON t.oid = atttypid, unnest(ARRAY[
               'STATISTICS ' || nullif(attstattarget, -1),
               'STORAGE ' || ('{PLAIN, EXTERNAL, MAIN, EXTENDED}'::text[])[strpos('pemx', nullif(attstorage, typstorage)::text)],
               'COMPRESSION ' || CASE attcompression WHEN 'p' THEN 'pglz' WHEN 'l' THEN 'lz4' END,
               @extschema@._idmint_options(array(SELECT o FROM unnest(attoptions) AS o WHERE o !~ '^pg_'), ''::text)]) AS setting
     WHERE attrelid = rel AND attnum > 0 AND setting IS NOT NULL ORDER BY 1, 2
$$;
COMMENT ON FUNCTION _idmint_column_settings(regclass)
    IS 'internal: the parts of ALTER TABLE that give columns their statistics targets, storage and options';

CREATE FUNCTION _idmint_labels(class regclass, object oid, parts smallint[] DEFAULT NULL) RETURNS SETOF text
STABLE ROWS 1 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT format(template, CASE WHEN part > 0 THEN 'COLUMN' ELSE regexp_replace(upper(type), ' OBJECT|^TABLE (?=CON)', '') END,
                  identity, first, second)
      FROM (
        SELECT objsubid, 'COMMENT ON %s %s IS %L;', description, NULL FROM pg_description WHERE (classoid, objoid) = (class, object)
        UNION ALL
        SELECT objsubid, 'SECURITY LABEL FOR %4$I ON %1$s %2$s IS %3$L;', label, provider FROM pg_seclabel WHERE (classoid, objoid) = (class, object)
        UNION ALL
        SELECT 0, 'ALTER %s %s DEPENDS ON EXTENSION %I;', extname::text, NULL
          FROM pg_depend JOIN pg_extension e ON e.oid = refobjid WHERE (classid, objid, deptype) = (class, object, 'x')
      ) AS found (part, template, first, second), pg_identify_object(class, object, part)
     WHERE parts IS NULL OR part = ANY (parts) ORDER BY part, template COLLATE "C"
$$;
COMMENT ON FUNCTION _idmint_labels(regclass, oid, smallint[])
    IS 'internal: the statements that give an object, or some of its columns, their comments and labels';

CREATE FUNCTION _idmint_index_details(index regclass) RETURNS SETOF text
STABLE ROWS 1 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT format('ALTER TABLE ONLY %s %s %I;', indrelid::regclass, mark, relname)
      FROM pg_index JOIN pg_class ON oid = indexrelid,
           unnest(ARRAY[CASE WHEN indisclustered THEN 'CLUSTER ON' END, CASE WHEN indisreplident THEN 'REPLICA IDENTITY USING INDEX' END]) AS mark
     WHERE indexrelid = index AND mark IS NOT NULL
    UNION ALL
    SELECT format('ALTER INDEX %s ALTER COLUMN %s SET STATISTICS %s;', index, attnum, attstattarget)
      FROM pg_attribute WHERE attrelid = index AND attstattarget >= 0
$$;
COMMENT ON FUNCTION _idmint_index_details(regclass) IS 'internal: the statements that give an index its marks and statistics targets';

-- The statements that bring a dropped view back as it was.

CREATE FUNCTION _idmint_rebuild_view(rel regclass) RETURNS SETOF text
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    view constant pg_class := (SELECT c FROM pg_class c WHERE oid = rel);
    kind constant text := CASE view.relkind WHEN 'v' THEN 'VIEW' ELSE 'MATERIALIZED VIEW' END;
    creation constant text := concat(
        'CREATE ', CASE view.relpersistence WHEN 't' THEN 'TEMPORARY ' END, kind, ' ', rel,
        (SELECT ' USING ' || quote_ident(amname) FROM pg_am WHERE oid = view.relam),
        ' WITH ' || @extschema@._idmint_options(view.reloptions, ''::text),
        (SELECT ' TABLESPACE ' || quote_ident(spcname) FROM pg_tablespace WHERE oid = view.reltablespace),
        ' AS', rtrim(pg_get_viewdef(rel), ';'), CASE view.relkind WHEN 'm' THEN ' WITH NO DATA' END, ';');
BEGIN
    IF @extschema@._idmint_owned_creation(rel, creation) = creation THEN
        RETURN NEXT creation;
    ELSE
        -- An empty view says whose rights to take.
        RETURN NEXT format('CREATE VIEW %1$s AS SELECT; ALTER VIEW %1$s OWNER TO %2$s;', rel, view.relowner::regrole);
        RETURN NEXT @extschema@._idmint_owned(rel, format('DROP VIEW %s; %s', rel, creation));
    END IF;
    RETURN QUERY
    SELECT format('ALTER %s %s %s;', kind, rel, change) FROM (
        SELECT 0, 'OWNER TO ' || view.relowner::regrole
        UNION ALL
        SELECT 0, 'SET ' || @extschema@._idmint_options(reloptions, 'toast.'::text) FROM pg_class WHERE oid = view.reltoastrelid
        UNION ALL
        SELECT * FROM @extschema@._idmint_column_settings(rel) WHERE view.relkind = 'm'
    ) AS changes (attnum, change) WHERE change IS NOT NULL ORDER BY attnum, change COLLATE "C";
    RETURN QUERY SELECT @extschema@._idmint_restore_grants(rel);
END
$$;
COMMENT ON FUNCTION _idmint_rebuild_view(regclass) IS 'internal: the statements that create a view, with its owner, options and grants';

-- The statements that drop an object, and bring it back as it was. Whatever parses its definition runs as its owner.

-- While a widening runs, an update trigger has one more condition, which comes first.
CREATE FUNCTION _idmint_trigger_creation(object oid, guarded boolean) RETURNS text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT CASE WHEN definition ~ ' WHEN ' THEN @extschema@._idmint_owned(tgrelid::regclass, definition) ELSE definition END
      FROM pg_trigger, format('%s._idmint_is_no_backfill(%L::regclass)', '@extschema@'::regnamespace, tgrelid::regclass) AS guard,
           regexp_match(pg_get_triggerdef(oid) || ';', '^(.*? FOR EACH (?:ROW|STATEMENT) )(?:WHEN [(](.*)[)] )?(EXECUTE FUNCTION .*)$') AS parts,
           LATERAL (SELECT CASE WHEN starts_with(parts[2], '(' || guard || ' AND ') THEN left(substr(parts[2], length(guard) + 7), -1)
                                ELSE nullif(parts[2], guard) END) AS conditions (own),
           concat(parts[1], 'WHEN (' || nullif(concat_ws(' AND ', CASE WHEN guarded THEN guard END, own), '') || ') ', parts[3]) AS definition
     WHERE oid = object AND tgparentid = 0
$$;
COMMENT ON FUNCTION _idmint_trigger_creation(oid, boolean)
    IS 'internal: the statement that creates a trigger, as its owner wrote it or with that condition';

-- The details wait until all objects are there, because a partition gets its triggers from its parent, and policies decide what
-- a materialized view holds. The parts of a view go with it, and a partition's trigger with its parent's, so they have no removal.
CREATE FUNCTION _idmint_rebuild(class regclass, object oid, host regclass, OUT removal text, OUT creation text[], OUT details text[])
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    dropped constant text := (SELECT format('DROP %s %s;', upper(type), identity) FROM pg_identify_object(class, object, 0));
BEGIN
    CASE class
    WHEN 'pg_constraint'::regclass THEN
        SELECT format('ALTER TABLE %s DROP CONSTRAINT %I;', host, conname),
               ARRAY[@extschema@._idmint_owned(host, format('ALTER TABLE %s ADD CONSTRAINT %I %s;', host, conname, pg_get_constraintdef(oid)))]
          INTO removal, creation FROM pg_constraint WHERE oid = object;
    WHEN 'pg_trigger'::regclass THEN
        SELECT CASE tgparentid WHEN 0 THEN dropped END, ARRAY[@extschema@._idmint_trigger_creation(oid, false)],
               ARRAY[@extschema@._idmint_firing(host, 'TRIGGER'::text, tgname, tgenabled)]
          INTO removal, creation, details FROM pg_trigger WHERE oid = object;
    WHEN 'pg_rewrite'::regclass THEN
        SELECT dropped, ARRAY[@extschema@._idmint_owned(host, pg_get_ruledef(oid))],
               ARRAY[@extschema@._idmint_firing(host, 'RULE'::text, rulename, ev_enabled)]
          INTO removal, creation, details FROM pg_rewrite WHERE oid = object;
    WHEN 'pg_policy'::regclass THEN
        SELECT dropped, ARRAY[@extschema@._idmint_owned(host, concat(
                   format('CREATE POLICY %I ON %s AS %s FOR %s TO %s', polname, host,
                          CASE WHEN polpermissive THEN 'PERMISSIVE' ELSE 'RESTRICTIVE' END,
                          ('{SELECT, INSERT, UPDATE, DELETE, ALL}'::text[])[strpos('rawd*', polcmd::text)],
                          (SELECT string_agg(@extschema@._idmint_role_name(role), ', ') FROM unnest(polroles) AS role)),
                   ' USING (' || pg_get_expr(polqual, host) || ')', ' WITH CHECK (' || pg_get_expr(polwithcheck, host) || ')', ';'))]
          INTO removal, creation FROM pg_policy WHERE oid = object;
    WHEN 'pg_publication_rel'::regclass THEN
        SELECT format('ALTER PUBLICATION %I DROP TABLE ONLY %s;', pubname, host), ARRAY[concat(
                   format('ALTER PUBLICATION %I ADD TABLE ONLY %s', pubname, host),
                   (SELECT ' (' || string_agg(quote_ident(attname), ', ' ORDER BY attnum) || ')'
                      FROM pg_attribute WHERE attrelid = host AND attnum = ANY (prattrs)),
                   ' WHERE (' || pg_get_expr(prqual, host) || ')', ';')]
          INTO removal, creation FROM pg_publication_rel r JOIN pg_publication p ON p.oid = prpubid WHERE r.oid = object;
    WHEN 'pg_attrdef'::regclass THEN
        SELECT ARRAY[@extschema@._idmint_owned(host, format('ALTER TABLE ONLY %s ALTER COLUMN %I SET DEFAULT %s;', host, attname, pg_get_expr(adbin, host)))]
          INTO creation FROM pg_attrdef d JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum) WHERE d.oid = object;
    WHEN 'pg_statistic_ext'::regclass THEN
        SELECT ARRAY[@extschema@._idmint_owned_creation(host, pg_get_statisticsobjdef(oid) || ';')],
               ARRAY[altered || 'OWNER TO ' || stxowner::regrole || ';', altered || 'SET STATISTICS ' || nullif(stxstattarget, -1) || ';']
          INTO creation, details FROM pg_statistic_ext, format('ALTER STATISTICS %s.%I ', stxnamespace::regnamespace, stxname) AS altered
         WHERE oid = object;
    ELSE
        IF object = host THEN
            removal := dropped;
            creation := array(SELECT @extschema@._idmint_rebuild_view(host));
            SELECT ARRAY[format('REFRESH MATERIALIZED VIEW %s;', host), format('ANALYZE %s;', host)]
              INTO details FROM pg_class WHERE oid = object AND relkind = 'm' AND relispopulated;
        ELSE
            SELECT ARRAY[@extschema@._idmint_owned_creation(host, pg_get_indexdef(object) || ';'),
                         (SELECT format('ALTER INDEX %s SET TABLESPACE %I;', object::regclass, spcname) FROM pg_tablespace WHERE oid = reltablespace)]
                   || array(SELECT @extschema@._idmint_index_details(object::regclass))
              INTO creation FROM pg_class WHERE oid = object;
        END IF;
    END CASE;
    details := details || array(SELECT @extschema@._idmint_labels(class, object));
END
$$;
COMMENT ON FUNCTION _idmint_rebuild(regclass, oid, regclass)
    IS 'internal: the statements that drop an object and create it again, with NULLs among them';

-- Giving back what the server loses when it rebuilds indexes, constraints and statistics for a new type.

-- The server makes up the names of partitions' indexes, and one may get another's. So they all step aside first.
CREATE FUNCTION _idmint_name_indexes(roots regclass[], partitions regclass[], names name[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    renamed record;
BEGIN
    FOR renamed IN
        SELECT relid, CASE WHEN aside THEN 'idmint_' || relid::oid ELSE name END AS name
          FROM (SELECT relid, indrelid, root FROM (SELECT DISTINCT unnest(roots)) AS trees (root), pg_partition_tree(root)
                  JOIN pg_index ON indexrelid = relid) AS indexes
          JOIN unnest(roots, partitions, names) AS wanted (root, indrelid, name) USING (root, indrelid)
          JOIN pg_class ON oid = relid AND relname <> name COLLATE "C", unnest('{t, f}'::boolean[]) AS aside
         ORDER BY aside DESC
    LOOP
        EXECUTE format('ALTER INDEX %s RENAME TO %I', renamed.relid, renamed.name);
    END LOOP;
END
$$;
COMMENT ON FUNCTION _idmint_name_indexes(regclass[], regclass[], name[]) IS 'internal: names the partitions of partitioned indexes';

CREATE FUNCTION _idmint_constraint_repairs(columns idmint_column[]) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH inherited AS (
        SELECT DISTINCT c.oid, conrelid, conname, contype, conparentid
          FROM unnest(columns), @extschema@._idmint_users_of('pg_class'::regclass, rel::oid, attnum::integer)
          JOIN pg_constraint c ON (c.tableoid, c.oid) = (class, object)
         WHERE narrow AND (conparentid <> 0 OR coninhcount > 0)
           -- A foreign key to a partitioned table has a part for each partition, which nobody names.
           AND NOT EXISTS (SELECT FROM pg_constraint above WHERE (above.oid, above.conrelid) = (c.conparentid, c.conrelid))
    )
    SELECT line FROM (
        SELECT 1, format('ALTER TABLE %s RENAME CONSTRAINT %I TO %I;', own.conrelid::regclass, top.conname, own.conname)
          FROM inherited own, LATERAL (
                   WITH RECURSIVE above AS (SELECT own.conparentid, own.conname UNION ALL
                                            SELECT c.conparentid, c.conname FROM above JOIN pg_constraint c ON c.oid = above.conparentid)
                   SELECT conname FROM above WHERE conparentid = 0) AS top
         WHERE contype = 'f' AND own.conname <> top.conname
        UNION ALL
        SELECT 2, @extschema@._idmint_labels('pg_constraint'::regclass, oid) FROM inherited
    ) AS lines (rank, line) ORDER BY rank, line COLLATE "C"
$$;
COMMENT ON FUNCTION _idmint_constraint_repairs(idmint_column[])
    IS 'internal: statements that give the constraints of partitions and children their names and comments back';

CREATE FUNCTION _idmint_index_repairs(columns idmint_column[]) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH indexes AS (
        SELECT index, indrelid::regclass AS rel, own.relname, own.relispartition, own.relkind, own.reloptions, own.reltablespace,
               root.oid::regclass AS root, root.reloptions AS root_options, root.reltablespace AS root_tablespace
          FROM @extschema@._idmint_indexes_on(columns) AS index JOIN pg_index ON indexrelid = index JOIN pg_class own ON own.oid = index
          LEFT JOIN pg_class root ON root.oid = CASE WHEN own.relispartition THEN pg_partition_root(index) END
    )
    SELECT line FROM (
        SELECT 1, format('SELECT %s(%L, %L, %L);', '@extschema@._idmint_name_indexes', array_agg(root ORDER BY index::text COLLATE "C"),
                         array_agg(rel ORDER BY index::text COLLATE "C"), array_agg(relname ORDER BY index::text COLLATE "C"))
          FROM indexes WHERE relispartition HAVING count(*) > 0
        UNION ALL
        SELECT n + 1, format('ALTER INDEX %s %s;', index, change)
          FROM indexes, unnest(ARRAY[
                   'RESET (' || (SELECT string_agg(quote_ident(option_name), ', ') FROM pg_options_to_table(root_options)) || ')',
                   'SET ' || @extschema@._idmint_options(reloptions, ''::text)]) WITH ORDINALITY AS changes (change, n)
         WHERE relispartition AND relkind = 'i' AND reloptions IS DISTINCT FROM root_options AND change IS NOT NULL
        UNION ALL
        SELECT 4, format('ALTER INDEX %s SET TABLESPACE %I;', index, spcname)
          FROM indexes JOIN pg_database ON datname = current_database()
          JOIN pg_tablespace t ON t.oid = coalesce(nullif(reltablespace, 0), dattablespace)
         WHERE reltablespace <> root_tablespace
        UNION ALL
        -- The server keeps the marks and the comment of an index that is no partition.
        SELECT 5, line FROM indexes, LATERAL (SELECT @extschema@._idmint_index_details(index)
                                              UNION ALL SELECT @extschema@._idmint_labels('pg_class'::regclass, index::oid)) AS lines (line)
         WHERE relispartition OR starts_with(line, 'ALTER INDEX')
        UNION ALL
        SELECT 6, unnest(details)
          FROM (SELECT DISTINCT class, object, host
                  FROM unnest(columns), @extschema@._idmint_users_of('pg_class'::regclass, rel::oid, attnum::integer)
                 WHERE narrow AND class = 'pg_statistic_ext'::regclass) AS statistics, @extschema@._idmint_rebuild(class, object, host)
    ) AS lines (rank, line) ORDER BY rank, line COLLATE "C"
$$;
COMMENT ON FUNCTION _idmint_index_repairs(idmint_column[])
    IS 'internal: statements that give indexes and statistics their names, options, marks and comments back, with NULLs among them';

-- The functions that a change of type concerns. The catalog does not record what a body in quotes uses, so words are the evidence.

CREATE FUNCTION _idmint_routines_on(columns idmint_column[], dependents idmint_dependent[])
RETURNS TABLE (routine regprocedure, words text[], is_concerned boolean) STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH changed AS (
        SELECT oid, lower(relname) AS name, reltype FROM pg_class
         WHERE oid IN (SELECT rel FROM unnest(columns) WHERE narrow UNION SELECT host FROM unnest(dependents) WHERE object = host)
    )
    SELECT p.oid::regprocedure, words,
           p.oid IN (SELECT tgfoid FROM pg_trigger WHERE tgrelid IN (SELECT oid FROM changed))
           OR p.oid IN (SELECT objid FROM changed JOIN pg_depend ON (refclassid, refobjid, classid) = ('pg_type'::regclass, reltype, 'pg_proc'::regclass))
           OR (SELECT bool_or(word IN (SELECT name FROM changed)) FROM unnest(words) AS word) IS TRUE
      FROM pg_proc p JOIN pg_language l ON l.oid = prolang, LATERAL (
               SELECT array(SELECT DISTINCT btrim(word[1], '"') FROM regexp_matches(lower(prosrc), '"[^"]+"|[[:alnum:]_$]+', 'g') AS word) OFFSET 0
           ) AS split (words)
     WHERE p.oid >= 16384 AND lanname NOT IN ('c', 'internal')
       AND NOT (pronamespace = '@extschema@'::regnamespace AND proname ~ '^_?idmint_' OR pronamespace = pg_my_temp_schema())
       AND NOT @extschema@._idmint_is_scaffold(proname)
       AND (prorettype = 'trigger'::regtype OR p.oid NOT IN (SELECT objid FROM pg_depend WHERE classid = 'pg_proc'::regclass AND deptype = 'e'))
$$;
COMMENT ON FUNCTION _idmint_routines_on(idmint_column[], idmint_dependent[])
    IS 'internal: the users'' functions, the words in each, and whether it uses a table or view that changes';

-- A session that has run a PL/pgSQL function remembers the types of its records' fields, and fails once they differ.
-- Any change to the function makes it forget them.
CREATE FUNCTION _idmint_touches(columns idmint_column[], dependents idmint_dependent[]) RETURNS TABLE (statement text, note text)
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT CASE WHEN is_ours THEN format('ALTER ROUTINE %s SECURITY %s;', routine, CASE WHEN prosecdef THEN 'DEFINER' ELSE 'INVOKER' END) END,
           CASE WHEN NOT is_ours THEN format('Sessions that have run %s may fail in it until they reconnect, or until role %s alters it.',
                                             routine, proowner::regrole) END
      FROM @extschema@._idmint_routines_on(columns, dependents) JOIN pg_proc p ON p.oid = routine JOIN pg_language l ON l.oid = prolang,
           pg_has_role(proowner, 'USAGE') AS is_ours
     WHERE lanname = 'plpgsql' AND (is_concerned OR is_ours AND words @> '{execute, record}' AND true IN (SELECT narrow FROM unnest(columns)))
     ORDER BY routine::text COLLATE "C"
$$;
COMMENT ON FUNCTION _idmint_touches(idmint_column[], idmint_dependent[])
    IS 'internal: the statements that make open sessions compile functions anew, or a note where that is not allowed';

-- What the catalog shows to be in the way of a conversion.

CREATE FUNCTION _idmint_convert_obstacles(columns idmint_column[], dependents idmint_dependent[]) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH widened AS (SELECT * FROM unnest(columns) WHERE narrow), rebuilt AS (
        SELECT class, object, host, pg_describe_object(class, object, 0) AS name, relkind, relowner, relnamespace
          FROM unnest(dependents) LEFT JOIN pg_class ON oid = host
    )
    SELECT format('%s depends on a column or view that must change', name)
      FROM rebuilt
     WHERE (relkind IN ('v', 'm') OR class = ANY ('{pg_trigger, pg_policy, pg_rewrite, pg_publication_rel}'::regclass[])) IS NOT TRUE
    UNION
    SELECT format('%s belongs to an extension', name)
      FROM rebuilt JOIN pg_depend ON (classid, objid, deptype) = (class, object, 'e')
    UNION
    SELECT format('%s belongs to another role, %s', oid::regclass, relowner::regrole) FROM pg_class
     WHERE oid IN (SELECT host FROM rebuilt UNION SELECT rel FROM unnest(columns) WHERE narrow) AND NOT @extschema@._idmint_can_act_as(relowner)
    UNION
    SELECT format('publication %I belongs to another role, %s', pubname, pubowner::regrole)
      FROM rebuilt JOIN pg_publication_rel r ON (r.tableoid, r.oid) = (class, object) JOIN pg_publication p ON p.oid = prpubid
     WHERE NOT pg_has_role(pubowner, 'USAGE')
    UNION
    SELECT format('%s has code of role %s, who may not create it again in its schema', name, relowner::regrole) FROM rebuilt
     WHERE class = ANY ('{pg_class, pg_statistic_ext}'::regclass[]) AND NOT @extschema@._idmint_is_trusted(relowner)
       AND @extschema@._idmint_owned_creation(host, ''::text) = '' AND @extschema@._idmint_has_code(class, object)
    UNION
    SELECT format('you may not create %s again in its schema', name)
      FROM rebuilt WHERE object = host AND NOT has_schema_privilege(relnamespace, 'CREATE')
    UNION
    SELECT format('%s has grants that only role %s can give again', name, grantor::regrole)
      FROM rebuilt, @extschema@._idmint_grants(host) WHERE object = host AND NOT pg_has_role(grantor, 'MEMBER')
    UNION
    SELECT format('column %I of %s is generated from %I', generated, rel, attname)
      FROM widened, LATERAL (SELECT name FROM @extschema@._idmint_generated_from(rel, attnum)) AS g (generated)
    UNION
    SELECT format('%s.%I is part of a partition key', rel, attname)
      FROM widened JOIN pg_depend ON (classid, objid, objsubid, refobjid, deptype) = ('pg_class'::regclass, rel, attnum, rel, 'i')
    UNION
    SELECT format('%s.%I is of type %s', rel, attname, atttypid::regtype)
      FROM widened JOIN pg_attribute USING (attname)
     WHERE attrelid = rel AND atttypid <> ALL ('{smallint, integer, smallint[], integer[]}'::regtype[])
    UNION
    SELECT format('%s.%I stores rows of %s', attrelid::regclass, a.attname, rel)
      FROM widened JOIN pg_class own ON own.oid = rel JOIN pg_type t ON t.oid = own.reltype, unnest(ARRAY[t.oid, typarray]) AS used
      JOIN pg_depend ON (refclassid, refobjid, classid) = ('pg_type'::regclass, used, 'pg_class'::regclass)
      JOIN pg_attribute a ON (attrelid, a.attnum) = (objid, objsubid)
      JOIN pg_class holder ON holder.oid = attrelid
     WHERE holder.relkind IN ('r', 'p', 'm') AND attrelid NOT IN (SELECT object FROM rebuilt)
    UNION
    SELECT format('%s is a typed table', rel) FROM widened JOIN pg_class ON oid = rel WHERE reloftype <> 0
$$;
COMMENT ON FUNCTION _idmint_convert_obstacles(idmint_column[], idmint_dependent[])
    IS 'internal: what cannot be widened or rebuilt';

-- What only a trial shows to be in the way of a conversion, or of the next INSERT. It runs as the owner of the table.

CREATE FUNCTION _idmint_value_obstacles(columns idmint_column[], sample bigint, path text) RETURNS SETOF text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    rule record;
    value bigint;
    passes boolean[];
BEGIN
    FOR rule IN SELECT rel, attnum, tests.* FROM unnest(columns) AS keys, LATERAL (
               SELECT pg_get_expr(conbin, conrelid), false, format('constraint %I on %s would refuse new IDs', conname, rel)
                 FROM pg_constraint WHERE (conrelid, contype, conkey) = (rel, 'c', ARRAY[attnum])
               UNION ALL
               SELECT format('%I::%s IS NOT NULL', a.attname, atttypid::regtype), false,
                      format('domain %s of %s.%I would refuse new IDs', atttypid::regtype, rel, a.attname)
                 FROM pg_attribute a JOIN pg_type t ON t.oid = atttypid
                WHERE (attrelid, a.attnum) = (rel, keys.attnum) AND typtype = 'd' AND NOT narrow
               UNION ALL
               SELECT format('pg_catalog.pg_column_size(%s) >= 0', expression), true,
                      format('column %I of %s cannot be generated from new IDs', name, rel)
                 FROM @extschema@._idmint_generated_from(rel, attnum) WHERE NOT narrow
               UNION ALL
               SELECT format('pg_catalog.pg_column_size(ROW(%s)) > 0', pg_get_expr(indexprs, rel)), true,
                      format('index %s cannot be computed for new IDs', indexrelid::regclass)
                 FROM pg_index WHERE indrelid = rel AND indexprs IS NOT NULL
               UNION ALL
               SELECT (SELECT coalesce(string_agg(coalesce(pg_get_partition_constraintdef(inhrelid), 'true'), ' OR '), 'false')
                         FROM pg_inherits WHERE inhparent = rel), false,
                      format('%s has no partition for new IDs; see idmint_create_partitions', rel)
                 FROM pg_partitioned_table
                WHERE (partrelid, partnatts, partattrs[0]) = (rel, 1, attnum) AND partstrat <> 'h' AND NOT narrow AND NOT inherited
           ) AS tests (test, reads_others, obstacle)
    LOOP
        passes := '{}'::boolean[];
        FOREACH value IN ARRAY ARRAY[sample, 1] LOOP
            BEGIN
                passes := passes || @extschema@._idmint_as_owner(rule.rel, @extschema@._idmint_reading(rule.rel, path) || (
                    SELECT format('SELECT %s FROM (SELECT %s) AS new', rule.test, string_agg(
                               CASE attnum WHEN rule.attnum THEN value || '::bigint' ELSE format('(NULL::%s).%I', rule.rel, attname) END
                               || ' AS ' || quote_ident(attname), ', '))
                      FROM pg_attribute WHERE attrelid = rule.rel AND attnum > 0 AND NOT attisdropped))::boolean;
            EXCEPTION
                WHEN data_exception OR integrity_constraint_violation OR raise_exception THEN passes := passes || false;
                -- A function that takes no bigint is found by _idmint_type_obstacles. Another role's table may not be tried.
                WHEN syntax_error_or_access_rule_violation THEN passes := passes || true;
            END;
            EXIT WHEN passes[1] IS NOT FALSE;
        END LOOP;
        -- The row's other columns are NULL. If a small key fails too, they are to blame.
        IF NOT passes[1] AND (passes[2] OR NOT rule.reads_others) THEN
            RETURN NEXT rule.obstacle;
        END IF;
    END LOOP;
END
$$;
COMMENT ON FUNCTION _idmint_value_obstacles(idmint_column[], bigint, text) IS 'internal: what would refuse a new ID';

CREATE FUNCTION _idmint_query_of(class regclass, object oid, host regclass) RETURNS text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT rtrim(pg_get_viewdef(host), ';') WHERE class = 'pg_class'::regclass AND object = host
    UNION ALL
    SELECT format('SELECT %s FROM %s', expressions, host) FROM (
        SELECT concat_ws(', ', pg_get_expr(polqual, host), pg_get_expr(polwithcheck, host))
          FROM pg_policy WHERE (tableoid, oid) = (class, object)
        UNION ALL
        SELECT pg_get_expr(conbin, host) FROM pg_constraint WHERE (tableoid, oid) = (class, object)
        UNION ALL
        SELECT concat_ws(', ', pg_get_expr(indexprs, host), pg_get_expr(indpred, host))
          FROM pg_index WHERE ('pg_class'::regclass, indexrelid) = (class, object)
    ) AS found (expressions) WHERE expressions <> ''
    UNION ALL
    SELECT format('SELECT %s FROM %s AS old, %2$s AS new', substring(pg_get_triggerdef(oid) FROM ' WHEN (.*) EXECUTE FUNCTION '), host)
      FROM pg_trigger WHERE (tableoid, oid) = (class, object) AND tgqual IS NOT NULL
$$;
COMMENT ON FUNCTION _idmint_query_of(regclass, oid, regclass) IS 'internal: a query that has the expressions of an object in it';

-- Each object's expressions are parsed against WITH queries that stand in for the tables and views as they will be.
CREATE FUNCTION _idmint_type_obstacles(columns idmint_column[], dependents idmint_dependent[]) RETURNS SETOF text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    -- For each such relation, by its OID: its level and its query.
    stand_ins constant jsonb := (
        SELECT jsonb_object_agg(rel::oid, jsonb_build_array(level, query)) FROM (
            SELECT rel, 0, format('SELECT %s FROM %s', (
                       SELECT string_agg(quote_ident(attname) || CASE WHEN attnum = ANY (attnums) THEN '::/* wide */bigint' || CASE WHEN attlen < 0 THEN '[]' ELSE '' END
                                                                        ELSE '' END,
                                         ', ' ORDER BY attnum)
                         FROM pg_attribute WHERE attrelid = rel AND attnum > 0 AND NOT attisdropped), rel)
              FROM (SELECT rel, array_agg(attnum) FROM unnest(columns) WHERE narrow GROUP BY rel) AS tables (rel, attnums)
            UNION ALL
            SELECT host, level, @extschema@._idmint_query_of(class, object, host) FROM unnest(dependents) WHERE object = host
        ) AS found (rel, level, query));
    tried record;
    used record;
    query text;
    fault text;
BEGIN
    FOR tried IN
        SELECT * FROM (SELECT class, object, host FROM unnest(dependents)
                       UNION
                       SELECT class, object, host
                         FROM unnest(columns), @extschema@._idmint_users_of('pg_class'::regclass, rel::oid, attnum::integer)
                        WHERE narrow) AS objects,
                      @extschema@._idmint_query_of(class, object, host) AS own
         WHERE own IS NOT NULL
    LOOP
        query := format('last AS (%s) SELECT', tried.own);
        FOR used IN
            WITH RECURSIVE below (class, object) AS (
                VALUES (tried.class::oid, tried.object)
                UNION
                SELECT refclassid, refobjid
                  FROM below,
                       LATERAL (SELECT class, object UNION ALL SELECT tableoid, oid FROM pg_rewrite WHERE ev_class = object) AS own (c, o)
                  JOIN pg_depend ON (classid, objid, refclassid) = (c, o, 'pg_class'::regclass)
            )
            SELECT object::regclass::text AS name, stand_ins -> object::text AS stand_in,
                   (SELECT quote_ident(relname) FROM pg_class WHERE oid = object) AS short
              FROM below WHERE object <> tried.object AND stand_ins ? object::text
             ORDER BY stand_ins -> object::text -> 0 DESC
        LOOP
            query := format('%s AS (%s), %s', used.short, used.stand_in ->> 1, regexp_replace(
                query, '(?<=[ (])' || regexp_replace(used.name, E'\\W', E'\\\\\\&', 'g') || E'(?![\\w$(])',
                replace(used.short, E'\\', E'\\\\'), 'g'));
        END LOOP;
        fault := NULL;
        BEGIN
            PERFORM @extschema@._idmint_as_owner(tried.host, 'WITH ' || query);
        EXCEPTION
            WHEN undefined_function OR ambiguous_function OR datatype_mismatch OR cannot_coerce THEN
                -- A whole row of a stand-in is a record, which no longer fits its table's type.
                fault := CASE WHEN sqlerrm !~ '[[:<:]]record[[:>:]]' THEN sqlerrm END;
            WHEN others THEN NULL;
        END;
        CONTINUE WHEN fault IS NULL;
        -- A stand-in has no row type, primary key or system columns. So the fault counts only if the old types do not have it too.
        BEGIN
            PERFORM @extschema@._idmint_as_owner(tried.host, 'WITH ' || regexp_replace(query, '::/[*] wide [*]/bigint([[][]])?', '', 'g'));
            RETURN NEXT format('%s cannot take a bigint: %s', pg_describe_object(tried.class, tried.object, 0), fault);
        EXCEPTION WHEN others THEN
            NULL;
        END;
    END LOOP;
END
$$;
COMMENT ON FUNCTION _idmint_type_obstacles(idmint_column[], idmint_dependent[])
    IS 'internal: what passes a widened column to something that takes only an integer';

-- What may still hold a key in 32 bits after a conversion. The catalog does not record it, so names are the evidence.

CREATE FUNCTION _idmint_convert_notes(tables regclass[], cols name[], columns idmint_column[], dependents idmint_dependent[])
RETURNS TABLE (topic text, note text) STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY
    -- Names are compared without case and underscores, and a table's also in the singular.
    WITH own AS (
        SELECT lower(replace(relname, '_', '')) COLLATE "C" AS plural, lower(replace(col, '_', '')) COLLATE "C" AS key
          FROM unnest(tables, cols) AS keys (tbl, col) JOIN pg_class ON oid = tbl
    ), endings AS (
        SELECT stem || tail AS ending
          FROM own, unnest(ARRAY['id', key]) AS tail,
               unnest(ARRAY[plural, regexp_replace(plural, 's$', ''), regexp_replace(plural, 'es$', ''),
                            regexp_replace(plural, 'ies$', 'y')]) AS stem
        UNION SELECT key FROM own WHERE key <> 'id'
    ), narrow_types AS (
        SELECT unnest('{smallint, integer, smallint[], integer[]}'::regtype[])::oid
    ), integers AS (
        SELECT attrelid, attname, format('%s.%I', attrelid::regclass, attname) AS name, lower(replace(attname, '_', '')) AS plain,
               attnum, attlen < 0 AS is_array
          FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
         WHERE atttypid IN (TABLE narrow_types) AND attnum > 0 AND attinhcount = 0 AND relkind IN ('r', 'p') AND relpersistence <> 't'
           AND c.oid >= 16384 AND (attrelid, attnum) NOT IN (SELECT rel::oid, attnum FROM unnest(columns))
           AND (attrelid, attnum) NOT IN (SELECT conrelid, unnest(conkey) FROM pg_constraint WHERE contype = 'f')
    ), routines AS MATERIALIZED (
        SELECT p.oid, proname, proargnames, words, is_concerned,
               (coalesce(proallargtypes, proargtypes::oid[]) || prorettype) && array(TABLE narrow_types) AS has_integers
          FROM @extschema@._idmint_routines_on(array(SELECT (rel, attname, attnum, true, inherited)::@extschema@.idmint_column FROM unnest(columns)),
                                               dependents) JOIN pg_proc p ON p.oid = routine
    ), named_like_keys AS (
        SELECT name, routine
          FROM (SELECT name, NULL::oid, plain FROM integers
                UNION ALL
                SELECT NULL, oid, lower(replace(unnest(proargnames), '_', '')) FROM routines WHERE has_integers
               ) AS names (name, routine, plain),
               regexp_replace(plain, 'ids$', 'id') AS singular, generate_series(1, length(singular)) AS start
         WHERE substr(singular, start) IN (TABLE endings)
    ), references_found (name, note) AS (
        SELECT name, CASE
                   WHEN name IN (SELECT name FROM named_like_keys) OR is_array AND plain IN (SELECT plural FROM own)
                        OR plain = 'parentid' AND attrelid IN (SELECT unnest(tables))
                   THEN CASE WHEN is_array THEN 'looks like an array of keys, and is not widened.'
                             ELSE 'looks like a reference but has no foreign key, so it is not widened.' END
                   WHEN plain LIKE '%id' AND EXISTS (
                       SELECT FROM pg_attribute kind, lower(replace(kind.attname, '_', '')) AS beside
                        WHERE kind.attrelid = integers.attrelid
                          AND (beside IN (left(plain, -2) || 'type', left(plain, -2) || 'kind', left(plain, -2) || 'table')
                               OR (plain, beside) = ('objectid', 'contenttypeid')))
                   THEN 'looks like a reference to any of several tables, and is not widened.'
                   WHEN attname ~ '(_id|_ID|[a-z]I[dD]|_by)s?$'
                        AND NOT EXISTS (SELECT FROM @extschema@._idmint_sequences_of(attrelid::regclass, attnum))
                   THEN 'may refer to some table, and is not widened.' END
          FROM integers
    ), notes (heading, line) AS (
        SELECT 'integer columns without a foreign key may hold keys', name || ' ' || found.note FROM references_found found WHERE found.note IS NOT NULL
        UNION
        SELECT 'functions may hold a key in an integer', format('Function %s may hold a key in an integer.', oid::regprocedure)
          FROM routines
         WHERE oid IN (SELECT routine FROM named_like_keys)
            OR is_concerned AND (has_integers OR words && '{integer, int, int4, smallint, int2}'
                                 OR oid IN (SELECT r.oid FROM routines r, unnest(words) AS word
                                             WHERE word IN (SELECT lower(proname) FROM routines WHERE has_integers)))
        UNION
        SELECT 'views cast to integer', format('View %s casts to integer, perhaps a key.', host)
          FROM unnest(dependents) WHERE object = host AND pg_get_viewdef(host) ~ '[)]::(integer|smallint)'
    )
    SELECT * FROM notes ORDER BY heading COLLATE "C", line COLLATE "C";
END
$$;
COMMENT ON FUNCTION _idmint_convert_notes(regclass[], name[], idmint_column[], idmint_dependent[])
    IS 'internal: the columns, functions and views that a conversion cannot mend';

CREATE FUNCTION _idmint_listed(names text[]) RETURNS text IMMUTABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT array_to_string(names[:8], ', ') || CASE WHEN cardinality(names) > 8 THEN format(' and %s more', cardinality(names) - 8) ELSE '' END
     WHERE cardinality(names) > 0
$$;
COMMENT ON FUNCTION _idmint_listed(text[]) IS 'internal: the first few names and a count of the rest, or NULL for none';

CREATE FUNCTION _idmint_published(columns idmint_column[]) RETURNS text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT @extschema@._idmint_listed(array(
        SELECT DISTINCT rel::text COLLATE "C" FROM unnest(columns)
         WHERE narrow AND rel IN (SELECT format('%I.%I', schemaname, tablename)::regclass FROM pg_publication_tables
                                   WHERE has_schema_privilege(schemaname, 'USAGE')) ORDER BY 1))
$$;
COMMENT ON FUNCTION _idmint_published(idmint_column[]) IS 'internal: the published tables among those of these columns, or NULL';

-- Migration tools discard the rows that a statement returns, so the notes are warnings too.
CREATE FUNCTION _idmint_warn(topics text[], notes text[]) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    told record;
BEGIN
    FOR told IN
        SELECT min(topic) AS topic, count(*), string_agg(note, E'\n' ORDER BY n) AS lines
          FROM unnest(topics, notes) WITH ORDINALITY AS listed (topic, note, n) GROUP BY coalesce(topic, note) ORDER BY min(n)
    LOOP
        IF told.count = 1 THEN
            RAISE WARNING '%', told.lines;
        ELSE
            RAISE WARNING '% %', told.count, told.topic USING DETAIL = told.lines;
        END IF;
    END LOOP;
END
$$;
COMMENT ON FUNCTION _idmint_warn(text[], text[]) IS 'internal: gives one warning for all the notes of each topic';

-- The serial and identity keys themselves.

CREATE FUNCTION _idmint_counted_columns(tbl regclass)
RETURNS TABLE (col name, expression text, identity text, inherited boolean)
STABLE ROWS 1 LANGUAGE sql SET search_path = pg_catalog, pg_temp SET quote_all_identifiers = off AS $$
    SELECT attname, expression, CASE attidentity WHEN 'a' THEN 'ALWAYS' WHEN 'd' THEN 'BY DEFAULT' END, attinhcount > 0
      FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum), pg_get_expr(adbin, adrelid) AS expression
     WHERE attrelid = tbl AND CASE WHEN attidentity <> '' OR expression ~ '^nextval[(].*::regclass[)]$'
                                   THEN @extschema@._idmint_base_type(tbl, attname) = ANY ('{smallint, integer, bigint}'::regtype[]) END
$$;
COMMENT ON FUNCTION _idmint_counted_columns(regclass) IS 'internal: the serial and identity columns of a table';

-- PL/pgSQL unpacks an array before its first statement, so the callers of this are written in SQL.
CREATE FUNCTION _idmint_limit_size(argument text, bytes integer) RETURNS void
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF bytes > 65536 THEN
        RAISE invalid_parameter_value USING MESSAGE = format('%s is larger than 64 kB', argument), HINT = 'That is room for 16,000 tables.';
    END IF;
END
$$;
COMMENT ON FUNCTION _idmint_limit_size(text, integer) IS 'internal: refuses an array that is too large';

CREATE FUNCTION _idmint_tables(tables regclass[]) RETURNS SETOF regclass
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    tbl regclass;
BEGIN
    IF tables IS NULL OR array_position(array(SELECT unnest(tables)), NULL) > 0 THEN
        RAISE null_value_not_allowed USING MESSAGE = 'tables must not be NULL, nor hold one';
    END IF;
    FOR tbl IN SELECT listed FROM unnest(tables) AS listed GROUP BY listed ORDER BY listed::text COLLATE "C" LOOP
        IF (SELECT relkind IN ('r', 'p') FROM pg_class WHERE oid = tbl) IS NOT TRUE THEN
            RAISE wrong_object_type USING MESSAGE = format('%s is not a table', tbl);
        END IF;
        RETURN NEXT tbl;
    END LOOP;
END
$$;
COMMENT ON FUNCTION _idmint_tables(regclass[]) IS 'internal: checks a list of tables, and returns each once, in order';

CREATE FUNCTION _idmint_counted_keys(tables regclass[], OUT tbl regclass, OUT col name) RETURNS SETOF record
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    FOR tbl IN SELECT @extschema@._idmint_tables(tables) LOOP
        RETURN QUERY
        SELECT tbl, attname FROM @extschema@._idmint_counted_columns(tbl) AS counted
          JOIN pg_attribute ON (attrelid, attname) = (tbl, counted.col)
         WHERE NOT inherited AND (SELECT attnum = ANY (conkey) FROM pg_constraint WHERE conrelid = tbl AND contype = 'p') IS NOT FALSE
         ORDER BY attnum;
    END LOOP;
END
$$;
COMMENT ON FUNCTION _idmint_counted_keys(regclass[])
    IS 'internal: those of these tables'' counted columns that are in the primary key, or all where there is none';

CREATE FUNCTION _idmint_old_values(tbl regclass, col name, layout id_layout, path text) RETURNS bigint[]
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    first_new constant bigint := @extschema@.snowflake_make(clock_timestamp(), 0, 0, layout);
    ends bigint[];
BEGIN
    IF (SELECT relforcerowsecurity FROM pg_class WHERE oid = tbl) AND current_setting('is_superuser')::boolean THEN
        -- Its owner cannot see every row. This reads them without a query, which could run the owner's code.
        SELECT ARRAY[0, max(@extschema@.snowflake_min(@extschema@._idmint_newest_id(member, attnum, layout), layout))] INTO ends
          FROM @extschema@._idmint_descendants(tbl) AS member JOIN pg_attribute ON attrelid = member AND attname = col COLLATE "C";
    ELSE
        ends := @extschema@._idmint_as_owner(tbl, @extschema@._idmint_reading(tbl, path) || format(
            'SELECT ARRAY[pg_catalog.min(%1$I), pg_catalog.max(%1$I)] FROM %2$s', col, tbl))::bigint[];
    END IF;
    IF ends[2] >= first_new AND first_new >= 0 OR ends[1] < 0 AND @extschema@._idmint_has_era(layout) THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('values in column "%s" of %s could meet future IDs', col, tbl),
            DETAIL = format('They run from %s to %s, and new IDs would start at %s.', ends[1], ends[2], first_new),
            HINT = 'Choose a layout with an earlier epoch, and with no era if there are negative values.';
    END IF;
    RETURN ends;
END
$$;
COMMENT ON FUNCTION _idmint_old_values(regclass, name, id_layout, text)
    IS 'internal: the lowest and highest value in a column, unless they could meet new IDs';

-- idmint_drop_partitions takes keys of the layout's first day for serials, and those that the column's own sequence could have given.
-- So a column that has come further, and will own no sequence, gets one that only records how far.
CREATE FUNCTION _idmint_keep_last_value(
    tbl regclass, col name, sequence regclass, layout id_layout, OUT before text[], OUT after text, OUT undo text
)
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT ARRAY[format('CREATE SEQUENCE %s;', kept), format('ALTER SEQUENCE %s OWNER TO %s;', kept, relowner::regrole),
                 format('SELECT pg_catalog.setval(%L, greatest(last_value, %s)) FROM %s;', kept, greatest(seqstart, 1), sequence)],
           format('ALTER SEQUENCE %s OWNED BY %s.%I;', kept, tbl, col), format('DROP SEQUENCE %s;', kept)
      FROM pg_sequence, pg_class c, format('%s.%I', relnamespace::regnamespace, left(relname || '_' || col, 24) || '_last_serial') AS kept
     WHERE seqrelid = sequence AND c.oid = tbl AND greatest(pg_sequence_last_value(sequence), seqstart) > @extschema@._idmint_first_day_ends(layout)
$$;
COMMENT ON FUNCTION _idmint_keep_last_value(regclass, name, regclass, id_layout)
    IS 'internal: the statements that record a sequence''s last value, where that could pass for an ID';

CREATE FUNCTION _idmint_convert_key(
    tbl regclass, col name, layout id_layout, path text,
    OUT statements text[], OUT way_back text[], OUT old_sequence regclass, OUT was_identity boolean, OUT has_negatives boolean
) LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    alter_column constant text := format('ALTER TABLE %s ALTER COLUMN %I', tbl, col);
    ends constant bigint[] := @extschema@._idmint_old_values(tbl, col, layout, path);
    sequence constant pg_sequence := (SELECT s FROM pg_sequence s WHERE seqrelid = pg_get_serial_sequence(tbl::text, col)::regclass);
    old record;
    kept record;
    next numeric;
BEGIN
    SELECT * INTO old FROM @extschema@._idmint_counted_columns(tbl) AS counted WHERE counted.col = _idmint_convert_key.col COLLATE "C";
    old_sequence := coalesce(sequence.seqrelid, (SELECT @extschema@._idmint_sequences_of(tbl, attnum) FROM pg_attribute
                                                  WHERE attrelid = tbl AND attname = col COLLATE "C" LIMIT 1));
    was_identity := old.identity IS NOT NULL;
    has_negatives := ends[1] < 0;
    SELECT * INTO kept FROM @extschema@._idmint_keep_last_value(
        tbl, col, CASE WHEN (was_identity OR sequence.seqrelid IS NULL) AND has_sequence_privilege(old_sequence, 'SELECT') THEN old_sequence END, layout);
    statements := kept.before || ARRAY[CASE WHEN was_identity THEN format('%s DROP IDENTITY;', alter_column) END, kept.after,
                                       format('%s SET DEFAULT %s(%L);', alter_column, '@extschema@.snowflake_generate', layout)];
    IF NOT was_identity THEN
        way_back := ARRAY[kept.undo, format('%s SET DEFAULT %s;', alter_column, old.expression)];
        IF sequence.seqmax < 9223372036854775807 THEN
            -- Fixtures set a column's sequence to its highest value.
            statements := statements || format('ALTER SEQUENCE %s AS bigint MAXVALUE 9223372036854775807;', old_sequence);
        END IF;
        RETURN;
    END IF;

    next := coalesce(pg_sequence_last_value(old_sequence)::numeric + sequence.seqincrement, sequence.seqstart);
    IF sequence.seqincrement > 0 AND ends[2] >= next THEN
        next := next + (div(ends[2] - next, sequence.seqincrement) + 1) * sequence.seqincrement;
    END IF;
    way_back := ARRAY[kept.undo, format('%s DROP DEFAULT;', alter_column), format(
        '%s ADD GENERATED %s AS IDENTITY (SEQUENCE NAME %s START WITH %s INCREMENT BY %s MINVALUE %s%s CACHE %s%s);',
        alter_column, old.identity, old_sequence, next, sequence.seqincrement, sequence.seqmin,
        CASE WHEN sequence.seqmax NOT IN (32767, 2147483647) THEN ' MAXVALUE ' || sequence.seqmax END,
        sequence.seqcache, CASE WHEN sequence.seqcycle THEN ' CYCLE' END)];
END
$$;
COMMENT ON FUNCTION _idmint_convert_key(regclass, name, id_layout, text)
    IS 'internal: the statements that change a key''s default and those that undo them, with NULLs among them, and what to know about it';

-- Locking all that a conversion changes.

CREATE FUNCTION _idmint_convert_locks(tables regclass[], columns idmint_column[], dependents idmint_dependent[]) RETURNS regclass[]
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE widened AS (SELECT * FROM unnest(columns) WHERE narrow), wanted (rel) AS (
        SELECT @extschema@._idmint_descendants(tbl)::oid FROM unnest(tables) AS tbl
        UNION SELECT rel FROM widened
        UNION SELECT host FROM unnest(dependents)
        UNION SELECT confrelid FROM widened JOIN pg_constraint ON conrelid = rel AND attnum = ANY (conkey)
    ), ranked (rel, depth) AS (
        -- An INSERT locks its table and then the one that it refers to, so this order does too.
        SELECT rel, 0 FROM wanted
        UNION
        SELECT confrelid, depth + 1 FROM ranked JOIN pg_constraint ON conrelid = rel AND confrelid NOT IN (0, rel) WHERE depth < 8
    )
    SELECT array_agg(rel::regclass ORDER BY depth, rel::regclass::text COLLATE "C")
      FROM (SELECT rel, max(depth) FROM ranked WHERE rel IN (TABLE wanted) GROUP BY rel) AS deepest (rel, depth) JOIN pg_class ON oid = rel
     WHERE relkind <> 'f' AND (pg_has_role(relowner, 'USAGE') OR has_table_privilege(rel, 'UPDATE'))
$$;
COMMENT ON FUNCTION _idmint_convert_locks(regclass[], idmint_column[], idmint_dependent[])
    IS 'internal: the tables and views that a conversion locks, in order';

-- LOCK on a view would lock all its tables too, and refuses a materialized one.
CREATE FUNCTION _idmint_lock_statement(rel regclass) RETURNS text STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT format(CASE WHEN relkind IN ('v', 'm') THEN 'ALTER TABLE %s OWNER TO %s' ELSE 'LOCK TABLE ONLY %s IN ACCESS EXCLUSIVE MODE' END,
                  rel, relowner::regrole)
      FROM pg_class WHERE oid = rel
$$;
COMMENT ON FUNCTION _idmint_lock_statement(regclass) IS 'internal: a statement that locks one table or view against all use';

-- Whoever waits while it holds other locks can close a circle. So it waits in earnest only for its first lock. If
-- another takes long, it lets all go before the server would look for a deadlock, and starts with that one.
CREATE FUNCTION _idmint_lock_all(relations regclass[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    patience constant text := current_setting('lock_timeout');
    first regclass := relations[1];
    rel regclass;
    deadline timestamptz;
BEGIN
    LOOP
        deadline := NULL;
        BEGIN
            FOREACH rel IN ARRAY first || relations LOOP
                EXECUTE @extschema@._idmint_lock_statement(rel);
                deadline := coalesce(deadline, clock_timestamp() + current_setting('deadlock_timeout')::interval / 2);
                PERFORM set_config('lock_timeout', greatest(1, round(extract(epoch FROM deadline - clock_timestamp()) * 1000))::text, true);
            END LOOP;
            PERFORM set_config('lock_timeout', patience, true);
            RETURN;
        EXCEPTION WHEN lock_not_available THEN
            IF deadline IS NULL THEN
                RAISE;
            END IF;
            first := rel;
        END;
    END LOOP;
END
$$;
COMMENT ON FUNCTION _idmint_lock_all(regclass[]) IS 'internal: locks tables and views against all use, without causing a deadlock';

CREATE FUNCTION _idmint_convert_lock(tables regclass[], cols name[], layout id_layout) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp SET jit = off AS $$
    SELECT @extschema@.snowflake_nextval(layout);  -- fails now, rather than in the next INSERT
    SELECT @extschema@._idmint_lock_all(@extschema@._idmint_convert_locks(tables, columns, array(SELECT @extschema@._idmint_dependents(columns))))
      FROM (SELECT array(SELECT @extschema@._idmint_key_columns(tables, cols)) OFFSET 0) AS found (columns)
$$;
COMMENT ON FUNCTION _idmint_convert_lock(regclass[], name[], id_layout)
    IS 'internal: takes the locks of a conversion, for its function and its script alike';

-- Putting the script of a conversion together.

CREATE FUNCTION _idmint_refuse_obstacles(action text, obstacles text[], hint text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF cardinality(obstacles) > 0 THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'cannot ' || action, DETAIL = (SELECT string_agg(line, E'\n' ORDER BY line COLLATE "C") FROM unnest(obstacles) AS line),
            HINT = CASE WHEN array_to_string(obstacles, '') ~ 'belongs to another role' THEN 'Run it as the role that owns all of this. ' ELSE '' END || hint;
    END IF;
END
$$;
COMMENT ON FUNCTION _idmint_refuse_obstacles(text, text[], text) IS 'internal: an error that lists the obstacles, if there are any';

-- A line break in a name would end a comment.
CREATE FUNCTION _idmint_comment(line text) RETURNS text IMMUTABLE STRICT LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT '-- ' || translate(line, E'\r\n', '  ')
$$;
COMMENT ON FUNCTION _idmint_comment(text) IS 'internal: a line as a comment in a script';

CREATE FUNCTION _idmint_fingerprint(statements text[]) RETURNS text STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT left(encode(sha256(convert_to(coalesce(string_agg(line, ' '), ''), 'UTF8')), 'hex'), 16) FROM unnest(statements) AS line WHERE line !~ '^--'
$$;
COMMENT ON FUNCTION _idmint_fingerprint(text[]) IS 'internal: a short text that changes when a script''s statements do';

-- The settings make constants in the objects' definitions read back as they were. The path is the caller's.
CREATE FUNCTION _idmint_convert_script(
    tables regclass[], cols name[], layout id_layout, path text,
    OUT opening text[], OUT statements text[], OUT closing text[], OUT topics text[], OUT notes text[]
) LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET quote_all_identifiers = off SET jit = off
SET datestyle = 'ISO' SET intervalstyle = 'postgres' SET extra_float_digits = 3 AS $$
DECLARE
    columns constant @extschema@.idmint_column[] := array(SELECT @extschema@._idmint_key_columns(tables, cols));
    dependents @extschema@.idmint_dependent[] := array(SELECT @extschema@._idmint_dependents(columns));
    phases constant text[] := '{drop, widen, repair, generate, rebuild, finish, touch}'::text[];
    way_back text[];
BEGIN
    PERFORM @extschema@._idmint_refuse_obstacles(
        CASE cardinality(tables) WHEN 1 THEN format('convert column "%s" of %s', cols[1], tables[1])
                                 ELSE format('convert these %s keys', cardinality(tables)) END,
        array(SELECT format('%s belongs to another role, %s', oid::regclass, relowner::regrole)
                FROM pg_class WHERE oid = ANY (tables) AND NOT @extschema@._idmint_can_act_as(relowner)
              UNION SELECT format('a widening of %s is under way', tbl) FROM @extschema@._idmint_shadowed() WHERE tbl IN (SELECT rel FROM unnest(columns))
              UNION SELECT @extschema@._idmint_convert_obstacles(columns, dependents)
              UNION SELECT @extschema@._idmint_type_obstacles(columns, dependents)
              UNION SELECT @extschema@._idmint_value_obstacles(columns, @extschema@.snowflake_make(clock_timestamp(), 0, 0, layout), path)),
        'Drop or change what is listed, convert, and create it again, all in one transaction.');

    -- The server would check a foreign key after each of its two tables.
    dependents := dependents || array(SELECT ('pg_constraint', object, host, 0)::@extschema@.idmint_dependent
                                        FROM @extschema@._idmint_foreign_keys(columns) AS found WHERE found.tables > 1);
    WITH keys AS (
        SELECT n, format('%s.%I', tbl, col) AS name, key.*
          FROM unnest(tables, cols) WITH ORDINALITY AS k (tbl, col, n), @extschema@._idmint_convert_key(tbl, col, layout, path) AS key
    ), objects AS (
        SELECT row_number() OVER (ORDER BY level, identity COLLATE "C", type) AS n, removal, creation, details
          FROM unnest(dependents), pg_identify_object(class, object, 0), @extschema@._idmint_rebuild(class, object, host)
    ), rewrites AS (
        SELECT row_number() OVER (ORDER BY rel NOT IN (SELECT unnest(tables)), rel::text COLLATE "C") AS n, rel,
               string_agg(format('ALTER COLUMN %I TYPE bigint', attname), ', ' ORDER BY attnum) AS changes,
               (SELECT sum(pg_total_relation_size(member)) FROM @extschema@._idmint_descendants(rel) AS member) AS size
          FROM unnest(columns) WHERE narrow AND NOT inherited GROUP BY rel
    ), touches AS (
        SELECT * FROM @extschema@._idmint_touches(columns, dependents)
    ), told (topic, note) AS (
        SELECT * FROM @extschema@._idmint_convert_notes(tables, cols, columns, dependents)
        UNION ALL
        SELECT 'functions belong to other roles', note FROM touches
        UNION ALL
        SELECT NULL, unnest(ARRAY[
            (SELECT format('This rewrites %s, and the tables cannot be used meanwhile. To avoid that, widen them first with idmint_widen().',
                           pg_size_pretty(sum(size))) FROM rewrites HAVING sum(size) > 100 * 1024 * 1024),
            'Widen the same columns on every subscriber first, or replication stops at the first new ID. These are published: '
                || @extschema@._idmint_published(columns) || '.',
            'Code that uses the old sequences, currval or lastval must use RETURNING. No default calls these any more: '
                || @extschema@._idmint_listed(array(SELECT old_sequence::text FROM keys ORDER BY n)) || '.',
            'These lose their identity and its sequence, and accept any explicit value: '
                || @extschema@._idmint_listed(array(SELECT name FROM keys WHERE was_identity ORDER BY n)) || '.',
            'Negative values are no IDs, and reading their time is an error. These hold some: '
                || @extschema@._idmint_listed(array(SELECT name FROM keys WHERE has_negatives ORDER BY n)) || '.',
            format('Old values stay, and read as the date of the layout''s epoch, %s. Keep the column that says when those rows were made.',
                   @extschema@.snowflake_timestamp(0::bigint, layout)),
            'The application''s own 32-bit fields, such as Django''s AutoField, cannot hold new IDs. Widen its models first.',
            CASE WHEN @extschema@.snowflake_max('infinity'::timestamptz, layout) NOT BETWEEN 0 AND 9007199254740991
                 THEN 'JavaScript rounds new IDs that reach it as numbers in JSON. Send them as strings.' END])
    ), steps (phase, n, texts) AS (
        SELECT 'drop', -n, ARRAY[removal] FROM objects
        UNION ALL
        SELECT 'widen', n, ARRAY[@extschema@._idmint_comment(format('Rewrites %s, %s with its indexes.', rel, pg_size_pretty(size))),
                                 @extschema@._idmint_owned(rel, format('ALTER TABLE %s %s;', rel, changes))] FROM rewrites
        UNION ALL
        SELECT 'repair', 0, array(SELECT @extschema@._idmint_index_repairs(columns))
        UNION ALL
        SELECT 'repair', n, ARRAY[format('ANALYZE %s;', rel)] FROM rewrites
        UNION ALL
        SELECT 'generate', n, keys.statements FROM keys
        UNION ALL
        SELECT 'rebuild', n, creation FROM objects
        UNION ALL
        SELECT 'finish', 0, array(SELECT @extschema@._idmint_constraint_repairs(columns))
        UNION ALL
        SELECT 'finish', n, details FROM objects
        UNION ALL
        SELECT 'touch', 0, array(SELECT statement FROM touches)
    )
    SELECT array(SELECT line FROM steps, unnest(texts) WITH ORDINALITY AS t (line, place) WHERE line IS NOT NULL
                  ORDER BY array_position(phases, phase), n, place),
           array_agg(topic), array_agg(note),
           array(SELECT @extschema@._idmint_comment('  ' || line) FROM keys, unnest(keys.way_back) WITH ORDINALITY AS t (line, place)
                  WHERE line IS NOT NULL ORDER BY n, place)
      INTO statements, topics, notes, way_back FROM told WHERE note IS NOT NULL;

    opening := ARRAY[
        'BEGIN;',
        CASE current_setting('lock_timeout') WHEN '0' THEN '-- It waits for its locks without limit. To set one: SET LOCAL lock_timeout = ''5s'';'
                                             ELSE format('SET LOCAL lock_timeout = %L;', current_setting('lock_timeout')) END,
        @extschema@._idmint_comment('Until the COMMIT, these are locked in ACCESS EXCLUSIVE mode, and nobody can read or write them: '
                                    || @extschema@._idmint_listed(@extschema@._idmint_convert_locks(tables, columns, dependents)::text[]) || '.'),
        '-- The next statement takes the locks. It fails if the schema or the role is not what this script was made for.',
        format('SELECT %s(%L, %L, %L, %L);', '@extschema@._idmint_convert_begin', tables, cols, layout, @extschema@._idmint_fingerprint(statements))];
    closing := 'COMMIT;'::text || array(SELECT @extschema@._idmint_comment(unnest(notes))) || '-- To go back (the columns stay bigint):'::text || way_back;
END
$$;
COMMENT ON FUNCTION _idmint_convert_script(regclass[], name[], id_layout, text)
    IS 'internal: the three parts of a conversion''s script, and its warnings';

-- Moving serial and identity keys to generated IDs.

-- These functions keep the caller's search_path, which event triggers and the tables' own expressions may need.
-- So they name nothing without its schema.
CREATE FUNCTION _idmint_convert_begin(tables regclass[], cols name[], layout id_layout, fingerprint text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    path constant pg_catalog.text := pg_catalog.current_setting('search_path');
BEGIN
    PERFORM @extschema@._idmint_convert_lock(tables, cols, layout);
    IF (@extschema@._idmint_fingerprint((@extschema@._idmint_convert_script(tables, cols, layout, path)).statements)
        OPERATOR(pg_catalog.=) fingerprint) IS NOT TRUE THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'this script was made for another schema, or by another role', HINT = 'Ask for the script again, as the role that runs it.';
    END IF;
END
$$;
COMMENT ON FUNCTION _idmint_convert_begin(regclass[], name[], id_layout, text)
    IS 'internal: takes a script''s locks, and checks that it is still right';

CREATE FUNCTION _idmint_convert_keys(tables regclass[], cols name[], dry_run boolean, layout id_layout) RETURNS SETOF text
LANGUAGE plpgsql AS $$
DECLARE
    path constant pg_catalog.text := pg_catalog.current_setting('search_path');
    script pg_catalog.record;
    line pg_catalog.text;
BEGIN
    -- What is refused is refused before any lock is taken.
    script := @extschema@._idmint_convert_script(tables, cols, layout, path);
    IF NOT dry_run THEN
        PERFORM @extschema@._idmint_convert_lock(tables, cols, layout);
        script := @extschema@._idmint_convert_script(tables, cols, layout, path);
        FOREACH line IN ARRAY script.statements LOOP
            EXECUTE line;
        END LOOP;
    END IF;
    PERFORM @extschema@._idmint_warn(script.topics, script.notes);
    RETURN QUERY SELECT pg_catalog.unnest(script.opening) UNION ALL SELECT pg_catalog.unnest(script.statements)
                 UNION ALL SELECT pg_catalog.unnest(script.closing);
END
$$;
COMMENT ON FUNCTION _idmint_convert_keys(regclass[], name[], boolean, id_layout)
    IS 'internal: returns the script of a conversion, and may run it';

CREATE FUNCTION idmint_convert(
    tbl regclass, col name, dry_run boolean DEFAULT true, layout id_layout DEFAULT 'twitter'
) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    stored constant pg_catalog.name := @extschema@._idmint_column_name(tbl, col);
    inherited boolean;
BEGIN
    IF tbl IS NULL OR col IS NULL OR layout IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'tbl, col and layout must not be NULL';
    END IF;
    PERFORM @extschema@._idmint_base_type(tbl, stored);
    SELECT counted.inherited INTO inherited FROM @extschema@._idmint_counted_columns(tbl) AS counted
     WHERE counted.col OPERATOR(pg_catalog.=) stored COLLATE pg_catalog."C";
    IF NOT inherited THEN
        RETURN QUERY SELECT @extschema@._idmint_convert_keys(ARRAY[tbl], ARRAY[stored], dry_run, layout);
    ELSIF inherited THEN
        RAISE 'column "%" of % is inherited', stored, tbl USING ERRCODE = 'wrong_object_type', HINT = 'Convert the parent table.';
    ELSIF @extschema@.idmint_default_layout(tbl, stored) OPERATOR(@extschema@.=) layout THEN
        RAISE NOTICE 'column "%" of % already takes its IDs from this layout', stored, tbl;
    ELSE
        RAISE 'column "%" of % is not a serial or identity column', stored, tbl USING
            ERRCODE = 'wrong_object_type', HINT = 'A bigint column with no sequence needs only ALTER COLUMN ... SET DEFAULT.';
    END IF;
END
$$;
COMMENT ON FUNCTION idmint_convert(regclass, name, boolean, id_layout)
    IS 'moves a serial or identity column to generated IDs; by default only returns the script';

CREATE FUNCTION _idmint_convert_tables(tables regclass[], dry_run boolean, layout id_layout) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    keys pg_catalog.record;
BEGIN
    SELECT pg_catalog.array_agg(tbl) AS tables, pg_catalog.array_agg(col) AS cols INTO keys FROM @extschema@._idmint_counted_keys(tables);
    IF layout IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'layout must not be NULL';
    ELSIF keys.tables IS NULL THEN
        RAISE NOTICE 'these tables have no serial or identity key';
    ELSE
        RETURN QUERY SELECT @extschema@._idmint_convert_keys(keys.tables, keys.cols, dry_run, layout);
    END IF;
END
$$;
COMMENT ON FUNCTION _idmint_convert_tables(regclass[], boolean, id_layout) IS 'internal: idmint_convert_tables, for a list of a safe size';

CREATE FUNCTION idmint_convert_tables(tables regclass[], dry_run boolean DEFAULT true, layout id_layout DEFAULT 'twitter')
RETURNS SETOF text LANGUAGE sql AS $$
    SELECT @extschema@._idmint_limit_size('tables'::pg_catalog.text, pg_catalog.pg_column_size(tables));
    SELECT @extschema@._idmint_convert_tables(tables, dry_run, layout)
$$;
COMMENT ON FUNCTION idmint_convert_tables(regclass[], boolean, id_layout)
    IS 'moves every serial and identity key of some tables to generated IDs; by default only returns the script';

-- What a widening adds to a table while it runs. The catalog is its only record, so these names say how far it has come.

CREATE FUNCTION _idmint_scaffold_name(content text) RETURNS name STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT ('idmint_widen_' || @extschema@._idmint_fingerprint(ARRAY[' ' || content]))::name
$$;
COMMENT ON FUNCTION _idmint_scaffold_name(text) IS 'internal: the name of a check, index, view or function that a widening adds';

CREATE FUNCTION _idmint_is_scaffold(object name) RETURNS boolean
IMMUTABLE RETURN object ~ '^(idmint_widen_[0-9a-f]{16}|~idmint_widen)$'::text;
COMMENT ON FUNCTION _idmint_is_scaffold(name) IS 'internal: whether this is such a name, or that of the trigger that copies a key';

CREATE FUNCTION _idmint_shadow(col name) RETURNS name STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT CASE WHEN octet_length(col) <= 51 THEN ('idmint_wide_' || col)::name ELSE @extschema@._idmint_scaffold_name(col::text) END
$$;
COMMENT ON FUNCTION _idmint_shadow(name) IS 'internal: the name of the bigint column that will take a column''s place';

CREATE FUNCTION _idmint_shadowed() RETURNS TABLE (tbl regclass, col name, shadow name, shadow_number smallint)
STABLE ROWS 2 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT tgrelid::regclass, narrow.attname, wide.attname, wide.attnum
      FROM pg_trigger JOIN pg_attribute narrow ON attrelid = tgrelid AND attnum > 0
      JOIN pg_attribute wide ON (wide.attrelid, wide.attname) = (tgrelid, @extschema@._idmint_shadow(narrow.attname))
     WHERE tgname = '~idmint_widen'
$$;
COMMENT ON FUNCTION _idmint_shadowed() IS 'internal: the columns that have a shadow, in partitions too';

-- A constraint that the swap has left NOT VALID says so in its comment, which also keeps what must come back.
CREATE FUNCTION _idmint_unvalidated_mark() RETURNS text IMMUTABLE RETURN 'idmint_widen has yet to validate this: '::text;
COMMENT ON FUNCTION _idmint_unvalidated_mark() IS 'internal: how the comment of such a constraint starts';

CREATE FUNCTION _idmint_marked_constraints() RETURNS TABLE (object oid, host regclass, record text)
STABLE ROWS 2 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT c.oid, conrelid::regclass, substr(description, length(mark) + 1)
      FROM @extschema@._idmint_unvalidated_mark() AS mark, pg_description JOIN pg_constraint c ON (c.tableoid, c.oid) = (classoid, objoid)
     WHERE starts_with(description, mark) AND conrelid <> 0
$$;
COMMENT ON FUNCTION _idmint_marked_constraints() IS 'internal: the constraints that have that comment';

CREATE FUNCTION _idmint_check_widenings() RETURNS TABLE (severity text, problem text, object text, detail text, hint text)
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT 'warning', 'widening_unfinished', tbl::text, min(detail),
           format('Unless its script is running, run the one that SELECT idmint_widen(''{}'', %L) returns%s.',
                  array_agg(DISTINCT format('%s.%I', tbl, col)), min(way_back))
      FROM (SELECT tbl, col, 'It has a shadow column, and a trigger that fills it.', ', or add undo => true' FROM @extschema@._idmint_shadowed()
            UNION ALL
            SELECT coalesce(pg_partition_root(host), host), attname, 'Its keys are bigint, but some constraints have yet to be validated.', ''
              FROM @extschema@._idmint_marked_constraints() JOIN pg_constraint ON oid = object
              JOIN pg_attribute ON attrelid = host AND attnum = ANY (conkey) AND atttypid = ANY ('{bigint, bigint[]}'::regtype[])
           ) AS begun (tbl, col, detail, way_back) JOIN pg_class ON oid = tbl
     WHERE NOT relispartition GROUP BY tbl
$$;
COMMENT ON FUNCTION _idmint_check_widenings() IS 'internal: widenings that were begun, and neither finished nor undone';

-- Which columns a widening is about, and what is built on them.

-- A key is a serial or identity column, as for a conversion. A primary key without one counts with its integer columns.
CREATE FUNCTION _idmint_integer_keys(tbl regclass) RETURNS SETOF name STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT col FROM (
        SELECT 1, col FROM @extschema@._idmint_counted_keys(ARRAY[tbl])
        UNION ALL
        SELECT CASE WHEN attnum = ANY (partattrs) THEN 3 ELSE 2 END, attname
          FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey) LEFT JOIN pg_partitioned_table ON partrelid = tbl
         WHERE (conrelid, contype) = (tbl, 'p')
           -- The planner may try this on any column first, and a system column would be an error.
           AND CASE WHEN attnum = ANY (conkey)
                    THEN @extschema@._idmint_base_type(tbl, attname) = ANY ('{smallint, integer, bigint}'::regtype[]) END
    ) AS keys (rank, col) ORDER BY rank FETCH FIRST ROW WITH TIES
$$;
COMMENT ON FUNCTION _idmint_integer_keys(regclass) IS 'internal: the columns that idmint_widen takes for a table''s key';

CREATE FUNCTION _idmint_named_column(written text, path text, OUT tbl regclass, OUT col name)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    parts constant text[] := regexp_match(CASE WHEN octet_length(written) <= 1024 THEN written END, '^(.+)[.]([^."]+|(?:[[:space:]]*"[^"]*")+[[:space:]]*)$');
    table_name constant text := parts[1];
BEGIN
    IF parts IS NULL THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('invalid column in also: "%s"', left(written, 64)), HINT = 'Write table.column, or schema.table.column.';
    END IF;
    PERFORM set_config('search_path', path, true);
    tbl := table_name::pg_catalog.regclass;
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
    col := @extschema@._idmint_column_name(tbl, btrim(parts[2], E' \t\r\n')::name);
    IF @extschema@._idmint_base_type(tbl, col) <> ALL ('{smallint, integer, bigint, smallint[], integer[], bigint[]}'::regtype[]) THEN
        RAISE datatype_mismatch USING MESSAGE = format('column "%s" of %s is neither an integer nor an array of them', col, tbl);
    END IF;
END
$$;
COMMENT ON FUNCTION _idmint_named_column(text, text) IS 'internal: the column that table.column means on this search path';

-- A table's columns are swapped together, so any that has a shadow already joins in.
CREATE FUNCTION _idmint_widen_columns(tables regclass[], cols name[]) RETURNS idmint_column[]
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    columns constant @extschema@.idmint_column[] := array(
        SELECT own FROM @extschema@._idmint_key_columns(tables, cols) AS own ORDER BY rel::text COLLATE "C", attnum);
    more record;
BEGIN
    SELECT array_agg(tbl) AS tables, array_agg(col) AS cols INTO more FROM @extschema@._idmint_shadowed()
     WHERE tbl IN (SELECT rel FROM unnest(columns)) AND (tbl, col) NOT IN (SELECT rel, attname FROM unnest(columns));
    RETURN CASE WHEN more.tables IS NULL THEN columns ELSE @extschema@._idmint_widen_columns(tables || more.tables, cols || more.cols) END;
END
$$;
COMMENT ON FUNCTION _idmint_widen_columns(regclass[], name[]) IS 'internal: all the columns of a widening';

CREATE FUNCTION _idmint_narrow(columns idmint_column[])
RETURNS TABLE (
    tbl regclass, col name, attnum smallint, shadow name, wide_type text, is_top boolean, is_leaf boolean, starts_not_null boolean
)
STABLE ROWS 3 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT rel, own.attname, own.attnum, @extschema@._idmint_shadow(own.attname), CASE WHEN attlen < 0 THEN 'bigint[]' ELSE 'bigint' END,
           NOT inherited, relkind = 'r',
           attnotnull AND NOT EXISTS (SELECT FROM pg_inherits JOIN pg_attribute above ON (attrelid, attname) = (inhparent, own.attname)
                                       WHERE inhrelid = rel AND above.attnotnull)
      FROM unnest(columns) AS own JOIN pg_attribute a ON (attrelid, a.attnum) = (rel, own.attnum) JOIN pg_class c ON c.oid = rel
     WHERE narrow
$$;
COMMENT ON FUNCTION _idmint_narrow(idmint_column[]) IS 'internal: what a widening needs to know of each column that it replaces';

CREATE FUNCTION _idmint_update_triggers(columns idmint_column[]) RETURNS TABLE (object oid, host regclass, is_guarded boolean)
STABLE ROWS 2 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT t.oid, tgrelid::regclass, (tgqual::text ~ format(':funcid %s ', '@extschema@._idmint_is_no_backfill'::regproc::oid)) IS TRUE
      FROM pg_trigger t JOIN pg_proc p ON p.oid = tgfoid, LATERAL (VALUES (16)) AS bits (on_update)
     WHERE tgrelid IN (SELECT rel FROM unnest(columns) WHERE narrow) AND tgtype & on_update <> 0 AND NOT @extschema@._idmint_is_scaffold(tgname)
       AND NOT (tgisinternal AND proname ~ '^(RI_FKey_|unique_key_recheck$)')
$$;
COMMENT ON FUNCTION _idmint_update_triggers(idmint_column[]) IS 'internal: the users'' triggers that a backfill would fire';

CREATE FUNCTION _idmint_widen_dependents(columns idmint_column[]) RETURNS idmint_dependent[]
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT array(SELECT found FROM @extschema@._idmint_dependents(columns) AS found
                  WHERE NOT EXISTS (SELECT FROM pg_trigger t WHERE (t.tableoid, t.oid) = (class, object) AND @extschema@._idmint_is_scaffold(tgname))
                    AND NOT EXISTS (SELECT FROM pg_class WHERE oid = host AND @extschema@._idmint_is_scaffold(relname)))
$$;
COMMENT ON FUNCTION _idmint_widen_dependents(idmint_column[])
    IS 'internal: what is built on these columns, but for a widening''s own objects';

CREATE FUNCTION _idmint_on_shadows(columns idmint_column[])
RETURNS TABLE (class regclass, object oid, host regclass, level integer, is_ours boolean)
STABLE ROWS 2 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT found.*, (@extschema@._idmint_is_scaffold((SELECT relname FROM pg_class WHERE oid = host))
                     OR (SELECT @extschema@._idmint_is_scaffold(tgname) FROM pg_trigger t WHERE (t.tableoid, t.oid) = (class, object))) IS TRUE
      FROM @extschema@._idmint_dependents(array(SELECT (tbl, shadow, shadow_number, true, false)::@extschema@.idmint_column
                                                  FROM @extschema@._idmint_shadowed() WHERE tbl IN (SELECT rel FROM unnest(columns)))) AS found
$$;
COMMENT ON FUNCTION _idmint_on_shadows(idmint_column[]) IS 'internal: what is built on the shadows of these columns';

-- Taking exclusive locks on busy tables. Whoever waits for one makes all others wait behind it, so this waits briefly, and tries again.

-- This lock stops no reader or writer. Autovacuum gives way to it, but only after deadlock_timeout.
CREATE FUNCTION _idmint_widen_reserve(relations regclass[]) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    rel regclass;
BEGIN
    PERFORM set_config('lock_timeout', (3 * setting::bigint)::text, true) FROM pg_settings WHERE name = 'deadlock_timeout';
    FOR rel IN SELECT listed FROM unnest(relations) AS listed JOIN pg_class ON oid = listed WHERE relkind IN ('r', 'p') LOOP
        EXECUTE format('LOCK TABLE ONLY %s IN SHARE UPDATE EXCLUSIVE MODE', rel);
    END LOOP;
END
$$;
COMMENT ON FUNCTION _idmint_widen_reserve(regclass[]) IS 'internal: keeps vacuum and changes of the schema away from some tables';

-- All the waits share one timeout. Applications lock parents and children in either order, so the order here varies too.
CREATE FUNCTION _idmint_widen_lock(relations regclass[]) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    patience constant interval := current_setting('idmint_widen.lock_timeout')::interval;
    direction constant integer := CASE WHEN random() < 0.5 THEN 1 ELSE -1 END;
    deadline constant timestamptz := clock_timestamp() + patience;
    rel regclass;
BEGIN
    FOR rel IN
        SELECT listed FROM unnest(relations) WITH ORDINALITY AS wanted (listed, n) JOIN pg_class ON oid = listed
         ORDER BY relkind IN ('r', 'p'), relispartition, n * direction
    LOOP
        PERFORM set_config('lock_timeout', ceil(extract(epoch FROM greatest(deadline - clock_timestamp(), patience / 20)) * 1000)::text, true);
        EXECUTE @extschema@._idmint_lock_statement(rel);
    END LOOP;
EXCEPTION WHEN lock_not_available THEN
    RAISE lock_not_available USING MESSAGE = format('%s is in use%s', rel, (
        SELECT ', longest by process ' || pid FROM pg_locks JOIN pg_stat_activity USING (pid)
         WHERE relation = rel AND datname = current_database() AND granted AND pid <> pg_backend_pid() ORDER BY xact_start NULLS FIRST LIMIT 1));
END
$$;
COMMENT ON FUNCTION _idmint_widen_lock(regclass[]) IS 'internal: locks tables and views against all use, or soon gives up';

-- One DO is one round trip, so a slow network cannot lengthen the time under the locks.
CREATE FUNCTION _idmint_under_locks(relations regclass[], precaution text, statements text[]) RETURNS text[]
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    body constant text[] := array(
        SELECT '        ' || regexp_replace(line, '^SELECT ', 'PERFORM ')
          FROM unnest(ARRAY[format('SELECT %s(%L);', '@extschema@._idmint_widen_reserve', relations), precaution,
                            format('SELECT %s(%L);', '@extschema@._idmint_widen_lock', relations)] || statements) AS line WHERE line IS NOT NULL);
    quote text := '$step$';
BEGIN
    WHILE strpos(array_to_string(body, ''), quote) > 0 LOOP
        quote := replace(quote, '$s', '$ss');
    END LOOP;
    RETURN CASE WHEN cardinality(statements) > 0 THEN
        ARRAY[format('DO %s BEGIN LOOP', quote), '    BEGIN'] || body || ARRAY[
            '        EXIT;',
            '    EXCEPTION WHEN lock_not_available OR deadlock_detected THEN RAISE NOTICE ''%; trying again'', sqlerrm;',
            '    END;',
            format('    COMMIT; PERFORM %s();', '@extschema@._idmint_widen_pause'),
            format('END LOOP; END %s;', quote)] END;
END
$$;
COMMENT ON FUNCTION _idmint_under_locks(regclass[], text, text[])
    IS 'internal: the lines of a block that runs statements in one transaction, once it gets their locks; NULL for no statements';

CREATE FUNCTION _idmint_widen_pause() RETURNS void RETURN pg_catalog.pg_sleep(0.3::float8 + pg_catalog.random());
COMMENT ON FUNCTION _idmint_widen_pause() IS 'internal: lets the application catch up between two attempts at a lock';

-- The backfill of a widening. It goes by pages, so the keys' values do not matter.

-- Whoever can set the setting must also be able to become the table's owner, who could disable its triggers anyway.
CREATE FUNCTION _idmint_is_no_backfill(tbl regclass) RETURNS boolean STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF current_setting('idmint_widen.filling', true) IS DISTINCT FROM 'on' THEN
        RETURN true;
    END IF;
    RETURN (SELECT pg_has_role(session_user, relowner, 'MEMBER') FROM pg_class WHERE oid = tbl) IS NOT TRUE;
END
$$;
COMMENT ON FUNCTION _idmint_is_no_backfill(regclass)
    IS 'internal: the condition that keeps a table''s update triggers out of a widening''s backfill';

CREATE FUNCTION _idmint_fill_pages(tbl regclass, first bigint, last bigint, skip_locked boolean, path text) RETURNS bigint
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
DECLARE
    statement text;
    filled bigint;
BEGIN
    PERFORM set_config('lock_timeout', ceil(extract(epoch FROM current_setting('idmint_widen.lock_timeout')::interval) * 1000)::text, true),
            set_config('idmint_widen.filling', 'on', true);
    EXECUTE format('LOCK TABLE ONLY %s IN ROW EXCLUSIVE MODE', tbl);
    SELECT format('WITH filled AS (UPDATE ONLY %s SET %s WHERE %s RETURNING 1) SELECT pg_catalog.count(*) FROM filled', _idmint_fill_pages.tbl, copies,
                  CASE WHEN skip_locked THEN format('ctid = ANY (array(SELECT ctid FROM ONLY %s WHERE %s FOR NO KEY UPDATE SKIP LOCKED))',
                                                    _idmint_fill_pages.tbl, rows) ELSE rows END)
      INTO statement
      FROM (SELECT string_agg(format('%I = %I', shadow, col), ', '),
                   format('ctid >= ''(%s,0)'' AND ctid < ''(%s,0)'' AND (%s)', first, last,
                          string_agg(format('%I IS NULL AND %I IS NOT NULL', shadow, col), ' OR '))
              FROM @extschema@._idmint_shadowed() AS found WHERE found.tbl = _idmint_fill_pages.tbl) AS parts (copies, rows)
     WHERE copies IS NOT NULL AND NOT EXISTS (
               SELECT FROM @extschema@._idmint_update_triggers(ARRAY[(tbl, NULL, NULL, true, false)::@extschema@.idmint_column]) WHERE NOT is_guarded);
    IF statement IS NULL THEN
        PERFORM @extschema@._idmint_refuse_stale_script();
    ELSIF (SELECT relforcerowsecurity FROM pg_class WHERE oid = tbl) AND NOT @extschema@._idmint_table_has_code(tbl, true) THEN
        EXECUTE @extschema@._idmint_reading(tbl, path) || statement INTO filled;
    ELSE
        filled := @extschema@._idmint_as_owner(tbl, @extschema@._idmint_reading(tbl, path) || statement)::bigint;
    END IF;
    RETURN filled;
-- The last is what a row gives that a writer has just moved to another partition.
EXCEPTION WHEN lock_not_available OR deadlock_detected OR serialization_failure THEN
    RETURN NULL;
END
$$;
COMMENT ON FUNCTION _idmint_fill_pages(regclass, bigint, bigint, boolean, text)
    IS 'internal: fills the shadows in some pages, and returns the number of rows, or NULL if one was locked for too long';

-- A procedure that commits can have no SET clause, so it sets its search path in each transaction.
CREATE PROCEDURE _idmint_widen_fill(tbl regclass) LANGUAGE plpgsql AS $$
DECLARE
    path constant pg_catalog.text := pg_catalog.current_setting('search_path');
    began constant pg_catalog.timestamptz := pg_catalog.clock_timestamp();
    told pg_catalog.timestamptz := began;
    plan pg_catalog.record;
    file pg_catalog.oid;
    page bigint;
    filled bigint;
    done bigint := 0;
BEGIN
    LOOP
        PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
        -- VACUUM FULL moves the rows, and the pass starts again. Rows that are written later need no filling.
        IF file IS DISTINCT FROM pg_relation_filenode(tbl) THEN
            SELECT relfilenode, 0 INTO file, page FROM pg_class WHERE oid = tbl;
            SELECT pages, greatest(1, current_setting('idmint_widen.batch_size')::bigint / density)::bigint AS step INTO plan
              FROM pg_class, LATERAL (SELECT pg_relation_size(tbl) / current_setting('block_size')::bigint,
                                             CASE WHEN reltuples > 0 AND relpages > 0 THEN greatest(1, reltuples / relpages) ELSE 200 END) AS size (pages, density)
             WHERE oid = tbl;
        END IF;
        EXIT WHEN (page < plan.pages) IS NOT TRUE;
        filled := @extschema@._idmint_fill_pages(tbl, page, page + plan.step, false, path);
        IF filled IS NULL THEN
            -- Only the locked rows are left for the next attempt.
            done := done + coalesce(@extschema@._idmint_fill_pages(tbl, page, page + plan.step, true, path), 0);
        ELSE
            done := done + filled;
            page := least(page + plan.step, plan.pages);
        END IF;
        IF clock_timestamp() > told + interval '5 s' OR page = plan.pages THEN
            told := clock_timestamp();
            RAISE NOTICE '%: % rows done, % of its pages; %', tbl, done, 100 * page / plan.pages || '%', CASE
                WHEN filled IS NULL THEN 'waiting for a locked row'
                ELSE format('about %s left', date_trunc('second', (told - began) * (plan.pages - page) / page)) END;
        END IF;
        COMMIT;
        PERFORM CASE WHEN filled IS NULL THEN @extschema@._idmint_widen_pause()
                     ELSE pg_catalog.pg_sleep_for(pg_catalog.current_setting('idmint_widen.pause')::interval) END;
    END LOOP;
END
$$;
COMMENT ON PROCEDURE _idmint_widen_fill(regclass) IS 'internal: fills the shadows of a table, committing each batch';  -- noqa: LT01

-- Adding shadow columns that follow the keys, and taking them away.

-- One check proves that the backfill has missed no row. The other lets SET NOT NULL skip its scan, after the first has gone with
-- the old column. Each is named after what it says, so that one which no longer fits is replaced.
CREATE FUNCTION _idmint_shadow_checks(columns idmint_column[])
RETURNS TABLE (tbl regclass, name name, test text, outlives boolean, is_valid boolean)
STABLE ROWS 2 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT tbl, name, test, outlives, (SELECT convalidated FROM pg_constraint WHERE (conrelid, conname) = (tbl, name))
      FROM (SELECT tbl, string_agg(format('%I IS NOT DISTINCT FROM %I::%s', shadow, col, wide_type), ' AND ' ORDER BY attnum), false
              FROM @extschema@._idmint_narrow(columns) WHERE is_top GROUP BY tbl
            UNION ALL
            SELECT tbl, string_agg(format('%I IS NOT NULL', shadow), ' AND ' ORDER BY attnum), true
              FROM @extschema@._idmint_narrow(columns) WHERE starts_not_null GROUP BY tbl) AS checks (tbl, test, outlives),
           @extschema@._idmint_scaffold_name(test) AS name
$$;
COMMENT ON FUNCTION _idmint_shadow_checks(idmint_column[])
    IS 'internal: the checks on the shadows; is_valid is NULL for one that is missing';

CREATE FUNCTION _idmint_copier(tbl regclass) RETURNS text STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT coalesce((SELECT tgfoid::regprocedure::text FROM pg_trigger WHERE (tgrelid, tgname) = (tbl, '~idmint_widen')),
                    format('%s.%I()', relnamespace::regnamespace, @extschema@._idmint_scaffold_name(tbl::text)))
      FROM pg_class WHERE oid = tbl
$$;
COMMENT ON FUNCTION _idmint_copier(regclass) IS 'internal: the trigger function that keeps a table''s shadows up to date';

CREATE FUNCTION _idmint_replace_triggers(columns idmint_column[], guarded boolean) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT line
      FROM @extschema@._idmint_update_triggers(columns), @extschema@._idmint_rebuild('pg_trigger'::regclass, object, host),
           LATERAL (VALUES (1, ARRAY[removal]), (2, ARRAY[@extschema@._idmint_trigger_creation(object, guarded)]), (3, details)) AS steps (step, lines),
           unnest(lines) WITH ORDINALITY AS listed (line, n)
     WHERE is_guarded <> guarded AND line IS NOT NULL ORDER BY step, object, n
$$;
COMMENT ON FUNCTION _idmint_replace_triggers(idmint_column[], boolean)
    IS 'internal: the statements that make the users'' update triggers skip the backfill, or that undo this';

CREATE FUNCTION _idmint_drop_checks(columns idmint_column[], keep_wanted boolean) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT format('ALTER TABLE %s DROP CONSTRAINT %I;', conrelid::regclass, conname) FROM pg_constraint
     WHERE conrelid IN (SELECT rel FROM unnest(columns)) AND coninhcount = 0 AND @extschema@._idmint_is_scaffold(conname)
       AND NOT (keep_wanted AND (conrelid, conname) IN (SELECT tbl, name FROM @extschema@._idmint_shadow_checks(columns)))
     ORDER BY oid
$$;
COMMENT ON FUNCTION _idmint_drop_checks(idmint_column[], boolean)
    IS 'internal: the statements that drop a widening''s checks, or those that no longer fit';

-- The trigger's name puts it after the users' own. It also fires for rows that replication brings.
CREATE FUNCTION _idmint_add_shadows(columns idmint_column[]) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH tables AS (
        SELECT tbl, string_agg(format('ADD COLUMN %I %s', shadow, wide_type), ', ' ORDER BY attnum)
                        FILTER (WHERE (tbl, col) NOT IN (SELECT tbl, col FROM @extschema@._idmint_shadowed())) AS additions,
               string_agg(format('new.%I := new.%I;', shadow, col), ' ' ORDER BY attnum) AS copies,
               string_agg(format('new.%I IS DISTINCT FROM new.%I::%s', shadow, col, wide_type), ' OR ' ORDER BY attnum) AS differs
          FROM @extschema@._idmint_narrow(columns) WHERE is_top GROUP BY tbl
    )
    SELECT line FROM (
        SELECT 1, tbl, n, line FROM tables JOIN pg_class ON oid = tbl, @extschema@._idmint_copier(tbl) AS copier, unnest(ARRAY[
                   format('ALTER TABLE %s %s;', tbl, additions),
                   format('CREATE OR REPLACE FUNCTION %s RETURNS trigger LANGUAGE plpgsql AS %L;', copier, format('BEGIN %s RETURN new; END', copies)),
                   CASE WHEN pg_get_userbyid(relowner) <> current_user THEN format('ALTER FUNCTION %s OWNER TO %s;', copier, relowner::regrole) END,
                   format('CREATE OR REPLACE TRIGGER "~idmint_widen" BEFORE INSERT OR UPDATE ON %s FOR EACH ROW WHEN (%s) EXECUTE FUNCTION %s;',
                          tbl, differs, copier),
                   format('ALTER TABLE %s ENABLE ALWAYS TRIGGER "~idmint_widen";', tbl)]) WITH ORDINALITY AS lines (line, n)
         WHERE additions IS NOT NULL AND line IS NOT NULL
        UNION ALL
        SELECT 2, NULL, n, line FROM @extschema@._idmint_drop_checks(columns, true) WITH ORDINALITY AS lines (line, n)
        UNION ALL
        SELECT 3, tbl, outlives::integer, format('ALTER TABLE %s ADD CONSTRAINT %I CHECK (%s) NOT VALID;', tbl, name, test)
          FROM @extschema@._idmint_shadow_checks(columns) WHERE is_valid IS NULL
        UNION ALL
        SELECT 4, NULL, n, line FROM @extschema@._idmint_replace_triggers(columns, true) WITH ORDINALITY AS lines (line, n)
    ) AS lines (step, tbl, n, line) ORDER BY step, tbl::text COLLATE "C", n
$$;
COMMENT ON FUNCTION _idmint_add_shadows(idmint_column[])
    IS 'internal: the statements that add the shadows, their trigger and their checks, as far as those are missing';

CREATE FUNCTION _idmint_fill_shadows(columns idmint_column[]) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH open AS (SELECT * FROM @extschema@._idmint_shadow_checks(columns) WHERE is_valid IS NOT TRUE)
    SELECT line FROM (
        SELECT 1, format('CALL %s(%L);', '@extschema@._idmint_widen_fill', member)
          FROM open, @extschema@._idmint_descendants(tbl) AS member JOIN pg_class ON oid = member WHERE relkind = 'r' AND NOT outlives
        UNION ALL
        SELECT 2, @extschema@._idmint_acting(tbl, format('ALTER TABLE %s %s;', tbl, string_agg(format('VALIDATE CONSTRAINT %I', name), ', ' ORDER BY name)))
          FROM open GROUP BY tbl
    ) AS lines (step, line) ORDER BY step, line COLLATE "C"
$$;
COMMENT ON FUNCTION _idmint_fill_shadows(idmint_column[])
    IS 'internal: the statements that fill the shadows and prove it, unless that is done';

CREATE FUNCTION _idmint_drop_copier(tbl regclass) RETURNS text[] STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT ARRAY[format('DROP TRIGGER "~idmint_widen" ON %s;', tbl), format('DROP FUNCTION %s;', @extschema@._idmint_copier(tbl))]
$$;
COMMENT ON FUNCTION _idmint_drop_copier(regclass) IS 'internal: the statements that drop the trigger that copies a key';

CREATE FUNCTION _idmint_drop_shadows(columns idmint_column[]) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT unnest(array(SELECT @extschema@._idmint_drop_stand_ins(columns)) || array(SELECT @extschema@._idmint_replace_triggers(columns, false))
                  || array(SELECT @extschema@._idmint_drop_checks(columns, false))
                  || array(SELECT format('DROP INDEX %s;', index) FROM @extschema@._idmint_scaffold_indexes(columns) AS index))
    UNION ALL
    (SELECT unnest(@extschema@._idmint_drop_copier(tbl)
                   || format('ALTER TABLE %s %s;', tbl, string_agg(format('DROP COLUMN %I', shadow), ', ' ORDER BY shadow_number)))
       FROM @extschema@._idmint_shadowed() WHERE tbl IN (SELECT rel FROM unnest(columns) WHERE NOT inherited) GROUP BY tbl ORDER BY tbl)
$$;
COMMENT ON FUNCTION _idmint_drop_shadows(idmint_column[])
    IS 'internal: the statements that remove all traces of a widening that has not swapped';

-- Building each index of a key again on its shadow, and putting it in the old one's place.

-- Only a bare name can be a column: not a part of a literal, a function, a type, an option or a field of EXTRACT. If one were
-- missed, the index would go with the old column, and the swap would fail and change nothing.
CREATE FUNCTION _idmint_on_shadow_columns(definition text, cols name[]) RETURNS text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT string_agg(CASE WHEN before NOT IN ('.', '::', 'EXTRACT(', 'COLLATE ', 'USING ') AND after NOT IN ('(', '.', '=', ' =>')
                           THEN coalesce((SELECT quote_ident(@extschema@._idmint_shadow(col)) FROM unnest(cols) AS col WHERE quote_ident(col) = token), token)
                           ELSE token END, '' ORDER BY n)
      FROM (SELECT n, found[1], lag(found[1], 1, '') OVER (ORDER BY n), lead(found[1], 1, '') OVER (ORDER BY n)
              FROM regexp_matches(definition, '(?:''[^'']*'')+|(?:"[^"]*")+|EXTRACT[(]|COLLATE |USING |[[:alnum:]_$]+|::| =>|.', 'g')
                   WITH ORDINALITY AS tokens (found, n)) AS tokens (n, token, before, after)
$$;
COMMENT ON FUNCTION _idmint_on_shadow_columns(text, name[])
    IS 'internal: an index''s definition, with the shadows in place of these columns';

CREATE FUNCTION _idmint_index_twin(
    index regclass, onto text, cols name[], OUT name name, OUT twin text, OUT creation text, OUT is_unique boolean
)
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT name, format('%s.%I', relnamespace::regnamespace, name),
           concat('CREATE ', kind, 'INDEX CONCURRENTLY ', name, ' ON ', onto, ' ', @extschema@._idmint_on_shadow_columns(body, cols),
                  (SELECT ' TABLESPACE ' || quote_ident(spcname) FROM pg_tablespace WHERE oid = reltablespace),
                  @extschema@._idmint_on_shadow_columns(condition, cols), ';'), indisunique
      FROM pg_index JOIN pg_class ON oid = indexrelid,
           LATERAL (SELECT CASE WHEN indisunique THEN 'UNIQUE ' ELSE '' END, coalesce(' WHERE ' || pg_get_expr(indpred, indrelid), '')) AS parts (kind, condition),
           substr(pg_get_indexdef(index), length(format('CREATE %sINDEX %I ON %s ', kind, relname, indrelid::regclass)) + 1) AS rest,
           left(rest, length(rest) - length(condition)) AS body,
           @extschema@._idmint_scaffold_name(concat(index, @extschema@._idmint_on_shadow_columns(rest, cols), kind, reltablespace)) AS name
     WHERE indexrelid = index
$$;
COMMENT ON FUNCTION _idmint_index_twin(regclass, text, name[]) IS 'internal: the index that will replace one, named after what it holds';

CREATE FUNCTION _idmint_replaced_indexes(columns idmint_column[]) RETURNS TABLE (index regclass, tbl regclass, cols name[], is_leaf boolean)
STABLE ROWS 3 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT index, indrelid::regclass, array(SELECT attname FROM unnest(columns) WHERE narrow AND rel = indrelid), relkind = 'i'
      FROM @extschema@._idmint_indexes_on(columns) AS index JOIN pg_index ON indexrelid = index JOIN pg_class ON oid = index
     WHERE NOT @extschema@._idmint_is_scaffold(relname)
$$;
COMMENT ON FUNCTION _idmint_replaced_indexes(idmint_column[]) IS 'internal: the users'' indexes on the narrow columns';

CREATE FUNCTION _idmint_scaffold_indexes(columns idmint_column[]) RETURNS SETOF regclass
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT indexrelid::regclass FROM pg_index JOIN pg_class ON oid = indexrelid
     WHERE indrelid IN (SELECT rel FROM unnest(columns)) AND @extschema@._idmint_is_scaffold(relname) ORDER BY 1
$$;
COMMENT ON FUNCTION _idmint_scaffold_indexes(idmint_column[]) IS 'internal: the indexes that a widening has added so far';

-- Unique indexes come last, because upserts can fail while they stand beside the old ones. A concurrent build also waits for
-- the snapshots from before the backfill, which would see NULL after the swap. So if no index is needed, an empty one is built.
CREATE FUNCTION _idmint_build_indexes(columns idmint_column[]) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH twins AS (
        SELECT twin, creation, is_unique FROM @extschema@._idmint_replaced_indexes(columns), @extschema@._idmint_index_twin(index, tbl::text, cols) WHERE is_leaf
    ), wanted AS (
        TABLE twins
        UNION ALL
        (SELECT format('%s.%I', relnamespace::regnamespace, name), format('CREATE INDEX CONCURRENTLY %I ON %s (%I) WHERE false;', name, tbl, col), false
           FROM @extschema@._idmint_narrow(columns) JOIN pg_class ON oid = tbl, @extschema@._idmint_scaffold_name('empty ' || tbl) AS name
          WHERE is_leaf AND NOT EXISTS (TABLE twins) ORDER BY tbl, attnum LIMIT 1)
    ), built AS (
        SELECT index, indisvalid AND index::text IN (SELECT twin FROM wanted) AS is_good
          FROM @extschema@._idmint_scaffold_indexes(columns) AS index JOIN pg_index ON indexrelid = index
    )
    SELECT line FROM (
        SELECT 0, format('DROP INDEX CONCURRENTLY %s;', index) FROM built WHERE NOT is_good
        UNION ALL
        SELECT 1 + is_unique::integer, creation FROM wanted WHERE twin NOT IN (SELECT index::text FROM built WHERE is_good)
    ) AS lines (step, line) ORDER BY step, line COLLATE "C"
$$;
COMMENT ON FUNCTION _idmint_build_indexes(idmint_column[])
    IS 'internal: the statements that build the missing indexes, and drop those that failed';

-- As in a dump, a partitioned index is made for the parent alone, and its partitions are attached. That reads no rows.
CREATE FUNCTION _idmint_adopt_indexes(columns idmint_column[]) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH indexes AS (
        SELECT index, tbl, cols, is_leaf, relname, reloptions, k.oid AS key, conname, contype,
               (SELECT quote_ident(spcname) FROM pg_tablespace WHERE oid = reltablespace) AS place
          FROM @extschema@._idmint_replaced_indexes(columns) JOIN pg_class c ON c.oid = index
          LEFT JOIN pg_constraint k ON (conindid, conrelid) = (index, tbl) AND contype IN ('p', 'u')
    )
    SELECT line FROM (
        SELECT 1, index, CASE WHEN key IS NULL THEN format('ALTER INDEX %s RENAME TO %I;', twin, relname)
                              ELSE format('ALTER TABLE %s ADD CONSTRAINT %I %s USING INDEX %I;', tbl, conname,
                                          CASE contype WHEN 'p' THEN 'PRIMARY KEY' ELSE 'UNIQUE' END, name) END
          FROM indexes, @extschema@._idmint_index_twin(index, tbl::text, cols) WHERE is_leaf
        UNION ALL
        SELECT 1, index, @extschema@._idmint_owned(tbl, CASE
                   WHEN key IS NULL THEN concat(pg_get_indexdef(index), ';', ' ALTER INDEX ' || index || ' SET TABLESPACE ' || place || ';')
                   ELSE concat(format('ALTER TABLE ONLY %s ADD CONSTRAINT %I %s', tbl, conname, pg_get_constraintdef(key)),
                               ' WITH ' || @extschema@._idmint_options(reloptions, ''::text), ' USING INDEX TABLESPACE ' || place, ';') END)
          FROM indexes WHERE NOT is_leaf
        UNION ALL
        SELECT DISTINCT ON (index, own.attnum) 2, index, format('ALTER TABLE %s RENAME COLUMN %I TO %I;', index, @extschema@._idmint_shadow(own.attname), own.attname)
          FROM indexes JOIN pg_index ON indexrelid = index JOIN pg_attribute own ON attrelid = tbl AND attnum = ANY (indkey) AND attname = ANY (cols)
         WHERE is_leaf
        UNION ALL
        SELECT 3, index, format('ALTER INDEX %s ATTACH PARTITION %s;', inhparent::regclass, index) FROM indexes JOIN pg_inherits ON inhrelid = index
        UNION ALL
        SELECT 4, index, line FROM indexes, LATERAL (
                   SELECT @extschema@._idmint_index_details(index) UNION ALL SELECT @extschema@._idmint_labels('pg_class'::regclass, index::oid)
                   UNION ALL SELECT @extschema@._idmint_labels('pg_constraint'::regclass, key)) AS lines (line)
    ) AS lines (step, index, line) ORDER BY step, index::text COLLATE "C", line COLLATE "C"
$$;
COMMENT ON FUNCTION _idmint_adopt_indexes(idmint_column[])
    IS 'internal: the statements that give the new indexes the names and roles of the old';

-- Materialized views take too long to fill under the swap's lock. So each gets a stand-in beforehand, which reads the shadows, and
-- so does each view between it and the tables.

CREATE FUNCTION _idmint_stand_ins(dependents idmint_dependent[])
RETURNS TABLE (view regclass, level integer, kind text, own_name name, name name, stand_in text, is_filled boolean)
STABLE ROWS 2 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE views AS (SELECT host, level FROM unnest(dependents) WHERE object = host), needed (rel) AS (
        SELECT host::oid FROM views JOIN pg_class ON oid = host WHERE relkind = 'm' AND relispopulated
        UNION
        SELECT host FROM needed JOIN pg_rewrite r ON (ev_class, rulename) = (rel, '_RETURN')
          JOIN pg_depend ON (classid, objid) = (r.tableoid, r.oid)
          JOIN views ON refobjid IN (host, (SELECT reltype FROM pg_class WHERE oid = host))
    )
    SELECT host, level, CASE relkind WHEN 'v' THEN 'VIEW' ELSE 'MATERIALIZED VIEW' END, relname, name,
           format('%s.%I', relnamespace::regnamespace, name), relkind = 'm' AND relispopulated
      FROM needed JOIN views ON host = rel JOIN pg_class ON oid = rel, @extschema@._idmint_scaffold_name(host::text) AS name
$$;
COMMENT ON FUNCTION _idmint_stand_ins(idmint_dependent[]) IS 'internal: the views that need a stand-in, and its name';

CREATE FUNCTION _idmint_drop_stand_ins(columns idmint_column[]) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT (@extschema@._idmint_rebuild(class, object, host)).removal FROM @extschema@._idmint_on_shadows(columns)
     WHERE is_ours AND object = host ORDER BY level DESC, object
$$;
COMMENT ON FUNCTION _idmint_drop_stand_ins(idmint_column[]) IS 'internal: the statements that drop the stand-ins of an earlier run';

-- A definition names the old columns and views. So those step aside while it is read, and the new ones borrow their names.
CREATE FUNCTION _idmint_define_stand_ins(columns idmint_column[], dependents idmint_dependent[]) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH views AS (SELECT * FROM @extschema@._idmint_stand_ins(dependents)), renames (what, old, new, aside) AS (
        SELECT format('TABLE %s RENAME COLUMN %%I', replace(tbl::text, '%', '%%')), col, shadow, @extschema@._idmint_scaffold_name('aside ' || col)
          FROM @extschema@._idmint_narrow(columns) WHERE is_top AND EXISTS (TABLE views)
        UNION ALL
        SELECT format('%s %s.%%I RENAME', kind, replace(relnamespace::regnamespace::text, '%', '%%')), own_name, name,
               @extschema@._idmint_scaffold_name('aside ' || view)
          FROM views JOIN pg_class ON oid = view
    )
    SELECT line FROM (
        SELECT step, 0, what || old, 0::bigint, format('ALTER %s TO %I;', format(what, source), target)
          FROM renames, LATERAL (VALUES (1, old, aside), (2, new, old), (4, old, new), (5, aside, old)) AS moves (step, source, target)
         WHERE step <> 2 OR what ~ '^TABLE'
        UNION ALL
        SELECT 3, level, view::text, n, line FROM views, @extschema@._idmint_rebuild_view(view) WITH ORDINALITY AS lines (line, n)
    ) AS lines (step, level, object, n, line) ORDER BY step, level, object COLLATE "C", n
$$;
COMMENT ON FUNCTION _idmint_define_stand_ins(idmint_column[], idmint_dependent[])
    IS 'internal: the statements that create the stand-ins, empty';

CREATE FUNCTION _idmint_fill_stand_ins(dependents idmint_dependent[]) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT line FROM @extschema@._idmint_stand_ins(dependents), LATERAL (
               SELECT 1, format('REFRESH MATERIALIZED VIEW %s;', stand_in) WHERE is_filled
               UNION ALL
               SELECT 2, creation FROM pg_index, @extschema@._idmint_index_twin(indexrelid::regclass, stand_in, '{}'::name[]) WHERE indrelid = view
               UNION ALL
               SELECT 3, format('ANALYZE %s;', stand_in) WHERE is_filled) AS lines (step, line)
     ORDER BY level, view::text COLLATE "C", step, line COLLATE "C"
$$;
COMMENT ON FUNCTION _idmint_fill_stand_ins(idmint_dependent[]) IS 'internal: the statements that fill and index the stand-ins';

CREATE FUNCTION _idmint_adopt_stand_in(class regclass, object oid, host regclass, stand_in text) RETURNS text[]
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT CASE WHEN object = host THEN ARRAY[format('ALTER TABLE %s RENAME TO %I;', stand_in, relname)]
                ELSE format('ALTER INDEX %s RENAME TO %I;', (@extschema@._idmint_index_twin(object::regclass, stand_in, '{}'::name[])).twin, relname)
                     || array(SELECT @extschema@._idmint_index_details(object::regclass)) END
           || array(SELECT @extschema@._idmint_labels(class, object))
      FROM pg_class WHERE (tableoid, oid) = (class, object) AND stand_in IS NOT NULL
$$;
COMMENT ON FUNCTION _idmint_adopt_stand_in(regclass, oid, regclass, text)
    IS 'internal: the statements that put a stand-in, or an index of one, in its place; NULL for any other object';

-- Checks and foreign keys come back NOT VALID in the swap, which holds for new rows at once, and are validated after it.

CREATE FUNCTION _idmint_replaced_constraints(columns idmint_column[]) RETURNS SETOF pg_constraint
STABLE ROWS 3 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT * FROM pg_constraint
     WHERE contype IN ('c', 'f') AND NOT @extschema@._idmint_is_scaffold(conname) AND oid IN (
               SELECT object FROM unnest(columns), @extschema@._idmint_users_of('pg_class'::regclass, rel::oid, attnum::integer)
                WHERE narrow AND class = 'pg_constraint'::regclass
               UNION
               SELECT object FROM @extschema@._idmint_replaced_indexes(columns), @extschema@._idmint_users_of('pg_class'::regclass, index::oid, 0)
                WHERE class = 'pg_constraint'::regclass)
$$;
COMMENT ON FUNCTION _idmint_replaced_constraints(idmint_column[])
    IS 'internal: the checks and foreign keys on the narrow columns or their indexes';

-- Before PostgreSQL 18, a partitioned table takes no foreign key that is NOT VALID. So each partition gets its own, and the
-- parent takes those over once they are valid. After the swap, the marks give the same rows.
CREATE FUNCTION _idmint_to_validate(columns idmint_column[])
RETURNS TABLE (
    host regclass, name name, definition text, referenced regclass, comment text, parent regclass, parent_name name, parent_comment text
)
STABLE ROWS 3 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE replaced AS (SELECT * FROM @extschema@._idmint_replaced_constraints(columns)), family (top, member) AS (
        SELECT oid, oid FROM replaced WHERE conparentid = 0 AND coninhcount = 0 AND convalidated
        UNION ALL
        SELECT top, below.oid FROM family JOIN replaced above ON above.oid = member
          JOIN replaced below ON below.conparentid = member AND below.confrelid = above.confrelid
    )
    SELECT own.conrelid::regclass, own.conname, pg_get_constraintdef(top), nullif(own.confrelid, 0)::regclass, obj_description(member, 'pg_constraint'),
           above.conrelid::regclass, above.conname, obj_description(above.oid, 'pg_constraint')
      FROM family JOIN replaced own ON own.oid = member JOIN pg_class c ON c.oid = own.conrelid LEFT JOIN replaced above ON above.oid = nullif(top, member)
     WHERE relkind = 'r' OR own.contype = 'c'
    UNION ALL
    SELECT host, conname, regexp_replace(pg_get_constraintdef(object), ' NOT VALID$', ''), nullif(confrelid, 0)::regclass, kept ->> 'comment',
           (SELECT relid FROM pg_partition_ancestors(host) AS above (relid) WHERE relid::text = kept ->> 'parent'),
           (kept ->> 'parent_name')::name, kept ->> 'parent_comment'
      FROM @extschema@._idmint_marked_constraints() JOIN pg_constraint ON oid = object, LATERAL (SELECT record::jsonb) AS mark (kept)
     WHERE ARRAY[conrelid, confrelid] && array(SELECT rel::oid FROM unnest(columns))
$$;
COMMENT ON FUNCTION _idmint_to_validate(idmint_column[]) IS 'internal: the constraints that the swap leaves NOT VALID, or has left so';

CREATE FUNCTION _idmint_add_constraints(columns idmint_column[]) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH later AS (SELECT * FROM @extschema@._idmint_to_validate(columns)), others AS (
        SELECT oid, conrelid::regclass AS host, conparentid = 0 AND coninhcount = 0 AS is_top, contype
          FROM @extschema@._idmint_replaced_constraints(columns)
         WHERE (conrelid, conname) NOT IN (SELECT host, name FROM later UNION ALL SELECT parent, parent_name FROM later WHERE parent IS NOT NULL)
    )
    SELECT line FROM (
        SELECT 1, @extschema@._idmint_owned(host, format('ALTER TABLE %s ADD CONSTRAINT %I %s NOT VALID;', host, name, definition)) FROM later
        UNION ALL
        SELECT 2, format('COMMENT ON CONSTRAINT %I ON %s IS %L;', name, host, @extschema@._idmint_unvalidated_mark() || jsonb_strip_nulls(
                   jsonb_build_object('comment', comment, 'parent', parent::text, 'parent_name', parent_name, 'parent_comment', parent_comment)))
          FROM later
        UNION ALL
        -- These were not valid before either, or their tables have no partitions.
        SELECT 1, unnest(creation) FROM others, @extschema@._idmint_rebuild('pg_constraint'::regclass, oid, host) WHERE is_top
        UNION ALL
        SELECT 2, @extschema@._idmint_labels('pg_constraint'::regclass, oid) FROM others WHERE is_top OR contype = 'c'
    ) AS lines (step, line) ORDER BY step, line COLLATE "C"
$$;
COMMENT ON FUNCTION _idmint_add_constraints(idmint_column[])
    IS 'internal: the statements that bring the checks and foreign keys back without reading a row';

CREATE FUNCTION _idmint_validate_constraints(columns idmint_column[]) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH later AS (
        SELECT *, format('COMMENT ON CONSTRAINT %I ON %s IS %L;', name, host, comment) AS unmark FROM @extschema@._idmint_to_validate(columns)
    )
    SELECT line FROM (
        SELECT 1, format('%s %I', host, name),
               ARRAY[@extschema@._idmint_acting(host, format('ALTER TABLE %s VALIDATE CONSTRAINT %I;', host, name)), CASE WHEN parent IS NULL THEN unmark END]
          FROM later
        UNION ALL
        SELECT 2, format('%s %I', parent, parent_name), @extschema@._idmint_under_locks(
                   array(SELECT @extschema@._idmint_descendants(parent) UNION SELECT @extschema@._idmint_descendants(referenced) ORDER BY 1), NULL::text,
                   ARRAY[@extschema@._idmint_owned(parent, format('ALTER TABLE %s ADD CONSTRAINT %I %s;', parent, parent_name, min(definition))),
                         format('COMMENT ON CONSTRAINT %I ON %s IS %L;', parent_name, parent, min(parent_comment))] || array_agg(unmark ORDER BY unmark))
          FROM later WHERE parent IS NOT NULL GROUP BY parent, parent_name, referenced
    ) AS steps (step, object, lines), unnest(lines) WITH ORDINALITY AS listed (line, n)
     WHERE line IS NOT NULL ORDER BY step, object COLLATE "C", n
$$;
COMMENT ON FUNCTION _idmint_validate_constraints(idmint_column[]) IS 'internal: the statements that follow the swap';

-- The sequences of the keys. A serial's moves to the new column. An identity's goes with the old one, and is made again.

CREATE FUNCTION _idmint_key_sequences(columns idmint_column[])
RETURNS TABLE (sequence regclass, tbl regclass, col name, is_replaced boolean, tie "char", is_narrow boolean)
STABLE ROWS 2 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT sequence, rel, attname, narrow, deptype, seqtypid <> 'bigint'::regtype
      FROM unnest(columns), @extschema@._idmint_sequences_of(rel, attnum) AS sequence JOIN pg_sequence ON seqrelid = sequence
      LEFT JOIN LATERAL (SELECT deptype FROM pg_depend
                          WHERE (classid, objid, refclassid, refobjid, refobjsubid) = ('pg_class'::regclass, sequence, classid, rel, attnum)) AS tied ON true
$$;
COMMENT ON FUNCTION _idmint_key_sequences(idmint_column[])
    IS 'internal: the sequences of these columns; tie is a for a serial''s, and i for an identity''s';

CREATE FUNCTION _idmint_note_position(sequence regclass) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    -- This comes first for its lock, which stops nextval.
    EXECUTE format('ALTER SEQUENCE %s CACHE 1', sequence);
    EXECUTE format('SELECT set_config($1, ARRAY[last_value, is_called::integer]::text, true) FROM %s', sequence)
        USING 'idmint_widen.' || @extschema@._idmint_scaffold_name(sequence::text);
END
$$;
COMMENT ON FUNCTION _idmint_note_position(regclass) IS 'internal: remembers how far a sequence has come, until the transaction ends';

CREATE FUNCTION _idmint_restore_position(sequence regclass) RETURNS bigint LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT setval(sequence, noted[1], noted[2] = 1)
      FROM (SELECT current_setting('idmint_widen.' || @extschema@._idmint_scaffold_name(sequence::text))::bigint[]) AS position (noted)
$$;
COMMENT ON FUNCTION _idmint_restore_position(regclass) IS 'internal: sets a sequence to where one of its name had come';

CREATE FUNCTION _idmint_widen_sequences(columns idmint_column[]) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT DISTINCT line COLLATE "C" FROM @extschema@._idmint_key_sequences(columns), unnest(ARRAY[
               CASE WHEN is_replaced AND tie = 'i' THEN format('SELECT %s(%L);', '@extschema@._idmint_note_position', sequence) END,
               CASE WHEN is_replaced AND tie = 'a' THEN format('ALTER SEQUENCE %s OWNED BY %s.%I;', sequence, tbl, @extschema@._idmint_shadow(col)) END,
               CASE WHEN is_narrow AND NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = ('pg_class'::regclass, sequence, 'i'))
                    THEN format('ALTER SEQUENCE %s AS bigint;', sequence) END]) AS line
     WHERE line IS NOT NULL ORDER BY 1
$$;
COMMENT ON FUNCTION _idmint_widen_sequences(idmint_column[])
    IS 'internal: the statements for the sequences that come before the old columns are dropped';

-- A limit that was the old type's own becomes that of bigint.
CREATE FUNCTION _idmint_add_identities(columns idmint_column[]) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT line
      FROM @extschema@._idmint_key_sequences(columns) JOIN pg_sequence ON seqrelid = sequence JOIN pg_class own ON own.oid = sequence
      JOIN pg_class host ON host.oid = tbl JOIN pg_attribute ON (attrelid, attname) = (tbl, col), power(2::numeric, 8 * attlen - 1) AS room,
           unnest(ARRAY[
               concat(format('ALTER TABLE %s ALTER COLUMN %I ADD GENERATED %s AS IDENTITY (SEQUENCE NAME %s START WITH %s INCREMENT BY %s CACHE %s',
                             tbl, col, CASE attidentity WHEN 'a' THEN 'ALWAYS' ELSE 'BY DEFAULT' END, sequence, seqstart, seqincrement, seqcache),
                      ' MINVALUE ' || CASE seqmin WHEN -room THEN -9223372036854775808 ELSE seqmin END,
                      ' MAXVALUE ' || CASE seqmax WHEN room - 1 THEN 9223372036854775807 ELSE seqmax END, CASE WHEN seqcycle THEN ' CYCLE' END, ');'),
               CASE WHEN own.relpersistence <> host.relpersistence AND current_setting('server_version_num')::integer >= 150000
                    THEN format('ALTER SEQUENCE %s SET %s;', sequence, CASE own.relpersistence WHEN 'u' THEN 'UNLOGGED' ELSE 'LOGGED' END) END,
               format('SELECT %s(%L);', '@extschema@._idmint_restore_position', sequence)]
               || array(SELECT @extschema@._idmint_restore_grants(sequence))
               || array(SELECT @extschema@._idmint_labels('pg_class'::regclass, sequence::oid))) WITH ORDINALITY AS lines (line, n)
     WHERE is_replaced AND tie = 'i' AND line IS NOT NULL ORDER BY sequence::text COLLATE "C", n
$$;
COMMENT ON FUNCTION _idmint_add_identities(idmint_column[])
    IS 'internal: the statements that give the new columns the old ones'' identities';

-- The one short transaction in which the shadows take the keys' places. It reads no row.
--
-- Its statements are the same at every stage before it. So a script can check, when it gets there, that they are still right.

-- From PostgreSQL 18 on, NOT NULL is a constraint with a name. A partition whose name is its own gets it before its parent does.
CREATE FUNCTION _idmint_set_not_null(columns idmint_column[]) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT line
      FROM @extschema@._idmint_narrow(columns) LEFT JOIN pg_constraint k ON (conrelid, contype, conkey) = (tbl, 'n', ARRAY[attnum]),
           LATERAL (SELECT 1, CASE WHEN k.oid IS NULL THEN format('ALTER TABLE %s ALTER COLUMN %I SET NOT NULL;', tbl, col)
                                   ELSE format('ALTER TABLE %s ADD CONSTRAINT %I %s;', tbl, conname, pg_get_constraintdef(k.oid)) END
                     WHERE starts_not_null OR conislocal OR conname NOT IN (
                               SELECT above.conname FROM pg_inherits JOIN pg_constraint above ON above.conrelid = inhparent WHERE inhrelid = tbl)
                               AND k.oid IS NOT NULL
                    UNION ALL SELECT 2, @extschema@._idmint_labels('pg_constraint'::regclass, k.oid)) AS lines (step, line)
     ORDER BY step, (SELECT count(*) FROM pg_partition_ancestors(tbl)) DESC, line COLLATE "C"
$$;
COMMENT ON FUNCTION _idmint_set_not_null(idmint_column[])
    IS 'internal: the statements that make the new columns NOT NULL where the old ones are';

CREATE FUNCTION _idmint_column_details(columns idmint_column[]) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT line FROM (SELECT tbl, array_agg(attnum) FROM @extschema@._idmint_narrow(columns) GROUP BY tbl) AS tables (tbl, attnums), unnest(
               array(SELECT unnest(creation) FROM pg_attrdef, @extschema@._idmint_rebuild('pg_attrdef'::regclass, oid, tbl)
                      WHERE adrelid = tbl AND adnum = ANY (attnums) ORDER BY adnum)
               || array(SELECT format('ALTER TABLE ONLY %s %s;', tbl, change) FROM @extschema@._idmint_column_settings(tbl) WHERE attnum = ANY (attnums))
               || array(SELECT @extschema@._idmint_regrant(tbl, attnums))
               || array(SELECT @extschema@._idmint_labels('pg_class'::regclass, tbl::oid, attnums))) WITH ORDINALITY AS lines (line, n)
     ORDER BY tbl::text COLLATE "C", n
$$;
COMMENT ON FUNCTION _idmint_column_details(idmint_column[])
    IS 'internal: the statements that give the new columns the old ones'' defaults, settings, grants and comments';

CREATE FUNCTION _idmint_swap(columns idmint_column[], dependents idmint_dependent[]) RETURNS text[]
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH objects AS (
        SELECT row_number() OVER (ORDER BY found.level, identity COLLATE "C", type) AS n, removal,
               coalesce(adoption, creation) AS creation, CASE WHEN adoption IS NULL THEN details END AS details
          FROM (SELECT class, object, host, max(level) FROM (
                    SELECT * FROM unnest(dependents)
                    UNION ALL SELECT 'pg_trigger'::regclass, object, host, 1 FROM @extschema@._idmint_update_triggers(columns)
                    UNION ALL SELECT users.* FROM unnest(columns), @extschema@._idmint_users_of('pg_class'::regclass, rel::oid, attnum::integer) AS users
                               WHERE narrow AND class = 'pg_statistic_ext'::regclass
                ) AS listed GROUP BY class, object, host) AS found (class, object, host, level)
          LEFT JOIN @extschema@._idmint_stand_ins(dependents) ON view = host,
               pg_identify_object(class, object, 0), @extschema@._idmint_rebuild(class, object, host),
               @extschema@._idmint_adopt_stand_in(class, object, host, stand_in) AS adoption
    ), tables AS (
        SELECT row_number() OVER (ORDER BY tbl::text COLLATE "C") AS n, tbl,
               format('ALTER TABLE %s %s;', tbl, string_agg(format('DROP COLUMN %I', col), ', ' ORDER BY attnum))
                   || array_agg(format('ALTER TABLE %s RENAME COLUMN %I TO %I;', tbl, shadow, col) ORDER BY attnum) AS exchange
          FROM @extschema@._idmint_narrow(columns) WHERE is_top GROUP BY tbl
    ), steps (phase, n, texts) AS (
        SELECT 'unlink', 0, array(SELECT format('ALTER TABLE %s DROP CONSTRAINT %I;', conrelid::regclass, conname) COLLATE "C"
                                    FROM @extschema@._idmint_replaced_constraints(columns) WHERE contype = 'f' AND conparentid = 0 ORDER BY 1) COLLATE "default"
        UNION ALL SELECT 'drop', -n, ARRAY[removal] FROM objects
        UNION ALL SELECT 'drop', n, @extschema@._idmint_drop_copier(tbl) FROM tables
        UNION ALL SELECT 'exchange', 0, array(SELECT @extschema@._idmint_widen_sequences(columns))
        UNION ALL SELECT 'exchange', n, exchange FROM tables
        UNION ALL SELECT 'describe', 1, array(SELECT @extschema@._idmint_set_not_null(columns))
        UNION ALL SELECT 'describe', 2, array(SELECT format('ALTER TABLE %s DROP CONSTRAINT %I;', tbl, name)
                                                FROM @extschema@._idmint_shadow_checks(columns) WHERE outlives ORDER BY tbl::text COLLATE "C")
        UNION ALL SELECT 'describe', 3, array(SELECT @extschema@._idmint_add_identities(columns))
        UNION ALL SELECT 'describe', 4, array(SELECT @extschema@._idmint_column_details(columns))
        UNION ALL SELECT 'link', 1, array(SELECT @extschema@._idmint_adopt_indexes(columns))
        UNION ALL SELECT 'link', 2, array(SELECT @extschema@._idmint_add_constraints(columns))
        UNION ALL SELECT 'rebuild', n, creation FROM objects
        UNION ALL SELECT 'finish', n, details FROM objects
        UNION ALL SELECT 'touch', 0, array(SELECT statement FROM @extschema@._idmint_touches(columns, dependents))
    )
    SELECT array(SELECT line FROM steps, unnest(texts) WITH ORDINALITY AS lines (line, place) WHERE line IS NOT NULL
                  ORDER BY array_position('{unlink, drop, exchange, describe, link, rebuild, finish, touch}'::text[], phase), n, place)
$$;
COMMENT ON FUNCTION _idmint_swap(idmint_column[], idmint_dependent[]) IS 'internal: the statements of the swap';

CREATE FUNCTION _idmint_swap_locks(columns idmint_column[], dependents idmint_dependent[]) RETURNS regclass[]
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT @extschema@._idmint_convert_locks(array(SELECT unnest(ARRAY[conrelid, nullif(confrelid, 0)])::regclass
                                                     FROM @extschema@._idmint_replaced_constraints(columns)), columns, dependents)
$$;
COMMENT ON FUNCTION _idmint_swap_locks(idmint_column[], idmint_dependent[])
    IS 'internal: the tables and views that the swap locks, in order';

-- What a conversion could do under its lock, but a widening cannot do safely beside the application.

CREATE FUNCTION _idmint_table_obstacles(columns idmint_column[]) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH tables AS (SELECT oid::regclass AS tbl, * FROM pg_class WHERE oid IN (SELECT rel FROM unnest(columns) WHERE narrow))
    SELECT format('%s %s', tbl, obstacle) FROM tables, unnest(ARRAY[
               CASE WHEN EXISTS (SELECT FROM pg_inherits WHERE inhrelid = tbl) AND NOT relispartition THEN 'inherits from a table without being its partition' END,
               CASE WHEN relpersistence = 't' THEN 'is temporary' END,
               CASE WHEN tbl IN (SELECT opaque.tbl FROM @extschema@._idmint_opaque_tables() AS opaque) THEN 'does not keep its rows in its own pages' END,
               CASE WHEN EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = ('pg_class'::regclass, tbl, 'e')) THEN 'belongs to an extension' END,
               CASE WHEN NOT has_schema_privilege(relowner, relnamespace, 'CREATE') THEN 'is in a schema where its owner may create nothing' END]) AS obstacle
     WHERE obstacle IS NOT NULL
    UNION
    -- A hidden row would not be filled, and a hidden orphan would pass the validation of a foreign key.
    SELECT format('%s has forced row security, which role %I does not bypass', c.oid::regclass, rolname)
      FROM pg_class c JOIN pg_roles r ON r.oid = CASE WHEN @extschema@._idmint_table_has_code(c.oid::regclass, true) THEN relowner
                                                      ELSE (SELECT oid FROM pg_roles WHERE rolname = current_user) END
     WHERE c.oid IN (SELECT tbl FROM tables UNION SELECT conrelid FROM @extschema@._idmint_replaced_constraints(columns))
       AND relrowsecurity AND relforcerowsecurity AND NOT (rolsuper OR rolbypassrls)
    UNION
    SELECT format('rule %I on %s would rewrite the backfill', rulename, tbl) FROM tables JOIN pg_rewrite ON ev_class = tbl WHERE ev_type = '2' AND ev_enabled <> 'D'
    UNION
    SELECT format('trigger %I on %s has a name that sorts after "~idmint_widen", so it could change a key that has been copied', tgname, tbl)
      FROM tables JOIN pg_trigger ON tgrelid = tbl, LATERAL (VALUES (3)) AS bits (before_each_row)
     WHERE tgtype & before_each_row = before_each_row AND tgname > '~idmint_widen' AND tgparentid = 0
    UNION
    -- After the swap, a subscriber's rows have a shadow and the publisher's have none. Compared whole, they would never match.
    SELECT format('%s is published with no %s', tbl, CASE relreplident WHEN 'f' THEN 'primary key, so subscribers would stop finding its rows'
                                                                     ELSE 'replica identity, so its rows cannot be updated' END)
      FROM tables, pg_publication
     WHERE relkind = 'r' AND (pubupdate OR pubdelete AND relreplident = 'f') AND pg_get_replica_identity_index(tbl) IS NULL
       AND NOT (relreplident = 'f' AND EXISTS (SELECT FROM pg_index WHERE indrelid = tbl AND indisprimary))
       AND EXISTS (SELECT FROM pg_get_publication_tables(pubname::text) AS published
                    WHERE published.relid IN (SELECT tbl UNION ALL SELECT pg_partition_ancestors(tbl)))
$$;
COMMENT ON FUNCTION _idmint_table_obstacles(idmint_column[]) IS 'internal: the tables that a widening cannot fill';

CREATE FUNCTION _idmint_shadow_obstacles(columns idmint_column[]) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT format('%s uses a shadow column', pg_describe_object(class, object, 0)) FROM @extschema@._idmint_on_shadows(columns) WHERE NOT is_ours
    UNION
    SELECT format('%s belongs to another role, %s', oid::regclass, relowner::regrole)
      FROM pg_class WHERE oid IN (SELECT rel FROM unnest(columns) WHERE narrow) AND NOT @extschema@._idmint_can_act_as(relowner)
$$;
COMMENT ON FUNCTION _idmint_shadow_obstacles(idmint_column[]) IS 'internal: what keeps the shadows from being swapped or dropped';

CREATE FUNCTION _idmint_swap_obstacles(columns idmint_column[], dependents idmint_dependent[]) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH narrow AS (SELECT * FROM @extschema@._idmint_narrow(columns)), indexes AS (
        SELECT index, tbl FROM @extschema@._idmint_replaced_indexes(columns)
        UNION ALL SELECT indexrelid::regclass, view FROM @extschema@._idmint_stand_ins(dependents) JOIN pg_index ON indrelid = view
    )
    SELECT format('%s.%I is a generated column', tbl, col) FROM narrow JOIN pg_attribute ON (attrelid, attname) = (tbl, col) WHERE attgenerated <> ''
    UNION
    SELECT format('%s has a column %I already', tbl, shadow) FROM narrow JOIN pg_attribute ON (attrelid, attname) = (tbl, shadow)
     WHERE (tbl, col) NOT IN (SELECT tbl, col FROM @extschema@._idmint_shadowed())
    UNION
    SELECT format('index %s %s', index, obstacle) FROM indexes JOIN pg_index ON indexrelid = index JOIN pg_class c ON c.oid = tbl, unnest(ARRAY[
               CASE WHEN NOT indimmediate THEN 'is that of a deferrable key' END,
               CASE WHEN indisexclusion THEN 'is that of an exclusion constraint' END,
               CASE WHEN NOT indisvalid THEN 'is invalid' END,
               (SELECT format('has operator class %s, which takes no bigint', min(opcname))
                  FROM unnest(indkey::smallint[], indclass::oid[]) AS parts (attnum, class) JOIN pg_opclass ON oid = class
                  JOIN narrow ON (narrow.tbl, narrow.attnum) = (indrelid, parts.attnum) WHERE NOT opcdefault HAVING count(*) > 0),
               CASE WHEN (indexprs IS NOT NULL OR indpred IS NOT NULL) AND NOT @extschema@._idmint_is_trusted(relowner)
                         AND @extschema@._idmint_has_code('pg_class'::regclass, index::oid)
                    THEN format('has code that belongs to another role, %s', relowner::regrole) END]) AS obstacle
     WHERE obstacle IS NOT NULL
    UNION
    SELECT format('%s belongs to another role, %s', oid::regclass, relowner::regrole) FROM pg_class
     WHERE NOT @extschema@._idmint_can_act_as(relowner) AND oid IN (
               SELECT unnest(ARRAY[conrelid, confrelid]) FROM @extschema@._idmint_replaced_constraints(columns)
               UNION SELECT sequence FROM @extschema@._idmint_key_sequences(columns) WHERE is_narrow)
    UNION
    SELECT format('%s uses the identity''s sequence %s', pg_describe_object(class, object, 0), sequence)
      FROM @extschema@._idmint_key_sequences(columns), @extschema@._idmint_users_of('pg_class'::regclass, sequence::oid, NULL::integer)
     WHERE is_replaced AND tie = 'i'
    UNION
    SELECT format('%s is or feeds a materialized view, and selects a column that only the primary key puts in its GROUP BY', view)
      FROM @extschema@._idmint_stand_ins(dependents) JOIN pg_rewrite r ON ev_class = view
      JOIN pg_depend ON (classid, objid, refclassid) = (r.tableoid, r.oid, 'pg_constraint'::regclass) JOIN pg_constraint k ON k.oid = refobjid
     WHERE conindid IN (SELECT index FROM indexes)
$$;
COMMENT ON FUNCTION _idmint_swap_obstacles(idmint_column[], idmint_dependent[]) IS 'internal: what cannot be moved to a shadow';

-- The backfill writes each row anew, and so must pass the checks that old rows were spared.
CREATE FUNCTION _idmint_row_obstacles(columns idmint_column[], path text) RETURNS SETOF text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    rule record;
BEGIN
    FOR rule IN
        SELECT conrelid::regclass AS tbl, conname, coalesce(pg_get_expr(conbin, conrelid), format('%I IS NOT NULL', attname)) AS test
          FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid LEFT JOIN pg_attribute ON (attrelid, attnum) = (conrelid, conkey[1])
         WHERE conrelid IN (SELECT rel FROM unnest(columns) WHERE narrow) AND contype IN ('c', 'n') AND NOT convalidated AND relkind = 'r'
           AND (to_jsonb(k) ->> 'conenforced')::boolean IS NOT FALSE AND NOT @extschema@._idmint_is_scaffold(conname)
    LOOP
        BEGIN
            CONTINUE WHEN @extschema@._idmint_as_owner(rule.tbl, @extschema@._idmint_reading(rule.tbl, path)
                                                                 || format('SELECT true FROM ONLY %s WHERE NOT (%s) LIMIT 1', rule.tbl, rule.test)) IS NULL;
            RETURN NEXT format('some rows of %s break its NOT VALID constraint %I', rule.tbl, rule.conname);
        EXCEPTION WHEN others THEN
            RETURN NEXT format('the rows of %s could not be tried against its NOT VALID constraint %I: %s', rule.tbl, rule.conname, sqlerrm);
        END;
    END LOOP;
END
$$;
COMMENT ON FUNCTION _idmint_row_obstacles(idmint_column[], text) IS 'internal: the NOT VALID constraints that would stop the backfill';

-- What the reader of a widening's script must know before it runs.

-- The backfill writes every row once more, with all its index entries, and vacuum may not keep up.
CREATE FUNCTION _idmint_widen_disk(columns idmint_column[], dependents idmint_dependent[]) RETURNS numeric
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT coalesce(sum(bytes), 0) FROM (
        SELECT (pg_relation_size(tbl) + pg_indexes_size(tbl)) * 1.2 + 8 * count(*) * greatest(min(reltuples), pg_relation_size(tbl) / 200)::numeric
               + CASE WHEN bool_or(wide_type <> 'bigint') THEN 2 * pg_table_size(tbl) ELSE 0 END
          FROM @extschema@._idmint_narrow(columns) JOIN pg_class ON oid = tbl WHERE is_leaf GROUP BY tbl
        UNION ALL SELECT 2 * pg_relation_size(index) FROM @extschema@._idmint_replaced_indexes(columns)
        UNION ALL SELECT 1.5 * pg_total_relation_size(view) FROM @extschema@._idmint_stand_ins(dependents)
    ) AS parts (bytes)
$$;
COMMENT ON FUNCTION _idmint_widen_disk(idmint_column[], idmint_dependent[])
    IS 'internal: how many bytes a widening may add, with its sorts';

CREATE FUNCTION _idmint_widen_notes(tables regclass[], cols name[], columns idmint_column[], dependents idmint_dependent[])
RETURNS TABLE (topic text, note text) STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT * FROM (
        SELECT 'things that the application can notice', unnest(ARRAY[
            'From the first step on, each table has one more column for each key. That breaks COPY with no column list, a prepared SELECT *, '
                'and INSERT ... SELECT * or SELECT new.*.',
            'After the swap, each widened column is the last in its row. An INSERT with no column list then puts values in the wrong columns.',
            'After the swap, prepared statements that return a key fail until they are prepared again, and their parameters stay 32 bits wide.',
            'A REPEATABLE READ or SERIALIZABLE writer that meets the backfill must retry.',
            'Between the last index and the swap, two upserts that race for one new key can get a unique violation.',
            'The application''s own 32-bit fields, such as Django''s AutoField, cannot hold the larger keys.'])
        UNION ALL
        SELECT NULL, 'Subscribers get every filled row, and stop unless they have the shadow columns. Prepare them before the first step, '
                     'as the script says. These are published: ' || @extschema@._idmint_published(columns) || '.'
        UNION ALL
        SELECT 'sequences keep a limit of their own', format('Sequence %s keeps its own MAXVALUE of %s.', sequence, seqmax)
          FROM @extschema@._idmint_key_sequences(columns) JOIN pg_sequence ON seqrelid = sequence JOIN pg_type ON oid = seqtypid
         WHERE seqincrement > 0 AND seqmax < power(2::numeric, 8 * typlen - 1) - 1 GROUP BY sequence, seqmax
        UNION ALL SELECT * FROM @extschema@._idmint_convert_notes(tables, cols, columns, dependents)
        UNION ALL SELECT 'functions belong to other roles', note FROM @extschema@._idmint_touches(columns, dependents)
    ) AS notes (topic, note) WHERE note IS NOT NULL
$$;
COMMENT ON FUNCTION _idmint_widen_notes(regclass[], name[], idmint_column[], idmint_dependent[])
    IS 'internal: what the application must mind';

CREATE FUNCTION _idmint_widen_preface(columns idmint_column[], dependents idmint_dependent[], notes text[]) RETURNS text[]
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH narrow AS (
        SELECT *, @extschema@._idmint_published(array(SELECT own FROM unnest(columns) AS own WHERE rel IN (SELECT @extschema@._idmint_descendants(tbl))))
                      IS NOT NULL AS is_published
          FROM @extschema@._idmint_narrow(columns) WHERE is_top ORDER BY tbl::text COLLATE "C", attnum
    )
    SELECT 'This makes these columns bigint while the application runs:'::text || array(SELECT format('  %s.%I', tbl, col) FROM narrow)
           || ARRAY['', format('It needs up to %s of free disk, and writes about twice that in WAL. Vacuum frees the old rows for reuse.',
                               pg_size_pretty(round(@extschema@._idmint_widen_disk(columns, dependents)))),
                    'If it stops, the application goes on. Call idmint_widen again for the rest, or before the swap with undo => true.', '', 'Mind:']
           || array(SELECT '- ' || unnest(notes))
           || coalesce((SELECT ARRAY['', 'Each subscriber needs a primary key on these tables. Run this there first:']
                               || array_agg(format('  ALTER TABLE %s ADD COLUMN IF NOT EXISTS %I %s;', tbl, shadow, wide_type))
                               || 'When it has caught up with the end of this script, run this there. Then widen its own keys, before they overflow.'::text
                               || array_agg(format('  ALTER TABLE %s DROP COLUMN %I;', tbl, shadow))
                               || 'A subscription with binary = true must be set to false until then.'::text
                          FROM narrow WHERE is_published HAVING count(*) > 0), '{}')
$$;
COMMENT ON FUNCTION _idmint_widen_preface(idmint_column[], idmint_dependent[], text[])
    IS 'internal: the text at the top of a widening''s script';

-- Putting together what is left to do of a widening.

CREATE FUNCTION _idmint_step(title text, statements text[]) RETURNS text[]
IMMUTABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT ARRAY['', E'\\echo ' || title] || statements WHERE cardinality(statements) > 0
$$;
COMMENT ON FUNCTION _idmint_step(text, text[]) IS 'internal: statements under a title that psql prints, or NULL for none';

CREATE FUNCTION _idmint_analyze(columns idmint_column[]) RETURNS text[] STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT array(SELECT DISTINCT format('ANALYZE %s;', rel) COLLATE "C" FROM unnest(columns) JOIN pg_class ON oid = rel
                  WHERE NOT inherited AND pg_has_role(relowner, 'USAGE') ORDER BY 1)
$$;
COMMENT ON FUNCTION _idmint_analyze(idmint_column[]) IS 'internal: the statements that renew the statistics of these tables';

-- The settings make constants in the objects' definitions read back as they were. The path is the caller's.
CREATE FUNCTION _idmint_widen_script(
    tables regclass[], cols name[], undo boolean, path text,
    OUT preface text[], OUT statements text[], OUT swap text, OUT is_ready boolean, OUT topics text[], OUT notes text[]
) LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET quote_all_identifiers = off SET jit = off SET standard_conforming_strings = on
SET datestyle = 'ISO' SET intervalstyle = 'postgres' SET extra_float_digits = 3 AS $$
DECLARE
    columns constant @extschema@.idmint_column[] := @extschema@._idmint_widen_columns(tables, cols);
    swapped constant @extschema@.idmint_column[] := array(
        SELECT (rel, attname, attnum, false, inherited)::@extschema@.idmint_column FROM unnest(columns));
    changed constant @extschema@.idmint_column[] := array(SELECT own FROM unnest(columns) AS own WHERE narrow);
    family constant regclass[] := array(SELECT DISTINCT rel FROM unnest(changed) ORDER BY 1);
    dependents @extschema@.idmint_dependent[];
    shadows text[];
    fills text[];
    indexes text[];
    exchange text[];
    locks regclass[];
BEGIN
    statements := array(SELECT @extschema@._idmint_validate_constraints(swapped));
    IF cardinality(statements) > 0 THEN
        PERFORM @extschema@._idmint_refuse_obstacles('undo this widening', CASE WHEN undo THEN ARRAY['Its columns have been swapped already.'] END,
                                                     'Finish it: call idmint_widen without undo, and run that script.');
        preface := array_remove(ARRAY['The swap is done, and this finishes that widening.',
                                      CASE WHEN cardinality(changed) > 0 THEN 'Other columns are still narrow: call idmint_widen again for those.' END], NULL);
        statements := @extschema@._idmint_step('Validating the constraints', @extschema@._idmint_analyze(columns) || statements);
        RETURN;
    ELSIF undo THEN
        PERFORM @extschema@._idmint_refuse_obstacles('undo this widening', array(SELECT @extschema@._idmint_shadow_obstacles(columns)),
                                                     'Drop or change what is listed, and ask again.');
        preface := ARRAY['This removes all traces of a widening. The keys stay as they are.'];
        statements := @extschema@._idmint_step('Dropping the shadow columns', @extschema@._idmint_under_locks(
            family, NULL::text, array(SELECT @extschema@._idmint_drop_shadows(columns))));
        RETURN;
    END IF;

    dependents := @extschema@._idmint_widen_dependents(columns);
    PERFORM @extschema@._idmint_refuse_obstacles('widen these keys', array(
        SELECT @extschema@._idmint_convert_obstacles(columns, dependents) UNION SELECT @extschema@._idmint_type_obstacles(columns, dependents)
        UNION SELECT @extschema@._idmint_table_obstacles(columns) UNION SELECT @extschema@._idmint_shadow_obstacles(columns)
        UNION SELECT @extschema@._idmint_swap_obstacles(columns, dependents)), 'Drop or change what is listed, widen, and create it again.');
    shadows := array(SELECT @extschema@._idmint_add_shadows(columns));
    fills := array(SELECT @extschema@._idmint_fill_shadows(columns));
    IF cardinality(fills) > 0 THEN
        PERFORM @extschema@._idmint_refuse_obstacles('widen these keys', array(SELECT @extschema@._idmint_row_obstacles(columns, path)),
                                                     'Correct those rows, or drop the constraint.');
    END IF;
    indexes := array(SELECT @extschema@._idmint_build_indexes(columns));
    exchange := @extschema@._idmint_swap(columns, dependents);
    locks := coalesce(@extschema@._idmint_swap_locks(columns, dependents), '{}');
    swap := @extschema@._idmint_fingerprint(exchange);
    is_ready := cardinality(shadows || fills || indexes) = 0 AND NOT EXISTS (
        SELECT FROM @extschema@._idmint_stand_ins(dependents) LEFT JOIN pg_class ON oid = to_regclass(stand_in) WHERE is_filled AND relispopulated IS NOT TRUE);

    statements := @extschema@._idmint_step('Adding shadow columns that follow the keys', @extschema@._idmint_under_locks(family, NULL::text, shadows))
        || @extschema@._idmint_step('Filling the shadow columns', fills)
        || @extschema@._idmint_step('Gathering statistics', @extschema@._idmint_analyze(changed))
        || @extschema@._idmint_step('Preparing materialized views', array(SELECT @extschema@._idmint_drop_stand_ins(columns))
               || @extschema@._idmint_under_locks(locks, NULL::text, array(SELECT @extschema@._idmint_define_stand_ins(columns, dependents)))
               || array(SELECT @extschema@._idmint_fill_stand_ins(dependents)))
        || @extschema@._idmint_step('Building indexes', indexes)
        || @extschema@._idmint_step('Swapping the columns', @extschema@._idmint_under_locks(
               locks, format('SELECT %s(%L, %L, %L);', '@extschema@._idmint_widen_verify', tables, cols, swap), exchange))
        || @extschema@._idmint_step('Validating the constraints',
                                    @extschema@._idmint_analyze(changed) || array(SELECT @extschema@._idmint_validate_constraints(columns)));
    IF cardinality(changed) = 0 THEN
        preface := ARRAY['The columns are bigint already. This widens their sequences.'];
    ELSE
        SELECT array_agg(topic), array_agg(note) INTO topics, notes FROM @extschema@._idmint_widen_notes(tables, cols, columns, dependents);
        preface := @extschema@._idmint_widen_preface(columns, dependents, notes);
    END IF;
END
$$;
COMMENT ON FUNCTION _idmint_widen_script(regclass[], name[], boolean, text)
    IS 'internal: the rest of a widening or its undoing, the fingerprint of its swap, whether only that is left, and its warnings';

-- Widening the keys of tables that are in use. An index cannot be built concurrently in a function, so this returns a script.

CREATE FUNCTION _idmint_refuse_stale_script() RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RAISE object_not_in_prerequisite_state USING
        MESSAGE = 'this script no longer fits the schema, or was made by another role',
        DETAIL = 'Some of it has been run or undone, or the schema has changed.', HINT = 'Call idmint_widen again for what is left to do.';
END
$$;
COMMENT ON FUNCTION _idmint_refuse_stale_script() IS 'internal: the error for a script that is out of date';

CREATE FUNCTION _idmint_widen_verify(tables regclass[], cols name[], fingerprint text) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    -- The swap would give a notice for each index that it renames.
    SELECT set_config('client_min_messages', 'warning', true);
    SELECT @extschema@._idmint_refuse_stale_script() FROM @extschema@._idmint_widen_script(tables, cols, false, NULL::text)
     WHERE (is_ready AND swap = fingerprint) IS NOT TRUE
$$;
COMMENT ON FUNCTION _idmint_widen_verify(regclass[], name[], text)
    IS 'internal: checks that all is ready for a swap, and that its statements are still right';

-- A bare number is milliseconds, as in a setting.
CREATE FUNCTION _idmint_widen_options(batch_size integer, pause text, lock_timeout text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    times constant interval[] := array(SELECT (time || CASE WHEN time ~ '[0-9][[:space:]]*$' AND time !~ ':' THEN ' ms' ELSE '' END)::interval
                                         FROM unnest(ARRAY[pause, lock_timeout]) AS time);
BEGIN
    IF (batch_size BETWEEN 1 AND 1000000 AND times[1] BETWEEN '0' AND '1 hour' AND times[2] BETWEEN '1 ms' AND '1 hour') IS NOT TRUE THEN
        RAISE invalid_parameter_value USING
            MESSAGE = 'invalid batch_size, pause or lock_timeout', HINT = 'They can be 1 to 1000000, 0 to 1h, and 1ms to 1h.';
    END IF;
    PERFORM set_config(name, value, false)
       FROM (VALUES ('idmint_widen.batch_size', batch_size::text), ('idmint_widen.pause', times[1]::text), ('idmint_widen.lock_timeout', times[2]::text),
                    ('statement_timeout', '0'), ('transaction_timeout', '0'), ('lock_timeout', '0'), ('default_transaction_isolation', 'read committed'),
                    ('standard_conforming_strings', 'on'), ('default_tablespace', ''), ('jit', 'off')) AS settings (name, value)
      WHERE name ~ '^idmint' OR current_setting(name, true) IS NOT NULL;
END
$$;
COMMENT ON FUNCTION _idmint_widen_options(integer, text, text) IS 'internal: sets up the session that runs a widening''s script';

-- The locks last as long as the session, and keep a second script away from these tables.
CREATE FUNCTION _idmint_widen_claim(tables regclass[], cols name[], undo boolean, path text, fingerprint text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    claim record;
BEGIN
    FOR claim IN
        SELECT DISTINCT rel, hashtext('idmint_widen') AS class FROM unnest(@extschema@._idmint_widen_columns(tables, cols)) WHERE NOT inherited ORDER BY rel
    LOOP
        IF NOT pg_try_advisory_lock(claim.class, claim.rel::integer) THEN
            RAISE object_in_use USING
                MESSAGE = format('another session is widening %s', claim.rel),
                HINT = (SELECT format('Let process %s finish, or end it.', min(pid)) FROM pg_locks
                         WHERE (locktype, classid, objid) = ('advisory', claim.class::oid, claim.rel::oid));
        END IF;
    END LOOP;
    IF @extschema@._idmint_fingerprint((@extschema@._idmint_widen_script(tables, cols, undo, path)).statements) IS DISTINCT FROM fingerprint THEN
        PERFORM @extschema@._idmint_refuse_stale_script();
    END IF;
END
$$;
COMMENT ON FUNCTION _idmint_widen_claim(regclass[], name[], boolean, text, text)
    IS 'internal: checks that a script is the only one running, and still right';

CREATE FUNCTION _idmint_widen(tables regclass[], also text[], undo boolean, path text) RETURNS SETOF text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET quote_all_identifiers = off AS $$
DECLARE
    keys record;
    script record;
BEGIN
    IF also IS NULL OR undo IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'also and undo must not be NULL';
    END IF;
    WITH listed AS (SELECT DISTINCT coalesce(pg_partition_root(tbl), tbl) AS tbl FROM @extschema@._idmint_tables(tables) AS tbl)
    SELECT array_agg(tbl ORDER BY tbl, col) AS tables, array_agg(col ORDER BY tbl, col) AS cols INTO keys FROM (
        SELECT tbl, col FROM listed, @extschema@._idmint_integer_keys(tbl) AS col
        UNION SELECT tbl, col FROM listed JOIN @extschema@._idmint_shadowed() USING (tbl)
        UNION SELECT tbl, col FROM unnest(also) AS written, @extschema@._idmint_named_column(written, path)) AS named;
    script := @extschema@._idmint_widen_script(keys.tables, keys.cols, undo, path);
    IF script.statements IS NULL THEN
        RAISE NOTICE '%', CASE WHEN undo THEN 'no widening of these keys is under way' WHEN keys.tables IS NULL THEN 'these tables have no integer key'
                               ELSE 'these keys are bigint already' END;
        RETURN;
    END IF;
    PERFORM @extschema@._idmint_warn(script.topics, script.notes);
    RETURN QUERY
    SELECT rtrim(@extschema@._idmint_comment(unnest(script.preface || ARRAY[
               '', 'Run it with psql -f, as the role that asked for it, and not through a pooler. To change a variable: psql -v pause=50ms.',
               'batch_size is the rows that are filled in one transaction, pause the rest after each, and lock_timeout',
               'how long it may keep the application waiting while it waits for a lock itself.'])))
    UNION ALL
    SELECT unnest(ARRAY[E'\\set ON_ERROR_STOP on', E'\\set ON_ERROR_ROLLBACK off', E'\\set AUTOCOMMIT on', E'\\set QUIET on'])
    UNION ALL
    SELECT format(E'\\if :{?%1$s} \\else \\set %1$s %2$s \\endif', name, value)
      FROM (VALUES ('batch_size', '2000'), ('pause', '0ms'), ('lock_timeout', '100ms')) AS defaults (name, value)
    UNION ALL
    SELECT format(E'SELECT %s(:''batch_size'', :''pause'', :''lock_timeout'') AS idmint_done \\gset', '@extschema@._idmint_widen_options')
    UNION ALL
    SELECT format(E'SELECT %s(%L, %L, %L, pg_catalog.current_setting(''search_path''), %L) AS idmint_done \\gset', '@extschema@._idmint_widen_claim',
                  keys.tables, keys.cols, undo, @extschema@._idmint_fingerprint(script.statements))
    UNION ALL
    SELECT unnest(script.statements || ARRAY['', E'\\echo Done']);
END
$$;
COMMENT ON FUNCTION _idmint_widen(regclass[], text[], boolean, text) IS 'internal: idmint_widen, for lists of a safe size';

CREATE FUNCTION idmint_widen(tables regclass[], also text[] DEFAULT '{}', undo boolean DEFAULT false) RETURNS SETOF text LANGUAGE sql AS $$
    SELECT @extschema@._idmint_limit_size('tables'::pg_catalog.text, pg_catalog.pg_column_size(tables)),
           @extschema@._idmint_limit_size('also'::pg_catalog.text, pg_catalog.pg_column_size(also));
    SELECT @extschema@._idmint_widen(tables, also, undo, pg_catalog.current_setting('search_path'))
$$;
COMMENT ON FUNCTION idmint_widen(regclass[], text[], boolean)
    IS 'a script for psql that makes these tables'' integer keys, and what refers to them, bigint while they are in use';

-- What a backfill checks, and waits for, before it changes a row.

CREATE FUNCTION _idmint_backfill_root(tbl regclass, col name) RETURNS regclass
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE above (rel, height) AS (
        SELECT tbl::oid, 0
        UNION ALL
        SELECT inhparent, height + 1 FROM above JOIN pg_inherits ON inhrelid = rel
          JOIN pg_attribute ON attrelid = inhparent AND attname = col COLLATE "C"
    )
    SELECT rel::regclass FROM above ORDER BY height DESC, rel LIMIT 1
$$;
COMMENT ON FUNCTION _idmint_backfill_root(regclass, name)
    IS 'internal: the topmost table with this column, within which its IDs must differ';

-- The definer's rights are needed to see when other roles' transactions began. One that is prepared,
-- or has track_activities off, shows no start.
CREATE FUNCTION _idmint_backfill_writers(tbl regclass) RETURNS TABLE (transaction text, began timestamptz)
STRICT SECURITY DEFINER LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT DISTINCT CASE WHEN pid IS NULL THEN 'prepared' ELSE virtualtransaction END, xact_start
      FROM pg_locks LEFT JOIN pg_stat_activity USING (pid)
     WHERE mode = 'RowExclusiveLock' AND pid IS DISTINCT FROM pg_backend_pid()
       AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
       AND relation IN (SELECT @extschema@._idmint_descendants(tbl))
$$;
COMMENT ON FUNCTION _idmint_backfill_writers(regclass) IS 'internal: the open transactions that have written to a table';

-- A transaction as old as the rows may hold IDs of their ticks that nobody can see yet.
CREATE FUNCTION _idmint_backfill_horizon(tbl regclass, clear_from timestamptz) RETURNS timestamptz
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    horizon timestamptz := clock_timestamp();
    older text[];
BEGIN
    PERFORM pg_stat_clear_snapshot();
    SELECT least(horizon, min(began) FILTER (WHERE began >= clear_from)),
           array_agg(transaction) FILTER (WHERE (began >= clear_from) IS NOT TRUE)
      INTO horizon, older FROM @extschema@._idmint_backfill_writers(tbl);
    IF older IS NOT NULL THEN
        RAISE NOTICE 'waiting for transactions that may have written to % since before %', tbl, clear_from;
        WHILE EXISTS (SELECT FROM @extschema@._idmint_backfill_writers(tbl) WHERE transaction = ANY (older || '{prepared}')) LOOP
            PERFORM pg_sleep(0.05);
        END LOOP;
    END IF;
    RETURN horizon;
END
$$;
COMMENT ON FUNCTION _idmint_backfill_horizon(regclass, timestamptz)
    IS 'internal: waits for, and returns, a time from clear_from on before which all of a table''s IDs are visible';

CREATE FUNCTION _idmint_backfill_kind(tbl regclass, col name, time_col name, layout id_layout, batch_size integer)
RETURNS idmint_kind LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    kind @extschema@.idmint_kind := @extschema@._idmint_kind_of(tbl, col);
    time_type constant regtype := @extschema@._idmint_base_type(tbl, time_col);
    distributed boolean;
BEGIN
    IF to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL THEN
        EXECUTE 'SELECT true FROM pg_dist_partition WHERE logicalrelid = $1' INTO distributed USING tbl;
    END IF;
    IF num_nulls(tbl, col, time_col) > 0 THEN
        RAISE null_value_not_allowed USING MESSAGE = 'tbl, col and time_col must not be NULL';
    ELSIF (batch_size BETWEEN 1 AND 1000000) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = 'batch_size must be 1 to 1000000';
    ELSIF kind.type IS NULL OR time_type <> ALL ('{timestamptz, timestamp, date}'::regtype[]) THEN
        RAISE datatype_mismatch USING
            MESSAGE = format('cannot fill a column of type %s from one of type %s', @extschema@._idmint_base_type(tbl, col), time_type),
            HINT = format('time_col must be a timestamptz, timestamp or date, and col one of: %s.',
                          (SELECT string_agg(type::text, ', ') FROM @extschema@._idmint_kinds()));
    ELSIF distributed THEN
        RAISE feature_not_supported USING
            MESSAGE = format('cannot fill %s, which Citus manages', tbl),
            DETAIL = 'A backfill finds rows by their place, and waits for their writers, on this server alone.',
            HINT = 'Fill it before distributing it, or call undistribute_table() first.';
    END IF;
    PERFORM @extschema@._idmint_refuse_to_lend(@extschema@._idmint_backfill_root(tbl, col), true);
    IF kind.layout IS NOT NULL THEN
        layout := coalesce(layout, @extschema@.idmint_default_layout(tbl, col),
                           @extschema@.idmint_default_layout(@extschema@._idmint_backfill_root(tbl, col), col));
        IF layout IS NULL AND (SELECT atthasdef FROM pg_attribute WHERE attrelid = tbl AND attname = col COLLATE "C") THEN
            RAISE WARNING 'the default of column "%" shows no layout, so its IDs will be of layout %', col, kind.layout
                USING HINT = 'Pass the layout argument.';
        END IF;
        kind.layout := coalesce(layout, kind.layout);
    END IF;
    RETURN kind;
END
$$;
COMMENT ON FUNCTION _idmint_backfill_kind(regclass, name, name, id_layout, integer)
    IS 'internal: checks the arguments of a backfill, and returns the kind and layout of its IDs';

CREATE FUNCTION _idmint_backfill_survey(
    tbl regclass, col name, time_col name, node integer, layout id_layout,
    OUT remaining bigint, OUT clear_from timestamptz
) LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
DECLARE
    epoch constant timestamptz := coalesce(@extschema@.snowflake_timestamp(0::bigint, layout), 'epoch');
    timed bigint;
    earliest timestamptz;
    latest timestamptz;
BEGIN
    EXECUTE @extschema@._idmint_reading(tbl, NULL) || format(
        'SELECT pg_catalog.count(*), pg_catalog.count(%1$I), pg_catalog.min(%1$I), pg_catalog.max(%1$I) FROM %2$s WHERE %3$I IS NULL',
        time_col, tbl, col) INTO remaining, timed, earliest, latest;
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
    IF timed < remaining THEN
        RAISE null_value_not_allowed USING
            MESSAGE = format('column "%s" is NULL in %s of the rows to fill', time_col, remaining - timed),
            HINT = 'Give those rows a time first.';
    ELSIF earliest < epoch OR latest > clock_timestamp() THEN
        RAISE datetime_field_overflow USING
            MESSAGE = format('column "%s" has times before the epoch or in the future', time_col),
            DETAIL = format('They run from %s to %s, and the epoch is %s.', earliest, latest, epoch),
            HINT = 'Correct those rows, or choose a layout with an earlier epoch.';
    ELSIF layout IS NOT NULL THEN
        PERFORM @extschema@.snowflake_make(latest, coalesce(node, 0), 0, layout);  -- both must fit
        clear_from := latest;
    END IF;
END
$$;
COMMENT ON FUNCTION _idmint_backfill_survey(regclass, name, name, integer, id_layout)
    IS 'internal: checks the rows of a backfill, and returns their number and the horizon that they need';

-- Giving existing rows IDs of their own times.

-- One pass over the rows in order of time, beside one over the IDs that are taken.
CREATE FUNCTION _idmint_backfill_batches(
    tbl regclass, col name, time_col name, node integer, layout id_layout, batch_size integer,
    horizon timestamptz,
    OUT parts oid[], OUT places tid[], OUT times timestamptz[], OUT numbers bigint[]
) RETURNS SETOF record LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    is_flake constant boolean := layout IS NOT NULL;
    -- With this bit flipped, the second era sorts after the first.
    flip constant bigint := 1::bigint << 63;
    first_live constant bigint := @extschema@.snowflake_min(horizon, layout) # flip;
    taken_ids refcursor;
    taken bigint;
    part oid;
    place tid;
    at timestamptz;
    number bigint;
    size integer := 0;
BEGIN
    IF is_flake THEN
        node := coalesce(node, @extschema@.snowflake_node(@extschema@.snowflake_nextval(layout), layout));
        OPEN taken_ids NO SCROLL FOR EXECUTE format(
            'SELECT %1$I # $1 FROM %2$s WHERE %1$I IS NOT NULL ORDER BY 1',
            col, @extschema@._idmint_backfill_root(tbl, col)) USING flip;
        FETCH taken_ids INTO taken;
    ELSE
        number := uuid_hash_extended(@extschema@.uuidv4(), 0) >> 1;
    END IF;

    FOR part, place, at IN EXECUTE format(
        'SELECT tableoid, ctid, %I::timestamptz FROM %s WHERE %I IS NULL ORDER BY 3', time_col, tbl, col)
    LOOP
        IF is_flake THEN
            LOOP
                number := @extschema@._idmint_next_after(number, at, node, layout);
                IF number # flip >= first_live THEN
                    -- Live inserts own these ticks, so the time and sequence come from their counter.
                    SELECT @extschema@.snowflake_make(issued_at, node, sequence, layout) INTO number
                      FROM (SELECT issued_at, sequence FROM @extschema@.snowflake_parts(
                                @extschema@.snowflake_nextval(layout), layout)) AS live;
                END IF;
                WHILE taken < number # flip LOOP
                    FETCH taken_ids INTO taken;
                END LOOP;
                EXIT WHEN taken IS DISTINCT FROM number # flip;
            END LOOP;
        ELSE
            number := number + 1;
        END IF;
        size := size + 1;
        parts[size] := part;
        places[size] := place;
        times[size] := at;
        numbers[size] := number;
        IF size = batch_size THEN
            RETURN NEXT;
            parts := NULL;
            places := NULL;
            times := NULL;
            numbers := NULL;
            size := 0;
        END IF;
    END LOOP;

    IF size > 0 THEN
        RETURN NEXT;
    END IF;
    IF is_flake THEN
        CLOSE taken_ids;
    END IF;
END
$$;
COMMENT ON FUNCTION _idmint_backfill_batches(regclass, name, name, integer, id_layout, integer, timestamptz)
    IS 'internal: the rows to fill and their IDs, a batch at a time';

-- The subqueries hide the arrays' length, and the tests cannot use an index: either could lead
-- the planner away from fetching each row by its place, and to a scan for every batch.
CREATE FUNCTION _idmint_backfill_updates(col name, time_col name, id_at text, parts oid[])
RETURNS SETOF text STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT format(
        'UPDATE ONLY %1$s AS target SET %2$I = %4$s
           FROM ROWS FROM (pg_catalog.unnest((SELECT $1)), pg_catalog.unnest((SELECT $2)),
                           pg_catalog.unnest((SELECT $3)), pg_catalog.unnest((SELECT $4)))
                AS key (part, place, at, number)
          WHERE (key.part OPERATOR(pg_catalog.=) %5$L) IS TRUE
            AND target.ctid OPERATOR(pg_catalog.=) key.place
            AND (target.%2$I IS NULL
                 AND target.%3$I::pg_catalog.timestamptz OPERATOR(pg_catalog.=) key.at) IS TRUE
          RETURNING (target.%2$I IS NOT NULL)::pg_catalog.int4',
        part::regclass, col, time_col, id_at, part)
      FROM (SELECT DISTINCT unnest(parts)) AS tables (part)
$$;
COMMENT ON FUNCTION _idmint_backfill_updates(name, name, text, oid[])
    IS 'internal: the statements that store a batch, one for each table or partition in it';

CREATE FUNCTION _idmint_column_lock(root regclass, col name) RETURNS bigint STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT hashtextextended(format('idmint %s %I', root::oid, col), 0)
$$;
COMMENT ON FUNCTION _idmint_column_lock(regclass, name)
    IS 'internal: the advisory lock that is held by whoever chooses past IDs for a column';

CREATE FUNCTION _idmint_backfill_claim(tbl regclass, col name) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT pg_try_advisory_xact_lock(@extschema@._idmint_column_lock(@extschema@._idmint_backfill_root(tbl, col), col)) THEN
        RAISE object_in_use USING
            MESSAGE = format('another session is filling column "%s" of %s', col, tbl),
            HINT = 'Let it finish.';
    END IF;
END
$$;
COMMENT ON FUNCTION _idmint_backfill_claim(regclass, name)
    IS 'internal: keeps a second backfill of a column out until the transaction ends';

-- A procedure that commits can have no SET clause, and the table's triggers may need the caller's
-- search_path. So it names nothing without its schema.
CREATE PROCEDURE idmint_backfill(
    tbl regclass, col name, time_col name, node integer DEFAULT NULL,
    layout id_layout DEFAULT NULL, batch_size integer DEFAULT 50000
) LANGUAGE plpgsql AS $$
DECLARE
    kind @extschema@.idmint_kind;
    survey pg_catalog.record;
    horizon pg_catalog.timestamptz;
    batch pg_catalog.record;
    statement pg_catalog.text;
    stored integer;
    filled bigint;
BEGIN
    col := @extschema@._idmint_column_name(tbl, col);
    time_col := @extschema@._idmint_column_name(tbl, time_col);
    kind := @extschema@._idmint_backfill_kind(tbl, col, time_col, layout, batch_size);
    -- A row that is updated meanwhile has left its place, and takes another pass.
    LOOP
        survey := @extschema@._idmint_backfill_survey(tbl, col, time_col, node, kind.layout);
        EXIT WHEN survey.remaining OPERATOR(pg_catalog.=) 0;
        COMMIT;
        IF kind.layout IS NOT NULL THEN
            horizon := @extschema@._idmint_backfill_horizon(@extschema@._idmint_backfill_root(tbl, col), survey.clear_from);
            COMMIT;
        END IF;

        filled := 0;
        PERFORM @extschema@._idmint_backfill_claim(tbl, col);
        FOR batch IN
            SELECT * FROM @extschema@._idmint_backfill_batches(tbl, col, time_col, node, kind.layout, batch_size, horizon)
        LOOP
            FOR statement IN SELECT @extschema@._idmint_backfill_updates(col, time_col, kind.id_at, batch.parts) LOOP
                -- A trigger may let the update through and put the NULL back, so the stored values are counted.
                FOR stored IN EXECUTE statement USING batch.parts, batch.places, batch.times, batch.numbers LOOP
                    filled := filled OPERATOR(pg_catalog.+) stored;
                END LOOP;
            END LOOP;
            COMMIT;
            PERFORM @extschema@._idmint_backfill_claim(tbl, col);
            RAISE NOTICE 'filled % of % rows', filled, survey.remaining;
        END LOOP;

        EXIT WHEN filled OPERATOR(pg_catalog.>=) survey.remaining;
        IF filled OPERATOR(pg_catalog.=) 0 AND FOUND THEN
            RAISE 'could not fill the last % rows of %', survey.remaining, tbl USING
                ERRCODE = 'object_not_in_prerequisite_state',
                HINT = 'A trigger or rule may skip them, or keep their old value. If they were just busy, run it again.';
        END IF;
    END LOOP;
END
$$;
COMMENT ON PROCEDURE idmint_backfill(regclass, name, name, integer, id_layout, integer)  -- noqa: LT01
    IS 'fills the NULLs of an ID column with IDs of the rows'' own times, committing each batch';

-- What idmint_id_at checks and learns about a column, once in a transaction.

-- first_id is this node's first ID of the layout's first tick. Its others follow step apart, up to span above it.
-- No transaction can still bring a generated ID of a tick below unsettled.
CREATE TYPE idmint_ticks AS (
    stamp text, root oid, col name, layout text, is_unique boolean, epoch timestamptz, tick_us bigint, tick_shift integer,
    first_id bigint, step bigint, span bigint, unsettled bigint
);
COMMENT ON TYPE idmint_ticks IS 'internal: what idmint_id_at needs to know of a column';

CREATE FUNCTION _idmint_tick_of(at timestamptz, ticks idmint_ticks) RETURNS bigint IMMUTABLE
    RETURN (extract(EPOCH FROM at - ticks.epoch) * 1000000::numeric)::bigint / ticks.tick_us;
COMMENT ON FUNCTION _idmint_tick_of(timestamptz, idmint_ticks) IS 'internal: the number of the tick that holds a time';

-- Only this transaction can change the default of a table that it has read. If the server keeps no counts, it always may have.
CREATE FUNCTION _idmint_default_changes() RETURNS text
    RETURN CASE WHEN pg_catalog.current_setting('track_counts'::text)::boolean
                THEN (pg_catalog.pg_stat_get_xact_tuples_inserted('pg_catalog.pg_attrdef'::regclass::oid)
                      + pg_catalog.pg_stat_get_xact_tuples_deleted('pg_catalog.pg_attrdef'::regclass::oid))::text
                ELSE pg_catalog.gen_random_uuid()::text END;
COMMENT ON FUNCTION _idmint_default_changes() IS 'internal: a value that changes when this transaction sets or drops a default';

-- A unique index sees the rows of open transactions. Without one, their IDs can be of any time since they began.
CREATE FUNCTION _idmint_oldest_writer(ticks idmint_ticks) RETURNS timestamptz LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT pg_stat_clear_snapshot() WHERE NOT ticks.is_unique;
    SELECT min(coalesce(began, CASE transaction WHEN 'prepared' THEN ticks.epoch ELSE pg_postmaster_start_time() END))
      FROM @extschema@._idmint_backfill_writers(ticks.root) WHERE NOT ticks.is_unique
$$;
COMMENT ON FUNCTION _idmint_oldest_writer(idmint_ticks) IS 'internal: since when a column may have IDs that nothing can see yet, or NULL';

CREATE FUNCTION _idmint_ticks_of(tbl regclass, col name, stamp text) RETURNS idmint_ticks
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    stored constant name := @extschema@._idmint_column_name(tbl, col);
    kind constant @extschema@.idmint_kind := @extschema@._idmint_kind_of(tbl, stored);
    root constant regclass := @extschema@._idmint_backfill_root(tbl, stored);
    layout @extschema@.id_layout;
    ticks @extschema@.idmint_ticks;
BEGIN
    IF kind.layout IS NULL THEN
        RAISE datatype_mismatch USING
            MESSAGE = format('column "%s" of %s holds no 64-bit IDs', stored, tbl), HINT = 'For a uuid, a ulid or a typeid, use uuidv7_at().';
    ELSIF row_security_active(root) THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('row security may hide some IDs in %s from role %I', root, current_user),
            HINT = 'Insert these rows as a role that row security does not apply to.';
    END IF;
    PERFORM @extschema@._idmint_refuse_to_lend(root, false);
    layout := coalesce(@extschema@.idmint_default_layout(tbl, stored), @extschema@.idmint_default_layout(root, stored),
                       CASE WHEN kind.type <> 'bigint'::regtype THEN kind.layout END);
    IF layout IS NULL THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('the default of column "%s" of %s shows no layout', stored, tbl),
            HINT = 'Make snowflake_generate() its default, or convert it with idmint_convert().';
    END IF;

    -- Taking an ID moves the generator past every earlier tick for good, even if the clock is set back.
    SELECT stamp, root, stored, layout::text, EXISTS (
               SELECT FROM pg_index JOIN pg_attribute ON (attrelid, attnum) = (indrelid, indkey[0]) JOIN pg_class c ON c.oid = indrelid
                WHERE indrelid = root AND attname = stored COLLATE "C" AND indisunique AND indisvalid AND indnkeyatts = 1 AND indpred IS NULL
                  AND (relkind = 'p' OR NOT relhassubclass)),
           epoch, extract(epoch FROM @extschema@.snowflake_timestamp(last_id + 1, layout) - epoch) * 1000000, bit_count(last_id::bit(64)),
           first_id, greatest(@extschema@.snowflake_make(epoch, node, least(last_sequence, 1), layout) - first_id, 1),
           @extschema@.snowflake_make(epoch, node, last_sequence, layout) - first_id, 0
      INTO ticks
      FROM @extschema@.snowflake_node(@extschema@.snowflake_nextval(layout), layout) AS node,
           @extschema@.snowflake_timestamp(0::bigint, layout) AS epoch, @extschema@.snowflake_max(epoch, layout) AS last_id,
           @extschema@.snowflake_sequence(last_id, layout) AS last_sequence, @extschema@.snowflake_make(epoch, node, 0, layout) AS first_id;
    IF NOT ticks.is_unique AND current_setting('transaction_isolation') !~ '^read ' THEN
        RAISE feature_not_supported USING
            MESSAGE = format('this transaction cannot see the newest IDs in %s, and no unique index on "%s" alone would catch a repeat', root, stored),
            HINT = 'Use the isolation level READ COMMITTED.';
    END IF;
    ticks.unsettled := @extschema@._idmint_tick_of(least(clock_timestamp() - interval '1 s', @extschema@._idmint_oldest_writer(ticks)), ticks);
    -- An index on the owner's functions may need the owner's search path when it is first read.
    EXECUTE @extschema@._idmint_reading(root, NULL) || format('SELECT %I FROM %s LIMIT 0', stored, root);
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
    RETURN ticks;
END
$$;
COMMENT ON FUNCTION _idmint_ticks_of(regclass, name, text) IS 'internal: checks that idmint_id_at can serve a column, and describes it';

-- A free 64-bit ID of a past time, for imports, fixtures and late rows.

-- The generator's IDs of the last second may still be on their way to the table.
CREATE FUNCTION _idmint_recent_id(tick bigint, ticks idmint_ticks) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    generated constant bigint := @extschema@.snowflake_nextval(ticks.layout::@extschema@.id_layout);
BEGIN
    IF tick >= @extschema@._idmint_tick_of(clock_timestamp() - interval '1 s', ticks) THEN
        RETURN generated;
    ELSIF tick >= @extschema@._idmint_tick_of(@extschema@._idmint_oldest_writer(ticks), ticks) THEN
        RAISE object_in_use USING
            MESSAGE = format('an open transaction may have put IDs of that time into %s', ticks.root::regclass),
            DETAIL = format('No unique index on "%s" alone would catch a repeat.', ticks.col), HINT = 'Try again when it has ended.';
    END IF;
    RETURN NULL;
END
$$;
COMMENT ON FUNCTION _idmint_recent_id(bigint, idmint_ticks)
    IS 'internal: a generated ID if a tick is too recent to choose from, or NULL if it is safe';

-- Two settings spare an import from doing the same work for each row. One describes the column until the transaction ends. The
-- other, one of 256, says how far the last search for a time got. Neither holds SQL, and each ID is checked in the table.
CREATE FUNCTION idmint_id_at(tbl regclass, col name, at timestamptz) RETURNS bigint STRICT LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET row_security = off SET enable_sort = off SET jit = off AS $$
DECLARE
    stamp constant text := concat_ws(' ', col, current_user, @extschema@._idmint_default_changes());
    ticks @extschema@.idmint_ticks := nullif(current_setting('idmint_id_at.table_' || tbl::oid, true), '')::@extschema@.idmint_ticks;
    wanted bigint;
    tick bigint;
    trail bigint[];
    first bigint;
    lowest bigint;
    highest bigint;
BEGIN
    IF ticks.stamp IS DISTINCT FROM stamp THEN
        ticks := @extschema@._idmint_ticks_of(tbl, col, stamp);
        PERFORM pg_advisory_xact_lock(@extschema@._idmint_column_lock(ticks.root, ticks.col)),
                set_config('idmint_id_at.table_' || tbl::oid, ticks::text, true);
    END IF;
    IF at NOT BETWEEN ticks.epoch AND clock_timestamp() + interval '1 s' THEN
        RAISE datetime_field_overflow USING
            MESSAGE = format('time %s is in the future, or before the epoch of layout %s', at, ticks.layout), DETAIL = format('The epoch is %s.', ticks.epoch);
    END IF;
    wanted := @extschema@._idmint_tick_of(at, ticks);
    trail := nullif(current_setting('idmint_id_at.trail_' || (hashint8(wanted) & 255), true), '')::bigint[];
    tick := wanted;
    IF trail[1] = tbl::bigint AND trail[2] = wanted THEN
        tick := trail[3];
        lowest := trail[4];
    END IF;
    LOOP
        IF tick >= ticks.unsettled THEN
            first := @extschema@._idmint_recent_id(tick, ticks);
            EXIT WHEN first IS NOT NULL;
        END IF;
        first := ticks.first_id | (tick << ticks.tick_shift);
        highest := @extschema@._idmint_highest_key(ticks.root, ticks.col, greatest(first, lowest), first + ticks.span);
        IF highest IS NULL AND lowest IS NOT NULL THEN
            -- The rows that led here are gone.
            tick := wanted;
        ELSIF highest = first + ticks.span THEN
            tick := tick + 1;
        ELSE
            -- An index scan copies all that matches on its page, so the range is kept short.
            IF highest - coalesce(lowest, first) >= 16 * ticks.step OR tick > wanted AND lowest IS NULL THEN
                PERFORM set_config('idmint_id_at.trail_' || (hashint8(wanted) & 255), ARRAY[tbl::bigint, wanted, tick, coalesce(highest, first)]::text, false);
            END IF;
            first := first + coalesce((highest - first) / ticks.step + 1, 0) * ticks.step;
            EXIT;
        END IF;
        lowest := NULL;
    END LOOP;
    RETURN first;
END
$$;
COMMENT ON FUNCTION idmint_id_at(regclass, name, timestamptz)
    IS 'an ID of a past time that the column does not hold yet; call it inside the INSERT';

-- Finding the columns that a 64-bit generator fills, and the tables whose rows only a query can read.

CREATE FUNCTION _idmint_try_default(tbl regclass, attnum smallint, passive boolean) RETURNS id_layout
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN @extschema@._idmint_read_default(tbl, attnum, passive);
EXCEPTION WHEN others THEN
    RETURN NULL;
END
$$;
COMMENT ON FUNCTION _idmint_try_default(regclass, smallint, boolean)
    IS 'internal: the layout in a column''s default, or NULL, so that one faulty default stops no tool';

CREATE FUNCTION _idmint_generated_columns(passive boolean)
RETURNS TABLE (tbl regclass, col name, attnum smallint, layout id_layout, root regclass)
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE generators (routine, name) AS (
        SELECT oid, proname FROM pg_proc
         WHERE proname = ANY ('{snowflake_nextval, snowflake_generate, sonyflake_nextval, sonyflake_generate}')
           AND pronamespace = '@extschema@'::regnamespace
        UNION
        -- The catalog does not record what a body in quotes calls, so that is searched for the name.
        SELECT oid, proname FROM generators JOIN quoted_or_not ON strpos(source, lower(name)) > 0 OR routine = ANY (called)
    ), quoted_or_not AS MATERIALIZED (
        SELECT oid, proname, lower(prosrc) AS source,
               array(SELECT refobjid FROM pg_depend WHERE (classid, objid, refclassid) = (p.tableoid, p.oid, p.tableoid)) AS called
          FROM pg_proc p
         WHERE oid >= 16384 AND prorettype NOT IN ('trigger'::regtype, 'void'::regtype) AND provolatile = 'v' AND proname !~ '^_?idmint_'
    ), users AS MATERIALIZED (
        SELECT DISTINCT classid, objid FROM generators JOIN pg_depend ON (refclassid, refobjid) = ('pg_proc'::regclass, routine)
    ), candidates AS MATERIALIZED (
        SELECT attrelid, attname, attnum, attlen = 8 AND typcategory = 'N' AS is_bigint
          FROM (SELECT a.* FROM users JOIN pg_attrdef d ON (d.tableoid, d.oid) = (classid, objid)
                  JOIN pg_attribute a ON (attrelid, attnum) = (adrelid, adnum)
                UNION ALL
                SELECT a.* FROM users
                  JOIN pg_depend d ON (refclassid, refobjid, d.classid) = (users.classid, users.objid, 'pg_class'::regclass)
                  JOIN pg_attribute a ON (attrelid, attnum, atthasdef) = (d.objid, objsubid, false)
                 WHERE users.classid = 'pg_type'::regclass) AS filled
          JOIN pg_class c ON c.oid = attrelid JOIN pg_type t ON t.oid = atttypid
         WHERE relkind IN ('r', 'p', 'f') AND relpersistence <> 't'
    ), found (rel, name, layout, root) AS (
        SELECT attrelid, attname, CASE WHEN is_bigint THEN @extschema@._idmint_try_default(attrelid::regclass, attnum, passive) END, attrelid
          FROM candidates
        UNION
        -- A partition gets IDs through its parent, whatever its own default is.
        SELECT inhrelid, name, layout, root FROM found JOIN pg_inherits ON inhparent = rel
    )
    SELECT DISTINCT ON (rel, name, layout::text) rel::regclass, name, attnum, layout, root::regclass
      FROM (SELECT *, count(*) OVER (PARTITION BY root) AS family FROM found) AS ranked
      JOIN pg_attribute ON (attrelid, attname) = (rel, name) JOIN pg_class ON oid = rel
     WHERE relpersistence = 'p' OR relpersistence = 'u' AND NOT pg_is_in_recovery()
     ORDER BY rel, name, layout::text, family DESC
$$;
COMMENT ON FUNCTION _idmint_generated_columns(boolean)
    IS 'internal: the columns that take their values from a 64-bit generator, their layout if it is known, and the topmost such table';

CREATE FUNCTION _idmint_opaque_tables() RETURNS TABLE (tbl regclass, reason text)
STABLE ROWS 10 LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY
    SELECT c.oid::regclass, CASE relkind WHEN 'f' THEN 'Its rows are on another server.' ELSE format('It is stored by %s.', amname) END
      FROM pg_class c LEFT JOIN pg_am a ON a.oid = relam WHERE relkind = 'f' OR relkind = 'r' AND amhandler <> 'heap_tableam_handler'::regproc;
    IF EXISTS (SELECT FROM pg_extension WHERE extname = 'citus') THEN
        RETURN QUERY EXECUTE 'SELECT logicalrelid, ''Citus keeps its rows in shards.'' FROM pg_dist_partition';
    END IF;
    IF EXISTS (SELECT FROM pg_extension WHERE extname = 'timescaledb') THEN
        RETURN QUERY EXECUTE 'SELECT to_regclass(format(''%I.%I'', chunk_schema, chunk_name)), ''TimescaleDB has compressed some of its rows.''
                                FROM timescaledb_information.chunks WHERE is_compressed';
    END IF;
END
$$;
COMMENT ON FUNCTION _idmint_opaque_tables() IS 'internal: the tables whose rows are not all in their own pages, and why';

-- With ONLY, TimescaleDB would leave compressed rows out.
CREATE FUNCTION _idmint_newest_query(tbl regclass, attnum smallint, layout id_layout) RETURNS text
STABLE STRICT LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT format(
               'SELECT coalesce((SELECT pg_catalog.max(%1$I) FROM %2$s WHERE %1$I < ''0'' AND %3$L),
                                (SELECT pg_catalog.max(%1$I) FROM %2$s WHERE %1$I BETWEEN ''0'' AND %4$L))::bigint',
               attname, CASE WHEN relhassubclass THEN 'ONLY ' ELSE '' END || tbl, @extschema@._idmint_has_era(layout),
               @extschema@._idmint_last_before('infinity', layout))
      FROM pg_attribute a JOIN pg_class c ON c.oid = attrelid WHERE (attrelid, a.attnum) = (tbl, $2) AND relkind <> 'p'
$$;
COMMENT ON FUNCTION _idmint_newest_query(regclass, smallint, id_layout) IS 'internal: the query for the newest ID in a column';

-- Moving the generators past the IDs that the tables hold.

CREATE FUNCTION _idmint_time_to_pass(tbl regclass, attnum smallint, layout id_layout, is_opaque boolean) RETURNS timestamptz
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    hint text;
BEGIN
    RETURN @extschema@._idmint_tick(layout) + CASE
        WHEN is_opaque AND @extschema@._idmint_can_act_as((SELECT relowner FROM pg_class WHERE oid = tbl))
        THEN @extschema@.snowflake_timestamp(@extschema@._idmint_as_owner(
            tbl, @extschema@._idmint_reading(tbl, NULL) || @extschema@._idmint_newest_query(tbl, attnum, layout))::bigint, layout)
        ELSE @extschema@._idmint_newest_id(tbl, attnum, layout) END;
EXCEPTION WHEN others THEN
    GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
    RAISE 'could not read the IDs of table %', tbl USING ERRCODE = sqlstate, DETAIL = sqlerrm,
        HINT = concat(nullif(hint, '') || ' ', 'You can also pass idmint_advance a time that is later than every ID.');
END
$$;
COMMENT ON FUNCTION _idmint_time_to_pass(regclass, smallint, id_layout, boolean)
    IS 'internal: the end of the tick of a column''s newest ID, or an error that names the table';

CREATE FUNCTION idmint_advance() RETURNS timestamptz
SECURITY DEFINER LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    newest record;
BEGIN
    PERFORM @extschema@._idmint_demand_right('@extschema@.idmint_advance()'::regprocedure);
    WITH generated AS MATERIALIZED (SELECT * FROM @extschema@._idmint_generated_columns(false))
    SELECT tbl, col, passed, (SELECT string_agg(DISTINCT format('%s.%I', root, col), ', ') FROM generated WHERE layout IS NULL) AS unknown
      INTO newest
      FROM generated, LATERAL (SELECT tbl IN (SELECT o.tbl FROM @extschema@._idmint_opaque_tables() AS o)) AS opaque (is_opaque),
           LATERAL (SELECT CASE WHEN layout IS NOT NULL THEN @extschema@._idmint_time_to_pass(tbl, attnum, layout, is_opaque) END OFFSET 0)
               AS times (passed)
     ORDER BY passed DESC NULLS LAST LIMIT 1;
    IF newest.unknown IS NOT NULL THEN
        RAISE WARNING 'the IDs in some columns were not read' USING
            DETAIL = format('These are not bigint, or their defaults show no layout: %s.', newest.unknown),
            HINT = 'Pass idmint_advance a time that is later than their IDs.';
    END IF;
    IF newest.passed - interval '24 hours'
       > (SELECT greatest(clock_timestamp(), reached) FROM @extschema@._idmint_leads() WHERE of = 'counters') THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('table %s holds an ID more than a day ahead', newest.tbl),
            DETAIL = format('The newest ID in column "%s" is of %s.', newest.col, newest.passed),
            HINT = 'Check the clock and the column''s layout. To go there all the same, pass the time to idmint_advance.';
    END IF;
    PERFORM @extschema@._idmint_advance_to(newest.passed);
    RETURN newest.passed;
END
$$;
COMMENT ON FUNCTION idmint_advance()
    IS 'moves the 64-bit generators past the newest ID in any column that they fill, and returns that time';

-- Keys that are running out of values, and references that are too narrow for them.

CREATE TYPE idmint_problem AS (severity text, problem text, object text, detail text, hint text);
COMMENT ON TYPE idmint_problem IS 'internal: a row of idmint_check';

-- A key that has been converted keeps its sequence, but no default calls it.
CREATE FUNCTION _idmint_counted_values()
RETURNS TABLE (tbl regclass, attnum smallint, last bigint, limit_value bigint, unread text)
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH keys AS MATERIALIZED (
        SELECT attrelid, attnum, seqrelid, CASE WHEN seqincrement > 0 THEN least(seqmax, room - 1) ELSE greatest(seqmin, -room) END AS bound,
               CASE WHEN NOT has_sequence_privilege(seqrelid, 'SELECT, USAGE') THEN format('Role %I may not read it.', current_user)
                    WHEN seqrelid IN (SELECT relation FROM pg_locks WHERE mode IN ('ShareRowExclusiveLock', 'AccessExclusiveLock')
                                         AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))
                    THEN 'It is locked.' END AS unread
          FROM pg_sequence
          JOIN pg_class ON oid = seqrelid AND relpersistence <> 't' AND NOT (relpersistence = 'u' AND pg_is_in_recovery())
          JOIN (SELECT objid, refobjid, refobjsubid FROM pg_depend
                 WHERE classid = 'pg_class'::regclass AND refclassid = classid AND deptype = 'i'
                UNION
                SELECT refobjid, adrelid, adnum FROM pg_depend JOIN pg_attrdef d ON (classid, objid) = (d.tableoid, d.oid)
                 WHERE refclassid = 'pg_class'::regclass) AS uses (sequence, rel, number) ON sequence = seqrelid
          JOIN pg_attribute ON (attrelid, attnum) = (rel, number) AND attinhcount = 0 AND attlen IN (2, 4, 8),
               power(2::numeric, 8 * attlen - 1) AS room
         WHERE seqincrement > 0 OR seqmin < 0
    )
    SELECT attrelid::regclass, attnum, CASE WHEN unread IS NULL THEN pg_sequence_last_value(seqrelid) END, bound::bigint, unread FROM keys
$$;
COMMENT ON FUNCTION _idmint_counted_values() IS 'internal: how far each serial or identity column has come, and where it ends';

CREATE FUNCTION _idmint_check_keys(generated regclass[], attnums smallint[]) RETURNS SETOF idmint_problem
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE counted AS (SELECT * FROM @extschema@._idmint_counted_values()), links AS MATERIALIZED (
        SELECT confrelid, theirs, conrelid, ours, narrower.attlen < wider.attlen AND narrower.attlen > 0 AS is_narrower, narrower.attlen,
               narrower.attname, narrower.atttypid
          FROM pg_constraint, unnest(confkey, conkey) AS pairs (theirs, ours), pg_attribute wider, pg_attribute narrower
         WHERE contype = 'f' AND conparentid = 0 AND (wider.attrelid, wider.attnum) = (confrelid, theirs)
           AND (narrower.attrelid, narrower.attnum) = (conrelid, ours)
    ), holders (rel, attnum, reached) AS (
        SELECT tbl::oid, attnum, 'infinity'::numeric FROM unnest(generated, attnums) AS keys (tbl, attnum)
        UNION SELECT tbl, attnum, abs(last::numeric) FROM counted WHERE abs(last::numeric) >= 24576
        UNION SELECT conrelid, ours, reached FROM holders JOIN links ON (confrelid, theirs) = (rel, attnum)
    )
    SELECT CASE WHEN used >= 0.95 THEN 'error' ELSE 'warning' END, 'key_overflow', format('%s.%I', tbl, attname),
           format('It has used %s%% of its values.', floor(used * 100)), 'Widen it with idmint_widen(), or move to generated IDs with idmint_convert().'
      FROM counted JOIN pg_attribute a ON (attrelid, a.attnum) = (tbl, counted.attnum),
           LATERAL (SELECT last::numeric / nullif(limit_value, 0)) AS share (used)
     WHERE used >= 0.75
    UNION ALL
    SELECT 'warning', 'not_checked', format('%s.%I', tbl, attname), 'Its sequence could not be read. ' || unread, 'Mend that, and check again.'
      FROM counted JOIN pg_attribute a ON (attrelid, a.attnum) = (tbl, counted.attnum) WHERE unread IS NOT NULL
    UNION ALL
    (SELECT DISTINCT ON (conrelid, ours) CASE WHEN used >= 0.95 THEN 'error' ELSE 'warning' END, 'narrow_reference',
            format('%s.%I', conrelid::regclass, attname),
            format('It is of type %s, and refers to a key of %s that %s.', atttypid::regtype, confrelid::regclass,
                   CASE reached WHEN 'infinity' THEN 'is generated, and does not fit' ELSE format('has used %s%% of that type', floor(used * 100)) END),
            'Make it bigint. idmint_widen() does so while the table is in use.'
       FROM holders JOIN links ON (confrelid, theirs) = (rel, attnum), LATERAL (SELECT reached / power(2::numeric, 8 * attlen - 1)) AS share (used)
      WHERE is_narrower AND used >= 0.75 ORDER BY conrelid, ours, used DESC)
$$;
COMMENT ON FUNCTION _idmint_check_keys(regclass[], smallint[])
    IS 'internal: serial and identity keys that are running out, and foreign keys that cannot hold them or these generated columns';

-- The problems of columns that a 64-bit generator fills.

CREATE FUNCTION _idmint_check_ids(tbl regclass, attnum smallint, layout id_layout, OUT ahead interval, OUT unread text, OUT hint text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    SELECT date_trunc('second', newest - clock_timestamp() + interval '1 s'),
           CASE found.unread WHEN 'locked' THEN 'The table is locked.' WHEN 'crowded' THEN 'Too many IDs of other nodes are ahead of the clock.'
                             WHEN 'unindexed' THEN 'The table is large, and no index starts with this column.' END,
           CASE found.unread WHEN 'unindexed' THEN 'Add such an index, or run idmint_advance() after each restore.' ELSE 'Check again later.' END
      INTO ahead, unread, hint FROM @extschema@._idmint_ids_ahead(tbl, attnum, layout) AS found;
EXCEPTION WHEN others THEN
    GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
    unread := format('Reading it failed: %s.', sqlerrm);
    hint := coalesce(nullif(hint, ''), 'Mend that, or pass idmint_advance a time after each restore.');
END
$$;
COMMENT ON FUNCTION _idmint_check_ids(regclass, smallint, id_layout)
    IS 'internal: how far a column''s IDs are ahead of their generator, or why that is unknown';

CREATE FUNCTION _idmint_check_layouts(tbl regclass, attnum smallint, layout id_layout) RETURNS SETOF idmint_problem
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY
    SELECT 'error', 'layout_mismatch', object, format('It reads the key in layout %s, but the key''s default makes layout %s.', other, layout),
           'Define it anew, with the layout of the default.'
      FROM (SELECT format('%s.%I', tbl, attname), adbin FROM pg_attrdef JOIN pg_attribute a ON (attrelid, a.attnum) = (adrelid, adnum)
             WHERE adrelid = tbl AND attgenerated <> ''
            UNION ALL
            SELECT indexrelid::regclass::text, part FROM pg_index, LATERAL (VALUES (indexprs), (indpred)) AS parts (part) WHERE indrelid = tbl
           ) AS readers (object, tree), @extschema@._idmint_other_layout(tree, tbl, _idmint_check_layouts.attnum, layout) AS other
     WHERE other IS NOT NULL;
EXCEPTION WHEN others THEN
    RETURN QUERY SELECT 'warning', 'not_checked', tbl::text, format('Its generated columns and indexes could not be read: %s.', sqlerrm),
                        'Check again later, or mend them.';
END
$$;
COMMENT ON FUNCTION _idmint_check_layouts(regclass, smallint, id_layout) IS 'internal: what reads a key in another layout than its own';

CREATE FUNCTION _idmint_unindexed_times() RETURNS TABLE (tbl regclass, col name, attnum smallint, called oid[])
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT attrelid::regclass, attname, attnum, array(SELECT (regexp_matches(adbin::text, ':funcid ([0-9]+)', 'g'))[1]::oid)
      FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum) JOIN pg_type t ON t.oid = atttypid
      JOIN pg_class c ON c.oid = attrelid
     WHERE attgenerated = 's' AND typcategory = 'D' AND attinhcount = 0 AND relkind IN ('r', 'p') AND relpersistence <> 't'
       AND NOT EXISTS (SELECT FROM pg_index WHERE (indrelid, indkey[0]) = (attrelid, attnum))
$$;
COMMENT ON FUNCTION _idmint_unindexed_times()
    IS 'internal: generated columns of a time that start no index, and the functions that they call';

CREATE FUNCTION _idmint_check_columns() RETURNS SETOF idmint_problem
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH generated AS (SELECT * FROM @extschema@._idmint_generated_columns(true)), opaque AS (
        SELECT root, col, tbl, reason FROM generated JOIN @extschema@._idmint_opaque_tables() USING (tbl)
    ), read AS (
        SELECT root, col, tbl, found.* FROM generated, @extschema@._idmint_check_ids(tbl, attnum, layout) AS found WHERE layout IS NOT NULL
    )
    SELECT 'error', 'ids_ahead', format('%s.%I', tbl, col), 'It holds IDs of this node that the generator has yet to pass, and could repeat.',
           format('SELECT idmint_advance() would move all new IDs at least %s ahead of the clock, %s. That is right after a restore. '
                  'If someone stored a wrong ID, correct that row instead.', ahead,
                  CASE WHEN to_regclass('@extschema@.idmint_watermark') IS NULL THEN 'in every table' ELSE 'in every database of this server' END)
      FROM read WHERE ahead IS NOT NULL
    UNION ALL
    (SELECT DISTINCT ON (root, col) 'warning', 'not_checked', format('%s.%I', root, col), reason, hint FROM (
         SELECT 1, root, col, 'It is not bigint, or its default shows no layout unless code is run.',
                'Make the default a plain call of a generator, or pass idmint_advance a time after each restore.'
           FROM generated WHERE layout IS NULL
         UNION ALL SELECT 2, root, col, reason, 'idmint_advance() does read it. Run that after each restore.' FROM opaque
         UNION ALL SELECT 3, root, col, unread, hint FROM read WHERE unread IS NOT NULL
     ) AS unread (rank, root, col, reason, hint) ORDER BY root, col, rank)
    UNION ALL
    SELECT 'warning', 'layout_ending', format('%s.%I', tbl, col), format('Its layout ends at %s.', @extschema@.snowflake_timestamp(last, layout)),
           'Move to a layout with the same widths and an era, or to one with more time bits.'
      FROM generated, @extschema@.snowflake_max(now() + interval '5 years', layout) AS last
     WHERE tbl = root AND last = @extschema@.snowflake_max('infinity'::timestamptz, layout)
    UNION ALL
    SELECT DISTINCT found.* FROM generated, @extschema@._idmint_check_layouts(tbl, attnum, layout) AS found
     WHERE tbl = root AND layout IS NOT NULL
       AND tbl IN (SELECT indrelid FROM pg_index WHERE indexprs IS NOT NULL OR indpred IS NOT NULL
                   UNION ALL SELECT adrelid FROM pg_attrdef WHERE adbin::text ~ '[{]VAR ')
    UNION ALL
    SELECT * FROM @extschema@._idmint_check_keys(array(SELECT tbl FROM generated), array(SELECT attnum FROM generated))
$$;
COMMENT ON FUNCTION _idmint_check_columns()
    IS 'internal: problems of columns that a 64-bit generator fills, and of those that refer to keys';

-- Tables that are running out of partitions.

CREATE FUNCTION _idmint_check_partitions() RETURNS SETOF idmint_problem
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH keyed AS MATERIALIZED (
        SELECT partrelid::regclass AS parent, partdefid <> 0 AS has_default, partattrs[0] AS attnum,
               @extschema@._idmint_kind_of(partrelid::regclass, @extschema@._idmint_partition_column(partrelid::regclass)) AS kind
          FROM pg_partitioned_table
         -- One that is itself a range of its parent is meant to end.
         WHERE NOT EXISTS (SELECT FROM pg_inherits JOIN pg_partitioned_table above ON above.partrelid = inhparent
                            WHERE inhrelid = pg_partitioned_table.partrelid AND above.partstrat = 'r')
    ), known AS MATERIALIZED (
        SELECT parent, has_default, layout
          FROM keyed, @extschema@._idmint_try_default(parent, attnum, true) AS layout
         WHERE (kind).type IS NOT NULL AND (layout IS NOT NULL OR (kind).layout IS NULL)
    ), covered AS (
        SELECT parent, has_default, ends, steps[array_position(untils, ends)] AS step
          FROM known, LATERAL (
                   SELECT range_agg(tstzrange(since, until)), array_agg(until),
                          array_agg(CASE WHEN isfinite(since) AND isfinite(until) THEN until - since ELSE '0' END)
                     FROM @extschema@.idmint_partitions(parent, layout)
               ) AS partitions (times, untils, steps),
               LATERAL (SELECT max(upper(run)) FROM unnest(times) AS run WHERE run @> now()) AS unbroken (ends)
    )
    SELECT CASE WHEN ends IS NULL AND NOT has_default THEN 'error' ELSE 'warning' END, 'partitions_ending', parent::text,
           coalesce('Its partitions end at ' || ends || '.', 'No partition is for IDs of this moment.'),
           'Add more with idmint_create_partitions(), from a scheduled job.'
      FROM covered WHERE ends IS NULL OR ends < now() + step
$$;
COMMENT ON FUNCTION _idmint_check_partitions() IS 'internal: tables that are running out of partitions';

-- Finding out that logical replication copies the sequences in which the generators keep their state.

CREATE FUNCTION _idmint_check_copies(sequences regclass[]) RETURNS SETOF idmint_problem
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    tool record;
BEGIN
    -- Spock is a fork of pglogical, with the same tables.
    FOR tool IN
        SELECT extname, extnamespace::regnamespace AS schema FROM pg_extension WHERE extname IN ('pglogical', 'spock')
    LOOP
        BEGIN
            RETURN QUERY EXECUTE format(
                'SELECT DISTINCT $1, $2, set_seqoid::regclass::text, $3, $4 FROM %s.replication_set_seq WHERE set_seqoid = ANY ($5)', tool.schema)
            USING 'warning'::text, 'watermark_replicated'::text, format('%s copies it, and so overwrites the subscriber''s own.', tool.extname),
                  format('Take it out of its set with %s.replication_set_remove_sequence().', tool.schema), sequences;
        EXCEPTION WHEN insufficient_privilege THEN
            RETURN QUERY SELECT 'warning', 'not_checked', tool.extname::text, 'Its sets could not be read, and may hold idmint''s sequences.',
                format('GRANT USAGE ON SCHEMA %1$s TO %2$I; GRANT SELECT ON %1$s.replication_set_seq TO %2$I', tool.schema, current_user);
        END;
    END LOOP;
    RETURN QUERY
    SELECT 'warning', 'watermark_replicated', sequences[1]::text,
           format('Publication %I has all sequences, so REFRESH SEQUENCES overwrites the subscriber''s own.', pubname),
           'Publish no sequences. If you must, stop the subscriber''s writers for each refresh, and run idmint_advance() there after it.'
      FROM pg_publication p WHERE (to_jsonb(p) ->> 'puballsequences')::boolean;
END
$$;
COMMENT ON FUNCTION _idmint_check_copies(regclass[]) IS 'internal: which of these sequences are copied to other servers';

-- The one query for an operator to monitor. It runs with its definer's rights, so nothing here runs another role's code.

CREATE FUNCTION idmint_check() RETURNS TABLE (severity text, problem text, object text, detail text, hint text)
SECURITY DEFINER LANGUAGE sql SET search_path = pg_catalog, pg_temp SET jit = off AS $$
    SELECT @extschema@._idmint_demand_right('@extschema@.idmint_check()'::regprocedure);
    SELECT * FROM @extschema@._idmint_check_edition()
    UNION ALL SELECT * FROM @extschema@._idmint_check_columns()
    UNION ALL SELECT * FROM @extschema@._idmint_check_partitions()
    UNION ALL SELECT * FROM @extschema@._idmint_check_widenings()
    ORDER BY 1, 2, 3
$$;
COMMENT ON FUNCTION idmint_check() IS 'a row for each problem, with what to do about it; no row when all is well';
GRANT EXECUTE ON FUNCTION idmint_check() TO pg_monitor;

-- The problems that only this edition can have.

-- A session that caches values of a counter goes on with them after another has opened a new tick, and repeats that one's IDs.
CREATE FUNCTION _idmint_altered_counters() RETURNS SETOF regclass STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT sequence FROM @extschema@._idmint_counters(), unnest(ARRAY[counter, mark]) AS sequence
      JOIN pg_sequence ON seqrelid = sequence JOIN pg_class ON oid = sequence
     WHERE seqcache <> 1 OR relpersistence <> 'p' OR sequence = counter AND (seqincrement, seqmin, seqcycle) <> (8796093022208, 0, true)
$$;

CREATE FUNCTION _idmint_mend_counters() RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    sequence regclass;
BEGIN
    FOR sequence IN SELECT @extschema@._idmint_altered_counters() LOOP
        EXECUTE format('ALTER SEQUENCE %s CACHE 1%s', sequence,
                       (SELECT ' INCREMENT 8796093022208 MINVALUE 0 CYCLE' FROM @extschema@._idmint_counters() WHERE counter = sequence));
        IF (SELECT relpersistence <> 'p' FROM pg_class WHERE oid = sequence) THEN
            EXECUTE format('ALTER SEQUENCE %s SET LOGGED', sequence);
        END IF;
    END LOOP;
    IF EXISTS (SELECT @extschema@._idmint_altered_counters()) THEN
        RAISE feature_not_supported USING
            MESSAGE = 'this server caches the values of sequences, so IDs would repeat',
            DETAIL = 'idmint needs sequences with CACHE 1. YugabyteDB raises that to its ysql_sequence_cache_minval.';
    END IF;
END
$$;

CREATE FUNCTION _idmint_check_exposure() RETURNS SETOF idmint_problem LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH exposed (role, owner, means, remedy) AS (
        SELECT grantee, proowner, oid::regprocedure::text, format('REVOKE ALL ON FUNCTION %s FROM %s;', oid::regprocedure, grantee::regrole)
          FROM pg_proc, aclexplode(proacl)
         WHERE pronamespace = '@extschema@'::regnamespace AND proname IN ('idmint_advance', 'idmint_reset_clock') AND grantee <> 0
        UNION
        SELECT grantee, relowner, 'setval', 'Run idmint''s SQL file again, which takes the rights on its sequences back.'
          FROM @extschema@._idmint_counters() JOIN pg_class ON oid IN (counter, mark), aclexplode(relacl)
         WHERE privilege_type = 'UPDATE' OR privilege_type = 'USAGE' AND oid = mark
        UNION
        SELECT r.oid, relowner, 'setval', 'It is a member of pg_write_all_data. Let the application connect as another role.'
          FROM pg_roles r, pg_class c
         WHERE c.oid = '@extschema@.idmint_counter_1'::regclass AND rolcanlogin AND pg_has_role(r.oid, 'pg_write_all_data', 'USAGE')
    )
    SELECT CASE role WHEN 0 THEN 'error' ELSE 'warning' END, 'counter_exposed', @extschema@._idmint_role_name(role),
           format('It can move the counters, with %s.', string_agg(DISTINCT means, ', ')), 'Unless you meant that: ' || string_agg(DISTINCT remedy, ' ')
      FROM exposed WHERE CASE role WHEN 0 THEN true ELSE NOT pg_has_role(role, owner, 'USAGE') END GROUP BY role
$$;

CREATE FUNCTION _idmint_check_fleet() RETURNS SETOF idmint_problem LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH subscriptions AS (SELECT subname FROM pg_subscription JOIN pg_database d ON d.oid = subdbid WHERE datname = current_database())
    SELECT 'warning', 'not_checked', format('publisher of subscription %I', subname), 'This edition cannot ask it for its node, to report shared_node.',
           'Compare SELECT snowflake_node(snowflake_generate()) on both servers.' FROM subscriptions
    UNION ALL
    SELECT 'warning', 'unset_node', current_database()::text, 'The database is replicated, and its IDs are those of node 0.',
           'Call idmint_set_node with a different value in each database that writes. If there is only this one, pass 0.'
     WHERE NOT @extschema@._idmint_node_is_set()
       AND EXISTS (SELECT FROM subscriptions UNION ALL SELECT FROM pg_publication
                   UNION ALL SELECT FROM pg_extension WHERE extname IN ('pglogical', 'spock'))
    UNION ALL
    SELECT DISTINCT 'error', 'shared_node', format('%s.%I', root, col), 'Citus workers have this server''s node, and cannot run this edition''s generator.',
           'Insert only through the coordinator, and without INSERT ... SELECT. Or use the extension, or UUIDv7.'
      FROM @extschema@._idmint_opaque_tables() JOIN @extschema@._idmint_generated_columns(true) USING (tbl)
     WHERE reason ~ '^Citus' AND EXISTS (SELECT FROM pg_extension WHERE extname = 'citus')
    UNION ALL
    SELECT * FROM @extschema@._idmint_check_copies(array(SELECT unnest(ARRAY[counter, mark]) FROM @extschema@._idmint_counters()))
$$;

CREATE FUNCTION _idmint_check_edition() RETURNS SETOF idmint_problem LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RAISE NOTICE 'the SQL-only edition cannot ask other servers for their nodes, so it gives no shared_node for them'
        USING DETAIL = 'It has no setting for the node either, and so no invalid_node.';
    RETURN QUERY
    SELECT * FROM @extschema@._idmint_check_exposure()
    UNION ALL
    SELECT * FROM @extschema@._idmint_check_fleet()
    UNION ALL
    SELECT 'error', 'watermark_damaged', sequence::text, 'It has been altered, as with CACHE or UNLOGGED, so IDs can repeat.', 'Run idmint''s SQL file again.'
      FROM @extschema@._idmint_altered_counters() AS sequence
    UNION ALL
    SELECT 'warning', 'clock_lead', 'the counters', format('The lead over the clock is %s.', date_trunc('second', reached - clock_timestamp())),
           'IDs stay unique, but their times are ahead. Check the clock. If it was wrongly ahead before, see idmint_reset_clock().'
      FROM @extschema@._idmint_leads() WHERE reached > clock_timestamp() + interval '4 s'
    UNION ALL
    SELECT 'warning', 'time_not_served', format('%s.%I', tbl, col), 'In this edition the key does not serve it, so queries on it scan the table.',
           'Give the column an index, or query the key with X_between.'
      FROM @extschema@._idmint_unindexed_times()
     WHERE EXISTS (SELECT FROM unnest(called) AS routine JOIN pg_proc ON oid = routine WHERE oid >= 16384 AND proname ~ '_timestamp$');
END
$$;

-- Leaving this edition's objects out of a dump. No extension holds them, so install.sql lists them.

CREATE FUNCTION _idmint_objects() RETURNS TABLE (class oid, object oid, kind text, name name, identity text, made xid, owner oid)
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp SET quote_all_identifiers = off AS $$
    SELECT class, object, kind, objects.name, identity, made, owner FROM (
        SELECT tableoid, oid, CASE prokind WHEN 'p' THEN 'PROCEDURE' ELSE 'FUNCTION' END, proname, pronamespace, xmin, proowner FROM pg_proc
        UNION ALL SELECT tableoid, oid, 'TYPE', typname, typnamespace, xmin, typowner FROM pg_type
        UNION ALL SELECT tableoid, oid, CASE relkind WHEN 'S' THEN 'SEQUENCE' ELSE 'TABLE' END, relname, relnamespace, xmin, relowner FROM pg_class
        UNION ALL SELECT tableoid, oid, 'OPERATOR', oprname, oprnamespace, xmin, oprowner FROM pg_operator
    ) AS objects (class, object, kind, name, namespace, made, owner), pg_identify_object(class, object, 0)
     WHERE namespace = '@extschema@'::regnamespace
$$;

-- Each line matches entries in the output of pg_restore --list: an object's own, and those of its comment, rights and value.
-- Users may have operators and aggregates of the same names as ours, so those are matched by their OID alone.
CREATE FUNCTION _idmint_dump_lines(identities text[]) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT unnest(ARRAY[concat('; ', class, ' ', object, ' '), concat(' SEQUENCE SET ', schema, ' ', name, ' '),
                        concat(' TABLE DATA ', schema, ' ', name, ' ')]
                  || CASE WHEN kind <> 'OPERATOR' AND name NOT IN ('min', 'max')
                          THEN ARRAY[concat(' ', schema, ' ', kind, ' ', name, CASE WHEN kind IN ('TYPE', 'SEQUENCE', 'TABLE') THEN ' ' ELSE '(' END)]
                     END)
      FROM @extschema@._idmint_objects(), unnest(parse_ident('@extschema@')) AS schema
     WHERE identity = ANY (identities) OR name = 'idmint_dump_filter'
$$;

-- Ours are those that were, and all that this transaction has made or replaced in the schema.
CREATE FUNCTION _idmint_record_objects(earlier oid[]) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    now constant xid := (SELECT made FROM @extschema@._idmint_objects()
                          WHERE name = '_idmint_objects' AND pg_get_userbyid(owner) = current_user);
    ours record;
BEGIN
    SELECT array_agg(identity ORDER BY identity COLLATE "C") AS identities,
           string_agg(identity, ', ') FILTER (WHERE pg_get_userbyid(owner) <> current_user) AS foreign_ones
      INTO ours FROM @extschema@._idmint_objects() WHERE (made = now OR object = ANY (earlier)) AND name <> 'idmint_dump_filter';
    IF ours.foreign_ones IS NOT NULL OR now IS NULL THEN
        RAISE duplicate_object USING
            MESSAGE = 'another role owns objects that have idmint''s names',
            DETAIL = concat('They are: ', ours.foreign_ones, '.'), HINT = 'Drop or rename them, and run this file again.';
    END IF;
    EXECUTE format('CREATE OR REPLACE FUNCTION %s() RETURNS SETOF text STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS %L',
                   '@extschema@.idmint_dump_filter',
                   format('SELECT %s(%L::text[])', '@extschema@._idmint_dump_lines', ours.identities));
END
$$;

-- Under pg_tle this edition is an extension, and a dump leaves an extension's objects out. This puts the node and the counters in.

CREATE FUNCTION _idmint_restore_node() RETURNS trigger LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM @extschema@.idmint_set_node(new.node);
    RETURN NULL;
END
$$;

-- The table stays empty, so that replication has nothing to copy. A dump of it has the node, and restoring that sets it.
CREATE FUNCTION _idmint_keep_in_dumps() RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    sequence regclass;
BEGIN
    IF to_regclass('@extschema@.idmint_node') IS NULL AND EXISTS (
           SELECT FROM pg_depend WHERE (classid, objid, deptype) = ('pg_proc'::regclass, '@extschema@._idmint_restore_node'::regproc, 'e')) THEN
        CREATE TABLE @extschema@.idmint_node (node integer);
        CREATE TRIGGER restore BEFORE INSERT ON @extschema@.idmint_node FOR EACH ROW EXECUTE FUNCTION @extschema@._idmint_restore_node();
        ALTER TABLE @extschema@.idmint_node ENABLE ALWAYS TRIGGER restore;
        GRANT SELECT ON @extschema@.idmint_node TO PUBLIC;
        PERFORM pg_extension_config_dump('@extschema@.idmint_node',
                                         'WHERE false UNION ALL SELECT @extschema@._idmint_node() WHERE @extschema@._idmint_node_is_set()');
        FOR sequence IN SELECT unnest(ARRAY[counter, mark]) FROM @extschema@._idmint_counters() LOOP
            PERFORM pg_extension_config_dump(sequence, '');
        END LOOP;
    END IF;
END
$$;

$script$;
    -- For each earlier version, what cannot be replaced on the way to the next.
    updates constant pg_catalog.text[] := ARRAY[
ARRAY['0.2.0', $update$
-- What an update from 0.2.0 cannot do by replacing functions.

-- Internal functions now start with an underscore. Statements that are running have those of the generators and readers in
-- their plans, so they are renamed. The tools' own are dropped, to be created anew.
DO $$
DECLARE
    path constant pg_catalog.text := pg_catalog.current_setting('search_path');
    statement pg_catalog.text;
BEGIN
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
    FOREACH statement IN ARRAY array(
        SELECT CASE WHEN obj_description(oid, 'pg_proc') IS NULL
                     AND proname !~ '^idmint_(objects|as_owner|layout_in_plan|read_default|newest_id|leads)$'
                    THEN format('ALTER FUNCTION %s RENAME TO %I', oid::regprocedure, '_' || proname)
                    ELSE format('DROP FUNCTION %s', oid::regprocedure) END
          FROM pg_proc
         WHERE format('; %s %s ', tableoid, oid) IN (SELECT @extschema@.idmint_dump_filter()) AND proname ~ '^idmint_'
           AND coalesce(obj_description(oid, 'pg_proc') ~ '^internal', proname !~ '^idmint_(advance|set_node|dump_filter)$'))
    LOOP
        EXECUTE statement;
    END LOOP;
    PERFORM set_config('search_path', path, true);
END
$$;
$update$]
    ];
    step pg_catalog.text[];
    owner pg_catalog.name;
    installed pg_catalog.text;
    ours pg_catalog.oid[];
BEGIN
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true), set_config('check_function_bodies', 'off', true);
    IF schema IS NULL OR (parse_ident(schema))[1] ~ E'["$\'\\\\]' THEN
        RAISE invalid_schema_name USING
            MESSAGE = 'there is no current schema, or its name has a quote, a dollar sign or a backslash in it',
            HINT = 'Put the schema for idmint first in search_path.';
    END IF;

    -- The version is read instead of called, because the function may be another role's. 0.2.0 has none.
    SELECT pg_get_userbyid(proowner),
           coalesce(substring(pg_get_function_sqlbody(to_regprocedure(schema || '.idmint_version()')) FROM '[0-9.]+'), '0.2.0')
      INTO owner, installed FROM pg_proc WHERE oid = to_regprocedure(schema || '.idmint_set_node(integer)');
    IF string_to_array(installed, '.')::integer[] > string_to_array('0.3.0', '.')::integer[] THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('schema %s has idmint %s, which is newer than this file', schema, installed),
            HINT = format('This file is of 0.3.0. Use one of %s or later.', installed);
    ELSIF owner <> current_user THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('idmint in schema %s belongs to role %I', schema, owner), HINT = format('Run SET ROLE %I first.', owner);
    ELSIF installed IS NOT NULL THEN
        EXECUTE format('SELECT array_agg(substring(line FROM ''^; [0-9]+ ([0-9]+) $'')::oid) FROM %s.idmint_dump_filter() AS line', schema)
           INTO ours;
        -- An update replaces the functions and comments, adds the missing types, and leaves out every other statement.
        SELECT string_agg(regexp_replace(statement, '^CREATE(?! TYPE)', 'CREATE OR REPLACE'), E'\n' ORDER BY n) INTO script
          FROM regexp_split_to_table(script, E'\n(?=(CREATE|COMMENT|ALTER|GRANT|REVOKE|DO) )') WITH ORDINALITY AS s (statement, n)
         WHERE statement ~ '^(CREATE (FUNCTION|PROCEDURE|VIEW)|COMMENT) '
            OR statement ~ '^CREATE TYPE ' AND to_regtype(schema || '.' || substring(statement FROM '^CREATE TYPE ([a-z_]+)')) IS NULL;
    END IF;

    PERFORM set_config('search_path', schema || ', pg_temp', true);
    FOREACH step SLICE 1 IN ARRAY updates LOOP
        IF pg_catalog.string_to_array(installed, '.'::text)::integer[]
           OPERATOR(pg_catalog.<=) pg_catalog.string_to_array(step[1], '.'::text)::integer[] THEN
            EXECUTE pg_catalog.replace(step[2], '@extschema@'::text, schema);
        END IF;
    END LOOP;
    EXECUTE pg_catalog.replace(script, '@extschema@'::text, schema);
    PERFORM _idmint_keep_in_dumps();
    PERFORM _idmint_record_objects(ours);
    PERFORM _idmint_mend_rights(ours), _idmint_mend_counters();
    PERFORM pg_catalog.set_config('search_path', path, true), pg_catalog.set_config('check_function_bodies', checks, true);
END
$install$;
