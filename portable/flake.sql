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
