-- What the catalog says about a column of IDs.

-- The stored name of a column that may be written as in SQL. The name as it is stored wins. One
-- that matches nothing is returned as it is, for the caller to report.
CREATE FUNCTION _idmint.column_name(tbl regclass, col name) RETURNS name
STABLE
RETURN coalesce((
    SELECT att.attname
    FROM btrim(col, E' \t\r\n') AS written (trimmed)
    CROSS JOIN unnest(ARRAY[
        col::text,
        written.trimmed,
        lower(written.trimmed),
        replace(substring(written.trimmed, '^"(.*)"$'), '""', '"')
    ]) WITH ORDINALITY AS tried (spelling, rank)
    JOIN pg_attribute AS att ON att.attrelid = tbl AND att.attname = tried.spelling
    ORDER BY tried.rank
    LIMIT 1
), col);

-- The number of the column that has this stored name, or NULL.
CREATE FUNCTION _idmint.column_number(tbl regclass, col name) RETURNS smallint
STABLE
BEGIN ATOMIC
    SELECT att.attnum
    FROM pg_attribute AS att
    WHERE att.attrelid = tbl
        AND att.attname = col;
END;

CREATE FUNCTION _idmint.default_layout(tbl regclass, col name) RETURNS @extschema@.id_layout
RETURN _idmint.read_default(tbl, _idmint.column_number(tbl, col), passive => false);

-- The stored name of a column that may be written as in SQL. It refuses one that does not exist.
CREATE FUNCTION _idmint.existing_column(tbl regclass, col name) RETURNS name
STABLE STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    stored constant name := _idmint.column_name(tbl, col);
BEGIN
    IF (_idmint.column_number(tbl, stored) > 0) IS NOT TRUE THEN
        RAISE undefined_column USING
            MESSAGE = format('column "%s" of table %s does not exist', stored, tbl),
            HINT = 'A name that was created in quotes needs its exact letter case.';
    END IF;
    RETURN stored;
END
$$;

CREATE FUNCTION @extschema@.idmint_default_layout(tbl regclass, col name)
RETURNS @extschema@.id_layout
STRICT
RETURN _idmint.default_layout(tbl, _idmint.existing_column(tbl, col));
COMMENT ON FUNCTION @extschema@.idmint_default_layout(regclass, name)
IS 'the layout of the generator in a column''s default, or NULL';

-- The type of a table's column, or the one under its domain.
CREATE FUNCTION _idmint.base_type(tbl regclass, col name) RETURNS regtype
STABLE STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    base oid;
    below oid;
BEGIN
    PERFORM _idmint.demand_table(tbl);
    SELECT att.atttypid
    INTO base
    FROM pg_attribute AS att
    WHERE att.attrelid = tbl
        AND att.attname = col COLLATE "C"
        AND att.attnum > 0;
    IF NOT FOUND THEN
        RAISE undefined_column USING
            MESSAGE = format('column "%s" of table %s does not exist', col, tbl),
            HINT = 'A name that was created in quotes needs its exact letter case.';
    END IF;

    LOOP
        -- In the SQL-only edition, our own types are domains.
        SELECT typ.typbasetype
        INTO below
        FROM pg_type AS typ
        WHERE typ.oid = base
            AND typ.typtype = 'd'
            AND typ.oid NOT IN (SELECT kind.type FROM _idmint.kinds() AS kind);
        EXIT WHEN NOT FOUND;
        base := below;
    END LOOP;
    RETURN base;
END
$$;

-- The kind of ID in a column, or NULL.
CREATE FUNCTION _idmint.kind_of(tbl regclass, col name) RETURNS _idmint.kind
STABLE
BEGIN ATOMIC
    SELECT kind.type, kind.family, kind.layout
    FROM _idmint.kinds() AS kind
    WHERE kind.type = (SELECT _idmint.base_type(tbl, col));
END;

