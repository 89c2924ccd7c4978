-- The rows and lists that the tools hand each other.

-- Anyone may call an internal function. So each takes its arrays as one of the domains below, and
-- a huge array is refused before the function starts.
CREATE FUNCTION _idmint.is_short_list(elements integer) RETURNS boolean
IMMUTABLE STRICT PARALLEL SAFE LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    most_elements constant integer := 500000;
BEGIN
    IF elements > most_elements THEN
        RAISE program_limit_exceeded USING
            MESSAGE = format('a list of %s elements is too long', elements),
            DETAIL = format('The tools take up to %s.', most_elements);
    END IF;
    RETURN true;
END
$$;

-- PL/pgSQL unpacks an array before its first statement. So a public function that takes one is
-- written in SQL, and calls this first.
CREATE FUNCTION _idmint.limit_size(argument text, bytes integer) RETURNS void
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF bytes > 64 * 1024 THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('%s is larger than 64 kB', argument),
            HINT = 'That is room for 16,000 tables.';
    END IF;
END
$$;

-- @since 0.4.0

-- A column that holds a key's values. A narrow one must be widened.
CREATE TYPE _idmint.key_column AS (
    rel regclass,
    attname name,
    attnum smallint,
    narrow boolean,
    inherited boolean
);

-- A column that a 64-bit generator fills. root is the topmost table that has this default.
CREATE TYPE _idmint.filled_column AS (
    tbl regclass,
    col name,
    attnum smallint,
    layout @extschema@.id_layout,
    root regclass
);

-- An object that keeps a column from changing its type. The host is the relation that it is, or is
-- part of. An object of a higher level may be built on one of a lower level.
CREATE TYPE _idmint.dependent AS (class regclass, object oid, host regclass, level integer);

-- A relation, and the one that takes its place.
CREATE TYPE _idmint.pair AS (old regclass, new regclass);

-- A reason to refuse a change. The code is for programs, and the detail for people.
CREATE TYPE _idmint.obstacle AS (code text, detail text);

-- A row of idmint_check.
CREATE TYPE _idmint.problem AS (severity text, problem text, object text, detail text, hint text);

CREATE DOMAIN _idmint.attnum_list AS smallint[]
CHECK (_idmint.is_short_list(cardinality(value)));

CREATE DOMAIN _idmint.column_list AS _idmint.key_column[]
CHECK (_idmint.is_short_list(cardinality(value)));

CREATE DOMAIN _idmint.dependent_list AS _idmint.dependent[]
CHECK (_idmint.is_short_list(cardinality(value)));

CREATE DOMAIN _idmint.filled_column_list AS _idmint.filled_column[]
CHECK (_idmint.is_short_list(cardinality(value)));

CREATE DOMAIN _idmint.name_list AS name[]
CHECK (_idmint.is_short_list(cardinality(value)));

CREATE DOMAIN _idmint.obstacle_list AS _idmint.obstacle[]
CHECK (_idmint.is_short_list(cardinality(value)));

CREATE DOMAIN _idmint.pair_list AS _idmint.pair[]
CHECK (_idmint.is_short_list(cardinality(value)));

CREATE DOMAIN _idmint.table_list AS regclass[]
CHECK (_idmint.is_short_list(cardinality(value)));

CREATE DOMAIN _idmint.text_list AS text[]
CHECK (_idmint.is_short_list(cardinality(value)));
