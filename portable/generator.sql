-- The 64-bit generator: the counters of counter.sql, and a node.

-- Everyone may read the sequences, and take a value from a counter. Whatever more default privileges gave is taken back.
DO $$
DECLARE
    counters constant text := 'idmint_counter_1, idmint_counter_10, idmint_counter_100, idmint_counter_1000';
    sequences constant text := pg_catalog.concat(counters, ', idmint_mark_1, idmint_mark_10, idmint_mark_100, idmint_mark_1000');
    role text;
BEGIN
    FOR role IN
        SELECT DISTINCT grantee::regrole FROM pg_catalog.pg_class, pg_catalog.aclexplode(relacl)
         WHERE oid = 'idmint_mark_1'::regclass::oid AND grantee NOT IN (0::oid, relowner)
    LOOP
        EXECUTE pg_catalog.concat('REVOKE ALL ON SEQUENCE ', sequences, ' FROM ', role);
    END LOOP;
    EXECUTE pg_catalog.concat('REVOKE ALL ON SEQUENCE ', sequences, ' FROM PUBLIC');
    EXECUTE pg_catalog.concat('GRANT SELECT ON SEQUENCE ', sequences, ' TO PUBLIC');
    EXECUTE pg_catalog.concat('GRANT USAGE ON SEQUENCE ', counters, ' TO PUBLIC');
END
$$;

-- Any role can set a custom setting, so the node is a function that its owner replaces. Plans take it as a constant.
CREATE FUNCTION idmint_node() RETURNS integer STABLE PARALLEL SAFE RETURN 0;

CREATE FUNCTION idmint_set_node(node integer) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF (node >= 0) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = 'node must be a whole number from 0 up';
    END IF;
    EXECUTE format('CREATE OR REPLACE FUNCTION %s() RETURNS integer STABLE PARALLEL SAFE RETURN %s', '@extschema@.idmint_node', node);
END
$$;

CREATE FUNCTION idmint_generate(shape idmint_shape, node integer) RETURNS bigint VOLATILE
    RETURN CASE shape.tick_ms WHEN 1 THEN idmint_next_1(shape) WHEN 10 THEN idmint_next_10(shape)
                              WHEN 100 THEN idmint_next_100(shape) WHEN 1000 THEN idmint_next_1000(shape) END
         | idmint_placed_node(coalesce(node, idmint_node()), shape);

CREATE FUNCTION idmint_advance(at timestamptz) RETURNS void
STRICT SECURITY DEFINER LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    counter regclass;
    mark regclass;
    earliest bigint;
BEGIN
    IF at NOT BETWEEN 'epoch' AND '2248-01-01Z' THEN
        RAISE datetime_field_overflow USING
            MESSAGE = format('time %s is out of range for a generator', at), DETAIL = 'It holds times from 1970 until 2248.';
    END IF;
    FOR counter, mark, earliest IN
        SELECT '@extschema@.idmint_counter_' || tick_ms, '@extschema@.idmint_mark_' || tick_ms,
               ceil(extract(epoch FROM at) * 1000 / tick_ms) + 1
          FROM unnest('{1, 10, 100, 1000}'::integer[]) AS tick_ms
    LOOP
        -- The same lock as in counter.sql, freed in the same way.
        BEGIN
            PERFORM pg_advisory_xact_lock('pg_class'::regclass::integer, counter::integer);
            IF nextval(counter) & 8796093022207 < earliest THEN
                PERFORM setval(counter, setval(mark, greatest(earliest, pg_sequence_last_value(mark) + 1)));
            END IF;
            RAISE SQLSTATE 'IDM01';
        EXCEPTION WHEN SQLSTATE 'IDM01' THEN
            NULL;
        END;
    END LOOP;
END
$$;
