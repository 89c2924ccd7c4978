-- The users' functions that a change of type concerns. The catalog does not record what a body in
-- quotes uses, so its words are the evidence.

-- Whether a function whose body is in quotes is idmint's.
CREATE FUNCTION _idmint.is_own_routine(routine oid, schema oid, name name) RETURNS boolean
STABLE
RETURN schema = '_idmint'::regnamespace
    OR (
        schema = _idmint.home()
        AND (
            starts_with(name, 'idmint_')
            OR name = 'ulid_encode'
            OR routine = ANY (_idmint.generators())
        )
    );

-- The users' functions, and the words in each. Of an extension's, only trigger functions count.
CREATE FUNCTION _idmint.users_routines() RETURNS TABLE (routine oid, words text[])
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT
        pro.oid,
        ARRAY(
            SELECT DISTINCT btrim(word.match[1], '"')
            FROM regexp_matches(lower(pro.prosrc), '"[^"]+"|[[:alnum:]_$]+', 'g') AS word (match)
        )
    FROM pg_proc AS pro
    JOIN pg_language AS lan ON lan.oid = pro.prolang
    WHERE pro.oid >= _idmint.first_user_oid()
        AND lan.lanname NOT IN ('c', 'internal')
        AND pro.pronamespace <> pg_my_temp_schema()
        AND NOT _idmint.is_own_routine(pro.oid, pro.pronamespace, pro.proname)
        AND NOT _idmint.is_scaffold(pro.proname)
        AND (
            pro.prorettype = 'trigger'::regtype
            OR pro.oid NOT IN (
                SELECT dep.objid
                FROM pg_depend AS dep
                WHERE dep.classid = 'pg_proc'::regclass
                    AND dep.deptype = 'e'
            )
        );
END;

-- The same, and whether each uses a table or view that changes.
CREATE FUNCTION _idmint.routines_on(
    columns _idmint.column_list, dependents _idmint.dependent_list
) RETURNS TABLE (routine regprocedure, words text[], is_concerned boolean)
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH changed AS (
        SELECT rel.oid, lower(rel.relname) AS name, rel.reltype
        FROM pg_class AS rel
        WHERE rel.oid IN (
            SELECT col.rel FROM unnest(columns) AS col WHERE col.narrow
            UNION
            SELECT built.host FROM unnest(dependents) AS built WHERE built.object = built.host
        )
    ),

    linked (routine) AS (
        SELECT trg.tgfoid
        FROM changed
        JOIN pg_trigger AS trg ON trg.tgrelid = changed.oid
        UNION
        SELECT dep.objid
        FROM changed
        JOIN pg_depend AS dep
            ON (dep.refclassid, dep.refobjid) = ('pg_type'::regclass, changed.reltype)
        WHERE dep.classid = 'pg_proc'::regclass
    )

    SELECT
        found.routine::regprocedure,
        found.words,
        found.routine IN (SELECT linked.routine FROM linked) OR (
            SELECT bool_or(used.word IN (SELECT changed.name FROM changed))
            FROM unnest(found.words) AS used (word)
        ) IS TRUE
    FROM _idmint.users_routines() AS found;
END;
