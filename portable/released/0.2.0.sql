-- idmint 0.2.0, the SQL-only edition. It goes into the current schema, whole or not at all.
DO $install$
DECLARE
    schema constant text := pg_catalog.quote_ident(pg_catalog.current_schema());
    path constant text := pg_catalog.current_setting('search_path');
    checks constant text := pg_catalog.current_setting('check_function_bodies');
    script constant text := $script$
-- What all kinds of ID share.
--
-- The planner inlines a function that is one expression, unless it is STRICT and has a CASE in it. So most are not
-- STRICT, and let a NULL flow through. Such a body is bound when it is created, and needs no right on this schema.

-- Raises an error from within an expression. It takes the value, so that the planner cannot call it ahead of time.
CREATE FUNCTION idmint_refuse(value anyelement, code text, template text, hint text) RETURNS anyelement
IMMUTABLE STRICT PARALLEL SAFE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RAISE USING ERRCODE = code, MESSAGE = format(template, left(value::text, 64)), HINT = hint;
END
$$;

CREATE FUNCTION idmint_syntax(input text, form text, kind text, hint text) RETURNS text IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN octet_length(input) <= 1024 AND input COLLATE "C" ~ form THEN input
                ELSE idmint_refuse(input, '22P02', 'invalid input syntax for ' || kind || ': "%s"', hint) END;

-- Adding to a timestamptz would not be IMMUTABLE, and one product would be rounded after the year 4000.
CREATE FUNCTION idmint_time(millis bigint) RETURNS timestamptz IMMUTABLE PARALLEL SAFE
    RETURN timezone(interval '0', date '1970-01-01' + (millis / 86400000)::integer + (millis % 86400000)::float8 * interval '1 ms');

CREATE FUNCTION idmint_micros(at timestamptz) RETURNS numeric IMMUTABLE PARALLEL SAFE
    RETURN extract(EPOCH FROM timezone(interval '0', at)) * 1000000::numeric;

CREATE FUNCTION idmint_nearest_tick(at timestamptz, epoch_ms bigint, tick_ms integer, last bigint) RETURNS bigint
IMMUTABLE STRICT PARALLEL SAFE LANGUAGE plpgsql AS $$
BEGIN
    RETURN least(last, greatest(0, div(extract(epoch FROM at) * 1000 - epoch_ms, tick_ms)));
END
$$;

-- The first and the last of some ticks that start from since up to until. If there are none, the first is the higher.
CREATE FUNCTION idmint_ticks_between(since timestamptz, until timestamptz, epoch_ms bigint, tick_ms integer, first bigint, last bigint)
RETURNS bigint[] IMMUTABLE STRICT PARALLEL SAFE LANGUAGE plpgsql AS $$
DECLARE
    low constant numeric := greatest(first, div(extract(epoch FROM since) * 1000 - epoch_ms + tick_ms - 0.001, tick_ms));
    high constant numeric := least(last, div(greatest(extract(epoch FROM until) * 1000 - epoch_ms, 0) + tick_ms - 0.001, tick_ms) - 1);
BEGIN
    RETURN CASE WHEN low <= high THEN ARRAY[low, high]::bigint[] ELSE ARRAY[first + 1, first] END;
END
$$;

CREATE FUNCTION idmint_hex(number bigint, digits integer) RETURNS text IMMUTABLE PARALLEL SAFE
    RETURN lpad(to_hex(number), digits, '0'::text);

CREATE FUNCTION idmint_unhex(digits text) RETURNS bigint IMMUTABLE PARALLEL SAFE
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

CREATE FUNCTION idmint_shape_of(layout id_layout, changes jsonb DEFAULT '{}') RETURNS idmint_shape
IMMUTABLE STRICT PARALLEL SAFE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    keys constant text[] := '{epoch_ms, tick_ms, time_bits, node_bits, worker_bits, sequence_bits, sequence_first, era}'::text[];
    presets constant jsonb := '{
        "twitter": [1288834974657, 1, 41, 10, 5, 12, false, false], "discord": [1420070400000, 1, 41, 10, 5, 12, false, false],
        "instagram": [1314220021721, 1, 40, 13, 13, 10, false, false], "mastodon": [0, 1, 47, 0, 0, 16, false, false],
        "pgedge": [1672531200000, 1, 41, 10, 10, 12, false, false], "js53": [1735689600000, 1, 41, 5, 5, 7, false, false],
        "tsid": [1577836800000, 1, 41, 10, 5, 12, false, true], "sonyflake": [1409529600000, 10, 39, 16, 16, 8, true, false],
        "sonyflake_v2": [1735689600000, 10, 39, 16, 16, 8, true, false]}'::jsonb;
    name text := lower(btrim(layout, E' \t\r\n'));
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
    IF octet_length(layout) > 1024 THEN
        name := NULL;
    ELSIF starts_with(name, '{') THEN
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
    RETURN (idmint_shape_of(base, jsonb_strip_nulls(jsonb_build_object(
        'epoch_ms', CASE WHEN epoch IS NULL THEN epoch_ms WHEN epoch_ms IS NOT NULL OR epoch < 'epoch' THEN -1
                         ELSE idmint_nearest_tick(epoch, 0, 1, 16725225600000) END,
        'tick_ms', tick_ms, 'time_bits', time_bits, 'node_bits', node_bits, 'worker_bits', worker_bits,
        'sequence_bits', sequence_bits, 'sequence_first', sequence_first, 'era', era)))).name;

-- The fields of a 64-bit ID.

CREATE FUNCTION idmint_field(id bigint, shape idmint_shape, shift integer, last bigint) RETURNS bigint IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN NOT shape.era AND id >> shape.time_shift + shape.time_bits <> 0
                THEN idmint_refuse(id, '22003', 'ID %s does not fit layout ' || shape.name, 'Pass the layout that the ID was made with.')
                ELSE id >> shift & last END;

CREATE FUNCTION idmint_time_of(id bigint, shape idmint_shape) RETURNS timestamptz IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN idmint_field(id, shape, shape.time_shift, shape.last_tick) > (9223372036854775 - shape.epoch_ms) / shape.tick_ms
                THEN idmint_time(idmint_refuse(id, '22008', 'the time of ID %s is out of range',
                                               'Pass the layout that the ID was made with.'))
                ELSE idmint_time((id >> shape.time_shift & shape.last_tick) * shape.tick_ms + shape.epoch_ms) END;

CREATE FUNCTION idmint_part_of(id bigint, shape idmint_shape, part text) RETURNS integer IMMUTABLE PARALLEL SAFE
    RETURN CASE part
        WHEN 'node' THEN idmint_field(id, shape, shape.node_shift, ~(-1 << shape.node_bits))
        WHEN 'worker' THEN idmint_field(id, shape, shape.node_shift, ~(-1 << shape.worker_bits))
        WHEN 'datacenter' THEN idmint_field(id, shape, shape.node_shift + shape.worker_bits, ~(-1 << shape.node_bits - shape.worker_bits))
        WHEN 'sequence' THEN idmint_field(id, shape, shape.sequence_shift, shape.last_sequence)
        WHEN 'era' THEN idmint_field(id, shape, 63, 1)
    END;

CREATE FUNCTION idmint_placed_node(node integer, shape idmint_shape) RETURNS bigint IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN node >> shape.node_bits <> 0
                THEN idmint_refuse(node, '22023', 'node ID %s does not fit layout ' || shape.name, 'Choose a lower node.')
                ELSE node::bigint << shape.node_shift END;

CREATE FUNCTION idmint_end_of_tick(at timestamptz, shape idmint_shape, high boolean) RETURNS bigint IMMUTABLE PARALLEL SAFE
    RETURN idmint_nearest_tick(at, shape.epoch_ms, shape.tick_ms, shape.last_tick) << shape.time_shift
         | CASE WHEN high THEN ~(-1::bigint << shape.time_shift) ELSE 0 END;

CREATE FUNCTION idmint_make(at timestamptz, node integer, sequence integer, shape idmint_shape) RETURNS bigint
IMMUTABLE STRICT PARALLEL SAFE
    RETURN CASE
        WHEN NOT isfinite(at) OR idmint_micros(at) - shape.epoch_ms * 1000
            NOT BETWEEN 0 AND (shape.last_tick + 1.0) * shape.tick_ms * 1000 - 1
        THEN idmint_refuse(at::text, '22008', 'time %s is out of range for this layout', 'Pass a time that the layout holds.')::bigint
        WHEN sequence NOT BETWEEN 0 AND shape.last_sequence
        THEN idmint_refuse(sequence, '22023', 'sequence %s is out of range', 'It must be 0 to ' || shape.last_sequence::text || '.')
        ELSE idmint_end_of_tick(at, shape, false) | idmint_placed_node(node, shape) | (sequence::bigint << shape.sequence_shift)
    END;

CREATE FUNCTION idmint_in_era(id bigint, since timestamptz, until timestamptz, shape idmint_shape, first bigint) RETURNS boolean
IMMUTABLE PARALLEL SAFE
    RETURN id >= (idmint_ticks_between(since, until, shape.epoch_ms, shape.tick_ms, first, first | ~(-1::bigint << shape.time_bits)))[1]
                 << shape.time_shift
       AND id <= ((idmint_ticks_between(since, until, shape.epoch_ms, shape.tick_ms, first, first | ~(-1::bigint << shape.time_bits)))[2]
                  << shape.time_shift | ~(-1::bigint << shape.time_shift));

CREATE FUNCTION idmint_within(id bigint, since timestamptz, until timestamptz, shape idmint_shape) RETURNS boolean IMMUTABLE PARALLEL SAFE
    RETURN idmint_in_era(id, since, until, shape, 0)
        -- The test of until lets the planner drop the second era while it is still to come.
        OR shape.era AND idmint_micros(until) > ((1::bigint << shape.time_bits)::numeric * shape.tick_ms + shape.epoch_ms) * 1000
           AND idmint_in_era(id, since, until, shape, 1::bigint << shape.time_bits);

-- The other public functions are in snowflake.sql.

CREATE FUNCTION snowflake_datacenter(id bigint, layout id_layout DEFAULT 'twitter') RETURNS integer IMMUTABLE PARALLEL SAFE
    RETURN idmint_part_of(id, idmint_shape_of(layout), 'datacenter');

CREATE FUNCTION snowflake_worker(id bigint, layout id_layout DEFAULT 'twitter') RETURNS integer IMMUTABLE PARALLEL SAFE
    RETURN idmint_part_of(id, idmint_shape_of(layout), 'worker');

