-- Version 7 UUIDs. The 12 bits after the millisecond hold its fraction, so that they sort by the microsecond.

CREATE FUNCTION _idmint_uuid(millis bigint, rest text) RETURNS uuid IMMUTABLE PARALLEL SAFE
    RETURN (_idmint_hex(millis, 12) || rest)::uuid;

CREATE FUNCTION _idmint_millis(at timestamptz) RETURNS bigint IMMUTABLE PARALLEL SAFE
    RETURN _idmint_nearest_tick(at, 0, 1, 281474976710655);

-- A volatile PL/pgSQL function fails in the parallel plan of a CREATE TABLE AS. So this one is given its random bits.
CREATE FUNCTION _idmint_uuidv7(at timestamptz, random uuid) RETURNS uuid IMMUTABLE STRICT PARALLEL SAFE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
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
