-- Keeping a script's definitions whole on their way through a file and psql.

-- A statement in a form that psql leaves alone. It would put its variable n into a[1:n].
CREATE FUNCTION _idmint.safe_from_psql(statement text) RETURNS text
STABLE
RETURN CASE
    WHEN statement !~ '^--'
        AND regexp_replace(statement, '''[^'']*''|"[^"]*"|::', '', 'g') ~ ':'
        THEN 'DO ' || quote_literal('BEGIN EXECUTE ' || quote_literal(statement) || '; END') || ';'
    ELSE statement
END;

-- The characters of a script that another encoding, or other line ends, would change. The script
-- hands them back, and so shows that it has come through whole.
CREATE FUNCTION _idmint.fragile_characters(statements _idmint.text_list) RETURNS text
STABLE
BEGIN ATOMIC
    SELECT coalesce(string_agg(DISTINCT found.match[1] COLLATE "C", ''), '')
    FROM unnest(statements) AS own (line)
    CROSS JOIN regexp_matches(own.line, '''[^'']*''|"[^"]*"|[^[:ascii:]]', 'g') AS quoted (match)
    CROSS JOIN regexp_matches(quoted.match[1], E'[^[:ascii:]]|[\r\n]', 'g') AS found (match)
    WHERE own.line !~ '^--';
END;