CREATE FUNCTION sonyflake_machine(id bigint, layout id_layout DEFAULT 'sonyflake') RETURNS integer IMMUTABLE PARALLEL SAFE
    RETURN idmint_part_of(id, idmint_shape_of(layout), 'node');

-- The counter for layouts whose tick is 1 ms. The build repeats this file for each length of tick.
--
-- A value has 20 bits of sequence above 43 bits of time, whose mask is 8796093022207. The time is the end of the open tick, in
-- ticks since 1970. nextval raises only the sequence, so a tick has no values until setval opens it. Ticks are opened under a
-- lock, each later than the last. So no value comes twice, wherever a caller stalls or is cancelled.
--
-- A counter that runs over starts again at zero, which is the end of no tick. The mark remembers the time for that case.

CREATE SEQUENCE idmint_counter_1 INCREMENT 8796093022208 MINVALUE 0 CYCLE;
CREATE SEQUENCE idmint_mark_1;

-- Everyone may read both, and take a value. Whatever more default privileges gave is taken back.
DO $$
DECLARE
    role text;
BEGIN
    FOR role IN
        SELECT DISTINCT CASE WHEN grantee = 0::oid THEN 'PUBLIC' ELSE grantee::regrole::text END
          FROM pg_catalog.pg_class, pg_catalog.aclexplode(relacl)
         WHERE oid = 'idmint_mark_1'::regclass::oid AND grantee <> relowner
    LOOP
        EXECUTE pg_catalog.concat('REVOKE ALL ON SEQUENCE idmint_counter_1, idmint_mark_1 FROM ', role);
    END LOOP;
END
$$;
GRANT SELECT, USAGE ON SEQUENCE idmint_counter_1 TO PUBLIC;
GRANT SELECT ON SEQUENCE idmint_mark_1 TO PUBLIC;

-- Takes a value that the caller may keep, of a new tick if need be. A caller can pass any numbers, but none moves the counter
-- further than some layout would.
CREATE FUNCTION idmint_catch_up_1(layout text, first_end bigint, last_end bigint, last_sequence integer) RETURNS bigint
STRICT SECURITY DEFINER LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    now constant bigint := floor(date_part('epoch', clock_timestamp()) * (1000 / 1)) + 1;
    value bigint;
    open bigint;
    next bigint;
BEGIN
    -- Mostly the clock has just moved on. That is one expression, so that PL/pgSQL sets it all up before the lock is taken.
    value := CASE
        WHEN pg_advisory_xact_lock('pg_class'::regclass::integer, '@extschema@.idmint_counter_1'::regclass::integer) IS NOT NULL
         AND nullif(nextval('@extschema@.idmint_counter_1') & 8796093022207, 0) < now AND now BETWEEN first_end AND last_end
        THEN setval('@extschema@.idmint_counter_1', setval('@extschema@.idmint_mark_1', now))
    END;
    IF value IS NULL THEN
        -- Another caller was first, or the tick is full, or the layout cannot hold it.
        value := currval('@extschema@.idmint_counter_1');
        open := value & 8796093022207;
        next := CASE WHEN open >= now AND value >> 43 <= last_sequence THEN open
                     ELSE greatest(now, greatest(open, pg_sequence_last_value('@extschema@.idmint_mark_1')) + 1) END;
        IF now < first_end OR next > least(last_end, 8796093022207) THEN
            RAISE datetime_field_overflow USING
                MESSAGE = format('the next ID would be outside the times of layout %s', layout),
                HINT = 'Check the server''s clock and the layout''s epoch.';
        ELSIF next > open THEN
            -- A burst may lead the clock by a second. From there on, each tick is waited for.
            PERFORM pg_sleep(least(1, (next - 1) * 1 - 1000 - date_part('epoch', clock_timestamp()) * 1000) / 1000);
            value := setval('@extschema@.idmint_counter_1', setval('@extschema@.idmint_mark_1', next));
        END IF;
    END IF;
    -- Rolling this block back frees the lock now, instead of at the commit. It does not undo sequences.
    RAISE SQLSTATE 'IDM01';
EXCEPTION WHEN SQLSTATE 'IDM01' THEN
    RETURN value;
END
$$;

-- An ID without its node. A value is kept if its sequence and time fit the layout, and the clock has not passed its tick.
--
-- This is one expression, which the planner inlines and folds. It has no variable, so currval reads the value again. Each
-- transaction pays for setting up the operators that remain, so the usual order of fields has a shorter form.
CREATE FUNCTION idmint_next_1(shape idmint_shape) RETURNS bigint VOLATILE
    RETURN CASE
        WHEN nextval('idmint_counter_1') - shape.first_end
                 & ~(shape.last_sequence::bigint << 43 | least(shape.last_tick, 8796093022207)) = 0
             AND (currval('idmint_counter_1') & 8796093022207)::float8
                 > greatest(date_part('epoch'::text, clock_timestamp()) * (1000 / 1)::float8, shape.first_end - 1)
          OR idmint_catch_up_1(shape.name, shape.first_end, shape.last_end, shape.last_sequence) IS NOT NULL
        THEN CASE
            WHEN shape.sequence_shift = 0 AND shape.time_shift > 20
            THEN currval('idmint_counter_1') - shape.first_end << shape.time_shift | (currval('idmint_counter_1') >> 43)
            ELSE (currval('idmint_counter_1') & 8796093022207) - shape.first_end << shape.time_shift
                 | (currval('idmint_counter_1') >> 43 << shape.sequence_shift)
        END
    END;

-- The counter for layouts whose tick is 10 ms. The build repeats this file for each length of tick.
--
-- A value has 20 bits of sequence above 43 bits of time, whose mask is 8796093022207. The time is the end of the open tick, in
-- ticks since 1970. nextval raises only the sequence, so a tick has no values until setval opens it. Ticks are opened under a
-- lock, each later than the last. So no value comes twice, wherever a caller stalls or is cancelled.
--
-- A counter that runs over starts again at zero, which is the end of no tick. The mark remembers the time for that case.

CREATE SEQUENCE idmint_counter_10 INCREMENT 8796093022208 MINVALUE 0 CYCLE;
CREATE SEQUENCE idmint_mark_10;

-- Everyone may read both, and take a value. Whatever more default privileges gave is taken back.
DO $$
DECLARE
    role text;
BEGIN
    FOR role IN
        SELECT DISTINCT CASE WHEN grantee = 0::oid THEN 'PUBLIC' ELSE grantee::regrole::text END
          FROM pg_catalog.pg_class, pg_catalog.aclexplode(relacl)
         WHERE oid = 'idmint_mark_10'::regclass::oid AND grantee <> relowner
    LOOP
        EXECUTE pg_catalog.concat('REVOKE ALL ON SEQUENCE idmint_counter_10, idmint_mark_10 FROM ', role);
    END LOOP;
END
$$;
GRANT SELECT, USAGE ON SEQUENCE idmint_counter_10 TO PUBLIC;
GRANT SELECT ON SEQUENCE idmint_mark_10 TO PUBLIC;

-- Takes a value that the caller may keep, of a new tick if need be. A caller can pass any numbers, but none moves the counter
-- further than some layout would.
CREATE FUNCTION idmint_catch_up_10(layout text, first_end bigint, last_end bigint, last_sequence integer) RETURNS bigint
STRICT SECURITY DEFINER LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    now constant bigint := floor(date_part('epoch', clock_timestamp()) * (1000 / 10)) + 1;
    value bigint;
    open bigint;
    next bigint;
BEGIN
    -- Mostly the clock has just moved on. That is one expression, so that PL/pgSQL sets it all up before the lock is taken.
    value := CASE
        WHEN pg_advisory_xact_lock('pg_class'::regclass::integer, '@extschema@.idmint_counter_10'::regclass::integer) IS NOT NULL
         AND nullif(nextval('@extschema@.idmint_counter_10') & 8796093022207, 0) < now AND now BETWEEN first_end AND last_end
        THEN setval('@extschema@.idmint_counter_10', setval('@extschema@.idmint_mark_10', now))
    END;
    IF value IS NULL THEN
        -- Another caller was first, or the tick is full, or the layout cannot hold it.
        value := currval('@extschema@.idmint_counter_10');
        open := value & 8796093022207;
        next := CASE WHEN open >= now AND value >> 43 <= last_sequence THEN open
                     ELSE greatest(now, greatest(open, pg_sequence_last_value('@extschema@.idmint_mark_10')) + 1) END;
        IF now < first_end OR next > least(last_end, 8796093022207) THEN
            RAISE datetime_field_overflow USING
                MESSAGE = format('the next ID would be outside the times of layout %s', layout),
                HINT = 'Check the server''s clock and the layout''s epoch.';
        ELSIF next > open THEN
            -- A burst may lead the clock by a second. From there on, each tick is waited for.
            PERFORM pg_sleep(least(10, (next - 1) * 10 - 1000 - date_part('epoch', clock_timestamp()) * 1000) / 1000);
            value := setval('@extschema@.idmint_counter_10', setval('@extschema@.idmint_mark_10', next));
        END IF;
    END IF;
    -- Rolling this block back frees the lock now, instead of at the commit. It does not undo sequences.
    RAISE SQLSTATE 'IDM01';
EXCEPTION WHEN SQLSTATE 'IDM01' THEN
    RETURN value;
END
$$;

-- An ID without its node. A value is kept if its sequence and time fit the layout, and the clock has not passed its tick.
--
-- This is one expression, which the planner inlines and folds. It has no variable, so currval reads the value again. Each
-- transaction pays for setting up the operators that remain, so the usual order of fields has a shorter form.
CREATE FUNCTION idmint_next_10(shape idmint_shape) RETURNS bigint VOLATILE
    RETURN CASE
        WHEN nextval('idmint_counter_10') - shape.first_end
                 & ~(shape.last_sequence::bigint << 43 | least(shape.last_tick, 8796093022207)) = 0
             AND (currval('idmint_counter_10') & 8796093022207)::float8
                 > greatest(date_part('epoch'::text, clock_timestamp()) * (1000 / 10)::float8, shape.first_end - 1)
          OR idmint_catch_up_10(shape.name, shape.first_end, shape.last_end, shape.last_sequence) IS NOT NULL
        THEN CASE
            WHEN shape.sequence_shift = 0 AND shape.time_shift > 20
            THEN currval('idmint_counter_10') - shape.first_end << shape.time_shift | (currval('idmint_counter_10') >> 43)
            ELSE (currval('idmint_counter_10') & 8796093022207) - shape.first_end << shape.time_shift
                 | (currval('idmint_counter_10') >> 43 << shape.sequence_shift)
        END
    END;

