-- TypeIDs, as their text: a prefix, an underscore, and the 26 characters of a ULID.

CREATE FUNCTION _idmint.valid_typeid(typeid text) RETURNS text
IMMUTABLE PARALLEL SAFE
RETURN _idmint.syntax(
    typeid, '^([a-z]([a-z_]{0,61}[a-z])?_)?[0-7][0-9a-hjkmnp-tv-z]{25}$', 'TypeID',
    'A TypeID is a prefix, an underscore and a ULID, all in lower case and without spaces.'
);

CREATE FUNCTION _idmint.valid_prefix(prefix text) RETURNS text
IMMUTABLE PARALLEL SAFE
RETURN _idmint.syntax(
    prefix, '^([a-z]([a-z_]{0,61}[a-z])?)?$', 'TypeID prefix',
    'Use up to 63 lower-case letters, with underscores only between them.'
);

CREATE DOMAIN @extschema@.typeid AS text COLLATE "C"
CHECK (_idmint.valid_typeid(value) = value);

CREATE FUNCTION @extschema@.typeid_encode(prefix text, id uuid) RETURNS text
IMMUTABLE PARALLEL SAFE
RETURN ltrim(_idmint.valid_prefix(prefix) || '_', '_')
    || lower(@extschema@.ulid_encode(id) COLLATE "C");

CREATE FUNCTION @extschema@.typeid_generate(prefix text) RETURNS @extschema@.typeid
VOLATILE PARALLEL SAFE
RETURN @extschema@.typeid_encode(prefix, _idmint.uuidv7(clock_timestamp()));

CREATE FUNCTION @extschema@.typeid_prefix(typeid text) RETURNS text
IMMUTABLE PARALLEL SAFE
RETURN left(_idmint.valid_typeid(typeid), -(1 + 26));

CREATE FUNCTION @extschema@.typeid_prefix(id @extschema@.typeid) RETURNS text
IMMUTABLE PARALLEL SAFE
RETURN left(id::text, -(1 + 26));

CREATE FUNCTION @extschema@.typeid_decode(typeid text) RETURNS uuid
IMMUTABLE PARALLEL SAFE
RETURN _idmint.from_base32(right(_idmint.valid_typeid(typeid), 26));

-- A plan for one value would copy it before it is measured.
CREATE FUNCTION @extschema@.typeid_decode(typeid text, prefix text) RETURNS uuid
IMMUTABLE STRICT PARALLEL SAFE SET plan_cache_mode = force_generic_plan
RETURN @extschema@.typeid_decode(CASE @extschema@.typeid_prefix(typeid)
    WHEN _idmint.valid_prefix(prefix) THEN typeid
    ELSE _idmint.refuse(
        prefix, '22023', 'TypeID is not of type "%s"',
        'To accept any type, leave out the prefix argument.'
    )
END);

CREATE FUNCTION @extschema@.typeid_timestamp(id @extschema@.typeid) RETURNS timestamptz
IMMUTABLE PARALLEL SAFE
RETURN @extschema@.uuidv7_timestamp(@extschema@.typeid_decode(id::text));
