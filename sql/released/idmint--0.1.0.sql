\echo Use "CREATE EXTENSION idmint" to load this file. \quit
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
-- What turns a range of times into a range of 64-bit IDs that the planner can use.

CREATE FUNCTION idmint_between_support(internal) RETURNS internal
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'between_support_wrapper';
COMMENT ON FUNCTION idmint_between_support(internal)
    IS 'internal: shows the planner the comparisons behind a _between function';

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
-- 64-bit IDs. Snowflake and Sonyflake differ in their default layout alone, so one template
-- declares both: FAMILY stands for the prefix, and PRESET for that default.

DO $do$
DECLARE
    template constant text := $template$

CREATE FUNCTION FAMILY_nextval(layout id_layout DEFAULT 'PRESET') RETURNS bigint
    VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_nextval_wrapper';
COMMENT ON FUNCTION FAMILY_nextval(id_layout) IS 'the next ID of this node';

CREATE FUNCTION FAMILY_batch(count integer, layout id_layout DEFAULT 'PRESET') RETURNS SETOF bigint
    VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_batch_wrapper';
COMMENT ON FUNCTION FAMILY_batch(integer, id_layout) IS 'the next count IDs of this node';

CREATE FUNCTION FAMILY_timestamp(id bigint, layout id_layout DEFAULT 'PRESET') RETURNS timestamptz
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_timestamp_wrapper';
COMMENT ON FUNCTION FAMILY_timestamp(bigint, id_layout) IS 'when an ID was issued';

CREATE FUNCTION FAMILY_node(id bigint, layout id_layout DEFAULT 'PRESET') RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_node_wrapper';
COMMENT ON FUNCTION FAMILY_node(bigint, id_layout) IS 'the node that issued an ID';

CREATE FUNCTION FAMILY_sequence(id bigint, layout id_layout DEFAULT 'PRESET') RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_sequence_wrapper';
COMMENT ON FUNCTION FAMILY_sequence(bigint, id_layout) IS 'an ID''s place within its tick';

CREATE FUNCTION FAMILY_era(id bigint, layout id_layout DEFAULT 'PRESET') RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_era_wrapper';
COMMENT ON FUNCTION FAMILY_era(bigint, id_layout) IS '1 for an ID of the second era, else 0';

CREATE FUNCTION FAMILY_parts(
    id bigint, layout id_layout DEFAULT 'PRESET',
    OUT issued_at timestamptz, OUT node integer, OUT sequence integer, OUT era integer
) IMMUTABLE STRICT PARALLEL SAFE
BEGIN ATOMIC
    SELECT FAMILY_timestamp(id, layout), FAMILY_node(id, layout),
           FAMILY_sequence(id, layout), FAMILY_era(id, layout);
END;
COMMENT ON FUNCTION FAMILY_parts(bigint, id_layout) IS 'all the fields of an ID';

CREATE FUNCTION FAMILY_make(
    at timestamptz, node integer, sequence integer, layout id_layout DEFAULT 'PRESET'
) RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_make_wrapper';
COMMENT ON FUNCTION FAMILY_make(timestamptz, integer, integer, id_layout)
    IS 'the ID with these fields';

CREATE FUNCTION FAMILY_min(at timestamptz, layout id_layout DEFAULT 'PRESET') RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_min_wrapper';
COMMENT ON FUNCTION FAMILY_min(timestamptz, id_layout) IS 'the lowest ID of the nearest tick';

CREATE FUNCTION FAMILY_max(at timestamptz, layout id_layout DEFAULT 'PRESET') RETURNS bigint
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_max_wrapper';
COMMENT ON FUNCTION FAMILY_max(timestamptz, id_layout) IS 'the highest ID of the nearest tick';

-- Not STRICT, which would keep the planner from inlining it. Without an era, the second range
-- folds away at that point.
CREATE FUNCTION FAMILY_between(
    id bigint, since timestamptz, until timestamptz DEFAULT 'infinity',
    layout id_layout DEFAULT 'PRESET'
) RETURNS boolean
    IMMUTABLE PARALLEL SAFE SUPPORT idmint_between_support
    RETURN (id > idmint_last_before(since, layout) AND id <= idmint_last_before(until, layout))
        OR (idmint_has_era(layout)
            AND id >= idmint_second_era_from(since, layout)
            AND id < idmint_second_era_from(until, layout));
COMMENT ON FUNCTION FAMILY_between(bigint, timestamptz, timestamptz, id_layout)
    IS 'whether an ID was issued from since up to, but not at, until; uses an index on id';

$template$;
BEGIN
    EXECUTE pg_catalog.replace(pg_catalog.replace(template, 'FAMILY', 'snowflake'), 'PRESET', 'twitter');
    EXECUTE pg_catalog.replace(pg_catalog.replace(template, 'FAMILY', 'sonyflake'), 'PRESET', 'sonyflake');
END
$do$;

CREATE FUNCTION snowflake_datacenter(id bigint, layout id_layout DEFAULT 'twitter') RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_datacenter_wrapper';
COMMENT ON FUNCTION snowflake_datacenter(bigint, id_layout) IS 'the high part of an ID''s node';

CREATE FUNCTION snowflake_worker(id bigint, layout id_layout DEFAULT 'twitter') RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_worker_wrapper';
COMMENT ON FUNCTION snowflake_worker(bigint, id_layout) IS 'the low part of an ID''s node';

CREATE FUNCTION sonyflake_machine(id bigint, layout id_layout DEFAULT 'sonyflake') RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_node_wrapper';
COMMENT ON FUNCTION sonyflake_machine(bigint, id_layout) IS 'Sony''s name for sonyflake_node';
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
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'uuidv7_timestamp_wrapper';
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
    RETURNS boolean IMMUTABLE PARALLEL SAFE SUPPORT idmint_between_support
    RETURN id >= idmint_uuidv7_from(since) AND id < idmint_uuidv7_from(until);
