\echo Use "CREATE EXTENSION idmint" to load this file. \quit
-- What the extension demands of its surroundings.

-- Older minor releases drop a setting when a library is first loaded in a parallel query, and a
-- lost idmint.node_id could repeat IDs.
DO $$
BEGIN
    IF pg_catalog.current_setting('server_version_num')::pg_catalog.int4
       OPERATOR(pg_catalog.<@) '{[140000,140014), [150000,150009), [160000,160005), [170000,170001)}'::pg_catalog.int4multirange
    THEN
        RAISE feature_not_supported USING
            MESSAGE = 'this minor release of PostgreSQL is too old for idmint',
            HINT = 'Update to 14.14, 15.9, 16.5, 17.1 or a later one.';
    END IF;
END
$$;

-- The procedures name their schema, and some run with a superuser's rights. If it were renamed they
-- would fail, or call whatever its owner put in a new schema of the old name.
CREATE FUNCTION idmint_keep_schema_name() RETURNS event_trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_extension JOIN pg_namespace n ON n.oid = extnamespace
                    WHERE extname = 'idmint' AND nspname = (parse_ident('@extschema@'))[1]) THEN
        RAISE feature_not_supported USING
            MESSAGE = 'cannot rename schema @extschema@, which holds the extension idmint',
            HINT = 'Move your own objects to another schema instead.';
    END IF;
END
$$;
COMMENT ON FUNCTION idmint_keep_schema_name() IS 'internal: refuses to rename the extension''s schema';

CREATE EVENT TRIGGER idmint_keep_schema_name ON ddl_command_end
    WHEN TAG IN ('ALTER SCHEMA') EXECUTE FUNCTION idmint_keep_schema_name();
ALTER EVENT TRIGGER idmint_keep_schema_name ENABLE ALWAYS;
COMMENT ON EVENT TRIGGER idmint_keep_schema_name IS 'refuses to rename the extension''s schema';

-- The type id_layout: how a 64-bit ID is cut into time, node and sequence.

CREATE TYPE id_layout;

CREATE FUNCTION id_layout_in(cstring) RETURNS id_layout
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'id_layout_in_wrapper';
COMMENT ON FUNCTION id_layout_in(cstring) IS 'I/O';

CREATE FUNCTION id_layout_out(id_layout) RETURNS cstring
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'id_layout_out_wrapper';
COMMENT ON FUNCTION id_layout_out(id_layout) IS 'I/O';

CREATE FUNCTION id_layout_recv(internal) RETURNS id_layout
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'id_layout_recv_wrapper';
COMMENT ON FUNCTION id_layout_recv(internal) IS 'I/O';

CREATE FUNCTION id_layout_send(id_layout) RETURNS bytea
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'id_layout_send_wrapper';
COMMENT ON FUNCTION id_layout_send(id_layout) IS 'I/O';

CREATE TYPE id_layout (
    INPUT = id_layout_in, OUTPUT = id_layout_out, RECEIVE = id_layout_recv, SEND = id_layout_send,
    LIKE = uuid
);
COMMENT ON TYPE id_layout IS 'how a 64-bit ID is cut: a preset''s name, or JSON';

CREATE CAST (text AS id_layout) WITH INOUT AS IMPLICIT;
COMMENT ON CAST (text AS id_layout) IS 'for parameters that a driver sends as text';
CREATE CAST (varchar AS id_layout) WITH INOUT AS IMPLICIT;
COMMENT ON CAST (varchar AS id_layout) IS 'for parameters that a driver sends as varchar';

CREATE FUNCTION make_id_layout(
    base id_layout DEFAULT 'twitter',
    epoch timestamptz DEFAULT NULL,
    epoch_ms bigint DEFAULT NULL,
    tick_ms integer DEFAULT NULL,
    time_bits integer DEFAULT NULL,
    node_bits integer DEFAULT NULL,
    worker_bits integer DEFAULT NULL,
    sequence_bits integer DEFAULT NULL,
    sequence_first boolean DEFAULT NULL,
    era boolean DEFAULT NULL
) RETURNS id_layout
    IMMUTABLE PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'make_id_layout_wrapper';
COMMENT ON FUNCTION make_id_layout(id_layout, timestamptz, bigint, integer, integer, integer,
                                   integer, integer, boolean, boolean)
    IS 'a layout that differs from base in the arguments given';

-- Equal layouts are the same 16 bytes, so uuid's functions compare and hash them.

CREATE FUNCTION id_layout_eq(id_layout, id_layout) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_eq';
COMMENT ON FUNCTION id_layout_eq(id_layout, id_layout) IS 'implementation of = operator';

CREATE FUNCTION id_layout_ne(id_layout, id_layout) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_ne';
COMMENT ON FUNCTION id_layout_ne(id_layout, id_layout) IS 'implementation of <> operator';

CREATE FUNCTION id_layout_hash(id_layout) RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'uuid_hash';
COMMENT ON FUNCTION id_layout_hash(id_layout) IS 'hash support';

CREATE OPERATOR = (
    LEFTARG = id_layout, RIGHTARG = id_layout, FUNCTION = id_layout_eq,
    COMMUTATOR = =, NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES  -- noqa: LT01
);
COMMENT ON OPERATOR = (id_layout, id_layout) IS 'equal';

CREATE OPERATOR <> (
    LEFTARG = id_layout, RIGHTARG = id_layout, FUNCTION = id_layout_ne,
    COMMUTATOR = <>, NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel
);
COMMENT ON OPERATOR <> (id_layout, id_layout) IS 'not equal';

CREATE OPERATOR CLASS id_layout_ops DEFAULT FOR TYPE id_layout USING hash AS
    OPERATOR 1 =, FUNCTION 1 id_layout_hash(id_layout);
COMMENT ON OPERATOR CLASS id_layout_ops USING hash IS 'DISTINCT, GROUP BY and joins on layouts';
COMMENT ON OPERATOR FAMILY id_layout_ops USING hash IS 'DISTINCT, GROUP BY and joins on layouts';

-- The column type snowflake: a bigint that becomes a string in JSON.
--
-- It relates to bigint as varchar does to text, and has no operators of its own. So bigint's
-- indexes, partitions, foreign keys and estimates all apply.

CREATE TYPE snowflake;

CREATE FUNCTION snowflake_in(cstring) RETURNS snowflake
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_in_wrapper';
COMMENT ON FUNCTION snowflake_in(cstring) IS 'I/O';

CREATE FUNCTION snowflake_out(snowflake) RETURNS cstring
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'int8out';
COMMENT ON FUNCTION snowflake_out(snowflake) IS 'I/O';

CREATE FUNCTION snowflake_recv(internal) RETURNS snowflake
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'int8recv';
COMMENT ON FUNCTION snowflake_recv(internal) IS 'I/O';

CREATE FUNCTION snowflake_send(snowflake) RETURNS bytea
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'int8send';
COMMENT ON FUNCTION snowflake_send(snowflake) IS 'I/O';

CREATE TYPE snowflake (
    INPUT = snowflake_in, OUTPUT = snowflake_out, RECEIVE = snowflake_recv, SEND = snowflake_send,
    LIKE = int8, CATEGORY = 'N'
);
COMMENT ON TYPE snowflake IS 'a bigint that becomes a string in JSON';

CREATE CAST (snowflake AS bigint) WITHOUT FUNCTION AS IMPLICIT;
COMMENT ON CAST (snowflake AS bigint) IS 'gives the type all that bigint has';
CREATE CAST (bigint AS snowflake) WITHOUT FUNCTION AS ASSIGNMENT;
COMMENT ON CAST (bigint AS snowflake) IS 'lets a column take what the generators return';

CREATE FUNCTION snowflake_from_integer(integer) RETURNS snowflake
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'int48';
COMMENT ON FUNCTION snowflake_from_integer(integer) IS 'cast';
CREATE CAST (integer AS snowflake) WITH FUNCTION snowflake_from_integer(integer) AS IMPLICIT;
COMMENT ON CAST (integer AS snowflake) IS 'for coalesce(id, 0) and the like';

CREATE FUNCTION snowflake_from_numeric(numeric) RETURNS snowflake
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'numeric_int8';
COMMENT ON FUNCTION snowflake_from_numeric(numeric) IS 'cast';
CREATE CAST (numeric AS snowflake) WITH FUNCTION snowflake_from_numeric(numeric) AS ASSIGNMENT;
COMMENT ON CAST (numeric AS snowflake) IS 'as for bigint';
CREATE CAST (snowflake AS numeric) WITH FUNCTION pg_catalog.numeric(bigint) AS ASSIGNMENT;
COMMENT ON CAST (snowflake AS numeric) IS 'not implicit, which would make every operator ambiguous';

-- The column type sonyflake, which differs from snowflake in its name alone.

CREATE TYPE sonyflake;

CREATE FUNCTION sonyflake_in(cstring) RETURNS sonyflake
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_in_wrapper';
COMMENT ON FUNCTION sonyflake_in(cstring) IS 'I/O';

CREATE FUNCTION sonyflake_out(sonyflake) RETURNS cstring
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'int8out';
COMMENT ON FUNCTION sonyflake_out(sonyflake) IS 'I/O';

CREATE FUNCTION sonyflake_recv(internal) RETURNS sonyflake
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'int8recv';
COMMENT ON FUNCTION sonyflake_recv(internal) IS 'I/O';

CREATE FUNCTION sonyflake_send(sonyflake) RETURNS bytea
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'int8send';
COMMENT ON FUNCTION sonyflake_send(sonyflake) IS 'I/O';

CREATE TYPE sonyflake (
    INPUT = sonyflake_in, OUTPUT = sonyflake_out, RECEIVE = sonyflake_recv, SEND = sonyflake_send,
    LIKE = int8, CATEGORY = 'N'
);
COMMENT ON TYPE sonyflake IS 'a bigint that becomes a string in JSON';

CREATE CAST (sonyflake AS bigint) WITHOUT FUNCTION AS IMPLICIT;
COMMENT ON CAST (sonyflake AS bigint) IS 'gives the type all that bigint has';
CREATE CAST (bigint AS sonyflake) WITHOUT FUNCTION AS ASSIGNMENT;
COMMENT ON CAST (bigint AS sonyflake) IS 'lets a column take what the generators return';

CREATE FUNCTION sonyflake_from_integer(integer) RETURNS sonyflake
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'int48';
COMMENT ON FUNCTION sonyflake_from_integer(integer) IS 'cast';
CREATE CAST (integer AS sonyflake) WITH FUNCTION sonyflake_from_integer(integer) AS IMPLICIT;
COMMENT ON CAST (integer AS sonyflake) IS 'for coalesce(id, 0) and the like';

CREATE FUNCTION sonyflake_from_numeric(numeric) RETURNS sonyflake
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'numeric_int8';
COMMENT ON FUNCTION sonyflake_from_numeric(numeric) IS 'cast';
CREATE CAST (numeric AS sonyflake) WITH FUNCTION sonyflake_from_numeric(numeric) AS ASSIGNMENT;
COMMENT ON CAST (numeric AS sonyflake) IS 'as for bigint';
CREATE CAST (sonyflake AS numeric) WITH FUNCTION pg_catalog.numeric(bigint) AS ASSIGNMENT;
COMMENT ON CAST (sonyflake AS numeric) IS 'not implicit, which would make every operator ambiguous';

-- The type objectid: MongoDB's 12-byte ID.

CREATE TYPE objectid;

CREATE FUNCTION objectid_in(cstring) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_in_wrapper';
COMMENT ON FUNCTION objectid_in(cstring) IS 'I/O';

CREATE FUNCTION objectid_out(objectid) RETURNS cstring
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_out_wrapper';
COMMENT ON FUNCTION objectid_out(objectid) IS 'I/O';

CREATE FUNCTION objectid_recv(internal) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_recv_wrapper';
COMMENT ON FUNCTION objectid_recv(internal) IS 'I/O';

CREATE FUNCTION objectid_send(objectid) RETURNS bytea
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_send_wrapper';
COMMENT ON FUNCTION objectid_send(objectid) IS 'I/O';

CREATE TYPE objectid (
    INPUT = objectid_in, OUTPUT = objectid_out, RECEIVE = objectid_recv, SEND = objectid_send,
    INTERNALLENGTH = 12, ALIGNMENT = char
);
COMMENT ON TYPE objectid IS 'MongoDB''s ObjectId: seconds, a random value and a counter';

-- Casts

CREATE CAST (text AS objectid) WITH INOUT AS IMPLICIT;
COMMENT ON CAST (text AS objectid) IS 'for parameters that a driver sends as text';
CREATE CAST (varchar AS objectid) WITH INOUT AS IMPLICIT;
COMMENT ON CAST (varchar AS objectid) IS 'for parameters that a driver sends as varchar';

CREATE FUNCTION objectid_from_bytea(bytea) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_from_bytea_wrapper';
COMMENT ON FUNCTION objectid_from_bytea(bytea) IS 'cast';

CREATE FUNCTION objectid_from_json(json) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_from_json_wrapper';
COMMENT ON FUNCTION objectid_from_json(json) IS 'cast';

CREATE FUNCTION objectid_from_jsonb(jsonb) RETURNS objectid IMMUTABLE STRICT PARALLEL SAFE
    RETURN objectid_from_json(nullif($1, 'null'::jsonb)::json);
COMMENT ON FUNCTION objectid_from_jsonb(jsonb) IS 'cast';

CREATE CAST (objectid AS bytea) WITH FUNCTION objectid_send(objectid);
COMMENT ON CAST (objectid AS bytea) IS 'the 12 bytes';
CREATE CAST (bytea AS objectid) WITH FUNCTION objectid_from_bytea(bytea);
COMMENT ON CAST (bytea AS objectid) IS 'from exactly 12 bytes';
CREATE CAST (jsonb AS objectid) WITH FUNCTION objectid_from_jsonb(jsonb);
COMMENT ON CAST (jsonb AS objectid) IS 'from {"$oid": "..."} or a string; JSON''s null is NULL';

-- Operators