-- The counter for layouts whose tick is 100 ms. The build repeats this file for each length of tick.
--
-- A value has 20 bits of sequence above 43 bits of time, whose mask is 8796093022207. The time is the end of the open tick, in
-- ticks since 1970. nextval raises only the sequence, so a tick has no values until setval opens it. Ticks are opened under a
-- lock, each later than the last. So no value comes twice, wherever a caller stalls or is cancelled.
--
-- A counter that runs over starts again at zero, which is the end of no tick. The mark remembers the time for that case.

CREATE SEQUENCE idmint_counter_100 INCREMENT 8796093022208 MINVALUE 0 CYCLE;
CREATE SEQUENCE idmint_mark_100;

-- Everyone may read both, and take a value. Whatever more default privileges gave is taken back.
DO $$
DECLARE
    role text;
BEGIN
    FOR role IN
        SELECT DISTINCT CASE WHEN grantee = 0::oid THEN 'PUBLIC' ELSE grantee::regrole::text END
          FROM pg_catalog.pg_class, pg_catalog.aclexplode(relacl)
         WHERE oid = 'idmint_mark_100'::regclass::oid AND grantee <> relowner
    LOOP
        EXECUTE pg_catalog.concat('REVOKE ALL ON SEQUENCE idmint_counter_100, idmint_mark_100 FROM ', role);
    END LOOP;
END
$$;
GRANT SELECT, USAGE ON SEQUENCE idmint_counter_100 TO PUBLIC;
GRANT SELECT ON SEQUENCE idmint_mark_100 TO PUBLIC;

-- Takes a value that the caller may keep, of a new tick if need be. A caller can pass any numbers, but none moves the counter
-- further than some layout would.
CREATE FUNCTION idmint_catch_up_100(layout text, first_end bigint, last_end bigint, last_sequence integer) RETURNS bigint
STRICT SECURITY DEFINER LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    now constant bigint := floor(date_part('epoch', clock_timestamp()) * (1000 / 100)) + 1;
    value bigint;
    open bigint;
    next bigint;
BEGIN
    -- Mostly the clock has just moved on. That is one expression, so that PL/pgSQL sets it all up before the lock is taken.
    value := CASE
        WHEN pg_advisory_xact_lock('pg_class'::regclass::integer, '@extschema@.idmint_counter_100'::regclass::integer) IS NOT NULL
         AND nullif(nextval('@extschema@.idmint_counter_100') & 8796093022207, 0) < now AND now BETWEEN first_end AND last_end
        THEN setval('@extschema@.idmint_counter_100', setval('@extschema@.idmint_mark_100', now))
    END;
    IF value IS NULL THEN
        -- Another caller was first, or the tick is full, or the layout cannot hold it.
        value := currval('@extschema@.idmint_counter_100');
        open := value & 8796093022207;
        next := CASE WHEN open >= now AND value >> 43 <= last_sequence THEN open
                     ELSE greatest(now, greatest(open, pg_sequence_last_value('@extschema@.idmint_mark_100')) + 1) END;
        IF now < first_end OR next > least(last_end, 8796093022207) THEN
            RAISE datetime_field_overflow USING
                MESSAGE = format('the next ID would be outside the times of layout %s', layout),
                HINT = 'Check the server''s clock and the layout''s epoch.';
        ELSIF next > open THEN
            -- A burst may lead the clock by a second. From there on, each tick is waited for.
            PERFORM pg_sleep(least(100, (next - 1) * 100 - 1000 - date_part('epoch', clock_timestamp()) * 1000) / 1000);
            value := setval('@extschema@.idmint_counter_100', setval('@extschema@.idmint_mark_100', next));
        END IF;
    END IF;
    -- Rolling this block back frees the lock now, instead of at the commit. It does not undo sequences.
    RAISE SQLSTATE 'IDM01';
EXCEPTION WHEN SQLSTATE 'IDM01' THEN
    RETURN value;
END
$$;

-- An ID without its node. A value is kept if its sequence and time fit the layout, and the clock has not passed its tick.
--
-- This is one expression, which the planner inlines and folds. It has no variable, so currval reads the value again. Each
-- transaction pays for setting up the operators that remain, so the usual order of fields has a shorter form.
CREATE FUNCTION idmint_next_100(shape idmint_shape) RETURNS bigint VOLATILE
    RETURN CASE
        WHEN nextval('idmint_counter_100') - shape.first_end
                 & ~(shape.last_sequence::bigint << 43 | least(shape.last_tick, 8796093022207)) = 0
             AND (currval('idmint_counter_100') & 8796093022207)::float8
                 > greatest(date_part('epoch'::text, clock_timestamp()) * (1000 / 100)::float8, shape.first_end - 1)
          OR idmint_catch_up_100(shape.name, shape.first_end, shape.last_end, shape.last_sequence) IS NOT NULL
        THEN CASE
            WHEN shape.sequence_shift = 0 AND shape.time_shift > 20
            THEN currval('idmint_counter_100') - shape.first_end << shape.time_shift | (currval('idmint_counter_100') >> 43)
            ELSE (currval('idmint_counter_100') & 8796093022207) - shape.first_end << shape.time_shift
                 | (currval('idmint_counter_100') >> 43 << shape.sequence_shift)
        END
    END;

-- The counter for layouts whose tick is 1000 ms. The build repeats this file for each length of tick.
--
-- A value has 20 bits of sequence above 43 bits of time, whose mask is 8796093022207. The time is the end of the open tick, in
-- ticks since 1970. nextval raises only the sequence, so a tick has no values until setval opens it. Ticks are opened under a
-- lock, each later than the last. So no value comes twice, wherever a caller stalls or is cancelled.
--
-- A counter that runs over starts again at zero, which is the end of no tick. The mark remembers the time for that case.

CREATE SEQUENCE idmint_counter_1000 INCREMENT 8796093022208 MINVALUE 0 CYCLE;
CREATE SEQUENCE idmint_mark_1000;

-- Everyone may read both, and take a value. Whatever more default privileges gave is taken back.
DO $$
DECLARE
    role text;
BEGIN
    FOR role IN
        SELECT DISTINCT CASE WHEN grantee = 0::oid THEN 'PUBLIC' ELSE grantee::regrole::text END
          FROM pg_catalog.pg_class, pg_catalog.aclexplode(relacl)
         WHERE oid = 'idmint_mark_1000'::regclass::oid AND grantee <> relowner
    LOOP
        EXECUTE pg_catalog.concat('REVOKE ALL ON SEQUENCE idmint_counter_1000, idmint_mark_1000 FROM ', role);
    END LOOP;
END
$$;
GRANT SELECT, USAGE ON SEQUENCE idmint_counter_1000 TO PUBLIC;
GRANT SELECT ON SEQUENCE idmint_mark_1000 TO PUBLIC;

-- Takes a value that the caller may keep, of a new tick if need be. A caller can pass any numbers, but none moves the counter
-- further than some layout would.
CREATE FUNCTION idmint_catch_up_1000(layout text, first_end bigint, last_end bigint, last_sequence integer) RETURNS bigint
STRICT SECURITY DEFINER LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    now constant bigint := floor(date_part('epoch', clock_timestamp()) * (1000 / 1000)) + 1;
    value bigint;
    open bigint;
    next bigint;
BEGIN
    -- Mostly the clock has just moved on. That is one expression, so that PL/pgSQL sets it all up before the lock is taken.
    value := CASE
        WHEN pg_advisory_xact_lock('pg_class'::regclass::integer, '@extschema@.idmint_counter_1000'::regclass::integer) IS NOT NULL
         AND nullif(nextval('@extschema@.idmint_counter_1000') & 8796093022207, 0) < now AND now BETWEEN first_end AND last_end
        THEN setval('@extschema@.idmint_counter_1000', setval('@extschema@.idmint_mark_1000', now))
    END;
    IF value IS NULL THEN
        -- Another caller was first, or the tick is full, or the layout cannot hold it.
        value := currval('@extschema@.idmint_counter_1000');
        open := value & 8796093022207;
        next := CASE WHEN open >= now AND value >> 43 <= last_sequence THEN open
                     ELSE greatest(now, greatest(open, pg_sequence_last_value('@extschema@.idmint_mark_1000')) + 1) END;
        IF now < first_end OR next > least(last_end, 8796093022207) THEN
            RAISE datetime_field_overflow USING
                MESSAGE = format('the next ID would be outside the times of layout %s', layout),
                HINT = 'Check the server''s clock and the layout''s epoch.';
        ELSIF next > open THEN
            -- A burst may lead the clock by a second. From there on, each tick is waited for.
            PERFORM pg_sleep(least(1000, (next - 1) * 1000 - 1000 - date_part('epoch', clock_timestamp()) * 1000) / 1000);
            value := setval('@extschema@.idmint_counter_1000', setval('@extschema@.idmint_mark_1000', next));
        END IF;
    END IF;
    -- Rolling this block back frees the lock now, instead of at the commit. It does not undo sequences.
    RAISE SQLSTATE 'IDM01';
EXCEPTION WHEN SQLSTATE 'IDM01' THEN
    RETURN value;
END
$$;

-- An ID without its node. A value is kept if its sequence and time fit the layout, and the clock has not passed its tick.
--
-- This is one expression, which the planner inlines and folds. It has no variable, so currval reads the value again. Each
-- transaction pays for setting up the operators that remain, so the usual order of fields has a shorter form.
CREATE FUNCTION idmint_next_1000(shape idmint_shape) RETURNS bigint VOLATILE
    RETURN CASE
        WHEN nextval('idmint_counter_1000') - shape.first_end
                 & ~(shape.last_sequence::bigint << 43 | least(shape.last_tick, 8796093022207)) = 0
             AND (currval('idmint_counter_1000') & 8796093022207)::float8
                 > greatest(date_part('epoch'::text, clock_timestamp()) * (1000 / 1000)::float8, shape.first_end - 1)
          OR idmint_catch_up_1000(shape.name, shape.first_end, shape.last_end, shape.last_sequence) IS NOT NULL
        THEN CASE
            WHEN shape.sequence_shift = 0 AND shape.time_shift > 20
            THEN currval('idmint_counter_1000') - shape.first_end << shape.time_shift | (currval('idmint_counter_1000') >> 43)
            ELSE (currval('idmint_counter_1000') & 8796093022207) - shape.first_end << shape.time_shift
                 | (currval('idmint_counter_1000') >> 43 << shape.sequence_shift)
        END
    END;