COMMENT ON FUNCTION uuidv7_between(uuid, timestamptz, timestamptz)
    IS 'whether a version 7 UUID is from since up to, but not at, until; uses an index on id';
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

-- Functions

CREATE FUNCTION objectid_nextval() RETURNS objectid
    VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_nextval_wrapper';
COMMENT ON FUNCTION objectid_nextval() IS 'a new ObjectId';

CREATE FUNCTION objectid_timestamp(id objectid) RETURNS timestamptz
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_timestamp_wrapper';
COMMENT ON FUNCTION objectid_timestamp(objectid) IS 'the second in which an ObjectId was made';

CREATE FUNCTION objectid_random(id objectid) RETURNS bytea
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_random_wrapper';
COMMENT ON FUNCTION objectid_random(objectid) IS 'the 5 bytes that tell processes apart';

CREATE FUNCTION objectid_counter(id objectid) RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_counter_wrapper';
COMMENT ON FUNCTION objectid_counter(objectid) IS 'an ObjectId''s 24-bit counter';

CREATE FUNCTION objectid_parts(
    id objectid, OUT issued_at timestamptz, OUT random bytea, OUT counter integer
) IMMUTABLE STRICT PARALLEL SAFE
BEGIN ATOMIC
    SELECT objectid_timestamp(id), objectid_random(id), objectid_counter(id);
END;
COMMENT ON FUNCTION objectid_parts(objectid) IS 'all the fields of an ObjectId';

-- Casts. Those with text go through the I/O functions, and need no declaration.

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
) RETURNS boolean IMMUTABLE PARALLEL SAFE SUPPORT idmint_between_support
    RETURN id >= idmint_objectid_first(since, until) AND id <= idmint_objectid_last(since, until);
COMMENT ON FUNCTION objectid_between(objectid, timestamptz, timestamptz)
    IS 'whether an ObjectId is from since up to, but not at, until; uses an index on id';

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
    VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'idmint_advance_wrapper';
COMMENT ON FUNCTION idmint_advance(timestamptz)
    IS 'superuser: make sure that no later 64-bit ID is older than at';

CREATE FUNCTION idmint_reset_clock() RETURNS void
    VOLATILE PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'idmint_reset_clock_wrapper';
COMMENT ON FUNCTION idmint_reset_clock()
    IS 'superuser: return the generators to the clock after it was wrongly ahead; run it in each database';

CREATE FUNCTION idmint_status_rows() RETURNS TABLE (
    layout text, node integer, node_source text, lead_seconds float8, ids_per_second bigint,
    ends_at timestamptz, waits bigint, clock_regressions bigint
) VOLATILE PARALLEL RESTRICTED ROWS 8 LANGUAGE c AS 'MODULE_PATHNAME', 'idmint_status_rows_wrapper';
COMMENT ON FUNCTION idmint_status_rows() IS 'internal: the rows of idmint_status';

CREATE VIEW idmint_status AS
SELECT layout, node, node_source, pg_catalog.make_interval(secs => lead_seconds) AS clock_lead,
       ids_per_second, ends_at, waits, clock_regressions
  FROM idmint_status_rows();
COMMENT ON VIEW idmint_status IS 'for each preset: this session''s node, the lead over the clock, and limits';
GRANT SELECT ON idmint_status TO PUBLIC;
-- What the catalog says about a column of IDs.

CREATE FUNCTION idmint_column_name(tbl regclass, col name) RETURNS name
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    -- The name as it is stored wins. One that matches nothing is left for the caller to report.
    SELECT coalesce((
        SELECT attname
          FROM btrim(col, E' \t\r\n') AS trimmed,
               unnest(ARRAY[col::text, trimmed, lower(trimmed),
                            replace(substring(trimmed FROM '^"(.*)"$'), '""', '"')])
                   WITH ORDINALITY AS spellings (spelling, rank)
          JOIN pg_attribute ON attrelid = tbl AND attname = spelling
         ORDER BY rank LIMIT 1), col)
$$;
COMMENT ON FUNCTION idmint_column_name(regclass, name)
    IS 'internal: the stored name of a column that may be written as in SQL';

CREATE FUNCTION idmint_default_layout(tbl regclass, col name) RETURNS id_layout
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    generator record;
    layout @extschema@.id_layout;
BEGIN
    -- The default as text, without a cast around it, and the generator that it calls.
    SELECT p.oid, p.pronamespace::regnamespace AS schema,
           regexp_replace(p.proname, '_nextval$', '_layout') AS sibling,
           substring(regexp_replace(pg_get_expr(d.adbin, d.adrelid), '^\((.*)\)::[^()]+$', '\1')
                     FROM '^[^(]*_nextval"?\((?:layout => )?(.*)\)$') AS argument
      INTO generator
      FROM pg_attribute a
      JOIN pg_attrdef d ON (d.adrelid, d.adnum) = (a.attrelid, a.attnum)
      JOIN pg_depend ON (classid, objid, refclassid) = (d.tableoid, d.oid, 'pg_proc'::regclass)
      JOIN pg_proc p ON p.oid = refobjid AND p.proname LIKE '%\_nextval'
     WHERE (a.attrelid, a.attname) = (tbl, @extschema@.idmint_column_name(tbl, col));

    IF generator.argument IS NULL THEN
        RETURN NULL;
    ELSIF generator.oid IN ('@extschema@.snowflake_nextval(@extschema@.id_layout)'::regprocedure,
                            '@extschema@.sonyflake_nextval(@extschema@.id_layout)'::regprocedure) THEN
        EXECUTE 'SELECT ' || coalesce(nullif(generator.argument, ''),
                                      pg_get_function_arg_default(generator.oid, 1)) INTO layout;
    ELSIF to_regprocedure(format('%s.%I()', generator.schema, generator.sibling)) IS NOT NULL THEN
        EXECUTE format('SELECT %s.%I()', generator.schema, generator.sibling) INTO layout;
    END IF;
    RETURN layout;
