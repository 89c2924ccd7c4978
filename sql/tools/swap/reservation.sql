-- The locks of a swap, in two steps. Its statements are printed under weak locks, in a block that
-- is rolled back to free those. Then it takes the strong ones, and sees that nothing has changed.

-- @since 0.4.0

CREATE TYPE _idmint.reservation AS (
    relations _idmint.table_list,
    routines _idmint.table_list,
    -- What the catalog said of them.
    stamp text
);

-- The relations that a swap changes.
CREATE FUNCTION _idmint.swap_locks(roots _idmint.table_list) RETURNS regclass[]
STABLE SET search_path = pg_catalog, pg_temp
RETURN _idmint.lockable(ARRAY(
    SELECT unnest(roots)
    UNION
    SELECT _idmint.descendants(tied.host)
    FROM _idmint.tied_to(roots) AS tied
    UNION
    SELECT _idmint.descendants(unnest(ARRAY[con.host, con.referenced]))
    FROM _idmint.foreign_keys_of(roots) AS con
));

-- A text that changes with the definition of some relations, of their parts, or of some functions.
-- TRUNCATE does not change it, so that tables which are often emptied get their turn.
CREATE FUNCTION _idmint.catalog_stamp(relations _idmint.table_list, routines _idmint.table_list)
RETURNS text
VOLATILE
BEGIN ATOMIC
    WITH parts (object) AS MATERIALIZED (
        SELECT unnest(relations::oid[] || routines::oid[])
        UNION
        SELECT dep.objid
        FROM pg_depend AS dep
        WHERE dep.refclassid = 'pg_class'::regclass
            AND dep.refobjid = ANY (relations)
        UNION
        SELECT ind.indexrelid FROM pg_index AS ind WHERE ind.indrelid = ANY (relations)
    ),

    own (objects) AS MATERIALIZED (SELECT array_agg(parts.object) FROM parts)

    SELECT string_agg(written.version, ' ' ORDER BY written.version COLLATE "C")
    FROM own
    CROSS JOIN LATERAL (
        SELECT unnest(own.objects)::text
        UNION ALL
        SELECT concat_ws(
            ' ', rel.oid, rel.relname, rel.relnamespace, rel.relowner, rel.relacl, rel.reloptions,
            rel.relam, rel.reltablespace, rel.relpersistence, rel.relreplident, rel.relispartition,
            rel.relrowsecurity, rel.relforcerowsecurity, rel.reloftype,
            CASE rel.relkind WHEN 'm' THEN rel.relfilenode END
        )
        FROM pg_class AS rel
        WHERE rel.oid = ANY (own.objects)
        UNION ALL
        SELECT att.xmin::text FROM pg_attribute AS att WHERE att.attrelid = ANY (own.objects)
        UNION ALL
        SELECT con.xmin::text FROM pg_constraint AS con WHERE con.oid = ANY (own.objects)
        UNION ALL
        SELECT des.xmin::text FROM pg_description AS des WHERE des.objoid = ANY (own.objects)
        UNION ALL
        SELECT ind.xmin::text FROM pg_index AS ind WHERE ind.indexrelid = ANY (own.objects)
        UNION ALL
        SELECT pol.xmin::text FROM pg_policy AS pol WHERE pol.oid = ANY (own.objects)
        UNION ALL
        SELECT pro.xmin::text FROM pg_proc AS pro WHERE pro.oid = ANY (own.objects)
        UNION ALL
        SELECT rul.xmin::text FROM pg_rewrite AS rul WHERE rul.oid = ANY (own.objects)
        UNION ALL
        SELECT lab.xmin::text FROM pg_seclabel AS lab WHERE lab.objoid = ANY (own.objects)
        UNION ALL
        SELECT seq.xmin::text FROM pg_sequence AS seq WHERE seq.seqrelid = ANY (own.objects)
        UNION ALL
        SELECT stx.xmin::text FROM pg_statistic_ext AS stx WHERE stx.oid = ANY (own.objects)
        UNION ALL
        SELECT trg.xmin::text FROM pg_trigger AS trg WHERE trg.tgrelid = ANY (relations)
    ) AS written (version);
END;

-- Keeps vacuum and DDL away from all that a swap of some tables changes.
CREATE FUNCTION _idmint.reserve(roots _idmint.table_list, patience interval)
RETURNS _idmint.reservation
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    reserved _idmint.reservation;
BEGIN
    reserved.relations := _idmint.swap_locks(roots);
    PERFORM _idmint.clear_of_vacuum(reserved.relations);
    PERFORM _idmint.lock_briefly(reserved.relations, 'weak', patience);
    reserved.routines := ARRAY(
        SELECT tied.object FROM _idmint.tied_to(roots) AS tied
        WHERE tied.class = 'pg_proc'::regclass
    );
    reserved.stamp := _idmint.catalog_stamp(reserved.relations, reserved.routines);
    IF NOT reserved.relations::regclass[] @> _idmint.swap_locks(roots) THEN
        RAISE lock_not_available USING MESSAGE = 'the schema has changed meanwhile';
    END IF;
    RETURN reserved;
END
$$;

CREATE FUNCTION _idmint.demand_unchanged(reserved _idmint.reservation) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF _idmint.catalog_stamp(reserved.relations, reserved.routines) <> reserved.stamp THEN
        RAISE lock_not_available USING MESSAGE = 'the schema has changed meanwhile';
    END IF;
END
$$;

-- Locks the application out, unless what was printed has been overtaken.
CREATE FUNCTION _idmint.begin_swap(reserved _idmint.reservation, patience interval) RETURNS void
BEGIN ATOMIC
    SELECT _idmint.lock_briefly(reserved.relations, 'all', patience);
    SELECT _idmint.demand_unchanged(reserved);
END;
