-- Proving that a live table's keys lie below a bound, so that it can become a partition without
-- being read under a lock.

-- @since 0.4.0

-- What a caller of idmint_partition_online has asked for, and what has been chosen for it.
CREATE TYPE _idmint.partitioning AS (
    tbl regclass,
    col name,
    kind _idmint.kind,
    step interval,
    patience interval,
    -- The caller's search path, which the table's own functions may need.
    path text,
    -- The end of the first partition, and of the check that keeps new rows below it.
    bound_time timestamptz,
    deadline timestamptz
);

-- The columns whose default makes IDs that rise with time. If the table has a primary key, only its
-- columns count.
CREATE FUNCTION _idmint.time_ordered_keys(tbl regclass)
RETURNS TABLE (col name, type regtype, family text, layout @extschema@.id_layout)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    own record;
BEGIN
    FOR own IN
        SELECT att.attname, pg_get_expr(coalesce(def.adbin, typ.typdefaultbin), 0) AS expression
        FROM pg_attribute AS att
        JOIN pg_type AS typ ON typ.oid = att.atttypid
        LEFT JOIN pg_attrdef AS def ON (def.adrelid, def.adnum) = (att.attrelid, att.attnum)
        LEFT JOIN pg_constraint AS con ON (con.conrelid, con.contype) = (tbl, 'p')
        WHERE att.attrelid = tbl
            AND att.attnum > 0
            AND NOT att.attisdropped
            AND att.attgenerated = ''
            AND (att.attnum = ANY (con.conkey)) IS NOT FALSE
    LOOP
        col := own.attname;
        SELECT kind.type, kind.family INTO type, family FROM _idmint.kind_of(tbl, col) AS kind;
        layout := CASE family WHEN 'flake' THEN _idmint.default_layout(tbl, col) END;
        CONTINUE WHEN family IS NULL OR (family = 'flake' AND layout IS NULL);
        CONTINUE WHEN family = 'uuid'
            AND (own.expression ~ '(uuidv7|ulid)(_generate|_nextval)?[(]') IS NOT TRUE;
        RETURN NEXT;
    END LOOP;
END
$$;

-- Chooses the bound: the first start of a step that leaves time to validate the check. The margin
-- is what that may take.
CREATE FUNCTION _idmint.with_bound(job _idmint.partitioning, margin interval)
RETURNS _idmint.partitioning
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    -- IDs may lead the clock by this much more at the deadline than they do now.
    burst constant interval := interval '10 s';
    reached timestamptz := clock_timestamp();
BEGIN
    IF (job.kind).family = 'flake' THEN
        reached := _idmint.time_of(_idmint.next_id((job.kind).layout), (job.kind).layout);
    END IF;
    job.deadline := clock_timestamp() + margin;
    job.bound_time := (
        SELECT max(own.ends)
        FROM _idmint.steps(reached + margin + burst, reached + margin + burst + '1 us', job.step)
            AS own
    );
    job.deadline := job.deadline + least(job.bound_time - reached - margin - burst, margin);
    RETURN job;
END
$$;

CREATE FUNCTION _idmint.bound_of(job _idmint.partitioning) RETURNS text
STABLE
RETURN (_idmint.bounds_at(job.kind, job.bound_time))[1];

-- The condition that a row belongs into the first partition, in the form that the server can match
-- with the partition's own.
CREATE FUNCTION _idmint.below_bound(job _idmint.partitioning) RETURNS text
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT format(
        '%1$I IS NOT NULL AND %1$I OPERATOR(%2$s.<) %3$L::%4$s',
        job.col, compared.typnamespace::regnamespace, _idmint.bound_of(job),
        format('%s.%I', compared.typnamespace::regnamespace, compared.typname)
    )
    FROM pg_type AS own
    JOIN pg_type AS compared ON compared.oid = CASE
        WHEN (job.kind).family = 'flake' THEN 'bigint'::regtype
        ELSE coalesce(nullif(own.typbasetype, 0), own.oid)
    END
    WHERE own.oid = (job.kind).type;
END;

-- If the tool stops, its check must not reject inserts some days later. So the check also passes
-- once this is true. It is marked IMMUTABLE so that the server takes its present value when it
-- plans a statement, which leaves the plain bound for ATTACH PARTITION to match.
CREATE FUNCTION _idmint.has_passed(deadline timestamptz) RETURNS boolean
IMMUTABLE PARALLEL SAFE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN clock_timestamp() >= deadline;
END
$$;

CREATE FUNCTION _idmint.bound_name() RETURNS name
STABLE
RETURN _idmint.scaffold_name('bound', '');

-- Adds the check, in place of any that an earlier run has left.
CREATE FUNCTION _idmint.try_add_bound(job _idmint.partitioning) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
BEGIN
    PERFORM _idmint.clear_of_vacuum(ARRAY[job.tbl]);
    PERFORM _idmint.lock_briefly(ARRAY[job.tbl], 'all', job.patience);
    PERFORM _idmint.as_owner(job.tbl, format(
        'ALTER TABLE %1$s DROP CONSTRAINT IF EXISTS %2$I, '
        'ADD CONSTRAINT %2$I CHECK (%3$s OR _idmint.has_passed(%4$L)) NOT VALID',
        job.tbl, _idmint.bound_name(), _idmint.below_bound(job), job.deadline
    ));
    RETURN true;
EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
    RETURN _idmint.give_way(sqlerrm);
END
$$;

CREATE FUNCTION _idmint.validate_bound(job _idmint.partitioning) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RAISE NOTICE 'checking that the keys of % are older than %', job.tbl, job.bound_time;
    PERFORM _idmint.as_owner(
        job.tbl, format('ALTER TABLE %s VALIDATE CONSTRAINT %I', job.tbl, _idmint.bound_name())
    );
END
$$;
