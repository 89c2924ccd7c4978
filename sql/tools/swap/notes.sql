-- What may still hold a key in 32 bits after its columns are widened. The catalog does not record
-- it, so names are the evidence.

-- Names are compared without letter case and underscores.
CREATE FUNCTION _idmint.plain_name(name text) RETURNS text
IMMUTABLE
RETURN lower(replace(name, '_', ''));

CREATE FUNCTION _idmint.narrow_types() RETURNS oid[]
STABLE
RETURN '{smallint, integer, smallint[], integer[]}'::regtype[]::oid[];

-- How the name of a reference to these keys may end, such as "orderid" for orders.id.
CREATE FUNCTION _idmint.key_endings(tables _idmint.table_list, cols _idmint.name_list)
RETURNS SETOF text
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH keys AS (
        SELECT _idmint.plain_name(rel.relname) AS plural, _idmint.plain_name(given.col) AS col
        FROM unnest(tables, cols) AS given (tbl, col)
        JOIN pg_class AS rel ON rel.oid = given.tbl
    )

    SELECT stem.word || tail.word
    FROM keys
    CROSS JOIN unnest(ARRAY[
        keys.plural,
        regexp_replace(keys.plural, 's$', ''),
        regexp_replace(keys.plural, 'es$', ''),
        regexp_replace(keys.plural, 'ies$', 'y')
    ]) AS stem (word)
    CROSS JOIN unnest(ARRAY['id', keys.col]) AS tail (word)
    UNION
    SELECT keys.col
    FROM keys
    WHERE keys.col <> 'id';
END;

-- Every ending of a name, in the singular.
CREATE FUNCTION _idmint.endings_of(name text) RETURNS SETOF text
IMMUTABLE ROWS 10
BEGIN ATOMIC
    SELECT substr(singular.word, tail.start)
    FROM regexp_replace(_idmint.plain_name(name), 'ids$', 'id') AS singular (word)
    CROSS JOIN generate_series(1, length(singular.word)) AS tail (start);
END;

-- The users' narrow columns that are not widened, and that no foreign key explains.
CREATE FUNCTION _idmint.loose_integers(columns _idmint.column_list)
RETURNS TABLE (tbl regclass, col name, attnum smallint, is_array boolean)
STABLE
BEGIN ATOMIC
    SELECT att.attrelid::regclass, att.attname, att.attnum, att.attlen < 0
    FROM pg_attribute AS att
    JOIN pg_class AS rel ON rel.oid = att.attrelid
    WHERE att.atttypid = ANY (_idmint.narrow_types())
        AND att.attnum > 0
        AND att.attinhcount = 0
        AND rel.oid >= _idmint.first_user_oid()
        AND rel.relkind IN ('r', 'p')
        AND rel.relpersistence <> 't'
        AND (att.attrelid, att.attnum) NOT IN (
            SELECT own.rel::oid, own.attnum FROM unnest(columns) AS own
        )
        AND (att.attrelid, att.attnum) NOT IN (
            SELECT con.conrelid, unnest(con.conkey)
            FROM pg_constraint AS con
            WHERE con.contype = 'f'
        );
END;

-- Whether a column such as owner_id stands beside one such as owner_type. The last pair is
-- Django's.
CREATE FUNCTION _idmint.is_polymorphic(tbl regclass, col name) RETURNS boolean
STABLE
RETURN _idmint.plain_name(col) LIKE '%id' AND EXISTS (
    SELECT
    FROM pg_attribute AS att
    CROSS JOIN left(_idmint.plain_name(col), -length('id')) AS own (stem)
    CROSS JOIN _idmint.plain_name(att.attname) AS beside (name)
    WHERE att.attrelid = tbl
        AND (
            beside.name IN (own.stem || 'type', own.stem || 'kind', own.stem || 'table')
            OR (own.stem, beside.name) = ('object', 'contenttypeid')
        )
);

CREATE FUNCTION _idmint.column_notes(
    tables _idmint.table_list, cols _idmint.name_list, columns _idmint.column_list
) RETURNS SETOF text
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH loose AS MATERIALIZED (
        SELECT found.*, _idmint.plain_name(found.col) AS plain
        FROM _idmint.loose_integers(columns) AS found
    ),

    named_like_keys AS (
        SELECT loose.tbl, loose.attnum
        FROM loose
        CROSS JOIN _idmint.endings_of(loose.col) AS own (ending)
        WHERE own.ending IN (SELECT _idmint.key_endings(tables, cols))
        UNION
        SELECT loose.tbl, loose.attnum
        FROM loose
        JOIN pg_class AS rel ON _idmint.plain_name(rel.relname) = loose.plain
        WHERE loose.is_array
            AND rel.oid IN (SELECT unnest(tables))
        UNION
        SELECT loose.tbl, loose.attnum
        FROM loose
        WHERE loose.plain = 'parentid'
            AND loose.tbl IN (SELECT unnest(tables))
    ),

    judged AS MATERIALIZED (
        SELECT loose.tbl, loose.col, CASE
            WHEN named.tbl IS NOT NULL AND loose.is_array
                THEN 'looks like an array of keys, and is not widened.'
            WHEN named.tbl IS NOT NULL
                THEN 'looks like a reference but has no foreign key, so it is not widened.'
            WHEN _idmint.is_polymorphic(loose.tbl, loose.col)
                THEN 'looks like a reference to any of several tables, and is not widened.'
            WHEN
                loose.col ~ '(_id|_ID|[a-z]I[dD]|_by)s?$'
                AND NOT EXISTS (SELECT FROM _idmint.sequences_of(loose.tbl, loose.attnum))
                THEN 'may refer to some table, and is not widened.'
        END AS verdict
        FROM loose
        LEFT JOIN named_like_keys AS named ON (named.tbl, named.attnum) = (loose.tbl, loose.attnum)
    )

    SELECT format('%s.%I %s', judged.tbl, judged.col, judged.verdict)
    FROM judged
    WHERE judged.verdict IS NOT NULL;