-- The 64-bit generator: the counters of counter.sql, and a node.

-- Any role can set a custom setting, so the node is a function that its owner replaces. Plans take it as a constant.
CREATE FUNCTION idmint_node() RETURNS integer STABLE PARALLEL SAFE RETURN 0;

CREATE FUNCTION idmint_set_node(node integer) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF (node >= 0) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = 'node must be a whole number from 0 up';
    END IF;
    EXECUTE format('CREATE OR REPLACE FUNCTION %s() RETURNS integer STABLE PARALLEL SAFE RETURN %s', '@extschema@.idmint_node', node);
END
$$;

CREATE FUNCTION idmint_generate(shape idmint_shape, node integer) RETURNS bigint VOLATILE
    RETURN CASE shape.tick_ms WHEN 1 THEN idmint_next_1(shape) WHEN 10 THEN idmint_next_10(shape)
                              WHEN 100 THEN idmint_next_100(shape) WHEN 1000 THEN idmint_next_1000(shape) END
         | idmint_placed_node(coalesce(node, idmint_node()), shape);

-- Moving every counter to a time.

CREATE FUNCTION idmint_advance(at timestamptz) RETURNS void
STRICT SECURITY DEFINER LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    counter regclass;
    mark regclass;
    earliest bigint;
BEGIN
    IF at NOT BETWEEN 'epoch' AND '2248-01-01Z' THEN
        RAISE datetime_field_overflow USING
            MESSAGE = format('time %s is out of range for a generator', at), DETAIL = 'It holds times from 1970 until 2248.';
    END IF;
    FOR counter, mark, earliest IN
        SELECT '@extschema@.idmint_counter_' || tick_ms, '@extschema@.idmint_mark_' || tick_ms,
               ceil(extract(epoch FROM at) * 1000 / tick_ms) + 1
          FROM unnest('{1, 10, 100, 1000}'::integer[]) AS tick_ms
    LOOP
        -- The same lock as in counter.sql, freed in the same way.
        BEGIN
            PERFORM pg_advisory_xact_lock('pg_class'::regclass::integer, counter::integer);
            IF nextval(counter) & 8796093022207 < earliest THEN
                PERFORM setval(counter, setval(mark, greatest(earliest, pg_sequence_last_value(mark) + 1)));
            END IF;
            RAISE SQLSTATE 'IDM01';
        EXCEPTION WHEN SQLSTATE 'IDM01' THEN
            NULL;
        END;
    END LOOP;
END
$$;

-- The 64-bit functions. The build adds a copy of this file for sonyflake, with Sony's layout as the default.

CREATE DOMAIN snowflake AS bigint;

CREATE FUNCTION snowflake_nextval(layout id_layout DEFAULT 'twitter') RETURNS bigint VOLATILE
    RETURN idmint_generate(idmint_shape_of(layout), NULL);

-- Inlining the generator costs more than an INSERT, and many ORMs have each INSERT planned anew. PL/pgSQL inlines it once a
-- session. The definer's rights serve only to look into this schema. Names are qualified and exact, so no search path matters.
CREATE FUNCTION idmint_next_twitter() RETURNS bigint VOLATILE SECURITY DEFINER LANGUAGE plpgsql AS $$
BEGIN
    RETURN @extschema@.snowflake_nextval('twitter'::@extschema@.id_layout);
END
$$;

CREATE FUNCTION snowflake_generate(layout id_layout DEFAULT 'twitter', node integer DEFAULT NULL) RETURNS bigint VOLATILE
    RETURN CASE WHEN layout::text = 'twitter' AND node IS NULL THEN idmint_next_twitter()
                ELSE idmint_generate(idmint_shape_of(layout), node) END;

CREATE FUNCTION snowflake_batch(count integer, layout id_layout DEFAULT 'twitter') RETURNS SETOF bigint VOLATILE STRICT
BEGIN ATOMIC
    SELECT idmint_generate(shape, NULL)
      FROM idmint_shape_of(layout) AS shape, generate_series(1, CASE
               WHEN count BETWEEN 0 AND 100000000 THEN count
               ELSE idmint_refuse(count, '22023', 'count %s is out of range', 'It must be 0 to 100000000.') END);
END;

CREATE FUNCTION snowflake_timestamp(id bigint, layout id_layout DEFAULT 'twitter') RETURNS timestamptz IMMUTABLE PARALLEL SAFE
    RETURN idmint_time_of(id, idmint_shape_of(layout));

CREATE FUNCTION snowflake_node(id bigint, layout id_layout DEFAULT 'twitter') RETURNS integer IMMUTABLE PARALLEL SAFE
    RETURN idmint_part_of(id, idmint_shape_of(layout), 'node');

CREATE FUNCTION snowflake_sequence(id bigint, layout id_layout DEFAULT 'twitter') RETURNS integer IMMUTABLE PARALLEL SAFE
    RETURN idmint_part_of(id, idmint_shape_of(layout), 'sequence');

CREATE FUNCTION snowflake_era(id bigint, layout id_layout DEFAULT 'twitter') RETURNS integer IMMUTABLE PARALLEL SAFE
    RETURN idmint_part_of(id, idmint_shape_of(layout), 'era');

CREATE FUNCTION snowflake_make(at timestamptz, node integer, sequence integer, layout id_layout DEFAULT 'twitter') RETURNS bigint
    IMMUTABLE PARALLEL SAFE RETURN idmint_make(at, node, sequence, idmint_shape_of(layout));

CREATE FUNCTION snowflake_min(at timestamptz, layout id_layout DEFAULT 'twitter') RETURNS bigint IMMUTABLE PARALLEL SAFE
    RETURN idmint_end_of_tick(at, idmint_shape_of(layout), false);

CREATE FUNCTION snowflake_max(at timestamptz, layout id_layout DEFAULT 'twitter') RETURNS bigint IMMUTABLE PARALLEL SAFE
    RETURN idmint_end_of_tick(at, idmint_shape_of(layout), true);

CREATE FUNCTION snowflake_between(id bigint, since timestamptz, until timestamptz DEFAULT 'infinity', layout id_layout DEFAULT 'twitter')
    RETURNS boolean IMMUTABLE PARALLEL SAFE RETURN idmint_within(id, since, until, idmint_shape_of(layout));

CREATE DOMAIN sonyflake AS bigint;

CREATE FUNCTION sonyflake_nextval(layout id_layout DEFAULT 'sonyflake') RETURNS bigint VOLATILE
    RETURN idmint_generate(idmint_shape_of(layout), NULL);

-- Inlining the generator costs more than an INSERT, and many ORMs have each INSERT planned anew. PL/pgSQL inlines it once a
-- session. The definer's rights serve only to look into this schema. Names are qualified and exact, so no search path matters.
CREATE FUNCTION idmint_next_sonyflake() RETURNS bigint VOLATILE SECURITY DEFINER LANGUAGE plpgsql AS $$
BEGIN
    RETURN @extschema@.sonyflake_nextval('sonyflake'::@extschema@.id_layout);
END
$$;

CREATE FUNCTION sonyflake_generate(layout id_layout DEFAULT 'sonyflake', node integer DEFAULT NULL) RETURNS bigint VOLATILE
    RETURN CASE WHEN layout::text = 'sonyflake' AND node IS NULL THEN idmint_next_sonyflake()
                ELSE idmint_generate(idmint_shape_of(layout), node) END;

CREATE FUNCTION sonyflake_batch(count integer, layout id_layout DEFAULT 'sonyflake') RETURNS SETOF bigint VOLATILE STRICT
BEGIN ATOMIC
    SELECT idmint_generate(shape, NULL)
      FROM idmint_shape_of(layout) AS shape, generate_series(1, CASE
               WHEN count BETWEEN 0 AND 100000000 THEN count
               ELSE idmint_refuse(count, '22023', 'count %s is out of range', 'It must be 0 to 100000000.') END);
END;

CREATE FUNCTION sonyflake_timestamp(id bigint, layout id_layout DEFAULT 'sonyflake') RETURNS timestamptz IMMUTABLE PARALLEL SAFE
    RETURN idmint_time_of(id, idmint_shape_of(layout));

CREATE FUNCTION sonyflake_node(id bigint, layout id_layout DEFAULT 'sonyflake') RETURNS integer IMMUTABLE PARALLEL SAFE
    RETURN idmint_part_of(id, idmint_shape_of(layout), 'node');

CREATE FUNCTION sonyflake_sequence(id bigint, layout id_layout DEFAULT 'sonyflake') RETURNS integer IMMUTABLE PARALLEL SAFE
    RETURN idmint_part_of(id, idmint_shape_of(layout), 'sequence');

CREATE FUNCTION sonyflake_era(id bigint, layout id_layout DEFAULT 'sonyflake') RETURNS integer IMMUTABLE PARALLEL SAFE
    RETURN idmint_part_of(id, idmint_shape_of(layout), 'era');

CREATE FUNCTION sonyflake_make(at timestamptz, node integer, sequence integer, layout id_layout DEFAULT 'sonyflake') RETURNS bigint
    IMMUTABLE PARALLEL SAFE RETURN idmint_make(at, node, sequence, idmint_shape_of(layout));

CREATE FUNCTION sonyflake_min(at timestamptz, layout id_layout DEFAULT 'sonyflake') RETURNS bigint IMMUTABLE PARALLEL SAFE
    RETURN idmint_end_of_tick(at, idmint_shape_of(layout), false);

CREATE FUNCTION sonyflake_max(at timestamptz, layout id_layout DEFAULT 'sonyflake') RETURNS bigint IMMUTABLE PARALLEL SAFE
    RETURN idmint_end_of_tick(at, idmint_shape_of(layout), true);

CREATE FUNCTION sonyflake_between(id bigint, since timestamptz, until timestamptz DEFAULT 'infinity', layout id_layout DEFAULT 'sonyflake')
    RETURNS boolean IMMUTABLE PARALLEL SAFE RETURN idmint_within(id, since, until, idmint_shape_of(layout));

-- Version 7 UUIDs. The 12 bits after the millisecond hold its fraction, so that they sort by the microsecond.

CREATE FUNCTION idmint_uuid(millis bigint, rest text) RETURNS uuid IMMUTABLE PARALLEL SAFE
    RETURN (idmint_hex(millis, 12) || rest)::uuid;

CREATE FUNCTION idmint_millis(at timestamptz) RETURNS bigint IMMUTABLE PARALLEL SAFE
    RETURN idmint_nearest_tick(at, 0, 1, 281474976710655);

