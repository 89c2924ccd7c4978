-- What the tools in sql/tools get from the library in the extension.

CREATE FUNCTION _idmint_has_era(layout id_layout) RETURNS boolean IMMUTABLE PARALLEL SAFE RETURN (_idmint_shape_of(layout)).era;

CREATE FUNCTION _idmint_ticks_before(at timestamptz, shape idmint_shape) RETURNS numeric IMMUTABLE PARALLEL SAFE
    RETURN div(_idmint_micros(at) - shape.epoch_ms * 1000 + shape.tick_ms * 1000 - 1, shape.tick_ms * 1000);

CREATE FUNCTION _idmint_last_before(at timestamptz, layout id_layout) RETURNS bigint IMMUTABLE STRICT PARALLEL SAFE
    RETURN (SELECT least(greatest(_idmint_ticks_before(at, shape), 0), 1::bigint << time_bits) * (1::bigint << time_shift) - 1
              FROM _idmint_shape_of(layout) AS shape);

CREATE FUNCTION _idmint_second_era_from(at timestamptz, layout id_layout) RETURNS bigint IMMUTABLE STRICT PARALLEL SAFE
    RETURN (SELECT least(greatest(_idmint_ticks_before(at, shape), 1::bigint << time_bits) - last_tick - 1, 0) * (1::bigint << time_shift)
              FROM _idmint_shape_of(layout) AS shape);

-- SQL cannot take on a role in a way that the role's code cannot undo. So it refuses, rather than lend its rights.
CREATE FUNCTION _idmint_as_owner(tbl regclass, statement text) RETURNS text
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    owner constant name := (SELECT pg_get_userbyid(relowner) FROM pg_class WHERE oid = tbl);
    result text;
BEGIN
    IF owner IS DISTINCT FROM current_user THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('must be owner of table %s', tbl), HINT = format('Run SET ROLE %I first.', coalesce(owner, 'owner'));
    ELSIF starts_with(statement, 'ALTER') THEN
        EXECUTE statement;
    ELSE
        EXECUTE statement INTO result;
    END IF;
    RETURN result;
END
$$;

-- Once the planner has inlined a default, the layout's name stands in it, as an argument or in a function's name.
CREATE FUNCTION _idmint_layout_in_plan(expression text) RETURNS id_layout IMMUTABLE PARALLEL SAFE
    RETURN coalesce(substring(expression, '^[(]*CASE WHEN .*_idmint_catch_up_10*[(]''([^'']*)'''::text),
                    substring(expression, '^[(]*(?:"[^"]*"|[^(''])+[.]_idmint_next_([a-z]+)[(][)]'::text));

CREATE FUNCTION _idmint_read_default(tbl regclass, attnum smallint, passive boolean) RETURNS id_layout
STRICT LANGUAGE sql SET search_path = pg_catalog, pg_temp SET quote_all_identifiers = off AS $$
    SELECT @extschema@._idmint_layout_in_plan(
               @extschema@._idmint_as_owner(tbl, 'EXPLAIN (VERBOSE, FORMAT json) SELECT ' || expression)::json #>> '{0, Plan, Output, 0}')
      FROM pg_attribute a JOIN pg_type t ON t.oid = atttypid LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, a.attnum),
           coalesce(pg_get_expr(adbin, adrelid), pg_get_expr(typdefaultbin, 0)) AS expression
     WHERE (attrelid, a.attnum) = (tbl, $2) AND attgenerated = '' AND expression ~ '^[(]*("[^"]*"|[^(''])+[.]'
$$;

CREATE FUNCTION _idmint_newest_id(tbl regclass, attnum smallint, layout id_layout) RETURNS timestamptz
STRICT LANGUAGE sql SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
    SELECT @extschema@.snowflake_timestamp(@extschema@._idmint_as_owner(tbl, format(
               'SELECT coalesce((SELECT max(%1$I) FROM ONLY %2$s WHERE %1$I < 0 AND %3$L),
                                (SELECT max(%1$I) FROM ONLY %2$s WHERE %1$I BETWEEN 0 AND %4$s))',
               attname, tbl, @extschema@._idmint_has_era(layout), @extschema@._idmint_last_before('infinity', layout)))::bigint, layout)
      FROM pg_attribute a WHERE (attrelid, a.attnum) = (tbl, $2)
$$;

CREATE FUNCTION _idmint_leads(OUT of text, OUT reached timestamptz) VOLATILE
BEGIN ATOMIC
    SELECT 'counters'::text, _idmint_time(pg_sequence_last_value('idmint_mark_1'::regclass) - 1);
END;

CREATE FUNCTION _idmint_demand_right(routine regprocedure) RETURNS void LANGUAGE sql AS '';