END
$$;
COMMENT ON FUNCTION idmint_default_layout(regclass, name)
    IS 'the layout of the generator in a column''s default, or NULL';

CREATE FUNCTION idmint_column_kind(tbl regclass, col name) RETURNS text
STABLE STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    base oid := (SELECT atttypid FROM pg_attribute WHERE (attrelid, attname) = (tbl, col) AND attnum > 0);
BEGIN
    IF (SELECT relkind NOT IN ('r', 'p') FROM pg_class WHERE oid = tbl) THEN
        RAISE wrong_object_type USING MESSAGE = format('%s is not a table', tbl);
    ELSIF base IS NULL THEN
        RAISE undefined_column USING
            MESSAGE = format('column "%s" of table %s does not exist', col, tbl),
            HINT = 'A name that was created in quotes needs its exact letter case.';
    END IF;
    WHILE (SELECT typtype = 'd' FROM pg_type WHERE oid = base) LOOP
        base := (SELECT typbasetype FROM pg_type WHERE oid = base);
    END LOOP;
    RETURN CASE base::regtype
        WHEN '@extschema@.snowflake'::regtype THEN 'bigint'
        WHEN '@extschema@.sonyflake'::regtype THEN 'bigint'
        WHEN '@extschema@.objectid'::regtype THEN 'objectid'
        ELSE format_type(base, NULL)
    END;
END
$$;
COMMENT ON FUNCTION idmint_column_kind(regclass, name)
    IS 'internal: the type that a table''s column stands on';
-- Naming a layout once.

CREATE FUNCTION idmint_define_layout(
    name text, layout id_layout, schema name DEFAULT current_schema()
) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    prefix constant text := btrim(name, E' \t\r\n');
    literal constant text := format('%L::%s', layout, pg_typeof(layout));
    existing text;
    member record;
