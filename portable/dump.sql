-- Leaving this edition's objects out of a dump. No extension holds them, so they are listed here: all that this
-- transaction has made in the schema.

CREATE FUNCTION idmint_objects() RETURNS TABLE (class oid, object oid, kind text, name name, identity text, made xid)
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT class, object, kind, objects.name, identity, made FROM (
        SELECT tableoid, oid, 'FUNCTION', proname, pronamespace, xmin FROM pg_proc
        UNION ALL SELECT tableoid, oid, 'TYPE', typname, typnamespace, xmin FROM pg_type
        UNION ALL SELECT tableoid, oid, 'SEQUENCE', relname, relnamespace, xmin FROM pg_class
        UNION ALL SELECT tableoid, oid, 'OPERATOR', oprname, oprnamespace, xmin FROM pg_operator
    ) AS objects (class, object, kind, name, namespace, made), pg_identify_object(class, object, 0)
     WHERE namespace = '@extschema@'::regnamespace
$$;

-- Each line matches entries in the output of pg_restore --list: an object's own, and those of its comment, rights and value.
DO $do$
BEGIN
    EXECUTE pg_catalog.format($create$
        CREATE FUNCTION idmint_dump_filter() RETURNS SETOF text
        STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp SET quote_all_identifiers = off AS %L
    $create$, pg_catalog.format($body$
        SELECT unnest(ARRAY[concat('; ', class, ' ', object, ' '), concat(' SEQUENCE SET ', schema, ' ', name, ' ')]
                      || CASE WHEN name ~ '_|^(snowflake|sonyflake|objectid|ulid|typeid|uuidv[47])$'
                              THEN ARRAY[concat(' ', schema, ' ', kind, ' ', name, CASE kind WHEN 'FUNCTION' THEN '(' ELSE ' ' END)] END)
          FROM %s(), unnest(parse_ident(%L)) AS schema
         WHERE identity = ANY (%L::text[]) OR name = 'idmint_dump_filter'
    $body$, '@extschema@.idmint_objects', '@extschema@', array(
        SELECT identity FROM idmint_objects()
         WHERE made = (SELECT made FROM idmint_objects() WHERE name = 'idmint_objects'::name))));
END
$do$;
