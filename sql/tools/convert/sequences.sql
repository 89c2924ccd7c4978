-- The sequences that converted keys leave behind.
--
-- A session remembers its last value of each sequence. After a conversion, currval would go on
-- giving that, though the session's newest row has another key. The server has no way to make
-- sessions forget, so the sequence is replaced with a copy, of which no session has a value.

-- The sequence of each serial key. That of an identity is dropped anyway.
CREATE FUNCTION _idmint.serial_sequences(tables _idmint.table_list, cols _idmint.name_list)
RETURNS TABLE (sequence regclass, first_place bigint)
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT dep.refobjid::regclass, min(given.place)
    FROM unnest(tables, cols) WITH ORDINALITY AS given (tbl, col, place)
    JOIN pg_attrdef AS def
        ON (def.adrelid, def.adnum) = (given.tbl, _idmint.column_number(given.tbl, given.col))
    JOIN pg_depend AS dep ON (dep.classid, dep.objid) = (def.tableoid, def.oid)
    JOIN pg_sequence AS seq ON seq.seqrelid = dep.refobjid
    WHERE dep.refclassid = 'pg_class'::regclass
    GROUP BY dep.refobjid;
END;

-- What keeps those sequences from being replaced.
CREATE FUNCTION _idmint.sequence_obstacles(tables _idmint.table_list, cols _idmint.name_list)
RETURNS SETOF _idmint.obstacle
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH converted (def) AS MATERIALIZED (
        SELECT def.oid
        FROM unnest(tables, cols) AS given (tbl, col)
        CROSS JOIN _idmint.descendants(given.tbl) AS family (member)
        JOIN pg_attrdef AS def ON def.adrelid = family.member
        WHERE def.adnum = _idmint.column_number(family.member, given.col)
    )

    SELECT DISTINCT
        'sequence_in_use',
        format(
            '%s uses sequence %s too, whose currval would no longer be the new row''s key',
            pg_describe_object(dep.classid, dep.objid, 0), old.sequence
        )
    FROM _idmint.serial_sequences(tables, cols) AS old
    JOIN pg_depend AS dep ON (dep.refclassid, dep.refobjid) = ('pg_class'::regclass, old.sequence)
    WHERE dep.deptype = 'n'
        AND NOT (
            dep.classid = 'pg_attrdef'::regclass
            AND dep.objid IN (SELECT converted.def FROM converted)
        )

    UNION ALL
    SELECT
        'not_owner',
        format('sequence %s belongs to role %s', old.sequence, _idmint.owner_of(old.sequence))
    FROM _idmint.serial_sequences(tables, cols) AS old
    WHERE NOT pg_has_role(_idmint.owner_of(old.sequence), 'USAGE');
END;

-- The statements that make a sequence again as it is, but for its position.
CREATE FUNCTION _idmint.sequence_copy(sequence regclass) RETURNS text[]
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT
        ARRAY[
            format(
                'CREATE %s SEQUENCE %s AS %s INCREMENT %s MINVALUE %s MAXVALUE %s START %s '
                'CACHE %s %s CYCLE',
                CASE rel.relpersistence WHEN 'u' THEN 'UNLOGGED' END,
                sequence, seq.seqtypid::regtype, seq.seqincrement, seq.seqmin, seq.seqmax,
                seq.seqstart, seq.seqcache, CASE WHEN NOT seq.seqcycle THEN 'NO' END
            ),
            format('ALTER SEQUENCE %s OWNER TO %s', sequence, rel.relowner::regrole),
            format('COMMENT ON SEQUENCE %s IS %L', sequence, obj_description(sequence, 'pg_class'))
        ]
        || ARRAY(
            SELECT format(
                'ALTER SEQUENCE %s OWNED BY %s.%I', sequence, att.attrelid::regclass, att.attname
            )
            FROM pg_depend AS dep
            JOIN pg_attribute AS att ON (att.attrelid, att.attnum) = (dep.refobjid, dep.refobjsubid)
            WHERE (dep.classid, dep.objid, dep.refclassid) = (rel.tableoid, rel.oid, rel.tableoid)
        )
        || ARRAY(SELECT _idmint.restore_grants(sequence))
    FROM pg_sequence AS seq
    JOIN pg_class AS rel ON rel.oid = seq.seqrelid
    WHERE seq.seqrelid = sequence;
END;

-- Replaces a sequence with its copy, with the caller's own rights.
CREATE FUNCTION _idmint.renew_sequence(sequence regclass) RETURNS void
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    name constant text := sequence;
    statements constant text[] := _idmint.sequence_copy(sequence);
    statement text;
    last_value bigint;
    is_called boolean;
BEGIN
    -- This comes first for its lock, which stops nextval. It also refuses what is no sequence.
    EXECUTE format('ALTER SEQUENCE %s OWNER TO %s', name, _idmint.owner_of(sequence));
    EXECUTE format('SELECT last_value, is_called FROM %s', name) INTO last_value, is_called;
    EXECUTE format('DROP SEQUENCE %s', name);
    FOREACH statement IN ARRAY statements LOOP
        EXECUTE statement;
    END LOOP;
    PERFORM setval(name::regclass, last_value, is_called);
END
$$;

-- The statements that do so for all keys. The last makes the converting session forget as well.
CREATE FUNCTION _idmint.sequence_renewals(tables _idmint.table_list, cols _idmint.name_list)
RETURNS text[]
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT
        array_agg(
            format('SELECT _idmint.renew_sequence(%L);', old.sequence) ORDER BY old.first_place
        ) || ARRAY['DISCARD SEQUENCES;']
    FROM _idmint.serial_sequences(tables, cols) AS old;
END;
