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
