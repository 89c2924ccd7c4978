-- Layouts.

-- It has no constraint, which would keep the planner from working a layout out ahead of time. So a
-- layout is checked where it is used.
CREATE DOMAIN @extschema@.id_layout AS text COLLATE "C";

-- @since 0.4.0

-- A layout as its JSON gives it.
CREATE TYPE _idmint.fields AS (
    epoch_ms bigint,
    tick_ms integer,
    time_bits integer,
    node_bits integer,
    worker_bits integer,
    sequence_bits integer,
    sequence_first boolean,
    era boolean
);

-- A layout, worked out.
CREATE TYPE _idmint.shape AS (
    -- Its one spelling.
    name text,
    epoch_ms bigint,
    tick_ms integer,
    time_bits integer,
    node_bits integer,
    worker_bits integer,
    era boolean,
    time_shift integer,
    node_shift integer,
    sequence_shift integer,
    last_sequence integer,
    -- The highest value of its time field.
    last_tick bigint
);

CREATE FUNCTION _idmint.presets() RETURNS TABLE (name text, fields _idmint.fields)
IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    VALUES
    ('twitter', (1288834974657, 1, 41, 10, 5, 12, false, false)::_idmint.fields),
    ('discord', (1420070400000, 1, 41, 10, 5, 12, false, false)::_idmint.fields),
    ('instagram', (1314220021721, 1, 40, 13, 13, 10, false, false)::_idmint.fields),
    ('mastodon', (0, 1, 47, 0, 0, 16, false, false)::_idmint.fields),
    ('pgedge', (1672531200000, 1, 41, 10, 10, 12, false, false)::_idmint.fields),
    ('js53', (1735689600000, 1, 41, 5, 5, 7, false, false)::_idmint.fields),
    ('tsid', (1577836800000, 1, 41, 10, 5, 12, false, true)::_idmint.fields),
    ('sonyflake', (1409529600000, 10, 39, 16, 16, 8, true, false)::_idmint.fields),
    ('sonyflake_v2', (1735689600000, 10, 39, 16, 16, 8, true, false)::_idmint.fields);
END;

-- The start of the year 2500, which no epoch may reach.
CREATE FUNCTION _idmint.end_of_epochs() RETURNS bigint
IMMUTABLE PARALLEL SAFE
RETURN 16725225600000;

-- Whether a layout's JSON has only known keys, each once, and each with a value of its type.
CREATE FUNCTION _idmint.has_valid_options(written json) RETURNS boolean
IMMUTABLE STRICT PARALLEL SAFE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN (
        SELECT count(*) = count(DISTINCT given.key) AND count(*) = count(*) FILTER (
            WHERE given.value::text ~ CASE
                WHEN given.key = 'base' THEN '^(null|".*")$'
                WHEN given.key = 'epoch_ms' THEN '^(null|-?[0-9]{1,18}|"-?[0-9]{1,18}")$'
                WHEN given.key IN ('sequence_first', 'era')
                    THEN '^(null|true|false|"true"|"false")$'
                WHEN given.key
                    IN ('tick_ms', 'time_bits', 'node_bits', 'worker_bits', 'sequence_bits')
                    THEN '^(null|-?[0-9]{1,9}|"-?[0-9]{1,9}")$'
            END
        )
        FROM json_each(written) AS given
    );
END
$$;

-- Whether epoch_ms seems to count seconds. A layout prints with every key, and that form is taken
-- at its word. So is whatever a dump has.
CREATE FUNCTION _idmint.is_in_seconds(options jsonb) RETURNS boolean
STABLE PARALLEL SAFE
RETURN (options ->> 'epoch_ms')::bigint BETWEEN 100000000 AND 9999999999
    AND NOT options ? 'is_from_time'
    AND NOT options ?& ARRAY[
        'tick_ms', 'time_bits', 'node_bits', 'worker_bits', 'sequence_bits', 'sequence_first', 'era'
    ]
    AND current_setting('check_function_bodies')::boolean;

-- Some fields with some options applied to them. It refuses a result that is no valid layout.
CREATE FUNCTION _idmint.changed(base _idmint.fields, options jsonb) RETURNS _idmint.fields
IMMUTABLE STRICT PARALLEL SAFE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    result _idmint.fields := jsonb_populate_record(base, options);
    width constant bigint := result.time_bits::bigint + result.node_bits + result.sequence_bits;
    fault text;
