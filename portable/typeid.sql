-- TypeIDs, as their text.

CREATE FUNCTION _idmint_valid_typeid(typeid text) RETURNS text IMMUTABLE PARALLEL SAFE
    RETURN _idmint_syntax(typeid, '^([a-z]([a-z_]{0,61}[a-z])?_)?[0-7][0-9a-hjkmnp-tv-z]{25}$', 'TypeID',
                         'A TypeID is a prefix, an underscore and a ULID, all in lower case and without spaces.');

CREATE FUNCTION _idmint_valid_prefix(prefix text) RETURNS text IMMUTABLE PARALLEL SAFE
    RETURN _idmint_syntax(prefix, '^([a-z]([a-z_]{0,61}[a-z])?)?$', 'TypeID prefix',
                         'Use up to 63 lower-case letters, with underscores only between them.');

CREATE DOMAIN typeid AS text COLLATE "C" CHECK (_idmint_valid_typeid(value) = value);

CREATE FUNCTION typeid_encode(prefix text, id uuid) RETURNS text IMMUTABLE PARALLEL SAFE
    RETURN ltrim(_idmint_valid_prefix(prefix) || '_'::text, '_'::text) || lower(ulid_encode(id) COLLATE "C");

CREATE FUNCTION typeid_generate(prefix text) RETURNS typeid VOLATILE PARALLEL SAFE RETURN typeid_encode(prefix, uuidv7_generate());

CREATE FUNCTION typeid_prefix(typeid text) RETURNS text IMMUTABLE PARALLEL SAFE RETURN left(_idmint_valid_typeid(typeid), -27);

CREATE FUNCTION typeid_prefix(id typeid) RETURNS text IMMUTABLE PARALLEL SAFE RETURN left(id::text, -27);

CREATE FUNCTION typeid_decode(typeid text) RETURNS uuid IMMUTABLE PARALLEL SAFE
    RETURN _idmint_from_base32(right(_idmint_valid_typeid(typeid), 26));

-- A plan for one value would copy it before it is measured.
CREATE FUNCTION typeid_decode(typeid text, prefix text) RETURNS uuid IMMUTABLE STRICT PARALLEL SAFE SET plan_cache_mode = force_generic_plan
    RETURN typeid_decode(CASE typeid_prefix(typeid) WHEN _idmint_valid_prefix(prefix) THEN typeid ELSE _idmint_refuse(
        prefix, '22023', 'TypeID is not of type "%s"', 'To accept any type, leave out the prefix argument.') END);

CREATE FUNCTION typeid_timestamp(id typeid) RETURNS timestamptz IMMUTABLE PARALLEL SAFE RETURN uuidv7_timestamp(typeid_decode(id::text));