BEGIN
    IF num_nulls(prefix, layout, schema) > 0 OR octet_length(prefix) NOT BETWEEN 1 AND 52 THEN
        RAISE invalid_parameter_value USING
            MESSAGE = 'invalid name, layout or schema',
            DETAIL = 'None may be NULL, and the name must be 1 to 52 bytes long.',
            HINT = 'The name starts the names of functions, such as acme_nextval.';
    END IF;

    IF to_regprocedure(format('%I.%I()', schema, prefix || '_layout')) IS NOT NULL THEN
        EXECUTE format('SELECT %I.%I()::text', schema, prefix || '_layout') INTO existing;
        IF existing = layout::text THEN
            RETURN;
        END IF;
    END IF;
    IF EXISTS (SELECT FROM pg_proc
                WHERE proname IN (prefix || '_layout', prefix || '_nextval')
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
    -- Each function that takes a layout gets a twin without that argument.
    FOR member IN
        SELECT oid, format('%s.%I', pronamespace::regnamespace, proname) AS original,
               format('%I.%I', schema, prefix || regexp_replace(proname, '^[a-z]+', '')) AS twin,
               regexp_replace(pg_get_function_arguments(oid),
                              '(, )?layout .+?id_layout DEFAULT ''\w+''::.+?id_layout', '') AS arguments,
               array_to_string(array(SELECT '$' || generate_series(1, pronargs - 1)) || literal, ', ')
                   AS passed,
               CASE provolatile WHEN 'i' THEN 'IMMUTABLE PARALLEL SAFE' ELSE 'VOLATILE' END AS kind,
               CASE prorettype WHEN 'record'::regtype THEN '* FROM' ELSE '' END AS columns
          FROM pg_proc
         WHERE (proname LIKE 'snowflake\_%' OR proname = 'sonyflake_machine')
           AND proargnames[pronargs] = 'layout'
           AND (tableoid, oid, 'e') IN (SELECT classid, objid, deptype FROM pg_depend
                                         WHERE refobjid = (SELECT oid FROM pg_extension
                                                            WHERE extname = 'idmint'))
    LOOP
        EXECUTE format('CREATE FUNCTION %s(%s) RETURNS %s %s BEGIN ATOMIC SELECT %s %s(%s); END',
                       member.twin, member.arguments, pg_get_function_result(member.oid),
                       member.kind, member.columns, member.original, member.passed);
        EXECUTE format('COMMENT ON FUNCTION %s(%s) IS %L', member.twin,
                       regexp_replace(member.arguments, ' DEFAULT .*', ''),
                       obj_description(member.oid, 'pg_proc'));
    END LOOP;
END
$$;
COMMENT ON FUNCTION idmint_define_layout(text, id_layout, name)
    IS 'creates name_nextval(), name_timestamp(id) and the rest, with the layout built in';
-- Range partitions on a time-ordered key.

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
    ELSIF extract(epoch FROM until - since) > 10000 * extract(epoch FROM step) THEN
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

CREATE FUNCTION idmint_missing_ranges(
    parent regclass, kind text, since timestamptz, until timestamptz, step interval, layout id_layout
) RETURNS TABLE (low text, high text)
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH wanted AS (
        SELECT bounds FROM @extschema@.idmint_steps(since, until, step), LATERAL (VALUES
            ('uuid', ARRAY[@extschema@.uuidv7_min(starts), @extschema@.uuidv7_min(ends)]::text[]),
            ('objectid', ARRAY[@extschema@.objectid_min(starts), @extschema@.objectid_min(ends)]::text[]),
            ('bigint', ARRAY[@extschema@.idmint_last_before(starts, layout)::numeric + 1,
                             @extschema@.idmint_last_before(ends, layout)::numeric + 1]::text[]),
            ('bigint', ARRAY[@extschema@.idmint_second_era_from(starts, layout),
                             @extschema@.idmint_second_era_from(ends, layout)]::text[])
        ) AS ranges (of_kind, bounds)
        WHERE of_kind = kind
    ), taken AS (
        SELECT regexp_match(pg_get_expr(relpartbound, oid),
                            'FROM \(''?([^'')]+)''?\) TO \(''?([^'')]+)''?\)') AS bounds
          FROM pg_inherits JOIN pg_class ON oid = inhrelid
         WHERE inhparent = parent
    ), edges AS (
        -- Going up the key, a range opens at its first bound and closes at its second.
        SELECT CASE bound WHEN '9223372036854775808' THEN 'MAXVALUE' ELSE bound END AS bound,
               sum(wants * side) AS wants, sum(takes * side) AS takes
          FROM (SELECT bounds, 1, 0 FROM wanted UNION ALL SELECT bounds, 0, 1 FROM taken)
                   AS ranges (bounds, wants, takes),
               unnest(bounds, ARRAY[1, -1]) AS ends (bound, side)
         WHERE bound IS NOT NULL
         GROUP BY 1
    ), pieces AS (
        SELECT bound, lead(bound) OVER up AS next,
               sum(wants) OVER up AS wants, sum(takes) OVER up AS takes
          FROM edges
        WINDOW up AS (ORDER BY bound <> 'MINVALUE', bound = 'MAXVALUE',
                               CASE WHEN kind = 'bigint' AND bound !~ '^M' THEN bound::bigint END,
                               bound COLLATE "C")
    )
    SELECT bound, next FROM pieces WHERE wants > 0 AND takes = 0
$$;
COMMENT ON FUNCTION idmint_missing_ranges(regclass, text, timestamptz, timestamptz, interval, id_layout)
    IS 'internal: the ranges of keys in those steps that no partition holds';

CREATE FUNCTION idmint_create_partitions(
    parent regclass, since timestamptz, until timestamptz, step interval,
    layout id_layout DEFAULT NULL
) RETURNS SETOF text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET timezone = 'UTC' AS $$
DECLARE
    keyed record;
    kind text;
    missing record;
    suffix text;
    stem text;
    child text;
BEGIN
    SELECT relname, relnamespace::regnamespace AS schema, relowner::regrole AS owner, attname
      INTO keyed
      FROM pg_partitioned_table
      JOIN pg_class ON oid = partrelid
      JOIN pg_attribute ON (attrelid, attnum) = (partrelid, partattrs[0])
     WHERE partrelid = parent AND partstrat = 'r' AND partnatts = 1;
    kind := @extschema@.idmint_column_kind(parent, keyed.attname);
    IF (kind IN ('bigint', 'uuid', 'objectid')) IS NOT TRUE THEN
        RAISE wrong_object_type USING
            MESSAGE = format('%s is not partitioned by ranges of an ID', coalesce(parent::text, 'NULL')),
            HINT = 'Use PARTITION BY RANGE on one bigint, snowflake, sonyflake, uuid or objectid column.';
    END IF;
    layout := coalesce(layout, @extschema@.idmint_default_layout(parent, keyed.attname));
    IF kind = 'bigint' AND layout IS NULL THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('the layout of column "%s" is not known', keyed.attname),
            DETAIL = 'Its default is not a call of a 64-bit generator.',
            HINT = 'Pass the layout argument.';
    END IF;

    -- Keeps a second caller out, but no reader or writer.
    EXECUTE format('LOCK TABLE ONLY %s IN SHARE UPDATE EXCLUSIVE MODE', parent);
    FOR missing IN
        SELECT * FROM @extschema@.idmint_missing_ranges(parent, kind, since, until, step, layout)
    LOOP
        suffix := regexp_replace(to_char(CASE kind
            WHEN 'bigint' THEN @extschema@.snowflake_timestamp(missing.low::bigint, layout)
            WHEN 'uuid' THEN @extschema@.uuid_timestamp(missing.low::uuid)
            ELSE @extschema@.objectid_timestamp(missing.low::@extschema@.objectid)
        END, '"_"YYYYMMDD"_"HH24MISS'), '(_000000|00)$', '');
        stem := keyed.relname;
        LOOP
            WHILE octet_length(stem || suffix) > 63 LOOP
                stem := left(stem, -1);
            END LOOP;
            child := format('%s.%I', keyed.schema, stem || suffix);
            EXIT WHEN to_regclass(child) IS NULL;
            suffix := suffix || '_';
        END LOOP;
        EXECUTE format('CREATE TABLE %s PARTITION OF %s FOR VALUES FROM (%L) TO (%s)',
                       child, parent, missing.low,
                       replace(quote_literal(missing.high), '''MAXVALUE''', 'MAXVALUE'));
        EXECUTE format('ALTER TABLE %s OWNER TO %s', child, keyed.owner);
        RETURN NEXT child;
    END LOOP;
END
$$;
COMMENT ON FUNCTION idmint_create_partitions(regclass, timestamptz, timestamptz, interval, id_layout)
    IS 'adds the missing partitions of a table keyed by a time-ordered ID, and returns their names';
-- Native sequences on several masters, and as ticket servers.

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

CREATE FUNCTION idmint_batch_size(count integer) RETURNS integer
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'batch_size_wrapper';
COMMENT ON FUNCTION idmint_batch_size(integer) IS 'internal: count, unless it is negative or too large';

CREATE FUNCTION ticket_batch(sequence regclass, count integer) RETURNS SETOF bigint
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY SELECT nextval(sequence) FROM generate_series(1, @extschema@.idmint_batch_size(count));
    -- nextval often writes no WAL of its own, and a commit that follows none waits for no flush.
    -- A crash could then take back tickets that a client already holds.
    PERFORM pg_logical_emit_message(true, 'idmint', ''::text);
END
$$;
COMMENT ON FUNCTION ticket_batch(regclass, integer)
    IS 'count values of a sequence, which no crash takes back once the transaction has committed';
-- What a conversion would touch, what it would miss, and what stands in its way.

CREATE FUNCTION idmint_key_columns(tbl regclass, col name)
RETURNS TABLE (rel regclass, attname name, attnum smallint, narrow boolean, inherited boolean)
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE found (rel, name) AS (
        SELECT tbl::oid, col
        UNION
        SELECT next.* FROM found, LATERAL (
            SELECT conrelid, referencing.attname
              FROM pg_constraint
              JOIN pg_attribute referenced ON referenced.attrelid = confrelid
              JOIN pg_attribute referencing
                ON (referencing.attrelid, referencing.attnum)
                 = (conrelid, conkey[array_position(confkey, referenced.attnum)])
             WHERE contype = 'f' AND confrelid = found.rel AND referenced.attname = found.name
            UNION ALL
            -- A parent and its children must agree on a column's type.
            SELECT attrelid, attname
              FROM pg_inherits
              JOIN pg_attribute ON attrelid IN (inhparent, inhrelid) AND attname = found.name
             WHERE found.rel IN (inhparent, inhrelid)
               AND EXISTS (SELECT FROM pg_attribute WHERE (attrelid, attname) = (inhparent, found.name))
        ) AS next
    )
    SELECT rel, attname, attnum, attlen IN (2, 4), attinhcount > 0
      FROM found JOIN pg_attribute ON (attrelid, attname) = (rel, name)
$$;
COMMENT ON FUNCTION idmint_key_columns(regclass, name)
    IS 'internal: a column, and all that hold its values through foreign keys or inheritance';

CREATE FUNCTION idmint_convert_obstacles(tbl regclass, col name, sample bigint) RETURNS SETOF text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    rule record;
    passes boolean;
BEGIN
    RETURN QUERY
    WITH keys AS (SELECT * FROM @extschema@.idmint_key_columns(tbl, col))
    -- The server rebuilds indexes, constraints, statistics and a column's own default, and no more.
    SELECT format('%s depends on %s.%I', coalesce(
               (SELECT pg_describe_object('pg_class'::regclass, ev_class, 0) FROM pg_rewrite r
                 WHERE (r.tableoid, r.oid) = (classid, objid) AND rulename = '_RETURN'),
               pg_describe_object(classid, objid, objsubid)), rel, attname)
      FROM keys JOIN pg_depend ON (refclassid, refobjid, refobjsubid) = ('pg_class'::regclass, rel, attnum)
     WHERE narrow AND CASE classid::regclass
               WHEN 'pg_constraint'::regclass THEN false
               WHEN 'pg_statistic_ext'::regclass THEN false
               WHEN 'pg_class'::regclass THEN objsubid <> 0 AND objsubid <> attnum
               WHEN 'pg_attrdef'::regclass THEN attnum <> (SELECT adnum FROM pg_attrdef WHERE oid = objid)
               ELSE true END
    UNION
    SELECT format('%s.%I is part of a partition key', rel, attname)
      FROM keys JOIN pg_depend
        ON (classid, objid, objsubid, refobjid, deptype) = ('pg_class'::regclass, rel, attnum, rel, 'i')
     WHERE narrow
    UNION
    SELECT format('%s.%I is of type %s', rel, attname, atttypid::regtype)
      FROM keys JOIN pg_attribute USING (attname)
     WHERE narrow AND attrelid = rel AND atttypid NOT IN ('smallint'::regtype, 'integer'::regtype)
    UNION
    SELECT format('%s.%I stores rows of %s', holder.oid::regclass, a.attname, rel)
      FROM keys
      JOIN pg_type t ON typrelid = rel
      JOIN pg_attribute a ON atttypid IN (t.oid, typarray)
      JOIN pg_class holder ON holder.oid = attrelid AND relkind IN ('r', 'p', 'm')
     WHERE narrow
    UNION
    SELECT format(CASE WHEN NOT pg_has_role(relowner, 'USAGE') THEN '%s belongs to another role'
                       ELSE '%s is a typed table' END, rel)
      FROM keys JOIN pg_class ON oid = rel
     WHERE (narrow OR rel = tbl) AND NOT pg_has_role(relowner, 'USAGE') OR narrow AND reloftype <> 0;

    -- Rules on the value alone must let a new ID in.
    FOR rule IN
        SELECT attname, pg_get_expr(conbin, conrelid) AS test,
               format('constraint %I on %s would refuse new IDs', conname, rel) AS obstacle
          FROM @extschema@.idmint_key_columns(tbl, col)
          JOIN pg_constraint ON (conrelid, contype, conkey) = (rel, 'c', ARRAY[attnum])
        UNION ALL
        SELECT attname, coalesce(string_agg(coalesce(pg_get_partition_constraintdef(inhrelid), 'true'),
                                            ' OR ') FILTER (WHERE inhrelid IS NOT NULL), 'false'),
               format('%s has no partition for new IDs; see idmint_create_partitions', rel)
          FROM @extschema@.idmint_key_columns(tbl, col)
          JOIN pg_partitioned_table ON (partrelid, partnatts, partattrs[0]) = (rel, 1, attnum)
          LEFT JOIN pg_inherits ON inhparent = rel
         WHERE partstrat <> 'h' AND NOT narrow AND NOT inherited
         GROUP BY rel, attname
    LOOP
        EXECUTE format('SELECT %s FROM (SELECT $1) AS new (%I)', rule.test, rule.attname)
           INTO passes USING sample;
        IF NOT passes THEN
            RETURN NEXT rule.obstacle;
        END IF;
    END LOOP;
END
$$;
COMMENT ON FUNCTION idmint_convert_obstacles(regclass, name, bigint)
    IS 'internal: what stands in the way of a conversion';

CREATE FUNCTION idmint_loose_references(tbl regclass, col name) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    -- Names are compared without case and underscores, and the table's also in the singular.
    WITH own AS (
        SELECT lower(replace(relname, '_', '')) AS plural, lower(replace(col, '_', '')) AS key
          FROM pg_class WHERE oid = tbl
    ), endings AS (
        SELECT stem || tail AS ending
          FROM own, unnest(ARRAY['id', key]) AS tail,
               unnest(ARRAY[plural, regexp_replace(plural, 's$', ''), regexp_replace(plural, 'es$', ''),
                            regexp_replace(plural, 'ies$', 'y')]) AS stem
        UNION SELECT key FROM own WHERE key <> 'id'
    )
    SELECT format('%s.%I', attrelid::regclass, attname)
      FROM pg_attribute a JOIN pg_class c ON c.oid = attrelid, lower(replace(attname, '_', '')) AS plain
     WHERE atttypid IN ('smallint'::regtype, 'integer'::regtype) AND attnum > 0 AND attinhcount = 0
       AND relkind IN ('r', 'p') AND relpersistence <> 't'
       AND relnamespace NOT IN ('pg_catalog'::regnamespace, 'information_schema'::regnamespace)
       AND (EXISTS (SELECT FROM endings WHERE right(plain, length(ending)) = ending)
            OR attrelid = tbl AND plain = 'parentid')
       AND (attrelid, attname) <> (tbl, col)
       AND NOT EXISTS (SELECT FROM pg_constraint
                        WHERE conrelid = attrelid AND contype = 'f' AND attnum = ANY (conkey))
     ORDER BY 1
$$;
COMMENT ON FUNCTION idmint_loose_references(regclass, name)
    IS 'internal: integer columns named like references to a key, but with no foreign key';
-- Moving a serial or identity column to generated IDs.

-- The server rebuilds the indexes and constraints of partitions without their comments, and gives
-- the indexes new names. Those are not known beforehand, hence the DO.
CREATE FUNCTION idmint_partition_repairs(tbl regclass, col name) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH children AS (
        SELECT DISTINCT rel FROM @extschema@.idmint_key_columns(tbl, col) WHERE inherited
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
COMMENT ON FUNCTION idmint_partition_repairs(regclass, name)
    IS 'internal: statements that give partitions their index names and comments back';

CREATE FUNCTION idmint_convert_script(tbl regclass, col name, layout id_layout) RETURNS SETOF text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
DECLARE
    kind constant text := @extschema@.idmint_column_kind(tbl, col);
    alter_column constant text := format('ALTER TABLE %s ALTER COLUMN %I', tbl, coalesce(col, ''));
    old record;
    lowest bigint;
    highest bigint;
    first_new bigint;
    obstacles text;
    step record;
BEGIN
    IF num_nulls(tbl, col, layout) > 0 THEN
        RAISE null_value_not_allowed USING MESSAGE = 'tbl, col and layout must not be NULL';
    ELSIF @extschema@.idmint_default_layout(tbl, col)::text = layout::text THEN
        RETURN;
    END IF;

    SELECT attinhcount > 0 AS inherited, pg_get_expr(adbin, adrelid) AS expression,
           CASE attidentity WHEN 'a' THEN 'ALWAYS' WHEN 'd' THEN 'BY DEFAULT' END AS identity
      INTO old
      FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
     WHERE (attrelid, attname) = (tbl, col);
    IF old.inherited THEN
        RAISE wrong_object_type USING
            MESSAGE = format('column "%s" of %s is inherited', col, tbl),
            HINT = 'Convert the parent table.';
    ELSIF (kind IN ('smallint', 'integer', 'bigint')
           AND (old.identity IS NOT NULL OR old.expression ~ '^nextval\(.*::regclass\)$')) IS NOT TRUE THEN
        RAISE wrong_object_type USING
            MESSAGE = format('column "%s" of %s is not a serial or identity column', col, tbl),
            DETAIL = format('Its type is %s, and its default is %s.', kind, coalesce(old.expression, 'NULL')),
            HINT = 'A bigint column with no sequence needs only ALTER COLUMN ... SET DEFAULT.';
    END IF;

    first_new := @extschema@.snowflake_make(clock_timestamp(), 0, 0, layout);
    SELECT string_agg(obstacle, E'\n' ORDER BY obstacle COLLATE "C") INTO obstacles
      FROM @extschema@.idmint_convert_obstacles(tbl, col, first_new) AS obstacle;
    IF obstacles IS NOT NULL THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('cannot convert column "%s" of %s', col, tbl),
            DETAIL = obstacles,
            HINT = 'Drop or change what is listed, convert, and create it again, all in one transaction.';
    END IF;

    EXECUTE format('SELECT min(%1$I), max(%1$I) FROM %2$s', col, tbl) INTO lowest, highest;
    IF highest >= first_new AND first_new >= 0 OR lowest < 0 AND @extschema@.idmint_has_era(layout) THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('values in column "%s" of %s could meet future IDs', col, tbl),
            DETAIL = format('They run from %s to %s, and new IDs would start at %s.', lowest, highest, first_new),
            HINT = 'Choose a layout with an earlier epoch, and with no era if there are negative values.';
    END IF;

    RETURN NEXT 'BEGIN;';
    FOR step IN
        SELECT rel, string_agg(format('ALTER COLUMN %I TYPE bigint', attname), ', ' ORDER BY attnum) AS changes
          FROM @extschema@.idmint_key_columns(tbl, col)
         WHERE narrow AND NOT inherited
         GROUP BY rel
         ORDER BY rel <> tbl, rel::text COLLATE "C"
    LOOP
        RETURN NEXT format('-- Rewrites %s and its indexes, and checks foreign keys again, under an '
                           'ACCESS EXCLUSIVE lock on it and on the tables that they link it to.', step.rel);
        RETURN NEXT format('ALTER TABLE %s %s;', step.rel, step.changes);
        RETURN NEXT format('ANALYZE %s;', step.rel);
    END LOOP;
    IF FOUND THEN
        RETURN QUERY SELECT * FROM @extschema@.idmint_partition_repairs(tbl, col);
    END IF;

    RETURN NEXT format('-- Takes a brief ACCESS EXCLUSIVE lock on %s, and leaves its rows alone.', tbl);
    IF old.identity IS NOT NULL THEN
        RETURN NEXT format('%s DROP IDENTITY;', alter_column);
    END IF;
    RETURN NEXT format('%s SET DEFAULT %s(%L);', alter_column, '@extschema@.snowflake_nextval', layout);
    RETURN NEXT 'COMMIT;';

    RETURN QUERY
    SELECT format('-- %s looks like a reference but has no foreign key, so it is not widened.', loose)
      FROM @extschema@.idmint_loose_references(tbl, col) AS loose;
    RETURN NEXT '-- Old values stay, and read as the date of the layout''s epoch.';
    RETURN NEXT '-- To go back (the columns stay bigint):';
    IF old.identity IS NULL THEN
        RETURN NEXT format('--   %s SET DEFAULT %s;', alter_column, old.expression);
    ELSE
        RETURN NEXT format('--   %s DROP DEFAULT;', alter_column);
        RETURN NEXT format('--   %s ADD GENERATED %s AS IDENTITY (START WITH %s);', alter_column, old.identity,
            greatest(0, highest, pg_sequence_last_value(pg_get_serial_sequence(tbl::text, col))) + 1);
    END IF;
END
$$;
COMMENT ON FUNCTION idmint_convert_script(regclass, name, id_layout)
    IS 'internal: the statements and comments of a conversion';

-- It keeps the caller's search_path, which event triggers and the table's own checks may need,
-- and so names nothing without its schema.
CREATE FUNCTION idmint_convert(
    tbl regclass, col name, dry_run boolean DEFAULT true, layout id_layout DEFAULT 'twitter'
) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    script pg_catalog.text[];
    line pg_catalog.text;
BEGIN
    col := @extschema@.idmint_column_name(tbl, col);
    script := array(SELECT @extschema@.idmint_convert_script(tbl, col, layout));
    IF script[1] IS NULL THEN
        RAISE NOTICE 'column "%" of % already takes its IDs from this layout', col, tbl;
    ELSIF NOT dry_run THEN
        PERFORM @extschema@.snowflake_nextval(layout);  -- fails now, rather than in the next INSERT
        EXECUTE pg_catalog.format('LOCK TABLE %s IN ACCESS EXCLUSIVE MODE', tbl);
        script := array(SELECT @extschema@.idmint_convert_script(tbl, col, layout));
    END IF;

    FOREACH line IN ARRAY script LOOP
        IF pg_catalog.starts_with(line, '--') THEN
            -- A line break in a name would end the comment.
            line := pg_catalog.translate(line, E'\r\n', '  ');
        ELSIF NOT dry_run AND line OPERATOR(pg_catalog.<>) ALL ('{BEGIN;,COMMIT;}'::pg_catalog.text[]) THEN
            EXECUTE line;
        END IF;
        RETURN NEXT line;
    END LOOP;

    IF script[1] IS NOT NULL THEN
        RAISE WARNING 'old values of column "%" read as the date of the layout''s epoch, %',
            col, @extschema@.snowflake_timestamp(0::bigint, layout)
            USING HINT = 'Keep the column that says when those rows were made.';
    END IF;
END
$$;
COMMENT ON FUNCTION idmint_convert(regclass, name, boolean, id_layout)
    IS 'moves a serial or identity column to generated IDs; by default only returns the script';
-- Giving existing rows IDs of their own times.

CREATE FUNCTION idmint_next_after(previous bigint, at timestamptz, node integer, layout id_layout)
    RETURNS bigint IMMUTABLE PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'flake_next_after_wrapper';
COMMENT ON FUNCTION idmint_next_after(bigint, timestamptz, integer, id_layout)
    IS 'internal: a node''s first ID that follows previous and is not older than at''s tick';

CREATE FUNCTION idmint_objectid_at(at timestamptz, serial bigint) RETURNS objectid
    IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'objectid_at_wrapper';
COMMENT ON FUNCTION idmint_objectid_at(timestamptz, bigint)
    IS 'internal: an ObjectId that sorts by the microseconds of at, then by serial';

-- The definer's rights are needed to see when other roles' transactions began. A prepared
-- transaction shows no start, and counts as older than any row.
CREATE FUNCTION idmint_backfill_horizon(tbl regclass) RETURNS timestamptz
STRICT SECURITY DEFINER LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    now constant timestamptz := clock_timestamp();
    writers constant integer[] := array(
        SELECT pid FROM pg_locks
         WHERE mode = 'RowExclusiveLock' AND pid IS DISTINCT FROM pg_backend_pid()
           AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
           AND relation IN (SELECT tbl UNION SELECT relid FROM pg_partition_tree(tbl)));
BEGIN
    RETURN (SELECT least(now, min(CASE WHEN pid IS NULL THEN '-infinity' ELSE xact_start END))
              FROM unnest(writers) AS pid LEFT JOIN pg_stat_activity USING (pid));
END
$$;
COMMENT ON FUNCTION idmint_backfill_horizon(regclass)
    IS 'internal: the time before which every ID of a table is committed or rolled back';

CREATE FUNCTION idmint_backfill_survey(
    tbl regclass, col name, time_col name, node integer, layout id_layout, batch_size integer,
    OUT remaining bigint, OUT clear_from timestamptz
) LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
DECLARE
    kind constant text := @extschema@.idmint_column_kind(tbl, col);
    time_kind constant text := @extschema@.idmint_column_kind(tbl, time_col);
    epoch constant timestamptz := CASE kind
        WHEN 'bigint' THEN @extschema@.snowflake_timestamp(0::bigint, layout) ELSE 'epoch' END;
    timed bigint;
    earliest timestamptz;
    latest timestamptz;
BEGIN
    IF num_nulls(tbl, col, time_col, layout) > 0 THEN
        RAISE null_value_not_allowed USING MESSAGE = 'tbl, col, time_col and layout must not be NULL';
    ELSIF (batch_size BETWEEN 1 AND 1000000) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = 'batch_size must be 1 to 1000000';
    ELSIF kind NOT IN ('bigint', 'uuid', 'objectid') OR time_kind !~ '^(timestamp with.*|date)$' THEN
        RAISE datatype_mismatch USING
            MESSAGE = format('cannot fill a column of type %s from one of type %s', kind, time_kind),
            HINT = 'col must be a bigint, uuid or objectid, and time_col a timestamptz, timestamp or date.';
    END IF;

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
    ELSIF kind = 'bigint' THEN
        PERFORM @extschema@.snowflake_make(latest, coalesce(node, 0), 0, layout);  -- both must fit
        clear_from := latest;
    END IF;
END
$$;
COMMENT ON FUNCTION idmint_backfill_survey(regclass, name, name, integer, id_layout, integer)
    IS 'internal: checks a backfill, and returns how many rows it has and the horizon that it needs';

-- One pass over the rows in order of time, beside one over the IDs that are taken.
CREATE FUNCTION idmint_backfill_batches(
    tbl regclass, col name, time_col name, node integer, layout id_layout, batch_size integer,
    horizon timestamptz,
    OUT parts oid[], OUT places tid[], OUT times timestamptz[], OUT numbers bigint[]
) RETURNS SETOF record LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    is_flake constant boolean := @extschema@.idmint_column_kind(tbl, col) = 'bigint';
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
            'SELECT %1$I # $1 FROM %2$s WHERE %1$I IS NOT NULL ORDER BY 1', col, tbl) USING flip;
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
CREATE FUNCTION idmint_backfill_updates(tbl regclass, col name, time_col name, parts oid[])
RETURNS SETOF text STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT format(
        'UPDATE ONLY %1$s AS target SET %2$I = %4$s
           FROM ROWS FROM (pg_catalog.unnest((SELECT $1)), pg_catalog.unnest((SELECT $2)),
                           pg_catalog.unnest((SELECT $3)), pg_catalog.unnest((SELECT $4)))
                AS batch (part, place, at, number)
          WHERE (batch.part OPERATOR(pg_catalog.=) %5$L) IS TRUE
            AND target.ctid OPERATOR(pg_catalog.=) batch.place
            AND (target.%2$I IS NULL
                 AND target.%3$I::pg_catalog.timestamptz OPERATOR(pg_catalog.=) batch.at) IS TRUE',
        part::regclass, col, time_col,
        CASE @extschema@.idmint_column_kind(tbl, col)
            WHEN 'uuid' THEN '@extschema@.uuidv7_at(batch.at)'
            WHEN 'objectid' THEN '@extschema@.idmint_objectid_at(batch.at, batch.number)'
            ELSE 'batch.number'
        END, part)
      FROM (SELECT DISTINCT unnest(parts)) AS tables (part)
$$;
COMMENT ON FUNCTION idmint_backfill_updates(regclass, name, name, oid[])
    IS 'internal: the statements that store a batch, one for each table or partition in it';

CREATE FUNCTION idmint_backfill_claim(tbl regclass, col name) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT pg_try_advisory_xact_lock(hashtextextended(format('idmint %s %I', tbl::oid, col), 0)) THEN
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
    layout id_layout DEFAULT 'twitter', batch_size integer DEFAULT 50000
) LANGUAGE plpgsql AS $$
DECLARE
    survey pg_catalog.record;
    horizon pg_catalog.timestamptz;
    waiting boolean;
    batch pg_catalog.record;
    statement pg_catalog.text;
    updated bigint;
    filled bigint;
