-- Why a partition whose bounds look old must be kept. Each function returns a sentence, or NULL.

-- IDs of another layout may have gone into it lately, or may do so soon.
CREATE FUNCTION _idmint.reason_in_layouts(
    kind _idmint.kind, low text, high text, layouts _idmint.text_list, before timestamptz
) RETURNS text
STABLE
BEGIN ATOMIC
    SELECT format('In layout %s, it is for IDs up to %s.', other.spelled, times.until)
    FROM unnest(layouts) AS other (spelled)
    CROSS JOIN _idmint.times_between(
        (kind.type, kind.family, other.spelled::@extschema@.id_layout)::_idmint.kind, low, high
    ) AS times
    WHERE times.until > before
        AND times.since < now() + interval '30 days'
    LIMIT 1;
END;

-- Where no layout is recorded, the date in its name can show that it was made for another.
CREATE FUNCTION _idmint.reason_in_name(part regclass, until timestamptz) RETURNS text
STABLE SET timezone = 'UTC'
BEGIN ATOMIC
    SELECT 'Its name has a later date than its bounds. It may be of another layout: pass that.'
    FROM pg_class AS rel
    CROSS JOIN substring(rel.relname, '_(2[0-4][0-9]{2}[01][0-9][0-3][0-9])(?:_[0-9]*)*$')
        AS named (day)
    WHERE rel.oid = part
        AND named.day > to_char(until + interval '1 day', 'YYYYMMDD');
END;

-- Whether a valid check lets only version 7 into a column, so that there is no need to look.
CREATE FUNCTION _idmint.has_version_check(part regclass, col name) RETURNS boolean
STABLE SET search_path = pg_catalog, pg_temp SET quote_all_identifiers = off
RETURN EXISTS (
    SELECT
    FROM pg_constraint AS con
    WHERE con.conrelid = part
        AND con.convalidated
        AND pg_get_expr(con.conbin, part)
        = format('((%s.uuid_version(%I) = 7) IS TRUE)', _idmint.home(), col)
);

-- The condition that finds keys of no age in a partition, or NULL if it can hold none.
CREATE FUNCTION _idmint.ageless_test(
    part regclass, col name, family text, ageless numrange
) RETURNS text
STABLE
RETURN CASE
    WHEN family = 'uuid' AND NOT _idmint.has_version_check(part, col)
        THEN format('NOT _idmint.is_uuidv7(%I)', col)
    WHEN family = 'flake' AND NOT isempty(ageless) THEN format(
        '%1$I OPERATOR(pg_catalog.>=) %2$L::bigint AND %1$I OPERATOR(pg_catalog.<=) %3$L::bigint',
        col,
        coalesce(lower(ageless), _idmint.lowest_bigint()),
        CASE WHEN upper_inc(ageless) THEN upper(ageless) ELSE upper(ageless) - 1 END
    )
END;

-- Its bounds tell the age of IDs, but not that of the keys which such a test finds.
CREATE FUNCTION _idmint.reason_in_keys(part regclass, family text, test text) RETURNS text
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    query constant text := format('SELECT true FROM %s WHERE %s LIMIT 1', part, test);
BEGIN
    IF NOT _idmint.sees_new_commits() THEN
        RETURN 'Its newest rows cannot be seen at this isolation level.';
    ELSIF _idmint.as_owner(part, _idmint.reading(part, NULL) || query) IS NULL THEN
        RETURN NULL;
    ELSIF family = 'uuid' THEN
        RETURN 'It holds a UUID that is not of version 7, and so may be of any age.';
    END IF;
    RETURN 'It holds a key that a sequence could have given, and so may be of any age.';
EXCEPTION WHEN others THEN
    RETURN format('Its rows could not be read: %s.', sqlerrm);
END
$$;

-- A view, a function or a foreign key names the partition itself.
CREATE FUNCTION _idmint.reason_in_dependents(part regclass) RETURNS text
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT format('This depends on it: %s.', pg_describe_object(dep.classid, dep.objid, 0))
    FROM _idmint.descendants(part) AS family (member)
    JOIN pg_depend AS dep ON (dep.refclassid, dep.refobjid) = ('pg_class'::regclass, family.member)
    LEFT JOIN pg_rewrite AS rul ON (rul.tableoid, rul.oid) = (dep.classid, dep.objid)
    LEFT JOIN pg_constraint AS con ON (con.tableoid, con.oid) = (dep.classid, dep.objid)
    WHERE dep.deptype = 'n'
        AND (
            dep.classid = 'pg_proc'::regclass
            OR rul.ev_class <> family.member
            OR (con.conparentid = 0 AND con.conrelid <> family.member)
        )
    LIMIT 1;
END;

-- For each foreign key to a partition's parents, the query that finds a reference to its rows.
CREATE FUNCTION _idmint.reference_queries(part regclass) RETURNS TABLE (tbl regclass, query text)
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT
        rel.oid::regclass,
        format(
            'SELECT true FROM %s%s AS referring JOIN %s AS referred ON %s LIMIT 1',
            CASE rel.relkind WHEN 'r' THEN 'ONLY ' END, rel.oid::regclass, part,
            string_agg(format(
                'referred.%I OPERATOR(%s.%s) referring.%I',
                ours.attname, opr.oprnamespace::regnamespace, opr.oprname, theirs.attname
            ), ' AND ')
        )
    FROM pg_constraint AS con
    JOIN pg_class AS rel ON rel.oid = con.conrelid
    CROSS JOIN unnest(con.conkey, con.confkey, con.conpfeqop) AS pair (theirs, ours, operator)
    JOIN pg_attribute AS theirs ON (theirs.attrelid, theirs.attnum) = (con.conrelid, pair.theirs)
    JOIN pg_attribute AS ours ON (ours.attrelid, ours.attnum) = (con.confrelid, pair.ours)
    JOIN pg_operator AS opr ON opr.oid = pair.operator
    WHERE con.confrelid IN (SELECT pg_partition_ancestors(part))
        AND con.conparentid = 0
    GROUP BY con.oid, rel.oid, rel.relkind;
END;

-- A row elsewhere refers to one of its rows, or may do so. The server's own check, when a partition
-- is detached, misses rows that row security hides.
CREATE FUNCTION _idmint.reason_in_references(part regclass) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    referring record;
BEGIN
    FOR referring IN SELECT * FROM _idmint.reference_queries(part) LOOP
        IF EXISTS (
            SELECT
            FROM _idmint.descendants(referring.tbl) AS family (member)
            WHERE _idmint.owner_of(family.member) <> _idmint.owner_of(part)
                AND _idmint.table_has_code(family.member, written => false)
        ) THEN
            RETURN format('%s may refer to it, and has another role''s code.', referring.tbl);
        ELSIF _idmint.as_owner(part, _idmint.reading(part, NULL) || referring.query) IS NOT NULL
        THEN
            RETURN format('A row of %s refers to one of its rows.', referring.tbl);
        END IF;
    END LOOP;
    RETURN NULL;
EXCEPTION WHEN insufficient_privilege THEN
    RETURN format('Rows that may refer to it could not be read: %s.', sqlerrm);
END
$$;
