-- The public functions, for the bodies that are in quotes.
--
-- Such a body looks its names up each time it runs. In the extension's schema, it could find an
-- overload that someone else has put there. So it calls these, whose own calls were bound at
-- install. The planner inlines them.

-- The extension's schema.
CREATE FUNCTION _idmint.home() RETURNS regnamespace
STABLE PARALLEL SAFE
RETURN '@extschema@'::regnamespace;

CREATE FUNCTION _idmint.layout_type() RETURNS regtype
STABLE PARALLEL SAFE
RETURN '@extschema@.id_layout'::regtype;

-- The role that owns the extension's objects.
CREATE FUNCTION _idmint.installer() RETURNS oid
STABLE
BEGIN ATOMIC
    SELECT typ.typowner
    FROM pg_type AS typ
    WHERE typ.oid = _idmint.layout_type();
END;

-- The functions that make a 64-bit ID.
CREATE FUNCTION _idmint.generators() RETURNS regprocedure[]
STABLE
RETURN ARRAY[
    '@extschema@.snowflake_nextval(@extschema@.id_layout)'::regprocedure,
    '@extschema@.sonyflake_nextval(@extschema@.id_layout)'::regprocedure,
    '@extschema@.snowflake_generate(@extschema@.id_layout, integer)'::regprocedure,
    '@extschema@.sonyflake_generate(@extschema@.id_layout, integer)'::regprocedure
];

CREATE FUNCTION _idmint.next_id(layout @extschema@.id_layout) RETURNS bigint
VOLATILE
RETURN @extschema@.snowflake_nextval(layout);

CREATE FUNCTION _idmint.make_id(
    at timestamptz, node integer, sequence integer, layout @extschema@.id_layout
) RETURNS bigint
IMMUTABLE PARALLEL SAFE
RETURN @extschema@.snowflake_make(at, node, sequence, layout);

CREATE FUNCTION _idmint.time_of(id bigint, layout @extschema@.id_layout) RETURNS timestamptz
IMMUTABLE PARALLEL SAFE
RETURN @extschema@.snowflake_timestamp(id, layout);

CREATE FUNCTION _idmint.node_of(id bigint, layout @extschema@.id_layout) RETURNS integer
IMMUTABLE PARALLEL SAFE
RETURN @extschema@.snowflake_node(id, layout);

CREATE FUNCTION _idmint.sequence_of(id bigint, layout @extschema@.id_layout) RETURNS integer
IMMUTABLE PARALLEL SAFE
RETURN @extschema@.snowflake_sequence(id, layout);

CREATE FUNCTION _idmint.lowest_id(at timestamptz, layout @extschema@.id_layout) RETURNS bigint
IMMUTABLE PARALLEL SAFE
RETURN @extschema@.snowflake_min(at, layout);

CREATE FUNCTION _idmint.highest_id(at timestamptz, layout @extschema@.id_layout) RETURNS bigint
IMMUTABLE PARALLEL SAFE
RETURN @extschema@.snowflake_max(at, layout);

CREATE FUNCTION _idmint.epoch_of(layout @extschema@.id_layout) RETURNS timestamptz
IMMUTABLE PARALLEL SAFE
RETURN _idmint.time_of(0, layout);

CREATE FUNCTION _idmint.uuid_at(at timestamptz) RETURNS uuid
VOLATILE
RETURN @extschema@.uuidv7_at(at);

CREATE FUNCTION _idmint.ulid_text_at(at timestamptz) RETURNS text
VOLATILE
RETURN @extschema@.ulid_at(at)::text COLLATE "default";

CREATE FUNCTION _idmint.lowest_bigint() RETURNS bigint
IMMUTABLE PARALLEL SAFE
RETURN '-9223372036854775808'::bigint;

CREATE FUNCTION _idmint.highest_bigint() RETURNS bigint
IMMUTABLE PARALLEL SAFE
RETURN 9223372036854775807;
