-- Tokens that stand for an ID and show neither its time nor its order.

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

CREATE FUNCTION uuidv7_mask(id uuid, key bytea) RETURNS uuid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuidv7_mask_wrapper';
COMMENT ON FUNCTION uuidv7_mask(uuid, bytea)
    IS 'a version 7 with its time hidden, so that it looks like a version 4 (UUIDv47)';

CREATE FUNCTION uuidv7_unmask(masked uuid, key bytea) RETURNS uuid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuidv7_unmask_wrapper';
COMMENT ON FUNCTION uuidv7_unmask(uuid, bytea)
    IS 'the version 7 behind a masked UUID, or NULL unless that looks like a version 4';
