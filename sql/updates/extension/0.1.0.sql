-- 0.1.0 lacks objects whose names a user may have taken. This names them all at once, where the
-- update would fail on the first.

DO $$
DECLARE
    schema constant text := (
        SELECT ext.extnamespace::regnamespace FROM pg_extension AS ext WHERE ext.extname = 'idmint'
    );
    new_types constant text[] := ARRAY['ulid', 'typeid'];
    new_functions constant text[] := ARRAY[
        'snowflake_generate(%1$s.id_layout, integer)',
        'sonyflake_generate(%1$s.id_layout, integer)',
        'uuidv7_generate()',
        'objectid_generate()',
        'ulid_generate()',
        'ulid_min(timestamptz)',
        'ulid_max(timestamptz)',
        'typeid_generate(text)',
        'nanoid_generate(integer, text)',
        'cuid2_generate(integer)',
        'ksuid_generate()',
        'ksuid_timestamp(text)',
        'ksuid_decode(text)',
        'tsid_encode(bigint)',
        'tsid_decode(text)',
        'xid_encode(%1$s.objectid)',
        'xid_decode(text)',
        'uuid_encode(uuid, text)',
        'uuid_decode(text, text)',
        'sqids_encode(bigint[], text, integer)',
        'sqids_decode(text, text)'
    ];
    clashes text;
BEGIN
    SELECT string_agg(pg_describe_object(taken.class, taken.object, 0), ', ')
    INTO clashes
    FROM (
        SELECT 'pg_type'::regclass, to_regtype(schema || '.' || added.name)::oid
        FROM unnest(new_types) AS added (name)
        UNION ALL
        SELECT 'pg_proc', to_regprocedure(format('%1$s.' || added.signature, schema))::oid
        FROM unnest(new_functions) AS added (signature)
        UNION ALL
        SELECT 'pg_cast', cst.oid
        FROM pg_cast AS cst
        WHERE cst.castsource IN ('text'::regtype, 'varchar'::regtype)
            AND cst.casttarget
            IN (to_regtype(schema || '.objectid'), to_regtype(schema || '.id_layout'))
    ) AS taken (class, object);

    IF clashes IS NOT NULL THEN
        RAISE duplicate_object USING
            MESSAGE = 'the update adds objects whose names are in use',
            DETAIL = format('They are: %s.', clashes),
            HINT = 'Rename them or move them to another schema, and drop the casts. '
                'Then update again.';
    END IF;
END
$$;
