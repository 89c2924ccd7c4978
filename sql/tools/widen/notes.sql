-- What a widening refuses, and what its caller must know before it runs.

CREATE FUNCTION _idmint.widening_obstacles(columns _idmint.column_list)
RETURNS SETOF _idmint.obstacle
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT 'generated_column', format('%s.%I is a generated column', col.rel, col.attname)
    FROM unnest(columns) AS col
    JOIN pg_attribute AS att ON (att.attrelid, att.attnum) = (col.rel, col.attnum)
    WHERE col.narrow
        AND att.attgenerated <> ''

    UNION
    SELECT 'name_taken', format('%s has a column idmint_place already', col.rel)
    FROM unnest(columns) AS col
    WHERE col.narrow
        AND _idmint.column_number(col.rel, 'idmint_place') IS NOT NULL

    UNION
    SELECT 'operator_class', format(
        'index %s has operator class %s, which takes no bigint',
        ind.indexrelid::regclass, opc.opcname
    )
    FROM unnest(columns) AS col
    JOIN pg_index AS ind ON ind.indrelid = col.rel
    JOIN unnest(ind.indkey::smallint[], ind.indclass::oid[]) AS part (attnum, class)
        ON part.attnum = col.attnum
    JOIN pg_opclass AS opc ON opc.oid = part.class
    WHERE col.narrow
        AND NOT opc.opcdefault
        AND opc.opcintype = ANY (_idmint.narrow_types());
END;

-- The statements that give a subscriber to all tables those that a widening works with.
CREATE FUNCTION _idmint.widening_stubs(tables _idmint.table_list) RETURNS text[]
STABLE SET search_path = pg_catalog, pg_temp
RETURN array_remove(ARRAY(
    SELECT unnest(ARRAY[
        _idmint.stub(
            own.tbl, _idmint.copy_name(own.tbl),
            _idmint.stub_columns(own.tbl) || ', idmint_place tid'
        ),
        _idmint.stub(own.tbl, _idmint.copy_name(own.tbl) || '_log', _idmint.log_columns())
    ])
    FROM unnest(tables) AS own (tbl)
    UNION ALL
    SELECT _idmint.view_stubs(tables)
), NULL);

CREATE FUNCTION _idmint.refuse_widening(job _idmint.widening) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET quote_all_identifiers = off AS $$
DECLARE
    columns constant _idmint.column_list := _idmint.widened_columns(job);
    tables constant regclass[] := _idmint.narrow_tables(columns);
    dependents constant _idmint.dependent_list := ARRAY(SELECT _idmint.dependents(columns));
BEGIN
    PERFORM _idmint.refuse_obstacles(
        'widen these keys',
        ARRAY(
            SELECT _idmint.swap_obstacles(tables, job.path)
            UNION
            SELECT _idmint.hidden_row_obstacles(tables)
            UNION
            SELECT _idmint.owner_obstacles(ARRAY(SELECT _idmint.narrow_sequences(columns)))
            UNION
            SELECT _idmint.column_obstacles(columns, ARRAY(SELECT _idmint.tied_to(tables)))
            UNION
            SELECT _idmint.expression_obstacles(columns, dependents)
            UNION
            SELECT _idmint.widening_obstacles(columns)
        ),
        'Drop or change what is listed, widen, and create it again.'
    );
END
$$;

-- How many bytes a widening may add: each table and view again, and the places with their index.
CREATE FUNCTION _idmint.widening_bytes(columns _idmint.column_list) RETURNS numeric
VOLATILE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH parts (bytes) AS (
        SELECT 1.5 * pg_total_relation_size(rel.oid)
            + CASE WHEN bool_or(att.attlen < 0) THEN pg_table_size(rel.oid) ELSE 0 END
            + (48 + 8 * count(*)) * CASE
                WHEN rel.relpages > 0 AND rel.reltuples > 0 THEN rel.reltuples::numeric
                -- No row is shorter than this.
                ELSE pg_relation_size(rel.oid) / 36
            END
        FROM unnest(columns) AS col
        JOIN pg_class AS rel ON rel.oid = col.rel
        JOIN pg_attribute AS att ON (att.attrelid, att.attnum) = (col.rel, col.attnum)
        WHERE col.narrow
            AND rel.relkind = 'r'
        GROUP BY rel.oid, rel.reltuples, rel.relpages
        UNION ALL
        SELECT 3.5 * pg_total_relation_size(pair.old)
        FROM _idmint.view_pairs(_idmint.narrow_tables(columns)) AS pair
    )

    SELECT round(coalesce(sum(parts.bytes), 0))
    FROM parts;
END;

CREATE FUNCTION _idmint.widening_notes(job _idmint.widening) RETURNS TABLE (topic text, note text)
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT notes.topic, notes.note
    FROM _idmint.widened_columns(job) AS own (columns)
    CROSS JOIN LATERAL (SELECT ARRAY(SELECT _idmint.dependents(own.columns))) AS built (dependents)
    CROSS JOIN LATERAL (
        SELECT 'things to mind, as after ALTER TABLE', unnest(ARRAY[
            'After the swap, prepared statements that return a key fail until they are prepared '
            'again, unless they cast it to bigint. Their parameters stay 32 bits wide.',
            'The application''s own 32-bit fields, such as Django''s AutoField, cannot hold the '
            'larger keys.'
        ])
        UNION ALL
        SELECT NULL, 'Widen the same columns on every subscriber before a key outgrows them, '
            'and at once if it has binary = true. These are published: '
            || _idmint.published(own.columns) || '.'
        UNION ALL
        SELECT DISTINCT
            'sequences keep a limit of their own',
            format('Sequence %s keeps its own MAXVALUE of %s.', used.sequence, seq.seqmax)
        FROM unnest(own.columns) AS col
        CROSS JOIN _idmint.sequences_of(col.rel, col.attnum) AS used (sequence)
        JOIN pg_sequence AS seq ON seq.seqrelid = used.sequence
        JOIN pg_type AS typ ON typ.oid = seq.seqtypid
        WHERE seq.seqincrement > 0
            AND seq.seqmax < 2::numeric ^ (8 * typ.typlen - 1) - 1
        UNION ALL
        SELECT *
        FROM _idmint.narrow_notes(job.tables, _idmint.key_names(job), own.columns, built.dependents)
        UNION ALL
        SELECT 'functions belong to other roles', touch.note
        FROM _idmint.touches(own.columns, built.dependents) AS touch
    ) AS notes (topic, note)
    WHERE notes.note IS NOT NULL;
END;

CREATE FUNCTION _idmint.warn_of_widening(job _idmint.widening) RETURNS void
BEGIN ATOMIC
    SELECT _idmint.warn(array_agg(told.topic), array_agg(told.note))
    FROM _idmint.widening_notes(job) AS told;
END;

-- What a widening will do, and the disk that it needs.
CREATE FUNCTION _idmint.widening_plan(job _idmint.widening) RETURNS text[]
VOLATILE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT
        ARRAY['This makes these columns bigint while the application runs:']
        || ARRAY(
            SELECT format('  %s.%I', col.rel, col.attname)
            FROM unnest(own.columns) AS col
            WHERE col.narrow
                AND NOT col.inherited
        )
        || format(
            'It copies their tables. That needs up to %s of free disk, and writes as much in WAL.',
            pg_size_pretty(_idmint.widening_bytes(own.columns))
        )
    FROM _idmint.widened_columns(job) AS own (columns);
END;
