-- sequence_interleave and ticket_batch.
\set SHOW_CONTEXT never
SET timezone = 'UTC';
SET datestyle = 'ISO';

CREATE TABLE "Odd one" (id integer GENERATED ALWAYS AS IDENTITY);
INSERT INTO "Odd one" SELECT FROM generate_series(1, 4);
SELECT sequence_interleave(pg_get_serial_sequence('"Odd one"', 'id'), 1, 3);
INSERT INTO "Odd one" SELECT FROM generate_series(1, 2) RETURNING id;
TRUNCATE "Odd one" RESTART IDENTITY;
INSERT INTO "Odd one" DEFAULT VALUES RETURNING id;

CREATE SEQUENCE tickets CYCLE;
SELECT sequence_interleave('tickets', 2, 2), sequence_interleave('tickets', 0, 2);
SELECT sequence_interleave('tickets', 0, 2, above => 100), array(SELECT ticket_batch('tickets', 3));

-- Refusals, which change nothing
SELECT sequence_interleave('tickets', 3, 2);
SELECT sequence_interleave('tickets', 0, 0);
SELECT sequence_interleave('"Odd one"', 0, 2);
SELECT sequence_interleave('"Odd one_id_seq"', 0, 2, above => 2147483647);
CREATE SEQUENCE down INCREMENT -1;
SELECT sequence_interleave('down', 0, 2);
SELECT ticket_batch('tickets', -1);
SELECT nextval('tickets'), nextval('"Odd one_id_seq"');
