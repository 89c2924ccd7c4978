-- The functions that a change of type concerns. The catalog does not record what a body in quotes uses, so words are the evidence.

CREATE FUNCTION _idmint_routines_on(columns idmint_column[], dependents idmint_dependent[])
RETURNS TABLE (routine regprocedure, words text[], is_concerned boolean) STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH changed AS (
        SELECT oid, lower(relname) AS name, reltype FROM pg_class
         WHERE oid IN (SELECT rel FROM unnest(columns) WHERE narrow UNION SELECT host FROM unnest(dependents) WHERE object = host)
    )
    SELECT p.oid::regprocedure, words,
           p.oid IN (SELECT tgfoid FROM pg_trigger WHERE tgrelid IN (SELECT oid FROM changed))
           OR p.oid IN (SELECT objid FROM changed JOIN pg_depend ON (refclassid, refobjid, classid) = ('pg_type'::regclass, reltype, 'pg_proc'::regclass))
           OR (SELECT bool_or(word IN (SELECT name FROM changed)) FROM unnest(words) AS word) IS TRUE
      FROM pg_proc p JOIN pg_language l ON l.oid = prolang, LATERAL (
               SELECT array(SELECT DISTINCT btrim(word[1], '"') FROM regexp_matches(lower(prosrc), '"[^"]+"|[[:alnum:]_$]+', 'g') AS word) OFFSET 0
           ) AS split (words)
     WHERE p.oid >= 16384 AND lanname NOT IN ('c', 'internal')
       AND NOT (pronamespace = '@extschema@'::regnamespace AND proname ~ '^_?idmint_' OR pronamespace = pg_my_temp_schema())
       AND NOT @extschema@._idmint_is_scaffold(proname)
       AND (prorettype = 'trigger'::regtype OR p.oid NOT IN (SELECT objid FROM pg_depend WHERE classid = 'pg_proc'::regclass AND deptype = 'e'))
$$;
COMMENT ON FUNCTION _idmint_routines_on(idmint_column[], idmint_dependent[])
    IS 'internal: the users'' functions, the words in each, and whether it uses a table or view that changes';

-- A session that has run a PL/pgSQL function remembers the types of its records' fields, and fails once they differ.
-- Any change to the function makes it forget them.
CREATE FUNCTION _idmint_touches(columns idmint_column[], dependents idmint_dependent[]) RETURNS TABLE (statement text, note text)
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT CASE WHEN is_ours THEN format('ALTER ROUTINE %s SECURITY %s;', routine, CASE WHEN prosecdef THEN 'DEFINER' ELSE 'INVOKER' END) END,
           CASE WHEN NOT is_ours THEN format('Sessions that have run %s may fail in it until they reconnect, or until role %s alters it.',
                                             routine, proowner::regrole) END
      FROM @extschema@._idmint_routines_on(columns, dependents) JOIN pg_proc p ON p.oid = routine JOIN pg_language l ON l.oid = prolang,
           pg_has_role(proowner, 'USAGE') AS is_ours
     WHERE lanname = 'plpgsql' AND (is_concerned OR is_ours AND words @> '{execute, record}' AND true IN (SELECT narrow FROM unnest(columns)))
     ORDER BY routine::text COLLATE "C"
$$;
COMMENT ON FUNCTION _idmint_touches(idmint_column[], idmint_dependent[])
    IS 'internal: the statements that make open sessions compile functions anew, or a note where that is not allowed';