CREATE FUNCTION uuidv7_at(at timestamptz) RETURNS uuid VOLATILE STRICT PARALLEL SAFE LANGUAGE plpgsql AS $$
DECLARE
    micros constant numeric := extract(epoch FROM at) * 1000000;
BEGIN
    IF micros NOT BETWEEN 0 AND 281474976710655999 THEN
        RAISE 'time % is out of range for a UUIDv7', at USING ERRCODE = 'datetime_field_overflow';
    END IF;
    RETURN (lpad(to_hex(micros::bigint / 1000 << 16 | 28672 | micros::bigint % 1000 * 4096 / 1000), 16, '0')
            || right(gen_random_uuid()::text, 17))::uuid;
END
$$;

CREATE FUNCTION uuidv7_generate() RETURNS uuid VOLATILE PARALLEL SAFE RETURN uuidv7_at(clock_timestamp());
CREATE FUNCTION uuidv7_nextval() RETURNS uuid VOLATILE PARALLEL SAFE RETURN uuidv7_generate();
CREATE FUNCTION uuidv7() RETURNS uuid VOLATILE PARALLEL SAFE RETURN uuidv7_generate();
CREATE FUNCTION uuidv4() RETURNS uuid VOLATILE PARALLEL SAFE RETURN gen_random_uuid();

CREATE FUNCTION uuid_version(id uuid) RETURNS integer IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN get_byte(uuid_send(id), 8) >> 6 = 2 THEN get_byte(uuid_send(id), 6) >> 4 END;

CREATE FUNCTION idmint_leading_time(id uuid) RETURNS timestamptz IMMUTABLE PARALLEL SAFE
    RETURN idmint_time(('x'::text || encode(uuid_send(id), 'hex'::text))::bit(48)::bigint);

CREATE FUNCTION uuidv7_timestamp(id uuid) RETURNS timestamptz IMMUTABLE PARALLEL SAFE
    RETURN CASE uuid_version(id) WHEN 7 THEN idmint_leading_time(id) END;

CREATE FUNCTION uuidv7_counter(id uuid) RETURNS integer IMMUTABLE PARALLEL SAFE
    RETURN CASE uuid_version(id) WHEN 7 THEN idmint_unhex(substr(id::text, 16, 3)) END;

CREATE FUNCTION uuidv7_min(at timestamptz) RETURNS uuid IMMUTABLE PARALLEL SAFE
    RETURN idmint_uuid(idmint_millis(at), '70008000000000000000');

CREATE FUNCTION uuidv7_max(at timestamptz) RETURNS uuid IMMUTABLE PARALLEL SAFE
    RETURN idmint_uuid(idmint_millis(at), '7fffbfffffffffffffff');

CREATE FUNCTION uuidv7_between(id uuid, since timestamptz, until timestamptz DEFAULT 'infinity') RETURNS boolean IMMUTABLE PARALLEL SAFE
    RETURN id >= idmint_uuid((idmint_ticks_between(since, until, 0, 1, 0, 281474976710655))[1], '70008000000000000000')
       AND id <= idmint_uuid((idmint_ticks_between(since, until, 0, 1, 0, 281474976710655))[2], '7fffbfffffffffffffff');

-- ObjectIds, as their 24 hex digits.

CREATE DOMAIN objectid AS text COLLATE "C"
    CHECK (idmint_syntax(value, '^[0-9a-f]{24}$', 'objectid', 'Write 24 hex digits in lower case.') = value);

-- All that follows the second is random: no process has a place to keep a value and a counter.
CREATE FUNCTION objectid_generate() RETURNS objectid VOLATILE PARALLEL SAFE
    RETURN idmint_hex(floor(date_part('epoch'::text, clock_timestamp()))::bigint, 8) || left(gen_random_uuid()::text, 8)
        || right(gen_random_uuid()::text, 8);
CREATE FUNCTION objectid_nextval() RETURNS objectid VOLATILE PARALLEL SAFE RETURN objectid_generate();

CREATE FUNCTION objectid_timestamp(id objectid) RETURNS timestamptz IMMUTABLE PARALLEL SAFE
    RETURN to_timestamp(idmint_unhex(left(id::text, 8))::float8);

CREATE FUNCTION objectid_random(id objectid) RETURNS bytea IMMUTABLE PARALLEL SAFE RETURN decode(substr(id::text, 9, 10), 'hex'::text);

CREATE FUNCTION objectid_counter(id objectid) RETURNS integer IMMUTABLE PARALLEL SAFE RETURN idmint_unhex(right(id::text, 6));

-- A domain cannot tidy what is typed, so these do.
CREATE FUNCTION idmint_objectid(id text) RETURNS objectid IMMUTABLE PARALLEL SAFE RETURN lower(btrim(id, E' \t\r\n') COLLATE "C");
CREATE FUNCTION objectid_timestamp(id text) RETURNS timestamptz IMMUTABLE PARALLEL SAFE RETURN objectid_timestamp(idmint_objectid(id));
CREATE FUNCTION objectid_random(id text) RETURNS bytea IMMUTABLE PARALLEL SAFE RETURN objectid_random(idmint_objectid(id));
CREATE FUNCTION objectid_counter(id text) RETURNS integer IMMUTABLE PARALLEL SAFE RETURN objectid_counter(idmint_objectid(id));

CREATE FUNCTION objectid_min(at timestamptz) RETURNS objectid IMMUTABLE PARALLEL SAFE
    RETURN idmint_hex(idmint_nearest_tick(at, 0, 1000, 4294967295), 8) || '0000000000000000'::text;

CREATE FUNCTION objectid_max(at timestamptz) RETURNS objectid IMMUTABLE PARALLEL SAFE
    RETURN idmint_hex(idmint_nearest_tick(at, 0, 1000, 4294967295), 8) || 'ffffffffffffffff'::text;

CREATE FUNCTION objectid_between(id objectid, since timestamptz, until timestamptz DEFAULT 'infinity')
    RETURNS boolean IMMUTABLE PARALLEL SAFE
    RETURN id::text >= idmint_hex((idmint_ticks_between(since, until, 0, 1000, 0, 4294967295))[1], 8) || '0000000000000000'::text
       AND id::text <= idmint_hex((idmint_ticks_between(since, until, 0, 1000, 0, 4294967295))[2], 8) || 'ffffffffffffffff'::text;

-- ULIDs, as their 26 characters.

CREATE DOMAIN ulid AS text COLLATE "C"
    CHECK (idmint_syntax(value, '^[0-7][0-9A-HJKMNP-TV-Z]{25}$', 'ULID', 'Write the 26 characters of a ULID, in capitals.') = value);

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

CREATE FUNCTION idmint_from_base32(digits text) RETURNS uuid IMMUTABLE STRICT PARALLEL SAFE LANGUAGE plpgsql AS $$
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
    RETURN idmint_from_base32(btrim(idmint_syntax(
        ulid, '(?i)^[[:space:]]*[0-7][0-9A-HJKMNP-TV-Z]{25}[[:space:]]*$', 'ULID',
        'A ULID is 26 digits and letters, without I, L, O and U, and starts with 0 to 7.'), E' \t\r\n\f\013'));

CREATE FUNCTION ulid_generate() RETURNS ulid VOLATILE PARALLEL SAFE RETURN ulid_encode(uuidv7_generate());

CREATE FUNCTION ulid_timestamp(ulid text) RETURNS timestamptz IMMUTABLE PARALLEL SAFE RETURN idmint_leading_time(ulid_decode(ulid));

CREATE FUNCTION ulid_timestamp(id ulid) RETURNS timestamptz IMMUTABLE PARALLEL SAFE
    RETURN idmint_leading_time(idmint_from_base32(id::text));

CREATE FUNCTION ulid_min(at timestamptz) RETURNS ulid IMMUTABLE PARALLEL SAFE
    RETURN ulid_encode(idmint_uuid(idmint_millis(at), '00000000000000000000'));

CREATE FUNCTION ulid_max(at timestamptz) RETURNS ulid IMMUTABLE PARALLEL SAFE
    RETURN ulid_encode(idmint_uuid(idmint_millis(at), 'ffffffffffffffffffff'));

CREATE FUNCTION ulid_between(id ulid, since timestamptz, until timestamptz DEFAULT 'infinity') RETURNS boolean IMMUTABLE PARALLEL SAFE
    RETURN id::text >= ulid_encode(idmint_uuid((idmint_ticks_between(since, until, 0, 1, 0, 281474976710655))[1], '00000000000000000000'))
       AND id::text <= ulid_encode(idmint_uuid((idmint_ticks_between(since, until, 0, 1, 0, 281474976710655))[2], 'ffffffffffffffffffff'));

-- TypeIDs, as their text.

CREATE FUNCTION idmint_valid_typeid(typeid text) RETURNS text IMMUTABLE PARALLEL SAFE
    RETURN idmint_syntax(typeid, '^([a-z]([a-z_]{0,61}[a-z])?_)?[0-7][0-9a-hjkmnp-tv-z]{25}$', 'TypeID',
                         'A TypeID is a prefix, an underscore and a ULID, all in lower case and without spaces.');

CREATE FUNCTION idmint_valid_prefix(prefix text) RETURNS text IMMUTABLE PARALLEL SAFE
    RETURN idmint_syntax(prefix, '^([a-z]([a-z_]{0,61}[a-z])?)?$', 'TypeID prefix',
                         'Use up to 63 lower-case letters, with underscores only between them.');

CREATE DOMAIN typeid AS text COLLATE "C" CHECK (idmint_valid_typeid(value) = value);

CREATE FUNCTION typeid_encode(prefix text, id uuid) RETURNS text IMMUTABLE PARALLEL SAFE
    RETURN ltrim(idmint_valid_prefix(prefix) || '_'::text, '_'::text) || lower(ulid_encode(id) COLLATE "C");

CREATE FUNCTION typeid_generate(prefix text) RETURNS typeid VOLATILE PARALLEL SAFE RETURN typeid_encode(prefix, uuidv7_generate());

CREATE FUNCTION typeid_prefix(typeid text) RETURNS text IMMUTABLE PARALLEL SAFE RETURN left(idmint_valid_typeid(typeid), -27);

CREATE FUNCTION typeid_prefix(id typeid) RETURNS text IMMUTABLE PARALLEL SAFE RETURN left(id::text, -27);

