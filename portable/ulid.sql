-- ULIDs, as their 26 characters.

CREATE DOMAIN ulid AS text COLLATE "C"
    CHECK (_idmint_syntax(value, '^[0-7][0-9A-HJKMNP-TV-Z]{25}$', 'ULID', 'Write the 26 characters of a ULID, in capitals.') = value);

CREATE FUNCTION ulid_encode(id uuid) RETURNS text IMMUTABLE STRICT PARALLEL SAFE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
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

CREATE FUNCTION _idmint_from_base32(digits text) RETURNS uuid IMMUTABLE STRICT PARALLEL SAFE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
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
    RETURN _idmint_from_base32(btrim(_idmint_syntax(
        ulid, '(?i)^[[:space:]]*[0-7][0-9A-HJKMNP-TV-Z]{25}[[:space:]]*$', 'ULID',
        'A ULID is 26 digits and letters, without I, L, O and U, and starts with 0 to 7.'), E' \t\r\n\f\013'));

CREATE FUNCTION ulid_generate() RETURNS ulid VOLATILE PARALLEL SAFE RETURN ulid_encode(uuidv7_generate());

CREATE FUNCTION ulid_timestamp(ulid text) RETURNS timestamptz IMMUTABLE PARALLEL SAFE RETURN _idmint_leading_time(ulid_decode(ulid));

CREATE FUNCTION ulid_timestamp(id ulid) RETURNS timestamptz IMMUTABLE PARALLEL SAFE
    RETURN _idmint_leading_time(_idmint_from_base32(id::text));

CREATE FUNCTION ulid_min(at timestamptz) RETURNS ulid IMMUTABLE PARALLEL SAFE
    RETURN ulid_encode(_idmint_uuid(_idmint_millis(at), '00000000000000000000'));

CREATE FUNCTION ulid_max(at timestamptz) RETURNS ulid IMMUTABLE PARALLEL SAFE
    RETURN ulid_encode(_idmint_uuid(_idmint_millis(at), 'ffffffffffffffffffff'));

CREATE FUNCTION ulid_between(id ulid, since timestamptz, until timestamptz DEFAULT 'infinity') RETURNS boolean IMMUTABLE PARALLEL SAFE
    RETURN id::text >= ulid_encode(_idmint_uuid((_idmint_ticks_between(since, until, 0, 1, 0, 281474976710655))[1], '00000000000000000000'))
       AND id::text <= ulid_encode(
           _idmint_uuid((_idmint_ticks_between(since, until, 0, 1, 0, 281474976710655))[2], 'ffffffffffffffffffff'));
