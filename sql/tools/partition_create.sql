-- Adding range partitions to a table with a time-ordered key.

CREATE FUNCTION _idmint_steps(since timestamptz, until timestamptz, step interval)
RETURNS TABLE (starts timestamptz, ends timestamptz)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET timezone = 'UTC' AS $$
DECLARE
    months constant numeric := extract(year FROM step) * 12 + extract(month FROM step);
    seconds constant numeric := extract(epoch FROM step - date_trunc('month', step));
BEGIN
    IF (isfinite(since) AND isfinite(until) AND since <= until) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING
            MESSAGE = 'invalid range of time',
            HINT = 'Give a finite since, and a finite until that is not before it.';
    ELSIF (isfinite(step) AND (months > 0 AND seconds = 0 OR months = 0 AND seconds >= 1)
           AND seconds % 1 = 0) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('invalid step "%s"', step),
            HINT = 'Give a whole number of months, or of seconds, minutes, hours or days.';
    ELSIF extract(epoch FROM until) - extract(epoch FROM since) > 10000 * extract(epoch FROM step) THEN
        RAISE program_limit_exceeded USING
            MESSAGE = 'more than 10000 partitions in one call',
            HINT = 'Use a longer step or a shorter range.';
    END IF;

    IF months > 0 THEN
        starts := date_trunc('month', since) - interval '1 month'
                  * ((extract(year FROM since) * 12 + extract(month FROM since) - 1) % months);
    ELSE
        starts := date_bin(step, since, '2000-01-03');  -- a Monday
    END IF;
    WHILE starts < until AND since < until LOOP
        ends := starts + step;
        RETURN NEXT;
        starts := ends;
    END LOOP;
END
$$;
COMMENT ON FUNCTION _idmint_steps(timestamptz, timestamptz, interval)
    IS 'internal: the steps, aligned in UTC, that cover a range of time';

