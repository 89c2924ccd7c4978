-- Finding out that logical replication copies the sequences in which the generators keep their
-- state.

-- The extensions that replicate, if installed. Spock is a fork of pglogical, with the same tables.
CREATE FUNCTION _idmint.replicators() RETURNS TABLE (name name, schema regnamespace)
STABLE
BEGIN ATOMIC
    SELECT ext.extname, ext.extnamespace::regnamespace
    FROM pg_extension AS ext
    WHERE ext.extname IN ('pglogical', 'spock');
END;

CREATE FUNCTION _idmint.check_copies(sequences _idmint.table_list) RETURNS SETOF _idmint.problem
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    tool record;
    copied regclass[];
BEGIN
    FOR tool IN SELECT * FROM _idmint.replicators() LOOP
        BEGIN
            EXECUTE format(
                'SELECT array_agg(DISTINCT set_seqoid) FROM %s.replication_set_seq', tool.schema
            ) INTO copied;
            RETURN QUERY
            SELECT
                'warning',
                'watermark_replicated',
                ours.sequence::text,
                format('%s copies it, and so overwrites the subscriber''s own.', tool.name),
                format(
                    'Take it out of its set with %s.replication_set_remove_sequence().', tool.schema
                )
            FROM unnest(sequences) AS ours (sequence)
            WHERE ours.sequence = ANY (copied);
        EXCEPTION WHEN insufficient_privilege THEN
            RETURN QUERY
            SELECT
                'warning',
                'not_checked',
                tool.name::text,
                'Its sets could not be read, and may hold idmint''s sequences.',
                format(
                    'GRANT USAGE ON SCHEMA %1$s TO %2$I; '
                    'GRANT SELECT ON %1$s.replication_set_seq TO %2$I',
                    tool.schema, current_user
                );
        END;
    END LOOP;

    -- Only PostgreSQL 19 has the column puballsequences.
    RETURN QUERY
    SELECT
        'warning',
        'watermark_replicated',
        sequences[1]::text,
        format(
            'Publication %I has all sequences, '
            'so REFRESH SEQUENCES overwrites the subscriber''s own.',
            pub.pubname
        ),
        'Publish no sequences. If you must, stop the subscriber''s writers for each refresh, '
        'and run idmint_advance() there after it.'
    FROM pg_publication AS pub
    WHERE (to_jsonb(pub) ->> 'puballsequences')::boolean;
END
$$;
