-- What a tool that changes a column's type says to its caller.

-- Raises an error that lists the obstacles, if there are any.
CREATE FUNCTION _idmint.refuse_obstacles(action text, obstacles _idmint.obstacle_list, hint text)
RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    details text;
    needs_owner boolean;
BEGIN
    SELECT
        string_agg(obstacle.detail, E'\n' ORDER BY obstacle.detail COLLATE "C"),
        bool_or(obstacle.code = 'other_owner')
    INTO details, needs_owner
    FROM unnest(obstacles) AS obstacle;

    IF cardinality(obstacles) > 0 THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'cannot ' || action,
            DETAIL = details,
            HINT = concat(
                CASE WHEN needs_owner THEN 'Run it as the role that owns all of this. ' END, hint
            );
    END IF;
END
$$;

-- A line as a comment in a script. A line break in a name would end the comment.
CREATE FUNCTION _idmint.comment(line text) RETURNS text
IMMUTABLE STRICT
RETURN '-- ' || translate(line, E'\r\n', '  ');

-- Gives one warning for all the notes of each topic. Migration tools discard the rows that a
-- statement returns, so the notes in a script would not be seen.
CREATE FUNCTION _idmint.warn(topics _idmint.text_list, notes _idmint.text_list) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    told record;
BEGIN
    FOR told IN
        SELECT
            min(given.topic) AS topic,
            count(*) AS count,
            string_agg(given.note, E'\n' ORDER BY given.place) AS lines
        FROM unnest(topics, notes) WITH ORDINALITY AS given (topic, note, place)
        GROUP BY coalesce(given.topic, given.note)
        ORDER BY min(given.place)
    LOOP
        IF told.count = 1 THEN
            RAISE WARNING '%', told.lines;
        ELSE
            RAISE WARNING '% %', told.count, told.topic USING DETAIL = told.lines;
        END IF;
    END LOOP;
END
$$;
