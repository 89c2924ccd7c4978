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

-- Masking

CREATE FUNCTION id_mask_bigint(id bigint, key bytea, context text DEFAULT '') RETURNS text
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'id_mask_bigint_wrapper';
COMMENT ON FUNCTION id_mask_bigint(bigint, bytea, text)
    IS 'a token for URLs that shows neither time nor order';

CREATE FUNCTION id_unmask_bigint(token text, key bytea, context text DEFAULT '') RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'id_unmask_bigint_wrapper';
COMMENT ON FUNCTION id_unmask_bigint(text, bytea, text)
    IS 'the ID behind a token, or NULL if token, key or context is wrong';

CREATE FUNCTION id_mask_uuid(id uuid, key bytea, context text DEFAULT '') RETURNS text
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'id_mask_uuid_wrapper';
COMMENT ON FUNCTION id_mask_uuid(uuid, bytea, text)
    IS 'a token for URLs that shows neither time nor order';

CREATE FUNCTION id_unmask_uuid(token text, key bytea, context text DEFAULT '') RETURNS uuid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'id_unmask_uuid_wrapper';
COMMENT ON FUNCTION id_unmask_uuid(text, bytea, text)
    IS 'the ID behind a token, or NULL if token, key or context is wrong';

CREATE FUNCTION id_mask_objectid(id objectid, key bytea, context text DEFAULT '') RETURNS text
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'id_mask_objectid_wrapper';
COMMENT ON FUNCTION id_mask_objectid(objectid, bytea, text)
    IS 'a token for URLs that shows neither time nor order';

CREATE FUNCTION id_unmask_objectid(token text, key bytea, context text DEFAULT '') RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'id_unmask_objectid_wrapper';
COMMENT ON FUNCTION id_unmask_objectid(text, bytea, text)
    IS 'the ID behind a token, or NULL if token, key or context is wrong';
