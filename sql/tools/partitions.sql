-- Range partitions on a time-ordered key.

CREATE FUNCTION idmint_steps(since timestamptz, until timestamptz, step interval)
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
    ELSIF extract(epoch FROM until - since) > 10000 * extract(epoch FROM step) THEN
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
COMMENT ON FUNCTION idmint_steps(timestamptz, timestamptz, interval)
    IS 'internal: the steps, aligned in UTC, that cover a range of time';

CREATE FUNCTION idmint_missing_ranges(
    parent regclass, kind text, since timestamptz, until timestamptz, step interval, layout id_layout
) RETURNS TABLE (low text, high text)
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH wanted AS (
        SELECT bounds FROM @extschema@.idmint_steps(since, until, step), LATERAL (VALUES
            ('uuid', ARRAY[@extschema@.uuidv7_min(starts), @extschema@.uuidv7_min(ends)]::text[]),
            ('objectid', ARRAY[@extschema@.objectid_min(starts), @extschema@.objectid_min(ends)]::text[]),
            ('bigint', ARRAY[@extschema@.idmint_last_before(starts, layout)::numeric + 1,
                             @extschema@.idmint_last_before(ends, layout)::numeric + 1]::text[]),
            ('bigint', ARRAY[@extschema@.idmint_second_era_from(starts, layout),
                             @extschema@.idmint_second_era_from(ends, layout)]::text[])
        ) AS ranges (of_kind, bounds)
        WHERE of_kind = kind
    ), taken AS (
        SELECT regexp_match(pg_get_expr(relpartbound, oid),
                            'FROM \(''?([^'')]+)''?\) TO \(''?([^'')]+)''?\)') AS bounds
          FROM pg_inherits JOIN pg_class ON oid = inhrelid
         WHERE inhparent = parent
    ), edges AS (
        -- Going up the key, a range opens at its first bound and closes at its second.
        SELECT CASE bound WHEN '9223372036854775808' THEN 'MAXVALUE' ELSE bound END AS bound,
               sum(wants * side) AS wants, sum(takes * side) AS takes
          FROM (SELECT bounds, 1, 0 FROM wanted UNION ALL SELECT bounds, 0, 1 FROM taken)
                   AS ranges (bounds, wants, takes),
               unnest(bounds, ARRAY[1, -1]) AS ends (bound, side)
         WHERE bound IS NOT NULL
         GROUP BY 1
    ), pieces AS (
        SELECT bound, lead(bound) OVER up AS next,
               sum(wants) OVER up AS wants, sum(takes) OVER up AS takes
          FROM edges
        WINDOW up AS (ORDER BY bound <> 'MINVALUE', bound = 'MAXVALUE',
                               CASE WHEN kind = 'bigint' AND bound !~ '^M' THEN bound::bigint END,
                               bound COLLATE "C")
    )
    SELECT bound, next FROM pieces WHERE wants > 0 AND takes = 0
$$;
COMMENT ON FUNCTION idmint_missing_ranges(regclass, text, timestamptz, timestamptz, interval, id_layout)
    IS 'internal: the ranges of keys in those steps that no partition holds';

CREATE FUNCTION idmint_create_partitions(
    parent regclass, since timestamptz, until timestamptz, step interval,
    layout id_layout DEFAULT NULL
) RETURNS SETOF text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET timezone = 'UTC' AS $$
DECLARE
    keyed record;
    kind text;
    missing record;
    suffix text;
    stem text;
    child text;
BEGIN
    SELECT relname, relnamespace::regnamespace AS schema, relowner::regrole AS owner, attname
      INTO keyed
      FROM pg_partitioned_table
      JOIN pg_class ON oid = partrelid
      JOIN pg_attribute ON (attrelid, attnum) = (partrelid, partattrs[0])
     WHERE partrelid = parent AND partstrat = 'r' AND partnatts = 1;
    kind := @extschema@.idmint_column_kind(parent, keyed.attname);
    IF (kind IN ('bigint', 'uuid', 'objectid')) IS NOT TRUE THEN
        RAISE wrong_object_type USING
            MESSAGE = format('%s is not partitioned by ranges of an ID', coalesce(parent::text, 'NULL')),
            HINT = 'Use PARTITION BY RANGE on one bigint, snowflake, sonyflake, uuid or objectid column.';
    END IF;
    layout := coalesce(layout, @extschema@.idmint_default_layout(parent, keyed.attname));
    IF kind = 'bigint' AND layout IS NULL THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('the layout of column "%s" is not known', keyed.attname),
            DETAIL = 'Its default is not a call of a 64-bit generator.',
            HINT = 'Pass the layout argument.';
    END IF;

    -- Keeps a second caller out, but no reader or writer.
    EXECUTE format('LOCK TABLE ONLY %s IN SHARE UPDATE EXCLUSIVE MODE', parent);
    FOR missing IN
        SELECT * FROM @extschema@.idmint_missing_ranges(parent, kind, since, until, step, layout)
    LOOP
        suffix := regexp_replace(to_char(CASE kind
            WHEN 'bigint' THEN @extschema@.snowflake_timestamp(missing.low::bigint, layout)
            WHEN 'uuid' THEN @extschema@.uuid_timestamp(missing.low::uuid)
            ELSE @extschema@.objectid_timestamp(missing.low::@extschema@.objectid)
        END, '"_"YYYYMMDD"_"HH24MISS'), '(_000000|00)$', '');
        stem := keyed.relname;
        LOOP
            WHILE octet_length(stem || suffix) > 63 LOOP
                stem := left(stem, -1);
            END LOOP;
            child := format('%s.%I', keyed.schema, stem || suffix);
            EXIT WHEN to_regclass(child) IS NULL;
            suffix := suffix || '_';
        END LOOP;
        EXECUTE format('CREATE TABLE %s PARTITION OF %s FOR VALUES FROM (%L) TO (%s)',
                       child, parent, missing.low,
                       replace(quote_literal(missing.high), '''MAXVALUE''', 'MAXVALUE'));
        EXECUTE format('ALTER TABLE %s OWNER TO %s', child, keyed.owner);
        RETURN NEXT child;
    END LOOP;
END
$$;
COMMENT ON FUNCTION idmint_create_partitions(regclass, timestamptz, timestamptz, interval, id_layout)
    IS 'adds the missing partitions of a table keyed by a time-ordered ID, and returns their names';
