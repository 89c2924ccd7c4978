-- All that names a table, and so must move when another takes its place.

-- The sequences that a table's columns own. tie is i for an identity's, and a for a serial's.
CREATE FUNCTION _idmint.owned_sequences(tbl regclass)
RETURNS TABLE (sequence regclass, col name, tie "char")
STABLE ROWS 1
BEGIN ATOMIC
    SELECT seq.seqrelid::regclass, att.attname, dep.deptype
    FROM pg_depend AS dep
    JOIN pg_sequence AS seq ON (dep.classid, dep.objid) = ('pg_class'::regclass, seq.seqrelid)
    JOIN pg_attribute AS att ON (att.attrelid, att.attnum) = (dep.refobjid, dep.refobjsubid)
    WHERE (dep.refclassid, dep.refobjid) = ('pg_class'::regclass, tbl);
END;

-- What others can depend on, and goes when an object is dropped: a function, or a relation with its
-- row type, the array of that, and the sequences of its identities.
CREATE FUNCTION _idmint.faces_of(own_class regclass, own_object oid, is_root boolean)
RETURNS TABLE (class regclass, object oid)
STABLE ROWS 3
BEGIN ATOMIC
    SELECT own_class, own_object
    WHERE own_class = 'pg_proc'::regclass
    UNION ALL
    SELECT face.class, face.object
    FROM pg_class AS rel
    JOIN pg_type AS typ ON typ.oid = rel.reltype
    CROSS JOIN unnest(
        '{pg_class, pg_type, pg_type}'::regclass[], ARRAY[rel.oid, typ.oid, typ.typarray]
    ) AS face (class, object)
    WHERE (rel.tableoid, rel.oid) = (own_class, own_object)
        AND (is_root OR rel.relkind IN ('v', 'm'))
    UNION ALL
    SELECT 'pg_class'::regclass, owned.sequence::oid
    FROM _idmint.owned_sequences(own_object) AS owned
    WHERE is_root
        AND owned.tie = 'i';
END;

-- Whether an object is a part of a relation that the relation's successor has from the start, or a
-- part that the swap moves in a way of its own.
CREATE FUNCTION _idmint.is_built_in(class regclass, object oid) RETURNS boolean
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    CASE class
    WHEN 'pg_class'::regclass THEN
        RETURN true;
    WHEN 'pg_constraint'::regclass THEN
        RETURN (
            SELECT con.contype <> 'c'
                OR con.convalidated
                OR con.coninhcount > 0
                OR _idmint.is_scaffold(con.conname)
            FROM pg_constraint AS con
            WHERE con.oid = object
        );
    WHEN 'pg_attrdef'::regclass THEN
        RETURN (
            SELECT att.attgenerated <> ''
            FROM pg_attrdef AS def
            JOIN pg_attribute AS att ON (att.attrelid, att.attnum) = (def.adrelid, def.adnum)
            WHERE def.oid = object
        );
    WHEN 'pg_trigger'::regclass THEN
        RETURN (
            SELECT _idmint.is_scaffold(trg.tgname) FROM pg_trigger AS trg WHERE trg.oid = object
        );
    ELSE
        RETURN false;
    END CASE;
END
$$;

-- All that depends on some relations, directly or not, whatever its kind. That leaves out what is
-- built into them, their sequences, and foreign keys.
CREATE FUNCTION _idmint.tied_to(roots _idmint.table_list) RETURNS SETOF _idmint.dependent
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH RECURSIVE found (class, object, level) AS (
        SELECT 'pg_class'::regclass, root.rel::oid, 0
        FROM unnest(roots) AS root (rel)
        UNION
        SELECT above.class, above.object, found.level + 1
        FROM found
        CROSS JOIN _idmint.faces_of(found.class, found.object, found.level = 0) AS face
        CROSS JOIN _idmint.users_of(face.class, face.object, NULL) AS above
        WHERE (above.class, above.object) <> (found.class, found.object)
            -- Views can be made to refer to each other in a circle.
            AND found.level < 100
    )

    SELECT found.class, found.object, host.rel, max(found.level)
    FROM found
    CROSS JOIN _idmint.host_of(found.class, found.object) AS host (rel)
    WHERE NOT EXISTS (
        SELECT
        FROM pg_constraint AS con
        WHERE (con.tableoid, con.oid, con.contype) = (found.class, found.object, 'f')
        UNION ALL
        SELECT
        FROM pg_sequence AS seq
        WHERE ('pg_class'::regclass, seq.seqrelid) = (found.class, found.object)
    )
    GROUP BY found.class, found.object, host.rel
    HAVING (host.rel = ANY (roots) AND _idmint.is_built_in(found.class, found.object))
        IS NOT TRUE;
END;

-- The foreign keys from and to some tables, as they were declared.
CREATE FUNCTION _idmint.foreign_keys_of(tables _idmint.table_list)
RETURNS TABLE (object oid, host regclass, referenced regclass)
STABLE ROWS 3
BEGIN ATOMIC
    SELECT con.oid, con.conrelid, con.confrelid
    FROM pg_constraint AS con
    WHERE con.contype = 'f'
        AND con.conparentid = 0
        AND (con.conrelid = ANY (tables) OR con.confrelid = ANY (tables));
END;

-- The materialized views among some objects that have rows.
CREATE FUNCTION _idmint.filled_views(dependents _idmint.dependent_list) RETURNS SETOF regclass
STABLE ROWS 1
BEGIN ATOMIC
    SELECT built.host
    FROM unnest(dependents) AS built
    JOIN pg_class AS rel ON (rel.tableoid, rel.oid) = (built.class, built.object)
    WHERE rel.relkind = 'm'
        AND rel.relispopulated
    ORDER BY built.level, rel.oid;
END;

-- The publications that publish a table, by its name or otherwise.
CREATE FUNCTION _idmint.publications_of(tbl regclass) RETURNS SETOF oid
STABLE ROWS 1
BEGIN ATOMIC
    SELECT pub.oid
    FROM pg_publication AS pub
    WHERE tbl IN (SELECT listed.relid FROM pg_get_publication_tables(pub.pubname::text) AS listed);
END;

-- Whether a publication would take in a new table beside this relation.
CREATE FUNCTION _idmint.publishes_new_tables(tbl regclass) RETURNS boolean
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF EXISTS (SELECT FROM pg_publication AS pub WHERE pub.puballtables) THEN
        RETURN true;
    ELSIF current_setting('server_version_num')::integer < 150000 THEN
        RETURN false;
    END IF;
    RETURN EXISTS (
        SELECT
        FROM pg_publication_namespace AS published
        JOIN pg_class AS rel ON rel.relnamespace = published.pnnspid
        WHERE rel.oid = tbl
    );
END
$$;
