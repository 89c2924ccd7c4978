-- The sequences of the keys. A serial's moves to the new column. An identity's goes with the old one, and is made again.

CREATE FUNCTION _idmint.key_sequences(columns _idmint.column_list)
RETURNS TABLE (sequence regclass, tbl regclass, col name, is_replaced boolean, tie "char", is_narrow boolean)
STABLE ROWS 2 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT sequence, rel, attname, narrow, deptype, seqtypid <> 'bigint'::regtype
      FROM unnest(columns), _idmint.sequences_of(rel, attnum) AS sequence JOIN pg_sequence ON seqrelid = sequence
      LEFT JOIN LATERAL (SELECT deptype FROM pg_depend
                          WHERE (classid, objid, refclassid, refobjid, refobjsubid) = ('pg_class'::regclass, sequence, classid, rel, attnum)) AS tied ON true
$$;
COMMENT ON FUNCTION _idmint.key_sequences(_idmint.column_list)
    IS 'internal: the sequences of these columns; tie is a for a serial''s, and i for an identity''s';

CREATE FUNCTION _idmint.note_position(sequence regclass) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    -- This comes first for its lock, which stops nextval.
    EXECUTE format('ALTER SEQUENCE %s CACHE 1', sequence);
    EXECUTE format('SELECT set_config($1, ARRAY[last_value, is_called::integer]::text, true) FROM %s', sequence)
        USING 'idmint_widen.' || _idmint.scaffold_name(sequence::text);
END
$$;
COMMENT ON FUNCTION _idmint.note_position(regclass) IS 'internal: remembers how far a sequence has come, until the transaction ends';

CREATE FUNCTION _idmint.restore_position(sequence regclass) RETURNS bigint LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT setval(sequence, noted[1], noted[2] = 1)
      FROM (SELECT current_setting('idmint_widen.' || _idmint.scaffold_name(sequence::text))::bigint[]) AS position (noted)
$$;
COMMENT ON FUNCTION _idmint.restore_position(regclass) IS 'internal: sets a sequence to where one of its name had come';

CREATE FUNCTION _idmint.widen_sequences(columns _idmint.column_list) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT DISTINCT line COLLATE "C" FROM _idmint.key_sequences(columns), unnest(ARRAY[
               CASE WHEN is_replaced AND tie = 'i' THEN format('SELECT %s(%L);', '_idmint.note_position', sequence) END,
               CASE WHEN is_replaced AND tie = 'a' THEN format('ALTER SEQUENCE %s OWNED BY %s.%I;', sequence, tbl, _idmint.shadow(col)) END,
               CASE WHEN is_narrow AND NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = ('pg_class'::regclass, sequence, 'i'))
                    THEN format('ALTER SEQUENCE %s AS bigint;', sequence) END]) AS line
     WHERE line IS NOT NULL ORDER BY 1
$$;
COMMENT ON FUNCTION _idmint.widen_sequences(_idmint.column_list)
    IS 'internal: the statements for the sequences that come before the old columns are dropped';

-- A limit that was the old type's own becomes that of bigint.
CREATE FUNCTION _idmint.add_identities(columns _idmint.column_list) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT line
      FROM _idmint.key_sequences(columns) JOIN pg_sequence ON seqrelid = sequence JOIN pg_class own ON own.oid = sequence
      JOIN pg_class host ON host.oid = tbl JOIN pg_attribute ON (attrelid, attname) = (tbl, col), power(2::numeric, 8 * attlen - 1) AS room,
           unnest(ARRAY[
               concat(format('ALTER TABLE %s ALTER COLUMN %I ADD GENERATED %s AS IDENTITY (SEQUENCE NAME %s START WITH %s INCREMENT BY %s CACHE %s',
                             tbl, col, CASE attidentity WHEN 'a' THEN 'ALWAYS' ELSE 'BY DEFAULT' END, sequence, seqstart, seqincrement, seqcache),
                      ' MINVALUE ' || CASE seqmin WHEN -room THEN -9223372036854775808 ELSE seqmin END,
                      ' MAXVALUE ' || CASE seqmax WHEN room - 1 THEN 9223372036854775807 ELSE seqmax END, CASE WHEN seqcycle THEN ' CYCLE' END, ');'),
               CASE WHEN own.relpersistence <> host.relpersistence AND current_setting('server_version_num')::integer >= 150000
                    THEN format('ALTER SEQUENCE %s SET %s;', sequence, CASE own.relpersistence WHEN 'u' THEN 'UNLOGGED' ELSE 'LOGGED' END) END,
               format('SELECT %s(%L);', '_idmint.restore_position', sequence)]
               || array(SELECT _idmint.restore_grants(sequence))
               || array(SELECT _idmint.labels('pg_class'::regclass, sequence::oid))) WITH ORDINALITY AS lines (line, n)
     WHERE is_replaced AND tie = 'i' AND line IS NOT NULL ORDER BY sequence::text COLLATE "C", n
$$;
COMMENT ON FUNCTION _idmint.add_identities(_idmint.column_list)
    IS 'internal: the statements that give the new columns the old ones'' identities';
