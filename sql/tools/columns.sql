-- What the catalog says about a column of IDs.

CREATE FUNCTION _idmint_column_name(tbl regclass, col name) RETURNS name
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    -- The name as it is stored wins. One that matches nothing is left for the caller to report.
    SELECT coalesce((
        SELECT attname
          FROM btrim(col COLLATE "C", E' \t\r\n') AS trimmed,
               unnest(ARRAY[col::text COLLATE "C", trimmed, lower(trimmed),
                            replace(substring(trimmed FROM '^"(.*)"$'), '""', '"')])
                   WITH ORDINALITY AS spellings (spelling, rank)
          JOIN pg_attribute ON attrelid = tbl AND attname = spelling COLLATE "C"
         ORDER BY rank LIMIT 1), col COLLATE "C")
$$;
COMMENT ON FUNCTION _idmint_column_name(regclass, name)
    IS 'internal: the stored name of a column that may be written as in SQL';

CREATE FUNCTION idmint_default_layout(tbl regclass, col name) RETURNS id_layout
STRICT LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT @extschema@._idmint_read_default(tbl, attnum, false) FROM pg_attribute
     WHERE attrelid = tbl AND attname = @extschema@._idmint_column_name(tbl, col) COLLATE "C"
$$;
COMMENT ON FUNCTION idmint_default_layout(regclass, name)
    IS 'the layout of the generator in a column''s default, or NULL';

CREATE FUNCTION _idmint_base_type(tbl regclass, col name) RETURNS regtype
STABLE STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    base oid := (SELECT atttypid FROM pg_attribute
                  WHERE attrelid = tbl AND attname = col COLLATE "C" AND attnum > 0);
BEGIN
    IF (SELECT relkind IN ('r', 'p') FROM pg_class WHERE oid = tbl) IS NOT TRUE THEN
        RAISE wrong_object_type USING MESSAGE = format('%s is not a table', tbl);
    ELSIF base IS NULL THEN
        RAISE undefined_column USING
            MESSAGE = format('column "%s" of table %s does not exist', col, tbl),
            HINT = 'A name that was created in quotes needs its exact letter case.';
    END IF;
    -- In the SQL-only edition, our own types are domains.
    WHILE (SELECT typtype = 'd' AND oid NOT IN (SELECT type FROM @extschema@._idmint_kinds())
             FROM pg_type WHERE oid = base) LOOP
        base := (SELECT typbasetype FROM pg_type WHERE oid = base);
    END LOOP;
    RETURN base;
END
$$;
COMMENT ON FUNCTION _idmint_base_type(regclass, name)
    IS 'internal: the type of a table''s column, or the one under its domain';

CREATE FUNCTION _idmint_descendants(tbl regclass) RETURNS SETOF regclass
STABLE ROWS 2 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE found (rel) AS (
        SELECT tbl::oid UNION SELECT inhrelid FROM found JOIN pg_inherits ON inhparent = rel
    )
    SELECT rel::regclass FROM found
$$;
COMMENT ON FUNCTION _idmint_descendants(regclass)
    IS 'internal: a table, its partitions or children, and theirs';

CREATE FUNCTION _idmint_sequences_of(tbl regclass, attnum smallint) RETURNS SETOF regclass
STABLE ROWS 1 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT seqrelid::regclass FROM (
        SELECT objid FROM pg_depend
         WHERE (refclassid, refobjid, refobjsubid, classid) = ('pg_class'::regclass, tbl, attnum, 'pg_class'::regclass)
        UNION
        SELECT refobjid FROM pg_attrdef d JOIN pg_depend ON (classid, objid, refclassid) = (d.tableoid, d.oid, 'pg_class'::regclass)
         WHERE (adrelid, adnum) = (tbl, attnum)
    ) AS used (rel) JOIN pg_sequence ON seqrelid = rel
$$;
COMMENT ON FUNCTION _idmint_sequences_of(regclass, smallint) IS 'internal: the sequences that a column owns, or that its default calls';
