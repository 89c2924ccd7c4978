-- Text forms and masking.
\set SHOW_CONTEXT never
SET timezone = 'UTC';
SET datestyle = 'ISO';

SELECT ulid_encode('ffffffff-ffff-ffff-ffff-ffffffffffff'), ulid_decode(' 0000000000000000000000000z '),
       ulid_timestamp('00000000100000000000000000');
SELECT typeid_encode('line_item', id), typeid_encode('', id)
  FROM CAST('00000000-0000-0000-0000-000000000020' AS uuid) AS id;
SELECT typeid_prefix(id), typeid_decode(id, 'line_item') FROM text('line_item_00000000000000000000000010') AS id;
SELECT id, base62_encode(id), base62_decode(' ' || base62_encode(id)) = id AS back
  FROM unnest('{0, 9, 10, 36, 61, 62, 9223372036854775807, -1}'::bigint[]) AS id;

-- These tokens are those of Python's cryptography package. They must never change.
\set key '\\x000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f'
SELECT id_mask_bigint(1533947986218845197, :'key') = 'BDPBUioY9ufB5zaODi6q9b6ZHqkiL69J' AS bigint,
       id_mask_uuid('017f22e2-79b0-7cc3-98c4-dc0c0c07398f', :'key', 'orders') = 'b9Br4gFTWjtR8ZYwgRpCUgeTPqQuWqAl8IX4_WK_k2Y' AS uuid,
       id_mask_objectid('65920080aabbccddee112233', :'key', 'orders') = 'G1VUvbcyALSEcXuuMRAmqSu03bfp6I-yRZOovw' AS objectid;
SELECT id_unmask_bigint(' BDPBUioY9ufB5zaODi6q9b6ZHqkiL69J ', :'key'),
       id_unmask_uuid('b9Br4gFTWjtR8ZYwgRpCUgeTPqQuWqAl8IX4_WK_k2Y', :'key', 'orders'),
       id_unmask_objectid('G1VUvbcyALSEcXuuMRAmqSu03bfp6I-yRZOovw', :'key', 'orders');
SELECT num_nulls(id_unmask_bigint('BDPBUioY9ufB5zaODi6q9b6ZHqkiL69J', :'key', 'orders'),
                 id_unmask_bigint('BDPBUioY9ufB5zaODi6q9b6ZHqkiL69J', sha256('another key')),
                 id_unmask_uuid('BDPBUioY9ufB5zaODi6q9b6ZHqkiL69J', :'key'),
                 id_unmask_bigint('', :'key'), id_unmask_bigint('not a token!', :'key'),
                 id_unmask_bigint(repeat('A', 1000000), :'key')) = 6 AS all_null;

-- Refusals
SELECT ulid_decode('80000000000000000000000000');
SELECT ulid_decode('0000000000000000000000000U');
SELECT ulid_decode(repeat('0', 1000000));
SELECT typeid_encode('User', gen_random_uuid());
SELECT typeid_decode('user_0000000000000000000000000Z');
SELECT typeid_decode('user_00000000000000000000000000', 'order');
SELECT base62_decode('zzzzzzzzzzz');
SELECT base62_decode('abc');
SELECT id_mask_bigint(1, 'a secret that is too short');
SELECT id_unmask_bigint('token', '');
SELECT id_mask_bigint(1, :'key', repeat('c', 1025));