CREATE FUNCTION typeid_decode(typeid text) RETURNS uuid IMMUTABLE PARALLEL SAFE
    RETURN idmint_from_base32(right(idmint_valid_typeid(typeid), 26));

CREATE FUNCTION typeid_decode(typeid text, prefix text) RETURNS uuid IMMUTABLE STRICT PARALLEL SAFE
    RETURN typeid_decode(CASE typeid_prefix(typeid) WHEN idmint_valid_prefix(prefix) THEN typeid ELSE idmint_refuse(
        prefix, '22023', 'TypeID is not of type "%s"', 'To accept any type, leave out the prefix argument.') END);

CREATE FUNCTION typeid_timestamp(id typeid) RETURNS timestamptz IMMUTABLE PARALLEL SAFE RETURN uuidv7_timestamp(typeid_decode(id::text));

-- The operators and aggregates that a dump of the extension names. The planner replaces each operator with text's own.
DO $$
DECLARE
    type text;
    name text;
    operator text;
BEGIN
    FOR type, name, operator IN
        SELECT * FROM pg_catalog.unnest('{objectid, ulid, typeid, id_layout}'::text[]) AS types (type),
                      (VALUES ('eq', '='), ('ne', '<>'), ('lt', '<'), ('le', '<='), ('gt', '>'), ('ge', '>=')) AS operators (name, operator)
         WHERE types.type <> 'id_layout'::text OR operators.name IN ('eq'::text, 'ne'::text)
    LOOP
        EXECUTE pg_catalog.format(
            'CREATE FUNCTION %1$s_%2$s(%1$s, %1$s) RETURNS boolean IMMUTABLE PARALLEL SAFE RETURN %4$s($1)::text %3$s %4$s($2)::text;
             CREATE OPERATOR %3$s (LEFTARG = %1$s, RIGHTARG = %1$s, FUNCTION = %1$s_%2$s)',
            type, name, operator, CASE type WHEN 'id_layout' THEN 'make_id_layout' END);
    END LOOP;
    FOR type, name, operator IN
        SELECT * FROM pg_catalog.unnest('{objectid, ulid, typeid}'::text[]), (VALUES ('min', 'smaller'), ('max', 'larger')) AS aggregates
    LOOP
        EXECUTE pg_catalog.format(
            'CREATE FUNCTION %1$s_%3$s(%1$s, %1$s) RETURNS %1$s IMMUTABLE STRICT PARALLEL SAFE RETURN pg_catalog.text_%3$s($1, $2);
             CREATE AGGREGATE %2$s(%1$s) (SFUNC = %1$s_%3$s, COMBINEFUNC = %1$s_%3$s, STYPE = %1$s, PARALLEL = SAFE)',
            type, name, operator);
    END LOOP;
END
$$;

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

-- What the tools in sql/tools get from the library in the extension.

CREATE FUNCTION idmint_has_era(layout id_layout) RETURNS boolean IMMUTABLE PARALLEL SAFE RETURN (idmint_shape_of(layout)).era;

CREATE FUNCTION idmint_ticks_before(at timestamptz, shape idmint_shape) RETURNS numeric IMMUTABLE PARALLEL SAFE
    RETURN div(idmint_micros(at) - shape.epoch_ms * 1000 + shape.tick_ms * 1000 - 1, shape.tick_ms * 1000);

CREATE FUNCTION idmint_last_before(at timestamptz, layout id_layout) RETURNS bigint IMMUTABLE STRICT PARALLEL SAFE
    RETURN (SELECT least(greatest(idmint_ticks_before(at, shape), 0), 1::bigint << time_bits) * (1::bigint << time_shift) - 1
              FROM idmint_shape_of(layout) AS shape);

CREATE FUNCTION idmint_second_era_from(at timestamptz, layout id_layout) RETURNS bigint IMMUTABLE STRICT PARALLEL SAFE
    RETURN (SELECT least(greatest(idmint_ticks_before(at, shape), 1::bigint << time_bits) - last_tick - 1, 0) * (1::bigint << time_shift)
              FROM idmint_shape_of(layout) AS shape);

-- SQL cannot take on a role in a way that the role's code cannot undo. So it refuses, rather than lend its rights.
CREATE FUNCTION idmint_as_owner(tbl regclass, statement text) RETURNS text
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    owner constant name := (SELECT pg_get_userbyid(relowner) FROM pg_class WHERE oid = tbl);
    result text;
BEGIN
    IF owner <> current_user THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('must be owner of table %s', tbl), HINT = format('Run SET ROLE %I first. To advance, pass a time.', owner);
    ELSIF starts_with(statement, 'ALTER') THEN
        EXECUTE statement;
    ELSE
        EXECUTE statement INTO result;
    END IF;
    RETURN result;
END
$$;

-- Once the planner has inlined a default, the layout's name stands in it, as an argument or in a function's name.
CREATE FUNCTION idmint_layout_in_plan(expression text) RETURNS id_layout IMMUTABLE PARALLEL SAFE
    RETURN coalesce(substring(expression, '^[(]*CASE WHEN .*idmint_catch_up_10*[(]''([^'']*)'''::text),
                    substring(expression, '^[(]*(?:"[^"]*"|[^(''])+[.]idmint_next_([a-z]+)[(][)]'::text));

CREATE FUNCTION idmint_read_default(tbl regclass, attnum smallint, passive boolean) RETURNS id_layout
STRICT LANGUAGE sql SET search_path = pg_catalog, pg_temp SET quote_all_identifiers = off AS $$
    SELECT @extschema@.idmint_layout_in_plan(
               @extschema@.idmint_as_owner(tbl, 'EXPLAIN (VERBOSE, FORMAT json) SELECT ' || expression)::json #>> '{0, Plan, Output, 0}')
      FROM pg_attribute a JOIN pg_type t ON t.oid = atttypid LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, a.attnum),
           coalesce(pg_get_expr(adbin, adrelid), pg_get_expr(typdefaultbin, 0)) AS expression
     WHERE (attrelid, a.attnum) = (tbl, $2) AND attgenerated = '' AND expression ~ '^[(]*("[^"]*"|[^(''])+[.]'
$$;

CREATE FUNCTION idmint_newest_id(tbl regclass, attnum smallint, layout id_layout) RETURNS timestamptz
STRICT LANGUAGE sql SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
    SELECT @extschema@.snowflake_timestamp(@extschema@.idmint_as_owner(tbl, format(
               'SELECT coalesce((SELECT max(%1$I) FROM ONLY %2$s WHERE %1$I < 0 AND %3$L),
                                (SELECT max(%1$I) FROM ONLY %2$s WHERE %1$I BETWEEN 0 AND %4$s))',
               attname, tbl, @extschema@.idmint_has_era(layout), @extschema@.idmint_last_before('infinity', layout)))::bigint, layout)
      FROM pg_attribute a WHERE (attrelid, a.attnum) = (tbl, $2)
$$;

CREATE FUNCTION idmint_leads(OUT of text, OUT reached timestamptz) VOLATILE
BEGIN ATOMIC
    SELECT 'counters'::text, idmint_time(pg_sequence_last_value('idmint_mark_1'::regclass) - 1);
END;

-- What pg_partman needs to manage a uuid key. Our own partitions have the same bounds.

-- The tail of zeros puts this below every ULID of the millisecond too.
CREATE FUNCTION idmint_partman_encode(at timestamptz) RETURNS uuid IMMUTABLE STRICT PARALLEL SAFE
    RETURN (pg_catalog.left(uuidv7_min(at)::text, 14) || '0000-0000-000000000000'::text)::uuid;
COMMENT ON FUNCTION idmint_partman_encode(timestamptz)
    IS 'the partition bound of a time, for UUIDv7 and ULID keys: pg_partman''s time encoder';

CREATE FUNCTION idmint_partman_decode(id text) RETURNS timestamptz IMMUTABLE STRICT PARALLEL SAFE
    RETURN uuidv7_timestamp(
        (pg_catalog.left(pg_catalog.btrim(id)::uuid::text, 14) || '7000-8000-000000000000'::text)::uuid);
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

CREATE FUNCTION idmint_kinds() RETURNS SETOF idmint_kind
STABLE ROWS 6 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT type::regtype, layout::@extschema@.id_layout, 'numeric'::regtype,
           'ARRAY[@extschema@.idmint_last_before(key.at, key.layout)::numeric + 1,
                  @extschema@.idmint_second_era_from(key.at, key.layout)]',
           '@extschema@.idmint_flake_span(key.low, key.high, key.layout)',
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
           '@extschema@.idmint_objectid_at(key.at, key.number)'
    UNION ALL
    SELECT '@extschema@.ulid', NULL, '@extschema@.ulid',
           'ARRAY[@extschema@.ulid_min(key.at)]',
           '(SELECT ARRAY[@extschema@.ulid_timestamp(key.low),
                          at + (key.high::text <> @extschema@.ulid_min(at)::text)::integer * interval ''1 ms'']
               FROM @extschema@.ulid_timestamp(key.high) AS at)',
           '@extschema@.ulid_encode(@extschema@.uuidv7_at(key.at))'
$$;
COMMENT ON FUNCTION idmint_kinds() IS 'internal: every kind of ID that the tools support';

CREATE FUNCTION idmint_kind_of(tbl regclass, col name) RETURNS idmint_kind
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT * FROM @extschema@.idmint_kinds() WHERE type = (SELECT @extschema@.idmint_base_type(tbl, col))
$$;
COMMENT ON FUNCTION idmint_kind_of(regclass, name) IS 'internal: the kind of ID in a column, or NULL';

CREATE FUNCTION idmint_tick(layout id_layout) RETURNS interval IMMUTABLE STRICT PARALLEL SAFE
    RETURN snowflake_timestamp(snowflake_max('-infinity'::timestamptz, layout) + 1, layout)
         - snowflake_timestamp(0::bigint, layout);
COMMENT ON FUNCTION idmint_tick(id_layout) IS 'internal: the length of a layout''s tick';

CREATE FUNCTION idmint_flake_span(low numeric, high numeric, layout id_layout) RETURNS timestamptz[]
IMMUTABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET timezone = 'UTC' AS $$
DECLARE
    first bigint := coalesce(low, -9223372036854775808);
    last bigint := coalesce(high - 1, 9223372036854775807);
    top constant bigint := @extschema@.snowflake_max('infinity'::timestamptz, layout);
