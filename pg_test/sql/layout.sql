-- The type id_layout.
\set SHOW_CONTEXT never
SET timezone = 'UTC';
SET datestyle = 'ISO';

SELECT ' Twitter '::id_layout, '{"BASE": "Sonyflake"}'::id_layout, make_id_layout();
SELECT '{"base": "twitter", "epoch_ms": 1420070400000}'::id_layout = 'discord' AS same,
       make_id_layout('sonyflake', epoch => '2025-01-01 00:00:00.009Z') = 'sonyflake_v2' AS cut_to_tick,
       make_id_layout(era => true) <> 'twitter' AS differs,
       make_id_layout(NULL) IS NULL AS no_base;
SELECT make_id_layout('sonyflake', node_bits => 8, sequence_bits => 16);
SELECT count(DISTINCT l::text), count(*) FROM (SELECT DISTINCT unnest('{js53, JS53, pgedge}'::id_layout[]) AS l) AS s;

-- Refusals
SELECT 'twiter'::id_layout;
SELECT '{"epoch": 0}'::id_layout;
SELECT '{"era": true, "era": false}'::id_layout;
SELECT '{"tick_ms": 1.5}'::id_layout;
SELECT make_id_layout(tick_ms => 5);
SELECT make_id_layout(sequence_bits => 13);
SELECT make_id_layout(time_bits => 30, sequence_bits => 21);
SELECT make_id_layout(node_bits => -1);
SELECT make_id_layout(worker_bits => 11);
SELECT make_id_layout('js53', era => true);
SELECT make_id_layout(epoch => 'infinity');
SELECT make_id_layout(epoch_ms => 9223372036854775807);
SELECT make_id_layout(epoch => now(), epoch_ms => 0);

-- A named layout
SELECT idmint_define_layout('acme', 'discord'), idmint_define_layout(' acme ', 'discord');
SELECT acme_layout(), acme_datacenter(id), acme_worker(id), parts.*
  FROM acme_make('2030-01-01Z', 103, 9) AS id, acme_parts(id) AS parts;
SELECT count(*), bool_and(acme_between(id, now() - interval '1 min')) FROM acme_batch(3) AS id;
SELECT idmint_define_layout('acme', 'twitter');
SELECT idmint_define_layout('snowflake', 'discord');
SELECT idmint_define_layout(repeat('x', 53), 'discord');
