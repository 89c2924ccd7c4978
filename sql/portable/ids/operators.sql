-- The operators and aggregates that a dump of the extension names. The planner replaces each
-- operator with text's own.

CREATE FUNCTION _idmint.id_layout_eq(@extschema@.id_layout, @extschema@.id_layout) RETURNS boolean
IMMUTABLE PARALLEL SAFE RETURN _idmint.spelled($1) = _idmint.spelled($2);
CREATE OPERATOR @extschema@.= (
    LEFTARG = @extschema@.id_layout, RIGHTARG = @extschema@.id_layout,
    FUNCTION = _idmint.id_layout_eq
);

CREATE FUNCTION _idmint.id_layout_ne(@extschema@.id_layout, @extschema@.id_layout) RETURNS boolean
IMMUTABLE PARALLEL SAFE RETURN _idmint.spelled($1) <> _idmint.spelled($2);
CREATE OPERATOR @extschema@.<> (
    LEFTARG = @extschema@.id_layout, RIGHTARG = @extschema@.id_layout,
    FUNCTION = _idmint.id_layout_ne
);

CREATE FUNCTION _idmint.objectid_eq(@extschema@.objectid, @extschema@.objectid) RETURNS boolean
IMMUTABLE PARALLEL SAFE RETURN $1::text = $2::text;
CREATE OPERATOR @extschema@.= (
    LEFTARG = @extschema@.objectid, RIGHTARG = @extschema@.objectid, FUNCTION = _idmint.objectid_eq
);

CREATE FUNCTION _idmint.objectid_ne(@extschema@.objectid, @extschema@.objectid) RETURNS boolean
IMMUTABLE PARALLEL SAFE RETURN $1::text <> $2::text;
CREATE OPERATOR @extschema@.<> (
    LEFTARG = @extschema@.objectid, RIGHTARG = @extschema@.objectid, FUNCTION = _idmint.objectid_ne
);

CREATE FUNCTION _idmint.objectid_lt(@extschema@.objectid, @extschema@.objectid) RETURNS boolean
IMMUTABLE PARALLEL SAFE RETURN $1::text < $2::text;
CREATE OPERATOR @extschema@.< (
    LEFTARG = @extschema@.objectid, RIGHTARG = @extschema@.objectid, FUNCTION = _idmint.objectid_lt
);

CREATE FUNCTION _idmint.objectid_le(@extschema@.objectid, @extschema@.objectid) RETURNS boolean
IMMUTABLE PARALLEL SAFE RETURN $1::text <= $2::text;
CREATE OPERATOR @extschema@.<= (
    LEFTARG = @extschema@.objectid, RIGHTARG = @extschema@.objectid, FUNCTION = _idmint.objectid_le
);

CREATE FUNCTION _idmint.objectid_gt(@extschema@.objectid, @extschema@.objectid) RETURNS boolean
IMMUTABLE PARALLEL SAFE RETURN $1::text > $2::text;
CREATE OPERATOR @extschema@.> (
    LEFTARG = @extschema@.objectid, RIGHTARG = @extschema@.objectid, FUNCTION = _idmint.objectid_gt
);

CREATE FUNCTION _idmint.objectid_ge(@extschema@.objectid, @extschema@.objectid) RETURNS boolean
IMMUTABLE PARALLEL SAFE RETURN $1::text >= $2::text;
CREATE OPERATOR @extschema@.>= (
    LEFTARG = @extschema@.objectid, RIGHTARG = @extschema@.objectid, FUNCTION = _idmint.objectid_ge
);

CREATE FUNCTION _idmint.objectid_smaller(@extschema@.objectid, @extschema@.objectid)
RETURNS @extschema@.objectid
IMMUTABLE STRICT PARALLEL SAFE RETURN text_smaller($1, $2);
CREATE AGGREGATE @extschema@.min(@extschema@.objectid) (
    SFUNC = _idmint.objectid_smaller, COMBINEFUNC = _idmint.objectid_smaller,
    STYPE = @extschema@.objectid, PARALLEL = SAFE
);

CREATE FUNCTION _idmint.objectid_larger(@extschema@.objectid, @extschema@.objectid)
RETURNS @extschema@.objectid
IMMUTABLE STRICT PARALLEL SAFE RETURN text_larger($1, $2);
CREATE AGGREGATE @extschema@.max(@extschema@.objectid) (
    SFUNC = _idmint.objectid_larger, COMBINEFUNC = _idmint.objectid_larger,
    STYPE = @extschema@.objectid, PARALLEL = SAFE
);

CREATE FUNCTION _idmint.ulid_eq(@extschema@.ulid, @extschema@.ulid) RETURNS boolean
IMMUTABLE PARALLEL SAFE RETURN $1::text = $2::text;
CREATE OPERATOR @extschema@.= (
    LEFTARG = @extschema@.ulid, RIGHTARG = @extschema@.ulid, FUNCTION = _idmint.ulid_eq
);

CREATE FUNCTION _idmint.ulid_ne(@extschema@.ulid, @extschema@.ulid) RETURNS boolean
IMMUTABLE PARALLEL SAFE RETURN $1::text <> $2::text;
CREATE OPERATOR @extschema@.<> (
    LEFTARG = @extschema@.ulid, RIGHTARG = @extschema@.ulid, FUNCTION = _idmint.ulid_ne
);

CREATE FUNCTION _idmint.ulid_lt(@extschema@.ulid, @extschema@.ulid) RETURNS boolean
IMMUTABLE PARALLEL SAFE RETURN $1::text < $2::text;
CREATE OPERATOR @extschema@.< (
    LEFTARG = @extschema@.ulid, RIGHTARG = @extschema@.ulid, FUNCTION = _idmint.ulid_lt
);

