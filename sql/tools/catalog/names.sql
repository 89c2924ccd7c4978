-- Writing names, and lists of them.

-- The OID of the first object that initdb has not made.
CREATE FUNCTION _idmint.first_user_oid() RETURNS oid
IMMUTABLE PARALLEL SAFE
RETURN 16384::oid;

-- A role as GRANT writes it.
CREATE FUNCTION _idmint.role_name(role oid) RETURNS text
STABLE
RETURN CASE role WHEN 0 THEN 'PUBLIC' ELSE role::regrole::text END;

-- A regular expression that matches just this text.
CREATE FUNCTION _idmint.as_pattern(literal text) RETURNS text
IMMUTABLE
RETURN regexp_replace(literal, E'\\W', E'\\\\\\&', 'g');

-- The first eight names and a count of the rest, or NULL if there are none.
CREATE FUNCTION _idmint.listed(names _idmint.text_list) RETURNS text
STABLE
RETURN CASE
    WHEN cardinality(names) > 8
        THEN format('%s and %s more', array_to_string(names[:8], ', '), cardinality(names) - 8)
    WHEN cardinality(names) > 0 THEN array_to_string(names, ', ')
END;

-- A short text that changes when a script's statements do. Its comments do not count.
CREATE FUNCTION _idmint.fingerprint(statements _idmint.text_list) RETURNS text
STABLE
BEGIN ATOMIC
    SELECT left(encode(sha256(convert_to(script.whole, 'UTF8')), 'hex'), 16)
    FROM (
        SELECT coalesce(string_agg(listed.line, ' '), '') AS whole
        FROM unnest(statements) AS listed (line)
        WHERE listed.line !~ '^--'
    ) AS script;
END;
