-- Keys that are running out of values, and references that are too narrow for them.

CREATE TYPE idmint_problem AS (severity text, problem text, object text, detail text, hint text);
COMMENT ON TYPE idmint_problem IS 'internal: a row of idmint_check';

-- A key that has been converted keeps its sequence, but no default calls it.
CREATE FUNCTION _idmint_counted_values()
RETURNS TABLE (tbl regclass, attnum smallint, last bigint, limit_value bigint, unread text)
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH keys AS MATERIALIZED (
        SELECT attrelid, attnum, seqrelid, CASE WHEN seqincrement > 0 THEN least(seqmax, room - 1) ELSE greatest(seqmin, -room) END AS bound,
               CASE WHEN NOT has_sequence_privilege(seqrelid, 'SELECT, USAGE') THEN format('Role %I may not read it.', current_user)
                    WHEN seqrelid IN (SELECT relation FROM pg_locks WHERE mode IN ('ShareRowExclusiveLock', 'AccessExclusiveLock')
                                         AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))
                    THEN 'It is locked.' END AS unread
          FROM pg_sequence
          JOIN pg_class ON oid = seqrelid AND relpersistence <> 't' AND NOT (relpersistence = 'u' AND pg_is_in_recovery())
          JOIN (SELECT objid, refobjid, refobjsubid FROM pg_depend
                 WHERE classid = 'pg_class'::regclass AND refclassid = classid AND deptype = 'i'
                UNION
                SELECT refobjid, adrelid, adnum FROM pg_depend JOIN pg_attrdef d ON (classid, objid) = (d.tableoid, d.oid)
                 WHERE refclassid = 'pg_class'::regclass) AS uses (sequence, rel, number) ON sequence = seqrelid
          JOIN pg_attribute ON (attrelid, attnum) = (rel, number) AND attinhcount = 0 AND attlen IN (2, 4, 8),
               power(2::numeric, 8 * attlen - 1) AS room
         WHERE seqincrement > 0 OR seqmin < 0
    )
    SELECT attrelid::regclass, attnum, CASE WHEN unread IS NULL THEN pg_sequence_last_value(seqrelid) END, bound::bigint, unread FROM keys
$$;
COMMENT ON FUNCTION _idmint_counted_values() IS 'internal: how far each serial or identity column has come, and where it ends';

CREATE FUNCTION _idmint_check_keys(generated regclass[], attnums smallint[]) RETURNS SETOF idmint_problem
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE counted AS (SELECT * FROM @extschema@._idmint_counted_values()), links AS MATERIALIZED (
        SELECT confrelid, theirs, conrelid, ours, narrower.attlen < wider.attlen AND narrower.attlen > 0 AS is_narrower, narrower.attlen,
               narrower.attname, narrower.atttypid
          FROM pg_constraint, unnest(confkey, conkey) AS pairs (theirs, ours), pg_attribute wider, pg_attribute narrower
         WHERE contype = 'f' AND conparentid = 0 AND (wider.attrelid, wider.attnum) = (confrelid, theirs)
           AND (narrower.attrelid, narrower.attnum) = (conrelid, ours)
    ), holders (rel, attnum, reached) AS (
        SELECT tbl::oid, attnum, 'infinity'::numeric FROM unnest(generated, attnums) AS keys (tbl, attnum)
        UNION SELECT tbl, attnum, abs(last::numeric) FROM counted WHERE abs(last::numeric) >= 24576
        UNION SELECT conrelid, ours, reached FROM holders JOIN links ON (confrelid, theirs) = (rel, attnum)
    )
    SELECT CASE WHEN used >= 0.95 THEN 'error' ELSE 'warning' END, 'key_overflow', format('%s.%I', tbl, attname),
           format('It has used %s%% of its values.', floor(used * 100)), 'Widen it with idmint_widen(), or move to generated IDs with idmint_convert().'
      FROM counted JOIN pg_attribute a ON (attrelid, a.attnum) = (tbl, counted.attnum),
           LATERAL (SELECT last::numeric / nullif(limit_value, 0)) AS share (used)
     WHERE used >= 0.75
    UNION ALL
    SELECT 'warning', 'not_checked', format('%s.%I', tbl, attname), 'Its sequence could not be read. ' || unread, 'Mend that, and check again.'
      FROM counted JOIN pg_attribute a ON (attrelid, a.attnum) = (tbl, counted.attnum) WHERE unread IS NOT NULL
    UNION ALL
    (SELECT DISTINCT ON (conrelid, ours) CASE WHEN used >= 0.95 THEN 'error' ELSE 'warning' END, 'narrow_reference',
            format('%s.%I', conrelid::regclass, attname),
            format('It is of type %s, and refers to a key of %s that %s.', atttypid::regtype, confrelid::regclass,
                   CASE reached WHEN 'infinity' THEN 'is generated, and does not fit' ELSE format('has used %s%% of that type', floor(used * 100)) END),
            'Make it bigint. idmint_widen() does so while the table is in use.'
       FROM holders JOIN links ON (confrelid, theirs) = (rel, attnum), LATERAL (SELECT reached / power(2::numeric, 8 * attlen - 1)) AS share (used)
      WHERE is_narrower AND used >= 0.75 ORDER BY conrelid, ours, used DESC)
$$;
COMMENT ON FUNCTION _idmint_check_keys(regclass[], smallint[])
    IS 'internal: serial and identity keys that are running out, and foreign keys that cannot hold them or these generated columns';
