-- ObjectIds, as their 24 hex digits: 8 of seconds, 10 that are random, and 6 of a counter.

CREATE DOMAIN @extschema@.objectid AS text COLLATE "C"
CHECK (
    _idmint.syntax(
        value, '^[0-9a-f]{24}$', 'objectid', 'Write 24 hex digits in lower case.'
    ) = value
);

CREATE FUNCTION _idmint.last_second() RETURNS bigint
IMMUTABLE PARALLEL SAFE
RETURN _idmint.mask(32);

-- All that follows the second is random: no process has a place to keep a value and a counter.
CREATE FUNCTION @extschema@.objectid_generate() RETURNS @extschema@.objectid
VOLATILE PARALLEL SAFE
RETURN _idmint.hex(floor(date_part('epoch', clock_timestamp()))::bigint, 8)
    || left(gen_random_uuid()::text, 8)
    || right(gen_random_uuid()::text, 8);

CREATE FUNCTION @extschema@.objectid_nextval() RETURNS @extschema@.objectid
VOLATILE PARALLEL SAFE
RETURN @extschema@.objectid_generate();

CREATE FUNCTION @extschema@.objectid_timestamp(id @extschema@.objectid) RETURNS timestamptz
IMMUTABLE PARALLEL SAFE
RETURN to_timestamp(_idmint.unhex(left(id::text, 8))::float8);

CREATE FUNCTION @extschema@.objectid_random(id @extschema@.objectid) RETURNS bytea
IMMUTABLE PARALLEL SAFE
RETURN decode(substr(id::text, 9, 10), 'hex');

CREATE FUNCTION @extschema@.objectid_counter(id @extschema@.objectid) RETURNS integer
IMMUTABLE PARALLEL SAFE
RETURN _idmint.unhex(right(id::text, 6));

-- The digits that MongoDB's shell or export wraps, or that stand in quotes. Otherwise NULL.
CREATE FUNCTION _idmint.unwrapped_objectid(typed text) RETURNS text
IMMUTABLE PARALLEL SAFE
RETURN coalesce(
    (regexp_match(typed, E'^(["''])(.*)\\1$'))[2],
    (regexp_match(typed, E'^(?:new )?objectid *[(] *(["'']?)([0-9a-f]*)\\1 *[)]$'))[2],
    (regexp_match(typed, '^[{][[:space:]]*"[$]oid" *: *"(.*)"[[:space:]]*[}]$'))[1]
);

-- A domain cannot tidy what is typed, so the next functions do.
CREATE FUNCTION _idmint.typed_objectid(id text) RETURNS @extschema@.objectid
IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN octet_length(id) = 24 THEN lower(id COLLATE "C")
    WHEN octet_length(id) <= _idmint.longest_text() THEN coalesce(
        _idmint.unwrapped_objectid(lower(btrim(id, E' \t\r\n') COLLATE "C")),
        lower(btrim(id, E' \t\r\n') COLLATE "C")
    )
    ELSE substr(id, 1, 64)
END;

CREATE FUNCTION @extschema@.objectid_timestamp(id text) RETURNS timestamptz
IMMUTABLE PARALLEL SAFE
RETURN @extschema@.objectid_timestamp(_idmint.typed_objectid(id));

CREATE FUNCTION @extschema@.objectid_random(id text) RETURNS bytea
IMMUTABLE PARALLEL SAFE
RETURN @extschema@.objectid_random(_idmint.typed_objectid(id));

CREATE FUNCTION @extschema@.objectid_counter(id text) RETURNS integer
IMMUTABLE PARALLEL SAFE
RETURN @extschema@.objectid_counter(_idmint.typed_objectid(id));

-- The digits of a second, and then one digit in all other places.
CREATE FUNCTION _idmint.objectid_edge(seconds bigint, filler text) RETURNS text
IMMUTABLE PARALLEL SAFE
RETURN _idmint.hex(seconds, 8) || repeat(filler, 16);

CREATE FUNCTION @extschema@.objectid_min(at timestamptz) RETURNS @extschema@.objectid
IMMUTABLE PARALLEL SAFE
RETURN _idmint.objectid_edge(_idmint.nearest_tick(at, 0, 1000, _idmint.last_second()), '0');

CREATE FUNCTION @extschema@.objectid_max(at timestamptz) RETURNS @extschema@.objectid
IMMUTABLE PARALLEL SAFE
RETURN _idmint.objectid_edge(_idmint.nearest_tick(at, 0, 1000, _idmint.last_second()), 'f');

CREATE FUNCTION _idmint.seconds_between(since timestamptz, until timestamptz) RETURNS bigint[]
IMMUTABLE PARALLEL SAFE
RETURN _idmint.ticks_between(since, until, 0, 1000, 0, _idmint.last_second());

CREATE FUNCTION @extschema@.objectid_between(
    id @extschema@.objectid, since timestamptz, until timestamptz DEFAULT 'infinity'
) RETURNS boolean
IMMUTABLE PARALLEL SAFE
RETURN id::text >= _idmint.objectid_edge((_idmint.seconds_between(since, until))[1], '0')
    AND id::text <= _idmint.objectid_edge((_idmint.seconds_between(since, until))[2], 'f');