BEGIN
    col := @extschema@.idmint_column_name(tbl, col);
    time_col := @extschema@.idmint_column_name(tbl, time_col);
    -- A row that is updated meanwhile has left its place, and takes another pass.
    LOOP
        survey := @extschema@.idmint_backfill_survey(tbl, col, time_col, node, layout, batch_size);
        EXIT WHEN survey.remaining OPERATOR(pg_catalog.=) 0;

        -- A transaction as old as the rows may hold IDs of their ticks that nobody can see yet.
        waiting := false;
        LOOP
            horizon := @extschema@.idmint_backfill_horizon(tbl);
            COMMIT;
            EXIT WHEN (horizon OPERATOR(pg_catalog.>=) survey.clear_from) IS NOT FALSE;
            IF NOT waiting THEN
                RAISE NOTICE 'waiting for transactions that have written to % since before %',
                    tbl, survey.clear_from;
            END IF;
            waiting := true;
            PERFORM pg_catalog.pg_sleep(0.05::pg_catalog.float8);
        END LOOP;

        filled := 0;
        PERFORM @extschema@.idmint_backfill_claim(tbl, col);
        FOR batch IN
            SELECT * FROM @extschema@.idmint_backfill_batches(tbl, col, time_col, node, layout,
                                                              batch_size, horizon)
        LOOP
            FOR statement IN
                SELECT @extschema@.idmint_backfill_updates(tbl, col, time_col, batch.parts)
            LOOP
                EXECUTE statement USING batch.parts, batch.places, batch.times, batch.numbers;
                GET DIAGNOSTICS updated := ROW_COUNT;
                filled := filled OPERATOR(pg_catalog.+) updated;
            END LOOP;
            COMMIT;
            PERFORM @extschema@.idmint_backfill_claim(tbl, col);
            RAISE NOTICE 'filled % of % rows', filled, survey.remaining;
        END LOOP;

        EXIT WHEN filled OPERATOR(pg_catalog.>=) survey.remaining;
        IF filled OPERATOR(pg_catalog.=) 0 AND FOUND THEN
            RAISE 'could not fill the last % rows of %', survey.remaining, tbl USING
                ERRCODE = 'object_not_in_prerequisite_state',
                HINT = 'A trigger or rule may skip them. If they were just busy, run it again.';
        END IF;
    END LOOP;
END
$$;
COMMENT ON PROCEDURE idmint_backfill(regclass, name, name, integer, id_layout, integer)  -- noqa: LT01
    IS 'fills the NULLs of an ID column with IDs of the rows'' own times, committing each batch';
