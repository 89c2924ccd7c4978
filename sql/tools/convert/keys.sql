-- The serial and identity keys themselves.

-- The lowest and highest value in a column. It refuses if they could meet new IDs.
CREATE FUNCTION _idmint.old_values(
    tbl regclass, col name, layout @extschema@.id_layout, path text,
    OUT lowest bigint, OUT highest bigint
)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    first_new constant bigint := _idmint.make_id(clock_timestamp(), 0, 0, layout);
    hides_rows_from_owner constant boolean := (
        SELECT rel.relforcerowsecurity FROM pg_class AS rel WHERE rel.oid = tbl
    );
    ends bigint[];
BEGIN
    IF hides_rows_from_owner AND current_setting('is_superuser')::boolean THEN
        -- This reads the rows without a query, which could run the owner's code.
        SELECT 0, max(_idmint.lowest_id(newest.at, layout))
        INTO lowest, highest
        FROM _idmint.descendants(tbl) AS family (member)
        CROSS JOIN _idmint.newest_id(
            family.member, _idmint.column_number(family.member, col), layout,
            '-infinity', 'infinity', NULL
        ) AS newest (at);
    ELSE
        ends := _idmint.as_owner(tbl, _idmint.reading(tbl, path) || format(
            'SELECT ARRAY[pg_catalog.min(%1$I), pg_catalog.max(%1$I)] FROM %2$s', col, tbl
        ))::bigint[];
        lowest := ends[1];
        highest := ends[2];
    END IF;

    IF (highest >= first_new AND first_new >= 0) OR (lowest < 0 AND _idmint.has_era(layout)) THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('values in column "%s" of %s could meet future IDs', col, tbl),
            DETAIL = format(
                'They run from %s to %s, and new IDs would start at %s.', lowest, highest, first_new
            ),
            HINT = 'Choose a layout with an earlier epoch, and with no era if there are negative '
                'values.';
    END IF;
END
$$;

-- The START of a column's sequence says how far its former serials reach. So a column that has come
-- far, and will own no sequence, gets one only to say so. All three results are NULL otherwise.
CREATE FUNCTION _idmint.keep_start(
    tbl regclass, col name, sequence regclass, layout @extschema@.id_layout,
    OUT creation text[], OUT handover text, OUT removal text
)
SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT
        ARRAY[
            format('CREATE SEQUENCE %s START WITH %s;', kept.name, needed.start),
            format('ALTER SEQUENCE %s OWNER TO %s;', kept.name, rel.relowner::regrole)
        ],
        format('ALTER SEQUENCE %s OWNED BY %s.%I;', kept.name, tbl, col),
        format('DROP SEQUENCE %s;', kept.name)
    FROM _idmint.start_to_cover(sequence, 0, layout) AS needed (start)
    CROSS JOIN pg_class AS rel
    CROSS JOIN format(
        '%s.%I',
        rel.relnamespace::regnamespace, left(rel.relname || '_' || col, 24) || '_last_serial'
    ) AS kept (name)
    WHERE rel.oid = tbl
        AND needed.start IS NOT NULL;
END;

-- The clause that makes a column an identity again, which goes on above its highest value.
CREATE FUNCTION _idmint.identity_clause(sequence regclass, identity text, highest bigint)
RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    ends_of_narrow_types constant bigint[] := ARRAY[32767, 2147483647];
    old constant pg_sequence := (SELECT seq FROM pg_sequence AS seq WHERE seq.seqrelid = sequence);
    step constant bigint := old.seqincrement;
    next numeric := coalesce(pg_sequence_last_value(sequence)::numeric + step, old.seqstart);
BEGIN
    IF step > 0 AND highest >= next THEN
        next := next + (div(highest - next, step) + 1) * step;
    END IF;
    RETURN concat(
        format('ADD GENERATED %s AS IDENTITY (SEQUENCE NAME %s', identity, sequence),
        format(' START WITH %s INCREMENT BY %s MINVALUE %s', next, step, old.seqmin),
        CASE WHEN old.seqmax <> ALL (ends_of_narrow_types) THEN ' MAXVALUE ' || old.seqmax END,
        ' CACHE ' || old.seqcache,
        CASE WHEN old.seqcycle THEN ' CYCLE' END,
        ')'
    );
END
$$;

CREATE FUNCTION _idmint.generator_call(layout @extschema@.id_layout) RETURNS text
STABLE SET search_path = pg_catalog, pg_temp
RETURN format('%s.snowflake_generate(%L::%s)', _idmint.home(), layout, _idmint.layout_type());