BEGIN
    -- Where the worker was the whole node, it stays so. It is never wider than the node.
    IF NOT options ? 'worker_bits' THEN
        result.worker_bits := least(result.node_bits, nullif(base.worker_bits, base.node_bits));
    END IF;

    fault := CASE
        WHEN _idmint.is_in_seconds(options) THEN format(
            'epoch_ms seems to be in seconds; write %s000, or give all eight keys if you mean 1970',
            result.epoch_ms
        )
        WHEN result.tick_ms NOT IN (1, 10, 100, 1000) THEN 'tick_ms must be 1, 10, 100 or 1000'
        WHEN result.epoch_ms < 0 OR result.epoch_ms >= _idmint.end_of_epochs()
            THEN 'the epoch must be in the years 1970 to 2499, and given once'
        WHEN result.time_bits NOT BETWEEN 1 AND 62 THEN 'time_bits must be 1 to 62'
        WHEN result.node_bits NOT BETWEEN 0 AND 31
            OR result.worker_bits NOT BETWEEN 0 AND result.node_bits
            THEN 'node_bits must be 0 to 31, and worker_bits within them'
        WHEN result.sequence_bits NOT BETWEEN 1 AND 20 THEN 'sequence_bits must be 1 to 20'
        WHEN width > 63 OR (result.era AND width < 63)
            THEN 'the widths must add up to 63 at most, and for an era to 63'
    END;
    IF fault IS NOT NULL THEN
        RAISE invalid_parameter_value USING
            MESSAGE = 'invalid ID layout',
            DETAIL = format('In this layout, %s.', fault);
    END IF;

    result.epoch_ms := result.epoch_ms - result.epoch_ms % result.tick_ms;
    RETURN result;
END
$$;

-- The definer's rights serve only to look into this schema, which a restore may leave closed.
CREATE FUNCTION _idmint.shape_of(layout @extschema@.id_layout, changes jsonb DEFAULT '{}')
RETURNS _idmint.shape
IMMUTABLE STRICT PARALLEL SAFE SECURITY DEFINER
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    spelling text := CASE
        WHEN octet_length(layout) <= _idmint.longest_text() THEN lower(btrim(layout, E' \t\r\n'))
    END;
    options jsonb;
    own _idmint.fields;
BEGIN
    IF starts_with(spelling, '{') THEN
        options := jsonb_strip_nulls(spelling::jsonb);
        spelling := CASE
            WHEN _idmint.has_valid_options(spelling::json)
                THEN btrim(coalesce(options ->> 'base', 'twitter'))
        END;
    END IF;

    SELECT (preset.fields).*
    INTO own
    FROM _idmint.presets() AS preset
    WHERE preset.name = spelling;
    IF NOT FOUND THEN
        RAISE invalid_text_representation USING
            MESSAGE = format('invalid input syntax for id_layout: "%s"', left(layout, 64)),
            HINT = 'Write a preset''s name, '
                'or JSON such as {"base": "twitter", "epoch_ms": 1622505600000}.';
    END IF;

    IF options IS NOT NULL OR changes <> '{}' THEN
        own := _idmint.changed(_idmint.changed(own, coalesce(options, '{}')), changes);
        spelling := coalesce(
            (SELECT preset.name FROM _idmint.presets() AS preset WHERE preset.fields = own),
            row_to_json(own)::text
        );
    END IF;

    RETURN ROW(
        spelling, own.epoch_ms, own.tick_ms, own.time_bits, own.node_bits, own.worker_bits, own.era,
        own.node_bits + own.sequence_bits,
        CASE WHEN own.sequence_first THEN 0 ELSE own.sequence_bits END,
        CASE WHEN own.sequence_first THEN own.node_bits ELSE 0 END,
        _idmint.mask(own.sequence_bits)::integer,
        _idmint.mask(own.time_bits + own.era::integer)
    );
END
$$;

CREATE FUNCTION _idmint.spelled(layout @extschema@.id_layout) RETURNS text
IMMUTABLE PARALLEL SAFE
RETURN (_idmint.shape_of(layout)).name;

-- @since 0.2.0

CREATE FUNCTION @extschema@.make_id_layout(
    base @extschema@.id_layout DEFAULT 'twitter',
    epoch timestamptz DEFAULT NULL,
    epoch_ms bigint DEFAULT NULL,
    tick_ms integer DEFAULT NULL,
    time_bits integer DEFAULT NULL,
    node_bits integer DEFAULT NULL,
    worker_bits integer DEFAULT NULL,
    sequence_bits integer DEFAULT NULL,
    sequence_first boolean DEFAULT NULL,
    era boolean DEFAULT NULL
) RETURNS @extschema@.id_layout
IMMUTABLE PARALLEL SAFE
RETURN (_idmint.shape_of(base, jsonb_strip_nulls(jsonb_build_object(
    -- An epoch that is given twice, or is too early, becomes one that is refused.
    'epoch_ms', CASE
        WHEN epoch IS NULL THEN epoch_ms
        WHEN epoch_ms IS NOT NULL OR epoch < 'epoch' THEN -1
        ELSE _idmint.nearest_tick(epoch, 0, 1, _idmint.end_of_epochs())
    END,
    'is_from_time', CASE WHEN epoch IS NOT NULL THEN true END,
    'tick_ms', tick_ms,
    'time_bits', time_bits,
    'node_bits', node_bits,
    'worker_bits', worker_bits,
    'sequence_bits', sequence_bits,
    'sequence_first', sequence_first,
    'era', era
)))).name;
