-- Foreign keys come back NOT VALID in a swap, which holds for new rows at once. They are validated
-- after it.
--
-- Before PostgreSQL 18, a partitioned table takes no such key. So each partition gets its own, and
-- the parent takes those over once they are valid.

-- For each table that has a foreign key, or a partition's copy of it: its name and comment there.
CREATE FUNCTION _idmint.key_labels(object oid) RETURNS jsonb
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH RECURSIVE family (member, referenced) AS (
        SELECT con.oid, con.confrelid FROM pg_constraint AS con WHERE con.oid = object
        UNION ALL
        SELECT con.oid, con.confrelid
        FROM family
        JOIN pg_constraint AS con
            ON (con.conparentid, con.confrelid) = (family.member, family.referenced)
    )

    SELECT jsonb_object_agg(
        con.conrelid::regclass::text,
        jsonb_build_object(
            'name', con.conname, 'comment', obj_description(con.oid, 'pg_constraint')
        )
    )
    FROM family
    JOIN pg_constraint AS con ON con.oid = family.member;
END;

-- Adds a foreign key to each table that holds the host's rows. Its mark lists the labels from that
-- table up to the host.
CREATE FUNCTION _idmint.add_unvalidated(host regclass, definition text, labels jsonb) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    unlabelled constant jsonb := (labels -> host::text) - 'comment';
    leaf regclass;
    upwards jsonb;
BEGIN
    FOR leaf IN SELECT _idmint.leaves_of(host) LOOP
        SELECT jsonb_agg(coalesce(labels -> above.rel::text, unlabelled) ORDER BY above.height)
        INTO upwards
        FROM unnest(leaf || ARRAY(SELECT pg_partition_ancestors(leaf) OFFSET 1))
            WITH ORDINALITY AS above (rel, height)
        WHERE above.rel = host OR host IN (SELECT pg_partition_ancestors(above.rel));

        PERFORM _idmint.as_owner(leaf, format(
            'ALTER TABLE %1$s ADD CONSTRAINT %2$I %3$s NOT VALID; '
            'COMMENT ON CONSTRAINT %2$I ON %1$s IS %4$L',
            leaf, upwards #>> '{0, name}', definition, _idmint.unvalidated_mark() || upwards
        ));
    END LOOP;
END
$$;

-- The statements that bring a foreign key back without reading a row.
CREATE FUNCTION _idmint.foreign_key_creation(object oid) RETURNS text[]
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT CASE
        WHEN con.convalidated AND EXISTS (SELECT FROM _idmint.leaves_of(con.conrelid)) THEN ARRAY[
            format(
                'SELECT _idmint.add_unvalidated(%L, %L, %L);',
                con.conrelid::regclass, pg_get_constraintdef(con.oid), _idmint.key_labels(con.oid)
            )
        ]
        ELSE rebuilt.creation || rebuilt.details
    END
    FROM pg_constraint AS con
    CROSS JOIN _idmint.rebuild('pg_constraint', con.oid, con.conrelid) AS rebuilt
    WHERE con.oid = object;
END;

-- Gives a key, and those of the parents above it, their names and comments.
CREATE FUNCTION _idmint.relabel(object oid, upwards jsonb) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    label jsonb;
    own pg_constraint;
BEGIN
    FOR label IN SELECT jsonb_array_elements(upwards) LOOP
        own := (SELECT con FROM pg_constraint AS con WHERE con.oid = object);
        EXIT WHEN own.oid IS NULL;
        IF own.conname <> label ->> 'name' THEN
            EXECUTE format(
                'ALTER TABLE %s RENAME CONSTRAINT %I TO %I',
                own.conrelid::regclass, own.conname, label ->> 'name'
            );
        END IF;
        EXECUTE format(
            'COMMENT ON CONSTRAINT %I ON %s IS %L',
            label ->> 'name', own.conrelid::regclass, label ->> 'comment'
        );
        object := own.conparentid;
    END LOOP;
END
$$;

-- The marked keys that the caller can finish. host is the table that each was declared on.
CREATE FUNCTION _idmint.unfinished_keys() RETURNS TABLE (
    object oid, leaf regclass, name name, is_valid boolean,
    upwards jsonb, host regclass, referenced regclass
)
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH own AS MATERIALIZED (
        SELECT * FROM _idmint.marked_keys() AS marked
        WHERE _idmint.can_act_as(_idmint.owner_of(marked.host))
    )

    SELECT
        own.object, own.host, own.name, own.is_valid, own.record::jsonb,
        coalesce(
            (ARRAY(SELECT pg_partition_ancestors(own.host)))[jsonb_array_length(own.record::jsonb)],
            own.host
        ),
        own.referenced
    FROM own;
END;

-- Lets a partitioned table take over the valid keys of its partitions.
CREATE FUNCTION _idmint.try_hand_up(object oid, patience interval) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    first record;
    tables regclass[];
BEGIN
    SELECT * INTO first FROM _idmint.unfinished_keys() AS own WHERE own.object = try_hand_up.object;
    tables := _idmint.lockable(ARRAY(
        SELECT _idmint.descendants(first.host) UNION SELECT _idmint.descendants(first.referenced)
    ));
    PERFORM _idmint.clear_of_vacuum(tables);
    PERFORM _idmint.lock_briefly(tables, 'all', patience);
    PERFORM _idmint.as_owner(first.host, format(
        'ALTER TABLE %s ADD CONSTRAINT %I %s',
        first.host, first.upwards -> -1 ->> 'name', pg_get_constraintdef(object)
    ));
    PERFORM _idmint.relabel(own.object, own.upwards)
    FROM _idmint.unfinished_keys() AS own
    WHERE (own.host, own.upwards -> -1) = (first.host, first.upwards -> -1);
    RETURN true;
EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
    RETURN _idmint.give_way(sqlerrm);
END
$$;

CREATE PROCEDURE _idmint.finish_foreign_keys(patience interval)
LANGUAGE plpgsql AS $$
DECLARE
    marked pg_catalog.record;
BEGIN
    LOOP
        CALL _idmint.next_transaction();
        SELECT * INTO marked FROM _idmint.unfinished_keys() AS own ORDER BY own.is_valid LIMIT 1;
        EXIT WHEN NOT FOUND;

        IF NOT marked.is_valid THEN
            RAISE NOTICE 'validating foreign key % of %', marked.name, marked.leaf;
            PERFORM _idmint.as_owner(
                marked.leaf,
                format('ALTER TABLE %s VALIDATE CONSTRAINT %I', marked.leaf, marked.name)
            );
        END IF;
        IF marked.host = marked.leaf THEN
            PERFORM _idmint.relabel(marked.object, marked.upwards);
        ELSIF marked.is_valid AND NOT _idmint.try_hand_up(marked.object, patience) THEN
            CALL _idmint.back_off();
        END IF;
    END LOOP;
END
$$;
