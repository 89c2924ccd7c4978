-- The column type snowflake: a bigint that becomes a string in JSON.
--
-- It relates to bigint as varchar does to text, and has no operators of its own. So bigint's
-- indexes, partitions, foreign keys and estimates all apply.

CREATE TYPE snowflake;

CREATE FUNCTION _idmint.snowflake_in(cstring) RETURNS snowflake
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_in_wrapper';
COMMENT ON FUNCTION _idmint.snowflake_in(cstring) IS 'I/O';

CREATE FUNCTION _idmint.snowflake_out(snowflake) RETURNS cstring
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'int8out';
COMMENT ON FUNCTION _idmint.snowflake_out(snowflake) IS 'I/O';

CREATE FUNCTION _idmint.snowflake_recv(internal) RETURNS snowflake
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'int8recv';
COMMENT ON FUNCTION _idmint.snowflake_recv(internal) IS 'I/O';

CREATE FUNCTION _idmint.snowflake_send(snowflake) RETURNS bytea
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'int8send';
COMMENT ON FUNCTION _idmint.snowflake_send(snowflake) IS 'I/O';

CREATE TYPE snowflake (
    INPUT = _idmint.snowflake_in, OUTPUT = _idmint.snowflake_out,
    RECEIVE = _idmint.snowflake_recv, SEND = _idmint.snowflake_send,
    LIKE = int8, CATEGORY = 'N'
);
COMMENT ON TYPE snowflake IS 'a bigint that becomes a string in JSON';

CREATE CAST (snowflake AS bigint) WITHOUT FUNCTION AS IMPLICIT;
COMMENT ON CAST (snowflake AS bigint) IS 'gives the type all that bigint has';
CREATE CAST (bigint AS snowflake) WITHOUT FUNCTION AS ASSIGNMENT;
COMMENT ON CAST (bigint AS snowflake) IS 'lets a column take what the generators return';

CREATE FUNCTION _idmint.snowflake_from_integer(integer) RETURNS snowflake
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'int48';
COMMENT ON FUNCTION _idmint.snowflake_from_integer(integer) IS 'cast';
CREATE CAST (integer AS snowflake)
    WITH FUNCTION _idmint.snowflake_from_integer(integer) AS IMPLICIT;
COMMENT ON CAST (integer AS snowflake) IS 'for coalesce(id, 0) and the like';

CREATE FUNCTION _idmint.snowflake_from_numeric(numeric) RETURNS snowflake
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'numeric_int8';
COMMENT ON FUNCTION _idmint.snowflake_from_numeric(numeric) IS 'cast';
CREATE CAST (numeric AS snowflake)
    WITH FUNCTION _idmint.snowflake_from_numeric(numeric) AS ASSIGNMENT;
COMMENT ON CAST (numeric AS snowflake) IS 'as for bigint';
CREATE CAST (snowflake AS numeric) WITH FUNCTION pg_catalog.numeric(bigint) AS ASSIGNMENT;
COMMENT ON CAST (snowflake AS numeric) IS 'not implicit, which would make every operator ambiguous';
