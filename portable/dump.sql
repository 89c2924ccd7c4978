-- Leaving this edition's objects out of a dump. No extension holds them, so install.sql lists them.

CREATE FUNCTION _idmint_objects() RETURNS TABLE (class oid, object oid, kind text, name name, identity text, made xid, owner oid)
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp SET quote_all_identifiers = off AS $$
    SELECT class, object, kind, objects.name, identity, made, owner FROM (
        SELECT tableoid, oid, CASE prokind WHEN 'p' THEN 'PROCEDURE' ELSE 'FUNCTION' END, proname, pronamespace, xmin, proowner FROM pg_proc
        UNION ALL SELECT tableoid, oid, 'TYPE', typname, typnamespace, xmin, typowner FROM pg_type
        UNION ALL SELECT tableoid, oid, CASE relkind WHEN 'S' THEN 'SEQUENCE' ELSE 'TABLE' END, relname, relnamespace, xmin, relowner FROM pg_class
        UNION ALL SELECT tableoid, oid, 'OPERATOR', oprname, oprnamespace, xmin, oprowner FROM pg_operator
    ) AS objects (class, object, kind, name, namespace, made, owner), pg_identify_object(class, object, 0)
     WHERE namespace = '@extschema@'::regnamespace
$$;

-- Each line matches entries in the output of pg_restore --list: an object's own, and those of its comment, rights and value.
-- Users may have operators and aggregates of the same names as ours, so those are matched by their OID alone.
CREATE FUNCTION _idmint_dump_lines(identities text[]) RETURNS SETOF text
STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT unnest(ARRAY[concat('; ', class, ' ', object, ' '), concat(' SEQUENCE SET ', schema, ' ', name, ' '),
                        concat(' TABLE DATA ', schema, ' ', name, ' ')]
                  || CASE WHEN kind <> 'OPERATOR' AND name NOT IN ('min', 'max')
                          THEN ARRAY[concat(' ', schema, ' ', kind, ' ', name, CASE WHEN kind IN ('TYPE', 'SEQUENCE', 'TABLE') THEN ' ' ELSE '(' END)]
                     END)
      FROM @extschema@._idmint_objects(), unnest(parse_ident('@extschema@')) AS schema
     WHERE identity = ANY (identities) OR name = 'idmint_dump_filter'
$$;

-- Ours are those that were, and all that this transaction has made or replaced in the schema.
CREATE FUNCTION _idmint_record_objects(earlier oid[]) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    now constant xid := (SELECT made FROM @extschema@._idmint_objects()
                          WHERE name = '_idmint_objects' AND pg_get_userbyid(owner) = current_user);
    ours record;
BEGIN
    SELECT array_agg(identity ORDER BY identity COLLATE "C") AS identities,
           string_agg(identity, ', ') FILTER (WHERE pg_get_userbyid(owner) <> current_user) AS foreign_ones
      INTO ours FROM @extschema@._idmint_objects() WHERE (made = now OR object = ANY (earlier)) AND name <> 'idmint_dump_filter';
    IF ours.foreign_ones IS NOT NULL OR now IS NULL THEN
        RAISE duplicate_object USING
            MESSAGE = 'another role owns objects that have idmint''s names',
            DETAIL = concat('They are: ', ours.foreign_ones, '.'), HINT = 'Drop or rename them, and run this file again.';
    END IF;
    EXECUTE format('CREATE OR REPLACE FUNCTION %s() RETURNS SETOF text STABLE LANGUAGE sql SET search_path = pg_catalog, pg_temp AS %L',
                   '@extschema@.idmint_dump_filter',
                   format('SELECT %s(%L::text[])', '@extschema@._idmint_dump_lines', ours.identities));
END
$$;