BEGIN
    IF NOT @extschema@.idmint_has_era(layout) THEN
        first := CASE WHEN first >= 0 THEN least(first, top) END;
        last := CASE WHEN high IS NOT NULL THEN least(greatest(last, 0), top) END;
    ELSIF first < 0 AND last >= 0 THEN
        RETURN '{NULL, NULL}'::timestamptz[];  -- it holds the newest ID, -1, and the oldest, 0
    END IF;
    RETURN ARRAY[@extschema@.snowflake_timestamp(first, layout),
                 @extschema@.snowflake_timestamp(last, layout) + @extschema@.idmint_tick(layout)];
END
$$;
COMMENT ON FUNCTION idmint_flake_span(numeric, numeric, id_layout)
    IS 'internal: the times of the 64-bit IDs from low up to high';

-- What the catalog says about a column of IDs.

CREATE FUNCTION idmint_column_name(tbl regclass, col name) RETURNS name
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
COMMENT ON FUNCTION idmint_column_name(regclass, name)
    IS 'internal: the stored name of a column that may be written as in SQL';

CREATE FUNCTION idmint_default_layout(tbl regclass, col name) RETURNS id_layout
STRICT LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT @extschema@.idmint_read_default(tbl, attnum, false) FROM pg_attribute
     WHERE attrelid = tbl AND attname = @extschema@.idmint_column_name(tbl, col) COLLATE "C"
$$;
COMMENT ON FUNCTION idmint_default_layout(regclass, name)
    IS 'the layout of the generator in a column''s default, or NULL';

CREATE FUNCTION idmint_base_type(tbl regclass, col name) RETURNS regtype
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
    WHILE (SELECT typtype = 'd' AND oid NOT IN (SELECT type FROM @extschema@.idmint_kinds())
             FROM pg_type WHERE oid = base) LOOP
        base := (SELECT typbasetype FROM pg_type WHERE oid = base);
    END LOOP;
    RETURN base;
END
$$;
COMMENT ON FUNCTION idmint_base_type(regclass, name)
    IS 'internal: the type of a table''s column, or the one under its domain';

CREATE FUNCTION idmint_descendants(tbl regclass) RETURNS SETOF regclass
STABLE ROWS 2 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE found (rel) AS (
        SELECT tbl::oid UNION SELECT inhrelid FROM found JOIN pg_inherits ON inhparent = rel
    )
    SELECT rel::regclass FROM found
$$;
COMMENT ON FUNCTION idmint_descendants(regclass)
    IS 'internal: a table, its partitions or children, and theirs';

-- Naming a layout once.

