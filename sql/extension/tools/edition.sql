-- What else the tools ask of an edition.

-- Whether _idmint.as_owner works for this role's tables.
CREATE FUNCTION _idmint.can_act_as(role oid) RETURNS boolean
STABLE STRICT
RETURN pg_has_role(role, 'USAGE');

-- The one spelling of a layout.
CREATE FUNCTION _idmint.spelled(layout @extschema@.id_layout) RETURNS text
IMMUTABLE PARALLEL SAFE
RETURN layout::text;

-- There is nothing to check: the rights on an extension's functions survive a restore.
CREATE FUNCTION _idmint.demand_right(signature text) RETURNS void
BEGIN ATOMIC
END;

-- idmint_advance, for a caller whose right has been checked.
CREATE FUNCTION _idmint.advance_to(at timestamptz) RETURNS void
RETURN @extschema@.idmint_advance(at);

CREATE FUNCTION _idmint.reach_of_advance() RETURNS text
IMMUTABLE
RETURN 'in every database of this server';