CREATE FUNCTION _idmint.ulid_le(@extschema@.ulid, @extschema@.ulid) RETURNS boolean
IMMUTABLE PARALLEL SAFE RETURN $1::text <= $2::text;
CREATE OPERATOR @extschema@.<= (
    LEFTARG = @extschema@.ulid, RIGHTARG = @extschema@.ulid, FUNCTION = _idmint.ulid_le
);

CREATE FUNCTION _idmint.ulid_gt(@extschema@.ulid, @extschema@.ulid) RETURNS boolean
IMMUTABLE PARALLEL SAFE RETURN $1::text > $2::text;
CREATE OPERATOR @extschema@.> (
    LEFTARG = @extschema@.ulid, RIGHTARG = @extschema@.ulid, FUNCTION = _idmint.ulid_gt
);

CREATE FUNCTION _idmint.ulid_ge(@extschema@.ulid, @extschema@.ulid) RETURNS boolean
IMMUTABLE PARALLEL SAFE RETURN $1::text >= $2::text;
CREATE OPERATOR @extschema@.>= (
    LEFTARG = @extschema@.ulid, RIGHTARG = @extschema@.ulid, FUNCTION = _idmint.ulid_ge
);

CREATE FUNCTION _idmint.ulid_smaller(@extschema@.ulid, @extschema@.ulid)
RETURNS @extschema@.ulid
IMMUTABLE STRICT PARALLEL SAFE RETURN text_smaller($1, $2);
CREATE AGGREGATE @extschema@.min(@extschema@.ulid) (
    SFUNC = _idmint.ulid_smaller, COMBINEFUNC = _idmint.ulid_smaller,
    STYPE = @extschema@.ulid, PARALLEL = SAFE
);

CREATE FUNCTION _idmint.ulid_larger(@extschema@.ulid, @extschema@.ulid)
RETURNS @extschema@.ulid
IMMUTABLE STRICT PARALLEL SAFE RETURN text_larger($1, $2);
CREATE AGGREGATE @extschema@.max(@extschema@.ulid) (
    SFUNC = _idmint.ulid_larger, COMBINEFUNC = _idmint.ulid_larger,
    STYPE = @extschema@.ulid, PARALLEL = SAFE
);

CREATE FUNCTION _idmint.typeid_eq(@extschema@.typeid, @extschema@.typeid) RETURNS boolean
IMMUTABLE PARALLEL SAFE RETURN $1::text = $2::text;
CREATE OPERATOR @extschema@.= (
    LEFTARG = @extschema@.typeid, RIGHTARG = @extschema@.typeid, FUNCTION = _idmint.typeid_eq
);

CREATE FUNCTION _idmint.typeid_ne(@extschema@.typeid, @extschema@.typeid) RETURNS boolean
IMMUTABLE PARALLEL SAFE RETURN $1::text <> $2::text;
CREATE OPERATOR @extschema@.<> (
    LEFTARG = @extschema@.typeid, RIGHTARG = @extschema@.typeid, FUNCTION = _idmint.typeid_ne
);

CREATE FUNCTION _idmint.typeid_lt(@extschema@.typeid, @extschema@.typeid) RETURNS boolean
IMMUTABLE PARALLEL SAFE RETURN $1::text < $2::text;
CREATE OPERATOR @extschema@.< (
    LEFTARG = @extschema@.typeid, RIGHTARG = @extschema@.typeid, FUNCTION = _idmint.typeid_lt
);

CREATE FUNCTION _idmint.typeid_le(@extschema@.typeid, @extschema@.typeid) RETURNS boolean
IMMUTABLE PARALLEL SAFE RETURN $1::text <= $2::text;
CREATE OPERATOR @extschema@.<= (
    LEFTARG = @extschema@.typeid, RIGHTARG = @extschema@.typeid, FUNCTION = _idmint.typeid_le
);

CREATE FUNCTION _idmint.typeid_gt(@extschema@.typeid, @extschema@.typeid) RETURNS boolean
IMMUTABLE PARALLEL SAFE RETURN $1::text > $2::text;
CREATE OPERATOR @extschema@.> (
    LEFTARG = @extschema@.typeid, RIGHTARG = @extschema@.typeid, FUNCTION = _idmint.typeid_gt
);

CREATE FUNCTION _idmint.typeid_ge(@extschema@.typeid, @extschema@.typeid) RETURNS boolean
IMMUTABLE PARALLEL SAFE RETURN $1::text >= $2::text;
CREATE OPERATOR @extschema@.>= (
    LEFTARG = @extschema@.typeid, RIGHTARG = @extschema@.typeid, FUNCTION = _idmint.typeid_ge
);

CREATE FUNCTION _idmint.typeid_smaller(@extschema@.typeid, @extschema@.typeid)
RETURNS @extschema@.typeid
IMMUTABLE STRICT PARALLEL SAFE RETURN text_smaller($1, $2);
CREATE AGGREGATE @extschema@.min(@extschema@.typeid) (
    SFUNC = _idmint.typeid_smaller, COMBINEFUNC = _idmint.typeid_smaller,
    STYPE = @extschema@.typeid, PARALLEL = SAFE
);

CREATE FUNCTION _idmint.typeid_larger(@extschema@.typeid, @extschema@.typeid)
RETURNS @extschema@.typeid
IMMUTABLE STRICT PARALLEL SAFE RETURN text_larger($1, $2);
CREATE AGGREGATE @extschema@.max(@extschema@.typeid) (
    SFUNC = _idmint.typeid_larger, COMBINEFUNC = _idmint.typeid_larger,
    STYPE = @extschema@.typeid, PARALLEL = SAFE
);
