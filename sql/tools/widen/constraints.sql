-- Checks and foreign keys come back NOT VALID in the swap, which holds for new rows at once, and are validated after it.

CREATE FUNCTION _idmint.replaced_constraints(columns _idmint.column_list) RETURNS SETOF pg_constraint
STABLE ROWS 3 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT * FROM pg_constraint
     WHERE contype IN ('c', 'f') AND NOT _idmint.is_scaffold(conname) AND oid IN (
               SELECT object FROM unnest(columns), _idmint.users_of('pg_class'::regclass, rel::oid, attnum::integer)
                WHERE narrow AND class = 'pg_constraint'::regclass
               UNION
               SELECT object FROM _idmint.replaced_indexes(columns), _idmint.users_of('pg_class'::regclass, index::oid, 0)
                WHERE class = 'pg_constraint'::regclass)
$$;
COMMENT ON FUNCTION _idmint.replaced_constraints(_idmint.column_list)
    IS 'internal: the checks and foreign keys on the narrow columns or their indexes';

-- Before PostgreSQL 18, a partitioned table takes no foreign key that is NOT VALID. So each partition gets its own, and the
-- parent takes those over once they are valid. After the swap, the marks give the same rows.
CREATE FUNCTION _idmint.to_validate(columns _idmint.column_list)
RETURNS TABLE (
    host regclass, name name, definition text, referenced regclass, comment text, parent regclass, parent_name name, parent_comment text
)
STABLE ROWS 3 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE replaced AS (SELECT * FROM _idmint.replaced_constraints(columns)), family (top, member) AS (
        SELECT oid, oid FROM replaced WHERE conparentid = 0 AND coninhcount = 0 AND convalidated
        UNION ALL
        SELECT top, below.oid FROM family JOIN replaced above ON above.oid = member
          JOIN replaced below ON below.conparentid = member AND below.confrelid = above.confrelid
    )
    SELECT own.conrelid::regclass, own.conname, pg_get_constraintdef(top), nullif(own.confrelid, 0)::regclass, obj_description(member, 'pg_constraint'),
           above.conrelid::regclass, above.conname, obj_description(above.oid, 'pg_constraint')
      FROM family JOIN replaced own ON own.oid = member JOIN pg_class c ON c.oid = own.conrelid LEFT JOIN replaced above ON above.oid = nullif(top, member)
     WHERE relkind = 'r' OR own.contype = 'c'
    UNION ALL
    SELECT host, conname, regexp_replace(pg_get_constraintdef(object), ' NOT VALID$', ''), nullif(confrelid, 0)::regclass, kept ->> 'comment',
           (SELECT relid FROM pg_partition_ancestors(host) AS above (relid) WHERE relid::text = kept ->> 'parent'),
           (kept ->> 'parent_name')::name, kept ->> 'parent_comment'
      FROM _idmint.marked_constraints() JOIN pg_constraint ON oid = object, LATERAL (SELECT record::jsonb) AS mark (kept)
     WHERE ARRAY[conrelid, confrelid] && array(SELECT rel::oid FROM unnest(columns))
$$;
COMMENT ON FUNCTION _idmint.to_validate(_idmint.column_list) IS 'internal: the constraints that the swap leaves NOT VALID, or has left so';

CREATE FUNCTION _idmint.add_constraints(columns _idmint.column_list) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH later AS (SELECT * FROM _idmint.to_validate(columns)), others AS (
        SELECT oid, conrelid::regclass AS host, conparentid = 0 AND coninhcount = 0 AS is_top, contype
          FROM _idmint.replaced_constraints(columns)
         WHERE (conrelid, conname) NOT IN (SELECT host, name FROM later UNION ALL SELECT parent, parent_name FROM later WHERE parent IS NOT NULL)
    )
    SELECT line FROM (
        SELECT 1, _idmint.owned(host, format('ALTER TABLE %s ADD CONSTRAINT %I %s NOT VALID;', host, name, definition)) FROM later
        UNION ALL
        SELECT 2, format('COMMENT ON CONSTRAINT %I ON %s IS %L;', name, host, _idmint.unvalidated_mark() || jsonb_strip_nulls(
                   jsonb_build_object('comment', comment, 'parent', parent::text, 'parent_name', parent_name, 'parent_comment', parent_comment)))
          FROM later
        UNION ALL
        -- These were not valid before either, or their tables have no partitions.
        SELECT 1, unnest(creation) FROM others, _idmint.rebuild('pg_constraint'::regclass, oid, host) WHERE is_top
        UNION ALL
        SELECT 2, _idmint.labels('pg_constraint'::regclass, oid) FROM others WHERE is_top OR contype = 'c'
    ) AS lines (step, line) ORDER BY step, line COLLATE "C"
$$;
COMMENT ON FUNCTION _idmint.add_constraints(_idmint.column_list)
    IS 'internal: the statements that bring the checks and foreign keys back without reading a row';

CREATE FUNCTION _idmint.validate_constraints(columns _idmint.column_list) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH later AS (
        SELECT *, format('COMMENT ON CONSTRAINT %I ON %s IS %L;', name, host, comment) AS unmark FROM _idmint.to_validate(columns)
    )
    SELECT line FROM (
        SELECT 1, format('%s %I', host, name),
               ARRAY[_idmint.acting(host, format('ALTER TABLE %s VALIDATE CONSTRAINT %I;', host, name)), CASE WHEN parent IS NULL THEN unmark END]
          FROM later
        UNION ALL
        SELECT 2, format('%s %I', parent, parent_name), _idmint.under_locks(
                   array(SELECT _idmint.descendants(parent) UNION SELECT _idmint.descendants(referenced) ORDER BY 1), NULL::text,
                   ARRAY[_idmint.owned(parent, format('ALTER TABLE %s ADD CONSTRAINT %I %s;', parent, parent_name, min(definition))),
                         format('COMMENT ON CONSTRAINT %I ON %s IS %L;', parent_name, parent, min(parent_comment))] || array_agg(unmark ORDER BY unmark))
          FROM later WHERE parent IS NOT NULL GROUP BY parent, parent_name, referenced
    ) AS steps (step, object, lines), unnest(lines) WITH ORDINALITY AS listed (line, n)
     WHERE line IS NOT NULL ORDER BY step, object COLLATE "C", n
$$;
COMMENT ON FUNCTION _idmint.validate_constraints(_idmint.column_list) IS 'internal: the statements that follow the swap';
