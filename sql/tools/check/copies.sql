-- Finding out that logical replication copies the sequences in which the generators keep their state.

CREATE FUNCTION _idmint_check_copies(sequences regclass[]) RETURNS SETOF idmint_problem
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    tool record;
BEGIN
    -- Spock is a fork of pglogical, with the same tables.
    FOR tool IN
        SELECT extname, extnamespace::regnamespace AS schema FROM pg_extension WHERE extname IN ('pglogical', 'spock')
    LOOP
        BEGIN
            RETURN QUERY EXECUTE format(
                'SELECT DISTINCT $1, $2, set_seqoid::regclass::text, $3, $4 FROM %s.replication_set_seq WHERE set_seqoid = ANY ($5)', tool.schema)
            USING 'warning'::text, 'watermark_replicated'::text, format('%s copies it, and so overwrites the subscriber''s own.', tool.extname),
                  format('Take it out of its set with %s.replication_set_remove_sequence().', tool.schema), sequences;
        EXCEPTION WHEN insufficient_privilege THEN
            RETURN QUERY SELECT 'warning', 'not_checked', tool.extname::text, 'Its sets could not be read, and may hold idmint''s sequences.',
                format('GRANT USAGE ON SCHEMA %1$s TO %2$I; GRANT SELECT ON %1$s.replication_set_seq TO %2$I', tool.schema, current_user);
        END;
    END LOOP;
    RETURN QUERY
    SELECT 'warning', 'watermark_replicated', sequences[1]::text,
           format('Publication %I has all sequences, so REFRESH SEQUENCES overwrites the subscriber''s own.', pubname),
           'Publish no sequences. If you must, stop the subscriber''s writers for each refresh, and run idmint_advance() there after it.'
      FROM pg_publication p WHERE (to_jsonb(p) ->> 'puballsequences')::boolean;
END
$$;
COMMENT ON FUNCTION _idmint_check_copies(regclass[]) IS 'internal: which of these sequences are copied to other servers';