CREATE FUNCTION objectid_eq(objectid, objectid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_eq_wrapper';
COMMENT ON FUNCTION objectid_eq(objectid, objectid) IS 'implementation of = operator';
CREATE OPERATOR = (
    LEFTARG = objectid, RIGHTARG = objectid, FUNCTION = objectid_eq,
    COMMUTATOR = =, NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES, MERGES  -- noqa: LT01
);
COMMENT ON OPERATOR = (objectid, objectid) IS 'equal';

CREATE FUNCTION objectid_ne(objectid, objectid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_ne_wrapper';
COMMENT ON FUNCTION objectid_ne(objectid, objectid) IS 'implementation of <> operator';
CREATE OPERATOR <> (
    LEFTARG = objectid, RIGHTARG = objectid, FUNCTION = objectid_ne,
    COMMUTATOR = <>, NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel
);
COMMENT ON OPERATOR <> (objectid, objectid) IS 'not equal';

CREATE FUNCTION objectid_lt(objectid, objectid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_lt_wrapper';
COMMENT ON FUNCTION objectid_lt(objectid, objectid) IS 'implementation of < operator';
CREATE OPERATOR < (
    LEFTARG = objectid, RIGHTARG = objectid, FUNCTION = objectid_lt,
    COMMUTATOR = >, NEGATOR = >=, RESTRICT = scalarltsel, JOIN = scalarltjoinsel
);
COMMENT ON OPERATOR < (objectid, objectid) IS 'less than';

CREATE FUNCTION objectid_le(objectid, objectid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_le_wrapper';
COMMENT ON FUNCTION objectid_le(objectid, objectid) IS 'implementation of <= operator';
CREATE OPERATOR <= (
    LEFTARG = objectid, RIGHTARG = objectid, FUNCTION = objectid_le,
    COMMUTATOR = >=, NEGATOR = >, RESTRICT = scalarlesel, JOIN = scalarlejoinsel
);
COMMENT ON OPERATOR <= (objectid, objectid) IS 'less than or equal';

CREATE FUNCTION objectid_gt(objectid, objectid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_gt_wrapper';
COMMENT ON FUNCTION objectid_gt(objectid, objectid) IS 'implementation of > operator';
CREATE OPERATOR > (
    LEFTARG = objectid, RIGHTARG = objectid, FUNCTION = objectid_gt,
    COMMUTATOR = <, NEGATOR = <=, RESTRICT = scalargtsel, JOIN = scalargtjoinsel
);
COMMENT ON OPERATOR > (objectid, objectid) IS 'greater than';

CREATE FUNCTION objectid_ge(objectid, objectid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_ge_wrapper';
COMMENT ON FUNCTION objectid_ge(objectid, objectid) IS 'implementation of >= operator';
CREATE OPERATOR >= (
    LEFTARG = objectid, RIGHTARG = objectid, FUNCTION = objectid_ge,
    COMMUTATOR = <=, NEGATOR = <, RESTRICT = scalargesel, JOIN = scalargejoinsel
);
COMMENT ON OPERATOR >= (objectid, objectid) IS 'greater than or equal';

-- Aggregates

CREATE FUNCTION objectid_smaller(objectid, objectid) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_smaller_wrapper';
COMMENT ON FUNCTION objectid_smaller(objectid, objectid) IS 'min support';
CREATE AGGREGATE min(objectid) (
    SFUNC = objectid_smaller, COMBINEFUNC = objectid_smaller, STYPE = objectid,
    SORTOP = <, PARALLEL = SAFE
);
COMMENT ON AGGREGATE min(objectid) IS 'the lowest ObjectId';

CREATE FUNCTION objectid_larger(objectid, objectid) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_larger_wrapper';
COMMENT ON FUNCTION objectid_larger(objectid, objectid) IS 'max support';
CREATE AGGREGATE max(objectid) (
    SFUNC = objectid_larger, COMBINEFUNC = objectid_larger, STYPE = objectid,
    SORTOP = >, PARALLEL = SAFE
);
COMMENT ON AGGREGATE max(objectid) IS 'the highest ObjectId';

-- Operator classes

CREATE FUNCTION objectid_cmp(objectid, objectid) RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF
    LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_cmp_wrapper';
COMMENT ON FUNCTION objectid_cmp(objectid, objectid) IS 'B-tree support';

CREATE FUNCTION objectid_sortsupport(internal) RETURNS void
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_sortsupport_wrapper';
COMMENT ON FUNCTION objectid_sortsupport(internal) IS 'sort support';

CREATE OPERATOR CLASS objectid_ops DEFAULT FOR TYPE objectid USING btree AS
    OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
    FUNCTION 1 objectid_cmp(objectid, objectid),
    FUNCTION 2 objectid_sortsupport(internal),
    FUNCTION 4 btequalimage(oid);
COMMENT ON OPERATOR CLASS objectid_ops USING btree IS 'ObjectIds in the order of their bytes';
COMMENT ON OPERATOR FAMILY objectid_ops USING btree IS 'ObjectIds in the order of their bytes';

CREATE FUNCTION objectid_hash(objectid) RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_hash_wrapper';
COMMENT ON FUNCTION objectid_hash(objectid) IS 'hash support';

CREATE FUNCTION objectid_hash_extended(objectid, bigint) RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE
    LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_hash_extended_wrapper';
COMMENT ON FUNCTION objectid_hash_extended(objectid, bigint) IS 'hash support';

CREATE OPERATOR CLASS objectid_ops DEFAULT FOR TYPE objectid USING hash AS
    OPERATOR 1 =,
    FUNCTION 1 objectid_hash(objectid),
    FUNCTION 2 objectid_hash_extended(objectid, bigint);
COMMENT ON OPERATOR CLASS objectid_ops USING hash IS 'ObjectIds by the hash of their bytes';
COMMENT ON OPERATOR FAMILY objectid_ops USING hash IS 'ObjectIds by the hash of their bytes';

CREATE OPERATOR CLASS objectid_minmax_ops DEFAULT FOR TYPE objectid USING brin AS
    OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
    FUNCTION 1 brin_minmax_opcinfo(internal),
    FUNCTION 2 brin_minmax_add_value(internal, internal, internal, internal),
    FUNCTION 3 brin_minmax_consistent(internal, internal, internal),
    FUNCTION 4 brin_minmax_union(internal, internal, internal);
COMMENT ON OPERATOR CLASS objectid_minmax_ops USING brin IS 'ranges of ObjectIds';
COMMENT ON OPERATOR FAMILY objectid_minmax_ops USING brin IS 'ranges of ObjectIds';

-- The type ulid. It is stored as a uuid is, and the server's functions for uuid compare it.

CREATE TYPE ulid;

CREATE FUNCTION ulid_in(cstring) RETURNS ulid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'ulid_in_wrapper';
COMMENT ON FUNCTION ulid_in(cstring) IS 'I/O';

CREATE FUNCTION ulid_out(ulid) RETURNS cstring
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'ulid_out_wrapper';
COMMENT ON FUNCTION ulid_out(ulid) IS 'I/O';

CREATE FUNCTION ulid_recv(internal) RETURNS ulid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'uuid_recv';
COMMENT ON FUNCTION ulid_recv(internal) IS 'I/O';

CREATE FUNCTION ulid_send(ulid) RETURNS bytea
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'uuid_send';
COMMENT ON FUNCTION ulid_send(ulid) IS 'I/O';

CREATE TYPE ulid (INPUT = ulid_in, OUTPUT = ulid_out, RECEIVE = ulid_recv, SEND = ulid_send, LIKE = uuid);
COMMENT ON TYPE ulid IS '16 bytes that read and print as a ULID';

-- Casts

CREATE CAST (uuid AS ulid) WITHOUT FUNCTION AS ASSIGNMENT;
COMMENT ON CAST (uuid AS ulid) IS 'the same 16 bytes, so a column changes type without a rewrite';
CREATE CAST (ulid AS uuid) WITHOUT FUNCTION AS ASSIGNMENT;
COMMENT ON CAST (ulid AS uuid) IS 'the same 16 bytes';
CREATE CAST (text AS ulid) WITH INOUT AS IMPLICIT;
COMMENT ON CAST (text AS ulid) IS 'for parameters that a driver sends as text';
CREATE CAST (varchar AS ulid) WITH INOUT AS IMPLICIT;
COMMENT ON CAST (varchar AS ulid) IS 'for parameters that a driver sends as varchar';

-- Operators

CREATE FUNCTION ulid_eq(ulid, ulid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_eq';
COMMENT ON FUNCTION ulid_eq(ulid, ulid) IS 'implementation of = operator';
CREATE OPERATOR = (
    LEFTARG = ulid, RIGHTARG = ulid, FUNCTION = ulid_eq,
    COMMUTATOR = =, NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES, MERGES  -- noqa: LT01
);
COMMENT ON OPERATOR = (ulid, ulid) IS 'equal';

CREATE FUNCTION ulid_ne(ulid, ulid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_ne';
COMMENT ON FUNCTION ulid_ne(ulid, ulid) IS 'implementation of <> operator';
CREATE OPERATOR <> (
    LEFTARG = ulid, RIGHTARG = ulid, FUNCTION = ulid_ne,
    COMMUTATOR = <>, NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel
);
COMMENT ON OPERATOR <> (ulid, ulid) IS 'not equal';

CREATE FUNCTION ulid_lt(ulid, ulid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_lt';
COMMENT ON FUNCTION ulid_lt(ulid, ulid) IS 'implementation of < operator';
CREATE OPERATOR < (
    LEFTARG = ulid, RIGHTARG = ulid, FUNCTION = ulid_lt,
    COMMUTATOR = >, NEGATOR = >=, RESTRICT = scalarltsel, JOIN = scalarltjoinsel
);
COMMENT ON OPERATOR < (ulid, ulid) IS 'less than';

CREATE FUNCTION ulid_le(ulid, ulid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_le';
COMMENT ON FUNCTION ulid_le(ulid, ulid) IS 'implementation of <= operator';
CREATE OPERATOR <= (
    LEFTARG = ulid, RIGHTARG = ulid, FUNCTION = ulid_le,
    COMMUTATOR = >=, NEGATOR = >, RESTRICT = scalarlesel, JOIN = scalarlejoinsel
);
COMMENT ON OPERATOR <= (ulid, ulid) IS 'less than or equal';

CREATE FUNCTION ulid_gt(ulid, ulid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_gt';
COMMENT ON FUNCTION ulid_gt(ulid, ulid) IS 'implementation of > operator';
CREATE OPERATOR > (
    LEFTARG = ulid, RIGHTARG = ulid, FUNCTION = ulid_gt,
    COMMUTATOR = <, NEGATOR = <=, RESTRICT = scalargtsel, JOIN = scalargtjoinsel
);
COMMENT ON OPERATOR > (ulid, ulid) IS 'greater than';

CREATE FUNCTION ulid_ge(ulid, ulid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_ge';
COMMENT ON FUNCTION ulid_ge(ulid, ulid) IS 'implementation of >= operator';
CREATE OPERATOR >= (
    LEFTARG = ulid, RIGHTARG = ulid, FUNCTION = ulid_ge,
    COMMUTATOR = <=, NEGATOR = <, RESTRICT = scalargesel, JOIN = scalargejoinsel
);
COMMENT ON OPERATOR >= (ulid, ulid) IS 'greater than or equal';

-- Aggregates

CREATE FUNCTION ulid_smaller(ulid, ulid) RETURNS ulid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'ulid_smaller_wrapper';
COMMENT ON FUNCTION ulid_smaller(ulid, ulid) IS 'min support';
CREATE AGGREGATE min(ulid) (
    SFUNC = ulid_smaller, COMBINEFUNC = ulid_smaller, STYPE = ulid,
    SORTOP = <, PARALLEL = SAFE
);
COMMENT ON AGGREGATE min(ulid) IS 'the lowest ULID';

CREATE FUNCTION ulid_larger(ulid, ulid) RETURNS ulid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'ulid_larger_wrapper';
COMMENT ON FUNCTION ulid_larger(ulid, ulid) IS 'max support';
CREATE AGGREGATE max(ulid) (
    SFUNC = ulid_larger, COMBINEFUNC = ulid_larger, STYPE = ulid,
    SORTOP = >, PARALLEL = SAFE
);
COMMENT ON AGGREGATE max(ulid) IS 'the highest ULID';

-- Operator classes

CREATE FUNCTION ulid_cmp(ulid, ulid) RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_cmp';
COMMENT ON FUNCTION ulid_cmp(ulid, ulid) IS 'B-tree support';

CREATE FUNCTION ulid_sortsupport(internal) RETURNS void
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'uuid_sortsupport';
COMMENT ON FUNCTION ulid_sortsupport(internal) IS 'sort support';

CREATE OPERATOR CLASS ulid_ops DEFAULT FOR TYPE ulid USING btree AS
    OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
    FUNCTION 1 ulid_cmp(ulid, ulid),
    FUNCTION 2 ulid_sortsupport(internal),
    FUNCTION 4 btequalimage(oid);
COMMENT ON OPERATOR CLASS ulid_ops USING btree IS 'ULIDs in the order of their bytes';
COMMENT ON OPERATOR FAMILY ulid_ops USING btree IS 'ULIDs in the order of their bytes';

CREATE FUNCTION ulid_hash(ulid) RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'uuid_hash';
COMMENT ON FUNCTION ulid_hash(ulid) IS 'hash support';

CREATE FUNCTION ulid_hash_extended(ulid, bigint) RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'uuid_hash_extended';
COMMENT ON FUNCTION ulid_hash_extended(ulid, bigint) IS 'hash support';

CREATE OPERATOR CLASS ulid_ops DEFAULT FOR TYPE ulid USING hash AS
    OPERATOR 1 =,
    FUNCTION 1 ulid_hash(ulid),
    FUNCTION 2 ulid_hash_extended(ulid, bigint);
COMMENT ON OPERATOR CLASS ulid_ops USING hash IS 'ULIDs by the hash of their bytes';
COMMENT ON OPERATOR FAMILY ulid_ops USING hash IS 'ULIDs by the hash of their bytes';

CREATE OPERATOR CLASS ulid_minmax_ops DEFAULT FOR TYPE ulid USING brin AS
    OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
    FUNCTION 1 brin_minmax_opcinfo(internal),
    FUNCTION 2 brin_minmax_add_value(internal, internal, internal, internal),
    FUNCTION 3 brin_minmax_consistent(internal, internal, internal),
    FUNCTION 4 brin_minmax_union(internal, internal, internal);
COMMENT ON OPERATOR CLASS ulid_minmax_ops USING brin IS 'ranges of ULIDs';
COMMENT ON OPERATOR FAMILY ulid_minmax_ops USING brin IS 'ranges of ULIDs';

-- The type typeid. It is stored as the prefix, a zero and the UUID, and the server's functions for
-- bytea compare it. That gives the order of its text under the collation C.

CREATE TYPE typeid;

CREATE FUNCTION typeid_in(cstring) RETURNS typeid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'typeid_in_wrapper';
COMMENT ON FUNCTION typeid_in(cstring) IS 'I/O';

CREATE FUNCTION typeid_out(typeid) RETURNS cstring
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'typeid_out_wrapper';
COMMENT ON FUNCTION typeid_out(typeid) IS 'I/O';

CREATE FUNCTION typeid_recv(internal) RETURNS typeid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'typeid_recv_wrapper';
COMMENT ON FUNCTION typeid_recv(internal) IS 'I/O';

CREATE FUNCTION typeid_send(typeid) RETURNS bytea
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'typeid_send_wrapper';
COMMENT ON FUNCTION typeid_send(typeid) IS 'I/O';

CREATE TYPE typeid (
    INPUT = typeid_in, OUTPUT = typeid_out, RECEIVE = typeid_recv, SEND = typeid_send,
    INTERNALLENGTH = VARIABLE, STORAGE = main
);
COMMENT ON TYPE typeid IS 'a prefix and a UUID, which read and print as a TypeID';

-- Casts

CREATE FUNCTION typeid_to_uuid(typeid) RETURNS uuid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'typeid_to_uuid_wrapper';
COMMENT ON FUNCTION typeid_to_uuid(typeid) IS 'cast';
CREATE CAST (typeid AS uuid) WITH FUNCTION typeid_to_uuid(typeid);
COMMENT ON CAST (typeid AS uuid) IS 'without the prefix';
CREATE CAST (text AS typeid) WITH INOUT AS IMPLICIT;
COMMENT ON CAST (text AS typeid) IS 'for parameters that a driver sends as text';
CREATE CAST (varchar AS typeid) WITH INOUT AS IMPLICIT;
COMMENT ON CAST (varchar AS typeid) IS 'for parameters that a driver sends as varchar';

-- Operators

CREATE FUNCTION typeid_eq(typeid, typeid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'byteaeq';
COMMENT ON FUNCTION typeid_eq(typeid, typeid) IS 'implementation of = operator';
CREATE OPERATOR = (
    LEFTARG = typeid, RIGHTARG = typeid, FUNCTION = typeid_eq,
    COMMUTATOR = =, NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES, MERGES  -- noqa: LT01
);
COMMENT ON OPERATOR = (typeid, typeid) IS 'equal';

CREATE FUNCTION typeid_ne(typeid, typeid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'byteane';
COMMENT ON FUNCTION typeid_ne(typeid, typeid) IS 'implementation of <> operator';
CREATE OPERATOR <> (
    LEFTARG = typeid, RIGHTARG = typeid, FUNCTION = typeid_ne,
    COMMUTATOR = <>, NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel
);
COMMENT ON OPERATOR <> (typeid, typeid) IS 'not equal';

CREATE FUNCTION typeid_lt(typeid, typeid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'bytealt';
COMMENT ON FUNCTION typeid_lt(typeid, typeid) IS 'implementation of < operator';
CREATE OPERATOR < (
    LEFTARG = typeid, RIGHTARG = typeid, FUNCTION = typeid_lt,
    COMMUTATOR = >, NEGATOR = >=, RESTRICT = scalarltsel, JOIN = scalarltjoinsel
);
COMMENT ON OPERATOR < (typeid, typeid) IS 'less than';

CREATE FUNCTION typeid_le(typeid, typeid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'byteale';
COMMENT ON FUNCTION typeid_le(typeid, typeid) IS 'implementation of <= operator';
CREATE OPERATOR <= (
    LEFTARG = typeid, RIGHTARG = typeid, FUNCTION = typeid_le,
    COMMUTATOR = >=, NEGATOR = >, RESTRICT = scalarlesel, JOIN = scalarlejoinsel
);
COMMENT ON OPERATOR <= (typeid, typeid) IS 'less than or equal';

CREATE FUNCTION typeid_gt(typeid, typeid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'byteagt';
COMMENT ON FUNCTION typeid_gt(typeid, typeid) IS 'implementation of > operator';
CREATE OPERATOR > (
    LEFTARG = typeid, RIGHTARG = typeid, FUNCTION = typeid_gt,
    COMMUTATOR = <, NEGATOR = <=, RESTRICT = scalargtsel, JOIN = scalargtjoinsel
);
COMMENT ON OPERATOR > (typeid, typeid) IS 'greater than';

CREATE FUNCTION typeid_ge(typeid, typeid) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'byteage';
COMMENT ON FUNCTION typeid_ge(typeid, typeid) IS 'implementation of >= operator';
CREATE OPERATOR >= (
    LEFTARG = typeid, RIGHTARG = typeid, FUNCTION = typeid_ge,
    COMMUTATOR = <=, NEGATOR = <, RESTRICT = scalargesel, JOIN = scalargejoinsel
);
COMMENT ON OPERATOR >= (typeid, typeid) IS 'greater than or equal';

-- Aggregates

CREATE FUNCTION typeid_smaller(typeid, typeid) RETURNS typeid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'typeid_smaller_wrapper';
COMMENT ON FUNCTION typeid_smaller(typeid, typeid) IS 'min support';
CREATE AGGREGATE min(typeid) (
    SFUNC = typeid_smaller, COMBINEFUNC = typeid_smaller, STYPE = typeid,
    SORTOP = <, PARALLEL = SAFE
);
COMMENT ON AGGREGATE min(typeid) IS 'the lowest TypeID';

CREATE FUNCTION typeid_larger(typeid, typeid) RETURNS typeid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'typeid_larger_wrapper';
COMMENT ON FUNCTION typeid_larger(typeid, typeid) IS 'max support';
CREATE AGGREGATE max(typeid) (
    SFUNC = typeid_larger, COMBINEFUNC = typeid_larger, STYPE = typeid,
    SORTOP = >, PARALLEL = SAFE
);
COMMENT ON AGGREGATE max(typeid) IS 'the highest TypeID';

-- Operator classes

CREATE FUNCTION typeid_cmp(typeid, typeid) RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'byteacmp';
COMMENT ON FUNCTION typeid_cmp(typeid, typeid) IS 'B-tree support';

CREATE FUNCTION typeid_sortsupport(internal) RETURNS void
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'typeid_sortsupport_wrapper';
COMMENT ON FUNCTION typeid_sortsupport(internal) IS 'sort support';

CREATE OPERATOR CLASS typeid_ops DEFAULT FOR TYPE typeid USING btree AS
    OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
    FUNCTION 1 typeid_cmp(typeid, typeid),
    FUNCTION 2 typeid_sortsupport(internal),
    FUNCTION 4 btequalimage(oid);
COMMENT ON OPERATOR CLASS typeid_ops USING btree IS 'TypeIDs in the order of their bytes';
COMMENT ON OPERATOR FAMILY typeid_ops USING btree IS 'TypeIDs in the order of their bytes';

CREATE FUNCTION typeid_hash(typeid) RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'hashvarlena';
COMMENT ON FUNCTION typeid_hash(typeid) IS 'hash support';

CREATE FUNCTION typeid_hash_extended(typeid, bigint) RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'hashvarlenaextended';
COMMENT ON FUNCTION typeid_hash_extended(typeid, bigint) IS 'hash support';

CREATE OPERATOR CLASS typeid_ops DEFAULT FOR TYPE typeid USING hash AS
    OPERATOR 1 =,
    FUNCTION 1 typeid_hash(typeid),
    FUNCTION 2 typeid_hash_extended(typeid, bigint);
COMMENT ON OPERATOR CLASS typeid_ops USING hash IS 'TypeIDs by the hash of their bytes';
COMMENT ON OPERATOR FAMILY typeid_ops USING hash IS 'TypeIDs by the hash of their bytes';

CREATE OPERATOR CLASS typeid_minmax_ops DEFAULT FOR TYPE typeid USING brin AS
    OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
    FUNCTION 1 brin_minmax_opcinfo(internal),
    FUNCTION 2 brin_minmax_add_value(internal, internal, internal, internal),
    FUNCTION 3 brin_minmax_consistent(internal, internal, internal),
    FUNCTION 4 brin_minmax_union(internal, internal, internal);
COMMENT ON OPERATOR CLASS typeid_minmax_ops USING brin IS 'ranges of TypeIDs';
COMMENT ON OPERATOR FAMILY typeid_minmax_ops USING brin IS 'ranges of TypeIDs';

-- What turns a range of times into a range of keys that the planner can use.

CREATE FUNCTION idmint_between_support(internal) RETURNS internal
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'between_support_wrapper';
COMMENT ON FUNCTION idmint_between_support(internal)
    IS 'internal: lets the planner use a key for queries on its time';

CREATE FUNCTION idmint_last_before(at timestamptz, layout id_layout) RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_last_before_wrapper';
COMMENT ON FUNCTION idmint_last_before(timestamptz, id_layout)
    IS 'internal: the highest first-era ID from before a time, or -1';

CREATE FUNCTION idmint_second_era_from(at timestamptz, layout id_layout) RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_second_era_from_wrapper';
COMMENT ON FUNCTION idmint_second_era_from(timestamptz, id_layout)
    IS 'internal: the lowest second-era ID from a time on, or 0';

CREATE FUNCTION idmint_has_era(layout id_layout) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_has_era_wrapper';
COMMENT ON FUNCTION idmint_has_era(id_layout) IS 'internal: whether a layout has a second era';

CREATE FUNCTION idmint_flake_bound(at timestamptz, comparison text, layout id_layout, era integer) RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_bound_wrapper';
COMMENT ON FUNCTION idmint_flake_bound(timestamptz, text, id_layout, integer)
    IS 'internal: the nearest ID of an era whose time passes a comparison, or NULL';

CREATE FUNCTION idmint_within(id bigint, since timestamptz, until timestamptz, layout id_layout) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE c AS 'MODULE_PATHNAME', 'flake_within_wrapper';
COMMENT ON FUNCTION idmint_within(bigint, timestamptz, timestamptz, id_layout)
    IS 'internal: what the planner calls in place of a _between';

CREATE FUNCTION idmint_uuidv7_bound(at timestamptz, comparison text) RETURNS uuid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuidv7_bound_wrapper';
COMMENT ON FUNCTION idmint_uuidv7_bound(timestamptz, text)
    IS 'internal: the nearest version 7 UUID whose time passes a comparison, or NULL';

CREATE FUNCTION idmint_within(id uuid, since timestamptz, until timestamptz) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE c AS 'MODULE_PATHNAME', 'uuidv7_within_wrapper';
COMMENT ON FUNCTION idmint_within(uuid, timestamptz, timestamptz)
    IS 'internal: what the planner calls in place of a _between';

CREATE FUNCTION idmint_objectid_bound(at timestamptz, comparison text) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_bound_wrapper';
COMMENT ON FUNCTION idmint_objectid_bound(timestamptz, text)
    IS 'internal: the nearest ObjectId whose time passes a comparison, or NULL';

CREATE FUNCTION idmint_within(id objectid, since timestamptz, until timestamptz) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_within_wrapper';
COMMENT ON FUNCTION idmint_within(objectid, timestamptz, timestamptz)
    IS 'internal: what the planner calls in place of a _between';

-- A cast would fail on a value that is out of range, where the comparison as written does not.
CREATE FUNCTION idmint_instant(local date) RETURNS timestamptz
    STABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'date_instant_wrapper';
COMMENT ON FUNCTION idmint_instant(date) IS 'internal: the start of a date, or an infinity';

CREATE FUNCTION idmint_instant(local timestamp) RETURNS timestamptz
    STABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'timestamp_instant_wrapper';
COMMENT ON FUNCTION idmint_instant(timestamp) IS 'internal: a local time, or an infinity';

-- 64-bit IDs, in Twitter's layout unless another is passed.

CREATE FUNCTION snowflake_nextval(layout id_layout DEFAULT 'twitter') RETURNS bigint
    VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_nextval_wrapper';
COMMENT ON FUNCTION snowflake_nextval(id_layout) IS 'the next ID of this node';

CREATE FUNCTION snowflake_generate(layout id_layout DEFAULT 'twitter', node integer DEFAULT NULL) RETURNS bigint
    VOLATILE PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_generate_wrapper';
COMMENT ON FUNCTION snowflake_generate(id_layout, integer) IS 'the next ID of a given node, or else of this one';

CREATE FUNCTION snowflake_batch(count integer, layout id_layout DEFAULT 'twitter') RETURNS SETOF bigint
    VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_batch_wrapper';
COMMENT ON FUNCTION snowflake_batch(integer, id_layout) IS 'the next count IDs of this node';

CREATE FUNCTION snowflake_timestamp(id bigint, layout id_layout DEFAULT 'twitter') RETURNS timestamptz
    IMMUTABLE STRICT PARALLEL SAFE SUPPORT idmint_between_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'flake_timestamp_wrapper';
COMMENT ON FUNCTION snowflake_timestamp(bigint, id_layout) IS 'when an ID was issued';

CREATE FUNCTION snowflake_node(id bigint, layout id_layout DEFAULT 'twitter') RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_node_wrapper';
COMMENT ON FUNCTION snowflake_node(bigint, id_layout) IS 'the node that issued an ID';

CREATE FUNCTION snowflake_sequence(id bigint, layout id_layout DEFAULT 'twitter') RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_sequence_wrapper';
COMMENT ON FUNCTION snowflake_sequence(bigint, id_layout) IS 'an ID''s place within its tick';

CREATE FUNCTION snowflake_era(id bigint, layout id_layout DEFAULT 'twitter') RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_era_wrapper';
COMMENT ON FUNCTION snowflake_era(bigint, id_layout) IS '1 for an ID of the second era, else 0';

CREATE FUNCTION snowflake_make(
    at timestamptz, node integer, sequence integer, layout id_layout DEFAULT 'twitter'
) RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_make_wrapper';
COMMENT ON FUNCTION snowflake_make(timestamptz, integer, integer, id_layout)
    IS 'the ID with these fields';

CREATE FUNCTION snowflake_min(at timestamptz, layout id_layout DEFAULT 'twitter') RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_min_wrapper';
COMMENT ON FUNCTION snowflake_min(timestamptz, id_layout) IS 'the lowest ID of the nearest tick';

CREATE FUNCTION snowflake_max(at timestamptz, layout id_layout DEFAULT 'twitter') RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_max_wrapper';
COMMENT ON FUNCTION snowflake_max(timestamptz, id_layout) IS 'the highest ID of the nearest tick';

-- The planner replaces this body. It is in SQL for the sessions that, during an update, still run
-- the library of 0.1.
CREATE FUNCTION snowflake_between(
    id bigint, since timestamptz, until timestamptz DEFAULT 'infinity',
    layout id_layout DEFAULT 'twitter'
) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE SUPPORT idmint_between_support
    RETURN (id > idmint_last_before(since, layout) AND id <= idmint_last_before(until, layout))
        OR (idmint_has_era(layout)
            AND id >= idmint_second_era_from(since, layout)
            AND id < idmint_second_era_from(until, layout));
COMMENT ON FUNCTION snowflake_between(bigint, timestamptz, timestamptz, id_layout)
    IS 'whether an ID was issued from since up to, but not at, until; uses an index on id';

CREATE FUNCTION snowflake_datacenter(id bigint, layout id_layout DEFAULT 'twitter') RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_datacenter_wrapper';
COMMENT ON FUNCTION snowflake_datacenter(bigint, id_layout) IS 'the high part of an ID''s node';

CREATE FUNCTION snowflake_worker(id bigint, layout id_layout DEFAULT 'twitter') RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_worker_wrapper';
COMMENT ON FUNCTION snowflake_worker(bigint, id_layout) IS 'the low part of an ID''s node';

-- The functions of snowflake.sql, with Sony's layout as their default.

CREATE FUNCTION sonyflake_nextval(layout id_layout DEFAULT 'sonyflake') RETURNS bigint
    VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_nextval_wrapper';
COMMENT ON FUNCTION sonyflake_nextval(id_layout) IS 'the next ID of this node';

CREATE FUNCTION sonyflake_generate(layout id_layout DEFAULT 'sonyflake', node integer DEFAULT NULL) RETURNS bigint
    VOLATILE PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_generate_wrapper';
COMMENT ON FUNCTION sonyflake_generate(id_layout, integer) IS 'the next ID of a given node, or else of this one';

CREATE FUNCTION sonyflake_batch(count integer, layout id_layout DEFAULT 'sonyflake') RETURNS SETOF bigint
    VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_batch_wrapper';
COMMENT ON FUNCTION sonyflake_batch(integer, id_layout) IS 'the next count IDs of this node';

CREATE FUNCTION sonyflake_timestamp(id bigint, layout id_layout DEFAULT 'sonyflake') RETURNS timestamptz
    IMMUTABLE STRICT PARALLEL SAFE SUPPORT idmint_between_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'flake_timestamp_wrapper';
COMMENT ON FUNCTION sonyflake_timestamp(bigint, id_layout) IS 'when an ID was issued';

CREATE FUNCTION sonyflake_node(id bigint, layout id_layout DEFAULT 'sonyflake') RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_node_wrapper';
COMMENT ON FUNCTION sonyflake_node(bigint, id_layout) IS 'the node that issued an ID';

CREATE FUNCTION sonyflake_sequence(id bigint, layout id_layout DEFAULT 'sonyflake') RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_sequence_wrapper';
COMMENT ON FUNCTION sonyflake_sequence(bigint, id_layout) IS 'an ID''s place within its tick';

CREATE FUNCTION sonyflake_era(id bigint, layout id_layout DEFAULT 'sonyflake') RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_era_wrapper';
COMMENT ON FUNCTION sonyflake_era(bigint, id_layout) IS '1 for an ID of the second era, else 0';

CREATE FUNCTION sonyflake_make(
    at timestamptz, node integer, sequence integer, layout id_layout DEFAULT 'sonyflake'
) RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_make_wrapper';
COMMENT ON FUNCTION sonyflake_make(timestamptz, integer, integer, id_layout)
    IS 'the ID with these fields';

CREATE FUNCTION sonyflake_min(at timestamptz, layout id_layout DEFAULT 'sonyflake') RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_min_wrapper';
COMMENT ON FUNCTION sonyflake_min(timestamptz, id_layout) IS 'the lowest ID of the nearest tick';

CREATE FUNCTION sonyflake_max(at timestamptz, layout id_layout DEFAULT 'sonyflake') RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_max_wrapper';
COMMENT ON FUNCTION sonyflake_max(timestamptz, id_layout) IS 'the highest ID of the nearest tick';

CREATE FUNCTION sonyflake_between(
    id bigint, since timestamptz, until timestamptz DEFAULT 'infinity',
    layout id_layout DEFAULT 'sonyflake'
) RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE SUPPORT idmint_between_support
    RETURN (id > idmint_last_before(since, layout) AND id <= idmint_last_before(until, layout))
        OR (idmint_has_era(layout)
            AND id >= idmint_second_era_from(since, layout)
            AND id < idmint_second_era_from(until, layout));
COMMENT ON FUNCTION sonyflake_between(bigint, timestamptz, timestamptz, id_layout)
    IS 'whether an ID was issued from since up to, but not at, until; uses an index on id';

CREATE FUNCTION sonyflake_machine(id bigint, layout id_layout DEFAULT 'sonyflake') RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_node_wrapper';
COMMENT ON FUNCTION sonyflake_machine(bigint, id_layout) IS 'Sony''s name for sonyflake_node';

-- UUIDs, as RFC 9562 defines them. PostgreSQL 18 has a uuidv4() and a uuidv7() of its own, so
-- the comments on ours name their schema.

-- Making

CREATE FUNCTION uuidv1() RETURNS uuid
    VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_make_v1_wrapper';
COMMENT ON FUNCTION uuidv1() IS 'a time-based UUID with a random node';

CREATE FUNCTION uuidv2(domain integer, local_id bigint) RETURNS uuid
    VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_make_v2_wrapper';
COMMENT ON FUNCTION uuidv2(integer, bigint)
    IS 'a DCE Security UUID; these repeat, so never use one as a key';

CREATE FUNCTION uuidv3(namespace uuid, name text) RETURNS uuid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_make_v3_wrapper';
COMMENT ON FUNCTION uuidv3(uuid, text) IS 'the UUID of a name, by MD5';

CREATE FUNCTION uuidv4() RETURNS uuid
    VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_make_v4_wrapper';
COMMENT ON FUNCTION @extschema@.uuidv4() IS 'a random UUID';

CREATE FUNCTION uuidv5(namespace uuid, name text) RETURNS uuid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_make_v5_wrapper';
COMMENT ON FUNCTION uuidv5(uuid, text) IS 'the UUID of a name, by SHA-1';

CREATE FUNCTION uuidv6() RETURNS uuid
    VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_make_v6_wrapper';
COMMENT ON FUNCTION uuidv6() IS 'a version 1 UUID, reordered so that it sorts by time';

CREATE FUNCTION uuidv7() RETURNS uuid
    VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_make_v7_wrapper';
COMMENT ON FUNCTION @extschema@.uuidv7() IS 'a time-ordered UUID, above all earlier ones';

CREATE FUNCTION uuidv7_nextval() RETURNS uuid
    VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_make_v7_wrapper';
COMMENT ON FUNCTION uuidv7_nextval()
    IS 'uuidv7(), under a name that is idmint''s on every PostgreSQL version';

CREATE FUNCTION uuidv7_generate() RETURNS uuid
    VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_make_v7_wrapper';
COMMENT ON FUNCTION uuidv7_generate() IS 'uuidv7_nextval(), under a name that no ORM takes for a sequence';

CREATE FUNCTION uuidv7_at(at timestamptz) RETURNS uuid
    VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuidv7_at_wrapper';
COMMENT ON FUNCTION uuidv7_at(timestamptz) IS 'a random version 7 UUID of a given time';

CREATE FUNCTION uuidv8(payload bytea) RETURNS uuid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_make_v8_wrapper';
COMMENT ON FUNCTION uuidv8(bytea) IS '16 bytes of your own, marked as a version 8 UUID';

CREATE FUNCTION uuid_namespace(name text) RETURNS uuid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_namespace_wrapper';
COMMENT ON FUNCTION uuid_namespace(text) IS 'the namespace dns, url, oid or x500';

-- Reading

CREATE FUNCTION uuid_version(id uuid) RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_version_wrapper';
COMMENT ON FUNCTION uuid_version(uuid) IS 'a UUID''s version, or NULL if it is not of RFC 9562';

CREATE FUNCTION uuid_timestamp(id uuid) RETURNS timestamptz
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_timestamp_wrapper';
COMMENT ON FUNCTION uuid_timestamp(uuid) IS 'the time of a version 1, 6 or 7 UUID, else NULL';

CREATE FUNCTION uuid_clock_sequence(id uuid) RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_clock_sequence_wrapper';
COMMENT ON FUNCTION uuid_clock_sequence(uuid)
    IS 'the clock sequence of a version 1, 2 or 6 UUID, else NULL';

CREATE FUNCTION uuid_node(id uuid) RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_node_wrapper';
COMMENT ON FUNCTION uuid_node(uuid) IS 'the node of a version 1, 2 or 6 UUID, else NULL';

CREATE FUNCTION uuid_parts(
    id uuid,
    OUT version integer, OUT issued_at timestamptz, OUT clock_sequence integer, OUT node bigint
) IMMUTABLE STRICT PARALLEL SAFE
BEGIN ATOMIC
    SELECT uuid_version(id), uuid_timestamp(id), uuid_clock_sequence(id), uuid_node(id);
END;
COMMENT ON FUNCTION uuid_parts(uuid) IS 'all the fields of a UUID; NULL where its version has none';

CREATE FUNCTION uuidv7_timestamp(id uuid) RETURNS timestamptz
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF SUPPORT idmint_between_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'uuidv7_timestamp_wrapper';
COMMENT ON FUNCTION uuidv7_timestamp(uuid) IS 'the time of a version 7 UUID, else NULL';

CREATE FUNCTION uuidv7_counter(id uuid) RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuidv7_counter_wrapper';
COMMENT ON FUNCTION uuidv7_counter(uuid) IS 'the 12-bit counter of a version 7 UUID, else NULL';

CREATE FUNCTION uuidv1_to_v6(id uuid) RETURNS uuid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuidv1_to_v6_wrapper';
COMMENT ON FUNCTION uuidv1_to_v6(uuid) IS 'a version 1 UUID as version 6';

CREATE FUNCTION uuidv6_to_v1(id uuid) RETURNS uuid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuidv6_to_v1_wrapper';
COMMENT ON FUNCTION uuidv6_to_v1(uuid) IS 'a version 6 UUID as version 1';

-- Time ranges

CREATE FUNCTION uuidv7_min(at timestamptz) RETURNS uuid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuidv7_min_wrapper';
COMMENT ON FUNCTION uuidv7_min(timestamptz)
    IS 'the lowest version 7 UUID of the nearest millisecond';

CREATE FUNCTION uuidv7_max(at timestamptz) RETURNS uuid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuidv7_max_wrapper';
COMMENT ON FUNCTION uuidv7_max(timestamptz)
    IS 'the highest version 7 UUID of the nearest millisecond';

CREATE FUNCTION idmint_uuidv7_from(at timestamptz) RETURNS uuid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuidv7_from_wrapper';
COMMENT ON FUNCTION idmint_uuidv7_from(timestamptz)
    IS 'internal: the lowest version 7 UUID from a time on, or the maximal UUID';

CREATE FUNCTION uuidv7_between(id uuid, since timestamptz, until timestamptz DEFAULT 'infinity')
    RETURNS boolean IMMUTABLE STRICT PARALLEL SAFE SUPPORT idmint_between_support
    RETURN id >= idmint_uuidv7_from(since) AND id < idmint_uuidv7_from(until)
       AND id <= uuidv7_max(greatest(until, 'epoch'::timestamptz) - interval '1 microsecond');
COMMENT ON FUNCTION uuidv7_between(uuid, timestamptz, timestamptz)
    IS 'whether a version 7 UUID is from since up to, but not at, until; uses an index on id';

-- Making and reading ObjectIds.

CREATE FUNCTION objectid_nextval() RETURNS objectid
    VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_nextval_wrapper';
COMMENT ON FUNCTION objectid_nextval() IS 'a new ObjectId';

CREATE FUNCTION objectid_generate() RETURNS objectid
    VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_nextval_wrapper';
COMMENT ON FUNCTION objectid_generate() IS 'objectid_nextval(), under a name that no ORM takes for a sequence';

CREATE FUNCTION objectid_timestamp(id objectid) RETURNS timestamptz
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF SUPPORT idmint_between_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_timestamp_wrapper';
COMMENT ON FUNCTION objectid_timestamp(objectid) IS 'the second in which an ObjectId was made';

CREATE FUNCTION objectid_random(id objectid) RETURNS bytea
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_random_wrapper';
COMMENT ON FUNCTION objectid_random(objectid) IS 'the 5 bytes that tell processes apart';

CREATE FUNCTION objectid_counter(id objectid) RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_counter_wrapper';
COMMENT ON FUNCTION objectid_counter(objectid) IS 'an ObjectId''s 24-bit counter';

-- Time ranges

CREATE FUNCTION objectid_min(at timestamptz) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_min_wrapper';
COMMENT ON FUNCTION objectid_min(timestamptz) IS 'the lowest ObjectId of the nearest second';

CREATE FUNCTION objectid_max(at timestamptz) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_max_wrapper';
COMMENT ON FUNCTION objectid_max(timestamptz) IS 'the highest ObjectId of the nearest second';

-- Any 12 bytes are an ObjectId, so no single bound can make a range empty: each end sees both.
CREATE FUNCTION idmint_objectid_first(since timestamptz, until timestamptz) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_first_wrapper';
COMMENT ON FUNCTION idmint_objectid_first(timestamptz, timestamptz)
    IS 'internal: the lowest ObjectId in a range of time';

CREATE FUNCTION idmint_objectid_last(since timestamptz, until timestamptz) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_last_wrapper';
COMMENT ON FUNCTION idmint_objectid_last(timestamptz, timestamptz)
    IS 'internal: the highest ObjectId in a range of time';

CREATE FUNCTION objectid_between(
    id objectid, since timestamptz, until timestamptz DEFAULT 'infinity'
) RETURNS boolean IMMUTABLE STRICT PARALLEL SAFE SUPPORT idmint_between_support
    RETURN id >= idmint_objectid_first(since, until) AND id <= idmint_objectid_last(since, until);
COMMENT ON FUNCTION objectid_between(objectid, timestamptz, timestamptz)
    IS 'whether an ObjectId is from since up to, but not at, until; uses an index on id';

-- All the fields of an ID at once. The SQL-only edition has this file too.

CREATE FUNCTION snowflake_parts(
    id bigint, layout id_layout DEFAULT 'twitter',
    OUT issued_at timestamptz, OUT node integer, OUT sequence integer, OUT era integer
) IMMUTABLE STRICT PARALLEL SAFE
BEGIN ATOMIC
    SELECT snowflake_timestamp(id, layout), snowflake_node(id, layout),
           snowflake_sequence(id, layout), snowflake_era(id, layout);
END;
COMMENT ON FUNCTION snowflake_parts(bigint, id_layout) IS 'all the fields of an ID';

CREATE FUNCTION sonyflake_parts(
    id bigint, layout id_layout DEFAULT 'sonyflake',
    OUT issued_at timestamptz, OUT node integer, OUT sequence integer, OUT era integer
) IMMUTABLE STRICT PARALLEL SAFE
BEGIN ATOMIC
    SELECT sonyflake_timestamp(id, layout), sonyflake_node(id, layout),
           sonyflake_sequence(id, layout), sonyflake_era(id, layout);
END;
COMMENT ON FUNCTION sonyflake_parts(bigint, id_layout) IS 'all the fields of an ID';

CREATE FUNCTION objectid_parts(
    id objectid, OUT issued_at timestamptz, OUT random bytea, OUT counter integer
) IMMUTABLE STRICT PARALLEL SAFE
BEGIN ATOMIC
    SELECT objectid_timestamp(id), objectid_random(id), objectid_counter(id);
END;
COMMENT ON FUNCTION objectid_parts(objectid) IS 'all the fields of an ObjectId';

-- Making and reading ULIDs.

CREATE FUNCTION ulid_generate() RETURNS ulid
    VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuid_make_v7_wrapper';
COMMENT ON FUNCTION ulid_generate() IS 'a ULID above all earlier ones, which is a version 7 UUID too';

CREATE FUNCTION ulid_timestamp(id ulid) RETURNS timestamptz
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF SUPPORT idmint_between_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'ulid_time_wrapper';
COMMENT ON FUNCTION ulid_timestamp(ulid) IS 'the time in a ULID';

CREATE FUNCTION ulid_min(at timestamptz) RETURNS ulid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'ulid_min_wrapper';
COMMENT ON FUNCTION ulid_min(timestamptz) IS 'the lowest ULID of the nearest millisecond';

CREATE FUNCTION ulid_max(at timestamptz) RETURNS ulid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'ulid_max_wrapper';
COMMENT ON FUNCTION ulid_max(timestamptz) IS 'the highest ULID of the nearest millisecond';

CREATE FUNCTION ulid_between(id ulid, since timestamptz, until timestamptz DEFAULT 'infinity') RETURNS boolean
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF SUPPORT idmint_between_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'ulid_between_wrapper';
COMMENT ON FUNCTION ulid_between(ulid, timestamptz, timestamptz)
    IS 'whether a ULID is from since up to, but not at, until; uses an index on id';

CREATE FUNCTION idmint_ulid_bound(at timestamptz, comparison text) RETURNS ulid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'ulid_bound_wrapper';
COMMENT ON FUNCTION idmint_ulid_bound(timestamptz, text)
    IS 'internal: the nearest ULID whose time passes a comparison, or NULL';

-- As text

CREATE FUNCTION ulid_encode(id uuid) RETURNS text
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'ulid_encode_wrapper';
COMMENT ON FUNCTION ulid_encode(uuid) IS 'the ULID with the same 128 bits';

CREATE FUNCTION ulid_decode(ulid text) RETURNS uuid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'ulid_decode_wrapper';
COMMENT ON FUNCTION ulid_decode(text) IS 'the 128 bits of a ULID';

CREATE FUNCTION ulid_timestamp(ulid text) RETURNS timestamptz
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'ulid_timestamp_wrapper';
COMMENT ON FUNCTION ulid_timestamp(text) IS 'the time in a ULID';

-- Making and reading TypeIDs.

CREATE FUNCTION typeid_generate(prefix text) RETURNS typeid
    VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'typeid_generate_wrapper';
COMMENT ON FUNCTION typeid_generate(text) IS 'a TypeID above all earlier ones of its prefix';

CREATE FUNCTION typeid_prefix(id typeid) RETURNS text
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'typeid_type_wrapper';
COMMENT ON FUNCTION typeid_prefix(typeid) IS 'the type in a TypeID';

CREATE FUNCTION typeid_timestamp(id typeid) RETURNS timestamptz
    IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF SUPPORT idmint_between_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'typeid_timestamp_wrapper';
COMMENT ON FUNCTION typeid_timestamp(typeid) IS 'the time in a TypeID whose UUID is of version 7, else NULL';

CREATE FUNCTION idmint_typeid_bound(at timestamptz, comparison text, prefix text) RETURNS typeid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'typeid_bound_wrapper';
COMMENT ON FUNCTION idmint_typeid_bound(timestamptz, text, text)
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

-- IDs that are kept as text.

CREATE FUNCTION nanoid_generate(length integer DEFAULT 21, alphabet text DEFAULT NULL) RETURNS text
    VOLATILE PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'nanoid_generate_wrapper';
COMMENT ON FUNCTION nanoid_generate(integer, text)
    IS 'random characters of an alphabet, by default NanoID''s';

CREATE FUNCTION cuid2_generate(length integer DEFAULT 24) RETURNS text
    VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'cuid2_generate_wrapper';
COMMENT ON FUNCTION cuid2_generate(integer) IS 'a random letter, and then random letters and digits';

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

CREATE FUNCTION sqids_encode(numbers bigint[], alphabet text DEFAULT NULL, min_length integer DEFAULT 0) RETURNS text
    IMMUTABLE PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'sqids_encode_wrapper';
COMMENT ON FUNCTION sqids_encode(bigint[], text, integer) IS 'numbers as a short word, which is no secret';

CREATE FUNCTION sqids_decode(id text, alphabet text DEFAULT NULL) RETURNS bigint[]
    IMMUTABLE PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'sqids_decode_wrapper';
COMMENT ON FUNCTION sqids_decode(text, text) IS 'the numbers in a Sqids ID';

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

-- The watermark, and the means to watch and move the generators.

-- It is left out of dumps, so that an ordinary owner can restore one.
CREATE SEQUENCE idmint_watermark MINVALUE 0;
COMMENT ON SEQUENCE idmint_watermark
    IS 'internal: the time that no 64-bit ID of this database has reached; never change it';

-- Writing it would move counters that all databases share, so take back what default privileges
-- gave. Without SELECT, an owner's GRANT ... ON ALL SEQUENCES would fail.
DO $$
DECLARE
    grantee text;
BEGIN
    FOR grantee IN
        SELECT acl.grantee::regrole
          FROM pg_catalog.pg_class, pg_catalog.aclexplode(relacl) AS acl
         WHERE oid = 'idmint_watermark'::regclass::oid AND acl.grantee NOT IN (0::oid, relowner)
    LOOP
        EXECUTE pg_catalog.concat('REVOKE ALL ON SEQUENCE idmint_watermark FROM ', grantee);
    END LOOP;
END
$$;
REVOKE ALL ON SEQUENCE idmint_watermark FROM PUBLIC;
GRANT SELECT ON SEQUENCE idmint_watermark TO PUBLIC;

CREATE FUNCTION idmint_advance(at timestamptz) RETURNS void
    VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'advance_wrapper';
COMMENT ON FUNCTION idmint_advance(timestamptz)
    IS 'makes sure that no later 64-bit ID is older than at';

CREATE FUNCTION idmint_reset_clock() RETURNS void
    VOLATILE PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'reset_clock_wrapper';
COMMENT ON FUNCTION idmint_reset_clock()
    IS 'returns the generators to the clock after it was wrongly ahead; run it in each database';

CREATE FUNCTION idmint_leads() RETURNS TABLE (of text, reached timestamptz, explained timestamptz)
    VOLATILE ROWS 3 LANGUAGE c AS 'MODULE_PATHNAME', 'leads_wrapper';
COMMENT ON FUNCTION idmint_leads()
    IS 'internal: how far the counters and watermarks have come, and how far bursts and restarts could take them';

CREATE FUNCTION idmint_status_rows() RETURNS TABLE (
    layout text, node integer, node_source text, lead_seconds float8, ids_per_second bigint,
    ends_at timestamptz, waits bigint, clock_regressions bigint
) VOLATILE PARALLEL RESTRICTED ROWS 8 LANGUAGE c AS 'MODULE_PATHNAME', 'idmint_status_rows_wrapper';
COMMENT ON FUNCTION idmint_status_rows() IS 'internal: the rows of idmint_status';

CREATE VIEW idmint_status AS
SELECT layout, node, node_source, pg_catalog.make_interval(secs => lead_seconds) AS clock_lead,
       ids_per_second, ends_at, waits, clock_regressions
  FROM idmint_status_rows();
COMMENT ON VIEW idmint_status IS 'for each preset and each custom layout in use: this session''s node, the lead over the clock, and limits';
GRANT SELECT ON idmint_status TO PUBLIC;

-- What the tools need from the library.

CREATE FUNCTION idmint_read_default(tbl regclass, attnum smallint, passive boolean) RETURNS id_layout
    VOLATILE STRICT LANGUAGE c AS 'MODULE_PATHNAME', 'default_layout_wrapper';
COMMENT ON FUNCTION idmint_read_default(regclass, smallint, boolean)
    IS 'internal: the layout in a column''s default; if passive, without waiting or running users'' code';

CREATE FUNCTION idmint_as_owner(tbl regclass, statement text) RETURNS text
    VOLATILE STRICT LANGUAGE c AS 'MODULE_PATHNAME', 'run_as_owner_wrapper';
COMMENT ON FUNCTION idmint_as_owner(regclass, text)
    IS 'internal: runs a statement with no more rights than the table''s owner has, and returns its first value';

CREATE FUNCTION idmint_next_after(previous bigint, at timestamptz, node integer, layout id_layout)
    RETURNS bigint IMMUTABLE PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_next_after_wrapper';
COMMENT ON FUNCTION idmint_next_after(bigint, timestamptz, integer, id_layout)
    IS 'internal: a node''s first ID that follows previous and is not older than at''s tick';

CREATE FUNCTION idmint_objectid_at(at timestamptz, serial bigint) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_at_wrapper';
COMMENT ON FUNCTION idmint_objectid_at(timestamptz, bigint)
    IS 'internal: an ObjectId that sorts by the microseconds of at, then by serial';

CREATE FUNCTION idmint_batch_size(count integer) RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'batch_size_wrapper';
COMMENT ON FUNCTION idmint_batch_size(integer) IS 'internal: count, unless it is negative or too large';

CREATE FUNCTION idmint_newest_id(tbl regclass, attnum smallint, layout id_layout) RETURNS timestamptz
    VOLATILE STRICT LANGUAGE c AS 'MODULE_PATHNAME', 'newest_id_wrapper';
COMMENT ON FUNCTION idmint_newest_id(regclass, smallint, id_layout)
    IS 'internal, for superusers: the time of the newest ID in a column';

-- What pg_partman needs to manage a uuid key. Our own partitions have the same bounds.

-- The tail of zeros puts this below every ULID of the millisecond too.
CREATE FUNCTION idmint_partman_encode(at timestamptz) RETURNS uuid IMMUTABLE STRICT PARALLEL SAFE
    RETURN (pg_catalog.left(uuidv7_min(at)::text, 14) || '0000-0000-000000000000'::text)::uuid;
COMMENT ON FUNCTION idmint_partman_encode(timestamptz)
    IS 'the partition bound of a time, for UUIDv7 and ULID keys: pg_partman''s time encoder';

CREATE FUNCTION idmint_partman_decode(id text) RETURNS timestamptz IMMUTABLE STRICT PARALLEL SAFE
    RETURN uuidv7_timestamp(
        (pg_catalog.left(pg_catalog.btrim(id)::uuid::text, 14) || '7000-8000-000000000000'::text)::uuid);
COMMENT ON FUNCTION idmint_partman_decode(text)
    IS 'the time in the first 48 bits of a uuid: pg_partman''s time decoder';

-- All that the tools know about each kind of ID. A row here gives a new kind partitions, backfill
-- and checks.

-- The last three fields are SQL expressions over a row named key.
CREATE TYPE idmint_kind AS (
    type regtype,
    -- The layout of a 64-bit type; NULL for the others.
    layout id_layout,
    -- A type that holds and orders its partition bounds.
    bound_type regtype,
    -- For each era, the partition bound at the time key.at.
    bounds text,
    -- The first time, and the first after the last, of the IDs from key.low up to key.high.
    -- NULL stands for "no limit", in both.
    span text,
    -- An ID of the time key.at. key.number differs for each row, and is the ID if it has 64 bits.
    id_at text
);
COMMENT ON TYPE idmint_kind IS 'internal: what the tools know about a kind of ID';

CREATE FUNCTION idmint_kinds() RETURNS SETOF idmint_kind
STABLE ROWS 6 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT type::regtype, layout::@extschema@.id_layout, 'numeric'::regtype,
           'ARRAY[@extschema@.idmint_last_before(key.at, key.layout)::numeric + 1,
                  @extschema@.idmint_second_era_from(key.at, key.layout)]',
           '@extschema@.idmint_flake_span(key.low, key.high, key.layout)',
           'key.number'
      FROM (VALUES ('bigint', 'twitter'), ('@extschema@.snowflake', 'twitter'),
                   ('@extschema@.sonyflake', 'sonyflake')) AS flakes (type, layout)
    UNION ALL
    SELECT 'uuid', NULL, 'uuid',
           'ARRAY[@extschema@.idmint_partman_encode(key.at)]',
           '(SELECT ARRAY[@extschema@.idmint_partman_decode(key.low::text),
                          at + (key.high > @extschema@.uuidv7_min(at))::integer * interval ''1 ms'']
               FROM @extschema@.idmint_partman_decode(key.high::text) AS at)',
           '@extschema@.uuidv7_at(key.at)'
    UNION ALL
    SELECT '@extschema@.objectid', NULL, '@extschema@.objectid',
           'ARRAY[@extschema@.objectid_min(key.at)]',
           '(SELECT ARRAY[@extschema@.objectid_timestamp(key.low),
                          at + (key.high::text <> @extschema@.objectid_min(at)::text)::integer * interval ''1 s'']
               FROM @extschema@.objectid_timestamp(key.high) AS at)',
           '@extschema@.idmint_objectid_at(key.at, key.number)'
    UNION ALL
    SELECT '@extschema@.ulid', NULL, '@extschema@.ulid',
           'ARRAY[@extschema@.ulid_min(key.at)]',
           '(SELECT ARRAY[@extschema@.ulid_timestamp(key.low),
                          at + (key.high::text <> @extschema@.ulid_min(at)::text)::integer * interval ''1 ms'']
               FROM @extschema@.ulid_timestamp(key.high) AS at)',
           '@extschema@.ulid_encode(@extschema@.uuidv7_at(key.at))'
$$;
COMMENT ON FUNCTION idmint_kinds() IS 'internal: every kind of ID that the tools support';

CREATE FUNCTION idmint_kind_of(tbl regclass, col name) RETURNS idmint_kind
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT * FROM @extschema@.idmint_kinds() WHERE type = (SELECT @extschema@.idmint_base_type(tbl, col))
$$;
COMMENT ON FUNCTION idmint_kind_of(regclass, name) IS 'internal: the kind of ID in a column, or NULL';

CREATE FUNCTION idmint_tick(layout id_layout) RETURNS interval IMMUTABLE STRICT PARALLEL SAFE
    RETURN snowflake_timestamp(snowflake_max('-infinity'::timestamptz, layout) + 1, layout)
         - snowflake_timestamp(0::bigint, layout);
COMMENT ON FUNCTION idmint_tick(id_layout) IS 'internal: the length of a layout''s tick';

CREATE FUNCTION idmint_flake_span(low numeric, high numeric, layout id_layout) RETURNS timestamptz[]
IMMUTABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET timezone = 'UTC' AS $$
DECLARE
    first bigint := coalesce(low, -9223372036854775808);
    last bigint := coalesce(high - 1, 9223372036854775807);
    top constant bigint := @extschema@.snowflake_max('infinity'::timestamptz, layout);
BEGIN
    IF NOT @extschema@.idmint_has_era(layout) THEN
        first := CASE WHEN first >= 0 THEN least(first, top) END;
        last := CASE WHEN high IS NOT NULL THEN least(greatest(last, 0), top) END;
    ELSIF first < 0 AND last >= 0 THEN
        RETURN '{NULL, NULL}'::timestamptz[];  -- it holds the newest ID, -1, and the oldest, 0
    END IF;
    RETURN ARRAY[@extschema@.snowflake_timestamp(first, layout),
                 @extschema@.snowflake_timestamp(last, layout) + @extschema@.idmint_tick(layout)];
END
$$;
COMMENT ON FUNCTION idmint_flake_span(numeric, numeric, id_layout)
    IS 'internal: the times of the 64-bit IDs from low up to high';

-- What the catalog says about a column of IDs.

CREATE FUNCTION idmint_column_name(tbl regclass, col name) RETURNS name
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    -- The name as it is stored wins. One that matches nothing is left for the caller to report.
    SELECT coalesce((
        SELECT attname
          FROM btrim(col COLLATE "C", E' \t\r\n') AS trimmed,
               unnest(ARRAY[col::text COLLATE "C", trimmed, lower(trimmed),
                            replace(substring(trimmed FROM '^"(.*)"$'), '""', '"')])
                   WITH ORDINALITY AS spellings (spelling, rank)
          JOIN pg_attribute ON attrelid = tbl AND attname = spelling COLLATE "C"
         ORDER BY rank LIMIT 1), col COLLATE "C")
$$;
COMMENT ON FUNCTION idmint_column_name(regclass, name)
    IS 'internal: the stored name of a column that may be written as in SQL';

CREATE FUNCTION idmint_default_layout(tbl regclass, col name) RETURNS id_layout
STRICT LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT @extschema@.idmint_read_default(tbl, attnum, false) FROM pg_attribute
     WHERE attrelid = tbl AND attname = @extschema@.idmint_column_name(tbl, col) COLLATE "C"
$$;
COMMENT ON FUNCTION idmint_default_layout(regclass, name)
    IS 'the layout of the generator in a column''s default, or NULL';

CREATE FUNCTION idmint_base_type(tbl regclass, col name) RETURNS regtype
STABLE STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    base oid := (SELECT atttypid FROM pg_attribute
                  WHERE attrelid = tbl AND attname = col COLLATE "C" AND attnum > 0);
BEGIN
    IF (SELECT relkind IN ('r', 'p') FROM pg_class WHERE oid = tbl) IS NOT TRUE THEN
        RAISE wrong_object_type USING MESSAGE = format('%s is not a table', tbl);
    ELSIF base IS NULL THEN
        RAISE undefined_column USING
            MESSAGE = format('column "%s" of table %s does not exist', col, tbl),
            HINT = 'A name that was created in quotes needs its exact letter case.';
    END IF;
    -- In the SQL-only edition, our own types are domains.
    WHILE (SELECT typtype = 'd' AND oid NOT IN (SELECT type FROM @extschema@.idmint_kinds())
             FROM pg_type WHERE oid = base) LOOP
        base := (SELECT typbasetype FROM pg_type WHERE oid = base);
    END LOOP;
    RETURN base;
END
$$;
COMMENT ON FUNCTION idmint_base_type(regclass, name)
    IS 'internal: the type of a table''s column, or the one under its domain';

CREATE FUNCTION idmint_descendants(tbl regclass) RETURNS SETOF regclass
STABLE ROWS 2 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE found (rel) AS (
        SELECT tbl::oid UNION SELECT inhrelid FROM found JOIN pg_inherits ON inhparent = rel
    )
    SELECT rel::regclass FROM found
$$;
COMMENT ON FUNCTION idmint_descendants(regclass)
    IS 'internal: a table, its partitions or children, and theirs';

-- Naming a layout once.

CREATE FUNCTION idmint_define_layout(
    name text, layout id_layout, schema name DEFAULT current_schema()
) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    prefix constant text := btrim(name, E' \t\r\n');
    spelled constant text := quote_literal(@extschema@.make_id_layout(layout)::text);
    literal constant text := format('%s::%s', spelled, pg_typeof(layout));
    existing regprocedure;
    epoch timestamptz;
    member record;
BEGIN
    IF num_nulls(prefix, layout, schema) > 0 OR octet_length(prefix) NOT BETWEEN 1 AND 52 THEN
        RAISE invalid_parameter_value USING
            MESSAGE = 'invalid name, layout or schema',
            DETAIL = 'None may be NULL, and the name must be 1 to 52 bytes long.',
            HINT = 'The name starts the names of functions, such as acme_nextval.';
    END IF;

    -- The body is read instead of called, because it may be another role's.
    existing := to_regprocedure(format('%I.%I()', schema, prefix || '_layout'));
    IF (strpos(pg_get_function_sqlbody(existing), spelled) > 0) IS NOT TRUE THEN
        IF EXISTS (SELECT FROM pg_proc
                    WHERE proname::text COLLATE "C" IN (prefix || '_layout', prefix || '_nextval', prefix || '_generate')
                      AND pronamespace IN (quote_ident(schema)::regnamespace, '@extschema@'::regnamespace))
        THEN
            RAISE duplicate_function USING
                MESSAGE = format('the name "%s" is in use', prefix),
                DETAIL = 'Stored IDs and indexes depend on what its functions return.',
                HINT = 'Choose another name, or drop those functions first.';
        END IF;
        EXECUTE format('CREATE FUNCTION %1$I.%2$I() RETURNS %3$s IMMUTABLE PARALLEL SAFE RETURN %4$s;
                        COMMENT ON FUNCTION %1$I.%2$I() IS ''a named ID layout''',
                       schema, prefix || '_layout', pg_typeof(layout), literal);
    END IF;

    epoch := @extschema@.snowflake_timestamp(0::bigint, layout);
    IF epoch > 'epoch' AND epoch < '1970-04-01Z' THEN
        RAISE WARNING 'the epoch of layout "%" is %', prefix, epoch
            USING HINT = 'epoch_ms counts milliseconds. If you gave seconds, drop these functions and multiply by 1000.';
    END IF;

    -- Each function that takes a layout gets a twin without that argument, unless it has one.
    FOR member IN
        SELECT oid, format('%s.%I', pronamespace::regnamespace, proname) AS original, twin, arguments.*,
               CASE provolatile WHEN 'i' THEN 'IMMUTABLE PARALLEL SAFE' ELSE 'VOLATILE' END AS kind,
               CASE prorettype WHEN 'record'::regtype THEN '* FROM' ELSE '' END AS columns
          FROM pg_proc, format('%I.%I', schema, prefix || regexp_replace(proname COLLATE "default", '^[a-z]+', '')) AS twin,
               LATERAL (
                   SELECT string_agg(concat_ws(' ', CASE WHEN n > pronargs THEN 'OUT' END, quote_ident(label), type::regtype,
                                               'DEFAULT ' || pg_get_function_arg_default(oid, n::integer)), ', ' ORDER BY n)
                              FILTER (WHERE label <> 'layout') AS declared,
                          string_agg(type::regtype::text, ', ' ORDER BY n) FILTER (WHERE label <> 'layout' AND n <= pronargs) AS types,
                          string_agg(CASE label WHEN 'layout' THEN literal ELSE quote_ident(label) END, ', ' ORDER BY n)
                              FILTER (WHERE n <= pronargs) AS passed
                     FROM unnest(proargnames, coalesce(proallargtypes, proargtypes::oid[])) WITH ORDINALITY AS a (label, type, n)
               ) AS arguments
         WHERE (starts_with(proname, 'snowflake_') OR proname = 'sonyflake_machine') AND 'layout' = ANY (proargnames)
           AND (pronamespace, proowner) = (SELECT typnamespace, typowner FROM pg_type WHERE oid = pg_typeof(layout))
           AND to_regprocedure(format('%s(%s)', twin, arguments.types)) IS NULL
    LOOP
        EXECUTE format('CREATE FUNCTION %s(%s) RETURNS %s %s BEGIN ATOMIC SELECT %s %s(%s); END',
                       member.twin, member.declared, pg_get_function_result(member.oid),
                       member.kind, member.columns, member.original, member.passed);
        EXECUTE format('COMMENT ON FUNCTION %s(%s) IS %L', member.twin, member.types, obj_description(member.oid, 'pg_proc'));
    END LOOP;
END
$$;
COMMENT ON FUNCTION idmint_define_layout(text, id_layout, name)
    IS 'creates name_nextval(), name_timestamp(id) and the rest, with the layout built in';

-- Which times the partitions of a table hold.

CREATE FUNCTION idmint_partition_column(parent regclass) RETURNS name
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT attname FROM pg_partitioned_table JOIN pg_attribute ON (attrelid, attnum) = (partrelid, partattrs[0])
     WHERE partrelid = parent AND partstrat = 'r' AND partnatts = 1
$$;
COMMENT ON FUNCTION idmint_partition_column(regclass)
    IS 'internal: the one column by whose ranges a table is partitioned, or NULL';

CREATE FUNCTION idmint_partition_kind(parent regclass, layout id_layout) RETURNS idmint_kind
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    col constant name := @extschema@.idmint_partition_column(parent);
    kind @extschema@.idmint_kind := @extschema@.idmint_kind_of(parent, col);
BEGIN
    IF kind.type IS NULL THEN
        RAISE wrong_object_type USING
            MESSAGE = format('%s is not partitioned by ranges of an ID', coalesce(parent::text, 'NULL')),
            HINT = format('Use PARTITION BY RANGE on one column of these types: %s.',
                          (SELECT string_agg(type::text, ', ') FROM @extschema@.idmint_kinds()));
    ELSIF kind.layout IS NOT NULL THEN
        kind.layout := coalesce(layout, @extschema@.idmint_default_layout(parent, col));
        IF kind.layout IS NULL THEN
            RAISE invalid_parameter_value USING
                MESSAGE = format('the layout of column "%s" is not known', col),
                DETAIL = 'Its default is not a call of a 64-bit generator.',
                HINT = 'Pass the layout argument.';
        END IF;
    END IF;
    RETURN kind;
END
$$;
COMMENT ON FUNCTION idmint_partition_kind(regclass, id_layout)
    IS 'internal: the kind and layout of the ID by which a table is partitioned';

-- Given no table, pg_get_expr takes no lock.
CREATE FUNCTION idmint_partition_bounds(parent regclass)
RETURNS TABLE (partition regclass, low text, high text)
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT oid::regclass, bounds[1], bounds[2]
      FROM pg_inherits JOIN pg_class ON oid = inhrelid,
           regexp_match(pg_get_expr(relpartbound, 0), 'FROM [(]''?([^'')]+)''?[)] TO [(]''?([^'')]+)') AS bounds
     WHERE inhparent = parent AND bounds IS NOT NULL
$$;
COMMENT ON FUNCTION idmint_partition_bounds(regclass)
    IS 'internal: the bounds of every partition but the default one, as text';

CREATE FUNCTION idmint_span(kind idmint_kind, low text, high text, OUT since timestamptz, OUT until timestamptz)
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    span timestamptz[];
BEGIN
    EXECUTE format('SELECT %s FROM (SELECT $1::%s, $2::%2$s, $3) AS key (low, high, layout)', kind.span, kind.bound_type)
       INTO span USING nullif(low, 'MINVALUE'), nullif(high, 'MAXVALUE'), kind.layout;
    since := coalesce(span[1], '-infinity');
    until := coalesce(span[2], 'infinity');
END
$$;
COMMENT ON FUNCTION idmint_span(idmint_kind, text, text) IS 'internal: the times between two partition bounds';

CREATE FUNCTION idmint_partitions(parent regclass, layout id_layout DEFAULT NULL)
RETURNS TABLE (partition regclass, since timestamptz, until timestamptz)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    kind constant @extschema@.idmint_kind := @extschema@.idmint_partition_kind(parent, layout);
BEGIN
    RETURN QUERY
    SELECT bounds.partition, span.since, span.until
      FROM @extschema@.idmint_partition_bounds(parent) AS bounds, @extschema@.idmint_span(kind, low, high) AS span
     ORDER BY 2, 3, 1;
END
$$;
COMMENT ON FUNCTION idmint_partitions(regclass, id_layout)
    IS 'the partitions of a table keyed by a time-ordered ID, and the times that each can hold';

-- Adding range partitions to a table with a time-ordered key.

CREATE FUNCTION idmint_steps(since timestamptz, until timestamptz, step interval)
RETURNS TABLE (starts timestamptz, ends timestamptz)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET timezone = 'UTC' AS $$
DECLARE
    months constant numeric := extract(year FROM step) * 12 + extract(month FROM step);
    seconds constant numeric := extract(epoch FROM step - date_trunc('month', step));
BEGIN
    IF (isfinite(since) AND isfinite(until) AND since <= until) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING
            MESSAGE = 'invalid range of time',
            HINT = 'Give a finite since, and a finite until that is not before it.';
    ELSIF (isfinite(step) AND (months > 0 AND seconds = 0 OR months = 0 AND seconds >= 1)
           AND seconds % 1 = 0) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('invalid step "%s"', step),
            HINT = 'Give a whole number of months, or of seconds, minutes, hours or days.';
    ELSIF extract(epoch FROM until) - extract(epoch FROM since) > 10000 * extract(epoch FROM step) THEN
        RAISE program_limit_exceeded USING
            MESSAGE = 'more than 10000 partitions in one call',
            HINT = 'Use a longer step or a shorter range.';
    END IF;

    IF months > 0 THEN
        starts := date_trunc('month', since) - interval '1 month'
                  * ((extract(year FROM since) * 12 + extract(month FROM since) - 1) % months);
    ELSE
        starts := date_bin(step, since, '2000-01-03');  -- a Monday
    END IF;
    WHILE starts < until AND since < until LOOP
        ends := starts + step;
        RETURN NEXT;
        starts := ends;
    END LOOP;
END
$$;
COMMENT ON FUNCTION idmint_steps(timestamptz, timestamptz, interval)
    IS 'internal: the steps, aligned in UTC, that cover a range of time';

CREATE FUNCTION idmint_wanted_ranges(kind idmint_kind, since timestamptz, until timestamptz, step interval)
RETURNS TABLE (low text, high text) LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY EXECUTE format(
        'SELECT unnest((SELECT %1$s FROM (SELECT starts, $4) AS key (at, layout)))::text,
                unnest((SELECT %1$s FROM (SELECT ends, $4) AS key (at, layout)))::text
           FROM %2$s($1, $2, $3)', kind.bounds, '@extschema@.idmint_steps')
        USING since, until, step, kind.layout;
END
$$;
COMMENT ON FUNCTION idmint_wanted_ranges(idmint_kind, timestamptz, timestamptz, interval)
    IS 'internal: the ranges of keys that those steps need';

CREATE FUNCTION idmint_missing_ranges(parent regclass, kind idmint_kind, lows text[], highs text[])
RETURNS TABLE (low text, high text) LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    -- Going up the key, a range opens at its first bound and closes at its second.
    RETURN QUERY EXECUTE format($query$
        WITH ranges (low, high, wants, takes) AS (
            SELECT *, 1, 0 FROM unnest($2, $3) UNION ALL SELECT low, high, 0, 1 FROM %s($1)
        ), edges AS (
            SELECT CASE bound WHEN '9223372036854775808' THEN 'MAXVALUE' ELSE bound END AS bound,
                   sum(wants * side) AS wants, sum(takes * side) AS takes
              FROM ranges, unnest(ARRAY[low, high], ARRAY[1, -1]) AS ends (bound, side)
             GROUP BY 1
        ), pieces AS (
            SELECT bound, lead(bound) OVER up AS next, sum(wants) OVER up AS wants, sum(takes) OVER up AS takes
              FROM edges
            WINDOW up AS (ORDER BY bound <> 'MINVALUE', nullif(nullif(bound, 'MINVALUE'), 'MAXVALUE')::%s NULLS LAST)
        )
        SELECT bound, next FROM pieces WHERE wants > 0 AND takes = 0
    $query$, '@extschema@.idmint_partition_bounds', kind.bound_type) USING parent, lows, highs;
END
$$;
COMMENT ON FUNCTION idmint_missing_ranges(regclass, idmint_kind, text[], text[])
    IS 'internal: the parts of those ranges that no partition holds';

CREATE FUNCTION idmint_partition_name(parent regclass, since timestamptz) RETURNS text
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET timezone = 'UTC' AS $$
DECLARE
    suffix text := regexp_replace(to_char(since, '"_"YYYYMMDD"_"HH24MISS'), '(_000000|00)$', '');
    schema regnamespace;
    stem text;
BEGIN
    SELECT relnamespace, relname INTO schema, stem FROM pg_class WHERE oid = parent;
    LOOP
        WHILE octet_length(stem || suffix) > 63 LOOP
            stem := left(stem, -1);
        END LOOP;
        EXIT WHEN to_regclass(format('%s.%I', schema, stem || suffix)) IS NULL;
        suffix := suffix || '_';
    END LOOP;
    RETURN format('%s.%I', schema, stem || suffix);
END
$$;
COMMENT ON FUNCTION idmint_partition_name(regclass, timestamptz)
    IS 'internal: a free name for the partition that starts at a time';

-- CREATE TABLE ... PARTITION OF would wait for every reader of the parent, and hold up every insert
-- meanwhile. ATTACH PARTITION does neither.
CREATE FUNCTION idmint_add_partition(parent regclass, child text, low text, high text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    model record;
    bounds constant text := format('FOR VALUES FROM (%L) TO (%s)', low, replace(quote_literal(high), '''MAXVALUE''', 'MAXVALUE'));
BEGIN
    SELECT relowner::regrole AS owner, partdefid::regclass AS default_partition, relreplident,
           (SELECT ' USING ' || quote_ident(amname) FROM pg_am WHERE oid = relam) AS method,
           (SELECT ' TABLESPACE ' || quote_ident(spcname) FROM pg_tablespace WHERE oid = reltablespace) AS place
      INTO model FROM pg_class JOIN pg_partitioned_table ON partrelid = oid WHERE oid = parent;
    EXECUTE format('CREATE TABLE %s (LIKE %s INCLUDING DEFAULTS INCLUDING CONSTRAINTS INCLUDING GENERATED '
                   'INCLUDING STORAGE INCLUDING COMPRESSION)%s%s', child, parent, model.method, model.place);
    EXECUTE format('ALTER TABLE %s OWNER TO %s', child, model.owner);
    PERFORM @extschema@.idmint_as_owner(parent, format('ALTER TABLE %s ATTACH PARTITION %s %s', parent, child, bounds));
    IF model.relreplident <> 'd' THEN
        EXECUTE format('ALTER TABLE %s REPLICA IDENTITY %s', child, coalesce(
            (SELECT 'USING INDEX ' || quote_ident(relname)
               FROM pg_index theirs JOIN pg_inherits ON inhparent = theirs.indexrelid
               JOIN pg_index ours ON ours.indexrelid = inhrelid JOIN pg_class ON oid = inhrelid
              WHERE theirs.indisreplident AND ours.indrelid = child::regclass),
            CASE model.relreplident WHEN 'f' THEN 'FULL' ELSE 'NOTHING' END));
    END IF;
EXCEPTION WHEN check_violation THEN
    RAISE check_violation USING
        MESSAGE = format('rows that belong in %s lie in the default partition %s', child, model.default_partition),
        DETAIL = format('The new partition is %s.', bounds),
        HINT = format('In one transaction: ALTER TABLE %1$s DETACH PARTITION %2$s; create the partitions; INSERT those rows '
                      'into %1$s and DELETE them from %2$s; ALTER TABLE %1$s ATTACH PARTITION %2$s DEFAULT.',
                      parent, model.default_partition);
END
$$;
COMMENT ON FUNCTION idmint_add_partition(regclass, text, text, text)
    IS 'internal: creates one partition, without blocking inserts';

CREATE FUNCTION idmint_create_partitions(
    parent regclass, since timestamptz, until timestamptz, step interval,
    layout id_layout DEFAULT NULL
) RETURNS SETOF text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    kind constant @extschema@.idmint_kind := @extschema@.idmint_partition_kind(parent, layout);
    wanted record;
    missing record;
    child text;
BEGIN
    SELECT array_agg(low) AS lows, array_agg(high) AS highs INTO wanted
      FROM @extschema@.idmint_wanted_ranges(kind, since, until, step);
    -- Keeps a second caller out, but no reader or writer.
    EXECUTE format('LOCK TABLE ONLY %s IN SHARE UPDATE EXCLUSIVE MODE', parent);
    FOR missing IN
        SELECT low, high, span.since
          FROM @extschema@.idmint_missing_ranges(parent, kind, wanted.lows, wanted.highs),
               @extschema@.idmint_span(kind, low, high) AS span
         -- Below a bound made by uuidv7_min lies a sliver that holds no version 7, and so no time.
         WHERE span.since < span.until
    LOOP
        child := @extschema@.idmint_partition_name(parent, missing.since);
        PERFORM @extschema@.idmint_add_partition(parent, child, missing.low, missing.high);
        RETURN NEXT child;
    END LOOP;
END
$$;
COMMENT ON FUNCTION idmint_create_partitions(regclass, timestamptz, timestamptz, interval, id_layout)
    IS 'adds the missing partitions of a table keyed by a time-ordered ID, and returns their names';

-- Dropping the partitions that hold only old IDs.

CREATE FUNCTION idmint_drop_partitions(
    parent regclass, before timestamptz, dry_run boolean DEFAULT true, layout id_layout DEFAULT NULL
) RETURNS SETOF text LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    old record;
BEGIN
    IF num_nulls(parent, before, dry_run) > 0 THEN
        RAISE null_value_not_allowed USING MESSAGE = 'parent, before and dry_run must not be NULL';
    END IF;
    PERFORM @extschema@.idmint_partition_kind(parent, layout);
    IF NOT dry_run THEN
        -- No partition can be attached elsewhere between the reading of its bounds and its end.
        EXECUTE format('LOCK TABLE ONLY %s IN SHARE UPDATE EXCLUSIVE MODE', parent);
    END IF;
    FOR old IN
        SELECT partition::text AS name, relkind
          FROM @extschema@.idmint_partitions(parent, layout) JOIN pg_class ON oid = partition
         WHERE until <= before AND isfinite(until)
         ORDER BY since
    LOOP
        IF NOT dry_run THEN
            -- Detaching checks foreign keys that refer to the table. DROP alone would refuse them.
            PERFORM @extschema@.idmint_as_owner(parent, format('ALTER TABLE %s DETACH PARTITION %s', parent, old.name));
            EXECUTE format('DROP %sTABLE %s', CASE old.relkind WHEN 'f' THEN 'FOREIGN ' END, old.name);
        END IF;
        RETURN NEXT old.name;
    END LOOP;
END
$$;
COMMENT ON FUNCTION idmint_drop_partitions(regclass, timestamptz, boolean, id_layout)
    IS 'drops the partitions that can hold only IDs older than before; by default only returns their names';

-- Native sequences on several masters.

CREATE FUNCTION sequence_interleave(
    sequence regclass, node integer, nodes integer, above bigint DEFAULT NULL
) RETURNS bigint LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    rises constant boolean := (SELECT seqincrement > 0 FROM pg_sequence WHERE seqrelid = sequence);
    first numeric;
BEGIN
    IF rises IS NOT TRUE THEN
        RAISE wrong_object_type USING
            MESSAGE = format('%s is not an ascending sequence', coalesce(sequence::text, 'NULL')),
            HINT = 'pg_get_serial_sequence() finds the sequence of a serial or identity column.';
    ELSIF (nodes > 0 AND node BETWEEN 0 AND nodes) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('invalid node %s of %s', node, nodes),
            HINT = 'Number the nodes from 0 to nodes - 1, or from 1 to nodes.';
    END IF;

    -- This comes first for its lock, which stops nextval until the transaction ends.
    EXECUTE format('ALTER SEQUENCE %s INCREMENT BY %s NO CYCLE', sequence, nodes);
    EXECUTE format('SELECT last_value::numeric + is_called::integer FROM %s', sequence) INTO first;
    first := greatest(first, above::numeric + 1);
    first := first + ((node - first) % nodes + nodes) % nodes;
    -- START keeps TRUNCATE ... RESTART IDENTITY on this node's values too.
    EXECUTE format('ALTER SEQUENCE %s START WITH %s RESTART', sequence, first);
    RETURN first;
END
$$;
COMMENT ON FUNCTION sequence_interleave(regclass, integer, integer, bigint)
    IS 'makes a sequence give only values equal to node modulo nodes, and returns the next';

-- Native sequences as ticket servers.

CREATE FUNCTION ticket_batch(sequence regclass, count integer) RETURNS SETOF bigint
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    persistence constant "char" := (SELECT relpersistence FROM pg_class WHERE oid = sequence);
BEGIN
    IF persistence IS NULL THEN
        RAISE undefined_table USING MESSAGE = format('sequence with OID %s does not exist', sequence);
    ELSIF persistence = 'u' THEN
        RAISE WARNING 'sequence % is unlogged, so its tickets repeat after a crash', sequence
            USING HINT = format('Run ALTER SEQUENCE %s SET LOGGED.', sequence);
    END IF;
    RETURN QUERY SELECT nextval(sequence) FROM generate_series(1, @extschema@.idmint_batch_size(count));
    -- nextval often writes no WAL of its own, and a commit that follows none waits for no flush.
    -- A crash could then take back tickets that a client already holds.
    PERFORM pg_logical_emit_message(true, 'idmint', ''::text);
END
$$;
COMMENT ON FUNCTION ticket_batch(regclass, integer)
    IS 'count values of a sequence, which no crash takes back once the transaction has committed';

-- What a conversion touches: the columns that hold a key's values, and all that is built on them.

CREATE TYPE idmint_column AS (rel regclass, attname name, attnum smallint, narrow boolean, inherited boolean);
COMMENT ON TYPE idmint_column IS 'internal: a column that holds a key''s values; a narrow one must be widened';

-- An object of a higher level may be built on one of a lower. The host is the relation that it is, or is part of.
CREATE TYPE idmint_dependent AS (class regclass, object oid, host regclass, level integer);
COMMENT ON TYPE idmint_dependent IS 'internal: an object that keeps a column from changing its type';

CREATE FUNCTION idmint_key_columns(tables regclass[], cols name[]) RETURNS SETOF idmint_column
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE found (rel, name) AS (
        SELECT tbl::oid, col COLLATE "C" FROM unnest(tables, cols) AS keys (tbl, col)
        UNION
        SELECT next.* FROM found, LATERAL (
            -- pg_depend has an index on what is referred to, and pg_constraint has none.
            SELECT conrelid, referencing.attname
              FROM pg_attribute own
              JOIN pg_depend ON (refclassid, refobjid, refobjsubid) = ('pg_class'::regclass, own.attrelid, own.attnum)
              JOIN pg_constraint c ON (c.tableoid, c.oid, confrelid) = (classid, objid, refobjid)
              JOIN pg_attribute referencing
                ON (referencing.attrelid, referencing.attnum) = (conrelid, conkey[array_position(confkey, own.attnum)])
             WHERE (own.attrelid, own.attname) = (found.rel, found.name)
            UNION ALL
            -- A parent and its children must agree on a column's type.
            SELECT attrelid, attname
              FROM (SELECT inhrelid FROM pg_inherits WHERE inhparent = found.rel
                    UNION ALL SELECT inhparent FROM pg_inherits WHERE inhrelid = found.rel) AS family (member)
              JOIN pg_attribute ON (attrelid, attname) = (member, found.name)
        ) AS next
    )
    SELECT rel::regclass, attname, attnum, attlen IN (2, 4), attinhcount > 0
      FROM found JOIN pg_attribute ON (attrelid, attname) = (rel, name)
$$;
COMMENT ON FUNCTION idmint_key_columns(regclass[], name[])
    IS 'internal: some columns, and all that hold their values through foreign keys or inheritance';

CREATE FUNCTION idmint_users_of(used_class regclass, used oid, part integer) RETURNS SETOF idmint_dependent
STABLE ROWS 2 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT CASE WHEN rulename = '_RETURN' THEN 'pg_class'::regclass ELSE classid END,
           CASE WHEN rulename = '_RETURN' THEN ev_class ELSE objid END,
           CASE classid::regclass
               WHEN 'pg_rewrite'::regclass THEN ev_class
               WHEN 'pg_trigger'::regclass THEN (SELECT tgrelid FROM pg_trigger WHERE oid = objid)
               WHEN 'pg_policy'::regclass THEN (SELECT polrelid FROM pg_policy WHERE oid = objid)
               WHEN 'pg_attrdef'::regclass THEN (SELECT adrelid FROM pg_attrdef WHERE oid = objid)
               WHEN 'pg_constraint'::regclass THEN (SELECT conrelid FROM pg_constraint WHERE oid = objid)
               WHEN 'pg_statistic_ext'::regclass THEN (SELECT stxrelid FROM pg_statistic_ext WHERE oid = objid)
               WHEN 'pg_class'::regclass THEN coalesce((SELECT indrelid FROM pg_index WHERE indexrelid = objid), objid)
           END::regclass, 0
      FROM pg_depend LEFT JOIN LATERAL (SELECT * FROM pg_rewrite r WHERE (r.tableoid, r.oid) = (classid, objid) LIMIT 1) AS rule ON true
     WHERE (refclassid, refobjid) = (used_class, used) AND refobjsubid = coalesce(part, refobjsubid) AND deptype IN ('n', 'a')
$$;
COMMENT ON FUNCTION idmint_users_of(regclass, oid, integer)
    IS 'internal: the objects that use an object or one of its columns, with a view in place of its rule';

CREATE FUNCTION idmint_dependents(columns idmint_column[]) RETURNS SETOF idmint_dependent
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE found AS (
        -- What the server does not rebuild itself. Generated columns are left to idmint_convert_obstacles.
        SELECT class, object, host, 1 AS level
          FROM unnest(columns), @extschema@.idmint_users_of('pg_class'::regclass, rel::oid, attnum::integer)
         WHERE narrow AND class <> ALL ('{pg_constraint, pg_statistic_ext, pg_attrdef}'::regclass[])
           AND (class <> 'pg_class'::regclass OR (SELECT relkind IN ('v', 'm') FROM pg_class WHERE oid = object))
        UNION
        SELECT next.class, next.object, next.host, found.level + 1
          FROM found, LATERAL (
                   SELECT ARRAY[c.oid, t.oid, typarray] FROM pg_class c JOIN pg_type t ON t.oid = reltype
                    WHERE (c.tableoid, c.oid) = (found.class, found.object) AND relkind IN ('v', 'm') LIMIT 1
               ) AS view (oids),
               unnest('{pg_class, pg_type, pg_type}'::regclass[], oids) AS used (class, object),
               @extschema@.idmint_users_of(used.class, used.object, NULL::integer) AS next
         -- Views can be made to refer to each other in a circle.
         WHERE (next.class, next.object) <> (found.class, found.object) AND found.level < 100
    )
    SELECT class, object, host, max(level) FROM found GROUP BY class, object, host
$$;
COMMENT ON FUNCTION idmint_dependents(idmint_column[]) IS 'internal: all that must be dropped before these columns are widened';

-- Before PostgreSQL 15, the generated column itself has the dependency; since then, its expression.
CREATE FUNCTION idmint_generated_from(tbl regclass, source smallint) RETURNS TABLE (name name, expression text)
STABLE ROWS 1 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT attname, format('(%s)::%s', pg_get_expr(adbin, tbl), format_type(atttypid, atttypmod))
      FROM pg_attrdef d JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
     WHERE adrelid = tbl AND attgenerated <> '' AND adnum <> source AND EXISTS (
               SELECT FROM pg_depend
                WHERE (refclassid, refobjid, refobjsubid) = ('pg_class'::regclass, tbl, source)
                  AND (classid, objid, objsubid) IN ((d.tableoid, d.oid, 0), ('pg_class'::regclass, tbl, adnum)))
$$;
COMMENT ON FUNCTION idmint_generated_from(regclass, smallint) IS 'internal: the columns that are generated from a column';

-- The statements that bring a dropped view, trigger, policy or rule back as it was.

CREATE FUNCTION idmint_grants(rel regclass)
RETURNS TABLE (grantor oid, grantee oid, privileges text, is_grantable boolean, place bigint)
STABLE ROWS 3 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT grantor, grantee, string_agg(privilege_type || part, ', ' ORDER BY n), is_grantable, attnum * 1000000::bigint + min(n)
      FROM (SELECT 0, '', coalesce(relacl, acldefault('r', relowner)) FROM pg_class WHERE oid = rel
            UNION ALL
            SELECT attnum, format(' (%I)', attname), attacl FROM pg_attribute WHERE attrelid = rel) AS lists (attnum, part, list),
           aclexplode(list) WITH ORDINALITY AS grants (grantor, grantee, privilege_type, is_grantable, n)
     GROUP BY attnum, grantor, grantee, is_grantable
$$;
COMMENT ON FUNCTION idmint_grants(regclass) IS 'internal: the grants on a relation and its columns';

CREATE FUNCTION idmint_role_name(role oid) RETURNS text STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT CASE role WHEN 0 THEN 'PUBLIC' ELSE role::regrole::text END
$$;
COMMENT ON FUNCTION idmint_role_name(oid) IS 'internal: a role as GRANT writes it';

CREATE FUNCTION idmint_options(options text[], prefix text) RETURNS text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT '(' || string_agg(format('%s%I = %L', prefix, option_name, option_value), ', ') || ')' FROM pg_options_to_table(options)
$$;
COMMENT ON FUNCTION idmint_options(text[], text) IS 'internal: stored options as WITH writes them, or NULL';

CREATE FUNCTION idmint_rebuild_view(rel regclass) RETURNS SETOF text
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    view constant pg_class := (SELECT c FROM pg_class c WHERE oid = rel);
    kind constant text := CASE view.relkind WHEN 'v' THEN 'VIEW' ELSE 'MATERIALIZED VIEW' END;
    -- Default privileges may give the new view grants that the old one had not.
    by_default constant oid[] := array(SELECT (aclexplode(defaclacl)).grantee FROM pg_default_acl WHERE defaclobjtype = 'r');
BEGIN
    RETURN NEXT concat(
        'CREATE ', CASE view.relpersistence WHEN 't' THEN 'TEMPORARY ' END, kind, ' ', rel,
        (SELECT ' USING ' || quote_ident(amname) FROM pg_am WHERE oid = view.relam),
        ' WITH ' || @extschema@.idmint_options(view.reloptions, ''::text),
        (SELECT ' TABLESPACE ' || quote_ident(spcname) FROM pg_tablespace WHERE oid = view.reltablespace),
        ' AS', rtrim(pg_get_viewdef(rel), ';'), CASE view.relkind WHEN 'm' THEN ' WITH NO DATA' END, ';');
    RETURN QUERY
    SELECT format('ALTER %s %s %s;', kind, rel, change) FROM (
        SELECT 0, 'OWNER TO ' || view.relowner::regrole
        UNION ALL
        SELECT 0, 'SET ' || @extschema@.idmint_options(reloptions, 'toast.'::text) FROM pg_class WHERE oid = view.reltoastrelid
        UNION ALL
        SELECT attnum, format('ALTER COLUMN %I SET ', attname) || unnest(ARRAY[
                   'STATISTICS ' || nullif(attstattarget, -1),
                   'STORAGE ' || ('{PLAIN, EXTERNAL, MAIN, EXTENDED}'::text[])[strpos('pemx', nullif(attstorage, typstorage)::text)],
                   'COMPRESSION ' || CASE attcompression WHEN 'p' THEN 'pglz' WHEN 'l' THEN 'lz4' END,
                   @extschema@.idmint_options(array(SELECT o FROM unnest(attoptions) AS o WHERE o !~ '^pg_'), ''::text)])
          FROM pg_attribute JOIN pg_type t ON t.oid = atttypid WHERE attrelid = rel AND attnum > 0 AND view.relkind = 'm'
    ) AS changes (attnum, change) WHERE change IS NOT NULL ORDER BY attnum, change COLLATE "C";

    IF cardinality(by_default) > 0 OR view.relacl IS NOT NULL
       OR EXISTS (SELECT FROM pg_attribute WHERE attrelid = rel AND attacl IS NOT NULL) THEN
        RETURN NEXT format('REVOKE ALL ON %s FROM %s;', rel, (
            SELECT string_agg(DISTINCT @extschema@.idmint_role_name(role), ', ') FROM unnest(by_default || view.relowner) AS role));
        RETURN QUERY
        SELECT line
          FROM @extschema@.idmint_grants(rel),
               unnest(ARRAY['SET LOCAL ROLE ' || nullif(grantor, view.relowner)::regrole || ';',
                            format('GRANT %s ON %s TO %s%s;', privileges, rel, @extschema@.idmint_role_name(grantee),
                                   CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END),
                            CASE WHEN grantor <> view.relowner THEN format('SET LOCAL ROLE %I;', current_setting('role')) END])
                   WITH ORDINALITY AS lines (line, n)
         WHERE line IS NOT NULL ORDER BY place, n;
    END IF;
END
$$;
COMMENT ON FUNCTION idmint_rebuild_view(regclass) IS 'internal: the statements that create a view, with its owner, options and grants';

CREATE FUNCTION idmint_firing(host regclass, what text, name name, state "char") RETURNS text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT format('ALTER TABLE ONLY %s %s %s %I;', host,
                  CASE state WHEN 'D' THEN 'DISABLE' WHEN 'R' THEN 'ENABLE REPLICA' ELSE 'ENABLE ALWAYS' END, what, name)
     WHERE state <> 'O'
$$;
COMMENT ON FUNCTION idmint_firing(regclass, text, name, "char")
    IS 'internal: the statement that says when a trigger or rule fires, or NULL';

-- The first array creates the object. The second waits until all objects are there, because a partition gets its
-- triggers from its parent, and policies decide what a materialized view holds.
CREATE FUNCTION idmint_rebuild(class regclass, object oid, host regclass, OUT creation text[], OUT details text[])
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    CASE class
    WHEN 'pg_trigger'::regclass THEN
        SELECT ARRAY[CASE tgparentid WHEN 0 THEN pg_get_triggerdef(oid) || ';' END],
               ARRAY[@extschema@.idmint_firing(host, 'TRIGGER'::text, tgname, tgenabled)]
          INTO creation, details FROM pg_trigger WHERE oid = object;
    WHEN 'pg_rewrite'::regclass THEN
        SELECT ARRAY[pg_get_ruledef(oid)], ARRAY[@extschema@.idmint_firing(host, 'RULE'::text, rulename, ev_enabled)]
          INTO creation, details FROM pg_rewrite WHERE oid = object;
    WHEN 'pg_policy'::regclass THEN
        SELECT ARRAY[concat(
                   format('CREATE POLICY %I ON %s AS %s FOR %s TO %s', polname, host,
                          CASE WHEN polpermissive THEN 'PERMISSIVE' ELSE 'RESTRICTIVE' END,
                          ('{SELECT, INSERT, UPDATE, DELETE, ALL}'::text[])[strpos('rawd*', polcmd::text)],
                          (SELECT string_agg(@extschema@.idmint_role_name(role), ', ') FROM unnest(polroles) AS role)),
                   ' USING (' || pg_get_expr(polqual, host) || ')', ' WITH CHECK (' || pg_get_expr(polwithcheck, host) || ')', ';')]
          INTO creation FROM pg_policy WHERE oid = object;
    WHEN 'pg_attrdef'::regclass THEN
        SELECT ARRAY[format('ALTER VIEW %s ALTER COLUMN %I SET DEFAULT %s;', host, attname, pg_get_expr(adbin, host))]
          INTO creation FROM pg_attrdef d JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum) WHERE d.oid = object;
    WHEN 'pg_statistic_ext'::regclass THEN
        SELECT ARRAY[pg_get_statisticsobjdef(oid) || ';', altered || 'OWNER TO ' || stxowner::regrole || ';',
                     altered || 'SET STATISTICS ' || nullif(stxstattarget, -1) || ';']
          INTO creation FROM pg_statistic_ext, format('ALTER STATISTICS %s.%I ', stxnamespace::regnamespace, stxname) AS altered
         WHERE oid = object;
    ELSE
        SELECT ARRAY[pg_get_indexdef(object) || ';',
                     (SELECT format('ALTER INDEX %s SET TABLESPACE %I;', object::regclass, spcname)
                        FROM pg_tablespace WHERE oid = reltablespace),
                     CASE WHEN indisclustered THEN format('ALTER MATERIALIZED VIEW %s CLUSTER ON %I;', host, relname) END]
               || array(SELECT format('ALTER INDEX %s ALTER COLUMN %s SET STATISTICS %s;', object::regclass, attnum, attstattarget)
                          FROM pg_attribute WHERE attrelid = object AND attstattarget >= 0)
          INTO creation FROM pg_index JOIN pg_class ON oid = indexrelid WHERE indexrelid = object;
        creation := coalesce(creation, array(SELECT @extschema@.idmint_rebuild_view(host)));
        SELECT ARRAY[format('REFRESH MATERIALIZED VIEW %s;', host), format('ANALYZE %s;', host)]
          INTO details FROM pg_class WHERE oid = object AND relkind = 'm' AND relispopulated;
    END CASE;

    details := details || array(
        SELECT format(template, CASE WHEN part > 0 THEN 'COLUMN' ELSE replace(upper(type), ' OBJECT', '') END, identity, first, second)
        FROM (
            SELECT objsubid, 'COMMENT ON %s %s IS %L;', description, NULL FROM pg_description WHERE (classoid, objoid) = (class, object)
            UNION ALL
            SELECT objsubid, 'SECURITY LABEL FOR %4$I ON %1$s %2$s IS %3$L;', label, provider
              FROM pg_seclabel WHERE (classoid, objoid) = (class, object)
            UNION ALL
            SELECT 0, 'ALTER %s %s DEPENDS ON EXTENSION %I;', extname::text, NULL
              FROM pg_depend JOIN pg_extension e ON e.oid = refobjid WHERE (classid, objid, deptype) = (class, object, 'x')
        ) AS found (part, template, first, second), pg_identify_object(class, object, part) ORDER BY part, template COLLATE "C");
END
$$;
COMMENT ON FUNCTION idmint_rebuild(regclass, oid, regclass)
    IS 'internal: the statements that create an object again, with NULLs among them';

-- Giving partitions back what the server loses when it widens their columns.

-- The server rebuilds the indexes and constraints of partitions without their comments, and gives
-- the indexes new names. Those are not known beforehand, hence the DO.
CREATE FUNCTION idmint_partition_repairs(columns idmint_column[]) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH children AS (
        SELECT DISTINCT rel FROM unnest(columns) WHERE inherited AND narrow
    ), indexes AS (
        SELECT rel, indexrelid::regclass AS index, i.relname, concat_ws('_', t.relname,
                   (SELECT string_agg(attname, '_' ORDER BY attnum) FROM pg_attribute
                     WHERE attrelid = indexrelid AND NOT indisprimary)) AS usual_stem
          FROM children
          JOIN pg_class t ON t.oid = rel
          JOIN pg_index ON indrelid = rel
          JOIN pg_class i ON i.oid = indexrelid AND i.relispartition
    )
    SELECT format('DO %L;', format(
               'DECLARE i pg_catalog.regclass := (SELECT relid FROM pg_catalog.pg_partition_tree(%L), '
               'pg_catalog.pg_index WHERE indexrelid = relid::pg_catalog.oid AND indrelid = '
               '%L::pg_catalog.regclass::pg_catalog.oid); BEGIN IF pg_catalog.to_regclass(%L) IS NULL '
               'THEN EXECUTE pg_catalog.concat(''ALTER INDEX '', i, %L); END IF; END',
               pg_partition_root(index), rel, index, format(' RENAME TO %I', relname)))
      FROM indexes WHERE regexp_replace(relname, '_(pkey|key|idx)$', '') <> usual_stem
    UNION ALL
    SELECT format('COMMENT ON INDEX %s IS %L;', index, description)
      FROM indexes, obj_description(index, 'pg_class') AS description WHERE description IS NOT NULL
    UNION ALL
    SELECT format('COMMENT ON CONSTRAINT %I ON %s IS %L;', conname, rel, description)
      FROM children JOIN pg_constraint c ON conrelid = rel,
           obj_description(c.oid, 'pg_constraint') AS description WHERE description IS NOT NULL
$$;
COMMENT ON FUNCTION idmint_partition_repairs(idmint_column[])
    IS 'internal: statements that give partitions their index names and comments back';

-- What would make a conversion fail, or the next INSERT after it. Expressions are tried as the owner of their table.

CREATE FUNCTION idmint_convert_obstacles(columns idmint_column[], dependents idmint_dependent[]) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH widened AS (SELECT * FROM unnest(columns) WHERE narrow), rebuilt AS (
        SELECT class, object, host, pg_describe_object(class, object, 0) AS name, relkind, relowner, relnamespace
          FROM unnest(dependents) LEFT JOIN pg_class ON oid = host
    )
    SELECT format('%s depends on a column or view that must change', name)
      FROM rebuilt
     WHERE (relkind IN ('v', 'm') OR class = ANY ('{pg_trigger, pg_policy, pg_rewrite}'::regclass[])) IS NOT TRUE
    UNION
    SELECT format('%s belongs to an extension', name)
      FROM rebuilt JOIN pg_depend ON (classid, objid, deptype) = (class, object, 'e')
    UNION
    SELECT format('%s belongs to another role', host) FROM rebuilt WHERE NOT pg_has_role(relowner, 'USAGE')
    UNION
    SELECT format('you may not create %s again in its schema', name)
      FROM rebuilt WHERE object = host AND NOT has_schema_privilege(relnamespace, 'CREATE')
    UNION
    SELECT format('%s has grants that only role %s can give again', name, grantor::regrole)
      FROM rebuilt, @extschema@.idmint_grants(host) WHERE object = host AND NOT pg_has_role(grantor, 'MEMBER')
    UNION
    SELECT format('column %I of %s is generated from %I', generated, rel, attname)
      FROM widened, LATERAL (SELECT name FROM @extschema@.idmint_generated_from(rel, attnum)) AS g (generated)
    UNION
    SELECT format('%s.%I is part of a partition key', rel, attname)
      FROM widened JOIN pg_depend ON (classid, objid, objsubid, refobjid, deptype) = ('pg_class'::regclass, rel, attnum, rel, 'i')
    UNION
    SELECT format('%s.%I is of type %s', rel, attname, atttypid::regtype)
      FROM widened JOIN pg_attribute USING (attname)
     WHERE attrelid = rel AND atttypid NOT IN ('smallint'::regtype, 'integer'::regtype)
    UNION
    SELECT format('%s.%I stores rows of %s', attrelid::regclass, a.attname, rel)
      FROM widened JOIN pg_class own ON own.oid = rel JOIN pg_type t ON t.oid = own.reltype, unnest(ARRAY[t.oid, typarray]) AS used
      JOIN pg_depend ON (refclassid, refobjid, classid) = ('pg_type'::regclass, used, 'pg_class'::regclass)
      JOIN pg_attribute a ON (attrelid, a.attnum) = (objid, objsubid)
      JOIN pg_class holder ON holder.oid = attrelid
     WHERE holder.relkind IN ('r', 'p', 'm') AND attrelid NOT IN (SELECT object FROM rebuilt)
    UNION
    SELECT format(CASE reloftype WHEN 0 THEN '%s belongs to another role' ELSE '%s is a typed table' END, rel)
      FROM widened JOIN pg_class ON oid = rel WHERE NOT pg_has_role(relowner, 'USAGE') OR reloftype <> 0
$$;
COMMENT ON FUNCTION idmint_convert_obstacles(idmint_column[], idmint_dependent[])
    IS 'internal: what cannot be widened or rebuilt';

CREATE FUNCTION idmint_value_obstacles(columns idmint_column[], sample bigint) RETURNS SETOF text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    rule record;
    passes boolean;
BEGIN
    FOR rule IN
        SELECT rel, tests.*, (
                   SELECT string_agg(CASE a.attnum WHEN keys.attnum THEN sample || '::bigint'
                                                   ELSE format('(NULL::%s).%I', rel, a.attname) END
                                     || ' AS ' || quote_ident(a.attname), ', ')
                     FROM pg_attribute a WHERE attrelid = rel AND a.attnum > 0 AND NOT attisdropped) AS new_row
          FROM unnest(columns) AS keys, LATERAL (
                   SELECT pg_get_expr(conbin, conrelid), format('constraint %I on %s would refuse new IDs', conname, rel)
                     FROM pg_constraint WHERE (conrelid, contype, conkey) = (rel, 'c', ARRAY[attnum])
                   UNION ALL
                   SELECT format('%I::%s IS NOT NULL', a.attname, atttypid::regtype),
                          format('domain %s of %s.%I would refuse new IDs', atttypid::regtype, rel, a.attname)
                     FROM pg_attribute a JOIN pg_type t ON t.oid = atttypid
                    WHERE (attrelid, a.attnum) = (rel, keys.attnum) AND typtype = 'd' AND NOT narrow
                   UNION ALL
                   SELECT format('pg_column_size(%s) >= 0', expression),
                          format('column %I of %s cannot be generated from new IDs', name, rel)
                     FROM @extschema@.idmint_generated_from(rel, attnum) WHERE NOT narrow
                   UNION ALL
                   SELECT format('pg_column_size(ROW(%s)) > 0', pg_get_expr(indexprs, rel)),
                          format('index %s cannot be computed for new IDs', indexrelid::regclass)
                     FROM pg_index WHERE indrelid = rel AND indexprs IS NOT NULL
                   UNION ALL
                   SELECT (SELECT coalesce(string_agg(coalesce(pg_get_partition_constraintdef(inhrelid), 'true'), ' OR '), 'false')
                             FROM pg_inherits WHERE inhparent = rel),
                          format('%s has no partition for new IDs; see idmint_create_partitions', rel)
                     FROM pg_partitioned_table
                    WHERE (partrelid, partnatts, partattrs[0]) = (rel, 1, attnum) AND partstrat <> 'h' AND NOT narrow AND NOT inherited
               ) AS tests (test, obstacle)
    LOOP
        BEGIN
            passes := @extschema@.idmint_as_owner(rule.rel, format('SELECT %s FROM (SELECT %s) AS new', rule.test, rule.new_row))::boolean;
        EXCEPTION
            WHEN data_exception OR check_violation THEN passes := false;
            -- A function that takes no bigint is found by idmint_type_obstacles. Another role's table may not be tried.
            WHEN syntax_error_or_access_rule_violation THEN passes := NULL;
        END;
        IF NOT passes THEN
            RETURN NEXT rule.obstacle;
        END IF;
    END LOOP;
END
$$;
COMMENT ON FUNCTION idmint_value_obstacles(idmint_column[], bigint) IS 'internal: what would refuse a new ID';

CREATE FUNCTION idmint_query_of(class regclass, object oid, host regclass) RETURNS text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT rtrim(pg_get_viewdef(host), ';') WHERE class = 'pg_class'::regclass AND object = host
    UNION ALL
    SELECT format('SELECT %s FROM %s', expressions, host) FROM (
        SELECT concat_ws(', ', pg_get_expr(polqual, host), pg_get_expr(polwithcheck, host))
          FROM pg_policy WHERE (tableoid, oid) = (class, object)
        UNION ALL
        SELECT pg_get_expr(conbin, host) FROM pg_constraint WHERE (tableoid, oid) = (class, object)
        UNION ALL
        SELECT concat_ws(', ', pg_get_expr(indexprs, host), pg_get_expr(indpred, host))
          FROM pg_index WHERE ('pg_class'::regclass, indexrelid) = (class, object)
    ) AS found (expressions) WHERE expressions <> ''
    UNION ALL
    SELECT format('SELECT %s FROM %s AS old, %2$s AS new', substring(pg_get_triggerdef(oid) FROM ' WHEN (.*) EXECUTE FUNCTION '), host)
      FROM pg_trigger WHERE (tableoid, oid) = (class, object) AND tgqual IS NOT NULL
$$;
COMMENT ON FUNCTION idmint_query_of(regclass, oid, regclass) IS 'internal: a query that has the expressions of an object in it';

-- Each object's expressions are parsed against WITH queries that stand in for the tables and views as they will be.
CREATE FUNCTION idmint_type_obstacles(columns idmint_column[], dependents idmint_dependent[]) RETURNS SETOF text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    -- For each such relation, by its OID: its level and its query.
    stand_ins constant jsonb := (
        SELECT jsonb_object_agg(rel::oid, jsonb_build_array(level, query)) FROM (
            SELECT rel, 0, format('SELECT %s FROM %s', (
                       SELECT string_agg(quote_ident(attname) || CASE WHEN attnum = ANY (attnums) THEN '::bigint' ELSE '' END,
                                         ', ' ORDER BY attnum)
                         FROM pg_attribute WHERE attrelid = rel AND attnum > 0 AND NOT attisdropped), rel)
              FROM (SELECT rel, array_agg(attnum) FROM unnest(columns) WHERE narrow GROUP BY rel) AS tables (rel, attnums)
            UNION ALL
            SELECT host, level, @extschema@.idmint_query_of(class, object, host) FROM unnest(dependents) WHERE object = host
        ) AS found (rel, level, query));
    tried record;
    used record;
    query text;
BEGIN
    FOR tried IN
        SELECT * FROM (SELECT class, object, host FROM unnest(dependents)
                       UNION
                       SELECT class, object, host
                         FROM unnest(columns), @extschema@.idmint_users_of('pg_class'::regclass, rel::oid, attnum::integer)
                        WHERE narrow) AS objects,
                      @extschema@.idmint_query_of(class, object, host) AS own
         WHERE own IS NOT NULL
    LOOP
        query := format('last AS (%s) SELECT', tried.own);
        FOR used IN
            WITH RECURSIVE below (class, object) AS (
                VALUES (tried.class::oid, tried.object)
                UNION
                SELECT refclassid, refobjid
                  FROM below,
                       LATERAL (SELECT class, object UNION ALL SELECT tableoid, oid FROM pg_rewrite WHERE ev_class = object) AS own (c, o)
                  JOIN pg_depend ON (classid, objid, refclassid) = (c, o, 'pg_class'::regclass)
            )
            SELECT object::regclass::text AS name, stand_ins -> object::text AS stand_in,
                   (SELECT quote_ident(relname) FROM pg_class WHERE oid = object) AS short
              FROM below WHERE object <> tried.object AND stand_ins ? object::text
             ORDER BY stand_ins -> object::text -> 0 DESC
        LOOP
            query := format('%s AS (%s), %s', used.short, used.stand_in ->> 1, regexp_replace(
                query, '(?<=[ (])' || regexp_replace(used.name, E'\\W', E'\\\\\\&', 'g') || E'(?![\\w$(])',
                replace(used.short, E'\\', E'\\\\'), 'g'));
        END LOOP;
        BEGIN
            PERFORM @extschema@.idmint_as_owner(tried.host, 'WITH ' || query);
        EXCEPTION
            WHEN undefined_function OR ambiguous_function OR datatype_mismatch OR cannot_coerce THEN
                RETURN NEXT format('%s cannot take a bigint: %s', pg_describe_object(tried.class, tried.object, 0), sqlerrm);
            -- A stand-in has no primary key and no system columns.
            WHEN syntax_error_or_access_rule_violation OR feature_not_supported THEN NULL;
        END;
    END LOOP;
END
$$;
COMMENT ON FUNCTION idmint_type_obstacles(idmint_column[], idmint_dependent[])
    IS 'internal: what passes a widened column to something that takes only an integer';

-- What may still hold a key in 32 bits after a conversion. The catalog does not record it, so names are the evidence.

CREATE FUNCTION idmint_convert_notes(tables regclass[], cols name[], columns idmint_column[], dependents idmint_dependent[])
RETURNS SETOF text STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY
    -- Names are compared without case and underscores, and a table's also in the singular.
    WITH own AS (
        SELECT lower(replace(relname, '_', '')) COLLATE "C" AS plural, lower(replace(col, '_', '')) COLLATE "C" AS key
          FROM unnest(tables, cols) AS keys (tbl, col) JOIN pg_class ON oid = tbl
    ), endings AS (
        SELECT stem || tail AS ending
          FROM own, unnest(ARRAY['id', key]) AS tail,
               unnest(ARRAY[plural, regexp_replace(plural, 's$', ''), regexp_replace(plural, 'es$', ''),
                            regexp_replace(plural, 'ies$', 'y')]) AS stem
        UNION SELECT key FROM own WHERE key <> 'id'
    ), narrow_types AS (
        SELECT unnest('{smallint, integer, smallint[], integer[]}'::regtype[])::oid
    ), integers AS (
        SELECT attrelid, attname, format('%s.%I', attrelid::regclass, attname) AS name, lower(replace(attname, '_', '')) AS plain,
               attlen < 0 AS is_array
          FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
         WHERE atttypid IN (TABLE narrow_types) AND attnum > 0 AND attinhcount = 0 AND relkind IN ('r', 'p') AND relpersistence <> 't'
           AND c.oid >= 16384 AND (attrelid, attnum) NOT IN (SELECT rel::oid, attnum FROM unnest(columns))
           AND (attrelid, attnum) NOT IN (SELECT conrelid, unnest(conkey) FROM pg_constraint WHERE contype = 'f')
    ), routines AS MATERIALIZED (
        SELECT p.oid, proname, proargnames, lower(prosrc) AS source,
               (coalesce(proallargtypes, proargtypes::oid[]) || prorettype) && array(TABLE narrow_types) AS has_integers,
               array(SELECT btrim(word[1], '"') FROM regexp_matches(lower(prosrc), '"[^"]+"|[[:alnum:]_$]+', 'g') AS word) AS words
          FROM pg_proc p
         WHERE p.oid >= 16384 AND p.oid NOT IN (SELECT objid FROM pg_depend WHERE classid = 'pg_proc'::regclass AND deptype = 'e')
    ), changed AS (
        SELECT oid, lower(relname) AS name FROM pg_class
         WHERE oid IN (SELECT rel FROM unnest(columns) UNION SELECT host FROM unnest(dependents) WHERE object = host)
    ), named_like_keys AS (
        SELECT name, routine
          FROM (SELECT name, NULL::oid, plain FROM integers
                UNION ALL
                SELECT NULL, oid, lower(replace(unnest(proargnames), '_', '')) FROM routines WHERE has_integers
               ) AS names (name, routine, plain),
               regexp_replace(plain, 'ids$', 'id') AS singular, generate_series(1, length(singular)) AS start
         WHERE substr(singular, start) IN (TABLE endings)
    ), notes (note) AS (
        SELECT format(CASE WHEN is_array THEN '%s looks like an array of keys, and is not widened.'
                           ELSE '%s looks like a reference but has no foreign key, so it is not widened.' END, name)
          FROM integers
         WHERE name IN (SELECT name FROM named_like_keys) OR is_array AND plain IN (SELECT plural FROM own)
            OR plain = 'parentid' AND attrelid IN (SELECT unnest(tables))
        UNION
        SELECT format('%s looks like a reference to any of several tables, and is not widened.', name)
          FROM integers
         WHERE plain LIKE '%id' AND EXISTS (
                   SELECT FROM pg_attribute kind, lower(replace(kind.attname, '_', '')) AS beside
                    WHERE kind.attrelid = integers.attrelid
                      AND (beside IN (left(plain, -2) || 'type', left(plain, -2) || 'kind', left(plain, -2) || 'table')
                           OR (plain, beside) = ('objectid', 'contenttypeid')))
        UNION
        SELECT format('Function %s may hold a key in an integer.', oid::regprocedure)
          FROM routines
         WHERE oid IN (SELECT routine FROM named_like_keys)
            OR (oid IN (SELECT r.oid FROM routines r, unnest(words) AS word WHERE word IN (SELECT name FROM changed))
                OR oid IN (SELECT tgfoid FROM pg_trigger WHERE tgrelid IN (SELECT oid FROM changed)))
           AND (has_integers OR words && '{integer, int, int4, smallint, int2}'
                OR oid IN (SELECT r.oid FROM routines r, unnest(words) AS word
                            WHERE word IN (SELECT lower(proname) FROM routines WHERE has_integers)))
        UNION
        SELECT format('View %s casts to integer, perhaps a key.', host)
          FROM unnest(dependents) WHERE object = host AND pg_get_viewdef(host) ~ '[)]::(integer|smallint)'
    )
    SELECT note FROM notes ORDER BY note COLLATE "C";
END
$$;
COMMENT ON FUNCTION idmint_convert_notes(regclass[], name[], idmint_column[], idmint_dependent[])
    IS 'internal: the columns, functions and views that a conversion cannot mend';

-- The serial and identity keys themselves.

CREATE FUNCTION idmint_counted_columns(tbl regclass)
RETURNS TABLE (col name, expression text, identity text, inherited boolean)
STABLE ROWS 1 LANGUAGE sql SET search_path = pg_catalog, pg_temp SET quote_all_identifiers = off AS $$
    SELECT attname, expression, CASE attidentity WHEN 'a' THEN 'ALWAYS' WHEN 'd' THEN 'BY DEFAULT' END, attinhcount > 0
      FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum), pg_get_expr(adbin, adrelid) AS expression
     WHERE attrelid = tbl AND CASE WHEN attidentity <> '' OR expression ~ '^nextval[(].*::regclass[)]$'
                                   THEN @extschema@.idmint_base_type(tbl, attname) = ANY ('{smallint, integer, bigint}'::regtype[]) END
$$;
COMMENT ON FUNCTION idmint_counted_columns(regclass) IS 'internal: the serial and identity columns of a table';

CREATE FUNCTION idmint_counted_keys(tables regclass[], OUT tbl regclass, OUT col name) RETURNS SETOF record
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF tables IS NULL OR array_position(array(SELECT unnest(tables)), NULL) > 0 THEN
        RAISE null_value_not_allowed USING MESSAGE = 'tables must not be NULL, nor hold one';
    END IF;
    FOR tbl IN SELECT listed FROM unnest(tables) AS listed GROUP BY listed ORDER BY listed::text COLLATE "C" LOOP
        IF (SELECT relkind IN ('r', 'p') FROM pg_class WHERE oid = tbl) IS NOT TRUE THEN
            RAISE wrong_object_type USING MESSAGE = format('%s is not a table', tbl);
        END IF;
        RETURN QUERY
        SELECT tbl, attname FROM @extschema@.idmint_counted_columns(tbl) AS counted
          JOIN pg_attribute ON (attrelid, attname) = (tbl, counted.col)
         WHERE NOT inherited AND (SELECT attnum = ANY (conkey) FROM pg_constraint WHERE conrelid = tbl AND contype = 'p') IS NOT FALSE
         ORDER BY attnum;
    END LOOP;
END
$$;
COMMENT ON FUNCTION idmint_counted_keys(regclass[])
    IS 'internal: those of these tables'' counted columns that are in the primary key, or all where there is none';

CREATE FUNCTION idmint_highest_value(tbl regclass, col name, layout id_layout) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
DECLARE
    first_new constant bigint := @extschema@.snowflake_make(clock_timestamp(), 0, 0, layout);
    ends bigint[];
BEGIN
    IF (SELECT relforcerowsecurity FROM pg_class WHERE oid = tbl) AND current_setting('is_superuser')::boolean THEN
        -- Its owner cannot see every row. This reads them without a query, which could run the owner's code.
        SELECT ARRAY[0, max(@extschema@.snowflake_min(@extschema@.idmint_newest_id(member, attnum, layout), layout))] INTO ends
          FROM @extschema@.idmint_descendants(tbl) AS member JOIN pg_attribute ON attrelid = member AND attname = col COLLATE "C";
    ELSE
        ends := @extschema@.idmint_as_owner(tbl, format('SELECT ARRAY[min(%1$I), max(%1$I)] FROM %2$s', col, tbl))::bigint[];
    END IF;
    IF ends[2] >= first_new AND first_new >= 0 OR ends[1] < 0 AND @extschema@.idmint_has_era(layout) THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('values in column "%s" of %s could meet future IDs', col, tbl),
            DETAIL = format('They run from %s to %s, and new IDs would start at %s.', ends[1], ends[2], first_new),
            HINT = 'Choose a layout with an earlier epoch, and with no era if there are negative values.';
    END IF;
    RETURN ends[2];
END
$$;
COMMENT ON FUNCTION idmint_highest_value(regclass, name, id_layout)
    IS 'internal: the highest value in a column, unless its values could meet new IDs';

CREATE FUNCTION idmint_convert_key(tbl regclass, col name, layout id_layout, OUT statements text[], OUT way_back text[], OUT note text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    alter_column constant text := format('ALTER TABLE %s ALTER COLUMN %I', tbl, col);
    highest constant bigint := @extschema@.idmint_highest_value(tbl, col, layout);
    sequence constant pg_sequence := (SELECT s FROM pg_sequence s WHERE seqrelid = pg_get_serial_sequence(tbl::text, col)::regclass);
    old record;
    next numeric;
BEGIN
    SELECT * INTO old FROM @extschema@.idmint_counted_columns(tbl) AS counted WHERE counted.col = idmint_convert_key.col COLLATE "C";
    statements := ARRAY[format('%s SET DEFAULT %s(%L);', alter_column, '@extschema@.snowflake_generate', layout)];
    IF old.identity IS NULL THEN
        way_back := ARRAY[format('%s SET DEFAULT %s;', alter_column, old.expression)];
        note := format('%s.%I no longer calls %s. Code that uses that sequence, or currval or lastval, must use RETURNING.',
                       tbl, col, old.expression);
        IF sequence.seqmax < 9223372036854775807 THEN
            -- Fixtures set a column's sequence to its highest value.
            statements := statements || format('ALTER SEQUENCE %s AS bigint MAXVALUE 9223372036854775807;', sequence.seqrelid::regclass);
        END IF;
        RETURN;
    END IF;

    next := coalesce(pg_sequence_last_value(sequence.seqrelid)::numeric + sequence.seqincrement, sequence.seqstart);
    IF sequence.seqincrement > 0 AND highest >= next THEN
        next := next + (div(highest - next, sequence.seqincrement) + 1) * sequence.seqincrement;
    END IF;
    statements := format('%s DROP IDENTITY;', alter_column) || statements;
    way_back := ARRAY[format('%s DROP DEFAULT;', alter_column), format(
        '%s ADD GENERATED %s AS IDENTITY (SEQUENCE NAME %s START WITH %s INCREMENT BY %s MINVALUE %s%s CACHE %s%s);',
        alter_column, old.identity, sequence.seqrelid::regclass, next, sequence.seqincrement, sequence.seqmin,
        CASE WHEN sequence.seqmax NOT IN (32767, 2147483647) THEN ' MAXVALUE ' || sequence.seqmax END,
        sequence.seqcache, CASE WHEN sequence.seqcycle THEN ' CYCLE' END)];
    note := format('%s.%I loses its identity and sequence %s. Code that uses that, or currval or lastval, must use RETURNING.',
                   tbl, col, sequence.seqrelid::regclass);
END
$$;
COMMENT ON FUNCTION idmint_convert_key(regclass, name, id_layout)
    IS 'internal: the statements that change a key''s default, those that undo them, and what to know about it';

-- Locking all that a conversion changes.

CREATE FUNCTION idmint_convert_locks(tables regclass[], columns idmint_column[], dependents idmint_dependent[]) RETURNS regclass[]
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE widened AS (SELECT * FROM unnest(columns) WHERE narrow), wanted (rel) AS (
        SELECT @extschema@.idmint_descendants(tbl)::oid FROM unnest(tables) AS tbl
        UNION SELECT rel FROM widened
        UNION SELECT host FROM unnest(dependents)
        UNION SELECT confrelid FROM widened JOIN pg_constraint ON conrelid = rel AND attnum = ANY (conkey)
    ), ranked (rel, depth) AS (
        -- An INSERT locks its table and then the one that it refers to, so this order does too.
        SELECT rel, 0 FROM wanted
        UNION
        SELECT confrelid, depth + 1 FROM ranked JOIN pg_constraint ON conrelid = rel AND confrelid NOT IN (0, rel) WHERE depth < 8
    )
    SELECT array_agg(rel::regclass ORDER BY depth, rel::regclass::text COLLATE "C")
      FROM (SELECT rel, max(depth) FROM ranked WHERE rel IN (TABLE wanted) GROUP BY rel) AS deepest (rel, depth) JOIN pg_class ON oid = rel
     WHERE relkind <> 'f' AND (pg_has_role(relowner, 'USAGE') OR has_table_privilege(rel, 'UPDATE'))
$$;
COMMENT ON FUNCTION idmint_convert_locks(regclass[], idmint_column[], idmint_dependent[])
    IS 'internal: the tables and views that a conversion locks, in order';

-- Whoever waits while it holds other locks can close a circle. So it waits in earnest only for its first lock. If
-- another takes long, it lets all go before the server would look for a deadlock, and starts with that one.
CREATE FUNCTION idmint_lock_all(relations regclass[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    patience constant text := current_setting('lock_timeout');
    first regclass := relations[1];
    rel regclass;
    deadline timestamptz;
BEGIN
    LOOP
        deadline := NULL;
        BEGIN
            FOREACH rel IN ARRAY first || relations LOOP
                -- LOCK on a view would lock all its tables too, and refuses a materialized one.
                EXECUTE (SELECT format(CASE WHEN relkind IN ('v', 'm') THEN 'ALTER TABLE %s OWNER TO %s'
                                            ELSE 'LOCK TABLE ONLY %s IN ACCESS EXCLUSIVE MODE' END, rel, relowner::regrole)
                           FROM pg_class WHERE oid = rel);
                deadline := coalesce(deadline, clock_timestamp() + current_setting('deadlock_timeout')::interval / 2);
                PERFORM set_config('lock_timeout', greatest(1, round(extract(epoch FROM deadline - clock_timestamp()) * 1000))::text, true);
            END LOOP;
            PERFORM set_config('lock_timeout', patience, true);
            RETURN;
        EXCEPTION WHEN lock_not_available THEN
            IF deadline IS NULL THEN
                RAISE;
            END IF;
            first := rel;
        END;
    END LOOP;
END
$$;
COMMENT ON FUNCTION idmint_lock_all(regclass[]) IS 'internal: locks tables and views against all use, without causing a deadlock';

-- Putting the script of a conversion together.

-- A line that has an actor runs with the rights of that table's owner, since it evaluates the table's expressions.
-- The settings make constants in the objects' definitions read back as they were.
CREATE FUNCTION idmint_convert_script(
    tables regclass[], cols name[], layout id_layout, OUT lines text[], OUT actors regclass[], OUT notes text[], OUT locks regclass[]
) LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET quote_all_identifiers = off SET jit = off
SET datestyle = 'ISO' SET intervalstyle = 'postgres' SET extra_float_digits = 3 AS $$
DECLARE
    columns constant @extschema@.idmint_column[] := array(SELECT @extschema@.idmint_key_columns(tables, cols));
    dependents constant @extschema@.idmint_dependent[] := array(SELECT @extschema@.idmint_dependents(columns));
    first_new constant bigint := @extschema@.snowflake_make(clock_timestamp(), 0, 0, layout);
    obstacles text;
BEGIN
    SELECT string_agg(obstacle, E'\n' ORDER BY obstacle COLLATE "C") INTO obstacles FROM (
        SELECT format('%s belongs to another role', oid::regclass)
          FROM pg_class WHERE oid = ANY (tables) AND NOT pg_has_role(relowner, 'USAGE')
        UNION SELECT @extschema@.idmint_convert_obstacles(columns, dependents)
        UNION SELECT @extschema@.idmint_type_obstacles(columns, dependents)
        UNION SELECT @extschema@.idmint_value_obstacles(columns, first_new)
    ) AS found (obstacle);
    IF obstacles IS NOT NULL THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = CASE cardinality(tables) WHEN 1 THEN format('cannot convert column "%s" of %s', cols[1], tables[1])
                                               ELSE format('cannot convert these %s keys', cardinality(tables)) END,
            DETAIL = obstacles,
            HINT = 'Drop or change what is listed, convert, and create it again, all in one transaction.';
    END IF;

    locks := @extschema@.idmint_convert_locks(tables, columns, dependents);
    WITH keys AS (
        SELECT n, key.*
          FROM unnest(tables, cols) WITH ORDINALITY AS k (tbl, col, n), @extschema@.idmint_convert_key(tbl, col, layout) AS key
    ), objects AS (
        SELECT row_number() OVER (ORDER BY level, identity COLLATE "C", type) AS n, upper(type) AS type, identity, creation, details,
               -- The parts of a view go with it, and a partition's trigger with its parent's.
               creation[1] IS NOT NULL AND type IN ('view', 'materialized view', 'trigger', 'policy', 'rule') AS is_dropped
          FROM unnest(dependents), pg_identify_object(class, object, 0), @extschema@.idmint_rebuild(class, object, host)
    ), rewrites AS (
        SELECT row_number() OVER (ORDER BY rel NOT IN (SELECT unnest(tables)), rel::text COLLATE "C") AS n, rel,
               string_agg(format('ALTER COLUMN %I TYPE bigint', attname), ', ' ORDER BY attnum) AS changes,
               (SELECT pg_size_pretty(sum(pg_total_relation_size(member))) FROM @extschema@.idmint_descendants(rel) AS member) AS size
          FROM unnest(columns) WHERE narrow AND NOT inherited GROUP BY rel
    ), told (all_notes) AS (
        SELECT array(SELECT @extschema@.idmint_convert_notes(tables, cols, columns, dependents))
            || array(SELECT note FROM keys ORDER BY n)
            || format('Old values stay, and read as the date of the layout''s epoch, %s. '
                      'Keep the column that says when those rows were made.',
                      @extschema@.snowflake_timestamp(0::bigint, layout))
            || 'The application''s own 32-bit fields, such as Django''s AutoField, cannot hold new IDs. Widen its models first.'::text
            || array(SELECT 'JavaScript rounds new IDs that reach it as numbers in JSON. Send them as strings.'
                      WHERE @extschema@.snowflake_max('infinity'::timestamptz, layout) NOT BETWEEN 0 AND 9007199254740991)
    ), steps (phase, n, texts, actor) AS (
        SELECT 1, 0::bigint, ARRAY['BEGIN;', '-- Until the COMMIT, nobody can read or write these tables.',
                   format('LOCK TABLE %s IN ACCESS EXCLUSIVE MODE;', string_agg('ONLY ' || rel, ', ' ORDER BY n))], NULL::regclass
          FROM unnest(locks) WITH ORDINALITY AS locked (rel, n) JOIN pg_class ON oid = rel WHERE relkind IN ('r', 'p')
        UNION ALL
        SELECT 2, -n, ARRAY[format('DROP %s %s;', type, identity)], NULL FROM objects WHERE is_dropped
        UNION ALL
        SELECT 3, n, ARRAY[format('-- Rewrites %s, %s with its indexes, and checks its foreign keys again.', rel, size),
                           format('ALTER TABLE %s %s;', rel, changes), format('ANALYZE %s;', rel)], rel FROM rewrites
        UNION ALL
        SELECT 4, 0, array(SELECT @extschema@.idmint_partition_repairs(columns)), NULL
        UNION ALL
        SELECT 5, n, statements, NULL FROM keys
        UNION ALL
        SELECT 6, n, creation, NULL FROM objects
        UNION ALL
        SELECT 7, n, details, NULL FROM objects
        UNION ALL
        SELECT 8, 0, 'COMMIT;'::text || array(SELECT '-- ' || unnest(all_notes)) || '-- To go back (the columns stay bigint):'::text, NULL
          FROM told
        UNION ALL
        SELECT 9, n, array(SELECT '--   ' || unnest(way_back)), NULL FROM keys
    )
    -- A line break in a name would end a comment.
    SELECT array_agg(CASE WHEN starts_with(line, '--') THEN translate(line, E'\r\n', '  ') ELSE line END ORDER BY phase, n, place),
           array_agg(actor ORDER BY phase, n, place), (TABLE told)
      INTO lines, actors, notes
      FROM steps, unnest(texts) WITH ORDINALITY AS t (line, place) WHERE line IS NOT NULL;
END
$$;
COMMENT ON FUNCTION idmint_convert_script(regclass[], name[], id_layout)
    IS 'internal: the statements and comments of a conversion, its warnings and its locks';

-- Moving serial and identity keys to generated IDs.

-- These functions keep the caller's search_path, which event triggers and the tables' own expressions may need.
-- So they name nothing without its schema.
CREATE FUNCTION idmint_convert_keys(tables regclass[], cols name[], dry_run boolean, layout id_layout) RETURNS SETOF text
LANGUAGE plpgsql AS $$
DECLARE
    script pg_catalog.record;
    step pg_catalog.record;
    note pg_catalog.text;
BEGIN
    script := @extschema@.idmint_convert_script(tables, cols, layout);
    IF NOT dry_run THEN
        PERFORM @extschema@.snowflake_nextval(layout);  -- fails now, rather than in the next INSERT
        PERFORM @extschema@.idmint_lock_all(script.locks);
        script := @extschema@.idmint_convert_script(tables, cols, layout);
        FOR step IN
            SELECT * FROM ROWS FROM (pg_catalog.unnest(script.lines), pg_catalog.unnest(script.actors)) AS steps (line, actor)
             WHERE line OPERATOR(pg_catalog.!~) '^(--|BEGIN;|COMMIT;)'
        LOOP
            IF step.actor IS NULL THEN
                EXECUTE step.line;
            ELSE
                PERFORM @extschema@.idmint_as_owner(step.actor, step.line);
            END IF;
        END LOOP;
    END IF;
    -- Migration tools discard the rows that a statement returns.
    FOREACH note IN ARRAY script.notes LOOP
        RAISE WARNING '%', note;
    END LOOP;
    RETURN QUERY SELECT pg_catalog.unnest(script.lines);
END
$$;
COMMENT ON FUNCTION idmint_convert_keys(regclass[], name[], boolean, id_layout)
    IS 'internal: returns the script of a conversion, and may run it';

CREATE FUNCTION idmint_convert(
    tbl regclass, col name, dry_run boolean DEFAULT true, layout id_layout DEFAULT 'twitter'
) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    stored constant pg_catalog.name := @extschema@.idmint_column_name(tbl, col);
    inherited boolean;
BEGIN
    IF tbl IS NULL OR col IS NULL OR layout IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'tbl, col and layout must not be NULL';
    END IF;
    PERFORM @extschema@.idmint_base_type(tbl, stored);
    SELECT counted.inherited INTO inherited FROM @extschema@.idmint_counted_columns(tbl) AS counted
     WHERE counted.col OPERATOR(pg_catalog.=) stored COLLATE pg_catalog."C";
    IF NOT inherited THEN
        RETURN QUERY SELECT @extschema@.idmint_convert_keys(ARRAY[tbl], ARRAY[stored], dry_run, layout);
    ELSIF inherited THEN
        RAISE 'column "%" of % is inherited', stored, tbl USING ERRCODE = 'wrong_object_type', HINT = 'Convert the parent table.';
    ELSIF @extschema@.idmint_default_layout(tbl, stored) OPERATOR(@extschema@.=) layout THEN
        RAISE NOTICE 'column "%" of % already takes its IDs from this layout', stored, tbl;
    ELSE
        RAISE 'column "%" of % is not a serial or identity column', stored, tbl USING
            ERRCODE = 'wrong_object_type', HINT = 'A bigint column with no sequence needs only ALTER COLUMN ... SET DEFAULT.';
    END IF;
END
$$;
COMMENT ON FUNCTION idmint_convert(regclass, name, boolean, id_layout)
    IS 'moves a serial or identity column to generated IDs; by default only returns the script';

CREATE FUNCTION idmint_convert_tables(tables regclass[], dry_run boolean DEFAULT true, layout id_layout DEFAULT 'twitter')
RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    keys pg_catalog.record;
BEGIN
    SELECT pg_catalog.array_agg(tbl) AS tables, pg_catalog.array_agg(col) AS cols INTO keys FROM @extschema@.idmint_counted_keys(tables);
    IF layout IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'layout must not be NULL';
    ELSIF keys.tables IS NULL THEN
        RAISE NOTICE 'these tables have no serial or identity key';
    ELSE
        RETURN QUERY SELECT @extschema@.idmint_convert_keys(keys.tables, keys.cols, dry_run, layout);
    END IF;
END
$$;
COMMENT ON FUNCTION idmint_convert_tables(regclass[], boolean, id_layout)
    IS 'moves every serial and identity key of some tables to generated IDs; by default only returns the script';

-- What a backfill checks, and waits for, before it changes a row.

CREATE FUNCTION idmint_backfill_root(tbl regclass, col name) RETURNS regclass
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE above (rel, height) AS (
        SELECT tbl::oid, 0
        UNION ALL
        SELECT inhparent, height + 1 FROM above JOIN pg_inherits ON inhrelid = rel
          JOIN pg_attribute ON attrelid = inhparent AND attname = col COLLATE "C"
    )
    SELECT rel::regclass FROM above ORDER BY height DESC, rel LIMIT 1
$$;
COMMENT ON FUNCTION idmint_backfill_root(regclass, name)
    IS 'internal: the topmost table with this column, within which its IDs must differ';

-- The definer's rights are needed to see when other roles' transactions began. One that is prepared,
-- or has track_activities off, shows no start.
CREATE FUNCTION idmint_backfill_writers(tbl regclass) RETURNS TABLE (transaction text, began timestamptz)
STRICT SECURITY DEFINER LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT DISTINCT CASE WHEN pid IS NULL THEN 'prepared' ELSE virtualtransaction END, xact_start
      FROM pg_locks LEFT JOIN pg_stat_activity USING (pid)
     WHERE mode = 'RowExclusiveLock' AND pid IS DISTINCT FROM pg_backend_pid()
       AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
       AND relation IN (SELECT @extschema@.idmint_descendants(tbl))
$$;
COMMENT ON FUNCTION idmint_backfill_writers(regclass) IS 'internal: the open transactions that have written to a table';

-- A transaction as old as the rows may hold IDs of their ticks that nobody can see yet.
CREATE FUNCTION idmint_backfill_horizon(tbl regclass, clear_from timestamptz) RETURNS timestamptz
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    horizon timestamptz := clock_timestamp();
    older text[];
BEGIN
    PERFORM pg_stat_clear_snapshot();
    SELECT least(horizon, min(began) FILTER (WHERE began >= clear_from)),
           array_agg(transaction) FILTER (WHERE (began >= clear_from) IS NOT TRUE)
      INTO horizon, older FROM @extschema@.idmint_backfill_writers(tbl);
    IF older IS NOT NULL THEN
        RAISE NOTICE 'waiting for transactions that may have written to % since before %', tbl, clear_from;
        WHILE EXISTS (SELECT FROM @extschema@.idmint_backfill_writers(tbl) WHERE transaction = ANY (older || '{prepared}')) LOOP
            PERFORM pg_sleep(0.05);
        END LOOP;
    END IF;
    RETURN horizon;
END
$$;
COMMENT ON FUNCTION idmint_backfill_horizon(regclass, timestamptz)
    IS 'internal: waits for, and returns, a time from clear_from on before which all of a table''s IDs are visible';

CREATE FUNCTION idmint_backfill_kind(tbl regclass, col name, time_col name, layout id_layout, batch_size integer)
RETURNS idmint_kind LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    kind @extschema@.idmint_kind := @extschema@.idmint_kind_of(tbl, col);
    time_type constant regtype := @extschema@.idmint_base_type(tbl, time_col);
    distributed boolean;
BEGIN
    IF to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL THEN
        EXECUTE 'SELECT true FROM pg_dist_partition WHERE logicalrelid = $1' INTO distributed USING tbl;
    END IF;
    IF num_nulls(tbl, col, time_col) > 0 THEN
        RAISE null_value_not_allowed USING MESSAGE = 'tbl, col and time_col must not be NULL';
    ELSIF (batch_size BETWEEN 1 AND 1000000) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = 'batch_size must be 1 to 1000000';
    ELSIF kind.type IS NULL OR time_type <> ALL ('{timestamptz, timestamp, date}'::regtype[]) THEN
        RAISE datatype_mismatch USING
            MESSAGE = format('cannot fill a column of type %s from one of type %s', @extschema@.idmint_base_type(tbl, col), time_type),
            HINT = format('time_col must be a timestamptz, timestamp or date, and col one of: %s.',
                          (SELECT string_agg(type::text, ', ') FROM @extschema@.idmint_kinds()));
    ELSIF distributed THEN
        RAISE feature_not_supported USING
            MESSAGE = format('cannot fill %s, which Citus manages', tbl),
            DETAIL = 'A backfill finds rows by their place, and waits for their writers, on this server alone.',
            HINT = 'Fill it before distributing it, or call undistribute_table() first.';
    ELSIF kind.layout IS NOT NULL THEN
        layout := coalesce(layout, @extschema@.idmint_default_layout(tbl, col),
                           @extschema@.idmint_default_layout(@extschema@.idmint_backfill_root(tbl, col), col));
        IF layout IS NULL AND (SELECT atthasdef FROM pg_attribute WHERE attrelid = tbl AND attname = col COLLATE "C") THEN
            RAISE WARNING 'the default of column "%" shows no layout, so its IDs will be of layout %', col, kind.layout
                USING HINT = 'Pass the layout argument.';
        END IF;
        kind.layout := coalesce(layout, kind.layout);
    END IF;
    RETURN kind;
END
$$;
COMMENT ON FUNCTION idmint_backfill_kind(regclass, name, name, id_layout, integer)
    IS 'internal: checks the arguments of a backfill, and returns the kind and layout of its IDs';

CREATE FUNCTION idmint_backfill_survey(
    tbl regclass, col name, time_col name, node integer, layout id_layout,
    OUT remaining bigint, OUT clear_from timestamptz
) LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
DECLARE
    epoch constant timestamptz := coalesce(@extschema@.snowflake_timestamp(0::bigint, layout), 'epoch');
    timed bigint;
    earliest timestamptz;
    latest timestamptz;
BEGIN
    EXECUTE format('SELECT count(*), count(%1$I), min(%1$I), max(%1$I) FROM %2$s WHERE %3$I IS NULL',
                   time_col, tbl, col) INTO remaining, timed, earliest, latest;
    IF timed < remaining THEN
        RAISE null_value_not_allowed USING
            MESSAGE = format('column "%s" is NULL in %s of the rows to fill', time_col, remaining - timed),
            HINT = 'Give those rows a time first.';
    ELSIF earliest < epoch OR latest > clock_timestamp() THEN
        RAISE datetime_field_overflow USING
            MESSAGE = format('column "%s" has times before the epoch or in the future', time_col),
            DETAIL = format('They run from %s to %s, and the epoch is %s.', earliest, latest, epoch),
            HINT = 'Correct those rows, or choose a layout with an earlier epoch.';
    ELSIF layout IS NOT NULL THEN
        PERFORM @extschema@.snowflake_make(latest, coalesce(node, 0), 0, layout);  -- both must fit
        clear_from := latest;
    END IF;
END
$$;
COMMENT ON FUNCTION idmint_backfill_survey(regclass, name, name, integer, id_layout)
    IS 'internal: checks the rows of a backfill, and returns their number and the horizon that they need';

-- Giving existing rows IDs of their own times.

-- One pass over the rows in order of time, beside one over the IDs that are taken.
CREATE FUNCTION idmint_backfill_batches(
    tbl regclass, col name, time_col name, node integer, layout id_layout, batch_size integer,
    horizon timestamptz,
    OUT parts oid[], OUT places tid[], OUT times timestamptz[], OUT numbers bigint[]
) RETURNS SETOF record LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    is_flake constant boolean := layout IS NOT NULL;
    -- With this bit flipped, the second era sorts after the first.
    flip constant bigint := 1::bigint << 63;
    first_live constant bigint := @extschema@.snowflake_min(horizon, layout) # flip;
    taken_ids refcursor;
    taken bigint;
    part oid;
    place tid;
    at timestamptz;
    number bigint;
    size integer := 0;
BEGIN
    IF is_flake THEN
        node := coalesce(node, @extschema@.snowflake_node(@extschema@.snowflake_nextval(layout), layout));
        OPEN taken_ids NO SCROLL FOR EXECUTE format(
            'SELECT %1$I # $1 FROM %2$s WHERE %1$I IS NOT NULL ORDER BY 1',
            col, @extschema@.idmint_backfill_root(tbl, col)) USING flip;
        FETCH taken_ids INTO taken;
    ELSE
        number := uuid_hash_extended(@extschema@.uuidv4(), 0) >> 1;
    END IF;

    FOR part, place, at IN EXECUTE format(
        'SELECT tableoid, ctid, %I::timestamptz FROM %s WHERE %I IS NULL ORDER BY 3', time_col, tbl, col)
    LOOP
        IF is_flake THEN
            LOOP
                number := @extschema@.idmint_next_after(number, at, node, layout);
                IF number # flip >= first_live THEN
                    -- Live inserts own these ticks, so the time and sequence come from their counter.
                    SELECT @extschema@.snowflake_make(issued_at, node, sequence, layout) INTO number
                      FROM (SELECT issued_at, sequence FROM @extschema@.snowflake_parts(
                                @extschema@.snowflake_nextval(layout), layout)) AS live;
                END IF;
                WHILE taken < number # flip LOOP
                    FETCH taken_ids INTO taken;
                END LOOP;
                EXIT WHEN taken IS DISTINCT FROM number # flip;
            END LOOP;
        ELSE
            number := number + 1;
        END IF;
        size := size + 1;
        parts[size] := part;
        places[size] := place;
        times[size] := at;
        numbers[size] := number;
        IF size = batch_size THEN
            RETURN NEXT;
            parts := NULL;
            places := NULL;
            times := NULL;
            numbers := NULL;
            size := 0;
        END IF;
    END LOOP;

    IF size > 0 THEN
        RETURN NEXT;
    END IF;
    IF is_flake THEN
        CLOSE taken_ids;
    END IF;
END
$$;
COMMENT ON FUNCTION idmint_backfill_batches(regclass, name, name, integer, id_layout, integer, timestamptz)
    IS 'internal: the rows to fill and their IDs, a batch at a time';

-- The subqueries hide the arrays' length, and the tests cannot use an index: either could lead
-- the planner away from fetching each row by its place, and to a scan for every batch.
CREATE FUNCTION idmint_backfill_updates(col name, time_col name, id_at text, parts oid[])
RETURNS SETOF text STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT format(
        'UPDATE ONLY %1$s AS target SET %2$I = %4$s
           FROM ROWS FROM (pg_catalog.unnest((SELECT $1)), pg_catalog.unnest((SELECT $2)),
                           pg_catalog.unnest((SELECT $3)), pg_catalog.unnest((SELECT $4)))
                AS key (part, place, at, number)
          WHERE (key.part OPERATOR(pg_catalog.=) %5$L) IS TRUE
            AND target.ctid OPERATOR(pg_catalog.=) key.place
            AND (target.%2$I IS NULL
                 AND target.%3$I::pg_catalog.timestamptz OPERATOR(pg_catalog.=) key.at) IS TRUE
          RETURNING (target.%2$I IS NOT NULL)::pg_catalog.int4',
        part::regclass, col, time_col, id_at, part)
      FROM (SELECT DISTINCT unnest(parts)) AS tables (part)
$$;
COMMENT ON FUNCTION idmint_backfill_updates(name, name, text, oid[])
    IS 'internal: the statements that store a batch, one for each table or partition in it';

CREATE FUNCTION idmint_backfill_claim(tbl regclass, col name) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT pg_try_advisory_xact_lock(hashtextextended(format('idmint %s %I', @extschema@.idmint_backfill_root(tbl, col)::oid, col), 0)) THEN
        RAISE object_in_use USING
            MESSAGE = format('another session is filling column "%s" of %s', col, tbl),
            HINT = 'Let it finish.';
    END IF;
END
$$;
COMMENT ON FUNCTION idmint_backfill_claim(regclass, name)
    IS 'internal: keeps a second backfill of a column out until the transaction ends';

-- A procedure that commits can have no SET clause, and the table's triggers may need the caller's
-- search_path. So it names nothing without its schema.
CREATE PROCEDURE idmint_backfill(
    tbl regclass, col name, time_col name, node integer DEFAULT NULL,
    layout id_layout DEFAULT NULL, batch_size integer DEFAULT 50000
) LANGUAGE plpgsql AS $$
DECLARE
    kind @extschema@.idmint_kind;
    survey pg_catalog.record;
    horizon pg_catalog.timestamptz;
    batch pg_catalog.record;
    statement pg_catalog.text;
    stored integer;
    filled bigint;
BEGIN
    col := @extschema@.idmint_column_name(tbl, col);
    time_col := @extschema@.idmint_column_name(tbl, time_col);
    kind := @extschema@.idmint_backfill_kind(tbl, col, time_col, layout, batch_size);
    -- A row that is updated meanwhile has left its place, and takes another pass.
    LOOP
        survey := @extschema@.idmint_backfill_survey(tbl, col, time_col, node, kind.layout);
        EXIT WHEN survey.remaining OPERATOR(pg_catalog.=) 0;
        COMMIT;
        IF kind.layout IS NOT NULL THEN
            horizon := @extschema@.idmint_backfill_horizon(@extschema@.idmint_backfill_root(tbl, col), survey.clear_from);
            COMMIT;
        END IF;

        filled := 0;
        PERFORM @extschema@.idmint_backfill_claim(tbl, col);
        FOR batch IN
            SELECT * FROM @extschema@.idmint_backfill_batches(tbl, col, time_col, node, kind.layout, batch_size, horizon)
        LOOP
            FOR statement IN SELECT @extschema@.idmint_backfill_updates(col, time_col, kind.id_at, batch.parts) LOOP
                -- A trigger may let the update through and put the NULL back, so the stored values are counted.
                FOR stored IN EXECUTE statement USING batch.parts, batch.places, batch.times, batch.numbers LOOP
                    filled := filled OPERATOR(pg_catalog.+) stored;
                END LOOP;
            END LOOP;
            COMMIT;
            PERFORM @extschema@.idmint_backfill_claim(tbl, col);
            RAISE NOTICE 'filled % of % rows', filled, survey.remaining;
        END LOOP;

        EXIT WHEN filled OPERATOR(pg_catalog.>=) survey.remaining;
        IF filled OPERATOR(pg_catalog.=) 0 AND FOUND THEN
            RAISE 'could not fill the last % rows of %', survey.remaining, tbl USING
                ERRCODE = 'object_not_in_prerequisite_state',
                HINT = 'A trigger or rule may skip them, or keep their old value. If they were just busy, run it again.';
        END IF;
    END LOOP;
END
$$;
COMMENT ON PROCEDURE idmint_backfill(regclass, name, name, integer, id_layout, integer)  -- noqa: LT01
    IS 'fills the NULLs of an ID column with IDs of the rows'' own times, committing each batch';

-- Moving the generators past the IDs that the tables hold.

CREATE FUNCTION idmint_generated_columns(passive boolean)
RETURNS TABLE (tbl regclass, col name, attnum smallint, layout id_layout, inherited boolean)
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE candidates AS MATERIALIZED (
        SELECT attrelid, attname, attnum
          FROM pg_attribute JOIN pg_class c ON c.oid = attrelid JOIN pg_type t ON t.oid = atttypid
         WHERE relkind IN ('r', 'p') AND relpersistence <> 't' AND attlen = 8 AND typcategory = 'N'
           AND (atthasdef OR typdefaultbin IS NOT NULL)
    ), found (rel, name, layout) AS (
        SELECT attrelid, attname, layout
          FROM candidates, @extschema@.idmint_read_default(attrelid::regclass, attnum, passive) AS layout
         WHERE layout IS NOT NULL
        UNION
        -- A partition gets IDs through its parent, whatever its own default is.
        SELECT inhrelid, name, layout FROM found JOIN pg_inherits ON inhparent = rel
    )
    SELECT rel::regclass, name, attnum, layout, attinhcount > 0
      FROM found JOIN pg_attribute ON (attrelid, attname) = (rel, name) JOIN pg_class ON oid = rel
     WHERE relpersistence = 'p' OR relpersistence = 'u' AND NOT pg_is_in_recovery()
$$;
COMMENT ON FUNCTION idmint_generated_columns(boolean)
    IS 'internal: the columns that take their values from a 64-bit generator';

CREATE FUNCTION idmint_advance() RETURNS timestamptz
SECURITY DEFINER LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    newest record;
BEGIN
    SELECT tbl, col, at + @extschema@.idmint_tick(layout) AS passed INTO newest
      FROM @extschema@.idmint_generated_columns(false), @extschema@.idmint_newest_id(tbl, attnum, layout) AS at
     ORDER BY passed DESC NULLS LAST LIMIT 1;
    IF newest.passed - interval '24 hours'
       > (SELECT greatest(clock_timestamp(), reached) FROM @extschema@.idmint_leads() WHERE of = 'counters') THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('table %s holds an ID more than a day ahead', newest.tbl),
            DETAIL = format('The newest ID in column "%s" is of %s.', newest.col, newest.passed),
            HINT = 'Check the clock and the column''s layout. To go there all the same, pass the time to idmint_advance.';
    END IF;
    PERFORM @extschema@.idmint_advance(newest.passed);
    RETURN newest.passed;
END
$$;
COMMENT ON FUNCTION idmint_advance()
    IS 'moves the 64-bit generators past the newest ID in any column that they fill, and returns that time';

-- Finding out that another writer has this server's node. Only that writer can tell, so it is asked.

CREATE TYPE idmint_problem AS (severity text, problem text, object text, detail text, hint text);
COMMENT ON TYPE idmint_problem IS 'internal: a row of idmint_check';

CREATE FUNCTION idmint_ask_peer(conninfo text, password_required boolean, question text) RETURNS text
    VOLATILE STRICT LANGUAGE c AS 'MODULE_PATHNAME', 'ask_peer_wrapper';
COMMENT ON FUNCTION idmint_ask_peer(text, boolean, text)
    IS 'internal, for superusers: the answer to the query that question returns on another server, or NULL';

-- Databases of one server share their counters, so they may share a node.
CREATE FUNCTION idmint_nodes_query(schema text) RETURNS text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT format('SELECT pg_catalog.concat(pg_catalog.string_agg(pg_catalog.concat(layout, ''='', node), '' ''))
                     FROM %s.idmint_status WHERE node IS NOT NULL
                      AND pg_catalog.pg_postmaster_start_time() OPERATOR(pg_catalog.<>) %L::pg_catalog.timestamptz',
                  schema, to_json(pg_postmaster_start_time()) #>> '{}')
$$;
COMMENT ON FUNCTION idmint_nodes_query(text) IS 'internal: asks another server for its node in each layout';

CREATE FUNCTION idmint_judge_peer(peer text, answer text) RETURNS SETOF idmint_problem
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT 'warning', 'unreachable_peer', peer, 'It could not be asked for its node.',
           'Check that it is up, and that the connection''s role may read idmint_status there.'
     WHERE answer IS NULL
    UNION ALL
    (SELECT 'error', 'shared_node', peer,
            format('It has node %s, as this server has. If both write, they repeat each other''s IDs.', node),
            'Give each server its own idmint.node_id. If only one writes at a time, as in a cut-over, '
            'run idmint_advance() on the other before it starts.'
       FROM @extschema@.idmint_status WHERE layout || '=' || node = ANY (string_to_array(answer, ' ')) LIMIT 1)
$$;
COMMENT ON FUNCTION idmint_judge_peer(text, text) IS 'internal: what is wrong with another server''s answer';

CREATE FUNCTION idmint_check_publisher(subscription oid) RETURNS SETOF idmint_problem
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    -- The question returns the query for the publisher's own schema, or an empty answer if it has no idmint.
    WITH asked AS MATERIALIZED (
        SELECT subname, @extschema@.idmint_ask_peer(
                   subconninfo, (to_jsonb(s) ->> 'subpasswordrequired')::boolean IS TRUE AND NOT rolsuper,
                   format('SELECT coalesce((SELECT pg_catalog.format(%L, extnamespace::pg_catalog.regnamespace)
                                              FROM pg_catalog.pg_extension WHERE extname OPERATOR(pg_catalog.=) ''idmint''), %L)',
                          @extschema@.idmint_nodes_query('%s'::text), 'SELECT ''''')) AS answer
          FROM pg_subscription s JOIN pg_roles r ON r.oid = subowner
         WHERE s.oid = subscription AND subenabled
    )
    SELECT found.* FROM asked, @extschema@.idmint_judge_peer(format('the publisher of subscription %I', subname), answer) AS found
$$;
COMMENT ON FUNCTION idmint_check_publisher(oid) IS 'internal: asks the publisher of an enabled subscription';

CREATE FUNCTION idmint_check_citus() RETURNS SETOF idmint_problem
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET citus.node_connection_timeout = '3s' AS $$
DECLARE
    peer record;
    answers text[];
    peers text[];
BEGIN
    IF to_regclass('pg_catalog.pg_dist_node') IS NULL THEN
        RETURN;
    END IF;
    FOR peer IN EXECUTE
        'SELECT format(''Citus server %s:%s'', nodename, nodeport) AS name, CASE WHEN success THEN result END AS answer
           FROM run_command_on_all_nodes($1) JOIN pg_dist_node USING (nodeid) ORDER BY nodeid'
        USING @extschema@.idmint_nodes_query('@extschema@'::text)
    LOOP
        RETURN QUERY SELECT * FROM @extschema@.idmint_judge_peer(peer.name, peer.answer);
        IF NOT FOUND AND peer.answer <> '' AND peer.answer = ANY (answers) THEN
            RETURN QUERY SELECT 'error', 'shared_node', peer.name,
                format('It has the same node as %s.', peers[array_position(answers, peer.answer)]),
                'Leave idmint.node_id unset on every server, or give each its own.';
        END IF;
        answers := answers || peer.answer;
        peers := peers || peer.name;
    END LOOP;
END
$$;
COMMENT ON FUNCTION idmint_check_citus() IS 'internal: asks the other servers of a Citus cluster';

CREATE FUNCTION idmint_subscription_changed() RETURNS event_trigger
SECURITY DEFINER LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    found @extschema@.idmint_problem;
BEGIN
    FOR found IN
        SELECT problems.* FROM pg_event_trigger_ddl_commands(), @extschema@.idmint_check_publisher(objid) AS problems
    LOOP
        RAISE WARNING '% %', found.object,
            CASE found.problem WHEN 'shared_node' THEN 'has this server''s idmint node' ELSE 'did not tell its idmint node' END
            USING DETAIL = found.detail, HINT = found.hint;
    END LOOP;
EXCEPTION WHEN query_canceled OR others THEN
    -- The command has done its work, and may have made a slot on the publisher. It must not fail now.
    RAISE WARNING 'idmint could not compare its node with the publisher''s' USING HINT = 'Run idmint_check().';
END
$$;
COMMENT ON FUNCTION idmint_subscription_changed() IS 'internal: warns of a publisher with this server''s node';

CREATE EVENT TRIGGER idmint_subscription_changed ON ddl_command_end
    WHEN TAG IN ('CREATE SUBSCRIPTION', 'ALTER SUBSCRIPTION') EXECUTE FUNCTION idmint_subscription_changed();
COMMENT ON EVENT TRIGGER idmint_subscription_changed IS 'warns of a publisher with this server''s node';

-- The one query for an operator to monitor. It runs with a superuser's rights, so nothing here
-- plans a query on a user's table or evaluates a user's expression.

CREATE FUNCTION idmint_newest_id_ahead(tbl regclass, attnum smallint, layout id_layout) RETURNS timestamptz
    VOLATILE STRICT LANGUAGE c AS 'MODULE_PATHNAME', 'newest_id_ahead_wrapper';
COMMENT ON FUNCTION idmint_newest_id_ahead(regclass, smallint, id_layout)
    IS 'internal, for superusers: the time of this node''s newest ID in a column, if its generator has yet to pass it';

CREATE FUNCTION idmint_check_replication() RETURNS SETOF idmint_problem
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    subscriptions constant oid[] := array(
        SELECT s.oid FROM pg_subscription s JOIN pg_database d ON d.oid = subdbid WHERE datname = current_database());
    replicated boolean := cardinality(subscriptions) > 0 OR EXISTS (SELECT FROM pg_publication);
    tool record;
    has_node boolean;
    has_watermark boolean;
BEGIN
    RETURN QUERY SELECT found.* FROM unnest(subscriptions) AS s, @extschema@.idmint_check_publisher(s) AS found;
    RETURN QUERY SELECT * FROM @extschema@.idmint_check_citus();

    -- Spock is a fork of pglogical, with the same tables.
    FOR tool IN
        SELECT extname, extnamespace::regnamespace AS schema FROM pg_extension WHERE extname IN ('pglogical', 'spock')
    LOOP
        EXECUTE format('SELECT EXISTS (SELECT FROM %1$s.local_node),
                               EXISTS (SELECT FROM %1$s.replication_set_seq WHERE set_seqoid = $1)', tool.schema)
           INTO has_node, has_watermark USING '@extschema@.idmint_watermark'::regclass;
        replicated := replicated OR has_node;
        RETURN QUERY
        SELECT 'warning', 'watermark_replicated', '@extschema@.idmint_watermark',
               format('%s copies it, and so moves the subscriber''s own watermark.', tool.extname),
               format('Take it out of its set with %s.replication_set_remove_sequence().', tool.schema)
         WHERE has_watermark;
    END LOOP;

    RETURN QUERY
    SELECT 'warning', 'unset_node', current_database()::text,
           'The database is replicated, and its IDs are those of node 0.',
           'Set idmint.node_id to a different value on each server that writes.'
      FROM @extschema@.idmint_status
     WHERE layout = 'twitter' AND replicated AND node_source <> 'citus' AND btrim(current_setting('idmint.node_id')) = '';
END
$$;
COMMENT ON FUNCTION idmint_check_replication() IS 'internal: problems between this server and others';

CREATE FUNCTION idmint_check_state() RETURNS SETOF idmint_problem
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH leads AS (
        SELECT *, CASE of WHEN 'server' THEN 'file idmint.watermark' WHEN 'database' THEN '@extschema@.idmint_watermark'
                          ELSE 'the counters' END AS object
          FROM @extschema@.idmint_leads()
    )
    (SELECT 'warning', 'clock_lead', object, format('The lead over the clock is %s.', date_trunc('second', reached - clock_timestamp())),
            'IDs stay unique, but their times are ahead. Check the clock. If it was wrongly ahead before, see idmint_reset_clock().'
       FROM leads WHERE reached > explained ORDER BY of LIMIT 1)
    UNION ALL
    SELECT 'error', 'watermark_damaged', object, 'It is damaged, or the server may not read and write it.',
           'Check its owner and permissions. The next 64-bit ID writes a damaged one anew.'
      FROM leads WHERE reached IS NULL
    UNION ALL
    SELECT 'error', 'watermark_damaged', oid::regclass::text, 'It is unlogged, so standbys do not get it.',
           format('Run ALTER SEQUENCE %s SET LOGGED.', oid::regclass)
      FROM pg_class WHERE oid = '@extschema@.idmint_watermark'::regclass AND relpersistence <> 'p'
    UNION ALL
    SELECT 'error', 'invalid_node', 'idmint.node_id', 'The setting is invalid, so 64-bit generators fail.',
           'SELECT snowflake_nextval() gives the reason.'
      FROM @extschema@.idmint_status WHERE layout = 'twitter' AND node_source = 'invalid'
$$;
COMMENT ON FUNCTION idmint_check_state() IS 'internal: problems of the counters, the watermarks and the node';

CREATE FUNCTION idmint_check_columns() RETURNS SETOF idmint_problem
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH generated AS (SELECT *, format('%s.%I', tbl, col) AS object FROM @extschema@.idmint_generated_columns(true))
    SELECT 'error', 'ids_ahead', object, 'It holds IDs of this node that the generator has yet to pass, and could repeat.',
           'Run SELECT idmint_advance().'
      FROM generated WHERE @extschema@.idmint_newest_id_ahead(tbl, attnum, layout) IS NOT NULL
    UNION ALL
    SELECT 'warning', 'layout_ending', object, format('Its layout ends at %s.', @extschema@.snowflake_timestamp(last, layout)),
           'Move to a layout with the same widths and an era, or to one with more time bits.'
      FROM generated, @extschema@.snowflake_max(now() + interval '5 years', layout) AS last
     WHERE NOT inherited AND last = @extschema@.snowflake_max('infinity'::timestamptz, layout)
$$;
COMMENT ON FUNCTION idmint_check_columns() IS 'internal: problems of columns that a 64-bit generator fills';

CREATE FUNCTION idmint_check_partitions() RETURNS SETOF idmint_problem
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH keyed AS MATERIALIZED (
        SELECT partrelid::regclass AS parent, partdefid <> 0 AS has_default, partattrs[0] AS attnum,
               @extschema@.idmint_kind_of(partrelid::regclass, @extschema@.idmint_partition_column(partrelid::regclass)) AS kind
          FROM pg_partitioned_table
         -- One that is itself a range of its parent is meant to end.
         WHERE NOT EXISTS (SELECT FROM pg_inherits JOIN pg_partitioned_table above ON above.partrelid = inhparent
                            WHERE inhrelid = pg_partitioned_table.partrelid AND above.partstrat = 'r')
    ), known AS MATERIALIZED (
        SELECT parent, has_default, layout
          FROM keyed, @extschema@.idmint_read_default(parent, attnum, true) AS layout
         WHERE (kind).type IS NOT NULL AND (layout IS NOT NULL OR (kind).layout IS NULL)
    ), covered AS (
        SELECT parent, has_default, ends, steps[array_position(untils, ends)] AS step
          FROM known, LATERAL (
                   SELECT range_agg(tstzrange(since, until)), array_agg(until),
                          array_agg(CASE WHEN isfinite(since) AND isfinite(until) THEN until - since ELSE '0' END)
                     FROM @extschema@.idmint_partitions(parent, layout)
               ) AS partitions (times, untils, steps),
               LATERAL (SELECT max(upper(run)) FROM unnest(times) AS run WHERE run @> now()) AS unbroken (ends)
    )
    SELECT CASE WHEN ends IS NULL AND NOT has_default THEN 'error' ELSE 'warning' END, 'partitions_ending', parent::text,
           coalesce('Its partitions end at ' || ends || '.', 'No partition is for IDs of this moment.'),
           'Add more with idmint_create_partitions(), from a scheduled job.'
      FROM covered WHERE ends IS NULL OR ends < now() + step
$$;
COMMENT ON FUNCTION idmint_check_partitions() IS 'internal: tables that are running out of partitions';

CREATE FUNCTION idmint_check_sequences() RETURNS SETOF idmint_problem
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    -- A key that has been converted keeps its sequence, but no default calls it.
    WITH keys AS MATERIALIZED (
        SELECT attrelid::regclass AS tbl, attname, attlen, seqrelid, seqincrement, seqmin, seqmax
          FROM pg_sequence
          JOIN pg_class ON oid = seqrelid AND relpersistence <> 't' AND NOT (relpersistence = 'u' AND pg_is_in_recovery())
          JOIN (SELECT objid, refobjid, refobjsubid FROM pg_depend
                 WHERE classid = 'pg_class'::regclass AND refclassid = classid AND deptype = 'i'
                UNION
                SELECT refobjid, adrelid, adnum FROM pg_depend JOIN pg_attrdef d ON (classid, objid) = (d.tableoid, d.oid)
                 WHERE refclassid = 'pg_class'::regclass) AS uses (sequence, rel, number) ON sequence = seqrelid
          JOIN pg_attribute ON (attrelid, attnum) = (rel, number) AND attinhcount = 0 AND attlen IN (2, 4, 8)
         WHERE seqrelid NOT IN (SELECT relation FROM pg_locks
                                 WHERE relation IS NOT NULL AND mode IN ('ShareRowExclusiveLock', 'AccessExclusiveLock'))
    ), shares AS MATERIALIZED (
        SELECT tbl, attname, pg_sequence_last_value(seqrelid) / nullif(
                   CASE WHEN seqincrement > 0 THEN least(seqmax, room - 1) ELSE greatest(seqmin, -room) END, 0) AS used
          FROM keys, power(2::numeric, 8 * attlen - 1) AS room
         WHERE seqincrement > 0 OR seqmin < 0
    )
    SELECT CASE WHEN used >= 0.95 THEN 'error' ELSE 'warning' END, 'key_overflow', format('%s.%I', tbl, attname),
           format('It has used %s%% of its values.', floor(used * 100)), 'Widen it, or move to generated IDs with idmint_convert().'
      FROM shares WHERE used >= 0.75
$$;
COMMENT ON FUNCTION idmint_check_sequences() IS 'internal: serial and identity keys that are running out of values';

CREATE FUNCTION idmint_check() RETURNS TABLE (severity text, problem text, object text, detail text, hint text)
SECURITY DEFINER LANGUAGE sql SET search_path = pg_catalog, pg_temp SET jit = off AS $$
    SELECT * FROM @extschema@.idmint_check_replication()
    UNION ALL SELECT * FROM @extschema@.idmint_check_state()
    UNION ALL SELECT * FROM @extschema@.idmint_check_columns()
    UNION ALL SELECT * FROM @extschema@.idmint_check_partitions()
    UNION ALL SELECT * FROM @extschema@.idmint_check_sequences()
    ORDER BY 1, 2, 3
$$;
COMMENT ON FUNCTION idmint_check() IS 'a row for each problem, with what to do about it; no row when all is well';
GRANT EXECUTE ON FUNCTION idmint_check() TO pg_monitor;

-- These functions are only for those to whom their owner grants them. Grants that were not meant for them are taken
-- back: those of default privileges, and those from 0.1, where the functions refused everyone else anyway.
DO $$
DECLARE
    granted pg_catalog.record;
BEGIN
    FOR granted IN
        SELECT oid::pg_catalog.regprocedure AS routine,
               CASE WHEN grantee = 0::oid THEN 'PUBLIC' ELSE grantee::pg_catalog.regrole::text END AS role
          FROM pg_catalog.pg_proc, pg_catalog.aclexplode(coalesce(proacl, pg_catalog.acldefault('f'::"char", proowner)))
         WHERE pronamespace = '@extschema@'::pg_catalog.regnamespace::oid AND pg_catalog.pg_get_userbyid(proowner) = current_user
           AND proname = ANY ('{idmint_advance, idmint_reset_clock, idmint_check}'::name[])
           AND grantee NOT IN (proowner, 'pg_monitor'::pg_catalog.regrole::oid)
    LOOP
        EXECUTE pg_catalog.concat('REVOKE ALL ON FUNCTION ', granted.routine, ' FROM ', granted.role, ' CASCADE');
    END LOOP;
END
$$;