CREATE FUNCTION _idmint_wanted_ranges(key_type regtype, layout id_layout, since timestamptz, until timestamptz, step interval)
RETURNS TABLE (low text, high text) LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY EXECUTE format(
        'SELECT unnest((SELECT %1$s FROM (SELECT starts, $4) AS key (at, layout)))::text,
                unnest((SELECT %1$s FROM (SELECT ends, $4) AS key (at, layout)))::text
           FROM %2$s($1, $2, $3)', (@extschema@._idmint_kind_named(key_type)).bounds, '@extschema@._idmint_steps')
        USING since, until, step, layout;
END
$$;
COMMENT ON FUNCTION _idmint_wanted_ranges(regtype, id_layout, timestamptz, timestamptz, interval)
    IS 'internal: the ranges of keys that those steps need';

CREATE FUNCTION _idmint_missing_ranges(parent regclass, key_type regtype, lows text[], highs text[])
RETURNS TABLE (low text, high text) LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    -- Going up the key, a range opens at its first bound and closes at its second.
    RETURN QUERY EXECUTE format($query$
        WITH ranges (low, high, wants, takes) AS (
            SELECT *, 1, 0 FROM unnest($2, $3) UNION ALL SELECT low, high, 0, 1 FROM %s($1)
        ), edges AS (
            SELECT CASE bound WHEN '9223372036854775808' THEN 'MAXVALUE' ELSE bound END AS bound,
                   sum(wants * side) AS wants, sum(takes * side) AS takes
              FROM ranges, unnest(ARRAY[low, high], ARRAY[1, -1]) AS ends (bound, side)
             GROUP BY 1
        ), pieces AS (
            SELECT bound, lead(bound) OVER up AS next, sum(wants) OVER up AS wants, sum(takes) OVER up AS takes
              FROM edges
            WINDOW up AS (ORDER BY bound <> 'MINVALUE', nullif(nullif(bound, 'MINVALUE'), 'MAXVALUE')::%s NULLS LAST)
        )
        SELECT bound, next FROM pieces WHERE wants > 0 AND takes = 0
    $query$, '@extschema@._idmint_partition_bounds', (@extschema@._idmint_kind_named(key_type)).bound_type) USING parent, lows, highs;
END
$$;
COMMENT ON FUNCTION _idmint_missing_ranges(regclass, regtype, text[], text[])
    IS 'internal: the parts of those ranges that no partition holds';

CREATE FUNCTION _idmint_partition_name(parent regclass, since timestamptz) RETURNS text
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET timezone = 'UTC' AS $$
DECLARE
    suffix text := regexp_replace(to_char(since, '"_"YYYYMMDD"_"HH24MISS'), '(_000000|00)$', '');
    schema regnamespace;
    stem text;
BEGIN
    SELECT relnamespace, relname INTO schema, stem FROM pg_class WHERE oid = parent;
    LOOP
        WHILE octet_length(stem || suffix) > 63 LOOP
            stem := left(stem, -1);
        END LOOP;
        EXIT WHEN to_regclass(format('%s.%I', schema, stem || suffix)) IS NULL;
        suffix := suffix || '_';
    END LOOP;
    RETURN format('%s.%I', schema, stem || suffix);
END
$$;
COMMENT ON FUNCTION _idmint_partition_name(regclass, timestamptz)
    IS 'internal: a free name for the partition that starts at a time';

-- CREATE TABLE ... PARTITION OF would wait for every reader of the parent, and hold up every insert
-- meanwhile. ATTACH PARTITION does neither.
CREATE FUNCTION _idmint_add_partition(parent regclass, since timestamptz, low text, high text) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    model record;
    child constant text := @extschema@._idmint_partition_name(parent, since);
    bounds constant text := format('FOR VALUES FROM (%L) TO (%s)', low, CASE high WHEN 'MAXVALUE' THEN high ELSE quote_nullable(high) END);
BEGIN
    SELECT relowner::regrole AS owner, partdefid::regclass AS default_partition, relreplident,
           (SELECT ' USING ' || quote_ident(amname) FROM pg_am WHERE oid = relam) AS method,
           (SELECT ' TABLESPACE ' || quote_ident(spcname) FROM pg_tablespace WHERE oid = reltablespace) AS place
      INTO model FROM pg_class JOIN pg_partitioned_table ON partrelid = oid WHERE oid = parent;
    -- This copies the parent's expressions as they are stored. It neither parses nor plans them.
    EXECUTE format('CREATE TABLE %s (LIKE %s INCLUDING DEFAULTS INCLUDING CONSTRAINTS INCLUDING GENERATED '
                   'INCLUDING STORAGE INCLUDING COMPRESSION)%s%s', child, parent, model.method, model.place);
    EXECUTE format('ALTER TABLE %s OWNER TO %s', child, model.owner);
    PERFORM @extschema@._idmint_as_owner(parent, format('ALTER TABLE %s ATTACH PARTITION %s %s', parent, child, bounds));
    IF model.relreplident <> 'd' THEN
        EXECUTE format('ALTER TABLE %s REPLICA IDENTITY %s', child, coalesce(
            (SELECT 'USING INDEX ' || quote_ident(relname)
               FROM pg_index theirs JOIN pg_inherits ON inhparent = theirs.indexrelid
               JOIN pg_index ours ON ours.indexrelid = inhrelid JOIN pg_class ON oid = inhrelid
              WHERE theirs.indisreplident AND ours.indrelid = child::regclass),
            CASE model.relreplident WHEN 'f' THEN 'FULL' ELSE 'NOTHING' END));
    END IF;
    RETURN child;
EXCEPTION WHEN check_violation THEN
    RAISE check_violation USING
        MESSAGE = format('rows that belong in %s lie in the default partition %s', child, model.default_partition),
        DETAIL = format('The new partition is %s.', bounds),
        HINT = format('In one transaction: ALTER TABLE %1$s DETACH PARTITION %2$s; create the partitions; INSERT those rows '
                      'into %1$s and DELETE them from %2$s; ALTER TABLE %1$s ATTACH PARTITION %2$s DEFAULT.',
                      parent, model.default_partition);
END
$$;
COMMENT ON FUNCTION _idmint_add_partition(regclass, timestamptz, text, text)
    IS 'internal: creates one partition, without blocking inserts, and returns its name';

CREATE FUNCTION idmint_create_partitions(
    parent regclass, since timestamptz, until timestamptz, step interval,
    layout id_layout DEFAULT NULL
) RETURNS SETOF text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    kind constant @extschema@.idmint_kind := @extschema@._idmint_partition_kind(parent, layout);
    wanted record;
    missing record;
BEGIN
    SELECT array_agg(low) AS lows, array_agg(high) AS highs INTO wanted
      FROM @extschema@._idmint_wanted_ranges(kind.type, kind.layout, since, until, step);
    -- Keeps a second caller out, but no reader or writer.
    EXECUTE format('LOCK TABLE ONLY %s IN SHARE UPDATE EXCLUSIVE MODE', parent);
    FOR missing IN
        SELECT low, high, span.since
          FROM @extschema@._idmint_missing_ranges(parent, kind.type, wanted.lows, wanted.highs),
               @extschema@._idmint_span(kind.type, kind.layout, low, high) AS span
         -- Below a bound made by uuidv7_min lies a sliver that holds no version 7, and so no time.
         WHERE span.since < span.until
    LOOP
        RETURN NEXT @extschema@._idmint_add_partition(parent, missing.since, missing.low, missing.high);
    END LOOP;
END
$$;
COMMENT ON FUNCTION idmint_create_partitions(regclass, timestamptz, timestamptz, interval, id_layout)
    IS 'adds the missing partitions of a table keyed by a time-ordered ID, and returns their names';
