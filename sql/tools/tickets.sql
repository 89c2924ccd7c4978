-- Native sequences as ticket servers.

CREATE FUNCTION ticket_batch(sequence regclass, count integer) RETURNS SETOF bigint
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    persistence constant "char" := (SELECT relpersistence FROM pg_class WHERE oid = sequence);
BEGIN
    IF persistence IS NULL THEN
        RAISE undefined_table USING MESSAGE = format('sequence with OID %s does not exist', sequence);
    ELSIF persistence = 'u' THEN
        RAISE WARNING 'sequence % is unlogged, so its tickets repeat after a crash', sequence
            USING HINT = format('Run ALTER SEQUENCE %s SET LOGGED.', sequence);
    END IF;
    RETURN QUERY SELECT nextval(sequence) FROM generate_series(1, @extschema@._idmint_batch_size(count));
    -- nextval often writes no WAL of its own, and a commit that follows none waits for no flush.
    -- A crash could then take back tickets that a client already holds.
    PERFORM pg_logical_emit_message(true, 'idmint', ''::text);
END
$$;
COMMENT ON FUNCTION ticket_batch(regclass, integer)
    IS 'count values of a sequence, which no crash takes back once the transaction has committed';
