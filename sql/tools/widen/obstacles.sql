-- What a conversion could do under its lock, but a widening cannot do safely beside the application.

CREATE FUNCTION _idmint.table_obstacles(columns _idmint.column_list) RETURNS SETOF _idmint.obstacle
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH tables AS (SELECT oid::regclass AS tbl, * FROM pg_class WHERE oid IN (SELECT rel FROM unnest(columns) WHERE narrow))
    SELECT 'unfit_table', format('%s %s', tbl, obstacle) FROM tables, unnest(ARRAY[
               CASE WHEN EXISTS (SELECT FROM pg_inherits WHERE inhrelid = tbl) AND NOT relispartition THEN 'inherits from a table without being its partition' END,
               CASE WHEN relpersistence = 't' THEN 'is temporary' END,
               CASE WHEN tbl IN (SELECT opaque.tbl FROM _idmint.opaque_tables() AS opaque) THEN 'does not keep its rows in its own pages' END,
               CASE WHEN EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = ('pg_class'::regclass, tbl, 'e')) THEN 'belongs to an extension' END,
               CASE WHEN NOT has_schema_privilege(relowner, relnamespace, 'CREATE') THEN 'is in a schema where its owner may create nothing' END]) AS obstacle
     WHERE obstacle IS NOT NULL
    UNION
    -- A hidden row would not be filled, and a hidden orphan would pass the validation of a foreign key.
    SELECT 'forced_row_security', format('%s has forced row security, which role %I does not bypass', c.oid::regclass, rolname)
      FROM pg_class c JOIN pg_roles r ON r.oid = CASE WHEN _idmint.table_has_code(c.oid::regclass, true) THEN relowner
                                                      ELSE (SELECT oid FROM pg_roles WHERE rolname = current_user) END
     WHERE c.oid IN (SELECT tbl FROM tables UNION SELECT conrelid FROM _idmint.replaced_constraints(columns))
       AND relrowsecurity AND relforcerowsecurity AND NOT (rolsuper OR rolbypassrls)
    UNION
    SELECT 'update_rule', format('rule %I on %s would rewrite the backfill', rulename, tbl) FROM tables JOIN pg_rewrite ON ev_class = tbl WHERE ev_type = '2' AND ev_enabled <> 'D'
    UNION
    SELECT 'late_trigger', format('trigger %I on %s has a name that sorts after "~idmint_widen", so it could change a key that has been copied', tgname, tbl)
      FROM tables JOIN pg_trigger ON tgrelid = tbl, LATERAL (VALUES (3)) AS bits (before_each_row)
     WHERE tgtype & before_each_row = before_each_row AND tgname > '~idmint_widen' AND tgparentid = 0
    UNION
    -- After the swap, a subscriber's rows have a shadow and the publisher's have none. Compared whole, they would never match.
    SELECT 'no_replica_identity', format('%s is published with no %s', tbl, CASE relreplident WHEN 'f' THEN 'primary key, so subscribers would stop finding its rows'
                                                                     ELSE 'replica identity, so its rows cannot be updated' END)
      FROM tables, pg_publication
     WHERE relkind = 'r' AND (pubupdate OR pubdelete AND relreplident = 'f') AND pg_get_replica_identity_index(tbl) IS NULL
       AND NOT (relreplident = 'f' AND EXISTS (SELECT FROM pg_index WHERE indrelid = tbl AND indisprimary))
       AND EXISTS (SELECT FROM pg_get_publication_tables(pubname::text) AS published
                    WHERE published.relid IN (SELECT tbl UNION ALL SELECT pg_partition_ancestors(tbl)))
$$;
COMMENT ON FUNCTION _idmint.table_obstacles(_idmint.column_list) IS 'internal: the tables that a widening cannot fill';

CREATE FUNCTION _idmint.shadow_obstacles(columns _idmint.column_list) RETURNS SETOF _idmint.obstacle
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT 'uses_shadow', format('%s uses a shadow column', pg_describe_object(class, object, 0)) FROM _idmint.on_shadows(columns) WHERE NOT is_ours
    UNION
    SELECT 'other_owner', format('%s belongs to another role, %s', oid::regclass, relowner::regrole)
      FROM pg_class WHERE oid IN (SELECT rel FROM unnest(columns) WHERE narrow) AND NOT _idmint.can_act_as(relowner)
$$;
COMMENT ON FUNCTION _idmint.shadow_obstacles(_idmint.column_list) IS 'internal: what keeps the shadows from being swapped or dropped';

