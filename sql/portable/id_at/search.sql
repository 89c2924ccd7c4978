-- The search for a column's highest key between two bounds.
--
-- Planning it costs more than all else, so the session keeps up to 16 searches as prepared
-- statements. A caller could prepare other SQL under one of their names, so the text is checked
-- before each use. The server binds it again if it was prepared under another search path, but for
-- its parameters' types. Those are a keyword.

CREATE FUNCTION _idmint.search_name(tbl regclass) RETURNS text
IMMUTABLE
RETURN 'idmint_' || to_hex(hashoid(tbl) & 15);

-- It is put together for each row, and format costs more.
CREATE FUNCTION _idmint.search_text(search text, tbl regclass, col name) RETURNS text
STABLE
RETURN 'PREPARE ' || search || ' (bigint, bigint) AS SELECT own.id::bigint '
    || 'FROM (SELECT ' || quote_ident(col) || ' FROM ' || tbl::text || ') AS own (id) '
    || 'WHERE own.id BETWEEN $1 AND $2 ORDER BY own.id DESC LIMIT 1';

CREATE FUNCTION _idmint.prepare_search(search text, tbl regclass, col name) RETURNS void
STRICT LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF EXISTS (SELECT FROM pg_prepared_statements AS own WHERE own.name = search) THEN
        EXECUTE format('DEALLOCATE %I', search);
    END IF;
    EXECUTE _idmint.search_text(search, tbl, col);
END
$$;
