-- What a widening adds to a table while it runs. The catalog is its only record, so these names say how far it has come.

CREATE FUNCTION _idmint_scaffold_name(content text) RETURNS name STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT ('idmint_widen_' || @extschema@._idmint_fingerprint(ARRAY[' ' || content]))::name
$$;
COMMENT ON FUNCTION _idmint_scaffold_name(text) IS 'internal: the name of a check, index, view or function that a widening adds';

CREATE FUNCTION _idmint_is_scaffold(object name) RETURNS boolean
IMMUTABLE RETURN object ~ '^(idmint_widen_[0-9a-f]{16}|~idmint_widen)$'::text;
COMMENT ON FUNCTION _idmint_is_scaffold(name) IS 'internal: whether this is such a name, or that of the trigger that copies a key';

CREATE FUNCTION _idmint_shadow(col name) RETURNS name STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT CASE WHEN octet_length(col) <= 51 THEN ('idmint_wide_' || col)::name ELSE @extschema@._idmint_scaffold_name(col::text) END
$$;
COMMENT ON FUNCTION _idmint_shadow(name) IS 'internal: the name of the bigint column that will take a column''s place';

CREATE FUNCTION _idmint_shadowed() RETURNS TABLE (tbl regclass, col name, shadow name, shadow_number smallint)
STABLE ROWS 2 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT tgrelid::regclass, narrow.attname, wide.attname, wide.attnum
      FROM pg_trigger JOIN pg_attribute narrow ON attrelid = tgrelid AND attnum > 0
      JOIN pg_attribute wide ON (wide.attrelid, wide.attname) = (tgrelid, @extschema@._idmint_shadow(narrow.attname))
     WHERE tgname = '~idmint_widen'
$$;
COMMENT ON FUNCTION _idmint_shadowed() IS 'internal: the columns that have a shadow, in partitions too';

-- A constraint that the swap has left NOT VALID says so in its comment, which also keeps what must come back.
CREATE FUNCTION _idmint_unvalidated_mark() RETURNS text IMMUTABLE RETURN 'idmint_widen has yet to validate this: '::text;
COMMENT ON FUNCTION _idmint_unvalidated_mark() IS 'internal: how the comment of such a constraint starts';

CREATE FUNCTION _idmint_marked_constraints() RETURNS TABLE (object oid, host regclass, record text)
STABLE ROWS 2 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT c.oid, conrelid::regclass, substr(description, length(mark) + 1)
      FROM @extschema@._idmint_unvalidated_mark() AS mark, pg_description JOIN pg_constraint c ON (c.tableoid, c.oid) = (classoid, objoid)
     WHERE starts_with(description, mark) AND conrelid <> 0
$$;
COMMENT ON FUNCTION _idmint_marked_constraints() IS 'internal: the constraints that have that comment';

CREATE FUNCTION _idmint_check_widenings() RETURNS TABLE (severity text, problem text, object text, detail text, hint text)
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT 'warning', 'widening_unfinished', tbl::text, min(detail),
           format('Unless its script is running, run the one that SELECT idmint_widen(''{}'', %L) returns%s.',
                  array_agg(DISTINCT format('%s.%I', tbl, col)), min(way_back))
      FROM (SELECT tbl, col, 'It has a shadow column, and a trigger that fills it.', ', or add undo => true' FROM @extschema@._idmint_shadowed()
            UNION ALL
            SELECT coalesce(pg_partition_root(host), host), attname, 'Its keys are bigint, but some constraints have yet to be validated.', ''
              FROM @extschema@._idmint_marked_constraints() JOIN pg_constraint ON oid = object
              JOIN pg_attribute ON attrelid = host AND attnum = ANY (conkey) AND atttypid = ANY ('{bigint, bigint[]}'::regtype[])
           ) AS begun (tbl, col, detail, way_back) JOIN pg_class ON oid = tbl
     WHERE NOT relispartition GROUP BY tbl
$$;
COMMENT ON FUNCTION _idmint_check_widenings() IS 'internal: widenings that were begun, and neither finished nor undone';
