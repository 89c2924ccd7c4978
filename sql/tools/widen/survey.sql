-- Which columns and tables a widening is about.

-- @since 0.4.0

-- What a caller has asked for. A key is known by its number, which a new name does not change.
CREATE TYPE _idmint.widening AS (
    tables _idmint.table_list,
    attnums _idmint.attnum_list,
    batch_size integer,
    pause interval,
    patience interval,
    -- The caller's search path, which the tables' own functions may need.
    path text
);

-- A key is a serial or identity column, as for a conversion. A primary key without one counts with
-- its integer columns, and a partition key only if there is no other.
CREATE FUNCTION _idmint.integer_keys(tbl regclass) RETURNS SETOF name
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT keys.col
    FROM (
        SELECT 1, counted.col
        FROM _idmint.counted_keys(ARRAY[tbl]) AS counted
        UNION ALL
        SELECT CASE WHEN att.attnum = ANY (part.partattrs) THEN 3 ELSE 2 END, att.attname
        FROM pg_constraint AS con
        JOIN pg_attribute AS att ON att.attrelid = con.conrelid
        LEFT JOIN pg_partitioned_table AS part ON part.partrelid = tbl
        WHERE (con.conrelid, con.contype) = (tbl, 'p')
            -- The CASE keeps base_type away from system columns, which it refuses.
            AND CASE
                WHEN att.attnum = ANY (con.conkey)
                    THEN _idmint.base_type(tbl, att.attname) = ANY ('{int2, int4, int8}'::regtype[])
            END
    ) AS keys (rank, col)
    ORDER BY keys.rank
    FETCH FIRST ROW WITH TIES;
END;

-- The column that table.column means on a search path.
CREATE FUNCTION _idmint.named_column(written text, path text, OUT tbl regclass, OUT col name)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    parts constant text[] := regexp_match(
        CASE WHEN octet_length(written) <= 1024 THEN written END,
        '^(.+)[.]([^."]+|(?:[[:space:]]*"[^"]*")+[[:space:]]*)$'
    );
    table_name constant text := parts[1];
    integers constant regtype[] := '{int2, int4, int8, int2[], int4[], int8[]}'::regtype[];
BEGIN
    IF parts IS NULL THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('invalid column in also: "%s"', left(written, 64)),
            HINT = 'Write table.column, or schema.table.column.';
    END IF;
    PERFORM set_config('search_path', path, true);
    tbl := table_name::pg_catalog.regclass;
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);

    col := _idmint.column_name(tbl, btrim(parts[2], E' \t\r\n')::name);
    IF _idmint.base_type(tbl, col) <> ALL (integers) THEN
        RAISE datatype_mismatch USING
            MESSAGE = format(
                'column "%s" of %s is neither an integer nor an array of them', col, tbl
            );
    END IF;
END
$$;

-- Checks the arguments.
CREATE FUNCTION _idmint.widening_of(
    tables _idmint.table_list, also _idmint.text_list,
    batch_size integer, pause interval, patience interval, path text
) RETURNS _idmint.widening
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    job _idmint.widening := (NULL, NULL, batch_size, pause, patience, path);
BEGIN
    IF also IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'also must not be NULL';
    ELSIF (
        batch_size BETWEEN 1 AND 1000000
        AND pause BETWEEN '0' AND '1 hour'
        AND patience BETWEEN '1 ms' AND '1 hour'
    ) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING
            MESSAGE = 'invalid batch_size, pause or lock_timeout',
            HINT = 'They can be 1 to 1000000, 0 to 1 hour, and 1 ms to 1 hour.';
    END IF;

    WITH listed (tbl) AS (
        SELECT DISTINCT coalesce(pg_partition_root(given.tbl), given.tbl)
        FROM _idmint.tables(tables) AS given (tbl)
    ),

    keys (tbl, col) AS (
        SELECT listed.tbl, _idmint.integer_keys(listed.tbl) FROM listed
        UNION
        SELECT begun.tbl, begun.col
        FROM _idmint.begun_columns() AS begun
        JOIN listed ON listed.tbl = begun.tbl
        UNION
        SELECT named.tbl, named.col
        FROM unnest(also) AS given (written)
        CROSS JOIN _idmint.named_column(given.written, path) AS named
    )

    SELECT
        coalesce(array_agg(keys.tbl), '{}'),
        coalesce(array_agg(_idmint.column_number(keys.tbl, keys.col)), '{}')
    INTO job.tables, job.attnums
    FROM keys;
    RETURN job;
END
$$;

CREATE FUNCTION _idmint.key_names(job _idmint.widening) RETURNS name[]
STABLE
RETURN ARRAY(
    SELECT att.attname
    FROM unnest(job.tables, job.attnums) WITH ORDINALITY AS given (tbl, attnum, place)
    LEFT JOIN pg_attribute AS att ON (att.attrelid, att.attnum) = (given.tbl, given.attnum)
    ORDER BY given.place
);

-- All the columns of a widening. A table is swapped once, so any of its columns that an earlier run
-- has begun on joins in.
CREATE FUNCTION _idmint.widened_columns(job _idmint.widening) RETURNS _idmint.key_column[]
STABLE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    tables regclass[] := job.tables;
    cols name[] := _idmint.key_names(job);
    columns _idmint.key_column[];
    more record;
BEGIN
    LOOP
        columns := ARRAY(
            SELECT own
            FROM _idmint.key_columns(tables, cols) AS own
            ORDER BY own.rel::text COLLATE "C", own.attnum
        );
        SELECT array_agg(begun.tbl) AS tables, array_agg(begun.col) AS cols
        INTO more
        FROM _idmint.begun_columns() AS begun
        WHERE begun.tbl IN (SELECT col.rel FROM unnest(columns) AS col)
            AND (begun.tbl, begun.col) NOT IN (
                SELECT col.rel, col.attname FROM unnest(columns) AS col
            );
        EXIT WHEN more.tables IS NULL;
        tables := tables || more.tables;
        cols := cols || more.cols;
    END LOOP;
    RETURN columns;
END
$$;

-- The tables that have a narrow column, with parents before their partitions.
CREATE FUNCTION _idmint.narrow_tables(columns _idmint.column_list) RETURNS regclass[]
STABLE SET search_path = pg_catalog, pg_temp
RETURN ARRAY(
    SELECT col.rel
    FROM unnest(columns) AS col
    WHERE col.narrow
    GROUP BY col.rel
    ORDER BY (SELECT count(*) FROM pg_partition_ancestors(col.rel)), col.rel::text COLLATE "C"
);

CREATE FUNCTION _idmint.tables_to_copy(job _idmint.widening) RETURNS regclass[]
STABLE
RETURN _idmint.narrow_tables(_idmint.widened_columns(job));

-- The sequences of these columns that are narrow themselves. An identity's is widened with its
-- column.
CREATE FUNCTION _idmint.narrow_sequences(columns _idmint.column_list) RETURNS SETOF regclass
STABLE ROWS 2
BEGIN ATOMIC
    SELECT DISTINCT used.sequence
    FROM unnest(columns) AS col
    CROSS JOIN _idmint.sequences_of(col.rel, col.attnum) AS used (sequence)
    JOIN pg_sequence AS seq ON seq.seqrelid = used.sequence
    WHERE seq.seqtypid <> 'bigint'::regtype;
END;
