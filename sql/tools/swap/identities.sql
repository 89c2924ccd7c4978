-- The sequences of a table. A serial's moves to the successor. An identity's cannot, and is made
-- again.

CREATE FUNCTION _idmint.position_setting(sequence regclass) RETURNS text
STABLE SET search_path = pg_catalog, pg_temp
RETURN 'idmint_swap.' || _idmint.scaffold_name('swap', sequence::text);

-- Remembers how far a sequence has come, until the transaction ends.
CREATE FUNCTION _idmint.note_position(sequence regclass) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    -- This comes first for its lock, which stops nextval.
    EXECUTE format('ALTER SEQUENCE %s CACHE 1', sequence);
    EXECUTE format(
        'SELECT set_config($1, ARRAY[last_value, is_called::integer]::text, true) FROM %s', sequence
    ) USING _idmint.position_setting(sequence);
END
$$;

-- Sets a sequence to where the one of its name had come.
CREATE FUNCTION _idmint.restore_position(sequence regclass) RETURNS bigint
BEGIN ATOMIC
    SELECT setval(sequence, noted.position[1], noted.position[2] = 1)
    FROM CAST(current_setting(_idmint.position_setting(sequence)) AS bigint[]) AS noted (position);
END;

-- The statements that take the sequences from a table.
CREATE FUNCTION _idmint.sequence_removals(pair _idmint.pair) RETURNS SETOF text
STABLE ROWS 1 SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT CASE owned.tie
        WHEN 'i' THEN format(
            'SELECT _idmint.note_position(%L); ALTER TABLE %s ALTER COLUMN %I DROP IDENTITY;',
            owned.sequence, pair.old, owned.col
        )
        ELSE format('ALTER SEQUENCE %s OWNED BY %s.%I;', owned.sequence, pair.new, owned.col)
    END
    FROM _idmint.owned_sequences(pair.old) AS owned;
END;

-- The options of an identity's sequence. As under ALTER, a limit that was the old type's own
-- becomes that of the column's new type.
CREATE FUNCTION _idmint.identity_options(sequence regclass, new_bytes integer) RETURNS text
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT format(
        'SEQUENCE NAME %s START %s INCREMENT %s CACHE %s MINVALUE %s MAXVALUE %s %s CYCLE',
        sequence, seq.seqstart, seq.seqincrement, seq.seqcache,
        CASE seq.seqmin WHEN -room.old THEN -room.new ELSE seq.seqmin END,
        CASE seq.seqmax WHEN room.old - 1 THEN room.new - 1 ELSE seq.seqmax END,
        CASE WHEN NOT seq.seqcycle THEN 'NO' END
    )
    FROM pg_sequence AS seq
    JOIN pg_type AS typ ON typ.oid = seq.seqtypid
    CROSS JOIN LATERAL (
        SELECT trunc(2::numeric ^ (8 * typ.typlen - 1)), trunc(2::numeric ^ (8 * new_bytes - 1))
    ) AS room (old, new)
    WHERE seq.seqrelid = sequence;
END;

-- The statements that give a successor the identities, once it has the table's name.
CREATE FUNCTION _idmint.identity_creations(pair _idmint.pair) RETURNS SETOF text
STABLE ROWS 1 SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT unnest(
        ARRAY[
            format(
                'ALTER TABLE %s ALTER COLUMN %I ADD GENERATED %s AS IDENTITY (%s);',
                pair.old, owned.col,
                CASE old.attidentity WHEN 'a' THEN 'ALWAYS' ELSE 'BY DEFAULT' END,
                _idmint.identity_options(owned.sequence, new.attlen)
            ),
            CASE WHEN current_setting('server_version_num')::integer >= 150000 THEN format(
                'ALTER SEQUENCE %s SET %s;',
                owned.sequence, CASE rel.relpersistence WHEN 'u' THEN 'UNLOGGED' ELSE 'LOGGED' END
            ) END,
            format('SELECT _idmint.restore_position(%L);', owned.sequence)
        ]
        || ARRAY(SELECT _idmint.restore_grants(owned.sequence))
        || ARRAY(SELECT _idmint.labels('pg_class', owned.sequence))
    )
    FROM _idmint.owned_sequences(pair.old) AS owned
    JOIN pg_class AS rel ON rel.oid = owned.sequence
    JOIN pg_attribute AS old ON (old.attrelid, old.attname) = (pair.old, owned.col)
    JOIN pg_attribute AS new ON (new.attrelid, new.attname) = (pair.new, owned.col)
    WHERE owned.tie = 'i';
END;
