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
