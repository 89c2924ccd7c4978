-- What the catalog shows to be in the way of a change of type.

-- Those of these relations whose owner's rights the caller cannot take.
CREATE FUNCTION _idmint.owner_obstacles(relations _idmint.table_list) RETURNS SETOF _idmint.obstacle
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT
        'other_owner',
        format('%s belongs to another role, %s', rel.oid::regclass, rel.relowner::regrole)
    FROM pg_class AS rel
    WHERE rel.oid IN (SELECT unnest(relations))
        AND _idmint.can_act_as(rel.relowner) IS NOT TRUE;
END;

-- The objects that cannot be dropped and created again.
CREATE FUNCTION _idmint.rebuild_obstacles(dependents _idmint.dependent_list)
RETURNS SETOF _idmint.obstacle
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH rebuilt AS (
        SELECT
            built.class,
            built.object,
            built.host,
            pg_describe_object(built.class, built.object, 0) AS name,
            rel.relkind,
            rel.relowner::regrole AS owner,
            rel.relnamespace
        FROM unnest(dependents) AS built
        LEFT JOIN pg_class AS rel ON rel.oid = built.host
    )

    SELECT 'unknown_object', format('%s depends on a column or view that must change', rebuilt.name)
    FROM rebuilt
    WHERE (rebuilt.relkind IN ('v', 'm')) IS NOT TRUE
        AND rebuilt.class
        <> ALL ('{pg_trigger, pg_policy, pg_rewrite, pg_publication_rel}'::regclass[])

    UNION ALL
    SELECT 'extension_member', format('%s belongs to an extension', rebuilt.name)
    FROM rebuilt
    JOIN pg_depend AS dep ON (dep.classid, dep.objid) = (rebuilt.class, rebuilt.object)
    WHERE dep.deptype = 'e'

    UNION ALL
    SELECT
        'other_owner',
        format('publication %I belongs to another role, %s', pub.pubname, pub.pubowner::regrole)
    FROM rebuilt
    JOIN pg_publication_rel AS member
        ON (member.tableoid, member.oid) = (rebuilt.class, rebuilt.object)
    JOIN pg_publication AS pub ON pub.oid = member.prpubid
    WHERE NOT pg_has_role(pub.pubowner, 'USAGE')

    UNION ALL
    SELECT 'owner_may_not_create', format(
        '%s has code of role %s, who may not create it again in its schema',
        rebuilt.name, rebuilt.owner
    )
    FROM rebuilt
    WHERE rebuilt.class = ANY ('{pg_class, pg_statistic_ext}'::regclass[])
        AND NOT _idmint.is_trusted(rebuilt.owner)
        AND NOT _idmint.owner_may_create(rebuilt.host)
        AND _idmint.has_code(rebuilt.class, rebuilt.object) IS NOT FALSE

    UNION ALL
    SELECT 'may_not_create', format('you may not create %s again in its schema', rebuilt.name)
    FROM rebuilt
    WHERE rebuilt.object = rebuilt.host
        AND NOT has_schema_privilege(rebuilt.relnamespace, 'CREATE')

    UNION ALL
    SELECT
        'other_grantor',
        format('%s has grants that only role %s can give again', rebuilt.name, acl.grantor::regrole)
    FROM rebuilt
    CROSS JOIN _idmint.grants(rebuilt.host) AS acl
    WHERE rebuilt.object = rebuilt.host
        AND NOT pg_has_role(acl.grantor, 'MEMBER');
END;

-- The narrow columns that ALTER TABLE would not widen.
CREATE FUNCTION _idmint.column_obstacles(
    columns _idmint.column_list, dependents _idmint.dependent_list
) RETURNS SETOF _idmint.obstacle
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH widened AS (
        SELECT col.rel, col.attname, col.attnum
        FROM unnest(columns) AS col
        WHERE col.narrow
    )

    SELECT
        'generated_column',
        format('column %I of %s is generated from %I', made.name, widened.rel, widened.attname)
    FROM widened
    CROSS JOIN _idmint.generated_from(widened.rel, widened.attnum) AS made

    UNION ALL
    SELECT 'partition_key', format('%s.%I is part of a partition key', widened.rel, widened.attname)
    FROM widened
    JOIN pg_depend AS dep
        ON (dep.classid, dep.objid) = ('pg_class'::regclass, widened.rel)
        AND (dep.objsubid, dep.refobjid, dep.deptype) = (widened.attnum, widened.rel, 'i')

    UNION ALL
    SELECT
        'other_type',
        format('%s.%I is of type %s', widened.rel, widened.attname, att.atttypid::regtype)
    FROM widened
    JOIN pg_attribute AS att ON (att.attrelid, att.attnum) = (widened.rel, widened.attnum)
    WHERE att.atttypid <> ALL ('{smallint, integer, smallint[], integer[]}'::regtype[])

    UNION ALL
    SELECT
        'stored_row_type',
        format('%s.%I stores rows of %s', att.attrelid::regclass, att.attname, widened.rel)
    FROM widened
    JOIN pg_class AS own ON own.oid = widened.rel
    JOIN pg_type AS typ ON typ.oid = own.reltype
    CROSS JOIN unnest(ARRAY[typ.oid, typ.typarray]) AS row_type (oid)
    JOIN pg_depend AS dep
        ON (dep.refclassid, dep.refobjid) = ('pg_type'::regclass, row_type.oid)
        AND dep.classid = 'pg_class'::regclass
    JOIN pg_attribute AS att ON (att.attrelid, att.attnum) = (dep.objid, dep.objsubid)
    JOIN pg_class AS holder ON holder.oid = att.attrelid
    WHERE holder.relkind IN ('r', 'p', 'm')
        AND holder.oid NOT IN (SELECT built.object FROM unnest(dependents) AS built)

    UNION ALL
    SELECT 'typed_table', format('%s is a typed table', widened.rel)
    FROM widened
    JOIN pg_class AS own ON own.oid = widened.rel
    WHERE own.reloftype <> 0;
END;

CREATE FUNCTION _idmint.retype_obstacles(
    columns _idmint.column_list, dependents _idmint.dependent_list
) RETURNS SETOF _idmint.obstacle
STABLE
BEGIN ATOMIC
    SELECT * FROM _idmint.owner_obstacles(ARRAY(
        SELECT built.host FROM unnest(dependents) AS built
        UNION
        SELECT col.rel FROM unnest(columns) AS col WHERE col.narrow
    ))
    UNION
    SELECT * FROM _idmint.rebuild_obstacles(dependents)
    UNION
    SELECT * FROM _idmint.column_obstacles(columns, dependents);
END;