END;

CREATE FUNCTION _idmint.routine_notes(
    tables _idmint.table_list,
    cols _idmint.name_list,
    columns _idmint.column_list,
    dependents _idmint.dependent_list
) RETURNS SETOF text
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH routines AS MATERIALIZED (
        SELECT
            found.routine,
            found.words,
            found.is_concerned,
            pro.proname,
            pro.proargnames,
            (coalesce(pro.proallargtypes, pro.proargtypes::oid[]) || pro.prorettype)
            && _idmint.narrow_types() AS has_integers
        -- A column that is bigint already counts too, since it will get larger values.
        FROM _idmint.routines_on(ARRAY(
            SELECT (col.rel, col.attname, col.attnum, true, col.inherited)::_idmint.key_column
            FROM unnest(columns) AS col
        ), dependents) AS found
        JOIN pg_proc AS pro ON pro.oid = found.routine
    ),

    doubtful AS (
        SELECT routines.routine
        FROM routines
        CROSS JOIN unnest(routines.proargnames) AS argument (name)
        CROSS JOIN _idmint.endings_of(argument.name) AS own (ending)
        WHERE routines.has_integers
            AND own.ending IN (SELECT _idmint.key_endings(tables, cols))
        UNION
        SELECT routines.routine
        FROM routines
        WHERE routines.is_concerned
            AND (routines.has_integers OR routines.words && '{integer, int, int4, smallint, int2}')
        UNION
        SELECT routines.routine
        FROM routines
        CROSS JOIN unnest(routines.words) AS used (word)
        WHERE routines.is_concerned
            AND used.word IN (
                SELECT lower(callee.proname) FROM routines AS callee WHERE callee.has_integers
            )
    )

    SELECT format('Function %s may hold a key in an integer.', doubtful.routine)
    FROM doubtful
    UNION ALL
    -- No operator compares an array of bigint with one of integer, such as ARRAY[42].
    SELECT format(
        'Function %s may compare %s.%I with an array of integer, which will fail.',
        routines.routine, col.rel, col.attname
    )
    FROM unnest(columns) AS col
    JOIN pg_attribute AS att ON (att.attrelid, att.attnum) = (col.rel, col.attnum)
    JOIN routines ON routines.is_concerned AND lower(col.attname) = ANY (routines.words)
    WHERE col.narrow
        AND NOT col.inherited
        AND att.attlen < 0;
END;

CREATE FUNCTION _idmint.view_notes(dependents _idmint.dependent_list) RETURNS SETOF text
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT format('View %s casts to integer, perhaps a key.', built.host)
    FROM unnest(dependents) AS built
    WHERE built.object = built.host
        AND pg_get_viewdef(built.host) ~ '[)]::(integer|smallint)';
END;

-- The columns, functions and views that a change of type cannot mend.
CREATE FUNCTION _idmint.narrow_notes(
    tables _idmint.table_list,
    cols _idmint.name_list,
    columns _idmint.column_list,
    dependents _idmint.dependent_list
) RETURNS TABLE (topic text, note text)
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH notes (topic, note) AS (
        SELECT
            'functions may hold a key in an integer',
            _idmint.routine_notes(tables, cols, columns, dependents)
        UNION
        SELECT
            'integer columns without a foreign key may hold keys',
            _idmint.column_notes(tables, cols, columns)
        UNION
        SELECT 'views cast to integer', _idmint.view_notes(dependents)
    )

    SELECT notes.topic, notes.note
    FROM notes
    ORDER BY notes.topic COLLATE "C", notes.note COLLATE "C";
END;

-- The published tables among those of the narrow columns, or NULL.
CREATE FUNCTION _idmint.published(columns _idmint.column_list) RETURNS text
STABLE SET search_path = pg_catalog, pg_temp
RETURN _idmint.listed(ARRAY(
    SELECT DISTINCT col.rel::text COLLATE "C" AS name
    FROM unnest(columns) AS col
    WHERE col.narrow
        AND col.rel IN (
            SELECT format('%I.%I', pub.schemaname, pub.tablename)::regclass
            FROM pg_publication_tables AS pub
            WHERE has_schema_privilege(pub.schemaname, 'USAGE')
        )
    ORDER BY name
));
