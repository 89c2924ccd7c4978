-- The column type sonyflake, which differs from snowflake in its name alone.

CREATE TYPE sonyflake;

CREATE FUNCTION _idmint.sonyflake_in(cstring) RETURNS sonyflake
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_in_wrapper';
COMMENT ON FUNCTION _idmint.sonyflake_in(cstring) IS 'I/O';

CREATE FUNCTION _idmint.sonyflake_out(sonyflake) RETURNS cstring
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'int8out';
COMMENT ON FUNCTION _idmint.sonyflake_out(sonyflake) IS 'I/O';

CREATE FUNCTION _idmint.sonyflake_recv(internal) RETURNS sonyflake
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'int8recv';
COMMENT ON FUNCTION _idmint.sonyflake_recv(internal) IS 'I/O';

CREATE FUNCTION _idmint.sonyflake_send(sonyflake) RETURNS bytea
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'int8send';
COMMENT ON FUNCTION _idmint.sonyflake_send(sonyflake) IS 'I/O';

CREATE TYPE sonyflake (
    INPUT = _idmint.sonyflake_in, OUTPUT = _idmint.sonyflake_out,
    RECEIVE = _idmint.sonyflake_recv, SEND = _idmint.sonyflake_send,
    LIKE = int8, CATEGORY = 'N'
);
COMMENT ON TYPE sonyflake IS 'a bigint that becomes a string in JSON';

CREATE CAST (sonyflake AS bigint) WITHOUT FUNCTION AS IMPLICIT;
COMMENT ON CAST (sonyflake AS bigint) IS 'gives the type all that bigint has';
CREATE CAST (bigint AS sonyflake) WITHOUT FUNCTION AS ASSIGNMENT;
COMMENT ON CAST (bigint AS sonyflake) IS 'lets a column take what the generators return';

CREATE FUNCTION _idmint.sonyflake_from_integer(integer) RETURNS sonyflake
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'int48';
COMMENT ON FUNCTION _idmint.sonyflake_from_integer(integer) IS 'cast';
CREATE CAST (integer AS sonyflake)
    WITH FUNCTION _idmint.sonyflake_from_integer(integer) AS IMPLICIT;
COMMENT ON CAST (integer AS sonyflake) IS 'for coalesce(id, 0) and the like';

CREATE FUNCTION _idmint.sonyflake_from_numeric(numeric) RETURNS sonyflake
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'numeric_int8';
COMMENT ON FUNCTION _idmint.sonyflake_from_numeric(numeric) IS 'cast';
CREATE CAST (numeric AS sonyflake)
    WITH FUNCTION _idmint.sonyflake_from_numeric(numeric) AS ASSIGNMENT;
COMMENT ON CAST (numeric AS sonyflake) IS 'as for bigint';
CREATE CAST (sonyflake AS numeric) WITH FUNCTION pg_catalog.numeric(bigint) AS ASSIGNMENT;
COMMENT ON CAST (sonyflake AS numeric) IS 'not implicit, which would make every operator ambiguous';
