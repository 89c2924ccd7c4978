-- Other ways to write an ID.

CREATE FUNCTION ulid_encode(id uuid) RETURNS text
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'ulid_encode_wrapper';
COMMENT ON FUNCTION ulid_encode(uuid) IS 'the ULID with the same 128 bits';

CREATE FUNCTION ulid_decode(ulid text) RETURNS uuid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'ulid_decode_wrapper';
COMMENT ON FUNCTION ulid_decode(text) IS 'the 128 bits of a ULID';

CREATE FUNCTION ulid_timestamp(ulid text) RETURNS timestamptz
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'ulid_timestamp_wrapper';
COMMENT ON FUNCTION ulid_timestamp(text) IS 'the time in a ULID';

CREATE FUNCTION typeid_encode(prefix text, id uuid) RETURNS text
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'typeid_encode_wrapper';
COMMENT ON FUNCTION typeid_encode(text, uuid) IS 'the TypeID of a type and a UUID';

CREATE FUNCTION typeid_decode(typeid text) RETURNS uuid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'typeid_decode_wrapper';
COMMENT ON FUNCTION typeid_decode(text) IS 'the UUID in a TypeID of any type';

CREATE FUNCTION typeid_decode(typeid text, prefix text) RETURNS uuid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'typeid_decode_as_wrapper';
COMMENT ON FUNCTION typeid_decode(text, text) IS 'the UUID in a TypeID that must be of this type';

CREATE FUNCTION typeid_prefix(typeid text) RETURNS text
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'typeid_prefix_wrapper';
COMMENT ON FUNCTION typeid_prefix(text) IS 'the type in a TypeID';

CREATE FUNCTION base62_encode(id bigint) RETURNS text
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'base62_encode_wrapper';
COMMENT ON FUNCTION base62_encode(bigint) IS 'a 64-bit ID as 11 letters and digits';

CREATE FUNCTION base62_decode(digits text) RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'base62_decode_wrapper';
COMMENT ON FUNCTION base62_decode(text) IS 'the 64-bit ID in 11 letters and digits';
