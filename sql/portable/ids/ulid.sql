-- ULIDs, as their 26 characters. Each holds 5 bits, so there are 2 spare bits before the 128.

CREATE DOMAIN @extschema@.ulid AS text COLLATE "C"
CHECK (
    _idmint.syntax(
        value, '^[0-7][0-9A-HJKMNP-TV-Z]{25}$', 'ULID',
        'Write the 26 characters of a ULID, in capitals.'
    ) = value
);

CREATE FUNCTION @extschema@.ulid_encode(id uuid) RETURNS text
IMMUTABLE STRICT PARALLEL SAFE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    alphabet constant text := '0123456789ABCDEFGHJKMNPQRSTVWXYZ';
    bits constant bit(130) := B'00' || ('x' || replace(id::text, '-', ''))::bit(128);
    digits text := '';
BEGIN
    FOR place IN 0 .. 25 LOOP
        digits := digits || substr(alphabet, substring(bits, 5 * place + 1, 5)::integer + 1, 1);
    END LOOP;
    RETURN digits;
END
$$;

CREATE FUNCTION _idmint.from_base32(digits text) RETURNS uuid
IMMUTABLE STRICT PARALLEL SAFE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    alphabet constant text := '0123456789ABCDEFGHJKMNPQRSTVWXYZ';
    bits varbit := B'';
BEGIN
    FOR place IN 1 .. 26 LOOP
        bits := bits || (strpos(alphabet, upper(substr(digits COLLATE "C", place, 1))) - 1)::bit(5);
    END LOOP;
    RETURN encode(
        int8send(substring(bits, 2 + 1, 64)::bit(64)::bigint)
        || int8send(substring(bits, 2 + 64 + 1, 64)::bit(64)::bigint),
        'hex'
    )::uuid;
END
$$;

CREATE FUNCTION @extschema@.ulid_decode(ulid text) RETURNS uuid
IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN octet_length(ulid) <= _idmint.longest_text() AND btrim(ulid, E' \t\r\n\f\013') COLLATE "C"
        ~* '^([0-9a-f]{32}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})$'
        THEN btrim(ulid, E' \t\r\n\f\013')::uuid
    ELSE _idmint.from_base32(btrim(
        _idmint.syntax(
            ulid, '(?i)^[[:space:]]*[0-7][0-9A-HJKMNP-TV-Z]{25}[[:space:]]*$', 'ULID',
            'A ULID is 26 digits and letters, without I, L, O and U, and starts with 0 to 7.'
        ),
        E' \t\r\n\f\013'
    ))
END;

CREATE FUNCTION @extschema@.ulid_generate() RETURNS @extschema@.ulid
VOLATILE PARALLEL SAFE
RETURN @extschema@.ulid_encode(_idmint.uuidv7(clock_timestamp()));

CREATE FUNCTION @extschema@.ulid_timestamp(ulid text) RETURNS timestamptz
IMMUTABLE PARALLEL SAFE
RETURN _idmint.leading_time(@extschema@.ulid_decode(ulid));

CREATE FUNCTION @extschema@.ulid_timestamp(id @extschema@.ulid) RETURNS timestamptz
IMMUTABLE PARALLEL SAFE
RETURN _idmint.leading_time(_idmint.from_base32(id::text));

-- The ULID of a millisecond that has one hex digit in all other places.
CREATE FUNCTION _idmint.ulid_edge(millis bigint, filler text) RETURNS text
IMMUTABLE PARALLEL SAFE
RETURN @extschema@.ulid_encode(_idmint.uuid_of(millis, repeat(filler, 20)));

CREATE FUNCTION @extschema@.ulid_min(at timestamptz) RETURNS @extschema@.ulid
IMMUTABLE PARALLEL SAFE
RETURN _idmint.ulid_edge(_idmint.nearest_millis(at), '0');

CREATE FUNCTION @extschema@.ulid_max(at timestamptz) RETURNS @extschema@.ulid
IMMUTABLE PARALLEL SAFE
RETURN _idmint.ulid_edge(_idmint.nearest_millis(at), 'f');

CREATE FUNCTION @extschema@.ulid_between(
    id @extschema@.ulid, since timestamptz, until timestamptz DEFAULT 'infinity'
) RETURNS boolean
IMMUTABLE PARALLEL SAFE
RETURN id::text >= _idmint.ulid_edge((_idmint.millis_between(since, until))[1], '0')
    AND id::text <= _idmint.ulid_edge((_idmint.millis_between(since, until))[2], 'f');

-- @since 0.4.0

CREATE FUNCTION @extschema@.ulid_at(at timestamptz) RETURNS @extschema@.ulid
VOLATILE PARALLEL SAFE
RETURN @extschema@.ulid_encode(@extschema@.uuidv7_at(at));
