-- Keys that are running out of values, and references that are too narrow for them.

-- How bad it is to have used this share of a type's values, or NULL if it is no problem yet.
CREATE FUNCTION _idmint.severity_of(used numeric) RETURNS text
IMMUTABLE
RETURN CASE WHEN used >= 0.95 THEN 'error' WHEN used >= 0.75 THEN 'warning' END;

-- How many values an integer of this many bytes has on each side of zero.
CREATE FUNCTION _idmint.room_in(bytes integer) RETURNS numeric
IMMUTABLE
RETURN power(2::numeric, 8 * bytes - 1);

-- The sequences that serial and identity columns take their values from. A key that has been
-- converted keeps its sequence, but no default calls it.
CREATE FUNCTION _idmint.counting_sequences() RETURNS TABLE (sequence oid, tbl oid, attnum integer)
STABLE
BEGIN ATOMIC
    SELECT dep.objid, dep.refobjid, dep.refobjsubid
    FROM pg_depend AS dep
    WHERE dep.classid = 'pg_class'::regclass
        AND dep.refclassid = 'pg_class'::regclass
        AND dep.deptype = 'i'
    UNION
    SELECT dep.refobjid, def.adrelid, def.adnum
    FROM pg_attrdef AS def
    JOIN pg_depend AS dep ON (dep.classid, dep.objid) = (def.tableoid, def.oid)
    WHERE dep.refclassid = 'pg_class'::regclass
        AND dep.deptype = 'n';
END;

-- How far each such column has come, and where it ends; or why that cannot be read.
CREATE FUNCTION _idmint.counted_values() RETURNS TABLE (
    tbl regclass, col name, attnum smallint, last bigint, limit_value bigint, unread text
)
SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH keys AS MATERIALIZED (
        SELECT
            att.attrelid::regclass AS tbl,
            att.attname,
            att.attnum,
            seq.seqrelid,
            CASE
                WHEN seq.seqincrement > 0 THEN least(seq.seqmax, _idmint.room_in(att.attlen) - 1)
                ELSE greatest(seq.seqmin, -_idmint.room_in(att.attlen))
            END::bigint AS limit_value,
            CASE
                WHEN NOT has_sequence_privilege(seq.seqrelid, 'SELECT, USAGE')
                    THEN format('Role %I may not read it.', current_user)
                WHEN seq.seqrelid IN (
                    SELECT held.relation
                    FROM pg_locks AS held
                    WHERE held.mode IN ('ShareRowExclusiveLock', 'AccessExclusiveLock')
                        AND held.database = (SELECT _idmint.this_database())
                ) THEN 'It is locked.'
            END AS unread
        FROM _idmint.counting_sequences() AS used
        JOIN pg_sequence AS seq ON seq.seqrelid = used.sequence
        JOIN pg_class AS rel ON rel.oid = seq.seqrelid
        -- The LIMIT keeps the planner from reading every column in the database.
        CROSS JOIN LATERAL (
            SELECT own.attrelid, own.attname, own.attnum, own.attlen, own.attinhcount
            FROM pg_attribute AS own
            WHERE (own.attrelid, own.attnum) = (used.tbl, used.attnum)
            LIMIT 1
        ) AS att
        WHERE (rel.relpersistence = 'p' OR (rel.relpersistence = 'u' AND NOT pg_is_in_recovery()))
            AND (seq.seqincrement > 0 OR seq.seqmin < 0)
            AND att.attinhcount = 0
            AND att.attlen IN (2, 4, 8)
    )

    SELECT
        keys.tbl,
        keys.attname,
        keys.attnum,
        CASE WHEN keys.unread IS NULL THEN pg_sequence_last_value(keys.seqrelid) END,
        keys.limit_value,
        keys.unread
    FROM keys;
END;

-- Each pair of columns that a foreign key joins.
CREATE FUNCTION _idmint.references() RETURNS TABLE (
    key_table regclass,
    key_number smallint,
    tbl regclass,
    attnum smallint,
    col name,
    type regtype,
    bytes smallint,
    is_narrower boolean
)
STABLE
BEGIN ATOMIC
    SELECT
        con.confrelid::regclass,
        theirs.attnum AS key_number,
        con.conrelid::regclass,
        ours.attnum,
        ours.attname,
        ours.atttypid::regtype,
        ours.attlen,
        ours.attlen > 0 AND ours.attlen < theirs.attlen
    FROM pg_constraint AS con
    CROSS JOIN unnest(con.confkey, con.conkey) AS pair (theirs, ours)
    JOIN pg_attribute AS theirs ON (theirs.attrelid, theirs.attnum) = (con.confrelid, pair.theirs)
    JOIN pg_attribute AS ours ON (ours.attrelid, ours.attnum) = (con.conrelid, pair.ours)
    WHERE con.contype = 'f'
        AND con.conparentid = 0;
END;

CREATE FUNCTION _idmint.check_keys(generated _idmint.filled_column_list)
RETURNS SETOF _idmint.problem
SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH RECURSIVE counted AS MATERIALIZED (
        SELECT
            keys.*,
            format('%s.%I', keys.tbl, keys.col) AS name,
            keys.last::numeric / nullif(keys.limit_value, 0) AS used
        FROM _idmint.counted_values() AS keys
    ),

    links AS MATERIALIZED (SELECT * FROM _idmint.references()),

    -- The columns that hold a key's values, and how far those have come. Keys that would fit a
    -- smallint with room to spare are left out.
    holders (tbl, attnum, reached) AS (
        SELECT filled.tbl, filled.attnum, 'infinity'::numeric
        FROM unnest(generated) AS filled
        UNION
        SELECT counted.tbl, counted.attnum, abs(counted.last::numeric)
        FROM counted
        WHERE _idmint.severity_of(abs(counted.last::numeric) / _idmint.room_in(2)) IS NOT NULL
        UNION
        SELECT links.tbl, links.attnum, holders.reached
        FROM holders
        JOIN links ON (links.key_table, links.key_number) = (holders.tbl, holders.attnum)
    ),

    narrow AS (
        SELECT DISTINCT ON (links.tbl, links.attnum)
            links.*,
            holders.reached / _idmint.room_in(links.bytes) AS used
        FROM holders
        JOIN links ON (links.key_table, links.key_number) = (holders.tbl, holders.attnum)
        WHERE links.is_narrower
        ORDER BY links.tbl ASC, links.attnum ASC, holders.reached DESC
    )

    SELECT
        _idmint.severity_of(counted.used),
        'key_overflow',
        counted.name,
        format('It has used %s%% of its values.', floor(counted.used * 100)),
        'Widen it with idmint_widen(), or move to generated IDs with idmint_convert().'
    FROM counted
    WHERE _idmint.severity_of(counted.used) IS NOT NULL

    UNION ALL
    SELECT
        'warning',
        'not_checked',
        counted.name,
        'Its sequence could not be read. ' || counted.unread,
        'Mend that, and check again.'
    FROM counted
    WHERE counted.unread IS NOT NULL

    UNION ALL
    SELECT
        _idmint.severity_of(narrow.used),
        'narrow_reference',
        format('%s.%I', narrow.tbl, narrow.col),
        format(
            'It is of type %s, and refers to a key of %s that %s.',
            narrow.type, narrow.key_table, CASE narrow.used
                WHEN 'infinity' THEN 'is generated, and does not fit'
                ELSE format('has used %s%% of that type', floor(narrow.used * 100))
            END
        ),
        'Make it bigint. idmint_widen() does so while the table is in use.'
    FROM narrow
    WHERE _idmint.severity_of(narrow.used) IS NOT NULL;
END;