-- The sequences that a column owns, or that its default calls.
CREATE FUNCTION _idmint.sequences_of(tbl regclass, attnum smallint) RETURNS SETOF regclass
STABLE ROWS 1 SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH used (rel) AS (
        SELECT dep.objid
        FROM pg_depend AS dep
        WHERE (dep.refclassid, dep.refobjid, dep.refobjsubid) = ('pg_class'::regclass, tbl, attnum)
            AND dep.classid = 'pg_class'::regclass
        UNION
        SELECT dep.refobjid
        FROM pg_attrdef AS def
        JOIN pg_depend AS dep ON (dep.classid, dep.objid) = (def.tableoid, def.oid)
        WHERE (def.adrelid, def.adnum) = (tbl, attnum)
            AND dep.refclassid = 'pg_class'::regclass
    )

    SELECT seq.seqrelid::regclass
    FROM used
    JOIN pg_sequence AS seq ON seq.seqrelid = used.rel;
END;

-- The serial and identity columns of a table.
CREATE FUNCTION _idmint.counted_columns(tbl regclass)
RETURNS TABLE (col name, attnum smallint, expression text, identity text, inherited boolean)
STABLE ROWS 1 SET search_path = pg_catalog, pg_temp SET quote_all_identifiers = off
BEGIN ATOMIC
    SELECT
        att.attname,
        att.attnum,
        printed.expression,
        CASE att.attidentity WHEN 'a' THEN 'ALWAYS' WHEN 'd' THEN 'BY DEFAULT' END,
        att.attinhcount > 0
    FROM pg_attribute AS att
    LEFT JOIN pg_attrdef AS def ON (def.adrelid, def.adnum) = (att.attrelid, att.attnum)
    CROSS JOIN pg_get_expr(def.adbin, def.adrelid) AS printed (expression)
    WHERE att.attrelid = tbl
        -- The CASE keeps base_type away from system columns, which it refuses.
        AND CASE
            WHEN att.attidentity <> '' OR printed.expression ~ '^nextval[(].*::regclass[)]$'
                THEN _idmint.base_type(tbl, att.attname) = ANY ('{int2, int4, int8}'::regtype[])
        END;
END;

-- Those of them that are in their table's primary key, or all where there is none.
CREATE FUNCTION _idmint.counted_keys(tables _idmint.table_list)
RETURNS TABLE (tbl regclass, col name)
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT given.rel, counted.col
    FROM _idmint.tables(tables) WITH ORDINALITY AS given (rel, place)
    CROSS JOIN _idmint.counted_columns(given.rel) AS counted
    WHERE NOT counted.inherited
        AND (
            SELECT counted.attnum = ANY (con.conkey)
            FROM pg_constraint AS con
            WHERE con.conrelid = given.rel
                AND con.contype = 'p'
        ) IS NOT FALSE
    ORDER BY given.place, counted.attnum;
END;

-- The columns that are generated from a column. Before PostgreSQL 15, the generated column itself
-- has the dependency; since then, its expression has.
CREATE FUNCTION _idmint.generated_from(tbl regclass, source smallint)
RETURNS TABLE (name name, expression text)
STABLE ROWS 1 SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT
        att.attname,
        format('(%s)::%s', pg_get_expr(def.adbin, tbl), format_type(att.atttypid, att.atttypmod))
    FROM pg_attrdef AS def
    JOIN pg_attribute AS att ON (att.attrelid, att.attnum) = (def.adrelid, def.adnum)
    WHERE def.adrelid = tbl
        AND def.adnum <> source
        AND att.attgenerated <> ''
        AND EXISTS (
            SELECT
            FROM pg_depend AS dep
            WHERE (dep.refclassid, dep.refobjid) = ('pg_class'::regclass, tbl)
                AND dep.refobjsubid = source
                AND (dep.classid, dep.objid, dep.objsubid) IN (
                    (def.tableoid, def.oid, 0), ('pg_class'::regclass, tbl, def.adnum)
                )
        );
END;
