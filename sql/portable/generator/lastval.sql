-- Letting lastval() give the ID. Without this, it would give the value of a counter.

-- Only nextval makes a sequence the session's last one, and setval then gives that its value.
CREATE FUNCTION _idmint.as_lastval(id bigint) RETURNS bigint
VOLATILE
RETURN setval('_idmint.last_id', CASE WHEN nextval('_idmint.last_id') IS NOT NULL THEN id END);

-- @since 0.4.0

-- Here the generator has done that already.
CREATE FUNCTION @extschema@.idmint_remember(id bigint) RETURNS bigint
VOLATILE
RETURN id;

CREATE FUNCTION _idmint.remembering_costs() RETURNS boolean
IMMUTABLE
RETURN false;
