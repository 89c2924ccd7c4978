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
