-- Making and reading TypeIDs.

CREATE FUNCTION typeid_generate(prefix text) RETURNS typeid
    VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'typeid_generate_wrapper';
COMMENT ON FUNCTION typeid_generate(text) IS 'a TypeID above all earlier ones of its prefix';

CREATE FUNCTION typeid_prefix(id typeid) RETURNS text
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'typeid_type_wrapper';
COMMENT ON FUNCTION typeid_prefix(typeid) IS 'the type in a TypeID';

CREATE FUNCTION typeid_timestamp(id typeid) RETURNS timestamptz
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF SUPPORT _idmint.between_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'typeid_timestamp_wrapper';
COMMENT ON FUNCTION typeid_timestamp(typeid)
    IS 'the time in a TypeID whose UUID is of version 7, else NULL';

CREATE FUNCTION _idmint.typeid_bound(at timestamptz, comparison text, prefix text) RETURNS typeid
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF
    LANGUAGE c AS 'MODULE_PATHNAME', 'typeid_bound_wrapper';
COMMENT ON FUNCTION _idmint.typeid_bound(timestamptz, text, text)
    IS 'internal: the nearest TypeID of a prefix whose time passes a comparison, or NULL';

-- As text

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
