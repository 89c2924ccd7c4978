-- Which ranges of a key need a new partition.

-- The steps, aligned in UTC, that cover a range of time.
CREATE FUNCTION _idmint.steps(since timestamptz, until timestamptz, step interval)
RETURNS TABLE (starts timestamptz, ends timestamptz)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET timezone = 'UTC' AS $$
DECLARE
    most_steps constant integer := 10000;
    a_monday constant timestamptz := timestamptz '2000-01-03';
    months constant numeric := extract(year FROM step) * 12 + extract(month FROM step);
    seconds constant numeric := extract(epoch FROM step - date_trunc('month', step));
    is_months constant boolean := months > 0 AND seconds = 0;
    is_seconds constant boolean := months = 0 AND seconds >= 1 AND seconds % 1 = 0;
    first_month constant numeric := extract(year FROM since) * 12 + extract(month FROM since) - 1;
    whole_range constant numeric := extract(epoch FROM until) - extract(epoch FROM since);
BEGIN
    IF (isfinite(since) AND isfinite(until) AND since <= until) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING
            MESSAGE = 'invalid range of time',
            HINT = 'Give a finite since, and a finite until that is not before it.';
    ELSIF (isfinite(step) AND (is_months OR is_seconds)) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('invalid step "%s"', step),
            HINT = 'Give a whole number of months, or of seconds, minutes, hours or days.';
    ELSIF whole_range > most_steps * extract(epoch FROM step) THEN
        RAISE program_limit_exceeded USING
            MESSAGE = format('more than %s partitions in one call', most_steps),
            HINT = 'Use a longer step or a shorter range.';
    END IF;

    IF is_months THEN
        starts := date_trunc('month', since) - interval '1 month' * (first_month % months);
    ELSE
        starts := date_bin(step, since, a_monday);
    END IF;
    WHILE starts < until AND since < until LOOP
        ends := starts + step;
        RETURN NEXT;
        starts := ends;
    END LOOP;
END
$$;

-- The times of all those steps together.
CREATE FUNCTION _idmint.covered_times(since timestamptz, until timestamptz, step interval)
RETURNS tstzrange
BEGIN ATOMIC
    SELECT range_merge(range_agg(tstzrange(steps.starts, steps.ends)))
    FROM _idmint.steps(since, until, step) AS steps;
END;

-- The ranges of keys that those steps need.
CREATE FUNCTION _idmint.wanted_ranges(
    kind _idmint.kind, since timestamptz, until timestamptz, step interval
) RETURNS TABLE (low text, high text)
BEGIN ATOMIC
    SELECT in_era.low, in_era.high
    FROM _idmint.steps(since, until, step) AS steps
    CROSS JOIN unnest(_idmint.bounds_at(kind, steps.starts), _idmint.bounds_at(kind, steps.ends))
        AS in_era (low, high);
END;

-- The parts of those ranges that no partition holds.
--
-- Going up the key, a range opens at its first bound and closes at its second. A part is missing
-- where a wanted range is open, and no partition's is.
CREATE FUNCTION _idmint.missing_ranges(
    parent regclass, kind _idmint.kind, lows _idmint.text_list, highs _idmint.text_list
) RETURNS TABLE (low text, high text)
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH ranges (low, high, wanted, held) AS (
        SELECT given.low, given.high, 1, 0 FROM unnest(lows, highs) AS given (low, high)
        UNION ALL
        SELECT part.low, part.high, 0, 1 FROM _idmint.partition_bounds(parent) AS part
    ),

    edges AS (
        SELECT
            CASE edge.bound
                WHEN (_idmint.highest_bigint()::numeric + 1)::text THEN 'MAXVALUE'
                ELSE edge.bound
            END AS bound,
            sum(ranges.wanted * edge.opens) AS wanted,
            sum(ranges.held * edge.opens) AS held
        FROM ranges
        CROSS JOIN LATERAL (VALUES (ranges.low, 1), (ranges.high, -1)) AS edge (bound, opens)
        GROUP BY 1
    ),

    parts AS (
        SELECT
            edges.bound AS low,
            lead(edges.bound) OVER up_the_key AS high,
            sum(edges.wanted) OVER up_the_key AS wanted,
            sum(edges.held) OVER up_the_key AS held
        FROM edges
        -- All IDs but the 64-bit ones sort as their text does.
        WINDOW up_the_key AS (
            ORDER BY
                CASE edges.bound WHEN 'MINVALUE' THEN -1 WHEN 'MAXVALUE' THEN 1 ELSE 0 END,
                CASE
                    WHEN kind.family = 'flake' AND edges.bound NOT IN ('MINVALUE', 'MAXVALUE')
                        THEN edges.bound::numeric
                END,
                edges.bound COLLATE "C"
        )
    )

    SELECT parts.low, parts.high
    FROM parts
    WHERE parts.wanted > 0
        AND parts.held = 0;
END;
