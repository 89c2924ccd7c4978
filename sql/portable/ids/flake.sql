-- The fields of a 64-bit ID.

-- The bits of an ID from shift on, up to the value last.
CREATE FUNCTION _idmint.read_bits(id bigint, shape _idmint.shape, shift integer, last bigint)
RETURNS bigint
IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN NOT shape.era AND id >> (shape.time_shift + shape.time_bits) <> 0 THEN _idmint.refuse(
        id, '22003', 'ID %s does not fit layout ' || shape.name,
        'Pass the layout that the ID was made with.'
    )
    ELSE (id >> shift) & last
END;

-- The last millisecond whose microseconds fit a bigint.
CREATE FUNCTION _idmint.last_readable_millis() RETURNS bigint
IMMUTABLE PARALLEL SAFE
RETURN _idmint.mask(63) / 1000;

CREATE FUNCTION _idmint.read_time(id bigint, shape _idmint.shape) RETURNS timestamptz
IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN
        _idmint.read_bits(id, shape, shape.time_shift, shape.last_tick)
        > (_idmint.last_readable_millis() - shape.epoch_ms) / shape.tick_ms
        THEN _idmint.time_at(_idmint.refuse(
            id, '22008', 'the time of ID %s is out of range',
            'Pass the layout that the ID was made with.'
        ))
    ELSE _idmint.time_at(
        ((id >> shape.time_shift) & shape.last_tick) * shape.tick_ms + shape.epoch_ms
    )
END;

CREATE FUNCTION _idmint.read_part(id bigint, shape _idmint.shape, part text) RETURNS integer
IMMUTABLE PARALLEL SAFE
RETURN CASE part
    WHEN 'node' THEN _idmint.read_bits(id, shape, shape.node_shift, _idmint.mask(shape.node_bits))
    WHEN 'worker'
        THEN _idmint.read_bits(id, shape, shape.node_shift, _idmint.mask(shape.worker_bits))
    WHEN 'datacenter' THEN _idmint.read_bits(
        id, shape,
        shape.node_shift + shape.worker_bits, _idmint.mask(shape.node_bits - shape.worker_bits)
    )
    WHEN 'sequence' THEN _idmint.read_bits(id, shape, shape.sequence_shift, shape.last_sequence)
    WHEN 'era' THEN _idmint.read_bits(id, shape, 63, 1)
END;

-- A node, shifted to its place in an ID.
CREATE FUNCTION _idmint.placed_node(
    node integer, node_bits integer, node_shift integer, layout text
)
RETURNS bigint
IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN node >> node_bits <> 0 THEN _idmint.refuse(
        node, '22023', 'node ID %s does not fit layout ' || layout, 'Choose a lower node.'
    )
    ELSE node::bigint << node_shift
END;

CREATE FUNCTION _idmint.placed_node(node integer, shape _idmint.shape) RETURNS bigint
IMMUTABLE PARALLEL SAFE
RETURN _idmint.placed_node(node, shape.node_bits, shape.node_shift, shape.name);

-- The lowest or the highest ID of the tick nearest to a time.
CREATE FUNCTION _idmint.end_of_tick(at timestamptz, shape _idmint.shape, high boolean)
RETURNS bigint
IMMUTABLE PARALLEL SAFE
RETURN _idmint.nearest_tick(at, shape.epoch_ms, shape.tick_ms, shape.last_tick) << shape.time_shift
    | CASE WHEN high THEN _idmint.mask(shape.time_shift) ELSE 0 END;

CREATE FUNCTION _idmint.join_fields(
    at timestamptz, node integer, sequence integer, shape _idmint.shape
) RETURNS bigint
IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE
    WHEN
        NOT isfinite(at)
        OR _idmint.micros(at) - shape.epoch_ms * 1000
        NOT BETWEEN 0 AND (shape.last_tick + 1.0) * shape.tick_ms * 1000 - 1
        THEN _idmint.refuse(
            at::text, '22008', 'time %s is out of range for this layout',
            'Pass a time that the layout holds.'
        )::bigint
    WHEN sequence NOT BETWEEN 0 AND shape.last_sequence THEN _idmint.refuse(
        sequence, '22023', 'sequence %s is out of range',
        'It must be 0 to ' || shape.last_sequence::text || '.'
    )
    ELSE
        _idmint.end_of_tick(at, shape, high => false)
        | _idmint.placed_node(node, shape)
        | (sequence::bigint << shape.sequence_shift)
END;

-- The first and the last tick of a range of time, within the era that starts at the tick first.
CREATE FUNCTION _idmint.ticks_in_era(
    since timestamptz, until timestamptz, shape _idmint.shape, first bigint
) RETURNS bigint[]
IMMUTABLE PARALLEL SAFE
RETURN _idmint.ticks_between(
    since, until, shape.epoch_ms, shape.tick_ms, first, first | _idmint.mask(shape.time_bits)
);

CREATE FUNCTION _idmint.is_in_era(
    id bigint, since timestamptz, until timestamptz, shape _idmint.shape, first bigint
) RETURNS boolean
IMMUTABLE PARALLEL SAFE
RETURN id >= (_idmint.ticks_in_era(since, until, shape, first))[1] << shape.time_shift
    AND id <= (
        ((_idmint.ticks_in_era(since, until, shape, first))[2] << shape.time_shift)
        | _idmint.mask(shape.time_shift)
    );

CREATE FUNCTION _idmint.is_within(
    id bigint, since timestamptz, until timestamptz, shape _idmint.shape
)
RETURNS boolean
IMMUTABLE PARALLEL SAFE
RETURN _idmint.is_in_era(id, since, until, shape, 0)
    OR (
        shape.era
        -- This test lets the planner drop the second era while it is still to come.
        AND _idmint.micros(until)
        > ((1::bigint << shape.time_bits)::numeric * shape.tick_ms + shape.epoch_ms) * 1000
        AND _idmint.is_in_era(id, since, until, shape, 1::bigint << shape.time_bits)
    );
