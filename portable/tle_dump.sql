-- Under pg_tle this edition is an extension, and a dump leaves an extension's objects out. This puts the node and the counters in.

CREATE FUNCTION _idmint_restore_node() RETURNS trigger LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM @extschema@.idmint_set_node(new.node);
    RETURN NULL;
END
$$;

-- The table stays empty, so that replication has nothing to copy. A dump of it has the node, and restoring that sets it.
CREATE FUNCTION _idmint_keep_in_dumps() RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    sequence regclass;
BEGIN
    IF to_regclass('@extschema@.idmint_node') IS NULL AND EXISTS (
           SELECT FROM pg_depend WHERE (classid, objid, deptype) = ('pg_proc'::regclass, '@extschema@._idmint_restore_node'::regproc, 'e')) THEN
        CREATE TABLE @extschema@.idmint_node (node integer);
        CREATE TRIGGER restore BEFORE INSERT ON @extschema@.idmint_node FOR EACH ROW EXECUTE FUNCTION @extschema@._idmint_restore_node();
        ALTER TABLE @extschema@.idmint_node ENABLE ALWAYS TRIGGER restore;
        GRANT SELECT ON @extschema@.idmint_node TO PUBLIC;
        PERFORM pg_extension_config_dump('@extschema@.idmint_node',
                                         'WHERE false UNION ALL SELECT @extschema@._idmint_node() WHERE @extschema@._idmint_node_is_set()');
        FOR sequence IN SELECT unnest(ARRAY[counter, mark]) FROM @extschema@._idmint_counters() LOOP
            PERFORM pg_extension_config_dump(sequence, '');
        END LOOP;
    END IF;
END
$$;
