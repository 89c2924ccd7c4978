-- What the catalog shows to be in the way of a conversion.

CREATE FUNCTION _idmint_convert_obstacles(columns idmint_column[], dependents idmint_dependent[]) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH widened AS (SELECT * FROM unnest(columns) WHERE narrow), rebuilt AS (
        SELECT class, object, host, pg_describe_object(class, object, 0) AS name, relkind, relowner, relnamespace
          FROM unnest(dependents) LEFT JOIN pg_class ON oid = host
    )
    SELECT format('%s depends on a column or view that must change', name)
      FROM rebuilt
     WHERE (relkind IN ('v', 'm') OR class = ANY ('{pg_trigger, pg_policy, pg_rewrite, pg_publication_rel}'::regclass[])) IS NOT TRUE
    UNION
    SELECT format('%s belongs to an extension', name)
      FROM rebuilt JOIN pg_depend ON (classid, objid, deptype) = (class, object, 'e')
    UNION
    SELECT format('%s belongs to another role, %s', oid::regclass, relowner::regrole) FROM pg_class
     WHERE oid IN (SELECT host FROM rebuilt UNION SELECT rel FROM unnest(columns) WHERE narrow) AND NOT @extschema@._idmint_can_act_as(relowner)
    UNION
    SELECT format('publication %I belongs to another role, %s', pubname, pubowner::regrole)
      FROM rebuilt JOIN pg_publication_rel r ON (r.tableoid, r.oid) = (class, object) JOIN pg_publication p ON p.oid = prpubid
     WHERE NOT pg_has_role(pubowner, 'USAGE')
    UNION
    SELECT format('%s has code of role %s, who may not create it again in its schema', name, relowner::regrole) FROM rebuilt
     WHERE class = ANY ('{pg_class, pg_statistic_ext}'::regclass[]) AND NOT @extschema@._idmint_is_trusted(relowner)
       AND @extschema@._idmint_owned_creation(host, ''::text) = '' AND @extschema@._idmint_has_code(class, object)
    UNION
    SELECT format('you may not create %s again in its schema', name)
      FROM rebuilt WHERE object = host AND NOT has_schema_privilege(relnamespace, 'CREATE')
    UNION
    SELECT format('%s has grants that only role %s can give again', name, grantor::regrole)
      FROM rebuilt, @extschema@._idmint_grants(host) WHERE object = host AND NOT pg_has_role(grantor, 'MEMBER')
    UNION
    SELECT format('column %I of %s is generated from %I', generated, rel, attname)
      FROM widened, LATERAL (SELECT name FROM @extschema@._idmint_generated_from(rel, attnum)) AS g (generated)
    UNION
    SELECT format('%s.%I is part of a partition key', rel, attname)
      FROM widened JOIN pg_depend ON (classid, objid, objsubid, refobjid, deptype) = ('pg_class'::regclass, rel, attnum, rel, 'i')
    UNION
    SELECT format('%s.%I is of type %s', rel, attname, atttypid::regtype)
      FROM widened JOIN pg_attribute USING (attname)
     WHERE attrelid = rel AND atttypid <> ALL ('{smallint, integer, smallint[], integer[]}'::regtype[])
    UNION
    SELECT format('%s.%I stores rows of %s', attrelid::regclass, a.attname, rel)
      FROM widened JOIN pg_class own ON own.oid = rel JOIN pg_type t ON t.oid = own.reltype, unnest(ARRAY[t.oid, typarray]) AS used
      JOIN pg_depend ON (refclassid, refobjid, classid) = ('pg_type'::regclass, used, 'pg_class'::regclass)
      JOIN pg_attribute a ON (attrelid, a.attnum) = (objid, objsubid)
      JOIN pg_class holder ON holder.oid = attrelid
     WHERE holder.relkind IN ('r', 'p', 'm') AND attrelid NOT IN (SELECT object FROM rebuilt)
    UNION
    SELECT format('%s is a typed table', rel) FROM widened JOIN pg_class ON oid = rel WHERE reloftype <> 0
$$;
COMMENT ON FUNCTION _idmint_convert_obstacles(idmint_column[], idmint_dependent[])
    IS 'internal: what cannot be widened or rebuilt';
