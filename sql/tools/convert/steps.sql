-- The steps that the script of a conversion is made of.

CREATE FUNCTION _idmint.refuse_conversion(
    tables _idmint.table_list,
    cols _idmint.name_list,
    columns _idmint.column_list,
    dependents _idmint.dependent_list,
    layout @extschema@.id_layout,
    path text
) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    new_id constant bigint := _idmint.make_id(clock_timestamp(), 0, 0, layout);
    action constant text := CASE cardinality(tables)
        WHEN 1 THEN format('convert column "%s" of %s', cols[1], tables[1])
        ELSE format('convert these %s keys', cardinality(tables))
    END;
    obstacles constant _idmint.obstacle_list := ARRAY(
        SELECT _idmint.owner_obstacles(tables)
        UNION
        SELECT ('widening', format('a widening of %s is under way', begun.tbl))::_idmint.obstacle
        FROM _idmint.watched_tables() AS begun
        WHERE begun.tbl IN (SELECT col.rel FROM unnest(columns) AS col)
        UNION
        SELECT _idmint.retype_obstacles(columns, dependents)
        UNION
        SELECT _idmint.expression_obstacles(columns, dependents)
        UNION
        SELECT _idmint.value_obstacles(columns, new_id, path)
        UNION
        SELECT _idmint.sequence_obstacles(tables, cols)
    );
BEGIN
    PERFORM _idmint.refuse_obstacles(
        action, obstacles,
        'Drop or change what is listed, convert, and create it again, all in one transaction.'
    );
END
$$;

-- The foreign keys with narrow columns in two tables. The server would check such a key after each
-- of the two, so it is dropped and added again.
CREATE FUNCTION _idmint.shared_foreign_keys(columns _idmint.column_list)
RETURNS SETOF _idmint.dependent
STABLE
BEGIN ATOMIC
    SELECT direct.class, direct.object, con.conrelid::regclass, 0
    FROM _idmint.users_of_narrow(columns) AS direct
    JOIN pg_constraint AS con ON (con.tableoid, con.oid) = (direct.class, direct.object)
    WHERE con.contype = 'f'
        AND con.conparentid = 0
    GROUP BY direct.class, direct.object, con.conrelid
    HAVING count(DISTINCT direct.rel) > 1;
END;

-- Definitions are printed with only pg_catalog in the search path, and must be read back so. On
-- the caller's path, another role's function or operator could take the place of the server's.
CREATE FUNCTION _idmint.with_fixed_path(statements _idmint.text_list, path text) RETURNS text[]
STABLE
RETURN CASE
    WHEN cardinality(array_remove(statements, NULL)) > 0 THEN
        ARRAY['SET LOCAL search_path = pg_catalog, pg_temp;']
        || statements::text[]
        || format('SELECT pg_catalog.set_config(''search_path'', %L, true);', path)
END;

-- The statements that widen the narrow columns, those that renew their statistics, and how many
-- bytes that rewrites. The keys' own tables come first.
CREATE FUNCTION _idmint.rewrite_all(
    tables _idmint.table_list, columns _idmint.column_list,
    OUT alters text[], OUT analyzes text[], OUT bytes numeric
)
SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH rewrites AS MATERIALIZED (
        SELECT
            row_number() OVER (
                ORDER BY col.rel NOT IN (SELECT unnest(tables)), col.rel::text COLLATE "C"
            ) AS place,
            col.rel,
            string_agg(
                format('ALTER COLUMN %I TYPE bigint', col.attname), ', ' ORDER BY col.attnum
            ) AS changes,
            (
                SELECT sum(pg_total_relation_size(family.member))
                FROM _idmint.descendants(col.rel) AS family (member)
            ) AS bytes
        FROM unnest(columns) AS col
        WHERE col.narrow
            AND NOT col.inherited
        GROUP BY col.rel
    )

    SELECT
        ARRAY(
            SELECT own.line
            FROM rewrites
            CROSS JOIN unnest(ARRAY[
                _idmint.comment(format(
                    'Rewrites %s, %s with its indexes.',
                    rewrites.rel, pg_size_pretty(rewrites.bytes)
                )),
                _idmint.owned(
                    rewrites.rel, format('ALTER TABLE %s %s;', rewrites.rel, rewrites.changes)
                )
            ]) WITH ORDINALITY AS own (line, place)
            ORDER BY rewrites.place, own.place
        ),
        ARRAY(SELECT format('ANALYZE %s;', rewrites.rel) FROM rewrites ORDER BY rewrites.place),
        (SELECT sum(rewrites.bytes) FROM rewrites);
END;

-- What to know about the rewrite, with NULLs among it.
CREATE FUNCTION _idmint.rewrite_notes(columns _idmint.column_list, bytes numeric) RETURNS text[]
STABLE
RETURN ARRAY[
    CASE WHEN bytes > pg_size_bytes('100 MB') THEN format(
        'This rewrites %s, and the tables cannot be used meanwhile. '
        'To avoid that, widen them first with idmint_widen().',
        pg_size_pretty(bytes)
    ) END,
    'Widen the same columns on every subscriber first, or replication stops at the first new ID. '
    'These are published: ' || _idmint.published(columns) || '.'
];

-- What to know about the new IDs, likewise. JavaScript's numbers hold 53 bits exactly.
CREATE FUNCTION _idmint.layout_notes(layout @extschema@.id_layout) RETURNS text[]
STABLE
RETURN ARRAY[
    format(
        'Old values stay, and read as the date of the layout''s epoch, %s. '
        'Keep the column that says when those rows were made.',
        _idmint.epoch_of(layout)
    ),
    'The application''s own 32-bit fields, such as Django''s AutoField, cannot hold new IDs. '
    'Widen its models first.',
    CASE
        WHEN _idmint.highest_id('infinity', layout) >> 53 <> 0
            THEN 'JavaScript rounds new IDs that reach it as numbers in JSON. Send them as strings.'
    END
];

-- The lines before a script's statements.
CREATE FUNCTION _idmint.convert_opening(
    tables _idmint.table_list,
    cols _idmint.name_list,
    layout @extschema@.id_layout,
    path text,
    locked _idmint.table_list,
    statements _idmint.text_list
) RETURNS text[]
STABLE SET search_path = pg_catalog, pg_temp
RETURN ARRAY[
    'BEGIN;',
    CASE current_setting('lock_timeout')
        WHEN '0' THEN
            '-- It waits for its locks without limit. To set one: SET LOCAL lock_timeout = ''5s'';'
        ELSE format('SET LOCAL lock_timeout = %L;', current_setting('lock_timeout'))
    END,
    _idmint.comment(
        'Until the COMMIT, these are locked in ACCESS EXCLUSIVE mode, '
        'and nobody can read or write them: ' || _idmint.listed(locked::text[]) || '.'
    ),
    '-- The next statement takes the locks. '
    'It fails if the schema or the role is not what this script was made for.',
    format(
        'SELECT _idmint.convert_begin(%L, %L, %L, %L, %L, %L);',
        tables, cols, layout, path,
        _idmint.fingerprint(statements), _idmint.fragile_characters(statements)
    )
];

-- The lines after them.
CREATE FUNCTION _idmint.convert_closing(notes _idmint.text_list, way_back _idmint.text_list)
RETURNS text[]
STABLE
RETURN ARRAY['COMMIT;']
    || ARRAY(SELECT _idmint.comment(unnest(notes)))
    || ARRAY['-- To go back (the columns stay bigint):']
    || ARRAY(SELECT _idmint.comment('  ' || unnest(way_back)));
