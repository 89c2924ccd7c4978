-- Under pg_tle this edition is an extension, and a dump leaves an extension's objects out. This
-- puts the node and the counters in.

CREATE FUNCTION _idmint.restore_node() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM _idmint.choose_node(new.node);
    RETURN NULL;
END
$$;

-- The table stays empty, so that replication has nothing to copy. A dump of it has the node, and
-- restoring that sets it.
CREATE FUNCTION _idmint.keep_in_dumps() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    sequence regclass;
BEGIN
    IF NOT EXISTS (
        SELECT
        FROM pg_depend AS dep
        WHERE (dep.classid, dep.objid) = ('pg_proc'::regclass, '_idmint.restore_node'::regproc)
            AND dep.deptype = 'e'
    ) THEN
        RETURN;
    END IF;

    IF to_regclass('_idmint.dumped_node') IS NULL THEN
        CREATE TABLE _idmint.dumped_node (node integer);
        CREATE TRIGGER restore BEFORE INSERT ON _idmint.dumped_node
        FOR EACH ROW EXECUTE FUNCTION _idmint.restore_node();
        ALTER TABLE _idmint.dumped_node ENABLE ALWAYS TRIGGER restore;
        GRANT SELECT ON _idmint.dumped_node TO PUBLIC;
    END IF;
    PERFORM pg_extension_config_dump(
        to_regclass('_idmint.dumped_node'),
        'WHERE false UNION ALL SELECT _idmint.chosen_node() WHERE _idmint.chosen_node() IS NOT NULL'
    );
    FOR sequence IN SELECT _idmint.state_sequences() LOOP
        PERFORM pg_extension_config_dump(sequence, '');
    END LOOP;
END
$$;
