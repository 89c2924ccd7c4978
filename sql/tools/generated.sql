-- Finding the columns that a 64-bit generator fills, and the tables whose rows only a query can read.

CREATE FUNCTION _idmint_try_default(tbl regclass, attnum smallint, passive boolean) RETURNS id_layout
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN @extschema@._idmint_read_default(tbl, attnum, passive);
EXCEPTION WHEN others THEN
    RETURN NULL;
END
$$;
COMMENT ON FUNCTION _idmint_try_default(regclass, smallint, boolean)
    IS 'internal: the layout in a column''s default, or NULL, so that one faulty default stops no tool';

CREATE FUNCTION _idmint_generated_columns(passive boolean)
RETURNS TABLE (tbl regclass, col name, attnum smallint, layout id_layout, root regclass)
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE generators (routine, name) AS (
        SELECT oid, proname FROM pg_proc
         WHERE proname = ANY ('{snowflake_nextval, snowflake_generate, sonyflake_nextval, sonyflake_generate}')
           AND pronamespace = '@extschema@'::regnamespace
        UNION
        -- The catalog does not record what a body in quotes calls, so that is searched for the name.
        SELECT oid, proname FROM generators JOIN quoted_or_not ON strpos(source, lower(name)) > 0 OR routine = ANY (called)
    ), quoted_or_not AS MATERIALIZED (
        SELECT oid, proname, lower(prosrc) AS source,
               array(SELECT refobjid FROM pg_depend WHERE (classid, objid, refclassid) = (p.tableoid, p.oid, p.tableoid)) AS called
          FROM pg_proc p
         WHERE oid >= 16384 AND prorettype NOT IN ('trigger'::regtype, 'void'::regtype) AND provolatile = 'v' AND proname !~ '^_?idmint_'
    ), users AS MATERIALIZED (
        SELECT DISTINCT classid, objid FROM generators JOIN pg_depend ON (refclassid, refobjid) = ('pg_proc'::regclass, routine)
    ), candidates AS MATERIALIZED (
        SELECT attrelid, attname, attnum, attlen = 8 AND typcategory = 'N' AS is_bigint
          FROM (SELECT a.* FROM users JOIN pg_attrdef d ON (d.tableoid, d.oid) = (classid, objid)
                  JOIN pg_attribute a ON (attrelid, attnum) = (adrelid, adnum)
                UNION ALL
                SELECT a.* FROM users
                  JOIN pg_depend d ON (refclassid, refobjid, d.classid) = (users.classid, users.objid, 'pg_class'::regclass)
                  JOIN pg_attribute a ON (attrelid, attnum, atthasdef) = (d.objid, objsubid, false)
                 WHERE users.classid = 'pg_type'::regclass) AS filled
          JOIN pg_class c ON c.oid = attrelid JOIN pg_type t ON t.oid = atttypid
         WHERE relkind IN ('r', 'p', 'f') AND relpersistence <> 't'
    ), found (rel, name, layout, root) AS (
        SELECT attrelid, attname, CASE WHEN is_bigint THEN @extschema@._idmint_try_default(attrelid::regclass, attnum, passive) END, attrelid
          FROM candidates
        UNION
        -- A partition gets IDs through its parent, whatever its own default is.
        SELECT inhrelid, name, layout, root FROM found JOIN pg_inherits ON inhparent = rel
    )
    SELECT DISTINCT ON (rel, name, layout::text) rel::regclass, name, attnum, layout, root::regclass
      FROM (SELECT *, count(*) OVER (PARTITION BY root) AS family FROM found) AS ranked
      JOIN pg_attribute ON (attrelid, attname) = (rel, name) JOIN pg_class ON oid = rel
     WHERE relpersistence = 'p' OR relpersistence = 'u' AND NOT pg_is_in_recovery()
     ORDER BY rel, name, layout::text, family DESC
$$;
COMMENT ON FUNCTION _idmint_generated_columns(boolean)
    IS 'internal: the columns that take their values from a 64-bit generator, their layout if it is known, and the topmost such table';

CREATE FUNCTION _idmint_opaque_tables() RETURNS TABLE (tbl regclass, reason text)
STABLE ROWS 10 LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY
    SELECT c.oid::regclass, CASE relkind WHEN 'f' THEN 'Its rows are on another server.' ELSE format('It is stored by %s.', amname) END
      FROM pg_class c LEFT JOIN pg_am a ON a.oid = relam WHERE relkind = 'f' OR relkind = 'r' AND amhandler <> 'heap_tableam_handler'::regproc;
    IF EXISTS (SELECT FROM pg_extension WHERE extname = 'citus') THEN
        RETURN QUERY EXECUTE 'SELECT logicalrelid, ''Citus keeps its rows in shards.'' FROM pg_dist_partition';
    END IF;
    IF EXISTS (SELECT FROM pg_extension WHERE extname = 'timescaledb') THEN
        RETURN QUERY EXECUTE 'SELECT to_regclass(format(''%I.%I'', chunk_schema, chunk_name)), ''TimescaleDB has compressed some of its rows.''
                                FROM timescaledb_information.chunks WHERE is_compressed';
    END IF;
END
$$;
COMMENT ON FUNCTION _idmint_opaque_tables() IS 'internal: the tables whose rows are not all in their own pages, and why';

-- With ONLY, TimescaleDB would leave compressed rows out.
CREATE FUNCTION _idmint_newest_query(tbl regclass, attnum smallint, layout id_layout) RETURNS text
STABLE STRICT LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT format(
               'SELECT coalesce((SELECT pg_catalog.max(%1$I) FROM %2$s WHERE %1$I OPERATOR(pg_catalog.<) 0 AND %3$L),
                                (SELECT pg_catalog.max(%1$I) FROM %2$s WHERE %1$I OPERATOR(pg_catalog.>=) 0
                                                                       AND %1$I OPERATOR(pg_catalog.<=) %4$s))::bigint',
               attname, CASE WHEN relhassubclass THEN 'ONLY ' ELSE '' END || tbl, @extschema@._idmint_has_era(layout),
               @extschema@._idmint_last_before('infinity'::timestamptz, layout))
      FROM pg_attribute a JOIN pg_class c ON c.oid = attrelid WHERE (attrelid, a.attnum) = (tbl, $2) AND relkind <> 'p'
$$;
COMMENT ON FUNCTION _idmint_newest_query(regclass, smallint, id_layout) IS 'internal: the query for the newest ID in a column';