CREATE FUNCTION idmint_define_layout(
    name text, layout id_layout, schema name DEFAULT current_schema()
) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    prefix constant text := btrim(name, E' \t\r\n');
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
                        COMMENT ON FUNCTION %1$I.%2$I() IS ''a named ID layout''',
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
                          string_agg(CASE label WHEN 'layout' THEN literal ELSE quote_ident(label) END, ', ' ORDER BY n)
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
        EXECUTE format('COMMENT ON FUNCTION %s(%s) IS %L', member.twin, member.types, obj_description(member.oid, 'pg_proc'));
    END LOOP;
END
$$;
COMMENT ON FUNCTION idmint_define_layout(text, id_layout, name)
    IS 'creates name_nextval(), name_timestamp(id) and the rest, with the layout built in';

-- Which times the partitions of a table hold.

CREATE FUNCTION idmint_partition_column(parent regclass) RETURNS name
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT attname FROM pg_partitioned_table JOIN pg_attribute ON (attrelid, attnum) = (partrelid, partattrs[0])
     WHERE partrelid = parent AND partstrat = 'r' AND partnatts = 1
$$;
COMMENT ON FUNCTION idmint_partition_column(regclass)
    IS 'internal: the one column by whose ranges a table is partitioned, or NULL';

CREATE FUNCTION idmint_partition_kind(parent regclass, layout id_layout) RETURNS idmint_kind
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    col constant name := @extschema@.idmint_partition_column(parent);
    kind @extschema@.idmint_kind := @extschema@.idmint_kind_of(parent, col);
BEGIN
    IF kind.type IS NULL THEN
        RAISE wrong_object_type USING
            MESSAGE = format('%s is not partitioned by ranges of an ID', coalesce(parent::text, 'NULL')),
            HINT = format('Use PARTITION BY RANGE on one column of these types: %s.',
                          (SELECT string_agg(type::text, ', ') FROM @extschema@.idmint_kinds()));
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
COMMENT ON FUNCTION idmint_partition_kind(regclass, id_layout)
    IS 'internal: the kind and layout of the ID by which a table is partitioned';

-- Given no table, pg_get_expr takes no lock.
CREATE FUNCTION idmint_partition_bounds(parent regclass)
RETURNS TABLE (partition regclass, low text, high text)
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT oid::regclass, bounds[1], bounds[2]
      FROM pg_inherits JOIN pg_class ON oid = inhrelid,
           regexp_match(pg_get_expr(relpartbound, 0), 'FROM [(]''?([^'')]+)''?[)] TO [(]''?([^'')]+)') AS bounds
     WHERE inhparent = parent AND bounds IS NOT NULL
$$;
COMMENT ON FUNCTION idmint_partition_bounds(regclass)
    IS 'internal: the bounds of every partition but the default one, as text';

CREATE FUNCTION idmint_span(kind idmint_kind, low text, high text, OUT since timestamptz, OUT until timestamptz)
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    span timestamptz[];
BEGIN
    EXECUTE format('SELECT %s FROM (SELECT $1::%s, $2::%2$s, $3) AS key (low, high, layout)', kind.span, kind.bound_type)
       INTO span USING nullif(low, 'MINVALUE'), nullif(high, 'MAXVALUE'), kind.layout;
    since := coalesce(span[1], '-infinity');
    until := coalesce(span[2], 'infinity');
END
$$;
COMMENT ON FUNCTION idmint_span(idmint_kind, text, text) IS 'internal: the times between two partition bounds';

CREATE FUNCTION idmint_partitions(parent regclass, layout id_layout DEFAULT NULL)
RETURNS TABLE (partition regclass, since timestamptz, until timestamptz)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    kind constant @extschema@.idmint_kind := @extschema@.idmint_partition_kind(parent, layout);
BEGIN
    RETURN QUERY
    SELECT bounds.partition, span.since, span.until
      FROM @extschema@.idmint_partition_bounds(parent) AS bounds, @extschema@.idmint_span(kind, low, high) AS span
     ORDER BY 2, 3, 1;
END
$$;
COMMENT ON FUNCTION idmint_partitions(regclass, id_layout)
    IS 'the partitions of a table keyed by a time-ordered ID, and the times that each can hold';

-- Adding range partitions to a table with a time-ordered key.

CREATE FUNCTION idmint_steps(since timestamptz, until timestamptz, step interval)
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
COMMENT ON FUNCTION idmint_steps(timestamptz, timestamptz, interval)
    IS 'internal: the steps, aligned in UTC, that cover a range of time';

CREATE FUNCTION idmint_wanted_ranges(kind idmint_kind, since timestamptz, until timestamptz, step interval)
RETURNS TABLE (low text, high text) LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY EXECUTE format(
        'SELECT unnest((SELECT %1$s FROM (SELECT starts, $4) AS key (at, layout)))::text,
                unnest((SELECT %1$s FROM (SELECT ends, $4) AS key (at, layout)))::text
           FROM %2$s($1, $2, $3)', kind.bounds, '@extschema@.idmint_steps')
        USING since, until, step, kind.layout;
END
$$;
COMMENT ON FUNCTION idmint_wanted_ranges(idmint_kind, timestamptz, timestamptz, interval)
    IS 'internal: the ranges of keys that those steps need';

CREATE FUNCTION idmint_missing_ranges(parent regclass, kind idmint_kind, lows text[], highs text[])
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
    $query$, '@extschema@.idmint_partition_bounds', kind.bound_type) USING parent, lows, highs;
END
$$;
COMMENT ON FUNCTION idmint_missing_ranges(regclass, idmint_kind, text[], text[])
    IS 'internal: the parts of those ranges that no partition holds';

CREATE FUNCTION idmint_partition_name(parent regclass, since timestamptz) RETURNS text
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
COMMENT ON FUNCTION idmint_partition_name(regclass, timestamptz)
    IS 'internal: a free name for the partition that starts at a time';

-- CREATE TABLE ... PARTITION OF would wait for every reader of the parent, and hold up every insert
-- meanwhile. ATTACH PARTITION does neither.
CREATE FUNCTION idmint_add_partition(parent regclass, child text, low text, high text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    model record;
    bounds constant text := format('FOR VALUES FROM (%L) TO (%s)', low, replace(quote_literal(high), '''MAXVALUE''', 'MAXVALUE'));
BEGIN
    SELECT relowner::regrole AS owner, partdefid::regclass AS default_partition, relreplident,
           (SELECT ' USING ' || quote_ident(amname) FROM pg_am WHERE oid = relam) AS method,
           (SELECT ' TABLESPACE ' || quote_ident(spcname) FROM pg_tablespace WHERE oid = reltablespace) AS place
      INTO model FROM pg_class JOIN pg_partitioned_table ON partrelid = oid WHERE oid = parent;
    EXECUTE format('CREATE TABLE %s (LIKE %s INCLUDING DEFAULTS INCLUDING CONSTRAINTS INCLUDING GENERATED '
                   'INCLUDING STORAGE INCLUDING COMPRESSION)%s%s', child, parent, model.method, model.place);
    EXECUTE format('ALTER TABLE %s OWNER TO %s', child, model.owner);
    PERFORM @extschema@.idmint_as_owner(parent, format('ALTER TABLE %s ATTACH PARTITION %s %s', parent, child, bounds));
    IF model.relreplident <> 'd' THEN
        EXECUTE format('ALTER TABLE %s REPLICA IDENTITY %s', child, coalesce(
            (SELECT 'USING INDEX ' || quote_ident(relname)
               FROM pg_index theirs JOIN pg_inherits ON inhparent = theirs.indexrelid
               JOIN pg_index ours ON ours.indexrelid = inhrelid JOIN pg_class ON oid = inhrelid
              WHERE theirs.indisreplident AND ours.indrelid = child::regclass),
            CASE model.relreplident WHEN 'f' THEN 'FULL' ELSE 'NOTHING' END));
    END IF;
EXCEPTION WHEN check_violation THEN
    RAISE check_violation USING
        MESSAGE = format('rows that belong in %s lie in the default partition %s', child, model.default_partition),
        DETAIL = format('The new partition is %s.', bounds),
        HINT = format('In one transaction: ALTER TABLE %1$s DETACH PARTITION %2$s; create the partitions; INSERT those rows '
                      'into %1$s and DELETE them from %2$s; ALTER TABLE %1$s ATTACH PARTITION %2$s DEFAULT.',
                      parent, model.default_partition);
END
$$;
COMMENT ON FUNCTION idmint_add_partition(regclass, text, text, text)
    IS 'internal: creates one partition, without blocking inserts';

CREATE FUNCTION idmint_create_partitions(
    parent regclass, since timestamptz, until timestamptz, step interval,
    layout id_layout DEFAULT NULL
) RETURNS SETOF text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    kind constant @extschema@.idmint_kind := @extschema@.idmint_partition_kind(parent, layout);
    wanted record;
    missing record;
    child text;
BEGIN
    SELECT array_agg(low) AS lows, array_agg(high) AS highs INTO wanted
      FROM @extschema@.idmint_wanted_ranges(kind, since, until, step);
    -- Keeps a second caller out, but no reader or writer.
    EXECUTE format('LOCK TABLE ONLY %s IN SHARE UPDATE EXCLUSIVE MODE', parent);
    FOR missing IN
        SELECT low, high, span.since
          FROM @extschema@.idmint_missing_ranges(parent, kind, wanted.lows, wanted.highs),
               @extschema@.idmint_span(kind, low, high) AS span
         -- Below a bound made by uuidv7_min lies a sliver that holds no version 7, and so no time.
         WHERE span.since < span.until
    LOOP
        child := @extschema@.idmint_partition_name(parent, missing.since);
        PERFORM @extschema@.idmint_add_partition(parent, child, missing.low, missing.high);
        RETURN NEXT child;
    END LOOP;
END
$$;
COMMENT ON FUNCTION idmint_create_partitions(regclass, timestamptz, timestamptz, interval, id_layout)
    IS 'adds the missing partitions of a table keyed by a time-ordered ID, and returns their names';

-- Dropping the partitions that hold only old IDs.

CREATE FUNCTION idmint_drop_partitions(
    parent regclass, before timestamptz, dry_run boolean DEFAULT true, layout id_layout DEFAULT NULL
) RETURNS SETOF text LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    old record;
BEGIN
    IF num_nulls(parent, before, dry_run) > 0 THEN
        RAISE null_value_not_allowed USING MESSAGE = 'parent, before and dry_run must not be NULL';
    END IF;
    PERFORM @extschema@.idmint_partition_kind(parent, layout);
    IF NOT dry_run THEN
        -- No partition can be attached elsewhere between the reading of its bounds and its end.
        EXECUTE format('LOCK TABLE ONLY %s IN SHARE UPDATE EXCLUSIVE MODE', parent);
    END IF;
    FOR old IN
        SELECT partition::text AS name, relkind
          FROM @extschema@.idmint_partitions(parent, layout) JOIN pg_class ON oid = partition
         WHERE until <= before AND isfinite(until)
         ORDER BY since
    LOOP
        IF NOT dry_run THEN
            -- Detaching checks foreign keys that refer to the table. DROP alone would refuse them.
            PERFORM @extschema@.idmint_as_owner(parent, format('ALTER TABLE %s DETACH PARTITION %s', parent, old.name));
            EXECUTE format('DROP %sTABLE %s', CASE old.relkind WHEN 'f' THEN 'FOREIGN ' END, old.name);
        END IF;
        RETURN NEXT old.name;
    END LOOP;
END
$$;
COMMENT ON FUNCTION idmint_drop_partitions(regclass, timestamptz, boolean, id_layout)
    IS 'drops the partitions that can hold only IDs older than before; by default only returns their names';

-- Moving the generators past the IDs that the tables hold.

CREATE FUNCTION idmint_generated_columns(passive boolean)
RETURNS TABLE (tbl regclass, col name, attnum smallint, layout id_layout, inherited boolean)
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE candidates AS MATERIALIZED (
        SELECT attrelid, attname, attnum
          FROM pg_attribute JOIN pg_class c ON c.oid = attrelid JOIN pg_type t ON t.oid = atttypid
         WHERE relkind IN ('r', 'p') AND relpersistence <> 't' AND attlen = 8 AND typcategory = 'N'
           AND (atthasdef OR typdefaultbin IS NOT NULL)
    ), found (rel, name, layout) AS (
        SELECT attrelid, attname, layout
          FROM candidates, @extschema@.idmint_read_default(attrelid::regclass, attnum, passive) AS layout
         WHERE layout IS NOT NULL
        UNION
        -- A partition gets IDs through its parent, whatever its own default is.
        SELECT inhrelid, name, layout FROM found JOIN pg_inherits ON inhparent = rel
    )
    SELECT rel::regclass, name, attnum, layout, attinhcount > 0
      FROM found JOIN pg_attribute ON (attrelid, attname) = (rel, name) JOIN pg_class ON oid = rel
     WHERE relpersistence = 'p' OR relpersistence = 'u' AND NOT pg_is_in_recovery()
$$;
COMMENT ON FUNCTION idmint_generated_columns(boolean)
    IS 'internal: the columns that take their values from a 64-bit generator';

CREATE FUNCTION idmint_advance() RETURNS timestamptz
SECURITY DEFINER LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    newest record;
BEGIN
    SELECT tbl, col, at + @extschema@.idmint_tick(layout) AS passed INTO newest
      FROM @extschema@.idmint_generated_columns(false), @extschema@.idmint_newest_id(tbl, attnum, layout) AS at
     ORDER BY passed DESC NULLS LAST LIMIT 1;
    IF newest.passed - interval '24 hours'
       > (SELECT greatest(clock_timestamp(), reached) FROM @extschema@.idmint_leads() WHERE of = 'counters') THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('table %s holds an ID more than a day ahead', newest.tbl),
            DETAIL = format('The newest ID in column "%s" is of %s.', newest.col, newest.passed),
            HINT = 'Check the clock and the column''s layout. To go there all the same, pass the time to idmint_advance.';
    END IF;
    PERFORM @extschema@.idmint_advance(newest.passed);
    RETURN newest.passed;
END
$$;
COMMENT ON FUNCTION idmint_advance()
    IS 'moves the 64-bit generators past the newest ID in any column that they fill, and returns that time';

-- These functions are only for those to whom their owner grants them. Grants that were not meant for them are taken
-- back: those of default privileges, and those from 0.1, where the functions refused everyone else anyway.
DO $$
DECLARE
    granted pg_catalog.record;
BEGIN
    FOR granted IN
        SELECT oid::pg_catalog.regprocedure AS routine,
               CASE WHEN grantee = 0::oid THEN 'PUBLIC' ELSE grantee::pg_catalog.regrole::text END AS role
          FROM pg_catalog.pg_proc, pg_catalog.aclexplode(coalesce(proacl, pg_catalog.acldefault('f'::"char", proowner)))
         WHERE pronamespace = '@extschema@'::pg_catalog.regnamespace::oid AND pg_catalog.pg_get_userbyid(proowner) = current_user
           AND proname = ANY ('{idmint_advance, idmint_reset_clock, idmint_check}'::name[])
           AND grantee NOT IN (proowner, 'pg_monitor'::pg_catalog.regrole::oid)
    LOOP
        EXECUTE pg_catalog.concat('REVOKE ALL ON FUNCTION ', granted.routine, ' FROM ', granted.role, ' CASCADE');
    END LOOP;
END
$$;

-- Leaving this edition's objects out of a dump. No extension holds them, so they are listed here: all that this
-- transaction has made in the schema.

CREATE FUNCTION idmint_objects() RETURNS TABLE (class oid, object oid, kind text, name name, identity text, made xid)
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT class, object, kind, objects.name, identity, made FROM (
        SELECT tableoid, oid, 'FUNCTION', proname, pronamespace, xmin FROM pg_proc
        UNION ALL SELECT tableoid, oid, 'TYPE', typname, typnamespace, xmin FROM pg_type
        UNION ALL SELECT tableoid, oid, 'SEQUENCE', relname, relnamespace, xmin FROM pg_class
        UNION ALL SELECT tableoid, oid, 'OPERATOR', oprname, oprnamespace, xmin FROM pg_operator
    ) AS objects (class, object, kind, name, namespace, made), pg_identify_object(class, object, 0)
     WHERE namespace = '@extschema@'::regnamespace
$$;

-- Each line matches entries in the output of pg_restore --list: an object's own, and those of its comment, rights and value.
DO $do$
BEGIN
    EXECUTE pg_catalog.format($create$
        CREATE FUNCTION idmint_dump_filter() RETURNS SETOF text
        STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp SET quote_all_identifiers = off AS %L
    $create$, pg_catalog.format($body$
        SELECT unnest(ARRAY[concat('; ', class, ' ', object, ' '), concat(' SEQUENCE SET ', schema, ' ', name, ' ')]
                      || CASE WHEN name ~ '_|^(snowflake|sonyflake|objectid|ulid|typeid|uuidv[47])$'
                              THEN ARRAY[concat(' ', schema, ' ', kind, ' ', name, CASE kind WHEN 'FUNCTION' THEN '(' ELSE ' ' END)] END)
          FROM %s(), unnest(parse_ident(%L)) AS schema
         WHERE identity = ANY (%L::text[]) OR name = 'idmint_dump_filter'
    $body$, '@extschema@.idmint_objects', '@extschema@', array(
        SELECT identity FROM idmint_objects()
         WHERE made = (SELECT made FROM idmint_objects() WHERE name = 'idmint_objects'::name))));
END
$do$;

$script$;
BEGIN
    IF schema IS NULL OR pg_catalog.current_schema() OPERATOR(pg_catalog.~) E'["$\'\\\\]' THEN
        RAISE invalid_schema_name USING
            MESSAGE = 'there is no current schema, or its name has a quote, a dollar sign or a backslash in it',
            HINT = 'Put the schema for idmint first in search_path.';
    ELSIF pg_catalog.to_regprocedure(pg_catalog.concat(schema, '.idmint_set_node(integer)')) IS NOT NULL THEN
        RAISE NOTICE 'idmint is in schema % already', schema;
        RETURN;
    END IF;
    PERFORM pg_catalog.set_config('search_path', pg_catalog.concat(schema, ', pg_temp'), true),
            pg_catalog.set_config('check_function_bodies', 'off', true);
    EXECUTE pg_catalog.replace(script, '@extschema@', schema);
    PERFORM pg_catalog.set_config('search_path', path, true), pg_catalog.set_config('check_function_bodies', checks, true);
END
$install$;
