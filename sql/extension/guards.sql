-- What refuses a statement that would give or store a wrong time.

CREATE FUNCTION _idmint.demand_age(key bigint, first bigint, last bigint, col text) RETURNS boolean
IMMUTABLE PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'demand_age_wrapper';
COMMENT ON FUNCTION _idmint.demand_age(bigint, bigint, bigint, text)
IS 'internal: true, or an error for a key that may be a former serial';

CREATE FUNCTION _idmint.guard_times() RETURNS event_trigger
LANGUAGE c AS 'MODULE_PATHNAME', 'guard_ddl_wrapper';

-- @since 0.4.0

CREATE EVENT TRIGGER idmint_guard_times ON ddl_command_end
WHEN TAG IN ('CREATE TABLE', 'ALTER TABLE', 'CREATE FUNCTION', 'ALTER FUNCTION', 'ALTER ROUTINE')
EXECUTE FUNCTION _idmint.guard_times();
ALTER EVENT TRIGGER idmint_guard_times ENABLE ALWAYS;
COMMENT ON EVENT TRIGGER idmint_guard_times
IS 'refuses to leave a generated column with a wrong time';

-- @always

-- The SQL-only edition shares these functions, and can have no support function.
ALTER FUNCTION @extschema@.snowflake_parts(bigint, @extschema@.id_layout)
SUPPORT _idmint.between_support;
ALTER FUNCTION @extschema@.sonyflake_parts(bigint, @extschema@.id_layout)
SUPPORT _idmint.between_support;