-- The statements that change a key's default and those that undo them, with NULLs among them.
CREATE FUNCTION _idmint.convert_key(
    tbl regclass, col name, layout @extschema@.id_layout, path text,
    OUT statements text[], OUT way_back text[],
    OUT old_sequence regclass, OUT was_identity boolean, OUT has_negatives boolean
)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    alter_column constant text := format('ALTER TABLE %s ALTER COLUMN %I', tbl, col);
    stored constant record := _idmint.old_values(tbl, col, layout, path);
    owned_sequence constant regclass := pg_get_serial_sequence(tbl::text, col);
    old record;
    recorded regclass;
    kept record;
BEGIN
    SELECT counted.*
    INTO old
    FROM _idmint.counted_columns(tbl) AS counted
    WHERE counted.col = convert_key.col COLLATE "C";

    old_sequence := coalesce(
        owned_sequence, (SELECT _idmint.sequences_of(tbl, old.attnum) LIMIT 1)
    );
    was_identity := old.identity IS NOT NULL;
    has_negatives := stored.lowest < 0;

    IF was_identity OR owned_sequence IS NULL THEN
        recorded := old_sequence;
    END IF;
    SELECT * INTO kept FROM _idmint.keep_start(tbl, col, recorded, layout);

    statements := kept.creation || ARRAY[
        CASE WHEN was_identity THEN format('%s DROP IDENTITY;', alter_column) END,
        kept.handover,
        format(
            '%s SET DEFAULT %s.idmint_remember(%s);',
            alter_column, _idmint.home(), _idmint.generator_call(layout)
        )
    ];

    IF was_identity THEN
        way_back := ARRAY[
            kept.removal,
            format('%s DROP DEFAULT;', alter_column),
            format(
                '%s %s;',
                alter_column, _idmint.identity_clause(old_sequence, old.identity, stored.highest)
            )
        ];
    ELSE
        way_back := ARRAY[kept.removal, format('%s SET DEFAULT %s;', alter_column, old.expression)];
        -- Fixtures set a column's sequence to its highest value, so it must hold an ID.
        statements := statements || ARRAY(
            SELECT format(
                'ALTER SEQUENCE %s AS bigint MAXVALUE %s;', owned_sequence, _idmint.highest_bigint()
            )
            FROM pg_sequence AS seq
            WHERE seq.seqrelid = owned_sequence
                AND seq.seqmax < _idmint.highest_bigint()
        ) || ARRAY(
            SELECT format('ALTER SEQUENCE %s START WITH ', owned_sequence)
                || _idmint.start_to_cover(owned_sequence, seq.seqstart, layout) || ';'
            FROM pg_sequence AS seq
            WHERE seq.seqrelid = owned_sequence
        );
    END IF;
END
$$;

-- The same for all keys, and what the caller should know about them.
CREATE FUNCTION _idmint.convert_defaults(
    tables _idmint.table_list, cols _idmint.name_list, layout @extschema@.id_layout, path text,
    OUT statements text[], OUT way_back text[], OUT notes text[]
)
SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH keys AS MATERIALIZED (
        SELECT given.place, format('%s.%I', given.tbl, given.col) AS name, converted.*
        FROM unnest(tables, cols) WITH ORDINALITY AS given (tbl, col, place)
        CROSS JOIN _idmint.convert_key(given.tbl, given.col, layout, path) AS converted
    )

    SELECT
        ARRAY(
            SELECT own.line
            FROM keys
            CROSS JOIN unnest(keys.statements) WITH ORDINALITY AS own (line, place)
            ORDER BY keys.place, own.place
        ) || _idmint.sequence_renewals(tables, cols),
        ARRAY(
            SELECT own.line
            FROM keys
            CROSS JOIN unnest(keys.way_back) WITH ORDINALITY AS own (line, place)
            WHERE own.line IS NOT NULL
            ORDER BY keys.place, own.place
        ),
        ARRAY[
            'Code that uses the old sequences or currval must use RETURNING or lastval(). '
            'No default calls these any more: ' || _idmint.listed(ARRAY(
                SELECT keys.old_sequence::text FROM keys ORDER BY keys.place
            )) || '.',
            CASE WHEN _idmint.remembering_costs() THEN format(
                'If nothing calls lastval() after an insert, bulk inserts are faster with: '
                'ALTER TABLE %s ALTER COLUMN %I SET DEFAULT %s;%s',
                tables[1], cols[1], _idmint.generator_call(layout),
                CASE WHEN cardinality(tables) > 1 THEN ' Likewise for the other keys.' END
            ) END,
            'These lose their identity and its sequence, and accept any explicit value: '
            || _idmint.listed(ARRAY(
                SELECT keys.name FROM keys WHERE keys.was_identity ORDER BY keys.place
            )) || '.',
            'Negative values are no IDs, and reading their time is an error. These hold some: '
            || _idmint.listed(ARRAY(
                SELECT keys.name FROM keys WHERE keys.has_negatives ORDER BY keys.place
            )) || '.'
        ];
END;
