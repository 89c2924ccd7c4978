-- What else the tools ask of an edition.

-- Whether _idmint.as_owner works for this role's tables.
CREATE FUNCTION _idmint.can_act_as(role oid) RETURNS boolean
STABLE STRICT
RETURN pg_has_role(role, 'USAGE');

-- The one spelling of a layout.
CREATE FUNCTION _idmint.spelled(layout @extschema@.id_layout) RETURNS text
IMMUTABLE PARALLEL SAFE
RETURN layout::text;

CREATE FUNCTION _idmint.tick_length(layout @extschema@.id_layout) RETURNS interval
IMMUTABLE STRICT PARALLEL SAFE
RETURN @extschema@.snowflake_timestamp(
    @extschema@.snowflake_max('-infinity'::timestamptz, layout) + 1, layout
) - @extschema@.snowflake_timestamp(0::bigint, layout);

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

-- How far ahead of the clock the generators follow a database's rows unasked. They would take every
-- other database along.
CREATE FUNCTION _idmint.followed_lead() RETURNS interval
IMMUTABLE
RETURN interval '1 minute';

-- The node that this server makes, or NULL if roles have nodes of their own.
CREATE FUNCTION _idmint.only_node(layout @extschema@.id_layout) RETURNS integer
VOLATILE
BEGIN ATOMIC
    SELECT _idmint.own_node(layout)
    WHERE NOT EXISTS (
        SELECT
        FROM pg_db_role_setting AS stored
        CROSS JOIN unnest(stored.setconfig) AS setting (line)
        WHERE stored.setrole <> 0
            AND starts_with(lower(setting.line), 'idmint.node_id=')
    );
END;

-- _idmint.look_at_tables, for the library.
CREATE FUNCTION _idmint.micros_to_pass(until timestamptz, vouched timestamptz, thorough boolean)
RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN extract(EPOCH FROM _idmint.look_at_tables(until, vouched, thorough)) * 1000000;
END
$$;

-- Whether idmint_remember adds to the cost of an ID.
CREATE FUNCTION _idmint.remembering_costs() RETURNS boolean
IMMUTABLE
RETURN true;
