-- The column types snowflake and sonyflake, from one template in which FAMILY is the name.
--
-- They stand on bigint as varchar does on text, with no operators of their own: so bigint's
-- indexes, partitions, foreign keys and estimates all apply.

DO $do$
DECLARE
    template constant text := $template$

CREATE TYPE FAMILY;

CREATE FUNCTION FAMILY_in(cstring) RETURNS FAMILY
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_in_wrapper';
COMMENT ON FUNCTION FAMILY_in(cstring) IS 'I/O';

CREATE FUNCTION FAMILY_out(FAMILY) RETURNS cstring
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'int8out';
COMMENT ON FUNCTION FAMILY_out(FAMILY) IS 'I/O';

CREATE FUNCTION FAMILY_recv(internal) RETURNS FAMILY
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'int8recv';
COMMENT ON FUNCTION FAMILY_recv(internal) IS 'I/O';

CREATE FUNCTION FAMILY_send(FAMILY) RETURNS bytea
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'int8send';
COMMENT ON FUNCTION FAMILY_send(FAMILY) IS 'I/O';

CREATE TYPE FAMILY (
    INPUT = FAMILY_in, OUTPUT = FAMILY_out, RECEIVE = FAMILY_recv, SEND = FAMILY_send,
    LIKE = int8, CATEGORY = 'N'
);
COMMENT ON TYPE FAMILY IS 'a bigint that becomes a string in JSON';

CREATE CAST (FAMILY AS bigint) WITHOUT FUNCTION AS IMPLICIT;
COMMENT ON CAST (FAMILY AS bigint) IS 'gives the type all that bigint has';
CREATE CAST (bigint AS FAMILY) WITHOUT FUNCTION AS ASSIGNMENT;
COMMENT ON CAST (bigint AS FAMILY) IS 'lets a column take what the generators return';

CREATE FUNCTION FAMILY_from_integer(integer) RETURNS FAMILY
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'int48';
COMMENT ON FUNCTION FAMILY_from_integer(integer) IS 'cast';
CREATE CAST (integer AS FAMILY) WITH FUNCTION FAMILY_from_integer(integer) AS IMPLICIT;
COMMENT ON CAST (integer AS FAMILY) IS 'for coalesce(id, 0) and the like';

CREATE FUNCTION FAMILY_from_numeric(numeric) RETURNS FAMILY
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'numeric_int8';
COMMENT ON FUNCTION FAMILY_from_numeric(numeric) IS 'cast';
CREATE CAST (numeric AS FAMILY) WITH FUNCTION FAMILY_from_numeric(numeric) AS ASSIGNMENT;
COMMENT ON CAST (numeric AS FAMILY) IS 'as for bigint';
CREATE CAST (FAMILY AS numeric) WITH FUNCTION pg_catalog.numeric(bigint) AS ASSIGNMENT;
COMMENT ON CAST (FAMILY AS numeric) IS 'not implicit, which would make every operator ambiguous';

$template$;
BEGIN
    EXECUTE pg_catalog.replace(template, 'FAMILY', 'snowflake');
    EXECUTE pg_catalog.replace(template, 'FAMILY', 'sonyflake');
END
$do$;