CREATE FUNCTION _idmint.swap_obstacles(columns _idmint.column_list, dependents _idmint.dependent_list) RETURNS SETOF _idmint.obstacle
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH narrow AS (SELECT * FROM _idmint.narrow(columns)), indexes AS (
        SELECT index, tbl FROM _idmint.replaced_indexes(columns)
        UNION ALL SELECT indexrelid::regclass, view FROM _idmint.stand_ins(dependents) JOIN pg_index ON indrelid = view
    )
    SELECT 'generated_column', format('%s.%I is a generated column', tbl, col) FROM narrow JOIN pg_attribute ON (attrelid, attname) = (tbl, col) WHERE attgenerated <> ''
    UNION
    SELECT 'name_taken', format('%s has a column %I already', tbl, shadow) FROM narrow JOIN pg_attribute ON (attrelid, attname) = (tbl, shadow)
     WHERE (tbl, col) NOT IN (SELECT tbl, col FROM _idmint.shadowed())
    UNION
    SELECT code, format('index %s %s', index, obstacle) FROM indexes JOIN pg_index ON indexrelid = index JOIN pg_class c ON c.oid = tbl,
           unnest('{deferrable_key, exclusion_constraint, invalid_index, operator_class, other_owner}'::text[], ARRAY[
               CASE WHEN NOT indimmediate THEN 'is that of a deferrable key' END,
               CASE WHEN indisexclusion THEN 'is that of an exclusion constraint' END,
               CASE WHEN NOT indisvalid THEN 'is invalid' END,
               (SELECT format('has operator class %s, which takes no bigint', min(opcname))
                  FROM unnest(indkey::smallint[], indclass::oid[]) AS parts (attnum, class) JOIN pg_opclass ON oid = class
                  JOIN narrow ON (narrow.tbl, narrow.attnum) = (indrelid, parts.attnum) WHERE NOT opcdefault HAVING count(*) > 0),
               CASE WHEN (indexprs IS NOT NULL OR indpred IS NOT NULL) AND NOT _idmint.is_trusted(relowner)
                         AND _idmint.has_code('pg_class'::regclass, index::oid)
                    THEN format('has code that belongs to another role, %s', relowner::regrole) END]) AS found (code, obstacle)
     WHERE obstacle IS NOT NULL
    UNION
    SELECT 'other_owner', format('%s belongs to another role, %s', oid::regclass, relowner::regrole) FROM pg_class
     WHERE NOT _idmint.can_act_as(relowner) AND oid IN (
               SELECT unnest(ARRAY[conrelid, confrelid]) FROM _idmint.replaced_constraints(columns)
               UNION SELECT sequence FROM _idmint.key_sequences(columns) WHERE is_narrow)
    UNION
    SELECT 'uses_identity', format('%s uses the identity''s sequence %s', pg_describe_object(class, object, 0), sequence)
      FROM _idmint.key_sequences(columns), _idmint.users_of('pg_class'::regclass, sequence::oid, NULL::integer)
     WHERE is_replaced AND tie = 'i'
    UNION
    SELECT 'grouped_by_key', format('%s is or feeds a materialized view, and selects a column that only the primary key puts in its GROUP BY', view)
      FROM _idmint.stand_ins(dependents) JOIN pg_rewrite r ON ev_class = view
      JOIN pg_depend ON (classid, objid, refclassid) = (r.tableoid, r.oid, 'pg_constraint'::regclass) JOIN pg_constraint k ON k.oid = refobjid
     WHERE conindid IN (SELECT index FROM indexes)
$$;
COMMENT ON FUNCTION _idmint.swap_obstacles(_idmint.column_list, _idmint.dependent_list) IS 'internal: what cannot be moved to a shadow';

-- The backfill writes each row anew, and so must pass the checks that old rows were spared.
CREATE FUNCTION _idmint.row_obstacles(columns _idmint.column_list, path text) RETURNS SETOF _idmint.obstacle
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    rule record;
BEGIN
    FOR rule IN
        SELECT conrelid::regclass AS tbl, conname, coalesce(pg_get_expr(conbin, conrelid), format('%I IS NOT NULL', attname)) AS test
          FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid LEFT JOIN pg_attribute ON (attrelid, attnum) = (conrelid, conkey[1])
         WHERE conrelid IN (SELECT rel FROM unnest(columns) WHERE narrow) AND contype IN ('c', 'n') AND NOT convalidated AND relkind = 'r'
           AND (to_jsonb(k) ->> 'conenforced')::boolean IS NOT FALSE AND NOT _idmint.is_scaffold(conname)
    LOOP
        BEGIN
            CONTINUE WHEN _idmint.as_owner(rule.tbl, _idmint.reading(rule.tbl, path)
                                                                 || format('SELECT true FROM ONLY %s WHERE NOT (%s) LIMIT 1', rule.tbl, rule.test)) IS NULL;
            RETURN QUERY SELECT 'invalid_rows', format('some rows of %s break its NOT VALID constraint %I', rule.tbl, rule.conname);
        EXCEPTION WHEN others THEN
            RETURN QUERY SELECT 'unread_rows', format('the rows of %s could not be tried against its NOT VALID constraint %I: %s', rule.tbl, rule.conname, sqlerrm);
        END;
    END LOOP;
END
$$;
COMMENT ON FUNCTION _idmint.row_obstacles(_idmint.column_list, text) IS 'internal: the NOT VALID constraints that would stop the backfill';
