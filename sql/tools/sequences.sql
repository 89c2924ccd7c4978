-- Native sequences on several masters.

CREATE FUNCTION sequence_interleave(
    sequence regclass, node integer, nodes integer, above bigint DEFAULT NULL
) RETURNS bigint LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    rises constant boolean := (SELECT seqincrement > 0 FROM pg_sequence WHERE seqrelid = sequence);
    first numeric;
BEGIN
    IF rises IS NOT TRUE THEN
        RAISE wrong_object_type USING
            MESSAGE = format('%s is not an ascending sequence', coalesce(sequence::text, 'NULL')),
            HINT = 'pg_get_serial_sequence() finds the sequence of a serial or identity column.';
    ELSIF (nodes > 0 AND node BETWEEN 0 AND nodes) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('invalid node %s of %s', node, nodes),
            HINT = 'Number the nodes from 0 to nodes - 1, or from 1 to nodes.';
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
COMMENT ON FUNCTION sequence_interleave(regclass, integer, integer, bigint)
    IS 'makes a sequence give only values equal to node modulo nodes, and returns the next';
