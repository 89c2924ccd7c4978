-- Which objects are this edition's. No extension holds them. All in _idmint are, and each run of
-- the file records those in the other schema.

-- The function that returns the record is made anew for it.
CREATE FUNCTION _idmint.keep_record(identities _idmint.text_list) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format(
        'CREATE OR REPLACE FUNCTION _idmint.recorded_objects() RETURNS text[] '
        'STABLE RETURN %L::text[]',
        identities
    );
END
$$;

DO $$
BEGIN
    PERFORM _idmint.keep_record('{}');
END
$$;

-- The objects in both schemas, whoever has made them.
--
-- A catalog's row says which transaction wrote it, and in which of its commands. Each run of the
-- file writes _idmint.refuse first. So what the run has written is of that transaction, and of that
-- command or a later one.
CREATE FUNCTION _idmint.objects() RETURNS TABLE (
    class oid,
    object oid,
    kind text,
    schema regnamespace,
    name name,
    identity text,
    owner oid,
    is_just_written boolean
)
STABLE SET search_path = pg_catalog, pg_temp SET quote_all_identifiers = off
BEGIN ATOMIC
    WITH found (class, object, kind, schema, name, owner, transaction, command) AS (
        SELECT
            pro.tableoid, pro.oid, CASE pro.prokind WHEN 'p' THEN 'PROCEDURE' ELSE 'FUNCTION' END,
            pro.pronamespace, pro.proname, pro.proowner, pro.xmin, pro.cmin
        FROM pg_proc AS pro
        UNION ALL
        SELECT
            typ.tableoid, typ.oid, 'TYPE',
            typ.typnamespace, typ.typname, typ.typowner, typ.xmin, typ.cmin
        FROM pg_type AS typ
        UNION ALL
        SELECT
            rel.tableoid, rel.oid, CASE rel.relkind WHEN 'S' THEN 'SEQUENCE' ELSE 'TABLE' END,
            rel.relnamespace, rel.relname, rel.relowner, rel.xmin, rel.cmin
        FROM pg_class AS rel
        UNION ALL
        SELECT
            opr.tableoid, opr.oid, 'OPERATOR',
            opr.oprnamespace, opr.oprname, opr.oprowner, opr.xmin, opr.cmin
        FROM pg_operator AS opr
    )

    SELECT
        found.class,
        found.object,
        found.kind,
        found.schema::regnamespace,
        found.name,
        (pg_identify_object(found.class, found.object, 0)).identity,
        found.owner,
        found.transaction = first.xmin AND found.command::text::bigint >= first.cmin::text::bigint
    FROM found
    JOIN pg_proc AS first ON first.oid = '_idmint.refuse'::regproc
    WHERE found.schema IN ('_idmint'::regnamespace, _idmint.home());
END;

CREATE FUNCTION _idmint.record_objects() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    ours text[];
    of_others text;
BEGIN
    SELECT
        array_agg(own.identity ORDER BY own.identity COLLATE "C"),
        string_agg(own.identity, ', ') FILTER (WHERE pg_get_userbyid(own.owner) <> current_user)
    INTO ours, of_others
    FROM _idmint.objects() AS own
    WHERE own.schema = _idmint.home()
        AND (own.is_just_written OR own.identity = ANY (_idmint.recorded_objects()));

    IF of_others IS NOT NULL THEN
        RAISE duplicate_object USING
            MESSAGE = 'another role owns objects that have idmint''s names',
            DETAIL = format('They are: %s.', of_others),
            HINT = 'Drop or rename them, and run this file again.';
    END IF;
    PERFORM _idmint.keep_record(ours);
END
$$;

CREATE FUNCTION _idmint.own_objects()
RETURNS TABLE (class oid, object oid, kind text, schema name, name name, identity text)
STABLE
BEGIN ATOMIC
    SELECT own.class, own.object, own.kind, nsp.nspname, own.name, own.identity
    FROM _idmint.objects() AS own
    JOIN pg_namespace AS nsp ON nsp.oid = own.schema
    WHERE nsp.nspname = '_idmint' OR own.identity IN (SELECT unnest(_idmint.recorded_objects()));
END;

-- Each line matches entries in the output of pg_restore --list: an object's own, and those of its
-- value, comment and rights. Users may have operators and aggregates of the same names as ours, so
-- those are matched by their OID alone.
CREATE FUNCTION @extschema@.idmint_dump_filter() RETURNS SETOF text
STABLE SET quote_all_identifiers = off
BEGIN ATOMIC
    SELECT entry.line
    FROM _idmint.own_objects() AS own
    CROSS JOIN unnest(ARRAY[
        format('; %s %s ', own.class, own.object),
        CASE own.kind
            WHEN 'SEQUENCE' THEN format(' SEQUENCE SET %s %s ', own.schema, own.name)
            WHEN 'TABLE' THEN format(' TABLE DATA %s %s ', own.schema, own.name)
        END,
        CASE
            WHEN own.kind = 'OPERATOR' OR own.name IN ('min', 'max') THEN NULL
            WHEN own.kind IN ('FUNCTION', 'PROCEDURE')
                THEN format(' %s %s %I(', own.schema, own.kind, own.name)
            ELSE format(' %s %s %I ', own.schema, own.kind, own.name)
        END
    ]) AS entry (line)
    WHERE entry.line IS NOT NULL
    UNION ALL
    VALUES (' SCHEMA - _idmint '), (' - SCHEMA _idmint ');
END;
