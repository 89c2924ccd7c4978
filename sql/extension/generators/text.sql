-- IDs that are kept as text.

CREATE FUNCTION nanoid_generate(length integer DEFAULT 21, alphabet text DEFAULT NULL) RETURNS text
    VOLATILE PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'nanoid_generate_wrapper';
COMMENT ON FUNCTION nanoid_generate(integer, text)
    IS 'random characters of an alphabet, by default NanoID''s';

CREATE FUNCTION cuid2_generate(length integer DEFAULT 24) RETURNS text
    VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'cuid2_generate_wrapper';
COMMENT ON FUNCTION cuid2_generate(integer)
    IS 'a random letter, and then random letters and digits';

CREATE FUNCTION ksuid_generate() RETURNS text
    VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'ksuid_generate_wrapper';
COMMENT ON FUNCTION ksuid_generate() IS 'a KSUID of this second';

CREATE FUNCTION ksuid_timestamp(ksuid text) RETURNS timestamptz
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'ksuid_timestamp_wrapper';
COMMENT ON FUNCTION ksuid_timestamp(text) IS 'the second in which a KSUID was made';

CREATE FUNCTION ksuid_decode(ksuid text) RETURNS bytea
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'ksuid_decode_wrapper';
COMMENT ON FUNCTION ksuid_decode(text) IS 'the 20 bytes of a KSUID';

-- Other ways to write an ID.

CREATE FUNCTION base62_encode(id bigint) RETURNS text
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'base62_encode_wrapper';
COMMENT ON FUNCTION base62_encode(bigint) IS 'a 64-bit ID as 11 letters and digits';

CREATE FUNCTION base62_decode(digits text) RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'base62_decode_wrapper';
COMMENT ON FUNCTION base62_decode(text) IS 'the 64-bit ID in 11 letters and digits';

CREATE FUNCTION tsid_encode(id bigint) RETURNS text
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'tsid_encode_wrapper';
COMMENT ON FUNCTION tsid_encode(bigint) IS 'a 64-bit ID as a TSID';

CREATE FUNCTION tsid_decode(tsid text) RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'tsid_decode_wrapper';
COMMENT ON FUNCTION tsid_decode(text) IS 'the 64-bit ID in a TSID';

CREATE FUNCTION xid_encode(id objectid) RETURNS text
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'xid_encode_wrapper';
COMMENT ON FUNCTION xid_encode(objectid) IS 'the xid with the same 12 bytes';

CREATE FUNCTION xid_decode(xid text) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'xid_decode_wrapper';
COMMENT ON FUNCTION xid_decode(text) IS 'the 12 bytes of an xid';

CREATE FUNCTION uuid_encode(id uuid, form text) RETURNS text
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_encode_wrapper';
COMMENT ON FUNCTION uuid_encode(uuid, text)
    IS 'a UUID in 22 characters: base58, flickr, base57 or base64url';

CREATE FUNCTION uuid_decode(digits text, form text) RETURNS uuid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_decode_wrapper';
COMMENT ON FUNCTION uuid_decode(text, text) IS 'the UUID in 22 characters of a form';

CREATE FUNCTION sqids_encode(
    numbers bigint[], alphabet text DEFAULT NULL, min_length integer DEFAULT 0
) RETURNS text
    IMMUTABLE PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'sqids_encode_wrapper';
COMMENT ON FUNCTION sqids_encode(bigint[], text, integer)
    IS 'numbers as a short word, which is no secret';

CREATE FUNCTION sqids_decode(id text, alphabet text DEFAULT NULL) RETURNS bigint[]
    IMMUTABLE PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'sqids_decode_wrapper';
COMMENT ON FUNCTION sqids_decode(text, text) IS 'the numbers in a Sqids ID';
