-- The arithmetic that the tools get from the library in the extension.

CREATE FUNCTION _idmint.has_era(layout @extschema@.id_layout) RETURNS boolean
IMMUTABLE PARALLEL SAFE
RETURN (_idmint.shape_of(layout)).era;

-- How many ticks start before a time.
CREATE FUNCTION _idmint.ticks_before(at timestamptz, shape _idmint.shape) RETURNS numeric
IMMUTABLE PARALLEL SAFE
RETURN div(
    _idmint.micros(at) - shape.epoch_ms * 1000 + shape.tick_ms * 1000 - 1, shape.tick_ms * 1000
);

-- The highest first-era ID from before a time, or -1.
CREATE FUNCTION _idmint.last_before(at timestamptz, layout @extschema@.id_layout) RETURNS bigint
IMMUTABLE STRICT PARALLEL SAFE
BEGIN ATOMIC
    SELECT
        least(greatest(_idmint.ticks_before(at, shape), 0), 1::bigint << shape.time_bits)
        * (1::bigint << shape.time_shift) - 1
    FROM _idmint.shape_of(layout) AS shape;
END;

-- The lowest second-era ID from a time on, or 0.
CREATE FUNCTION _idmint.second_era_from(at timestamptz, layout @extschema@.id_layout) RETURNS bigint
IMMUTABLE STRICT PARALLEL SAFE
BEGIN ATOMIC
    SELECT least(first.tick - shape.last_tick - 1, 0) * (1::bigint << shape.time_shift)
    FROM _idmint.shape_of(layout) AS shape
    CROSS JOIN LATERAL (
        SELECT greatest(_idmint.ticks_before(at, shape), 1::bigint << shape.time_bits)
    ) AS first (tick);
END;

-- An ObjectId that sorts by the microseconds of at, and then by serial.
CREATE FUNCTION _idmint.objectid_at(at timestamptz, serial bigint) RETURNS @extschema@.objectid
IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN at < 'epoch' OR at >= to_timestamp(_idmint.last_second() + 1) THEN _idmint.refuse(
        at::text, '22008', 'time %s is out of range for an ObjectId',
        'It holds times from 1970 until 2106.'
    )
    ELSE
        _idmint.hex(_idmint.micros(at)::bigint / 1000000, 8)
        || _idmint.hex(_idmint.micros(at)::bigint % 1000000, 5)
        || _idmint.hex(serial & _idmint.mask(4 * 11), 11)
END;

-- A node's first ID that follows previous, and is not older than the tick of at.
CREATE FUNCTION _idmint.next_after(
    previous bigint, at timestamptz, node integer, layout @extschema@.id_layout
) RETURNS bigint
VOLATILE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    shape constant _idmint.shape := (_idmint.meet(layout)).shape;
    earliest constant bigint := _idmint.join_fields(at, node, 0, shape);
    sequence integer;
BEGIN
    -- With the sign bit flipped, the second era sorts after the first.
    IF previous IS NULL OR previous # _idmint.lowest_bigint() < earliest # _idmint.lowest_bigint()
    THEN
        RETURN earliest;
    END IF;

    at := _idmint.read_time(previous, shape);
    sequence := _idmint.read_part(previous, shape, 'sequence') + 1;
    IF sequence > shape.last_sequence THEN
        at := at + shape.tick_ms * interval '1 ms';
        sequence := 0;
    END IF;
    RETURN _idmint.join_fields(at, node, sequence, shape);
END
$$;

CREATE FUNCTION _idmint.tick_length(layout @extschema@.id_layout) RETURNS interval
IMMUTABLE PARALLEL SAFE
RETURN (_idmint.shape_of(layout)).tick_ms * interval '1 ms';
