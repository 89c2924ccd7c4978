-- Version 7 UUIDs: 48 bits of milliseconds, the version, and 12 bits that hold the fraction of the
-- millisecond, so that they sort by the microsecond. The rest is random.

CREATE FUNCTION _idmint.last_millis() RETURNS bigint
IMMUTABLE PARALLEL SAFE
RETURN _idmint.mask(48);

-- The UUID of these milliseconds and 20 more hex digits.
CREATE FUNCTION _idmint.uuid_of(millis bigint, rest text) RETURNS uuid
IMMUTABLE PARALLEL SAFE
RETURN (_idmint.hex(millis, 12) || rest)::uuid;

CREATE FUNCTION _idmint.nearest_millis(at timestamptz) RETURNS bigint
IMMUTABLE PARALLEL SAFE
RETURN _idmint.nearest_tick(at, 0, 1, _idmint.last_millis());

-- The first and the last millisecond of a range of time.
CREATE FUNCTION _idmint.millis_between(since timestamptz, until timestamptz) RETURNS bigint[]
IMMUTABLE PARALLEL SAFE
RETURN _idmint.ticks_between(since, until, 0, 1, 0, _idmint.last_millis());

-- The time and its fraction are 15 hex digits, and the version goes in after the first 12. The end
-- of a random UUID has the variant in its place already.
CREATE FUNCTION _idmint.uuidv7(at timestamptz) RETURNS uuid
VOLATILE PARALLEL SAFE
RETURN (
    overlay(lpad(to_hex(floor(extract(EPOCH FROM at) * (1000 << 12))::bigint), 15, '0'), '7', 13, 0)
    || right(gen_random_uuid()::text, 17)
)::uuid;

CREATE FUNCTION @extschema@.uuidv7_at(at timestamptz) RETURNS uuid
VOLATILE PARALLEL SAFE
RETURN CASE
    WHEN at < 'epoch' OR at >= _idmint.time_at(_idmint.last_millis() + 1) THEN _idmint.refuse(
        at::text, '22008', 'time %s is out of range for a UUIDv7', 'It holds times from 1970 on.'
    )::uuid
    ELSE _idmint.uuidv7(at)
END;

CREATE FUNCTION @extschema@.uuidv7_generate() RETURNS uuid
VOLATILE PARALLEL SAFE
RETURN _idmint.uuidv7(clock_timestamp());

CREATE FUNCTION @extschema@.uuidv7_nextval() RETURNS uuid
VOLATILE PARALLEL SAFE
RETURN _idmint.uuidv7(clock_timestamp());

CREATE FUNCTION @extschema@.uuidv7() RETURNS uuid
VOLATILE PARALLEL SAFE
RETURN _idmint.uuidv7(clock_timestamp());

CREATE FUNCTION @extschema@.uuidv4() RETURNS uuid
VOLATILE PARALLEL SAFE
RETURN gen_random_uuid();

-- The variant is the top of byte 8, and the version the top of byte 6.
CREATE FUNCTION @extschema@.uuid_version(id uuid) RETURNS integer
IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN get_byte(uuid_send(id), 8) >> 6 = 2 THEN get_byte(uuid_send(id), 6) >> 4 END;

CREATE FUNCTION _idmint.leading_time(id uuid) RETURNS timestamptz
IMMUTABLE PARALLEL SAFE
RETURN _idmint.time_at(('x' || encode(uuid_send(id), 'hex'))::bit(48)::bigint);

CREATE FUNCTION @extschema@.uuidv7_timestamp(id uuid) RETURNS timestamptz
IMMUTABLE PARALLEL SAFE
RETURN CASE @extschema@.uuid_version(id) WHEN 7 THEN _idmint.leading_time(id) END;

CREATE FUNCTION @extschema@.uuidv7_counter(id uuid) RETURNS integer
IMMUTABLE PARALLEL SAFE
RETURN CASE @extschema@.uuid_version(id) WHEN 7 THEN _idmint.unhex(substr(id::text, 16, 3)) END;

CREATE FUNCTION _idmint.lowest_uuidv7(millis bigint) RETURNS uuid
IMMUTABLE PARALLEL SAFE
RETURN _idmint.uuid_of(millis, '70008000000000000000');

CREATE FUNCTION _idmint.highest_uuidv7(millis bigint) RETURNS uuid
IMMUTABLE PARALLEL SAFE
RETURN _idmint.uuid_of(millis, '7fffbfffffffffffffff');

CREATE FUNCTION @extschema@.uuidv7_min(at timestamptz) RETURNS uuid
IMMUTABLE PARALLEL SAFE
RETURN _idmint.lowest_uuidv7(_idmint.nearest_millis(at));

CREATE FUNCTION @extschema@.uuidv7_max(at timestamptz) RETURNS uuid
IMMUTABLE PARALLEL SAFE
RETURN _idmint.highest_uuidv7(_idmint.nearest_millis(at));

-- In this form, the planner expects nearly all rows to pass.
CREATE FUNCTION _idmint.is_uuidv7(id uuid) RETURNS boolean
IMMUTABLE PARALLEL SAFE
RETURN (get_byte(uuid_send(id), 6) >> 4 = 7 AND get_byte(uuid_send(id), 8) >> 6 = 2)::integer <> 0;

CREATE FUNCTION @extschema@.uuidv7_between(
    id uuid, since timestamptz, until timestamptz DEFAULT 'infinity'
) RETURNS boolean
IMMUTABLE PARALLEL SAFE
RETURN id >= _idmint.lowest_uuidv7((_idmint.millis_between(since, until))[1])
    AND id <= _idmint.highest_uuidv7((_idmint.millis_between(since, until))[2])
    AND (_idmint.is_uuidv7(id) OR since IS NULL OR until IS NULL);
