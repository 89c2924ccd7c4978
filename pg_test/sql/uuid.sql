-- UUIDs. The fixed ones are the examples of RFC 9562.
\set SHOW_CONTEXT never
SET timezone = 'UTC';
SET datestyle = 'ISO';

SELECT array_agg(uuid_version(id)) FROM unnest(ARRAY[
    uuidv1(), uuidv2(0, 0), uuidv3(uuid_namespace('url'), ''), public.uuidv4(),
    uuidv5(uuid_namespace('oid'), ''), uuidv6(), public.uuidv7(), uuidv8('sixteen bytes...')]) AS id;
SELECT parts.* FROM unnest('{
    c232ab00-9414-11ec-b3c8-9f6bdeced846, 1ec9414c-232a-6b00-b3c8-9f6bdeced846,
    017f22e2-79b0-7cc3-98c4-dc0c0c07398f, 919108f7-52d1-4320-9bac-f847db4148a8,
    00000000-0000-0000-0000-000000000000, 017f22e2-79b0-7cc3-18c4-dc0c0c07398f}'::uuid[]) AS id,
    uuid_parts(id) AS parts;
SELECT uuidv7_counter('017f22e2-79b0-7cc3-98c4-dc0c0c07398f') = x'cc3'::integer AS counter,
       uuidv7_timestamp(uuidv6()) IS NULL AND uuidv7_counter(uuidv6()) IS NULL AS v7_only,
       uuidv6_to_v1('1ec9414c-232a-6b00-b3c8-9f6bdeced846');
-- 900 ns past the second is cut, not rounded.
SELECT uuid_timestamp('c232ab09-9414-11ec-b3c8-9f6bdeced846');
SELECT uuid_namespace(' DNS '), uuid_namespace('x500');
SELECT uuidv2(1, 4294967295)::text ~ '^ffffffff-....-2...-[89ab].01-' AS v2, uuidv8(decode(repeat('ff', 16), 'hex'));
SELECT uuidv7_timestamp(uuidv7_at('2022-02-22 19:22:22.9999Z')), uuidv7_at('epoch') <> uuidv7_at('epoch') AS random;
SELECT uuidv7_min('-infinity'), uuidv7_max('infinity');

-- Refusals
SELECT uuidv7_at('1969-12-31 23:59:59.999999Z');
SELECT uuidv7_at('infinity');
SELECT uuidv2(256, 0);
SELECT uuidv2(0, 4294967296);
SELECT uuidv8('short');
SELECT uuid_namespace('ldap');
SELECT uuidv1_to_v6('1ec9414c-232a-6b00-b3c8-9f6bdeced846');
