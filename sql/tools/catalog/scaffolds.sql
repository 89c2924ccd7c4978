-- What the tools add to a schema while they change a live table. The catalog is their only record,
-- so these names say how far they have come.

-- The name of an object that is there for a while. purpose is widen, swap or bound.
CREATE FUNCTION _idmint.scaffold_name(purpose text, content text) RETURNS name
STABLE
RETURN ('idmint_' || purpose || '_' || _idmint.fingerprint(ARRAY[' ' || content]))::name;

CREATE FUNCTION _idmint.is_scaffold(object name) RETURNS boolean
IMMUTABLE
RETURN object ~ '^idmint_(widen|swap|bound)_[0-9a-f]{16}(_[a-z]+)?$';

-- A name in a relation's schema, as SQL writes it.
CREATE FUNCTION _idmint.name_beside(tbl regclass, name text) RETURNS text
STABLE
BEGIN ATOMIC
    SELECT format('%s.%I', rel.relnamespace::regnamespace, name)
    FROM pg_class AS rel
    WHERE rel.oid = tbl;
END;

-- The relation of a name in a schema, or NULL. It takes no lock, and no right on the schema.
CREATE FUNCTION _idmint.relation_in(schema oid, name text) RETURNS regclass
STABLE
BEGIN ATOMIC
    SELECT rel.oid::regclass
    FROM pg_class AS rel
    WHERE (rel.relname, rel.relnamespace) = (name::name, schema);
END;

-- The tables that a widening has begun on. Each has a trigger whose name is also that of the
-- trigger's function and of the table's copy.
CREATE FUNCTION _idmint.watched_tables()
RETURNS TABLE (tbl regclass, name name, routine oid, log regclass, copy regclass)
STABLE ROWS 2
BEGIN ATOMIC
    SELECT
        trg.tgrelid::regclass,
        trg.tgname,
        pro.oid,
        _idmint.relation_in(pro.pronamespace, trg.tgname || '_log'),
        _idmint.relation_in(pro.pronamespace, trg.tgname)
    FROM pg_trigger AS trg
    JOIN pg_proc AS pro ON (pro.oid, pro.proname) = (trg.tgfoid, trg.tgname)
    WHERE trg.tgname ~ '^idmint_widen_[0-9a-f]{16}$';
END;

-- The columns that are narrow in such a table, and wide in its copy.
CREATE FUNCTION _idmint.begun_columns() RETURNS TABLE (tbl regclass, col name)
STABLE ROWS 2
BEGIN ATOMIC
    SELECT watched.tbl, narrow.attname
    FROM _idmint.watched_tables() AS watched
    JOIN pg_attribute AS narrow ON narrow.attrelid = watched.tbl
    JOIN pg_attribute AS wide ON (wide.attrelid, wide.attname) = (watched.copy, narrow.attname)
    WHERE narrow.atttypid = ANY ('{smallint, integer, smallint[], integer[]}'::regtype[])
        AND wide.atttypid = ANY ('{bigint, bigint[]}'::regtype[]);
END;

-- A foreign key that a swap has left NOT VALID has a comment that starts like this. The rest of the
-- comment says what must come back.
CREATE FUNCTION _idmint.unvalidated_mark() RETURNS text
IMMUTABLE
RETURN 'idmint has yet to validate this: ';

CREATE FUNCTION _idmint.marked_keys() RETURNS TABLE (
    object oid, host regclass, name name, referenced regclass, is_valid boolean, record text
)
STABLE ROWS 2 SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT
        con.oid,
        con.conrelid::regclass,
        con.conname,
        con.confrelid::regclass,
        con.convalidated,
        substr(des.description, length(_idmint.unvalidated_mark()) + 1)
    FROM pg_constraint AS con
    JOIN pg_description AS des ON (des.classoid, des.objoid) = (con.tableoid, con.oid)
    WHERE con.contype = 'f'
        AND starts_with(des.description, _idmint.unvalidated_mark());
END;

-- The materialized views that stand in for others, with the table of their rows. After the swap,
-- each has the name of the real one, which waits as its successor.
CREATE FUNCTION _idmint.stand_ins()
RETURNS TABLE (stand_in regclass, source regclass, successor regclass)
STABLE ROWS 2
BEGIN ATOMIC
    SELECT DISTINCT
        rul.ev_class::regclass,
        rel.oid::regclass,
        _idmint.relation_in(rel.relnamespace, replace(rel.relname, '_rows', '_next'))
    FROM pg_class AS rel
    JOIN pg_depend AS dep ON (dep.refclassid, dep.refobjid) = (rel.tableoid, rel.oid)
    JOIN pg_rewrite AS rul ON (rul.tableoid, rul.oid) = (dep.classid, dep.objid)
    WHERE rel.relname ~ '^idmint_swap_[0-9a-f]{16}_rows$';
END;
