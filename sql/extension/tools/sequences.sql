-- The server's own sequences: on several masters, and as ticket servers.

CREATE FUNCTION @extschema@.sequence_interleave(
    sequence regclass, node integer, nodes integer, above bigint DEFAULT NULL
) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    old constant pg_sequence := (SELECT seq FROM pg_sequence AS seq WHERE seq.seqrelid = sequence);
    first numeric;
BEGIN
    IF (old.seqincrement > 0) IS NOT TRUE THEN
        RAISE wrong_object_type USING
            MESSAGE = format('%s is not an ascending sequence', coalesce(sequence::text, 'NULL')),
            HINT = 'pg_get_serial_sequence() finds the sequence of a serial or identity column.';
    ELSIF (nodes > 0 AND node BETWEEN 0 AND nodes) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('invalid node %s of %s', node, nodes),
            HINT = 'Number the nodes from 0 to nodes - 1, or from 1 to nodes.';
    ELSIF above IS NULL
        AND old.seqincrement > 1
        AND (old.seqincrement <> nodes OR (old.seqstart::numeric - node) % nodes <> 0)
    THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('sequence %s takes other steps already', sequence),
            DETAIL = 'Its new values could be ones that another server has given.',
            HINT = 'Pass above: a value that no server has passed, or will pass in its old steps.';
    END IF;

    -- This comes first for its lock, which stops nextval until the transaction ends.
    EXECUTE format('ALTER SEQUENCE %s INCREMENT BY %s NO CYCLE', sequence, nodes);
    EXECUTE format('SELECT last_value::numeric + is_called::integer FROM %s', sequence) INTO first;
    first := greatest(first, above::numeric + 1);
    first := first + ((node - first) % nodes + nodes) % nodes;
    -- START keeps TRUNCATE ... RESTART IDENTITY on this node's values too.
    EXECUTE format('ALTER SEQUENCE %s START WITH %s RESTART', sequence, first);
    RETURN first;
END
$$;
COMMENT ON FUNCTION @extschema@.sequence_interleave(regclass, integer, integer, bigint)
IS 'makes a sequence give only values equal to node modulo nodes, and returns the next';

CREATE FUNCTION @extschema@.ticket_batch(sequence regclass, count integer) RETURNS SETOF bigint
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    persistence constant "char" := (
        SELECT rel.relpersistence FROM pg_class AS rel WHERE rel.oid = sequence
    );
BEGIN
    IF persistence IS NULL THEN
        RAISE undefined_table USING
            MESSAGE = format('sequence with OID %s does not exist', sequence);
    ELSIF persistence = 'u' THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('sequence %s is unlogged', sequence),
            DETAIL = 'Its tickets would repeat after a crash.',
            HINT = format('Run ALTER SEQUENCE %s SET LOGGED.', sequence);
    ELSIF EXISTS (SELECT FROM pg_sequence AS seq WHERE seq.seqrelid = sequence AND seq.seqcycle)
    THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('sequence %s cycles', sequence),
            DETAIL = 'Its tickets would repeat once it has reached its end.',
            HINT = format('Run ALTER SEQUENCE %s NO CYCLE.', sequence);
    END IF;
    RETURN QUERY SELECT nextval(sequence) FROM generate_series(1, _idmint.batch_size(count));
    -- nextval often writes no WAL of its own, and a commit that follows none waits for no flush.
    -- A crash could then take back tickets that a client already holds.
    PERFORM pg_logical_emit_message(true, 'idmint', ''::text);
END
$$;
COMMENT ON FUNCTION @extschema@.ticket_batch(regclass, integer)
IS 'count values of a sequence, which no crash takes back once the transaction has committed';
